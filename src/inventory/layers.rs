//! `group_vars` and `host_vars`, and the order in which a host's variables override one another.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::vars_plugins::{PluginVars, Provided};
use super::{ALL, GroupId, HostId, Inventory};
use crate::data::node::{Node, VarName, Vars};
use crate::diagnostic::source::SourceFile;
use crate::input::files;
use crate::input::loader::Loader;
use crate::value::Result;

/// Where in an inventory a variable was set, lowest precedence first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum InventoryLevel {
    /// In an inventory file, on a group (`all` included).
    Group,
    InventoryAllFile,
    PlaybookAllFile,
    InventoryGroupFile,
    PlaybookGroupFile,
    /// In an inventory file, on a host; or by `add_host`.
    Host,
    InventoryHostFile,
    PlaybookHostFile,
}

impl InventoryLevel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Group => "inventory group variables",
            Self::InventoryAllFile => "inventory group_vars/all",
            Self::PlaybookAllFile => "playbook group_vars/all",
            Self::InventoryGroupFile => "inventory group_vars",
            Self::PlaybookGroupFile => "playbook group_vars",
            Self::Host => "inventory host variables",
            Self::InventoryHostFile => "inventory host_vars",
            Self::PlaybookHostFile => "playbook host_vars",
        }
    }
}

#[derive(Clone, Debug)]
pub struct InventoryLayer {
    pub level: InventoryLevel,
    /// The group or host.
    pub owner: Arc<str>,
    pub vars: Arc<Vars>,
    /// Holds the error if the file could not be read, which only a host outside `--limit` gets away with.
    unreadable: Option<Arc<Node>>,
}

impl InventoryLayer {
    pub fn is_unreadable(&self) -> bool {
        self.unreadable.is_some()
    }

    /// A file that could not be read might define any name, so each is its error.
    pub fn get(&self, name: VarName) -> Option<&Arc<Node>> {
        name.find_in(&self.vars).or(self.unreadable.as_ref())
    }
}

/// The variables of one file, or a node that holds the reason why they cannot be had.
pub(super) type Contents = Result<Arc<Vars>, Arc<Node>>;

/// A directory that may hold `group_vars` and `host_vars`.
#[derive(Clone)]
pub(super) struct VarsDirectory {
    path: PathBuf,
    groups: VarsFiles,
    hosts: VarsFiles,
    provided: Provided,
}

impl VarsDirectory {
    pub fn new(path: &Path) -> Result<Self> {
        let (groups, hosts) =
            (VarsFiles::new(path.join("group_vars"))?, VarsFiles::new(path.join("host_vars"))?);
        Ok(Self { path: files::absolute(path), groups, hosts, provided: Provided::default() })
    }
}

/// One `group_vars` or `host_vars`.
#[derive(Clone)]
struct VarsFiles {
    dir: PathBuf,
    /// Listed once, which spares four system calls for each host that has no file.
    names: Arc<HashSet<String>>,
    /// The files of each group or host looked for so far, by its index.
    found: HashMap<usize, Vec<Contents>>,
}

impl VarsFiles {
    fn new(dir: PathBuf) -> Result<Self> {
        let entries = if files::is_dir(&dir) { files::list(&dir)? } else { Vec::new() };
        let names = entries.iter().filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect();
        Ok(Self { dir, names: Arc::new(names), found: HashMap::default() })
    }

    /// Each owner is an index, a name, and whether a fault in its files is fatal at once.
    fn read<'a>(
        &mut self,
        owners: impl Iterator<Item = (usize, &'a str, bool)>,
        loader: &Loader,
    ) -> Result<()> {
        if self.names.is_empty() {
            return Ok(());
        }
        for (index, name, is_needed) in owners {
            if self.found.contains_key(&index) {
                continue;
            }
            let mut layers = Vec::new();
            let is_nested = name.find('/').is_some_and(|at| at > 0);
            if is_nested || loader.vars_file_names(name).any(|file| self.names.contains(&file)) {
                for path in loader.vars_files(&self.dir, name)? {
                    layers.push(match loader.vars(&path) {
                        Ok(vars) => Ok(Arc::new(vars)),
                        Err(error) if is_needed => return Err(error),
                        Err(error) => Err(Node::computed(error, &SourceFile::new(path, "").whole())),
                    });
                }
            }
            self.found.insert(index, layers);
        }
        Ok(())
    }

    fn of(&self, index: usize) -> &[Contents] {
        self.found.get(&index).map_or(&[], Vec::as_slice)
    }
}

impl Inventory {
    /// Reads the `group_vars` and `host_vars` beside a playbook, in place of the last one's.
    pub fn set_playbook_dir(&mut self, dir: &Path, loader: &Loader) -> Result<()> {
        let path = files::absolute(dir);
        if self.playbook_directory.as_ref().is_some_and(|current| current.path == path) {
            return Ok(());
        }
        // The inventory's own directory, read again, must give the same layers to be shared.
        let known = self.source_directories.iter().find(|it| it.path == path).cloned();
        self.playbook_directory = Some(known.map_or_else(|| VarsDirectory::new(dir), Ok)?);
        self.read_vars_files(loader)
    }

