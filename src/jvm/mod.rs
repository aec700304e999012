//! Compiling, testing and tracing Java.
