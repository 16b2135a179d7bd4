//! Addresses as numbers, and the two grammars that Ansible reads them with.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;
use num_bigint::BigInt;

use crate::jinja::library::numbers::parse_integer;
use crate::jinja::library::options::is_digits;
use crate::value::{Error, Result, Value};

/// An address with a prefix length. Its host bits may be set.
#[derive(Clone, Copy, PartialEq)]
pub struct Net(pub IpNet);

/// Prints as the C library does, which ends an IPv4-compatible address in dotted form.
#[derive(Clone, Copy, PartialEq)]
pub struct Address(pub IpAddr);

impl Address {
    pub fn parse(text: &str) -> Result<Self> {
        text.parse().map(Self).map_err(|_| invalid(text))
    }

    pub fn number(self) -> u128 {
        match self.0 {
            IpAddr::V4(address) => address.to_bits().into(),
            IpAddr::V6(address) => address.to_bits(),
        }
    }

    pub fn width(self) -> u8 {
        if self.0.is_ipv4() { 32 } else { 128 }
    }

    /// `None` if the number is too large for the family.
    pub fn from_number(number: u128, is_v4: bool) -> Option<Self> {
        Some(Self(match is_v4 {
            true => Ipv4Addr::from_bits(number.try_into().ok()?).into(),
            false => Ipv6Addr::from_bits(number).into(),
        }))
    }

    pub fn plus(self, amount: impl Into<BigInt>) -> Result<Self> {
        let sum = u128::try_from(amount.into() + self.number()).ok();
        sum.and_then(|sum| Self::from_number(sum, self.0.is_ipv4())).ok_or_else(|| {
            Error::new(format!("the result, counted from {self}, is outside the address space"))
        })
    }

    /// Where Ansible goes by way of a number, an IPv6 address below 2^32 comes back as IPv4.
    pub fn renumbered(self) -> Self {
        Self::from_number(self.number(), true).unwrap_or(self)
    }

    pub fn with_prefix(self, length: u8) -> Option<Net> {
        IpNet::new(self.0, length).ok().map(Net)
    }

    /// `blocks` holds networks between spaces.
    pub fn is_in(self, blocks: &str) -> bool {
        blocks.split_whitespace().filter_map(|it| it.parse::<IpNet>().ok()).any(|it| it.contains(&self.0))
    }

    /// The prefix length, if this is ones and then zeros.
    pub fn as_netmask(self) -> Option<u8> {
        ipnet::ip_mask_to_prefix(self.0).ok()
    }

    pub fn as_hostmask(self) -> Option<u8> {
        let inverse = match self.0 {
            IpAddr::V4(mask) => IpAddr::V4(!mask),
            IpAddr::V6(mask) => IpAddr::V6(!mask),
        };
        Self(inverse).as_netmask()
    }
}

impl Net {
    /// The filters' grammar: an address, then perhaps a prefix length, a netmask or a hostmask.
    pub fn parse(text: &str) -> Option<Self> {
        let Some((address, suffix)) = text.split_once('/') else {
            return text.parse::<IpAddr>().ok().map(|address| Self(address.into()));
        };
        let address = Address(address.parse().ok()?);
        let length = match parse_integer(suffix, 10) {
            Some(length) => length.try_into().ok()?,
            None => {
                let mask = Address(suffix.parse().ok()?);
                mask.as_netmask().or(mask.as_hostmask()).filter(|_| mask.width() == address.width())?
            }
        };
        address.with_prefix(length)
    }

    /// The tests' grammar: no host bits, masks for IPv4 only, and perhaps an IPv6 zone.
    pub fn parse_strictly(text: &str) -> Option<Self> {
        let (address, suffix) = text.split_once('/').map_or((text, None), |(a, b)| (a, Some(b)));
        let address = parse_with_zone(address)?;
        let net = match suffix {
            None => Self(address.0.into()),
            Some(suffix) if is_digits(suffix) || suffix.parse::<Ipv4Addr>().is_ok() => {
                Self::parse(&format!("{address}/{suffix}"))?
            }
            Some(_) => return None,
        };
        net.is_aligned().then_some(net)
    }

    pub fn address(self) -> Address {
        Address(self.0.addr())
    }

    pub fn first(self) -> Address {
        Address(self.0.network())
    }

    pub fn last(self) -> Address {
        Address(self.0.broadcast())
    }

    pub fn length(self) -> u8 {
        self.0.prefix_len()
    }

    pub fn host_bits(self) -> u8 {
        self.0.max_prefix_len() - self.length()
    }

    pub fn size(self) -> BigInt {
        BigInt::from(1) << self.host_bits()
    }

    pub fn is_aligned(self) -> bool {
        self.address() == self.first()
    }

    pub fn subnet(self) -> Self {
        Self(self.0.trunc())
    }

    /// A negative index counts from the end.
    pub fn nth(self, index: &BigInt) -> Option<Address> {
        let offset = if *index < BigInt::ZERO { index + self.size() } else { index.clone() };
        self.first().plus(offset).ok().filter(|address| self.0.contains(&address.0))
    }

    /// The first and last host: both ends of a point-to-point link, and none for a lone address.
    pub fn usable(self) -> Option<(Address, Address)> {
        match self.host_bits() {
            0 => None,
            1 => Some((self.first(), self.last())),
            _ => self.first().plus(1).ok().zip(self.last().plus(-1).ok()),
        }
    }

    /// The address `steps` away, if a host may have it.
    pub fn usable_neighbour(self, steps: impl Into<BigInt>) -> Option<Address> {
        let ((first, last), found) = (self.usable()?, self.address().plus(steps).ok()?);
        (first.0..=last.0).contains(&found.0).then_some(found.renumbered())
    }
}

pub fn parse_with_zone(text: &str) -> Option<Address> {
    match text.split_once('%') {
        None => text.parse().ok().map(Address),
        Some((_, zone)) if zone.is_empty() || zone.contains(['%', '/']) => None,
        Some((address, _)) => address.parse().ok().map(IpAddr::V6).map(Address),
    }
}

/// Python's own form of an address, in which IPv6 is all hexadecimal.
pub fn hexadecimal_form(address: Address) -> String {
    match address.0 {
        IpAddr::V6(v6) if v6.to_ipv4_mapped().is_some() => {
            format!("::ffff:{:x}:{:x}", v6.segments()[6], v6.segments()[7])
        }
        other => other.to_string(),
    }
}

pub fn invalid(text: &str) -> Error {
    Error::new(format!("'{text}' is not a valid IP address or network"))
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match u32::try_from(self.number()) {
            Ok(low) if self.0.is_ipv6() && low > 0xffff => write!(f, "::{}", Ipv4Addr::from_bits(low)),
            _ => self.0.fmt(f),
        }
    }
}

impl fmt::Display for Net {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.address(), self.length())
    }
}

impl From<Address> for Value {
    fn from(address: Address) -> Self {
        address.to_string().into()
    }
}

impl From<Net> for Value {
    fn from(net: Net) -> Self {
        net.to_string().into()
    }
}
