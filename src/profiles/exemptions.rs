//! NO_PROXY as a list that remembers why each entry is there.

use std::collections::HashSet;
use std::net::IpAddr;
use std::sync::Arc;

use ipnet::IpNet;

use super::reader::{Reader, Setting, entries};
use crate::consumers::no_proxy::{self, Kind};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic};
use crate::value::Value;

#[derive(Clone, Debug)]
pub struct Exemption {
    pub entry: Arc<str>,
    pub reason: String,
    /// Where the user wrote it, or what it is built from.
    pub span: Option<Span>,
}

impl Exemption {
    pub(super) fn new(entry: impl ToString, reason: impl Into<String>) -> Self {
        Self { entry: entry.to_string().into(), reason: reason.into(), span: None }
    }

    pub(super) fn of<T: ToString>(setting: &Setting<T>, what: &str) -> Self {
        let default = if setting.span.is_some() { "" } else { "the default of " };
        let reason = format!("{what}, from {default}`{}`", setting.variable);
        Self { span: setting.span.clone(), ..Self::new(setting.value.to_string(), reason) }
    }
}

/// The entries that a user lists in one variable.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Listed(pub Setting<Vec<Arc<str>>>);

impl Listed {
    pub fn read(reader: &Reader, variable: &'static str) -> Option<Self> {
        let mut listed = reader.parsed(variable, entries).filter(|listed| !listed.value.is_empty())?;
        let source = listed.with(());
        for entry in &mut listed.value {
            match no_proxy::kind(entry) {
                Kind::WildcardSuffix => {
                    let suffix: Arc<str> = entry.trim_start_matches('*').into();
                    let message =
                        format!("lists `{entry}`, which most clients ignore; `{suffix}` is written");
                    reader.report(source.warning(Code::NoProxyWildcard, message));
                    *entry = suffix;
                }
                Kind::Pattern => reader.report(
                    source
                        .error(
                            Code::NoProxyPattern,
                            format!("lists the pattern `{entry}`, which no client matches"),
                        )
                        .help("list a domain as `.example.com`, and a range as `10.0.0.0/8`"),
                ),
                _ if entry.contains(char::is_whitespace) => {
                    let message = format!("lists `{entry}` as one entry; only commas separate entries");
                    reader.report(source.warning(Code::NoProxySpace, message));
                }
                _ => {}
            }
        }
        Some(Self(listed))
    }

    /// What the list matches, for asking about many names and networks.
    pub fn coverage(&self) -> Coverage {
        let entries = || self.0.value.iter().map(|entry| &**entry);
        let network = |entry| match no_proxy::kind(entry) {
            Kind::Network(network) => Some(network),
            Kind::Address(address) => Some(address.into()),
            _ => None,
        };
        Coverage {
            domains: entries().map(|entry| entry.trim_start_matches('.').to_lowercase()).collect(),
            networks: entries().filter_map(network).map(|network| network.trunc()).collect(),
        }
    }

    pub fn exemptions(&self) -> impl Iterator<Item = Exemption> {
        let Self(listed) = self;
        let reason = format!("listed in `{}`", listed.variable);
        listed.value.iter().map(move |entry| Exemption {
            entry: entry.clone(),
            reason: reason.clone(),
            span: listed.span.clone(),
        })
    }
}

#[derive(Default)]
pub struct Coverage {
    domains: HashSet<String>,
    networks: HashSet<IpNet>,
}

impl Coverage {
    pub fn has_name(&self, name: &str) -> bool {
        if let Ok(address) = name.parse::<IpAddr>() {
            return self.has_network(address.into());
        }
        let name = name.to_lowercase();
        let mut domains = std::iter::successors(Some(&*name), |name| Some(name.split_once('.')?.1));
        self.domains.contains("*") || domains.any(|domain| self.domains.contains(domain))
    }

    pub fn has_network(&self, network: IpNet) -> bool {
        let mut around = std::iter::successors(Some(network), IpNet::supernet);
        self.domains.contains("*") || around.any(|it| self.networks.contains(&it))
    }
}

/// The first few of `names`, for a message.
pub fn some_of(names: &[String]) -> String {
    const SHOWN: usize = 5;
    match names.split_at_checked(SHOWN) {
        Some((shown, rest)) if !rest.is_empty() => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

pub struct NoProxy {
    exemptions: Vec<Exemption>,
    keys: HashSet<String>,
    /// The entries as a list, or why they cannot be known.
    value: Value,
    bytes: usize,
}

impl NoProxy {
    /// Keeps the first of the entries that have one `key`. Beside `*` nothing is kept, since most
    /// clients obey it only when it stands alone.
    pub fn new(mut exemptions: Vec<Exemption>, key: fn(&str) -> String) -> Self {
        if let Some(everything) = exemptions.iter().position(|it| &*it.entry == "*") {
            exemptions = vec![exemptions.swap_remove(everything)];
        }
        let mut keys = HashSet::new();
        exemptions.retain(|it| keys.insert(key(&it.entry)));
        let value = Value::list(exemptions.iter().map(|it| it.entry.clone()));
        let bytes = exemptions.iter().map(|it| it.entry.len() + 1).sum::<usize>().saturating_sub(1);
        Self { exemptions, keys, value, bytes }
    }

    /// A list that fails whatever reads it.
    pub fn failing(error: Diagnostic) -> Self {
        Self { exemptions: Vec::new(), keys: HashSet::new(), value: Value::Marker(error.into()), bytes: 0 }
    }

    pub fn exemptions(&self) -> &[Exemption] {
        &self.exemptions
    }

    /// An empty list for none.
    pub fn value_of(list: Option<&Arc<Self>>) -> Value {
        list.map_or_else(|| Vec::new().into(), |list| list.value.clone())
    }

    pub fn holds(&self, entry: &str) -> bool {
        self.keys.contains(entry)
    }

    /// `extra` is an entry that some files add. `remedy` says how to shorten the list.
    pub fn check_length(&self, reader: &Reader, extra: Option<&str>, remedy: &str) {
        let bytes = self.bytes + extra.map_or(0, |entry| entry.len() + 1);
        if bytes > no_proxy::MAX_BYTES {
            let message = format!(
                "NO_PROXY would be {bytes} bytes, past the kernel's limit of {}: no service could start",
                no_proxy::MAX_BYTES
            );
            reader.report(Diagnostic::error(Code::NoProxyTooLong, message).help(remedy));
        }
    }
}
