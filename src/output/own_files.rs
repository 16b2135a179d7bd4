//! What an output holds besides the hosts' files: the manifest, the edits and what deploys them.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use super::deploy_files::DeployFiles;
use super::dir::Dir;
use super::layout::Layout;
use super::manifest::{self, EDITS_DIR, EDITS_FILE, Heading, MANIFEST, Manifest, Members};
use super::names;
use super::read::read_edits;
use super::refusal::refusal;
use super::snapshot::Snapshot;
use crate::hostfs::store::Content;
use crate::value::Result;

pub struct OwnFiles {
    manifest: Content,
    /// A digest would let a guess at a short secret be checked.
    manifest_is_private: bool,
    /// With its path within its directory.
    edits: (String, Content),
    deploy: DeployFiles,
}

impl OwnFiles {
    /// `kept` is the directory, and its manifest, whose other hosts stay.
    pub fn new(snapshot: &Snapshot, kept: Option<(&Dir, &[u8])>, shown: &Path) -> Result<Self> {
        let mut manifest = match kept {
            Some((_, json)) => Manifest::parse(json, shown)?,
            None => Manifest { redacted: snapshot.redacted, hosts: Members::new() },
        };
        manifest.hosts.retain(|name, _| !snapshot.hosts.contains_key(&**name));
        let keeps_hosts = !manifest.hosts.is_empty();
        if keeps_hosts && manifest.redacted != snapshot.redacted {
            let with = if manifest.redacted { "with" } else { "without" };
            return Err(refusal(format!(
                "the other hosts in {} were written {with} --redact",
                shown.display()
            )));
        }
        manifest.redacted = snapshot.redacted;

        let headings = kept_headings(&manifest.hosts, shown)?;
        let deploy = DeployFiles::new(snapshot, &headings, kept.map(|(dir, _)| dir))?;
        let has_secrets = headings.values().any(|heading| heading.secrets == Some(true))
            || snapshot.hosts.values().any(|host| host.has_secret_files());

        let old_edits = kept.filter(|_| keeps_hosts).map(|(dir, _)| read_edits(dir)).transpose()?.flatten();
        let mut edits = old_edits
            .as_deref()
            .map(|json| manifest::parse_edits(json, shown))
            .transpose()?
            .unwrap_or_default();
        let in_use: foldhash::HashSet<_> =
            manifest.hosts.values().flat_map(|json| manifest::edit_ids(json)).collect();
        edits.retain(|id, _| in_use.contains(&**id));
        let items = || snapshot.hosts.values().flat_map(|host| host.paths.values());
        for edit in items().flat_map(|item| &item.edits) {
            if let Some(json) = edit.json.as_ref().filter(|_| !edits.contains_key(&*edit.id)) {
                edits.insert((*edit.id).into(), json.bytes()?.to_vec().into());
            }
        }

        let hosts = snapshot
            .hosts
            .par_iter()
            .map(|(name, host)| Ok(((**name).into(), manifest::host_json(host)?.into())));
        manifest.hosts.extend(hosts.collect::<Result<Vec<_>>>()?);
        if keeps_hosts {
            names::check(manifest.hosts.keys().map(|name| &**name))?;
        }
        Ok(Self {
            manifest_is_private: has_secrets && !snapshot.redacted,
            manifest: Content::new(manifest.to_json()),
            edits: (format!("/{EDITS_FILE}"), Content::new(manifest::edits_json(&edits))),
            deploy,
        })
    }

    pub fn layouts(&self) -> Vec<Layout<'_>> {
        let manifest_mode = if self.manifest_is_private { 0o600 } else { 0o644 };
        let mut layouts = vec![
            Layout::of_files(MANIFEST, [("", &self.manifest)], manifest_mode),
            Layout::of_files(EDITS_DIR, [(&*self.edits.0, &self.edits.1)], 0o600),
        ];
        layouts.extend(self.deploy.layouts());
        layouts
    }
}

fn kept_headings<'a>(hosts: &'a Members, shown: &Path) -> Result<BTreeMap<&'a str, Heading>> {
    let heading = |json: &[u8]| {
        let mut heading = manifest::parse_heading(json, shown)?;
        if heading.project.is_none() {
            let message = format!("noderender 0.1.0 rendered the other hosts in {}", shown.display());
            return Err(refusal(message).help("render all hosts into it once, without --limit"));
        }
        if heading.secrets.is_none() {
            heading.secrets = Some(manifest::parse_host(json, shown)?.has_secret_files());
        }
        Ok(heading)
    };
    hosts.par_iter().map(|(name, json)| Ok((&**name, heading(json)?))).collect()
}
