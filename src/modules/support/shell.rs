//! Reads a command line just well enough to see what it plainly writes.

use super::args::RAW;
use crate::value::{Map, Result, Value};

#[derive(Default)]
pub struct Command {
    words: Vec<String>,
    /// Where its output goes.
    pub redirections: Vec<String>,
}

impl Command {
    /// The program and its arguments, without `sudo`, shell keywords and assignments before them.
    fn call(&self) -> &[String] {
        let is_prefix = |word: &&String| {
            word.contains('=') || matches!(word.as_str(), "sudo" | "then" | "else" | "do" | "exec" | "env")
        };
        &self.words[self.words.iter().take_while(is_prefix).count()..]
    }

    pub fn program(&self) -> &str {
        self.call().first().and_then(|path| path.rsplit('/').next()).unwrap_or_default()
    }

    pub fn operands(&self) -> Vec<&str> {
        self.call().iter().skip(1).filter(|word| !word.starts_with('-')).map(String::as_str).collect()
    }

    pub fn edits_in_place(&self) -> bool {
        let short = |word: &str| {
            word.strip_prefix('-')
                .is_some_and(|it| it.split(['.', '-']).next().is_some_and(|it| it.contains('i')))
        };
        self.words.iter().any(|word| word.starts_with("--in-place") || short(word))
    }
}

/// The commands in a task's arguments. `through_shell` says that a shell reads the line.
pub fn commands(args: &Map, through_shell: bool) -> Vec<Command> {
    let line = args.get(RAW).and_then(Value::as_str);
    let commands = match (line, args.get("argv")) {
        (Some(line), _) => split(line, through_shell),
        (None, Some(argv)) if !through_shell => {
            let argv = argv.as_sequence().unwrap_or_else(|| vec![argv.clone()].into());
            let words = argv.iter().map(|word| Ok(word.expose_text()?.to_string())).collect::<Result<_>>();
            vec![Command { words: words.unwrap_or_default(), ..Command::default() }]
        }
        _ => Vec::new(),
    };
    let open = |command: Command| match command.call() {
        [_, option, script] if matches!(command.program(), "sh" | "bash") && option == "-c" => {
            split(script, true)
        }
        _ => vec![command],
    };
    commands.into_iter().flat_map(open).collect()
}

pub fn words(line: &str) -> Vec<String> {
    split(line, false).into_iter().flat_map(|command| command.words).collect()
}

/// Without a `shell`, operators are ordinary characters.
fn split(line: &str, shell: bool) -> Vec<Command> {
    let (mut commands, mut command, mut word) = (Vec::new(), Command::default(), String::new());
    let (mut quote, mut redirecting) = (None, false);
    let mut characters = line.chars().chain(['\n']);
    while let Some(character) = characters.next() {
        let is_operator = shell && matches!(character, ';' | '&' | '|' | '\n' | '>' | '(' | ')');
        match (quote, character) {
            (Some(open), _) if character == open => quote = None,
            (None | Some('"'), '\\') => word.extend(characters.next().filter(|&next| next != '\n')),
            (None, '\'' | '"') => quote = Some(character),
            (None, _) if is_operator || character.is_whitespace() => {
                let finished = std::mem::take(&mut word);
                let is_descriptor = character == '>' && finished.bytes().all(|it| it.is_ascii_digit());
                if !finished.is_empty() && !is_descriptor {
                    let list = if std::mem::take(&mut redirecting) {
                        &mut command.redirections
                    } else {
                        &mut command.words
                    };
                    list.push(finished);
                }
                if is_operator {
                    redirecting = character == '>';
                    commands.extend((!redirecting).then(|| std::mem::take(&mut command)));
                }
            }
            _ => word.push(character),
        }
    }
    commands.push(command);
    commands
}
