//! Play over our own protocol, in which every machine talks to every other.

mod input_queue;
mod options;
mod predictor;
mod protocol;
mod session;
mod status;
mod time_sync;

pub use options::{MAX_MACHINES, MAX_WINDOW, SessionOptions};
pub use session::Session;
pub use status::{Event, SessionStats, SessionStatus};
