//! Finds the files of each inventory source, and tells their formats apart.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::layers::VarsDirectory;
use super::parse::{ini, saved, toml, yaml};
use super::{HostId, Inventory, UNGROUPED, VarsPlugins, fault, split_port};
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::SourceFile;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::input::ansible_cfg::{Config, Reaction};
use crate::input::files;
use crate::input::loader::{Loader, check_directory_depth, variables};
use crate::python::re::{Flags, Regex};
use crate::value::{Cause, Error, Result};

const SAVE_A_LISTING: &str = "save the output of `ansible-inventory -i SOURCE --list` to a .json file, and give that file as the inventory";

type RunScript<'a> = dyn Fn(&Path, &[&str]) -> Result<Arc<Node>> + 'a;
type Translate<'a> = dyn Fn(&Path) -> Result<Option<Vec<Arc<Node>>>> + 'a;

/// What an inventory needs of the modules above this one, which evaluate templates and run Python.
pub struct Extensions<'a> {
    /// Applies a file of the `constructed` plugin to what has been read so far.
    pub construct: &'a dyn Fn(&Node, &mut Inventory) -> Result<()>,
    /// What an inventory script prints for these arguments.
    pub run_script: &'a RunScript<'a>,
    /// The YAML inventories that a source of another kind stands for, such as a scenario of Molecule.
    pub translate: &'a Translate<'a>,
    pub vars_plugins: Option<Arc<dyn VarsPlugins>>,
    /// A source that we cannot read, such as a cloud's, is a warning and adds no host.
    pub leaves_out_unsupported: bool,
}

impl Default for Extensions<'_> {
    fn default() -> Self {
        Self {
            construct: &|_, _| Err(Error::unsupported("the inventory plugin 'constructed'")),
            run_script: &|_, _| Err(Error::unsupported("an inventory script")),
            translate: &|_| Ok(None),
            vars_plugins: None,
            leaves_out_unsupported: false,
        }
    }
}

impl Inventory {
    /// Each source is a file, a directory or a comma list of hosts. Warnings go to `loader`.
    ///
    /// A variables file that concerns only hosts outside `limit` fails when it is consulted, not now:
    /// it may be a vault with another password.
    pub fn load(
        sources: &[PathBuf],
        limit: Option<&str>,
        loader: &Loader,
        config: &Config,
        extensions: Extensions,
    ) -> Result<Self> {
        let inventory = Self { vars_plugins: extensions.vars_plugins.clone(), ..Self::empty(config) };
        let mut reader = Reader { inventory, loader, config, extensions };
        sources.iter().try_for_each(|source| reader.source(source))?;
        reader.finish(limit)
    }

    /// An inventory of one INI file that is already in memory.
    pub fn from_ini(file: &Arc<SourceFile>) -> Result<Self> {
        let (loader, config) = (&Loader::default(), &Config::default());
        let mut reader =
            Reader { inventory: Self::empty(config), loader, config, extensions: Extensions::default() };
        reader.inventory.current_source = Some(file.path().into());
        ini::read(&mut reader.inventory, file, loader, config)?;
        reader.finish(None)
    }
}

struct Reader<'a> {
    inventory: Inventory,
    loader: &'a Loader,
    config: &'a Config,
    extensions: Extensions<'a>,
}

