//! Splits a URL as Python's `urllib.parse` does.

use std::net::Ipv6Addr;

use crate::value::{Error, Result};

/// The parts that Python's `urlsplit` finds. It checks next to nothing.
pub struct Url {
    pub scheme: String,
    pub netloc: String,
    pub path: String,
    pub query: String,
    pub fragment: String,
}

impl Url {
    pub fn split(text: &str) -> Result<Self> {
        let text = text.trim_start_matches(|each| each <= ' ').replace(['\t', '\r', '\n'], "");
        let is_scheme = |name: &str| {
            name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.chars().all(|each| each.is_ascii_alphanumeric() || "+-.".contains(each))
        };
        let (scheme, rest) = text.split_once(':').filter(|(name, _)| is_scheme(name)).unwrap_or(("", &text));
        let (netloc, rest) = match rest.strip_prefix("//") {
            Some(rest) => rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len())),
            None => ("", rest),
        };
        let is_address = |host: &str| split_at_first(host, '%').0.parse::<Ipv6Addr>().is_ok();
        let bracketed = netloc.split_once('[').and_then(|(_, inside)| inside.split_once(']'));
        if netloc.contains(['[', ']']) && !bracketed.is_some_and(|(host, _)| is_address(host)) {
            return Err(Error::new("the brackets of a URL must hold an IPv6 address"));
        }
        let (rest, fragment) = split_at_first(rest, '#');
        let (path, query) = split_at_first(rest, '?');
        let [netloc, path, query, fragment] = [netloc, path, query, fragment].map(String::from);
        Ok(Self { scheme: scheme.to_lowercase(), netloc, path, query, fragment })
    }

    /// The user's name, and perhaps `:` and a password.
    pub fn credentials(&self) -> Option<&str> {
        Some(self.netloc.rsplit_once('@')?.0)
    }

    /// As written, but without the brackets of an IPv6 address.
    pub fn host(&self) -> &str {
        self.host_and_port().0
    }

    pub fn port(&self) -> Result<Option<u16>> {
        let port = self.host_and_port().1;
        match port.parse() {
            Ok(number) if !port.starts_with('+') => Ok(Some(number)),
            _ if port.is_empty() => Ok(None),
            _ => Err(Error::new("the URL's port is not a number from 0 to 65535")),
        }
    }

    fn host_and_port(&self) -> (&str, &str) {
        let address = self.netloc.rsplit('@').next().unwrap_or_default();
        match address.split_once('[').map(|(_, inside)| split_at_first(inside, ']')) {
            Some((host, after)) => (host, split_at_first(after, ':').1),
            None => split_at_first(address, ':'),
        }
    }
}

fn split_at_first(text: &str, separator: char) -> (&str, &str) {
    text.split_once(separator).unwrap_or((text, ""))
}
