//! Writes a listing so that what many steps have in common stands once.

use std::sync::Arc;

use foldhash::HashSet;
use indexmap::IndexMap;

use crate::data::yaml::readable;
use crate::run::steps::{Entry, Key, Keyword, Listing, RunStep, StepKind};
use crate::value::{Map, Result, Value};

const HEADING: &str = "# What each host goes through, in order. noderender writes this file.\n";
/// A larger set of hosts is spelt out once, and then goes by a name.
const MOST_HOSTS_IN_PLACE: usize = 3;
const DEEPEST_GROUP: usize = 8;

pub fn write(listing: &Listing) -> Result<String> {
    let mut writer = Writer { names: &listing.hosts, sets: IndexMap::default(), labels: HashSet::default() };
    let mut plays = String::new();
    for entries in listing.entries.chunk_by(|_, next| next.step.kind != StepKind::Play) {
        plays += "---\n";
        plays += &readable::document(&writer.play(entries).into())?;
    }
    let mut text = String::from(HEADING);
    if !writer.sets.is_empty() {
        let sets = writer.sets.iter().map(|(hosts, label)| (label.clone(), Value::list(writer.named(hosts))));
        text += &readable::document(&Value::dict([("sets", Value::dict(sets))]))?;
    }
    Ok(text + &plays)
}

/// One item of a YAML list, with all that holds for the step.
pub fn step_text(step: &RunStep, name: Option<&Arc<str>>) -> Result<String> {
    readable::list_item(&fields(step, name, &[]).into())
}

fn fields(step: &RunStep, name: Option<&Arc<str>>, given: &[u64]) -> Map {
    let mut fields: Map = name.map(|name| ("name".into(), name.clone().into())).into_iter().collect();
    fields.insert(step.module.clone().into(), step.arguments.clone());
    fields.extend(joined(step.keywords.iter().filter(|it| !given.contains(&it.digest)).collect()));
    fields
}

fn joined(mut keywords: Vec<&Keyword>) -> Map {
    keywords.sort_by_key(|it| &it.key);
    let by_key = keywords.chunk_by(|one, other| one.key == other.key);
    by_key.map(|all| (all[0].key.name().into(), Keyword::joined(all))).collect()
}

/// What the groups around a step have said.
#[derive(Clone, Default)]
struct Given<'a> {
    hosts: &'a [u32],
    keywords: Vec<u64>,
    depth: usize,
}

struct Writer<'a> {
    names: &'a [Arc<str>],
    sets: IndexMap<&'a [u32], String, foldhash::fast::RandomState>,
    labels: HashSet<String>,
}

impl<'a> Writer<'a> {
    fn play(&mut self, entries: &'a [Entry]) -> Map {
        let [header, steps @ ..] = entries else { return Map::default() };
        if header.step.kind != StepKind::Play {
            return self.group(entries, Given::default());
        }
        let mut document = Map::from_iter([("play".into(), header.step.name.clone().into())]);
        document.insert("hosts".into(), self.hosts(&header.hosts));
        let has_settings = header.step.arguments.truthy().unwrap_or(true);
        document.extend(has_settings.then(|| ("settings".into(), header.step.arguments.clone())));
        let mut group = Map::default();
        let given = Given { hosts: &header.hosts, ..Given::default() };
        match steps.iter().all(|it| it.hosts == header.hosts)
            || steps.iter().any(|it| it.hosts != steps[0].hosts)
        {
            true => group = self.group(steps, given),
            // Their `hosts` would take the place of the play's own.
            false => _ = group.insert("steps".into(), Value::list([self.group(steps, given)])),
        }
        document.extend(group);
        document
    }

