//! What is secret though it is in no vault: private keys, and the files that git ignores.

use pretty_assertions::assert_eq;

use super::{PLAY, project, redact, vault};
use crate::support::{Outcome, Sandbox, repository};

pub fn git(sandbox: &Sandbox, arguments: &str) {
    let identity = ["-c", "user.name=me", "-c", "user.email=me@example.com"];
    Outcome::of(sandbox.command("git").args(identity).args(arguments.split(' '))).exits(0);
}

fn key(kind: &str, body: &str) -> String {
    format!("-----BEGIN {kind}PRIVATE KEY-----\n{body}\n-----END {kind}PRIVATE KEY-----\n")
}

#[test]
fn a_private_key_is_secret_in_any_file_and_after_any_filter() {
    let tasks = "{copy: {src: tls.pem, dest: /tls.pem}}, {command: 'load {{ identity }}'},
        {copy: {content: \"{{ lookup('file', 'tls.pem') | b64encode }} {{ identity | b64encode }}\", dest: /b64}}";
    let sandbox = project("{}", tasks);
    sandbox.write("tls.pem", format!("certificate\n{}", key("EC ", "SEKRET1")));
    sandbox
        .write("host_vars/web1.yml", serde_json::json!({"identity": key("OPENSSH ", "SEKRET2")}).to_string());
    redact(&sandbox, "");
    assert_eq!(sandbox.read("golden/web1/tls.pem"), format!("certificate\n{}", key("EC ", "<redacted>")));
    assert_eq!(sandbox.read("golden/web1/b64"), "<redacted> <redacted>");
}

#[test]
fn a_file_that_git_ignores_is_secret_unless_it_is_of_an_installed_role() {
    let tasks = "{copy: {src: licence, dest: /a}}, {template: {src: local.j2, dest: /b}},
        {copy: {content: \"{{ lookup('file', 'licence') }} {{ licensee }} {{ port }}\", dest: /c}},
        {import_role: {name: installed}}, {import_role: {name: own}}";
    let sandbox = project("{}", tasks);
    let copy = |name| format!("- copy: {{src: file, dest: /{name}}}");
    for (path, text) in [
        (".gitignore", "licence\nlocal.*\nroles/installed\nroles/own/files/\n"),
        ("files/licence", "SEKRET1"),
        ("local.j2", "SEKRET2 {{ port }}"),
        ("group_vars/all/local.yml", "licensee: SEKRET3"),
        ("group_vars/all/plain.yml", "port: 80"),
        ("roles/installed/tasks/main.yml", &copy("installed")),
        ("roles/installed/files/file", "open"),
        ("roles/own/tasks/main.yml", &copy("own")),
        ("roles/own/files/file", "SEKRET4"),
    ] {
        sandbox.write(path, text);
    }
    git(&sandbox, "init -q");
    for _before_and_after_the_first_commit in 0..2 {
        redact(&sandbox, "");
        assert_eq!(sandbox.read("golden/web1/c"), "<redacted> <redacted> 80");
        assert_eq!(sandbox.read("golden/web1/installed"), "open");
        git(&sandbox, "add -A");
    }
    git(&sandbox, "add --force files/licence");
    sandbox.run(&format!("check {PLAY} --golden golden")).exits(1).prints("SEKRET1");
}

#[test]
fn a_project_that_git_ignores_whole_is_not_secret() {
    let site = "[{hosts: all, gather_facts: false, tasks: [{copy: {src: motd, dest: /motd}}]}]";
    let files = [(".gitignore", "scratch"), ("scratch/site.yml", site), ("scratch/motd", "open")];
    let sandbox = Sandbox::new(&files);
    git(&sandbox, "init -q");
    sandbox.run("check web1, scratch/site.yml --golden golden --update").exits(0);
    assert_eq!(sandbox.read("golden/web1/motd"), "open");
}

#[test]
fn an_upstream_of_nginx_is_no_credential() {
    let sandbox = project("{}", "{copy: {dest: /site, content: 'proxy_pass: {{ proxy_pass }}'}}");
    redact(&sandbox, "-e proxy_pass=http://backend:8080");
    assert_eq!(sandbox.read("golden/web1/site"), "proxy_pass: http://backend:8080");
}

#[test]
fn a_tree_that_was_stored_in_clear_is_compared_in_clear_until_an_update_redacts_it() {
    let sandbox = project("word: SEKRET1", "{copy: {dest: /x, content: 'auth {{ word }}'}}");
    sandbox.run(&format!("{PLAY} -o golden")).exits(0);
    sandbox.run(&format!("check {PLAY} --golden golden")).exits(0);
    redact(&sandbox, "").prints("is up to date");
    sandbox.run(&format!("check {PLAY} --golden golden")).exits(0);
}

#[test]
fn a_stored_tree_that_hid_other_things_passes_until_one_of_its_files_changes() {
    let sandbox = Sandbox::new(&[]);
    sandbox.copy(&repository("tests/format-1-former-secrets"), "");
    let check = "check hosts site.yml --golden golden";
    sandbox.run(check).exits(0);
    sandbox.write("files/tls.key", key("", "SEKRET1"));
    sandbox.run(check).exits(1).prints("/etc/tls.key").never_shows("SEKRET").never_shows("not a real key");
    sandbox.write("site.yml", sandbox.read("site.yml").replace("{{ db_password }}", "open"));
    sandbox.run(check).exits(1).prints("+auth open");
}

#[test]
fn a_diff_against_a_revision_hides_the_paths_and_names_of_both_sides() {
    let tasks = "{copy: {dest: '/hooks/{{ word }}/run', content: x}}, {copy: {dest: /x, content: x, owner: '{{ word }}'}}";
    let sandbox = project("word: sekretold", tasks);
    ["init -q", "add -A", "commit -qm first"].iter().for_each(|it| git(&sandbox, it));
    vault(&sandbox, "group_vars/all/vault.yml", "word: sekretnew");
    for format in ["human", "json", "markdown"] {
        let diff = sandbox.run(&format!("diff --git HEAD {PLAY} --format {format}"));
        diff.exits(1).prints("/hooks/").never_shows("sekret");
    }
}

#[test]
fn a_secret_keeps_its_mark_in_a_home_path_a_service_and_a_result() {
    let sandbox = project("tunnel: sekretridge", "");
    sandbox.write(
        "site.yml",
        "- hosts: all
  tasks:
    - {user: {name: '{{ tunnel }}'}, register: account}
    - {copy: {dest: '~/{{ tunnel }}.conf', content: x, owner: '{{ tunnel }}'}, notify: again, register: made}
    - copy: {dest: '~{{ tunnel }}/note', content: '{{ made.dest }} {{ made.owner }} {{ account.home }}'}
  handlers:
    - {name: again, service: {name: 'tunnel@{{ tunnel }}', state: restarted}}",
    );
    for format in ["json", "markdown"] {
        _ = std::fs::remove_dir_all(sandbox.path("golden"));
        redact(&sandbox, &format!("--assume debian-12 --format {format}")).never_shows("sekret");
    }
    assert_eq!(
        sandbox.read("golden/web1/<redacted>/note"),
        "/root/<redacted>.conf <redacted> /home/<redacted>"
    );
}
