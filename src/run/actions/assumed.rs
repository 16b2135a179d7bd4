//! Tasks on a host that is assumed to be freshly installed: gathering, `~`, and the modules that we do not run.

use std::sync::Arc;

use super::assumed_reads::read_files;
use crate::data::json;
use crate::data::node::Node;
use crate::hostfs::system::{Account, Row};
use crate::hostfs::tree::Tree;
use crate::modules::{Family, Module, RAW, module_named};
use crate::profiles::assumed::{self, Task};
use crate::python::configparser::{Dialect, Ini};
use crate::run::privileges::Privileges;
use crate::run::worker::Worker;
use crate::run::worker::effect::VarUpdate;
use crate::run::worker::reply::{ModuleReply, task_failed};
use crate::value::secret::{Mark, MarkedText};
use crate::value::{Error, Input, Map, Result, Value, draft};
use crate::vars::Scope;

const UNIT_DIRECTORIES: [&str; 3] = ["/etc/systemd/system", "/lib/systemd/system", "/usr/lib/systemd/system"];

/// Adds the facts that depend on the task that gathers them, or on the tasks before it.
pub fn gather(worker: &mut Worker, scope: &Scope, args: &Map) -> Result<()> {
    let (var_store, host) = (worker.context.var_store, worker.host());
    let mut environment = var_store.assumed_fact(host, "env");
    if !is_assumed(worker) {
        let is_own = worker.delegate.is_none() && !var_store.inventory().is_implicit(host);
        let late = if is_own { worker.context.assumptions.of_added_host(scope, host)? } else { None };
        let Some((facts, system)) = late else { return Ok(()) };
        environment = facts.get("env").map(|(node, _)| node.unexpanded());
        worker.with_tree(|tree| tree.assume(system))?;
        worker.update_vars(scope, VarUpdate::Assumed(facts))?;
    }
    if worker.with_tree(|tree| tree.system().is_some_and(|it| it.has_unseen_changes))? {
        worker.update_vars(scope, VarUpdate::OtherInterfaces)?;
    }
    let mut facts = Map::default();
    let (login, user) = users(worker, scope);
    let is_as_before = &*login == "root" && var_store.fact(host, "user_id") == Some(user.clone().into());
    if let Some(account) = account(worker, &user).filter(|_| !is_as_before) {
        let login = self::account(worker, &login).filter(|login| login.name != account.name);
        facts = user_facts(&account, login.as_ref(), environment);
        facts.values_mut().for_each(|value| *value = with_secret_names(worker, value.clone()));
    }
    let dir =
        args.get("fact_path").and_then(Value::as_str).or(var_store.settings().config.fact_path.as_deref());
    let dir = dir.unwrap_or("/etc/ansible/facts.d");
    let local = worker.with_tree(|tree| local_facts(tree, dir))??;
    if !local.is_empty() || var_store.fact(host, "local").is_some_and(|it| it.truthy().unwrap_or(true)) {
        facts.insert("ansible_local".into(), local.into());
    }
    if facts.is_empty() { Ok(()) } else { worker.update_vars(scope, VarUpdate::Inferred(Box::new(facts))) }
}

/// Replaces `~`, `~user` and `$HOME` at the start of a file module's paths on the host.
pub fn expand_homes(worker: &Worker, scope: &Scope, module: &str, args: &mut Map) {
    let starts_at_home = |value: &Value| value.as_str().is_some_and(|text| text.starts_with(['~', '$']));
    if !args.values().any(starts_at_home) {
        return;
    }
    let entry = module_named(module);
    for key in [entry.path_argument()].into_iter().chain(entry.has_source_on_host(args).then_some("src")) {
        let Some(path) = args.get(key).and_then(Value::as_str) else { continue };
        let first = path.find('/').unwrap_or(path.len());
        let user = match (&path[..first], path[..first].strip_prefix('~')) {
            ("~" | "$HOME" | "${HOME}", _) => users(worker, scope).1,
            (_, Some(name)) => name.into(),
            _ => continue,
        };
        let recorded = super::recorded::home(worker, scope, module, key);
        let Some(home) = recorded.or_else(|| Some(account(worker, &user)?.home)) else { continue };
        let expanded = args[key].to_text().and_then(|path| {
            // The home directory of a secret user tells the name.
            let home = Value::from(home).with_secrecy(path.slice(0..first).mark().map(Mark::secrecy));
            MarkedText::concat(&[with_secret_names(worker, home), path.slice(first..path.len()).into()])
        });
        args.insert(key.into(), expanded.map_or_else(Value::from, Value::from));
    }
}

