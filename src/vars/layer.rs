//! The levels of precedence, and the variables at one of them.

use std::sync::Arc;

use crate::data::node::Vars;

/// Lowest first. The inventory's own levels lie between `RoleDefaults` and `Facts`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Level {
    RoleDefaults,
    Facts,
    PlayVars,
    VarsFiles,
    RoleVars,
    BlockVars,
    TaskVars,
    IncludeVars,
    SetFact,
    RoleParams,
    IncludeParams,
    Extra,
    Magic,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::RoleDefaults => "role defaults",
            Self::Facts => "facts",
            Self::PlayVars => "play vars",
            Self::VarsFiles => "play vars_files",
            Self::RoleVars => "role vars",
            Self::BlockVars => "block vars",
            Self::TaskVars => "task vars",
            Self::IncludeVars => "include_vars",
            Self::SetFact => "set_fact or register",
            Self::RoleParams => "role parameters",
            Self::IncludeParams => "include parameters",
            Self::Extra => "extra vars",
            Self::Magic => "special variables",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Layer {
    pub level: Level,
    pub vars: Vars,
}

impl Layer {
    pub fn new(level: Level, vars: Vars) -> Arc<Self> {
        Arc::new(Self { level, vars })
    }
}
