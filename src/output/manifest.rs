//! `manifest.json` and `.edits/edits.json`, format 1. Later versions must go on reading them.
//!
//! Both are written with one line for each path or edit, so that they diff well, and are read one
//! host or edit at a time, so that a `--limit` run copies the others without decoding them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::item::{HostFiles, KeptEdit, Plan};
use super::refusal::refusal;
use crate::value::{Error, Result};

pub const MANIFEST: &str = "manifest.json";
pub const EDITS_DIR: &str = ".edits";
pub const EDITS_FILE: &str = "edits.json";

const FORMAT: u32 = 1;
/// That of a golden tree, which has a layout of its own.
pub const GOLDEN_FORMAT: u32 = 3;
const GENERATOR: &str = "noderender";
const HOST_END: &[u8] = b"\n}}";

/// The members of a JSON object, each as its own JSON text.
pub type Members<'a> = BTreeMap<Cow<'a, str>, Cow<'a, [u8]>>;

pub struct Manifest<'a> {
    pub redacted: bool,
    pub hosts: Members<'a>,
}

/// What the manifest says of a host before its paths. Decoding those of every host would slow `--limit` down.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Heading {
    /// Release 0.1.0 wrote none.
    pub project: Option<String>,
    pub plan: Option<Plan>,
    pub assumed: Option<String>,
    pub portable: bool,
    /// See [`HostFiles::has_secret_files`]. Release 0.2.0 did not say.
    pub secrets: Option<bool>,
}

#[derive(Deserialize)]
struct Header {
    format: u32,
    generator: String,
}

#[derive(Deserialize)]
struct Body<'a> {
    #[serde(default)]
    redacted: bool,
    #[serde(borrow)]
    hosts: BTreeMap<String, &'a RawValue>,
}

/// Whether we wrote it. One that starts as ours does counts even if it is damaged further on.
pub fn is_ours(json: &[u8], dir: &Path) -> Result<bool> {
    if [FORMAT, GOLDEN_FORMAT].iter().any(|format| json.starts_with(opening(*format).as_bytes())) {
        return Ok(true);
    }
    match serde_json::from_slice(json) {
        Ok(Header { format, generator })
            if generator == GENERATOR && ![FORMAT, GOLDEN_FORMAT].contains(&format) =>
        {
            let path = dir.join(MANIFEST);
            Err(refusal(format!(
                "{} has format {format}, and this version reads {FORMAT} and {GOLDEN_FORMAT}",
                path.display()
            ))
            .help("upgrade noderender"))
        }
        header => Ok(header.is_ok_and(|header| header.generator == GENERATOR)),
    }
}

/// For a manifest that is ours.
pub fn is_golden(json: &[u8]) -> bool {
    json.starts_with(opening(GOLDEN_FORMAT).as_bytes())
        || !json.starts_with(opening(FORMAT).as_bytes())
            && serde_json::from_slice(json).is_ok_and(|it: Header| it.format == GOLDEN_FORMAT)
}

impl<'a> Manifest<'a> {
    pub fn parse(json: &'a [u8], dir: &Path) -> Result<Self> {
        if let Some(manifest) = Self::split(json) {
            return Ok(manifest);
        }
        let Body { redacted, hosts } = serde_json::from_slice(json).map_err(damaged(dir, MANIFEST))?;
        Ok(Self { redacted, hosts: members(hosts) })
    }

    /// Finds the hosts by their line breaks alone, if the text is laid out as we write it.
    /// Scanning all its JSON would be much of a `--limit` run on a large fleet.
    fn split(json: &'a [u8]) -> Option<Self> {
        let body = |redacted| Some((redacted, json.strip_prefix(head(redacted).as_bytes())?));
        let (redacted, body) = body(false).or_else(|| body(true))?;
        let mut rest = body.strip_prefix(b"{\n")?.strip_suffix(b"\n}\n}\n")?;
        let (mut hosts, host_end) = (Vec::new(), memchr::memmem::Finder::new(HOST_END));
        loop {
            let (member, later) = rest.split_at(host_end.find(rest)? + HOST_END.len());
            let mut names = serde_json::Deserializer::from_slice(member).into_iter::<&str>();
            let name = names.next()?.ok()?;
            let host = member[names.byte_offset()..].strip_prefix(b": ")?;
            // Such as the markers of a merge conflict.
            let is_foreign = |at: usize| !matches!(host[at + 1..], [b' ', b' ', b'"', ..] | [b'}', b'}']);
            if memchr::memchr_iter(b'\n', host).any(is_foreign) {
                return None;
            }
            hosts.push((name.into(), host.into()));
            if later.is_empty() {
                return Some(Self { redacted, hosts: hosts.into_iter().collect() });
            }
            rest = later.strip_prefix(b",\n")?;
        }
    }

    pub fn to_json(&self) -> Arc<[u8]> {
        object_between(&head(self.redacted), &self.hosts, "}\n")
    }
}

pub fn parse_host(json: &[u8], dir: &Path) -> Result<HostFiles> {
    serde_json::from_slice(json).map_err(damaged(dir, MANIFEST))
}

pub fn parse_heading(json: &[u8], dir: &Path) -> Result<Heading> {
    // As we write a host, its first line ends where its paths open.
    let line = json.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let closed = serde_json::from_slice(&[line, HOST_END].concat());
    closed.or_else(|_| serde_json::from_slice(json)).map_err(damaged(dir, MANIFEST))
}

