//! What templates can call: filters, tests, methods and lookups. It reaches its caller only through [`Context`].

mod args;
mod bytes;
mod community;
mod crypt;
pub mod dates;
mod disk;
mod elements;
mod extended;
mod filters;
mod json_query;
pub mod lookups;
mod markup;
pub mod methods;
mod network;
mod numbers;
mod openshift;
pub mod operators;
mod options;
mod plugin_kind;
mod predicates;
mod random;
mod registry;
mod str_format;
mod strings;
mod utils;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use args::{Args, Slot};
pub use extended::{legacy_filter, openshift_filter};
pub use openshift::replaces_plugin;
pub use plugin_kind::{PluginKind, RUN_PLUGINS};
pub use registry::{absence, filter, missing_filter, missing_test, test};

use crate::input::ansible_version::Behaviour;
use crate::value::{Result, Value};

/// What a filter, test or lookup may ask of the evaluation that called it.
pub trait Context {
    /// Applies a filter by name, as `map` does, with the usual treatment of markers.
    fn apply_filter(&self, name: &str, input: &Value, args: Args) -> Result<Value>;
    /// Applies a test by name, as `select` does. The result is a boolean or a marker.
    fn apply_test(&self, name: &str, input: &Value, args: Args) -> Result<Value>;
    /// Jinja's `value[key]`: an item, else an attribute, else an undefined marker.
    fn item(&self, value: &Value, key: &Value) -> Result<Value>;
    /// Python's `getattr`: a bound method or attribute and never an item, else an undefined marker.
    fn attribute(&self, value: &Value, name: &str) -> Result<Value>;
    /// A variable of the host, or an undefined marker. A template's own locals are not seen.
    fn variable(&self, name: &str) -> Value;
    /// The values of the variables that this template has read so far.
    fn variables_read(&self) -> Vec<Value>;
    /// Those that start with `prefix`.
    fn variable_names(&self, prefix: &str) -> Vec<Arc<str>>;
    /// The hosts that match an inventory pattern.
    fn hosts_matching(&self, pattern: &str) -> Result<Vec<Arc<str>>>;
    /// Where relative paths are looked for: Ansible's `ansible_search_path`.
    fn search_path(&self) -> Vec<PathBuf>;
    /// Renders a file for the `template` lookup. `options` holds that lookup's syntax keywords.
    fn render_file(
        &self,
        path: &Path,
        variables: &crate::value::Map,
        options: &crate::value::Map,
    ) -> Result<Value>;
    /// The value of an expression without braces, with `variables` above the host's.
    fn evaluate(&self, expression: &str, variables: &crate::value::Map) -> Result<Value>;
    fn environment_variable(&self, name: &str) -> Option<String>;
    /// Says that the result may differ between calls, so hosts must not share it.
    fn mark_volatile(&self);
    /// Whether `--allow-unknown` is in force.
    fn allows_unknown(&self) -> bool;

    fn is_observed(&self) -> bool;
    /// Whether openshift-ansible's own filters exist.
    fn is_openshift(&self) -> bool;
    /// Whether a plugin answers to the name. `None` if Python was not asked.
    fn has_plugin(&self, kind: PluginKind, name: &str) -> Result<Option<bool>>;
    fn loader(&self) -> &crate::input::loader::Loader;
    fn config(&self) -> &crate::input::ansible_cfg::Config;

    fn has(&self, behaviour: Behaviour) -> bool {
        self.config().behaviours.has(behaviour)
    }
}

pub type Call = fn(&dyn Context, &Value, Args) -> Result<Value>;

/// A filter or a test.
#[derive(Clone, Copy)]
pub struct Function {
    pub call: Call,
    /// Otherwise a marker given as input or argument is the result, and `call` is not reached.
    pub accepts_markers: bool,
}

/// A lookup: its terms are the positional arguments. `wantlist` and `errors` are already taken out.
pub type Lookup = fn(&dyn Context, Args) -> Result<Vec<Value>>;
