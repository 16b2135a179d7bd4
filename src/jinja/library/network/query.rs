//! `ipaddr` and its queries, with `ipv4`, `ipv6` and `ipwrap`.

use std::net::IpAddr;

use super::address::{Address, Net};
use super::{bind, text};
use crate::jinja::library::numbers::parse_integer;
use crate::jinja::library::options::{is_digits, whole_number};
use crate::jinja::library::{Args, Context, Slot};
use crate::value::{Error, Result, Value, check_depth};

/// IANA's special-purpose blocks that are not globally reachable, and the exceptions inside them.
const NOT_GLOBAL: &str = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 \
    192.0.0.0/24 192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 \
    ::/127 ::ffff:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7 fe80::/10";
const STILL_GLOBAL: &str = "192.0.0.9/32 192.0.0.10/32 2001:1::1/128 2001:1::2/128 2001:3::/32 \
    2001:4:112::/48 2001:20::/28 2001:30::/28";

/// A value that `ipaddr` recognises.
pub struct Subject {
    pub net: Net,
    has_prefix: bool,
    /// What a query that only selects gives back: the input, or the address that a number stood for.
    original: Value,
}

pub fn ipaddr(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [query, version, _] = bind(args, ["query", "version", "alias"])?;
    let version = version.given().map(whole_number).transpose()?;
    let version = version.map(|it| it.try_into().unwrap_or(u8::MAX)).filter(|it| *it != 0);
    answer(accepted(input)?, &text(query.as_ref())?, version, 0)
}

pub fn of_version(input: &Value, args: Args, version: u8) -> Result<Value> {
    let [query] = bind(args, ["query"])?;
    answer(accepted(input)?, &text(query.as_ref())?, Some(version), 0)
}

pub fn ipwrap(_: &dyn Context, input: &Value, mut args: Args) -> Result<Value> {
    let query = text(args.take_keyword("query").as_ref())?;
    let [] = bind(args, [])?;
    let wrap = |value: &Value, wraps_answer: bool| {
        let found = answer(value, &query, None, 0)?;
        match found.truthy()? {
            true => answer(if wraps_answer { &found } else { value }, "wrap", None, 0),
            false => Ok(value.clone()),
        }
    };
    let wrapped = match input.plain() {
        Value::List(list) => {
            let items: Result<Vec<_>> = list.items().iter().map(|item| wrap(item, false)).collect();
            items.map(Value::from)
        }
        Value::Str(_) | Value::Bool(_) => wrap(input, true),
        _ => return Err(input.mismatch("a string or a list")),
    };
    match wrapped {
        Err(error) if matches!(error.cause(), crate::value::Cause::Failed) => Ok(input.clone()),
        other => other,
    }
}

fn accepted(input: &Value) -> Result<&Value> {
    match input.plain() {
        Value::Str(_) | Value::List(_) | Value::Bool(_) | Value::Int(_) | Value::BigInt(_) => Ok(input),
        _ => Err(input.mismatch("a string, a number or a list")),
    }
}

/// False for what is no address; a list keeps only its true answers.
fn answer(value: &Value, query: &str, version: Option<u8>, depth: usize) -> Result<Value> {
    check_depth(depth)?;
    if let Some(items) = value.defined()?.as_sequence() {
        let mut kept = Vec::new();
        for item in items.iter() {
            let found = answer(item, query, version, depth + 1)?;
            if found.truthy()? {
                kept.push(found);
            }
        }
        return Ok(kept.into());
    }
    let subject = match value.plain() {
        Value::Str(_) | Value::Int(1..) | Value::BigInt(_) => Subject::read(&value.expose_text()?, version),
        _ => None,
    };
    match subject.filter(|subject| version.is_none_or(|wanted| wanted == subject.version())) {
        Some(subject) => subject.answer(query),
        None => Ok(false.into()),
    }
}

