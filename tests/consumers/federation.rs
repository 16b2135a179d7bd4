//! A real kube-apiserver, on loopback, accepts the directory of federated types, and accepts it again.

use std::net::TcpListener;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use pretty_assertions::assert_eq;

use crate::examples;
use crate::support::{Outcome, Sandbox};

/// Stands in for what installing kubefed leaves: its namespace, and the type of the configs.
const KUBEFED: &str = "
{apiVersion: v1, kind: Namespace, metadata: {name: kube-federation-system}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: federatedtypeconfigs.core.kubefed.io}
spec:
  group: core.kubefed.io
  names: {kind: FederatedTypeConfig, plural: federatedtypeconfigs}
  scope: Namespaced
  versions:
    - {name: v1beta1, served: true, storage: true,
       schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
";

const FEDERATED_DEPLOYMENT: &str = "
apiVersion: types.kubefed.io/v1beta1
kind: FederatedDeployment
metadata: {name: web, namespace: kube-federation-system}
spec:
  template: {spec: {replicas: 2}}
  placement: {clusters: [{name: east}]}
  overrides: [{clusterName: east, clusterOverrides: [{path: /spec/replicas, value: 5}]}]
";

/// Ends with the test, whether or not that passes.
struct Server(Child);

impl Server {
    fn start(sandbox: &Sandbox, program: &str, arguments: &str) -> Self {
        let log = std::fs::File::create(sandbox.path(format!("{program}.log"))).unwrap();
        let mut command = sandbox.command(program);
        Self(command.args(arguments.split_whitespace()).stdout(Stdio::null()).stderr(log).spawn().unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn start_cluster(sandbox: &Sandbox) -> [Server; 2] {
    let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [store, peer, api] = listeners.map(|listener| listener.local_addr().unwrap());
    Outcome::of(sandbox.command("openssl").args(["genrsa", "-out", "accounts.key", "2048"])).exits(0);
    sandbox.write("tokens.csv", "made-up-token,admin,1,system:masters\n");
    sandbox.write(
        "kubeconfig",
        format!(
            "clusters: [{{name: test, cluster: {{server: 'https://{api}', certificate-authority: certs/apiserver.crt}}}}]
users: [{{name: test, user: {{token: made-up-token}}}}]
contexts: [{{name: test, context: {{cluster: test, user: test}}}}]
current-context: test"
        ),
    );
    let etcd = format!(
        "--data-dir=etcd --listen-client-urls=http://{store} --advertise-client-urls=http://{store}
         --listen-peer-urls=http://{peer} --initial-advertise-peer-urls=http://{peer} --initial-cluster=default=http://{peer}"
    );
    let apiserver = format!(
        "--etcd-servers=http://{store} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={}
         --endpoint-reconciler-type=none --cert-dir=certs --token-auth-file=tokens.csv
         --service-cluster-ip-range=10.233.0.0/18 --service-account-issuer=test
         --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key",
        api.port()
    );
    let servers =
        [Server::start(sandbox, "kube-apiserver", &apiserver), Server::start(sandbox, "etcd", &etcd)];
    let deadline = Instant::now() + Duration::from_secs(120);
    while kubectl(sandbox, "get --raw /livez").stdout != "ok" {
        assert!(Instant::now() < deadline, "{}", sandbox.read("kube-apiserver.log"));
        std::thread::sleep(Duration::from_millis(500));
    }
    servers
}

fn kubectl(sandbox: &Sandbox, arguments: &str) -> Outcome {
    Outcome::of(sandbox.command("kubectl").arg("--kubeconfig=kubeconfig").args(arguments.split_whitespace()))
}

#[test]
fn applying_the_directory_enables_each_type_and_can_be_repeated() {
    const APPLY: &str = "apply -f out/cp1/etc/kubernetes/federation";
    const WAIT: &str = "wait --for=condition=Established --timeout=60s crd --all";
    let sandbox = examples::rendered(("kubernetes-services", "inventory.yml"));
    let _servers = start_cluster(&sandbox);
    sandbox.write("kubefed.yaml", KUBEFED);
    kubectl(&sandbox, "apply -f kubefed.yaml").exits(0);
    kubectl(&sandbox, WAIT).exits(0);

    // Three types, each with its config and its CRD.
    assert_eq!(kubectl(&sandbox, APPLY).exits(0).stdout.matches(" created\n").count(), 6);
    kubectl(&sandbox, WAIT).exits(0);
    sandbox.write("web.yaml", FEDERATED_DEPLOYMENT);
    kubectl(&sandbox, "apply -f web.yaml").exits(0);
    assert_eq!(kubectl(&sandbox, APPLY).exits(0).stdout.matches(" unchanged\n").count(), 6);

    // Disabling a type deletes its config and leaves its CRD, which once made enabling it again fail.
    kubectl(&sandbox, "delete -f out/cp1/etc/kubernetes/federation/deployments.apps.yaml").exits(0);
    kubectl(&sandbox, APPLY).exits(0).prints("deployments.apps created");
    let stored = kubectl(&sandbox, "get -f web.yaml -o json").exits(0).json();
    assert_eq!(stored["spec"]["template"]["spec"]["replicas"], 2);
    assert_eq!(stored["spec"]["overrides"][0]["clusterOverrides"][0]["value"], 5);
}