impl Reader<'_> {
    fn finish(mut self, limit: Option<&str>) -> Result<Inventory> {
        self.inventory.current_source = None;
        self.inventory.settle()?;
        // The pattern's faults are reported when it is applied, by which time it may match derived groups.
        let limited = limit.and_then(|pattern| self.inventory.limit(pattern, &Loader::default()).ok());
        self.inventory.limit = limited.map(|hosts| Arc::new(hosts.into_iter().collect()));
        self.inventory.read_vars_files(self.loader)?;
        for name in self.inventory.groups() {
            if let Some(span) =
                self.inventory.host_ids.get(name).and_then(|&host| self.inventory.host_span(host))
            {
                let warning =
                    Diagnostic::warning(Code::AmbiguousName, format!("'{name}' is both a host and a group"));
                self.loader.warn(
                    warning.at(span).note("variables written beside the host may go to the whole group"),
                );
            }
        }
        Ok(self.inventory)
    }

    fn source(&mut self, source: &Path) -> Result<()> {
        if let Some(list) = source.to_str().filter(|text| text.contains(',') && !files::exists(source)) {
            return self.host_list(list);
        }
        if let Some(parts) = (self.extensions.translate)(source)? {
            self.inventory.current_source = Some(files::absolute(source).into());
            return parts.iter().try_for_each(|part| yaml::read(&mut self.inventory, part, self.loader));
        }
        let directory = if files::is_dir(source) { source } else { source.parent().unwrap_or(source) };
        self.inventory.source_directories.push(VarsDirectory::new(directory)?);
        self.path(source, 0)
    }

    /// Ansible passes over a file that no enabled plugin reads. One that the user names is read all the same, since
    /// it often stands in for a cloud's.
    fn is_shut_out(&self, plugin: &str, path: &Path, depth: usize) -> bool {
        let enabled = &self.config.inventory_plugins;
        if enabled.is_empty() || enabled.iter().any(|it| it == plugin) {
            return false;
        }
        let message =
            format!("Ansible does not read {}, since `enable_plugins` lacks `{plugin}`", path.display());
        self.loader.warn(Diagnostic::warning(Code::Config, message));
        depth > 0
    }

    fn host_list(&mut self, list: &str) -> Result<()> {
        let span = SourceFile::new("<host list>", list).whole();
        self.inventory.current_source = Some(Path::new(list).into());
        for entry in list.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
            let (name, port) = split_port(entry);
            if self.config.ranges_in_host_lists {
                self.inventory.add_hosts(UNGROUPED, entry, &span, Vars::default())?;
            } else if !self.inventory.host_ids.contains_key(name) {
                let port = port.map(|port| Node::computed(port, &span));
                self.inventory.add_entry(UNGROUPED, name, &span, port.as_ref(), None)?;
            }
        }
        Ok(())
    }

    fn path(&mut self, path: &Path, depth: usize) -> Result<()> {
        if !files::is_dir(path) {
            self.inventory.current_source = Some(files::absolute(path).into());
            return self.file(path, depth);
        }
        check_directory_depth(path, depth)?;
        let mut is_empty = true;
        for entry in files::list(path)? {
            if !self.is_ignored(&entry.file_name().unwrap_or_default().to_string_lossy())? {
                self.path(&entry, depth + 1)?;
                is_empty = false;
            }
        }
        // Such a directory gives variables to the hosts of another source.
        let has_variables = || ["group_vars", "host_vars"].iter().any(|it| files::is_dir(&path.join(it)));
        if is_empty && !has_variables() {
            let warning =
                Diagnostic::warning(Code::Inventory, format!("{} holds no inventory file", path.display()));
            let warning =
                warning.note(format!("these endings are ignored: {}", self.config.ignored_endings.join(" ")));
            self.loader.react(if depth == 0 { Reaction::Error } else { Reaction::Warn }, warning)?;
        }
        Ok(())
    }

    fn is_ignored(&self, name: &str) -> Result<bool> {
        for pattern in &self.config.ignored_patterns {
            if Regex::compile(pattern, Flags::default())?.is_match(name)? {
                return Ok(true);
            }
        }
        Ok(name.starts_with('.')
            || ["group_vars", "host_vars", "vars_plugins"].contains(&name)
            || self.config.ignored_endings.iter().any(|ending| name.ends_with(ending)))
    }

    fn file(&mut self, path: &Path, depth: usize) -> Result<()> {
        if is_program(path)? {
            return if self.is_shut_out("script", path, depth) { Ok(()) } else { self.script(path) };
        }
        let extension = path.extension().map(|it| format!(".{}", it.to_string_lossy()));
        let named_as_yaml =
            extension.as_ref().is_some_and(|it| self.config.yaml_inventory_extensions.contains(it));
        let file = match self.loader.text(path) {
            Err(error) if error.diagnostic().code == Code::Encoding && !named_as_yaml => {
                ini::decode_without_comments(path)?
            }
            file => file?,
        };
        if extension.as_deref() == Some(".toml") {
            if self.is_shut_out("toml", path, depth) {
                return Ok(());
            }
            return toml::read(&mut self.inventory, &file, self.loader);
        }
        // The `constructed` plugin also takes `.config`.
        let may_be_yaml = named_as_yaml || extension.as_deref().is_none_or(|it| it == ".config");
        let document = (may_be_yaml || file.text().starts_with('{')).then(|| self.loader.parse(&file));
        let not_yaml = match document {
            Some(Ok(root)) if saved::is_listing(&root) => return saved::read(&mut self.inventory, &root),
            Some(Ok(root)) if may_be_yaml && root.as_map().is_some() => {
                let is_shut_out = root.get("plugin").is_none() && self.is_shut_out("yaml", path, depth);
                return if is_shut_out { Ok(()) } else { self.yaml(&root) };
            }
            Some(Err(error)) if matches!(error.cause(), Cause::Refused) && named_as_yaml => {
                return Err(error);
            }
            Some(Err(error)) => error,
            Some(Ok(root)) if may_be_yaml => {
                fault("a YAML inventory must be a mapping of groups", &root.span)
            }
            _ => fault(
                "this looks like YAML, but only a file named *.yml, *.yaml, *.json or without an extension is read as such",
                &file.span(0, 0),
            ),
        };
        if self.is_shut_out("ini", path, depth) {
            return Ok(());
        }
        // Ansible takes whatever is not YAML for INI. If that fails too, the likelier format explains why.
        ini::read(&mut self.inventory, &file, self.loader, self.config).map_err(|not_ini| {
            if looks_like_yaml(file.text()).unwrap_or(named_as_yaml) { not_yaml } else { not_ini }
        })
    }

    fn script(&mut self, path: &Path) -> Result<()> {
        let run = self.extensions.run_script;
        let listing = match run(path, &["--list"]) {
            Ok(listing) => listing,
            Err(error) => return self.leave_out(error),
        };
        saved::read(&mut self.inventory, &listing)?;
        if !saved::is_listing(&listing) {
            let is_its_own =
                |host: &HostId| self.inventory.host_source(*host) == Some(&files::absolute(path));
            for host in self.inventory.hosts().filter(is_its_own).collect::<Vec<_>>() {
                let vars = variables(&*run(path, &["--host", self.inventory.host_name(host)])?)?;
                vars.into_iter().for_each(|(name, value)| self.inventory.set_host_var(host, name, value));
            }
        }
        Ok(())
    }

    fn leave_out(&mut self, error: Error) -> Result<()> {
        self.inventory.is_open = true;
        let error = error.help(SAVE_A_LISTING);
        if !self.extensions.leaves_out_unsupported {
            return Err(error);
        }
        let reason = error.into_diagnostic();
        let source = files::relative(self.inventory.current_source.as_deref().unwrap_or(Path::new("")));
        let message = format!("the hosts of {} are left out: {}", source.display(), reason.message);
        self.loader.warn(Diagnostic { severity: Severity::Warning, message, ..reason });
        Ok(())
    }

    fn yaml(&mut self, root: &Node) -> Result<()> {
        match root.get("plugin").filter(|plugin| !plugin.is_null()) {
            Some(plugin) => match plugin.as_str() {
                Some("constructed" | "ansible.builtin.constructed") => {
                    self.inventory.is_open = true;
                    (self.extensions.construct)(root, &mut self.inventory)
                }
                Some(name) => self.leave_out(
                    Error::unsupported(format_args!("the inventory plugin '{name}'")).at(&plugin.span),
                ),
                None => Err(fault(
                    "a group at the top of a YAML inventory cannot be named 'plugin'",
                    &plugin.span,
                )),
            },
            None => yaml::read(&mut self.inventory, root, self.loader),
        }
    }
}

/// An ordinary inventory may have its x bit set, as on a Windows share.
fn is_program(path: &Path) -> Result<bool> {
    Ok(files::mode(path)? & 0o111 != 0
        && matches!(*files::read(path)?, [b'#', b'!', ..] | [0x7f, b'E', b'L', b'F', ..]))
}

/// Judged by the first line that says anything. `None` if that could be either format.
fn looks_like_yaml(text: &str) -> Option<bool> {
    let line = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'))?;
    let word = line.split_whitespace().next()?;
    if word.starts_with(['[', ';']) {
        Some(false)
    } else {
        (word.starts_with(['-', '{', '%']) || word.ends_with(':')).then_some(true)
    }
}
