//! The variables that vars plugins give to groups and hosts. The `plugins` module runs them.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use super::layers::Contents;
use super::{GroupId, HostId, Inventory};
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::SourceFile;
use crate::input::loader::Loader;
use crate::value::Result;

pub trait VarsPlugins: Send + Sync {
    /// It grows when a playbook or a role brings more.
    fn count(&self) -> usize;
    /// An answer for each entity that is asked for, the groups first.
    fn run(
        &self,
        dir: &Path,
        groups: &[Entity],
        hosts: &[Entity],
        loader: &Loader,
    ) -> Result<Vec<PluginVars>>;
}

/// A group or a host, as a plugin sees it.
pub struct Entity {
    pub name: Arc<str>,
    /// Otherwise it is only there to be the parent of another.
    pub is_asked: bool,
    pub vars: Arc<Vars>,
    pub parents: Vec<Arc<str>>,
}

#[derive(Clone)]
pub struct PluginVars {
    /// They rank as if the inventory's own file had them.
    pub at_inventory_stage: Contents,
    /// From the plugins that run before `host_group_vars`, and from those that run after it.
    pub under_files: Contents,
    pub over_files: Contents,
}

/// What the plugins have given for one directory.
#[derive(Clone, Default)]
pub(super) struct Provided {
    plugins: usize,
    pub groups: HashMap<usize, PluginVars>,
    pub hosts: HashMap<usize, PluginVars>,
}

impl Inventory {
    /// Asks for the groups in `used` and the hosts that have not been asked for yet.
    pub(super) fn ask_vars_plugins(
        &self,
        dir: &Path,
        provided: &mut Provided,
        used: &[GroupId],
        loader: &Loader,
    ) -> Result<()> {
        let Some(plugins) = self.vars_plugins.as_ref().filter(|it| it.count() > 0) else { return Ok(()) };
        if provided.plugins != plugins.count() {
            *provided = Provided { plugins: plugins.count(), ..Provided::default() };
        }
        let groups: Vec<_> =
            used.iter().copied().filter(|group| !provided.groups.contains_key(group)).collect();
        let is_within_limit = |host: &HostId| self.limit.as_ref().is_none_or(|limit| limit.contains(host));
        let all = std::iter::once(HostId::IMPLICIT_LOCALHOST).chain(self.hosts());
        let (needed, others): (Vec<_>, Vec<_>) = all
            .filter(|host| !provided.hosts.contains_key(&host.index()))
            .partition(|host| !self.is_implicit(*host) && is_within_limit(host));
        let ask = |groups: &[GroupId], hosts: &[HostId]| {
            let hosts: Vec<_> = hosts.iter().map(|&host| self.host_entity(host)).collect();
            plugins.run(dir, &self.group_entities(groups), &hosts, loader)
        };
        if !groups.is_empty() || !needed.is_empty() {
            let mut sorted = groups.clone();
            sorted.sort_unstable();
            let mut answers = ask(&sorted, &needed)?.into_iter();
            provided.groups.extend(sorted.into_iter().zip(&mut answers));
            provided.hosts.extend(needed.iter().map(|host| host.index()).zip(answers));
        }
        // Ansible asks about these only if a task reads their variables, so a failure waits until then too.
        for host in others {
            let answer = ask(&[], &[host]).map(|mut answers| answers.remove(0)).unwrap_or_else(|error| {
                let failed: Contents = Err(Node::computed(error, &SourceFile::new(dir, "").whole()));
                PluginVars {
                    at_inventory_stage: Ok(Arc::default()),
                    under_files: failed,
                    over_files: Ok(Arc::default()),
                }
            });
            provided.hosts.insert(host.index(), answer);
        }
        Ok(())
    }

    /// `asked` is sorted.
    fn group_entities(&self, asked: &[GroupId]) -> Vec<Entity> {
        let entity = |(id, group): (GroupId, &super::Group)| Entity {
            name: group.name.clone(),
            is_asked: asked.binary_search(&id).is_ok(),
            vars: group.vars.clone(),
            parents: group.parents.iter().map(|&parent| self.group_name(parent).clone()).collect(),
        };
        self.groups.values().enumerate().map(entity).collect()
    }

    fn host_entity(&self, host: HostId) -> Entity {
        let host = &self.hosts[host.index()];
        let parents = host.groups.iter().map(|&group| self.group_name(group).clone()).collect();
        Entity {
            name: host.name.clone(),
            is_asked: true,
            vars: host.vars.clone().unwrap_or_default(),
            parents,
        }
    }
}
