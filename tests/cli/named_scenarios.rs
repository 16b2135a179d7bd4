//! The scenarios of `noderender.yml`.

use pretty_assertions::assert_eq;

use crate::support::Sandbox;

const SETTINGS: &str = "\
playbook: site.yml
extra-vars: port=80 zone=east
golden: golden
scenarios:
  production: {inventory: 'p1,p2'}
  staging:
    inventory: s1,
    extra-vars: port=8080
    golden: staged
";
const SITE: &str = "\
- hosts: all
  gather_facts: false
  tasks: [{copy: {dest: /etc/app, content: \"{{ zone }}:{{ port }}\\n\"}}]
";

fn project() -> Sandbox {
    Sandbox::new(&[("noderender.yml", SETTINGS), ("site.yml", SITE)])
}

#[test]
fn check_runs_each_scenario_against_its_own_golden_tree() {
    let project = project();
    project.run("check --update").exits(0);
    assert_eq!(project.read("golden/production/p1/etc/app"), "east:80\n");
    assert_eq!(project.read("staged/s1/etc/app"), "east:8080\n");
    project.run("check").exits(0).prints("Scenario production").prints("Scenario staging");

    project.write("noderender.yml", SETTINGS.replace("port=80 ", "port=81 "));
    project.run("check --scenario staging").exits(0).never_shows("production");
    let document = project.run("check --format json").exits(1).json();
    assert_eq!(document["scenarios"]["production"]["differing"], 2);
    assert_eq!(document["scenarios"]["staging"]["status"], 0);
    assert_eq!(project.run("check --scenario production --format json").json()["scenario"], "production");
}

#[test]
fn a_scenario_that_fails_does_not_hide_the_next() {
    let project = project();
    project.write("noderender.yml", SETTINGS.replace("port=80 ", ""));
    project.run("check --update").exits(1).says("`port` is undefined").prints("Updated staged");
    project.run("lint").exits(1).says("`port` is undefined").prints("No findings");
}

#[test]
fn a_command_that_works_on_one_scenario_asks_which() {
    let project = project();
    project.run("-o out").exits(2).says("production, staging");
    project.run("check --golden other").exits(2).says("--scenario");
    project.run("-o out --scenario stagin").exits(1).says("did you mean `staging`?");
    project.run("-o out --scenario staging -e zone=west").exits(0);
    assert_eq!(project.read("out/s1/etc/app"), "west:8080\n");
}

#[test]
fn a_faulty_scenario_is_refused_with_its_line() {
    for (text, said) in [
        ("  ../up: {}", "unusable name"),
        ("  test: {golden: staged}", "shares its golden tree with `staging`"),
        ("  test: {scenarios: {a: {}}}", "scenarios of its own"),
        ("  test: {playbok: a.yml}", "did you mean `playbook`?"),
    ] {
        let project = Sandbox::new(&[("noderender.yml", &format!("{SETTINGS}{text}\n"))]);
        project.run("check").exits(1).says("noderender.yml:10:").says(said);
    }
}

#[test]
fn the_rust_api_starts_from_a_scenario() {
    let project = project();
    let renderer = |scenario| noderender::Renderer::from_config(project.path("noderender.yml"), scenario);
    let rendering = renderer(Some("staging")).unwrap().render().unwrap();
    assert_eq!(rendering.read("s1", "/etc/app").unwrap(), b"east:8080\n");
    assert!(renderer(None).is_err_and(|error| error.to_string().contains("scenarios")));
}
