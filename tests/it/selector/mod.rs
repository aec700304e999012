//! Training and recommending, through the real program.

mod degenerate;
mod honesty;
mod incremental;
mod outputs;
mod recommend;
mod reference;
mod study;
