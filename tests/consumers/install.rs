//! Each way of installing gives a binary that does the main job outside the checkout.
//!
//! It needs git and maturin. The three builds are unoptimised, and share their dependencies.

use std::path::Path;
use std::process::Command;

use pretty_assertions::assert_eq;

use crate::support::{BINARY, Outcome, Sandbox, repository, tree};

const INVENTORY: &str = "\
OSEv3:
  vars: {openshift_deployment_type: origin, openshift_http_proxy: 'http://proxy.example.com:3128'}
  children:
    masters: {hosts: {m1: {openshift_ip: 192.0.2.11}}}
    nodes: {hosts: {m1: , n1: {openshift_ip: 192.0.2.21}}}
";

/// Build tools keep the caller's environment, which says where Rust and its registry are.
fn build(dir: &Path, line: &str) -> Outcome {
    let words = shlex::split(line).unwrap();
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("install");
    Outcome::of(Command::new(&words[0]).args(&words[1..]).current_dir(dir).env("CARGO_TARGET_DIR", target))
        .exits(0)
}

/// What git would commit of the checkout, as a repository of its own.
fn commit_checkout(sandbox: &Sandbox) {
    let listed = build(&repository(""), "git ls-files -z --cached --others --exclude-standard").stdout;
    for path in listed.split_terminator('\0').filter(|path| repository(path).is_file()) {
        sandbox.write(Path::new("source").join(path), std::fs::read(repository(path)).unwrap());
    }
    for path in listed.split_terminator('\0').filter(|path| repository(path).is_symlink()) {
        let link = sandbox.path("source").join(path);
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(repository(path).read_link().unwrap(), link).unwrap();
    }
    for line in ["init -q", "add -A", "-c user.name=test -c user.email=test@example.com commit -qm test"] {
        Outcome::of(sandbox.command("git").args(line.split(' ')).current_dir(sandbox.path("source")))
            .exits(0);
    }
}

fn does_the_main_job(binary: &Path) {
    let sandbox = Sandbox::new(&[("inventory.yml", INVENTORY)]);
    let run = |binary: &Path, line: &str| Outcome::of(sandbox.command(binary).args(line.split(' '))).exits(0);
    run(binary, "inventory.yml -o installed");
    run(Path::new(BINARY), "inventory.yml -o expected");
    assert!(sandbox.read("installed/n1/etc/sysconfig/origin-node").contains("NO_PROXY="));
    assert_eq!(tree(&sandbox.path("installed")), tree(&sandbox.path("expected")));
    run(binary, "init starter");
    run(binary, "check --config starter/noderender.yml");
}

/// One test, since the builds would only wait for each other's lock.
#[test]
fn git_the_crate_and_the_wheel_each_give_a_working_binary() {
    let sandbox = Sandbox::new(&[]);
    let (root, source) = (sandbox.path(""), sandbox.path("source"));
    commit_checkout(&sandbox);

    // A cargo home of its own would download every dependency again.
    build(
        &root,
        &format!("cargo install --debug --locked --root git --git file://{} noderender", source.display()),
    );

    build(&source, "cargo package --locked --no-verify");
    let name = format!("noderender-{}", env!("CARGO_PKG_VERSION"));
    build(&root, &format!("tar xzf {}/install/package/{name}.crate", env!("CARGO_TARGET_TMPDIR")));
    build(&root, &format!("cargo install --debug --locked --root crate --path {name}"));

    build(&source, "maturin build --out ../wheels");
    build(&root, "python3 -m venv wheel");
    build(&root, "wheel/bin/pip install --no-index --find-links wheels noderender");

    for dir in [source, sandbox.path(name)] {
        std::fs::remove_dir_all(dir).unwrap();
    }
    sandbox.run("collection written").exits(0);
    let library = build(&root, "wheel/bin/python -c 'import site; print(site.getsitepackages()[0])'").stdout;
    let installed = tree(&Path::new(library.trim()).join("ansible_collections"));
    for (path, text) in tree(&sandbox.path("written/ansible_collections")) {
        assert_eq!(installed.get(&path), Some(&text), "{path}");
    }
    for way in ["git", "crate", "wheel"] {
        does_the_main_job(&sandbox.path(way).join("bin/noderender"));
    }
}
