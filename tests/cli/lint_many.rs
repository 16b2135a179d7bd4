//! `lint` in a project of many playbooks, and the false alarms that real ones have shown.

use pretty_assertions::assert_eq;

use crate::support::Sandbox;

const PLAY: &str = "- hosts: all\n  gather_facts: false\n";

/// `files` come on top of two hosts and `each: ['*.yaml']`.
fn project(files: &[(&str, &str)]) -> Sandbox {
    let settings = ("noderender.yml", "inventory: hosts\nallow-unknown: true\neach: ['*.yaml']\n");
    Sandbox::new(&[&[("hosts", "[web]\na\nb\n"), settings], files].concat())
}

fn play(body: &str) -> String {
    format!("{PLAY}  {body}\n")
}

fn rules(project: &Sandbox, more: &str) -> Vec<String> {
    let report = project.run(&format!("lint --format json {more}")).json();
    let findings = report["findings"].as_array().unwrap_or_else(|| panic!("{report}"));
    findings.iter().map(|it| it["code"].as_str().unwrap().into()).collect()
}

#[test]
fn a_fault_in_a_shared_role_is_one_finding_and_is_accepted_once() {
    let (shared, own) = (play("roles: [app]"), play("tasks: [{copy: {dest: /b, content: b, mode: 644}}]"));
    let project = project(&[
        ("one.yaml", &shared),
        ("two.yaml", &shared),
        ("roles/app/defaults/main.yml", "fancy: false\n"),
        ("roles/app/tasks/main.yml", "- {copy: {dest: /etc/a.json, content: '[1,'}, when: fancy}\n"),
    ]);
    project.run("lint").exits(1).prints("add: --scenario one -e '{\"fancy\": true}'").prints("1 finding");
    project.run("lint --accept").exits(0);
    project.run("lint --scenario two").exits(0).prints("(1 accepted)");

    project.write("three.yaml", &own);
    assert_eq!(rules(&project, ""), ["decimal-mode"]);
    project.run("lint --scenario three --accept").exits(0);
    project.run("lint").exits(0).prints("(2 accepted)");
}

#[test]
fn a_playbook_that_does_not_render_fails_lint_and_hides_no_other_finding() {
    let (broken, other) =
        (play("tasks: [{debug: {msg: '{{ 1 / 0 }}'}}]"), play("tasks: [{ping: , notify: x}]"));
    let project = project(&[("one.yaml", &broken), ("two.yaml", &other)]);
    project.run("lint --accept").exits(1).says("division by zero").says("unanswered-notify");
    project.run("lint --scenario two").exits(1).prints("unanswered-notify");
}

#[test]
fn a_value_that_wins_in_another_playbook_is_no_finding() {
    let task = "tasks: [{copy: {dest: /a, content: '{{ port }}'}}]";
    let project = project(&[
        ("one.yaml", &play(&format!("vars: {{port: x}}\n  {task}"))),
        ("group_vars/web.yml", "port: y\n"),
    ]);
    assert_eq!(rules(&project, ""), ["never-wins"]);
    project.write("two.yaml", play(task));
    project.run("lint").exits(0);
    project.run("lint --scenario one").exits(0);
}

#[test]
fn what_is_not_installed_or_not_loaded_excuses_what_it_may_explain() {
    let reads = play("tasks: [{copy: {dest: /a, content: '{{ config_file }}'}}]");
    let project = project(&[
        ("one.yaml", &reads),
        ("group_vars/web.yml", "config_file: a\nconfig_files: []\n"),
        ("group_vars/web.sops.yaml", "a: b\n"),
        ("group_vars/model_x.yml", "a: b\n"),
    ]);
    assert_eq!(rules(&project, ""), ["misspelt-variable", "unread-vars-file"]);
    project.write("two.yaml", play("collections: [some.where]\n  roles: [far]"));
    assert_eq!(rules(&project, ""), ["unread-vars-file"]);
    project.write("keyed.yml", "plugin: constructed\nkeyed_groups: [{key: model, prefix: model}]\n");
    project.run("lint -i hosts -i keyed.yml").exits(0);
}

#[test]
fn what_only_a_made_up_or_unknown_value_breaks_is_no_finding() {
    for (vars, task) in [
        ("ports: {only: 1}", "copy: {dest: /a, content: '{{ ports[inventory_hostname] }}'}"),
        ("domain: (required)", "shell: cat /live/{{ domain }}/key"),
        (
            "gates: [A=on]",
            r#"copy: {dest: /a.yml, content: "{{ gates | join('\n') | replace('=', ': ') }}"}"#,
        ),
        (
            "a: b",
            r#"copy: {dest: /etc/systemd/system/a.service, content: "[Service]\nEnvironment=\"A=\\\n{% for it in ansible_dns.search %}{{ it }}{% endfor %} \\\n\"\n"}"#,
        ),
    ] {
        let play = format!("- hosts: all\n  tasks:\n    - {task}\n");
        let project =
            project(&[("hosts", "[web]\nonly\n"), ("one.yaml", &play), ("group_vars/web.yml", vars)]);
        assert_eq!(rules(&project, ""), [""; 0], "{task}");
    }
}

