//! Command lines as people write them for `ansible-playbook`, and what a project's plugins mean without `--plugins`.

use std::fs::File;
use std::time::{Duration, SystemTime};

use pretty_assertions::assert_eq;

use crate::support::{BINARY, Outcome, Sandbox, repository};

fn play(dest: &str, content: &str) -> String {
    format!(
        "- hosts: all\n  gather_facts: false\n  tasks:\n    - copy: {{dest: {dest}, content: \"{content}\"}}\n"
    )
}

fn project(content: &str, more: &[(&str, &str)]) -> Sandbox {
    Sandbox::new(&[&[("hosts", "[web]\nweb1\n"), ("site.yml", &play("/etc/a", content))], more].concat())
}

#[test]
fn a_playbook_may_stand_without_its_option() {
    for line in ["-i hosts site.yml", "hosts site.yml", "site.yml hosts", "render -i hosts site.yml"] {
        let sandbox = project("one", &[]);
        sandbox.run(&format!("{line} -o out")).exits(0);
        assert_eq!(sandbox.read("out/web1/etc/a"), "one");
    }
}

#[test]
fn several_playbooks_all_run_in_order_and_each_has_its_own_directory() {
    let first = "- {hosts: all, gather_facts: false, tasks: [set_fact: {handed_on: 1}]}\n";
    let last = play("/etc/b", "{{ handed_on }} {{ beside }}");
    let sandbox = project(
        "one",
        &[("first.yml", first), ("more/last.yml", &last), ("more/group_vars/all.yml", "beside: more\n")],
    );
    sandbox.write("usual.yml", "playbook: [first.yml, site.yml, more/last.yml]\n");
    for line in [
        "first.yml site.yml more/last.yml",
        "--playbook first.yml --playbook site.yml --playbook more/last.yml",
        "--config usual.yml",
    ] {
        sandbox.run(&format!("-i hosts {line} -o out")).exits(0);
        assert_eq!([sandbox.read("out/web1/etc/a"), sandbox.read("out/web1/etc/b")], ["one", "1 more"]);
    }
}

#[test]
fn a_collections_playbook_is_found_by_name() {
    let path = ".ansible/collections/ansible_collections/acme/base/playbooks/setup.yml";
    let sandbox = project("", &[(path, &play("/etc/b", "theirs"))]);
    sandbox.run("-i hosts acme.base.setup -o out").exits(0);
    assert_eq!(sandbox.read("out/web1/etc/b"), "theirs");
    sandbox.run("-i hosts acme.base.other -o out").exits(1).says("acme.base.other does not exist");
}

#[test]
fn a_vault_password_comes_from_an_id_or_is_asked_for() {
    let sandbox = project("{{ secret }}", &[("password", "open\n")]);
    let vault =
        sandbox.run("template hosts --host web1 --expr \"'secret: found' | vault('open', salt='s')\"");
    sandbox.write("group_vars/all.yml", vault.exits(0).stdout.trim_end());
    for option in [
        "--vault-id prod@password",
        "--vault-id password",
        "--vault-id prod@prompt",
        "-J",
        "--ask-vault-pass",
    ] {
        let mut command = sandbox.command(BINARY);
        command.args(format!("-i hosts site.yml -o out {option}").split(' '));
        Outcome::of(command.stdin(File::open(sandbox.path("password")).unwrap())).exits(0);
        assert_eq!(sandbox.read("out/web1/etc/a"), "found");
    }
    sandbox.run("-i hosts site.yml -o out -J").exits(2).says("no vault password was typed");
}

#[test]
fn options_beat_the_settings_and_lose_to_the_inventory() {
    let sandbox = project(
        "{{ ansible_user }} {{ ansible_connection }} {{ ansible_forks }}",
        &[("ansible.cfg", "[defaults]\nremote_user = usual\nforks = 9\n")],
    );
    sandbox.write("hosts", "web1\nweb2 ansible_user=own\n");
    sandbox.run("-i hosts site.yml -o out -b -K -u given -c local").exits(0);
    assert_eq!(sandbox.read("out/web1/etc/a"), "given local 9");
    assert_eq!(sandbox.read("out/web2/etc/a"), "own local 9");
}

#[test]
fn check_mode_is_refused_with_what_to_do_instead() {
    project("", &[]).run("-i hosts site.yml --check --diff").exits(2).says("noderender check");
}

#[test]
fn a_file_named_like_a_command_gets_a_hint() {
    let sandbox = project("one", &[("inventory", "web1\n")]);
    sandbox.run("inventory site.yml -o out").exits(2).says("write `-i inventory` or `./inventory`");
    sandbox.run("-i inventory site.yml -o out").exits(0);
}

