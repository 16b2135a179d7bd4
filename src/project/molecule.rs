//! A scenario of Molecule: the hosts, variables and playbook that `molecule converge` would use.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use regex::{Captures, Regex};

use super::Options;
use super::role_systems::mapping;
use crate::data::node::{Node, Vars};
use crate::data::yaml;
use crate::diagnostic::source::SourceFile;
use crate::input::loader::{Loader, variables};
use crate::input::{decode, files};
use crate::playbook::own_content::{upwards, yaml_file};
use crate::profiles::assumed::{NOTHING, VARIABLE};
use crate::project::system_names::NamedSystem;
use crate::value::Result;

const FILE_NAME: &str = "molecule.yml";
const SHARED_FILE: &str = ".config/molecule/config.yml";
/// The keys by which drivers say what a platform runs, the surest first.
const SYSTEM_KEYS: [&str; 6] = ["image", "box", "image_name", "source", "dockerfile", "name"];

pub fn is_scenario(path: &Path) -> bool {
    path.ends_with(FILE_NAME)
}

pub struct Scenario {
    file: PathBuf,
    dir: PathBuf,
    /// The project's shared configuration, if it has one, and then the scenario's own.
    layers: Vec<Arc<Node>>,
    /// The `MOLECULE_*` variables of the environment.
    environment: BTreeMap<String, String>,
}

impl Scenario {
    pub fn read(file: &Path, environment: &BTreeMap<String, String>) -> Result<Self> {
        let dir = file.parent().unwrap_or(Path::new("")).to_owned();
        let full = files::absolute(&dir);
        let project = full.ancestors().find(|above| above.ends_with("molecule")).and_then(Path::parent);
        let own = [
            ("MOLECULE_FILE", &*files::absolute(file)),
            ("MOLECULE_SCENARIO_DIRECTORY", &full),
            ("MOLECULE_SCENARIO_NAME", Path::new(full.file_name().unwrap_or_default())),
            ("MOLECULE_PROJECT_DIRECTORY", project.unwrap_or(&full)),
            ("MOLECULE_EPHEMERAL_DIRECTORY", Path::new("/tmp/molecule")),
        ];
        let own =
            BTreeMap::from(own.map(|(name, path)| (name.to_owned(), path.to_string_lossy().into_owned())));
        let read = |path: PathBuf| {
            let text = decode::text(&path, &files::read(&path)?)?;
            let text = interpolate(&text, |name| own.get(name).or(environment.get(name)));
            Ok(yaml::parse_document(&SourceFile::new(files::relative(&path), text), false)?.root)
        };
        let shared = upwards(&dir).into_iter().map(|dir| dir.join(SHARED_FILE)).find(|it| files::is_file(it));
        let layers = shared.or_else(|| base_config(&full)).into_iter().chain([file.into()]);
        let layers = layers.map(read).collect::<Result<_>>()?;
        Ok(Self { file: file.into(), dir, layers, environment: own })
    }

    /// It may not exist.
    pub fn playbook(&self) -> PathBuf {
        let named = self.either(&["playbooks", "converge"]).last().and_then(|it| it.as_str());
        let usual = || yaml_file(&self.dir, "converge").or_else(|| yaml_file(&self.dir, "playbook"));
        let path = named.map(|name| self.dir.join(name)).or_else(usual);
        files::relative(&files::absolute(&path.unwrap_or_else(|| self.dir.join("converge.yml"))))
    }

