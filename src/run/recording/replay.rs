//! `--recording DIR`: answers from a stored recording.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use rayon::prelude::*;
use serde_json::value::RawValue;

use super::asked::Asked;
use super::facts::RecordedFacts;
use super::format::{Entry, HOSTS_DIR, Header, HostFile, read_json, restore};
use super::question::{Answer, Question, Role, Witness};
use crate::input::files;
use crate::value::{Input, Map, Result};
use crate::vars::FactSource;

type Stored = Entry<Box<RawValue>>;

pub struct Recording {
    hosts: HashMap<Arc<str>, Host>,
}

struct Host {
    facts: Option<Arc<RecordedFacts>>,
    /// By the question's key. They all come from one playbook's run.
    entries: HashMap<String, Vec<Stored>>,
    /// How often each key has been asked for, in all and under each name.
    counts: Mutex<HashMap<(String, Option<String>), Count>>,
}

#[derive(Default)]
struct Count {
    times: usize,
    /// The use of the task and the loop's position that last asked. A retry asks again.
    asker: Option<(u32, Option<usize>)>,
}

impl Recording {
    /// Where several playbooks ran a task, the result is that of `playbook`.
    pub fn read(dir: &Path, playbook: &str) -> Result<Self> {
        Header::read(dir)?;
        let hosts = dir.join(HOSTS_DIR);
        let mut paths = if files::is_dir(&hosts) { files::list(&hosts)? } else { Vec::new() };
        paths.retain(|path| path.extension().is_some_and(|it| it == "json"));
        let hosts: Vec<_> = paths.par_iter().map(|path| Host::read(path, playbook)).collect();
        Ok(Self { hosts: hosts.into_iter().collect::<Result<_>>()? })
    }
}

impl Witness for Recording {
    fn facts(&self, host: &str) -> Option<Arc<dyn FactSource>> {
        Some(self.hosts.get(host)?.facts.clone()?)
    }

    fn answer(&self, question: &Question) -> Answer {
        let Some(host) = self.hosts.get(question.host).filter(|_| question.is_worth_asking()) else {
            return Answer::Nothing;
        };
        let Ok(asked) = Asked::of(question) else { return Answer::Nothing };
        let former = || host.find(&Asked::former_key(question).ok()?, question);
        match host.find(&asked.key(), question).or_else(former) {
            Some(entry) => question.answered(entry.result.get(), entry.from_check_mode),
            None if matches!(question.role, Role::NeedsHost) && host.has_like(&asked, question) => {
                Answer::Stale
            }
            None => Answer::Nothing,
        }
    }
}

impl Question<'_> {
    /// Nothing reads the result of most tasks that write a file.
    pub fn is_worth_asking(&self) -> bool {
        !matches!(self.role, Role::Writes(_)) || self.register.is_some() || self.notifies
    }

    pub fn answered(&self, stored: &str, is_prediction: bool) -> Answer {
        let input = |keys: &str| Input::Result {
            host: Some(self.host.clone()),
            name: format!("{}{keys}", self.label).into(),
            module: self.module.into(),
        };
        let entries = restore(stored, &input).and_then(|result| result.expect_dict()?.entries());
        entries.map_or(Answer::Nothing, |it| Answer::Result { result: Map::clone(&it), is_prediction })
    }
}

impl Host {
    fn read(path: &Path, playbook: &str) -> Result<(Arc<str>, Self)> {
        let mut file: HostFile<Box<RawValue>> = read_json(path)?;
        let facts = RecordedFacts::of(&file, path);
        let own = file.results.remove(playbook);
        let mut entries = HashMap::default();
        for run in file.results.into_values().chain(own) {
            let mut of_run = HashMap::<_, Vec<_>>::default();
            run.into_iter().for_each(|entry| of_run.entry(entry.task.key()).or_default().push(entry));
            entries.extend(of_run);
        }
        Ok((file.host, Self { facts, entries, counts: Mutex::default() }))
    }

    /// A question that is put again gets the next result. Tasks that differ only in name each have their own.
    fn find(&self, key: &str, question: &Question) -> Option<&Stored> {
        let entries = self.entries.get(key)?;
        let position = |name: Option<&str>| {
            let mut counts = self.counts.lock();
            let count = counts.entry((key.into(), name.map(Into::into))).or_default();
            let asker = Some((question.task.number, question.item.map(|(index, _)| index)));
            count.times += usize::from(std::mem::replace(&mut count.asker, asker) != asker);
            count.times - 1
        };
        let (among_all, among_named) = (position(None), position(Some(question.name)));
        let mut named = entries.iter().filter(|entry| entry.name == question.name).peekable();
        match named.peek() {
            Some(_) => named.nth(among_named),
            None => entries.get(among_all).filter(|entry| !entry.from_partial_run),
        }
    }

    /// Whether the task seems to be a recorded one that has since been changed.
    fn has_like(&self, asked: &Asked, question: &Question) -> bool {
        let is_like = |entry: &Stored| {
            let has_register = question.register.is_some() && entry.register.as_deref() == question.register;
            entry.task.id == asked.id || has_register || entry.name == question.name
        };
        (question.register.is_some() || question.notifies) && self.entries.values().flatten().any(is_like)
    }
}
