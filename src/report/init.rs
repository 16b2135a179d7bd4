//! What `init` chose and wrote.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::Report;
use super::style::{NOTICE, Page, count};
use crate::commands::init::Started;
use crate::hostfs::tree::Tree;
use crate::secrets::Secrets;

pub struct Created<'a> {
    pub dir: &'a Path,
    pub started: &'a Started,
}

impl Report for Created<'_> {
    fn write(&self, page: &mut Page, _: &Secrets) {
        let Started { created, choices, first_run, runs_plugins } = self.started;
        // Extra variables may be secret.
        for choice in choices.iter().filter(|choice| choice.key != "extra-vars") {
            let reason = choice.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
            page.line(format_args!("Using {} {}{reason}", choice.key, choice.values.join(", ")));
        }
        for path in created {
            page.line(format_args!("Created {}", path.to_string_lossy().trim_start_matches("./")));
        }
        let place =
            if self.dir == Path::new(".") { String::new() } else { format!(" in {}", self.dir.display()) };
        let check = if *runs_plugins { "noderender check --plugins" } else { "noderender check" };
        match first_run {
            Some(Err(_)) => {
                let advice = format!("Correct the project or noderender.yml, then run `{check} --update`");
                return page.styled(NOTICE, format_args!("The first render failed. {advice}{place}"));
            }
            Some(Ok(run)) => {
                let files = |tree: &Tree| tree.entries().values().filter(|it| it.content.is_some()).count();
                let hosts = &run.rendered.hosts;
                let (files, hosts) =
                    (count(hosts.iter().map(files).sum(), "file"), count(hosts.len(), "host"));
                page.line(format_args!(
                    "The golden tree holds {files} for {hosts}, and {} undecided",
                    run.undecided.len()
                ));
            }
            None => {}
        }
        page.line(format_args!("Next, run `{check}`{place}"));
    }

    fn json(&self, _: &Secrets) -> Json {
        let Started { created, choices, .. } = self.started;
        let shown = choices.iter().filter(|choice| choice.key != "extra-vars");
        json!({
            "created": created.iter().map(|path| path.display().to_string()).collect::<Vec<_>>(),
            "settings": shown.map(|it| (it.key.into(), it.values.clone().into())).collect::<serde_json::Map<_, _>>(),
        })
    }
}
