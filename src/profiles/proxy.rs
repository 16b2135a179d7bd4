//! The proxy URLs. A client that cannot parse one goes direct, or to the wrong host, and says nothing.

use std::net::Ipv6Addr;
use std::sync::Arc;

use super::reader::{Parsed, Reader, text};
use crate::diagnostic::Code;
use crate::python::urllib::Url;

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
    if written.is_empty() {
        return None;
    }
    let url = with_scheme(&written);
    let has_scheme = url == written;
    if let Some((_, password)) = intended_credentials(&url).and_then(|it| it.split_once(':')) {
        reader.var_store.loader().secrets().add(password);
    }
    let checked = text(&url.as_str().into()).and_then(|_| check(&url));
    if intended_credentials(&url).is_some() && (checked.is_err() || !has_scheme) {
        raw = raw.concealed();
    }
    checked.map_err(|fault| reader.report(raw.error(Code::ProxyUrl, fault))).ok()?;
    if !has_scheme {
        reader.report(raw.warning(Code::ProxyUrl, "has no scheme; `http://` is put before it"));
    }
    Some(url.into())
}

fn with_scheme(url: &str) -> String {
    match url.split_once("://") {
        Some((scheme, _)) if scheme.chars().all(|each| each.is_ascii_alphanumeric()) => url.into(),
        _ => format!("http://{url}"),
    }
}

/// All that comes before the last `@`, which is what the author meant even where no parser agrees.
fn intended_credentials(url: &str) -> Option<&str> {
    Some(url.split_once("://")?.1.rsplit_once('@')?.0)
}

/// No fault quotes the URL: a mistyped one may have its password anywhere.
fn check(written: &str) -> Parsed<()> {
    const SCHEMES: [&str; 6] = ["http", "https", "socks4", "socks4a", "socks5", "socks5h"];
    const NO_HOST: &str = "has no valid host; write it as `http://proxy.example.com:3128`";
    intended_credentials(written).map_or(Ok(()), check_credentials)?;
    let url = Url::split(written).map_err(|_| NO_HOST)?;
    if !SCHEMES.contains(&url.scheme.as_str()) {
        return Err("must start with `http://`, `https://` or `socks5://`".into());
    }
    let host = url.host();
    let is_name = !host.is_empty() && host.chars().all(|each| each.is_alphanumeric() || "-_.".contains(each));
    let lacks_brackets =
        url.netloc.rsplit('@').next().is_some_and(|address| address.matches(':').count() > 1);
    if !(is_name && !lacks_brackets || host.parse::<Ipv6Addr>().is_ok())
        || written.contains(char::is_whitespace)
    {
        return Err(NO_HOST.into());
    }
    if url.port().is_err() || url.netloc.ends_with(':') {
        return Err("has a port that is not a number up to 65535".into());
    }
    Ok(())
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
            assert_eq!(check(&with_scheme(url)), Ok(()), "{url}");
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
            let fault = check(&with_scheme(url)).unwrap_err();
            assert!(fault.contains(cause) && !fault.contains("s3cr"), "{url}: {fault}");
        }
    }
}
