//! The names by which steps refer to each other: registered results and handlers. Changing one throughout is no change.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use crate::run::steps::{Key, Keyword, Listing, RunStep, StepKind};
use crate::value::{Map, Value};

/// A step without those names.
pub struct Shape {
    pub digest: u64,
    /// Of its module and arguments alone.
    pub action_digest: u64,
    /// The results that it reads, in order.
    pub results: Vec<Arc<str>>,
}

pub const ITEM: &str = "item";

/// With the variables of unknown loops.
pub fn registers<'a>(listing: &'a Listing) -> HashSet<&'a str> {
    let of_step = |step: &'a RunStep| step.register().into_iter().chain(loop_variables(step));
    listing.entries.iter().flat_map(|it| of_step(&it.step)).chain([ITEM]).collect()
}

pub fn loop_variables(step: &RunStep) -> impl Iterator<Item = &str> {
    step.values(&Key::LoopVariable).filter_map(Value::as_str)
}

impl Shape {
    pub fn of(step: &RunStep, registers: &HashSet<&str>) -> Self {
        let mut results = Vec::new();
        let mut nameless =
            |value: &Value, is_expression| without_results(value, is_expression, registers, &mut results);
        let arguments =
            nameless(&step.arguments, step.kind == StepKind::Guard).unwrap_or_else(|| step.arguments.clone());
        let action_digest = step.with(arguments, Vec::new()).digest;
        let mut of_keywords = 0u64;
        for keyword in &step.keywords {
            of_keywords = of_keywords.wrapping_add(match &keyword.key {
                Key::Register | Key::LoopVariable => 0,
                Key::Notify | Key::Handler => Keyword::new(keyword.key.clone(), "").digest,
                key => nameless(&keyword.value, key.is_expression())
                    .map_or(keyword.digest, |value| Keyword::new(key.clone(), value).digest),
            });
        }
        Self { digest: FixedState::default().hash_one((action_digest, of_keywords)), action_digest, results }
    }
}

/// `None` if the value reads no result.
fn without_results(
    value: &Value,
    is_expression: bool,
    registers: &HashSet<&str>,
    found: &mut Vec<Arc<str>>,
) -> Option<Value> {
    let before = found.len();
    let mut inner =
        |it: &Value| without_results(it, is_expression, registers, found).unwrap_or_else(|| it.clone());
    let nameless = match (value.as_str(), value.as_dict(), value.as_sequence()) {
        (Some(text), ..) if is_expression || text.contains('«') => {
            let (nameless, names) = split(text, is_expression, &|name| registers.contains(name));
            found.extend(names.into_iter().map(Arc::from));
            nameless.into()
        }
        (_, Some(dict), _) => {
            dict.entries().ok()?.iter().map(|(key, it)| (key.clone(), inner(it))).collect::<Map>().into()
        }
        (_, _, Some(items)) => Value::list(items.iter().map(inner)),
        _ => return None,
    };
    (found.len() > before).then_some(nameless)
}

/// The text with a NUL in place of each result's name, and those names.
/// A golden tree holds its expressions only as text, so the names must be found there.
pub fn split<'a>(
    text: &'a str,
    is_expression: bool,
    is_result: &dyn Fn(&str) -> bool,
) -> (String, Vec<&'a str>) {
    let (mut nameless, mut names, mut done) = (String::new(), Vec::new(), 0);
    for at in variables(text, is_expression).into_iter().filter(|at| is_result(&text[at.clone()])) {
        nameless.extend([&text[done..at.start], "\0"]);
        done = at.end;
        names.push(&text[at]);
    }
    (nameless + &text[done..], names)
}

/// The words that may be variables, of the host's own or of `hostvars`.
fn variables(text: &str, is_expression: bool) -> Vec<Range<usize>> {
    let (mut found, mut depth, mut start) = (Vec::new(), usize::from(is_expression), None);
    for (at, each) in text.char_indices().chain([(text.len(), ' ')]) {
        if each.is_alphanumeric() || each == '_' {
            start.get_or_insert(at);
            continue;
        }
        if let Some(start) = start.take().filter(|_| depth > 0) {
            let before = &text[..start];
            let is_member = before.ends_with('.') && !before.ends_with("].");
            if !is_member && !before.ends_with(['\'', '"', '/', '-']) && !before.ends_with("| ") {
                found.push(start..at);
            }
        }
        depth = (depth + usize::from(each == '«')).saturating_sub(usize::from(each == '»'));
    }
    found
}

/// For each step of a run, the steps that give what it reads, and those of the handlers that it notifies.
pub struct Links {
    pub results: HashMap<u32, Vec<Option<u32>>>,
    pub handlers: HashMap<u32, Vec<Option<u32>>>,
}

impl Links {
    pub fn of(run: &[u32], listing: &Listing, shapes: &[Shape]) -> Self {
        let steps = || run.iter().map(|&at| (at, &listing.entries[at as usize].step));
        let (mut results, mut latest) = (HashMap::default(), HashMap::default());
        for (at, step) in steps() {
            // `until` and its like read the step's own result.
            let own = step.register();
            let read = &shapes[at as usize].results;
            if !read.is_empty() {
                let giver =
                    |name: &Arc<str>| latest.get(&**name).copied().or((own == Some(name)).then_some(at));
                let only_own = |name: &Arc<str>| own == Some(name) && !reads_before_running(step, name);
                results.insert(
                    at,
                    read.iter().map(|it| if only_own(it) { Some(at) } else { giver(it) }).collect(),
                );
            }
            latest.extend(own.map(|name| (name, at)));
        }
        let (mut handlers, mut next) = (HashMap::default(), HashMap::default());
        for (at, step) in steps().rev() {
            if step.notified().next().is_some() {
                handlers.insert(at, step.notified().map(|name| next.get(name).copied()).collect());
            }
            next.extend(step.handler().map(|name| (name, at)));
        }
        Self { results, handlers }
    }
}

fn reads_before_running(step: &RunStep, name: &str) -> bool {
    let early = step.keywords.iter().filter(|it| it.key == Key::When || !it.key.is_expression());
    !Shape::of(&step.with(step.arguments.clone(), early.cloned().collect()), &HashSet::from_iter([name]))
        .results
        .is_empty()
}
