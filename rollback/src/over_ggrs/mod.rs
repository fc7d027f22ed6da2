//! Play over GGRS's own protocol, through its public API.

mod config;
mod exchange;
pub(crate) mod filter;
mod fragments;
mod handler;
mod netcode;
mod socket;

pub use handler::RequestHandler;
pub(crate) use netcode::{check, start};
pub(crate) use socket::SocketTransport;
