//! The tests and intervals beside SciPy's and statsmodels', and the answers on studies whose truth is known.

mod generated;
mod reference;
