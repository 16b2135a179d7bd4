//! `translate_idps` of release 3.11: identity providers from the inventory, in the master's own form.

use super::{dig, map_items};
use crate::data::yaml;
use crate::jinja::library::options::is_yes;
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context};
use crate::value::{Error, Map, Result, Value};

pub const FILTERS: Table = &[
    ("mutate_htpass_provider", |_, input, args| args.none().and(map_items(input, move_htpasswd))),
    ("translate_idps", translate),
];

const HTPASSWD: &str = "/etc/origin/master/htpasswd";

/// Each kind with its required and its optional settings.
const KINDS: &[(&str, &str, &str)] = &[
    ("AllowAllPassword", "", ""),
    ("DenyAllPassword", "", ""),
    ("HTPasswdPassword", "file", ""),
    ("BasicAuthPassword", "url", "ca certFile keyFile"),
    ("KeystonePassword", "url domainName", "ca certFile keyFile"),
    ("LDAPPassword", "attributes url insecure", "ca bindDN bindPassword"),
    (
        "RequestHeader",
        "headers",
        "challengeURL loginURL clientCA clientCommonNames emailHeaders nameHeaders preferredUsernameHeaders",
    ),
    ("OpenID", "clientID clientSecret claims urls", "ca extraScopes extraAuthorizeParameters"),
    ("Google", "clientID clientSecret", "hostedDomain"),
    ("GitHub", "clientID clientSecret", "organizations teams ca hostname"),
];

fn translate(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [version] = args.require(["api_version"])?;
    if version.as_str() != Some("v1") {
        return Err(Error::new("the API version must be v1"));
    }
    let mut names = Vec::new();
    let providers =
        map_items(input, |given| provider(Map::clone(&*given.expect_dict()?.entries()?), &mut names))?;
    let options =
        yaml::EmitOptions { indent: Some(2), width: Some(i32::MAX.into()), ..yaml::EmitOptions::nice() };
    yaml::emit(&providers, &options).map(Value::from)
}

/// Takes a setting by its own name or in snake case.
fn take(settings: &mut Map, name: &str) -> Option<Value> {
    let mut snake = String::new();
    for (letter, before) in name.chars().zip(" ".chars().chain(name.chars())) {
        snake.extend((letter.is_uppercase() && before.is_lowercase()).then_some('_'));
        snake.push(letter.to_ascii_lowercase());
    }
    settings.shift_remove(name).or_else(|| settings.shift_remove(&*snake))
}

fn provider(mut given: Map, names: &mut Vec<Value>) -> Result<Value> {
    let lacks = |setting: &str| Error::new(format!("an identity provider has no '{setting}'"));
    let name = take(&mut given, "name").ok_or_else(|| lacks("name"))?;
    let kind = take(&mut given, "kind").ok_or_else(|| lacks("kind"))?;
    let method = take(&mut given, "mappingMethod").filter(|it| !it.is_none()).unwrap_or("claim".into());
    let login = take_flag(&mut given, "login")?;
    let challenge = take_flag(&mut given, "challenge")?;
    let short_kind = kind.expect_str()?.strip_suffix("IdentityProvider").unwrap_or_default();
    let fault = match method.expect_str()? {
        _ if names.contains(&name) => Some("is defined twice"),
        _ if challenge && matches!(short_kind, "Google" | "GitHub") => Some("cannot have challenge set"),
        "add" | "claim" | "generate" | "lookup" => None,
        _ => Some("has an unknown mapping method"),
    };
    if let Some(fault) = fault {
        return Err(Error::new(format!("the identity provider {name:?} {fault}")));
    }
    names.push(name.clone());
    let mut settings = Map::from_iter([("apiVersion".into(), "v1".into()), ("kind".into(), kind.clone())]);
    let Some((_, required, optional)) = KINDS.iter().find(|(each, ..)| *each == short_kind) else {
        return Err(Error::unsupported(format_args!("the kind of identity provider {kind:?}")));
    };
    impose(short_kind, &name.expose_text()?, &mut given)?;
    for setting in required.split_whitespace() {
        settings.insert(setting.into(), take(&mut given, setting).ok_or_else(|| lacks(setting))?);
    }
    settings.extend(optional.split_whitespace().filter_map(|it| Some((it.into(), take(&mut given, it)?))));
    if let Some(surplus) = given.keys().next() {
        return Err(Error::new(format!(
            "the identity provider {name:?} has the unknown setting {surplus:?}"
        )));
    }
    let flags = [("login", login.into()), ("challenge", challenge.into())];
    Ok(Value::dict(
        [("name", name), ("mappingMethod", method), ("provider", settings.into())].into_iter().chain(flags),
    ))
}

fn take_flag(given: &mut Map, name: &str) -> Result<bool> {
    take(given, name).map_or(Ok(false), |flag| flag.defined().map(is_yes))
}

/// The installer chooses where some files go, whatever the inventory says.
fn impose(kind: &str, name: &str, given: &mut Map) -> Result<()> {
    let authority = |purpose| Value::from(format!("/etc/origin/master/{name}_{purpose}_ca.crt"));
    let imposed = match kind {
        "HTPasswdPassword" => Some(("file", HTPASSWD.into())),
        "RequestHeader" => Some(("clientCA", authority("request_header"))),
        "OpenID" => Some(("ca", authority("openid"))),
        "LDAPPassword" => {
            let is_insecure = take_flag(given, "insecure")?;
            given.insert("insecure".into(), is_insecure.into());
            (!is_insecure).then(|| ("ca", authority("ldap")))
        }
        _ => None,
    };
    given.extend(imposed.map(|(setting, value)| (setting.into(), value)));
    for (group, setting) in
        [("attributes", "preferredUsername"), ("claims", "preferredUsername"), ("urls", "userInfo")]
    {
        if let Some(value) = given.get_mut(group) {
            let mut entries = Map::clone(&*value.expect_dict()?.entries()?);
            let renamed = take(&mut entries, setting);
            entries.extend(renamed.map(|it| (setting.into(), it)));
            *value = entries.into();
        }
    }
    Ok(())
}

fn move_htpasswd(entry: &Value) -> Result<Value> {
    let Some(provider) = dig(entry, ["provider"])? else { return Ok(entry.clone()) };
    if super::field(&provider, "kind")?.expect_str()? != "HTPasswdPasswordIdentityProvider" {
        return Ok(entry.clone());
    }
    let mut settings = Map::clone(&*provider.expect_dict()?.entries()?);
    settings.retain(|key, _| !matches!(key.as_str(), Some("filename" | "fileName" | "file_name")));
    settings.insert("file".into(), HTPASSWD.into());
    let mut entry = Map::clone(&*entry.expect_dict()?.entries()?);
    entry.insert("provider".into(), settings.into());
    Ok(entry.into())
}
