//! Real systemd, dash and bash read what the built-in playbook writes.

use std::path::Path;
use std::process::Command;

use pretty_assertions::assert_eq;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::json;

use crate::examples;
use crate::scenarios::{self, Environment};
use crate::support::{Outcome, Sandbox, repository, tree};

/// What systemd reads from an environment file, which both shells must agree with.
pub fn environment_file(file: &Path) -> Environment {
    let script = repository("tests/consumers/read_environment.py");
    let printed = Outcome::of(Command::new("python3").arg(script).arg(file)).exits(0);
    let by_systemd = serde_json::from_value(printed.json()).unwrap();
    for shell in ["/bin/sh", "/bin/bash"] {
        assert_eq!(scenarios::sourced(shell, file), by_systemd, "{shell} and systemd on {}", file.display());
    }
    by_systemd
}

/// systemd's own account of a service that has this drop-in.
fn loaded(drop_in: &Path, recursive_errors: &str) -> String {
    let units = Sandbox::new(&[("demo.service", "[Service]\nExecStart=/bin/true\n")]);
    units.write("demo.service.d/drop-in.conf", std::fs::read(drop_in).unwrap());
    let mut verify = units.command("systemd-analyze");
    // Without this option, a line that systemd drops still gives exit status 0. `no` hides dependencies.
    verify.args(["verify", "--man=no", "--recursive-errors", recursive_errors, "demo.service"]);
    verify
        .env("SYSTEMD_LOG_LEVEL", "debug")
        .env("SYSTEMD_UNIT_PATH", format!("{}:", units.path("").display()));
    Outcome::of(&mut verify).exits(0).stdout
}

fn read(file: &Path) -> Environment {
    if file.extension().is_none_or(|extension| extension != "conf") {
        return environment_file(file);
    }
    let dump = loaded(file, "no");
    let variables =
        dump.lines().filter_map(|line| line.trim_start().strip_prefix("Environment: ")?.split_once('='));
    variables.map(|(name, value)| (name.into(), value.into())).collect()
}

#[test]
fn the_scenarios_hold() {
    for file in ["reports.yml", "openshift.yml", "kubespray.yml", "settings.yml", "installers.yml"] {
        scenarios::all(file, read);
    }
}

#[test]
fn no_line_of_the_examples_is_lost() {
    for example in examples::EXAMPLES {
        let sandbox = examples::rendered(example);
        let mut files = tree(&sandbox.path("out"));
        files.retain(|path, _| path.contains("/etc/") && !path.starts_with('.') && !path.ends_with(".yaml"));
        assert!(!files.is_empty());
        for (path, text) in files {
            let is_assignment = |line: &&str| match path.ends_with(".conf") {
                true => line.starts_with("Environment="),
                false => !line.is_empty() && !line.starts_with('#'),
            };
            assert_eq!(
                read(&sandbox.path("out").join(&path)).len(),
                text.lines().filter(is_assignment).count(),
                "{path}"
            );
        }
    }
}

#[test]
fn the_network_drop_in_both_pulls_in_and_waits_for_the_network() {
    let sandbox = examples::rendered(("kubernetes-services", "inventory.yml"));
    let dump =
        loaded(&sandbox.path("out/node1/etc/systemd/system/kube-proxy.service.d/10-network.conf"), "one");
    for dependency in
        ["Wants: network-online.target", "After: network-online.target", "After: network.target"]
    {
        assert!(dump.contains(dependency), "no `{dependency}` in:\n{dump}");
    }
}

#[test]
fn any_accepted_value_comes_back_intact() {
    const HOSTS: usize = 48;
    const SPECIAL: &str = r##"[a-c0-1 \\"'$`%#;&|<>(){}!~:=@é€\x{a0}\x{2028}😀]"##;
    let password = "([a-z!$&'()*+,;=:@~_.-]|%[0-9A-F]{2}){1,12}";
    let any_text = proptest::string::string_regex(&format!("{SPECIAL}{{0,12}}")).unwrap();
    let entry = proptest::string::string_regex(&format!("x{SPECIAL}{{0,12}}x")).unwrap();
    let cases = proptest::collection::vec((password, entry, proptest::collection::vec(any_text, 20)), HOSTS);
    let cases = cases.new_tree(&mut TestRunner::deterministic()).unwrap().current();

    let proxy = |password| format!("http://user:{password}@proxy.example.com:3128");
    let variables = |values: &[String]| -> Environment {
        (0..).map(|number| format!("V{number}")).zip(values.iter().cloned()).collect()
    };
    let hosts = format!("[masters]\nn0 openshift_ip=192.0.2.1\n[nodes]\nn[0:{}]\n", HOSTS - 1);
    let sandbox = Sandbox::new(&[("hosts", &hosts)]);
    for (number, (password, entry, values)) in cases.iter().enumerate() {
        let settings = [
            ("openshift_http_proxy", json!(proxy(password))),
            ("openshift_no_proxy", json!([entry])),
            ("openshift_node_env_vars", json!(variables(values))),
        ];
        // Tagged, so that `{{` in a value is text. YAML 1.1 takes a raw U+2028 for a line break.
        let lines =
            settings.map(|(name, value)| format!("{name}: !unsafe {value}\n").replace('\u{2028}', "\\u2028"));
        sandbox.write(format!("host_vars/n{number}.yml"), lines.concat());
    }
    sandbox.run("hosts -o out -e 'deployment_type=origin noderender_proxy_units=demo'").exits(0);

    for (number, (password, entry, values)) in cases.iter().enumerate() {
        let file = |path| read(&sandbox.path(format!("out/n{number}/etc/{path}")));
        let [node, drop_in] =
            ["sysconfig/origin-node", "systemd/system/demo.service.d/http-proxy.conf"].map(file);
        for found in [&node, &drop_in] {
            assert_eq!(found["HTTP_PROXY"], proxy(password));
            assert!(
                found["NO_PROXY"].split(',').any(|it| it == entry),
                "{entry:?} is not in {:?}",
                found["NO_PROXY"]
            );
        }
        for (name, value) in variables(values) {
            assert_eq!(node[&name], value);
        }
    }
}
