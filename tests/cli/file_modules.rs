//! What the file modules do where Ansible is no guide: hosts whose files are unknown, and `--base`.

use std::os::unix::fs::symlink;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Sandbox, tree};

const RENDER: &str = "hosts --playbook site.yml -o out";

fn project(tasks: &str) -> Sandbox {
    let playbook = format!("- hosts: all\n  gather_facts: false\n  tasks:{tasks}");
    Sandbox::new(&[("hosts", "a\nb\n"), ("site.yml", &playbook)])
}

/// One field of each of host `a`'s paths in the manifest.
fn recorded(sandbox: &Sandbox, field: &str) -> Value {
    let manifest: Value = serde_json::from_str(&sandbox.read("out/manifest.json")).unwrap();
    let paths = manifest["hosts"]["a"]["paths"].as_object().unwrap();
    paths.iter().filter_map(|(path, item)| Some((path.clone(), item.get(field)?.clone()))).collect()
}

#[test]
fn without_a_base_edits_give_fragments_and_keep_their_conditions() {
    let sandbox = project(
        r#"
    - lineinfile: {path: /existing, line: one}
    - lineinfile: {path: /created, line: two, create: true, mode: u+x}
    - copy: {dest: /seed, content: "seed\n", force: false}
    - copy: {dest: /whole, content: "a\n"}
    - lineinfile: {path: /whole, line: b}
    - file: {path: /theirs, owner: app}
    - file: {path: /old, state: absent}
    - file: {path: /flag, state: touch}
"#,
    );
    sandbox.run(RENDER).exits(0);
    let files =
        [("created", "two\n"), ("existing", "one\n"), ("flag", ""), ("seed", "seed\n"), ("whole", "a\nb\n")];
    assert_eq!(tree(&sandbox.path("out/a")), files.map(|(path, text)| (path.into(), text.into())).into());
    let kinds = json!({"/created": "edit", "/existing": "edit", "/flag": "edit", "/old": "removal",
        "/seed": "file", "/theirs": "attributes", "/whole": "file"});
    assert_eq!(recorded(&sandbox, "kind"), kinds);
    assert_eq!(
        recorded(&sandbox, "when"),
        json!({"/existing": "exists", "/seed": "missing", "/theirs": "exists"})
    );
    assert_eq!(recorded(&sandbox, "chmod"), json!({"/created": "u+x"}));
}

#[test]
fn what_only_the_host_holds_never_decides_a_file() {
    let questions = [
        ("stat: {path: /etc/x}", "r.stat.exists | default(false)"),
        ("slurp: {src: /etc/x}", "r.content"),
        ("copy: {dest: /etc/x, content: x}", "r.changed"),
        ("lineinfile: {path: /etc/x, line: x, create: true}", "r is changed"),
        ("copy: {src: /etc/x, dest: /etc/y, remote_src: true}", "1"),
        ("assemble: {src: /etc/x, dest: /etc/y}", "1"),
    ];
    for (task, expression) in questions {
        let tasks = format!(
            "\n    - {{{task}, register: r}}\n    - copy: {{dest: /answer, content: '={{{{ {expression} }}}}'}}\n"
        );
        project(&tasks).run(RENDER).exits(1).says("only a live host could decide");
    }
}

#[test]
fn what_tasks_wrote_or_removed_is_known_without_a_base() {
    let sandbox = project(
        r#"
    - file: {path: /parts, state: absent}
    - {stat: {path: /parts/old}, register: old}
    - file: {path: /parts, state: directory}
    - {copy: {dest: /parts/1, content: one}, register: new}
    - assemble: {src: /parts, dest: /all}
    - {slurp: {src: /all}, register: all}
    - copy: {dest: /answer, content: "{{ old.stat.exists }} {{ new.changed }} {{ all.content | b64decode }}"}
    - copy: {src: hosts, dest: /usr/local/bin}
"#,
    );
    sandbox.run(RENDER).exits(0);
    assert_eq!(sandbox.read("out/a/answer"), "False True one");
    assert_eq!(sandbox.read("out/a/usr/local/bin/hosts"), "a\nb\n");
}

