//! The `noderender.yml` that `init` writes, while it is still being worked out.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::grouping::Group;
use super::survey::{LeftOut, Survey};
use super::{Choice, quoted};
use crate::diagnostic::known_fault::KnownFault;
use crate::input::files;
use crate::profiles::assumed;
use crate::project::options::Given;
use crate::project::settings::Settings;
use crate::project::settings::each::{self, config_home};
use crate::project::{Options, molecule};
use crate::value::{Error, Result};

/// A list is wrapped at this width.
const WIDTH: usize = 110;

#[derive(Clone)]
pub struct Draft<'a> {
    pub survey: &'a Survey,
    /// What the user said.
    pub given: &'a Options,
    pub groups: Vec<Group>,
    pub release: Choice,
    pub legacy: bool,
    pub golden: &'static str,
    pub absent_roles: BTreeSet<String>,
    pub faults: Vec<KnownFault>,
    pub left_out: Vec<LeftOut>,
}

impl Draft<'_> {
    /// What `check` would run, each with the position of its group and the member that it stands for.
    pub fn settings(&self) -> Result<Vec<((usize, PathBuf), Settings)>> {
        let dir = files::absolute(&self.survey.root);
        let file = tempfile::Builder::new().prefix(".noderender").tempfile_in(&dir);
        let file = file.and_then(|file| std::fs::write(&file, self.text()).map(|()| file));
        let file = file.map_err(|error| Error::io("write", &dir, &error))?;
        let path = self.survey.root.join(file.path().file_name().unwrap_or_default());
        let keyed = |mut settings: Settings| {
            settings.options.python = self.given.python.clone();
            let scenario = settings.name().split('/').next();
            let group = self.groups.iter().position(|it| Some(&*it.name) == scenario).unwrap_or(0);
            let member = settings.member.as_ref().map_or(&self.groups[group].members[0], |it| &it.path);
            ((group, member.clone()), settings)
        };
        Ok(Settings::read(Some(&path), None, &Given::default())?.into_iter().map(keyed).collect())
    }

    pub fn text(&self) -> String {
        let mut text = String::from("# The usual arguments, so that `noderender check` needs none.\n");
        let at_file = |it: &String| {
            it.strip_prefix('@').map_or(it.clone(), |path| format!("@{}", self.path(path.as_ref())))
        };
        text += &list("extra-vars", self.given.extra_vars.iter().map(at_file), "");
        text +=
            &list("vault-password-file", self.given.vault_password_files.iter().map(|it| self.path(it)), "");
        text += &choice("ansible-version", &self.release, "");
        let legacy = self.legacy.then_some(("legacy", "it has syntax that Ansible has since dropped"));
        let sealed = self
            .given
            .sealed_vaults
            .then_some(("sealed-vaults", "no key is needed, and what they hold is unknown"));
        for (key, reason) in legacy.into_iter().chain(sealed) {
            _ = writeln!(text, "{key}: true  # {reason}");
        }
        _ = writeln!(text, "allow-unknown: true\ngolden: {}", self.golden);
        match &self.groups[..] {
            [only] => text += &self.group(only, ""),
            several => {
                text += "scenarios:\n";
                text.extend(
                    several.iter().map(|it| format!("  {}:\n{}", quoted(&it.name), self.group(it, "    "))),
                );
            }
        }
        if !self.absent_roles.is_empty() {
            text += "\n# Not under review, even where they are installed. To review one, install it and take it out of this list.\n";
            text += &list("absent-roles", self.absent_roles.iter().cloned(), "");
        }
        if !self.faults.is_empty() {
            text += "\n# These were there before `init`. Any other fault fails.\nknown-faults:\n";
            text.extend(self.faults.iter().map(|fault| format!("  - {}\n", fault.entry())));
        }
        text
    }

    fn group(&self, group: &Group, indent: &str) -> String {
        let mut text = list("inventory", group.inventories.iter().map(|it| self.path(it)), indent);
        let is_plain = |path: &PathBuf| {
            let has_top_config =
                config_home(path, &self.survey.root).is_none_or(|home| home == self.survey.root);
            self.groups.len() == 1 && has_top_config && !files::is_dir(path) && !molecule::is_scenario(path)
        };
        match &group.members[..] {
            [only] if is_plain(only) => text += &list("playbook", [self.path(only)], indent),
            members => {
                _ = writeln!(text, "{indent}each:");
                text.extend(self.patterns(members).iter().map(|line| format!("{indent}  - {line}\n")));
            }
        }
        let given = self.given.assume.as_ref().map(|it| match assumed::is_preset(it) {
            true => it.display().to_string(),
            false => self.path(it),
        });
        if let Some(value) = given {
            return text + &list("assume", [value], indent);
        }
        text.extend(group.assume.iter().map(|it| choice("assume", it, indent)));
        if !group.assume_for.is_empty() {
            _ = writeln!(text, "{indent}assume-for:  # from the hosts' names, groups and variables");
            text.extend(
                group
                    .assume_for
                    .iter()
                    .map(|(hosts, preset)| format!("{indent}  {}: {preset}\n", quoted(hosts))),
            );
        }
        text
    }

    /// The items of `each`. A wildcard takes in what is added later, unless it needs more exceptions than it saves.
    fn patterns(&self, members: &[PathBuf]) -> Vec<String> {
        let literal = |path: &Path| {
            Some(glob::Pattern::escape(&self.path(path))).filter(|it| !it.is_empty()).unwrap_or(".".into())
        };
        let matched = |patterns: &[String]| {
            let found = each::matches(patterns, &self.survey.root).unwrap_or_default();
            found.into_iter().map(|it| it.path).collect::<Vec<_>>()
        };
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        members.iter().for_each(|path| alike.entry(wildcard(&literal(path))).or_default().push(path));
        let mut patterns = Vec::new();
        for (wildcard, paths) in alike {
            let others = matched(std::slice::from_ref(&wildcard))
                .into_iter()
                .filter(|it| !members.contains(it))
                .count();
            match others < paths.len() && self.given.playbooks.is_empty() {
                true => patterns.push(wildcard),
                false => patterns.extend(paths.into_iter().map(|it| literal(it))),
            }
        }
        let exception = |path: PathBuf| {
            let reason = self.left_out.iter().find(|it| it.path == path).map(|it| comment(&it.reason));
            quoted(&format!("!{}", literal(&path))) + &reason.unwrap_or_default()
        };
        let others = matched(&patterns).into_iter().filter(|it| !members.contains(it));
        patterns.iter().map(|it| quoted(it)).chain(others.map(exception)).collect()
    }

    /// From the directory of the file. A list of hosts stays as it is.
    fn path(&self, path: &Path) -> String {
        if !path.exists() && path.to_string_lossy().contains(',') {
            return path.to_string_lossy().into();
        }
        let (dir, path) = (files::absolute(&self.survey.root), files::absolute(path));
        let upwards =
            dir.ancestors().enumerate().find_map(|(up, above)| Some((up, path.strip_prefix(above).ok()?)));
        upwards.map_or_else(String::new, |(up, rest)| format!("{}{}", "../".repeat(up), rest.display()))
    }
}

