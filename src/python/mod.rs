//! The parts of Python and its standard library that Ansible's results depend on.

pub mod digits;
pub mod escapes;
pub mod re;
