//! Lookups by name.

mod contents;
mod dependent;
mod loops;
mod password;
mod search;
mod sequence;
mod settings;
mod tables;
mod variables;

pub use search::{find_file, find_unchanged, places};

use super::options::{Options, volatile};
use super::registry::short;
use super::{Args, Lookup, elements, openshift};
use crate::data::keyvalue;
use crate::diagnostic::source::SourceFile;
use crate::value::{Result, Value};

/// By short or qualified name.
pub fn lookup(name: &str) -> Option<Lookup> {
    if let Some(name) = name.strip_prefix("ansible.utils.") {
        return super::utils::lookup(name);
    }
    match name.strip_prefix("community.general.") {
        Some(name) => redirected(name).or_else(|| community(name)),
        None => builtin(short(name)).or_else(|| redirected(short(name))).or_else(|| openshift::lookup(name)),
    }
}

/// Whether ansible-core itself has it.
pub fn is_builtin(name: &str) -> bool {
    builtin(name).is_some()
}

fn builtin(name: &str) -> Option<Lookup> {
    Some(match name {
        "config" => settings::config,
        "csvfile" => tables::csvfile,
        "dict" => loops::dict,
        "env" => variables::env,
        "file" => contents::file,
        "fileglob" => search::fileglob,
        "first_found" => search::first_found,
        "indexed_items" => loops::indexed_items,
        "ini" => tables::ini,
        "inventory_hostnames" => variables::inventory_hostnames,
        "items" => loops::items,
        "lines" => |_, args| live("lines", args),
        "list" => loops::list,
        "nested" => loops::nested,
        "password" => password::password,
        "pipe" => |_, args| live("pipe", args),
        "random_choice" => loops::random_choice,
        "sequence" => sequence::sequence,
        "subelements" => loops::subelements,
        "template" => contents::template,
        "together" => loops::together,
        "unvault" => contents::unvault,
        "url" => |_, args| live("url", args),
        "varnames" => variables::varnames,
        "vars" => variables::vars,
        _ => return None,
    })
}

/// The lookups of `community.general` that Ansible also finds by their short names.
fn redirected(name: &str) -> Option<Lookup> {
    Some(match name {
        "cartesian" => loops::cartesian,
        "dig" => |_, args| live("dig", args),
        "dnstxt" => |_, args| live("dnstxt", args),
        "filetree" => search::filetree,
        "flattened" => loops::flattened,
        _ => return None,
    })
}

fn community(name: &str) -> Option<Lookup> {
    Some(match name {
        "dependent" => dependent::dependent,
        "merge_variables" => variables::merge_variables,
        "random_pet" => |_, args| live("random_pet", args),
        "random_string" => |_, args| live("random_string", args),
        "random_words" => |_, args| live("random_words", args),
        _ => return None,
    })
}

/// A lookup that needs a program, the network or chance.
fn live(name: &str, args: Args) -> Result<Vec<Value>> {
    args.values().try_for_each(|value| elements::movable(value).map(drop))?;
    Err(volatile(format!("lookup('{name}')")))
}

/// Moves the `name=value` words of a term into `options`, and gives what is left of it.
fn inline_options(term: &str, known: &[&str], options: &mut Options) -> Result<Option<String>> {
    let parsed = keyvalue::parse(term, &SourceFile::new("<lookup>", term).whole(), false)?;
    for (name, value) in &parsed.named {
        options.set_known(name, value.unexpanded(), known)?;
    }
    Ok(parsed.raw.and_then(|raw| raw.as_str().map(Into::into)))
}
