//! Imports run one way: down the table in the book's architecture page.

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
        if ["lib", "main"].contains(&module) || file.to_str().unwrap().ends_with("tests.rs") {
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
