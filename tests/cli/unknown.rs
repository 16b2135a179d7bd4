//! What only a host knows decides no file, until it is supplied.

mod hidden_inputs;

use pretty_assertions::assert_eq;

use crate::support::{Outcome, Sandbox};

const RENDER: &str = "hosts --playbook site.yml -o out";

/// A play on `a` and `b` that gathers facts and registers a command as `r`, and then has `tasks`.
fn project(tasks: &str) -> Sandbox {
    let tasks: String = tasks.lines().map(|line| format!("    {line}\n")).collect();
    let playbook = format!("- hosts: all\n  tasks:\n    - {{command: hostname, register: r}}\n{tasks}");
    Sandbox::new(&[("hosts", "a\nb\n"), ("site.yml", &playbook)])
}

fn writing(text: &str) -> String {
    format!("- copy:\n    dest: /f\n    content: |-\n      {text}\n")
}

#[track_caller]
fn is_undecided(tasks: &str, input: &str) -> Outcome {
    let outcome = project(tasks).run(RENDER);
    assert_eq!(outcome.code, Some(1), "{tasks}");
    outcome.says("unknown-value").says(input)
}

#[test]
fn an_unknown_value_passes_through_every_guard() {
    for text in [
        "{{ r.stdout | default('x') }}",
        "{{ r.stdout is defined }}",
        "{{ r.stdout is undefined }}",
        "{{ r.stdout is string }}",
        "{{ r.stdout is none }}",
        "{{ r.stdout | type_debug }}",
        "{{ r.get('stdout', 'x') }}",
        "{{ 'stdout' in r }}",
        "{{ [r.stdout] | select('defined') | list | length }}",
        "{{ [r] | selectattr('stdout', 'defined') | list | length }}",
        "{{ [r] | map(attribute='stdout', default='x') | first }}",
        "{{ hostvars.b.r.stdout | default('x') }}",
        "{{ lookup('vars', 'r', default={}).stdout }}",
        "{% if true %}{{ r.stdout | community.crypto.x509_certificate_info }}{% endif %}",
        "{% if r.stdout %}x{% endif %}",
        "{% for _ in r.stdout %}x{% endfor %}",
    ] {
        is_undecided(&writing(text), "r.stdout");
    }
    for text in ["{{ r == {} }}", "{{ r | length }}", "{{ r | to_json }}", "{{ {} | combine(r) | length }}"] {
        is_undecided(&writing(text), "the result `r`");
    }
    for text in [
        "{{ ansible_fqdn | default('x') }}",
        "{{ ansible_facts.fqdn is defined }}",
        "{{ 'ansible_fqdn' in hostvars.b }}",
        "{{ lookup('vars', 'ansible_fqdn', default='x') }}",
    ] {
        is_undecided(&writing(text), "ansible_fqdn");
    }
}

#[test]
fn what_may_not_have_run_leaves_its_files_and_variables_unknown() {
    let (write, write_v) = (writing("x"), writing("{{ v | default(1) }}"));
    for tasks in [
        format!("{write}  when: r.rc == 0"),
        format!("- {{set_fact: {{v: 2}}, when: r.rc == 0}}\n{write_v}"),
        format!("- {{set_fact: {{v: 2}}, loop: '{{{{ range(r.rc) | list }}}}'}}\n{write_v}"),
        format!("- {{meta: end_host, when: r.rc == 0}}\n{write}"),
        format!("{write}- {{file: {{path: /f, state: absent}}, when: r.rc == 0}}"),
        format!("{write}- lineinfile: {{path: /f, line: '{{{{ r.rc }}}}'}}"),
        format!("- {{group_by: {{key: g}}, when: r.rc == 0}}\n{}", writing("{{ 'g' in group_names }}")),
        "- copy: {dest: '/{{ r.rc }}', content: x}".into(),
        "- copy: {dest: /f, content: x, mode: '{{ r.rc }}'}".into(),
    ] {
        is_undecided(&tasks, "r.rc");
    }
    is_undecided(
        &format!("- block: [{{command: test}}]\n  rescue: [{{set_fact: {{v: 2}}}}]\n{write_v}"),
        "failed",
    );
    is_undecided(&format!("{write}- shell: sed -i s/x/y/ /f"), "what `shell` writes");
}

#[test]
fn a_web_request_has_a_status_that_is_a_number_and_a_service_one_that_is_a_mapping() {
    let tasks = "- {uri: {url: 'http://x'}, register: u, until: u.status == 200}\n- {systemd: {name: x}, register: s}\n";
    is_undecided(&format!("{tasks}{}", writing("{{ u.status == 200 }}")), "u.status");
    is_undecided(&format!("{tasks}{}", writing("{{ s.status.ActiveState }}")), "s.status.ActiveState");
}

