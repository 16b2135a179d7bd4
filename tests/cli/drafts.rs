//! An undecided file is drafted, and a change to anything that went into it fails `check`.

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, repository, tree};

const PLAY: &str = "hosts --playbook site.yml --allow-unknown";

/// A play on `a` with `port: 6443` that registers a command as `r`, and then has `tasks`.
fn project(tasks: &str) -> Sandbox {
    let tasks: String = tasks.lines().map(|line| format!("    {line}\n")).collect();
    let playbook = format!("- hosts: all\n  tasks:\n    - {{command: hostname, register: r}}\n{tasks}");
    Sandbox::new(&[("hosts", "a\n"), ("site.yml", &playbook), ("group_vars/all.yml", "port: 6443\n")])
}

fn with_template(text: &str) -> Sandbox {
    let project = project("- template: {src: f.j2, dest: /f}");
    project.write("f.j2", text);
    project
}

#[track_caller]
fn draft_of(project: &Sandbox) -> String {
    project.run(&format!("{PLAY} -o out")).exits(0);
    assert!(!project.path("out/a/f").exists());
    project.read("out/.review/drafts/a/f")
}

/// Asserts that a new port fails the check, and is shown.
#[track_caller]
fn shows_new_port(project: &Sandbox) {
    project.run(&format!("check {PLAY} --golden golden --update")).exits(0);
    let changed = project.run(&format!("check {PLAY} --golden golden -e '{{port: 7443}}'"));
    let is_shown = changed.stdout.lines().any(|line| line.starts_with('+') && line.contains("7443"));
    assert!(
        changed.code == Some(1) && is_shown,
        "{}\n{:#?}",
        project.read("site.yml"),
        tree(&project.path("golden"))
    );
}

#[test]
fn holes_name_their_source_and_branches_show_each_arm() {
    let cases = [
        (
            "token: {{ r.stdout | trim }}\nport: {{ port }}\n",
            "token: «unknown: r.stdout | trim»\nport: 6443\n",
        ),
        ("{{ ansible_memtotal_mb * port }}", "«unknown: ansible_memtotal_mb * 6443»"),
        (
            "{% if r.rc == 0 %}\nyes\n{% elif port > 1 %}\nno\n{% else %}\nnever\n{% endif %}\nend\n",
            "«if r.rc == 0»\nyes\n«else»\nno\n«end if»\nend\n",
        ),
        ("p={{ port if r.rc else 1 }};", "p=«if r.rc»6443«else»1«end if»;"),
        (
            "{% for line in r.stdout_lines %}\n{{ line }}:{{ port }}\n{% endfor %}\n",
            "«for line in r.stdout_lines»\n«unknown: line»:6443\n«end for»\n",
        ),
        ("{{ {'a': port, 'b': r.stdout} | to_nice_yaml }}", "a: 6443\nb: '«unknown: r.stdout»'\n"),
        ("{{ {'a': port} | combine({'b': r.rc}) | to_json }}", "{\"a\": 6443, \"b\": \"«unknown: r.rc»\"}"),
        ("{{ [port, r.stdout] | join(',') }}", "6443,«unknown: r.stdout»"),
        ("{% if r.rc %}{{ missing }}{% endif %}.", "«if r.rc»«undefined: missing»«end if»."),
        (
            "{% set p = 1 %}{% if r.rc %}{% set p = 2 %}{% endif %}<{{ p + 1 }}>",
            "<«if r.rc»3«else»2«end if»>",
        ),
    ];
    for (template, expected) in cases {
        assert_eq!(draft_of(&with_template(template)), expected, "{template}");
    }
}

