//! Lookups and collection filters, where a conformance case cannot tell what must happen; and our own collection.

use pretty_assertions::assert_eq;

use crate::support::{Outcome, Sandbox, repository, tree};

const OPENSHIFT: &str = include_str!("data/openshift_filters.yml");

fn render(template: &str, options: &str) -> Outcome {
    let sandbox = Sandbox::new(&[("inventory.yml", OPENSHIFT), ("case.j2", template)]);
    sandbox.run(&format!("template inventory.yml --host m case.j2 {options}"))
}

#[test]
fn openshift_filters_give_what_the_installer_gives() {
    let cases = OPENSHIFT.lines().filter_map(|line| line.trim().split_once(" => "));
    let (template, expected): (String, String) = cases
        .map(|(expression, result)| (format!("x{{{{ [{expression}] }}}}\n"), format!("x[{result}]\n")))
        .unzip();
    assert_eq!(render(&template, "--profile openshift").exits(0).stdout, expected);
}

#[test]
fn openshift_plugins_need_their_profile() {
    render("{{ 'a,b' | oo_split }}", "--profile none").exits(1).says("oo_split");
    render("{{ lookup('oo_option', 'x') }}", "--profile none").exits(1).says("--profile openshift");
}

#[test]
fn old_names_of_address_filters_need_legacy() {
    for name in ["ipaddr", "ansible.netcommon.ipaddr"] {
        let template = format!("{{{{ '192.0.2.1/24' | {name}('netmask') }}}}");
        render(&template, "--profile none").exits(1).says(name);
        render(&template, "--profile none --legacy").exits(0).prints("255.255.255.0");
    }
}

#[test]
fn what_needs_chance_or_a_program_is_unknown_even_with_a_default() {
    for (expression, named) in [
        ("lookup('pipe', 'true', errors='ignore')", "lookup('pipe')"),
        ("lookup('lines', 'true')", "lookup('lines')"),
        ("lookup('password', 'absent')", "lookup('password')"),
        ("lookup('random_choice', 1, 2)", "lookup('random_choice')"),
        ("60 | random", "random without a seed"),
        ("[1, 2] | shuffle", "shuffle without a seed"),
        ("'x' | password_hash", "password_hash without a salt"),
        ("'x' | vault('key')", "vault without a salt"),
    ] {
        render(&format!("{{{{ {expression} | default('d') }}}}"), "--profile none").exits(1).says(named);
    }
}

#[test]
fn a_seeded_password_writes_no_file() {
    let template = "{{ lookup('password', 'stored', seed='a') | length }}";
    let sandbox = Sandbox::new(&[("inventory.yml", OPENSHIFT), ("case.j2", template)]);
    sandbox.run("template inventory.yml --host m case.j2 --profile none").exits(0).prints("20");
    assert!(!sandbox.path("stored").exists());
}

/// Ansible needs a further package for bcrypt, so this is the C library's result.
#[test]
fn bcrypt_matches_the_c_library() {
    render(
        "{{ 'secret' | password_hash('blowfish', '1234567890123456789012', rounds=4, ident='2y') }}",
        "--profile none",
    )
    .exits(0)
    .prints("$2y$04$123456789012345678901u//h8y7tq3SNKU3W0iQ9NrkyT8n5fXPS");
}

#[test]
fn runaway_arguments_reach_a_limit() {
    for expression in [
        "q('sequence', 'count=9000000000')",
        "q('nested', range(2000), range(2000), range(2000))",
        "'::/0' | ansible.utils.usable_range",
        "'x' | password_hash('sha512', 'salt', rounds=999999999)",
        "'x' | password_hash('blowfish', 'a' * 22, rounds=31)",
        "1 | json_query('!' * 100000 ~ '@')",
        "[1] | json_query('[@, @][] | ' * 40 ~ '@')",
    ] {
        render(&format!("{{{{ {expression} }}}}"), "--profile none").exits(1).says("exceeds the limit");
    }
}

#[test]
fn the_written_collection_is_the_one_in_the_wheel_and_has_the_programs_version() {
    let (sandbox, inner) = (Sandbox::new(&[]), "ansible_collections/noderender/files");
    sandbox.run("collection here").exits(0).prints(&format!("here/{inner}"));
    for (path, text) in tree(&sandbox.path("here").join(inner)) {
        assert_eq!(
            text,
            std::fs::read_to_string(repository("src/collection/purelib").join(inner).join(&path)).unwrap(),
            "{path}"
        );
    }
    let manifest: serde_json::Value =
        serde_json::from_str(&sandbox.read(&format!("here/{inner}/MANIFEST.json"))).unwrap();
    assert_eq!(manifest["collection_info"]["version"], env!("CARGO_PKG_VERSION"));
    sandbox.run("in-place 0.0.1").exits(2).says("another version");
}

#[test]
fn the_task_in_place_of_an_import_is_no_difference() {
    let site = "- hosts: all\n  gather_facts: false\n  tasks:\n    - command: before\n    - import_tasks: config.yml\n      \
                tags: files\n    - command: after\n";
    let config = "- copy: {dest: /etc/a, content: a, mode: '0644'}\n- {copy: {dest: /etc/b, content: b}, when: false}\n";
    let settings = "inventory: web1,\nplaybook: site.yml\ngolden: golden\n";
    let sandbox = Sandbox::new(&[("site.yml", site), ("config.yml", config), ("noderender.yml", settings)]);
    sandbox.run("check --update").exits(0);
    let reports = || ["lint --format json", "coverage --format json"].map(|line| sandbox.run(line).json());
    let before = reports();
    for task in ["noderender.files.tasks: config.yml", "noderender.files.tasks: file=config.yml"] {
        sandbox.write("site.yml", site.replace("import_tasks: config.yml", task));
        sandbox.run("check").exits(0).prints("1 file");
        assert_eq!(reports(), before);
    }
    sandbox.write("config.yml", config.replace("content: a", "content: c"));
    sandbox.run("check").exits(1).prints("/etc/a");
}

#[test]
fn the_result_of_the_task_in_place_is_known_only_to_a_host() {
    let site = "- hosts: all\n  gather_facts: false\n  tasks:\n    - {noderender.files.tasks: config.yml, register: done}\n    \
                - {copy: {dest: /etc/b, content: b}, when: done is changed}\n";
    let sandbox = Sandbox::new(&[("site.yml", site), ("config.yml", "- copy: {dest: /etc/a, content: a}\n")]);
    sandbox.run("web1, site.yml -o out --allow-unknown").exits(0).prints("/etc/b");
    assert_eq!(sandbox.read("out/web1/etc/a"), "a");
}
