//! Loads an inventory once for all the playbooks that use it.

#[derive(Default)]
pub struct SharedInventories;
