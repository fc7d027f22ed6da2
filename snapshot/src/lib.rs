//! Save, restore, hash, store and compare whole game states.
//!
//! ```
//! use detsim_snapshot::{Snapshot, State};
//!
//! #[derive(Clone, Default, State)]
//! struct Fighter {
//!     health: u16,
//!     combo: Vec<u8>,
//! }
//!
//! let mut fighter = Fighter { health: 100, combo: vec![] };
//! let saved = Snapshot::new(&fighter);
//! fighter.health -= 15;
//! assert_ne!(fighter.state_hash(), saved.state_hash());
//!
//! saved.restore(&mut fighter);
//! assert_eq!(Fighter::from_bytes(&fighter.to_bytes())?.health, 100);
//! # Ok::<(), detsim_snapshot::LoadError>(())
//! ```
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[doc(hidden)]
pub mod by_node;
mod chunked;
mod collections;
mod diff;
mod error;
mod file;
mod hash;
mod layout;
mod local;
mod maths;
mod page_tree;
mod paged;
mod primitives;
mod reuse;
mod shared;
mod state;
mod tree;
mod value;

pub use chunked::Chunked;
#[doc(hidden)]
pub use collections::copy_plain_list;
pub use detsim_snapshot_derive::State;
pub use diff::{Difference, diff};
pub use error::LoadError;
#[cfg(feature = "std")]
pub use file::write_atomically;
pub use file::{FORMAT_VERSION, FileInfo, MAX_FILE_BYTES, MAX_FILE_VALUES, SIMULATION_VERSION, SharedContent};
#[doc(hidden)]
pub use hash::CachedDigest;
pub use hash::{Hasher, StateHash};
#[doc(hidden)]
pub use layout::Layout;
#[doc(hidden)]
pub use local::{Derived, KeptField, LocalFields, SentField};
pub use paged::Paged;
pub use reuse::Reuse;
pub use shared::Shared;
pub use state::{Snapshot, State};
#[doc(hidden)]
pub use tree::{Changes, Fields, OVER_LIMIT, ValueReader, ValueWriter};
pub use value::Value;
