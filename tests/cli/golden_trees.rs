//! A golden tree passes in any clone and for any user, and `check` says when it might not.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{BINARY, Outcome, Sandbox, repository, tree};

const CHECK: &str = "check hosts --playbook site.yml --golden golden";

/// `tasks` is the inside of a YAML flow list.
fn project(tasks: &str) -> Sandbox {
    let site = format!("[{{hosts: web, gather_facts: false, tasks: [\n{tasks}]}}]");
    Sandbox::new(&[("hosts", "lb\n[web]\nweb1\nweb2\n"), ("site.yml", &site)])
}

#[test]
fn it_holds_no_path_of_the_checkout() {
    let first = project(
        r#"{copy: {dest: "{{ playbook_dir }}/made/x", content: x}, delegate_to: localhost},
        {copy: {dest: /etc/a, content: "from {{ playbook_dir }}/site.yml and {{ inventory_file }}"}},
        {lineinfile: {path: /etc/b, line: "{{ playbook_dir }}", create: true}},
        {file: {path: /etc/c, src: "{{ playbook_dir }}/c", state: link, force: true}}"#,
    );
    first.run(&format!("{CHECK} --update")).exits(0);
    let checkout = first.path("").canonicalize().unwrap();
    for (path, text) in tree(&first.path("golden")) {
        assert!(
            !format!("{path}{text}").contains(&checkout.to_str().unwrap()[1..]),
            "{path} names the checkout"
        );
    }
    let second = Sandbox::new(&[]);
    fs::rename(first.path(""), second.path("moved")).unwrap();
    Outcome::of(second.command(BINARY).current_dir(second.path("moved")).args(CHECK.split(' '))).exits(0);
    assert!(!second.path("moved/golden/deploy.yml").exists(), "a deploy would write the stand-ins");
}

