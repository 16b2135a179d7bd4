//! A changed secret fails `check` without being shown, and nothing that is kept of it helps a guess.

use pretty_assertions::{assert_eq, assert_ne};

use super::{PLAY, project, redact, vault};
use crate::support::{BINARY, Outcome, Sandbox, tree};

fn check(sandbox: &Sandbox, more: &str) -> Outcome {
    sandbox.run(&format!("check {PLAY} --golden golden --allow-unknown {more}")).never_shows("SEKRET")
}

#[test]
fn a_changed_vault_value_is_named_wherever_it_lands() {
    for (task, place) in [
        ("{copy: {dest: /file, content: 'auth {{ word | b64encode }}'}}", "/file"),
        ("{lineinfile: {path: /edited, line: 'auth {{ word }}'}}", "/edited"),
        ("{copy: {dest: '/hooks/{{ word }}', content: x}}", "/hooks/<redacted>"),
        ("{copy: {dest: /owned, content: x, owner: '{{ word }}'}}", "/owned"),
        ("{file: {path: /link, src: '/{{ word }}', state: link, force: true}}", "/link"),
        (
            "{command: id, register: r}, {copy: {dest: /draft, content: '{{ r.stdout }} {{ word }}'}}",
            "/draft",
        ),
        ("{command: 'login {{ word }}'}", "login <redacted>"),
        ("{command: 'login {{ word }}', no_log: true}", "command"),
    ] {
        let sandbox = project("word: SEKRET1", task);
        redact(&sandbox, "--allow-unknown");
        vault(&sandbox, "group_vars/all/vault.yml", "# encrypted again\nword: SEKRET1");
        check(&sandbox, "").exits(0).never_shows("Not compared");
        vault(&sandbox, "group_vars/all/vault.yml", "word: SEKRET2");
        check(&sandbox, "").exits(1).prints(place);
    }
}

#[test]
fn the_digest_of_a_vault_value_depends_on_the_password() {
    let sandbox = project("word: SEKRET1", "{copy: {dest: /file, content: '{{ word }}'}}");
    redact(&sandbox, "");
    let first = sandbox.read("golden/manifest.json");
    let other = sandbox.run("template one, --host one --expr \"'word: SEKRET1' | vault('other', salt='s')\"");
    sandbox.write("group_vars/all/vault.yml", other.exits(0).stdout);
    sandbox.write("pw", "other");
    redact(&sandbox, "");
    assert_ne!(sandbox.read("golden/manifest.json"), first);
}

#[test]
fn clear_text_of_the_repository_is_compared_also_beside_a_secret_from_outside() {
    let sandbox = project("word: SEKRET1", "{template: {dest: /db.conf, src: db.j2}, no_log: true}");
    let template = "tls = on\nauth = {{ word }} {{ db_password }} {{ typed }} {{ playbook_dir }}\n";
    sandbox.write("db.j2", template);
    sandbox.write("host_vars/web1.yml", "db_password: SEKRET2");
    redact(&sandbox, "-e typed=SEKRET3");
    check(&sandbox, "-e typed=SEKRET4").exits(0).prints("Not compared").prints("/db.conf");
    let elsewhere = Sandbox::new(&[]);
    elsewhere.copy(&sandbox.path(""), "");
    check(&elsewhere, "-e typed=SEKRET3").exits(0);
    sandbox.write("db.j2", template.replace("on\n", "off\n"));
    check(&sandbox, "-e typed=SEKRET3").exits(1).prints("/db.conf");
    elsewhere.write("host_vars/web1.yml", "db_password: SEKRET5");
    check(&elsewhere, "-e typed=SEKRET3").exits(1).prints("/db.conf");
}

#[test]
fn nothing_is_kept_of_a_secret_from_outside() {
    let tasks = "{command: 'login {{ db_password }} {{ api_token }}', register: r},
        {user: {name: app, password: '{{ plain }}'}},
        {copy: {dest: /file, content: \"{{ db_password | b64encode }} {{ api_token }} {{ lookup('env', 'A_TOKEN') }}\"}},
        {copy: {dest: /url, content: 'https://me:{{ plain }}@db {{ db.password | b64encode }}'}},
        {copy: {dest: /draft, content: '{{ r.stdout }} {{ db_password }} {{ db.password }}'}},
        {set_fact: {kept: ['{{ plain }}']}, no_log: true}, {copy: {dest: /other, content: '{{ r.stdout }} {{ kept }}'}}";
    let sandbox = project("{}", tasks);
    sandbox.write("host_vars/web1.yml", "api_token: \"{{ lookup('env', 'WORD') }}\"");
    let golden = |word: &str| {
        let variables = serde_json::json!({"db_password": word, "plain": word, "db": {"password": word}});
        let mut command = sandbox.command(BINARY);
        command.args(format!("check {PLAY} --golden golden --allow-unknown --update -e").split(' '));
        command.arg(variables.to_string()).env("WORD", format!("{word}env")).env("A_TOKEN", word);
        Outcome::of(&mut command).exits(0).prints("Not compared");
        tree(&sandbox.path("golden"))
    };
    assert_eq!(golden("SEKRET1"), golden("SEKRET2"));
}

#[test]
fn the_user_says_which_variables_are_secret() {
    let content =
        "{{ wifi_psk }} {{ wifi_nets[0].key }} {{ wifi_name }} {{ vault_token }} token={{ csrf_token }}";
    let sandbox = project("vault_token: SEKRET1", &format!("{{copy: {{dest: /x, content: '{content}'}}}}"));
    let variables = "{wifi_psk: SEKRET2, wifi_nets: [{key: '{{ \"SEKRET\" ~ 3 }}'}], wifi_name: home, csrf_token: X-CSRF-Header}";
    sandbox.write("host_vars/web1.yml", variables);
    sandbox.write("noderender.yml", "secrets: ['wifi_*']\nnot-secrets: [wifi_name, '*_token']\n");
    redact(&sandbox, "").prints("token=X-CSRF-Header");
    assert_eq!(sandbox.read("golden/web1/x"), "<redacted> <redacted> home <redacted> token=X-CSRF-Header");
    check(&sandbox, "--secrets '[a'").exits(1).says("`[a` in `secrets` is no pattern");
}
