//! What `init` chose and wrote, what it left out, and how much is under review.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::Report;
use super::missing::Missing;
use super::style::{self, NOTICE, Page, STRONG, count};
use crate::commands::init::{Adopted, Choice, Group, Reach, Started, Wanted};
use crate::secrets::Secrets;

const MOST_INPUTS: usize = 2;
const LONGEST_LINE: usize = 240;

pub struct Created<'a> {
    pub dir: &'a Path,
    pub started: &'a Started,
}

impl Report for Created<'_> {
    fn write(&self, page: &mut Page, secrets: &Secrets) {
        let Started { created, extended, runs_plugins, adopted, .. } = self.started;
        if let Some(adopted) = adopted {
            page.line(format_args!("Using ansible-version {}", explained(&adopted.release)));
            adopted.groups.iter().for_each(|group| write_group(page, group));
        }
        for path in created {
            page.line(format_args!("Created {}", path.to_string_lossy().trim_start_matches("./")));
        }
        extended.iter().for_each(|path| page.line(format_args!("Added a job to {}", path.display())));
        if let Some(adopted) = adopted {
            write_gaps(page, adopted, secrets);
            write_reach(page, adopted);
        }
        let place =
            if self.dir == Path::new(".") { String::new() } else { format!(" in {}", self.dir.display()) };
        let check = if *runs_plugins { "noderender check --plugins" } else { "noderender check" };
        page.line(format_args!("Next, run `{check}`{place}"));
    }

    fn json(&self, secrets: &Secrets) -> Json {
        let mut document = json!({"created": shown(&self.started.created), "extended": shown(&self.started.extended), "settings": {}});
        let Some(adopted @ Adopted { groups, release, faults, left_out, reach, .. }) = &self.started.adopted
        else {
            return document;
        };
        let of_groups = |part: fn(&Group) -> &Vec<PathBuf>| {
            groups.iter().flat_map(|it| shown(part(it))).collect::<Vec<_>>()
        };
        document["settings"] = json!({
            "inventory": of_groups(|it| &it.inventories),
            "playbook": of_groups(|it| &it.members),
            "ansible-version": [&release.value],
            "assume": groups.iter().filter_map(|it| Some(&it.assume.as_ref()?.value)).collect::<Vec<_>>(),
        });
        document["known_faults"] = json!(faults);
        document["left_out"] = left_out
            .iter()
            .map(|it| json!({"path": it.path.to_string_lossy(), "reason": it.reason}))
            .collect();
        document["missing"] = missing(reach).json(secrets)["missing"].take();
        document["under_review"] = json!({
            "playbooks": reach.playbooks,
            "hosts": reach.hosts,
            "files": reach.files,
            "drafts": reach.drafts,
            "templates": reach.templates,
            "templates_reached": reach.templates_reached,
            "without_hosts": shown(&reach.idle),
            "would_add_most": best_inputs(adopted),
        });
        document
    }
}

pub struct ToDo<'a>(pub &'a [String]);

impl Report for ToDo<'_> {
    fn write(&self, page: &mut Page, _: &Secrets) {
        self.0.iter().for_each(|line| page.styled(NOTICE, line));
    }

    fn json(&self, _: &Secrets) -> Json {
        json!({"to_do": self.0})
    }
}

fn write_group(page: &mut Page, group: &Group) {
    let inventories = match &group.inventories[..] {
        [] if group.is_real => " with the inventory of ansible.cfg".into(),
        [] => String::new(),
        sources => format!(" with {}", shown(sources).join(", ")),
    };
    page.line(format_args!("Using {}{inventories}", style::abbreviate(&shown(&group.members))));
    if let Some(system) = &group.assume {
        page.line(format_args!("  assume {}", explained(system)));
    }
    if !group.assume_for.is_empty() {
        let others: Vec<_> =
            group.assume_for.iter().map(|(hosts, preset)| format!("{preset} for {hosts}")).collect();
        page.line(format_args!("  but {}", style::abbreviate(&others)));
    }
}

