//! The parts of a URL that decide its route.

use std::net::IpAddr;

use crate::diagnostic::{Code, Diagnostic};
use crate::python::urllib::Url;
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
        let no_host = || fault("the URL's host must be an ASCII name, an IPv4 address or `[IPv6]`");
        let url = Url::split(url).map_err(|_| no_host())?;
        if !["http", "https"].contains(&url.scheme.as_str()) {
            return Err(
                fault("the URL must start with `http://` or `https://`, which picks the proxy").into()
            );
        }
        let (host, address) = (url.host(), url.host().parse::<IpAddr>().ok());
        let is_name =
            !host.is_empty() && host.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it));
        if !is_name && address.is_none() {
            return Err(no_host().into());
        }
        let port = url.port().map_err(|_| fault("the URL's port must be a number up to 65535"))?;
        Ok(Self {
            is_https: url.scheme == "https",
            host: host.into(),
            address,
            port: port.map(|it| it.to_string()),
        })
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
