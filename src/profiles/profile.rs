//! Which installer an inventory was written for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic};
use crate::input::files::BUILTIN;
use crate::value::Result;
use crate::vars::{Scope, Stack, VarStore};

/// The installer whose facts and groups are computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[value(rename_all = "lower")]
#[non_exhaustive]
pub enum Profile {
    /// openshift-ansible 3.2 to 3.11.
    #[value(help = None)]
    OpenShift,
    /// kubespray.
    #[value(help = None)]
    Kubespray,
    /// Plain Ansible, with no built-in files.
    #[value(help = None)]
    None,
}

impl Profile {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::OpenShift => "openshift",
            Self::Kubespray => "kubespray",
            Self::None => "none",
        }
    }
}

pub fn builtin_playbook(profile: Profile) -> Option<PathBuf> {
    (profile != Profile::None).then(|| Path::new(BUILTIN).join(format!("{}.yml", profile.name())))
}

/// What gives an installer's inventory away.
struct Signs {
    groups: &'static [&'static str],
    variables: &'static [&'static str],
}

const OPENSHIFT: Signs = Signs {
    groups: &["masters", "nodes", "new_masters", "new_nodes", "OSEv3"],
    variables: &[
        "deployment_type",
        "openshift_deployment_type",
        "openshift_release",
        "openshift_http_proxy",
        "openshift_https_proxy",
    ],
};

const KUBESPRAY: Signs = Signs {
    groups: &["kube_control_plane", "kube_node", "kube-master", "kube-node"],
    variables: &[
        "ip",
        "access_ip",
        "http_proxy",
        "https_proxy",
        "cluster_name",
        "container_manager",
        "kube_version",
        "kube_network_plugin",
        "kube_service_addresses",
        "kube_pods_subnet",
    ],
};

impl Signs {
    fn has_groups(&self, var_store: &VarStore) -> bool {
        self.groups.iter().any(|group| var_store.inventory().has_group(group))
    }

    fn has_variables(&self, var_store: &Arc<VarStore>) -> bool {
        self.groups.iter().flat_map(|group| var_store.inventory().group_hosts(group)).any(|&host| {
            let scope = Scope::new(var_store, host, &Stack::default());
            self.variables.iter().any(|name| scope.definition(name).is_some())
        })
    }
}

/// `--templates` works on any inventory, where a group named `nodes` proves nothing. So with it, the
/// installer's variables must be there too.
pub fn detect(var_store: &Arc<VarStore>, with_templates: bool) -> Result<Profile> {
    let fits =
        |signs: &Signs| signs.has_groups(var_store) && (!with_templates || signs.has_variables(var_store));
    match (fits(&OPENSHIFT), fits(&KUBESPRAY)) {
        (true, true) if OPENSHIFT.has_variables(var_store) => Err(Diagnostic::error(
            Code::Profile,
            "the inventory has the groups of both OpenShift and kubespray",
        )
        .help("choose with `--profile openshift` or `--profile kubespray`")
        .into()),
        (_, true) => Ok(Profile::Kubespray),
        (true, false) => Ok(Profile::OpenShift),
        (false, false) => Ok(Profile::None),
    }
}

/// For a render that was given nothing to render.
pub fn no_profile() -> Diagnostic {
    Diagnostic::error(Code::Profile, "the inventory has the groups of neither OpenShift nor kubespray")
        .note("OpenShift's are `masters` and `nodes`; kubespray's are `kube_control_plane` and `kube_node`")
        .help("to render your own files, give `--playbook FILE` or `--templates DIR`")
}