    pub fn apply(&self, options: &mut Options) {
        let arguments = self.at(&["ansible", "executor", "args", "ansible_playbook"]).last();
        let arguments = arguments.and_then(|it| it.as_list()).unwrap_or_default().iter();
        let given = arguments.filter_map(|it| it.as_str()?.strip_prefix("--inventory="));
        let linked =
            self.at(&["provisioner", "inventory", "links", "hosts"]).last().and_then(|it| it.as_str());
        let sources = given.chain(linked).map(|name| self.dir.join(name)).filter(|path| files::exists(path));
        options.inventories = sources.chain([self.file.clone()]).collect();
        options.playbooks = yaml_file(&self.dir, "prepare").into_iter().chain([self.playbook()]).collect();
        options.skip_tags.extend(["molecule-notest", "notest"].map(String::from));
        options.environment.extend(self.environment.clone());

        let defaults = self
            .at(&["provisioner", "config_options", "defaults"])
            .chain(self.at(&["ansible", "cfg", "defaults"]));
        let settings = defaults
            .flat_map(|it| texts(it))
            .map(|(key, text)| (format!("ANSIBLE_{}", key.to_uppercase()), text));
        for (name, mut text) in settings.chain(self.either(&["env"]).flat_map(|it| texts(it))) {
            if name.starts_with("ANSIBLE_") && (name.ends_with("_PATH") || name.ends_with("_PLUGINS")) {
                let placed = |path: &str| match path.starts_with('~') {
                    true => path.to_owned(),
                    false => files::absolute(&self.dir.join(path)).to_string_lossy().into(),
                };
                text = text.split(':').map(placed).collect::<Vec<_>>().join(":");
            }
            options.environment.insert(name, text);
        }
    }

    /// What each platform runs, where its image tells.
    pub fn systems(&self) -> Vec<Option<NamedSystem>> {
        self.platforms().iter().map(|platform| system_of(platform)).collect()
    }

    /// A YAML inventory for each part of the scenario that adds to it. `is_alone` if no other source has hosts.
    pub fn inventories(&self, loader: &Loader, is_alone: bool) -> Result<Vec<Arc<Node>>> {
        let own = &self.layers[self.layers.len() - 1];
        let span = &own.span;
        let group =
            |name: &str, section, members| mapping([(name, mapping([(section, members)], span))], span);
        let host = |name: &str, vars| mapping([(name, vars)], span);
        let assuming = |preset| mapping([(VARIABLE, Node::computed(preset, span))], span);
        let mut parts: Vec<_> = self.at(&["provisioner", "inventory", "hosts"]).cloned().collect();
        parts.retain(|part| part.as_map().is_some_and(|groups| !groups.is_empty()));
        if is_alone && parts.is_empty() && self.platforms().is_empty() {
            parts.push(group("all", "hosts", host("instance", assuming(NOTHING))));
        }
        let mut platforms = Vec::new();
        for platform in self.platforms() {
            let name = platform
                .get("name")
                .and_then(|it| it.as_str())
                .filter(|it| !it.is_empty())
                .unwrap_or("instance");
            // An image's name may be part of it, and a host's name becomes a directory's.
            let name = name.replace(['/', ':'], "-");
            let preset = system_of(platform).and_then(|it| it.preset()).unwrap_or(NOTHING);
            let groups = platform.get("groups").and_then(|it| it.as_list()).unwrap_or_default();
            for each in std::iter::once("all").chain(groups.iter().filter_map(|it| it.as_str())) {
                parts.push(group(each, "hosts", host(&name, assuming(preset))));
            }
            platforms.push(name);
        }
        let about_itself = [
            ("molecule_yml", own.clone()),
            ("molecule_no_log", Node::computed(false, span)),
            (
                "molecule_scenario_directory",
                Node::computed(&*self.environment["MOLECULE_SCENARIO_DIRECTORY"], span),
            ),
            (
                "molecule_ephemeral_directory",
                Node::computed(&*self.environment["MOLECULE_EPHEMERAL_DIRECTORY"], span),
            ),
        ];
        parts.push(group("all", "vars", mapping(about_itself, span)));
        let as_node = |vars: &Vars| mapping(vars.iter().map(|(name, node)| (&**name, node.clone())), span);
        for (name, vars) in self.variables("group_vars", loader)? {
            parts.push(group(&name, "vars", as_node(&vars)));
        }
        for (name, vars) in
            self.variables("host_vars", loader)?.iter().filter(|(name, _)| platforms.contains(name))
        {
            parts.push(group("all", "hosts", host(name, as_node(vars))));
        }
        Ok(parts)
    }

