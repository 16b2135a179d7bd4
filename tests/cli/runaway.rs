//! Runaway input gets exit 1 and the name of a limit, under a 2 GiB address-space cap.

use crate::support::{BINARY, Outcome, Sandbox};

const PLAY: &str = "- hosts: all\n  gather_facts: false\n  tasks:\n";
const TEMPLATE_TASK: &str = "    - template: {src: t.j2, dest: /t}\n";

/// `files` replace those of a small project that renders. The cap on processor time turns a hang into a signal.
fn render(files: &[(&str, &str)]) -> (Sandbox, Outcome) {
    let playbook = [PLAY, TEMPLATE_TASK].concat();
    let project =
        Sandbox::new(&[("hosts", "a\n"), ("site.yml", &playbook), ("t.j2", "{{ x | default(1) }}")]);
    files.iter().for_each(|(path, text)| project.write(path, text));
    let script =
        r#"ulimit -v 2097152 && ulimit -t 120 && exec "$0" hosts --playbook site.yml --jobs 64 -o out"#;
    let outcome = Outcome::of(project.command("sh").args(["-c", script, BINARY]));
    (project, outcome)
}

#[track_caller]
fn stops(files: &[(&str, &str)], message: &str) {
    let (project, outcome) = render(files);
    outcome.exits(1).says(message);
    assert!(!project.path("out").exists());
}

#[track_caller]
fn template_stops(template: &str, message: &str) {
    stops(&[("t.j2", template)], message);
}

#[track_caller]
fn variables_stop(variables: &str, message: &str) {
    stops(&[("group_vars/all.yml", variables)], message);
}

#[track_caller]
fn tasks_stop(tasks: &str, files: &[(&str, &str)], message: &str) {
    stops(&[&[("site.yml", &*[PLAY, tasks].concat())], files].concat(), message);
}

/// `count` definitions, each made by `line` from its own name and that of the one before. The last is `x`.
fn chain(first: &str, count: usize, line: impl Fn(&str, &str) -> String) -> String {
    let name = |index| if index == count { "x".to_owned() } else { format!("v{index}") };
    (1..=count).fold(format!("{first}\n"), |text, index| text + &line(&name(index), &name(index - 1)) + "\n")
}

#[test]
fn alias_bombs() {
    let lists = chain("v0: &v0 [a, a]", 40, |name, last| format!("{name}: &{name} [*{last}, *{last}]"));
    variables_stop(&lists, "limit");
    let merges =
        |name: &str, last: &str| format!("{name}: &{name} {{a: {{<<: *{last}}}, b: {{<<: *{last}}}}}");
    variables_stop(&chain("v0: &v0 {a: 1}", 40, merges), "limit");
}

#[test]
fn deep_nesting() {
    let nested = |open: &str, middle: &str, close: &str| open.repeat(50_000) + middle + &close.repeat(50_000);
    variables_stop(&format!("x: {}", nested("[", "1", "]")), "limit");
    variables_stop(&nested("{\"x\":", "1", "}"), "limit");
    stops(&[("hosts", &format!("a x={}", nested("[", "1", "]")))], "limit");
    template_stops(&format!("{{{{ {} }}}}", nested("(", "1", ")")), "limit");
    template_stops(&format!("{{{{ {} }}}}", nested("1 + ", "1", "")), "limit");
    template_stops(&nested("{% if true %}", "a", "{% endif %}"), "limit");
    template_stops("{{ ('[' * 50000) | from_json }}", "limit");
    template_stops("{{ ('[' * 50000) | from_yaml }}", "limit");
    let wrapped = "{% set n = namespace(v=1) %}{% for _ in range(99999) %}{% set n.v = [n.v] %}{% endfor %}";
    template_stops(&format!("{wrapped}{{{{ n.v }}}}"), "limit");
    let groups = chain("[v0]\na", 5_000, |name, last| format!("[{name}:children]\n{last}"));
    stops(&[("hosts", &groups)], "limit");
}

#[test]
fn cyclic_variables_and_values() {
    variables_stop("x: '{{ y }}'\ny: '{{ x }}'", "in terms of itself");
    variables_stop("x: {a: '{{ x }}'}", "limit");
    variables_stop("x: &x [*x]", "alias");
    variables_stop(&chain("v0: 1", 5_000, |name, last| format!("{name}: '{{{{ {last} }}}}'")), "limit");
    template_stops("{% set a = [] | list %}{% set _ = a.append(a) %}{{ a | to_json }}", "limit");
    stops(&[("hosts", "[a:children]\nb\n[b:children]\na\n[a]\nh\n")], "loop");
}

