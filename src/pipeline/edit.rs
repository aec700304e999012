//! Adding to a pipeline file, with its comments kept.
