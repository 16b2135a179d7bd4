//! How a secret that is in no vault gives itself away: by its name, its place in a URL or its form.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::value::secret::{Mark, REDACTED, SMALLEST_PIN, Secrecy};
use crate::value::{Dict, List, Map, Value};

/// The directives with which nginx passes a request on.
const UPSTREAMS: [&str; 6] =
    ["proxy_pass", "fastcgi_pass", "uwsgi_pass", "scgi_pass", "grpc_pass", "memcached_pass"];

/// Whether a variable or key of this name holds a password, a token or a cloud key.
pub fn is_credential(name: &str) -> bool {
    fn before<'a>(name: &'a [u8], ending: &str) -> Option<&'a [u8]> {
        let (start, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        end.eq_ignore_ascii_case(ending.as_bytes()).then_some(start)
    }
    fn without_joint(name: &[u8]) -> &[u8] {
        name.strip_suffix(b"_").or(name.strip_suffix(b"-")).unwrap_or(name)
    }
    let name = name.as_bytes();
    let ends_with_any = |name, endings: &[&str]| endings.iter().any(|it| before(name, it).is_some());
    let is_key = |name| {
        let kinds = ["secret", "access", "account", "api", "private"];
        before(name, "key").is_some_and(|kind| ends_with_any(without_joint(kind), &kinds))
    };
    match name.last().map(u8::to_ascii_lowercase) {
        Some(b'd') => {
            ends_with_any(name, &["password", "passwd"])
                || before(name, "id").map(without_joint).is_some_and(is_key)
        }
        Some(b'y') => is_key(name),
        Some(b's') => ends_with_any(name, &["_pass", ".pass", "-pass"]) && !ends_with_any(name, &UPSTREAMS),
        Some(b'e' | b't' | b'n') => ends_with_any(name, &["passphrase", "secret", "token"]),
        _ => false,
    }
}

/// Whether a value under such a name is only a switch, or a template that names the secret.
pub fn is_harmless(value: &str) -> bool {
    const WORDS: &[&str] = &[
        "",
        "true",
        "false",
        "yes",
        "no",
        "null",
        "~",
        "|",
        ">",
        "|-",
        ">-",
        "!vault |",
        "always",
        "on_create",
    ];
    let bare = value.trim().trim_matches(['"', '\'']);
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(bare))
        || bare.starts_with("{{")
        || bare.starts_with("{%")
        || bare.strip_prefix(REDACTED).is_some_and(|rest| rest.len() == 9 && rest.starts_with('#'))
}

/// `value`, marked if `name` is a credential's.
#[inline]
pub fn named(name: &str, value: Value) -> Value {
    if is_credential(name) { credential(&value).unwrap_or(value) } else { value }
}

/// What a credential's name holds, marked. `None` if nothing in it needs a mark that it lacks.
pub fn credential(value: &Value) -> Option<Value> {
    match value.plain() {
        Value::Str(text) if is_harmless(text.expose()) => None,
        Value::Int(..SMALLEST_PIN) => None,
        Value::Str(_) | Value::Int(_) | Value::BigInt(_) => {
            let marked = value.concealed(Secrecy::SUSPECTED);
            let is_same =
                marked.as_str().zip(value.as_str()).is_some_and(|(new, old)| std::ptr::eq(new, old));
            (!is_same).then_some(marked)
        }
        Value::List(List::Plain(items)) => {
            let marked: Vec<_> = items.iter().map(credential).collect();
            let is_changed = marked.iter().any(Option::is_some);
            is_changed.then(|| {
                Value::list(marked.into_iter().zip(&**items).map(|(new, old)| new.unwrap_or(old.clone())))
            })
        }
        // The keys of a dict speak for themselves, unless it is a task's result.
        Value::Dict(Dict::Plain(map)) => {
            let outputs = ["stdout", "stdout_lines", "content"].into_iter();
            let marked: Vec<_> =
                outputs.filter_map(|key| Some((key.into(), credential(map.get(key)?)?))).collect();
            (!marked.is_empty()).then(|| Value::dict(Map::clone(map).into_iter().chain(marked)))
        }
        _ => None,
    }
}

