//! Without the vault's password a project can still be checked.

use pretty_assertions::assert_eq;

use super::{project, vault};
use crate::support::{Sandbox, tree};

const CHECK: &str = "check hosts site.yml --golden golden --allow-unknown --sealed-vaults";

fn with_template(text: &str) -> Sandbox {
    let sandbox = project("vault_db: SEKRET1", "{template: {dest: /db.conf, src: db.j2}}");
    sandbox.write("group_vars/all/plain.yml", "port: 80");
    sandbox.write("db.j2", text);
    sandbox
}

#[test]
fn a_sealed_vault_gives_holes_and_a_change_to_it_is_named() {
    let text = "auth {{ vault_db }}\nport {{ port }}\n";
    let sandbox = with_template(text);
    sandbox.run(&format!("{CHECK} --update")).exits(0);
    assert_eq!(sandbox.read("golden/.review/drafts/web1/db.conf"), "auth «unknown: vault_db»\nport 80\n");
    sandbox.run(CHECK).exits(0);
    sandbox.run(&format!("{CHECK} --limit web1")).exits(0);
    sandbox.run(&format!("{CHECK} -e port=81")).exits(1).prints("+port 81");
    sandbox.write("db.j2", format!("{text}{{{{ prot }}}}\n"));
    sandbox.run(CHECK).exits(1).prints("prot");
    sandbox.write("db.j2", text);
    vault(&sandbox, "group_vars/all/vault.yml", "vault_db: SEKRET2");
    sandbox.run(CHECK).exits(1).prints("group_vars/all/vault.yml");
}

#[test]
fn a_newly_missing_name_fails_even_where_it_reaches_no_file() {
    let sandbox = project("vault_db: SEKRET1", "{debug: {msg: '{{ vault_db }}'}}");
    sandbox.run(&format!("{CHECK} --update")).exits(0);
    assert!(sandbox.read("golden/.review/index.json").contains("vault_db"));
    sandbox.write("site.yml", sandbox.read("site.yml").replace("vault_db", "vault_bd"));
    sandbox.run(CHECK).exits(1).prints("assumed to define: vault_db -> vault_bd");
}

#[test]
fn a_lookup_of_a_secret_store_is_a_hole() {
    let sandbox =
        with_template("{{ lookup('community.sops.sops', 'key.sops') }} {{ lookup('passwordstore', 'db') }}");
    sandbox.write("key.sops", "ENC[one]");
    sandbox.run(&format!("{CHECK} --update")).exits(0);
    sandbox.write("key.sops", "ENC[other]");
    sandbox.run(CHECK).exits(1).prints("key.sops");
}

#[test]
fn the_tree_is_the_same_with_the_password_at_hand() {
    let sandbox = with_template("{{ vault_db }} {{ inline }} {{ lookup('file', 'tls.key') }}\n");
    vault(&sandbox, "tls.key", "SEKRET2");
    let inline = sandbox.read("tls.key").replace('\n', "\n  ");
    sandbox.write("host_vars/web1.yml", format!("inline: !vault |\n  {inline}"));
    sandbox.run(&format!("{CHECK} --update")).exits(0);
    let without = tree(&sandbox.path("golden"));
    sandbox.run(&format!("{CHECK} --update --vault-password-file pw")).exits(0).never_shows("SEKRET");
    assert_eq!(tree(&sandbox.path("golden")), without);
    let index = sandbox.read("golden/.review/index.json");
    assert!(
        ["group_vars/all/vault.yml", "host_vars/web1.yml", "tls.key"].iter().all(|it| index.contains(it))
    );
}

#[test]
fn a_name_is_undefined_where_no_sealed_vault_could_define_it() {
    let sandbox = with_template("{{ vault_db }}\n");
    sandbox.write("hosts", "web1\nweb2\n");
    sandbox.write("host_vars/web1.yml", sandbox.read("group_vars/all/vault.yml"));
    std::fs::remove_file(sandbox.path("group_vars/all/vault.yml")).unwrap();
    sandbox.run(&format!("{CHECK} --update --limit web1")).exits(0);
    sandbox.run(&format!("{CHECK} --update")).exits(1).says("`vault_db` is undefined").says("web2");
}

#[test]
fn a_play_or_a_task_may_bring_the_sealed_file() {
    for (play, task) in [("vars_files: [secret.yml],", ""), ("", "{include_vars: secret.yml},")] {
        let sandbox = with_template("{{ vault_db }}\n");
        std::fs::rename(sandbox.path("group_vars/all/vault.yml"), sandbox.path("secret.yml")).unwrap();
        let tasks = format!("[{task} {{template: {{dest: /db.conf, src: db.j2}}}}]");
        sandbox.write("site.yml", format!("[{{hosts: all, gather_facts: false, {play} tasks: {tasks}}}]"));
        sandbox.run(&format!("{CHECK} --update")).exits(0).prints("vault_db (sealed)");
    }
}

#[test]
fn a_sops_file_gives_its_names_and_no_plugin_is_needed() {
    let sandbox = with_template("{{ wifi.psk }} {{ ssid_unencrypted }}\n");
    std::fs::remove_file(sandbox.path("group_vars/all/vault.yml")).unwrap();
    let sops = |data: &str| {
        let text = format!("wifi:\n  psk: ENC[AES256_GCM,data:{data},type:str]\nssid_unencrypted: home\n");
        sandbox.write("group_vars/all.sops.yaml", text + "sops: {version: 3.9.0}\n");
    };
    sops("AAAA");
    sandbox.write("ansible.cfg", "[defaults]\nvars_plugins_enabled = host_group_vars,community.sops.sops\n");
    sandbox.run(&format!("{CHECK} --update")).exits(0);
    assert_eq!(sandbox.read("golden/.review/drafts/web1/db.conf"), "«unknown: wifi.psk» home\n");
    sops("BBBB");
    sandbox.run(CHECK).exits(1).prints("group_vars/all.sops.yaml");
    sandbox.write("db.j2", "{{ wlan }}");
    sandbox.run(CHECK).exits(1).says("`wlan` is undefined");
}

#[test]
fn the_action_of_sops_gives_the_names_of_its_file() {
    let tasks = "{community.sops.load_vars: {file: keys.sops.yml, expressions: evaluate-on-load}},
        {copy: {dest: /x, content: '{{ psk }}'}}";
    let sandbox = project("{}", tasks);
    std::fs::remove_file(sandbox.path("group_vars/all/vault.yml")).unwrap();
    sandbox.write("keys.sops.yml", "psk: ENC[AES256_GCM,data:AAAA]\nsops: {version: 3.9.0}\n");
    sandbox.run(&format!("{CHECK} --update")).exits(0).prints("psk of sops (sealed)");
}

#[test]
fn a_password_that_cannot_be_had_is_no_error_until_it_is_needed() {
    let sandbox = with_template("{{ port }}\n");
    sandbox.write("ansible.cfg", "[defaults]\nvault_password_file = absent\n");
    sandbox.run("hosts site.yml -o out").exits(1).says("absent does not exist").says("--sealed-vaults");
    sandbox.run("hosts site.yml -o out --vault-password-file pw").exits(0);
    std::fs::remove_file(sandbox.path("group_vars/all/vault.yml")).unwrap();
    sandbox.run("hosts site.yml -o out").exits(0);
}
