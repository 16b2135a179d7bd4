//! Arithmetic on networks: dividing, merging, counting and containment.

use std::ops::RangeInclusive;

use ipnet::IpNet;
use num_bigint::BigInt;

use super::address::{Address, Net, hexadecimal_form, invalid};
use super::query::Subject;
use super::{bind, text};
use crate::jinja::library::numbers::parse_integer;
use crate::jinja::library::options::{is_digits, whole_number};
use crate::jinja::library::{Args, Context, Slot};
use crate::value::{Error, Result, Value, check_items};

fn read(value: Option<&Value>) -> Result<Option<Net>> {
    Ok(Subject::read(&text(value)?, None).map(|subject| subject.net))
}

pub fn ipmath(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [amount] = bind(args, ["amount"])?;
    let input = text(Some(input))?;
    let net = Net::parse(&input).ok_or_else(|| invalid(&input))?;
    Ok(net.address().plus(whole_number(amount.required("amount")?)?)?.into())
}

pub fn nthhost(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [query] = bind(args, ["query"])?;
    let Some((net, index)) = read(Some(input))?.zip(parse_integer(&text(query.as_ref())?, 10)) else {
        return Ok(false.into());
    };
    match net.nth(&index) {
        Some(address) => Ok(address.into()),
        None if index > BigInt::ZERO => Ok(false.into()),
        None => Err(Error::new(format!("{net} has no address number {index}"))),
    }
}

pub fn nth_usable(input: &Value, args: Args, direction: i8) -> Result<Value> {
    let [offset] = bind(args, ["offset"])?;
    let steps = offset.given().map(whole_number).transpose()?;
    let Some(net) = read(Some(input))? else { return Ok(false.into()) };
    let steps = steps.ok_or_else(|| Error::new("needs the argument 'offset'"))?;
    Ok(net.usable_neighbour(steps * direction).into())
}

pub fn ipsubnet(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [query, index] = bind(args, ["query", "index"])?;
    let index = index.given().map(whole_number).transpose()?;
    let Some(net) = read(Some(input))?.map(Net::subnet) else { return Ok(false.into()) };
    let query = text(query.as_ref())?;
    if query.is_empty() {
        return Ok(net.into());
    }
    if !is_digits(&query) {
        return position(net, Subject::read(&query, None).ok_or_else(|| invalid(&query))?.net);
    }
    let Some(length) = query.parse().ok().filter(|length| *length <= net.address().width()) else {
        return Ok(false.into());
    };
    let found = match index {
        index if net.host_bits() == 0 => enclosing(net.address(), length, index.unwrap_or_default())?,
        Some(index) => division(net, length, index),
        None => {
            let bits = length.checked_sub(net.length());
            let bits = bits.ok_or_else(|| Error::new(format!("{net} has no subnets of size /{length}")))?;
            return Ok((BigInt::from(1) << bits).to_string().into());
        }
    };
    Ok(found.map_or(false.into(), Value::from))
}

/// Which subnet of its size `net` is within `outer`, counted from 1.
fn position(net: Net, outer: Net) -> Result<Value> {
    if !outer.0.contains(&net.0) {
        return Err(Error::new(format!("{net} is not in the subnet {}", outer.subnet())));
    }
    let offset = BigInt::from(net.first().number() - outer.first().number());
    Ok(((offset >> net.host_bits()) + 1_u8).to_string().into())
}

/// One of the networks around an address, which run from `/shortest` down to two addresses.
fn enclosing(address: Address, shortest: u8, index: BigInt) -> Result<Option<Net>> {
    let (width, count) = (i16::from(address.width()), i16::from(address.width() - shortest));
    let Some(index) = i16::try_from(index).ok().filter(|index| (-count..=width / 2).contains(index)) else {
        return Ok(None);
    };
    if index >= count {
        return Err(Error::new(format!("{address} has no enclosing network {index} below /{shortest}")));
    }
    Ok(address.with_prefix(shortest + index.rem_euclid(count) as u8).map(Net::subnet))
}

fn division(net: Net, length: u8, index: BigInt) -> Option<Net> {
    if length < net.length() {
        return net.first().with_prefix(length).filter(|_| index == BigInt::ZERO);
    }
    net.nth(&(index << (net.address().width() - length)))?.with_prefix(length)
}

