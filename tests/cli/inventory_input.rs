//! Inventories that Ansible's recordings cannot hold: other encodings, programs and runaway input.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::Sandbox;

const INI: &str = "# Zürich\n[nodes]\nnode1 city=Zürich port=80\n\n[nodes:vars]\nzone = east\n";
const YAML: &str = "nodes:\n  hosts:\n    node1: {city: Zürich, port: 80}\n  vars:\n    zone: east\n";
const VARS: &str = "---\nnote: >-\n  two\n  lines\n";

fn make_executable(sandbox: &Sandbox, path: &str) {
    fs::set_permissions(sandbox.path(path), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn files_read_alike_however_an_editor_saved_them() {
    let saved_as: [fn(&str) -> Vec<u8>; 6] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.trim_end().into(),
        |text| text.replace("\n\n", "\n \t\n").replace(":\n", ": \t\n").replace("east\n", "east  \n").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for (index, save) in saved_as.into_iter().enumerate() {
        for (name, text) in [("hosts.ini", INI), ("hosts.yml", YAML), ("hosts", INI), ("hosts", YAML)] {
            let sandbox = Sandbox::new(&[]);
            sandbox.write(name, save(text));
            sandbox.write("group_vars/all.yml", save(VARS));
            assert_eq!(
                sandbox.run(&format!("inventory {name} --host node1")).exits(0).json(),
                json!({"city": "Zürich", "note": "two lines", "port": 80, "zone": "east"}),
                "{name}, form {index}"
            );
        }
    }
}

#[test]
fn latin_1_is_accepted_only_in_an_ini_comment() {
    let sandbox = Sandbox::new(&[]);
    sandbox.write("comment.ini", b"# Z\xfcrich\nnode1 a=1\n");
    sandbox.write("value.ini", b"[nodes]\nnode1 city=Z\xfcrich\n");
    assert_eq!(sandbox.run("inventory comment.ini --host node1").exits(0).json(), json!({"a": 1}));
    sandbox.run("inventory value.ini --list").exits(1).says("value.ini is not UTF-8: line 2");
}

#[test]
fn utf_16_without_a_byte_order_mark_is_an_error() {
    let sandbox = Sandbox::new(&[]);
    sandbox.write("hosts", "node1\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    sandbox.run("inventory hosts --list").exits(1).says("hosts is not UTF-8: line 1");
}

#[test]
fn programs_are_refused_without_being_run() {
    let script = "#!/bin/sh\ntouch ran\necho '{}'\n";
    let sandbox = Sandbox::new(&[("cloud.sh", script), ("password", script), ("hosts", INI)]);
    ["cloud.sh", "password", "hosts"].into_iter().for_each(|path| make_executable(&sandbox, path));
    sandbox.run("inventory cloud.sh --list").exits(1).says("cloud.sh").says("ansible-inventory");
    sandbox.write("secret.yml", "$ANSIBLE_VAULT;1.1;AES256\n30300a30300a3030\n");
    sandbox
        .run("inventory hosts --list --vault-password-file password -e @secret.yml")
        .exits(1)
        .says("executable password file");
    sandbox.run("inventory hosts --list").exits(0).prints("node1");
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn plugins_are_refused_by_name() {
    let sandbox = Sandbox::new(&[("aws_ec2.yml", "plugin: amazon.aws.aws_ec2\n"), ("hosts", INI)]);
    sandbox.run("inventory aws_ec2.yml --list").exits(1).says("amazon.aws.aws_ec2").says("ansible-inventory");
    sandbox.write("vars_plugins/secrets.py", "");
    sandbox.run("inventory hosts --list").exits(1).says("vars_plugins/secrets.py");
}

#[test]
fn what_ansible_reads_erratically_is_refused() {
    for (text, name) in [
        ("a x={1,2}\n", "Python set"),
        ("a x=\"b'\\\\xe9'\"\n", "bytes"),
        ("[a:children]\nungrouped\n", "ungrouped"),
    ] {
        Sandbox::new(&[("hosts", text)])
            .run("inventory hosts --list")
            .exits(1)
            .says(name)
            .says("not supported");
    }
}

#[test]
fn a_saved_listing_is_an_inventory() {
    let inventory = "all:\n  hosts: {loose: }\n  children:\n    site:\n      children:\n        empty:\n        \
                     nodes: {hosts: {b: {lazy: '{{ 1 + 1 }}', raw: !unsafe '{{ x }}'}, a: }}\n";
    let sandbox = Sandbox::new(&[("hosts.yml", inventory)]);
    let listing = sandbox.run("inventory hosts.yml --list").exits(0);
    sandbox.write("saved.json", &listing.stdout);
    assert_eq!(sandbox.run("inventory saved.json --list").exits(0).stdout, listing.stdout);
    sandbox
        .run("template saved.json --profile none --host b --expr 'lazy ~ raw ~ groups.site | join'")
        .exits(0)
        .prints("2{{ x }}ba");
}

#[test]
fn a_repeated_key_and_a_misspelled_section_are_warned_of() {
    let sandbox = Sandbox::new(&[("hosts.yml", "nodes:\n  host: {a: }\n  vars:\n    x: 1\n    x: 2\n")]);
    sandbox.run("inventory hosts.yml --list").exits(0).says("hosts.yml:5:5").says("did you mean 'hosts'?");
}

#[test]
fn runaway_inventories_name_their_limit() {
    let chain: String = (0..5000).map(|at| format!("[g{at}:children]\ng{}\n", at + 1)).collect();
    let many_variables: String = (0..1000).map(|at| format!(" v{at}=1")).collect();
    for (text, limit) in [
        ("node[1:99999999999999999999999]".to_owned(), "host range"),
        ("r[1:1000]n[1:1000]".to_owned(), "host range"),
        (format!("node[1:10000]{many_variables}"), "expansion of host ranges"),
        (chain + "[g5000]", "nesting of groups"),
        (format!("node1 a={}", "[".repeat(100_000)), "nesting"),
    ] {
        Sandbox::new(&[("hosts.ini", &text)])
            .run("inventory hosts.ini --list")
            .exits(1)
            .says(limit)
            .says("limit");
    }
}

#[test]
fn a_directory_that_holds_itself_names_the_limit() {
    for dir in ["inv", "inv/group_vars/all"] {
        let sandbox = Sandbox::new(&[("inv/hosts", INI), ("inv/group_vars/all/a.yml", "")]);
        symlink(".", sandbox.path(dir).join("again")).unwrap();
        sandbox.run("inventory inv --list").exits(1).says("nesting of directories");
    }
}

#[test]
fn an_undeclared_child_group_is_empty_only_where_old_inventories_are_expected() {
    let hosts = "[OSEv3:children]\nmasters\nnfs\n[masters]\nm deployment_type=origin\n";
    let sandbox = Sandbox::new(&[("hosts", hosts), ("site.yml", "- hosts: all\n")]);
    for accepted in
        ["hosts -o out", "hosts -o out --playbook site.yml --legacy", "inventory hosts --list --legacy"]
    {
        sandbox.run(accepted).exits(0).says("warning[undeclared-group]");
    }
    for refused in ["hosts -o out --playbook site.yml", "inventory hosts --list"] {
        sandbox.run(refused).exits(1).says("never declared");
    }
}

#[test]
fn a_file_in_a_directory_is_read_only_by_an_enabled_plugin() {
    let sandbox = Sandbox::new(&[
        ("ansible.cfg", "[inventory]\nenable_plugins = ansible.builtin.yaml\n"),
        ("inventory/a.yml", "all: {hosts: {h1: {port: yaml}}}\n"),
        ("inventory/b", "h1 port=ini\n"),
        (
            "site.yml",
            "- {hosts: all, gather_facts: false, tasks: [copy: {dest: /a, content: '{{ port }}'}]}\n",
        ),
    ]);
    for (source, port) in [("inventory", "yaml"), ("inventory/b", "ini")] {
        sandbox
            .run(&format!("-i {source} --playbook site.yml -o out"))
            .exits(0)
            .says("`enable_plugins` lacks `ini`");
        assert_eq!(sandbox.read("out/h1/a"), port);
    }
}
