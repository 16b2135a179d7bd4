//! The `password` lookup, where a stored file or a seed decides it. No file is ever written.

use std::path::Path;

use super::{inline_options, search};
use crate::input::{decode, files};
use crate::jinja::library::options::{Options, volatile};
use crate::jinja::library::random::Generator;
use crate::jinja::library::{Args, Context, crypt};
use crate::value::{Error, Result, Value, check_items};

const OPTIONS: [&str; 5] = ["length", "encrypt", "chars", "ident", "seed"];

pub fn password(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let (terms, options) = Options::read(args)?;
    terms.iter().map(|term| one(context, term.expect_str()?, options.clone()).map(Value::from)).collect()
}

fn one(context: &dyn Context, term: &str, mut options: Options) -> Result<String> {
    let (first, rest) = term.split_once(' ').unwrap_or((term, ""));
    let mut inline = Options::default();
    let name =
        inline_options(rest, &OPTIONS, &mut inline)?.map_or(first.into(), |more| format!("{first} {more}"));
    if !term.starts_with(&name) {
        return Err(Error::new("the path must come before the options"));
    }
    if !inline.is_empty() {
        options = inline;
    }
    let path =
        Path::new(context.variable("playbook_dir").expect_str()?).join(search::expand(context, &name)?);
    let stored = match options.get("seed") {
        _ if files::is_file(&path) => {
            decode::exact_utf8(&path, &files::read(&path)?)?.trim_ascii_end().into()
        }
        Some(seed) => generate(&seed.expose_text()?, &options)?,
        None => return Err(volatile("lookup('password') without its file or a seed")),
    };
    let (password, salt) = stored.rsplit_once(" salt=").unwrap_or((&stored, ""));
    let (salt, ident) = salt.rsplit_once(" ident=").unwrap_or((salt, ""));
    context.loader().secrets().add(password);
    let (scheme, wanted) = (options.text("encrypt", "")?, options.text("ident", ident)?);
    if !ident.is_empty() && ident != &*wanted {
        return Err(Error::new(format!("the ident {wanted} is not the stored one, {ident}")));
    }
    match (&*scheme, salt) {
        ("", _) => Ok(password.into()),
        (_, "") => Err(volatile("lookup('password') with encrypt and no stored salt")),
        _ => crypt::refuse_libc_salt(context).and_then(|()| {
            crypt::hash(password, &scheme, salt, None, Some(&*wanted).filter(|it| !it.is_empty()))
        }),
    }
}

fn generate(seed: &str, options: &Options) -> Result<String> {
    let sets = match options.get("chars") {
        None => vec!["ascii_letters".into(), "digits".into(), ".,:-_".into()],
        // Two commas stand for a comma.
        Some(Value::Str(text)) if text.expose().contains(",,") => {
            [","].into_iter().chain(text.expose().split(',')).map(Value::from).collect()
        }
        Some(_) => options.list("chars")?.unwrap_or_default().to_vec(),
    };
    let mut alphabet = Vec::new();
    for set in sets {
        alphabet.extend(characters(&set.expose_text()?).into_iter().filter(|it| !"\"'".contains(*it)));
    }
    let length = usize::try_from(options.integer("length")?.unwrap_or(20)).unwrap_or(0);
    check_items(length)?;
    if alphabet.is_empty() {
        return Err(Error::new("there are no characters to choose from"));
    }
    let mut generator = Generator::new(&seed.into())?;
    Ok((0..length).map(|_| alphabet[generator.index(alphabet.len())]).collect())
}

/// A constant of Python's `string` module, or the characters themselves.
fn characters(set: &str) -> Vec<char> {
    let joined = |sets: &[&str]| sets.iter().flat_map(|set| characters(set)).collect();
    match set {
        "ascii_lowercase" => ('a'..='z').collect(),
        "ascii_uppercase" => ('A'..='Z').collect(),
        "ascii_letters" => joined(&["ascii_lowercase", "ascii_uppercase"]),
        "digits" => ('0'..='9').collect(),
        "octdigits" => ('0'..='7').collect(),
        "hexdigits" => joined(&["digits", "abcdefABCDEF"]),
        "punctuation" => ('!'..='~').filter(char::is_ascii_punctuation).collect(),
        "whitespace" => joined(&[" \t\n\r\x0b\x0c"]),
        "printable" => joined(&["digits", "ascii_letters", "punctuation", "whitespace"]),
        _ => set.chars().collect(),
    }
}
