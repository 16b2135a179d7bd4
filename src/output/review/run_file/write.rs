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
const WORDS_OF_A_CONDITION: usize = 6;
const DEEPEST_GROUP: usize = 8;

pub fn write(listing: &Listing) -> Result<String> {
    let mut writer = Writer {
        names: &listing.hosts,
        sets: IndexMap::default(),
        conditions: IndexMap::default(),
        labels: HashSet::default(),
    };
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
    if !writer.conditions.is_empty() {
        plays += "---\n";
        plays += &readable::document(&Value::dict([(
            "conditions",
            Value::dict(writer.conditions.into_values()),
        )]))?;
    }
    Ok(text + &plays)
}

/// One item of a YAML list, with all that holds for the step.
pub fn step_text(step: &RunStep, name: Option<&Arc<str>>) -> Result<String> {
    readable::list_item(&fields(step, name, step.keywords.clone()).into())
}

fn fields(step: &RunStep, name: Option<&Arc<str>>, keywords: Vec<Keyword>) -> Map {
    let mut fields: Map = name.map(|name| ("name".into(), name.clone().into())).into_iter().collect();
    fields.insert(step.module.clone().into(), step.arguments.clone());
    fields.extend(joined(keywords));
    fields
}

fn joined(keywords: Vec<Keyword>) -> Map {
    let mut keywords = Vec::from_iter(&keywords);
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
    /// The long ones by digest, each with its label. They stand once, at the end.
    conditions: IndexMap<u64, (String, Value), foldhash::fast::RandomState>,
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
            common.push(self.short(keyword));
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
        let own = entry.step.keywords.iter().filter(|it| !given.keywords.contains(&it.digest));
        let mut fields =
            fields(&entry.step, entry.step.name.as_ref(), own.map(|it| self.short(it)).collect());
        fields.extend((entry.hosts != given.hosts).then(|| ("hosts".into(), self.hosts(&entry.hosts))));
        fields
    }

    fn short(&mut self, keyword: &Keyword) -> Keyword {
        let Some(text) = keyword.value.as_str().filter(|_| keyword.is_long_condition()) else {
            return keyword.clone();
        };
        let (label, _) = self.conditions.entry(keyword.digest).or_insert_with(|| {
            let words = text.split_whitespace().take(WORDS_OF_A_CONDITION).collect::<Vec<_>>().join(" ");
            let label = format!("the condition that begins {}", &words[..words.floor_char_boundary(60)]);
            (free_label(label, &mut self.labels), keyword.value.clone())
        });
        Keyword::new(Key::When, label.as_str())
    }

    /// The name of a set stays as it is when a host joins it, so only the one list changes.
    fn hosts(&mut self, hosts: &'a [u32]) -> Value {
        if hosts.len() <= MOST_HOSTS_IN_PLACE
            && hosts.iter().all(|&it| !self.names[it as usize].contains([',', ' ']))
        {
            return self.named(hosts).collect::<Vec<_>>().join(", ").into();
        }
        let first = &self.names[hosts[0] as usize];
        let label = self
            .sets
            .entry(hosts)
            .or_insert_with(|| free_label(format!("{first} and others"), &mut self.labels));
        label.as_str().into()
    }

    fn named(&self, hosts: &[u32]) -> impl Iterator<Item = &str> {
        hosts.iter().map(|&host| &*self.names[host as usize])
    }
}

fn free_label(wanted: String, taken: &mut HashSet<String>) -> String {
    let mut labels =
        std::iter::once(wanted.clone()).chain((2..).map(|number| format!("{wanted} ({number})")));
    labels.find(|label| taken.insert(label.clone())).unwrap_or_default()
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
