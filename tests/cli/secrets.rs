//! Secrets stay out of redacted trees and of all that is printed, and what lies beside them stays readable.

mod changed;
mod drafted;
mod kept_out;
mod sealed;

use std::os::unix::fs::PermissionsExt;

use pretty_assertions::assert_eq;

use crate::support::{BINARY, Outcome, Sandbox, tree};

const PLAY: &str = "hosts --playbook site.yml --vault-password-file pw";

/// `tasks` is the inside of a YAML flow list. Every secret in these tests holds `SEKRET`.
fn project(vaulted: &str, tasks: &str) -> Sandbox {
    let site = format!("[{{hosts: all, gather_facts: false, tasks: [\n{tasks}]}}]");
    let sandbox = Sandbox::new(&[("hosts", "web1\n"), ("pw", "pw"), ("site.yml", &site)]);
    vault(&sandbox, "group_vars/all/vault.yml", vaulted);
    sandbox
}

fn vault(sandbox: &Sandbox, path: &str, text: &str) {
    let variables = serde_json::json!({"text": {"__ansible_unsafe": text}}).to_string();
    let expression = "text | vault('pw', salt='salt')";
    let arguments = [
        "template",
        "one,",
        "--host",
        "one",
        "--playbook",
        "site.yml",
        "--expr",
        expression,
        "-e",
        &variables,
    ];
    sandbox.write(
        path,
        Outcome::of(sandbox.command(BINARY).args(arguments).args(["--vault-password-file", "pw"]))
            .exits(0)
            .stdout,
    );
}

/// Makes the redacted tree `golden`, in which there must be no secret, plain or in Base64.
#[track_caller]
fn redact(sandbox: &Sandbox, more: &str) -> Outcome {
    start_empty(sandbox, "golden");
    let outcome = sandbox.run(&format!("check {PLAY} --golden golden --update {more}")).exits(0);
    for (path, text) in tree(&sandbox.path("golden")) {
        let all = format!("{path}\n{text}");
        assert!(!all.to_uppercase().contains("SEKRET") && !all.contains("U0VLUkVU"), "a secret is in {all}");
    }
    outcome.never_shows("SEKRET").never_shows("U0VLUkVU")
}