#[test]
fn no_way_of_using_a_value_in_a_template_hides_a_change_to_it() {
    let templates = [
        "{{ (r.stdout ~ ':' ~ port) | b64encode }}",
        "{{ r.stdout | default(port, true) }}",
        "{{ r.stdout or port }}",
        "{{ r.rc | ternary(port, 1) }}",
        "{{ '%s:%d' % (r.stdout, port) }}",
        "{{ '{}:{}'.format(r.stdout, port) }}",
        "{{ {'a': port}[r.stdout] }}",
        "{{ {r.stdout: port} }}",
        "{{ r.stdout[:port] }}",
        "{{ r.stdout | from_json | combine({'a': port}) | to_json }}",
        "{{ [r.stdout] | map('regex_replace', '$', port | string) | join }}",
        "{{ [{'a': r.rc, 'b': port}] | selectattr('a') | list }}",
        "{{ lookup('pipe', 'echo ' ~ port) }}",
        "{{ 1 | someones_filter(port) }}",
        "{% if r.rc > port %}x{% endif %}",
        "{% if r.rc and (r.stdout or port == r.rc) %}x{% endif %}",
        "{% for x in r.stdout_lines + [port] %}x{% endfor %}",
        "{% for x in r.stdout_lines %}{% if not loop.last %}{{ port }}{% endif %}{% endfor %}",
        "{% for x in r.stdout_lines %}x{% else %}{{ port }}{% endfor %}",
        "{% for x in [1, 2] if r.rc == port %}{{ loop.last }}{% endfor %}",
        "{% for k, v in r.stdout.items() %}{{ k }}{{ v | default(port) }}{% endfor %}",
        "{% set l = [] %}{% if r.rc %}{{ l.append(port) }}{% endif %}{{ l }}",
        "{% set l = [] %}{% if r.rc %}{{ l.append(1) }}{% endif %}{% if l %}x{% else %}{{ port }}{% endif %}",
        "{% set n = namespace(x=0) %}{% if r.rc %}{% set n.x = 1 %}{% endif %}{{ 'x' if n.x else port }}",
        "{% macro m(x) %}{% if r.rc %}{{ x }}{% endif %}{% endmacro %}{{ m(port) | upper }}",
        "{% macro m(x) %}{{ port }}{% if x %}{{ m(x.next) }}{{ m(x.last) }}{% endif %}{% endmacro %}{{ m(r.stdout) }}",
        "{% if r.rc %}{% include 'inner.j2' %}{% endif %}",
        "{{ lookup('template', 'inner.j2') | from_yaml | to_json }}",
        "{% filter upper %}{{ r.stdout }} {{ port }}{% endfilter %}",
    ];
    for template in templates {
        let project = with_template(template);
        project.write("inner.j2", "a: {{ r.stdout }}\nb: {{ port }}\n");
        shows_new_port(&project);
    }
}

