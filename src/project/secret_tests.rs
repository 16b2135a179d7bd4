//! Random chains of filters, methods and operators never show a secret, and a mark never changes a result.

use std::fs;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Options, Project};
use crate::data::node::Node;
use crate::diagnostic::source::SourceFile;
use crate::secrets::vault;
use crate::value::{Error, Result, Value};
use crate::vars::{Scope, Stack};

/// Two sets of secrets that have the same shapes, and sort alike.
const SECRETS: [&str; 2] = [
    r#"{text: "QWERTY&\"'<\\ ZXCVB", word: WXYZJK, lines: "VBNMQW\nJKXZQV\n", pin: 86427, ratio: 9753.25,
        day: 2087-11-23, address: 198.51.77.93/24, words: [XQJZKW, YQJZKV], map: {ZKEYQX: 75319}, json: '{"WQKX": [6482]}'}"#,
    r#"{text: "QXJKWV&\"'<\\ ZWQJK", word: WZQXVB, lines: "VZXQJK\nJWQVXZ\n", pin: 83951, ratio: 9468.75,
        day: 2093-12-27, address: 198.52.64.87/24, words: [XWVZJQ, YWKXZJ], map: {ZJWVKQ: 74286}, json: '{"WZJV": [6937]}'}"#,
];

const PUBLIC: &str = r#"
mixed: {host: open, auth: "{{ word }}", port: 80, code: "{{ pin }}", keys: ["{{ lines }}", clear]}
people: [{name: ann, code: "{{ pin }}"}, {name: bob, code: "{{ ratio }}"}]
url: "https://open/{{ word }}?a=b"
"#;

const STARTS: [&str; 20] = [
    "text",
    "word",
    "lines",
    "pin",
    "ratio",
    "day",
    "address",
    "words",
    "map",
    "json",
    "mixed",
    "people",
    "url",
    "['open', word]",
    "[3, pin, ratio]",
    "[pin, 70000]",
    "{'a': text, 'b': 'open'}",
    "('open ' ~ text)",
    "[words, [pin]]",
    "'%s and %s'",
];

const ARGUMENTS: [&str; 18] = [
    "",
    "",
    "",
    "",
    "",
    "(2)",
    "(word)",
    "(pin)",
    "(words)",
    "(', ')",
    "('open', word)",
    "('sha1')",
    "('upper')",
    "('string')",
    "(attribute='code')",
    "('(.)(.)', '\\\\2')",
    "(mixed)",
    "(text, ratio)",
];

/// `@` stands for the expression so far.
const OPERATIONS: [&str; 34] = [
    "@ ~ word",
    "@ + @",
    "@ * 2",
    "@ + 1",
    "@ / 7",
    "@ // 3",
    "-@",
    "@ % (word, pin)",
    "'%r' % [@]",
    "'%d %.1f' % (pin, @)",
    "@[0]",
    "@[-1]",
    "@[1:]",
    "@[::-1]",
    "@.real",
    "@.year",
    "@.code",
    "[@, 'open']",
    "{'k': @}",
    "{@: 'open'}",
    "@.upper()",
    "@.split()",
    "@.encode()",
    "@.hex()",
    "@.items()",
    "@.keys()",
    "@.strftime('%Y')",
    "@.format(word)",
    "'{0}'.format(@)",
    "'{:>9}'.format(@)",
    "'-'.join(@)",
    "range(@, @ + 2)",
    "query('items', @)",
    "query('dict', @)",
];

/// Every filter that the book lists, which another test holds to be all. Some are slow by design.
static FILTERS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let mut sections = include_str!("../../book/src/filters.md").split("\n## ");
    let rows =
        sections.find(|it| it.starts_with("Filters")).unwrap().lines().filter(|it| it.starts_with("| "));
    let slow = [
        "password_hash",
        "vault",
        "unvault",
        "permutations",
        "combinations",
        "pow",
        "slice",
        "center",
        "indent",
        "batch",
    ];
    let names = rows.flat_map(|row| row.split('`').skip(1).step_by(2)).filter(|name| !slow.contains(name));
    names
        .chain([
            "indent(2)|string",
            "batch(2)|list",
            "ansible.utils.ipaddr",
            "community.general.json_query('[0]')|default",
        ])
        .collect()
});

/// The same variables three times: with each set of secrets in a vault, and with the first in the clear.
static PROJECTS: LazyLock<[Project; 3]> = LazyLock::new(|| {
    [(SECRETS[0], true), (SECRETS[1], true), (SECRETS[0], false)].map(|(secrets, is_vaulted)| {
        let scratch = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            fs::write(scratch.path().join(name), text).unwrap();
            scratch.path().join(name)
        };
        let vaulted = vault::encrypt(secrets.as_bytes(), b"pw", b"salt", None);
        let files =
            [write("secrets.yml", if is_vaulted { &vaulted } else { secrets }), write("public.yml", PUBLIC)];
        let options = Options {
            inventories: vec![write("hosts", "web1\n")],
            playbooks: vec![write("site.yml", "[]")],
            vault_password_files: vec![write("password", "pw")],
            extra_vars: files.iter().map(|path| format!("@{}", path.display())).collect(),
            jobs: 1.try_into().ok(),
            ..Options::default()
        };
        Project::load(&options).unwrap_or_else(|failure| panic!("{:#?}", failure.diagnostics))
    })
});

