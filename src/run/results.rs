//! `--results`: what the user says that tasks return on live hosts.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;

use super::plan::step::TaskStep;
use crate::data::node::{Entry, Kind, Node};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic, near_spelling};
use crate::input::loader::Loader;
use crate::inventory::{HostId, Inventory};
use crate::playbook::TaskUse;
use crate::value::secret;
use crate::value::{Error, Map, Result, Value};

/// Keys whose type is checked, since YAML reads `1.10` as a number and `no` as a boolean.
const TYPED: &[(&str, &str)] = &[
    ("stdout", "str"),
    ("stderr", "str"),
    ("rc", "int"),
    ("changed", "bool"),
    ("failed", "bool"),
    ("skipped", "bool"),
    ("results", "list"),
];

/// What a suggested results file holds in place of each value. It supplies nothing.
pub const PLACEHOLDER: &str = "FILL-IN";

/// A task that an entry answered.
struct Question {
    span: Span,
    host: HostId,
    task_use: TaskUse,
    /// The module and its rendered arguments.
    command: Arc<str>,
}

struct Supplied {
    keys: Map,
    /// Among groups, the later entry wins.
    position: usize,
    owner_span: Span,
    span: Span,
    used: AtomicBool,
    questions: Mutex<Vec<Question>>,
}

#[derive(Default)]
pub struct Results {
    /// By a task's label, and then by host, group or `all`.
    entries: indexmap::IndexMap<Arc<str>, HashMap<Arc<str>, Vec<Supplied>>, foldhash::fast::RandomState>,
    owners: HashSet<Arc<str>>,
    count: usize,
}

impl Results {
    pub fn load(paths: &[PathBuf], loader: &Loader) -> Result<Self> {
        let mut results = Self::default();
        paths.iter().try_for_each(|path| results.read(path, loader))?;
        Ok(results)
    }

    fn read(&mut self, path: &Path, loader: &Loader) -> Result<()> {
        let document = loader.data(path)?;
        for owner in mapping(&document, "a results file maps hosts, groups or `all` to their results")? {
            for task in mapping(&owner.value, "expected the names of registered results, or of tasks")? {
                let Some(result) = without_placeholders(&task.value) else { continue };
                mapping(&result, "a result is a mapping, such as `{rc: 0, stdout: text}`")?;
                check_types(&result)?;
                let keys = plain(&result, loader)?.as_dict().map(|it| it.entries()).transpose()?;
                let supplied = Supplied {
                    keys: keys.map(Arc::unwrap_or_clone).unwrap_or_default(),
                    position: self.count,
                    owner_span: owner.key_span.clone(),
                    span: task.key_span.clone(),
                    used: AtomicBool::new(false),
                    questions: Mutex::default(),
                };
                self.count += 1;
                self.owners.insert(owner.key.expose_text()?);
                self.entries
                    .entry(task.key.expose_text()?)
                    .or_default()
                    .entry(owner.key.expose_text()?)
                    .or_default()
                    .push(supplied);
            }
        }
        Ok(())
    }

    /// Weakest first: `all`, groups, the host; and at each level, the task's name over its `register`.
    fn applying(&self, step: &TaskStep, host: HostId, inventory: &Inventory) -> Vec<&Supplied> {
        if self.count == 0 {
            return Vec::new();
        }
        let label = step.label();
        let name = step.task.keywords.name.as_ref().map(|_| &step.origin.name).filter(|&name| *name != label);
        let mut found = Vec::new();
        for (by_name, owners) in
            std::iter::once(&label).chain(name).filter_map(|it| self.entries.get(it)).enumerate()
        {
            let groups = inventory.group_names(host).into_iter().map(|group| (1, group));
            for (level, owner) in groups.chain([(0, "all".into()), (2, inventory.host_name(host).clone())]) {
                found.extend(
                    owners.get(&owner).into_iter().flatten().map(|it| ((level, by_name, it.position), it)),
                );
            }
        }
        found.sort_by_key(|(rank, _)| *rank);
        found.into_iter().map(|(_, supplied)| supplied).collect()
    }

    pub fn has_own_entries(&self, host: &str) -> bool {
        self.owners.contains(host)
    }

    /// For any host.
    pub fn has_entries_for(&self, step: &TaskStep) -> bool {
        self.count > 0 && [&step.label(), &step.origin.name].iter().any(|it| self.entries.contains_key(*it))
    }

    pub fn mentions(&self, step: &TaskStep, host: HostId, inventory: &Inventory) -> bool {
        !self.applying(step, host, inventory).is_empty()
    }