/// Lets a task that we do not run act on the assumed system, and fills in what `reply` lacks.
/// Returns whether that gave the module's fact.
pub fn answer(
    worker: &mut Worker,
    module: &str,
    scope: &Scope,
    args: &Map,
    dry_run: bool,
    reply: &mut ModuleReply,
) -> Result<bool> {
    if !is_assumed(worker) {
        return Ok(false);
    }
    let uncertainty = worker.uncertainty.exists().then(|| worker.uncertainty.error());
    let never_changes = |it: &Arc<Node>| it.constant() == Some(&false.into());
    let may_write = module_named(module).always_changes
        && !dry_run
        && !worker.context.step.task.changed_when.iter().any(never_changes);
    let ask = |tree: &mut Tree| {
        let family = module_named(module).family;
        // Whatever the playbook waits for is there afterwards, though no task may have named it.
        if let (Family::WaitFor, Some(path)) = (family, args.get("path").and_then(Value::as_str))
            && args.get("state").and_then(Value::as_str) != Some("absent")
        {
            tree.admit(path).ok()?;
        }
        if let Some(answer) = read_files(family, args, tree) {
            return Some(answer);
        }
        if may_write {
            let line = draft::text(args.get(RAW).unwrap_or(&Value::None));
            let words = line.split(|it: char| it.is_whitespace() || "='\";".contains(it));
            words.filter(|word| word.starts_with('/')).for_each(|path| tree.admit_around(path));
        }
        let unit_files = &if family == Family::ServiceFacts { unit_files(tree) } else { Vec::new() };
        let (task, system) = (Task { family, args, uncertainty, unit_files }, tree.system()?);
        if let Some(name) = args.get("name") {
            name.each_secret(&mut |part, secrecy| {
                if secrecy.is_certain {
                    system.secret_names.add(part, secrecy);
                }
            });
        }
        Some(match module_named(module).only_reads(args) {
            true => assumed::ask(&task, system),
            false if dry_run => assumed::apply(&task, &mut system.clone()),
            false => assumed::apply(&task, system),
        })
    };
    let Ok(Some(answer)) = worker.with_tree(ask) else { return Ok(false) };
    if answer.failure.is_some() && reply.supplied {
        return Ok(false);
    }
    let facts =
        answer.fact.map(|(name, value)| Map::from_iter([(name.into(), with_secret_names(worker, value))]));
    for (key, value) in answer.result.into_iter().chain(facts.clone().map(|it| ("ansible_facts", it.into())))
    {
        if reply.result.key(key).is_none_or(|given| given.defined().is_err()) {
            reply.result.set(key, with_secret_names(worker, value));
        }
    }
    reply.failure = reply.failure.take().or(answer.failure.map(task_failed));
    let Some(facts) = facts else { return Ok(false) };
    worker.update_vars(scope, VarUpdate::Inferred(Box::new(facts)))?;
    Ok(true)
}

/// Whether `stat` or `slurp` would answer from the assumption, and not from what a task wrote.
pub fn only_assumes(worker: &Worker, module: &Module, args: &Map) -> bool {
    let path = args.get(module.path_argument()).and_then(Value::as_str);
    let is_written = |tree: &mut Tree| path.is_some_and(|path| tree.entries().contains_key(path));
    is_assumed(worker) && !worker.with_tree(is_written).unwrap_or(false)
}

/// The system keeps accounts and the like as plain text.
fn with_secret_names(worker: &Worker, value: Value) -> Value {
    let marked = worker.with_tree(|tree| Some(tree.system()?.secret_names.mark(&value)));
    marked.ok().flatten().unwrap_or(value)
}

pub fn is_assumed(worker: &Worker) -> bool {
    worker.with_tree(|tree| tree.assumption().is_some()).unwrap_or(false)
}

pub fn account(worker: &Worker, name: &str) -> Option<Account> {
    match worker.with_tree(|tree| Some(tree.system()?.users.get(name))).ok()?? {
        Row::Present(account) => Some(account),
        _ => None,
    }
}

