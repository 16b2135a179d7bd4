//! The one table of modules. A module that it lacks needs a live host, and its files are guessed.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::support::module::{Module, ModuleKind};
use super::support::parameters::Parameters;
use super::support::writes::guessed;
use crate::diagnostic::near_spelling;
use crate::value::{Error, Result};

static EVALUATED: &[Module] = &[
    // On a host's tree.
    super::assemble::MODULE,
    super::blockinfile::MODULE,
    super::copy::MODULE,
    super::file::MODULE,
    super::ini_file::MODULE,
    super::lineinfile::MODULE,
    super::replace::MODULE,
    super::slurp::MODULE,
    super::stat::MODULE,
    super::template::MODULE,
    // They steer the run.
    Module::new("add_host", ModuleKind::AddHost),
    Module::new("assert", ModuleKind::Assert).expands_itself(&["that"]),
    Module::new("debug", ModuleKind::Debug),
    Module::new("fail", ModuleKind::Fail),
    Module::new("gather_facts", ModuleKind::GatherFacts),
    Module::new("ansible.utils.update_fact", ModuleKind::UpdateFact),
    Module::new("group_by", ModuleKind::GroupBy),
    Module::new("import_role", ModuleKind::Import),
    Module::new("import_tasks", ModuleKind::Import),
    Module::new("include", ModuleKind::IncludeTasks),
    Module::new("include_role", ModuleKind::IncludeRole).expands_itself(&["apply"]),
    Module::new("include_tasks", ModuleKind::IncludeTasks).expands_itself(&["apply"]),
    Module::new("include_vars", ModuleKind::IncludeVars),
    Module::new("meta", ModuleKind::Meta),
    Module::new("set_fact", ModuleKind::SetFact),
    Module::new("setup", ModuleKind::GatherFacts),
    Module::new("validate_argument_spec", ModuleKind::ValidateArguments),
];

static UNLISTED: Module = Module::remote("").writes(guessed);
/// By Ansible's convention, a name that ends in `_info` or `_facts` belongs to a module that only asks.
static UNLISTED_INFO: Module = Module::remote("").read_only();
static UNLISTED_FACTS: Module = Module { sets_unnamed_facts: true, ..Module::remote("").read_only() };

fn listed() -> impl Iterator<Item = &'static Module> {
    fn all() -> impl Iterator<Item = &'static Module> {
        EVALUATED.iter().chain(super::unrun::MODULES.into_iter().flatten())
    }
    static PARAMETERS: LazyLock<Vec<Parameters>> =
        LazyLock::new(|| all().map(|it| Parameters::parse(it.written_parameters)).collect());
    static PARSED: LazyLock<Vec<Module>> = LazyLock::new(|| {
        all()
            .zip(&*PARAMETERS)
            .map(|(module, parsed)| Module { parameters: Some(parsed), ..*module })
            .collect()
    });
    PARSED.iter()
}

/// The name without the prefix of Ansible's own collections.
pub fn short_name(module: &str) -> &str {
    // Our own task stands for an import.
    if module == "noderender.files.tasks" {
        return "import_tasks";
    }
    module
        .strip_prefix("ansible.builtin.")
        .or_else(|| module.strip_prefix("ansible.legacy."))
        .unwrap_or(module)
}

/// A module's name without its collection.
pub fn last_word(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// The module of this short or qualified name.
pub fn module_named(name: &str) -> &'static Module {
    static BY_NAME: LazyLock<HashMap<&str, &Module>> = LazyLock::new(|| {
        let names = |module: &'static Module| {
            module.other_names.iter().chain([&module.name, &module.full_name]).map(move |it| (*it, module))
        };
        listed().flat_map(names).collect()
    });
    match BY_NAME.get(short_name(name)) {
        Some(module) => module,
        None if name.ends_with("_facts") => &UNLISTED_FACTS,
        None if name.ends_with("_info") => &UNLISTED_INFO,
        None => &UNLISTED,
    }
}

/// The same for all the names of one module.
pub fn canonical_name(name: &str) -> &str {
    Some(module_named(name).name).filter(|it| !it.is_empty()).unwrap_or(short_name(name))
}

/// We cannot know which modules are installed, but a typo in one that we evaluate must not pass for one of them.
pub fn module_kind(name: &str) -> Result<ModuleKind> {
    let (kind, last) = (module_named(name).kind, last_word(name));
    if kind != ModuleKind::Remote || !module_named(last).name.is_empty() && module_named(last).kind == kind {
        return Ok(kind);
    }
    let is_builtin = last == name || near_spelling(name, [format!("ansible.builtin.{last}")]).is_some();
    let mut evaluated = EVALUATED.iter().filter(|it| it.kind != ModuleKind::UpdateFact);
    match evaluated.find(|it| strsim::osa_distance(last, it.name) <= 1) {
        Some(near) if is_builtin || near.full_name != near.name => {
            Err(Error::new(format!("there is no module named `{name}`"))
                .help(format!("did you mean `{}`?", near.name)))
        }
        _ => Ok(kind),
    }
}
