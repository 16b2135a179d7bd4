//! `lint` under other settings, and the findings that a project has accepted.

use pretty_assertions::assert_eq;
use serde_json::Value as Json;

use crate::support::{BINARY, Outcome, Sandbox};

const LINT: &str = "lint hosts --playbook site.yml";
const BROKEN: &str = "{copy: {dest: /etc/a.json, content: '[1,'}, when: fancy}";

fn role(defaults: &str, tasks: &[&str]) -> Sandbox {
    let tasks: String = tasks.iter().map(|it| format!("- {it}\n")).collect();
    Sandbox::new(&[
        ("hosts", "a\nb\n"),
        ("site.yml", "- {hosts: all, gather_facts: false, roles: [app]}\n"),
        ("roles/app/defaults/main.yml", defaults),
        ("roles/app/tasks/main.yml", &tasks),
    ])
}

fn report(project: &Sandbox, more: &str) -> Json {
    project.run(&format!("{LINT} --format json {more}")).json()
}

#[test]
fn the_words_of_a_finding_reproduce_it_without_exploring() {
    let project = role("fancy: false\nother: false\n", &[BROKEN, "{command: a, when: other}"]);
    project.run(&format!("{LINT} --explore 0")).exits(0);
    project.run(LINT).exits(1).prints("to meet it, add: -e '{\"fancy\": true}'");
    let words: Vec<String> =
        serde_json::from_value(report(&project, "")["findings"][0]["reproduce"].clone()).unwrap();
    Outcome::of(project.command(BINARY).args(LINT.split(' ')).args(["--explore", "0"]).args(words))
        .exits(1)
        .prints("invalid JSON");
}

#[test]
fn a_setting_that_the_project_refuses_or_that_the_user_fixed_is_no_finding() {
    for guard in ["assert: {that: not fancy}", "{fail: {msg: no}, when: fancy}"] {
        role("fancy: false\n", &[guard, BROKEN]).run(LINT).exits(0);
    }
    role("fancy: false\n", &[BROKEN]).run(&format!("{LINT} -e '{{fancy: false}}'")).exits(0);
}

#[test]
fn what_a_guard_asks_for_is_added_to_the_settings() {
    let project =
        role("fancy: false\nowner: app\n", &["{assert: {that: owner == 'root'}, when: fancy}", BROKEN]);
    project.run(LINT).exits(1).prints("{\"fancy\": true, \"owner\": \"root\"}");
}

#[test]
fn a_variable_that_the_user_is_told_to_supply_is_no_finding() {
    let task = "{command: 'login {{ fancy_account }}', when: fancy}";
    role("fancy: false\n", &[task]).run(LINT).exits(1).prints("`fancy_account` is defined nowhere");
    role("fancy: false\n# fancy_account: abc\n", &[task]).run(LINT).exits(0);
    role("fancy: false\n", &["{assert: {that: fancy_account is defined}, when: fancy}", task])
        .run(LINT)
        .exits(0);
    let project = role("fancy: false\n", &[task]);
    project.write("README.md", "With `fancy`, set `fancy_account`.\n");
    project.run(LINT).exits(0);
}

#[test]
fn a_fault_in_an_undecided_task_is_a_finding_and_not_also_a_warning() {
    let tasks =
        ["{command: ask, register: asked}", "{command: '{{ item.item }}', loop: [a], when: asked.rc == 1}"];
    let outcome = role("", &tasks).run(LINT).exits(1).prints("failing-task");
    assert_eq!(outcome.stderr, "");
}

/// Sixty switches, of which one hides a fault, in six renders.
#[test]
fn the_search_is_bounded_by_its_count_and_the_same_on_any_number_of_threads() {
    let defaults: String = (0..60).map(|it| format!("s{it}: false\n")).collect();
    let mut tasks: Vec<_> = (0..60).map(|it| format!("{{command: a{it}, when: s{it}}}")).collect();
    tasks[37] = BROKEN.replace("fancy", "s37");
    let project = role(&defaults, &Vec::from_iter(tasks.iter().map(String::as_str)));
    let found = report(&project, "--explore 6 --jobs 1");
    assert_eq!(found, report(&project, "--explore 6 --jobs 3"));
    assert_eq!(found["findings"][0]["reproduce"][1], "{\"s37\": true}");
    assert!(found["explored"]["renders"].as_u64().unwrap() <= 12, "{found:#}");
    project.run(&format!("{LINT} --explore 1")).exits(0).prints("Left untried: 40 settings");
}

