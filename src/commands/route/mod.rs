//! Whether each service on a host reaches a URL directly or through the proxy.

mod clients;
mod services;
mod target;

use serde::Serialize;

use crate::hostfs::tree::Tree;
use crate::value::Result;
pub use clients::Decision;
use target::Target;

#[derive(Debug, Serialize)]
pub struct ServiceRoute {
    /// A unit without `.service`, or the path of an environment file that no known service reads.
    pub service: String,
    /// The rendered files that make up its environment, in the order they apply.
    pub files: Vec<String>,
    /// By the rules of current Go, which Kubernetes and the runtimes follow.
    pub decision: Decision,
    pub differences: Vec<Difference>,
}

/// A client that would go another way.
#[derive(Debug, Serialize)]
pub struct Difference {
    pub client: &'static str,
    pub decision: Decision,
}

/// Sorted by service.
pub fn route(tree: &Tree, url: &str) -> Result<Vec<ServiceRoute>> {
    let target = Target::parse(url)?;
    let route = |(service, found): (String, services::Service)| {
        let decision = clients::go(&found.environment, &target);
        let differences = clients::OTHERS
            .iter()
            .map(|(client, decide)| Difference { client, decision: decide(&found.environment, &target) })
            .filter(|other| other.decision.proxy != decision.proxy)
            .collect();
        ServiceRoute { service, files: found.files, decision, differences }
    };
    Ok(services::find(tree)?.into_iter().map(route).collect())
}
