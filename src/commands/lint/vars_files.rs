//! Files in `group_vars` and `host_vars` that Ansible reads for nobody.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::diagnostic::source::SourceFile;
use crate::diagnostic::{Diagnostic, Rule, near_spelling};
use crate::input::files;
use crate::input::loader::Loader;
use crate::input::sealed::SOPS_EXTENSIONS;
use crate::limits;
use crate::project::Options;
use crate::value::Result;
use crate::vars::VarStore;

pub fn check(var_store: &VarStore, options: &Options) -> Result<Vec<Diagnostic>> {
    let inventory = var_store.inventory();
    let sources: BTreeSet<_> = inventory.hosts().filter_map(|host| inventory.host_source(host)).collect();
    let beside =
        sources.into_iter().filter(|it| files::is_file(it)).chain(options.playbooks.iter().map(|it| &**it));
    let dirs = beside.filter_map(Path::parent).chain(options.inventories.iter().map(|it| &**it));
    let dirs: BTreeSet<_> = dirs.filter(|dir| files::is_dir(dir)).map(files::absolute).collect();
    let groups: Vec<_> = inventory.groups().map(|name| &**name).collect();
    let hosts: Vec<_> =
        inventory.hosts().map(|host| &**inventory.host_name(host)).chain(["localhost"]).collect();

    let (mut findings, mut nearby) = (Vec::new(), None);
    for (kind, names) in [("group", groups), ("host", hosts)] {
        let names = BTreeSet::from_iter(names);
        for dir in dirs.iter().map(|dir| dir.join(format!("{kind}_vars"))).filter(|dir| files::is_dir(dir)) {
            for path in files::list(&dir)? {
                let mut is_expected = |name: &str| {
                    inventory.is_open || may_be_meant(name, nearby.get_or_insert_with(|| nearby_text(&dirs)))
                };
                let fault = fault(&path, kind, &names, var_store.loader(), &mut is_expected)?;
                findings.extend(fault.map(|(problem, help)| {
                    let shown = files::relative(&path);
                    let finding = Rule::UnreadVarsFile.finding(format!("{} {problem}", shown.display()));
                    finding.at(&SourceFile::new(shown, "").whole()).help(help)
                }));
            }
        }
    }
    Ok(findings)
}

/// The problem and its remedy.
fn fault(
    path: &Path,
    kind: &str,
    names: &BTreeSet<&str>,
    loader: &Loader,
    is_expected: &mut dyn FnMut(&str) -> bool,
) -> Result<Option<(String, String)>> {
    let (dir, file) = (path.parent().unwrap_or(path), path.file_name().unwrap_or_default().to_string_lossy());
    let stem = file.rsplit_once('.').map_or(&*file, |(stem, _)| stem);
    let has_extension = loader.vars_file_names(stem).any(|name| name == file);
    let name = if has_extension && !names.contains(&*file) { stem } else { &file };
    let is_companion =
        ["md", "rst", "sample", "example", "dist", "bak", "orig", "j2", "template", "tmpl", "license"]
            .iter()
            .any(|extension| path.extension().is_some_and(|it| it == *extension));
    let is_for_sops =
        SOPS_EXTENSIONS.iter().filter_map(|it| file.strip_suffix(it)).any(|it| names.contains(it));
    if is_for_sops
        || file.starts_with(['.', '_'])
        || file.ends_with('~')
        || file.starts_with("README")
        || is_companion
    {
        return Ok(None);
    }
    if names.contains(name) {
        let read = loader.vars_files(dir, name)?;
        let first =
            read.first().filter(|_| !read.iter().any(|it| it.starts_with(path)) && files::is_file(path));
        let shadowed = |first: &PathBuf| {
            let problem = format!("is not read, because {} is found first", files::relative(first).display());
            (problem, format!("keep the variables of `{name}` in one file, or in one directory"))
        };
        return Ok(first.map(shadowed));
    }
    if names.contains(stem) && files::is_file(path) {
        return Ok(Some((
            "is not read, because of its extension".into(),
            format!("rename it to {stem}.yml"),
        )));
    }
    let plain =
        |name: &str| name.split('.').next().unwrap_or_default().to_lowercase().replace(['-', '_'], "");
    let meant = names.iter().find(|other| plain(other) == plain(name));
    if meant.is_none() && is_expected(name) {
        return Ok(None);
    }
    let help = match meant.or_else(|| near_spelling(name, names)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("rename or remove it, or add the {kind} to the inventory"),
    };
    Ok(Some((format!("is read for nobody, because there is no {kind} `{name}`"), help)))
}

/// Another inventory may have the name, or a task may make it from facts that we do not have.
fn may_be_meant(name: &str, nearby: &str) -> bool {
    let is_word = |each: char| each.is_alphanumeric() || "_-.".contains(each);
    let stands_alone =
        |at: usize| !nearby[..at].ends_with(is_word) && !nearby[at + name.len()..].starts_with(is_word);
    nearby.match_indices(name).any(|(at, _)| stands_alone(at)) || nearby.contains("group_by:")
}

/// The playbooks and inventories in and just below `dirs`, as one text.
fn nearby_text(dirs: &BTreeSet<PathBuf>) -> String {
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_other = name.starts_with('.')
            || ["group_vars", "host_vars", "roles", "templates", "files"].contains(&&*name);
        entry.depth() == 0 || !(is_other || entry.path().join("manifest.json").exists())
    };
    let entries = dirs
        .iter()
        .flat_map(|dir| walkdir::WalkDir::new(dir).max_depth(3).into_iter().filter_entry(is_searched));
    let is_source = |path: &PathBuf| {
        path.extension().is_none_or(|it| ["yml", "yaml", "ini"].iter().any(|known| it == *known))
    };
    let paths = entries
        .flatten()
        .take(limits::LINTED_FILES)
        .map(walkdir::DirEntry::into_path)
        .filter(|it| it.is_file() && is_source(it));
    paths
        .filter_map(|path| files::read(&path).ok())
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned() + "\n")
        .collect()
}