    /// `item` is the position and value of a loop's item.
    pub fn find(
        &self,
        step: &TaskStep,
        host: HostId,
        inventory: &Inventory,
        item: Option<(usize, &Value)>,
    ) -> Result<Option<Map>> {
        let mut merged: Option<Map> = None;
        for supplied in self.applying(step, host, inventory) {
            supplied.used.store(true, Ordering::Relaxed);
            let mut keys = supplied.keys.clone();
            if let Some((index, item)) = &item
                && let Some(listed) = keys.shift_remove("results").and_then(|it| it.as_sequence())
            {
                keys.extend(of_item(&listed, *index, item).map_err(|error| error.at(&supplied.span))?);
            }
            let merged = merged.get_or_insert_default();
            keys.into_iter().for_each(|(key, value)| overlay(merged, key, value));
        }
        Ok(merged.map(complete))
    }

    /// Remembers what the strongest entry for this task was asked.
    pub fn note_question(
        &self,
        step: &TaskStep,
        host: HostId,
        inventory: &Inventory,
        task_use: TaskUse,
        command: &Arc<str>,
    ) {
        if let Some(supplied) = self.applying(step, host, inventory).last() {
            supplied.questions.lock().push(Question {
                span: step.task.span.clone(),
                host,
                task_use,
                command: command.clone(),
            });
        }
    }

    /// A warning for each entry that answered two different commands.
    pub fn ambiguous(&self) -> Vec<Diagnostic> {
        let all = self
            .entries
            .iter()
            .flat_map(|(label, owners)| owners.values().flatten().map(move |it| (label, it)));
        let mut all: Vec<_> = all.collect();
        all.sort_by_key(|(_, supplied)| supplied.position);
        let warning = |(label, supplied): (&Arc<str>, &Supplied)| {
            let mut questions = supplied.questions.lock();
            questions.sort_by_key(|it| it.host.index());
            let (first, second) = two_commands(&questions)?;
            let message = format!("the result `{label}` answers two different commands");
            let warning = Diagnostic::warning(Code::AmbiguousResult, message).at(&supplied.span);
            Some(if first.span == second.span {
                warning.related(&first.span, "this task runs more than once, with different arguments")
            } else {
                let warning = warning.related(&first.span, "this one").related(&second.span, "and this one");
                warning.help("give each result under the name of its task")
            })
        };
        all.into_iter().filter_map(warning).collect()
    }

    /// A warning for each entry that no task asked for: it is probably misspelt.
    pub fn unused<'a>(
        &self,
        inventory: &Inventory,
        labels: impl Iterator<Item = &'a Arc<str>> + Clone,
    ) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for (label, owners) in &self.entries {
            for (owner, supplied) in
                owners.iter().flat_map(|(owner, all)| all.iter().map(move |it| (owner, it)))
            {
                let (message, span, near) = if supplied.used.load(Ordering::Relaxed) {
                    continue;
                } else if !inventory.has_group(owner) && inventory.host_id(owner).is_none() {
                    let names =
                        inventory.groups().chain(inventory.hosts().map(|host| inventory.host_name(host)));
                    (
                        format!("no host or group is named `{owner}`"),
                        &supplied.owner_span,
                        near_spelling(owner, names).cloned(),
                    )
                } else if labels.clone().any(|it| it == label) {
                    continue;
                } else {
                    (
                        format!("no task that was reached has the result `{label}`"),
                        &supplied.span,
                        near_spelling(label, labels.clone()).cloned(),
                    )
                };
                let mut warning = Diagnostic::warning(Code::UnusedResult, message).at(span);
                warning.help.extend(near.map(|near| format!("did you mean `{near}`?")));
                warnings.push((supplied.position, warning));
            }
        }
        warnings.sort_by_key(|(position, _)| *position);
        warnings.into_iter().map(|(_, warning)| warning).collect()
    }
}

/// The items of one loop, and one task on several hosts, may differ and still count as one command.
fn two_commands(questions: &[Question]) -> Option<(&Question, &Question)> {
    let mut first_items: indexmap::IndexMap<_, &Question> = indexmap::IndexMap::new();
    questions.iter().for_each(|it| _ = first_items.entry((it.host, it.task_use)).or_insert(it));
    let (first, mut first_on_host) = (*first_items.first()?.1, HashMap::default());
    first_items.into_values().find_map(|question| {
        let earlier = *first_on_host.entry(question.host).or_insert(question);
        let earlier =
            if std::ptr::eq(earlier, question) && question.span != first.span { first } else { earlier };
        (earlier.command != question.command).then_some((earlier, question))
    })
}

