//! Filters that encode, decode and split URLs.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use crate::jinja::library::bytes;
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot, elements, strings};
use crate::python::codecs::Encoding;
use crate::python::urllib::Url;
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
    let (user, host, port) = (url.credentials(), url.host(), url.port()?.map(u32::from));
    let (name, zone) = host.split_at(host.find('%').unwrap_or(host.len()));
    let parts = Value::dict::<_, Value>([
        ("fragment", url.fragment.as_str().into()),
        ("hostname", (!host.is_empty()).then(|| name.to_lowercase() + zone).into()),
        ("netloc", url.netloc.as_str().into()),
        ("password", user.and_then(|user| Some(user.split_once(':')?.1)).into()),
        ("path", url.path.as_str().into()),
        ("port", port.into()),
        ("query", url.query.as_str().into()),
        ("scheme", url.scheme.as_str().into()),
        ("username", user.map(|user| user.split_once(':').map_or(user, |(name, _)| name)).into()),
    ]);
    match component {
        Some(name) if name.truthy()? => elements::subscript(&parts, &name)?
            .ok_or_else(|| Error::new(format!("unknown URL component {name:?}"))),
        _ => Ok(parts),
    }
}
