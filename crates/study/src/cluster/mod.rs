//! Slurm job arrays. Tasks meet only in the shared cache, so a task that dies is simply run again.

mod clients;
mod folder;
mod pace;
mod queue;
mod tasks;

pub use queue::Slurm;
pub use tasks::MAX_TASKS;
