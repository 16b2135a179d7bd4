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