#[test]
fn one_cause_is_one_finding_however_many_files_it_reaches() {
    let project = role("", &["{template: {src: a.j2, dest: '/etc/{{ item }}.json'}, loop: [a, b, c]}"]);
    project.write("roles/app/templates/a.j2", "[\"{{ item }}\",]\n");
    project.run(LINT).exits(1).prints("also in /etc/b.json, /etc/c.json").prints("1 finding\n");
}

#[test]
fn the_settings_of_a_finding_hold_no_secret() {
    let task = "copy: {dest: /etc/a.json, content: '[{% for it in logins %}{{ loop.index }} {% endfor %}]'}";
    role("logins: [{name: a, password: hunter2hunter2}]\n", &[task]).run(LINT).never_shows("hunter2");
}

#[test]
fn a_project_that_does_not_render_still_gets_its_findings() {
    let project = role("fancy: false\n", &["command: '{{ 1 / 0 }}'", BROKEN]);
    assert!(project.run(LINT).exits(1).stderr.contains("invalid JSON"));
}

#[test]
fn accepted_findings_outlast_edits_and_hide_no_new_one() {
    let project = role("fancy: false\n", &[BROKEN]);
    project.run(&format!("{LINT} --accept")).exits(0).prints("No findings (1 accepted)");
    project.write("roles/app/tasks/main.yml", format!("- command: first\n- {BROKEN}\n"));
    project.run(LINT).exits(0);
    project
        .write("roles/app/tasks/main.yml", format!("- {BROKEN}\n- {}\n", BROKEN.replace("a.json", "b.json")));
    project.run(LINT).exits(1).prints("/etc/b.json").prints("1 finding (1 accepted)");
    project.write("roles/app/tasks/main.yml", "- command: first\n");
    project.run(LINT).exits(0).prints("1 accepted finding no longer occurs");
    project.write("noderender-accepted.yml", "project: [3]\n");
    assert!(project.run(LINT).exits(1).stderr.contains("noderender-accepted.yml:1"));
}

#[test]
fn the_first_format_of_accepted_findings_is_read() {
    let project = role("fancy: false\n", &[BROKEN]);
    let entry =
        "{rule: invalid-syntax, file: roles/app/tasks/main.yml, about: '/etc/a.json: it does not parse'}";
    project.write("noderender-accepted.yml", format!("project:\n- {entry}\n"));
    project.run(LINT).exits(0);
}

#[test]
fn coverage_can_count_what_the_exploration_reaches() {
    let project = role("fancy: false\n", &["command: a", "{command: b, when: fancy}"]);
    project.run("coverage hosts --playbook site.yml").prints("reached 50%");
    project.run("coverage hosts --playbook site.yml --explored").prints("reached 100%");
}

#[test]
fn what_a_macro_gives_to_an_expression_joins_no_line() {
    let project = role("", &["template: {src: a.j2, dest: /etc/a}"]);
    let template = "{% macro ports(all) %}dport {{ all | join(' ') }}{% endmacro %}\n\
                    {% set rule = ports([22]) %}\ndomain ip {{ rule }}\n{{ ports([22]) }}domain ip\n";
    project.write("roles/app/templates/a.j2", template);
    project.run(LINT).exits(0);
}

#[test]
fn an_unstable_order_names_its_own_filter() {
    let task = "copy: {dest: /etc/a, content: \"{{ ['a'] | union([['b']] | flatten) }}.\"}";
    role("", &[task]).run(LINT).exits(1).prints("the order that `union` gives");
}

