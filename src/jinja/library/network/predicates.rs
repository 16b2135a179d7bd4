//! The address tests. They follow Python's `ipaddress`, which is stricter than the filters.

use std::net::IpAddr;

use super::address::{Address, Net, parse_with_zone};
use crate::jinja::library::Args;
use crate::jinja::library::registry::Table;
use crate::python::re::{Flags, Regex};
use crate::value::{Result, Value};

const PRIVATE: &str = "0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/29 \
    192.0.0.170/31 192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 \
    ::/127 100::/64 2001::/23 2001:db8::/32 fc00::/7 fe80::/10";
const RESERVED: &str = "240.0.0.0/4 ::/3 4000::/2 8000::/2 c000::/3 e000::/4 f000::/5 f800::/6 fe00::/9";

pub const TESTS: Table = &[
    ("in_any_network", |_, input, args| Ok((networks_holding(input, args)? > 0).into())),
    ("in_network", |_, input, args| Ok(holds(&other(args, "network")?, input).into())),
    ("in_one_network", |_, input, args| Ok((networks_holding(input, args)? == 1).into())),
    ("ip", |_, input, args| network(input, args, |_| true)),
    ("ip_address", |_, input, args| address(input, args, |_| true)),
    ("ipv4", |_, input, args| network(input, args, |it| it.is_ipv4())),
    ("ipv4_address", |_, input, args| address(input, args, |it| it.0.is_ipv4())),
    ("ipv4_hostmask", |_, input, args| address(input, args, |it| is_mask(it, it.as_hostmask(), 31))),
    ("ipv4_netmask", |_, input, args| address(input, args, |it| is_mask(it, it.as_netmask(), 32))),
    ("ipv6", |_, input, args| network(input, args, |it| it.is_ipv6())),
    ("ipv6_address", |_, input, args| address(input, args, |it| it.0.is_ipv6())),
    ("ipv6_ipv4_mapped", |_, input, args| address(input, args, |it| it.is_in("::ffff:0:0/96"))),
    ("ipv6_sixtofour", |_, input, args| address(input, args, |it| it.is_in("2002::/16"))),
    ("ipv6_teredo", |_, input, args| address(input, args, |it| it.is_in("2001::/32"))),
    ("loopback", |_, input, args| address(input, args, |it| it.0.is_loopback())),
    ("mac", |_, input, args| mac(input, args)),
    ("multicast", |_, input, args| address(input, args, |it| it.0.is_multicast())),
    ("private", |_, input, args| address(input, args, is_private)),
    ("public", |_, input, args| address(input, args, |it| !is_private(it) && !it.is_in("100.64.0.0/10"))),
    ("reserved", |_, input, args| address(input, args, |it| it.is_in(RESERVED))),
    ("subnet_of", |_, input, args| Ok(holds(&other(args, "network_b")?, input).into())),
    ("supernet_of", |_, input, args| Ok(holds(input, &other(args, "network_b")?).into())),
    ("unspecified", |_, input, args| address(input, args, |it| it.0.is_unspecified())),
];

fn address(input: &Value, args: Args, test: fn(Address) -> bool) -> Result<Value> {
    args.none()?;
    Ok(input.as_str().and_then(parse_with_zone).is_some_and(test).into())
}

fn network(input: &Value, args: Args, test: fn(IpAddr) -> bool) -> Result<Value> {
    args.none()?;
    Ok(input.as_str().and_then(Net::parse_strictly).is_some_and(|net| test(net.0.addr())).into())
}

fn other(args: Args, name: &str) -> Result<Value> {
    args.require([name]).map(|[value]| value)
}

fn holds(outer: &Value, inner: &Value) -> bool {
    let read = |value: &Value| value.as_str().and_then(Net::parse_strictly);
    read(outer).zip(read(inner)).is_some_and(|(outer, inner)| outer.0.contains(&inner.0))
}

fn networks_holding(input: &Value, args: Args) -> Result<usize> {
    let networks = other(args, "networks")?.iterate()?;
    networks.iter().map(|network| Ok(usize::from(holds(network.defined()?, input)))).sum()
}

/// Ansible tries a mask on 10.0.0.0, so one shorter than /7 does not count.
fn is_mask(mask: Address, length: Option<u8>, longest: u8) -> bool {
    mask.0.is_ipv4() && length.is_some_and(|length| (7..=longest).contains(&length))
}

fn is_private(address: Address) -> bool {
    Address(address.0.to_canonical()).is_in(PRIVATE)
}

fn mac(input: &Value, args: Args) -> Result<Value> {
    args.none()?;
    let pattern = r"^(?:(?:H{2}[:-]){5}H{2}|(?:H{4}\.){2}H{4}|H{12})$".replace('H', "[0-9a-fA-F]");
    Regex::compile(&pattern, Flags::default())?.is_match(input.expect_str()?).map(Value::from)
}
