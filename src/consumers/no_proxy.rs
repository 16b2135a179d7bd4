//! The entries of a `NO_PROXY` value.

use std::net::IpAddr;

use ipnet::IpNet;

/// The longest value that a program can be started with.
pub const MAX_BYTES: usize = super::ENVIRONMENT_STRING_BYTES - "NO_PROXY=\0".len();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `*`
    Everything,
    /// `example.com`
    Name,
    /// `.example.com`
    Suffix,
    /// `*.example.com`, which only Go reads.
    WildcardSuffix,
    /// `10.*` or `node?`, which no client reads.
    Pattern,
    Network(IpNet),
    Address(IpAddr),
    /// `[2001:db8::7]`
    BracketedAddress,
    /// `example.com:8443`
    WithPort,
}

/// Trimmed, and without the empty ones.
pub fn entries(value: &str) -> impl Iterator<Item = &str> {
    value.split(',').map(str::trim).filter(|entry| !entry.is_empty())
}

pub fn kind(entry: &str) -> Kind {
    let (host, port) = split_port(entry);
    let is_literal = |text: &str| !text.is_empty() && !text.contains(['*', '?', '[', ']']);
    if let Ok(network) = entry.parse() {
        return Kind::Network(network);
    }
    match (entry, host.parse::<IpAddr>()) {
        ("*", _) => Kind::Everything,
        (_, Ok(_)) if port.is_some() => Kind::WithPort,
        (_, Ok(_)) if entry.starts_with('[') => Kind::BracketedAddress,
        (_, Ok(address)) => Kind::Address(address),
        _ if entry.strip_prefix("*.").is_some_and(is_literal) => Kind::WildcardSuffix,
        _ if !is_literal(entry) => Kind::Pattern,
        _ if port.is_some() => Kind::WithPort,
        _ if entry.starts_with('.') => Kind::Suffix,
        _ => Kind::Name,
    }
}

/// The host of `host`, `host:port`, `[v6]`, `[v6]:port` or a bare IPv6 address, and the port if any.
pub fn split_port(authority: &str) -> (&str, Option<&str>) {
    match authority.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((host, "")) => (host, None),
        Some((host, rest)) if rest.starts_with(':') => (host, rest.get(1..)),
        _ => match authority.split_once(':') {
            Some((host, port)) if !port.contains(':') => (host, Some(port)),
            _ => (authority, None),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_is_told_apart() {
        for (entry, expected) in [
            ("*", Kind::Everything),
            ("a.example", Kind::Name),
            (".example", Kind::Suffix),
            ("*.example", Kind::WildcardSuffix),
            ("*.*.example", Kind::Pattern),
            ("*.", Kind::Pattern),
            ("10.0.*", Kind::Pattern),
            ("node[1:3]", Kind::Pattern),
            ("10.0.0.0/8", Kind::Network("10.0.0.0/8".parse().unwrap())),
            ("2001:db8::7", Kind::Address("2001:db8::7".parse().unwrap())),
            ("[2001:db8::7]", Kind::BracketedAddress),
            ("[2001:db8::7]:80", Kind::WithPort),
            ("a.example:80", Kind::WithPort),
        ] {
            assert_eq!(kind(entry), expected, "{entry}");
        }
    }
}
