//! `coverage`, and `explain` and `template` on a role's files.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::Sandbox;

const TASKS: &str = "\
- template: {src: app.j2, dest: /etc/app}
- lineinfile: {path: /etc/app, line: added, insertbefore: BOF}
- name: Only on masters
  command: elect
  when: \"'masters' in group_names\"
- include_tasks: \"{{ flavour }}.yml\"
";
const TEMPLATE: &str = "\
port={{ port }}
{% if 'masters' in group_names %}
lead
{% else %}
{% for peer in peers %}
peer {{ peer }} {{ password }}
{% endfor %}
{% endif %}
";

pub fn project() -> Sandbox {
    Sandbox::new(&[
        ("noderender.yml", "inventory: hosts\nplaybook: site.yml\n"),
        ("hosts", "[nodes]\nn1\nn2 port=81\n[masters]\n"),
        (
            "site.yml",
            "- {hosts: all, gather_facts: false, roles: [app]}\n- {hosts: masters, roles: [lead]}\n",
        ),
        (
            "roles/app/defaults/main.yml",
            "port: 80\npeers: [a, b]\nflavour: plain\npassword: hunter2hunter2\n",
        ),
        ("roles/app/tasks/main.yml", TASKS),
        ("roles/app/tasks/plain.yml", "- {package: {name: plain}}\n"),
        ("roles/app/tasks/fancy.yml", "- {template: {src: fancy.j2, dest: /etc/fancy}}\n"),
        ("roles/app/templates/app.j2", TEMPLATE),
        ("roles/app/templates/fancy.j2", "{% if port %}a{% endif %}\n"),
        ("roles/lead/tasks/main.yml", "- {command: lead}\n"),
    ])
}

#[test]
fn what_no_host_reached_is_listed_by_role() {
    let document = project().run("coverage --format json").exits(0).json();
    let places = |role: usize| -> Vec<_> {
        let unreached = document["roles"][role]["unreached"].as_array().unwrap().iter();
        unreached.map(|it| format!("{}:{}", it["file"].as_str().unwrap(), it["line"])).collect()
    };
    let in_app = ["tasks/fancy.yml:1", "tasks/main.yml:3", "templates/app.j2:3", "templates/fancy.j2:1"];
    assert_eq!(places(0), in_app.map(|place| format!("roles/app/{place}")));
    assert_eq!(places(1), ["roles/lead/tasks/main.yml:1"]);
    assert_eq!(document["roles"][0]["branches"], json!({"reached": 2, "all": 4}));
    assert_eq!(document["percent"], 50.0);
}

#[test]
fn scenarios_count_together_and_too_little_fails() {
    let project = project();
    project.run("coverage --fail-under 50").exits(0);
    project.run("coverage --fail-under 50.1").exits(1).says("under 50.1%").prints("Only on masters");
    project.write("masters", "[masters]\nm1 flavour=fancy\n");
    project.write(
        "noderender.yml",
        "playbook: site.yml\nfail-under: 100\nscenarios: {a: {inventory: hosts}, b: {inventory: masters}}\n",
    );
    project.run("coverage").exits(0).prints("100%");
    project.run("coverage --scenario b").exits(1);
}

#[test]
fn each_line_of_a_file_is_traced_through_later_edits() {
    let project = project();
    let document =
        project.run("explain --host n2 --file /etc/app --format json").exits(0).never_shows("hunter2").json();
    let line = |it: &serde_json::Value| {
        let set_at = it["variables"].as_array().unwrap().iter().filter(|it| !it["location"].is_null());
        let set_at: Vec<_> = set_at.map(|it| json!([it["variable"], it["location"]["file"]])).collect();
        json!([it["from"], it["location"]["line"], set_at])
    };
    let defaults = "roles/app/defaults/main.yml";
    let peer = json!(["template", 6, [["peers", defaults], ["password", defaults]]]);
    let expected = json!([["task", 2, []], ["template", 1, [["port", "hosts"]]], peer, peer]);
    assert_eq!(
        document["lines"].as_array().unwrap().iter().map(line).collect::<serde_json::Value>(),
        expected
    );
    project.run("explain --host n2 --file /etc/ap").exits(1).says("did you mean /etc/app?");
}

#[test]
fn a_roles_defaults_are_seen_when_it_is_asked_about() {
    let project = project();
    project.write("site.yml", "- {hosts: all, gather_facts: false, tasks: []}\n");
    project.run("explain --host n1 port").exits(1);
    project
        .run("explain --host n2 --role app port")
        .exits(0)
        .prints("= 81")
        .prints("beaten roles/app/defaults/main.yml:1");
    project.run("template --host n1 roles/app/templates/app.j2").exits(0).prints("port=80\n");
    project.run("template --host n1 --role app --expr peers").exits(0).prints("['a', 'b']");
}
