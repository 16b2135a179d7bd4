//! The computed facts, and the messages about settings that cannot be used.

use insta::assert_snapshot;
use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::Sandbox;

const HOSTS: &str = "\
masters:
  hosts:
    m1.example.com: {openshift_ip: 192.0.2.11}
nodes:
  hosts:
    m1.example.com:
    n1.example.com: {openshift_ip: 192.0.2.21}
";

fn openshift(variables: &str) -> Sandbox {
    let variables = format!("deployment_type: origin\nopenshift_https_proxy: http://proxy:3128\n{variables}");
    Sandbox::new(&[("inventory.yml", HOSTS), ("group_vars/all.yml", &variables)])
}

#[track_caller]
fn messages(sandbox: &Sandbox, code: i32) -> String {
    sandbox.run("inventory.yml -o out").exits(code).stderr
}

#[test]
fn only_masters_have_master_facts_and_every_host_has_the_clusters() {
    let sandbox = openshift("openshift_release: v3.2\n");
    let facts =
        |host| sandbox.run(&format!("facts inventory.yml --host {host} --format json")).exits(0).json();
    let (master, node) = (facts("m1.example.com"), facts("n1.example.com"));
    assert_eq!(master["openshift"]["master"]["sdn_cluster_network_cidr"], "10.1.0.0/16");
    assert_eq!(node["openshift"].get("master"), None);
    assert_eq!(
        node["openshift"]["common"]["no_proxy"],
        json!([".cluster.local", "m1.example.com", "n1.example.com"])
    );
    assert_eq!(node["cluster"], master["cluster"]);
    assert_eq!(node["cluster"]["kube_service_ip"], "172.30.0.1");
}

#[test]
fn a_kubespray_playbook_needs_addresses_only_if_it_reads_the_list() {
    let play = |expression| {
        format!(
            "- {{hosts: k8s_cluster, gather_facts: false, tasks: [copy: {{dest: /x, content: '{{{{ {expression} }}}}'}}]}}"
        )
    };
    let sandbox = Sandbox::new(&[
        ("inventory.yml", "kube_control_plane: {hosts: {cp1: }, vars: {http_proxy: 'http://proxy'}}"),
        ("networks.yml", &play("cluster.portal_net")),
        ("list.yml", &play("cluster.no_proxy")),
    ]);
    sandbox.run("inventory.yml -o out --profile kubespray --playbook networks.yml").exits(0);
    assert_eq!(sandbox.read("out/cp1/x"), "10.233.0.0/18");
    sandbox
        .run("inventory.yml -o out --profile kubespray --playbook list.yml")
        .exits(1)
        .says("`ip` or `access_ip`");
}

#[test]
fn every_bad_setting_of_a_host_is_reported_in_one_run() {
    let variables = "openshift_http_proxy: http://user:pass#word@proxy:3128\nopenshift_no_proxy: 10.0.*\n";
    assert_snapshot!(messages(&openshift(variables), 1));
}

#[test]
fn overlapping_networks() {
    assert_snapshot!(messages(&openshift("openshift_portal_net: 10.130.0.0/16\n"), 1));
}

#[test]
fn an_unquoted_release() {
    assert_snapshot!(messages(&openshift("openshift_release: 3.10\n"), 1));
}

#[test]
fn an_undefined_variable_in_a_setting() {
    let variables = "proxy_host: proxy\nopenshift_http_proxy: http://{{ proxy_hots }}:3128\n";
    assert_snapshot!(messages(&openshift(variables), 1));
}

#[test]
fn a_node_with_its_own_network() {
    let sandbox = openshift("openshift_portal_net: 172.24.0.0/16\n");
    sandbox.write("host_vars/n1.example.com.yml", "openshift_portal_net: 172.25.0.0/16\n");
    assert_snapshot!(messages(&sandbox, 0));
}

#[test]
fn an_inventory_of_no_installer() {
    assert_snapshot!(messages(&Sandbox::new(&[("inventory.yml", "web: {hosts: {w1: }}\n")]), 1));
}