impl Subject {
    /// A number stands for an IPv4 address if it can, unless `version` asks for IPv6.
    pub fn read(text: &str, version: Option<u8>) -> Option<Self> {
        let has_prefix = text.contains('/');
        if let Some(net) = Net::parse(text) {
            return Some(Self { net, has_prefix, original: text.into() });
        }
        let (number, length) = match text.split_once('/') {
            Some((number, length)) => (number, Some(u8::try_from(parse_integer(length, 10)?).ok()?)),
            None => (is_digits(text).then_some(text)?, None),
        };
        let number = u128::try_from(parse_integer(number, 10)?).ok()?;
        let net = [has_prefix || version != Some(6), false].into_iter().find_map(|is_v4| {
            let address = Address::from_number(number, is_v4)?;
            address.with_prefix(length.unwrap_or(address.width()))
        })?;
        Some(Self { net, has_prefix, original: net.into() })
    }

    fn version(&self) -> u8 {
        if self.net.address().0.is_ipv4() { 4 } else { 6 }
    }

    fn answer(&self, query: &str) -> Result<Value> {
        if let Some(found) = self.part(query).or_else(|| self.conversion(query)) {
            return Ok(found);
        }
        if let Some(is_selected) = self.class(query) {
            return Ok(is_selected.then(|| self.original.clone()).into());
        }
        if let Some(found) = self.host_range(query)? {
            return if self.has_prefix { Ok(found) } else { Err(Error::new("not a network address")) };
        }
        if let Some(network) = Net::parse(query) {
            return Ok(network.0.contains(&self.net.0).then(|| self.original.clone()).into());
        }
        let index = parse_integer(query, 10);
        if index.is_none() && query.trim().parse::<f64>().is_err() {
            return Err(Error::new(format!("unknown query '{query}'")));
        }
        if self.net.host_bits() == 0 {
            return Ok(self.normal_form());
        }
        let found = index.and_then(|index| self.net.nth(&index)?.with_prefix(self.net.length()));
        Ok(found.map_or(false.into(), Value::from))
    }

    fn normal_form(&self) -> Value {
        if self.has_prefix { self.net.into() } else { self.net.address().into() }
    }

    /// The queries that pick out a part. Most are null where the part does not apply.
    fn part(&self, query: &str) -> Option<Value> {
        let net = self.net;
        let (address, bits) = (net.address(), net.host_bits());
        let (netmask, hostmask) = (Address(net.0.netmask()), Address(net.0.hostmask()));
        let is_host = bits <= 1 || !net.is_aligned();
        Some(match query {
            "" => self.normal_form(),
            "bool" => true.into(),
            "address" | "ip" => (is_host || address.0.is_ipv6()).then_some(address).into(),
            "address/prefix" | "gateway" | "gw" | "host/prefix" | "hostnet" | "router" => {
                if bits > 1 && [net.first(), net.last()].contains(&address) {
                    false.into()
                } else {
                    net.into()
                }
            }
            "host" => is_host.then_some(net).into(),
            "ip/prefix" => (bits > 0 && is_host).then_some(net).into(),
            "ip_netmask" => (bits > 0 && is_host).then(|| format!("{address} {netmask}")).into(),
            "cidr" => net.into(),
            "net" => (bits > 0 && net.is_aligned()).then_some(net).into(),
            "subnet" | "network/prefix" => net.subnet().into(),
            "network" | "network_id" => net.first().into(),
            "broadcast" => (bits > 1).then_some(net.last()).into(),
            "netmask" => netmask.into(),
            "hostmask" | "wildcard" => hostmask.into(),
            "network_netmask" => format!("{} {netmask}", net.first()).into(),
            "network_wildcard" => format!("{} {hostmask}", net.first()).into(),
            "prefix" => i64::from(net.length()).into(),
            "size" => net.size().into(),
            "size_usable" if bits <= 1 => (i64::from(bits) * 2).into(),
            "size_usable" => (net.size() - 2_u8).into(),
            "type" => if bits > 0 && net.is_aligned() { "network" } else { "address" }.into(),
            "version" => i64::from(self.version()).into(),
            _ => return None,
        })
    }