#[test]
fn a_hosts_own_base_file_wins_and_links_in_the_base_lead_within_the_host() {
    let sandbox =
        project("\n    - lineinfile: {path: '/etc/{{ item }}', line: new}\n      loop: [x, link]\n");
    sandbox.write("base/etc/x", "common\n");
    sandbox.write("base/b/etc/x", "own\n");
    sandbox.write("base/etc/passwd", "base\n");
    symlink("/etc/passwd", sandbox.path("base/etc/link")).unwrap();
    sandbox.run(&format!("{RENDER} --base base")).exits(0);
    assert_eq!(sandbox.read("out/a/etc/x"), "common\nnew\n");
    assert_eq!(sandbox.read("out/b/etc/x"), "own\nnew\n");
    assert_eq!(sandbox.read("out/b/etc/passwd"), "base\nnew\n");
}

#[test]
fn validate_is_reported_and_never_run() {
    let sandbox = project("\n    - copy: {dest: /x, content: x, validate: 'touch ran %s'}\n");
    sandbox.run(RENDER).exits(0).prints("Not run: `validate` of 2 files");
    assert!(!sandbox.path("ran").exists());
    assert_eq!(recorded(&sandbox, "options"), json!({"/x": {"validate": "touch ran %s"}}));
}

#[test]
fn runaway_paths_end_in_an_error() {
    let cycle =
        "\n    - file: {path: /a, src: a, state: link, force: true}\n    - copy: {dest: /a/b, content: x}\n";
    project(cycle).run(RENDER).exits(1).says("too many levels");
    project("\n    - copy: {dest: \"{{ '/a' * 999 }}\", content: x}\n").run(RENDER).exits(1).says("limit");
    project("\n    - copy: {dest: \"/{{ 'a' * 999 }}\", content: x}\n").run(RENDER).exits(1).says("limit");
}

#[test]
fn hosts_that_share_a_long_line_keep_their_own_files() {
    let sandbox = project(
        r#"
    - lineinfile: {path: /x, regexp: "^N=", line: "N={{ 'n' * 5000 }}", create: true}
    - lineinfile: {path: /x, line: "{{ inventory_hostname }}"}
    - lineinfile: {path: /x, regexp: "^N=", line: "N={{ 'm' * 5000 }}"}
"#,
    );
    sandbox.run(RENDER).exits(0);
    for host in ["a", "b"] {
        assert_eq!(sandbox.read(&format!("out/{host}/x")), format!("N={}\n{host}\n", "m".repeat(5000)));
    }
    assert_eq!(sandbox.read("out/.edits/edits.json").matches("lineinfile").count(), 4);
}

#[test]
fn a_copied_directory_keeps_links_when_told_to_and_never_loops() {
    let sandbox = project(
        "\n    - copy: {src: dir/, dest: /kept, local_follow: false}\n    - copy: {src: dir/, dest: /followed}\n",
    );
    sandbox.write("files/dir/x", "x");
    symlink("x", sandbox.path("files/dir/link")).unwrap();
    symlink(".", sandbox.path("files/dir/again")).unwrap();
    sandbox.run(RENDER).exits(0);
    let files = |dir: &str| tree(&sandbox.path(dir)).into_values().collect::<Vec<_>>();
    assert_eq!(files("out/a/kept"), ["-> .", "-> x", "x"]);
    assert_eq!(files("out/a/followed"), ["-> .", "x", "x"]);
}

#[test]
fn a_path_that_one_task_takes_for_a_directory_and_the_next_for_a_file_is_undecided() {
    let sandbox =
        project("\n    - lineinfile: {path: /d/e/f, line: x}\n    - copy: {dest: /d, content: x}\n");
    sandbox.run(&format!("{RENDER} --allow-unknown")).exits(0);
    assert_eq!(recorded(&sandbox, "kind"), json!({"/d": "undecided", "/d/e/f": "edit"}));
}

#[test]
fn an_edit_through_a_link_gives_its_owner_to_the_link() {
    let sandbox = project(
        "
    - copy: {dest: /real, content: x}
    - file: {path: /link, src: real, state: link}
    - lineinfile: {path: /link, line: y, group: staff, mode: '0600'}
",
    );
    sandbox.run(RENDER).exits(0);
    assert_eq!(recorded(&sandbox, "group"), json!({"/link": "staff"}));
    assert_eq!(recorded(&sandbox, "chmod"), json!({}));
}

