use eapr_tables::Ending;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

fn table<const N: usize>(rows: &[[f64; N]]) -> FeatureTable {
    FeatureTable {
        bugs: (0..rows.len()).map(|bug| bug.to_string()).collect(),
        features: (0..N).map(|feature| format!("f{feature}")).collect(),
        values: rows.concat(),
    }
}

fn pca<const N: usize>(rows: &[[f64; N]]) -> Projection {
    Projection::fit(&table(rows), &[], &ProjectionParams::default())
}

#[test]
fn one_varying_feature_gives_one_axis() {
    let projection = pca(&[[7.0, 1.0, f64::NAN], [7.0, 3.0, f64::NAN]]);
    assert_eq!(projection.loadings, [vec![0.0, 1.0, 0.0], vec![0.0; 3]]);
    assert_eq!(projection.explained_variance, [1.0, 0.0]);
    assert_eq!(projection.place(&[7.0, 5.0, 1.0]), Some([3.0, 0.0]));
}

#[test]
fn a_missing_value_counts_as_the_mean_but_a_bug_with_none_has_no_place() {
    let projection = pca(&[[0.0, 1.0], [2.0, 5.0], [4.0, 3.0]]);
    assert_eq!(projection.place(&[f64::NAN, 5.0]), projection.place(&[2.0, 5.0]));
    assert_eq!(projection.place(&[f64::NAN; 2]), None);
    assert_eq!(pca(&[[1.0, 2.0]]).place(&[1.0, 2.0]), None);
}

#[test]
fn any_small_table_gives_a_projection_that_survives_json() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..300 {
        let values = [0.0, 0.0, 1.0, 0.1, -4.0, 1e10, 1e300, f64::NAN, f64::INFINITY];
        let rows: Vec<[f64; 4]> =
            (0..rng.random_range(0..8)).map(|_| [(); 4].map(|()| values[rng.random_range(0..values.len())])).collect();
        let attempt = |_| Some(Attempt { good: rng.random(), ending: Ending::Finished, value: None, cost: None });
        let tool = ToolOutcomes { attempts: rows.iter().map(attempt).collect(), ..Default::default() };
        let method = if rng.random() { ProjectionMethod::Pca } else { ProjectionMethod::Pilot };
        let params = ProjectionParams { method, clip: rng.random(), box_cox: rng.random() };
        let projection = Projection::fit(&table(&rows), &[tool], &params);
        let json = serde_json::to_string(&projection).unwrap();
        assert_eq!(serde_json::from_str::<Projection>(&json).unwrap(), projection, "{rows:?} {params:?}");
        assert!(projection.explained_variance.iter().sum::<f64>() < 1.0 + 1e-6, "{rows:?} {params:?}");
    }
}
