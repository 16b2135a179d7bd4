//! Other ways to write an address: `ip4_hex`, `ipcut` and `ipv6form`.

use std::net::IpAddr;

use super::address::{Address, hexadecimal_form, invalid};
use super::{bind, text};
use crate::jinja::library::options::whole_number;
use crate::jinja::library::{Args, Context, Slot};
use crate::value::{Error, Result, Value};

pub fn ip4_hex(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [delimiter] = bind(args, ["delimiter"])?;
    let input = text(Some(input))?;
    let address: std::net::Ipv4Addr = input.parse().map_err(|_| invalid(&input))?;
    Ok(address.octets().map(|octet| format!("{octet:02x}")).join(&text(delimiter.as_ref())?).into())
}

/// The first `amount` bits, or the last if it is negative.
pub fn ipcut(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [amount] = bind(args, ["amount"])?;
    let address = Address::parse(&text(Some(input))?)?;
    let amount = whole_number(amount.required("amount")?)?;
    let width = usize::from(address.width());
    let count = usize::try_from(amount.magnitude()).map_or(width, |count| count.min(width));
    let bits: Vec<u32> = (0..width).rev().map(|at| u32::from(address.number() >> at & 1 == 1)).collect();
    let kept = if amount < 0.into() { &bits[width - count..] } else { &bits[..count] };
    let words = |size| kept.chunks(size).map(|word| word.iter().fold(0, |sum, bit| sum * 2 + bit));
    Ok(match address.0 {
        IpAddr::V4(_) => words(8).map(|word| word.to_string()).collect::<Vec<_>>().join("."),
        IpAddr::V6(_) => words(16).map(|word| format!("{word:x}")).collect::<Vec<_>>().join(":"),
    }
    .into())
}

pub fn ipv6form(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [format] = bind(args, ["format"])?;
    let input = text(Some(input))?;
    if input.contains('%') {
        return Err(Error::unsupported("ipv6form of an address with a zone"));
    }
    let address = Address::parse(&input)?;
    Ok(match (&*text(format.as_ref())?, address.0) {
        ("compress", _) | ("expand", IpAddr::V4(_)) => hexadecimal_form(address),
        ("expand", IpAddr::V6(v6)) => v6.segments().map(|word| format!("{word:04x}")).join(":"),
        ("x509", IpAddr::V6(v6)) => v6.segments().map(|word| format!("{word:x}")).join(":"),
        ("x509", _) => return Err(invalid(&input)),
        _ => return Err(Error::new("the format must be compress, expand or x509")),
    }
    .into())
}
