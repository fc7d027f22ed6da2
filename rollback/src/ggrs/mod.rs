//! Play over GGRS's own protocol, through its public API.

mod handler;

pub use handler::RequestHandler;
