//! An environment file as systemd's `EnvironmentFile=` reads it (version 252).

use super::{Assignment, Cursor, is_variable_name};

/// The assignments in file order. Of two with one name, the later wins.
pub fn parse(text: &str) -> Vec<Assignment> {
    let mut cursor = Cursor::new(text);
    let mut assignments = Vec::new();
    loop {
        cursor.take_while(|each| is_blank(each) || ends_line(each));
        let line = cursor.line;
        match cursor.peek() {
            None => return assignments,
            Some('#' | ';') => skip_comment(&mut cursor),
            Some(_) => {
                let name =
                    cursor.take_while(|each| each != '=' && !ends_line(each)).trim_end_matches(is_blank);
                if cursor.next() == Some('=') {
                    let value = value(&mut cursor);
                    if is_variable_name(name) {
                        assignments.push(Assignment { name: name.into(), value, line });
                    }
                }
            }
        }
    }
}

fn is_blank(character: char) -> bool {
    matches!(character, ' ' | '\t')
}

fn ends_line(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

/// Before version 254, a backslash at its end makes the next line part of the comment.
fn skip_comment(cursor: &mut Cursor) {
    while let Some(next) = cursor.next().filter(|&next| !ends_line(next)) {
        if next == '\\' {
            cursor.next();
        }
    }
}

/// Quotes count only until the first unquoted character.
fn value(cursor: &mut Cursor) -> String {
    let mut value = String::new();
    loop {
        cursor.take_while(is_blank);
        match cursor.peek() {
            Some('\'') => {
                cursor.next();
                value.push_str(cursor.take_while(|each| each != '\''));
                cursor.next();
            }
            Some('"') => {
                cursor.next();
                cursor.double_quoted(&mut value, |_, _| {});
            }
            _ => break,
        }
    }
    let mut without_final_blanks = value.len();
    while let Some(next) = cursor.next().filter(|&next| !ends_line(next)) {
        match next {
            '\\' => value.extend(cursor.next().filter(|&escaped| !ends_line(escaped))),
            other => value.push(other),
        }
        if !is_blank(next) {
            without_final_blanks = value.len();
        }
    }
    value.truncate(without_final_blanks);
    value
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    fn read(text: &str) -> Vec<String> {
        parse(text).iter().map(|it| format!("{}: {}={}", it.line, it.name, it.value)).collect()
    }

    #[test]
    fn values_are_read_as_systemd_252_reads_them() {
        for (text, value) in [
            (r#"V="a b""#, "a b"),
            ("V = a, b  ", "a, b"),
            ("V=a$x`cmd`", "a$x`cmd`"),
            (r"V=a\b", "ab"),
            (r#"V="a\b\$""#, r"a\b$"),
            ("V=a #b", "a #b"),
            (r"V='a'\''b'", "a''b'"),
            ("V='a\nb'", "a\nb"),
            ("V=a\\\nb", "ab"),
            ("V=a\r\n", "a"),
            ("V=", ""),
        ] {
            assert_eq!(read(text), [format!("1: V={value}")], "{text}");
        }
    }

    #[test]
    fn exports_and_lines_after_a_continued_comment_are_lost() {
        assert_eq!(read("export A=1\n# note \\\nB=2\n; C=3\nD=4\n"), ["5: D=4"]);
    }
}