/// `None` if the node holds nothing but placeholders.
fn without_placeholders(node: &Arc<Node>) -> Option<Arc<Node>> {
    match node.as_map() {
        Some(entries) if !entries.is_empty() => {
            let filled =
                |entry: &Entry| Some(Entry { value: without_placeholders(&entry.value)?, ..entry.clone() });
            let entries: Vec<_> = entries.iter().filter_map(filled).collect();
            (!entries.is_empty()).then(|| Node::new(Kind::Map(entries), node.span.clone()))
        }
        _ => (node.as_str() != Some(PLACEHOLDER)).then(|| node.clone()),
    }
}

fn fault(message: impl Into<String>, span: &Span) -> Error {
    Diagnostic::error(Code::InvalidResults, message).at(span).into()
}

fn mapping<'a>(node: &'a Node, expected: &str) -> Result<&'a [Entry]> {
    node.as_map().or_else(|| node.is_null().then_some(&[][..])).ok_or_else(|| fault(expected, &node.span))
}

fn check_types(result: &Node) -> Result<()> {
    for (key, wanted) in TYPED {
        let Some(node) = result.get(key) else { continue };
        let found = node.unexpanded().type_name();
        if found != *wanted {
            let error = fault(format!("`{key}` must be of type '{wanted}', not '{found}'"), &node.span);
            return Err(if *wanted == "str" { error.help("put it in quotes") } else { error });
        }
    }
    result
        .get("results")
        .and_then(|it| it.as_list())
        .unwrap_or_default()
        .iter()
        .try_for_each(|item| check_types(item))
}

/// What a host returns is never a template, but it may be in a vault.
fn plain(node: &Node, loader: &Loader) -> Result<Value> {
    Ok(match &node.kind {
        Kind::Vault(ciphertext) => loader.decrypt(ciphertext).map_err(|error| error.at(&node.span))?.into(),
        Kind::List(items) if node.constant().is_none() => {
            items.iter().map(|it| plain(it, loader)).collect::<Result<Vec<_>>>()?.into()
        }
        Kind::Map(entries) if node.constant().is_none() => entries
            .iter()
            .map(|it| Ok((it.key.clone(), plain(&it.value, loader)?)))
            .collect::<Result<Map>>()?
            .into(),
        _ => node.unexpanded(),
    })
}

/// The entry that names this `item`, or else the one at its position if that names none.
fn of_item(listed: &[Value], index: usize, item: &Value) -> Result<Map> {
    let named = |entry: &Value| entry.as_dict()?.get_str("item");
    let by_position = || listed.get(index).filter(|entry| named(entry).is_none());
    let Some(entry) = listed.iter().find(|entry| named(entry).as_ref() == Some(item)).or_else(by_position)
    else {
        return Ok(Map::default());
    };
    Ok(Map::clone(&*entry.as_dict().ok_or_else(|| entry.mismatch("a mapping in `results`"))?.entries()?))
}

pub fn overlay(result: &mut Map, key: Value, value: Value) {
    let entries = |value: &Value| value.as_dict()?.entries().ok().map(Arc::unwrap_or_clone);
    let under = result.get(&key).and_then(entries).filter(|_| key.as_str() == Some("stat"));
    let merged =
        under.zip(entries(&value)).map(|(under, over)| under.into_iter().chain(over).collect::<Map>().into());
    result.insert(key, merged.unwrap_or(value));
}

/// Adds the keys that follow from those given.
fn complete(mut result: Map) -> Map {
    for (text, lines) in [("stdout", "stdout_lines"), ("stderr", "stderr_lines")] {
        // Ansible strips the line breaks that end a command's output, and YAML's `|` adds one.
        let Some(given) = result.get(text).filter(|it| it.as_str().is_some()).cloned() else { continue };
        let made = |make: fn(&str) -> Value| {
            let stripped = |text: Value| Ok(make(text.expect_str()?.trim_end_matches(['\r', '\n'])));
            secret::derive(|pass| stripped(pass(&given))).unwrap_or_else(Value::from)
        };
        result.entry(lines.into()).or_insert_with(|| made(|output| Value::list(output.lines())));
        result.insert(text.into(), made(|output| output.into()));
    }
    if let Some(code) = result.get("rc").and_then(Value::as_int) {
        result.entry("failed".into()).or_insert((code != 0).into());
    }
    if result.get("skipped").is_some_and(|it| it.as_int() == Some(0)) {
        result.shift_remove("skipped");
    }
    result
}
