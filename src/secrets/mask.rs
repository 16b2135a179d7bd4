//! Hides secrets in text that is about to be shown, also those that no evaluation has met.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::secrets::signs::{is_credential, is_harmless};
use crate::secrets::{REDACTED, Secrets};

/// How the name of a password, a token or a cloud key ends, as [`is_credential`] has it.
const CREDENTIAL: &str = r"password|passwd|passphrase|[a-z]*[_.-]pass|secret|token|(?:secret|access|account|api|private)[_-]?key(?:[_-]?id)?";
const AWS_KEY_ID: &str = r"(?-u:\b)A[KS]IA[0-9A-Z]{16}";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is a constant")
}

/// Where a rendered file assigns something to the name of a password, a token or a cloud key.
pub fn credentials(text: &[u8], secrets: &Secrets) -> impl Iterator<Item = Range<usize>> {
    static VALUE: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
        let value = r#""((?:[^"\\\n]|\\.)+)"|'([^'\n]+)'|([^\s"'$/{\[][^\s"']*)"#;
        let all = format!(r#"(?-u)(?i:{CREDENTIAL})["']?[ \t]*[:=][ \t]*(?:{value})|({AWS_KEY_ID})"#);
        regex::bytes::Regex::new(&all).expect("the pattern is a constant")
    });
    let values = VALUE
        .captures_iter(text)
        .filter(|found| !is_upstream(&found[0]))
        .filter_map(|found| found.iter().skip(1).flatten().next());
    // A short word under such a name is more likely a setting, such as `passwd: files` or `min_password=8`.
    let is_secret = |value: &[u8]| {
        let value = String::from_utf8_lossy(value);
        value.len() >= 8 && !looks_harmless(&value) && !secrets.is_public(&value)
    };
    values.filter(move |value| is_secret(value.as_bytes())).map(|value| value.range())
}

/// Whether an assignment is to a name such as `proxy_pass`.
fn is_upstream(assignment: &[u8]) -> bool {
    let name = assignment.split(|byte| b"\"' \t:=".contains(byte)).next().unwrap_or_default();
    name.to_ascii_lowercase().ends_with(b"_pass") && !is_credential(&String::from_utf8_lossy(name))
}

/// For one line of an input, where a secret may be known only by its look.
pub fn line(secrets: &Secrets, text: &str) -> String {
    by_look(secrets, secrets.hide(text).into_owned())
}

/// The same for a line of a rendered file.
pub fn line_of_file(secrets: &Secrets, text: &str) -> String {
    by_look(secrets, secrets.hide_in_file(text).into_owned())
}

/// The line may be of a stored draft, in which a hole names a secret without holding it.
fn looks_harmless(value: &str) -> bool {
    is_harmless(value) || value.trim_start().trim_start_matches(['"', '\'']).starts_with("«unknown:")
}

fn by_look(secrets: &Secrets, mut text: String) -> String {
    // Wider than `Secrets`, which cannot allow for spaces in a password or a missing scheme.
    static CREDENTIALS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(://[^\s:/@]*:|(?i:proxy)["']?\s*[:=]\s*["']?[^\s:/@"']+:)([^/](?:[^:]|:[^/])*)@"#)
    });
    static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&format!(r#"((?i-u:{CREDENTIAL})["']?\s*[:=]\s*)("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|.*)"#))
    });
    static AWS_KEY: LazyLock<Regex> = LazyLock::new(|| pattern(AWS_KEY_ID));

    if text.contains('@') {
        let hidden = CREDENTIALS.replace_all(&text, |found: &Captures| {
            let after_port = found[2].trim_start_matches(|each: char| each.is_ascii_digit());
            let is_port =
                after_port.len() < found[2].len() && after_port.starts_with(['/', ' ', ',', '"', '\'']);
            if is_port || looks_harmless(&found[2]) {
                found[0].to_owned()
            } else {
                format!("{}{REDACTED}@", &found[1])
            }
        });
        text = hidden.into_owned();
    }
    let text = ASSIGNMENT.replace_all(&text, |found: &Captures| {
        let is_url = found[2].starts_with(&format!("{REDACTED}@"));
        if is_url
            || looks_harmless(&found[2])
            || secrets.is_public(&found[2])
            || is_upstream(found[0].as_bytes())
        {
            found[0].to_owned()
        } else {
            format!("{}{REDACTED}", &found[1])
        }
    });
    AWS_KEY.replace_all(&text, REDACTED).into_owned()
}

