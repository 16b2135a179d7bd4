//! The arguments that people bring from `ansible-playbook`.

use std::io::{BufRead, BufReader, IsTerminal};
use std::path::{Path, PathBuf};

use clap::{ArgAction, Args};

use super::{Outcome, usage};
use crate::input::collections::split_name;
use crate::project::Options;
use crate::project::settings::set;
use crate::value::Error;

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "As in ansible-playbook", about = None, long_about = None)]
pub struct AnsibleOptions {
    /// A vault password: LABEL@FILE, or LABEL@prompt to be asked for it
    #[arg(long, value_name = "ID")]
    vault_id: Vec<String>,
    /// Ask for a vault password
    #[arg(short = 'J', long, alias = "ask-vault-password")]
    ask_vault_pass: bool,
    /// The default of `ansible_user`
    #[arg(short, long)]
    user: Option<String>,
    /// The default of `ansible_connection`. No host is reached
    #[arg(short, long)]
    connection: Option<String>,
    /// The default of `ansible_private_key_file`
    #[arg(long, value_name = "FILE", alias = "key-file")]
    private_key: Option<PathBuf>,
    /// The default of `ansible_timeout`
    #[arg(short = 'T', long, value_name = "SECONDS")]
    timeout: Option<u32>,
    /// The default of the `become` keyword
    #[arg(short, long = "become")]
    becomes: bool,
    /// The default of the `become_user` keyword
    #[arg(long, value_name = "USER")]
    become_user: Option<String>,
    /// The value of `ansible_forks`. For threads, see --jobs
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    forks: Option<u32>,
    /// Add one to `ansible_verbosity`
    #[arg(short, long, action = ArgAction::Count)]
    verbose: u8,
    /// Make `ansible_diff_mode` true. For a diff, see the `check` and `diff` commands
    #[arg(short = 'D', long)]
    diff: bool,
    #[arg(short = 'C', long, hide = true)]
    check: bool,
    // These say only how to reach a host.
    #[arg(long, hide = true)]
    become_method: Option<String>,
    #[arg(short = 'K', long, hide = true)]
    ask_become_pass: bool,
    #[arg(short = 'k', long, hide = true)]
    ask_pass: bool,
}

impl AnsibleOptions {
    pub fn refuse_check_mode(&self) -> Outcome<()> {
        if !self.check {
            return Ok(());
        }
        Err(usage(
            "`--check` is not needed: noderender never changes a host",
            "leave it out to write the files to a directory, or run `noderender check` to compare them with a golden tree",
        ))
    }

    pub fn apply(self, options: &mut Options) {
        self.vault_id.iter().for_each(|id| options.add_vault_id(id, Path::new("")));
        if self.ask_vault_pass {
            options.add_vault_id("prompt", Path::new(""));
        }
        let flags = &mut options.flags;
        set(&mut flags.user, self.user);
        set(&mut flags.connection, self.connection);
        set(&mut flags.private_key, self.private_key);
        set(&mut flags.timeout, self.timeout);
        set(&mut flags.become_user, self.become_user);
        set(&mut flags.forks, self.forks);
        set(&mut flags.verbosity, Some(self.verbose).filter(|count| *count > 0));
        flags.becomes |= self.becomes;
        flags.diff |= self.diff;
    }
}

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
