//! The example inventories.

use crate::support::{Sandbox, repository};

/// Each example's directory under `inventories/`, and its inventory file.
pub const EXAMPLES: [(&str, &str); 5] = [
    ("openshift-3.2", "inventory.yml"),
    ("openshift-3.9-ini", "hosts.ini"),
    ("openshift-3.11-ha", "inventory.yml"),
    ("kubespray", "inventory.yml"),
    ("kubernetes-services", "inventory.yml"),
];

/// A copy of an example, rendered into `out/`.
pub fn rendered((name, inventory): (&str, &str)) -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    sandbox.copy(&repository("inventories").join(name), "");
    sandbox.run(&format!("{inventory} -o out --deny-warnings")).exits(0);
    sandbox
}
