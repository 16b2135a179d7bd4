//! The entries of the modules that need a live host. We list their tasks, and run none.
//!
//! The arguments are those that any release from 2.14 to 2.22 takes, in the notation of `support::parameters`.

mod accounts;
mod commands;
mod files;
mod network;
mod packages;
mod repositories;
mod services;
mod system;

use super::support::module::Module;

pub const MODULES: [&[Module]; 8] = [
    accounts::MODULES,
    commands::MODULES,
    files::MODULES,
    network::MODULES,
    packages::MODULES,
    repositories::MODULES,
    services::MODULES,
    system::MODULES,
];
