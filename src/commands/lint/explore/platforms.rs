//! The other systems and releases of Ansible that a project says it runs on.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::trial::{Basis, Knob, Trial};
use crate::commands::lint::reading::Source;
use crate::commands::lint::reading::test::{Operand, Test};
use crate::input::ansible_version::AnsibleVersion;
use crate::input::files;
use crate::project::system_names::NamedSystem;
use crate::project::{Options, role_systems};

pub fn trials(source: &Source, options: &Options) -> Vec<Trial> {
    let dirs = source.written.roles.keys().map(|it| Some(&**it)).chain([None]);
    let systems: BTreeSet<_> = dirs.flat_map(|dir| named_by(source, dir)).collect();
    // Supplied facts would contradict another system's.
    let is_free = options.facts.is_none() && options.recording.is_none() && !options.playbooks.is_empty();
    let others = systems.into_iter().filter(|it| is_free && options.assume.as_deref() != Some(Path::new(it)));
    let release =
        newer_release(source, options).map(|it| Trial::of(Knob::Release, it.to_string(), Basis::Stated));
    others.map(|it| Trial::of(Knob::System, it, Basis::Stated)).chain(release).collect()
}

/// The presets that a role names, or else the playbooks: in `meta`, in conditions, or by its files of variables.
pub fn named_by(source: &Source, role: Option<&Path>) -> BTreeSet<&'static str> {
    let mut words: Vec<String> = Vec::new();
    for (_, snippets) in
        source.written.tasks.iter().zip(&source.of_tasks).filter(|(it, _)| it.within.role_dir() == role)
    {
        for atom in snippets.iter().flat_map(|it| it.whole.atoms()) {
            let Test::Equals(subject, Operand::Constant(value)) = atom else { continue };
            let fact = subject.keys.last().unwrap_or(&subject.name);
            let is_about_system = fact.ends_with("os_family") || fact.ends_with("distribution");
            words.extend(value.as_str().filter(|_| is_about_system).map(String::from));
        }
    }
    let vars_files = role.into_iter().flat_map(|dir| files::list(&dir.join("vars")).unwrap_or_default());
    words.extend(vars_files.filter_map(|it| Some(it.file_stem()?.to_str()?.to_owned())));
    let in_code = words.iter().filter_map(|it| NamedSystem::find_in(it)?.preset());
    in_code.chain(role.into_iter().flat_map(role_systems::of_role)).collect()
}

/// 2.19 is the release that refuses most of what earlier ones let pass.
fn newer_release(source: &Source, options: &Options) -> Option<AnsibleVersion> {
    static BOUND: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)^(?:requires_ansible: *["']?|ansible-core *)([<>=~!][^"'#;\n]*)"#)
            .expect("the pattern is a constant")
    });
    let (newer, behaviours) = (AnsibleVersion::default(), options.behaviours());
    let numbers = pep440_rs::Version::new(newer.numbers().map(u64::from));
    let texts = source.texts.named("meta/runtime.yml").chain(source.texts.named("requirements.txt"));
    let mut bounds =
        texts.filter_map(|text| BOUND.captures(text)?[1].trim().parse::<pep440_rs::VersionSpecifiers>().ok());
    let is_older = behaviours.version.numbers() < newer.numbers()
        && behaviours.version.numbers()[1] != newer.numbers()[1];
    (is_older && !behaviours.legacy && options.recording.is_none() && bounds.all(|it| it.contains(&numbers)))
        .then_some(newer)
}