pub fn lines(secrets: &Secrets, text: &str) -> String {
    text.split('\n').map(|each| line_of_file(secrets, each)).collect::<Vec<_>>().join("\n")
}

/// The `NAME=` or `name: ` that starts a line. Base64's padding is not one.
pub fn key_of(line: &str) -> Option<&str> {
    static KEY: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"^([\s"-]*[A-Za-z_][A-Za-z0-9_.-]*"?(?:\s*=\s*|:\s+))[^=\s]"#));
    Some(KEY.captures(line)?.get(1)?.as_str())
}

/// For a line that holds a secret that we cannot point to. At most its key is kept, unless all it holds is a URL.
pub fn value(line: &str, may_show_key: impl Fn(&str) -> bool) -> String {
    static URL: LazyLock<Regex> = LazyLock::new(|| {
        let (word, quote) = ("[A-Za-z0-9_.%-]+", r#"["']?"#);
        let url = format!("[a-z0-9]+://{word}:{REDACTED}@{word}(?::[0-9]+)?/?");
        pattern(&format!(r"^\s*(?:{quote}{word}{quote}\s*[=:]\s*)+{quote}{url}{quote},?$"))
    });
    let hidden = Secrets::default().hide(line);
    if URL.is_match(&hidden) {
        hidden.into_owned()
    } else {
        format!("{}{REDACTED}", key_of(line).filter(|key| may_show_key(key)).unwrap_or_default())
    }
}

/// Whether `line` starts a YAML block that holds a password or a key.
pub fn opens_secret_block(line: &str) -> bool {
    line.split_once(':')
        .is_some_and(|(name, rest)| rest.trim_start().starts_with(['|', '>']) && is_credential(name))
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn secrets_that_were_never_evaluated_are_hidden() {
        for (text, shown) in [
            ("proxy: http://me:two words@p:3128", "proxy: http://me:<redacted>@p:3128"),
            ("http_proxy=me:s3cret@p:3128", "http_proxy=me:<redacted>@p:3128"),
            ("aws_secret_key: abc/def", "aws_secret_key: <redacted>"),
            ("n1 ansible_ssh_pass='a b' ip=10.0.0.1", "n1 ansible_ssh_pass=<redacted> ip=10.0.0.1"),
            (r#"{"bindPassword": "x\"y", "a": 1}"#, r#"{"bindPassword": <redacted>, "a": 1}"#),
            ("id AKIAIOSFODNN7EXAMPLE", "id <redacted>"),
        ] {
            assert_eq!(line(&Secrets::default(), text), shown);
        }
    }

    #[test]
    fn lines_without_a_secret_are_shown_whole() {
        for text in [
            "password: \"{{ vault_password }}\"",
            "password_file: /etc/htpasswd",
            "use_token: false",
            "proxy_pass: http://backend:8080",
            "proxy: http://p:3128 # ask ops@example.com",
            "proxy: http://me@p:3128",
            "url: http://{{ user }}:{{ word }}@p",
        ] {
            assert_eq!(line(&Secrets::default(), text), text);
        }
    }

    #[test]
    fn rendered_credentials_are_found_by_their_names() {
        let text = "passwd: files\npassword = \"two words\"\nEnvironment=\"AWS_SECRET_ACCESS_KEY=wJalr/K7MDENG\"\n\
                    private_key: /etc/pki/tls.key\nid AKIAIOSFODNN7EXAMPLE\n";
        assert_eq!(
            credentials(text.as_bytes(), &Secrets::default()).map(|place| &text[place]).collect::<Vec<_>>(),
            ["two words", "wJalr/K7MDENG", "AKIAIOSFODNN7EXAMPLE"]
        );
    }

    #[test]
    fn only_a_real_key_survives_masking() {
        let value = |line| value(line, |_| true);
        assert_eq!(value("  dsn: user/hunter2"), "  dsn: <redacted>");
        assert_eq!(value("PROXY='http://me:pw@p:3128'"), "PROXY='http://me:<redacted>@p:3128'");
        assert_eq!(value("PROXY=http://me:pw@p:3128 hunter2"), "PROXY=<redacted>");
        assert_eq!(value("TUlJRXZRSUJBREFO=="), "<redacted>");
    }
}
