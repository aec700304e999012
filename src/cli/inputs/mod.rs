//! Commands.

use super::{Answer, Context};
use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {}

pub fn run(command: Command, _context: &Context) -> Result<Answer> {
    match command {}
}
