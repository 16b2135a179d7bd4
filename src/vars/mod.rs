//! Variables: their precedence, their lazy evaluation, and the sharing of results between hosts.

mod before_2_19;
mod connection;
mod describe;
mod evaluate;
mod facts_file;
mod facts_view;
mod footprint;
mod for_plugins;
mod host_facts;
mod identity;
mod layer;
mod magic;
mod maybe;
mod resolve;
mod scope;
mod sharing;
mod shortcuts;
mod stack;
pub mod supplied_facts;
mod template;
mod trace;
mod unknown_names;
mod var_store;
mod views;

pub use connection::Connection;
pub use footprint::Footprint;
pub use host_facts::{FactSource, bare_fact_name, naming_facts};
pub use identity::EqualNodes;
pub use layer::{Layer, Level};
pub use maybe::maybe_defined;
pub use resolve::{GATHERED, Source};
pub use scope::Scope;
pub use stack::Stack;
pub use trace::{Contest, Reading};
pub use unknown_names::{PossibleNames, UnknownNames};
pub use var_store::{Settings, VarStore};
