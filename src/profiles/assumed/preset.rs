//! A preset: the data file that describes a freshly installed system.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::facts::UNKNOWN;
use super::os_release::OsRelease;
use crate::diagnostic::source::{SourceFile, Span};
use crate::diagnostic::{Code, Diagnostic, near_spelling};
use crate::hostfs::system::{Account, Group, Image, Service};
use crate::input::files;
use crate::input::loader::Loader;
use crate::value::{Error, Result};

pub const PRESETS: [&str; 21] = [
    "debian-11",
    "debian-12",
    "debian-13",
    "ubuntu-22.04",
    "ubuntu-24.04",
    "ubuntu-26.04",
    "centos-7",
    "rocky-8",
    "rocky-9",
    "rocky-10",
    "rhel-7",
    "rhel-8",
    "rhel-9",
    "rhel-10",
    "almalinux-8",
    "almalinux-9",
    "almalinux-10",
    "amazon-2023",
    "fedora-43",
    "archlinux",
    "alpine-3.23",
];

/// The presets, and the parts that several of them are based on.
static EMBEDDED: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/src/profiles/assumed/presets");

const LEGEND: &str = "\
# Save this, change it, and pass it as `--assume FILE`. A file that starts with `based-on: NAME` need hold only changes.
#
# facts                What `setup` gathers. Each host has its own <hostname>, <fqdn>, <domain>, <address>, <network>,
#                      <broadcast>, <gateway>, <mac>, <link-local>, <machine-id>, <uuid> and <key>. <unknown> is unknown.
# paths                What exists, by directory. A name that ends in / is a directory. Contents are unknown.
# links                The paths that `stat` shows as links, with their targets.
# os-release           The text of /etc/os-release, the one file whose contents are known, or the keys to change in it.
# same-directories     Directories that hold what another one does.
# unknown-directories  In these, what is not listed is unknown rather than absent.
# fully-listed         In these, a task fails if it needs a path that is not listed and that no task could have made.
# package-directories  In these, a name like that of a package which a task installs is unknown.
# packages             NAME, or NAME=VERSION.
# users, groups        Lines of /etc/passwd and /etc/group.
# login-shell          The shell of a user whose task names none.
# is-partial           If true, a path, package, service or account that is not listed is unknown rather than absent.
# without              The paths, packages and services of `based-on` that this system lacks.
";

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "kebab-case",
    expecting = "a mapping with `facts` or `based-on`"
)]
pub struct Preset {
    #[serde(skip_serializing)]
    based_on: Option<String>,
    pub facts: serde_json::Map<String, Json>,
    paths: BTreeMap<String, Vec<String>>,
    links: BTreeMap<String, String>,
    os_release: OsRelease,
    same_directories: BTreeMap<String, String>,
    unknown_directories: Vec<String>,
    fully_listed: Vec<String>,
    package_directories: Vec<String>,
    packages: Vec<String>,
    services: BTreeMap<String, Service>,
    users: Vec<Account>,
    groups: Vec<Group>,
    login_shell: Option<String>,
    is_partial: bool,
    #[serde(skip_serializing)]
    without: Vec<String>,
}

/// The text of a preset with all that it is based on, for a user to copy.
pub fn printed(name: &str) -> Result<String> {
    let (preset, _) = Preset::named(name)?;
    let yaml = serde_yaml::to_string(&preset).map_err(|error| fault(error.to_string()))?;
    Ok(format!("# A freshly installed {name} host.\n{LEGEND}{yaml}"))
}

impl Preset {
    /// `choice` is a preset's name or a file. The span stands for the source of its facts.
    pub fn chosen(choice: &str, loader: &Loader) -> Result<(Self, Span)> {
        let path = Path::new(choice);
        if PRESETS.contains(&choice) || !(files::is_file(path) || choice.contains('/')) {
            return Self::named(choice);
        }
        let source = loader.source(path)?;
        let preset = Self::parse(&source)?;
        if preset.facts.is_empty() {
            let help =
                "start it with `based-on: debian-12`, or from the output of `noderender assume debian-12`";
            return Err(fault(format!("{choice} holds no facts")).help(help));
        }
        Ok((preset, source.span(0, 0)))
    }

    fn named(name: &str) -> Result<(Self, Span)> {
        static PARSED: [OnceLock<Result<(Preset, Span)>>; PRESETS.len()] = [const { OnceLock::new() }; _];
        let parse = || {
            let source = embedded(name).ok_or_else(|| no_such_preset(name))?;
            Ok((Self::parse(&source)?, source.span(0, 0)))
        };
        let position = PRESETS.iter().position(|it| *it == name).ok_or_else(|| no_such_preset(name))?;
        PARSED[position].get_or_init(parse).clone()
    }

