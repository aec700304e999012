//! One program from the command line, for `features` and `recommend`.
