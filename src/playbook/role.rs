//! A role's directory, and the entries that name a role.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::keywords::{Owner, collections};
use super::{Catalog, Keywords, invalid, key, mapping, sequence, unknown_keyword};
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::Span;
use crate::input::ansible_version::Behaviours;
use crate::input::files;
use crate::value::Result;

const META: &[&str] = &["allow_duplicates", "argument_specs", "dependencies", "galaxy_info"];

/// An entry of a play's `roles` or of a role's `dependencies`.
#[derive(Clone, Debug)]
pub struct RoleEntry {
    pub name: Arc<Node>,
    pub keywords: Keywords,
    /// Every key that is not a keyword.
    pub parameters: Vars,
}

impl RoleEntry {
    pub(super) fn parse(node: &Arc<Node>, behaviours: Behaviours) -> Result<Self> {
        let mut role =
            Self { name: node.clone(), keywords: Keywords::default(), parameters: Vars::default() };
        let Some(entries) = node.as_map() else { return Ok(role) };
        for entry in entries {
            if key(entry) != "role" && !role.keywords.take(entry, Owner::Role, behaviours)? {
                role.parameters.insert(entry.key.expose_text()?, entry.value.clone());
            }
        }
        // A dependency may be written as in a Galaxy requirements file.
        let source = || {
            let source = node.get("src")?;
            let name =
                source.as_str()?.rsplit('/').next()?.trim_end_matches(".git").trim_end_matches(".tar.gz");
            Some(Node::computed(name, &source.span))
        };
        let name = node.get("role").or_else(|| node.get("name")).cloned().or_else(source);
        role.name = name.ok_or_else(|| invalid("this entry names no role", &node.span))?;
        Ok(role)
    }
}

/// The files that stand in for `main`: `tasks_from` and its like.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct EntryPoints {
    pub tasks: Option<Arc<str>>,
    pub handlers: Option<Arc<str>>,
    pub vars: Option<Arc<str>>,
    pub defaults: Option<Arc<str>>,
}

#[derive(Debug, Default)]
pub struct Role {
    pub dir: PathBuf,
    /// Absolute and without links: `role_path`.
    pub real_dir: PathBuf,
    pub defaults: Vars,
    pub vars: Vars,
    pub tasks: Option<PathBuf>,
    pub handlers: Option<PathBuf>,
    pub dependencies: Vec<RoleEntry>,
    pub allow_duplicates: bool,
    pub collections: Vec<Arc<str>>,
    /// The `options` of the entry point's argument specification.
    /// With the name of the task that validates them.
    pub arguments: Option<(String, Arc<Node>)>,
    /// The name of its first file of tasks, which is also that of their argument specification.
    pub entry_point: Arc<str>,
}

impl Role {
    /// `named` is the place that asked for the role.
    pub(super) fn read(dir: &Path, from: &EntryPoints, named: &Span, catalog: &Catalog) -> Result<Self> {
        let find = |part, name: &Option<Arc<str>>, many| {
            part_files(dir, part, name.as_deref(), many, named, catalog)
        };
        let variables = |part, name| -> Result<Vars> {
            let mut vars = Vars::default();
            for file in find(part, name, true)? {
                catalog.hash_behaviour.combine(&mut vars, &catalog.loader.vars(&file)?);
            }
            Ok(vars)
        };
        let mut role = Self {
            dir: dir.into(),
            real_dir: files::real_path(dir).unwrap_or_else(|| files::absolute(dir)),
            defaults: variables("defaults", &from.defaults)?,
            vars: variables("vars", &from.vars)?,
            tasks: find("tasks", &from.tasks, false)?.pop(),
            handlers: find("handlers", &from.handlers, false)?.pop(),
            ..Self::default()
        };
        let meta = find("meta", &None, false)?.pop().map(|file| catalog.loader.data(&file)).transpose()?;
        if let Some(meta) = meta.as_ref().filter(|meta| !meta.is_null()) {
            role.take_meta(meta, catalog.behaviours)?;
        }
        let own_file = with_extension(&dir.join("meta"), "argument_specs");
        let specifications = own_file.map(|file| catalog.loader.data(&file)).transpose()?.or(meta);
        let entry_point = from.tasks.as_deref().unwrap_or("main");
        let specification = specifications.and_then(|it| it.get("argument_specs")?.get(entry_point).cloned());
        role.entry_point = entry_point.into();
        role.arguments = specification.and_then(|it| {
            let description = it.get("short_description").and_then(|text| text.as_str());
            let ending = description.map(|text| format!(" - {text}")).unwrap_or_default();
            Some((
                format!("Validating arguments against arg spec '{entry_point}'{ending}"),
                it.get("options")?.clone(),
            ))
        });
        Ok(role)
    }

    fn take_meta(&mut self, meta: &Node, behaviours: Behaviours) -> Result<()> {
        for entry in mapping(meta, "a role's `meta/main.yml`")? {
            match key(entry) {
                "dependencies" => {
                    let entries = sequence(&entry.value, "`dependencies`")?.iter();
                    self.dependencies =
                        entries.map(|it| RoleEntry::parse(it, behaviours)).collect::<Result<_>>()?;
                }
                "allow_duplicates" => self.allow_duplicates = entry.value.unexpanded().truthy()?,
                "collections" => self.collections = collections(&entry.value)?,
                name if META.contains(&name) || Owner::Play.keywords().any(|each| each == name) => {}
                _ => return Err(unknown_keyword(entry, "a role's metadata", META.iter().copied())),
            }
        }
        Ok(())
    }
}

fn with_extension(dir: &Path, name: &str) -> Option<PathBuf> {
    ["yml", "yaml", "json"].iter().map(|it| dir.join(format!("{name}.{it}"))).find(|it| files::is_file(it))
}

/// With `many`, a directory may stand for the file.
fn part_files(
    role: &Path,
    part: &str,
    name: Option<&str>,
    many: bool,
    named: &Span,
    catalog: &Catalog,
) -> Result<Vec<PathBuf>> {
    let dir = role.join(part);
    if !files::is_dir(&dir) {
        return Ok(Vec::new());
    }
    let stem = name.unwrap_or("main");
    let exact = dir.join(stem);
    if !files::absolute(&exact).starts_with(files::absolute(&dir)) {
        return Err(invalid(format!("`{stem}` is not inside the role's `{part}` directory"), named));
    }
    let exact_exists = files::is_file(&exact) || (many && files::is_dir(&exact));
    let found = match with_extension(&dir, stem) {
        Some(file) if name.is_none() || !exact_exists => vec![file],
        _ if exact_exists && files::is_dir(&exact) => catalog.loader.vars_files(&dir, stem)?,
        _ if exact_exists => vec![exact],
        _ if name.is_none() => Vec::new(),
        _ => return Err(invalid(format!("{} has no file `{part}/{stem}`", role.display()), named)),
    };
    Ok(found)
}
