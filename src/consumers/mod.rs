//! How systemd, sh, sshd and HTTP clients read the files we write. Parsing only: no policy.

pub mod envfile;
pub mod no_proxy;
pub mod script;
pub mod service;
pub mod shell;
pub mod sshd;
pub mod unit;
pub mod unit_files;
pub mod unit_keys;
pub mod unit_values;

/// Linux starts no program with a longer `NAME=value`, counting the final NUL (4 KiB pages).
pub const ENVIRONMENT_STRING_BYTES: usize = 131_072;

/// One variable set by a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub name: String,
    pub value: String,
    /// Where it starts, counted from 1.
    pub line: usize,
}

/// Whether both systemd and sh accept `name` for a variable.
pub fn is_variable_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_')
}

/// Characters, with the number of the line that the next one is on.
struct Cursor<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Cursor<'a> {
    fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn next(&mut self) -> Option<char> {
        let next = self.peek()?;
        self.rest = &self.rest[next.len_utf8()..];
        self.line += usize::from(next == '\n');
        Some(next)
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) =
            self.rest.split_at(self.rest.find(|each| !wanted(each)).unwrap_or(self.rest.len()));
        self.rest = rest;
        self.line += taken.matches('\n').count();
        taken
    }

    /// Reads up to the closing `"`, which systemd and sh do alike. `unescaped` sees each character
    /// that no backslash protects. False if the text ends first.
    fn double_quoted(&mut self, value: &mut String, mut unescaped: impl FnMut(char, &Self)) -> bool {
        while let Some(next) = self.next() {
            match next {
                '"' => return true,
                '\\' => match self.next() {
                    Some('\n') | None => {}
                    Some(special @ ('"' | '\\' | '`' | '$')) => value.push(special),
                    Some(other) => value.extend(['\\', other]),
                },
                other => {
                    unescaped(other, self);
                    value.push(other);
                }
            }
        }
        false
    }
}
