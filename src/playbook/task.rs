//! Tasks, handlers and blocks.

use std::sync::Arc;

use super::keywords::Owner;
use super::{
    Action, Keywords, check_variable_name, invalid, key, mapping, one_or_many, outdated, present, sequence,
    unknown_keyword,
};
use crate::data::node::Vars;
use crate::data::node::{Entry, Kind, Node};
use crate::diagnostic::source::Span;
use crate::input::ansible_version::{Behaviour, Behaviours};
use crate::value::Result;

const TASK: &[&str] = &[
    "action",
    "args",
    "async",
    "changed_when",
    "delay",
    "failed_when",
    "local_action",
    "loop",
    "loop_control",
    "poll",
    "register",
    "retries",
    "until",
    "with_items",
];
const BLOCK: &[&str] = &["block", "rescue", "always"];
const LOOP_CONTROL: &[&str] =
    &["loop_var", "index_var", "label", "pause", "extended", "extended_allitems", "break_when"];
/// All that `include_tasks` and `include_role` accept, besides `with_*`.
const INCLUDE: &[&str] = &[
    "action",
    "args",
    "collections",
    "debugger",
    "ignore_errors",
    "listen",
    "loop",
    "loop_control",
    "name",
    "no_log",
    "register",
    "run_once",
    "tags",
    "timeout",
    "vars",
    "when",
];

#[derive(Debug)]
pub enum Item {
    Task(Arc<Task>),
    Block(Box<Block>),
}

#[derive(Debug, Default)]
pub struct Block {
    pub keywords: Keywords,
    pub body: Vec<Item>,
    pub rescue: Vec<Item>,
    pub always: Vec<Item>,
}

#[derive(Debug)]
pub struct Task {
    /// Its first key.
    pub span: Span,
    pub keywords: Keywords,
    pub action: Action,
    pub loop_spec: Option<Loop>,
    pub register: Option<Arc<str>>,
    /// `register` as a dict: each variable, and the expression that gives it.
    pub projections: Vars,
    pub changed_when: Vec<Arc<Node>>,
    pub failed_when: Vec<Arc<Node>>,
    pub until: Vec<Arc<Node>>,
    pub retries: Option<Arc<Node>>,
    pub asynchronous: Option<Arc<Node>>,
    /// `delay`, `poll` and the `pause` of its loop.
    pub timing: Vec<Entry>,
    pub listen: Vec<Arc<str>>,
}

#[derive(Debug)]
pub struct Loop {
    /// The lookup of a `with_*` loop.
    pub lookup: Option<Arc<str>>,
    pub items: Arc<Node>,
    pub variable: Option<Arc<Node>>,
    pub index_variable: Option<Arc<Node>>,
    pub label: Option<Arc<Node>>,
    pub pause: Option<Arc<Node>>,
    pub extended: Option<Arc<Node>>,
    pub extended_allitems: Option<Arc<Node>>,
    pub break_when: Vec<Arc<Node>>,
}

impl Task {
    /// A task that no playbook spells out, such as the gathering of facts.
    pub fn implied(module: &str, args: Vec<(&str, Arc<Node>)>, span: &Span) -> Self {
        let entry = |(name, value): (&str, _)| Entry { key: name.into(), key_span: span.clone(), value };
        let named = Node::new(Kind::Map(args.into_iter().map(entry).collect()), span.clone());
        Self {
            span: span.clone(),
            keywords: Keywords::default(),
            action: Action { module: Node::computed(module, span), named, raw: None, computed: None },
            loop_spec: None,
            register: None,
            projections: Vars::default(),
            changed_when: Vec::new(),
            failed_when: Vec::new(),
            until: Vec::new(),
            retries: None,
            asynchronous: None,
            timing: Vec::new(),
            listen: Vec::new(),
        }
    }
}

/// Parses lists of tasks or of handlers.
#[derive(Clone, Copy)]
pub(super) struct Parser {
    pub behaviours: Behaviours,
    pub handlers: bool,
}

impl Parser {
    pub fn items(self, list: &Node) -> Result<Vec<Item>> {
        let what = if self.handlers { "handlers" } else { "tasks" };
        sequence(list, what)?.iter().filter(|node| !node.is_null()).map(|node| self.item(node)).collect()
    }

