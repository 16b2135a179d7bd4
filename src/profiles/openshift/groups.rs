//! Each host's part in the cluster, and the `oo_*` groups that the installer derives.

use indexmap::IndexSet;

use crate::inventory::HostId;
use crate::profiles::builder::ProfileFactsBuilder;

/// Old and new hosts alike.
pub struct Roles {
    pub first_master: HostId,
    pub masters: IndexSet<HostId>,
    pub nodes: IndexSet<HostId>,
    pub etcd: IndexSet<HostId>,
    pub balancers: IndexSet<HostId>,
    /// Masters, nodes and etcd hosts: those that NO_PROXY names.
    pub members: IndexSet<HostId>,
    /// The members, and the balancers and storage hosts.
    pub all: IndexSet<HostId>,
}

const MEMBERS: [&str; 6] = ["masters", "new_masters", "nodes", "new_nodes", "etcd", "new_etcd"];

pub fn derive(builder: &mut ProfileFactsBuilder) -> Option<Roles> {
    let roles = Roles {
        first_master: builder.first_master("masters")?,
        masters: builder.members(&["masters", "new_masters"]),
        nodes: builder.members(&["nodes", "new_nodes"]),
        etcd: builder.members(&["etcd", "new_etcd"]),
        balancers: builder.members(&["lb"]),
        members: builder.members(&MEMBERS),
        all: builder.members(&[
            "masters",
            "nodes",
            "etcd",
            "new_etcd",
            "lb",
            "nfs",
            "new_masters",
            "new_nodes",
        ]),
    };
    let hosts = |groups: &[&str]| Vec::from_iter(builder.members(groups));
    let new_or_else =
        |new, old| Some(hosts(&[new])).filter(|new| !new.is_empty()).unwrap_or_else(|| hosts(&[old]));
    let derived = [
        ("oo_all_hosts", roles.all.iter().copied().collect()),
        ("oo_masters", hosts(&["masters", "new_masters"])),
        ("oo_first_master", vec![roles.first_master]),
        ("oo_masters_to_config", new_or_else("new_masters", "masters")),
        ("oo_nodes_to_config", new_or_else("new_nodes", "nodes")),
        ("oo_etcd_to_config", hosts(&["etcd"])),
        ("oo_new_etcd_to_config", hosts(&["new_etcd"])),
        ("oo_first_etcd", hosts(&["etcd"]).into_iter().take(1).collect()),
        ("oo_lb_to_config", hosts(&["lb"])),
        ("oo_nfs_to_config", hosts(&["nfs"])),
        ("oo_glusterfs_to_config", hosts(&["glusterfs", "glusterfs_registry"])),
    ];
    builder.derive_groups(&derived);
    builder.declare_groups(&[&MEMBERS[..], &["lb", "nfs"]].concat());
    Some(roles)
}
