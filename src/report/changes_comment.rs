//! A comparison of two trees as a comment for a pull request.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::changes::{Changes, WITHOUT_RUN, write_body};
use super::markdown::{Comment, Fold};
use super::style::{self, Page};
use crate::commands::compare::{Change, Subject};

/// Steps that follow each other are read together.
const STEPS_A_FOLD: usize = 15;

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
        let tasks: IndexSet<_> = comparison.changes.iter().filter_map(|it| it.step.as_ref()).collect();
        let names: Vec<_> = tasks.iter().map(|it| it.trim_start_matches("task ")).collect();
        comment.row("Tasks", &format!("{} changed", tasks.len()), &names);
        let restart = |(service, hosts): (_, &Vec<_>)| format!("{service} on {}", style::hosts(hosts));
        let restarts: Vec<_> = comparison.restarts.iter().map(restart).collect();
        let handlers = changes.handlers();
        // A changed task may itself restart something.
        if !restarts.is_empty() || handlers.is_empty() && tasks.is_empty() {
            comment.row("Restarts", if restarts.is_empty() { "none" } else { "" }, &restarts);
        }
        if !handlers.is_empty() {
            let names: IndexSet<_> = comparison.handlers.iter().map(|(it, _)| &it.name).collect();
            comment.row("Handlers", &format!("{} set off", names.len()), &Vec::from_iter(names));
            let (title, body) = ("handlers that would run".into(), handlers.join("\n"));
            comment.fold(Fold { title, language: "text", body, is_urgent: true });
        }
    }
    comment.row::<&str>("Compared", &changes.compared(), &[]);
    if !comparison.unreviewed.is_empty() {
        comment.row("Not compared", "the drafts and tasks of", &comparison.unreviewed);
    }
    if comparison.lacks_run {
        comment.row::<&str>("Not compared", WITHOUT_RUN, &[]);
    }
    let are_together =
        |one: &Change, next: &Change| one.step.is_some() && next.step.is_some() && one.hosts == next.hosts;
    for together in comparison.changes.chunk_by(are_together).flat_map(|all| all.chunks(STEPS_A_FOLD)) {
        let mut body = Page::new(false);
        for change in together {
            if together.len() > 1 {
                body.line(format_args!("@@ {} @@", changes.heading(change)));
            }
            write_body(&mut body, change);
        }
        let title = match together {
            [only] => changes.title(only),
            _ => format!("{} changes to the run on {}", together.len(), style::hosts(&together[0].hosts)),
        };
        comment.fold(Fold { title, language: "diff", body: body.into_text(), is_urgent: false });
    }
}
