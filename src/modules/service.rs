//! `service` and the modules like it. We run none, but read what they restart.

use std::sync::Arc;

use super::support::module::Module;
use super::support::writes::text_argument;
use crate::value::Map;

pub const fn service_module(name: &'static str) -> Module {
    Module { manages_services: true, restarts: restarted, ..Module::remote(name) }
}

fn restarted(args: &Map) -> Vec<Arc<str>> {
    let name = ["name", "service", "unit"].into_iter().find_map(|key| text_argument(args, key));
    let restarts = matches!(text_argument(args, "state"), Some("restarted" | "reloaded"));
    name.filter(|_| restarts).map(Arc::from).into_iter().collect()
}
