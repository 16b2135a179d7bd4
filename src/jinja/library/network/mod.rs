//! The address filters and tests of `ansible.utils`.

mod address;
mod forms;
mod hardware;
mod predicates;
mod query;
mod subnets;

use std::sync::Arc;

pub use predicates::TESTS;

use super::Args;
use super::registry::Table;
use crate::value::{Result, Value};

pub const FILTERS: Table = &[
    ("cidr_merge", subnets::cidr_merge),
    ("hwaddr", hardware::hwaddr),
    ("ip4_hex", forms::ip4_hex),
    ("ipaddr", query::ipaddr),
    ("ipcut", forms::ipcut),
    ("ipmath", subnets::ipmath),
    ("ipsubnet", subnets::ipsubnet),
    ("ipv4", |_, input, args| query::of_version(input, args, 4)),
    ("ipv6", |_, input, args| query::of_version(input, args, 6)),
    ("ipv6form", forms::ipv6form),
    ("ipwrap", query::ipwrap),
    ("macaddr", hardware::hwaddr),
    ("network_in_network", subnets::network_in_network),
    ("network_in_usable", subnets::network_in_usable),
    ("next_nth_usable", |_, input, args| subnets::nth_usable(input, args, 1)),
    ("nthhost", subnets::nthhost),
    ("previous_nth_usable", |_, input, args| subnets::nth_usable(input, args, -1)),
    ("reduce_on_network", subnets::reduce_on_network),
    ("slaac", hardware::slaac),
    ("usable_range", subnets::usable_range),
];

/// These filters ignore surplus positional arguments.
fn bind<const N: usize>(mut args: Args, parameters: [&str; N]) -> Result<[Option<Value>; N]> {
    args.positional.truncate(N);
    args.bind(parameters)
}

/// A parameter of type string takes any value; null is the empty string.
fn text(value: Option<&Value>) -> Result<Arc<str>> {
    value.filter(|value| !value.is_none()).map_or_else(|| Ok("".into()), Value::expose_text)
}
