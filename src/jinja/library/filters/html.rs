//! Filters that escape and strip HTML.

use crate::jinja::library::registry::Table;
use crate::jinja::library::strings::{self, is_space};
use crate::jinja::library::{Args, Context, Slot, markup};
use crate::value::{Error, Result, Value, check_text};

pub const TABLE: Table = &[
    ("e", escape),
    ("escape", escape),
    ("forceescape", |context, value, args| escape(context, value.plain(), args)),
    ("safe", |_, value, args| args.none().and_then(|()| value.to_text()).map(markup::mark)),
    ("striptags", striptags),
    ("xmlattr", xmlattr),
];

fn escape(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    args.none()?;
    markup::escaped(value).map(markup::mark)
}

fn xmlattr(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [autospace] = args.bind(["autospace"])?;
    let mut out = String::new();
    for (name, text) in value.expect_dict()?.entries()?.iter().filter(|(_, text)| !text.is_none()) {
        if name.expect_str()?.contains(|each| matches!(each, '\t'..='\r' | ' ' | '/' | '>' | '=')) {
            return Err(Error::new(format!("invalid character in the attribute name {name:?}")));
        }
        out.extend([" ", &markup::escaped(name)?, "=\"", &markup::escaped(text)?, "\""]);
        check_text(out.len())?;
    }
    Ok(if autospace.flag_or(true)? { &out } else { out.trim_start() }.into())
}

fn striptags(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    args.none()?;
    let text = value.expose_text()?;
    let (mut kept, mut rest) = (String::new(), &*text);
    while let Some((before, tag)) = rest.split_once('<') {
        let closed =
            tag.strip_prefix("!--").map_or_else(|| tag.split_once('>'), |comment| comment.split_once("-->"));
        let Some((_, after)) = closed else { break };
        kept.push_str(before);
        rest = after;
    }
    kept.push_str(rest);
    unescape(&strings::join(kept.split(is_space).filter(|word| !word.is_empty()), " ")?).map(Value::from)
}

fn unescape(text: &str) -> Result<String> {
    let mut parts = text.split('&');
    let mut out = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let name = &part
            [..part.find(|each: char| !each.is_ascii_alphanumeric() && each != '#').unwrap_or(part.len())];
        if name.len() < 2 {
            out.extend(["&", part]);
            continue;
        }
        let (meant, rest) = entity(name)
            .zip(part[name.len()..].strip_prefix(';'))
            .ok_or_else(|| Error::unsupported(format_args!("the HTML entity '&{name}'")))?;
        out.push(meant);
        out.push_str(rest);
    }
    Ok(out)
}

/// Ordinary characters by number, and the few names in common use.
fn entity(name: &str) -> Option<char> {
    const NAMES: &str = "amp lt gt quot apos nbsp copy reg trade euro ndash mdash hellip laquo raquo";
    let Some(number) = name.strip_prefix('#') else {
        return "&<>\"'\u{a0}©®™€–—…«»".chars().nth(NAMES.split(' ').position(|known| known == name)?);
    };
    let code =
        number.strip_prefix(['x', 'X']).map_or_else(|| number.parse(), |hex| u32::from_str_radix(hex, 16));
    let is_ordinary = |code: &u32| matches!(code, 9 | 10 | 13 | 0x20..0x7f | 0xa0..0xfdd0 | 0x10000..0x1fffe);
    code.ok().filter(is_ordinary).and_then(char::from_u32)
}
