//! A comparison of two trees as a comment for a pull request.

use std::collections::BTreeSet;

use super::changes::{Changes, write_body};
use super::markdown::{Comment, Fold};
use super::style::{self, Page};
use crate::commands::compare::{Change, Subject};

pub fn write(changes: &Changes, comment: &mut Comment) {
    let comparison = changes.comparison;
    comment.verdict(match (&changes.golden, comparison.differing) {
        (Some(_), 0) => "the golden tree is up to date",
        (Some(golden), _) if golden.updated => "the golden tree was updated",
        (Some(_), _) => "the golden tree differs",
        (None, 0) => "nothing changes",
        (None, _) => "hosts would change",
    });
    if comparison.differing > 0 {
        let hosts: BTreeSet<_> = comparison.changes.iter().flat_map(|change| &change.hosts).collect();
        comment.row("Hosts", &format!("{} changed", hosts.len()), &Vec::from_iter(hosts));
        let changed = |is_listed: fn(&Change) -> bool| {
            let paths: BTreeSet<_> =
                comparison.changes.iter().filter(|it| is_listed(it)).map(|it| &it.path).collect();
            Vec::from_iter(paths)
        };
        let (files, drafts) =
            (changed(|it| it.subject == Subject::File), changed(|it| it.subject == Subject::Draft));
        comment.row("Files", &format!("{} changed", files.len()), &files);
        if !drafts.is_empty() {
            comment.row("Drafts", &format!("{} changed", drafts.len()), &drafts);
        }
        let is_task = |change: &Change| matches!(change.subject, Subject::Task(_));
        let tasks = comparison.changes.iter().filter(|it| is_task(it)).count();
        comment.row("Tasks", &format!("{tasks} changed"), &changed(is_task));
        let restart = |(service, hosts): (_, &Vec<_>)| format!("{service} on {}", style::hosts(hosts));
        let restarts: Vec<_> = comparison.restarts.iter().map(restart).collect();
        comment.row("Restarts", if restarts.is_empty() { "none" } else { "" }, &restarts);
    }
    comment.row::<&str>("Compared", &changes.compared(), &[]);
    if !comparison.unreviewed.is_empty() {
        comment.row("Not compared", "the drafts and tasks of", &comparison.unreviewed);
    }
    for change in &comparison.changes {
        let mut body = Page::new(false);
        write_body(&mut body, change);
        comment.fold(Fold {
            title: changes.title(change),
            language: "diff",
            body: body.into_text(),
            is_urgent: false,
        });
    }
}