    /// A group without hosts is passed over, as in Ansible: its vault may need another password.
    pub(super) fn read_vars_files(&mut self, loader: &Loader) -> Result<()> {
        let with_own_hosts = (0..self.groups.len()).filter(|&group| !self.groups[group].hosts.is_empty());
        let used = self.reachable(std::iter::once(ALL).chain(with_own_hosts), |group| &group.parents);
        let limit = self.limit.as_deref();
        let limit_groups = limit.map(|hosts| {
            let own = hosts.iter().flat_map(|host| &self.hosts[host.index()].groups).copied();
            self.reachable(own.chain([ALL]), |group| &group.parents)
        });
        let groups = used.iter().map(|&group| {
            (group, &*self.groups[group].name, limit_groups.as_ref().is_none_or(|it| it.contains(&group)))
        });
        let hosts =
            self.hosts.iter().zip(0..).map(|(host, id)| {
                (id as usize, &*host.name, limit.is_none_or(|it| it.contains(&HostId(id))))
            });
        let mut directories = std::mem::take(&mut self.source_directories);
        let sources = directories.len();
        directories.extend(self.playbook_directory.take());
        let used: Vec<_> = used.iter().copied().collect();
        let read = directories.iter_mut().enumerate().try_for_each(|(index, directory)| {
            if index < sources || !self.reads_vars_files_early {
                directory.groups.read(groups.clone(), loader)?;
                directory.hosts.read(hosts.clone(), loader)?;
            }
            self.ask_vars_plugins(&directory.path, &mut directory.provided, &used, loader)
        });
        self.playbook_directory = directories.drain(sources..).next();
        self.source_directories = directories;
        read
    }

    /// Lowest precedence first. Hosts share them, and empty ones are left out.
    pub fn layers(&self, host: HostId) -> Vec<InventoryLayer> {
        use InventoryLevel::*;
        let mut groups: Vec<GroupId> = self.groups_of(host).collect();
        groups.sort_unstable_by_key(|&it| {
            (self.groups[it].depth, self.groups[it].priority, self.group_name(it))
        });
        let mut layers = Vec::new();
        let mut add = |level, owner: &Arc<str>, files: &[Contents]| {
            for file in files.iter().filter(|file| !file.as_ref().is_ok_and(|vars| vars.is_empty())) {
                let (vars, unreadable) = (file.clone().unwrap_or_default(), file.as_ref().err().cloned());
                layers.push(InventoryLayer { level, owner: owner.clone(), vars, unreadable });
            }
        };
        let (sources, playbook) = (&self.source_directories[..], self.playbook_directory.as_slice());
        let is_early = self.reads_vars_files_early;
        for &group in [ALL].iter().chain(&groups) {
            let name = self.group_name(group);
            add(Group, name, &[Ok(self.groups[group].vars.clone())]);
            for directory in sources {
                add(Group, name, at_inventory_stage(directory.provided.groups.get(&group)));
                add(Group, name, if is_early { directory.groups.of(group) } else { &[] });
            }
        }
        for (level, directories, groups) in [
            (InventoryAllFile, sources, &[ALL][..]),
            (PlaybookAllFile, playbook, &[ALL]),
            (InventoryGroupFile, sources, &groups),
            (PlaybookGroupFile, playbook, &groups),
        ] {
            for directory in directories {
                for part in 0..3 {
                    for &group in groups {
                        let files = if is_early { &[] } else { directory.groups.of(group) };
                        add(
                            level,
                            self.group_name(group),
                            around(files, directory.provided.groups.get(&group))[part],
                        );
                    }
                }
            }
        }
        let (name, index) = (self.host_name(host), host.index());
        add(Host, name, self.hosts[index].vars.clone().map(Ok).as_slice());
        sources
            .iter()
            .for_each(|directory| add(Host, name, at_inventory_stage(directory.provided.hosts.get(&index))));
        for (level, directories) in [(InventoryHostFile, sources), (PlaybookHostFile, playbook)] {
            for directory in directories {
                let files =
                    if is_early && level == PlaybookHostFile { &[] } else { directory.hosts.of(index) };
                around(files, directory.provided.hosts.get(&index))
                    .iter()
                    .for_each(|part| add(level, name, part));
            }
        }
        layers
    }
}

fn at_inventory_stage(provided: Option<&PluginVars>) -> &[Contents] {
    provided.map_or(&[], |it| std::slice::from_ref(&it.at_inventory_stage))
}

/// The files between what vars plugins give under and over them. Each plugin takes all of a host's groups in one turn.
fn around<'a>(files: &'a [Contents], provided: Option<&'a PluginVars>) -> [&'a [Contents]; 3] {
    let one = std::slice::from_ref;
    provided.map_or([&[], files, &[]], |it| [one(&it.under_files), files, one(&it.over_files)])
}