#[test]
fn a_hosts_directory_may_have_the_name_of_the_checkout() {
    let (first, second) =
        (project(r#"{copy: {dest: "{{ app }}/a", content: "{{ app }}/data"}}"#), Sandbox::new(&[]));
    let app = format!("-e app={}", second.path("").canonicalize().unwrap().display());
    first.run(&format!("{CHECK} --update {app}")).exits(0);
    second.copy(&first.path(""), ".");
    second.run(&format!("{CHECK} {app}")).exits(0);
}

#[test]
fn a_file_that_its_owner_may_not_read_passes_for_any_user() {
    let sandbox = project(r#"{copy: {dest: /etc/gshadow, content: x, mode: "0000"}}"#);
    sandbox.run(&format!("{CHECK} --update")).exits(0);
    // As root writes it, as another user does, and as git checks it out.
    let own = sandbox.path("golden/web1/etc/gshadow").metadata().unwrap().permissions().mode();
    for mode in [own, 0o400, 0o644] {
        fs::set_permissions(sandbox.path("golden/web1/etc/gshadow"), fs::Permissions::from_mode(mode))
            .unwrap();
        sandbox.run(CHECK).exits(0);
    }
}

#[test]
fn it_survives_the_rules_of_git() {
    let sandbox = project(
        r#"{copy: {dest: /srv/.gitignore, content: "*.conf\n"}}, {copy: {dest: /srv/local.conf, content: "x\r\n"}},
        {copy: {dest: /srv/.git/config, content: x}}, {copy: {dest: /etc/tls.pem, content: x}}"#,
    );
    let shell = |script: &str| Outcome::of(sandbox.command("sh").args(["-ec", script])).exits(0);
    shell("git init -q; printf '*.pem\nsrv\n' > .gitignore; echo '* text=auto' > .gitattributes");
    sandbox.run(&format!("{CHECK} --update --deny-warnings")).exits(0);
    shell("git add -A; git -c user.name=a -c user.email=a@example.com commit -qm x; git clone -q . clone");
    sandbox.run("check hosts --playbook site.yml --golden clone/golden").exits(0).prints("8 files");
    sandbox.write(".gitignore", "golden\n");
    sandbox.run(&format!("{CHECK} --update")).exits(0).says("git would leave golden out");
}

#[test]
fn hosts_share_one_copy_and_a_binary_is_a_digest() {
    let sandbox =
        project("{copy: {dest: /etc/a, content: '{{ text | d(1) }}'}}, {copy: {dest: /opt/tool, src: tool}}");
    sandbox.write("tool", [0; 9000]);
    sandbox.run(&format!("{CHECK} --update")).exits(0).prints("4 paths on 2 hosts").never_shows("+1");
    assert!(!sandbox.path("golden/web2").exists());
    assert!(sandbox.read("golden/web1/opt/tool").starts_with("«binary of 9000 bytes, sha256:"));

    // The host that holds the copy changes, and the other keeps its text.
    sandbox.run(&format!("{CHECK} --update --limit web1 -e text=2")).exits(0);
    assert_eq!(["web1", "web2"].map(|host| sandbox.read(&format!("golden/{host}/etc/a"))), ["2", "1"]);
    sandbox.run(&format!("{CHECK} --limit web2")).exits(0);
    sandbox.write("tool", [[0; 8999].as_slice(), &[1]].concat());
    sandbox.run(&format!("{CHECK} --limit web2")).exits(1).prints("changed /opt/tool on web2");
}

#[test]
fn a_manifest_cannot_point_outside_its_trees() {
    let sandbox = project("{copy: {dest: /a, content: x}}");
    sandbox.run(&format!("{CHECK} --update")).exits(0);
    sandbox.write("a", "private");
    sandbox.write(
        "golden/manifest.json",
        sandbox.read("golden/manifest.json").replace(r#""copy":"web1""#, r#""copy":"..""#),
    );
    sandbox.run(CHECK).exits(1).prints("missing /a on web2").never_shows("private");
}

#[test]
fn stored_trees_that_share_copies_still_pass() {
    let sandbox = Sandbox::new(&[]);
    sandbox.copy(&repository("tests/golden-format-3"), ".");
    sandbox.run("check").exits(0);
    sandbox
        .run("check -e port=81")
        .exits(1)
        .prints("changed /etc/app.conf on 3 hosts")
        .prints("changed draft of /etc/id on 3 hosts");
}

#[test]
fn an_empty_inventory_is_an_error_and_empties_nothing() {
    let sandbox = project("{copy: {dest: /a, content: x}}");
    sandbox.run("hosts --playbook site.yml -o out").exits(0);
    sandbox.write("hosts", "");
    sandbox.run("hosts --playbook site.yml -o out").exits(1).says("the inventory has no host");
    sandbox.run(&format!("{CHECK} --update")).exits(1).says("the inventory has no host");
    assert_eq!(sandbox.read("out/web1/a"), "x");
}

#[test]
fn a_limited_check_names_the_tasks_that_span_hosts() {
    let sandbox = project(
        "{copy: {dest: /own, content: x}},
        {copy: {dest: /once, content: x}, run_once: true},
        {lineinfile: {path: /members, line: '{{ inventory_hostname }}', create: true}, delegate_to: lb}",
    );
    sandbox.run(&format!("{CHECK} --update --deny-warnings")).exits(0);
    sandbox
        .run(&format!("{CHECK} --limit web2"))
        .exits(1)
        .says("site.yml:3")
        .says("site.yml:4")
        .never_shows("site.yml:2");
    // No task runs for this host, so only the golden tree can tell.
    sandbox
        .run(&format!("{CHECK} --limit lb"))
        .exits(1)
        .says("warning[limit-changes-files]")
        .says("site.yml:4");
}

#[test]
fn a_redacted_tree_of_the_first_release_still_passes() {
    let sandbox = Sandbox::new(&[]);
    sandbox.copy(&repository("tests/format-1-redacted"), ".");
    let check = format!("{CHECK} --vault-password-file password");
    sandbox.run(&check).exits(0);
    sandbox.run(&format!("{check} -e port=5433")).exits(1).prints("+port=5433").never_shows("made-up");
}
