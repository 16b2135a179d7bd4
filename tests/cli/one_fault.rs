//! What cannot be done or known costs only its own files, and never passes for something known.

use pretty_assertions::assert_eq;

use crate::support::{Outcome, Sandbox};

const STRICT: &str = "h1, --playbook site.yml -o out";
const RENDER: &str = "h1, --playbook site.yml -o out --allow-unknown";

/// A play that gathers facts, registers a command as `r`, has `tasks`, and at last writes `/other`.
fn project(tasks: &str, files: &[(&str, &str)]) -> Sandbox {
    let tasks: String = tasks.lines().map(|line| format!("    {line}\n")).collect();
    let playbook = format!(
        "- hosts: all\n  tasks:\n    - {{command: hostname, register: r}}\n{tasks}    - copy: {{dest: /other, content: x}}\n"
    );
    Sandbox::new(&[&[("site.yml", &*playbook)], files].concat())
}

fn write(text: &str) -> String {
    format!("- copy: {{dest: /f, content: \"{text}\"}}")
}

/// Renders, and asserts that `/f` is undecided and `/other` is written.
#[track_caller]
fn costs_only_f(sandbox: &Sandbox) -> Outcome {
    let outcome = sandbox.run(&format!("{RENDER} --format json")).exits(0);
    assert!(
        outcome.json()["undecided"].as_array().unwrap().iter().any(|it| it["path"] == "/f"),
        "{}",
        outcome.stdout
    );
    assert!(!sandbox.path("out/h1/f").exists());
    assert_eq!(sandbox.read("out/h1/other"), "x");
    outcome
}

#[test]
fn one_run_lists_all_that_cannot_be_done() {
    let plugin =
        "class FilterModule:\n    def filters(self):\n        return {'one': str.upper, 'two': str.lower}\n";
    let tasks = format!(
        "- set_fact: {{never_read: \"{{{{ 'a' | one }}}}\"}}\n{}\n{}\n{}\n{}",
        write("kept {{ 'a' | two }}"),
        "- {file: {path: generated/clients, state: directory}, delegate_to: localhost}",
        "- {copy: {dest: /g, content: g}, async: 5}",
        "- command: \"{{ hostvars[inventory_hostname].discovered_interpreter_python }} -V\"",
    );
    let sandbox = project(&tasks, &[("filter_plugins/own.py", plugin)]);
    sandbox.run(STRICT).exits(1).says("error[unsupported]");
    costs_only_f(&sandbox);
    sandbox.run(RENDER).exits(0).says("'one'").says("'two'").says("`async`");
    assert!(!sandbox.path("out/h1/g").exists());
    assert!(sandbox.read("out/.review/drafts/h1/f").contains("kept "));
}

#[test]
fn an_undefined_variable_beside_what_cannot_be_done_still_fails() {
    let plugin = "class FilterModule:\n    def filters(self):\n        return {'one': str.upper}\n";
    for text in ["{{ 'a' | one }} {{ prot }}", "{{ prot }} {{ 'a' | one }}"] {
        let files = [("filter_plugins/own.py", plugin), ("f.j2", text)];
        for task in [write(text), "- template: {src: f.j2, dest: /f}".into()] {
            project(&task, &files).run(RENDER).exits(1).says("`prot` is undefined");
        }
    }
}

#[test]
fn a_handler_with_an_unknown_name_leaves_the_file_decided_and_its_restarts_not() {
    let site = "- hosts: all
  tasks:
    - copy: {dest: /f, content: x}
      notify: \"{{ 'apache2' if ansible_os_family == 'Debian' else 'httpd' }}\"
  handlers:
    - {name: apache2, service: {name: apache2, state: restarted}}
    - {name: httpd, service: {name: httpd, state: restarted}}
";
    let sandbox = Sandbox::new(&[("site.yml", site)]);
    sandbox.run(STRICT).exits(1).says("ansible_os_family");
    sandbox.run(RENDER).exits(0).prints("restarts");
    assert_eq!(sandbox.read("out/h1/f"), "x");
    assert!(!sandbox.read("out/manifest.json").contains("httpd"));
    assert!(sandbox.read("out/.review/tasks.yml").contains("name: httpd"));
}

