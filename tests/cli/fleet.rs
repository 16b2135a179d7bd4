//! A small project of a user's own, which the tests of `check`, `diff` and reporting change.

use crate::support::Sandbox;

pub const PLAYBOOK: &str = "\
- hosts: all
  gather_facts: false
  tasks:
    - template: {src: app.j2, dest: /etc/app.conf, mode: '{{ mode | default(\"0640\") }}'}
      notify: restart app
    - lineinfile: {path: /etc/sysconfig/agent, regexp: '^LEVEL=', line: 'LEVEL={{ agent_level | default(1) }}', create: true}
      notify: restart agent
    - file: {path: /var/lib/app, state: directory, mode: '0750'}
  handlers:
    - {name: restart app, service: {name: app, state: restarted}}
    - {name: restart agent, service: {name: agent, state: restarted}}
";

const TEMPLATE: &str = "\
name={{ inventory_hostname }}
level={{ level | default(1) }}
options=--node={{ inventory_hostname }} --v={{ verbosity | default(2) }}
peers={{ groups.all | join(',') }}
login={{ word | default('nobody') }}
";

/// Vault values under the name `word`, and their plain text. The password is in the file `pw`.
pub const FIRST_SECRET: (&str, &str) = (include_str!("vault/first.yml"), "first-hunter2");
pub const SECOND_SECRET: (&str, &str) = (include_str!("vault/second.yml"), "second-hunter3");

/// Hosts `node001` and up, with a golden tree.
pub fn fleet(hosts: usize) -> Sandbox {
    let settings = "inventory: hosts.ini\nplaybook: site.yml\ngolden: golden\nvault-password-file: pw\n";
    let sandbox = Sandbox::new(&[
        ("hosts.ini", &format!("[nodes]\nnode[001:{hosts:03}]\n")),
        ("site.yml", PLAYBOOK),
        ("templates/app.j2", TEMPLATE),
        ("noderender.yml", settings),
        ("pw", "pw\n"),
    ]);
    sandbox.run("check --update").exits(0);
    sandbox
}

#[test]
fn a_loop_over_peers_that_looks_back_is_run_by_each_host() {
    let playbook = "[{hosts: all, gather_facts: false, tasks: [{template: {src: t.j2, dest: /f}}]}]";
    let text = "{% for h in groups.all %}{% if h != inventory_hostname %}\
                {{ h }}{{ '!' if loop.changed(h[0]) }} {% endif %}{% endfor %}";
    let project = Sandbox::new(&[("hosts", "a[1:6]\nb[1:6]"), ("site.yml", playbook), ("t.j2", text)]);
    project.run("hosts site.yml -o out").exits(0);
    assert_eq!(project.read("out/b1/f"), "a1! a2 a3 a4 a5 a6 b2! b3 b4 b5 b6 ");
}

#[test]
fn lint_names_the_hosts_that_follow_another() {
    let playbook = "[{hosts: all, gather_facts: false, tasks: [{copy: {dest: /f, content: \"x=1\\n\"}},\
                    {lineinfile: {path: /f, regexp: '^x=1', line: x=2}}, {copy: {dest: /f, content: y}},\
                    {copy: {dest: /g, content: '{{ nope }}'}}]}]";
    let found = |hosts| {
        let project = Sandbox::new(&[("hosts", hosts), ("site.yml", playbook)]);
        project.run("lint hosts site.yml --format json").exits(1).stdout
    };
    let (alone, together) = (found("one"), found("one\ntwo\nthree"));
    let count = |text: &str, host: &str| text.matches(&format!("\"{host}\"")).count();
    assert!(count(&alone, "one") >= 2, "{alone}");
    assert_eq!(count(&together, "three"), count(&alone, "one"), "{together}");
}
