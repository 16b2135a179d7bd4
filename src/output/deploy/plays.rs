//! The plays of `deploy.yml` as data, which `.deploy/plays.json` keeps so that a render with `--limit` can add to them.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::hostfs::tree::rollout::PlaySettings;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plays {
    /// What the render chose its tasks by.
    pub tags: Vec<Arc<str>>,
    pub skip_tags: Vec<Arc<str>>,
    pub plays: Vec<Play>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Play {
    pub settings: PlaySettings,
    pub hosts: Vec<Arc<str>>,
    /// The pattern `all` gives just those.
    pub is_for_all: bool,
    /// A host that fails may stop others of its batch.
    pub has_failure_limit: bool,
    pub trips: Vec<Trip>,
}

/// One task of `deploy.yml`. A host's plan says what it has to do in the trip of each label, if anything.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trip {
    pub label: Arc<str>,
    pub purpose: Purpose,
    /// That of its first task.
    pub name: Arc<str>,
    pub keywords: Map<String, Json>,
    pub delegate: Option<Arc<str>>,
    pub is_private: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    /// Only to find out that the host can be reached.
    Reach,
    Files,
    /// The files that hosts outside the deploy's `--limit` would write here.
    Delegated,
    Handler,
    /// Tells the record which handlers have run.
    Finish,
}

impl Trip {
    pub fn new(label: &str, purpose: Purpose, name: &str) -> Self {
        let (label, name) = (label.into(), name.into());
        Self { label, purpose, name, keywords: Map::new(), delegate: None, is_private: false }
    }
}

impl Play {
    /// Adds the trips of a batch among those of earlier ones, in their order, and gives their labels.
    pub fn take_in(&mut self, trips: Vec<Trip>) -> Vec<Arc<str>> {
        let earlier = std::mem::take(&mut self.trips);
        let is_earlier: HashSet<_> = earlier.iter().map(|it| it.label.clone()).collect();
        let (mut ahead, mut passed) = (earlier.into_iter(), HashSet::default());
        let mut repeats = HashMap::<_, usize>::default();
        let place = |mut trip: Trip| {
            let first = trip.label.clone();
            while passed.contains(&trip.label) {
                let repeat = repeats.entry(first.clone()).and_modify(|it| *it += 1).or_insert(2);
                trip.label = format!("{first}-{repeat}").into();
            }
            let label = trip.label.clone();
            let new = (!is_earlier.contains(&label)).then_some(trip);
            for next in new.into_iter().chain(&mut ahead) {
                passed.insert(next.label.clone());
                self.trips.push(next);
                if passed.contains(&label) {
                    break;
                }
            }
            label
        };
        let labels = trips.into_iter().map(place).collect();
        self.trips.extend(ahead);
        labels
    }

    /// Both plays as one, unless their trips come in different orders.
    fn joined(&self, old: &Self, is_kept: impl Fn(&str) -> bool) -> Option<Self> {
        let mut joined = self.clone();
        let labels = joined.take_in(old.trips.clone());
        let fresh: indexmap::IndexSet<_> = self.hosts.iter().collect();
        let staying = old.hosts.iter().filter(|host| is_kept(host) || fresh.contains(host));
        let hosts: indexmap::IndexSet<_> = staying.chain(fresh.iter().copied()).cloned().collect();
        joined.hosts = hosts.into_iter().collect();
        joined.is_for_all = old.is_for_all && joined.hosts == old.hosts;
        joined.has_failure_limit |= old.has_failure_limit;
        labels.iter().eq(old.trips.iter().map(|it| &it.label)).then_some(joined)
    }
}

impl Plays {
    /// Release 0.2.0 noted nothing of the plays, so its hosts go one at a time, and the first that fails stops them.
    pub fn of_first_format(hosts: Vec<Arc<str>>) -> Self {
        let keywords = Map::from_iter([("serial".into(), 1.into())]);
        let name = "Hosts that noderender 0.2.0 rendered, with no regard to guards or other tasks".into();
        let trips = [("files", Purpose::Files), ("restarts", Purpose::Handler), ("finish", Purpose::Finish)];
        let trips = trips.map(|(label, purpose)| Trip::new(label, purpose, label)).into();
        let play =
            Play { settings: PlaySettings { number: 0, name, keywords }, hosts, trips, ..Play::default() };
        Self { plays: vec![play], ..Self::default() }
    }

    /// Adds the plays of the hosts that stay from an earlier render.
    pub fn keep(&mut self, old: Self, is_kept: impl Fn(&str) -> bool) {
        let order = |play: &Play| (play.settings.number == 0, play.settings.number);
        for mut play in old.plays.into_iter().filter(|play| play.hosts.iter().any(|host| is_kept(host))) {
            let same = self.plays.iter().position(|it| it.settings == play.settings);
            match same.and_then(|at| Some((at, self.plays[at].joined(&play, &is_kept)?))) {
                Some((at, joined)) => self.plays[at] = joined,
                None => {
                    let count = play.hosts.len();
                    play.hosts.retain(|host| is_kept(host));
                    play.is_for_all &= play.hosts.len() == count;
                    self.plays.insert(self.plays.partition_point(|it| order(it) <= order(&play)), play);
                }
            }
        }
    }

    pub fn is_private(&self) -> bool {
        self.plays.iter().flat_map(|play| &play.trips).any(|trip| trip.is_private)
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn a_batch_shares_the_trips_of_earlier_ones_and_numbers_those_that_it_repeats() {
        let mut play = Play::default();
        let mut take_in = |labels: &str| {
            play.take_in(labels.split(' ').map(|it| Trip::new(it, Purpose::Files, it)).collect()).join(" ")
        };
        assert_eq!(take_in("a b a a c"), "a b a-2 a-3 c");
        assert_eq!(take_in("b d a b"), "b d a-2 b-2");
        assert_eq!(take_in("c a"), "c a-4");
        let labels: Vec<_> = play.trips.iter().map(|it| &*it.label).collect();
        assert_eq!(labels, ["a", "b", "d", "a-2", "b-2", "a-3", "c", "a-4"]);
    }
}
