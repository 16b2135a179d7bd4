//! Each host's run is kept under `.review/`, and `check` compares it.

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, repository};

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
fn a_step_holds_all_that_the_task_would_do() {
    let sandbox = project(
        r#"- name: Build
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
play: null
hosts: a, b, c
steps:
  - name: Build
    shell:
      cmd: |-
        make all
        make install
      chdir: /src
    become: true
    become_user: builder
    delegate_to: c
    environment:
      CC: clang
      HOST: all
  - package:
      name: vim
    hosts: a
  - package:
      name: git
    hosts: a
"#;
    assert_eq!(list(&sandbox).split_once('\n').unwrap().1, expected);
}

#[test]
fn hosts_that_delegate_to_themselves_share_one_entry() {
    let sandbox = project("- {command: pull, delegate_to: \"{{ cache | default(inventory_hostname) }}\"}");
    assert!(list(&sandbox).ends_with("a, b, c\nsteps:\n  - command: pull\n"), "{}", list(&sandbox));
    sandbox.run(&format!("{CHECK} -e cache=a")).exits(1).prints("delegate_to: a");
}

#[test]
fn a_changed_value_is_shown_once_with_the_old_one() {
    let sandbox = project("- sysctl: {name: vm.swappiness, value: \"{{ swappiness | default(10) }}\"}");
    let outcome = sandbox.run(&format!("{CHECK} -e swappiness=60")).exits(1);
    let outcome = outcome.prints("3 hosts").prints("name: vm.swappiness").prints("-    value: 10");
    assert_eq!(outcome.stdout.matches("+    value: 60").count(), 1, "{}", outcome.stdout);
    let json = sandbox.run(&format!("{CHECK} -e swappiness=60 --format json")).exits(1).json();
    assert_eq!(json["changes"][0]["kind"], "task");
    assert!(json["changes"][0].to_string().contains("value: 60"));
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
fn renaming_tasks_and_moving_them_to_another_file_changes_nothing() {
    let site = |first: &str, second: &str, name: &str| {
        let handlers =
            format!("  handlers:\n    - {{name: {name}, service: {{name: ntpd, state: restarted}}}}\n");
        playbook(&format!("{first}\n{second}").replace("NAME", name)) + &handlers
    };
    let notifies = "- {name: NAME, package: {name: ntp}, notify: NAME}";
    let block = "- block: [{command: try}, {name: NAME, command: then}]\n  rescue: [{command: repair}]";
    let sandbox = Sandbox::new(&[("hosts", "a\n"), ("site.yml", &site(notifies, block, "One"))]);
    sandbox.run(&format!("{CHECK} --update")).exits(0);
    for text in ["handler: One", "state: restarted", "command: repair"] {
        assert!(list(&sandbox).contains(text), "{}", list(&sandbox));
    }
    sandbox.write("site.yml", site(notifies, "- include_tasks: moved.yml", "Two"));
    sandbox.write("moved.yml", block.replace("NAME", "Two"));
    sandbox.run(CHECK).exits(0);
}

#[test]
fn tasks_after_an_uncertain_end_have_the_opposite_condition() {
    let sandbox =
        project("- {command: probe, register: r}\n- {meta: end_host, when: r.rc == 7}\n- command: later");
    assert!(list(&sandbox).contains("- command: later\n    when: not (r.rc == 7)\n"), "{}", list(&sandbox));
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

#[test]
fn what_many_steps_have_in_common_stands_once_and_changes_once() {
    let tasks: String =
        (0..20).map(|it| format!("    - {{command: step {it}, become: {}}}\n", it % 7 > 0)).collect();
    let site = format!(
        "- hosts: all\n  serial: 2\n  environment: {{PROXY: \"{{{{ proxy | default('old') }}}}\"}}\n  tasks:\n{tasks}"
    );
    let sandbox = Sandbox::new(&[("hosts", "web[1:9]\n"), ("site.yml", &site)]);
    sandbox.run(&format!("{CHECK} --update")).exits(0);
    for text in ["PROXY", "web9", "step 19"] {
        assert_eq!(list(&sandbox).matches(text).count(), 1, "{}", list(&sandbox));
    }
    let outcome =
        sandbox.run(&format!("{CHECK} -e proxy=new")).exits(1).prints("keywords of 20 steps on 9 hosts");
    assert_eq!(outcome.stdout.matches("PROXY: new").count(), 1, "{}", outcome.stdout);
}

#[test]
fn a_long_condition_stands_once() {
    let when = "when: r.stdout in range(last | default(200)) | list";
    let sandbox = project(&format!(
        "- {{command: probe, register: r}}\n- {{command: a, {when}}}\n- command: b\n- {{command: c, {when}}}"
    ));
    assert_eq!(list(&sandbox).matches("199").count(), 1, "{}", list(&sandbox));
    sandbox.run(CHECK).exits(0);
    sandbox.run(&format!("{CHECK} -e '{{last: 201}}'")).exits(1).prints("200,");
}

#[test]
fn a_moved_step_shows_as_a_move() {
    let sandbox = project("- {name: Back up, command: backup}\n- command: stop\n- command: migrate");
    sandbox.write(
        "site.yml",
        playbook("- command: stop\n- command: migrate\n- {name: Back up, command: backup}"),
    );
    sandbox
        .run(CHECK)
        .exits(1)
        .prints("moved task command \"Back up\" on 3 hosts")
        .prints("+# after command migrate");
    let json = sandbox.run(&format!("{CHECK} --format json")).exits(1).json();
    assert_eq!(
        (json["changes"].as_array().unwrap().len(), &json["changes"][0]["change"]),
        (1, &"moved".into())
    );
}

#[test]
fn a_changed_script_guard_order_or_serial_fails() {
    let tasks = "- {command: show-role, register: role}\n- assert: {that: role.stdout == 'replica'}\n- script: prepare.sh\n\
                 - command: backup-data\n- command: wipe-data";
    let site = playbook(tasks).replace("  tasks:", "  serial: 1\n  tasks:");
    let sandbox =
        Sandbox::new(&[("hosts", "a\n"), ("site.yml", &site), ("files/prepare.sh", "echo ready\n")]);
    sandbox.run(&format!("{CHECK} --update")).exits(0);
    sandbox.run(CHECK).exits(0).prints("Taken to pass: 1 assert that only a host can decide");
    for (old, new) in
        [("serial: 1", "serial: 0"), ("- assert", "#"), ("- script", "- command: wipe-data\n    - script")]
    {
        sandbox.write("site.yml", site.replace(old, new));
        sandbox.run(CHECK).exits(1).prints("golden differs");
    }
    sandbox.write("site.yml", &site);
    sandbox.write("files/prepare.sh", "wipe-data\n");
    sandbox.run(CHECK).exits(1).prints("prepare.sh: sha256:");
}

#[test]
fn the_summary_names_each_handler_that_a_change_sets_off() {
    let site = playbook(
        "- {copy: {dest: /etc/a, content: \"{{ mtu | default(1) }}\"}, notify: bounce}\n- {package: {name: b}, notify: other}",
    ) + "  handlers:\n    - {name: drop the link, command: ip link delete tun9, listen: bounce, notify: start afresh}\n\
           \x20   - {name: start afresh, reboot: {}}\n    - {name: other, command: unrelated}\n";
    let sandbox = Sandbox::new(&[("hosts", "a\n"), ("site.yml", &site)]);
    sandbox.run(&format!("{CHECK} --update")).exits(0);
    for format in ["human", "markdown", "json"] {
        let outcome = sandbox.run(&format!("{CHECK} -e mtu=2 --format {format}")).exits(1);
        let outcome = outcome.prints("ip link delete tun9").prints("start afresh").never_shows("unrelated");
        assert!(!outcome.stdout.contains("**Restarts** | none"), "{}", outcome.stdout);
    }
}

#[test]
fn a_changed_edit_shows_its_arguments() {
    let sandbox = project("- lineinfile: {path: /etc/a, regexp: \"{{ pattern | default('^a') }}\", line: a}");
    sandbox
        .run(&format!("{CHECK} -e pattern=^b"))
        .exits(1)
        .prints("-    regexp: ^a")
        .prints("+    regexp: ^b")
        .never_shows("edit-");
}

/// Each of these directories was written once, and is never written again.
#[test]
fn stored_trees_pass_and_a_changed_task_or_draft_fails_against_them() {
    for stored in ["tests/review-format-1-spelling", "tests/review-format-2"] {
        let sandbox = Sandbox::new(&[]);
        sandbox.copy(&repository(stored), "");
        let (check, site) = (format!("{CHECK} --assume debian-12"), sandbox.read("site.yml"));
        sandbox.run(&check).exits(0);
        for (old, new) in [
            ("pkg=shop", "pkg=shop2"),
            ("port: 6443", "port: 7443"),
            ("not (probe.rc == 1)", "probe.rc == 1"),
            ("probe.rc == 2 or", "probe.rc == 2 and"),
            ("become_user: shop", "become_user: other"),
            ("LANG: C", "LANG: de"),
            ("state: restarted", "state: reloaded"),
            ("- command: last", "- debug:"),
            ("- command: last", "- command: last\n    - command: new"),
        ] {
            assert!(site.contains(old), "{old}");
            sandbox.write("site.yml", site.replace(old, new));
            sandbox.run(&check).exits(1).prints("golden differs");
        }
    }
}

#[test]
fn a_limited_update_keeps_the_task_list_of_format_1_for_the_other_hosts() {
    let sandbox = Sandbox::new(&[]);
    sandbox.copy(&repository("tests/review-format-1"), "");
    sandbox.run("hosts site.yml --allow-unknown -o golden --limit b").exits(0);
    sandbox.run(CHECK).exits(0).prints("Not compared: the order of tasks");
    sandbox.run(&format!("{CHECK} -e port=1")).exits(1).prints("changed task sysctl");
    sandbox.run(&format!("{CHECK} --update")).exits(0);
    sandbox.run(CHECK).exits(0).never_shows("Not compared");
}

#[test]
fn a_stored_step_with_an_unknown_password_passes() {
    let playbook = "- hosts: all
  gather_facts: false
  tasks:
    - {command: make-password, register: made}
    - user: {name: app, password: '{{ made.stdout }}'}
";
    let sandbox = Sandbox::new(&[("hosts", "web1\n"), ("site.yml", playbook)]);
    let check = "check hosts site.yml --allow-unknown --golden golden";
    sandbox.run(&format!("{check} --update")).exits(0);
    sandbox.run(check).exits(0);
    sandbox.write("site.yml", playbook.replace("made.stdout", "made.stderr"));
    sandbox.run(check).exits(1).prints("made.stderr");
}

#[test]
fn a_secret_that_holds_the_place_of_the_checkout_passes_in_another_clone() {
    let playbook = "- hosts: all
  gather_facts: false
  vars: {secret: '{{ inventory_dir | dirname }}/secret'}
  tasks:
    - {command: 'load {{ inventory_dir }}/keys', no_log: true}
    - {command: list, register: listed}
    - copy: {dest: /etc/a, content: '{{ [secret, listed.stdout] | join }}'}
";
    let sandbox = Sandbox::new(&[("one/inventory/hosts", "web1\n"), ("one/plays/site.yml", playbook)]);
    let check = |dir| {
        format!("check {dir}/inventory/hosts {dir}/plays/site.yml --allow-unknown --golden {dir}/golden")
    };
    sandbox.run(&format!("{} --update", check("one"))).exits(0);
    std::fs::rename(sandbox.path("one"), sandbox.path("other")).unwrap();
    sandbox.run(&check("other")).exits(0);
    sandbox.write("other/plays/site.yml", playbook.replace("/keys", "/all"));
    sandbox.run(&check("other")).exits(1);
}