#[test]
fn cached_facts_expire_and_lose_to_supplied_ones() {
    let settings =
        "[defaults]\nfact_caching = jsonfile\nfact_caching_connection = cache\nfact_caching_prefix = f_\n";
    let sandbox = project(
        "{{ site | default('none') }}",
        &[
            ("ansible.cfg", settings),
            ("cache/f_web1", r#"{"site": "cached"}"#),
            ("facts/web1", r#"{"site": "given"}"#),
        ],
    );
    let site = |more: &str| {
        sandbox.run(&format!("-i hosts site.yml -o out {more}")).exits(0);
        sandbox.read("out/web1/etc/a")
    };
    assert_eq!([site(""), site("--facts facts")], ["cached", "given"]);
    let two_days_ago = SystemTime::now() - Duration::from_secs(2 * 86_400);
    File::open(sandbox.path("cache/f_web1")).unwrap().set_modified(two_days_ago).unwrap();
    assert_eq!(site(""), "none");
}

const OWN_UPPER: &str =
    "open('ran', 'w')\nclass FilterModule:\n    def filters(self):\n        return {'upper': str.lower}\n";

#[test]
fn without_the_option_a_plugin_that_takes_a_builtins_name_is_refused() {
    for (file, content) in [
        ("filter_plugins/own.py", "{{ 'a' | upper }}"),
        ("filter_plugins/own.py", "{{ ['a'] | map('upper') }}"),
        ("lookup_plugins/env.py", "{{ lookup('env', 'HOME') }}"),
        ("action_plugins/copy.py", "text"),
        ("vars_plugins/more.py", "text"),
    ] {
        let sandbox = project(content, &[(file, OWN_UPPER)]);
        sandbox.run("-i hosts site.yml -o out").exits(1).says(file).says("pass --plugins");
        assert!(!sandbox.path("ran").exists());
    }
    let sandbox =
        project("{{ 'a' | ansible.builtin.upper | lower }}", &[("filter_plugins/own.py", OWN_UPPER)]);
    sandbox.run("-i hosts site.yml -o out").exits(0);
}

#[test]
fn the_builtin_playbook_ignores_the_plugins_of_the_working_directory() {
    let sandbox = Sandbox::new(&[("vars_plugins/more.py", "")]);
    let inventory = repository("inventories/kubespray/inventory.yml");
    Outcome::of(sandbox.command(BINARY).arg(inventory).args(["-o", "out"])).exits(0);
}

#[test]
fn older_releases_know_the_plural_of_collections_path() {
    let path = "theirs/ansible_collections/acme/base/playbooks/setup.yml";
    let settings = "[defaults]\ncollections_paths = theirs\n";
    let sandbox = project("", &[(path, &play("/etc/b", "theirs")), ("ansible.cfg", settings)]);
    sandbox.run("-i hosts acme.base.setup -o out --ansible-version 2.16").exits(0);
    sandbox.run("-i hosts acme.base.setup -o out").exits(1);
}

#[test]
fn a_directory_that_a_task_makes_beside_the_inventory_is_unknown_and_the_same_in_every_clone() {
    let playbook = r#"
- hosts: all
  gather_facts: false
  vars: {made: "{{ (inventory_dir ~ '/../made') | realpath }}"}
  tasks:
    - {file: {path: "{{ made }}", state: directory}, delegate_to: localhost}
    - {copy: {dest: "{{ made }}/key", content: x}, delegate_to: localhost}
    - copy: {src: "{{ made }}/", dest: /etc/keys/}
"#;
    let sandbox = Sandbox::new(&[("one/inventory/hosts", "web1\n"), ("one/plays/site.yml", playbook)]);
    let check = |clone: &str, more: &[&str]| {
        let mut command = sandbox.command(BINARY);
        command.current_dir(sandbox.path(clone).join("plays"));
        command.args("check -i ../inventory/hosts site.yml --allow-unknown --golden ../../golden".split(' '));
        Outcome::of(command.args(more)).exits(0);
    };
    check("one", &["--update"]);
    std::fs::rename(sandbox.path("one"), sandbox.path("two")).unwrap();
    check("two", &[]);
}

#[test]
fn a_file_of_the_project_cannot_let_its_plugins_run() {
    for key in ["plugins: true", "python: /bin/sh"] {
        let sandbox = project("text", &[("noderender.yml", key)]);
        sandbox.run("-i hosts site.yml -o out").exits(1).says("on the command line");
    }
}

#[test]
fn python_is_not_needed_until_a_plugin_is() {
    let sandbox = project("{{ 'a' | lower }}", &[("filter_plugins/own.py", OWN_UPPER)]);
    let line = "-i hosts site.yml -o out --plugins --python ./absent";
    sandbox.run(line).exits(0);
    sandbox.write("site.yml", play("/etc/a", "{{ 'a' | upper }}"));
    sandbox.run(line).exits(2).says("./absent cannot be started").says("site.yml:4");
}

#[test]
fn the_user_of_a_play_is_its_remote_user() {
    let play = "- {hosts: all, user: deploy, tasks: [{copy: {dest: /f, content: '{{ ansible_ssh_user }}'}}]}";
    let project = Sandbox::new(&[("site.yml", play)]);
    project.run("a, --playbook site.yml -o out").exits(0);
    assert_eq!(project.read("out/a/f"), "deploy");
}

#[test]
fn flush_handlers_among_the_handlers_fails_only_when_it_is_notified() {
    let play = "- hosts: all\n  tasks: [{command: 'true', notify: '{{ which }}'}]\n  \
                handlers: [{name: flush, meta: flush_handlers}, {name: other, command: 'true'}]";
    let project = Sandbox::new(&[("site.yml", play)]);
    project.run("a, --playbook site.yml -o out -e which=other").exits(0);
    project.run("a, --playbook site.yml -o out -e which=flush").exits(1).says("cannot be a handler");
}
