//! INI inventories: `[group]`, `[group:vars]` and `[group:children]`.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{literal, words};
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::{SourceFile, Span};
use crate::diagnostic::{Code, Diagnostic, near_spelling};
use crate::input::ansible_cfg::Config;
use crate::input::loader::Loader;
use crate::input::{decode, files};
use crate::inventory::{GroupId, Inventory, UNGROUPED, fault};
use crate::value::Result;

/// Python's `splitlines` breaks at all of these.
const LINE_BREAKS: [char; 10] =
    ['\n', '\r', '\u{b}', '\u{c}', '\u{1c}', '\u{1d}', '\u{1e}', '\u{85}', '\u{2028}', '\u{2029}'];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Hosts,
    Vars,
    Children,
}

/// A group that has been mentioned, and still needs a `[name]` or `[name:children]` in this file.
struct Undeclared {
    mention: Span,
    /// They get it as a child only then, which decides the order of their children.
    parents: Vec<GroupId>,
}

struct Reader<'a> {
    inventory: &'a mut Inventory,
    loader: &'a Loader,
    group: GroupId,
    section: Section,
    undeclared: IndexMap<String, Undeclared>,
}

/// Ansible accepts bytes that are not UTF-8 in a comment line, so those lines are emptied first.
pub fn decode_without_comments(path: &Path) -> Result<Arc<SourceFile>> {
    let is_comment = |line: &[u8]| matches!(line.trim_ascii_start(), [b'#' | b';', ..]);
    let bytes = files::read(path)?;
    let lines: Vec<_> =
        bytes.split(|&byte| byte == b'\n').map(|line| if is_comment(line) { &[] } else { line }).collect();
    Ok(SourceFile::new(path, decode::text(path, &lines.join(&b'\n'))?))
}

pub fn read(
    inventory: &mut Inventory,
    file: &Arc<SourceFile>,
    loader: &Loader,
    config: &Config,
) -> Result<()> {
    let mut reader =
        Reader { inventory, loader, group: UNGROUPED, section: Section::Hosts, undeclared: IndexMap::new() };
    let whole = file.whole();
    for line in file.text().split(LINE_BREAKS).map(str::trim) {
        if !line.is_empty() && !line.starts_with(['#', ';']) {
            reader.line(&part_of(&whole, line))?;
        }
    }
    reader.finish(config)
}