/// The pattern for a member and its like.
fn wildcard(path: &str) -> String {
    let parts: Vec<_> = path.split('/').collect();
    let part = |(at, part): (usize, &&str)| match (
        at.checked_sub(1).map(|above| parts[above]),
        part.rsplit_once('.'),
    ) {
        (_, Some((stem, ending @ ("yml" | "yaml")))) if stem != "molecule" => format!("*.{ending}"),
        (Some("roles" | "molecule"), _) => "*".into(),
        _ => (*part).into(),
    };
    parts.iter().enumerate().map(part).collect::<Vec<_>>().join("/")
}

fn choice(key: &str, choice: &Choice, indent: &str) -> String {
    format!("{indent}{key}: {}{}\n", quoted(&choice.value), comment(&choice.reason))
}

fn comment(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("  # {}", text.replace(char::is_control, " ")) }
}

fn list(key: &str, items: impl IntoIterator<Item = String>, indent: &str) -> String {
    let items: Vec<_> = items.into_iter().collect();
    let in_flow = |item: &String| match item.contains([',', '[', ']', '{', '}', ':']) {
        true => serde_json::Value::from(&**item).to_string(),
        false => quoted(item),
    };
    match &items[..] {
        [] => String::new(),
        [only] => format!("{indent}{key}: {}\n", quoted(only)),
        [first, others @ ..] => {
            let mut text = format!("{indent}{key}: [{}", in_flow(first));
            for item in others.iter().map(in_flow) {
                let column = text.len() - text.rfind('\n').unwrap_or(0);
                text += &if column + item.len() > WIDTH {
                    format!(",\n{indent}  {item}")
                } else {
                    format!(", {item}")
                };
            }
            text + "]\n"
        }
    }
}
