//! The proxy URLs. A client that cannot parse one goes direct, or to the wrong host, and says nothing.

use std::net::Ipv6Addr;
use std::sync::Arc;

use super::reader::{Parsed, Reader, text};
use crate::consumers::no_proxy::split_port;
use crate::diagnostic::Code;

pub struct Proxies {
    pub http: Option<Arc<str>>,
    pub https: Option<Arc<str>>,
}

impl Proxies {
    pub fn read(reader: &Reader, http: &'static str, https: &'static str) -> Self {
        Self { http: read(reader, http), https: read(reader, https) }
    }

    pub fn any(&self) -> bool {
        self.http.is_some() || self.https.is_some()
    }
}

fn read(reader: &Reader, variable: &'static str) -> Option<Arc<str>> {
    let mut raw = reader.raw(variable)?;
    let Some(written) = raw.value.as_str().map(|url| url.trim_matches(' ').to_owned()) else {
        reader.report(raw.error(Code::ProxyUrl, format!("must be a URL, not a {}", raw.value.type_name())));
        return None;
    };
    let url = Url::split(Some(&written).filter(|url| !url.is_empty())?);
    if let Some((_, password)) = url.credentials.and_then(|credentials| credentials.split_once(':')) {
        reader.var_store.loader().secrets().add(password);
    }
    let checked = text(&written.as_str().into()).and_then(|_| url.check());
    if url.credentials.is_some() && (checked.is_err() || url.scheme.is_none()) {
        raw = raw.concealed();
    }
    checked.map_err(|fault| reader.report(raw.error(Code::ProxyUrl, fault))).ok()?;
    if url.scheme.is_none() {
        reader.report(raw.warning(Code::ProxyUrl, "has no scheme; `http://` is put before it"));
        return Some(format!("http://{written}").into());
    }
    Some(written.into())
}

struct Url<'a> {
    scheme: Option<&'a str>,
    /// All that comes before the last `@`, which is what the author meant even where no parser agrees.
    credentials: Option<&'a str>,
    rest: &'a str,
}

impl<'a> Url<'a> {
    fn split(url: &'a str) -> Self {
        let is_scheme = |text: &str| text.chars().all(|each| each.is_ascii_alphanumeric());
        let (scheme, rest) = match url.split_once("://") {
            Some((scheme, rest)) if is_scheme(scheme) => (Some(scheme), rest),
            _ => (None, url),
        };
        match rest.rsplit_once('@') {
            Some((credentials, rest)) => Self { scheme, credentials: Some(credentials), rest },
            None => Self { scheme, credentials: None, rest },
        }
    }

    /// No fault quotes the URL: a mistyped one may have its password anywhere.
    fn check(&self) -> Parsed<()> {
        const SCHEMES: [&str; 6] = ["http", "https", "socks4", "socks4a", "socks5", "socks5h"];
        if self.scheme.is_some_and(|scheme| !SCHEMES.contains(&scheme.to_lowercase().as_str())) {
            return Err("must start with `http://`, `https://` or `socks5://`".into());
        }
        self.credentials.map_or(Ok(()), check_credentials)?;
        let authority = self.rest.split(['/', '?', '#']).next().unwrap_or_default();
        let (host, port) = split_port(authority);
        let is_host = match authority.starts_with('[') {
            true => host.parse::<Ipv6Addr>().is_ok(),
            false => {
                !host.is_empty() && host.chars().all(|each| each.is_alphanumeric() || "-_.".contains(each))
            }
        };
        if !is_host || self.rest.contains(char::is_whitespace) {
            return Err("has no valid host; write it as `http://proxy.example.com:3128`".into());
        }
        if port.is_some_and(|port| port.starts_with('+') || port.parse::<u16>().is_err()) {
            return Err("has a port that is not a number up to 65535".into());
        }
        Ok(())
    }
}

fn check_credentials(credentials: &str) -> Parsed<()> {
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    if !credentials.split('%').skip(1).all(is_escape) {
        return Err("has a `%` in its credentials that starts no escape; write it as `%25`".into());
    }
    let is_allowed = |each: char| each.is_ascii_alphanumeric() || "-._~!$&'()*+,;=:@%".contains(each);
    match credentials.chars().find(|&each| !is_allowed(each)) {
        None => Ok(()),
        Some(' ') => Err("has a space in its credentials; write it as `%20`".into()),
        Some(raw) if raw.is_ascii() => {
            Err(format!("has a raw `{raw}` in its credentials; write it as `%{:02X}`", u32::from(raw)))
        }
        Some(_) => Err("has non-ASCII text in its credentials; percent-encode it, as `%C3%A9` for é".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_a_url_allows_is_accepted() {
        for url in
            ["http://p", "p:3128", "HTTPS://[2001:db8::1]:443/", "socks5://u:!$&'()*+,;=~:@%2f@p_1:1080"]
        {
            assert_eq!(Url::split(url).check(), Ok(()), "{url}");
        }
    }

    #[test]
    fn a_fault_names_its_cause_and_not_the_password() {
        for (url, cause) in [
            ("http://u:s3cr/et@p", "%2F"),
            ("http://u:s3cr?et@p", "%3F"),
            ("http://dom\\u:s3cr@p", "%5C"),
            ("u:s3cr://et@p", "%2F"),
            ("http://u:s3cr et@p", "%20"),
            ("http://u:s3cr%zz@p", "%25"),
            ("http://u:s3cr%4@p", "%25"),
            ("http://u:s3cr", "port"),
            ("http://p:70000", "port"),
            ("http://", "host"),
            ("http://2001:db8::1", "host"),
            ("htp://p", "http://"),
        ] {
            let fault = Url::split(url).check().unwrap_err();
            assert!(fault.contains(cause) && !fault.contains("s3cr"), "{url}: {fault}");
        }
    }
}
