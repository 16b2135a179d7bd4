//! What an output holds so that it can be deployed: a plan for each host, and the program that carries one out.
//!
//! `plan` makes the plans. The program is the Ansible role in `role/`, and `deploy.yml` runs it.

mod former;
mod plan;

use std::collections::BTreeMap;
use std::path::Path;

pub use plan::{Plan, Planner};

use super::DEPLOY;
use super::dir::Dir;
use super::layout::Layout;
use super::manifest::Members;
use super::snapshot::Snapshot;
use crate::hostfs::store::Content;
use crate::value::Result;

const PLANS_DIR: &str = ".plans";
const ROLE_DIR: &str = ".deploy";

macro_rules! role_files {
    ($($path:literal),* $(,)?) => { [$(($path, include_str!(concat!("role", $path)))),*] };
}

const ROLE: &[(&str, &str)] = &role_files![
    "/action_plugins/noderender_deploy.py",
    "/library/noderender_deploy.py",
    "/module_utils/noderender/__init__.py",
    "/module_utils/noderender/attributes.py",
    "/module_utils/noderender/common.py",
    "/module_utils/noderender/deploy.py",
    "/module_utils/noderender/disk.py",
    "/module_utils/noderender/edits.py",
    "/module_utils/noderender/files.py",
    "/module_utils/noderender/ini.py",
    "/module_utils/noderender/lines.py",
    "/module_utils/noderender/record.py",
    "/module_utils/noderender/services.py",
    "/module_utils/noderender/steps.py",
    "/module_utils/noderender/tree.py",
    "/module_utils/noderender/undo.py",
];
const BESIDE_ROLE: &[(&str, &str)] = &[
    ("/.gitattributes", "* linguist-generated\n"),
    (
        "/action_plugins/__pycache__",
        "A file of this name keeps Python from writing its cache into the output.\n",
    ),
];

pub struct DeployFiles {
    playbook: Content,
    /// By path within their directory.
    plans: BTreeMap<String, (Content, u32)>,
    role: Vec<(&'static str, Content)>,
}

impl DeployFiles {
    /// `kept` are the hosts that stay from the directory `old`. One that has no plan gets one.
    pub fn new(snapshot: &Snapshot, kept: &mut Members, old: Option<&Dir>, shown: &Path) -> Result<Self> {
        let text = |text: &str| Content::new(text.as_bytes());
        let is_assumed = snapshot.hosts.values().any(|host| host.assumed.is_some())
            || kept.values().any(|json| heading_field(json, "assumed").is_some());
        let is_portable = snapshot.hosts.values().any(|host| host.portable)
            || kept.values().any(|json| memchr::memmem::find(json, b",\"portable\":true,").is_some());
        let refusal = match (snapshot.redacted, is_assumed) {
            (true, _) => Some("Its secrets are redacted. Render it again, without --redact."),
            (_, true) => Some("It was rendered with --assume. Render it again with the hosts' real facts."),
            _ if is_portable => {
                Some("In it, check --update has replaced the directory of the checkout. Render it with -o.")
            }
            _ => None,
        };
        let mut plans = BTreeMap::new();
        if !snapshot.redacted {
            let old = old.filter(|_| !kept.is_empty()).and_then(|dir| dir.child(PLANS_DIR).ok());
            for json in kept.values_mut() {
                let Some(id) = heading_field(json, "plan") else {
                    let (plan, planned) = former::plan_host(json, shown)?;
                    *json = planned.into();
                    add(&mut plans, &plan);
                    continue;
                };
                let path = format!("/{id}.json");
                // A host whose plan is lost is refused by the deploy, and mended by its next render.
                if let Some(dir) = old.as_ref().filter(|_| !plans.contains_key(&path))
                    && let Some((bytes, mode)) = dir.read(&path[1..], usize::MAX)?
                {
                    plans.insert(path, (Content::new(bytes), mode));
                }
            }
            snapshot.hosts.values().flat_map(|host| &host.plan).for_each(|plan| add(&mut plans, plan));
        }
        let role = ROLE.iter().chain(BESIDE_ROLE).filter(|_| refusal.is_none());
        Ok(Self {
            playbook: match refusal {
                Some(reason) => text(&include_str!("refuse.yml").replace("REASON", reason)),
                None => text(include_str!("deploy.yml")),
            },
            plans,
            role: role.map(|(path, source)| (*path, text(source))).collect(),
        })
    }

    pub fn layouts(&self) -> [Layout<'_>; 3] {
        [
            Layout::of_files(DEPLOY, [("", &self.playbook)], 0o644),
            Layout::of_tree(PLANS_DIR, self.plans.iter().map(|(path, (json, mode))| (&**path, json, *mode))),
            Layout::of_tree(ROLE_DIR, self.role.iter().map(|(path, source)| (*path, source, 0o644))),
        ]
    }
}

fn add(plans: &mut BTreeMap<String, (Content, u32)>, plan: &Plan) {
    if let Some(json) = &plan.json {
        let mode = if plan.is_private { 0o600 } else { 0o644 };
        plans.entry(format!("/{}.json", plan.id)).or_insert_with(|| (json.clone(), mode));
    }
}

/// A plain word among the fields that come before a host's paths. Decoding every host would slow `--limit` down.
fn heading_field<'a>(host: &'a [u8], name: &str) -> Option<&'a str> {
    let heading = str::from_utf8(&host[..memchr::memchr(b'\n', host)?]).ok()?;
    let (_, rest) = heading.split_once(&format!("\"{name}\":\""))?;
    rest.split('"').next()
}
