//! Plays, and the playbooks that list and import them.

use std::sync::Arc;

use super::keywords::Owner;
use super::task::Parser;
use super::{
    Item, Keywords, RoleEntry, invalid, key, mapping, one_or_many, outdated, present, sequence,
    unknown_keyword,
};
use crate::data::keyvalue;
use crate::data::node::{Entry, Node};
use crate::diagnostic::source::Span;
use crate::input::ansible_version::{Behaviour, Behaviours};
use crate::modules::short_name;
use crate::value::Result;

const PLAY: &[&str] = &[
    "fact_path",
    "force_handlers",
    "gather_facts",
    "gather_subset",
    "gather_timeout",
    "handlers",
    "hosts",
    "max_fail_percentage",
    "order",
    "post_tasks",
    "pre_tasks",
    "roles",
    "serial",
    "strategy",
    "tasks",
    "user",
    "vars_files",
    "vars_prompt",
];
const PROMPT: &[&str] =
    &["name", "prompt", "default", "private", "confirm", "encrypt", "salt_size", "salt", "unsafe"];

#[derive(Debug)]
pub enum PlaybookEntry {
    Play(Box<Play>),
    Import(Box<Import>),
}

#[derive(Debug)]
pub struct Import {
    pub path: Arc<Node>,
    pub keywords: Keywords,
}

#[derive(Debug)]
pub struct Play {
    pub span: Span,
    pub keywords: Keywords,
    pub hosts: Arc<Node>,
    pub gather_facts: Option<Arc<Node>>,
    pub serial: Option<Arc<Node>>,
    pub max_fail_percentage: Option<Arc<Node>>,
    pub force_handlers: Option<Arc<Node>>,
    pub order: Option<Arc<Node>>,
    pub strategy: Option<Arc<Node>>,
    /// All its own keywords that are not about which tasks it has, on which hosts and with which variables.
    pub rollout: Vec<Entry>,
    pub fact_path: Option<Arc<Node>>,
    pub gather_subset: Option<Arc<Node>>,
    pub validate_argspec: Option<Arc<Node>>,
    /// Of each inner list, the first file that exists is read.
    pub vars_files: Vec<Vec<Arc<Node>>>,
    pub prompts: Vec<Prompt>,
    pub roles: Vec<RoleEntry>,
    pub pre_tasks: Vec<Item>,
    pub tasks: Vec<Item>,
    pub post_tasks: Vec<Item>,
    pub handlers: Vec<Item>,
}

#[derive(Debug)]
pub struct Prompt {
    pub name: Arc<Node>,
    pub default: Option<Arc<Node>>,
    pub encrypted: bool,
}

pub(super) fn playbook(document: &Node, behaviours: Behaviours) -> Result<Vec<PlaybookEntry>> {
    let entries = sequence(document, "a playbook")?;
    if entries.is_empty() {
        return Err(invalid("a playbook must hold at least one play", &document.span));
    }
    let entry = |node: &Arc<Node>| {
        let entries = mapping(node, "a play")?;
        match entries.iter().find(|entry| matches!(short_name(key(entry)), "import_playbook" | "include")) {
            Some(statement) => Ok(PlaybookEntry::Import(Box::new(import(statement, entries, behaviours)?))),
            None => Ok(PlaybookEntry::Play(Box::new(play(node, entries, behaviours)?))),
        }
    };
    entries.iter().map(entry).collect()
}

fn import(statement: &Entry, entries: &[Entry], behaviours: Behaviours) -> Result<Import> {
    if key(statement) == "include" && !behaviours.has(Behaviour::RetiredSyntax) {
        return Err(outdated("`include`", &statement.key_span).help("or use `import_playbook`"));
    }
    let mut import = Import { path: statement.value.clone(), keywords: Keywords::default() };
    for entry in entries.iter().filter(|entry| entry.key != statement.key) {
        if !(import.keywords.take(entry, Owner::Import, behaviours)?
            || behaviours.has(Behaviour::RetiredSyntax) && key(entry) == "static")
        {
            return Err(unknown_keyword(entry, "`import_playbook`", Owner::Import.keywords()));
        }
    }
    let takes_variables = behaviours.has(Behaviour::RetiredSyntax);
    if let Some(text) = statement.value.as_str()
        && (takes_variables || behaviours.has(Behaviour::ImportDropsWords))
    {
        let inline = keyvalue::parse(text, &statement.value.span, false)?;
        Arc::make_mut(&mut import.keywords.vars).extend(inline.named.into_iter().filter(|_| takes_variables));
        import.path = inline.raw.unwrap_or(import.path);
    }
    Ok(import)
}

