//! Filters that read and write JSON and YAML.

use crate::data::{json, yaml};
use crate::input::ansible_version::Behaviour;
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot, markup};
use crate::value::{Error, Map, Result, Text, Value, check_depth};

pub const TABLE: Table = &[
    ("from_json", from_json),
    ("from_yaml", from_yaml),
    ("from_yaml_all", from_yaml_all),
    ("to_json", |_, value, args| to_json(value, args, json::EmitOptions::default(), &["profile"])),
    ("to_nice_json", to_nice_json),
    ("to_nice_yaml", to_nice_yaml),
    ("to_yaml", |context, value, args| to_yaml(context, value, &args, yaml::EmitOptions::default())),
    ("tojson", tojson),
];

/// `community.general`'s, which write plain data: no anchors, and vault values decrypted.
pub const COMMUNITY: Table = &[
    ("to_nice_yaml", |_, value, mut args| {
        let indent = args.take_keyword("indent").unwrap_or(2.into());
        args.keywords.push(("indent".into(), indent));
        plain_yaml(value, args, yaml::EmitOptions::nice())
    }),
    ("to_yaml", |_, value, args| plain_yaml(value, args, yaml::EmitOptions::default())),
];

fn plain_yaml(value: &Value, mut args: Args, mut options: yaml::EmitOptions) -> Result<Value> {
    if args.take_keyword("redact_sensitive_values").flag_or(false)? {
        return Err(Error::unsupported("`redact_sensitive_values`"));
    }
    args.keywords.iter().try_for_each(|(name, option)| options.set(name, option))?;
    Args::new(args.positional).none()?;
    yaml::emit(&copied(value, 0)?, &options).map(Value::from)
}

fn copied(value: &Value, depth: usize) -> Result<Value> {
    check_depth(depth)?;
    let within = |item: &Value| copied(item, depth + 1);
    Ok(match (value.as_sequence(), value.as_dict()) {
        (Some(items), _) => items.iter().map(within).collect::<Result<Vec<_>>>()?.into(),
        (_, Some(dict)) => dict
            .entries()?
            .iter()
            .map(|(key, item)| Ok((key.clone(), within(item)?)))
            .collect::<Result<Map>>()?
            .into(),
        _ => value.clone(),
    })
}

fn from_json(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    if args.values().next().is_some() {
        return Err(Error::unsupported("from_json with arguments"));
    }
    json::from_str(value.expect_str()?)
}

/// `None` for what is no text, and so is handed on as it is.
fn yaml_text(value: &Value) -> Result<Option<&str>> {
    if markup::is_markup(value) { Err(value.mismatch("a plain string")) } else { Ok(value.as_str()) }
}

fn from_yaml(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    args.none()?;
    yaml_text(value)?.map_or_else(|| Ok(value.clone()), yaml::from_str)
}

fn from_yaml_all(context: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    args.none()?;
    match yaml_text(value)? {
        Some(text) => yaml::from_str_all(text).map(Value::from),
        None if value.is_none() && !context.has(Behaviour::FiltersKeepNone) => Ok(Vec::new().into()),
        None => Ok(value.clone()),
    }
}

/// `positional` names the arguments that may be given without a name.
fn to_json(value: &Value, args: Args, mut options: json::EmitOptions, positional: &[&str]) -> Result<Value> {
    if args.positional.len() > positional.len() {
        return Err(Error::new(format!("takes at most {} unnamed arguments", positional.len())));
    }
    let named = args.keywords.iter().map(|(name, option)| (&**name, option));
    for (name, option) in positional.iter().copied().zip(&args.positional).chain(named) {
        options.set(name, option)?;
    }
    json::emit(value, &options).map(Value::from)
}

fn to_nice_json(_: &dyn Context, value: &Value, mut args: Args) -> Result<Value> {
    args.take_keyword("separators");
    to_json(value, args, json::EmitOptions::nice(), &["indent", "sort_keys"])
}

/// Jinja's own, which is safe inside HTML.
fn tojson(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let mut options = json::EmitOptions { sort_keys: true, ..Default::default() };
    if let Some(indent) = args.bind(["indent"])?[0].given() {
        options.set("indent", indent)?;
    }
    let hide = |text: String, sign: char| text.replace(sign, &format!("\\u{:04x}", u32::from(sign)));
    Ok(markup::mark("<>&'".chars().fold(json::emit(value, &options)?, hide)))
}

struct Origins<'a> {
    context: &'a dyn Context,
    keeps_vaults: bool,
}

impl yaml::Origins for Origins<'_> {
    fn variables(&self) -> Vec<Value> {
        self.context.variables_read()
    }

    fn ciphertext(&self, text: &Text) -> Option<String> {
        self.context.loader().ciphertext_of(text).filter(|_| self.keeps_vaults)
    }
}

/// Ansible ignores arguments that have no name.
fn to_yaml(
    context: &dyn Context,
    value: &Value,
    args: &Args,
    mut options: yaml::EmitOptions,
) -> Result<Value> {
    let (decrypts, mut behavior) = (context.has(Behaviour::YamlDecryptsVaults), None);
    for (name, option) in args.keywords.iter() {
        match &**name == "vault_behavior" && decrypts {
            true => behavior = option.truthy()?.then(|| option.expect_str()).transpose()?,
            false => options.set(name, option)?,
        }
    }
    let emit = |keeps_vaults| yaml::emit_with_origins(value, &options, &Origins { context, keeps_vaults });
    match behavior {
        None | Some("decrypt") => emit(!decrypts),
        Some("keep_encrypted") => emit(true),
        Some("redact" | "fail") if emit(true)? == emit(false)? => emit(false),
        Some("fail") => Err(Error::new("the value holds a vault value, and `vault_behavior` is `fail`")),
        Some("redact") => Err(Error::unsupported("`vault_behavior='redact'` for a vault value")),
        Some(_) => Err(Error::new("`vault_behavior` must be decrypt, keep_encrypted, redact or fail")),
    }
    .map(Value::from)
}

fn to_nice_yaml(context: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let mut options = yaml::EmitOptions::nice();
    if let Some(indent) = args.positional.first() {
        options.set("indent", indent)?;
    }
    to_yaml(context, value, &args, options)
}
