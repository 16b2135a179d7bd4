//! An environment file as `sh` reads it when it is sourced.

use super::{Assignment, Cursor, is_variable_name};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Sourced {
    /// The variables that stay set, in file order. An expansion is left in its value as written.
    pub assignments: Vec<Assignment>,
    /// All that sh does besides assigning literal text, by line.
    pub effects: Vec<(usize, Effect)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// `$name`, `$(...)`, a backtick or `~`.
    Expands,
    /// A word that is no assignment is run as a command.
    Runs,
    /// One of `;`, `&`, `|`, `<`, `>`, `(` or `)`.
    Operator(char),
    UnclosedQuote,
}

pub fn parse(text: &str) -> Sourced {
    let mut cursor = Cursor::new(text);
    let mut sourced = Sourced::default();
    while cursor.peek().is_some() {
        sourced.command(&mut cursor);
    }
    sourced.effects.dedup();
    sourced
}

const OPERATORS: [char; 7] = [';', '&', '|', '<', '>', '(', ')'];

impl Sourced {
    /// Reads up to the end of a line, or an operator.
    fn command(&mut self, cursor: &mut Cursor) {
        let mut assignments = Vec::new();
        let (mut is_first, mut runs) = (true, false);
        loop {
            cursor.take_while(|each| matches!(each, ' ' | '\t'));
            let line = cursor.line;
            match cursor.peek() {
                None | Some('\n') => break,
                Some('#') => drop(cursor.take_while(|each| each != '\n')),
                Some('\\') if cursor.rest.starts_with("\\\n") => drop((cursor.next(), cursor.next())),
                Some(operator) if OPERATORS.contains(&operator) => {
                    self.effects.push((line, Effect::Operator(operator)));
                    // Assignments in the background or in a pipeline are made in another process.
                    runs |= matches!(operator, '&' | '|');
                    break;
                }
                Some(_) => {
                    let name = cursor.take_while(|each| each.is_ascii_alphanumeric() || each == '_');
                    let assigns = is_variable_name(name) && cursor.peek() == Some('=');
                    if assigns {
                        cursor.next();
                    }
                    let value = self.word(cursor);
                    let exports = is_first && name == "export" && value.is_empty();
                    if assigns {
                        assignments.push(Assignment { name: name.into(), value, line });
                    } else if !exports && !runs {
                        self.effects.push((line, Effect::Runs));
                        runs = true;
                    }
                    is_first = false;
                }
            }
        }
        cursor.next();
        if !runs {
            self.assignments.append(&mut assignments);
        }
    }

    fn word(&mut self, cursor: &mut Cursor) -> String {
        let mut word = String::new();
        let is_inside = |next: &char| !matches!(next, ' ' | '\t' | '\n') && !OPERATORS.contains(next);
        while let Some(next) = cursor.peek().filter(is_inside) {
            let line = cursor.line;
            cursor.next();
            let is_closed = match next {
                '\'' => {
                    word.push_str(cursor.take_while(|each| each != '\''));
                    cursor.next().is_some()
                }
                '"' => cursor.double_quoted(&mut word, |inner, cursor| {
                    if expands(inner, cursor) {
                        self.effects.push((cursor.line, Effect::Expands));
                    }
                }),
                '\\' => {
                    word.extend(cursor.next().map_or(Some('\\'), |it| (it != '\n').then_some(it)));
                    true
                }
                other => {
                    if expands(other, cursor) || other == '~' && (word.is_empty() || word.ends_with(':')) {
                        self.effects.push((line, Effect::Expands));
                    }
                    word.push(other);
                    true
                }
            };
            if !is_closed {
                self.effects.push((line, Effect::UnclosedQuote));
            }
        }
        word
    }
}

/// `cursor` is just past `character`.
fn expands(character: char, cursor: &Cursor) -> bool {
    let starts_parameter = |next: char| next.is_ascii_alphanumeric() || "_{(@*#?$!-".contains(next);
    character == '`' || character == '$' && cursor.peek().is_some_and(starts_parameter)
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn literal_values_have_no_effects() {
        for (text, value) in [
            (r#"V="a \$b \\ \c""#, r"a $b \ \c"),
            (r"V='a'\''b'", "a'b"),
            ("V=a#b #c", "a#b"),
            ("export V=a", "a"),
            ("V=a\\\nb", "ab"),
            ("V=5$", "5$"),
            ("V=a\r\n", "a\r"),
        ] {
            let assignments = vec![Assignment { name: "V".into(), value: value.into(), line: 1 }];
            assert_eq!(parse(text), Sourced { assignments, effects: vec![] }, "{text}");
        }
    }

    #[test]
    fn anything_else_is_an_effect_on_its_line() {
        let sourced = parse("A=a, b\nB=\"$x\"\nC=a:~/x\nD=a&\n# E \\\nF='");
        let effects = [
            (1, Effect::Runs),
            (2, Effect::Expands),
            (3, Effect::Expands),
            (4, Effect::Operator('&')),
            (6, Effect::UnclosedQuote),
        ];
        assert_eq!(sourced.effects, effects);
        assert_eq!(sourced.assignments.iter().map(|it| &it.name).collect::<Vec<_>>(), ["B", "C", "F"]);
    }
}
