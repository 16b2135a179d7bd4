//! `become` and its family, resolved as Ansible does: a variable beats the keyword, and that the settings.

use std::cell::Cell;
use std::sync::Arc;

use crate::run::plan::step::TaskStep;
use crate::value::Value;
use crate::vars::Scope;

/// A value that is unknown or faulty stands as a marker.
#[derive(Clone)]
pub struct Privileges {
    /// A boolean, if it is known and valid.
    pub becomes: Value,
    /// Whether anything says so. If not, `ansible-playbook --become` would.
    pub is_stated: bool,
    /// These are `None` where they have their default, such as root, and where `become` is stated to be off.
    pub user: Option<Value>,
    pub method: Option<Value>,
    pub flags: Option<Value>,
    pub exe: Option<Value>,
    /// No template went into them.
    is_constant: bool,
}

impl Privileges {
    /// Whether they are the same for a loop's next item, which brings these variables.
    pub fn hold_with<'a>(&self, mut variables: impl Iterator<Item = &'a Arc<str>>) -> bool {
        self.is_constant && !variables.any(|name| name.starts_with("ansible_become"))
    }

    pub fn of(step: &TaskStep, scope: &Scope) -> Self {
        let config = &scope.var_store().settings().config;
        let is_constant = Cell::new(true);
        let given = |variable: &'static str| {
            let keyword = || step.keywords.connection_keyword(&variable["ansible_".len()..]);
            let node = scope.definition(variable).or_else(keyword)?;
            is_constant.set(is_constant.get() && node.constant().is_some());
            let value = scope.expand_leniently(&node).unwrap_or_else(Value::from);
            Some(value).filter(|it| !matches!(it, Value::Omit | Value::None))
        };
        let stated = given("ansible_become").or(config.becomes.then_some(true.into()));
        let stated = stated.map(|it| it.as_ansible_boolean().map_or(it, Value::from));
        let is_off = matches!(stated, Some(Value::Bool(false)));
        let detail = |variable, setting: &Option<String>, defaults: &[&str]| {
            let value =
                (!is_off).then(|| given(variable).or_else(|| setting.as_deref().map(Value::from)))??;
            value.as_str().is_none_or(|text| !text.is_empty() && !defaults.contains(&text)).then_some(value)
        };
        Self {
            user: detail("ansible_become_user", &config.become_user, &["root"]),
            method: detail("ansible_become_method", &config.become_method, &["sudo", "ansible.builtin.sudo"]),
            flags: detail("ansible_become_flags", &config.become_flags, &[]),
            exe: detail("ansible_become_exe", &config.become_exe, &[]),
            is_stated: stated.is_some(),
            becomes: stated.unwrap_or(false.into()),
            is_constant: is_constant.get(),
        }
    }
}
