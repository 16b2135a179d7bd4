//! From a rollout to the plays of `deploy.yml`, whose tasks are *trips*, and to each host's share of them.
//!
//! One trip does many tasks of the playbook. A new one begins where Ansible has to see to something between them:
//! a handler, another way to the host, or a failure that stops other hosts.

use std::sync::Arc;

use foldhash::HashMap;
use serde_json::{Map, Value as Json};
use sha2::{Digest, Sha256};

use super::plays::{Play, Purpose, Trip};
use crate::hostfs::tree::TaskOrigin;
use crate::hostfs::tree::rollout::{self, Batch, PlaySettings, Reach, Rollout, Share, User, WorkKind};

/// The trips of a host that has no task on files, to name or take away what earlier deploys brought.
const TIDY: [&str; 2] = ["tidy", "tidied"];

/// A task or handler of one host, with the trip that carries it out.
#[derive(Clone)]
pub struct Stop<'a> {
    pub trip: Arc<str>,
    pub task: &'a TaskOrigin,
    pub share: &'a Share,
}

#[derive(Clone, Default)]
pub struct Itinerary<'a> {
    /// Those that write on the host, in the order of its journal. Other hosts may have delegated some.
    pub tasks: Vec<Stop<'a>>,
    pub handlers: Vec<Stop<'a>>,
    /// The trips in which it writes on other hosts, and their names.
    pub delegates: Vec<(Arc<str>, &'a str)>,
    /// The last trip for its own files.
    pub last: Option<Arc<str>>,
    /// The trips that end its plays.
    pub finish: Vec<Arc<str>>,
    pub is_reached: bool,
}

/// What the shares of one trip have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Way<'a> {
    purpose: Purpose,
    reach: &'a Reach,
    /// `None` leaves `become` to the command line.
    user: Option<&'a User>,
}

pub struct Trips<'a> {
    rollout: &'a Rollout,
    pub plays: Vec<Play>,
    pub itineraries: Vec<Itinerary<'a>>,
    positions: HashMap<&'a str, usize>,
    /// Some task on the host's files has `become`. Then all its trips run as root, so that they share one record.
    needs_root: Vec<bool>,
}

static ROOT: std::sync::LazyLock<User> = std::sync::LazyLock::new(|| User::Become("root".into()));

impl<'a> Trips<'a> {
    /// `rendered` are the hosts of the output.
    pub fn new(rollout: &'a Rollout, rendered: impl Iterator<Item = &'a str>, is_builtin: bool) -> Self {
        let mut positions: HashMap<_, _> =
            rollout.hosts.iter().zip(0..).map(|(it, at)| (&*it.name, at)).collect();
        let mut itineraries: Vec<_> = rollout
            .hosts
            .iter()
            .map(|it| Itinerary { is_reached: it.is_reached, ..Itinerary::default() })
            .collect();
        let rendered: Vec<_> = rendered.collect();
        for name in &rendered {
            positions.entry(name).or_insert_with(|| {
                itineraries.push(Itinerary::default());
                itineraries.len() - 1
            });
        }
        let needs_root = vec![false; itineraries.len()];
        let mut trips = Self { rollout, plays: Vec::new(), itineraries, positions, needs_root };
        let turns = rollout.plays.iter().flat_map(|play| &play.batches).flat_map(|batch| &batch.turns);
        for share in turns.flat_map(|turn| &turn.shares) {
            if matches!((&share.work.kind, &share.work.user), (WorkKind::Files { .. }, User::Become(_))) {
                let target = trips.target(share);
                trips.needs_root[target] = true;
            }
        }
        rollout.plays.iter().for_each(|play| trips.add_play(play));
        trips.add_tidying(&rendered, is_builtin);
        trips
    }

