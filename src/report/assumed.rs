//! Which hosts were assumed to be freshly installed.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use super::Report;
use super::style::{self, NOTICE, Page};
use crate::project::Run;
use crate::secrets::Secrets;

/// The hosts of each preset.
pub struct Assumed<'a>(BTreeMap<&'a str, Vec<&'a str>>);

impl<'a> Assumed<'a> {
    pub fn of(runs: impl IntoIterator<Item = &'a Run>) -> Self {
        let mut hosts = BTreeMap::<_, indexmap::IndexSet<_>>::new();
        for tree in runs.into_iter().flat_map(|run| &run.rendered.hosts) {
            if let Some(preset) = tree.assumption() {
                hosts.entry(&**preset).or_default().insert(&**tree.host());
            }
        }
        Self(hosts.into_iter().map(|(preset, hosts)| (preset, Vec::from_iter(hosts))).collect())
    }
}

impl Report for Assumed<'_> {
    fn write(&self, page: &mut Page, _: &Secrets) {
        for (preset, hosts) in &self.0 {
            let hosts = style::hosts(hosts);
            page.styled(NOTICE, format_args!("Assumed a fresh {preset} on {hosts}"));
        }
    }

    fn json(&self, _: &Secrets) -> Json {
        json!({"assumed": self.0})
    }
}
