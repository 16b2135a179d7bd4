//! `explain`: the winner, the beaten, the ingredients, and no secret.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::fleet::{FIRST_SECRET, SECOND_SECRET, fleet};
use crate::support::Sandbox;

fn each(list: &Value, pointer: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).unwrap().clone()).collect()
}

#[test]
fn play_and_role_variables_take_their_place_in_the_order() {
    let project = Sandbox::new(&[
        ("hosts.ini", "[web]\na port=2\nb zone=west\n"),
        ("roles/app/defaults/main.yml", "\nport: 1\n"),
        ("roles/app/tasks/main.yml", "- copy: {dest: /etc/a, content: 'at {{ port }}'}\n"),
        ("site.yml", "- hosts: a\n  roles: [app]\n  vars:\n    port: '{{ hostvars.b.zone }}'\n"),
    ]);
    let document =
        project.run("explain hosts.ini --playbook site.yml --host a port --format json").exits(0).json();
    assert_eq!(document["value"], "west");
    let definitions = &document["definitions"];
    assert_eq!(
        each(definitions, "/location/file"),
        json!(["site.yml", "hosts.ini", "roles/app/defaults/main.yml"])
    );
    assert_eq!(each(definitions, "/location/line"), json!([4, 2, 2]));
    assert_eq!(each(definitions, "/written"), json!(["{{ hostvars.b.zone }}", 2, 1]));
    assert_eq!(
        (&definitions[0]["level"], &definitions[2]["level"]),
        (&json!("play vars"), &json!("role defaults"))
    );
    assert_eq!(each(&document["built_from"], "/host"), json!(["b"]));
}

#[test]
fn each_entry_of_a_users_own_no_proxy_has_its_source() {
    let vars = "corp: [.corp, .lab]\nno_proxy: \"localhost,{{ corp | join(',') }}\"\n";
    let project = Sandbox::new(&[("hosts.ini", "a\n"), ("group_vars/all.yml", vars)]);
    let entries =
        &project.run("explain hosts.ini --host a no_proxy --format json").exits(0).json()["no_proxy"];
    assert_eq!(each(entries, "/entry"), json!(["localhost", ".corp", ".lab"]));
    assert_eq!(each(entries, "/location/line"), json!([2, 1, 1]));
}

#[test]
fn a_variable_that_fails_still_shows_where_it_is_set() {
    let project = Sandbox::new(&[("hosts.ini", "a url='{{ prot }}' port=1\n")]);
    project.run("explain hosts.ini --host a url").exits(1).prints("hosts.ini:1").says("did you mean `port`?");
    project.run("explain hosts.ini --host a nothing").exits(1).says("`nothing` is undefined");
}

#[test]
fn no_secret_is_shown_whether_it_wins_is_beaten_or_is_an_ingredient() {
    let project = fleet(1);
    let plain = "dsn: 'me/{{ word }}/{{ db_password }}'\ndb_password: hunter4\n";
    project.write("group_vars/all.yml", format!("{plain}{}", FIRST_SECRET.0));
    project.write("group_vars/nodes.yml", format!("db_password: hunter5\n{}", SECOND_SECRET.0));
    for variable in ["word", "db_password", "dsn"] {
        for format in ["human", "json"] {
            let outcome = project.run(&format!("explain --host node001 {variable} --format {format}"));
            outcome.exits(0).prints("<redacted>").never_shows("hunter");
        }
    }
}