    fn conversion(&self, query: &str) -> Option<Value> {
        let (net, address) = (self.net, self.net.address());
        let or_false = |found: Option<Value>| found.unwrap_or(false.into());
        Some(match (query, address.0) {
            ("int", _) if self.has_prefix => format!("{}/{}", address.number(), net.length()).into(),
            ("int", _) => address.number().into(),
            ("ipv4" | "wrap", IpAddr::V4(_)) | ("ipv6", IpAddr::V6(_)) => self.original.clone(),
            ("ipv4", IpAddr::V6(v6)) => {
                let inner = v6.to_ipv4().zip(net.length().checked_sub(96));
                or_false(inner.map(|(v4, length)| Address(v4.into()).with_prefix(length).into()))
            }
            ("ipv6", IpAddr::V4(v4)) => {
                Address(v4.to_ipv6_mapped().into()).with_prefix(net.length() + 96).into()
            }
            ("wrap", _) if self.has_prefix => format!("[{address}]/{}", net.length()).into(),
            ("wrap", _) => format!("[{address}]").into(),
            ("revdns", IpAddr::V4(v4)) => {
                let [a, b, c, d] = v4.octets();
                format!("{d}.{c}.{b}.{a}.in-addr.arpa.").into()
            }
            ("revdns", IpAddr::V6(v6)) => {
                let digits = format!("{:032x}", v6.to_bits());
                (digits.chars().rev().flat_map(|digit| [digit, '.']).collect::<String>() + "ip6.arpa.").into()
            }
            ("6to4", IpAddr::V4(v4)) => {
                let is_host = net.host_bits() == 0 || !net.is_aligned();
                let fits = is_host && (is_public(address) || !is_global(address));
                let (high, low) = (v4.to_bits() >> 16, v4.to_bits() & 0xffff);
                or_false(fits.then(|| format!("2002:{high:04x}:{low:04x}::1/48").into()))
            }
            ("6to4", IpAddr::V6(_)) => {
                let fits = address.is_in("2002::/16") && !(self.has_prefix && net.is_aligned());
                or_false(fits.then(|| self.original.clone()))
            }
            _ => return None,
        })
    }

    fn class(&self, query: &str) -> Option<bool> {
        let address = self.net.address();
        let is_multicast = self.net.first().0.is_multicast() && self.net.last().0.is_multicast();
        Some(match query {
            "link-local" => address.is_in("169.254.0.0/16 fe80::/10"),
            "lo" | "loopback" => address.0.is_loopback(),
            "multicast" => is_multicast,
            "unicast" => !is_multicast,
            "private" => !is_global(address),
            "public" => is_public(address),
            _ => return None,
        })
    }

    /// The queries about a network's hosts, which make no sense without a prefix length.
    fn host_range(&self, query: &str) -> Result<Option<Value>> {
        let net = self.net;
        Ok(Some(match query {
            "first_usable" => net.usable().map(|(first, _)| first.renumbered()).into(),
            "last_usable" => net.usable().map(|(_, last)| last.renumbered()).into(),
            "range_usable" => net
                .usable()
                .map(|(first, last)| format!("{}-{}", first.renumbered(), last.renumbered()))
                .into(),
            "next_usable" => net.usable_neighbour(1).into(),
            "previous_usable" => net.usable_neighbour(-1).into(),
            "peer" => match net.usable().filter(|_| net.host_bits() <= 2) {
                Some((first, last)) if net.address() == first => last.renumbered().into(),
                Some((first, last)) if net.address() == last => first.renumbered().into(),
                _ => return Err(Error::new(format!("{net} is not a host on a point-to-point network"))),
            },
            _ => return Ok(None),
        }))
    }
}

fn is_global(address: Address) -> bool {
    !address.is_in(NOT_GLOBAL) || address.is_in(STILL_GLOBAL)
}

fn is_public(address: Address) -> bool {
    let is_mask = address.as_netmask().or(address.as_hostmask()).is_some();
    is_global(address) && !address.0.is_multicast() && !is_mask
}