    fn parse(source: &Arc<SourceFile>) -> Result<Self> {
        let own: Self = serde_yaml::from_str(source.text()).map_err(|error| {
            let at = error.location().map_or(0, |place| place.index());
            let text = error.to_string();
            fault(text.split(" at line ").next().unwrap_or_default()).at(&source.span(at, at))
        })?;
        let Some(name) = &own.based_on else { return Ok(own) };
        let at = source.text().find("based-on").unwrap_or(0);
        let base = embedded(name).ok_or_else(|| no_such_preset(name).at(&source.span(at, at)))?;
        Ok(Self::parse(&base)?.extended(own))
    }

    fn extended(mut self, own: Self) -> Self {
        for (name, value) in own.facts {
            match value {
                Json::Null => drop(self.facts.shift_remove(&name)),
                value => overlay(self.facts.entry(name).or_insert(Json::Null), value),
            }
        }
        self.facts.sort_keys();
        self.remove(&own.without);
        for (dir, names) in own.paths {
            self.paths.entry(dir).or_default().extend(names);
        }
        self.links.extend(own.links);
        self.os_release = self.os_release.changed_by(own.os_release);
        self.is_partial |= own.is_partial;
        self.same_directories.extend(own.same_directories);
        self.unknown_directories.extend(own.unknown_directories);
        self.fully_listed.extend(own.fully_listed);
        self.package_directories.extend(own.package_directories);
        self.packages.extend(own.packages);
        self.services.extend(own.services);
        self.users.retain(|user| own.users.iter().all(|new| new.name != user.name));
        self.users.extend(own.users);
        self.groups.retain(|group| own.groups.iter().all(|new| new.name != group.name));
        self.groups.extend(own.groups);
        self.login_shell = own.login_shell.or(self.login_shell);
        self
    }

    fn remove(&mut self, unwanted: &[String]) {
        let is_kept = |path: &Path| !unwanted.iter().any(|it| path.starts_with(it));
        self.paths.retain(|dir, names| {
            names.retain(|name| is_kept(&Path::new(dir).join(name)));
            is_kept(Path::new(dir))
        });
        self.packages.retain(|entry| !unwanted.iter().any(|it| entry.split('=').next() == Some(it)));
        self.services.retain(|name, _| !unwanted.contains(name));
    }

    /// All but the facts.
    pub fn image(self, name: Arc<str>) -> Image {
        let package = |entry: &String| match entry.split_once('=') {
            Some((name, version)) => (name.into(), Some(version.into())),
            None => (entry.as_str().into(), None),
        };
        let mut image = Image {
            name,
            paths: foldhash::HashMap::default(),
            links: self.links.into_iter().map(|(path, to)| (path, (to != UNKNOWN).then_some(to))).collect(),
            os_release: self.os_release.text(),
            is_partial: self.is_partial,
            same_directories: self.same_directories,
            unknown_directories: self.unknown_directories,
            fully_listed: self.fully_listed,
            package_directories: self.package_directories,
            packages: self.packages.iter().map(package).collect(),
            services: self.services.into_iter().map(|(name, service)| (name.into(), service)).collect(),
            users: self.users.into_iter().map(|user| (user.name.clone(), user)).collect(),
            groups: self.groups.into_iter().map(|group| (group.name.clone(), group)).collect(),
            login_shell: self.login_shell.as_deref().unwrap_or("/bin/sh").into(),
        };
        for (dir, names) in &self.paths {
            image.add_path(&format!("{dir}/"));
            names.iter().for_each(|name| image.add_path(&format!("{dir}/{name}")));
        }
        image
    }
}

/// Mappings are merged key by key, and an empty one empties. Anything else is replaced.
fn overlay(under: &mut Json, over: Json) {
    match (under, over) {
        (Json::Object(under), Json::Object(over)) if !over.is_empty() => {
            over.into_iter().for_each(|(key, value)| overlay(under.entry(key).or_insert(Json::Null), value));
        }
        (under, over) => *under = over,
    }
}

fn embedded(name: &str) -> Option<Arc<SourceFile>> {
    let file = format!("{name}.yml");
    Some(SourceFile::new(Path::new("<assumed>").join(&file), EMBEDDED.get_file(&file)?.contents_utf8()?))
}

fn no_such_preset(name: &str) -> Error {
    let error = fault(format!("there is no preset or file named `{name}`"));
    let error = near_spelling(name, PRESETS)
        .into_iter()
        .fold(error, |it, near| it.help(format!("did you mean `{near}`?")));
    error.help(format!("the presets are {}", PRESETS.join(", ")))
}

pub fn fault(message: impl Into<String>) -> Error {
    Diagnostic::error(Code::Assumption, message).into()
}