    fn item(self, node: &Node) -> Result<Item> {
        let entries = mapping(node, "a task")?;
        if entries.iter().any(|entry| BLOCK.contains(&key(entry))) {
            return Ok(Item::Block(Box::new(self.block(entries)?)));
        }
        let task = self.task(node, entries)?;
        if task.register.is_none() || task.action.module.as_str() != Some("noderender.files.tasks") {
            return Ok(Item::Task(Arc::new(task)));
        }
        // Unlike the import that it stands for, our own task has a result, which only a host can give.
        let (keywords, register) = (task.keywords.clone(), task.register.clone());
        let result = Task { keywords, register, ..Task::implied("result_in_place", Vec::new(), &task.span) };
        let body = [task, result].map(|it| Item::Task(Arc::new(it))).into();
        Ok(Item::Block(Box::new(Block { body, ..Block::default() })))
    }

    fn block(self, entries: &[Entry]) -> Result<Block> {
        let mut block = Block::default();
        for entry in entries {
            match key(entry) {
                "block" => block.body = self.items(&entry.value)?,
                "rescue" => block.rescue = self.items(&entry.value)?,
                "always" => block.always = self.items(&entry.value)?,
                _ if block.keywords.take(entry, Owner::Task, self.behaviours)? => {}
                _ => {
                    return Err(unknown_keyword(
                        entry,
                        "a block",
                        Owner::Task.keywords().chain(BLOCK.iter().copied()),
                    ));
                }
            }
        }
        let orphan = entries.iter().find(|entry| {
            matches!(key(entry), "rescue" | "always")
                && entry.value.as_list().is_some_and(|it| !it.is_empty())
        });
        match orphan {
            Some(entry) if block.body.is_empty() => {
                Err(invalid(format!("`{}` cannot be used without `block`", key(entry)), &entry.key_span))
            }
            _ => Ok(block),
        }
    }

    pub fn task(self, node: &Node, entries: &[Entry]) -> Result<Task> {
        let span = entries.first().map_or(&node.span, |entry| &entry.key_span).clone();
        let registered = node.get("register").and_then(present);
        let projected = registered.as_ref().and_then(|it| it.as_map());
        let projected = projected.filter(|_| self.behaviours.has(Behaviour::RegisterProjections));
        let mut keywords = Keywords::default();
        let mut statements = Vec::new();
        for entry in entries {
            let name = key(entry);
            let own =
                TASK.contains(&name) || name.starts_with("with_") || (self.handlers && name == "listen");
            if name == "static" && !self.behaviours.has(Behaviour::RetiredSyntax) {
                return Err(outdated("`static`", &entry.key_span));
            }
            if matches!(name, "action" | "local_action")
                || !(own || name == "static" || keywords.take(entry, Owner::Task, self.behaviours)?)
            {
                statements.push(entry);
            }
        }
        let statement = only_statement(&statements, &span)?;
        let action = match key(statement) {
            "action" | "local_action" => Action::from_statement(&statement.value, node.get("args"))?,
            _ => Action::from_entry(statement, node.get("args"))?,
        };
        if key(statement) == "local_action" {
            keywords.delegate_to = Some(Node::computed("localhost", &statement.key_span));
        }
        self.check_include(&action, statement, entries)?;
        let timing =
            entries.iter().chain(node.get("loop_control").and_then(|it| it.as_map()).into_iter().flatten());
        let timing = timing.filter(|it| it.key != statement.key);
        let conditions = |name| node.get(name).map(one_or_many).unwrap_or_default();
        Ok(Task {
            span,
            keywords,
            action,
            loop_spec: loop_spec(node, entries)?,
            register: registered
                .as_ref()
                .filter(|_| projected.is_none())
                .map(|it| register(it))
                .transpose()?,
            projections: projected.into_iter().flatten().map(projection).collect::<Result<_>>()?,
            changed_when: conditions("changed_when"),
            failed_when: conditions("failed_when"),
            until: conditions("until"),
            retries: node.get("retries").and_then(present),
            asynchronous: node.get("async").and_then(present),
            timing: timing.filter(|it| matches!(key(it), "delay" | "poll" | "pause")).cloned().collect(),
            listen: conditions("listen")
                .iter()
                .map(|it| it.unexpanded().expose_text())
                .collect::<Result<_>>()?,
        })
    }