impl Reader<'_> {
    fn finish(mut self, config: &Config) -> Result<()> {
        self.undeclared.sort_by_key(|_, undeclared| undeclared.mention.range().start);
        let declared: Vec<_> = self.inventory.groups().cloned().collect();
        for (name, Undeclared { mention, parents }) in self.undeclared {
            let message = format!("the group '{name}' is used but never declared");
            if let Some(near) = near_spelling(&name, &declared) {
                return Err(fault(message, &mention).help(format!("did you mean '{near}'?")));
            }
            let help = format!("add a line `[{name}]` to this file, even with no hosts under it");
            if parents.is_empty() || !config.allow_undeclared_children {
                return Err(fault(message, &mention).help(help));
            }
            let warning = Diagnostic::warning(Code::UndeclaredGroup, message).at(&mention).help(help);
            self.loader.warn(warning.note("it counts as empty here, but Ansible 2.19 rejects the file"));
            let child = self.inventory.declare_group(&name, &mention)?;
            parents.into_iter().try_for_each(|parent| self.inventory.link(parent, child, &mention))?;
        }
        Ok(())
    }

    fn line(&mut self, line: &Span) -> Result<()> {
        let text = line.text();
        if let Some((name, kind)) = header(text) {
            return self.start_section(name, kind, line);
        }
        if text.starts_with('[') && text.ends_with(']') {
            return Err(fault(format!("invalid section header {text}"), line)
                .help("write [group], [group:vars] or [group:children], without spaces"));
        }
        match self.section {
            Section::Hosts => self.host(line),
            Section::Vars => self.variable(line),
            Section::Children => self.child(line),
        }
    }

    fn start_section(&mut self, name: &str, kind: Option<&str>, line: &Span) -> Result<()> {
        self.section = match kind {
            None | Some("hosts") => Section::Hosts,
            Some("vars") => Section::Vars,
            Some("children") => Section::Children,
            Some(other) => {
                return Err(
                    fault(format!("unknown kind of section '{other}'"), line).help("use :vars or :children")
                );
            }
        };
        let name = &*self.inventory.valid_group_name(name);
        if self.section == Section::Vars && self.inventory.find_group(name).is_none() {
            self.mention(name, line);
        }
        self.group = self.inventory.declare_group(name, line)?;
        if self.section != Section::Vars
            && let Some(Undeclared { mention, parents }) = self.undeclared.swap_remove(name)
        {
            parents.into_iter().try_for_each(|parent| self.inventory.link(parent, self.group, &mention))?;
        }
        Ok(())
    }

    fn mention(&mut self, name: &str, line: &Span) -> &mut Undeclared {
        self.undeclared
            .entry(name.into())
            .or_insert(Undeclared { mention: line.clone(), parents: Vec::new() })
    }

    fn child(&mut self, line: &Span) -> Result<()> {
        let (name, rest) = line.text().split_once(char::is_whitespace).unwrap_or((line.text(), ""));
        if name.contains([':', ']']) || !is_blank_or_comment(rest) {
            return Err(fault(format!("expected the name of a child group, not '{}'", line.text()), line));
        }
        let (name, parent) = (self.inventory.valid_group_name(name), self.group);
        match self.inventory.find_group(&name) {
            Some(child) => self.inventory.link(parent, child, line)?,
            None => self.mention(&name, line).parents.push(parent),
        }
        Ok(())
    }

    fn variable(&mut self, line: &Span) -> Result<()> {
        let (name, text) = line
            .text()
            .split_once('=')
            .ok_or_else(|| fault("expected `name=value` in a :vars section", line))?;
        let value = self.value(text.trim(), &part_of(line, text.trim()))?;
        self.inventory.set_group_vars(self.group, Vars::from_iter([(name.trim().into(), value)]))
    }

    fn host(&mut self, line: &Span) -> Result<()> {
        let words = words::split(line.text())
            .map_err(|why| fault(format!("cannot read this host's line: {why}"), line))?;
        let Some((host, assignments)) = words.split_first() else { return Ok(()) };
        let span_of = |word: &words::Word| part_of(line, &line.text()[word.place.clone()]);
        if host.text == "---" || host.text.trim_end().ends_with(':') {
            return Err(fault(format!("'{}' is not a host's name", host.text), &span_of(host)));
        }
        if host.text.contains('\u{a0}') {
            return Err(fault("this host's name holds a no-break space (U+00A0)", &span_of(host))
                .help("type an ordinary space"));
        }
        let mut vars = Vars::default();
        for word in assignments {
            let span = span_of(word);
            let Some((name, text)) = word.text.split_once('=') else {
                let shown = if line.file().is_secret() { "this word" } else { &format!("'{}'", word.text) };
                return Err(fault(format!("expected `name=value` after the host, not {shown}"), &span)
                    .help("on a host's line, put no spaces round `=`, and quote a value that holds some"));
            };
            let written = span.text().split_once('=').map_or(span.text(), |(_, written)| written);
            vars.insert(name.into(), self.value(text, &part_of(&span, written))?);
        }
        self.inventory.add_hosts(self.group, &host.text, &span_of(host), vars)
    }

    fn value(&self, text: &str, span: &Span) -> Result<Arc<Node>> {
        literal::typed(text, span).inspect(|node| self.loader.conceal(node))
    }
}

/// The group and the kind in `[group:kind]`. A line such as `[::1]:22` is a host.
fn header(line: &str) -> Option<(&str, Option<&str>)> {
    let (inside, rest) = line.strip_prefix('[')?.split_once(']')?;
    let (name, kind) = inside.split_once(':').map_or((inside, None), |(name, kind)| (name, Some(kind)));
    let is_word =
        |kind: &str| !kind.is_empty() && kind.chars().all(|each| each.is_alphanumeric() || each == '_');
    let is_valid = !name.is_empty() && !name.contains(char::is_whitespace) && kind.is_none_or(is_word);
    (is_valid && is_blank_or_comment(rest)).then_some((name, kind))
}

fn is_blank_or_comment(text: &str) -> bool {
    text.trim_start().chars().next().is_none_or(|first| first == '#')
}

/// The span of `part`, which is a slice of `whole`'s text.
fn part_of(whole: &Span, part: &str) -> Span {
    let start = part.as_ptr().addr() - whole.file().text().as_ptr().addr();
    whole.file().span(start, start + part.len())
}