#[test]
fn a_task_that_is_not_run_may_bring_back_what_was_removed_or_fetch_a_source() {
    let (removal, need) =
        ("\n    - file: {path: /key, state: absent}", "\n    - file: {path: /key, mode: '0600'}\n");
    project(&[removal, need].concat()).run(RENDER).exits(1).says("is absent");
    project(&[removal, "\n    - command: make-key", need].concat()).run(RENDER).exits(0);
    let fetching =
        "\n    - fetch: {src: /ca, dest: made/ca, flat: true}\n    - copy: {src: made/ca, dest: /etc/ca}\n";
    project(fetching).run(&format!("{RENDER} --allow-unknown")).exits(0).prints("Undecided");
}

/// The text is what ansible-core 2.19 wrote.
#[test]
fn a_hard_link_shares_a_new_mode_and_a_circle_of_links_can_be_looked_at() {
    let sandbox = project(
        "
    - copy: {dest: /a, content: x, mode: '0644'}
    - file: {path: /b, src: /a, state: hard}
    - copy: {dest: /a, content: x, mode: '0404'}
    - {stat: {path: /b}, register: b}
    - file: {path: /l, src: l, state: link, force: true, follow: false}
    - {stat: {path: /l}, register: l}
    - copy: {dest: /out, content: '{{ b.stat.mode }} {{ l.stat.islnk }} {{ l.stat.lnk_target }} {{ l.stat.readable }}'}
",
    );
    sandbox.run(RENDER).exits(0);
    assert_eq!(sandbox.read("out/a/out"), "0404 True l False");
}

#[test]
fn a_dest_without_a_slash_is_not_taken_for_one_file_where_that_would_lose_another() {
    let sandbox = project(
        r#"
    - {copy: {src: "{{ item }}", dest: /etc/app/conf.d}, loop: [a.conf, b.conf]}
    - {copy: {src: "{{ item }}", dest: /etc/app/main.conf}, loop: [a.conf, b.conf]}
    - {copy: {src: a.conf, dest: /etc/app/settings}}
    - {copy: {src: "{{ item }}", dest: /srv/app}, loop: [a.conf, b.conf, a.conf]}
"#,
    );
    sandbox.write("files/a.conf", "a\n");
    sandbox.write("files/b.conf", "b\n");
    sandbox.run(RENDER).exits(1).says("the type of /srv/app (if it is a directory, end `dest` with a slash)");
    sandbox.run(&format!("{RENDER} --allow-unknown")).exits(0);
    let files =
        [("conf.d/a.conf", "a\n"), ("conf.d/b.conf", "b\n"), ("main.conf", "b\n"), ("settings", "a\n")];
    let files = files.map(|(path, text)| (format!("etc/app/{path}"), text.into()));
    assert_eq!(tree(&sandbox.path("out/a")), files.into());
    assert_eq!(sandbox.read("out/.review/drafts/a/srv/app"), "a\nb\na\n");

    for dir in ["base/etc/app", "base/srv/app"] {
        std::fs::create_dir_all(sandbox.path(dir)).unwrap();
    }
    sandbox.run(&format!("{RENDER} --base base")).exits(0);
    assert_eq!(sandbox.read("out/a/etc/app/conf.d"), "b\n");
    assert_eq!(sandbox.read("out/a/srv/app/b.conf"), "b\n");
}

#[test]
fn hosts_that_differ_only_in_their_python_do_not_share_an_edit() {
    let sandbox = project(
        r#"
    - copy: {dest: /f, content: ab}
    - replace: {path: /f, regexp: ".*", replace: x}
"#,
    );
    sandbox.write("facts/a", r#"{"ansible_python_version": "3.6.15"}"#);
    sandbox.write("facts/b", r#"{"ansible_python_version": "3.11.7"}"#);
    sandbox.run(&format!("{RENDER} --facts facts")).exits(0);
    assert_eq!([sandbox.read("out/a/f"), sandbox.read("out/b/f")], ["x", "xx"]);
}

#[test]
fn each_item_becomes_its_own_user() {
    let sandbox = project(
        r#"
    - {copy: {dest: "/{{ item }}", content: x}, become: true, become_user: "{{ item }}", loop: [ann, bob]}
    - copy: {dest: "/{{ ansible_become_user }}", content: x}
      become: true
      loop: [cy, di]
      loop_control: {loop_var: ansible_become_user}
"#,
    );
    sandbox.run(RENDER).exits(0);
    let users = ["ann", "bob", "cy", "di"].map(|name| (format!("/{name}"), json!({"become_user": name})));
    assert_eq!(recorded(&sandbox, "written_with"), Value::from_iter(users));
}