    /// States all that the entries have in common, and lists them with the rest.
    fn group(&mut self, entries: &'a [Entry], mut given: Given<'a>) -> Map {
        let mut group = Map::default();
        if let Some(first) = entries.first().filter(|it| it.hosts != given.hosts)
            && entries.iter().all(|it| it.hosts == first.hosts)
        {
            given.hosts = &first.hosts;
            group.insert("hosts".into(), self.hosts(given.hosts));
        }
        let mut common = Vec::new();
        while let Some(keyword) = common_keyword(entries, &given) {
            given.keywords.push(keyword.digest);
            common.push(keyword);
        }
        group.extend(joined(common));
        given.depth += 1;
        let (mut steps, mut rest) = (Vec::new(), entries);
        while let [first, ..] = rest {
            let length = if given.depth < DEEPEST_GROUP { longest_group(rest, &given) } else { 1 };
            steps.push(match length {
                0 | 1 => self.step(first, &given),
                _ => self.group(&rest[..length], given.clone()),
            });
            rest = &rest[length.max(1)..];
        }
        group.insert("steps".into(), Value::list(steps));
        group
    }

    fn step(&mut self, entry: &'a Entry, given: &Given) -> Map {
        let mut fields = fields(&entry.step, entry.step.name.as_ref(), &given.keywords);
        fields.extend((entry.hosts != given.hosts).then(|| ("hosts".into(), self.hosts(&entry.hosts))));
        fields
    }

    /// The name of a set stays as it is when a host joins it, so only the one list changes.
    fn hosts(&mut self, hosts: &'a [u32]) -> Value {
        if hosts.len() <= MOST_HOSTS_IN_PLACE
            && hosts.iter().all(|&it| !self.names[it as usize].contains([',', ' ']))
        {
            return self.named(hosts).collect::<Vec<_>>().join(", ").into();
        }
        let first = &self.names[hosts[0] as usize];
        let label = self.sets.entry(hosts).or_insert_with(|| {
            let numbered = (2..).map(|number| format!("{first} and others ({number})"));
            let mut labels = std::iter::once(format!("{first} and others")).chain(numbered);
            labels.find(|label| self.labels.insert(label.clone())).unwrap_or_default()
        });
        label.as_str().into()
    }

    fn named(&self, hosts: &[u32]) -> impl Iterator<Item = &str> {
        hosts.iter().map(|&host| &*self.names[host as usize])
    }
}

/// The keywords that a group could state for the step. Of its conditions only the next can, since their order shows.
fn open_keywords<'a>(step: &'a RunStep, given: &Given) -> impl Iterator<Item = &'a Keyword> {
    let open = step.keywords.iter().filter(|it| !given.keywords.contains(&it.digest));
    let is_own = |it: &&Keyword| matches!(it.key, Key::Sends | Key::Register | Key::Notify | Key::When);
    open.clone().filter(move |it| !is_own(it)).chain(open.filter(|it| it.key == Key::When).take(1))
}

/// How many entries from the start could be in a group that states `keyword`, and how many of those have it.
fn reach(entries: &[Entry], keyword: &Keyword, given: &Given) -> (usize, usize) {
    let (mut length, mut users) = (0, 0);
    for entry in entries {
        if entry.step.takes(&keyword.key) {
            if !open_keywords(&entry.step, given).any(|it| it.digest == keyword.digest) {
                break;
            }
            users += 1;
        }
        length += 1;
    }
    (length, users)
}

fn common_keyword<'a>(entries: &'a [Entry], given: &Given) -> Option<&'a Keyword> {
    let is_common = |keyword: &&Keyword| matches!(reach(entries, keyword, given), (length, 2..) if length == entries.len());
    // The first step of each kind, since some kinds take few keywords.
    let first = |kind| entries.iter().find(|it| it.step.kind == kind);
    let samples =
        [StepKind::Task, StepKind::File, StepKind::Read, StepKind::Guard].into_iter().filter_map(first);
    samples.flat_map(|it| open_keywords(&it.step, given)).find(is_common)
}

/// How many entries from the start have enough in common to be worth a group.
fn longest_group(entries: &[Entry], given: &Given) -> usize {
    let first = &entries[0];
    let with_keyword = open_keywords(&first.step, given).filter_map(|keyword| {
        let (length, users) = reach(entries, keyword, given);
        let length = entries[..length].iter().rposition(|it| it.step.takes(&keyword.key))? + 1;
        (users >= if keyword.key.repeats() { 2 } else { 4 }).then_some(length)
    });
    let with_hosts =
        entries.iter().take_while(|it| it.hosts != given.hosts && it.hosts == first.hosts).count();
    with_keyword.chain((with_hosts > 2).then_some(with_hosts)).max().unwrap_or(1)
}
