//! Filters that encode, decode and split URLs.

use std::net::Ipv6Addr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use crate::jinja::library::bytes::{self, Encoding};
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot, elements, strings};
use crate::value::{Error, Result, Value, check_text};

pub const TABLE: Table = &[("urldecode", urldecode), ("urlencode", urlencode), ("urlsplit", urlsplit)];

const IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'.').remove(b'-').remove(b'~');
const IN_PATH: &AsciiSet = &IN_QUERY.remove(b'/');

fn encode(value: &Value, escaped: &'static AsciiSet) -> Result<String> {
    let text = percent_encode(&bytes::of(value, Encoding::Utf8)?, escaped).to_string();
    check_text(text.len())?;
    Ok(text)
}

fn urlencode(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    args.none()?;
    let pairs = match value.as_dict() {
        Some(dict) => elements::pairs(dict)?.into(),
        None => match value.as_sequence() {
            Some(pairs) => pairs,
            None if value.as_str().is_none() && value.iterate().is_ok() => value.iterate()?,
            None => return encode(value, IN_PATH).map(Value::from),
        },
    };
    let mut out = String::new();
    for pair in pairs.iter() {
        let (name, text) = elements::unpack_pair(pair)?;
        out.extend([
            if out.is_empty() { "" } else { "&" },
            &encode(&name, IN_QUERY)?,
            "=",
            &encode(&text, IN_QUERY)?,
        ]);
        check_text(out.len())?;
    }
    Ok(out.replace("%20", "+").into())
}

fn urldecode(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [encoding, errors] = args.bind(["encoding", "errors"])?;
    let (encoding, errors) = (Encoding::named(encoding.str_or("utf-8")?)?, errors.str_or("replace")?);
    let decode = |run: &str| match run.contains('%') {
        true => encoding.decode(&percent_decode_str(run).collect::<Vec<_>>(), errors),
        false => Ok(run.into()),
    };
    let text = value.expect_str()?.replace('+', " ");
    strings::runs(&text, |each| each.is_ascii()).map(decode).collect::<Result<String>>().map(Value::from)
}

/// The parts that Python's `urlsplit` finds. It checks next to nothing.
pub struct Url {
    pub scheme: String,
    pub netloc: String,
    path: String,
    query: String,
    fragment: String,
}

impl Url {
    pub fn split(text: &str) -> Result<Self> {
        let text = text.trim_start_matches(|each| each <= ' ').replace(['\t', '\r', '\n'], "");
        let is_scheme = |name: &str| {
            name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.chars().all(|each| each.is_ascii_alphanumeric() || "+-.".contains(each))
        };
        let (scheme, rest) = text.split_once(':').filter(|(name, _)| is_scheme(name)).unwrap_or(("", &text));
        let (netloc, rest) = match rest.strip_prefix("//") {
            Some(rest) => rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len())),
            None => ("", rest),
        };
        let is_address = |host: &str| split_at_first(host, '%').0.parse::<Ipv6Addr>().is_ok();
        let bracketed = netloc.split_once('[').and_then(|(_, inside)| inside.split_once(']'));
        if netloc.contains(['[', ']']) && !bracketed.is_some_and(|(host, _)| is_address(host)) {
            return Err(Error::new("the brackets of a URL must hold an IPv6 address"));
        }
        let (rest, fragment) = split_at_first(rest, '#');
        let (path, query) = split_at_first(rest, '?');
        let [netloc, path, query, fragment] = [netloc, path, query, fragment].map(String::from);
        Ok(Self { scheme: scheme.to_lowercase(), netloc, path, query, fragment })
    }
}

fn split_at_first(text: &str, separator: char) -> (&str, &str) {
    text.split_once(separator).unwrap_or((text, ""))
}

fn urlsplit(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [component, _] = args.bind(["query", "alias"])?;
    if value.is_none() {
        // Python then gives bytes for the other parts.
        return match component.str_or("")? {
            "hostname" | "port" | "username" | "password" => Ok(Value::None),
            _ => Err(Error::unsupported("urlsplit of none")),
        };
    }
    let url = Url::split(value.expect_str()?)?;
    let (user, address) =
        url.netloc.rsplit_once('@').map_or((None, &*url.netloc), |(user, rest)| (Some(user), rest));
    let (host, port) = match address.split_once('[').map(|(_, inside)| split_at_first(inside, ']')) {
        Some((host, after)) => (host, split_at_first(after, ':').1),
        None => split_at_first(address, ':'),
    };
    let port = match port.parse::<u16>() {
        Ok(number) if !port.starts_with('+') => Some(u32::from(number)),
        _ if port.is_empty() => None,
        _ => return Err(Error::new("the URL's port is not a number from 0 to 65535")),
    };
    let (name, zone) = host.split_at(host.find('%').unwrap_or(host.len()));
    let parts = Value::dict::<_, Value>([
        ("fragment", url.fragment.into()),
        ("hostname", (!host.is_empty()).then(|| name.to_lowercase() + zone).into()),
        ("netloc", url.netloc.as_str().into()),
        ("password", user.and_then(|user| Some(user.split_once(':')?.1)).into()),
        ("path", url.path.into()),
        ("port", port.into()),
        ("query", url.query.into()),
        ("scheme", url.scheme.into()),
        ("username", user.map(|user| split_at_first(user, ':').0).into()),
    ]);
    match component {
        Some(name) if name.truthy()? => elements::subscript(&parts, &name)?
            .ok_or_else(|| Error::new(format!("unknown URL component {name:?}"))),
        _ => Ok(parts),
    }
}