fn write_gaps(page: &mut Page, adopted: &Adopted, secrets: &Secrets) {
    if !adopted.faults.is_empty() {
        let faults = count(adopted.faults.len(), "fault");
        page.styled(NOTICE, format_args!("Found {faults}, now under `known-faults`. Any new one will fail:"));
        adopted
            .faults
            .iter()
            .for_each(|line| page.line(format_args!("  {}", style::cut(line, LONGEST_LINE))));
    }
    missing(&adopted.reach).write(page, secrets);
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    adopted.left_out.iter().for_each(|it| by_reason.entry(&*it.reason).or_default().push(it.path.clone()));
    let idle = &adopted.reach.idle;
    by_reason.extend((!idle.is_empty()).then(|| ("none of its plays has a host", idle.clone())));
    let partly = &adopted.reach.partly_idle;
    by_reason.extend((!partly.is_empty()).then(|| ("the plays in it that have no host", partly.clone())));
    if !by_reason.is_empty() {
        page.styled(NOTICE, "Not under review:");
    }
    for (reason, paths) in by_reason {
        page.line(format_args!(
            "  {}: {}",
            style::abbreviate(&shown(&paths)),
            style::cut(reason, LONGEST_LINE)
        ));
    }
}

fn write_reach(page: &mut Page, adopted: &Adopted) {
    let Reach { playbooks, hosts, files, drafts, templates, templates_reached, idle, .. } = &adopted.reach;
    let (playbooks, hosts) = (count(playbooks - idle.len(), "playbook"), count(*hosts, "host"));
    let share = (100 * templates_reached).checked_div(*templates);
    let share =
        share.map(|it| format!("; {templates_reached} of {} reached ({it}%)", count(*templates, "template")));
    let files = count(*files, "file");
    page.styled(
        STRONG,
        format_args!(
            "Under review: {playbooks} on {hosts}; {files} decided and {drafts} drafted{}",
            share.unwrap_or_default()
        ),
    );
    best_inputs(adopted).iter().for_each(|input| page.line(format_args!("Would add most: {input}")));
}

fn best_inputs(adopted: &Adopted) -> Vec<String> {
    let Adopted { reach, groups, runs, .. } = adopted;
    let is_made_up = groups.iter().any(|it| it.is_made_up);
    let hosts = is_made_up.then(|| "real hosts (-i), in place of the made-up ones".to_owned());
    let roles: std::collections::BTreeSet<_> =
        runs.iter().flat_map(|run| &run.extent.absent_roles).map(|it| &it.name).collect();
    let roles = (!roles.is_empty()).then(|| {
        format!("{}, once installed and taken out of `absent-roles`", count(roles.len(), "missing role"))
    });
    let needed = reach.wanted.iter().map(|(wanted, files)| {
        let what = match wanted {
            Wanted::Facts => "the hosts' system (`assume`)",
            Wanted::Password => "the vault password, in place of `sealed-vaults`",
            Wanted::Recording => "what the hosts hold and answer (`noderender record`)",
            Wanted::Other(what) => what,
        };
        format!("{}, for {}", style::cut(what, LONGEST_LINE), count(*files, "undecided file"))
    });
    hosts.into_iter().chain(roles).chain(needed).take(MOST_INPUTS).collect()
}

fn missing(reach: &Reach) -> Missing<'_> {
    Missing { content: reach.missing.iter().collect(), ..Missing::default() }
}

fn explained(Choice { value, reason }: &Choice) -> String {
    if reason.is_empty() { value.clone() } else { format!("{value} ({reason})") }
}

fn shown(paths: &[PathBuf]) -> Vec<String> {
    paths
        .iter()
        .map(|path| if path.as_os_str().is_empty() { ".".into() } else { path.display().to_string() })
        .collect()
}
