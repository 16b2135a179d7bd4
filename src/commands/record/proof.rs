//! Compares the files of a render from the recording with the checksums that Ansible reported for its own.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use serde_json::Value as Json;
use sha1::{Digest, Sha1};

use super::events::Report;
use super::matching::{Place, place_of};
use crate::modules::{Family, module_named};
use crate::run::recording::{Answer, Question, Recording, Role, Witness};
use crate::vars::FactSource;

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Identical,
    Differs,
    /// It is undecided, or the render puts it elsewhere or never reaches its task.
    NotRendered,
    /// As in check mode, for a file that would change.
    NoChecksum,
}

/// By host and path: the last time that `template` or `copy` wrote each file.
pub type Proof = BTreeMap<(Arc<str>, String), Verdict>;

/// Replays a recording, and notes what each task writes.
pub struct Observer {
    recording: Recording,
    written: Mutex<HashMap<Place, Vec<Written>>>,
}

struct Written {
    /// As the task gives it.
    dest: Option<String>,
    path: Arc<str>,
    checksum: String,
}

impl Observer {
    pub fn new(recording: Recording) -> Arc<Self> {
        Arc::new(Self { recording, written: Mutex::default() })
    }

    pub fn proof(&self, reports: &[Report]) -> Proof {
        let written = self.written.lock();
        let verdict = |report: &Report| {
            let given = report.arguments.get("dest").and_then(Json::as_str);
            let text = |key| report.result.get(key).and_then(Json::as_str);
            let path = text("dest").or(given)?;
            let is_same_file = |ours: &&Written| {
                let has_same_name = Path::new(&*ours.path).file_name() == Path::new(path).file_name();
                &*ours.path == path || (has_same_name && ours.dest.as_deref() == given)
            };
            let ours = written.get(&report.place()).and_then(|all| all.iter().rfind(is_same_file));
            let verdict = match (text("checksum"), ours) {
                (None, _) => Verdict::NoChecksum,
                (_, None) => Verdict::NotRendered,
                (Some(theirs), Some(ours)) if theirs == ours.checksum => Verdict::Identical,
                _ => Verdict::Differs,
            };
            Some(((report.target().clone(), path.to_owned()), verdict))
        };
        reports
            .iter()
            .filter(|it| module_named(&it.module).family == Family::WholeFile && !it.failed)
            .filter_map(verdict)
            .collect()
    }
}

impl Witness for Observer {
    fn facts(&self, host: &str) -> Option<Arc<dyn FactSource>> {
        self.recording.facts(host)
    }

    fn answer(&self, question: &Question) -> Answer {
        if let Role::Writes(Some((path, content))) = &question.role
            && let Ok(bytes) = content.bytes()
        {
            let dest = question.args.get("dest").and_then(|it| it.as_str()).map(Into::into);
            let written = Written { dest, path: path.clone(), checksum: hex::encode(Sha1::digest(bytes)) };
            self.written.lock().entry(place_of(question)).or_default().push(written);
        }
        self.recording.answer(question)
    }
}
