//! The lookups that pick values out of a file: `ini` and `csvfile`.

use super::{contents, inline_options, search};
use crate::jinja::library::options::Options;
use crate::jinja::library::{Args, Context, community};
use crate::python::configparser::{Dialect, Ini};
use crate::python::re::{Flags, Regex};
use crate::value::{Error, Result, Value};

const INI_OPTIONS: [&str; 9] = [
    "type",
    "file",
    "section",
    "re",
    "encoding",
    "default",
    "case_sensitive",
    "allow_no_value",
    "interpolation",
];
const CSV_OPTIONS: [&str; 6] = ["col", "keycol", "default", "delimiter", "file", "encoding"];

fn table_text(context: &dyn Context, options: &Options, default_file: &str) -> Result<String> {
    let path = search::require(context, "files", &options.text("file", default_file)?)?;
    contents::text(context, &path, &options.text("encoding", "utf-8")?)
}

/// A default that is a list gives its items.
fn spread(default: &Value, found: &mut Vec<Value>) {
    match default {
        Value::List(list) => found.extend_from_slice(&list.items()),
        _ => found.push(default.clone()),
    }
}

pub fn ini(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let (terms, mut options) = Options::read(args)?;
    // Only keywords reach these three, not options inside a term.
    let interpolates = options.flag("interpolation", true);
    let mut ini = Ini::new(Dialect {
        keeps_case: options.get("case_sensitive").map_or(Ok(false), Value::truthy)?,
        allows_bare_keys: options.flag("allow_no_value", options.flag("allow_none", false)),
        has_inline_comments: false,
    });
    let mut found = Vec::new();
    for term in terms {
        let key = ini_key(term.expect_str()?, &mut options)?;
        let text = table_text(context, &options, "ansible.ini")?;
        let (section, text) = match &*options.text("type", "ini")? {
            "ini" => (options.text("section", "global")?, text),
            "properties" => ("java_properties".into(), format!("[java_properties]\n{text}")),
            other => return Err(Error::new(format!("the type '{other}' is neither ini nor properties"))),
        };
        let file = options.text("file", "ansible.ini")?;
        ini.read(&text).map_err(|error| Error::new(format!("{file}: {}", Error::from(error))))?;
        let entries =
            ini.section(&section).ok_or_else(|| Error::new(format!("{file} has no section '{section}'")))?;
        let value = |text: &str| if interpolates { ini.interpolate(&entries, text) } else { Ok(text.into()) };
        if options.flag("re", false) {
            let pattern = Regex::compile(&key, Flags::default())?;
            for (name, text) in &entries {
                let text = value(text.as_deref().unwrap_or_default())?;
                found.extend(pattern.match_start(name)?.map(|_| text.into()));
            }
        } else if let Some(text) = entries.get(&ini.key(&key)) {
            found.extend(text.as_deref().map(value).transpose()?.map(Value::from));
        } else {
            spread(options.get("default").unwrap_or(&"".into()), &mut found);
        }
    }
    Ok(found)
}

/// A term is a key, then perhaps options. Any of them may hold spaces, with no quoting.
fn ini_key(term: &str, options: &mut Options) -> Result<String> {
    if !term.contains('=') && !term.trim().contains(' ') {
        return Ok(term.into());
    }
    let mut phrases: Vec<String> = Vec::new();
    for word in term.split_whitespace() {
        match phrases.last_mut() {
            Some(phrase) if !word.contains('=') => *phrase += &format!(" {word}"),
            _ => phrases.push(word.into()),
        }
    }
    let mut key = None;
    for phrase in phrases {
        match phrase.split_once('=') {
            Some((_, value)) if value.contains('=') => {
                return Err(Error::new(format!("cannot read '{phrase}'")));
            }
            Some((name, value)) => options.set_known(name, value.into(), &INI_OPTIONS)?,
            None => key = Some(phrase),
        }
    }
    key.ok_or_else(|| Error::new(format!("'{term}' does not start with a key")))
}

pub fn csvfile(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let (terms, mut options) = Options::read(args)?;
    let no_key = || Error::new("needs a key to search for");
    if terms.is_empty() {
        return Err(no_key());
    }
    let mut found = Vec::new();
    for term in terms {
        let key = inline_options(term.expect_str()?, &CSV_OPTIONS, &mut options)?.ok_or_else(no_key)?;
        let text = table_text(context, &options, "ansible.csv")?.replace("\r\n", "\n").replace('\r', "\n");
        let delimiter = options.text("delimiter", "TAB")?;
        let rows = community::csv_rows(&text, if &*delimiter == "TAB" { "\t" } else { &delimiter })?;
        let (key_column, column) =
            (options.integer("keycol")?.unwrap_or(0), options.integer("col")?.unwrap_or(1));
        let matching = rows.iter().find(|row| !cell(row, key_column).is_ok_and(|cell| cell != key));
        match (matching, options.get("default")) {
            (Some(row), _) => found.push(cell(row, key_column).and(cell(row, column))?.into()),
            (None, Some(default)) => spread(default, &mut found),
            (None, None) => {}
        }
    }
    Ok(found)
}

fn cell(row: &csv::StringRecord, column: i64) -> Result<&str> {
    let index = usize::try_from(if column < 0 { column + row.len() as i64 } else { column }).ok();
    index.and_then(|index| row.get(index)).ok_or_else(|| Error::new(format!("a row has no column {column}")))
}
