//! Compares a `.review/` of format 1 with a later one, by all that the older says.
//!
//! It has a set of tasks in place of a run, with few keywords, and spells arguments and conditions as they were written.

pub mod restarts;
pub mod secrets;
pub mod spelling;
pub mod undecided;

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::Subject;
use super::pair::{self, Difference, Status};
use super::run::words;
use crate::data::yaml::{self, readable};
use crate::hostfs::store::Content;
use crate::modules::{RAW, canonical_name, module_named};
use crate::run::is_told_by_place;
use crate::run::steps::{Key, Keyword, RunStep, StepKind};
use crate::value::{Map, Result, Value};
use spelling::{condition, is_alike};

const KEYWORDS: [&str; 6] = ["become", "become_user", "environment", "delegate_to", "no_log", "check_mode"];
const LONG_CONDITION: &str = "the condition that begins ";
const WORDS_OF_A_CONDITION: usize = 8;

/// The tasks of one host.
pub enum Tasks<'a> {
    Listed(&'a BTreeSet<Arc<str>>),
    Run(&'a [&'a Arc<RunStep>]),
}

/// A step cut down to what format 1 says of it.
struct Task {
    step: RunStep,
    /// The conditions that it may have had. A long one was named only by its first words.
    conditions: Vec<String>,
    /// Format 1 lists such a task whenever a host may run it.
    is_always_listed: bool,
}

/// Each task is read once, however many hosts have it.
#[derive(Default)]
pub struct Comparer {
    tasks: HashMap<usize, Arc<Task>>,
    alike: HashMap<[usize; 2], bool>,
    /// What each `Subject::Task` is, in words.
    pub subjects: IndexMap<(Arc<str>, usize), String>,
}

impl Comparer {
    /// `first` is the number of the first subject.
    pub fn differences(
        &mut self,
        host: &Arc<str>,
        sides: [Tasks; 2],
        first: usize,
    ) -> Result<Vec<Difference>> {
        let [old, new] = sides.map(|side| self.tasks_of(side));
        let (old, new) = (old?, new?);
        let [mut gone, mut come] = [(&old, &new), (&new, &old)].map(|(own, other)| {
            let same: HashSet<_> = other.iter().map(|it| it.step.digest).collect();
            Vec::from_iter(own.iter().filter(|it| it.is_always_listed && !same.contains(&it.step.digest)))
        });
        gone.retain(|task| !new.iter().any(|other| self.are_alike(task, other)));
        come.retain(|task| !old.iter().any(|other| self.are_alike(other, task)));

        let mut pairs = Vec::new();
        for after in come {
            let same_module = (0..gone.len()).filter(|&at| gone[at].step.module == after.step.module);
            let nearest = same_module.max_by_key(|&at| common_start(&gone[at].step, &after.step));
            pairs.push((nearest.map(|at| gone.remove(at)), Some(after)));
        }
        let mut seen = HashMap::<_, usize>::default();
        let difference = |(before, after): (Option<&Arc<Task>>, Option<&Arc<Task>>)| {
            let text = |task: Option<&Arc<Task>>| task.map_or(Ok(String::new()), |it| text(&it.step));
            let (status, step) = match (before, after) {
                (Some(_), Some(task)) => (Status::Changed, &task.step),
                (None, Some(task)) => (Status::Added, &task.step),
                _ => (Status::Removed, &before?.step),
            };
            let key = (
                step.module.clone(),
                *seen.entry(step.module.clone()).and_modify(|it| *it += 1).or_default(),
            );
            let number = self.subjects.insert_full(key, format!("task {}", step.module)).0;
            Some(text(before).and_then(|old| {
                let texts = [old, text(after)?].map(|it| Content::new(it.into_bytes()));
                Ok(Difference {
                    subject: Subject::Task(first + number),
                    ..pair::of_step(host, &step.module, status, texts)
                })
            }))
        };
        pairs.into_iter().chain(gone.into_iter().map(|it| (Some(it), None))).filter_map(difference).collect()
    }

    fn tasks_of(&mut self, side: Tasks) -> Result<Vec<Arc<Task>>> {
        let mut found = IndexMap::new();
        let mut add = |identity: usize, read: &dyn Fn() -> Result<Task>| {
            let task = match self.tasks.entry(identity) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => place.insert(Arc::new(read()?)),
            };
            found.insert((task.step.digest, task.is_always_listed), task.clone());
            Ok(())
        };
        match side {
            Tasks::Listed(entries) => {
                let (long, tasks): (Vec<_>, Vec<_>) =
                    entries.iter().partition(|it| it.starts_with("- condition:"));
                tasks.into_iter().try_for_each(|it| add(it.as_ptr().addr(), &|| of_entry(it, &long)))
            }
            Tasks::Run(steps) => {
                let mut tasks = steps.iter().filter(|it| it.kind.is_task() && !it.is_skipped());
                tasks.try_for_each(|it| add(Arc::as_ptr(it).addr(), &|| Ok(of_step(it))))
            }
        }
        .map(|()| found.into_values().collect())
    }

    fn are_alike(&mut self, old: &Arc<Task>, new: &Arc<Task>) -> bool {
        let compare = || {
            let [before, after] = [old, new].map(|it| fields(&it.step));
            // All the values of such a task were hidden, even those that are defaults.
            let is_hidden = old.step.keyword("no_log").is_some() && new.step.keyword("no_log").is_some();
            let has_same = |name: &Value| match (before.get(name), after.get(name)) {
                _ if name.as_str() == Some("when")
                    || is_hidden && name.as_str() == Some(&old.step.module) =>
                {
                    true
                }
                (Some(one), Some(other)) if is_hidden && name.as_str() == Some("environment") => {
                    one.length().ok() == other.length().ok()
                }
                (Some(one), Some(other)) => is_alike(one, other),
                _ => false,
            };
            let holds =
                |one: &String| new.conditions.iter().any(|other| spelling::is_same_condition(one, other));
            before.keys().chain(after.keys()).all(has_same) && old.conditions.iter().any(holds)
        };
        old.step.module == new.step.module
            && *self.alike.entry([old, new].map(|it| Arc::as_ptr(it).addr())).or_insert_with(compare)
    }
}

