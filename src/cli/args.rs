//! The commands, and the arguments that only the command line has. One definition feeds parsing, `--help`, the manual and completions.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueHint};

use super::common_args::{Display, Inputs};
use super::habits::hint_at_file;
use crate::project::options::Given;

const EXAMPLES: &str = "\
Examples:
  noderender inventory.yml -o out                      Render the built-in files
  noderender -i hosts site.yml -o out                  Render your own playbook
  noderender check inventory.yml --golden golden       Fail if the files have changed
  noderender explain inventory.yml --host n1 ntp_pool  Show where a value came from
  noderender init                                      Put this project under check

Exit status:
  0  Done
  1  The input is at fault, or check, diff or lint found something
  2  Wrong usage, or an I/O failure";

/// Shows what an Ansible project would put on each host, offline: renders it, reviews changes, finds bugs and deploys
#[derive(Parser)]
#[command(name = "noderender", bin_name = "noderender", version, after_help = EXAMPLES)]
#[command(args_conflicts_with_subcommands = true, arg_required_else_help = true, args_override_self = true)]
#[command(override_usage = "noderender [OPTIONS] INVENTORY... -o DIR\n       noderender COMMAND [OPTIONS]")]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    render: Project,
    #[command(flatten)]
    display: Display,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write every host's files to DIR/<host>/<absolute path> (the default)
    #[command(after_help = "Examples:
  noderender render inventory.yml -o out
  noderender render -i hosts --playbook site.yml --limit web -e @release.yml -o out")]
    Render(Project),
    /// Render in memory and compare with a committed golden tree
    #[command(after_help = "Examples:
  noderender check inventory.yml --golden golden --update
  noderender check --format github")]
    Check(Check),
    /// Show what differs between two trees, and which services restart
    #[command(override_usage = "noderender diff [OPTIONS] OLD_DIR NEW_DIR
       noderender diff [OPTIONS] --git REV [INVENTORY...]")]
    #[command(after_help = "Examples:
  noderender diff --git origin/main --format markdown
  noderender diff deployed out
  noderender diff collected out --ignore-modes")]
    Diff(Diff),
    /// Find faults that a passing render hides
    #[command(after_help = "Examples:
  noderender lint inventory.yml --playbook site.yml
  noderender lint inventory.yml --allow no-proxy-entry")]
    Lint(Project),
    /// Report the tasks, templates and branches that no host reaches
    #[command(after_help = "Examples:
  noderender coverage inventory.yml --playbook site.yml
  noderender coverage --lcov coverage.info --fail-under 90")]
    Coverage(Project),
    /// Show a variable's value, where it was set and what it overrode
    #[command(override_usage = "noderender explain [OPTIONS] INVENTORY... --host HOST VARIABLE
       noderender explain [OPTIONS] INVENTORY... --host HOST --file PATH")]
    #[command(after_help = "Examples:
  noderender explain inventory.yml --host node1 openshift_http_proxy
  noderender explain inventory.yml --host node1 NO_PROXY")]
    Explain(Explain),
    /// Say whether each service reaches a URL directly or through the proxy
    #[command(override_usage = "noderender route [OPTIONS] INVENTORY... --host HOST URL")]
    #[command(after_help = "Example:
  noderender route inventory.yml --host node1 https://172.30.0.1:443")]
    Route(Route),
    /// Print the facts computed for an installer's inventory
    #[command(after_help = "Example:
  noderender facts inventory.yml --host node1")]
    Facts(Facts),
    /// Print one template or expression for one host
    #[command(override_usage = "noderender template [OPTIONS] INVENTORY... --host HOST FILE
       noderender template [OPTIONS] INVENTORY... --host HOST --expr EXPRESSION")]
    #[command(after_help = "Examples:
  noderender template inventory.yml --host node1 templates/motd.j2
  noderender template inventory.yml --host node1 --expr 'groups.masters | first'")]
    Template(Template),
    /// Print the inventory, as ansible-inventory does
    #[command(after_help = "Examples:
  noderender inventory hosts.ini --list
  noderender inventory hosts.ini --graph")]
    Inventory(Inventory),
    /// Put an Ansible project under `check`, or write a small new one
    #[command(after_help = "What the options leave open is found in the project, or guessed.