    /// By group or host: those in the file, and those in the directory that it links to.
    fn variables(&self, kind: &str, loader: &Loader) -> Result<IndexMap<String, Vars>> {
        let mut all = IndexMap::<String, Vars>::new();
        for written in self.at(&["provisioner", "inventory", kind]) {
            for (owner, vars) in variables(written)? {
                all.entry(owner.to_string()).or_default().extend(variables(&vars)?);
            }
        }
        let linked = self.at(&["provisioner", "inventory", "links", kind]).last().and_then(|it| it.as_str());
        if let Some(dir) = linked.map(|name| self.dir.join(name)).filter(|dir| files::is_dir(dir)) {
            for entry in files::list(&dir)? {
                let name = entry.file_name().unwrap_or_default().to_string_lossy();
                let owner = name.trim_end_matches(".yml").trim_end_matches(".yaml");
                for file in loader.vars_files(&dir, owner)? {
                    all.entry(owner.into()).or_default().extend(loader.vars(&file)?);
                }
            }
        }
        Ok(all)
    }

    fn platforms(&self) -> &[Arc<Node>] {
        self.at(&["platforms"]).last().and_then(|it| it.as_list()).unwrap_or_default()
    }

    /// What each layer has at these keys. The last wins.
    fn at<'a>(&'a self, keys: &[&str]) -> std::vec::IntoIter<&'a Arc<Node>> {
        let found =
            self.layers.iter().filter_map(|layer| keys.iter().try_fold(layer, |node, key| node.get(key)));
        found.collect::<Vec<_>>().into_iter()
    }

    /// Newer releases have under `ansible` what older ones have under `provisioner`.
    fn either<'a>(&'a self, keys: &[&str]) -> impl Iterator<Item = &'a Arc<Node>> + use<'a> {
        ["provisioner", "ansible"].map(|section| self.at(&[&[section], keys].concat())).into_iter().flatten()
    }
}

/// What `--base-config` would be given: the one configuration in a directory beside the scenarios, or beside theirs.
fn base_config(scenario: &Path) -> Option<PathBuf> {
    let list = |dir: &Path| files::list(dir).unwrap_or_default();
    let is_config = |path: &PathBuf| {
        let data = files::read(path).ok().and_then(|it| yaml::from_str(&String::from_utf8_lossy(&it)).ok());
        data.is_some_and(|it| it.as_dict().is_some_and(|it| it.get_str("provisioner").is_some()))
    };
    let above = scenario.parent().filter(|it| it.ends_with("molecule"))?;
    let beside = list(above).into_iter().filter(|dir| !files::exists(&dir.join(FILE_NAME)));
    let shared = beside.chain(above.parent().map(list).unwrap_or_default());
    let found = shared.flat_map(|dir| list(&dir)).filter(|it| it.extension().is_some_and(|it| it == "yml"));
    let [only] = <[_; 1]>::try_from(Vec::from_iter(found.filter(is_config))).ok()?;
    Some(only)
}

fn system_of(platform: &Node) -> Option<NamedSystem> {
    SYSTEM_KEYS.iter().find_map(|key| NamedSystem::find_in(platform.get(key)?.span.text()))
}

fn texts(mapping: &Node) -> impl Iterator<Item = (String, String)> {
    mapping.as_map().unwrap_or_default().iter().filter_map(|entry| {
        let text = entry.value.as_str().unwrap_or(entry.value.span.text());
        Some((entry.key.as_str()?.to_owned(), text.to_owned()))
    })
}

/// `$NAME`, `${NAME}`, `${NAME-default}` and `${NAME:-default}`, as in a shell. `$$` is a dollar sign.
fn interpolate<'a>(text: &str, variable: impl Fn(&str) -> Option<&'a String>) -> String {
    static USE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$\$|\$(\w+)|\$\{(\w+)(?:(:?)-([^}\n]*))?\}").expect("it is valid"));
    let value = |found: &Captures| {
        let Some(name) = found.get(1).or(found.get(2)) else { return "$".to_owned() };
        let counts_empty = found.get(3).is_none_or(|colon| colon.is_empty());
        let default = found.get(4).map_or("", |it| it.as_str());
        let default = default.strip_prefix('$').map_or(default, |other| variable(other).map_or("", |it| it));
        variable(name.as_str())
            .filter(|it| counts_empty || !it.is_empty())
            .map_or(default, |it| it)
            .to_owned()
    };
    USE.replace_all(text, value).into_owned()
}
