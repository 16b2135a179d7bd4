//! The lookups that read variables, the inventory and the environment.

use crate::input::ansible_version::Behaviour;
use crate::jinja::library::operators::{Operator, binary};
use crate::jinja::library::options::Options;
use crate::jinja::library::{Args, Context, elements};
use crate::python::re::{Flags, Regex};
use crate::value::{Cause, Error, Map, Result, Value, check_depth};

/// The default may be undefined, to make an unset variable an error.
pub fn env(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let (terms, options) = Options::split(args);
    let value = |term: &Value| {
        let name =
            term.expect_str()?.split_whitespace().next().ok_or_else(|| Error::new("the name is empty"))?;
        Ok(context
            .environment_variable(name)
            .inspect(|text| context.loader().secrets().note_outside(text))
            .map(Value::from)
            .or(options.get("default").cloned())
            .unwrap_or("".into()))
    };
    terms.iter().map(value).collect()
}

pub fn vars(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let (terms, options) = Options::read(args)?;
    let value = |term: &Value| {
        let found = context.variable(term.expect_str()?);
        let goes_deep = context.has(Behaviour::VarsLookupDefaultsDeeply);
        let is_absent = matches!(&found, Value::Marker(error)
            if matches!(error.cause(), Cause::Undefined(missing) if goes_deep || missing.path == [term.clone()]));
        Ok(options.get("default").filter(|_| is_absent).cloned().unwrap_or(found))
    };
    terms.iter().map(value).collect()
}

pub fn varnames(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let mut found = Vec::new();
    for term in Options::read(args)?.0 {
        found.extend(names_matching(context, term.expect_str()?)?);
    }
    Ok(found)
}

fn names_matching(context: &dyn Context, pattern: &str) -> Result<Vec<Value>> {
    let names = context.variable_names(fixed_start(pattern)).into_iter();
    let pattern = Regex::compile(pattern, Flags::default())?;
    names.filter_map(|name| pattern.is_match(&name).map(|is| is.then(|| name.into())).transpose()).collect()
}

/// How every name that matches must start. A large project asks this of ten thousand names, hundreds of times.
fn fixed_start(pattern: &str) -> &str {
    let Some(rest) = pattern.strip_prefix('^').filter(|_| !pattern.contains("(?")) else { return "" };
    let (word, rest) =
        rest.split_at(rest.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(rest.len()));
    let is_one_group = |text: &str| {
        text.strip_prefix('(')
            .and_then(|it| it.split_once(')'))
            .is_some_and(|(_, after)| !after.contains('|'))
    };
    match rest.chars().next() {
        _ if rest.contains('|') && !is_one_group(rest) => "",
        Some('*' | '?' | '{') => &word[..word.len().saturating_sub(1)],
        _ => word,
    }
}

/// A pattern that is in error matches nothing.
pub fn inventory_hostnames(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let mut patterns = Vec::new();
    for term in super::loops::items(context, args)? {
        let term = term.expose_text()?;
        // Joined with commas, a colon would no longer separate.
        let is_list = !term.contains([',', '[']) && term.parse::<std::net::Ipv6Addr>().is_err();
        patterns.push(if is_list { term.replace(':', ",") } else { term.to_string() });
    }
    match context.hosts_matching(&patterns.join(",")) {
        _ if patterns.is_empty() => Ok(Vec::new()),
        Err(error) if matches!(error.cause(), Cause::Failed) => Ok(Vec::new()),
        hosts => Ok(hosts?.into_iter().map(Value::from).collect()),
    }
}

/// Joins the lists, or merges the dicts, of the variables whose names match, in name order.
pub fn merge_variables(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let (terms, options) = Options::read(args)?;
    let hosts = match options.list("groups")?.filter(|groups| !groups.is_empty()) {
        Some(groups) => Some(variables_of_hosts_in(context, &groups)?),
        None => None,
    };
    let may_override = &*options.text("override", "error")? != "error";
    let merged = |term: &Value| {
        let term = term.expect_str()?;
        let pattern = match &*options.text("pattern_type", "regex")? {
            "prefix" => format!("^{}", crate::python::re::escape(term)),
            "suffix" => format!("{}$", crate::python::re::escape(term)),
            "regex" => term.into(),
            other => return Err(Error::new(format!("unknown pattern_type '{other}'"))),
        };
        let mut merged = options.get("initial_value").cloned();
        for (name, value) in matching_variables(context, hosts.as_deref(), &pattern)? {
            merged = Some(match (merged, value) {
                (None, first @ (Value::List(_) | Value::Dict(_))) => first,
                (Some(under @ Value::List(_)), over @ Value::List(_))
                | (Some(under @ Value::Dict(_)), over @ Value::Dict(_)) => {
                    merge(&under, &over, may_override, 0)?
                }
                (_, other) => {
                    return Err(other.mismatch(&format!("a list or dict like the others in {name:?}")));
                }
            });
        }
        Ok(merged.into())
    };
    terms.iter().map(merged).collect()
}

/// The entries of `hostvars` whose hosts are in one of the groups.
fn variables_of_hosts_in(context: &dyn Context, groups: &[Value]) -> Result<Vec<Value>> {
    let mut chosen = Vec::new();
    for variables in context.variable("hostvars").expect_dict()?.entries()?.values() {
        let own = context.item(variables, &"group_names".into())?.iterate()?;
        if groups.iter().any(|group| group.as_str() == Some("all") || own.contains(group)) {
            chosen.push(variables.clone());
        }
    }
    Ok(chosen)
}

/// Host by host if there are `hosts`, and by name within each.
fn matching_variables(
    context: &dyn Context,
    hosts: Option<&[Value]>,
    pattern: &str,
) -> Result<Vec<(Value, Value)>> {
    let sorted = |names: &[Value]| elements::sorted_by(names, false, |name| Ok(name.clone()));
    let Some(hosts) = hosts else {
        let own = |name: Value| Ok((name.clone(), context.variable(name.expect_str()?)));
        return sorted(&names_matching(context, pattern)?)?.into_iter().map(own).collect();
    };
    let (pattern, mut found) = (Regex::compile(pattern, Flags::default())?, Vec::new());
    for variables in hosts {
        for name in sorted(&variables.iterate()?)? {
            if pattern.is_match(name.expect_str()?)? {
                found.push((name.clone(), context.item(variables, &name)?));
            }
        }
    }
    Ok(found)
}

fn merge(under: &Value, over: &Value, may_override: bool, depth: usize) -> Result<Value> {
    check_depth(depth)?;
    match over {
        Value::List(_) => binary(Operator::Add, under, over),
        Value::Dict(over) => {
            let mut merged = Map::clone(&*under.expect_dict()?.entries()?);
            for (key, value) in elements::entries(over)?.iter() {
                let value = merged
                    .get(key)
                    .map_or(Ok(value.clone()), |old| merge(old, value, may_override, depth + 1))?;
                merged.insert(key.clone(), value);
            }
            Ok(merged.into())
        }
        _ if may_override || under.equals(over)? => Ok(over.clone()),
        _ => Err(Error::new("two variables give different values for one key")),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_every_match_starts_with_is_fixed() {
        for (pattern, start) in
            [("^ab_.+", "ab_"), ("^ab?", "a"), ("^a(b|c)$", "a"), ("^a(b)|c", ""), ("^a|b", ""), ("ab", "")]
        {
            assert_eq!(super::fixed_start(pattern), start);
        }
    }
}