/// Whom Ansible logs in as, and whom the task runs as. Where nothing says, it is root.
fn users(worker: &Worker, scope: &Scope) -> (Arc<str>, Arc<str>) {
    let login = login_user(scope).unwrap_or_else(|| "root".into());
    let _ = worker.with_tree(|tree| tree.system().map(|system| system.add_login(&login)));
    (login, task_user(worker, scope).unwrap_or_else(|| "root".into()))
}

fn login_user(scope: &Scope) -> Option<Arc<str>> {
    scope.variable("ansible_user").ok()??.as_str().map(Arc::from)
}

/// Whom the task runs as, if that is known.
pub fn task_user(worker: &Worker, scope: &Scope) -> Option<Arc<str>> {
    let Privileges { becomes, user, .. } = worker.privileges(scope);
    match (becomes.as_ansible_boolean()?, user) {
        (true, Some(user)) => user.as_str().map(Arc::from),
        (true, None) => Some("root".into()),
        (false, _) => login_user(scope),
    }
}

/// `login` is the user who became this one.
fn user_facts(user: &Account, login: Option<&Account>, environment: Option<Value>) -> Map {
    let mut environment =
        environment.and_then(|it| it.as_dict()?.entries().ok()).map(Arc::unwrap_or_clone).unwrap_or_default();
    let own = [
        ("HOME", &user.home),
        ("PWD", &login.unwrap_or(user).home),
        ("LOGNAME", &user.name),
        ("USER", &user.name),
        ("SHELL", &user.shell),
    ];
    environment.extend(own.map(|(name, text)| (name.into(), text.clone().into())));
    let dropped = if login.is_some() { "SSH_" } else { "SUDO_" };
    environment.retain(|name, _| !name.as_str().is_some_and(|name| name.starts_with(dropped)));
    if let Some(Account { name, uid, gid, .. }) = login {
        let of_sudo =
            [("SUDO_USER", name.to_string()), ("SUDO_UID", uid.to_string()), ("SUDO_GID", gid.to_string())];
        environment.extend(of_sudo.map(|(name, text)| (name.into(), text.into())));
    }
    let texts = [
        ("user_id", &user.name),
        ("user_dir", &user.home),
        ("user_gecos", &user.comment),
        ("user_shell", &user.shell),
    ];
    let uids = ["user_uid", "real_user_id", "effective_user_id"].map(|name| (name, user.uid.into()));
    let gids = ["user_gid", "real_group_id", "effective_group_id"].map(|name| (name, user.gid.into()));
    let facts = texts.map(|(name, text)| (name, text.clone().into())).into_iter().chain(uids).chain(gids);
    facts
        .chain([("env", environment.into())])
        .map(|(name, value)| (format!("ansible_{name}").into(), value))
        .collect()
}

/// `ansible_local`. A fact that is a program is unknown.
fn local_facts(tree: &Tree, dir: &str) -> Result<Map> {
    let read = |path: &str| -> Result<Value> {
        if tree.find(path)?.mode.is_some_and(|mode| mode & 0o111 != 0) {
            return Err(Error::unknown(vec![Input::Volatile { what: format!("what {path} prints").into() }]));
        }
        let text = String::from_utf8_lossy(&tree.read(path)?.bytes()?).into_owned();
        Ok(json::from_str(&text).unwrap_or_else(|_| ini_fact(path, &text)))
    };
    let fact = |path: &Arc<str>| {
        let name = path.rsplit('/').next()?.strip_suffix(".fact")?;
        Some((name.into(), read(path).unwrap_or_else(Value::from)))
    };
    Ok(tree.children(dir)?.iter().filter_map(fact).collect())
}

fn ini_fact(path: &str, text: &str) -> Value {
    let mut ini = Ini::new(Dialect::default());
    if ini.read(text).is_err() {
        return format!("error loading facts as JSON or ini - please check content: {path}").into();
    }
    Value::dict(ini.names().map(|name| (name, Value::dict(ini.section(name).unwrap_or_default()))))
}

fn unit_files(tree: &Tree) -> Vec<Arc<str>> {
    let paths = UNIT_DIRECTORIES.iter().flat_map(|dir| tree.children(dir).unwrap_or_default());
    paths
        .filter(|path| path.ends_with(".service"))
        .filter_map(|path| path.rsplit('/').next().map(Arc::from))
        .collect()
}
