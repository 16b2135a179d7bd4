//! The parts of a URL that decide its route.

use std::net::IpAddr;

use crate::consumers::no_proxy::split_port;
use crate::diagnostic::{Code, Diagnostic};
use crate::value::Result;

pub struct Target {
    pub is_https: bool,
    /// As written, without brackets.
    pub host: String,
    pub address: Option<IpAddr>,
    /// Only if the URL has one.
    pub port: Option<String>,
}

impl Target {
    pub fn parse(url: &str) -> Result<Self> {
        let fault = |message: &str| {
            Diagnostic::error(Code::Url, message).help("write it as `https://registry.example.com:5000/v2/`")
        };
        let (is_https, rest) = match url.split_once("://") {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("https") => (true, rest),
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("http") => (false, rest),
            _ => {
                return Err(
                    fault("the URL must start with `http://` or `https://`, which picks the proxy").into()
                );
            }
        };
        let authority =
            rest.split(['/', '?', '#']).next().and_then(|it| it.rsplit('@').next()).unwrap_or_default();
        let (host, port) = split_port(authority);
        let address = host.parse::<IpAddr>().ok();
        let is_name =
            !host.is_empty() && host.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it));
        if !(is_name || address.is_some() && authority.starts_with('[')) {
            return Err(fault("the URL's host must be an ASCII name, an IPv4 address or `[IPv6]`").into());
        }
        let port = port.filter(|port| !port.is_empty());
        if port.is_some_and(|port| port.parse::<u16>().is_err()) {
            return Err(fault("the URL's port must be a number up to 65535").into());
        }
        Ok(Self { is_https, host: host.into(), address, port: port.map(Into::into) })
    }

    pub fn is_loopback(&self) -> bool {
        self.host == "localhost" || self.address.is_some_and(|address| address.to_canonical().is_loopback())
    }

    /// In lower case, and with the brackets of an IPv6 address.
    pub fn bracketed(&self) -> String {
        let host = self.host.to_lowercase();
        if host.contains(':') { format!("[{host}]") } else { host }
    }
}
