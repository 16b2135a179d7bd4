//! The settings that could change a file or a variable, and that we do not honour.

use super::settings::Settings;
use crate::input::ansible_version::{Behaviour, Behaviours};
use crate::value::{Result, boolean_word};

const PRECEDENCE: &str = "all_inventory groups_inventory all_plugins_inventory all_plugins_play \
                          groups_plugins_inventory groups_plugins_play";
const STRING_FILTERS: [&str; 7] =
    ["string", "to_json", "to_nice_json", "to_yaml", "to_nice_yaml", "ppretty", "json"];

pub fn refuse_what_we_cannot_honour(settings: &Settings, behaviours: Behaviours) -> Result<()> {
    settings.refuse_unless(("PRECEDENCE", "defaults.precedence"), |it| it.join(" ") == PRECEDENCE)?;
    settings.refuse_unless(("NULL_REPRESENTATION", "defaults.null_representation"), |_| false)?;
    settings.refuse_unless(("VARS_ENABLED", "defaults.vars_plugins_enabled"), |it| {
        it.iter().any(|name| is_host_group_vars(name))
    })?;
    // Later releases ignore these two.
    if behaviours.has(Behaviour::TextResults) {
        settings.refuse_unless(("", "defaults.allow_unsafe_lookups"), |it| {
            !it.iter().any(|word| boolean_word(word) == Some(true))
        })?;
        settings.refuse_unless(("STRING_TYPE_FILTERS", "jinja2.dont_type_filters"), |it| {
            it.len() == STRING_FILTERS.len()
                && STRING_FILTERS.iter().all(|name| it.iter().any(|it| it == name))
        })?;
    }
    Ok(())
}

pub fn is_host_group_vars(name: &str) -> bool {
    name.trim_start_matches("ansible.builtin.") == "host_group_vars"
}
