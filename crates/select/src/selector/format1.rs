//! Reads model format 1, which is positional bincode, and gives its fields the names that they have in format 2.
//!
//! These are frozen copies of what eapr 0.1 saved. They use no live type, and must never change.

use eapr_base::decode;
use serde::{Deserialize, Serialize};

/// The stream of format 2 for one of format 1; `None` if it is damaged.
pub fn migrate(positional: &[u8]) -> Option<Vec<u8>> {
    rmp_serde::to_vec_named(&decode::<Model>(positional)?).ok()
}

macro_rules! frozen {
    ($($item:item)*) => { $(#[derive(Serialize, Deserialize)] $item)* };
}

type Point = [f64; 2];

frozen! {
    struct Model {
        origin: Origin, features: Vec<KnownFeature>, tools: Vec<ToolModel>, cost_unit: Option<CostUnit>,
        bugs: Vec<String>, plane: Plane, projection: Projection, encoding: Encoding, planner: Planner,
    }
    struct Origin { learner: String, input: Input, measuring: String, version: u32, inputs: [u8; 32] }
    #[serde(rename_all = "kebab-case")]
    enum Input { Best, Source, Failures, Ranking }
    struct KnownFeature { name: String, least: f64, median: f64, most: f64 }
    struct ToolModel { name: String, classifier: Option<Classifier>, cost: Option<Cost>, given_location: Option<bool> }
    #[serde(rename_all = "kebab-case")]
    enum CostUnit { Seconds, Tokens, Money }

    struct Plane { points: Vec<Option<Point>>, hull: Shape, area: f64 }
    struct Shape { pieces: Vec<Piece> }
    struct Piece { outline: Vec<Point>, holes: Vec<Vec<Point>> }
    struct Projection {
        features: Vec<String>, loadings: [Vec<f64>; 2], explained_variance: [f64; 2], method: ProjectionMethod,
        scales: Vec<Option<Scale>>, error: Option<f64>, feature_r_squared: Vec<Option<f64>>,
        tool_r_squared: Vec<(String, f64)>, edge: Shape,
    }
    #[serde(rename_all = "kebab-case")]
    enum ProjectionMethod { Pca, Pilot }
    struct Scale { range: [f64; 2], clip: Option<[f64; 2]>, box_cox: Option<BoxCox>, mean: f64, sd: f64 }
    struct BoxCox { origin: f64, lambda: f64 }

    struct Encoding { columns: Vec<Column> }
    struct Column { source: usize, edges: Vec<f32>, mean: f64, deviation: f64 }
    struct Planner { outcomes: Outcomes, proximity: Proximity, even_share: f64, learner_share: f64 }
    struct Outcomes { cases: Vec<Vec<bool>>, bugs: Vec<(usize, Vec<Option<f32>>)>, usual: Vec<Forecast> }
    struct Forecast { chance: f64, cost: Option<f64> }
    struct Proximity { trees: Vec<(Tree, Vec<Vec<u32>>)>, rows: usize }

    struct Cost { forest: Forest, scale: f64 }
    struct Classifier { predictor: Predictor, calibration: Option<Calibration>, threshold: f64 }
    struct Calibration { slope: f64, intercept: f64 }
    #[serde(rename_all = "kebab-case")]
    enum Predictor {
        Constant(f64),
        // A decision tree was saved as a forest of one, which gives the same chances.
        RandomForest(Forest),
        GradientBoosting { start: f64, trees: Vec<Tree> },
        Svm { gamma: f32, bias: f64, vectors: Vec<(f32, Vec<f32>)> },
        Mlp { input: Vec<f32>, hidden_bias: Vec<f32>, output: Vec<f32>, output_bias: f32 },
        NaiveBayes { prior: f64, weights: Vec<f64> },
        C45(C45),
        Smo { scales: Vec<MinMax>, weights: Vec<f64>, bias: f64 },
        Kstar { blend: f64, columns: Vec<DistinctValues>, rows: Vec<(f32, f32)> },
    }
    struct Forest { trees: Vec<Tree> }
    struct C45 { classes: [f64; 2], split: Option<(Test, Box<[C45; 2]>)> }
    struct Test { column: usize, threshold: f32 }
    struct MinMax { least: f64, range: f64, mean: f64 }
    struct DistinctValues { values: Vec<(f32, u32)>, places: Vec<Option<u32>> }
    #[derive(Default)]
    #[serde(from = "Vec<Node>")]
    struct Tree { columns: Vec<Option<u32>>, cuts: Vec<u8>, missing_goes_left: Vec<bool>, leaves: Vec<f32> }
    enum Node { Leaf(f32), Split { column: u32, cut: u8, missing_goes_left: bool, to_right: u32 } }
}

impl From<Vec<Node>> for Tree {
    fn from(nodes: Vec<Node>) -> Self {
        let mut tree = Self::default();
        for node in nodes {
            match node {
                Node::Leaf(value) => {
                    tree.columns.push(None);
                    tree.leaves.push(value);
                }
                Node::Split { column, cut, missing_goes_left, .. } => {
                    tree.columns.push(Some(column));
                    tree.cuts.push(cut);
                    tree.missing_goes_left.push(missing_goes_left);
                }
            }
        }
        tree
    }
}