Examples:
  noderender init && noderender check
  noderender init my-cluster && cd my-cluster && noderender check")]
    Init(super::init::Init),
    /// Run Ansible, and keep the facts and results that a render needs
    #[command(after_help = "Example:
  noderender record recording -- ansible-playbook -i hosts site.yml
  noderender -i hosts site.yml --recording recording -o out")]
    Record(super::record::Record),
    /// Print a preset of --assume, to copy and change, or else the names of all
    #[command(after_help = "Example:
  noderender assume debian-12 > our-image.yml")]
    Assume {
        /// The name of the preset
        os: Option<String>,
    },
    /// Write the Ansible collection noderender.files beneath DIR/ansible_collections
    #[command(after_help = "Example:
  noderender collection collections")]
    Collection {
        #[arg(value_hint = ValueHint::DirPath)]
        dir: PathBuf,
    },
    /// What the collection's action plugin runs
    #[command(hide = true)]
    InPlace { collection_version: String },
    /// Print a shell's completion script
    #[command(after_help = "Example:
  noderender completions bash > ~/.local/share/bash-completion/completions/noderender")]
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    #[command(after_help = "Example:
  noderender man > ~/.local/share/man/man1/noderender.1")]
    Man,
}

#[derive(Args)]
pub struct Check {
    /// Inventory files or directories
    #[arg(value_name = "INVENTORY")]
    pub sources: Vec<PathBuf>,
    /// Accept the changes: rewrite the golden tree
    #[arg(long)]
    pub update: bool,
    #[command(flatten)]
    pub inputs: Inputs,
}

#[derive(Args)]
pub struct Diff {
    /// Two trees: an earlier render or files collected from hosts, then a render. With --git, inventories
    #[arg(value_name = "OLD_DIR NEW_DIR", value_hint = ValueHint::DirPath)]
    pub words: Vec<PathBuf>,
    /// Render the project at this git revision and as it is now, and compare those
    #[arg(long, value_name = "REV", conflicts_with = "ignore_modes")]
    pub git: Option<String>,
    /// Do not compare modes, for files that lost theirs when they were collected
    #[arg(long)]
    pub ignore_modes: bool,
    #[command(flatten)]
    pub inputs: Inputs,
}

/// Of a command whose own options are all in the table.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct Project {
    /// Inventory files or directories, and playbooks
    #[arg(value_name = "INVENTORY")]
    pub sources: Vec<PathBuf>,
    #[command(flatten)]
    pub inputs: Inputs,
}

#[derive(Args)]
pub struct Explain {
    /// Inventory files or directories, then the variable or a dotted path into it
    #[arg(value_name = "INVENTORY... VARIABLE", required_unless_present = "file")]
    pub words: Vec<PathBuf>,
    /// Whose variable
    #[arg(long)]
    pub host: String,
    /// In place of a variable: show where each line of this rendered file came from
    #[arg(long, value_name = "PATH", conflicts_with = "role")]
    pub file: Option<String>,
    /// See this role's defaults and variables too
    #[arg(long)]
    pub role: Option<String>,
    #[command(flatten)]
    pub inputs: Inputs,
}

#[derive(Args)]
pub struct Route {
    /// Inventory files or directories, then the URL
    #[arg(value_name = "INVENTORY... URL", required = true)]
    pub words: Vec<PathBuf>,
    /// Where the request starts
    #[arg(long)]
    pub host: String,
    #[command(flatten)]
    pub inputs: Inputs,
}

#[derive(Args)]
pub struct Facts {
    /// Inventory files or directories
    #[arg(value_name = "INVENTORY")]
    pub sources: Vec<PathBuf>,
    /// Only this host's
    #[arg(long)]
    pub host: Option<String>,
    #[command(flatten)]
    pub inputs: Inputs,
}