#[test]
fn cyclic_includes() {
    template_stops("{% include 't.j2' %}", "limit");
    template_stops("{% extends 't.j2' %}", "limit");
    template_stops("{{ lookup('template', 't.j2') }}", "limit");
    template_stops("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "limit");
    for module in ["include_tasks", "import_tasks"] {
        let again = format!("- {module}: again.yml\n");
        tasks_stop(&format!("    {again}"), &[("again.yml", &again.repeat(2))], "limit");
    }
    let role = "- include_role: {name: r}\n";
    tasks_stop(&format!("    {role}"), &[("roles/r/tasks/main.yml", role)], "limit");
    tasks_stop(&format!("    {role}"), &[("roles/r/meta/main.yml", "dependencies: [r]")], "itself");
    stops(&[("site.yml", "- import_playbook: site.yml")], "limit");
}

#[test]
fn endless_template_loops() {
    let range = "{% for _ in range(99999) %}";
    template_stops(&[range.repeat(3), "{% endfor %}".repeat(3)].concat(), "limit");
    template_stops(&[&range.repeat(2), "text", &"{% endfor %}".repeat(2)].concat(), "limit");
    template_stops("{% for i in [1] recursive %}{{ loop([1]) }}{% endfor %}", "limit");
    template_stops("{{ range(10 ** 12) | list }}", "limit");
    template_stops("{{ range(40) | permutations | list }}", "limit");
    template_stops("{{ range(9999) | product(range(9999)) | list }}", "limit");
}

#[test]
fn endless_task_loops() {
    tasks_stop("    - debug:\n      with_sequence: start=0 end=999999999999\n", &[], "limit");
    tasks_stop("    - set_fact: {a: 1}\n      until: false\n      retries: 999999999\n", &[], "limit");
    let long = "\"{{ range(9999) | list }}\"";
    let inner =
        format!("- {{set_fact: {{a: 1}}, when: false, loop: {long}, loop_control: {{loop_var: inner}}}}");
    tasks_stop(
        &format!("    - {{include_tasks: inner.yml, loop: {long}}}\n"),
        &[("inner.yml", &inner)],
        "limit",
    );
    let doubled = "{s: '{{ [s | default(1), s | default(1)] }}'}";
    tasks_stop(&format!("    - {{set_fact: {doubled}, loop: {long}}}\n"), &[], "limit");
    tasks_stop(&format!("    - debug:\n      with_nested: [{long}, {long}]\n"), &[], "limit");
}

#[test]
fn huge_strings_and_numbers() {
    for expression in [
        "'a' * 10 ** 12",
        "[1] * 10 ** 12",
        "9 ** (9 ** 9)",
        "'a' | center(10 ** 12)",
        "'a\\nb' | indent(10 ** 12)",
        "'%999999999999s' % 'a'",
        "'{:999999999999}'.format(1)",
        "'a'.zfill(10 ** 12)",
        "('a' * 99999) | replace('a', 'a' * 99999)",
        "('a' * 99999) | regex_replace('a', 'a' * 99999)",
        "(['a' * 99999] * 99999) | join",
        "(['a' * 99999] * 99999) | to_json",
        "(['a' * 99999] * 99999) | to_yaml",
        "[[1]] | to_json(indent=10 ** 12)",
        "'a' | password_hash('sha512', 'salt', rounds=999999999)",
    ] {
        template_stops(&format!("{{{{ {expression} }}}}"), "limit");
    }
    variables_stop(
        &chain("v0: ab", 60, |name, last| format!("{name}: '{{{{ {last} }}}}{{{{ {last} }}}}'")),
        "limit",
    );
}

#[test]
fn a_limit_that_one_host_reaches_spares_the_others() {
    let (_, outcome) = render(&[("hosts", "h[1:500]"), ("t.j2", "{{ inventory_hostname * 10 ** 12 }}")]);
    outcome.exits(1).says("limit").never_shows("500 hosts");
}

#[test]
fn huge_host_ranges() {
    for hosts in ["h[0:999999999999]", "h[0:999]-[0:999]-[0:999]"] {
        stops(&[("hosts", hosts)], "limit");
    }
}

#[test]
fn regular_expressions_that_blow_up() {
    template_stops("{{ ('a' * 60) is match('(a+)+\\\\1b') }}", "limit");
    template_stops("{{ 'a' is match('((a{999}){999}){999}') }}", "limit");
    let edit = "    - copy: {dest: /t, content: \"{{ 'a' * 60 }}\"}\n    - replace: {path: /t, regexp: '(a+)+\\1b'}\n";
    tasks_stop(edit, &[], "limit");
}

#[test]
fn large_but_sound_input_renders_under_the_cap() {
    let (project, outcome) = render(&[("t.j2", "{{ range(999999) | sum }}")]);
    outcome.exits(0);
    assert_eq!(project.read("out/a/t"), "499998500001");
}

fn with_template(hosts: &str, text: &str) -> Sandbox {
    let playbook = "[{hosts: all, gather_facts: false, tasks: [{template: {src: t.j2, dest: /f}}]}]";
    Sandbox::new(&[("hosts", hosts), ("site.yml", playbook), ("t.j2", text)])
}

#[test]
fn macros_nest_deeply_and_a_list_may_have_many_computed_items() {
    let text = "{% macro down(n) %}{% if n %}{{ down(n - 1) }}{% else %}floor{% endif %}{% endmacro %}";
    let items = vec!["inventory_hostname"; 3000].join(", ");
    let project = with_template("a", &format!("{text}{{{{ down(150) }}}} {{{{ [{items}] | length }}}}"));
    project.run("hosts site.yml -o out").exits(0);
    assert_eq!(project.read("out/a/f"), "floor 3000");
}

#[test]
fn endless_recursion_meets_the_limit_and_not_the_end_of_the_stack() {
    for text in [
        "{% include 't.j2' %}",
        "{% extends 't.j2' %}",
        "{% for x in [1] recursive %}{{ loop([x]) }}{% endfor %}",
        "{% block b %}{{ self.b() }}{% endblock %}",
        "{% macro m() %}{% for x in [1] if m() %}{% endfor %}{% endmacro %}{{ m() }}",
    ] {
        with_template("a", text)
            .run("hosts site.yml -o out")
            .exits(1)
            .says("exceeds the limit of 5000 levels");
    }
}
