//! Filters, tests and methods, where a conformance case cannot tell what must happen.

use pretty_assertions::assert_eq;

use crate::support::{Outcome, Sandbox};

const INVENTORY: &str = r#"
all:
  hosts:
    node1:
  vars:
    live: "{{ lookup('pipe', 'hostname') }}"
    partly_live: [a, "{{ live }}"]
    settings: {port: 80, name: "{{ live }}"}
"#;

fn evaluate(expression: &str, options: &str) -> Outcome {
    let template = format!("<{{{{ {expression} }}}}>");
    let sandbox = Sandbox::new(&[("inventory.yml", INVENTORY), ("case.j2", &template)]);
    sandbox.run(&format!("template inventory.yml --host node1 case.j2 --profile none {options}"))
}

fn assert_gives(expression: &str, expected: &str) {
    assert_eq!(evaluate(expression, "").exits(0).stdout, format!("<{expected}>"), "{expression}");
}

#[test]
fn an_unknown_element_can_be_moved_about() {
    for (expression, expected) in [
        ("partly_live | reverse | last", "a"),
        ("partly_live | list | map('upper') | first", "A"),
        ("partly_live | zip([1, 2]) | first", "['a', 1]"),
        ("partly_live | batch(1) | length", "2"),
        ("partly_live | reverse is any", "True"),
        ("settings | dict2items | map(attribute='key')", "['port', 'name']"),
        ("(settings | combine({'port': 1, 'tls': 2})).port", "1"),
        ("settings | combine({'name': 'x', 'port': 80})", "{'port': 80, 'name': 'x'}"),
    ] {
        assert_gives(expression, expected);
    }
}

#[test]
fn what_depends_on_an_unknown_element_is_unknown_even_with_a_default() {
    for expression in [
        "partly_live | select('defined') | length",
        "partly_live | join",
        "partly_live | sort | first",
        "partly_live | unique | length",
        "partly_live | flatten | length",
        "['b'] | difference(partly_live)",
        "['b'] | select('in', partly_live * 9)",
        "partly_live is all",
        "[settings] | map(attribute='name', default='x') | first",
        "(settings | combine({'name': {'k': 1}}, recursive=true)).name.k",
        "live | ternary(1, 2)",
        "live | mandatory",
        "live | type_debug",
    ] {
        evaluate(&format!("({expression}) | default('-')"), "").exits(1).says("error[unknown-value]");
    }
}

#[test]
fn sets_of_strings_keep_the_order_first_seen() {
    let each = "['union', 'intersect', 'difference', 'symmetric_difference']";
    let expected = ["cabde", "cb", "ad", "ade"];
    for (index, expected) in expected.into_iter().enumerate() {
        assert_gives(&format!("['cabad'] | map({each}[{index}], 'ebc') | first | join"), expected);
    }
}

#[test]
fn what_cannot_be_matched_is_refused_by_name() {
    for (expression, named) in [
        ("1 | no.such.plugin", "no.such.plugin"),
        ("1 | to_jsno", "did you mean 'to_json'?"),
        ("{} | changed", "write 'is changed'"),
        ("'/w==' | b64decode", "binary data"),
        ("'a' | hash('ripemd160')", "ripemd160"),
        ("'a' | b64encode('shift_jis')", "shift_jis"),
        ("'a' is sameas 'a'", "sameas"),
        ("'&zeta;' | striptags", "&zeta"),
        ("(1.5).hex()", "float.hex"),
        ("'a b'.split().count('a')", "not a literal"),
    ] {
        evaluate(&format!("({expression}) | default('-')"), "").exits(1).says(named);
    }
}

#[test]
fn the_dict_methods_of_python_2_need_legacy() {
    let expression = "{'a': 1}.iteritems() + {'b': 2}.iterkeys() + {'c': 3}.itervalues() + [{}.has_key(1)]";
    evaluate(expression, "--legacy").exits(0).prints("<[['a', 1], 'b', 3, False]>");
    evaluate(expression, "").exits(1).says("iteritems");
}

#[test]
fn sizes_that_the_input_chooses_have_limits() {
    for expression in [
        "'a' | center(10 ** 12)",
        "'a' | indent(10 ** 12)",
        "'a' | comment(prefix_count=10 ** 12)",
        "'%*d' % (10 ** 12, 1)",
        "'%.1000000000f' % 1.0",
        "'{:099999999999999999999,d}'.format(1)",
        "'\t'.expandtabs(10 ** 12)",
        "('a' * 10 ** 6) | replace('', 'b' * 10 ** 7)",
        "('a' * 10 ** 6) | regex_replace('', 'b' * 10 ** 7)",
        "['a' * 10 ** 7] * 10 ** 12",
        "(['a' * 10 ** 7] * 100) | join",
        "2 ** (10 ** 12)",
        "(1).__lshift__(10 ** 12)",
        "range(100) | permutations",
        "range(100) | combinations(50)",
        "range(100) | product(repeat=100)",
        "[1] | batch(10 ** 12, 0)",
        "[1] | slice(10 ** 12)",
        "([[0] * 1000] * 10000) | flatten",
        "'a' is match('(' * 1000)",
        "'é' is match('\\\\w' * 10000)",
        "('a' * 50 ~ '!') is match('(a+)+\\\\1$')",
    ] {
        evaluate(expression, "").exits(1).says("exceeds the limit");
    }
}
