//! Variables that nothing reads, and that are a slip of the finger away from one that is read.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::Definition;
use crate::commands::lint::reading::Source;
use crate::diagnostic::Rule;
use crate::diagnostic::{Diagnostic, Diagnostics, near_spelling};
use crate::input::files;
use crate::project::Options;
use crate::vars::VarStore;

pub fn check(definitions: &[Definition], source: &Source, options: &Options) -> Vec<Diagnostic> {
    let var_store = source.var_store;
    let in_code = source.snippets().flat_map(|it| &it.reads).map(|it| it.name.clone());
    let read: BTreeSet<Arc<str>> = var_store.reads().into_iter().chain(in_code).collect();
    let unread: BTreeSet<_> = definitions
        .iter()
        .filter(|it| !it.in_role)
        .map(|it| &it.name)
        .filter(|name| !read.contains(*name))
        .collect();
    let meant = |name: &Arc<str>| near_spelling(name, read.iter().filter(|other| is_slip(name, other)));
    let mut suspects: Vec<_> = unread.into_iter().filter_map(|name| Some((name, meant(name)?))).collect();
    if !suspects.is_empty() {
        let used = used_elsewhere(suspects.iter().map(|(name, _)| &***name).collect(), var_store, options);
        suspects.retain(|(name, _)| !used.contains(&***name));
    }
    let mut findings = Diagnostics::default();
    for (name, meant) in suspects {
        let finding =
            Rule::MisspeltVariable.finding(format!("nothing reads `{name}`, but `{meant}` is read"));
        let places = definitions.iter().filter(|each| each.name == *name);
        findings.extend(
            places.map(|each| finding.clone().at(&each.node.span).help(format!("did you mean `{meant}`?"))),
        );
    }
    findings.into_vec()
}

/// Words that are close in spelling, and that people tell apart on purpose.
const SIBLINGS: [&[&str]; 12] = [
    &["http", "https", "ftp"],
    &["min", "max"],
    &["src", "dst", "svc"],
    &["tcp", "udp", "sctp"],
    &["uid", "gid", "pid", "id", "ip", "vip"],
    &["ca", "cn", "csr", "crt", "crl", "cert"],
    &["cni", "cri", "csi", "crio"],
    &["url", "uri"],
    &["ssh", "ssl", "tls", "ttl"],
    &["host", "post", "port", "pod"],
    &["node", "mode", "code", "name"],
    &["read", "ready", "head"],
];

/// One word is mistyped, or only the underscores or the case differ.
pub fn is_slip(name: &str, other: &str) -> bool {
    if name.len().abs_diff(other.len()) > 2 || name.len() < 4 {
        return false;
    }
    let letters = |name: &str| name.to_lowercase().replace(['_', '-'], "");
    if letters(name) == letters(other) {
        // `_name` is a private copy, and `HTTP_PROXY` the environment's twin of `http_proxy`.
        let is_twin = [name, other].iter().any(|it| it.starts_with('_') || !it.contains(char::is_lowercase));
        return !is_twin;
    }
    let [words, others] = [name, other].map(|name| name.split('_').collect::<Vec<_>>());
    let mut differing = words.iter().zip(&others).filter(|(word, other)| word != other);
    let (Some((word, other)), None, true) = (differing.next(), differing.next(), words.len() == others.len())
    else {
        return false;
    };
    let without_digits = |word: &str| word.replace(|each: char| each.is_ascii_digit(), "");
    let is_negation = ["un", "in", "de", "no", "re"]
        .iter()
        .any(|it| word.strip_prefix(it) == Some(other) || other.strip_prefix(it) == Some(word));
    let (shorter, longer) = (word.len().min(other.len()), word.len().max(other.len()));
    // Two letters at the start make another word, as in `internal` and `external`.
    let edits = if shorter >= 8 && word.chars().next() == other.chars().next() { 2 } else { 1 };
    strsim::osa_distance(word, other) <= edits
        && longer > 2
        && without_digits(word) != without_digits(other)
        && !is_negation
        && !SIBLINGS.iter().any(|set| set.contains(word) && set.contains(other))
}

/// The names that occur other than where they are set, or that a role declares: in tasks that were
/// skipped, in other playbooks, or in the arguments of a module that is not run.
fn used_elsewhere<'a>(
    mut names: HashSet<&'a str>,
    var_store: &VarStore,
    options: &Options,
) -> HashSet<&'a str> {
    let beside_playbook = options.playbooks.iter().filter_map(|playbook| playbook.parent());
    let roles = var_store
        .settings()
        .config
        .roles_path
        .iter()
        .map(|dir| &**dir)
        .filter(|_| !options.playbooks.is_empty());
    let inventories = options.inventories.iter().flat_map(|source| {
        let dir = source.parent().unwrap_or(source);
        [source.clone(), dir.join("group_vars"), dir.join("host_vars")]
    });
    let roots = beside_playbook.chain(roles).chain(options.templates.as_deref());
    let is_input = |entry: &walkdir::DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        entry.depth() == 0 || !(is_hidden || entry.path().join("manifest.json").exists())
    };
    let walk = |root| walkdir::WalkDir::new(root).into_iter().filter_entry(is_input).flatten();
    let mut used = HashSet::new();
    for entry in
        roots.map(files::absolute).chain(inventories).flat_map(walk).take(crate::limits::LINTED_FILES)
    {
        let path = entry.path();
        let is_template = path.parent().is_some_and(|dir| dir.ends_with("templates"));
        let is_source = is_template
            || path
                .extension()
                .is_some_and(|it| ["yml", "yaml", "j2", "ini"].iter().any(|known| it == *known));
        let Some(Ok(bytes)) = (is_source && path.is_file()).then(|| files::read(path)) else { continue };
        let declares = path.ancestors().skip(1).take(2).any(|dir| dir.ends_with("defaults"));
        let text = String::from_utf8_lossy(&bytes);
        used.extend(
            names
                .extract_if(|name| text.match_indices(name).any(|(at, _)| is_use(&text, at, name, declares))),
        );
    }
    used
}

fn is_use(text: &str, at: usize, name: &str, declares: bool) -> bool {
    let (before, after) = (&text[..at], &text[at + name.len()..]);
    let is_word = |each: char| each.is_alphanumeric() || each == '_';
    let next = after.trim_start_matches([' ', '"', '\'']);
    let is_set = next.starts_with([':', '=']) && !next.starts_with("==");
    let is_comment = before.rsplit('\n').next().unwrap_or_default().trim_start().starts_with('#');
    !before.ends_with(is_word) && !after.starts_with(is_word) && (declares || (!is_set && !is_comment))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_are_told_from_deliberate_neighbours() {
        for (name, read) in [
            ("http_prxy", "http_proxy"),
            ("htp_proxy", "http_proxy"),
            ("noproxy", "no_proxy"),
            ("ntp_server", "ntp_servers"),
            ("log_levle", "log_level"),
            ("Log_level", "log_level"),
            ("tls_certifcat", "tls_certificate"),
        ] {
            assert!(is_slip(name, read), "{name}");
        }
        for (name, read) in [
            ("https_proxy", "http_proxy"),
            ("dns2", "dns1"),
            ("ip_v6", "ip_v4"),
            ("zone_b", "zone_a"),
            ("pods_min", "pods_max"),
            ("HTTP_PROXY", "http_proxy"),
            ("insecure_registries", "secure_registries"),
            ("app_uid", "app_gid"),
            ("api_internal_fqdn", "api_external_fqdn"),
            ("included_hosts", "excluded_hosts"),
        ] {
            assert!(!is_slip(name, read), "{name}");
        }
    }
}
