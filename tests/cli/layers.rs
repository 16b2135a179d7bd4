//! Imports run one way: down the table in the book's architecture page.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::support::repository;

#[test]
fn a_module_imports_only_those_listed_below_it() {
    let page = fs::read_to_string(repository("book/src/architecture.md")).unwrap();
    let table = page.split("\n## ").find(|section| section.starts_with("Modules")).unwrap();
    let first_cells = table.lines().filter_map(|row| row.strip_prefix("| `")?.split('|').next());
    let order: Vec<_> = first_cells.flat_map(|cell| cell.split(['`', ',', ' '])).collect();
    let rank = |module: &str| order.iter().position(|name| *name == module);

    let source = repository("src");
    let files = walkdir::WalkDir::new(&source).into_iter().map(|entry| entry.unwrap().into_path());
    for file in files.filter(|path| path.extension().is_some_and(|it| it == "rs")) {
        let top = file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap();
        let module = top.trim_end_matches(".rs");
        if ["build", "lib", "main"].contains(&module) || file.to_str().unwrap().ends_with("tests.rs") {
            continue;
        }
        let own = rank(module).unwrap_or_else(|| panic!("architecture.md lacks `{module}`"));
        let text = fs::read_to_string(&file).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for path in code.split("crate::").skip(1) {
            let words = |text| str::split(text, |it: char| !it.is_alphanumeric() && it != '_');
            let imported: Vec<_> = match path.strip_prefix('{') {
                Some(group) => words(group.split(';').next().unwrap()).filter(|it| !it.is_empty()).collect(),
                None => words(path).take(1).collect(),
            };
            for other in imported {
                assert!(rank(other).is_none_or(|it| it >= own), "{} imports `{other}`", file.display());
            }
        }
    }
}

#[test]
fn the_files_of_run_import_each_other_in_no_circle() {
    assert_no_circle("run", usize::MAX, ("run::task", "run::worker::effect"));
}

#[test]
fn the_parts_of_output_import_each_other_in_no_circle() {
    assert_no_circle("output", 2, ("output::write", "output::layout"));
}

/// Modules that share the first `depth` parts of their names count as one. `known` is an import that must be found.
fn assert_no_circle(top: &str, depth: usize, known: (&str, &str)) {
    let source = repository("src");
    let files = walkdir::WalkDir::new(source.join(top)).into_iter().map(|entry| entry.unwrap().into_path());
    let modules: BTreeMap<String, String> = files
        .filter(|path| path.extension().is_some_and(|it| it == "rs"))
        .map(|path| {
            let name = path.strip_prefix(&source).unwrap().with_extension("");
            let name = name.to_str().unwrap().trim_end_matches("/mod").replace('/', "::");
            (name, fs::read_to_string(&path).unwrap())
        })
        .collect();
    let part = |name: &str| name.split("::").take(depth).collect::<Vec<_>>().join("::");
    let mut imports = BTreeMap::<_, BTreeSet<_>>::new();
    for name in modules.keys() {
        let others =
            imported_by(name, &modules).into_iter().map(|it| part(&it)).filter(|it| *it != part(name));
        imports.entry(part(name)).or_default().extend(others);
    }
    assert!(imports[known.0].contains(known.1), "imports are no longer found");

    // What remains after peeling off the files that import none of the rest is in a circle, or leads to one.
    while let Some(leaf) =
        imports.iter().find(|(_, imported)| imported.is_empty()).map(|(name, _)| name.clone())
    {
        imports.remove(&leaf);
        imports.values_mut().for_each(|imported| _ = imported.remove(&leaf));
    }
    assert!(imports.is_empty(), "{imports:#?}");
}

/// The other `modules` that the code of `name` has a path into.
fn imported_by(name: &str, modules: &BTreeMap<String, String>) -> BTreeSet<String> {
    let code = modules[name].split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join(" ");
    let words = code.split(|it: char| !it.is_alphanumeric() && !matches!(it, '_' | ':'));
    let resolve = |path: &str| {
        let mut module: Vec<_> = name.split("::").collect();
        for (index, part) in path.split("::").enumerate() {
            match part {
                "crate" => module.clear(),
                "super" => _ = module.pop(),
                _ if modules.contains_key(&[&module[..], &[part]].concat().join("::")) => module.push(part),
                _ if index == 0 => return None,
                _ => break,
            }
        }
        Some(module.join("::")).filter(|it| it != name && modules.contains_key(it))
    };
    words.filter(|word| word.contains("::")).filter_map(resolve).collect()
}

#[test]
fn the_library_of_filters_imports_nothing_of_its_caller() {
    let source = repository("src");
    let files =
        walkdir::WalkDir::new(source.join("jinja")).into_iter().map(|entry| entry.unwrap().into_path());
    let named = |path: std::path::PathBuf| {
        let name = path.strip_prefix(&source).unwrap().with_extension("");
        (
            name.to_str().unwrap().trim_end_matches("/mod").replace('/', "::"),
            fs::read_to_string(&path).unwrap(),
        )
    };
    let modules: BTreeMap<_, _> = files.filter(|path| path.is_file()).map(named).collect();
    let is_library = |name: &String| name.starts_with("jinja::library");
    assert!(
        imported_by("jinja::interpreter::calls", &modules).iter().any(is_library),
        "imports are no longer found"
    );
    for name in modules.keys().filter(|name| is_library(name)) {
        let imported = imported_by(name, &modules);
        assert!(imported.iter().all(is_library), "{name} imports {imported:?}");
    }
}