#[test]
fn no_way_of_writing_a_file_hides_a_change_to_it() {
    let copy = "- copy: {dest: /f, content: '{{ v }}'}";
    let playbooks = [
        format!("{copy}\n  vars: {{v: 'https://h:{{{{ port }}}}/{{{{ r.stdout }}}}'}}"),
        format!("- {{set_fact: {{v: '{{{{ port }}}}'}}, when: r.rc == 0}}\n{copy}"),
        format!("- set_fact: {{v: '{{{{ port }}}}'}}\n- {{set_fact: {{v: 1}}, when: r.rc == 0}}\n{copy}"),
        format!("- {{include_vars: more.yml, when: r.rc == 0}}\n{copy}"),
        "- {copy: {dest: /f, content: x}, when: r.rc == port}".into(),
        "- {include_tasks: inner.yml, when: r.rc == 0}".into(),
        "- copy: {dest: /f, content: '{{ port }}', owner: '{{ r.stdout }}'}".into(),
        "- copy: {dest: /f, content: '{{ r.stdout }}', owner: 'u{{ port }}'}".into(),
        "- template: {src: f.j2, dest: '/{{ r.stdout }}'}".into(),
        "- copy: {content: x, dest: '/{{ r.stdout }}/{{ port }}'}".into(),
        "- template: {src: \"{{ 'f.j2' if r.rc else 'more.yml' }}\", dest: /f}".into(),
        "- {template: {src: f.j2, dest: '/{{ item }}'}, loop: '{{ r.stdout_lines }}'}".into(),
        "- {copy: {content: x, dest: '/{{ item }}'}, loop: '{{ r.stdout_lines + [port] }}'}".into(),
        "- {copy: {content: x, dest: '/f{{ item }}'}, with_items: ['{{ port }}', '{{ r.stdout_lines }}']}".into(),
        "- {set_fact: {l: [f]}, when: r.rc == 0}\n- {template: {src: '{{ item }}.j2', dest: /f}, loop: '{{ l }}'}".into(),
        "- lineinfile: {path: /f, line: '{{ r.stdout }} {{ port }}'}".into(),
        "- {ini_file: {path: /f, section: s, option: o, value: '{{ port }}'}, when: r.rc == 0}".into(),
        "- lineinfile: {path: /f, line: '{{ r.stdout }}'}\n- lineinfile: {path: /f, line: '{{ port }}'}".into(),
        "- replace: {path: /f, regexp: a, replace: '{{ port }}'}\n- lineinfile: {path: /f, line: '{{ r.rc }}'}".into(),
        "- template: {src: f.j2, dest: /f}\n- {file: {path: /f, state: absent}, when: r.rc == 0}".into(),
        "- template: {src: f.j2, dest: /f}\n- get_url: {url: 'https://example.com', dest: /f}".into(),
        "- {file: {path: /d, state: directory, owner: 'u{{ port }}'}, when: r.rc == 0}".into(),
        "- {slurp: {src: '/{{ port }}'}, register: s}\n- copy: {dest: /f, content: '{{ s.content }}'}".into(),
        "- {copy: {dest: /f, content: '{{ r.rc }}'}, become: true, become_user: 'u{{ port }}'}".into(),
        "- template: {src: f.j2, dest: /d/f}\n- command: apply /d/f\n- file: {path: /d, state: absent}".into(),
        "- template: {src: f.j2, dest: /f}\n- command: apply /f\n- copy: {dest: /f, content: x}".into(),
        "- template: {src: f.j2, dest: /f}\n- command: apply /f\n- copy: {dest: /f, content: '{{ r.rc }}'}".into(),
        "- file: {path: /l, state: link, src: '/{{ r.stdout }}/{{ port }}'}".into(),
    ];
    for tasks in playbooks {
        let project = project(&tasks);
        project.write("f.j2", "{{ port }}\n");
        project.write("more.yml", "v: '{{ later }}'\nlater: '{{ port }}'\n");
        project.write("inner.yml", "- template: {src: f.j2, dest: /f}\n");
        shows_new_port(&project);
    }
}

#[test]
fn a_draft_tells_what_the_file_held_and_each_thing_that_may_happen_to_it() {
    let project = project(
        "- copy: {dest: /f, content: \"one\\n\", mode: 0600}\n\
         - {lineinfile: {path: /f, line: two}, when: r.rc == 0}\n\
         - {copy: {dest: /f, content: \"three\\n\"}, when: r.stdout == 'x'}",
    );
    assert_eq!(
        draft_of(&project),
        "«written with mode: 0600»\none\n«if r.rc == 0»\n«lineinfile»\n  line: two\n«end if»\n\
         «if r.stdout == 'x'»\nthree\n«end if»\n"
    );
}

#[test]
fn a_value_that_grows_under_many_unknown_conditions_stays_small() {
    let project = project(
        "- set_fact: {l: []}\n\
         - {set_fact: {l: '{{ l + [item] }}'}, loop: '{{ range(100) | list }}', when: r.rc == item}\n\
         - copy: {dest: /f, content: '{{ l }}'}",
    );
    let draft = draft_of(&project);
    assert!(draft.contains("r.rc == 99") && draft.len() < 40_000, "{} bytes", draft.len());
}

#[test]
fn a_value_that_each_task_reads_twice_stays_small_and_shows_every_step() {
    let step = |n| format!("- set_fact: {{d: \"{{{{ d | combine({{'o': d.o + ['step{n}']}}) }}}}\"}}\n");
    let steps: String = (0..40).map(step).collect();
    let project = project(&format!(
        "- set_fact: {{d: '{{{{ r.stdout }}}}'}}\n{steps}- copy: {{dest: /f, content: '{{{{ d }}}}'}}"
    ));
    let draft = draft_of(&project);
    assert!(draft.len() < 20_000 && (0..40).all(|n| draft.contains(&format!("'step{n}'"))), "{draft}");
}

