//! The name and addresses of an assumed host: the inventory's, or else made up from its name.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::Arc;

use base64::Engine;
use foldhash::HashSet;
use sha2::{Digest, Sha256};

/// Made-up addresses lie in 198.18.0.0/15, which is set aside for tests.
const FIRST_MADE_UP: u32 = Ipv4Addr::new(198, 18, 0, 0).to_bits();
/// Each /24 keeps .0, .1 and .255 for its network, gateway and broadcast.
const PER_NETWORK: u32 = 253;
const MADE_UP: u32 = 512 * PER_NETWORK;

/// What a preset's facts may hold in angle brackets.
pub const PLACEHOLDERS: [&str; 12] = [
    "<hostname>",
    "<fqdn>",
    "<domain>",
    "<address>",
    "<network>",
    "<broadcast>",
    "<gateway>",
    "<mac>",
    "<link-local>",
    "<machine-id>",
    "<uuid>",
    "<key>",
];

pub struct Identity {
    name: Arc<str>,
    fqdn: Arc<str>,
    given_address: Option<Ipv4Addr>,
    pub address: Ipv4Addr,
    /// A further address that the inventory gives the host.
    pub second_address: Option<Ipv4Addr>,
    pub ipv6_address: Option<Ipv6Addr>,
}

impl Identity {
    /// `reached_at` is `ansible_host`, and `ip` the variable of that name, which inventories use for a private address.
    pub fn new(name: &Arc<str>, reached_at: Option<&str>, ip: Option<&str>) -> Self {
        let given = [reached_at, Some(&**name), ip].into_iter().flatten();
        let addresses = given.filter_map(|it| it.parse::<IpAddr>().ok()).filter(|it| !it.is_loopback());
        let (mut ipv4, mut ipv6_address) = (Vec::new(), None);
        for address in addresses {
            match address {
                IpAddr::V4(address) => ipv4.push(address),
                IpAddr::V6(address) => ipv6_address = ipv6_address.or(Some(address)),
            }
        }
        ipv4.dedup();
        let is_address = |text: &str| text.parse::<IpAddr>().is_ok();
        let fqdn = match reached_at.filter(|it| !is_address(it)) {
            Some(longer) if is_address(name) || longer.split('.').next() == Some(name) => longer.into(),
            _ if is_address(name) => format!("host-{}", name.replace(['.', ':'], "-")).into(),
            _ => name.clone(),
        };
        let given_address = ipv4.first().copied();
        let address = given_address.unwrap_or_else(|| made_up(first_choice(name)));
        Self {
            name: name.clone(),
            fqdn,
            given_address,
            address,
            second_address: ipv4.get(1).copied(),
            ipv6_address,
        }
    }

    /// Of two hosts whose made-up addresses collide, the one whose name sorts later takes the next free one.
    pub fn make_distinct<'a>(all: impl Iterator<Item = &'a mut Self>) {
        let (given, mut rest): (Vec<_>, Vec<_>) = all.partition(|it| it.given_address.is_some());
        let mut taken: HashSet<_> = given.iter().map(|it| it.address).collect();
        rest.sort_by(|left, right| left.name.cmp(&right.name));
        let collided: Vec<_> = rest.into_iter().filter(|it| !taken.insert(it.address)).collect();
        for identity in collided {
            let first = first_choice(&identity.name);
            let free = (first..first + MADE_UP).map(made_up).find(|address| taken.insert(*address));
            identity.address = free.unwrap_or(identity.address);
        }
    }

    pub fn fill_in(&self, text: &str) -> String {
        let used = PLACEHOLDERS.into_iter().filter(|placeholder| text.contains(placeholder));
        used.fold(text.to_owned(), |text, placeholder| text.replace(placeholder, &self.value_of(placeholder)))
    }

    fn value_of(&self, placeholder: &str) -> String {
        let (hostname, domain) = self.fqdn.split_once('.').unwrap_or((&self.fqdn, ""));
        let [a, b, c, d] = self.address.octets();
        let digest = digest(&self.name);
        let uuid = || uuid::Uuid::new_v5(&uuid::Uuid::NAMESPACE_DNS, self.name.as_bytes());
        match placeholder {
            "<hostname>" => hostname.into(),
            "<fqdn>" => self.fqdn.to_string(),
            "<domain>" => domain.into(),
            "<address>" => self.address.to_string(),
            "<network>" => format!("{a}.{b}.{c}.0"),
            "<broadcast>" => format!("{a}.{b}.{c}.255"),
            "<gateway>" => format!("{a}.{b}.{c}.{}", if d == 1 { 254 } else { 1 }),
            "<mac>" => digest[..5].iter().fold("02".into(), |mac, byte| format!("{mac}:{byte:02x}")),
            "<link-local>" => {
                let [u, v, w, x, y, ..] = digest;
                Ipv6Addr::from([0xfe, 0x80, 0, 0, 0, 0, 0, 0, 0, u, v, 0xff, 0xfe, w, x, y]).to_string()
            }
            "<machine-id>" => uuid().simple().to_string(),
            "<uuid>" => uuid().to_string(),
            _ => base64::engine::general_purpose::STANDARD_NO_PAD.encode(digest),
        }
    }
}

fn digest(name: &str) -> [u8; 32] {
    Sha256::digest(name).into()
}

fn first_choice(name: &str) -> u32 {
    let [a, b, c, d, ..] = digest(name);
    u32::from_be_bytes([a, b, c, d]) % MADE_UP
}

fn made_up(number: u32) -> Ipv4Addr {
    let number = number % MADE_UP;
    Ipv4Addr::from_bits(FIRST_MADE_UP + number / PER_NETWORK * 256 + number % PER_NETWORK + 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_addresses_come_from_the_inventory() {
        for (name, reached_at, expected) in [
            ("web1.example.com", Some("192.0.2.7"), "web1 web1.example.com example.com 192.0.2.7 192.0.2.1"),
            ("192.0.2.1", None, "host-192-0-2-1 host-192-0-2-1  192.0.2.1 192.0.2.254"),
            ("192.0.2.9", Some("db.example.com"), "db db.example.com example.com 192.0.2.9 192.0.2.1"),
        ] {
            let identity = Identity::new(&name.into(), reached_at, None);
            assert_eq!(identity.fill_in("<hostname> <fqdn> <domain> <address> <gateway>"), expected);
        }
    }

    #[test]
    fn made_up_addresses_are_distinct_whatever_the_order() {
        let addresses = |numbers: Vec<u32>| {
            let identity = |number| Identity::new(&format!("h{number}").into(), Some("127.0.0.1"), None);
            let mut all: Vec<_> = numbers.into_iter().map(identity).collect();
            Identity::make_distinct(all.iter_mut());
            all.into_iter().map(|it| (it.address, it.name)).collect::<std::collections::BTreeMap<_, _>>()
        };
        let forwards = addresses((0..5000).collect());
        assert_eq!(forwards.len(), 5000);
        assert!(forwards == addresses((0..5000).rev().collect()));
    }
}
