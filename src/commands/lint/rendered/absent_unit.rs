//! Drop-ins and environment files for a service that the host does not get.

use std::collections::BTreeSet;

use super::{Fault, Rule, unit};
use crate::consumers::service::HostFiles;
use crate::hostfs::system::Row;
use crate::hostfs::tree::{Kind, Tree};

pub struct Fleet<'a> {
    /// Those that any host is given.
    pub services: BTreeSet<&'a str>,
    pub may_install: bool,
}

/// The services whose unit file the host is given, or may be, without `.service`.
pub fn services_written(tree: &Tree) -> impl Iterator<Item = &str> {
    let written =
        tree.entries().iter().filter(|(_, it)| matches!(it.kind, Kind::File | Kind::Link | Kind::Undecided));
    let owners = written.filter_map(|(path, _)| unit::owner(path)).filter(|it| it.drop_in.is_none());
    owners.filter_map(|it| it.unit.strip_suffix(".service"))
}

/// Any unit may come with a package, so it takes a sibling on the host, such as `NAME-agent`, and one more sign:
/// nothing installed the unit, other hosts are given it, or the sibling has an environment file of its own.
pub fn check(path: &str, tree: &Tree, host: &HostFiles, fleet: &Fleet) -> Option<Fault> {
    let of_drop_in = unit::owner(path).filter(|it| it.drop_in.is_some()).map(|it| it.unit);
    let of_environment = path.rsplit('/').next()?.strip_suffix(".env").filter(|_| path.contains("/systemd/"));
    let name = of_drop_in
        .or(of_environment)?
        .strip_suffix(".service")
        .filter(|it| !it.contains('@') && !it.ends_with('-'))?;
    let own: Vec<_> = services_written(tree).collect();
    let extends =
        |long: &str, short: &str| long.strip_prefix(short).is_some_and(|rest| rest.starts_with(['-', '_']));
    let sibling = own
        .iter()
        .find(|other| extends(other, name) || extends(name, other))
        .filter(|_| !own.contains(&name))?;
    let system = tree.last_system();
    if system.is_some_and(|it| matches!(it.services.get(&format!("{name}.service")), Row::Present(_))) {
        return None;
    }
    let named_files = |service: &str| {
        let service = host.service(service, &[]).unwrap_or_default();
        Vec::from_iter(
            service.settings("EnvironmentFile").map(|(_, it)| it.value.trim_start_matches('-').to_owned()),
        )
    };
    if own.iter().any(|service| named_files(service).iter().any(|file| file == path)) {
        return None;
    }
    let is_sure = fleet.services.contains(name)
        || system.is_some() && !fleet.may_install
        || of_environment.is_some()
            && named_files(sibling).iter().any(|it| it.ends_with(&format!("/{sibling}.service.env")));
    let message = format!("this is for {name}.service, which the host does not get");
    is_sure.then(|| Fault::of_file(Rule::AbsentUnit, message, format!("the host has {sibling}.service")))
}
