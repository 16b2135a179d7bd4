//! Where roles, playbooks and included files are looked for.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::frame::Frame;
use crate::diagnostic::{Code, Diagnostic, near_spelling};
use crate::input::ansible_cfg::Config;
use crate::input::collections::{Collections, split_name};
use crate::input::files;
use crate::playbook::missing::{self, AbsentRole};
use crate::playbook::own_content::OwnRole;
use crate::value::Result;

pub struct FoundRole {
    pub name: Arc<str>,
    pub dir: PathBuf,
    pub collection: Option<Arc<str>>,
}

/// `beside` is the directory that holds the role which depends on this one. An empty submodule is no role.
pub fn role(
    name: &str,
    collections: &[Arc<str>],
    beside: Option<&Path>,
    playbook_dir: &Path,
    config: &Config,
) -> Result<FoundRole> {
    let listed = collections.iter().map(|collection| (&**collection, name));
    for (collection, short) in split_name(name).into_iter().chain(listed) {
        let inner = Path::new("roles").join(short.replace('.', "/"));
        if let Some(dir) = in_collection(playbook_dir, config, |it| it.path(collection, &inner)) {
            return Ok(FoundRole { name: short.into(), dir, collection: Some(collection.into()) });
        }
    }
    let roots = role_roots(beside, playbook_dir, config);
    let is_there = |dir: &PathBuf| {
        files::is_dir(dir)
            && !(missing::is_empty(dir) && missing::submodules_around(dir).contains(&files::absolute(dir)))
    };
    let in_root = |root: &Path| Some(tidy(root.join(name))).filter(is_there);
    let found = in_root(&roots[0]).or_else(|| {
        let own = OwnRole::around(playbook_dir);
        let is_required = || missing::required_around(playbook_dir).iter().any(|it| it.provides(name));
        let itself = own.as_ref().filter(|own| own.answers_to(name) && !is_required());
        (itself.map(|own| files::relative(&own.dir)))
            .or_else(|| in_root(&files::relative(own.as_ref()?.siblings()?)))
            .or_else(|| roots[1..].iter().find_map(|root| in_root(root)))
    });
    if let Some(dir) = found {
        return Ok(FoundRole { name: name.into(), dir, collection: None });
    }
    // A path starts at the working directory, which is usually that of `ansible.cfg`.
    let starts = [Path::new("")].into_iter().chain(config.file.as_deref().and_then(Path::parent));
    if let Some((last, dir)) = Path::new(name).file_name().zip(starts.filter_map(in_root).next()) {
        return Ok(FoundRole { name: last.to_string_lossy().into(), dir, collection: None });
    }
    // Installed, the collection would be the playbook's own.
    if let Some(own) = &config.collections.own
        && let Some(dir) = in_root(&own.dir.join("roles"))
    {
        return Ok(FoundRole { name: name.into(), dir, collection: Some(own.name.as_str().into()) });
    }
    let shown: Vec<_> = roots.iter().map(|root| files::absolute(root).display().to_string()).collect();
    let missing = Diagnostic::error(Code::MissingFile, format!("the role `{name}` was not found"))
        .note(format!("looked in {}", shown.join(", ")));
    Err(match near_role(name, &roots) {
        Some(near) => missing.help(format!("did you mean `{near}`?")).into(),
        None => missing.into(),
    })
}

/// For a name that was not found, or `is_listed` as absent: where it would come from, unless it looks like a mistake.
pub fn absent_role(
    name: &str,
    is_listed: bool,
    collections: &[Arc<str>],
    beside: Option<&Path>,
    playbook_dir: &Path,
    config: &Config,
) -> Option<AbsentRole> {
    let named = |name: &str| source_of(name, is_listed, beside, playbook_dir, config);
    // The play's `collections` are where a short name would come from.
    let mut of_collections =
        collections.iter().filter(|_| !name.contains('.')).filter_map(|it| named(&format!("{it}.{name}")));
    let required = named(name).filter(|it| it.listed_in.is_some());
    let source = required.or_else(|| of_collections.next()).or_else(|| named(name))?;
    Some(AbsentRole { name: name.into(), source, is_installed: false })
}

fn source_of(
    name: &str,
    is_listed: bool,
    beside: Option<&Path>,
    playbook_dir: &Path,
    config: &Config,
) -> Option<missing::MissingContent> {
    let roots = role_roots(beside, playbook_dir, config);
    let in_submodule = || {
        let holds_it =
            |dir: &PathBuf| roots.iter().any(|root| files::absolute(&root.join(name)).starts_with(dir));
        let mut all = missing::submodules_around(playbook_dir).into_iter();
        all.find(|dir| holds_it(dir) && (is_listed || missing::is_empty(dir)))
            .map(|dir| missing::submodule(&dir))
    };
    let required = || {
        let dirs = [playbook_dir].into_iter().chain(beside);
        dirs.flat_map(missing::required_around).find(|it| it.provides(name))
    };
    let by_name = || {
        let is_own =
            split_name(name).is_some_and(|(it, _)| config.collections.path(it, Path::new("")).is_some());
        // A repository that is one role holds no other.
        let is_alone = || OwnRole::alone_around(playbook_dir).is_some();
        let is_galaxys = (name.contains('.') || is_alone())
            && !name.contains('/')
            && !is_own
            && near_role(name, &roots).is_none();
        (is_listed || is_galaxys).then(|| missing::MissingContent::by_name(name))
    };
    in_submodule().or_else(required).or_else(by_name)
}

