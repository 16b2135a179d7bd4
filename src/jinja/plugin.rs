//! What templates need of a project's own filters, tests and lookups. The `plugins` module provides it.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

use super::library::{Args, Context};
pub use super::library::{PluginKind, RUN_PLUGINS};
use super::{Form, Resolver, Syntax};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::Span;
use crate::input::loader::Loader;
use crate::value::{Error, Map, Result, Value};

/// Who answers to a name.
#[derive(Clone)]
pub enum Provider {
    /// Our own function of that name, if there is one.
    Native,
    /// A collection redirects it to this name.
    Renamed(Arc<str>),
    Python,
    /// Python has none either. The notes name the files that it could not load.
    Nobody(Arc<[String]>),
}

impl Provider {
    /// `None` if Python was not asked.
    pub fn exists(&self) -> Option<bool> {
        (!matches!(self, Self::Native)).then_some(!matches!(self, Self::Nobody(_)))
    }

    /// Adds to the error for a missing name what is known of the search for it.
    pub fn explain(&self, missing: Error) -> Error {
        let Self::Nobody(notes) = self else { return missing };
        missing.amend(|mut it| {
            it.help.retain(|help| help != RUN_PLUGINS);
            it.notes.push("Ansible's plugin loader does not find it either".into());
            it.notes.extend(notes.iter().cloned());
            it
        })
    }
}

pub trait PluginSource: Send + Sync {
    /// `is_native` says that we have a function of that name, which a plugin may still replace.
    fn provider(&self, kind: PluginKind, name: &str, is_native: bool, loader: &Loader) -> Result<Provider>;
    /// A filter's or test's input is its first argument.
    fn call(&self, kind: PluginKind, name: &str, args: Args, host: PluginCaller) -> Result<Value>;
}

/// The evaluation that called a plugin, and answers its questions.
#[derive(Clone, Copy)]
pub struct PluginCaller<'a> {
    pub resolver: &'a dyn Resolver,
    pub context: &'a dyn Context,
}

/// Text that a plugin wants templated.
pub struct PluginText {
    pub text: Arc<str>,
    pub origin: Span,
    pub form: Form,
    pub syntax: Syntax,
    /// They beat the host's.
    pub variables: Map,
    pub sees_host: bool,
    /// Where `{% include %}` looks. Empty for the usual place.
    pub include_path: Vec<PathBuf>,
}

thread_local! {
    static UNPLACED: RefCell<Vec<Diagnostic>> = const { RefCell::new(Vec::new()) };
}

/// A warning about the plugin that is returning. Only its caller knows where the call is written.
pub fn warn_at_call(warning: Diagnostic) {
    UNPLACED.with_borrow_mut(|warnings| warnings.push(warning));
}

/// Reports the warnings of [`warn_at_call`].
pub fn place_warnings(loader: &Loader, call: impl Fn() -> Span) {
    UNPLACED.take().into_iter().for_each(|warning| loader.warn(warning.at(&call())));
}

/// Gives `call` what a plugin needs to ask `resolver` its questions.
pub fn with_caller<T>(resolver: &dyn Resolver, call: impl FnOnce(PluginCaller) -> T) -> T {
    call(PluginCaller { resolver, context: &super::interpreter::Caller(resolver) })
}
