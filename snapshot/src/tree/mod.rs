//! Turns states into trees of values and back: whole, or as the changes since a base that both sides have.

mod changes;
mod reader;
mod shared_values;
mod writer;

pub use self::changes::Changes;
pub(crate) use self::changes::PAGES;
pub use self::reader::{Fields, ValueReader};
#[cfg(feature = "std")]
pub(crate) use self::shared_values::check_depth;
pub(crate) use self::shared_values::{expand, has_shared_values};
pub use self::writer::{OVER_LIMIT, ValueWriter};
