//! Service managers.

use crate::modules::support::module::{Family, Module};
use crate::modules::support::results::OUTPUT;

const SYSTEMD: &str = "name|service|unit, state, enabled:bool, force:bool, masked:bool, scope=system, \
    daemon_reload|daemon-reload:bool=no, daemon_reexec|daemon-reexec:bool=no, no_block:bool=no";

pub const MODULES: &[Module] = &[
    // It hands its other arguments to the host's own manager, which is nearly always systemd.
    manager("service")
        .takes_among_others(&[SYSTEMD, "sleep:int, pattern, runlevel=default, arguments|args=, use=auto"])
        .nested_result("status", ""),
    manager("systemd")
        .also_named(&["systemd_service"])
        .takes(&[SYSTEMD])
        .gives(&["name state enabled status", OUTPUT])
        .nested_result("status", ""),
    manager("sysvinit").takes(&["name|service, state, enabled:bool, sleep:int=1, pattern, runlevels:list, \
        arguments|args, daemonize:bool=no"]),
    Module::remote("service_facts")
        .of(Family::ServiceFacts)
        .takes(&[""])
        .gives(&[])
        .read_only()
        .sets_facts(|_| vec![("services".into(), None)]),
];

const fn manager(name: &'static str) -> Module {
    Module::remote(name).of(Family::Service)
}
