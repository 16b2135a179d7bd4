//! Runs the `console` blocks of a page, and gives the page as it should read.
//!
//! Each page has a sandbox with a copy of `inventories/`. A `$ ` line goes to sh, and `cd` lasts. In the
//! output, a line `...` stands for any lines, and a last line `[exit 1]` gives the status. A fence such as
//! `yaml,file=site.yml` writes that file. `console,ansible` blocks need real Ansible.

use std::fs;
use std::path::{Path, PathBuf};

use pretty_assertions::assert_eq;

use crate::support::{BINARY, Outcome, Sandbox, repository};

/// The README and the book.
pub fn pages() -> Vec<PathBuf> {
    let book = fs::read_dir(repository("book/src")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> = book.chain([repository("README.md")]).collect();
    pages.retain(|page| page.extension().is_some_and(|it| it == "md") && page.exists());
    pages.sort();
    pages
}

/// With `UPDATE_BOOK` set, rewrites the pages instead. `fences` are the kinds of block to run.
pub fn verify(pages: &[PathBuf], fences: &[&str]) {
    assert!(!pages.is_empty());
    for page in pages {
        let written = fs::read_to_string(page).unwrap();
        let actual = replay(&written, fences);
        if std::env::var_os("UPDATE_BOOK").is_none() {
            assert_eq!(written, actual, "{} is out of date; UPDATE_BOOK=1 rewrites it", page.display());
        } else if actual != written {
            fs::write(page, actual).unwrap();
        }
    }
}

pub fn replay(page: &str, fences: &[&str]) -> String {
    let sandbox = Sandbox::new(&[]);
    if page.contains("inventories/") {
        sandbox.copy(&repository("inventories"), "work/inventories");
    }
    fs::create_dir_all(sandbox.path("work")).unwrap();
    let mut shell = Shell { dir: sandbox.path("work"), sandbox };
    let (mut lines, mut replayed) = (page.split_inclusive('\n'), String::new());
    while let Some(line) = lines.next() {
        replayed += line;
        let Some(fence) = line.trim_end().strip_prefix("```") else { continue };
        let block: String = lines.by_ref().take_while(|line| line.trim_end() != "```").collect();
        if let Some((_, path)) = fence.split_once(",file=") {
            shell.sandbox.write(shell.dir.join(path), &block);
        }
        replayed += &if fences.contains(&fence) { shell.replay(&block) } else { block };
        replayed += "```\n";
    }
    replayed
}

struct Shell {
    sandbox: Sandbox,
    dir: PathBuf,
}

impl Shell {
    fn replay(&mut self, block: &str) -> String {
        let (mut lines, mut replayed) = (block.lines().peekable(), String::new());
        while let Some(first) = lines.next() {
            let mut command = first.strip_prefix("$ ").expect("a console block starts with `$ `").to_owned();
            while command.ends_with('\\') {
                command = format!("{command}\n{}", lines.next().unwrap());
            }
            let written: Vec<_> =
                std::iter::from_fn(|| lines.next_if(|line| !line.starts_with("$ "))).collect();
            let output = self.run(&command);
            let actual: Vec<_> = output.trim_end().lines().map(str::trim_end).collect();
            let failed = |lines: &[&str]| {
                lines.last().filter(|line| line.starts_with("[exit ")).map(|it| it.to_string())
            };
            let is_true = fits(&written, &actual) && failed(&written) == failed(&actual);
            replayed += &format!("$ {command}\n");
            replayed.extend(if is_true { written } else { actual }.iter().map(|line| format!("{line}\n")));
        }
        replayed
    }

    fn run(&mut self, command: &str) -> String {
        let inherited = std::env::var("PATH").unwrap();
        let path = format!("{}:{inherited}", Path::new(BINARY).parent().unwrap().display());
        let script = format!("exec 2>&1\numask 022\n{command}\nstatus=$?\npwd >\"$HOME/dir\"\nexit $status");
        let mut sh = self.sandbox.command("sh");
        let outcome = Outcome::of(sh.args(["-c", &script]).env("PATH", path).current_dir(&self.dir));
        self.dir = self.sandbox.read("dir").trim_end().into();
        match outcome.code {
            Some(0) => outcome.stdout,
            code => format!("{}\n[exit {}]", outcome.stdout.trim_end(), code.unwrap_or(-1))
                .trim_start()
                .to_owned(),
        }
    }
}

fn fits(written: &[&str], actual: &[&str]) -> bool {
    match written {
        [] => actual.is_empty(),
        ["...", rest @ ..] => (0..=actual.len()).any(|skipped| fits(rest, &actual[skipped..])),
        [first, rest @ ..] => actual.first() == Some(first) && fits(rest, &actual[1..]),
    }
}
