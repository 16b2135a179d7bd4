//! Roles as a play uses them: with parameters, dependencies and an identity.

use std::sync::Arc;

use crate::data::node::Vars;
use crate::diagnostic::source::Span;
use crate::playbook::{EntryPoints, Keywords, Role};
use crate::run::convert::boolean;
use crate::value::{Error, Map, Result, Value};

pub struct RoleUse {
    /// Equal for the uses that Ansible takes for one and the same.
    pub identity: usize,
    pub name: Arc<str>,
    pub collection: Option<Arc<str>>,
    pub role: Arc<Role>,
    pub keywords: Keywords,
    pub parameters: Vars,
    pub dependencies: Vec<Arc<RoleUse>>,
    /// Its defaults over those of its dependencies.
    pub defaults: Vars,
    /// Its `vars` over those of its dependencies.
    pub exports: Vars,
    /// Whether the `vars` where it is named beat its own.
    pub entry_vars_win: bool,
    pub allow_duplicates: bool,
    /// By `include_role` or `import_role`.
    pub included: bool,
    pub validate: bool,
    pub span: Span,
}

impl RoleUse {
    pub fn qualified_name(&self) -> Arc<str> {
        self.collection.as_ref().map_or_else(|| self.name.clone(), |it| format!("{it}.{}", self.name).into())
    }

    /// Where the short names of roles are looked for, from inside this one.
    pub fn collections(&self) -> Vec<Arc<str>> {
        self.collection.iter().chain(&self.role.collections).cloned().collect()
    }
}

/// The arguments of `include_role` and `import_role`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RoleRequest {
    pub name: Arc<str>,
    pub from: EntryPoints,
    pub public: Option<bool>,
    pub allow_duplicates: bool,
    pub validate: bool,
}

impl RoleRequest {
    pub const ARGUMENTS: &[&str] = &[
        "name",
        "role",
        "tasks_from",
        "vars_from",
        "defaults_from",
        "handlers_from",
        "apply",
        "public",
        "allow_duplicates",
        "rolespec_validate",
    ];

    pub fn new(args: &Map) -> Result<Self> {
        let text = |name: &str| args.get(name).map(Value::expose_text).transpose();
        let flag = |name: &str| args.get(name).map(boolean).transpose();
        Ok(Self {
            name: text("name")?
                .or(text("role")?)
                .ok_or_else(|| Error::new("the role's `name` is missing"))?,
            from: EntryPoints {
                tasks: text("tasks_from")?,
                handlers: text("handlers_from")?,
                vars: text("vars_from")?,
                defaults: text("defaults_from")?,
            },
            public: flag("public")?,
            allow_duplicates: flag("allow_duplicates")?.unwrap_or(true),
            validate: flag("rolespec_validate")?.unwrap_or(true),
        })
    }
}