#[test]
fn a_sealed_vault_does_not_make_another_hosts_variables_a_clock() {
    let project = project(&[
        ("one.yaml", &play("tasks: [{copy: {dest: /a, content: \"{{ hostvars['a'].address }}\"}}]")),
        ("group_vars/web/main.yml", "address: 192.0.2.1\n"),
        ("group_vars/web/vault.yml", "$ANSIBLE_VAULT;1.1;AES256\n3030\n"),
    ]);
    project.run("lint --sealed-vaults").exits(0);
}

#[test]
fn a_file_of_variables_that_is_not_included_is_one_cause() {
    let tasks = "- {include_vars: audit.yml, when: setup}\n- {command: '{{ tool }}', when: audit}\n\
        - {command: '{{ report }}', when: audit}\n";
    let project = project(&[
        ("one.yaml", &play("roles: [app]")),
        ("roles/app/defaults/main.yml", "audit: false\nsetup: false\n"),
        ("roles/app/vars/audit.yml", "tool: a\nreport: b\n"),
        ("roles/app/tasks/main.yml", tasks),
    ]);
    assert_eq!(rules(&project, ""), ["undefined-name"]);
}

#[test]
fn a_role_that_defines_little_of_what_it_reads_takes_that_from_its_user() {
    let project =
        project(&[("one.yaml", &play("roles: [app]")), ("roles/app/defaults/main.yml", "fancy: false\n")]);
    project.write("roles/app/tasks/main.yml", "- {command: '{{ api_url }}', when: fancy}\n");
    assert_eq!(rules(&project, ""), ["undefined-name"]);
    project
        .write("roles/app/tasks/main.yml", "- {command: '{{ api_url }} {{ vip }} {{ mtu }}', when: fancy}\n");
    project.run("lint").exits(0);
}

#[test]
fn a_name_that_is_passed_to_a_task_which_sets_it_is_defined() {
    let tasks = "tasks: [{set_fact: {'{{ into }}': 1}, vars: {into: last_answer}}, {command: '{{ last_answer }}', when: no}]";
    project(&[("one.yaml", &play(tasks))]).run("lint").exits(0);
}

#[test]
fn a_name_that_many_undecided_tasks_lack_is_one_finding_and_no_warning() {
    let task = "{command: 'echo {{ nowhere }}', when: probe.rc == 0}, ";
    let project = project(&[(
        "one.yaml",
        &play(&format!("tasks: [{{command: a, register: probe}}, {}]", task.repeat(12))),
    )]);
    project.run("lint").exits(1).prints("1 finding").never_shows("undefined-variable");
    project.run("check --update --golden golden").exits(0).says("2 more `undefined-variable` warnings");
    let all = project.run("check --golden golden --format json").exits(0).stdout;
    assert_eq!(all.matches("\"undefined-variable\"").count(), 12);
}

#[test]
fn a_role_that_several_playbooks_lack_is_one_finding() {
    let lacks = play("tasks: [{include_role: {name: gone}, when: false}]");
    assert_eq!(rules(&project(&[("one.yaml", &lacks), ("two.yaml", &lacks)]), ""), ["missing-source"]);
}

#[test]
fn a_file_that_a_task_fetches_or_may_do_without_is_not_missing() {
    let found = |tasks: &str| {
        let site = play(&format!("tasks: [{{block: [{tasks}], when: false}}]"));
        rules(&project(&[("one.yaml", &site)]), "--explore 0")
    };
    let sends = "{copy: {src: files/app.cfg, dest: /etc/app.cfg}}";
    assert_eq!(found(sends), ["missing-source"]);
    assert!(
        found(&format!("{{fetch: {{src: /etc/app.cfg, dest: files/, flat: true}}}}, {sends}")).is_empty()
    );
    assert!(found("{include_vars: own.yml, failed_when: false}").is_empty());
}

#[test]
fn one_bad_value_that_several_tasks_use_alike_is_one_finding() {
    let task = "{command: \"echo {{ release is version('2', '>') }}\", when: probe.rc == 0}, ";
    let body =
        format!("vars: {{release: ''}}\n  tasks: [{{command: a, register: probe}}, {}]", task.repeat(2));
    assert_eq!(rules(&project(&[("one.yaml", &play(&body))]), "--explore 0"), ["failing-task"]);
}

#[test]
fn an_undecided_branch_joins_no_lines() {
    let site = play("tasks: [{command: a, register: probe}, {template: {src: a.j2, dest: /etc/a}}]");
    let template = "{% if probe.rc %}\nuser = a\n{% endif %}\nadmin = b\n";
    assert!(rules(&project(&[("one.yaml", &site), ("a.j2", template)]), "").is_empty());
}

#[test]
fn a_secret_or_a_variable_of_awx_needs_no_definition() {
    let found = |name: &str| {
        let site = play(&format!("tasks: [{{command: 'echo {{{{ {name} }}}}', when: false}}]"));
        rules(&project(&[("one.yaml", &site)]), "--explore 0")
    };
    assert_eq!(found("colour"), ["undefined-name"]);
    assert!(["db_password", "vault_s3", "awx_job_id"].into_iter().flat_map(found).next().is_none());
}
