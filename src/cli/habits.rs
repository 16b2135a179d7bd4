//! The arguments that people bring from `ansible-playbook`.

use std::io::{BufRead, BufReader, IsTerminal};
use std::path::Path;

use super::{Outcome, usage};
use crate::input::collections::split_name;
use crate::project::Options;
use crate::value::Error;

/// Asks for each vault password once, however many scenarios want it.
pub fn ask_for_passwords<'a>(all: impl Iterator<Item = &'a mut Options>) -> Outcome<()> {
    let mut answers = std::collections::HashMap::new();
    for options in all {
        for label in &options.vault_prompts {
            if !answers.contains_key(label) {
                answers.insert(label.clone(), ask_for_password(label)?);
            }
            options.vault_passwords.push(answers[label].clone().into_bytes());
        }
    }
    Ok(())
}

/// Without a terminal, Ansible reads a line of standard input too.
fn ask_for_password(label: &str) -> Outcome<String> {
    let stdin = std::io::stdin();
    let typed = match label {
        _ if !stdin.is_terminal() => stdin.lines().next().unwrap_or(Ok(String::new())),
        "" => rpassword::prompt_password("Vault password: "),
        _ => rpassword::prompt_password(format!("Vault password ({label}): ")),
    };
    match typed.map_err(|error| Error::io("read", Path::new("the vault password"), &error))?.trim() {
        "" => Err(usage("no vault password was typed", "where nobody can type, use --vault-password-file")),
        password => Ok(password.into()),
    }
}

/// Whether an argument without an option is a playbook. It is a list of plays, which no inventory is, or a collection's.
pub fn is_playbook(word: &Path) -> bool {
    let Ok(file) = std::fs::File::open(word) else {
        let is_file_name = word
            .extension()
            .is_some_and(|it| ["ini", "json", "toml", "yaml", "yml"].iter().any(|known| it == *known));
        return !is_file_name
            && word.to_str().is_some_and(|name| split_name(name).is_some() && !name.contains(','));
    };
    // Reading from a pipe would take away what it holds.
    if !word.is_file() {
        return false;
    }
    let mut lines = BufReader::new(file).lines().map_while(Result::ok);
    let says_something =
        |line: &str| !(line.is_empty() || line.starts_with(['#', '%']) || line.starts_with("---"));
    let first = lines.find_map(|line| {
        Some(line.trim_start_matches('\u{feff}').trim().to_owned()).filter(|it| says_something(it))
    });
    first.is_some_and(|line| {
        ["-", "[", "[]"].contains(&&*line)
            || line.starts_with("- ") && line.contains([':', '{', '&', '#'])
            || line.replace(' ', "").starts_with("[{")
    })
}

/// `noderender inventory -o out` takes a file's name for the command of that name.
pub fn hint_at_file(
    mut error: clap::Error,
    first_word: Option<&Path>,
    is_command: impl Fn(&str) -> bool,
) -> clap::Error {
    use clap::error::{ContextKind, ContextValue};
    if let Some(name) =
        first_word.filter(|word| word.exists()).and_then(Path::to_str).filter(|it| is_command(it))
    {
        let tip = format!(
            "`{name}` was taken for the command; for the file of that name, write `-i {name}` or `./{name}`"
        );
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}
