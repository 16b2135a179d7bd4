//! The parts of Python and its standard library that Ansible's results depend on.

pub mod codecs;
pub mod configparser;
pub mod digits;
pub mod escapes;
pub mod literal_eval;
pub mod re;
pub mod urllib;