#[test]
fn a_name_that_an_unknown_task_may_have_set_is_unknown() {
    let files = [
        ("vars/Debian.yml", "colour: red\n"),
        ("vars/os/RedHat.yml", "shade: dark\n"),
        ("env/a.yml", "tint: pale\n"),
    ];
    let per_os = "- include_vars: {file: \"{{ item }}\", name: per_os}
  with_first_found: [{files: [\"{{ ansible_facts.os_family }}.yml\"], skip: true}]
- {set_fact: {\"{{ item.key }}\": \"{{ item.value }}\"}, with_dict: \"{{ per_os }}\"}";
    let on_localhost =
        "- {copy: {dest: \"{{ playbook_dir }}/made.yml\", content: 'made: 1'}, delegate_to: localhost}";
    let has_each = "- {set_fact: {\"has_{{ item }}\": true}, loop: \"{{ r.stdout_lines }}\"}";
    for (tasks, unknown, untouched) in [
        (has_each, "has_blue", Some("blue")),
        (&format!("- set_fact: {{has_blue: false}}\n{has_each}"), "has_blue", None),
        (&format!("{has_each}\n- set_fact: {{has_red: plain}}"), "has_blue", Some("has_red")),
        ("- set_fact: {\"{{ 'my' }}_{{ r.stdout }}\": 1}", "my_size", Some("your_size")),
        ("- set_fact: {\"{{ r.stdout }}\": 1}", "anything", None),
        ("- {set_fact: {}, args: \"{{ r.stdout | from_json }}\"}", "anything", None),
        (per_os, "colour", Some("size")),
        (
            "- include_vars: \"{{ lookup('first_found', ['os/' ~ ansible_os_family ~ '.yml']) }}\"",
            "shade",
            Some("size"),
        ),
        ("- include_vars: \"{{ playbook_dir }}/env/{{ r.stdout }}.yml\"", "tint", Some("colour")),
        ("- include_vars: {dir: \"{{ r.stdout }}\"}", "anything", None),
        ("- include_vars: {file: Debian.yml, name: \"of_{{ r.stdout }}\"}", "of_h1", Some("colour")),
        (&format!("{on_localhost}\n- include_vars: made.yml"), "made", Some("size")),
        (
            &format!("{on_localhost}\n- include_vars: \"{{{{ playbook_dir }}}}/made.yml\""),
            "made",
            Some("size"),
        ),
    ] {
        let read = |name: &str| write(&format!("{{{{ {name} | default('plain') }}}}"));
        let known = untouched.map(|name| read(name).replace("/f", "/g")).unwrap_or_default();
        let sandbox = project(&format!("{tasks}\n{}\n{known}", read(unknown)), &files);
        costs_only_f(&sandbox);
        assert!(untouched.is_none() || sandbox.read("out/h1/g") == "plain", "{tasks}");
    }
}

#[test]
fn extra_vars_win_over_a_name_that_may_have_been_set() {
    let sandbox = project(
        &format!(
            "- set_fact: {{\"{{{{ r.stdout }}}}\": 1}}\n{}",
            write("{{ range(size | int) | list | length }}!")
        ),
        &[],
    );
    sandbox.run(&format!("{STRICT} -e size=3")).exits(0);
    assert_eq!(sandbox.read("out/h1/f"), "3!");
}

#[test]
fn a_rescue_that_always_fails_hides_nothing() {
    let files = [("give-up.yml", "- block: [{fail: {msg: gave up}}]\n")];
    let block = |rescue: &str| {
        format!("- block:\n    - wait_for: {{port: 22}}\n    {}\n  rescue: [{rescue}]", write("y"))
    };
    for rescue in ["{include_tasks: give-up.yml}", "{import_tasks: give-up.yml}", "{assert: {that: false}}"] {
        let sandbox = project(&block(rescue), &files);
        sandbox.run(STRICT).exits(0);
        assert_eq!(sandbox.read("out/h1/f"), "y");
    }
    costs_only_f(&project(&block("{include_tasks: give-up.yml, when: r.rc == 1}"), &files));
}

#[test]
fn a_supplied_loop_result_feeds_with_subelements() {
    let tasks = "- {shell: \"ls {{ item }}\", loop: [one, two], register: found}
- copy: {dest: \"/{{ item.0.item }}\", content: \"{{ item.1 }}\"}
  with_subelements: [\"{{ found.results }}\", stdout_lines]";
    let sandbox = project(tasks, &[("results.yml", "all: {found: {stdout: x}}\n")]);
    sandbox.run(&format!("{STRICT} --results results.yml")).exits(0).never_shows("warning");
    assert_eq!([sandbox.read("out/h1/one"), sandbox.read("out/h1/two")], ["x", "x"]);
}

#[test]
fn one_entry_that_answers_two_commands_is_a_warning() {
    let run = |tasks: &str, results: &str| {
        let files = [("results.yml", results), ("ask.yml", "- {command: \"ask {{ item }}\", register: q}\n")];
        project(tasks, &files).run(&format!("{STRICT} --results results.yml")).exits(0)
    };
    let second = "- {name: Kernel, command: uname -r, register: r}";
    run(second, "all: {r: {stdout: a}}").says("the result `r` answers two different commands");
    run("- {include_tasks: ask.yml, loop: [1, 2]}", "all: {q: {stdout: a}}").says("ambiguous-result");
    run(second, "all: {r: {stdout: a}, Kernel: {stdout: b}}").never_shows("warning");
    run("- {command: hostname, register: r}", "all: {r: {stdout: a}}").never_shows("warning");
}

#[test]
fn a_suggested_results_file_settles_nothing_until_it_is_filled_in() {
    let sandbox = project(
        "- {stat: {path: /s}, register: s}\n- {copy: {dest: /f, content: y}, when: [r.rc == 0, s.stat.exists]}",
        &[],
    );
    let suggested = costs_only_f(&sandbox).json()["missing_results"].as_str().unwrap().to_owned();
    sandbox.write("results.yml", &suggested);
    let again = sandbox.run(&format!("{RENDER} --results results.yml --format json")).exits(0).json();
    assert_eq!(again["missing_results"], *suggested);
    sandbox.write("results.yml", suggested.replace("rc: FILL-IN", "rc: 0").replace("FILL-IN", "true"));
    sandbox.run(&format!("{STRICT} --results results.yml")).exits(0);
    assert_eq!(sandbox.read("out/h1/f"), "y");
}

fn waiving(sandbox: &Sandbox, entry: &str) {
    sandbox.write("noderender.yml", format!("known-faults:\n  - {entry}\n"));
}

#[test]
fn a_known_fault_makes_its_file_a_draft_and_excuses_no_other() {
    let sandbox = project(
        "- template: {src: f.j2, dest: /f}",
        &[("templates/f.j2", "port {{ 80 + 1 }}\n{{ their.typo }}\n")],
    );
    let entry = "{file: \"templates/f.j2\", variable: \"their\", reason: ";
    sandbox.run(RENDER).exits(1).says(entry);
    waiving(&sandbox, &format!("{entry}reported}}"));
    assert_eq!(costs_only_f(&sandbox).json()["known_faults"][0]["reason"], "reported");
    assert!(sandbox.read("out/.review/drafts/h1/f").contains("port 81\n"));
    sandbox.run(STRICT).exits(1).says("a known fault");

    sandbox.write("templates/f.j2", "{{ their.typo }} {{ ours }}\n");
    sandbox.run(RENDER).exits(1).says("`ours` is undefined");
    sandbox.write("templates/f.j2", "mended\n");
    sandbox.run(RENDER).exits(0).says("warning[unused-known-fault]");
    sandbox.run(&format!("{RENDER} --tags none")).exits(0).never_shows("warning");
    sandbox.write("site.yml", format!("- hosts: all\n  tasks:\n    {}\n", write("{{ their }}")));
    sandbox.run(RENDER).exits(1).says("`their` is undefined");
}

#[test]
fn a_task_that_fails_can_be_a_known_fault() {
    for (task, code) in [
        ("copy: {dest: /f, content: \"{{ 1 / 0 }}\"}", "evaluation"),
        ("copy: {dest: /f, content: y, mode: wrong}", "module-failed"),
        ("template: {dest: /f, src: gone.j2}", "missing-file"),
        ("assert: {that: 1 == 2}", "task-failed"),
        ("include_tasks: gone.yml", "missing-file"),
    ] {
        let sandbox = project(&format!("- name: Theirs\n  {task}"), &[]);
        sandbox.run(RENDER).exits(1).says(&format!("task: \"Theirs\", code: {code}"));
        waiving(&sandbox, &format!("{{file: site.yml, task: Theirs, code: {code}, reason: reported}}"));
        sandbox.run(RENDER).exits(0).never_shows("warning");
        assert_eq!(sandbox.read("out/h1/other"), "x");
        if task.contains("/f") {
            costs_only_f(&sandbox);
        }
    }
}

#[test]
fn a_known_fault_needs_a_subject_and_a_reason() {
    let sandbox = project("", &[]);
    for (entry, message) in [
        ("{file: a.j2, variable: x, reason: ''}", "reason"),
        ("{file: a.j2, variable: x}", "reason"),
        ("{file: a.j2, reason: why}", "either a `variable`"),
    ] {
        waiving(&sandbox, entry);
        sandbox.run(RENDER).exits(1).says("noderender.yml:2").says(message);
    }
}

#[test]
fn the_api_takes_known_faults() {
    let sandbox = project(&write("{{ their }}"), &[("hosts", "h1\n")]);
    let renderer = noderender::Renderer::new(sandbox.path("hosts"))
        .playbook(sandbox.path("site.yml"))
        .allow_unknown(true);
    assert!(renderer.render().is_err());
    let rendering =
        renderer.known_fault(noderender::KnownFault::undefined("site.yml", "their", "reported")).render();
    assert_eq!(rendering.unwrap().paths("h1").collect::<Vec<_>>(), ["/other"]);
}

#[test]
fn a_fact_that_a_host_lacks_only_warns_behind_an_unknown_guard() {
    let site = "- hosts: all
  tasks:
    - {command: hostname, register: r}
    - copy: {dest: /f, content: y}
      when: [r.rc == 0, \"ansible_facts.services['x.service'].state == 'running'\"]
";
    let sandbox = Sandbox::new(&[("site.yml", site), ("facts/h1", r#"{"ansible_facts": {"services": {}}}"#)]);
    sandbox.run(&format!("{RENDER} --facts facts")).exits(0).says("warning[undefined-variable]");
    let ours = project("- {copy: {dest: /f, content: y}, when: [r.rc == 0, masters_only]}", &[]);
    ours.run(RENDER).exits(1).says("`masters_only` is undefined");
}