#[test]
fn an_unknown_include_vars_leaves_the_lines_of_a_draft_legible() {
    let project = project(
        "- include_vars: '{{ r.stdout }}'\n\
         - copy: {dest: /f, content: \"listen {{ port }} {{ port + 1 }}\\n\"}",
    );
    project.write("group_vars/all.yml", "port: 80");
    let footnote = "«a task may have set port, which would give:\n  r.stdout\n  r.stdout + 1»";
    assert_eq!(draft_of(&project), format!("listen 80 81\n{footnote}"));
}

#[test]
fn lint_tells_a_files_own_guillemets_from_a_hole() {
    let project = project("- template: {src: a.j2, dest: /a.json}");
    let json = |comma| {
        format!(
            "{{\n\"id\": {{{{ r.rc }}}},\n\"a\": 1,\n\"b\": 2,\n\"c\": \"«Bonjour»\"{comma}\n\"d\": 3\n}}\n"
        )
    };
    project.write("a.j2", json(",,"));
    project.run("lint hosts site.yml --format json").exits(1).prints("invalid-syntax");
    project.write("a.j2", json(","));
    project.run("lint hosts site.yml").never_shows("invalid-syntax").exits(0);
}

#[test]
fn drafts_pass_in_another_directory_and_after_tasks_move() {
    let first =
        with_template("{{ playbook_dir }}/a {{ lookup('password', playbook_dir ~ '/secret') }} {{ now() }}");
    first.run(&format!("check {PLAY} --golden golden --update")).exits(0);
    let second = Sandbox::new(&[]);
    second.copy(&first.path(""), "moved");
    second.write("moved/site.yml", format!("# A comment\n{}", first.read("site.yml")));
    let check = "check moved/hosts --playbook moved/site.yml --allow-unknown --golden moved/golden";
    second.run(check).exits(0).prints("1 draft and 1 task on 1 host");
}

#[test]
fn check_names_a_draft_that_lacks_a_part() {
    let project = project("- template: {src: '{{ r.stdout }}.j2', dest: /f}");
    let check = format!("check {PLAY} --golden golden --update");
    project.run(&check).exits(0).prints("Not even drafted in full: /f");
    assert_eq!(
        project.run(&format!("{check} --format json")).json()["not_drafted"],
        serde_json::json!(["/f"])
    );
}

#[test]
fn the_cause_of_the_most_files_comes_first() {
    let project = project(
        "- copy: {dest: /a, content: '{{ ansible_fqdn }}'}\n\
         - {copy: {dest: '/{{ item }}', content: '{{ r.rc }}'}, loop: [b, c]}\n\
         - {copy: {dest: '/{{ item }}', content: x, validate: 'true %s'}, loop: [d, e]}",
    );
    let printed = project.run(&format!("check {PLAY} --golden golden --update")).exits(0);
    assert_eq!(printed.stderr, "");
    printed.prints("Not run: `validate` of 2 files").prints(
        "3 files\n  2 files need r.rc (--results): /b, /c\n  1 file needs ansible_fqdn (--facts): /a\n",
    );
}

#[test]
fn a_limited_update_keeps_the_drafts_and_tasks_of_other_hosts() {
    let project = with_template("{{ r.stdout }} {{ port }}\n");
    project.write("hosts", "a\nb\n");
    let check = format!("check {PLAY} --golden golden");
    project.run(&format!("{check} --update")).exits(0);
    let tasks = project.read("golden/.review/tasks.yml");
    project.run(&format!("{check} --update --limit b -e port=1")).exits(0);
    assert_eq!(project.read("golden/.review/tasks.yml"), tasks);
    project.run(&format!("{check} --limit a")).exits(0);
    let changes = &project.run(&format!("{check} --format json")).exits(1).json()["changes"];
    assert_eq!((&changes[0]["kind"], &changes[0]["hosts"]), (&"draft".into(), &serde_json::json!(["b"])));

    project.write("f.j2", "decided\n");
    project.run(&format!("{check} --update")).exits(0);
    assert!(!project.path("golden/.review/drafts").exists());
}