#[test]
fn a_template_that_only_fits_a_computed_name_is_not_judged() {
    let task = "{template: {src: '{{ item }}.j2', dest: /etc/a}, loop: [used], when: groups.old is defined}";
    let project = role("", &[task]);
    project.write("roles/app/templates/used.j2", "{{ lost }}");
    project.write("roles/app/templates/dead.j2", "{{ gone }}");
    project.run(LINT).exits(1).prints("`lost`").prints("1 finding\n");
}

#[test]
fn a_list_that_is_false_by_default_is_given_items_and_a_family_of_settings_is_the_users() {
    let looping =
        "copy: {dest: /etc/a, content: '{% if more %}{% for it in more %}a{% endfor %}{% endif %}.'}";
    role("more: false\n", &[looping]).run(LINT).exits(0);
    let login = "{command: 'login {{ san_host }} {{ san_user }} {{ san_pool }}', when: fancy}";
    role("fancy: false\n", &[login]).run(LINT).exits(0);
}

#[test]
fn a_key_that_a_template_takes_for_optional_needs_a_guard() {
    for (test, defaults, status) in
        [("it.tag", "[]", 1), ("it.tag | default('')", "[]", 0), ("it.tag", "[{tag: ''}]", 0)]
    {
        let project = role(&format!("routes: {defaults}\n"), &["template: {src: a.j2, dest: /a}"]);
        let text =
            format!("{{% for it in routes %}}{{% if {test} %}}{{{{ it.tag }}}}{{% endif %}}{{% endfor %}}");
        project.write("roles/app/templates/a.j2", &text);
        let outcome = project.run(LINT).exits(status);
        assert_eq!(outcome.stdout.contains("unguarded-key"), status == 1);
    }
}

#[test]
fn a_fact_that_is_meant_as_json_is_read_as_such() {
    let task = |text: &str| format!("set_fact: {{config: '{text}'}}");
    role("", &[&task(r#"{"a": {{ 1 }}, "b": true,}"#)]).run(LINT).exits(0);
    role("", &[&task(r#"{"a": >- [{{ 1 }}], "b": true}"#)]).run(LINT).exits(1).prints("invalid-syntax");
}

#[test]
fn a_command_line_is_parsed_where_no_setting_leads() {
    let lint = |defaults, line| {
        role(defaults, &[&format!("{{shell: '{line}', when: groups | length > 9}}")]).run(LINT)
    };
    lint("a: b", r#"echo "{{ a }}" | {{ a }}"#).exits(0);
    lint("a: b", r#"{% if a %}echo "{% endif %}a{% if a %}"{% endif %}"#).exits(0);
    lint("a: b", "if {{ a }}; then b; done").exits(1).prints("the command: the shell cannot parse it");
    lint(r#"{a: b, probe: [CMD-SHELL, 'curl {{ a }}"']}"#, "a").exits(1).prints("the health check");
}

#[test]
fn a_file_that_first_found_lacks_is_the_users_to_bring() {
    let task = r#"{copy: {dest: /a, src: "{{ lookup('first_found', ['/etc/site/a.pem']) }}"}, when: fancy}"#;
    role("fancy: false\n", &[task]).run(LINT).exits(0);
}

#[test]
fn a_template_that_two_parts_of_an_item_name_is_read() {
    let task = "{template: {src: '{{ item.dir }}/{{ item.file }}.j2', dest: /a}, when: false, loop: [{dir: net, file: a.yml}]}";
    for (path, status) in [("net/b.yml.j2", 0), ("net/a.yml.j2", 1)] {
        let project = role("", &[task]);
        project.write(format!("roles/app/templates/{path}"), "{% if %}");
        project.run(LINT).exits(status);
    }
}

#[test]
fn a_made_up_key_is_a_list_where_the_template_loops_over_it() {
    let project = role("matches: []\n", &["template: {src: sshd.j2, dest: /etc/ssh/sshd_config}"]);
    let template = "{% for match in matches %}\nMatch LocalPort {{ match.port }}\n\n\n\
                    {% for rule in match.rules %}\n{{ rule }}\n{% endfor %}\n{% endfor %}\n";
    project.write("roles/app/templates/sshd.j2", template);
    project.run(LINT).exits(0).prints("Tried 1 other setting");
}