#[derive(Args)]
pub struct Template {
    /// Inventory files or directories, then the template unless --expr is given
    #[arg(value_name = "INVENTORY... FILE")]
    pub words: Vec<PathBuf>,
    /// Whose variables to use
    #[arg(long)]
    pub host: String,
    /// See this role's defaults and variables too [default: the role that holds FILE]
    #[arg(long)]
    pub role: Option<String>,
    /// A Jinja expression, with or without {{ }}
    #[arg(long, value_name = "EXPRESSION", allow_hyphen_values = true)]
    pub expr: Option<String>,
    #[command(flatten)]
    pub inputs: Inputs,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("view").required(true))]
pub struct Inventory {
    /// Inventory files or directories
    #[arg(value_name = "INVENTORY")]
    pub sources: Vec<PathBuf>,
    /// Every group and host, as JSON
    #[arg(long, group = "view")]
    pub list: bool,
    /// One host's variables, as JSON
    #[arg(long, group = "view")]
    pub host: Option<String>,
    /// The tree of groups and hosts. A group named after the inventories is its root
    #[arg(long, group = "view")]
    pub graph: bool,
    #[command(flatten)]
    pub inputs: Inputs,
}

pub fn parse(mut words: Vec<OsString>) -> Result<(Command, Display), clap::Error> {
    if let Some(at) = misplaced_command(&words) {
        words[1..=at].rotate_right(1);
    }
    let is_command = |word: &str| Cli::command().find_subcommand(word).is_some();
    let matches = Cli::command()
        .try_get_matches_from(&words)
        .map_err(|error| hint_at_file(error, words.get(1).map(Path::new), is_command))?;
    let Cli { command, render, mut display } = Cli::from_arg_matches(&matches)?;
    let given = Given::from_arg_matches(matches.subcommand().map_or(&matches, |(_, own)| own))?;
    (display.deny_warnings, display.redact) = (given.deny_warnings.is_some(), given.redact.is_some());
    Ok((command.unwrap_or(Command::Render(render)), display))
}

/// Where the command is in `noderender --format json check`, which clap would take for a render.
fn misplaced_command(words: &[OsString]) -> Option<usize> {
    if !words.get(1)?.as_encoded_bytes().starts_with(b"-") {
        return None;
    }
    let cli = Cli::command();
    let takes_value = |word: &str| {
        cli.get_arguments().filter(|arg| arg.get_action().takes_values()).any(|arg| {
            arg.get_long().is_some_and(|long| word == format!("--{long}"))
                || arg.get_short().is_some_and(|short| word == format!("-{short}"))
        })
    };
    let mut at = 1;
    loop {
        match words.get(at)?.to_str()? {
            "--" => return None,
            word if word.starts_with('-') => at += 1 + usize::from(takes_value(word)),
            word => return (cli.find_subcommand(word).is_some() && !Path::new(word).exists()).then_some(at),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::common_args::Format;

    fn parsed(line: &str) -> (Command, Display) {
        parse(line.split(' ').map(OsString::from).collect()).unwrap()
    }

    #[test]
    fn the_definition_is_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn options_may_come_before_the_command() {
        let (command, display) = parsed("noderender --format json --legacy -l check check inventory.yml");
        let Command::Check(check) = command else { panic!("not a check") };
        assert_eq!(
            (check.inputs.given.limit, &*check.sources),
            (Some(vec!["check".to_owned()]), &["inventory.yml".into()][..])
        );
        assert!(display.format == Format::Json);
    }

    #[test]
    fn help_shows_only_what_matters_to_a_command_which_still_takes_the_rest() {
        let help = |name| Cli::command().find_subcommand_mut(name).unwrap().render_help().to_string();
        assert!(help("check").contains("--results") && help("check").contains("--golden"));
        assert!(!help("inventory").contains("--results") && !help("lint").contains("--golden"));
        let Command::Inventory(args) = parsed("noderender inventory --list --results r").0 else { panic!() };
        assert_eq!(args.inputs.given.results, Some(vec!["r".into()]));
    }

    #[test]
    fn inventories_and_options_may_be_interleaved() {
        let Command::Explain(explain) = parsed("noderender explain a b --host h name").0 else { panic!() };
        assert_eq!(explain.words, ["a", "b", "name"].map(PathBuf::from));
    }
}