fn of_entry(text: &str, long: &[&Arc<str>]) -> Result<Task> {
    let fields = |text: &str| -> Result<Map> {
        let item = yaml::from_str(text)?.as_sequence().and_then(|it| it.first().cloned()).unwrap_or_default();
        Ok(Map::clone(&*item.as_dict().ok_or_else(|| item.mismatch("a task in tasks.yml"))?.entries()?))
    };
    let mut own = fields(text)?;
    let (module, arguments) = own.shift_remove_index(0).unwrap_or_default();
    let module = canonical_name(module.as_str().unwrap_or_default());

    let when = own.shift_remove("when").and_then(|it| it.as_str().map(str::to_owned));
    let mut conditions = vec![when.unwrap_or_else(|| "True".into())];
    if conditions[0].contains(LONG_CONDITION) {
        let mut by_words = IndexMap::<_, Vec<_>>::new();
        for whole in
            long.iter().filter_map(|it| Some(fields(it).ok()?.get("condition")?.as_str()?.to_owned()))
        {
            let words = whole.split_whitespace().take(WORDS_OF_A_CONDITION).collect::<Vec<_>>().join(" ");
            by_words.entry(format!("{LONG_CONDITION}{words}")).or_default().push(whole);
        }
        for (words, wholes) in by_words {
            let each = |text: &String| match text.contains(&words) {
                true => Vec::from_iter(wholes.iter().map(|whole| text.replace(&words, whole))),
                false => vec![text.clone()],
            };
            conditions = conditions.iter().flat_map(each).collect();
        }
    }
    let keywords = own
        .iter()
        .flat_map(|(name, value)| Keyword::split(Key::named(name.as_str().unwrap_or_default()), value));
    Ok(task(&RunStep::new(None, module.into(), arguments, keywords.collect()), conditions, true))
}

fn of_step(step: &RunStep) -> Task {
    let stated = || {
        step.values(&Key::When)
            .filter_map(Value::as_str)
            .map(|it| format!("({it})"))
            .collect::<Vec<_>>()
            .join(" and ")
    };
    let condition = match (&step.origin, &step.undecided) {
        (Some(_), undecided) => undecided.clone().unwrap_or_default().to_string(),
        _ => Some(stated()).filter(|it| !it.is_empty()).unwrap_or_else(|| "True".into()),
    };
    task(step, vec![condition], step.kind == StepKind::Task)
}

fn task(step: &RunStep, conditions: Vec<String>, is_always_listed: bool) -> Task {
    let becomes = step.keyword("become").is_some();
    let is_kept = |it: &&Keyword| match it.key.name() {
        "become_user" => becomes && it.value.as_str() != Some("root"),
        "check_mode" => it.value.truthy().unwrap_or(true),
        name => KEYWORDS.contains(&name),
    };
    // An environment that is not known stood as a key.
    let as_it_was = |it: &Keyword| match (&it.key, it.value.as_dict()) {
        (Key::Environment, None) => {
            Keyword::new(Key::Environment, Value::dict([(it.value.clone(), Value::None)]))
        }
        (key, _) if key.name() == "no_log" => Keyword::new(key.clone(), true),
        _ => it.clone(),
    };
    let mut keywords: Vec<_> = step.keywords.iter().filter(is_kept).map(as_it_was).collect();
    keywords.extend(step.keyword("handler").map(|_| Keyword::new(Key::Handler, true)));
    let parts =
        condition(&conditions[0], &|it| it.into()).parts().into_iter().filter(|it| !is_told_by_place(it));
    keywords.extend(parts.map(|it| Keyword::new(Key::When, it.to_string())));
    Task { step: step.with(respelt(step), keywords), conditions, is_always_listed }
}

/// Its arguments in their shortest form, which holes and secrets may have kept a later render from.
fn respelt(step: &RunStep) -> Value {
    let given = step.arguments.as_dict().and_then(|it| it.entries().ok()).map(Arc::unwrap_or_clone);
    let given = given.unwrap_or_else(|| Map::from_iter([(RAW.into(), step.arguments.clone())]));
    let module = module_named(&step.module);
    RunStep::arguments_of(&step.module, module.comparable(module.normalised(given)))
}

fn fields(step: &RunStep) -> Map {
    let by_key = step.keywords.chunk_by(|one, next| one.key == next.key);
    let keywords = by_key.map(|all| (all[0].key.name().into(), Keyword::joined(&Vec::from_iter(all))));
    std::iter::once((step.module.clone().into(), step.arguments.clone())).chain(keywords).collect()
}

fn text(step: &RunStep) -> Result<String> {
    readable::list_item(&fields(step).into())
}

fn common_start(one: &RunStep, other: &RunStep) -> usize {
    words::action(one)
        .bytes()
        .zip(words::action(other).bytes())
        .take_while(|(left, right)| left == right)
        .count()
}
