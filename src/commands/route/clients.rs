//! How HTTP clients choose between the proxy and a direct connection. No two agree.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::Serialize;

use super::target::Target;
use crate::consumers::no_proxy::{entries, split_port};
use crate::consumers::service::Environment;

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Decision {
    /// `None` for a direct connection. It may hold a password.
    pub proxy: Option<String>,
    /// The entry of NO_PROXY that made it direct.
    pub entry: Option<String>,
    pub reason: String,
}

type Client = fn(&Environment, &Target) -> Decision;

pub const OTHERS: [(&str, Client); 3] = [("Go 1.10", old_go), ("curl", curl), ("Python", python)];

/// The variables that a client reads, each list in its order of preference.
struct Variables {
    proxy: &'static [&'static str],
    no_proxy: [&'static str; 2],
    /// Whether a variable that is set and empty hides the later ones.
    empty_counts: bool,
}

impl Variables {
    fn decide(
        &self,
        environment: &Environment,
        skips_loopback: bool,
        matches: impl Fn(&str, &str) -> bool,
    ) -> Decision {
        let first = |names: &[&'static str]| {
            let set = names.iter().filter_map(|name| Some((*name, environment.get(*name)?)));
            set.into_iter()
                .find(|(_, value)| self.empty_counts || !value.is_empty())
                .filter(|(_, value)| !value.is_empty())
        };
        let direct = |reason| Decision { proxy: None, entry: None, reason };
        let Some((_, proxy)) = first(self.proxy) else {
            let preferred = self.proxy.first().copied().unwrap_or_default();
            let upper = preferred.to_uppercase();
            let is_ignored = environment.contains_key(&upper) && !self.proxy.contains(&upper.as_str());
            return direct(if is_ignored {
                format!("it does not read {upper}")
            } else {
                format!("{preferred} is not set")
            });
        };
        if skips_loopback {
            return direct("loopback is never proxied".into());
        }
        let (name, list) = first(&self.no_proxy).map_or(("NO_PROXY", ""), |(name, list)| (name, list));
        match entries(list).find(|entry| matches(&entry.to_lowercase(), list)) {
            Some(entry) => Decision { entry: Some(entry.into()), ..direct(format!("{name} holds {entry}")) },
            None => Decision {
                proxy: Some(proxy.clone()),
                entry: None,
                reason: format!("no entry of {name} matches"),
            },
        }
    }
}

/// `name` itself, or anything under it.
fn is_within(host: &str, name: &str) -> bool {
    host.strip_suffix(name).is_some_and(|start| start.is_empty() || start.ends_with('.'))
}

/// Go 1.11 and later.
pub fn go(environment: &Environment, target: &Target) -> Decision {
    let proxy: &[_] =
        if target.is_https { &["HTTPS_PROXY", "https_proxy"] } else { &["HTTP_PROXY", "http_proxy"] };
    let (host, address) = (target.host.to_lowercase(), target.address.map(|address| address.to_canonical()));
    let port = target.port.as_deref().unwrap_or(if target.is_https { "443" } else { "80" });
    let matches = |entry: &str, _: &str| {
        if let Ok(network) = entry.parse::<IpNet>() {
            return address.is_some_and(|address| network.contains(&address));
        }
        let (name, only_port) = match split_port(entry) {
            (name, Some(port)) => (name, port),
            (_, None) => (entry, ""),
        };
        let is_host = match (name.parse::<IpAddr>(), name.strip_prefix("*.").or(name.strip_prefix('.'))) {
            (Ok(listed), _) => Some(listed.to_canonical()) == address,
            _ if address.is_some() || name.is_empty() => false,
            (_, Some(domain)) => host != domain && is_within(&host, domain),
            (_, None) => is_within(&host, name),
        };
        entry == "*" || is_host && (only_port.is_empty() || only_port == port)
    };
    Variables { proxy, no_proxy: ["NO_PROXY", "no_proxy"], empty_counts: false }.decide(
        environment,
        target.is_loopback(),
        matches,
    )
}

/// The Go of OpenShift 3 and its Docker. It knows no networks, and ignores ports.
fn old_go(environment: &Environment, target: &Target) -> Decision {
    const BOTH: [&str; 4] = ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];
    let proxy: &[_] = if target.is_https { &BOTH } else { &BOTH[2..] };
    let host = target.bracketed();
    let matches = |entry: &str, list: &str| {
        let name =
            entry.rsplit_once(':').filter(|(_, port)| !port.contains(']')).map_or(entry, |(name, _)| name);
        list == "*" || is_within(&host, name.strip_prefix('.').unwrap_or(name))
    };
    Variables { proxy, no_proxy: ["NO_PROXY", "no_proxy"], empty_counts: false }.decide(
        environment,
        target.is_loopback(),
        matches,
    )
}

