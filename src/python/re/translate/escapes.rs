//! Backslash escapes and character classes.

use std::fmt::Write;

use super::{ONE, Translator, Width};
use crate::value::{Error, Result};

enum Member {
    Character(char),
    /// A bracketed class.
    Class(String),
}

/// The escapes that patterns and replacements share. `\b` is a backspace where it is no anchor.
pub fn control_escape(letter: char) -> Option<char> {
    let index = "abfnrtv\\".find(letter)?;
    Some(b"\x07\x08\x0c\n\r\t\x0b\\"[index].into())
}

pub fn push_literal(literal: char, out: &mut String) {
    if literal.is_ascii_alphanumeric() {
        out.push(literal);
    } else {
        let _ = write!(out, r"\x{{{:X}}}", u32::from(literal));
    }
}

impl Member {
    fn write(&self, out: &mut String) {
        match self {
            Self::Character(literal) => push_literal(*literal, out),
            Self::Class(class) => out.push_str(class),
        }
    }
}

impl Translator<'_> {
    /// What follows a backslash outside a class. `None` for an anchor.
    pub(super) fn escape(&mut self) -> Result<Option<Width>> {
        let digits = self.leading(2, 10);
        if !digits.is_empty() && !digits.starts_with('0') && self.leading(3, 8).len() < 3 {
            let (group, length) = (digits.parse().unwrap_or(0), digits.len());
            self.rest = &self.rest[length..];
            return self.reference(group).map(Some);
        }
        let Some(anchor) = ["A", "Z", "b", "B"].into_iter().find(|letter| self.eat(letter)) else {
            self.escaped_member()?.write(&mut self.out);
            return Ok(Some(ONE));
        };
        let word = self.category('w');
        let _ = match anchor {
            "Z" => write!(self.out, r"\z"),
            "b" if !self.subject.ascii => write!(self.out, "(?:(?<={word})(?!{word})|(?<!{word})(?={word}))"),
            "B" if !self.subject.ascii => write!(self.out, "(?:(?<={word})(?={word})|(?<!{word})(?!{word}))"),
            "B" => write!(self.out, r"(?!\A\z)\B"),
            _ => write!(self.out, r"\{anchor}"),
        };
        Ok(None)
    }

    /// What follows an opening bracket.
    pub(super) fn class(&mut self) -> Result<()> {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out.push_str(opening);
        loop {
            let member = self.member()?;
            member.write(&mut self.out);
            if !self.rest.starts_with("-]") && self.eat("-") {
                match (member, self.member()?) {
                    (Member::Character(low), Member::Character(high)) if low <= high => {
                        self.out.push('-');
                        push_literal(high, &mut self.out);
                    }
                    _ => return Err(self.invalid("bad character range")),
                }
            }
            if self.eat("]") {
                self.out.push(']');
                return Ok(());
            }
        }
    }

    fn member(&mut self) -> Result<Member> {
        match self.next() {
            Some('\\') => self.escaped_member(),
            Some(literal) => Ok(Member::Character(literal)),
            None => Err(self.invalid("unterminated character set")),
        }
    }

    fn escaped_member(&mut self) -> Result<Member> {
        let octals = self.leading(3, 8).len();
        if octals > 0 {
            return self.code_point(octals, 8);
        }
        let letter = self.next().ok_or_else(|| self.invalid("bad escape (end of pattern)"))?;
        match letter {
            'x' => self.code_point(2, 16),
            'u' | 'U' | 'N' if self.flags.python.is_python_2() => Ok(Member::Character(letter)),
            'u' => self.code_point(4, 16),
            'U' => self.code_point(8, 16),
            'N' => Err(Error::unsupported(r"\N{name} in a regular expression")),
            'd' | 'D' | 's' | 'S' | 'w' | 'W' => Ok(Member::Class(self.category(letter))),
            _ => match control_escape(letter) {
                None if letter.is_ascii_alphanumeric() && !self.flags.python.is_python_2() => {
                    Err(self.invalid(&format!("bad escape \\{letter}")))
                }
                meant => Ok(Member::Character(meant.unwrap_or(letter))),
            },
        }
    }

    /// Up to `most` digits at the front of the input.
    fn leading(&self, most: usize, radix: u32) -> &str {
        &self.rest[..self.rest.chars().take(most).take_while(|each| each.is_digit(radix)).count()]
    }

    fn code_point(&mut self, length: usize, radix: u32) -> Result<Member> {
        let digits = self.leading(length, radix);
        let code = u32::from_str_radix(digits, radix).ok().filter(|code| radix == 16 || *code <= 0o377);
        let code =
            code.filter(|_| digits.len() == length).ok_or_else(|| self.invalid("incomplete escape"))?;
        self.rest = &self.rest[length..];
        let literal = char::from_u32(code);
        literal
            .map(Member::Character)
            .ok_or_else(|| Error::unsupported("a surrogate in a regular expression"))
    }

    /// Python's `\w`, `\d` and `\s` are not quite Unicode's.
    fn category(&self, letter: char) -> String {
        let members = match (letter.to_ascii_lowercase(), self.subject.ascii || self.flags.ascii) {
            ('d', true) => "0-9",
            ('d', false) => r"\p{Nd}",
            ('w', true) => "0-9A-Za-z_",
            ('w', false) => r"\p{L}\p{N}_",
            _ if self.flags.ascii => r"\x09-\x0D\x20",
            (_, true) => r"\x09-\x0D\x1C-\x20",
            (_, false) => r"\s\x1C-\x1F",
        };
        format!("[{}{members}]", if letter.is_ascii_uppercase() { "^" } else { "" })
    }
}
