//! The `config` lookup, for the settings that noderender reads and a few common others.

use crate::data::merge::HashBehaviour;
use crate::input::ansible_cfg::{Config, Gathering};
use crate::jinja::library::disk::path_value;
use crate::jinja::library::options::{Options, is_yes, whole_number};
use crate::jinja::library::{Args, Context};
use crate::value::{Error, Result, Value};

pub fn config(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let (terms, options) = Options::read(args)?;
    if options.flag("show_origin", false)
        || options.get("plugin_type").or(options.get("plugin_name")).is_some()
    {
        return Err(Error::unsupported("lookup('config') with show_origin or a plugin"));
    }
    let config = context.config();
    let paths = |paths: &[std::path::PathBuf]| {
        Value::list(paths.iter().map(|it| path_value(&crate::input::files::absolute(it))))
    };
    let setting = |term: &Value| {
        Ok::<Value, Error>(match term.expect_str()? {
            "ALLOW_BROKEN_CONDITIONALS" => config.allow_broken_conditionals.into(),
            "ANY_ERRORS_FATAL" => config.any_errors_fatal.into(),
            "COLLECTIONS_PATHS" => paths(&config.collections_path),
            "DEFAULT_FORCE_HANDLERS" => config.force_handlers.into(),
            "DEFAULT_GATHERING" => match config.gathering {
                Gathering::Implicit => "implicit".into(),
                Gathering::Explicit => "explicit".into(),
                Gathering::Smart => "smart".into(),
            },
            "DEFAULT_HASH_BEHAVIOUR" if config.hash_behaviour == HashBehaviour::Merge => "merge".into(),
            "DEFAULT_HASH_BEHAVIOUR" => "replace".into(),
            "DEFAULT_PRIVATE_ROLE_VARS" => config.private_role_vars.into(),
            "DEFAULT_ROLES_PATH" => paths(&config.roles_path),
            "ERROR_ON_MISSING_HANDLER" => config.error_on_missing_handler.into(),
            "INJECT_FACTS_AS_VARS" => config.inject_facts_as_vars.into(),
            other => plain(config, other)?,
        })
    };
    let mut found = Vec::new();
    for term in &terms {
        match &*options.text("on_missing", "error")? {
            _ if may_be_setting(term.expect_str()?) => found.push(setting(term)?),
            "skip" | "warn" => {}
            _ => return Err(Error::new(format!("Ansible has no setting {term:?}"))),
        }
    }
    Ok(found)
}

/// By the first word of every setting that any release has.
fn may_be_setting(name: &str) -> bool {
    const FIRST_WORDS: &str = "ACTION AGNOSTIC ALLOW ANSIBLE ANY BECOME CACHE CALLBACKS COLLECTIONS COLOR CONFIG \
        CONNECTION COVERAGE DEFAULT DEPRECATION DEVEL DIFF DISPLAY DOC DOCSITE DUPLICATE EDITOR ENABLE ERROR FACTS \
        GALAXY HOST INJECT INTERPRETER INVALID INVENTORY JINJA2 LOCALHOST LOG MAX MODULE NETCONF NETWORK OLD PAGER \
        PARAMIKO PERSISTENT PLAYBOOK PLUGIN PYTHON RETRY RUN SHOW SSH STRING SYSTEM TAGS TARGET TASK TRANSFORM USE \
        VALIDATE VARIABLE VAULT VERBOSE WIN WORKER YAML";
    name.starts_with('_') || FIRST_WORDS.split(' ').any(|word| name.split('_').next() == Some(word))
}

/// A setting whose variable and key follow from its name.
fn plain(config: &Config, name: &str) -> Result<Value> {
    let (section, default): (_, Value) = match name {
        "DEFAULT_BECOME" => ("privilege_escalation", false.into()),
        "DEFAULT_BECOME_METHOD" => ("privilege_escalation", "sudo".into()),
        "DEFAULT_BECOME_USER" => ("privilege_escalation", "root".into()),
        "DEFAULT_FORKS" => ("defaults", 5.into()),
        "DEFAULT_REMOTE_USER" => ("defaults", Value::None),
        "DEFAULT_STDOUT_CALLBACK" => ("defaults", "default".into()),
        "DEFAULT_STRATEGY" => ("defaults", "linear".into()),
        "DEFAULT_TIMEOUT" => ("defaults", 10.into()),
        "DEFAULT_TRANSPORT" => ("defaults", "ssh".into()),
        "HOST_KEY_CHECKING" => ("defaults", true.into()),
        "RETRY_FILES_ENABLED" => ("defaults", false.into()),
        _ => return Err(Error::unsupported(format_args!("looking up the setting {name}"))),
    };
    let variable = name.trim_start_matches("DEFAULT_");
    Ok(match (config.setting(variable, section, &variable.to_lowercase()).map(Value::from), &default) {
        (Some(text), Value::Bool(_)) => is_yes(&text).into(),
        (Some(text), Value::Int(_)) => whole_number(&text)?.into(),
        (text, _) => text.unwrap_or(default),
    })
}
