//! A secret of which a part is unknown, or between whose values a host would choose.

use pretty_assertions::assert_eq;

use super::{PLAY, redact};
use crate::support::Sandbox;

/// Each holds `SEKRET` in another kind of draft. `r` is a result that only a host knows.
const VALUES: [&str; 11] = [
    "{{ 'SEKRET' if r.rc else 'x' }}",
    "{{ r.rc | ternary('x', 'SEKRET') }}",
    "{% if r.rc %}SEKRET {{ r.stdout }}{% endif %}",
    "SEKRET{{ r.stdout }}",
    "{{ r.stdout | default('SEKRET', true) }}",
    "{{ r.stdout or 'SEKRET' }}",
    "{{ 'SEKRET' | password_hash('sha512') }}",
    "{{ ('SEKRET' ~ r.stdout) | b64encode }}",
    "{{ (r.stdout | default('SEKRET') ~ ' ') | trim }}",
    "{{ ['SEKRET', r.stdout] | join(':') }}",
    "{{ ['SEKRET'] + r.stdout_lines }}",
];

/// Each makes `VALUE` secret, and leads it into a draft or a step.
const WAYS: [&str; 8] = [
    r#"{copy: {dest: /x, content: "a {{ db_password }}"}, vars: {db_password: "VALUE"}}"#,
    r#"{copy: {dest: /x, content: "a {{ psk }}"}, vars: {psk: "VALUE"}}"#,
    r#"{copy: {dest: /x, content: "a {{ db | to_json }}"}, vars: {db: {token: "VALUE"}}}"#,
    r#"{set_fact: {made: "VALUE"}, no_log: true}, {command: "x {{ made }}"}"#,
    r#"{set_fact: {api_key: "VALUE"}, when: r.stderr}, {command: "x {{ api_key }}"}"#,
    r#"{user: {name: a, password: "VALUE"}}"#,
    r#"{uri: {url: x, body: {secret: "VALUE"}}}"#,
    r#"{command: x, environment: {API_TOKEN: "VALUE"}}"#,
];

const OPTIONS: &str = "--allow-unknown --secrets psk";

fn after_a_command(tasks: &str) -> Sandbox {
    let site =
        format!("[{{hosts: all, gather_facts: false, tasks: [{{command: x, register: r}}, {tasks}]}}]");
    Sandbox::new(&[("hosts", "web1\n"), ("pw", "pw"), ("site.yml", &site)])
}

#[test]
fn what_is_known_of_it_is_hidden_and_still_compared() {
    for way in WAYS {
        for value in VALUES {
            let sandbox = after_a_command(&way.replace("VALUE", value));
            redact(&sandbox, OPTIONS);
            sandbox.write("site.yml", sandbox.read("site.yml").replace("SEKRET", "SEKRET2"));
            sandbox.run(&format!("check {PLAY} --golden golden {OPTIONS}")).exits(1).never_shows("SEKRET");
        }
    }
}

#[test]
fn conditions_and_the_sources_of_its_holes_stay_readable() {
    let sandbox = after_a_command(
        r#"{copy: {dest: /x, content: "{{ db_password }}"}, vars: {db_password:
            "{{ r['stdout'] if r.stderr == 'none' else lookup('pipe', 'pass show db') | regex_search('.+') }}"}}"#,
    );
    redact(&sandbox, OPTIONS);
    assert_eq!(
        sandbox.read("golden/.review/drafts/web1/x"),
        "«if r.stderr == 'none'»«unknown: r.stdout»«else»«unknown: lookup('pipe', 'pass show db') | regex_search('.+')»«end if»"
    );
}

#[test]
fn text_from_outside_leaves_no_digest_in_it() {
    let sandbox = after_a_command(r#"{user: {name: a, password: "{{ r.stdout | default(given) }}"}}"#);
    redact(&sandbox, &format!("{OPTIONS} -e given=SEKRET-one"));
    sandbox.run(&format!("check {PLAY} --golden golden {OPTIONS} -e given=SEKRET-two")).exits(0);
}

#[test]
fn a_fact_that_is_spelt_out_under_no_log_is_secret() {
    for condition in ["true", "r.rc"] {
        let fact = format!("{{set_fact: {{made: SEKRET}}, no_log: true, when: {condition}}}");
        redact(&after_a_command(&format!("{fact}, {{command: 'x {{{{ made }}}}'}}")), OPTIONS);
    }
}

#[test]
fn a_step_that_sets_a_variable_hides_what_secrets_names() {
    for task in ["set_fact: {psk: SEKRET}", "include_vars: more.yml", "add_host: {name: new, psk: SEKRET}"] {
        let tasks = format!("{{stat: {{path: /x}}, register: x}}, {{{task}, when: x.stat.exists}}");
        let sandbox = after_a_command(&tasks);
        sandbox.write("more.yml", "psk: SEKRET");
        redact(&sandbox, &format!("{OPTIONS} --assume debian-12"));
        assert!(sandbox.read("golden/.review/tasks.yml").contains("psk: <redacted>#"), "{task}");
    }
}

#[test]
fn a_result_beside_it_keeps_what_is_known() {
    let sandbox = after_a_command(
        r#"{command: y, register: told, changed_when: false},
        {set_fact: {both: "{{ [told, 'SEKRET' ~ r.stdout] }}"}, no_log: true},
        {copy: {dest: /x, content: "is {{ both[0].changed }}"}}"#,
    );
    redact(&sandbox, OPTIONS);
    assert_eq!(sandbox.read("golden/web1/x"), "is False");
}
