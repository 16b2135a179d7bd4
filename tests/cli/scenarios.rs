//! The built-in playbook's scenarios, read back by sh. The consumer tests repeat them with systemd.

#[path = "../scenarios/run.rs"]
mod run;

use std::path::Path;

use run::Environment;

fn read(file: &Path) -> Environment {
    if file.extension().is_none_or(|extension| extension != "conf") {
        return run::sourced("/bin/sh", file);
    }
    let text = std::fs::read_to_string(file).unwrap();
    let words = text.lines().filter_map(|line| shlex::split(line.strip_prefix("Environment=")?)).flatten();
    words
        .filter_map(|word| word.split_once('=').map(|(name, value)| (name.into(), value.replace("%%", "%"))))
        .collect()
}

#[test]
fn the_reported_bugs_stay_fixed() {
    run::all("reports.yml", read);
}

#[test]
fn each_openshift_release_gets_its_files() {
    run::all("openshift.yml", read);
}

#[test]
fn kubespray_gets_its_files() {
    run::all("kubespray.yml", read);
}

#[test]
fn settings_are_checked_and_encoded() {
    run::all("settings.yml", read);
}

#[test]
fn each_installer_is_followed_or_a_warning_is_given() {
    run::all("installers.yml", read);
}
