//! Adds `noderender.yml`, a golden tree and a workflow to an Ansible project, and touches nothing else.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::workflow::{with_plugins, workflow};
use super::{Choice, Given, Started, create, fault, quoted, refuse_existing, survey, write_golden};
use crate::input::ansible_cfg::Config;
use crate::input::ansible_version::AnsibleVersion;
use crate::input::files;
use crate::plugins::Python;
use crate::profiles::assumed;
use crate::project::settings::{FILE_NAME, environment_in};
use crate::project::{Failure, Options, Run, Sources};
use crate::value::Result;

/// Lists in messages are cut to this length.
const NAMED: usize = 6;
/// The default, the last with the older templating, and the oldest.
const GUESSED_RELEASES: [&str; 3] = ["2.19", "2.18", "2.14"];

pub fn adopt(dir: &Path, playbooks: Vec<PathBuf>, given: Given) -> Result<Started, Failure> {
    let (settings, (workflow_path, mut workflow)) = (dir.join(FILE_NAME), workflow(dir, false));
    let golden_name = if dir.join("golden").exists() { "noderender-golden" } else { "golden" };
    let golden = dir.join(golden_name);
    let help = "the project is set up already; `noderender check --update` rewrites its golden tree";
    refuse_existing([&settings, &workflow_path, &golden].into_iter(), help)?;

    let (playbook, why_playbook) = choose_playbook(dir, &playbooks)?;
    let (versions, why_version) =
        given.ansible_version.map_or_else(installed_ansible, |given| (vec![given], None));
    let mut options = Options {
        inventories: given.inventories,
        playbooks: vec![playbook.clone()],
        ansible_version: Some(versions[0]),
        extra_vars: given.extra_vars,
        vault_password_files: given.vault_password_files,
        allow_unknown: true,
        python: if given.plugins { Python::OfAnsible } else { Python::Never },
        environment: environment_in(dir),
        ..Options::default()
    };
    let why_inventory =
        if options.inventories.is_empty() { choose_inventory(dir, &mut options)? } else { None };
    let why_assumed = given.assume.is_none().then(|| "a guess; `noderender assume` lists the others".into());
    let presets: Vec<_> = given
        .assume
        .map_or_else(|| survey::presets(dir).into_iter().map(Into::into).collect(), |it| vec![it]);
    let first_run = render_as_any(&mut options, &presets, &versions, &golden);
    let ansible_version = options.behaviours().version;
    if given.plugins {
        workflow = with_plugins(&workflow, ansible_version);
    }

    let within = |path: &PathBuf| from_project(dir, path);
    let at_file = |text: &String| {
        text.strip_prefix('@').map_or(text.clone(), |path| format!("@{}", within(&path.into())))
    };
    let preset = |choice: &PathBuf| {
        if assumed::is_preset(choice) { choice.display().to_string() } else { within(choice) }
    };
    let choices = [
        ("inventory", options.inventories.iter().map(within).collect(), why_inventory),
        ("playbook", vec![within(&playbook)], why_playbook),
        ("extra-vars", options.extra_vars.iter().map(at_file).collect(), None),
        ("vault-password-file", options.vault_password_files.iter().map(within).collect(), None),
        ("ansible-version", vec![ansible_version.to_string()], why_version),
        ("assume", Vec::from_iter(options.assume.as_ref().map(preset)), why_assumed),
    ];
    let choices = choices.map(|(key, values, reason)| Choice { key, values, reason });
    let choices: Vec<_> = choices.into_iter().filter(|choice| !choice.values.is_empty()).collect();
    create(&settings, &settings_text(&choices, golden_name))?;
    create(&workflow_path, &workflow)?;
    let created = [settings, workflow_path].into_iter().chain(first_run.is_ok().then(|| golden.join("")));
    Ok(Started {
        created: created.collect(),
        runs_plugins: given.plugins,
        choices,
        first_run: Some(first_run),
    })
}

fn choose_playbook(dir: &Path, found: &[PathBuf]) -> Result<(PathBuf, Option<String>)> {
    match found {
        [] => {
            Err(fault(format!("found no playbook in {}", dir.display()))
                .help("name one with `--playbook FILE`"))
        }
        [first, others @ ..] if others.is_empty() || survey::is_main_playbook(first) => {
            Ok((first.clone(), left_out(dir, others)))
        }
        _ => Err(fault(format!("cannot tell which is the main playbook: {}", listed(dir, found)))
            .help("name it with `--playbook FILE`")),
    }
}