/// The numbers that containment compares, whatever the family. What is no address counts as 0, and a
/// point-to-point network as its first address.
fn extent(net: Option<Net>) -> RangeInclusive<u128> {
    net.map_or(0..=0, |net| {
        net.first().number()..=if net.host_bits() > 1 { net.last() } else { net.first() }.number()
    })
}

fn covers(outer: &RangeInclusive<u128>, inner: &Value) -> Result<bool> {
    let inner = extent(read(Some(inner))?);
    Ok(outer.contains(inner.start()) && outer.contains(inner.end()))
}

pub fn network_in_network(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [test] = bind(args, ["test"])?;
    covers(&extent(read(Some(input))?), &test.unwrap_or_default()).map(Value::from)
}

pub fn network_in_usable(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [test] = bind(args, ["test"])?;
    let net = read(Some(input))?;
    let hosts = net.and_then(Net::usable).map_or(extent(net), |(first, last)| first.number()..=last.number());
    covers(&hosts, &test.unwrap_or_default()).map(Value::from)
}

pub fn reduce_on_network(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [network] = bind(args, ["network"])?;
    let outer = extent(read(network.as_ref())?);
    let mut kept = Vec::new();
    for entry in entries(input)? {
        if covers(&outer, &entry)? {
            kept.push(entry);
        }
    }
    Ok(kept.into())
}

/// A parameter that is a list of strings may be given as one string with commas.
fn entries(input: &Value) -> Result<Vec<Value>> {
    match input {
        Value::List(list) => list.items().iter().map(|item| text(Some(item)).map(Value::from)).collect(),
        _ if input.as_str().is_some() || input.as_float().is_some() => {
            Ok(input.expose_text()?.split(',').map(Value::from).collect())
        }
        _ => Err(input.mismatch("a list")),
    }
}

pub fn cidr_merge(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [action] = bind(args, ["action"])?;
    let parse = |entry: &Value| {
        let entry = entry.expose_text()?;
        Net::parse(&entry).map(|net| net.0).ok_or_else(|| invalid(&entry))
    };
    let nets = entries(input)?.iter().map(parse).collect::<Result<Vec<_>>>()?;
    match &*text(Some(&action.unwrap_or("merge".into())))? {
        "merge" => {
            // A network that merges with nothing keeps its host bits.
            let mut sorted = nets.clone();
            sorted.sort_by_key(IpNet::network);
            let mut rest = sorted.as_slice();
            Ok(Value::list(IpNet::aggregate(&nets).into_iter().map(|merged| {
                let (parts, later) =
                    rest.split_at(rest.partition_point(|it| it.network() <= merged.broadcast()));
                rest = later;
                Net(if let [only] = parts { *only } else { merged })
            })))
        }
        "span" => span(&nets).map(Value::from),
        other => Err(Error::new(format!("invalid action '{other}'"))),
    }
}

/// As in Ansible, the result grows from the network that starts last, at least once, until it reaches the first.
fn span(nets: &[IpNet]) -> Result<Option<Net>> {
    if let [only] = nets {
        return Ok(Some(Net(*only)));
    }
    let lowest = nets.iter().map(IpNet::network).min();
    let Some((lowest, highest)) = lowest.zip(nets.iter().map(IpNet::trunc).max()) else { return Ok(None) };
    let is_host = highest.prefix_len() == highest.max_prefix_len();
    let smallest = highest.supernet().filter(|_| !is_host).unwrap_or(highest);
    let found = std::iter::successors(Some(smallest), IpNet::supernet).find(|net| net.contains(&lowest));
    found.map(|net| Some(Net(net))).ok_or_else(|| Error::new("cannot span both IPv4 and IPv6"))
}

pub fn usable_range(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    args.none()?;
    let input = input.expect_str()?;
    let net = Net::parse_strictly(input).ok_or_else(|| invalid(input))?;
    let count = usize::try_from(net.size()).unwrap_or(usize::MAX);
    check_items(count)?;
    let addresses = (0..count).filter_map(|index| net.first().plus(index).ok()).map(hexadecimal_form);
    Ok(Value::dict([("usable_ips", Value::list(addresses)), ("number_of_ips", count.into())]))
}
