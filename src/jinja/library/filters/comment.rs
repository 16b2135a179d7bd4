//! The `comment` filter.

use crate::jinja::library::registry::Table;
use crate::jinja::library::strings::{self, is_space};
use crate::jinja::library::{Args, Context, Slot, markup, numbers};
use crate::value::{Error, Result, Value, check_text};

pub const TABLE: Table = &[("comment", comment)];

fn comment(_: &dyn Context, value: &Value, mut args: Args) -> Result<Value> {
    let names =
        ["beginning", "decoration", "end", "newline", "prefix", "prefix_count", "postfix", "postfix_count"];
    let [beginning, decoration, end, newline, prefix, prefix_count, postfix, postfix_count] =
        names.map(|name| args.take_keyword(name));
    args.keywords.retain(|(name, _)| &**name == "style");
    let style = match args.bind(["style"])?[0].str_or("plain")? {
        "plain" => ["", "# ", ""],
        "erlang" => ["", "% ", ""],
        "c" => ["", "// ", ""],
        "cblock" => ["/*", " * ", " */"],
        "xml" => ["<!--", " - ", "-->"],
        other => {
            return Err(Error::new(format!("the style '{other}' is not plain, erlang, c, cblock or xml")));
        }
    };
    let (newline, decoration) = (newline.str_or("\n")?, decoration.str_or(style[1])?);
    let bare = decoration.trim_end_matches(is_space);
    let line = |given: Option<Value>, default: &str| match given.unwrap_or_else(|| default.into()) {
        text if text.truthy()? => text.expose_text().map(Some),
        _ => Ok(None),
    };

    let mut out = line(beginning, style[0])?.map_or_else(String::new, |text| [&text, newline].concat());
    if let Some(prefix) = line(prefix, bare)? {
        let count =
            prefix_count.map_or(Ok(1), |count| Value::from(numbers::to_integer(&count)?).expect_int())?;
        out += &strings::repeat(&[if &*prefix == newline { "" } else { &prefix }, newline].concat(), count)?;
    }
    let mut between = [newline, decoration].concat();
    if markup::is_markup(value) {
        between = markup::escape(&between)?;
    }
    let body = strings::replace(value.expect_str()?, newline, &between, -1)?;
    let (spaced, tight) = ([decoration, newline].concat(), [bare, newline].concat());
    out += &strings::replace(&[decoration, &body].concat(), &spaced, &tight, -1)?;
    out += &strings::repeat(&[newline, postfix.str_or(bare)?].concat(), postfix_count.int_or(1)?)?;
    out.extend(line(end, style[2])?.map(|text| [newline, &text].concat()));
    check_text(out.len())?;
    Ok(out.into())
}
