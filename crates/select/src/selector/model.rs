//! The saved selector, `model.eapr`: all that is needed to measure a new bug and advise on it.
//!
//! The file is one line that names the format and its version, then a gzip stream, whose checksum finds damage. The
//! stream is MessagePack, with fields and variants by name. So a saved type may gain a field that has a `serde(default)`,
//! or a variant, and a renamed one needs a `serde(alias)`. Raise the version only for a change that an older eapr would
//! misread, as it skips the fields that it does not know.

use std::io::{Read, Write};

use eapr_base::{Error, Hash, Result};
use eapr_learn::maths::quantile;
use eapr_learn::{Classifier, CostModel, Encoding};
use eapr_tables::{CostUnit, FeatureTable};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use super::{HeldOutSkill, Input, Planner, format1};
use crate::portfolio::adaptive::KnownTool;
use crate::space::statistics::sorted;
use crate::space::{Plane, Projection};

const SIGNATURE: &str = "eapr model ";
const FORMAT_VERSION: u32 = 2;
const LARGEST_UNPACKED: u64 = 1 << 30;

#[derive(Serialize, Deserialize)]
pub struct SelectorModel {
    pub origin: ModelOrigin,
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
    #[serde(default)]
    pub skill: HeldOutSkill,
}

/// How a model came about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelOrigin {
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
            let values = sorted(&table.column(column).collect::<Vec<_>>());
            let [least, median, most] =
                [0.0, 0.5, 1.0].map(|q| if values.is_empty() { f64::NAN } else { quantile(&values, q) });
            Self { name: name.clone(), least, median, most }
        };
        table.features.iter().enumerate().map(known).collect()
    }
}

impl SelectorModel {
    /// The tool of this `name`, if the model has seen it run, for a queue that spends `unit`.
    pub fn known_tool(&self, name: &str, unit: Option<CostUnit>) -> Option<KnownTool> {
        let place = self.tools.iter().position(|tool| is_same_tool(&tool.name, name) && tool.classifier.is_some())?;
        Some(KnownTool {
            place,
            is_costed: unit == self.cost_unit && (unit.is_none() || self.tools[place].cost.is_some()),
        })
    }

    /// Those of its bugs that some tool tried.
    pub fn tried_bugs(&self) -> impl Iterator<Item = &String> {
        self.bugs.iter().enumerate().filter(|(bug, _)| self.planner.outcomes().is_tried(*bug)).map(|(_, id)| id)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let header = format!("{SIGNATURE}{FORMAT_VERSION}\n").into_bytes();
        let mut packer = GzEncoder::new(header, Compression::default());
        let named = rmp_serde::to_vec_named(self).expect("a model's sequences have known lengths");
        packer.write_all(&named).and_then(|()| packer.finish()).expect("memory takes every write")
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
        let unknown = |fact| Error::new(fact).help("use the eapr that wrote it, or run its study again with this one");
        if !(1..=FORMAT_VERSION).contains(&version) {
            return Err(unknown(format!(
                "{name} is in model format {version}, and this eapr reads 1 to {FORMAT_VERSION}"
            )));
        }
        let mut unpacked = Vec::new();
        GzDecoder::new(packed).take(LARGEST_UNPACKED).read_to_end(&mut unpacked).map_err(|_| damaged())?;
        if version == 1 {
            unpacked = format1::migrate(&unpacked).ok_or_else(damaged)?;
        }
        rmp_serde::from_slice(&unpacked)
            .map_err(|error| unknown(format!("this eapr cannot read all of {name}: {error}")))
    }
}

pub(super) fn is_same_tool(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shipped(name: &str) -> Vec<u8> {
        std::fs::read(eapr_testing::checkout(&format!("datasets/models/{name}.eapr"))).unwrap()
    }

    fn unpacked(file: &[u8]) -> Vec<u8> {
        let mut named = Vec::new();
        GzDecoder::new(file.strip_prefix(b"eapr model 2\n").unwrap()).read_to_end(&mut named).unwrap();
        named
    }

    /// A shipped model, with the first `from` in its stream changed.
    fn edited(from: &[u8], to: &[u8]) -> Result<SelectorModel> {
        let mut named = unpacked(&shipped("ranking"));
        let at = named.windows(from.len()).position(|bytes| bytes == from).unwrap();
        named.splice(at..at + from.len(), to.iter().copied());
        let mut packer = GzEncoder::new(b"eapr model 2\n".to_vec(), Compression::none());
        packer.write_all(&named).unwrap();
        SelectorModel::from_bytes("edited", &packer.finish().unwrap())
    }

    #[test]
    fn the_shipped_models_need_no_migration() {
        for name in ["source", "failures", "ranking", "probe"] {
            assert!(shipped(name).starts_with(format!("{SIGNATURE}{FORMAT_VERSION}\n").as_bytes()), "{name}");
        }
    }

    #[test]
    fn every_float_is_kept_to_the_bit() {
        let mut model = SelectorModel::from_bytes("ranking", &shipped("ranking")).unwrap();
        model.features[0] = KnownFeature { name: "odd".into(), least: f64::NEG_INFINITY, median: f64::NAN, most: -0.0 };
        let read = SelectorModel::from_bytes("written", &model.to_bytes()).unwrap();
        assert_eq!(Hash::of(&read), Hash::of(&model));
    }

    #[test]
    fn a_later_field_is_skipped_and_a_later_learner_is_named() {
        // A map of ten fields becomes one of eleven, whose first is nil.
        assert!(edited(b"\x8a\xa6origin", b"\x8b\xa5later\xc0\xa6origin").is_ok());
        let error = edited(b"predictor\x81\xadrandom-forest", b"predictor\x81\xa5later").err().unwrap();
        assert!(error.to_string().contains("unknown variant `later`"), "{error}");
    }
}
