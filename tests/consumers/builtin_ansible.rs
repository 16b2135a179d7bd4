//! Given our facts, real Ansible writes the same bytes from the built-in playbook as we do.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::{Outcome, Sandbox, repository, tree};

/// What every host holds beforehand, so that each kind of edit has something to change.
const BASE: [(&str, &str); 3] = [
    (
        "etc/sysconfig/docker",
        "# site settings\nOPTIONS='--old'\nHTTP_PROXY=http://old:80\nHTTPS_PROXY=http://old:80\n",
    ),
    ("etc/sysconfig/docker-network", "DOCKER_NETWORK_OPTIONS=\n"),
    ("etc/origin/node/node-config.yaml", "kind: NodeConfig\nnodeIP: ''\n"),
];

/// `hosts` are a host of each kind; Ansible takes seconds for each.
fn compare(example: &str, inventory: &str, playbook: &str, hosts: &[&str], variables: serde_json::Value) {
    let sandbox = Sandbox::new(&[("extra.json", &variables.to_string())]);
    sandbox.copy(&repository("inventories").join(example), "");
    let limit = hosts.join(",");
    for (path, text) in BASE {
        sandbox.write(format!("base/{path}"), text);
        hosts.iter().for_each(|host| sandbox.write(format!("roots/{host}/{path}"), text));
    }
    sandbox.run(&format!("{inventory} -e @extra.json --base base --limit {limit} -o out")).exits(0);
    for host in hosts {
        let facts =
            sandbox.run(&format!("facts {inventory} -e @extra.json --host {host} --format json")).exits(0);
        sandbox.write(format!("host_vars/{host}.json"), facts.stdout);
    }
    sandbox.write("derived.yml", "k8s_cluster: {children: {kube_control_plane: , kube_node: }}");

    let root = json!({"noderender_root": sandbox.path("roots/{{ inventory_hostname }}")}).to_string();
    let mut ansible = sandbox.command("ansible-playbook");
    ansible.args([
        "-i",
        inventory,
        "-i",
        "derived.yml",
        "--connection=local",
        "--limit",
        &limit,
        "-e",
        &root,
    ]);
    ansible
        .args(["-e", "ansible_python_interpreter={{ ansible_playbook_python }}"])
        .env("ANSIBLE_PIPELINING", "1");
    Outcome::of(ansible.arg(repository("templates").join(playbook))).exits(0);

    for host in hosts {
        let mut ours = tree(&sandbox.path("base"));
        ours.extend(tree(&sandbox.path("out").join(host)));
        assert_eq!(tree(&sandbox.path("roots").join(host)), ours, "{host}");
    }
}

#[test]
fn openshift_3_2() {
    let awkward =
        json!({"openshift_https_proxy": "", "openshift_node_env_vars": {"ODD": "a \\1 \"$b\" `c` é"}});
    compare("openshift-3.2", "inventory.yml", "openshift.yml", &["master.example.com"], awkward);
}

#[test]
fn openshift_3_9() {
    let hosts = ["master1.example.org", "node1.example.org", "lb.example.org"];
    compare(
        "openshift-3.9-ini",
        "hosts.ini",
        "openshift.yml",
        &hosts,
        json!({"ansible_selinux": {"status": "enabled"}}),
    );
}

#[test]
fn openshift_3_11() {
    let variables = json!({"noderender_proxy_units": "kube-proxy", "openshift_no_proxy": "a%b\\c"});
    compare("openshift-3.11-ha", "inventory.yml", "openshift.yml", &["master1.example.com"], variables);
}

#[test]
fn openshift_3_11_without_a_proxy() {
    let variables = json!({"openshift_http_proxy": "", "openshift_use_crio_only": false});
    compare("openshift-3.11-ha", "inventory.yml", "openshift.yml", &["compute1.example.com"], variables);
}

#[test]
fn kubespray() {
    compare("kubernetes-services", "inventory.yml", "kubespray.yml", &["cp1"], json!({}));
}
