//! Joins the command line with `noderender.yml`, and runs a command for each of its scenarios.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::CommandFactory;

use super::args::Cli;
use super::common_args::Inputs;
use super::console::Console;
use super::{Outcome, Status, habits, usage};
use crate::diagnostic::near_spelling;
use crate::plugins::Python;
use crate::project::Options;
use crate::project::settings::{self, ProfileName, Settings, set};

/// For a command that works on one set of options.
pub fn one(sources: Vec<PathBuf>, inputs: Inputs, console: &mut Console) -> Outcome<Settings> {
    let [settings] = <[_; 1]>::try_from(all(sources, inputs)?).map_err(|several| {
        let names: Vec<_> = several.iter().map(Settings::name).collect();
        usage(
            "this command works on one scenario",
            &format!("add `--scenario` with one of {}", names.join(", ")),
        )
    })?;
    console.adopt(&settings);
    Ok(settings)
}

/// Runs `command` for each scenario. One that fails does not stop the others, and the worst status counts.
pub fn for_each(
    all: Vec<Settings>,
    console: &mut Console,
    mut command: impl FnMut(Settings, &mut Console) -> Outcome,
) -> Outcome {
    let (is_one, mut worst) = (all.len() == 1, Status::Done);
    for settings in all {
        console.adopt(&settings);
        if is_one {
            return command(settings, console);
        }
        console.start_scenario();
        let outcome = command(settings, console);
        worst = worst.max(console.finish_scenario(outcome));
    }
    Ok(worst)
}

/// The settings of every scenario that the command line leaves, or the one set of a project without scenarios.
pub fn all(mut sources: Vec<PathBuf>, mut inputs: Inputs) -> Outcome<Vec<Settings>> {
    refuse_misspelt_command(&sources)?;
    inputs.ansible.refuse_check_mode()?;
    inputs.playbook.extend(sources.extract_if(.., |word| habits::is_playbook(word)));
    sources.append(&mut inputs.inventory);
    inputs.inventory = sources;
    let path = inputs.config.clone().or_else(|| (!inputs.no_config).then(settings::find).flatten());
    let mut all = Settings::read(path.as_deref(), inputs.scenario.as_deref())?;
    all.iter_mut().for_each(|settings| apply(inputs.clone(), &mut settings.options));
    habits::ask_for_passwords(all.iter_mut().map(|settings| &mut settings.options))?;
    Ok(all)
}

/// An option on the command line replaces the file's, except that `-e` adds to it.
fn apply(inputs: Inputs, options: &mut Options) {
    set(&mut options.inventories, given(inputs.inventory));
    options.extra_vars.extend(inputs.extra_vars);
    set(&mut options.name, inputs.name);
    set(&mut options.limit, inputs.limit);
    set(&mut options.tags, given(inputs.tags));
    set(&mut options.skip_tags, given(inputs.skip_tags));
    set(&mut options.vault_password_files, given(inputs.vault_password_file));
    inputs.ansible.apply(options);
    set(&mut options.playbooks, given(inputs.playbook));
    set(&mut options.python, inputs.plugins.then(|| inputs.python.map_or(Python::OfAnsible, Python::At)));
    set(&mut options.profile, inputs.profile.map(ProfileName::profile));
    set(&mut options.templates, inputs.templates);
    set(&mut options.base, inputs.base);
    set(&mut options.ansible_version, inputs.ansible_version);
    options.legacy |= inputs.legacy;
    set(&mut options.assume, inputs.assume);
    set(&mut options.recording, inputs.recording);
    set(&mut options.facts, inputs.facts);
    set(&mut options.results, given(inputs.results));
    options.allow_unknown |= inputs.allow_unknown;
    set(&mut options.jobs, inputs.jobs.map(NonZeroUsize::get));
}

fn given<T>(values: Vec<T>) -> Option<Vec<T>> {
    Some(values).filter(|values| !values.is_empty())
}

/// `noderender chek hosts.ini` parses as a render of two inventories.
fn refuse_misspelt_command(sources: &[PathBuf]) -> Outcome<()> {
    let first_word = std::env::args_os().nth(1).map(PathBuf::from);
    let Some(word) = sources.first().filter(|it| Some(*it) == first_word.as_ref() && !it.exists()) else {
        return Ok(());
    };
    let (word, cli) = (word.to_string_lossy(), Cli::command());
    match near_spelling(&word, cli.get_subcommands().map(clap::Command::get_name)) {
        Some(command) => Err(usage(
            &format!("`{word}` is neither a command nor an inventory"),
            &format!("did you mean `{command}`?"),
        )),
        None => Ok(()),
    }
}