fn near_role(name: &str, roots: &[PathBuf]) -> Option<String> {
    let present = roots.iter().flat_map(|root| files::list(root).unwrap_or_default());
    near_spelling(name, present.filter_map(|dir| Some(dir.file_name()?.to_str()?.to_owned())))
}

pub fn role_roots(beside: Option<&Path>, playbook_dir: &Path, config: &Config) -> Vec<PathBuf> {
    let mut roots = vec![playbook_dir.join("roles")];
    roots.extend(config.roles_path.iter().cloned());
    roots.extend(beside.map(PathBuf::from));
    roots.push(playbook_dir.into());
    roots
}

/// The file of `import_playbook`, which a collection may hold.
pub fn playbook(name: &str, playbook_dir: &Path, config: &Config) -> PathBuf {
    let of_collection = in_collection(playbook_dir, config, |it| it.playbook(name));
    of_collection.unwrap_or_else(|| tidy(playbook_dir.join(name)))
}

/// Without its `..`, unless a link makes that another file.
fn tidy(path: PathBuf) -> PathBuf {
    let mut short = PathBuf::new();
    for component in path.components().filter(|it| *it != Component::CurDir) {
        match (component, short.components().next_back()) {
            (Component::ParentDir, Some(Component::Normal(_))) => _ = short.pop(),
            _ => short.push(component),
        }
    }
    let differs = || files::real_path(&path).is_some_and(|real| files::real_path(&short) != Some(real));
    if short != path && differs() { path } else { short }
}

/// Beyond Ansible's search, the collections beside an imported playbook are found too.
fn in_collection<T>(
    playbook_dir: &Path,
    config: &Config,
    find: impl Fn(&Collections) -> Option<T>,
) -> Option<T> {
    find(&config.collections).or_else(|| find(&Collections::new([playbook_dir.join("collections")])))
}

/// The directories in which an include or import looks for its file, in order.
pub fn task_dirs(frame: &Frame, import: bool, playbook_dir: &Path) -> Vec<PathBuf> {
    let part = if frame.handlers { "handlers" } else { "tasks" };
    let role = frame.role().map(|it| it.role.dir.as_path());
    let home = role.map_or_else(|| playbook_dir.into(), |role| role.join(part));
    let beside_playbook = [playbook_dir.join(part), playbook_dir.into()];
    let of_role =
        role.map(|role| [&[home.clone(), role.join("tasks"), role.into()][..], &beside_playbook].concat());
    let mut dirs = of_role.clone().filter(|_| !import).unwrap_or_default();
    let mut nested = PathBuf::new();
    for inclusion in frame.inclusions.iter().rev() {
        nested = inclusion.written_dir.join(&nested);
        let dir = home.join(&nested);
        match frame.role() {
            Some(role) if role.role.real_dir == nested => break,
            Some(_) => dirs.extend([dir.join(part), dir].into_iter().chain(beside_playbook.clone())),
            None => dirs.extend([dir, home.clone()]),
        }
    }
    dirs.extend(of_role.unwrap_or_else(|| vec![home]));
    dirs
}

pub fn task_file(name: &str, frame: &Frame, import: bool, playbook_dir: &Path) -> Result<PathBuf> {
    let dirs = task_dirs(frame, import, playbook_dir);
    dirs.iter().map(|dir| tidy(dir.join(name))).find(|path| files::is_file(path)).ok_or_else(|| {
        let expected = dirs.first().map_or_else(|| name.into(), |dir| dir.join(name));
        Diagnostic::error(Code::MissingFile, format!("{} does not exist", expected.display())).into()
    })
}

/// An expression that stands for a part of a name which is not known.
pub const HOLE: &str = "{{}}";

/// What a template could expand to, if each expression in it stands for any text.
pub fn wildcard(template: &str) -> glob::Pattern {
    let first = ["{{", "{%"].iter().filter_map(|open| template.find(open)).min();
    let last = ["}}", "%}"].iter().filter_map(|close| template.rfind(close)).max();
    let pattern = match first.zip(last) {
        Some((first, last)) => {
            format!(
                "{}*{}",
                glob::Pattern::escape(&template[..first]),
                glob::Pattern::escape(&template[last + 2..])
            )
        }
        None => glob::Pattern::escape(template),
    };
    glob::Pattern::new(&pattern).unwrap_or_default()
}

/// The entries of `dirs` that `template` could name, relative to their directory.
pub fn candidates(template: &str, dirs: &[PathBuf]) -> indexmap::IndexMap<String, PathBuf> {
    let literal = &template[..template.find('{').unwrap_or(template.len())];
    let folder = &literal[..literal.rfind('/').map_or(0, |at| at + 1)];
    let pattern = wildcard(template);
    let mut found = indexmap::IndexMap::new();
    for path in dirs.iter().flat_map(|dir| files::list(&dir.join(folder)).unwrap_or_default()) {
        let name = format!("{folder}{}", path.file_name().unwrap_or_default().to_string_lossy());
        if pattern.matches(&name) {
            found.entry(name).or_insert(path);
        }
    }
    found
}
