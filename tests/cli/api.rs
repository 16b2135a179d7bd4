//! The public Rust API.

use noderender::{Profile, Renderer};
use pretty_assertions::assert_eq;

use crate::support::{Sandbox, repository, tree};

const PLAYBOOK: &str = "
- hosts: all
  gather_facts: false
  tasks:
    - copy: {dest: /etc/proxy, content: '{{ proxy }}'}
";

fn project() -> (Sandbox, Renderer) {
    let project = Sandbox::new(&[("hosts", "b\na\n"), ("site.yml", PLAYBOOK)]);
    let renderer = Renderer::new(project.path("hosts")).playbook(project.path("site.yml"));
    (project, renderer)
}

#[test]
fn it_writes_what_the_program_writes() {
    let (sandbox, inventory) = (Sandbox::new(&[]), repository("inventories/kubespray/inventory.yml"));
    sandbox.run(&format!("'{}' -o program", inventory.display())).exits(0);
    let rendering = Renderer::new(inventory).profile(Profile::Kubespray).render().unwrap();
    rendering.write(sandbox.path("library")).unwrap();
    assert_eq!(tree(&sandbox.path("program")), tree(&sandbox.path("library")));
}

#[test]
fn files_are_listed_and_read() {
    let rendering = project().1.extra_vars("proxy=p").render().unwrap();
    assert_eq!(Vec::from_iter(rendering.hosts()), ["a", "b"]);
    assert_eq!(Vec::from_iter(rendering.paths("a")), ["/etc/proxy"]);
    assert_eq!(rendering.read("b", "/etc/proxy").unwrap(), b"p");
    assert_eq!(
        rendering.read("c", "/etc/proxy").unwrap_err().to_string(),
        "no /etc/proxy was rendered for c"
    );
}

#[test]
fn an_error_has_its_file_and_line() {
    let error = project().1.render().unwrap_err().to_string();
    assert!(error.contains("`proxy` is undefined") && error.contains("site.yml:5:"), "{error}");
}

#[test]
fn a_golden_tree_is_made_checked_and_kept_free_of_secrets() {
    let (project, renderer) = project();
    let golden = project.path("golden");
    let with = |host: &str| renderer.clone().extra_vars(format!("proxy=http://me:hunter2@{host}"));
    assert!(with("old").render().unwrap().check(&golden).unwrap_err().to_string().contains("no golden tree"));
    with("old").redact(true).render().unwrap().update(&golden).unwrap();
    with("old").render().unwrap().check(&golden).unwrap();

    let changed = with("new").render().unwrap();
    let difference = changed.check(&golden).unwrap_err().to_string();
    assert!(difference.contains("+http://me:<redacted>@new"), "{difference}");
    changed.update(&golden).unwrap();
    assert_eq!(project.read("golden/a/etc/proxy"), "http://me:<redacted>@new");
}