    fn check_include(self, action: &Action, statement: &Entry, entries: &[Entry]) -> Result<()> {
        let module = action.name();
        if self.handlers && matches!(module, "include_role" | "import_role") {
            return Err(invalid(format!("`{module}` cannot be a handler"), &statement.key_span));
        }
        if self.behaviours.has(Behaviour::RetiredSyntax)
            || module == "include" && self.behaviours.has(Behaviour::IncludeAction)
        {
            return Ok(());
        }
        if module == "include" {
            return Err(
                outdated("`include`", &statement.key_span).help("or use `include_tasks` or `import_tasks`")
            );
        }
        let accepted = |entry: &&Entry| {
            entry.key == statement.key || INCLUDE.contains(&key(entry)) || key(entry).starts_with("with_")
        };
        // A handler that includes tasks may also notify others.
        let stray =
            entries.iter().find(|entry| !(accepted(entry) || self.handlers && key(entry) == "notify"));
        match stray {
            Some(entry) if matches!(module, "include_tasks" | "include_role") => {
                Err(unknown_keyword(entry, &format!("`{module}`"), [])
                    .help("to pass it to the included tasks, put it under `apply`"))
            }
            _ => Ok(()),
        }
    }
}

/// Whatever is not a keyword names the module, so a misspelt keyword shows as a second module.
fn only_statement<'a>(statements: &[&'a Entry], task: &Span) -> Result<&'a Entry> {
    let known = || Owner::Task.keywords().chain(TASK.iter().copied());
    match statements {
        [] => Err(invalid("this task names no module", task)),
        [only] => Ok(only),
        [first, second, ..] => {
            let misspelt = |entry: &&&Entry| crate::diagnostic::near_spelling(key(entry), known()).is_some();
            Err(match statements.iter().rfind(misspelt) {
                Some(entry) => unknown_keyword(entry, "a task", known()),
                None => invalid(
                    format!("conflicting action statements: `{}` and `{}`", key(first), key(second)),
                    &second.key_span,
                )
                .help("a task has one module; check the spelling and the indentation"),
            })
        }
    }
}

fn projection(entry: &Entry) -> Result<(Arc<str>, Arc<Node>)> {
    let name = entry.key.expose_text()?;
    check_variable_name(&name, &entry.key_span)?;
    Ok((name, entry.value.clone()))
}

fn register(node: &Node) -> Result<Arc<str>> {
    let name = node.unexpanded().expose_text()?;
    check_variable_name(&name, &node.span)?;
    Ok(name)
}

fn loop_spec(task: &Node, entries: &[Entry]) -> Result<Option<Loop>> {
    let control = task.get("loop_control");
    for entry in control.map(|it| mapping(it, "`loop_control`")).transpose()?.unwrap_or_default() {
        if !LOOP_CONTROL.contains(&key(entry)) {
            return Err(unknown_keyword(entry, "`loop_control`", LOOP_CONTROL.iter().copied()));
        }
    }
    let mut loops = entries
        .iter()
        .filter(|entry| key(entry).starts_with("with_") || (key(entry) == "loop" && !entry.value.is_null()));
    let Some(entry) = loops.next() else { return Ok(None) };
    if let Some(second) = loops.next() {
        return Err(invalid("duplicate loop in task", &second.key_span));
    }
    if entry.value.is_null() {
        return Err(invalid(format!("`{}` needs a value", key(entry)), &entry.key_span));
    }
    let option = |name| control?.get(name).and_then(present);
    Ok(Some(Loop {
        lookup: key(entry).strip_prefix("with_").map(Arc::from),
        items: entry.value.clone(),
        variable: option("loop_var"),
        index_variable: option("index_var"),
        label: option("label"),
        pause: option("pause"),
        extended: option("extended"),
        extended_allitems: option("extended_allitems"),
        break_when: option("break_when").as_ref().map(one_or_many).unwrap_or_default(),
    }))
}

impl Keywords {
    /// The `apply` argument of an include, which takes a block's keywords.
    pub fn applied(node: &Node, behaviours: Behaviours) -> Result<Self> {
        Ok(Parser { behaviours, handlers: false }.block(mapping(node, "`apply`")?)?.keywords)
    }
}
