//! Sorts the differences of one path into changes, each with exactly the hosts that share it.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::pair::{Attribute, Difference};
use super::{Change, lines, shown};
use crate::secrets::Secrets;
use crate::value::Result;

/// Stands for a text, so that a fleet's changed lines need not all be held at once.
type Digest = [u64; 2];

fn digest(value: impl Hash) -> Digest {
    [1, 2].map(|seed| FixedState::with_seed(seed).hash_one(&value))
}

/// One changed step of a file.
#[derive(Clone, Copy)]
struct Piece {
    step: usize,
    gist: Digest,
    exact: Digest,
}

fn pieces(difference: &Difference) -> Result<Vec<Piece>> {
    let (old, new) = (lines::text(&difference.old)?, lines::text(&difference.new)?);
    let (old, new) = (lines::split(&old), lines::split(&new));
    let mut times_seen = HashMap::<_, usize>::new();
    let changed = lines::steps(&old, &new).into_iter().enumerate().filter(|(_, step)| !step.same);
    let piece = |(index, step): (usize, lines::Step)| {
        let (old, new) = (&old[step.old], &new[step.new]);
        let gist = digest(lines::gist(old, new, &difference.host));
        let repeat = times_seen.entry(gist).and_modify(|times| *times += 1).or_default();
        Piece { step: index, gist: digest((gist, *repeat)), exact: digest((old, new, *repeat)) }
    };
    Ok(changed.map(piece).collect())
}

/// The hosts that share a piece, as indices of differences.
#[derive(Default)]
struct Sharers {
    hosts: Vec<usize>,
    /// The piece on the first of them. `None` stands for the attributes.
    first: Option<Piece>,
    varies: bool,
}

pub fn changes(differences: &[Difference], secrets: &Secrets) -> Result<Vec<Change>> {
    let mut seen = HashSet::new();
    let distinct: Vec<_> = differences.iter().filter(|each| seen.insert(lines::identity(each))).collect();
    let pieces_of = distinct.par_iter().map(|each| Ok((lines::identity(each), pieces(each)?)));
    let pieces_of = pieces_of.collect::<Result<HashMap<_, _>>>()?;

    let mut sharers_of = IndexMap::<Digest, Sharers>::new();
    // Equal lines are one change, even where taking out each host's own name would set them apart.
    let mut gist_of = HashMap::new();
    for (index, difference) in differences.iter().enumerate() {
        let pieces = &pieces_of[&lines::identity(difference)];
        if !difference.attributes.is_empty() || pieces.is_empty() {
            sharers_of
                .entry(digest((difference.status, &difference.attributes)))
                .or_default()
                .hosts
                .push(index);
        }
        for piece in pieces {
            let mut key = digest((difference.status, *gist_of.entry(piece.exact).or_insert(piece.gist)));
            if sharers_of.get(&key).is_some_and(|sharers| sharers.hosts.last() == Some(&index)) {
                key = digest((difference.status, piece.exact, piece.step));
            }
            let sharers = sharers_of.entry(key).or_default();
            sharers.varies |= sharers.first.get_or_insert(*piece).exact != piece.exact;
            sharers.hosts.push(index);
        }
    }

    let mut together = IndexMap::<&[usize], Vec<&Sharers>>::new();
    sharers_of.values().for_each(|sharers| together.entry(&sharers.hosts).or_default().push(sharers));
    together.sort_by(|one, _, other, _| other.len().cmp(&one.len()).then(one.cmp(other)));
    let hidden = |it: &Attribute| {
        let [old, new] = [&it.old, &it.new].map(|text| secrets.hide_in_name(text).into_owned());
        Attribute { name: it.name, old, new }
    };
    let change = |(hosts, parts): &(&[usize], Vec<&Sharers>)| {
        let first = &differences[hosts[0]];
        let steps: HashSet<_> = parts.iter().filter_map(|part| Some(part.first?.step)).collect();
        let has_attributes = parts.iter().any(|part| part.first.is_none());
        Ok(Change {
            subject: first.subject,
            step: None,
            path: secrets.hide_in_name(&first.path).into(),
            status: first.status,
            is_deleted: first.attributes.iter().any(|it| it.name == "kind" && it.new == "removal"),
            hosts: hosts.iter().map(|&index| differences[index].host.clone()).collect(),
            attributes: first.attributes.iter().filter(|_| has_attributes).map(hidden).collect(),
            hunks: shown::hunks(first, &steps, secrets)?,
            varies: parts.iter().any(|part| part.varies),
            origin: first.origin.clone(),
            template: first.template.clone(),
        })
    };
    together.into_iter().collect::<Vec<_>>().par_iter().map(change).collect()
}
