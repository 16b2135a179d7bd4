//! Users and groups, as `/etc/passwd` and `/etc/group` hold them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Indexed, Row, System, Table};

const FIRST_ORDINARY_ID: u32 = 1000;
const LAST_ORDINARY_ID: u32 = 60000;

#[derive(Clone, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Account {
    pub name: Arc<str>,
    pub uid: u32,
    pub gid: u32,
    pub comment: Arc<str>,
    pub home: Arc<str>,
    pub shell: Arc<str>,
    /// Whether a task made its home directory, or Ansible logs in there.
    pub has_home: bool,
}

#[derive(Clone, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Group {
    pub name: Arc<str>,
    pub gid: u32,
    pub members: Vec<Arc<str>>,
}

impl Indexed for Account {
    fn number(&self) -> Option<u32> {
        Some(self.uid)
    }

    fn home(name: &str, row: &Row<Self>) -> Option<Arc<str>> {
        match row {
            Row::Present(user) => user.has_home.then(|| user.home.clone()),
            Row::Unknown(_) => Some(format!("/home/{name}").into()),
            Row::Absent => None,
        }
    }
}

impl Indexed for Group {
    fn number(&self) -> Option<u32> {
        Some(self.gid)
    }
}

impl System {
    /// Makes sure of the user whom Ansible logs in as.
    pub fn add_login(&mut self, name: &Arc<str>) {
        if !matches!(self.users.get(name), Row::Present(_)) {
            let uid = self.users.free_number(false);
            let group = self.own_group(name, uid, false);
            let (gid, home) = (group.gid, format!("/home/{name}").into());
            let (comment, shell) = ("".into(), "/bin/bash".into());
            self.groups.set(name, Row::Present(group));
            self.users.set(
                name,
                Row::Present(Account { name: name.clone(), uid, gid, comment, home, shell, has_home: true }),
            );
        }
    }

    /// The group of this name, or else the one that `useradd` would make. That takes the user's number if it is free.
    pub fn own_group(&self, name: &Arc<str>, uid: u32, is_system: bool) -> Group {
        if let Row::Present(group) = self.groups.get(name) {
            return group;
        }
        let gid = if self.groups.has_number(uid) { self.groups.free_number(is_system) } else { uid };
        Group { name: name.clone(), gid, members: Vec::new() }
    }
}

impl<T: Indexed> Table<T> {
    /// System accounts count down from the ordinary ones, which count up.
    pub fn free_number(&self, is_system: bool) -> u32 {
        if is_system {
            return (1..FIRST_ORDINARY_ID).rfind(|&id| !self.has_number(id)).unwrap_or(1);
        }
        self.numbers(FIRST_ORDINARY_ID..LAST_ORDINARY_ID).next_back().map_or(FIRST_ORDINARY_ID, |id| id + 1)
    }

    fn has_number(&self, id: u32) -> bool {
        self.numbers(id..id.saturating_add(1)).next().is_some()
    }
}

impl TryFrom<String> for Account {
    type Error = String;

    fn try_from(line: String) -> Result<Self, String> {
        let parse = || {
            let [name, _, uid, gid, comment, home, shell] = line.split(':').collect::<Vec<_>>()[..] else {
                return None;
            };
            let [name, comment, home, shell] = [name, comment, home, shell].map(Arc::from);
            Some(Self {
                name,
                uid: uid.parse().ok()?,
                gid: gid.parse().ok()?,
                comment,
                home,
                shell,
                has_home: false,
            })
        };
        parse().ok_or_else(|| format!("`{line}` is not like `name:x:uid:gid:comment:home:shell`"))
    }
}

impl From<Account> for String {
    fn from(Account { name, uid, gid, comment, home, shell, .. }: Account) -> Self {
        format!("{name}:x:{uid}:{gid}:{comment}:{home}:{shell}")
    }
}

impl TryFrom<String> for Group {
    type Error = String;

    fn try_from(line: String) -> Result<Self, String> {
        let parse = || {
            let [name, _, gid, members] = line.split(':').collect::<Vec<_>>()[..] else { return None };
            let members = members.split_terminator(',').map(Arc::from).collect();
            Some(Self { name: name.into(), gid: gid.parse().ok()?, members })
        };
        parse().ok_or_else(|| format!("`{line}` is not like `name:x:gid:members`"))
    }
}

impl From<Group> for String {
    fn from(Group { name, gid, members }: Group) -> Self {
        format!("{name}:x:{gid}:{}", members.join(","))
    }
}
