//! Coverage by role, with what no host reached; and the same in the LCOV format.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use serde_json::{Value as Json, json};

use super::Report;
use super::style::{self, ADDED, NOTICE, PLACE, Page, STRONG};
use crate::commands::coverage::{Coverage, Item, Part};
use crate::input::files;
use crate::secrets::Secrets;

const PARTS: [(Part, &str); 3] =
    [(Part::Task, "tasks"), (Part::Template, "templates"), (Part::Branch, "branches")];
const NO_ROLE: &str = "(no role)";

type Row<'a> = (&'a Path, Part, &'a Item);

fn by_role(coverage: &Coverage) -> BTreeMap<Option<&str>, Vec<Row<'_>>> {
    let mut roles = BTreeMap::<_, Vec<_>>::new();
    for (((path, _), part), item) in &coverage.items {
        roles.entry(item.role.as_deref()).or_default().push((&**path, *part, item));
    }
    roles
}

/// How many of this part were reached, and how many there are.
fn tally(rows: &[Row], part: Part) -> (usize, usize) {
    let all = rows.iter().filter(|(_, each, _)| *each == part);
    (all.clone().filter(|(.., item)| item.is_reached).count(), all.count())
}

/// The branches of a template that was never rendered go without saying.
fn missed<'a>(rows: &'a [Row<'a>]) -> impl Iterator<Item = &'a Row<'a>> {
    let is_unrendered = |file: &Path| {
        rows.iter().any(|(path, part, item)| *part == Part::Template && !item.is_reached && *path == file)
    };
    rows.iter()
        .filter(move |(path, part, item)| !item.is_reached && (*part != Part::Branch || !is_unrendered(path)))
}

impl Report for Coverage {
    fn write(&self, page: &mut Page, secrets: &Secrets) {
        let roles = by_role(self);
        for (role, rows) in roles.iter().filter(|(_, rows)| missed(rows).next().is_some()) {
            page.styled(
                STRONG,
                format_args!(
                    "Not reached in {}",
                    role.map_or("the playbook".into(), |name| format!("the role {name}"))
                ),
            );
            for (path, part, item) in missed(rows) {
                page.part(PLACE, format_args!("  {}:{}", path.display(), item.line));
                match (&item.task, part) {
                    (Some((name, _)), _) => {
                        page.line(format_args!(" task: {}", style::cut(&secrets.hide(name), 100)))
                    }
                    (_, Part::Template) => page.line(" the whole template"),
                    _ => page.line(" a branch"),
                }
            }
            page.line("");
        }
        let width = roles.keys().map(|role| role.unwrap_or(NO_ROLE).len()).max().unwrap_or(0).max(4);
        page.styled(
            STRONG,
            format_args!("{:width$} {:>11} {:>11} {:>11}", "Role", "Tasks", "Templates", "Branches"),
        );
        for (role, rows) in &roles {
            let [tasks, templates, branches] =
                PARTS.map(|(part, _)| tally(rows, part)).map(|(reached, all)| format!("{reached}/{all}"));
            page.line(format_args!(
                "{:width$} {tasks:>11} {templates:>11} {branches:>11}",
                role.unwrap_or(NO_ROLE)
            ));
        }
        page.styled(
            if self.percent() < 100.0 { NOTICE } else { ADDED },
            format_args!("Hosts reached {}% in all", self.percent()),
        );
    }

    fn json(&self, secrets: &Secrets) -> Json {
        let unreached = |(path, part, item): &Row| {
            json!({
                "kind": match part { Part::Task => "task", Part::Template => "template", Part::Branch => "branch" },
                "file": path.to_string_lossy(),
                "line": item.line,
                "name": item.task.as_ref().map(|(name, _)| secrets.hide(name)),
                "id": item.task.as_ref().map(|(_, id)| id.to_string()),
            })
        };
        let role = |(name, rows): (&Option<&str>, &Vec<Row>)| {
            let mut role =
                json!({"role": name, "unreached": missed(rows).map(unreached).collect::<Vec<_>>()});
            for (part, key) in PARTS {
                let (reached, all) = tally(rows, part);
                role[key] = json!({"reached": reached, "all": all});
            }
            role
        };
        json!({"percent": self.percent(), "roles": by_role(self).iter().map(role).collect::<Vec<_>>()})
    }
}

/// A line counts as hit if anything that starts on it was reached, since lcov refuses a taken branch on a missed line.
pub fn lcov(coverage: &Coverage) -> String {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    coverage
        .items
        .iter()
        .for_each(|(((path, _), part), item)| by_file.entry(path).or_default().push((*part, item)));
    let mut text = String::new();
    // The format has no way to write a line break in a name, and the built-in playbook is no file on disk.
    for (path, items) in
        by_file.into_iter().filter(|(path, _)| path.is_file() && !path.to_string_lossy().contains('\n'))
    {
        _ = writeln!(text, "SF:{}", files::absolute(path).display());
        let mut lines = BTreeMap::new();
        for (number, (part, item)) in items.into_iter().enumerate() {
            *lines.entry(item.line).or_insert(false) |= item.is_reached;
            if part == Part::Branch {
                _ = writeln!(text, "BRDA:{},0,{number},{}", item.line, u8::from(item.is_reached));
            }
        }
        lines.iter().for_each(|(line, is_hit)| _ = writeln!(text, "DA:{line},{}", u8::from(*is_hit)));
        _ = writeln!(
            text,
            "LF:{}\nLH:{}\nend_of_record",
            lines.len(),
            lines.values().filter(|it| **it).count()
        );
    }
    text
}
