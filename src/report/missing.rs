//! The one list of the roles, collections and submodules that are not there.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};

use super::Report;
use super::markdown::Comment;
use super::style::{NOTICE, Page};
use crate::playbook::missing::MissingContent;
use crate::project::Run;
use crate::secrets::Secrets;

#[derive(Default)]
pub struct Missing<'a> {
    pub content: BTreeSet<&'a MissingContent>,
    /// The roles that are there, and left out because `absent-roles` lists them.
    pub installed: BTreeSet<&'a str>,
}

impl<'a> Missing<'a> {
    pub fn of(runs: impl IntoIterator<Item = &'a Run>) -> Self {
        let (installed, absent): (Vec<_>, Vec<_>) =
            runs.into_iter().flat_map(|run| &run.extent.absent_roles).partition(|it| it.is_installed);
        Self {
            content: absent.iter().map(|it| &it.source).collect(),
            installed: installed.iter().map(|it| &*it.name).collect(),
        }
    }

    /// What each command would install.
    fn lines(&self) -> Vec<String> {
        let (mut listed, mut unlisted) =
            (BTreeMap::<_, BTreeSet<_>>::new(), BTreeMap::<_, BTreeSet<_>>::new());
        let mut seen = BTreeSet::new();
        for content in self.content.iter().rev().filter(|it| seen.insert((it.kind, &it.name))) {
            match content.install_command() {
                Some(command) => listed.entry(command).or_default().insert(&*content.name),
                None => unlisted.entry(content.kind).or_default().insert(&*content.name),
            };
        }
        let unlisted = unlisted.into_iter().map(|(kind, names)| {
            let words: Vec<_> = names.iter().filter_map(|name| shlex::try_quote(name).ok()).collect();
            format!("In no requirements file: `ansible-galaxy {kind} install {}`", words.join(" "))
        });
        let listed = listed
            .into_iter()
            .map(|(command, names)| format!("{}: `{command}`", Vec::from_iter(names).join(", ")));
        let installed = Vec::from_iter(self.installed.iter().copied()).join(", ");
        let installed = (!installed.is_empty())
            .then(|| format!("{installed}: installed, but listed under `absent-roles`"));
        listed.chain(unlisted).chain(installed).collect()
    }
}

impl Report for Missing<'_> {
    fn write(&self, page: &mut Page, _: &Secrets) {
        let lines = self.lines();
        if !lines.is_empty() {
            page.styled(NOTICE, "Missing, and so not under review:");
            lines.iter().for_each(|line| page.line(format_args!("  {line}")));
        }
    }

    fn json(&self, _: &Secrets) -> Json {
        json!({"missing": self.content, "installed_but_absent": self.installed})
    }

    fn comment(&self, comment: &mut Comment, _: &Secrets) {
        let lines = self.lines();
        if !lines.is_empty() {
            comment.row("Missing", "", &lines);
        }
    }
}
