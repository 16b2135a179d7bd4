//! `--ansible-version`, in what recordings cannot show: its ways in, unknown values, secrets and refusals.

use noderender::Renderer;
use pretty_assertions::assert_eq;

use crate::support::Sandbox;

const AS_2_18: &str = "hosts --playbook site.yml -o out --ansible-version 2.18";

/// The word is `hunter2-xyzzy`, and the password `pw`.
const VAULTED: &str = "\
word: !vault |
  $ANSIBLE_VAULT;1.1;AES256
  64386366666364643063303436313264663565313132616531646636613739366331313333363266
  3236643464633230336530666437323635303166383934620a343834353138396366383661643561
  65643965623264373836313431366536616663656632313938646630376439633131353734373839
  6566313032323330380a336564373239336430363337656365376637306237326632323237663264
  6231
";

/// Host `a` registers a command as `r`, and writes `content` to `/f`.
fn project(vars: &str, content: &str) -> Sandbox {
    let playbook = format!(
        "- hosts: a\n  gather_facts: false\n  tasks:\n    - {{command: hostname, register: r}}\n    - copy:\n        dest: /f\n        content: |-\n          {content}\n"
    );
    Sandbox::new(&[("hosts", "a\nb\n"), ("group_vars/all.yml", vars), ("site.yml", &playbook)])
}

#[test]
fn the_version_comes_from_the_option_the_settings_or_the_api() {
    let project = project("", "v{{ ansible_version.full }}");
    project.run("hosts --playbook site.yml -o out").exits(0).prints("As ansible-core 2.19");
    project
        .run("hosts --playbook site.yml -o out --ansible-version 2.18.6")
        .exits(0)
        .prints("As ansible-core 2.18");
    assert_eq!(project.read("out/a/f"), "v2.18.6");

    project.write("noderender.yml", "ansible-version: 2.20\n");
    let outcome = project.run("hosts --playbook site.yml -o out --format json").exits(0);
    assert_eq!(outcome.json()["ansible_version"], "2.20");

    let renderer = Renderer::new(project.path("hosts")).playbook(project.path("site.yml"));
    let rendering = renderer.ansible_version("2.14".parse().unwrap()).render().unwrap();
    assert_eq!(rendering.read("a", "/f").unwrap(), b"v2.14.18");
}

#[test]
fn a_version_that_we_do_not_know_is_refused() {
    let project = project("", "x");
    for version in ["2.13", "2.23", "11.13.0", "2", "newest"] {
        project.run(&format!("hosts -o out --ansible-version {version}")).exits(2).says("from 2.14 to 2.22");
    }
    project.write("noderender.yml", "limit: a\nansible-version: 2.9\n");
    project.run("hosts -o out").exits(1).says("noderender.yml:2").says("from 2.14 to 2.22");
}

#[test]
fn an_unknown_part_spoils_only_itself() {
    let vars = "conf: {port: 80, name: '{{ r.stdout }}'}\nmerged: \"{{ conf | combine({'a': 1}) }}\"\n";
    let known = project(vars, "port={{ conf.port }} {{ merged.a }}");
    known.run(AS_2_18).exits(0);
    assert_eq!(known.read("out/a/f"), "port=80 1");
    for content in ["{{ merged.name | default('x') }}", "{{ conf.name is string }}", "[{{ conf.name }}]"] {
        project(vars, content).run(AS_2_18).exits(1).says("unknown-value");
    }
}

#[test]
fn an_unsupported_part_spoils_only_itself() {
    let vars = "conf: {port: 80, name: '{{ 1 | some.collection.filter }}'}\n";
    project(vars, "port={{ conf.port }}").run(AS_2_18).exits(0);
    project(vars, "{{ conf.name | default('x') }}").run(AS_2_18).exits(1).says("some.collection.filter");
}

#[test]
fn what_old_releases_write_by_accident_never_reaches_a_file() {
    let vars = "url: 'http://{{ nope }}/'\n";
    for content in ["{{ hostvars.b.url }}", "{{ hostvars.b.url | default('x') }}"] {
        project(vars, content).run(AS_2_18).exits(1).says("`nope` is undefined");
    }
    for content in ["a={{ nope | default(omit) }}", "{{ ['a', omit] }}", "{{ {'a': omit} | to_json }}"] {
        project(vars, content).run(AS_2_18).exits(1).says("writing `omit` into a file");
    }
}

#[test]
fn a_secret_stays_one_when_its_text_is_read_as_data() {
    let vars = format!("{VAULTED}listed: \"['{{{{ word }}}}', 'plain']\"\ncopied: '{{{{ word }}}}'\n");
    for content in ["x {{ listed[0] }}", "x {{ copied }}", "x {{ word | string }}", "{{ listed | to_json }}"]
    {
        let project = project(&vars, content);
        project.write("pw", "pw\n");
        project.run(&format!("{AS_2_18} --vault-password-file pw")).exits(0);
        assert!(project.read("out/a/f").contains("hunter2-xyzzy"), "{content}");
        project.run(&format!("{AS_2_18} --vault-password-file pw --redact")).exits(0);
        assert!(!project.read("out/a/f").contains("xyzzy"), "{content}");
    }
}

#[test]
fn a_relative_path_on_localhost_is_named_and_not_read_stale() {
    let playbook = "
- hosts: a
  gather_facts: false
  tasks:
    - {copy: {dest: report.txt, content: new}, delegate_to: localhost}
    - copy: {dest: /f, content: \"{{ lookup('file', 'report.txt') }}\"}
";
    let project = Sandbox::new(&[("hosts", "a\n"), ("report.txt", "old"), ("site.yml", playbook)]);
    project.run("hosts --playbook site.yml -o out").exits(1).says("unknown-value");
}

#[test]
fn a_vars_root_that_would_change_the_variables_is_refused() {
    let project = Sandbox::new(&[
        ("hosts", "a\n"),
        ("ansible.cfg", "[defaults]\nplaybook_vars_root = all\n"),
        ("site.yml", "- {hosts: a, gather_facts: false, roles: [web]}\n"),
        ("roles/web/tasks/main.yml", "- copy: {dest: /f, content: x}\n"),
    ]);
    project.run("hosts --playbook site.yml -o out").exits(0);
    project.write("roles/web/group_vars/all.yml", "port: 80\n");
    project.run("hosts --playbook site.yml -o out").exits(1).says("playbook_vars_root");
}

/// ansible-core 2.14 runs the playbook with `x` undefined, and 2.19 does not find it.
#[test]
fn words_after_an_imported_playbook_are_dropped_until_2_18() {
    let inner = "- {hosts: all, gather_facts: false, tasks: [copy: {dest: /a, content: \"{{ x | default('none') }}\"}]}";
    let sandbox = Sandbox::new(&[
        ("hosts", "h1"),
        ("site.yml", "- import_playbook: inner.yml x=y"),
        ("inner.yml", inner),
    ]);
    sandbox.run("hosts --playbook site.yml -o out --ansible-version 2.14").exits(0);
    assert_eq!(sandbox.read("out/h1/a"), "none");
    sandbox.run("hosts --playbook site.yml -o out --ansible-version 2.19").exits(1).says("does not exist");
}
