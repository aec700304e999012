//! The saved selector, `model.eapr`: all that is needed to measure a new bug and advise on it.
//!
//! The file is one line that names the format and its version, then a gzip stream, whose checksum
//! finds damage.

use std::io::{Read, Write};

use eapr_base::error::{Error, Result};
use eapr_base::store::{Hash, decode, encode};
use eapr_learn::maths::quantile;
use eapr_learn::{Classifier, CostModel, Encoding};
use eapr_tables::{CostUnit, FeatureTable};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use super::{Input, Planner};
use crate::space::{Plane, Projection};

const SIGNATURE: &str = "eapr model ";
const FORMAT_VERSION: u32 = 1;
const LARGEST_UNPACKED: u64 = 1 << 30;

#[derive(Serialize, Deserialize)]
pub struct Model {
    pub origin: Origin,
    /// The columns of a row that the model reads.
    pub features: Vec<KnownFeature>,
    pub tools: Vec<ToolModel>,
    pub cost_unit: Option<CostUnit>,
    /// The bugs that it was trained on, and their places on the study's map.
    pub bugs: Vec<String>,
    pub plane: Plane,
    pub projection: Projection,
    pub encoding: Encoding,
    pub planner: Planner,
}

/// How a model came about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub learner: String,
    pub input: Input,
    /// How its bugs were measured, as JSON, so that a new parameter leaves old models readable.
    pub measuring: String,
    /// The training code's version.
    pub version: u32,
    /// Of the tables and parameters that it was trained on.
    pub inputs: Hash,
}

#[derive(Serialize, Deserialize)]
pub struct ToolModel {
    pub name: String,
    /// `None` for a tool with no attempt.
    pub classifier: Option<Classifier>,
    pub cost: Option<CostModel>,
    pub given_location: Option<bool>,
}

/// A feature's values among the training bugs; NaN if none had it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KnownFeature {
    pub name: String,
    pub least: f64,
    pub median: f64,
    pub most: f64,
}

impl KnownFeature {
    pub fn of_table(table: &FeatureTable) -> Vec<Self> {
        let known = |(column, name): (usize, &String)| {
            let mut values: Vec<f64> = table.column(column).filter(|value| value.is_finite()).collect();
            values.sort_by(f64::total_cmp);
            let [least, median, most] =
                [0.0, 0.5, 1.0].map(|q| if values.is_empty() { f64::NAN } else { quantile(&values, q) });
            Self { name: name.clone(), least, median, most }
        };
        table.features.iter().enumerate().map(known).collect()
    }
}

impl Model {
    pub fn to_bytes(&self) -> Vec<u8> {
        let header = format!("{SIGNATURE}{FORMAT_VERSION}\n").into_bytes();
        let mut packer = GzEncoder::new(header, Compression::default());
        packer.write_all(&encode(self)).and_then(|()| packer.finish()).expect("memory takes every write")
    }

    /// `name` is what messages call the file.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let Some(rest) = bytes.strip_prefix(SIGNATURE.as_bytes()) else {
            let help = "give the model.eapr that `eapr run` writes to its output folder";
            return Err(Error::new(format!("{name} is not an eapr model")).help(help));
        };
        let damaged =
            || Error::new(format!("{name} is damaged")).help("copy it again, or run its study to write it anew");
        let (line, packed) = rest.split_at(rest.iter().position(|&byte| byte == b'\n').ok_or_else(damaged)? + 1);
        let version: u32 = String::from_utf8_lossy(line).trim().parse().map_err(|_| damaged())?;
        if version != FORMAT_VERSION {
            let message = format!("{name} is in model format {version}, and this eapr reads format {FORMAT_VERSION}");
            return Err(Error::new(message).help("use the eapr that wrote it, or run its study again with this one"));
        }
        let mut unpacked = Vec::new();
        GzDecoder::new(packed).take(LARGEST_UNPACKED).read_to_end(&mut unpacked).map_err(|_| damaged())?;
        decode(&unpacked).ok_or_else(damaged)
    }
}
