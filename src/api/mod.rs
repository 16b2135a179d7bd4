//! The public Rust API. It is kept small, because every item stays for good.

mod error;
mod renderer;
mod rendering;

pub use error::Error;
pub use renderer::Renderer;
pub use rendering::Rendering;
