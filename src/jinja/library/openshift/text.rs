//! Filters that split and join text.

use super::{field, map_items};
use crate::data::json;
use crate::data::yaml;
use crate::jinja::library::options::volatile;
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot, elements, strings};
use crate::value::{Error, Map, Result, Value};

pub const FILTERS: Table = &[
    ("oo_split", split),
    ("oo_prepend_strings_in_list", |_, input, args| {
        let [prefix] = args.require(["prepend"])?;
        map_items(input, |item| {
            strings::join([prefix.expect_str()?, item.expect_str()?], "").map(Value::from)
        })
    }),
    ("oo_combine_key_value", |_, input, args| {
        let [joiner] = args.bind(["joiner"])?;
        map_items(input, |item| {
            Ok(pair(&field(item, "key")?, joiner.str_or("=")?, &field(item, "value")?)?.into())
        })
    }),
    ("oo_combine_dict", |_, input, args| {
        let [inner, outer] = args.bind(["in_joiner", "out_joiner"])?;
        strings::join(pairs(input, inner.str_or("=")?)?, outer.str_or(" ")?).map(Value::from)
    }),
    ("oo_dict_to_keqv_list", |_, input, args| match input {
        Value::Str(_) => Err(Error::unsupported("oo_dict_to_keqv_list of a dict written as text")),
        _ => args.none().and(pairs(input, "=").map(Value::list)),
    }),
    ("oo_selector_to_string_list", |_, input, args| args.none().and(pairs(input, "=").map(Value::list))),
    ("map_to_pairs", |_, input, args| match (input.as_str(), args.bind(["delim"])?) {
        (Some(""), _) => Ok(input.clone()),
        (_, [delimiter]) => strings::join(pairs(input, delimiter.str_or("=")?)?, ",").map(Value::from),
    }),
    ("map_from_pairs", |_, input, args| {
        let (text, [delimiter]) = (input.expect_str()?, args.bind(["delim"])?);
        from_pairs(text.split(',').filter(|_| !text.is_empty()).map(Ok), delimiter.str_or("=")?)
    }),
    ("oo_list_to_dict", |_, input, args| {
        from_pairs(input.iterate()?.iter().map(Value::expect_str), args.bind(["separator"])?[0].str_or("=")?)
    }),
    ("oo_l_of_d_to_csv", |_, input, args| {
        let items = input.iterate()?;
        let texts = items.iter().map(|item| json::emit(item, &json::EmitOptions::default()));
        args.none().and(strings::join(texts.collect::<Result<Vec<_>>>()?, ",").map(Value::from))
    }),
    ("to_padded_yaml", to_padded_yaml),
    ("oo_image_tag_to_rpm_version", rpm_version),
    ("oo_hostname_from_url", |context, input, args| {
        let part = |name: &str| context.apply_filter("urlsplit", input, Args::new([name.into()]));
        args.none().and(if part("netloc")?.truthy()? { part("netloc") } else { part("path") })
    }),
    ("oo_oreg_image", registry_image),
    ("oo_htpasswd_users_from_file", htpasswd_users),
    ("serviceaccount_name", |_, input, args| {
        args.none().and(Ok(input.expect_str()?.rsplit(':').next().into()))
    }),
    ("serviceaccount_namespace", |_, input, args| {
        let ([default], text) = (args.bind(["default"])?, input.expect_str()?);
        let fallback = if default.flag_or(false)? { default.into() } else { input.clone() };
        Ok(text.rsplit(':').nth(1).map_or(fallback, Value::from))
    }),
    ("oo_generate_secret", |_, _, _| Err(volatile("oo_generate_secret"))),
    ("oo_random_word", |_, _, _| Err(volatile("oo_random_word"))),
    ("random_word", |_, _, _| Err(volatile("random_word"))),
];

fn split(context: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [separator] = args.bind(["separator"])?;
    match input {
        Value::List(_) => Ok(input.clone()),
        _ => context.apply_filter(
            "split",
            &input.expect_str()?.into(),
            Args::new([separator.unwrap_or(",".into())]),
        ),
    }
}

fn pair(key: &Value, separator: &str, value: &Value) -> Result<String> {
    strings::join([key.expose_text()?, value.expose_text()?], separator)
}

fn pairs(input: &Value, separator: &str) -> Result<Vec<String>> {
    elements::entries(input.expect_dict()?)?.iter().map(|(key, value)| pair(key, separator, value)).collect()
}

fn from_pairs<'a>(texts: impl Iterator<Item = Result<&'a str>>, separator: &str) -> Result<Value> {
    let entry = |text: Result<&str>| elements::unpack_pair(&Value::list(text?.split(separator).take(3)));
    texts.map(entry).collect::<Result<Map>>().map(Value::from)
}

/// Block YAML that starts on a new line, indented to `level`.
fn to_padded_yaml(_: &dyn Context, input: &Value, mut args: Args) -> Result<Value> {
    let (own, others): (_, Vec<_>) =
        args.keywords.into_iter().partition(|(name, _)| matches!(&**name, "level" | "indent"));
    args.keywords = own;
    let [level, indent] = args.bind(["level", "indent"])?;
    if input.is_none() || input.as_str() == Some("") {
        return Ok("".into());
    }
    let indent = indent.int_or(2)?;
    let mut options = yaml::EmitOptions { indent: Some(indent), ..yaml::EmitOptions::nice() };
    others.iter().try_for_each(|(name, value)| options.set(name, value))?;
    let (text, margin) =
        (yaml::emit(input, &options)?, strings::repeat(" ", level.int_or(0)?.saturating_mul(indent))?);
    strings::join([""].into_iter().chain(strings::lines(&text, false)?), &format!("\n{margin}"))
        .map(Value::from)
}

/// `v3.2.0.10-rc1` becomes `3.2.0.10`.
fn rpm_version(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [with_dash] = args.bind(["include_dash"])?;
    let tag = input.expect_str()?;
    let version = tag.strip_prefix('v').and_then(|rest| rest.split('-').next()).unwrap_or(tag);
    let needs_dash = with_dash.flag_or(false)? && !version.is_empty() && !version.starts_with('-');
    Ok(if needs_dash { format!("-{version}").into() } else { version.into() })
}

/// Moves an image to the registry of `oreg_url`, if that names one.
fn registry_image(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [url] = args.require(["oreg_url"])?;
    let registry = match url.expect_str()?.rsplitn(3, '/').collect::<Vec<_>>()[..] {
        [_, .., registry] if registry.contains('.') => registry,
        ["None"] | [_, _, ..] => return Ok(input.clone()),
        _ => return Err(Error::new("oreg_url has no '/'")),
    };
    match input.expect_str()?.split('/').take(3).collect::<Vec<_>>()[..] {
        [_, namespace, image] => Ok(format!("{registry}/{namespace}/{image}").into()),
        _ => Err(Error::new("the image is not of the form registry/namespace/name")),
    }
}

fn htpasswd_users(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    args.none()?;
    let lines = strings::lines(input.expect_str()?, false)?.into_iter().filter(|line| !line.is_empty());
    let users =
        lines.map(|line| line.split_once(':').filter(|(user, hash)| !user.is_empty() && !hash.is_empty()));
    users
        .collect::<Option<Vec<_>>>()
        .map(Value::dict)
        .ok_or_else(|| Error::new("a line is not user:password"))
}