/// Takes the likeliest one that can be read and has a host.
fn choose_inventory(dir: &Path, options: &mut Options) -> Result<Option<String>, Failure> {
    let (mut usable, mut unreadable) = (Vec::<PathBuf>::new(), None);
    for path in survey::inventories(dir, &Config::load(&options.environment, options.behaviours())?) {
        if usable.iter().any(|earlier| files::absolute(&path).starts_with(files::absolute(earlier))) {
            continue;
        }
        match Sources::load(&Options { inventories: vec![path.clone()], ..options.clone() }, false) {
            Ok(sources) => usable.extend(sources.inventory.hosts().next().map(|_| path)),
            Err(failure) => unreadable = unreadable.or(Some(failure)),
        }
    }
    let Some((first, others)) = usable.split_first() else {
        let none = fault(format!("found no inventory with hosts in {}", dir.display()));
        let none = Failure::from(none.help("name one with `-i FILE`, or list hosts as in `-i web1,web2`"));
        let mut failure = unreadable.unwrap_or_default();
        failure.diagnostics.extend(none.diagnostics);
        return Err(failure);
    };
    options.inventories = vec![first.clone()];
    Ok(left_out(dir, others))
}

/// Playbooks often insist on one kind of system or one release of Ansible. If none will do, the likeliest one's
/// faults are shown.
fn render_as_any(
    options: &mut Options,
    presets: &[PathBuf],
    versions: &[AnsibleVersion],
    golden: &Path,
) -> Result<Run, Failure> {
    let mut first = None;
    for (version, preset) in
        versions.iter().flat_map(|version| presets.iter().map(move |preset| (version, preset)))
    {
        (options.ansible_version, options.assume) = (Some(*version), Some(preset.clone()));
        match write_golden(options, golden) {
            Err(failure) if !failure.io => drop(first.get_or_insert(failure)),
            outcome => return outcome,
        }
    }
    (options.ansible_version, options.assume) = (versions.first().copied(), presets.first().cloned());
    Err(first.unwrap_or_default())
}

/// The releases to try, and why.
fn installed_ansible() -> (Vec<AnsibleVersion>, Option<String>) {
    // Away from the project, so that none of its settings or plugins are loaded.
    let asked =
        Command::new("ansible-playbook").arg("--version").current_dir("/").stdin(Stdio::null()).output();
    let text = asked.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let number = text.split_whitespace().find(|word| word.starts_with("2.")).unwrap_or_default();
    let release = number.split('.').take(2).collect::<Vec<_>>().join(".");
    let guesses = || GUESSED_RELEASES.iter().filter_map(|it| it.parse().ok()).collect();
    let (versions, reason) = match release.parse() {
        Ok(version) => (vec![version], "the one that is installed".into()),
        Err(_) if release.is_empty() => (guesses(), "a guess, as no Ansible was found".into()),
        Err(_) => (guesses(), format!("a guess, as the installed {release} is not supported")),
    };
    (versions, Some(reason))
}

fn settings_text(choices: &[Choice], golden: &str) -> String {
    let mut text = String::from("# The usual arguments, so that `noderender check` needs none.\n");
    for Choice { key, values, reason } in choices {
        text += &match &values[..] {
            [one] => format!("{key}: {}", quoted(one)),
            several => format!("{key}: {}", serde_json::Value::from(several)),
        };
        text += &reason
            .as_ref()
            .map_or("\n".into(), |reason| format!("  # {}\n", reason.replace(['\n', '\r'], " ")));
    }
    text + &format!("allow-unknown: true\ngolden: {golden}\nredact: true\n")
}

/// A path as `noderender.yml` must give it. A list of hosts stays as it is.
fn from_project(dir: &Path, path: &Path) -> String {
    if !path.exists() && path.to_string_lossy().contains(',') {
        return path.to_string_lossy().into();
    }
    let (dir, path) = (files::absolute(dir), files::absolute(path));
    let upwards =
        dir.ancestors().enumerate().find_map(|(up, above)| Some((up, path.strip_prefix(above).ok()?)));
    upwards.map_or_else(String::new, |(up, rest)| format!("{}{}", "../".repeat(up), rest.display()))
}

fn left_out(dir: &Path, others: &[PathBuf]) -> Option<String> {
    (!others.is_empty()).then(|| format!("not checked: {}", listed(dir, others)))
}

fn listed(dir: &Path, paths: &[PathBuf]) -> String {
    let names: Vec<_> = paths.iter().take(NAMED).map(|path| from_project(dir, path)).collect();
    let more = paths.len().saturating_sub(NAMED);
    names.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}
