//! The library: recommend tools for a folder of Java source.
