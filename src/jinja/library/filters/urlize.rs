//! The `urlize` filter, which turns addresses in text into HTML links.

use std::collections::BTreeSet;

use crate::jinja::library::registry::Table;
use crate::jinja::library::strings::{self, is_space};
use crate::jinja::library::{Args, Context, Slot, markup};
use crate::python::re::{Flags, Regex};
use crate::value::{Error, Result, Value, check_text};

pub const TABLE: Table = &[("urlize", urlize)];

const WEB_ADDRESS: &str = r"(?ix) ^(?:
      (?:https?://|www\.) (?:[\w%-]+\.)* (?:[a-z]{2,63}|xn--[\w%]{2,59})
    | (?:[\w%-]{2,63}\.)+ (?:com|edu|gov|info|int|mil|net|org)
    | https?:// (?: (?:\d{1,3}\.){3}\d{1,3} | \[(?:[\da-f]{0,4}:){2}(?:[\da-f]{0,4}:?){1,6}\] )
    ) (?::\d{1,5})? (?:[/?\#]\S*)? $";
const MAIL_ADDRESS: &str = r"^\S+@\w[\w.-]*\.\w+$";
const SCHEME: &str = r"^[\w.+-]{2,}:/{0,2}\Z";

struct Linker {
    attributes: String,
    longest: Option<usize>,
    schemes: Vec<String>,
}

fn fits(pattern: &str, text: &str) -> Result<bool> {
    Regex::compile(pattern, Flags::default())?.is_match(text)
}

fn urlize(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [longest, nofollow, target, rel, schemes] =
        args.bind(["trim_url_limit", "nofollow", "target", "rel", "extra_schemes"])?;
    let mut relations =
        BTreeSet::from_iter(rel.given().map_or(Ok(""), Value::expect_str)?.split_whitespace());
    relations.insert("noopener");
    relations.extend(nofollow.flag_or(false)?.then_some("nofollow"));
    let mut attributes = format!(" rel=\"{}\"", markup::escape(&strings::join(relations, " ")?)?);
    if target.flag_or(false)? {
        attributes += &format!(" target=\"{}\"", markup::escaped(&target.unwrap_or_default())?);
    }
    let scheme = |scheme: &Value| match scheme.expect_str()? {
        scheme if fits(SCHEME, scheme)? => Ok(scheme.to_owned()),
        scheme => Err(Error::new(format!("'{scheme}' is not a valid URI scheme prefix"))),
    };
    let schemes = schemes.given().map(Value::iterate).transpose()?.unwrap_or_default();
    let longest = longest.given().map(Value::expect_int).transpose()?;
    let longest =
        longest.map(usize::try_from).transpose().map_err(|_| Error::unsupported("a negative URL limit"))?;
    let linker = Linker { attributes, longest, schemes: schemes.iter().map(scheme).collect::<Result<_>>()? };

    let mut out = String::new();
    for word in strings::runs(&markup::escaped(value)?, is_space) {
        let (start, end) = address_in(word);
        out.extend([&word[..start], &linker.link(&word[start..end])?, &word[end..]]);
        check_text(out.len())?;
    }
    Ok(out.into())
}

/// The part of a word inside its brackets and punctuation. Brackets that it opens, it may close.
fn address_in(word: &str) -> (usize, usize) {
    let mut inner = word;
    while let Some(rest) = ["(", "<", "&lt;"].iter().find_map(|sign| inner.strip_prefix(sign)) {
        inner = rest;
    }
    let start = word.len() - inner.len();
    while let Some(rest) = [")", ">", ".", ",", "&gt;"].iter().find_map(|sign| inner.strip_suffix(sign)) {
        inner = rest;
    }
    let mut end = start + inner.len();
    for (opening, closing) in [("(", ")"), ("<", ">"), ("&lt;", "&gt;")] {
        let opened = word[start..end].matches(opening).count();
        if opened > word[start..end].matches(closing).count() {
            end += word[end..]
                .match_indices(closing)
                .take(opened)
                .last()
                .map_or(0, |(at, _)| at + closing.len());
        }
    }
    (start, end)
}

impl Linker {
    fn link(&self, address: &str) -> Result<String> {
        let Self { attributes, .. } = self;
        let mailbox = address.strip_prefix("mailto:");
        let mailbox = mailbox
            .or((!address.contains(':') && !address.starts_with("www.") && !address.starts_with('@'))
                .then_some(address));
        Ok(if fits(WEB_ADDRESS, address)? {
            let scheme = if address.starts_with("https://") || address.starts_with("http://") {
                ""
            } else {
                "https://"
            };
            let cut = self.longest.and_then(|longest| address.char_indices().nth(longest));
            let label = cut.map_or_else(|| address.into(), |(at, _)| format!("{}...", &address[..at]));
            format!("<a href=\"{scheme}{address}\"{attributes}>{label}</a>")
        } else if let Some(mailbox) = mailbox
            && fits(MAIL_ADDRESS, mailbox)?
        {
            format!("<a href=\"mailto:{mailbox}\">{mailbox}</a>")
        } else if self.schemes.iter().any(|scheme| address.starts_with(scheme) && address != scheme) {
            format!("<a href=\"{address}\"{attributes}>{address}</a>")
        } else {
            address.into()
        })
    }
}
