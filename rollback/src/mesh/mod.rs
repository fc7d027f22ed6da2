//! Play over our own protocol, in which every machine talks to every other.

mod lane;
mod options;
mod pace;
mod predictor;
mod protocol;
mod session;
mod status;

pub use options::{MAX_MACHINES, MAX_WINDOW, SessionOptions};
pub use session::Session;
pub use status::{Event, SessionStats, SessionStatus};
