//! What every part of eapr stands on. It knows nothing of bugs, Java or tables.

pub mod error;
pub mod interrupt;
pub mod process;
pub mod random;
pub mod records;
pub mod store;
pub mod text;
pub mod threads;
pub mod words;