/// Whether a lookup, filter or other plugin of this name reads a store of secrets, as that of sops or Bitwarden does.
pub fn is_secret_store(plugin: &str) -> bool {
    const WORDS: &str = "sops vault secret pass warden keyring conjur credstash ssm akeyless doppler \
        infisical cyberark delinea lockbox .dsv .tss";
    WORDS.split(' ').any(|word| plugin.contains(word))
}

/// `value`, with its URLs' passwords and its private keys marked if it is text.
pub fn with_url_passwords(value: Value) -> Value {
    let Value::Str(text) = &value else { return value };
    text.with_mark(url_passwords(text.expose().as_bytes())).map_or(value, Value::Str)
}

/// What is secret by its form: a private key, and the password in `scheme://user:password@host`.
pub fn url_passwords(bytes: &[u8]) -> Option<Mark> {
    static FINDERS: LazyLock<[Finder; 2]> = LazyLock::new(|| ["://", "PRIVATE KEY"].map(Finder::new));
    let [url, key] = &*FINDERS;
    let has_key = bytes.len() >= SHORTEST_KEY && key.find(bytes).is_some();
    if !has_key && memchr::memchr(b'@', bytes).is_none() {
        return None;
    }
    let passwords = url.find_iter(bytes).filter_map(|at| url_password(bytes, at + 3));
    let keys = has_key.then(|| private_keys(bytes)).into_iter().flatten();
    Mark::new(bytes, passwords.chain(keys), Secrecy::CERTAIN)
}

/// Counted from 1.
pub fn private_key_lines(bytes: &[u8]) -> Vec<u32> {
    Mark::new(bytes, private_keys(bytes), Secrecy::CERTAIN).map(|mark| mark.lines(bytes)).unwrap_or_default()
}

/// No shorter text has both lines of a key's armour.
const SHORTEST_KEY: usize = 52;

/// What lies between the lines of armour, in the forms of PEM, OpenSSH and PGP.
fn private_keys(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    static KEY: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
        let kind = "[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?";
        regex::bytes::Regex::new(&format!("(?s-u)-----BEGIN {kind}-----(.*?)-----END {kind}-----"))
            .expect("the pattern is a constant")
    });
    let bodies = KEY.captures_iter(bytes).filter_map(|found| found.get(1));
    let is_hidden = |body: &[u8]| body.trim_ascii().starts_with(REDACTED.as_bytes());
    bodies.filter(move |body| !is_hidden(body.as_bytes())).map(|body| body.range())
}

fn url_password(bytes: &[u8], start: usize) -> Option<Range<usize>> {
    const LONGEST: usize = 1024;
    let rest = &bytes[start..bytes.len().min(start + LONGEST)];
    let word = rest.split(u8::is_ascii_whitespace).next()?;
    let word = &word[..memchr::memmem::find(word, b"://").unwrap_or(word.len())];
    let colon = word.iter().position(|byte| b":/".contains(byte)).filter(|&at| word[at] == b':')?;
    let password = word.get(colon + 1..memchr::memrchr(b'@', word)?)?;
    // `host:5000/image@sha256` has a port where the password would be.
    let digits = password.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let is_port = digits > 0 && password.get(digits) == Some(&b'/');
    let is_hidden = password.is_empty() || password.starts_with(REDACTED.as_bytes());
    (!is_port && !is_hidden).then(|| start + colon + 1..start + colon + 1 + password.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_end_of_a_name_counts() {
        for name in
            ["token", "bindPassword", "db_pass", "jwt_secret", "AWS_ACCESS_KEY_ID", "apikey", "passwd"]
        {
            assert!(is_credential(name), "{name}");
        }
        for name in [
            "fernet_token_expiry",
            "PASS_MAX_DAYS",
            "bypass",
            "password_file",
            "public_key",
            "id",
            "",
            "site_proxy_pass",
        ] {
            assert!(!is_credential(name), "{name}");
        }
    }
}
