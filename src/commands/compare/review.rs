//! What differs between the drafts and the task lists of two renders.

use std::sync::Arc;

use super::pair::{self, Difference, Secrecy, Side, Status};
use super::{Basis, Subject};
use crate::hostfs::store::Content;
use crate::output::review::HostReview;
use crate::value::Result;

pub fn differences(
    host: &Arc<str>,
    old: &HostReview,
    new: &HostReview,
    basis: Basis,
) -> Result<Vec<Difference>> {
    let only_old = old.drafts.keys().filter(|path| !new.drafts.contains_key(*path));
    let mut found = Vec::new();
    for path in new.drafts.keys().chain(only_old) {
        let drafts = [old, new].map(|review| review.drafts.get(path));
        let is_same = match drafts.map(|draft| draft.and_then(|it| it.content.as_ref())) {
            [Some(old), Some(new)] => old.same_bytes(new)?,
            _ => false,
        };
        if !is_same {
            // All that a draft says is in its text.
            let difference = pair::difference(host, path, drafts, basis)?;
            found.extend(difference.map(|it| Difference {
                subject: Subject::Draft,
                attributes: Vec::new(),
                ..it
            }));
        }
    }
    found.extend(tasks(host, old, new));
    Ok(found)
}

/// Pairing each task that went with one that came compares all of them with each other.
const MOST_PAIRS: usize = 100_000;

/// A task that went and the most similar one that came are one task that changed.
fn tasks(host: &Arc<str>, old: &HostReview, new: &HostReview) -> Vec<Difference> {
    let mut gone: Vec<_> = old.tasks.difference(&new.tasks).map(Some).collect();
    let come: Vec<_> = new.tasks.difference(&old.tasks).collect();
    let mut likeness = Vec::new();
    if gone.len() * come.len() <= MOST_PAIRS {
        for (before_at, before) in gone.iter().flatten().enumerate() {
            let same_module = come.iter().enumerate().filter(|(_, after)| module(after) == module(before));
            likeness
                .extend(same_module.map(|(after_at, after)| (distance(before, after), before_at, after_at)));
        }
    }
    likeness.sort_unstable();
    let mut pairs: Vec<_> = come.into_iter().map(|after| [None, Some(after)]).collect();
    for (_, before_at, after_at) in likeness {
        if pairs[after_at][0].is_none() {
            pairs[after_at][0] = gone[before_at].take();
        }
    }
    pairs.extend(gone.into_iter().flatten().map(|before| [Some(before), None]));

    let mut seen = foldhash::HashMap::<&str, usize>::default();
    let mut found = Vec::new();
    for [before, after] in pairs {
        let name = after.or(before).map_or("", |task| module(task));
        let side = |task: Option<&Arc<str>>| Side {
            content: task.map(|text| Content::new(text.clone())),
            secrecy: Secrecy::Listed(pair::SecretLines::NONE),
        };
        found.push(Difference {
            subject: Subject::Task(*seen.entry(name).and_modify(|count| *count += 1).or_default()),
            host: host.clone(),
            path: name.into(),
            status: match (before, after) {
                (None, _) => Status::Added,
                (_, None) => Status::Removed,
                _ => Status::Changed,
            },
            attributes: Vec::new(),
            old: side(before),
            new: side(after),
            restart: Vec::new(),
            origin: None,
            template: None,
        });
    }
    found
}

/// A task's first key.
fn module(task: &str) -> &str {
    task.trim_start_matches("- ").split([':', '\n']).next().unwrap_or_default()
}

/// The lines that only one of them has, and then how early they part.
fn distance(one: &str, other: &str) -> (usize, std::cmp::Reverse<usize>) {
    let own =
        |text: &str, rest: &str| text.lines().filter(|line| !rest.lines().any(|it| it == *line)).count();
    let common_start = one.bytes().zip(other.bytes()).take_while(|(left, right)| left == right).count();
    (own(one, other) + own(other, one), std::cmp::Reverse(common_start))
}
