//! A table of the pipeline file, with each key's meaning, type, default and range in one place.

use std::fmt::Display;
use std::ops::RangeInclusive;

/// Declares the struct of a table. A key is `name: type = default`, then `=> least..=most` if it has a range.
/// `also RULES` after the struct names a function that checks what no range can state.
#[macro_export]
macro_rules! parameters {
    ($(#[$about:meta])* pub struct $name:ident {
        $($(#[$about_key:meta])* $key:ident: $type:ty = $default:expr $(=> $range:expr)?,)*
    } $(also $rules:path)?) => {
        $(#[$about])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[$about_key])* pub $key: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }

        impl $crate::Parameters for $name {
            fn check(&self) -> Result<(), $crate::BadParameter> {
                $($($crate::check_range(stringify!($key), self.$key, $range)?;)?)*
                $($rules(self)?;)?
                Ok(())
            }
        }
    };
}

pub trait Parameters {
    fn check(&self) -> Result<(), BadParameter>;
}

/// A parameter of the right type whose value cannot be used. The pipeline finds its line.
#[derive(Clone, Debug, PartialEq)]
pub struct BadParameter {
    /// The key within its table: `top`, or `forest.trees`.
    pub key: String,
    pub message: String,
    pub help: String,
}

impl BadParameter {
    pub fn new(key: impl Into<String>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { key: key.into(), message: message.into(), help: help.into() }
    }

    /// The same fault, as the table around `table` sees it.
    pub fn within(self, table: &str) -> Self {
        Self { key: format!("{table}.{}", self.key), ..self }
    }
}

/// Refuses a value outside `range`, and NaN.
pub fn check_range<T: PartialOrd + Display>(key: &str, value: T, range: RangeInclusive<T>) -> Result<(), BadParameter> {
    let help = format!("give a number from {} to {}", range.start(), range.end());
    if range.contains(&value) {
        Ok(())
    } else {
        Err(BadParameter::new(key, format!("`{key}` cannot be {value}"), help))
    }
}
