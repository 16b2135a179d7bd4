//! The kinds of plugin through which a project adds to the library.

/// As Ansible spells it in `filter_plugins/` and `plugins/filter/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum PluginKind {
    Filter,
    Test,
    Lookup,
    Action,
    Vars,
}

impl PluginKind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// The help for a name that may be a plugin's.
pub const RUN_PLUGINS: &str =
    "if a plugin of the project or of a collection provides it, pass --plugins to run that Python";