fn mode(sandbox: &Sandbox, path: &str) -> u32 {
    sandbox.path(path).metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn what_a_filter_escapes_or_encodes_is_still_secret() {
    let secrets = r#"{user: app, amp: SEKRET&1, quote: SEKRET"2, slash: SEKRET\3, tick: SEKRET'4, pin: 73519, tls: true}"#;
    let sandbox = project(secrets, "{template: {dest: /x, src: t.j2}}");
    sandbox.write(
        "t.j2",
        "<pw>{{ amp | escape }}</pw>\n{{ amp | e | b64encode }}\n{{ {'host': 'db', 'auth': quote} | to_json }}\n\
         {{ {'u': 'me', 'p': amp} | urlencode }}\n{{ ('mysql -p' ~ tick) | quote }}\n{{ [slash, 'open'] }}\n\
         next={{ pin + 1 }} {{ pin is integer }} tls={{ tls }}\n",
    );
    redact(&sandbox, "");
    assert_eq!(
        sandbox.read("golden/web1/x"),
        "<pw><redacted></pw>\n<redacted>\n{\"host\": \"db\", \"auth\": \"<redacted>\"}\nu=me&p=<redacted>\n\
         'mysql -p<redacted>'\n['<redacted>', 'open']\nnext=<redacted> True tls=True\n"
    );
}

#[test]
fn a_word_that_is_also_in_a_vault_makes_no_file_secret() {
    let tasks = r#"{copy: {dest: /etc/hosts, content: "127.0.0.1 localhost\n"}},
        {copy: {dest: /etc/db, content: "host={{ db_host }}\n"}}"#;
    let sandbox = project("db_host: localhost", tasks);
    sandbox.run(&format!("{PLAY} -o out")).exits(0);
    assert_eq!([mode(&sandbox, "out/web1/etc/hosts"), mode(&sandbox, "out/web1/etc/db")], [0o644, 0o600]);
    redact(&sandbox, "").prints("+127.0.0.1 localhost").prints("+host=<redacted>");
}

#[test]
fn hosts_with_equal_values_share_no_mark() {
    let tasks = r#"{template: {dest: /long, src: t.j2}}, {copy: {dest: /short, content: "{{ derived }}"}}"#;
    let sandbox = project("{}", tasks);
    sandbox.write("hosts", "a\nb\nc\n[all:vars]\nderived='{{ word | upper }} {{ number }}'");
    sandbox.write("t.j2", "{% for n in range(300) %}{{ word }}{% endfor %}");
    let variables = "{word: same, number: 1234}";
    ["a", "c"].iter().for_each(|host| sandbox.write(format!("host_vars/{host}.yml"), variables));
    vault(&sandbox, "host_vars/b.yml", variables);
    redact(&sandbox, "--jobs 1");
    // The first and the last host share one copy.
    assert!(!sandbox.path("golden/c").exists());
    let short = ["a", "b"].map(|host| sandbox.read(&format!("golden/{host}/short")));
    assert_eq!(short, ["SAME 1234", "<redacted> <redacted>"]);
    let long = ["a", "b"].map(|host| sandbox.read(&format!("golden/{host}/long")).len());
    assert_eq!(long, [1200, "<redacted>".len()]);
}

#[test]
fn a_mark_passes_through_facts_results_loops_and_other_files() {
    let tasks = r#"{set_fact: {made: "{{ word | lower }}"}},
        {copy: {dest: /parts/a, content: "a={{ made }}\nopen\n"}},
        {copy: {dest: /parts/b, src: key.pem}},
        {slurp: {src: /parts/a}, register: read},
        {command: whoami, register: given},
        {copy: {dest: /read, content: "{{ read.content }} {{ given.stdout | b64encode }} {{ lookup('file', 'key.pem') }}"}},
        {copy: {dest: /copied, src: /parts/a, remote_src: true}},
        {assemble: {dest: /joined, src: parts, remote_src: false}},
        {template: {dest: /wide, src: t.j2, output_encoding: utf-16}},
        {template: {dest: /vaulted, src: vaulted.j2}},
        {copy: {dest: /json, content: {port: 80, auth: "{{ word }}"}}},
        {copy: {dest: "/tokens/{{ item.key }}", content: "{{ item.value }}", owner: "{{ word }}"}, with_dict: "{{ tokens }}"},
        {file: {path: /link, src: "/to/{{ word }}", state: link, force: true}}"#;
    let sandbox = project("{word: SEKRET1, tokens: {SEKRET2: SEKRET3, SEKRET4: SEKRET5}}", tasks);
    sandbox.write("t.j2", "{{ word }}");
    sandbox.write("parts/1", "open\n");
    for path in ["key.pem", "parts/2"] {
        vault(&sandbox, path, "SEKRET6\nSEKRET7\n");
    }
    vault(&sandbox, "vaulted.j2", "SEKRET8 {{ inventory_hostname }} {{ 'SEKRET9' | lower }}\n");
    vault(&sandbox, "results.yml", "all: {given: {stdout: SEKRET0, rc: 0}}");
    redact(&sandbox, "--results results.yml");
    let read = |path: &str| sandbox.read(&format!("golden/web1/{path}"));
    assert_eq!(read("copied"), "a=<redacted>\nopen\n");
    assert_eq!(read("joined"), "open\n<redacted>\n<redacted>\n");
    assert_eq!(read("wide"), "<redacted>");
    assert_eq!(read("json"), r#"{"port": 80, "auth": "<redacted>"}"#);
    assert_eq!(tree(&sandbox.path("golden/web1/tokens")).len(), 2);
}

#[test]
fn an_edit_hides_its_own_secret_and_keeps_those_of_the_file() {
    let tasks = r#"{copy: {dest: /a, content: "one={{ word }}\ntwo=CHANGEME\nthree=3\n"}},
        {replace: {path: /a, regexp: CHANGEME, replace: "{{ other }}"}},
        {lineinfile: {path: /a, regexp: '^one=(.*)', line: 'first=\1', backrefs: true}},
        {blockinfile: {path: /b, block: "{{ lines }}", create: true}},
        {ini_file: {path: /c, section: db, option: auth, value: "{{ word }}"}},
        {lineinfile: {path: /d, regexp: "{{ word }}", state: absent}}"#;
    let sandbox = project(r#"{word: SEKRET"1, other: 'SEKRET\\2', lines: "SEKRET3\nSEKRET4"}"#, tasks);
    redact(&sandbox, "");
    assert_eq!(sandbox.read("golden/web1/a"), "first=<redacted>\ntwo=<redacted>\nthree=3\n");
    assert!(sandbox.read("golden/web1/c").contains("[db]\nauth = <redacted>\n"));
}

#[test]
fn a_task_with_no_log_is_secret() {
    let tasks = r#"{copy: {dest: /whole, content: "requirepass {{ a }}\n"}, no_log: true},
        {lineinfile: {path: /edited, line: open, create: true}},
        {block: [{lineinfile: {path: /edited, line: "pw {{ a }}"}}], no_log: "{{ 1 == 1 }}"},
        {set_fact: {kept: "{{ a }}"}, no_log: true},
        {command: "login {{ a }}", register: said, no_log: true},
        {copy: {dest: /later, content: "{{ kept }} {{ said.stdout }} {{ said.rc }}"}},
        {copy: {dest: /logged, content: open}, no_log: false}"#;
    let sandbox = project("{}", tasks);
    sandbox.write("results.yml", "all: {said: {stdout: SEKRET2, rc: 0}}");
    let inputs = "-e a=SEKRET1 --results results.yml";
    redact(&sandbox, inputs);
    let read = |path: &str| sandbox.read(&format!("golden/web1/{path}"));
    let expected = ["<redacted>\n", "open\n<redacted>\n", "<redacted> <redacted> 0", "open"];
    assert_eq!(["whole", "edited", "later", "logged"].map(read), expected);
    sandbox.run(&format!("{PLAY} {inputs} -o out")).exits(0);
    assert_eq!([mode(&sandbox, "out/web1/whole"), mode(&sandbox, "out/web1/later")], [0o600, 0o644]);
}

#[test]
fn a_credentials_name_hides_its_value_and_changes_no_mode() {
    let text = r"{{ api_token | b64encode }} {{ jwt_secret }} {{ db.password }} {{ derived_pass }} {{ proxy | upper }}\n";
    let open = r"expiry {{ fernet_token_expiry }}\nPASS_MAX_DAYS {{ pass_max_days }} {{ use_token }}\n";
    let tasks = format!(
        r#"{{copy: {{dest: /a, content: "{text}{open}"}}}}, {{copy: {{dest: /b, content: "key {{{{ api_token }}}}"}}}}"#
    );
    let sandbox = project("{}", &tasks);
    sandbox.write(
        "group_vars/all/plain.yml",
        "{api_token: SEKRET1, jwt_secret: SEKRET2, db: {password: SEKRET3}, derived_pass: '{{ \"SEKRET\" ~ 4 }}',
          proxy: 'http://me:SEKRET5@p', fernet_token_expiry: 7217, pass_max_days: 91, use_token: 'no'}",
    );
    redact(&sandbox, "").prints("+expiry 7217\n+PASS_MAX_DAYS 91 no");
    sandbox.run(&format!("{PLAY} -o old")).exits(0);
    assert_eq!(mode(&sandbox, "old/web1/b"), 0o644);
    sandbox.run(&format!("{PLAY} -o new -e api_token=SEKRET6")).exits(0);
    sandbox.run("diff old new").exits(1).prints("-key <redacted>").never_shows("SEKRET");
}

#[test]
fn a_diff_hides_a_key_that_is_the_secret_and_shows_the_rest_of_its_line() {
    let sandbox =
        project("word: SEKRET1", r#"{copy: {dest: /tokens, content: "open\n{{ word }}: {{ role }}\n"}}"#);
    sandbox.run(&format!("{PLAY} -o old -e role=admin")).exits(0);
    vault(&sandbox, "group_vars/all/vault.yml", "word: SEKRET2");
    sandbox.run(&format!("{PLAY} -o new -e role=reader")).exits(0);
    for format in ["human", "json", "github", "markdown"] {
        sandbox.run(&format!("diff old new --format {format}")).exits(1).never_shows("SEKRET");
        sandbox
            .run(&format!("check {PLAY} --golden old -e role=x --format {format}"))
            .exits(1)
            .never_shows("SEKRET");
    }
    sandbox.run("diff old new").prints("-<redacted>: admin\n+<redacted>: reader\n");

    // Files from a host, and a tree in which somebody has moved the lines.
    sandbox.write("collected/web1/tokens", "open\nSEKRET3: admin\n");
    sandbox.run("diff collected new").exits(1).never_shows("SEKRET");
    sandbox.write("old/web1/tokens", "SEKRET1: admin\nopen\nmore\n");
    sandbox.run("diff old new").exits(1).never_shows("SEKRET");
}

#[test]
fn no_message_quotes_a_secret() {
    let sandbox = project(r#"{word: 'SEKRET''1\x', table: {SEKRET2: 1}}"#, "");
    for task in [
        r#"{fail: {msg: "{{ word | b64encode }} {{ word | lower }}"}}"#,
        r#"{assert: {that: false, fail_msg: "{{ [word] }}"}}"#,
        r#"{copy: {dest: /a, content: "{{ {'a': 1}[word | lower] }}"}}"#,
        r#"{copy: {dest: /a, content: "{{ table.SECRET2 }}"}}"#,
        r#"{copy: {dest: /a, content: "{{ word[:6] | human_to_bytes }}"}}"#,
        r#"{copy: {dest: /a, content: "{{ ('{a: ' ~ word | lower) | from_json }}"}}"#,
        r#"{copy: {dest: /a, content: "{{ lookup('file', word | lower) }}"}}"#,
        r#"{copy: {dest: /a, content: "{{ lookup('pipe', 'login ' ~ word | lower) }}"}}"#,
        r#"{copy: {dest: /a, content: "{{ missing }}"}, loop: ["{{ word | lower }}"]}"#,
        r#"{copy: {dest: /a, content: x, mode: "{{ word | lower }}"}}"#,
        r#"{file: {path: /a, state: "{{ word | lower }}"}}"#,
        r#"{include_tasks: "{{ word | lower }}.yml"}"#,
        r#"{command: x, register: r, loop: ["{{ word | lower }}"]}, {copy: {dest: /a, content: "{{ r.results[0].rc }}"}}"#,
    ] {
        sandbox.write("site.yml", format!("[{{hosts: all, gather_facts: false, tasks: [{task}]}}]"));
        let outcome = sandbox.run(&format!("{PLAY} -o out --format json")).exits(1);
        let all = format!("{}{}", outcome.stdout, outcome.stderr);
        assert!(!all.to_uppercase().contains("SEKRET") && !all.contains("U0VLUkVU"), "{task}\n{all}");
    }
}

#[test]
fn drafts_and_the_task_list_hold_no_secret() {
    let tasks = r#"{command: "login {{ word | b64encode }}", register: r, environment: {KEY: "{{ word | lower }}"}},
        {user: {name: app, password: SEKRET2}},
        {uri: {url: "https://open/", body: {auth: "{{ word }}"}}, when: r.stdout == word},
        {copy: {dest: /a, content: "open {{ word | lower }} {{ r.stdout | replace(word, '') }} {{ [word, r.rc] | to_json }}"}},
        {copy: {dest: /b, content: "SEKRET3 {{ r.stdout }}"}, no_log: true},
        {lineinfile: {path: /c, line: "{{ item | lower }} {{ r.stdout }}"}, loop: ["{{ word }}"]},
        {copy: {dest: "/d/{{ word | lower }}/{{ r.stdout }}", content: x}},
        {template: {dest: /e, src: vaulted.j2}}"#;
    let sandbox = project("word: SEKRET1", tasks);
    vault(&sandbox, "vaulted.j2", "SEKRET4 {{ r.stdout ~ 'SEKRET5' }}");
    redact(&sandbox, "--allow-unknown");
    let draft = sandbox.read("golden/.review/drafts/web1/a");
    assert!(draft.starts_with("open <redacted>#") && draft.contains(" «unknown"));
    assert!(sandbox.read("golden/.review/tasks.yml").contains("https://open/"));
}

#[test]
fn a_thousand_vaulted_tokens_each_stay_with_their_host() {
    let tokens: String = (1..=1000).map(|host| format!("  h{host}: SEKRET{host}\n")).collect();
    let sandbox = project(
        &format!("tok:\n{tokens}"),
        r#"{copy: {dest: /x, content: "t={{ tok[inventory_hostname] }} {{ inventory_hostname }}"}}"#,
    );
    sandbox.write("hosts", "h[1:1000]\n");
    redact(&sandbox, "");
    assert_eq!(sandbox.read("golden/h777/x"), "t=<redacted> h777");
}

#[test]
fn names_that_are_made_from_a_secret_are_not_printed() {
    let sandbox = project("word: SEKRET123", "");
    sandbox.write(
        "site.yml",
        r#"[{hosts: all, gather_facts: false, handlers: [{name: h, service: {name: "{{ word | lower }}", state: restarted}}],
          tasks: [{copy: {dest: "/{{ word | lower }}", content: x, owner: "{{ word | lower }}"}, notify: h}]}]"#,
    );
    start_empty(&sandbox, "plain");
    sandbox
        .run(&format!("check {PLAY} --golden plain --update"))
        .exits(0)
        .prints("/<redacted>")
        .never_shows("sekret");
    redact(&sandbox, "").never_shows("sekret");
}

/// An update shows its changes only where there is a tree already.
fn start_empty(sandbox: &Sandbox, golden: &str) {
    if !sandbox.path(golden).exists() {
        sandbox.write("idle/site.yml", "[{hosts: all, gather_facts: false, tasks: []}]");
        sandbox.run(&format!("check idle, idle/site.yml --no-config --golden {golden} --update")).exits(0);
    }
}
