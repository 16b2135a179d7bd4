//! The tasks that are not evaluated are listed under `.review/`, and `check` compares the list.

use pretty_assertions::assert_eq;

use crate::support::Sandbox;

const CHECK: &str = "check hosts --playbook site.yml --golden golden --allow-unknown";

fn playbook(tasks: &str) -> String {
    let tasks: String = tasks.lines().map(|line| format!("    {line}\n")).collect();
    format!("- hosts: all\n  gather_facts: false\n  tasks:\n{tasks}")
}

/// A project on three hosts, with its golden tree.
#[track_caller]
fn project(tasks: &str) -> Sandbox {
    let sandbox = Sandbox::new(&[("hosts", "a\nb\nc\n"), ("site.yml", &playbook(tasks))]);
    sandbox.run(&format!("{CHECK} --update")).exits(0);
    sandbox
}

fn list(sandbox: &Sandbox) -> String {
    sandbox.read("golden/.review/tasks.yml")
}

#[test]
fn an_entry_holds_all_that_the_task_would_do() {
    let sandbox = project(
        r#"- name: Not listed
  ansible.builtin.shell: "make {{ target }}\nmake install\n"
  args: {chdir: /src, creates: "{{ omit }}"}
  vars: {target: all}
  become: yes
  become_user: builder
  environment: {CC: clang, HOST: "{{ target }}"}
  delegate_to: c
- {package: {state: present, name: "{{ item }}"}, loop: [vim, git], when: inventory_hostname == 'a'}
- {package: {name: skipped}, when: false}"#,
    );
    let expected = r#"---
hosts:
- "a"
- "b"
- "c"
tasks:
- shell:
    cmd: |
      make all
      make install
    chdir: /src
  become: true
  become_user: builder
  environment:
    CC: clang
    HOST: all
  delegate_to: c
---
hosts:
- "a"
tasks:
- package:
    name: git
    state: present
- package:
    name: vim
    state: present
"#;
    assert_eq!(list(&sandbox).split_once('\n').unwrap().1, expected);
}

#[test]
fn hosts_that_delegate_to_themselves_share_one_entry() {
    let sandbox = project("- {command: pull, delegate_to: \"{{ cache | default(inventory_hostname) }}\"}");
    assert!(list(&sandbox).ends_with("- \"c\"\ntasks:\n- command: pull\n"), "{}", list(&sandbox));
    sandbox.run(&format!("{CHECK} -e cache=a")).exits(1).prints("delegate_to: a");
}

#[test]
fn a_changed_value_is_shown_once_with_the_old_one() {
    let sandbox = project("- sysctl: {name: vm.swappiness, value: \"{{ swappiness | default(10) }}\"}");
    let outcome = sandbox.run(&format!("{CHECK} -e swappiness=60")).exits(1);
    let outcome = outcome.prints("3 hosts").prints("name: vm.swappiness").prints("-    value: 10");
    assert_eq!(outcome.stdout.matches("+    value: '60'").count(), 1, "{}", outcome.stdout);
    let json = sandbox.run(&format!("{CHECK} -e swappiness=60 --format json")).exits(1).json();
    assert_eq!(json["changes"][0]["kind"], "task");
    assert!(json["changes"][0].to_string().contains("value: '60'"));
}

#[test]
fn a_limit_compares_and_updates_only_its_hosts() {
    let sandbox = project("- package: {name: \"{{ editor | default('vi') }}\"}");
    sandbox.run(&format!("{CHECK} --limit b")).exits(0);
    sandbox.run(&format!("{CHECK} --limit b -e editor=nano")).exits(1).prints("name: nano");
    sandbox.run(&format!("{CHECK} --limit b -e editor=nano --update")).exits(0);
    sandbox.run(&format!("{CHECK} --limit a,c")).exits(0);
    sandbox.run(&format!("{CHECK} --limit b -e editor=nano")).exits(0);
}

