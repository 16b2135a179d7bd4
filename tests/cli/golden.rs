//! Each example renders to its tree under `tests/golden/`. To accept a change:
//! `noderender inventories/NAME/INVENTORY -o tests/golden/NAME`.

#[path = "../scenarios/examples.rs"]
mod examples;

use pretty_assertions::assert_eq;

use crate::support::{repository, tree};

#[test]
fn each_example_renders_to_its_golden_tree() {
    for example @ (name, _) in examples::EXAMPLES {
        let rendered = examples::rendered(example);
        let [found, golden] = [rendered.path("out"), repository("tests/golden").join(name)].map(|dir| {
            let mut files = tree(&dir);
            files.retain(|path, _| path != "deploy.yml" && !path.starts_with(".deploy/"));
            files
        });
        assert_eq!(Vec::from_iter(golden.keys()), Vec::from_iter(found.keys()), "the files of {name}");
        for (path, text) in &golden {
            assert_eq!(text, &found[path], "{name}/{path}");
        }
    }
}

#[test]
fn every_example_is_tested() {
    let directories =
        std::fs::read_dir(repository("inventories")).unwrap().map(|entry| entry.unwrap().path());
    for directory in directories.filter(|path| path.is_dir()) {
        assert!(
            examples::EXAMPLES.iter().any(|(name, _)| directory.ends_with(name)),
            "{}",
            directory.display()
        );
    }
}
