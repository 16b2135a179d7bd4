//! Joins the command line with `noderender.yml`, and runs a command for each of its scenarios.

use std::path::PathBuf;

use clap::CommandFactory;

use super::args::Cli;
use super::common_args::Inputs;
use super::console::Console;
use super::{Outcome, Status, habits, usage};
use crate::diagnostic::near_spelling;
use crate::project::settings::{self, Settings};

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

/// Whether the command line leaves all of the project.
pub fn is_whole(sources: &[PathBuf], inputs: &Inputs) -> bool {
    inputs.scenario.is_none()
        && !sources.iter().any(|word| habits::is_playbook(word))
        && inputs.given.playbooks.is_none()
}

/// The settings of every scenario that the command line leaves, or the one set of a project without scenarios.
pub fn all(mut sources: Vec<PathBuf>, mut inputs: Inputs) -> Outcome<Vec<Settings>> {
    refuse_misspelt_command(&sources)?;
    if inputs.check {
        return Err(usage(
            "`--check` is not needed: noderender never changes a host",
            "leave it out to write the files to a directory, or run `noderender check` to compare them with a golden tree",
        ));
    }
    let given = &mut inputs.given;
    for playbook in sources.extract_if(.., |word| habits::is_playbook(word)) {
        given.playbooks.get_or_insert_default().push(playbook);
    }
    if !sources.is_empty() {
        given.inventories.get_or_insert_default().splice(0..0, sources);
    }
    let path = inputs.config.or_else(|| (!inputs.no_config).then(settings::find).flatten());
    let mut all = Settings::read(path.as_deref(), inputs.scenario.as_deref(), given)?;
    habits::ask_for_passwords(all.iter_mut().map(|settings| &mut settings.options))?;
    Ok(all)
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
