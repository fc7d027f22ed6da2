//! Play over GGRS's own protocol, through its public API.

mod config;
mod exchange;
mod filter;
mod fragments;
mod handler;
mod netcode;
mod socket;
#[cfg(test)]
mod tests;

pub use handler::RequestHandler;
pub(crate) use netcode::{check, start};
pub(crate) use socket::SocketTransport;
