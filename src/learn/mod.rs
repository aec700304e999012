//! Learners, resampling, folds and scores.