    pub fn itinerary(&self, host: &str) -> &Itinerary<'a> {
        &self.itineraries[self.positions[host]]
    }

    /// The host whose files the share writes.
    fn target(&self, share: &Share) -> usize {
        let delegate = share.work.reach.delegate.as_deref();
        delegate.and_then(|name| self.positions.get(name).copied()).unwrap_or(share.host)
    }

    fn add_play(&mut self, given: &'a rollout::Play) {
        let hosts = given.hosts.iter().map(|&host| self.rollout.hosts[host].name.clone()).collect();
        let mut play =
            Play { settings: given.settings.clone(), hosts, is_for_all: given.is_for_all, ..Play::default() };
        given.batches.iter().for_each(|batch| self.add_batch(batch, &mut play));
        // With `--limit`, a host also gets what those that the limit leaves out delegate to it.
        let delegated = play.trips.iter().filter(|it| it.purpose == Purpose::Files && it.delegate.is_some());
        let delegates: indexmap::IndexSet<_> =
            delegated.clone().filter_map(|it| it.delegate.clone()).collect();
        let name = format!("What hosts outside --limit delegate in {}", play.settings.name).into();
        let for_delegates = Play {
            settings: PlaySettings { name, number: play.settings.number, ..PlaySettings::default() },
            hosts: delegates.into_iter().collect(),
            trips: delegated
                .map(|it| Trip { purpose: Purpose::Delegated, delegate: None, ..it.clone() })
                .collect(),
            ..Play::default()
        };
        self.plays.extend([play, for_delegates].into_iter().filter(|it| !it.trips.is_empty()));
    }

    fn add_batch(&mut self, batch: &'a Batch, play: &mut Play) {
        let shares = || batch.turns.iter().flat_map(|turn| &turn.shares);
        let has_limit = play.settings.keywords.contains_key("max_fail_percentage");
        let stops_others = |share: &Share| batch.size > 1 && (has_limit || share.work.reach.any_errors_fatal);
        let has_work = shares().any(|it| it.work.kind != WorkKind::Connect);
        play.has_failure_limit |= shares().any(stops_others);

        let (mut ways, mut stops) = (Vec::<(Way, &TaskOrigin)>::new(), Vec::new());
        let (mut latest, mut last_of_host) = (HashMap::default(), HashMap::default());
        for turn in &batch.turns {
            let is_apart = |it: &Share| {
                stops_others(it)
                    || it.work.reach.delegate.is_some()
                    || !matches!(it.work.kind, WorkKind::Files { .. })
            };
            let is_apart = turn.shares.iter().any(is_apart);
            // The first trip that has work finds an unreachable host just as well.
            let is_needed = |it: &&Share| it.work.kind != WorkKind::Connect || stops_others(it) || !has_work;
            if is_apart {
                latest.clear();
            }
            for share in turn.shares.iter().filter(is_needed) {
                let (way, earliest) = (self.way_of(share), last_of_host.entry(share.host).or_insert(0));
                *earliest = latest.get(&way).copied().filter(|at| *at >= *earliest).unwrap_or_else(|| {
                    latest.insert(way, ways.len());
                    ways.push((way, &turn.task));
                    ways.len() - 1
                });
                stops.push((*earliest, &*turn.task, share));
            }
            if is_apart {
                latest.clear();
            }
        }

        let mut own_files = HashMap::default();
        for (at, _, share) in stops.iter().filter(|(at, ..)| ways[*at].0.purpose == Purpose::Files) {
            own_files.extend(share.work.reach.delegate.is_none().then_some((share.host, *at)));
        }
        let mut finish_of = HashMap::default();
        for at in own_files.values().copied().collect::<std::collections::BTreeSet<_>>() {
            let (way, task) = (Way { purpose: Purpose::Finish, ..ways[at].0 }, ways[at].1);
            let finish = *latest.entry(way).or_insert_with(|| {
                ways.push((way, task));
                ways.len() - 1
            });
            finish_of.insert(at, finish);
        }

        let labels =
            play.take_in(ways.iter().map(|(way, task)| trip(*way, task, play.settings.number)).collect());
        for (host, at) in own_files {
            self.itineraries[host].last = Some(labels[at].clone());
            self.itineraries[host].finish.push(labels[finish_of[&at]].clone());
        }
        stops
            .into_iter()
            .for_each(|(at, task, share)| self.add_stop(Stop { trip: labels[at].clone(), task, share }));
    }

    fn way_of(&self, share: &'a Share) -> Way<'a> {
        let (reach, user) = (&share.work.reach, Some(&share.work.user).filter(|it| **it != User::Deploying));
        match share.work.kind {
            WorkKind::Connect => Way { purpose: Purpose::Reach, reach, user },
            WorkKind::Service { .. } => Way { purpose: Purpose::Handler, reach, user },
            WorkKind::Files { .. } => Way {
                purpose: Purpose::Files,
                reach,
                user: self.needs_root[self.target(share)].then(|| &*ROOT),
            },
        }
    }

    fn add_stop(&mut self, stop: Stop<'a>) {
        let (share, target) = (stop.share, self.target(stop.share));
        match share.work.kind {
            WorkKind::Connect => {}
            WorkKind::Service { .. } => self.itineraries[share.host].handlers.push(stop),
            WorkKind::Files { .. } => {
                if let Some(name) = share.work.reach.delegate.as_deref() {
                    self.itineraries[share.host].delegates.push((stop.trip.clone(), name));
                }
                self.itineraries[target].is_reached = true;
                self.itineraries[target].tasks.push(stop);
            }
        }
    }

    fn add_tidying(&mut self, rendered: &[&'a str], is_builtin: bool) {
        let in_plays: foldhash::HashSet<_> = self.rollout.plays.iter().flat_map(|play| &play.hosts).collect();
        let mut play = Play::default();
        for name in rendered {
            let at = self.positions[name];
            let itinerary = &mut self.itineraries[at];
            if itinerary.last.is_none() && (in_plays.contains(&at) || itinerary.is_reached) {
                (itinerary.last, itinerary.finish) = (Some(TIDY[0].into()), vec![TIDY[1].into()]);
                play.hosts.push((*name).into());
            }
        }
        play.settings.name = "Hosts that have no task on files".into();
        // Taking something away may restart a service of the control plane.
        play.settings.keywords.extend(is_builtin.then(|| ("serial".into(), 1.into())));
        let keywords = Map::from_iter((!is_builtin).then(|| ("ignore_unreachable".into(), true.into())));
        let trip = |label: &str, purpose| Trip {
            keywords: keywords.clone(),
            ..Trip::new(label, purpose, "Look for what earlier deploys left")
        };
        play.trips = vec![trip(TIDY[0], Purpose::Files), trip(TIDY[1], Purpose::Finish)];
        self.plays.extend((!play.hosts.is_empty()).then_some(play));
    }
}

/// Its label is the same in every batch and every render of the same task, so that their trips can be merged.
fn trip(way: Way, task: &TaskOrigin, play: usize) -> Trip {
    let Reach { keywords, vars, delegate, any_errors_fatal, is_private } = way.reach.clone();
    let mut trip = Trip { keywords, delegate, is_private, ..Trip::new("", way.purpose, &task.name) };
    let mut vars = vars;
    if let Some(user) = way.user {
        // A variable of a task beats the inventory's, which a keyword would not.
        vars.insert("ansible_become".into(), (*user != User::Login).into());
    }
    if let Some(User::Become(name)) = way.user {
        vars.insert("ansible_become_user".into(), Json::from(&**name));
    }
    trip.keywords.extend((!vars.is_empty()).then(|| ("vars".into(), vars.into())));
    trip.keywords.extend(any_errors_fatal.then(|| ("any_errors_fatal".into(), true.into())));
    let file = task.span.file().path().file_name().unwrap_or_default().display();
    let place = match way.purpose {
        Purpose::Finish => String::new(),
        _ => format!("{file}:{} {}", task.span.line(), task.name),
    };
    let what = format!("{place} {:?} {:?} {}", way.purpose, trip.delegate, Json::from(trip.keywords.clone()));
    trip.label = format!("{play}-{}", hex::encode(&Sha256::digest(what)[..4])).into();
    trip
}
