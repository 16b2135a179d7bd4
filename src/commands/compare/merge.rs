//! Joins the comparisons of several playbooks, so that a change which they share is told once.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Attribute, Change, Comparison, Line, Status, Subject};

/// What a change does, wherever it lies in a file or a run.
#[derive(PartialEq, Eq, Hash)]
struct Gist {
    place: (u8, Arc<str>, Option<String>),
    status: Status,
    attributes: Vec<Attribute>,
    lines: Vec<String>,
}

impl Comparison {
    /// `hosts` is how many hosts they have together.
    pub fn merged(all: Vec<Self>, hosts: usize) -> Self {
        let (mut sum, mut changes) = (Self::default(), IndexMap::<Gist, Change>::new());
        let (mut handlers, mut numbered) = (IndexMap::<_, Vec<_>>::new(), 0);
        for one in all {
            for mut change in one.changes {
                if let Subject::Task(number) = &mut change.subject {
                    (*number, numbered) = (numbered, numbered + 1);
                }
                let key = gist(&change);
                match changes.get_mut(&key) {
                    Some(known) => {
                        known.varies |= change.varies || !changed_lines(known).eq(changed_lines(&change));
                        add_hosts(&mut known.hosts, change.hosts);
                    }
                    None => _ = changes.insert(key, change),
                }
            }
            one.restarts
                .into_iter()
                .for_each(|(service, hosts)| add_hosts(sum.restarts.entry(service).or_default(), hosts));
            one.handlers
                .into_iter()
                .for_each(|(handler, hosts)| add_hosts(handlers.entry(handler).or_default(), hosts));
            sum.differing += one.differing;
            sum.differing_tasks += one.differing_tasks;
            sum.compared += one.compared;
            sum.compared_drafts += one.compared_drafts;
            sum.compared_tasks += one.compared_tasks;
            sum.lacks_run |= one.lacks_run;
            add_hosts(&mut sum.unreviewed, one.unreviewed);
        }
        sum.changes = changes.into_values().collect();
        sum.changes.sort_by(|one, other| (one.subject, &one.path).cmp(&(other.subject, &other.path)));
        let differing_hosts = sum.changes.iter().flat_map(|it| &it.hosts).collect::<BTreeSet<_>>().len();
        // A first update lists no change.
        let differing_hosts =
            if sum.changes.is_empty() && sum.differing > 0 { hosts } else { differing_hosts };
        Self { handlers: handlers.into_iter().collect(), differing_hosts, compared_hosts: hosts, ..sum }
    }
}

fn gist(change: &Change) -> Gist {
    let kind = [Subject::File, Subject::Draft].iter().position(|it| *it == change.subject).unwrap_or(2) as u8;
    let own_name = change.hosts.first().map_or("\0", |it| it);
    Gist {
        place: (kind, change.path.clone(), change.step.clone()),
        status: change.status,
        attributes: change.attributes.clone(),
        lines: changed_lines(change).map(|line| line.replace(own_name, "\0")).collect(),
    }
}

fn changed_lines(change: &Change) -> impl Iterator<Item = String> {
    change.hunks.iter().flat_map(|hunk| &hunk.lines).filter_map(|line| match line {
        Line::Context(_) => None,
        Line::Removed(text) => Some(format!("-{text}")),
        Line::Added(text) => Some(format!("+{text}")),
        Line::NoNewline => Some("\\".into()),
        Line::List(list, _) => Some(format!("{list:?}")),
    })
}

/// The first stays the first, since the lines that are shown are its own.
fn add_hosts(hosts: &mut Vec<Arc<str>>, more: Vec<Arc<str>>) {
    let known: BTreeSet<_> = hosts.iter().cloned().collect();
    hosts.extend(more.into_iter().filter(|host| !known.contains(host)));
}
