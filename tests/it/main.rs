//! Tests that drive the real program, in one binary so that it links once.

mod assess;
mod builds;
mod catalogue;
mod features;
mod inputs;
mod llm;
mod map;
mod paper;
mod probes;
mod released;
mod repair;
mod report;
mod sandbox;
mod selector;
mod study;
mod tidy;
mod triage;
