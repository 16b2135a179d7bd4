//! The modules that run a command line or a script.

use crate::modules::command::written_by;
use crate::modules::support::args::RAW;
use crate::modules::support::module::{Family, LocalFile, Module};
use crate::modules::support::parameters::Given;
use crate::modules::support::results::OUTPUT;
use crate::modules::support::shell::{commands, words};

const COMMAND_LINE: &str = "_raw_params|cmd:any, argv:any, creates, removes, chdir, executable, stdin, \
    stdin_add_newline:bool=yes, strip_empty_ends:bool=yes, expand_argument_vars:bool=yes";
const TIMES: &[&str] = &["start", "end", "delta"];

pub const MODULES: &[Module] = &[
    command_line("command", Family::Command)
        .takes(&[COMMAND_LINE, "_uses_shell:bool=no"])
        .gives(&["start end delta", OUTPUT])
        .timed_by(TIMES)
        .writes(|args| written_by(args, &commands(args.all(), false))),
    command_line("shell", Family::Shell)
        .takes(&[COMMAND_LINE])
        .gives(&["start end delta", OUTPUT])
        .timed_by(TIMES)
        .writes(|args| written_by(args, &commands(args.all(), true))),
    // These two pass over an argument that they do not know.
    command_line("raw", Family::Shell)
        .takes_among_others(&["_raw_params:any, executable"])
        .gives(&[OUTPUT])
        .writes(|args| written_by(args, &commands(args.all(), true))),
    command_line("script", Family::Script)
        .takes_among_others(&["_raw_params|cmd:any, creates, removes, chdir, executable, decrypt:bool=yes"])
        .gives(&[OUTPUT])
        .writes(|args| written_by(args, &[]))
        .uses_local(script),
    Module::remote("ansible.windows.win_command").free_form(),
    Module::remote("ansible.windows.win_shell").free_form(),
];

const fn command_line(name: &'static str, family: Family) -> Module {
    Module { always_changes: true, ..Module::remote(name).of(family).free_form() }
}

fn script(args: Given) -> Option<LocalFile> {
    Some(LocalFile { argument: RAW, subdir: "files", name: words(args.text(RAW)?).into_iter().next()? })
}