#[test]
fn a_draft_and_those_beneath_its_path_are_both_kept() {
    let project = project(
        "- file: {path: /d, state: directory, owner: '{{ r.stdout }}'}\n\
         - copy: {dest: /d/f, content: '{{ r.rc }}'}\n\
         - copy: {dest: '../../{{ r.stdout }}', content: x}",
    );
    project.run(&format!("{PLAY} -o out")).exits(0);
    let drafts = tree(&project.path("out/.review/drafts"));
    assert_eq!(Vec::from_iter(drafts.keys()), ["a/d/f", "a/d/«itself»", "a/{{ r.stdout }}"]);
}

#[test]
fn a_tree_without_a_review_passes_with_a_note() {
    let project = with_template("{{ r.stdout }}");
    let check = format!("check {PLAY} --golden golden");
    project.run(&format!("{check} --update")).exits(0);
    std::fs::remove_dir_all(project.path("golden/.review")).unwrap();
    project.run(&check).exits(0).prints("--update adds it");
    project.run(&format!("{check} --update")).exits(0);
    project.run(&check).exits(0).never_shows("--update adds it");

    project.write("golden/.review/tasks.yml", "<<<<<<< HEAD\n");
    project.run(&check).exits(1).says("tasks.yml is damaged");
}

/// `tests/review-format-1/` was written once, and is never written again.
#[test]
fn a_stored_review_of_format_1_is_read() {
    let project = Sandbox::new(&[]);
    project.copy(&repository("tests/review-format-1"), "");
    let check = format!("check {PLAY} --golden golden");
    project.run(&check).exits(0).prints("2 drafts and 2 tasks on 2 hosts");
    project
        .run(&format!("{check} -e port=7443"))
        .exits(1)
        .prints("-port: 6443")
        .prints("changed task sysctl");
}

#[test]
fn the_api_gives_drafts_and_tasks() {
    let project = with_template("{{ r.stdout }} {{ port }}");
    let renderer = noderender::Renderer::new(project.path("hosts")).playbook(project.path("site.yml"));
    let rendering = renderer.allow_unknown(true).render().unwrap();
    assert_eq!((Vec::from_iter(rendering.drafts("a")), rendering.paths("a").count()), (vec!["/f"], 0));
    assert_eq!(rendering.read_draft("a", "/f").unwrap(), "«unknown: r.stdout» 6443");
    assert_eq!(Vec::from_iter(rendering.tasks("a")), ["- command: hostname\n"]);
}

#[test]
fn a_hole_under_the_name_of_a_secret_is_not_redacted() {
    let project = with_template("password: {{ r.stdout }}\nid: {{ r.rc }}\n");
    project.run(&format!("{PLAY} --redact -o out")).exits(0);
    assert_eq!(
        project.read("out/.review/drafts/a/f"),
        "password: «unknown: r.stdout»\nid: «unknown: r.rc»\n"
    );
}

#[test]
fn a_file_that_a_command_may_have_made_on_localhost_is_unknown() {
    let copy = "- copy: {src: keys/id, dest: /f}";
    project(copy).run(&format!("{PLAY} -o out")).exits(1).says("missing-file");
    let made = project(&format!("- {{command: make-key, delegate_to: localhost}}\n{copy}"));
    assert_eq!(draft_of(&made), "«a copy of keys/id»\n");
}

#[test]
fn what_a_command_installs_on_an_assumed_host_is_unknown() {
    let assumed = format!("{PLAY} --assume debian-12 -o out");
    for tasks in [
        "- service_facts:\n- copy: {dest: /f, content: x}\n  when: ansible_facts.services['a.service'].state == 'running'",
        "- wait_for: {path: /var/lib/a/token}\n- {stat: {path: /var/lib/a}, register: s}\n\
         - copy: {dest: /f, content: '{{ s.stat.mode }}'}",
    ] {
        project(tasks).run(&assumed).exits(0).prints("1 file needs");
    }
    let typo = "- copy: {dest: /f, content: '{{ ansible_facts.default_ipv4.adress }}'}";
    project(typo).run(&assumed).exits(1).says("undefined-variable");
}