pub fn host_json(host: &HostFiles) -> Result<Vec<u8>> {
    let write = || {
        let mut json = Vec::with_capacity(64 + 256 * host.paths.len());
        json.extend(b"{\"playbook\":");
        serde_json::to_writer(&mut json, &host.playbook)?;
        json.extend(b",\"project\":");
        serde_json::to_writer(&mut json, &host.project)?;
        if let Some(plan) = &host.plan {
            json.extend(b",\"plan\":");
            serde_json::to_writer(&mut json, plan)?;
        }
        if let Some(preset) = &host.assumed {
            json.extend(b",\"assumed\":");
            serde_json::to_writer(&mut json, preset)?;
        }
        json.extend(if host.partial { &b",\"partial\":true"[..] } else { b"" });
        json.extend(if host.portable { &b",\"portable\":true"[..] } else { b"" });
        json.extend(format!(",\"secrets\":{}", host.has_secret_files()).as_bytes());
        json.extend(b",\"paths\":{");
        for (index, (path, item)) in host.paths.iter().enumerate() {
            json.extend(if index == 0 { &b"\n  "[..] } else { b",\n  " });
            serde_json::to_writer(&mut json, path)?;
            json.extend(b": ");
            serde_json::to_writer(&mut json, item)?;
        }
        json.extend(HOST_END);
        Ok(json)
    };
    write().map_err(|error: serde_json::Error| Error::new(format!("cannot write the manifest: {error}")))
}

pub fn parse_edits<'a>(json: &'a [u8], dir: &Path) -> Result<Members<'a>> {
    serde_json::from_slice(json).map(members).map_err(damaged(&dir.join(EDITS_DIR), EDITS_FILE))
}

pub fn edits_json(edits: &Members) -> Arc<[u8]> {
    object_between("", edits, "")
}

/// Every edit id in a host's JSON, and perhaps other strings that start as one does.
pub fn edit_ids(host: &[u8]) -> impl Iterator<Item = &str> {
    static START: std::sync::LazyLock<memchr::memmem::Finder> =
        std::sync::LazyLock::new(|| memchr::memmem::Finder::new(KeptEdit::PREFIX));
    START.find_iter(host).filter_map(|at| str::from_utf8(host[at..].split(|&byte| byte == b'"').next()?).ok())
}

pub fn opening(format: u32) -> String {
    format!("{{\n\"format\": {format},\n\"generator\": \"{GENERATOR}\",\n")
}

/// All that comes before the object of hosts.
fn head(redacted: bool) -> String {
    format!("{}{}\"hosts\": ", opening(FORMAT), if redacted { "\"redacted\": true,\n" } else { "" })
}

fn members(raw: BTreeMap<String, &RawValue>) -> Members<'_> {
    raw.into_iter().map(|(name, json)| (name.into(), json.get().as_bytes().into())).collect()
}

/// A large fleet's manifest is much of the memory in use, so it is written where it will stay.
fn object_between(head: &str, members: &Members, tail: &str) -> Arc<[u8]> {
    let name = |(index, name): (usize, &Cow<str>)| {
        format!("{}\n{}: ", if index == 0 { "" } else { "," }, serde_json::Value::from(&**name))
    };
    let names: Vec<_> = members.keys().enumerate().map(name).collect();
    let inside = names.iter().zip(members.values()).flat_map(|(name, member)| [name.as_bytes(), member]);
    let parts = [head.as_bytes(), b"{"].into_iter().chain(inside).chain([b"\n}\n", tail.as_bytes()]);
    let mut json: Arc<[u8]> = std::iter::repeat_n(0, parts.clone().map(<[u8]>::len).sum()).collect();
    parts.fold(Arc::make_mut(&mut json), |room, part| {
        let (taken, rest) = room.split_at_mut(part.len());
        taken.copy_from_slice(part);
        rest
    });
    json
}

pub fn damaged(dir: &Path, name: &str) -> impl FnOnce(serde_json::Error) -> Error {
    move |error| {
        refusal(format!("{} is damaged: {error}", dir.join(name).display()))
            .help("render all hosts into it again")
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;
    use crate::output::Item;

    fn written() -> Vec<u8> {
        let host = HostFiles { paths: [("/a\n}}".into(), Item::default())].into(), ..HostFiles::default() };
        let hosts = [("a", &host), ("empty", &HostFiles::default())];
        let hosts = hosts.map(|(name, host)| (name.into(), host_json(host).unwrap().into()));
        Manifest { redacted: true, hosts: hosts.into() }.to_json().to_vec()
    }

    #[test]
    fn splitting_by_lines_finds_what_a_json_parser_does() {
        let json = written();
        let (split, parsed) =
            (Manifest::split(&json).unwrap(), serde_json::from_slice::<Body>(&json).unwrap());
        assert_eq!((split.redacted, split.hosts), (parsed.redacted, members(parsed.hosts)));
    }

    #[test]
    fn a_merge_conflict_inside_a_host_is_damage() {
        let json = String::from_utf8(written()).unwrap().replacen("\n  ", "\n<<<<<<< HEAD\n  ", 1);
        assert!(Manifest::parse(json.as_bytes(), Path::new("out")).is_err());
    }
}
