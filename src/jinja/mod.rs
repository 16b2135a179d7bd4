//! Jinja as Ansible runs it: minijinja's parser and our own interpreter, with Python's values and our own undefined.

mod draft;
mod engine;
mod finish;
mod interpreter;
mod joining;
pub mod library;
pub mod observer;
mod parse;
pub mod plugin;
mod syntax;
pub mod tree;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use engine::{Engine, Templates, locate};
pub use finish::{Finish, finish};
pub use interpreter::lookup_terms;
pub use joining::{Joining, OMIT_TEXT, refuse_omit_in};
pub use syntax::Syntax;
pub use tree::Form;

use self::library::Function;
use crate::diagnostic::source::Span;
use crate::input::ansible_cfg::Config;
use crate::input::ansible_version::{Behaviour, Behaviours};
use crate::input::loader::Loader;
use crate::value::{Error, Map, Result, Value};

/// What a template may ask of the host that it is rendered for.
pub trait Resolver: Send + Sync {
    fn engine(&self) -> &Engine;
    fn loader(&self) -> &Loader;
    fn config(&self) -> &Config;
    fn plugins(&self) -> &dyn plugin::PluginSource;
    /// How a template of this form makes its value here.
    fn joining(&self, form: Form, syntax: &Syntax) -> Joining;
    /// Python's name for the class of this text, which tells where it came from before 2.19.
    fn class_of_text(&self, text: &str) -> &'static str;
    /// `None` if nothing defines it. A variable that cannot be evaluated is a marker.
    fn variable(&self, name: &Arc<str>) -> Option<Value>;
    /// `inventory_hostname`, if it is plain text. Unlike [`Resolver::variable`], it is not noted as read.
    fn own_name(&self) -> Option<Arc<str>>;
    /// The values of those that the template being rendered has read so far.
    fn variables_read(&self) -> Vec<Value>;
    /// Those that start with `prefix`.
    fn variable_names(&self, prefix: &str) -> Vec<Arc<str>>;
    fn hosts_matching(&self, pattern: &str) -> Result<Vec<Arc<str>>>;
    fn search_path(&self) -> Vec<PathBuf>;
    /// Where `{% include %}` looks.
    fn include_path(&self) -> Vec<PathBuf>;
    /// For the `template` lookup.
    fn render_file(&self, path: &Path, variables: &Map, syntax: &Syntax) -> Result<Value>;
    /// An expression without braces, with `variables` above the host's.
    fn evaluate(&self, expression: &str, variables: &Map) -> Result<Value>;
    fn render_for_plugin(&self, text: &plugin::PluginText) -> Result<Value>;
    fn environment_variable(&self, name: &str) -> Option<String>;
    /// Nothing that is being evaluated now may be shared with another host.
    fn mark_volatile(&self);
    /// What another host got from the same piece of template, if it read the same inputs.
    fn recall(&self, piece: Piece, locals: &[Value]) -> Result<Value, Mark>;
    /// Offers what was computed since [`Resolver::recall`] gave `mark`.
    fn remember(&self, piece: Piece, locals: &[Value], mark: Mark, value: &Value);
    /// A string such as "false" was taken as true.
    fn note_false_string(&self, text: &Arc<str>, span: Span);
}

/// Identifies a piece of template for as long as the run lasts.
pub type Piece = [usize; 3];

/// A resolver's bookmark in its record of reads.
#[derive(Clone, Copy)]
pub struct Mark {
    pub reads: usize,
    pub floor: usize,
    pub cycles: usize,
    pub has_room: bool,
}

/// Which Jinja is spoken.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dialect {
    pub behaviours: Behaviours,
    pub openshift: bool,
    pub do_tag: bool,
    pub loop_controls: bool,
    /// A call that we cannot make gives an unknown value, and the template goes on.
    pub allow_unknown: bool,
    /// A name that we lack may be a plugin's.
    pub plugins: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Filter,
    Test,
}

impl Role {
    fn name(self) -> &'static str {
        match self {
            Self::Filter => "filter",
            Self::Test => "test",
        }
    }

    fn missing(self, name: &str, dialect: Dialect) -> Error {
        if let Some(reason) = library::absence(name, dialect.behaviours) {
            let (role, version) = (self.name(), dialect.behaviours.version);
            return Error::new(format!("ansible-core {version} has no {role} '{name}'")).help(reason);
        }
        match self {
            Self::Filter => library::missing_filter(name),
            Self::Test => library::missing_test(name),
        }
    }
}

impl Dialect {
    fn function(self, role: Role, name: &str) -> Option<Function> {
        if library::absence(name, self.behaviours).is_some() {
            return None;
        }
        if role == Role::Test {
            return library::test(name);
        }
        library::filter(name)
            .or_else(|| self.openshift.then(|| library::openshift_filter(name))?)
            .or_else(|| self.has(Behaviour::ShortAddressFilters).then(|| library::legacy_filter(name))?)
            .or_else(|| self.has(Behaviour::TestsAsFilters).then(|| library::test(name))?)
    }

    fn has(self, behaviour: Behaviour) -> bool {
        self.behaviours.has(behaviour)
    }
}

/// Text that its author probably meant as false, though any text is true.
pub fn looks_false(text: &str) -> bool {
    text.len() <= 5 && ["false", "no", "off", "0"].iter().any(|word| word.eq_ignore_ascii_case(text))
}
