//! A step of a journal as the role's `steps.py` reads it.
//!
//! It names a file or an edit by its place in the manifest, and holds only what a later task replaces.

use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::hostfs::edit::is_default;
use crate::hostfs::store::Content;
use crate::hostfs::tree::journal::{Action, Manner, Step};
use crate::hostfs::tree::{Kind, Tree};
use crate::secrets::signs;
use crate::value::Result;

#[derive(Clone, Copy, Default, Serialize)]
pub struct PlannedStep<'a> {
    #[serde(rename = "do")]
    pub verb: &'static str,
    pub path: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit: Option<usize>,
    /// An edit that the manifest lacks.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "as_json")]
    pub passing_edit: Option<&'a Content>,
    /// What a write puts there, if the path does not end so.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "as_latin_1")]
    pub passing_content: Option<&'a Content>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub like: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub now: &'a [&'static str],
    #[serde(skip_serializing_if = "is_default")]
    pub force: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub needs_target: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub of_replace: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub as_file: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub follow: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub secret: bool,
    /// What its `validate` command prints must not be shown.
    #[serde(skip_serializing_if = "is_default")]
    pub secret_check: bool,
    #[serde(skip_serializing_if = "<[_]>::is_empty", serialize_with = "as_object")]
    pub set: &'a [(&'static str, Arc<str>)],
    #[serde(flatten)]
    pub manner: Option<&'a Manner>,
}

impl<'a> PlannedStep<'a> {
    /// With no `tree`, it holds every content and edit. `secret` says that the path ends with a secret in it.
    pub fn new(step: &'a Step, tree: Option<&Tree>, secret: bool) -> Result<Self> {
        let (entry, manner) = (tree.and_then(|it| it.entries().get(&step.path)), step.manner.as_deref());
        let plain = Self { path: &step.path, set: &step.set, manner, ..Self::default() };
        let secret_check = manner.is_some_and(|it| {
            it.validate_is_secret
                || it.validate.iter().any(|it| signs::url_passwords(it.as_bytes()).is_some())
        });
        let writing = |verb, passing: Option<&Content>| {
            let is_secret = |it: &Content| it.mark().is_some() || !matches!(it.url_passwords(), Ok(None));
            let secret = secret || manner.is_some_and(|it| it.no_log) || passing.is_some_and(is_secret);
            Self { verb, secret, secret_check, follow: manner.is_some_and(|it| it.follow), ..plain }
        };
        let write = |content: &'a Content| {
            let last = entry.filter(|it| it.kind == Kind::File).and_then(|it| it.content.as_ref());
            let is_last = last.map_or(Ok(false), |it| it.same_bytes(content));
            let passing_content = is_last.map(|is_last| (!is_last).then_some(content));
            passing_content
                .map(|passing_content| Self { passing_content, ..writing("write", passing_content) })
        };
        Ok(match &step.action {
            Action::Write { content, force, name } => {
                Self { force: *force, name: name.as_deref(), ..write(content)? }
            }
            Action::WriteLike { content, other } => {
                Self { force: true, follow: false, like: Some(other), ..write(content)? }
            }
            Action::HardLink { source, force } => {
                Self { verb: "hard-link", force: *force, like: Some(source), secret, ..plain }
            }
            Action::Edit { record, kept } => {
                let listed = |index: &usize| entry.and_then(|it| it.edits.get(*index));
                let edit = kept.filter(|at| listed(at).is_some_and(|it| it.identity() == record.identity()));
                let passing_edit = edit.is_none().then_some(record);
                Self { edit, passing_edit, ..writing("edit", passing_edit) }
            }
            Action::Touch => Self { verb: "touch", ..plain },
            Action::Times(now) => Self { verb: "times", now, ..plain },
            Action::Require { follow, as_file } => {
                Self { verb: "require", follow: *follow, as_file: *as_file, ..plain }
            }
            Action::Attributes { follow, of_replace } => {
                Self { verb: "attributes", follow: *follow, of_replace: *of_replace, ..plain }
            }
            Action::Directory { follow } => Self { verb: "directory", follow: *follow, ..plain },
            Action::Recurse { follow } => Self { verb: "recurse", follow: *follow, ..plain },
            Action::Link { target, force } => {
                Self { verb: "link", target: Some(target), force: *force, needs_target: !force, ..plain }
            }
            Action::Remove => Self { verb: "remove", ..plain },
            Action::Unrepeatable(reason) => return Err(crate::value::Error::new(format!("a task {reason}"))),
        })
    }

    /// Whether it holds text that may be secret.
    pub fn is_private(&self) -> bool {
        self.passing_edit.or(self.passing_content).is_some()
            || self.manner.is_some_and(|it| it.validate.is_some())
    }
}

fn bytes_for<S: Serializer>(content: Option<&Content>) -> Result<Vec<u8>, S::Error> {
    let bytes = content.map(Content::bytes).transpose();
    let bytes = bytes.map_err(|error| serde::ser::Error::custom(&error.diagnostic().message))?;
    Ok(bytes.map(|it| it.to_vec()).unwrap_or_default())
}

fn as_json<S: Serializer>(json: &Option<&Content>, serializer: S) -> Result<S::Ok, S::Error> {
    serde_json::from_slice::<serde_json::Value>(&bytes_for::<S>(*json)?)
        .map_err(serde::ser::Error::custom)?
        .serialize(serializer)
}

fn as_latin_1<S: Serializer>(content: &Option<&Content>, serializer: S) -> Result<S::Ok, S::Error> {
    bytes_for::<S>(*content)?.into_iter().map(char::from).collect::<String>().serialize(serializer)
}

fn as_object<S: Serializer>(pairs: &&[(&'static str, Arc<str>)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}