#[test]
fn an_unknown_value_that_decides_nothing_does_no_harm() {
    let tasks = "- {set_fact: {v: '{{ r.stdout }}'}}\n- {copy: {dest: /f, content: x}, when: r.rc == 0}\n";
    let project = project(&format!("{tasks}{}", writing("{{ v if false else 'known' }}")));
    project.run(RENDER).exits(0);
    assert_eq!(project.read("out/a/f"), "known");
}

#[test]
fn the_error_holds_a_results_file_that_settles_it() {
    let project = project(&format!(
        "- {{stat: {{path: /x}}, register: s}}\n{}",
        writing("{{ s.stat.exists }} {{ r.rc }}")
    ));
    project.run(RENDER).exits(1).says("--results FILE");
    let partial = project.run(&format!("{RENDER} --allow-unknown --format json")).exits(0).json();
    let suggested = partial["missing_results"].as_str().unwrap();
    project.write("results.yml", suggested.replace("rc: FILL-IN", "rc: 0").replace("FILL-IN", "false"));
    project.run(&format!("{RENDER} --results results.yml")).exits(0);
    assert_eq!(project.read("out/b/f"), "False 0");
}

#[test]
fn a_hosts_results_win_over_all_hosts_key_by_key() {
    let project = project(&writing("{{ r.stdout_lines }} {{ r.rc }} {{ r is failed }}"));
    project.write("results.yml", "b: {r: {stdout: own}}\nall: {r: {rc: 0, stdout: \"x\\ny\\n\"}, typo: {}}");
    project.run(&format!("{RENDER} --results results.yml")).exits(0).says("warning[unused-result]");
    assert_eq!([project.read("out/a/f"), project.read("out/b/f")], ["['x', 'y'] 0 False", "['own'] 0 False"]);
}

#[test]
fn a_file_that_is_said_to_be_missing_has_no_mode_or_content() {
    let tasks = "- {stat: {path: /x}, register: s}\n- {slurp: {src: /x}, register: c, failed_when: false}\n";
    let project =
        project(&format!("{tasks}{}", writing("{{ s.stat.mode is defined }} {{ c.content is defined }}")));
    project.write("results.yml", "all: {s: {stat: {exists: false}}, c: {failed: true}}");
    project.run(&format!("{RENDER} --results results.yml")).exits(0);
    assert_eq!(project.read("out/a/f"), "False False");
}

#[test]
fn a_path_that_is_not_known_is_listed_once_for_each_host() {
    let project = project(&"- copy: {dest: '/{{ r.rc }}', content: x}\n".repeat(2));
    project.run(&format!("{RENDER} --allow-unknown")).exits(0).prints("2 files need r.rc");
}

#[test]
fn allow_unknown_excuses_no_undefined_variable() {
    for text in ["{{ nope }}", "{{ r.stdout }}{{ nope }}"] {
        project(&writing(text))
            .run(&format!("{RENDER} --allow-unknown"))
            .exits(1)
            .says("`nope` is undefined");
    }
}

#[test]
fn an_undefined_variable_is_not_reported_again_as_an_unknown_file() {
    let edit = |line| format!("- lineinfile: {{path: /f, line: '{line}', create: true}}\n");
    project(&(edit("{{ nope }}") + &edit("x")))
        .run(RENDER)
        .exits(1)
        .says("`nope`")
        .never_shows("unknown-value");
}

#[test]
fn a_file_that_a_task_makes_on_localhost_is_not_read_from_our_disk() {
    let made = "dest: '{{ playbook_dir }}/made'}, delegate_to: localhost}\n";
    for (make, is_stale) in [("copy: {content: new", true), ("get_url: {url: 'http://x/y'", false)] {
        for read in [
            "- copy: {src: '{{ playbook_dir }}/made', dest: /f}\n",
            &writing("{{ lookup('file', playbook_dir ~ '/made') }}"),
        ] {
            let project = project(&format!("- {{{make}, {made}{read}"));
            project.write(if is_stale { "made" } else { "other" }, "stale");
            project.run(RENDER).exits(1).says("only a live host could decide /f").says("on localhost");
        }
    }
}

#[test]
fn unpacking_beside_the_project_leaves_its_templates_known() {
    let unpack = "- {unarchive: {src: x, dest: '{{ playbook_dir }}'}, delegate_to: localhost}\n";
    let project = project(&format!("{unpack}- template: {{src: '{{{{ playbook_dir }}}}/t.j2', dest: /f}}"));
    project.write("t.j2", "known");
    project.run(RENDER).exits(0);
    assert_eq!(project.read("out/a/f"), "known");
}

#[test]
fn each_unknown_end_of_a_host_adds_one_test_to_the_condition() {
    let ends: String = (0..30).map(|it| format!("- {{meta: end_host, when: r.rc == {it}}}\n")).collect();
    let project = project(&(ends + &writing("x")));
    project.run(&format!("{RENDER} --allow-unknown")).exits(0);
    let tests: Vec<_> = (0..30).map(|it| format!("(not (r.rc == {it}))")).collect();
    assert_eq!(project.read("out/.review/drafts/a/f"), format!("«if {}»x«end if»", tests.join(" and ")));
}
