//! What every part of eapr stands on. It knows nothing of bugs, Java or tables.

mod conditions;
mod error;
pub mod guard;
pub mod interrupt;
mod parameters;
pub mod process;
mod random;
mod records;
mod store;
mod text;
mod threads;
pub mod words;

pub use conditions::Conditions;
pub use error::{Cause, Error, ErrorKind, Result, did_you_mean, if_present, near_or_all, nearest};
pub use parameters::{BadParameter, Parameters, check_range};
pub use random::{Random, keyed_draw};
pub use records::{Record, Records, Versioned};
pub use store::atomic::write_atomically;
pub use store::codec::{decode, encode};
pub use store::{Hash, Key, Memo, Store, Unkeyed, maintenance};
pub use text::{hexadecimal, is_hexadecimal, plain_line_ends, portable_name, text, unix_lines};
pub use threads::{STACK_BYTES, map_in_order, start_pool};