/// curl 8. It never reads `HTTP_PROXY` in capitals.
fn curl(environment: &Environment, target: &Target) -> Decision {
    let proxy: &[_] = match target.is_https {
        true => &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
        false => &["http_proxy", "all_proxy", "ALL_PROXY"],
    };
    let host = target.host.to_lowercase();
    let matches = |entry: &str, list: &str| {
        // curl stops at a space inside an entry, having read the word before it.
        let mut read = entries(list).scan(false, |has_ended, it| {
            (!std::mem::replace(has_ended, it.contains([' ', '\t']))).then_some(it)
        });
        let is_read = !list.contains([' ', '\t']) || read.any(|it| it.eq_ignore_ascii_case(entry));
        let entry = entry.split([' ', '\t']).next().unwrap_or_default();
        list == "*"
            || is_read
                && match target.address {
                    Some(address) => {
                        entry.parse() == Ok(address)
                            || entry
                                .parse::<IpNet>()
                                .is_ok_and(|it| it.prefix_len() > 0 && it.contains(&address))
                    }
                    None => is_within(host.trim_end_matches('.'), entry.trim_matches('.')),
                }
    };
    Variables { proxy, no_proxy: ["no_proxy", "NO_PROXY"], empty_counts: false }.decide(
        environment,
        false,
        matches,
    )
}

/// Python's urllib, and so Ansible's own modules. It compares text, even with an address.
fn python(environment: &Environment, target: &Target) -> Decision {
    let proxy: &[_] =
        if target.is_https { &["https_proxy", "HTTPS_PROXY"] } else { &["http_proxy", "HTTP_PROXY"] };
    let host = target.bracketed();
    let with_port = target.port.as_ref().map(|port| format!("{host}:{port}"));
    let matches = |entry: &str, list: &str| {
        list == "*"
            || with_port.iter().chain([&host]).any(|host| is_within(host, entry.trim_start_matches('.')))
    };
    Variables { proxy, no_proxy: ["no_proxy", "NO_PROXY"], empty_counts: true }.decide(
        environment,
        false,
        matches,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `Y` for each of Go, Go 1.10, curl and Python that goes direct.
    fn direct(variables: &[(&str, &str)], url: &str) -> String {
        let environment = variables.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let target = Target::parse(url).unwrap();
        let clients = [go, old_go, curl, python];
        clients
            .iter()
            .map(|decide| if decide(&environment, &target).proxy.is_none() { 'Y' } else { 'N' })
            .collect()
    }

    #[test]
    fn entries_match_as_they_do_in_the_real_clients() {
        for (list, host, expected) in [
            (".example.com", "a.example.com", "YYYY"),
            (".example.com", "example.com", "NYYY"),
            ("example.com", "a.example.com", "YYYY"),
            ("example.com", "badexample.com", "NNNN"),
            ("*.example.com", "a.example.com", "YNNN"),
            ("*", "a", "YYYY"),
            ("b,*", "a", "YNNN"),
            ("192.0.2.0/24", "192.0.2.7", "YNYN"),
            ("2001:db8::/32", "[2001:db8::7]", "YNYN"),
            ("2001:db8::7", "[2001:db8::7]", "YNYN"),
            ("[2001:db8::7]", "[2001:db8::7]", "NYNY"),
            ("name:8443", "name:8443", "YYNY"),
            ("name:8443", "name:9", "NYNN"),
            ("a, name", "name", "YYYY"),
            ("a name", "name", "NNNN"),
            ("name a", "name", "NNYN"),
            ("a b,name", "name", "YYNY"),
            ("0.0.0.0/0", "192.0.2.7", "YNNN"),
            ("", "127.0.0.1", "YYNN"),
        ] {
            let variables = [("HTTPS_PROXY", "http://proxy"), ("NO_PROXY", list)];
            assert_eq!(direct(&variables, &format!("https://{host}/")), expected, "{list} for {host}");
        }
    }

    #[test]
    fn clients_read_different_variables() {
        let proxy = ("HTTP_PROXY", "http://proxy");
        assert_eq!(direct(&[proxy], "http://a"), "NNYN");
        assert_eq!(direct(&[proxy], "https://a"), "YNYY");
        assert_eq!(
            direct(&[("http_proxy", "http://proxy"), ("NO_PROXY", "a"), ("no_proxy", "b")], "http://a"),
            "YYNN"
        );
    }
}
