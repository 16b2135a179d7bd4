//! The users and groups of an assumed host: `user`, `group` and `getent`.

use std::sync::Arc;

use super::tasks::{Answer, TableFact, Task};
use crate::hostfs::system::{Account, Group, Indexed, Row, System, Table};
use crate::value::{Result, Value};

/// Those that a `user` task makes, or whose members it changes.
type Groups = indexmap::IndexMap<Arc<str>, Group>;

pub fn user(task: &Task, system: &mut System) -> Answer {
    let Some(name) = name_in(task, "name", &mut system.users) else { return Answer::default() };
    let mut groups = Groups::default();
    let wanted = wanted_user(task, &name, system, &mut groups);
    let mut answer = Answer::changed(task.set(&mut system.users, &name, wanted.clone()));
    for (name, group) in groups {
        task.set(&mut system.groups, &name, Ok(Some(group)));
    }
    if let Ok(Some(Account { name, uid, gid, comment, home, shell, .. })) = wanted {
        let texts = [("name", name), ("comment", comment), ("home", home), ("shell", shell)];
        answer.result.extend(texts.map(|(key, text)| (key, text.into())));
        answer.result.extend([("uid", uid.into()), ("group", gid.into()), ("state", "present".into())]);
    }
    answer
}

fn wanted_user(
    task: &Task,
    name: &Arc<str>,
    system: &System,
    groups: &mut Groups,
) -> Result<Option<Account>> {
    if task.text("state")?.as_deref() == Some("absent") {
        return Ok(None);
    }
    let old = known(system.users.get(name))?;
    let is_system = task.flag("system")?.unwrap_or(false);
    let uid = number(task, "uid")?
        .or(old.as_ref().map(|it| it.uid))
        .unwrap_or_else(|| system.users.free_number(is_system));
    let mut gid_of = |group: Group| groups.entry(group.name.clone()).or_insert(group).gid;
    let gid = match (task.text("group")?, &old) {
        // A group that we do not know of came with a package.
        (Some(group), _) => group
            .parse()
            .unwrap_or_else(|_| gid_of(system.own_group(&group, system.groups.free_number(true), true))),
        (None, Some(old)) => old.gid,
        (None, None) => gid_of(system.own_group(name, uid, is_system)),
    };
    if let Ok(Some(wanted)) = task.list("groups") {
        let keeps_others = task.flag("append")?.unwrap_or(false);
        let others = system.groups.present().map(|(_, group)| group);
        let all =
            groups.values().chain(others).filter_map(|it| with_membership(it, name, &wanted, keeps_others));
        groups.extend(Vec::from_iter(all.map(|it| (it.name.clone(), it))));
    }
    let (comment, home, shell) = match &old {
        Some(old) => (old.comment.clone(), old.home.clone(), old.shell.clone()),
        None => ("".into(), format!("/home/{name}").into(), system.image.login_shell.clone()),
    };
    Ok(Some(Account {
        name: name.clone(),
        uid,
        gid,
        comment: task.text("comment")?.unwrap_or(comment),
        home: task.text("home")?.unwrap_or(home),
        shell: task.text("shell")?.unwrap_or(shell),
        has_home: old.is_some_and(|it| it.has_home) || task.flag("create_home")?.unwrap_or(true),
    }))
}

/// `None` if the group stays as it is.
fn with_membership(group: &Group, user: &Arc<str>, wanted: &[Arc<str>], keeps_others: bool) -> Option<Group> {
    let is_wanted = wanted.contains(&group.name);
    ((is_wanted || !keeps_others) && group.members.contains(user) != is_wanted).then(|| {
        let others = group.members.iter().filter(|member| *member != user);
        let members = others.chain(is_wanted.then_some(user)).cloned().collect();
        Group { name: group.name.clone(), gid: group.gid, members }
    })
}

pub fn group(task: &Task, system: &mut System) -> Answer {
    let Some(name) = name_in(task, "name", &mut system.groups) else { return Answer::default() };
    let wanted = wanted_group(task, &name, system);
    let mut answer = Answer::changed(task.set(&mut system.groups, &name, wanted.clone()));
    if let Ok(Some(group)) = wanted {
        answer.result.extend([("name", name.into()), ("gid", group.gid.into()), ("state", "present".into())]);
    }
    answer
}

fn wanted_group(task: &Task, name: &Arc<str>, system: &System) -> Result<Option<Group>> {
    if task.text("state")?.as_deref() == Some("absent") {
        return Ok(None);
    }
    let old = known(system.groups.get(name))?;
    let is_system = task.flag("system")?.unwrap_or(false);
    let gid = number(task, "gid")?
        .or(old.as_ref().map(|it| it.gid))
        .unwrap_or_else(|| system.groups.free_number(is_system));
    Ok(Some(Group { name: name.clone(), gid, members: old.map(|it| it.members).unwrap_or_default() }))
}

/// `None` where the assumption does not tell.
pub fn getent(task: &Task, system: &System) -> Option<Answer> {
    let passwd = |user: &Account| {
        let (uid, gid) = (user.uid.to_string(), user.gid.to_string());
        (user.uid, Value::list(["x", &uid, &gid, &user.comment, &user.home, &user.shell]))
    };
    let group = |it: &Group| (it.gid, Value::list(["x", &it.gid.to_string(), &it.members.join(",")]));
    match &*task.text("database").ok()?? {
        "passwd" => entries(task, system, "getent_passwd", &system.users, passwd),
        "group" => entries(task, system, "getent_group", &system.groups, group),
        _ => None,
    }
}

/// `fields` gives an entry's number, and what `getent` prints after its name.
fn entries<T: Indexed + Send + Sync + 'static>(
    task: &Task,
    system: &System,
    fact: &str,
    table: &Table<T>,
    fields: fn(&T) -> (u32, Value),
) -> Option<Answer> {
    let Some(key) = task.text("key").ok()? else {
        let entry = move |_: &str, row: Option<T>| Some(fields(&row?).1);
        return Some(Answer::fact(fact, TableFact { table: table.clone(), entry }.into_value()));
    };
    let found = table.present().find(|(name, row)| **name == key || key.parse() == Ok(fields(row).0));
    if let Some((name, row)) = found {
        return Some(Answer::fact(fact, Value::dict([(name.clone(), fields(row).1)])));
    }
    if !matches!(table.get(&key), Row::Absent)
        || system.likely_package(&key).is_some()
        || system.lists_only_some()
    {
        return None;
    }
    if task.flag("fail_key").ok()? == Some(false) {
        return Some(Answer::fact(fact, Value::dict([(key, Value::None)])));
    }
    // A playbook that needs the account expects some earlier task to have brought it.
    let message = "One or more supplied key could not be found in the database.";
    let result = vec![("changed", false.into()), ("failed", true.into()), ("msg", message.into())];
    let failure = Some(format!("a fresh {} has no account `{key}`", system.image.name));
    (!system.has_unseen_changes).then_some(Answer { result, fact: None, failure })
}

fn name_in<T: Indexed>(task: &Task, key: &str, table: &mut Table<T>) -> Option<Arc<str>> {
    task.text(key).map_err(|error| table.unnamed_change = Some(error)).ok()?
}

fn number(task: &Task, key: &str) -> Result<Option<u32>> {
    Ok(task.text(key)?.and_then(|text| text.parse().ok()))
}

fn known<T>(row: Row<T>) -> Result<Option<T>> {
    match row {
        Row::Absent => Ok(None),
        Row::Present(value) => Ok(Some(value)),
        Row::Unknown(error) => Err(error),
    }
}