fn play(node: &Node, entries: &[Entry], behaviours: Behaviours) -> Result<Play> {
    let span = entries.first().map_or(&node.span, |entry| &entry.key_span).clone();
    let mut keywords = Keywords::default();
    for entry in entries {
        let is_dated = key(entry) == "validate_argspec" && behaviours.has(Behaviour::PlaysValidateArguments);
        if !(is_dated || PLAY.contains(&key(entry)) || keywords.take(entry, Owner::Play, behaviours)?) {
            return Err(unknown_keyword(entry, "a play", Owner::Play.keywords().chain(PLAY.iter().copied())));
        }
    }
    // The old spelling of `remote_user`.
    let user = entries.iter().find(|entry| key(entry) == "user");
    keywords.connection.extend(user.map(|entry| Entry { key: "remote_user".into(), ..entry.clone() }));
    let option = |name| node.get(name).and_then(present);
    let many = |name| node.get(name).map(one_or_many).unwrap_or_default();
    let items = |name, handlers| {
        node.get(name).map_or_else(|| Ok(Vec::new()), |list| Parser { behaviours, handlers }.items(list))
    };
    let roles = node.get("roles").map(|list| sequence(list, "`roles`")).transpose()?.unwrap_or_default();
    Ok(Play {
        hosts: hosts(node, &span)?,
        span,
        keywords,
        gather_facts: option("gather_facts"),
        serial: option("serial"),
        max_fail_percentage: option("max_fail_percentage"),
        force_handlers: option("force_handlers"),
        order: option("order"),
        strategy: option("strategy"),
        rollout: entries.iter().filter(|it| is_about_rollout(key(it))).cloned().collect(),
        fact_path: option("fact_path"),
        gather_subset: option("gather_subset"),
        validate_argspec: option("validate_argspec"),
        vars_files: many("vars_files").iter().map(one_or_many).collect(),
        prompts: many("vars_prompt").iter().map(|it| prompt(it)).collect::<Result<_>>()?,
        roles: roles.iter().map(|it| RoleEntry::parse(it, behaviours)).collect::<Result<_>>()?,
        pre_tasks: items("pre_tasks", false)?,
        tasks: items("tasks", false)?,
        post_tasks: items("post_tasks", false)?,
        handlers: items("handlers", true)?,
    })
}

fn is_about_rollout(keyword: &str) -> bool {
    PLAY.contains(&keyword)
        && !(keyword.ends_with("tasks") || keyword.starts_with("vars_") || keyword.starts_with("gather_"))
        && !matches!(keyword, "hosts" | "roles" | "handlers" | "user")
}

fn hosts(play: &Node, span: &Span) -> Result<Arc<Node>> {
    let hosts = play.get("hosts").ok_or_else(|| invalid("a play needs `hosts`", span))?;
    let patterns = one_or_many(hosts);
    if patterns.is_empty() || hosts.as_str() == Some("") {
        return Err(invalid("`hosts` cannot be empty", &hosts.span));
    }
    match patterns.iter().find(|it| it.as_str().is_none()) {
        Some(other) => Err(invalid("a host pattern must be a string", &other.span)),
        None => Ok(hosts.clone()),
    }
}

fn prompt(node: &Node) -> Result<Prompt> {
    if let Some(entry) = mapping(node, "a prompt")?.iter().find(|entry| !PROMPT.contains(&key(entry))) {
        return Err(unknown_keyword(entry, "a prompt", PROMPT.iter().copied()));
    }
    Ok(Prompt {
        name: node.get("name").ok_or_else(|| invalid("a prompt needs a `name`", &node.span))?.clone(),
        default: node.get("default").and_then(present),
        encrypted: node.get("encrypt").and_then(present).is_some(),
    })
}
