//! Java: parsing, per-file summaries, and name and type resolution.
