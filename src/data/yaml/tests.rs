//! Reading and writing, against what PyYAML does under Ansible.

use pretty_assertions::assert_eq;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::diagnostic::Code;

fn read(text: &str) -> Result<Arc<Node>> {
    parse_document(&SourceFile::new("vars.yml", text), false).map(|document| document.root)
}

fn repr(text: &str) -> String {
    from_str(text).unwrap().repr().unwrap()
}

fn written(data: &str, options: &EmitOptions) -> String {
    emit(&from_str(data).unwrap(), options).unwrap()
}

#[test]
fn a_span_covers_the_value_as_written() {
    let root = read("\u{feff}é: \"x\" # note\r\nb:\r\n  - 'y'\r\n  - [z]\r\n\r\n# end\r\n").unwrap();
    assert_eq!(root.get("é").unwrap().span.text(), "\"x\"");
    assert_eq!(root.get("b").unwrap().span.text(), "- 'y'\r\n  - [z]");
    assert_eq!(root.get("b").unwrap().span.to_string(), "vars.yml:3:3");
}

#[test]
fn a_block_scalar_may_end_the_file() {
    for (text, expected) in [
        ("|\n a", "'a'"),
        ("|+\n a", "'a'"),
        (">\n a\n b", "'a b'"),
        ("|\n  a\n ", "'a\\n'"),
        ("|+\n a\n\n ", "'a\\n\\n'"),
        ("|", "''"),
    ] {
        assert_eq!(repr(text), expected, "{text:?}");
    }
}

#[test]
fn what_makes_the_parser_panic_is_an_error() {
    assert_eq!(read("\"a\\").unwrap_err().diagnostic().code, Code::YamlSyntax);
    for text in ["[!!str, a]", "{a: !<x>, b: c}", "- hi!, you\n- [&a !, b]"] {
        assert_eq!(read(text).unwrap_err().diagnostic().code, Code::Unsupported, "{text}");
    }
    assert_eq!(repr("[a!,'!b,c', d !e,f] # !g,"), "['a!', '!b,c', 'd !e', 'f']");
}

#[test]
fn errors_name_their_line_and_likely_cause() {
    for (text, line, cause) in
        [("a:\n\tb: 1\n", 2, "tab"), ("a: 1\nb: {{ c }}\n", 2, "quote"), ("a: {{ b }}/c\n", 1, "quote")]
    {
        let error = read(text).unwrap_err().into_diagnostic();
        assert_eq!(error.span.unwrap().line(), line, "{text}");
        assert!(error.help[0].contains(cause), "{:?}", error.help);
    }
    assert_eq!(
        read("a: 1\nb: \u{7}\n").unwrap_err().diagnostic().span.as_ref().unwrap().to_string(),
        "vars.yml:2:4"
    );
}

#[test]
fn only_a_repeated_key_of_the_mapping_itself_is_a_duplicate() {
    let document =
        parse_document(&SourceFile::new("vars.yml", "<<: {a: 1, b: 1}\nb: 2\nc: 3\nc: 4\n"), false).unwrap();
    assert_eq!(document.root.unexpanded().repr().unwrap(), "{'a': 1, 'b': 2, 'c': 4}");
    let lines: Vec<_> = document.duplicate_keys.iter().map(|it| it.span.as_ref().unwrap().line()).collect();
    assert_eq!(lines, [4]);
}

#[test]
fn runaway_documents_name_a_limit() {
    let chain = |links: usize, uses: usize| {
        let link = |at: usize| format!("- &a{} [{}]\n", at + 1, format!("*a{at},").repeat(uses));
        "- &a0 x\n".to_owned() + &(0..links).map(link).collect::<String>()
    };
    for text in
        [chain(9, 9), chain(300, 1), "[".repeat(100_000), "- ".repeat(10_000), "[".repeat(100_000) + "!a,"]
    {
        assert_eq!(read(&text).unwrap_err().diagnostic().code, Code::Limit);
    }
    assert!(read(&chain(5, 9)).is_ok());
}

#[test]
fn characters_above_the_basic_plane_are_escaped() {
    assert_eq!(written("[é😀, 🎉]", &EmitOptions::default()), "[\"é\\U0001F600\", \"\\U0001F389\"]\n");
}

#[test]
fn only_a_variable_used_twice_gets_an_anchor() {
    let list = Value::list([1]);
    let twice = Value::list([list.clone(), list.clone()]);
    struct Read(Vec<Value>);
    impl Origins for Read {
        fn variables(&self) -> Vec<Value> {
            self.0.clone()
        }
    }
    let with = |variables| emit_with_origins(&twice, &EmitOptions::default(), &Read(variables)).unwrap();
    assert_eq!(with(vec![list]), "- &id001 [1]\n- *id001\n");
    assert_eq!(with(vec![twice.clone()]), "- [1]\n- [1]\n");
    assert_eq!(with(Vec::new()), "- [1]\n- [1]\n");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn text_stays_text(text in r"[-+0-9_.:exo ]{0,6}|[ \n\t#:'\x22\\a😀é!,&*~<=]{0,8}|yes|No|null|2020-01-02") {
        let data = Value::dict([(text.clone(), Value::list([text]))]);
        for options in [EmitOptions::default(), EmitOptions::nice()] {
            prop_assert_eq!(&from_str(&emit(&data, &options).unwrap()).unwrap(), &data);
        }
    }
}
