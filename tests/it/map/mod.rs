//! Tests that drive the real program: map.
