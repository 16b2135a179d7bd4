//! The few lines that end a render.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::Report;
use super::style::{Page, STRONG, count};
use crate::hostfs::tree::rollout::Obstacle;
use crate::input::ansible_version::AnsibleVersion;
use crate::output::Changes;
use crate::profiles::Profile;
use crate::project::{Project, Run};
use crate::secrets::Secrets;

pub struct Summary<'a> {
    pub dir: &'a Path,
    pub changes: Changes,
    pub project: &'a Project,
    pub run: &'a Run,
}

impl Summary<'_> {
    fn deploy_refusal(&self, secrets: &Secrets) -> Option<String> {
        let rendered = &self.run.rendered;
        Some(secrets.hide(&rendered.rollout.obstacle.as_ref()?.described(&rendered.playbook)).into())
    }

    fn ansible_version(&self) -> AnsibleVersion {
        self.project.var_store().settings().config.behaviours.version
    }
}

impl Report for Summary<'_> {
    fn write(&self, page: &mut Page, secrets: &Secrets) {
        let Changes { hosts, added, changed, removed, unchanged } = self.changes;
        let counts = [(added, "added"), (changed, "changed"), (removed, "removed"), (unchanged, "unchanged")];
        let counts: Vec<_> = counts
            .iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, what)| format!("{number} {what}"))
            .collect();
        let (files, hosts) = (count(added + changed + unchanged, "file"), count(hosts, "host"));
        page.part(STRONG, format_args!("Rendered {files} for {hosts} into {}", self.dir.display()));
        page.line(if counts.is_empty() { String::new() } else { format!(": {}", counts.join(", ")) });
        page.line(format_args!("As ansible-core {}", self.ansible_version()));

        let (profile, computed) = (self.project.profile(), self.project.computed());
        match &computed.release {
            Some(release) => page.line(format_args!("Profile {}, release {release}", profile.name())),
            None if profile != Profile::None => page.line(format_args!("Profile {}", profile.name())),
            None => {}
        }
        computed.notes.iter().for_each(|note| page.line(secrets.hide(note)));
        if let Some(refusal) = self.deploy_refusal(secrets) {
            page.line(format_args!("deploy.yml will refuse this tree: {refusal}"));
            page.line(Obstacle::WAYS_ON);
        }
    }

    fn json(&self, secrets: &Secrets) -> Json {
        let Changes { hosts, added, changed, removed, unchanged } = self.changes;
        let computed = self.project.computed();
        json!({
            "name": self.run.rendered.name,
            "output": self.dir.display().to_string(),
            "hosts": hosts,
            "files": {"added": added, "changed": changed, "removed": removed, "unchanged": unchanged},
            "ansible_version": self.ansible_version().to_string(),
            "profile": self.project.profile().name(),
            "release": computed.release,
            "deploy_refusal": self.deploy_refusal(secrets),
            "notes": computed.notes.iter().map(|note| secrets.hide(note)).collect::<Vec<_>>(),
        })
    }
}
