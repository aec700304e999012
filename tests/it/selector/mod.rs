//! Training and recommending, through the real program.

mod adaptive;
mod degenerate;
mod format1;
mod history;
mod honesty;
mod incremental;
mod outputs;
mod recommend;
mod reference;
mod study;
mod unknowns;
