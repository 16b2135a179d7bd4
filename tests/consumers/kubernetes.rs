//! The real kube-controller-manager parses the flags that the built-in playbook writes.

use std::collections::BTreeMap;

use pretty_assertions::assert_eq;

use crate::examples;
use crate::support::{Outcome, Sandbox};
use crate::systemd::environment_file;

/// With no kubeconfig to be found, it logs each flag as parsed and exits, having contacted nothing.
fn parsed_flags(sandbox: &Sandbox, file: &str) -> BTreeMap<String, String> {
    let arguments = &environment_file(&sandbox.path(file))["KUBE_CONTROLLER_MANAGER_ARGS"];
    let mut command = sandbox.command("kube-controller-manager");
    command.args(arguments.split_whitespace()).args([
        "--v=2",
        "--kubeconfig=/nonexistent",
        "--secure-port=0",
    ]);
    let log = Outcome::of(&mut command).exits(1).says("/nonexistent").stderr;
    let flags = log.lines().filter_map(|line| line.split_once("FLAG: --")?.1.split_once('='));
    flags.map(|(name, value)| (name.into(), value.trim_matches('"').into())).collect()
}

#[test]
fn the_examples_flags_are_obeyed() {
    let sandbox = examples::rendered(("kubernetes-services", "inventory.yml"));
    let flags = parsed_flags(&sandbox, "out/cp1/etc/kubernetes/controller-manager");
    // Each of the three booleans is the opposite of its default.
    for (name, value) in [
        ("allocate-node-cidrs", "true"),
        ("configure-cloud-routes", "false"),
        ("leader-elect", "false"),
        ("cluster-cidr", "10.233.64.0/18"),
        ("service-cluster-ip-range", "10.233.0.0/18"),
        ("controllers", "[*,-ttl-controller]"),
        ("node-monitor-period", "10s"),
    ] {
        assert_eq!(flags[name], value, "--{name}");
    }
}

#[test]
fn openshifts_sdn_turns_both_booleans_off() {
    let sandbox = examples::rendered(("openshift-3.11-ha", "inventory.yml"));
    sandbox.run("inventory.yml -o out -e noderender_controller_manager=yes").exits(0);
    let flags = parsed_flags(&sandbox, "out/master2.example.com/etc/kubernetes/controller-manager");
    assert_eq!([&flags["allocate-node-cidrs"], &flags["configure-cloud-routes"]], ["false", "false"]);
    assert_eq!(flags["cluster-cidr"], "10.128.0.0/14");
}
