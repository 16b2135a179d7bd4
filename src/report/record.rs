//! What `record` stored, and how a render from it compares with Ansible's files.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value as Json, json};

use super::Report;
use super::style::{self, ADDED, NOTICE, Page, STRONG, count};
use crate::commands::record::{Recorded, Verdict};
use crate::secrets::Secrets;

/// Each with its words in a line, and its key in JSON.
const OTHER_VERDICTS: [(Verdict, &str, &str); 3] = [
    (Verdict::Differs, "Differs", "different"),
    (Verdict::NotRendered, "Undecided or not rendered", "not_rendered"),
    (Verdict::NoChecksum, "No checksum from Ansible", "no_checksum"),
];

pub struct Stored<'a> {
    pub dir: &'a Path,
    pub recorded: &'a Recorded,
}

impl Stored<'_> {
    /// The hosts of each path.
    fn files(&self, wanted: Verdict) -> BTreeMap<&str, Vec<&str>> {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for ((host, path), _) in self.recorded.proof.iter().filter(|(_, verdict)| **verdict == wanted) {
            files.entry(&**path).or_default().push(&**host);
        }
        files
    }

    fn number(&self, wanted: Verdict) -> usize {
        self.recorded.proof.values().filter(|verdict| **verdict == wanted).count()
    }
}

impl Report for Stored<'_> {
    fn write(&self, page: &mut Page, secrets: &Secrets) {
        let Recorded { version, hosts, results, proof, .. } = self.recorded;
        let (results, hosts, dir) =
            (count(*results, "result"), count(hosts.len(), "host"), self.dir.display());
        page.styled(
            STRONG,
            format_args!("Recorded {results} of {hosts} into {dir}, from ansible-core {version}"),
        );
        let (identical, compared) =
            (self.number(Verdict::Identical), proof.len() - self.number(Verdict::NoChecksum));
        if compared == 0 {
            page.styled(NOTICE, "Ansible reported no file's checksum, so no file was compared");
        } else {
            let files = count(compared, "file");
            let style = if identical == compared { ADDED } else { NOTICE };
            page.styled(style, format_args!("Byte-identical to Ansible's: {identical} of {files}"));
        }
        for (verdict, words, _) in OTHER_VERDICTS {
            for (path, hosts) in self.files(verdict) {
                page.line(format_args!(
                    "  {words}: {} on {}",
                    secrets.hide_in_file(path),
                    style::hosts(&hosts)
                ));
            }
        }
    }

    fn json(&self, secrets: &Secrets) -> Json {
        let Recorded { version, hosts, results, .. } = self.recorded;
        let mut files = json!({"identical": self.number(Verdict::Identical)});
        for (verdict, _, key) in OTHER_VERDICTS {
            let file = |(path, hosts)| json!({"path": secrets.hide_in_file(path), "hosts": hosts});
            files[key] = self.files(verdict).into_iter().map(file).collect();
        }
        let recording = self.dir.display().to_string();
        json!({"recording": recording, "ansible_version": version, "hosts": hosts, "results": results, "files": files})
    }
}
