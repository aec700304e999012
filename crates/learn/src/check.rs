//! Range checks for parameters.

use std::fmt::Display;

use eapr_base::error::BadParameter;

/// Refuses a value outside `least..=most`, and NaN.
pub fn between<T: PartialOrd + Display>(key: &str, value: T, least: T, most: T) -> Result<(), BadParameter> {
    if least <= value && value <= most {
        return Ok(());
    }
    Err(BadParameter::new(key, format!("`{key}` cannot be {value}"), format!("give a number from {least} to {most}")))
}

pub fn share(key: &str, value: f64) -> Result<(), BadParameter> {
    if (0.0..=1.0).contains(&value) {
        return Ok(());
    }
    Err(BadParameter::new(key, format!("`{key}` is {value}, which is not a share"), "give a number from 0 to 1"))
}