#[test]
fn known_parts_of_unknown_arguments_conditions_and_loops_are_compared() {
    for task in [
        "- command: \"join {{ r.stdout }} {{ port }}\"",
        "- {command: join, when: r.stdout == port}",
        "- {command: join, environment: {TO: \"{{ r.stdout }}:{{ port }}\"}}",
        "- {command: \"open {{ item }}\", loop: \"{{ r.stdout_lines + [port] }}\"}",
        "- {package: {name: \"a{{ port }}\"}, args: \"{{ r.stdout | from_json }}\"}",
        "- {include_tasks: more.yml, when: r.stdout == port}",
        "- {include_role: {name: more}, when: r.rc == 0}",
        "- {include_vars: vars.yml, when: r.rc == 0}\n- command: \"join {{ address }}\"",
        "- {set_fact: {\"{{ r.stdout }}\": 1}}\n- command: \"join {{ given }}\"\n  vars: {given: \"{{ port }}\"}",
    ] {
        let sandbox = Sandbox::new(&[
            ("hosts", "a\n"),
            ("site.yml", &playbook(&format!("- {{command: hostname, register: r}}\n{task}"))),
            ("more.yml", "- command: join\n"),
            ("vars.yml", "address: \"h:{{ port }}\"\n"),
            ("roles/more/tasks/main.yml", "- command: \"join {{ port }}\"\n"),
        ]);
        sandbox.run(&format!("{CHECK} -e port=6443 --update")).exits(0);
        assert!(list(&sandbox).contains("6443") && list(&sandbox).contains("r."), "{}", list(&sandbox));
        sandbox.run(&format!("{CHECK} -e port=7443")).exits(1).prints("7443");
    }
}

#[test]
fn moving_and_renaming_tasks_changes_nothing() {
    let site = |first: &str, second: &str, name: &str| {
        let handlers =
            format!("  handlers:\n    - {{name: {name}, service: {{name: ntpd, state: restarted}}}}\n");
        playbook(&format!("{first}\n{second}").replace("NAME", name)) + &handlers
    };
    let notifies = "- {name: NAME, package: {name: ntp}, notify: NAME}";
    let block = "- block: [{command: try}, {name: NAME, command: then}]\n  rescue: [{command: repair}]";
    let sandbox = Sandbox::new(&[("hosts", "a\n"), ("site.yml", &site(notifies, block, "One"))]);
    sandbox.run(&format!("{CHECK} --update")).exits(0);
    for text in ["handler: true", "state: restarted", "command: repair"] {
        assert!(list(&sandbox).contains(text), "{}", list(&sandbox));
    }
    sandbox.write("site.yml", site("- include_tasks: moved.yml", notifies, "Two"));
    sandbox.write("moved.yml", block.replace("NAME", "Two"));
    sandbox.run(CHECK).exits(0);
}

#[test]
fn tasks_after_an_uncertain_end_have_the_opposite_condition() {
    let sandbox =
        project("- {command: probe, register: r}\n- {meta: end_host, when: r.rc == 7}\n- command: later");
    assert!(list(&sandbox).contains("- command: later\n  when: not (r.rc == 7)\n"), "{}", list(&sandbox));
}

#[test]
fn the_list_holds_no_secret_and_no_path_of_the_checkout() {
    let sandbox = project(
        r#"- {command: login hunter2-first, no_log: true, environment: {PIN: hunter2-second}}
- user: {name: app, password: hunter2-third}
- command: "curl https://app:hunter2-fourth@example.com/"
- command: "setup --key={{ api_token }}"
  vars: {api_token: hunter2-fifth}
- script: "{{ playbook_dir }}/setup.sh""#,
    );
    let list = list(&sandbox);
    assert!(
        !list.contains("hunter2") && !list.contains(sandbox.path("").to_str().unwrap().trim_end_matches('/')),
        "{list}"
    );
    assert!(list.contains("name: app") && list.contains("/setup.sh") && list.contains("no_log"), "{list}");
}

#[test]
fn an_undefined_variable_in_a_listed_task_still_fails() {
    let sandbox = project("- package: {name: vi}");
    sandbox.write("site.yml", playbook("- package: {name: \"{{ editr }}\"}"));
    sandbox.run(&format!("{CHECK} --update")).exits(1).says("`editr` is undefined");
}

#[test]
fn a_fact_that_feeds_on_itself_stays_short_and_still_shows_a_change() {
    let sandbox = project(
        r#"- {command: mount, register: r}
- set_fact: {mounts: "{{ r.stdout | from_json }}"}
- set_fact: {mounts: "{{ mounts | combine({item: mounts[item] + [option | default('nodev')]}) }}"}
  loop: "{{ range(30) | list }}"
  when: mounts[item] is defined
- {mount: {path: /tmp, opts: "{{ mounts[0] }}"}, when: mounts | length > 0}"#,
    );
    assert!(list(&sandbox).len() < 40_000, "{}", list(&sandbox).len());
    sandbox.run(&format!("{CHECK} -e option=noexec")).exits(1).prints("noexec");
}
