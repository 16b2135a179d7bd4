//! Users and groups, as `/etc/passwd` and `/etc/group` hold them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Row, System};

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

impl System {
    /// Makes sure of the user whom Ansible logs in as.
    pub fn add_login(&mut self, name: &Arc<str>) {
        if !matches!(self.users.get(name), Row::Present(_)) {
            let uid = self.free_uid(false);
            let (gid, home) = (self.add_own_group(name, uid, false), format!("/home/{name}").into());
            let (comment, shell) = ("".into(), "/bin/bash".into());
            self.users.set(
                name,
                Row::Present(Account { name: name.clone(), uid, gid, comment, home, shell, has_home: true }),
            );
        }
    }

    /// The group that `useradd` makes for a user who is given none. It takes the user's number if that is free.
    pub fn add_own_group(&mut self, name: &Arc<str>, uid: u32, is_system: bool) -> u32 {
        if let Row::Present(group) = self.groups.get(name) {
            return group.gid;
        }
        let is_taken = self.groups.present().any(|(_, group)| group.gid == uid);
        let gid = if is_taken { self.free_gid(is_system) } else { uid };
        self.groups.set(name, Row::Present(Group { name: name.clone(), gid, members: Vec::new() }));
        gid
    }

    pub fn free_uid(&self, is_system: bool) -> u32 {
        free_id(self.users.present().map(|(_, user)| user.uid).collect(), is_system)
    }

    pub fn free_gid(&self, is_system: bool) -> u32 {
        free_id(self.groups.present().map(|(_, group)| group.gid).collect(), is_system)
    }
}

/// System accounts count down from the ordinary ones, which count up.
fn free_id(taken: foldhash::HashSet<u32>, is_system: bool) -> u32 {
    if is_system {
        return (1..FIRST_ORDINARY_ID).rfind(|id| !taken.contains(id)).unwrap_or(1);
    }
    let highest = taken.into_iter().filter(|id| (FIRST_ORDINARY_ID..LAST_ORDINARY_ID).contains(id)).max();
    highest.map_or(FIRST_ORDINARY_ID, |id| id + 1)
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