#[test]
fn the_text_around_a_known_fault_stays_under_review() {
    for tasks in
        ["- copy: {dest: /f, content: '{{ missing }}:{{ port }}'}", "- command: run {{ missing }} {{ port }}"]
    {
        let project = project(tasks);
        project.write(
            "noderender.yml",
            "known-faults: [{file: site.yml, variable: missing, reason: not ours}]\n",
        );
        shows_new_port(&project);
    }
}

#[test]
fn a_file_that_nothing_could_have_read_is_gone_without_a_draft() {
    let project =
        project("- copy: {dest: /f, content: x}\n- file: {path: /f, state: absent}\n- command: apply");
    project.run(&format!("{PLAY} -o out")).exits(0);
    assert!(!project.path("out/.review/drafts").exists());
}

#[test]
fn the_draft_of_a_no_log_task_is_compared_but_never_shown() {
    let project = project("- {template: {src: f.j2, dest: /f}, no_log: true}");
    project.write("f.j2", "{{ port }} {{ r.stdout }}\n");
    let check = format!("check {PLAY} --golden golden");
    project.run(&format!("{PLAY} -o golden")).exits(0).never_shows("6443");
    project.run(&format!("{check} -e port=7443")).exits(1).never_shows("6443").never_shows("7443");
    project.run(&format!("{check} --update")).exits(0);
    assert!(project.read("golden/.review/drafts/a/f").starts_with("<redacted>#"));
    project.run(&format!("{check} -e port=7443")).exits(1).never_shows("6443").never_shows("7443");
}

#[test]
fn each_host_takes_an_include_with_its_own_partly_unknown_item() {
    let project = project(
        "- {command: 'ask {{ item }}', loop: ['{{ inventory_hostname }}'], register: asked}\n\
         - {include_tasks: more.yml, loop: '{{ asked.results }}'}",
    );
    project.write("hosts", "a\nb\n");
    project.write("more.yml", "- copy: {dest: /f, content: '{{ item.item }}'}");
    project.run(&format!("{PLAY} -o out")).exits(0);
    assert_eq!([project.read("out/a/f"), project.read("out/b/f")], ["a", "b"]);
}

#[test]
fn under_an_unknown_item_run_once_decides_only_what_every_host_would_set() {
    let project = project("- {include_tasks: more.yml, loop: ['{{ r.stdout }}']}");
    project.write("hosts", "a\nb\n");
    project.write(
        "more.yml",
        "- {set_fact: {same: '{{ port }}', first: 'at {{ inventory_hostname }}'}, run_once: true}\n\
         - copy: {dest: /same, content: '{{ same }}'}\n\
         - copy: {dest: /first, content: '{{ first }}'}",
    );
    project.run(&format!("{PLAY} -o out")).exits(0).prints("which hosts take an include");
    assert_eq!(project.read("out/b/same"), "6443");
    assert!(!project.path("out/b/first").exists());
    assert_eq!(project.read("out/.review/drafts/b/first"), "at a");
}

/// As ansible-core 2.19 does when the hosts' items differ.
#[test]
fn hosts_take_an_include_with_an_unknown_item_one_after_another() {
    let project = project("- {include_tasks: more.yml, loop: ['{{ r.stdout }}']}");
    project.write("hosts", "a\nb\n");
    project.write(
        "more.yml",
        "- set_fact: {mine: '{{ inventory_hostname }}'}\n\
         - copy: {dest: /f, content: '{{ hostvars.b.mine | default(\"unset\") }}'}",
    );
    project.run(&format!("{PLAY} -o out")).exits(0);
    assert_eq!([project.read("out/a/f"), project.read("out/b/f")], ["unset", "b"]);
}
