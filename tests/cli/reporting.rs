//! What every command shares: exit statuses, formats, colour and pipes.

use std::fs::File;

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::fleet::{FIRST_SECRET, fleet};
use crate::support::{BINARY, Outcome, Sandbox};

#[test]
fn wrong_usage_exits_2() {
    let project = Sandbox::new(&[("hosts", "a\n")]);
    for (line, said) in [
        ("", "Usage"),
        ("hosts", "-o DIR"),
        ("hosts -o out --frobnicate", "--frobnicate"),
        ("hosts -o out --jobs 0", "--jobs"),
        ("chek hosts", "did you mean `check`?"),
        ("inventory hosts", "--list"),
        ("template -i hosts --host a", "--expr"),
    ] {
        project.run(line).exits(2).says(said);
    }
}

#[test]
fn every_command_has_examples_and_json() {
    let project = fleet(1);
    for line in [
        "render -o out",
        "check",
        "diff golden out",
        "lint",
        "explain --host node001 inventory_hostname",
        "route --host node001 http://example.com",
        "template --host node001 templates/app.j2",
        "inventory --graph",
        "init new",
        "completions zsh",
        "man",
    ] {
        let command = line.split(' ').next().unwrap();
        project.run(&format!("{command} --help")).exits(0).prints("Example");
        let document = project.run(&format!("{line} --format json")).exits(0).json();
        let frame = ["format", "command", "status", "diagnostics"].map(|key| document[key].clone());
        assert_eq!(frame, [json!(1), json!(command), json!(0), json!([])]);
    }
    assert_eq!(
        project.run("inventory --list --format json").exits(0).json()["nodes"]["hosts"],
        json!(["node001"])
    );
    assert_eq!(project.run("facts --format json").exits(0).json()["profile"], "none");
}

#[test]
fn one_fault_on_hundreds_of_hosts_is_told_once_in_every_format() {
    let project = fleet(300);
    project.write("templates/app.j2", "a=1\nb={{ inventory_hostnam }}\n");
    insta::assert_snapshot!(project.run("render -o out").exits(1).stderr);
    let document = project.run("render -o out --format json").exits(1).json();
    let [diagnostic] = &document["diagnostics"].as_array().unwrap()[..] else { panic!("{document}") };
    assert_eq!(diagnostic["location"], json!({"file": "templates/app.j2", "line": 2, "column": 6}));
    assert_eq!(diagnostic["hosts"].as_array().unwrap().len(), 300);
    project.run("render -o out --format github").prints("::error file=templates/app.j2,line=2,col=6,");
}

#[test]
fn a_quoted_line_gives_away_no_secret() {
    let project = fleet(1);
    project.write("hosts.ini", "a proxy=http://me:hunter2@p level='{{ missing }}' aws_secret_key=hunter3\n");
    project.write("templates/app.j2", "{{ level }}");
    for format in ["human", "json", "github"] {
        project
            .run(&format!("render -o out --format {format}"))
            .exits(1)
            .says("hosts.ini:1:")
            .never_shows("hunter");
    }
    project.write("group_vars/all.yml", FIRST_SECRET.0);
    project.run("template --host a --expr 'lookup(\"file\", word)'").exits(1).never_shows("hunter");
}

#[test]
fn denied_warnings_leave_nothing_written() {
    let project = fleet(1);
    project.write("group_vars/all.yml", "level: 1\nlevel: 2\n");
    project.run("render -o out --deny-warnings").exits(1).says("warning[").says("--deny-warnings");
    assert!(!project.path("out").exists());
    project.run("render -o out").exits(0).says("warning[");
}

#[test]
fn a_graph_may_start_at_a_group_and_a_listing_may_be_redacted() {
    let project =
        Sandbox::new(&[("hosts", "[web]\na db_password=hunter2 proxy=http://me:hunter3@p\n[db]\nb\n")]);
    assert_eq!(project.run("inventory -i hosts --graph web").exits(0).stdout, "@web:\n  |--a\n");
    project.run("inventory --graph hosts").exits(0).prints("@db:");
    assert_eq!(project.run("inventory hosts --host a").json()["db_password"], "hunter2");
    let hidden = project.run("inventory hosts --host a --redact").json();
    assert_eq!(hidden, json!({"db_password": "<redacted>", "proxy": "http://me:<redacted>@p"}));
}

#[test]
fn template_prints_exact_text_and_expressions_keep_their_type() {
    let project = fleet(2);
    project.write("raw.j2", "\u{1b}[1m{{ inventory_hostname }}");
    assert_eq!(project.run("template --host node002 raw.j2").exits(0).stdout, "\u{1b}[1mnode002");
    assert_eq!(project.run("template --host node001 --expr groups.all").stdout, "['node001', 'node002']\n");
    assert_eq!(
        project.run("template --host node001 --expr '{{ [1, none] }}' --format json").json()["value"],
        json!([1, null])
    );
    project.run("template --host node01 --expr 1").exits(1).says("did you mean `node001`?");
}

/// `script` gives the program a terminal.
#[test]
fn colour_needs_a_terminal_and_yields_to_no_color() {
    let project = fleet(1);
    let on_terminal = |settings: &str| {
        let line = format!("TERM=xterm {settings} '{BINARY}' check -e level=2");
        Outcome::of(project.command("script").args(["-qec", &line, "/dev/null"])).exits(1)
    };
    on_terminal("").prints("\u{1b}[32m+level=2");
    on_terminal("NO_COLOR=1").never_shows("\u{1b}");
    project.run("check -e level=2").never_shows("\u{1b}");
    project.run("check -e level=2 --color always").prints("\u{1b}[32m+level=2");
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_verdict_but_a_full_disk_is_trouble() {
    let project = fleet(1);
    for (line, status) in
        [("check -e level=2", 1), ("inventory --list", 0), ("man", 0), ("completions bash", 0), ("--help", 0)]
    {
        let (_, closed) = std::io::pipe().unwrap();
        let outcome = Outcome::of(project.command(BINARY).args(line.split(' ')).stdout(closed)).exits(status);
        assert_eq!(outcome.stderr, "", "{line}");
    }
    let full = File::options().write(true).open("/dev/full").unwrap();
    Outcome::of(project.command(BINARY).arg("man").stdout(full)).exits(2).says("standard output");
}

#[test]
fn bash_completes_commands_and_options() {
    let project = Sandbox::new(&[]);
    project.write("completions", project.run("completions bash").exits(0).stdout);
    let script = ". ./completions; COMP_WORDS=(noderender check --gol); COMP_CWORD=2; _noderender noderender --gol check; echo $COMPREPLY";
    assert_eq!(Outcome::of(project.command("bash").args(["-c", script])).exits(0).stdout, "--golden\n");
}