fn evaluate(project: &Project, template: &str) -> Result<Value> {
    let host = project.var_store().inventory().hosts().next().unwrap();
    let node = Node::text(template, SourceFile::new("test", template).whole());
    project.install(|| Scope::new(project.var_store(), host, &Stack::default()).expand(&node))
}

/// A piece of the first secrets that is too long to be there by chance.
fn leak(text: &str) -> Option<String> {
    let text = text.to_uppercase();
    let words = SECRETS[0].split(|each: char| !each.is_ascii_uppercase() && !each.is_ascii_digit());
    // Any four digits turn up in some digest.
    let length = |word: &str| if word.starts_with(char::is_numeric) { 5 } else { 4 };
    let pieces = words.flat_map(|word| word.as_bytes().windows(length(word))).map(String::from_utf8_lossy);
    pieces.flat_map(|it| [it.to_string(), it.chars().rev().collect()]).find(|piece| text.contains(piece))
}

fn message(project: &Project, error: &Error) -> String {
    let diagnostic = error.diagnostic();
    let all =
        [std::slice::from_ref(&diagnostic.message), &diagnostic.notes, &diagnostic.help].concat().join("\n");
    project.var_store().loader().secrets().hide(&all).into_owned()
}

/// Whether a chain can go on from `expression`.
fn check(expression: &str) -> bool {
    let [first, second, clear] = &*PROJECTS;
    let template = format!("before\n{{{{ {expression} }}}}\nafter");
    let (marked, unmarked) = (evaluate(first, &template), evaluate(clear, &template));
    let text = |result: &Result<Value>| result.as_ref().ok().map(|it| it.expose_text().unwrap());
    assert_eq!(text(&marked), text(&unmarked), "a mark changes {expression}: {marked:?}");
    let marked = match marked {
        Ok(marked) => marked,
        Err(error) => {
            assert_eq!(leak(&message(first, &error)), None, "{expression} fails with {error}");
            return false;
        }
    };
    let shown = marked.shown().unwrap().expose_text().unwrap();
    assert_eq!(leak(&shown), None, "{expression} shows {shown}");
    assert!(
        shown.starts_with("before\n") && shown.ends_with("after"),
        "{expression} hides its neighbours: {shown}"
    );
    // A boolean is never secret, and neither is what it chooses.
    if shown.contains("True") || shown.contains("False") || shown.len() > 2000 {
        return false;
    }
    // This finds a leak in any encoding: what has no mark at all cannot depend on the secrets.
    if let Ok(other) = evaluate(second, &template)
        && marked.secrecy().or(other.secrecy()).is_none()
    {
        assert_eq!(marked, other, "{expression} depends on a secret and has no mark");
    }
    true
}

fn step(expression: &str, (choice, argument): (usize, usize)) -> String {
    match OPERATIONS.get(choice % (OPERATIONS.len() + FILTERS.len())) {
        Some(operation) => operation.replace('@', &format!("({expression})")),
        None => format!("({expression}) | {}{}", FILTERS[choice % FILTERS.len()], ARGUMENTS[argument]),
    }
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(10), failure_persistence: None, max_shrink_iters: 0, ..Config::default() })]

    #[test]
    fn no_chain_shows_a_secret(
        start in 0..STARTS.len(),
        steps in prop::collection::vec((0..100_000usize, 0..ARGUMENTS.len()), 12),
    ) {
        // Most steps do not fit the value that they meet. Their messages are checked, and they are left out.
        steps.into_iter().fold(STARTS[start].to_owned(), |chain, next| {
            Some(step(&chain, next)).filter(|longer| longer.len() < 400 && check(longer)).unwrap_or(chain)
        });
    }
}

#[test]
fn no_filter_or_operation_shows_any_kind_of_secret() {
    for start in STARTS {
        FILTERS.iter().for_each(|filter| _ = check(&format!("{start} | {filter}")));
        OPERATIONS.iter().for_each(|operation| _ = check(&operation.replace('@', start)));
    }
}

#[test]
fn what_lies_beside_a_secret_stays_readable() {
    for (expression, shown) in [
        ("{'a': 'open', 'b': text, 'c': pin} | to_nice_yaml", "a: open\nb: <redacted>\nc: <redacted>\n"),
        (
            "{'a': 1, 'b': text, 'c': pin} | to_nice_json(1)",
            "{\n \"a\": 1,\n \"b\": \"<redacted>\",\n \"c\": <redacted>\n}",
        ),
        ("['open', word] | map('upper') | join(', ')", "OPEN, <redacted>"),
        ("('a: open\nb: ' ~ word) | from_yaml | to_json", r#"{"a": "open", "b": "<redacted>"}"#),
        ("('key:\n' ~ lines) | indent(2)", "key:\n  <redacted>\n  <redacted>\n"),
        ("url | urlsplit('hostname')", "open"),
        ("people | map(attribute='name') | join ~ people | length ~ (mixed.port + 1)", "annbob281"),
    ] {
        let value = evaluate(&PROJECTS[0], &format!("{{{{ {expression} }}}}")).unwrap();
        assert_eq!(&*value.shown().unwrap().expose_text().unwrap(), shown);
    }
}
