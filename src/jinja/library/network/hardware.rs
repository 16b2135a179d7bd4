//! Hardware addresses: `hwaddr`, `macaddr` and `slaac`.

use super::query::Subject;
use super::{bind, text};
use crate::jinja::library::numbers::parse_integer;
use crate::jinja::library::{Args, Context};
use crate::value::{Error, Result, Value};

/// Each notation: its separators, how many groups it has, and the fewest and most digits in one.
type Notation = (&'static str, usize, usize, usize);
const EUI_48: &[Notation] = &[(":-", 6, 1, 2), (":-.", 3, 1, 4), (":-", 2, 5, 6), (":", 1, 11, 12)];
const EUI_64: &[Notation] = &[(":-", 8, 1, 2), (":-.", 4, 1, 4), (":", 1, 16, 16)];

/// The number, and its width in bits.
fn parse(text: &str) -> Option<(u64, u32)> {
    let decimal = parse_integer(text, 10).and_then(|number| u64::try_from(number).ok());
    let text = text.strip_suffix('\n').unwrap_or(text);
    [(EUI_48, 48), (EUI_64, 64)].into_iter().find_map(|(notations, width)| {
        let written = notations.iter().find_map(|notation| parse_as(text, *notation));
        Some((written.or(decimal.filter(|number| width == 64 || number >> width == 0))?, width))
    })
}

fn parse_as(text: &str, (separators, count, fewest, most): Notation) -> Option<u64> {
    let is_group = |group: &str| {
        (fewest..=most).contains(&group.len()) && group.bytes().all(|it| it.is_ascii_hexdigit())
    };
    let separator =
        separators.chars().find(|it| text.split(*it).count() == count && text.split(*it).all(is_group))?;
    let digits: String = text.split(separator).map(|group| format!("{group:0>most$}")).collect();
    u64::from_str_radix(&digits, 16).ok()
}

pub fn hwaddr(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [query, _] = bind(args, ["query", "alias"])?;
    let (input, query) = (text(Some(input))?, text(query.as_ref())?);
    let number = match (parse(&input), &*query) {
        (found, "") => return Ok(found.map(|_| input).into()),
        (found, "bool") => return Ok(found.map(|_| true).into()),
        (Some((number, _)), "int") => return Ok(u128::from(number).into()),
        (Some((number, _)), _) if number >> 48 == 0 => number,
        _ => return Err(Error::new(format!("'{input}' is not a 48-bit hardware address"))),
    };
    let grouped = |digits: usize, padding: usize, separator: &str| {
        let word = |index: usize| number >> (index * digits * 4) & ((1 << (digits * 4)) - 1);
        let words: Vec<_> =
            (0..12 / digits).rev().map(|index| format!("{:0padding$x}", word(index))).collect();
        words.join(separator)
    };
    Ok(match &*query {
        "bare" => grouped(12, 12, "").to_uppercase(),
        "cisco" => grouped(4, 4, "."),
        "eui48" | "win" => grouped(2, 2, "-").to_uppercase(),
        "linux" => grouped(2, 2, ":"),
        "pgsql" | "postgresql" | "psql" => grouped(6, 6, ":"),
        "unix" => grouped(2, 1, ":"),
        _ => return Err(Error::new(format!("unknown query '{query}'"))),
    }
    .into())
}

/// The address that a host with this hardware address gives itself (RFC 4291, appendix A).
pub fn slaac(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [query] = bind(args, ["query"])?;
    let network =
        Subject::read(&text(Some(input))?, None).map(|it| it.net.first()).filter(|it| it.0.is_ipv6());
    let Some((network, (number, width))) = network.zip(parse(&text(query.as_ref())?)) else {
        return Ok(false.into());
    };
    let extended = if width == 64 { number } else { number >> 24 << 40 | 0xfffe << 24 | number & 0xff_ffff };
    Ok(network.plus(extended ^ 1 << 57)?.into())
}
