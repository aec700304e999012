//! PILOT: the two axes from which both the features and the tools' performance are best rebuilt. That is reduced-rank
//! regression, which has an exact solution, so there is no optimiser and no seed.

use crate::space::statistics::{RANK_TOLERANCE, combine, dot, eigenpairs};

/// The loadings for scaled columns. With X the features and W = [X performance], they are X⁺ W V, where V holds the
/// two leading eigenvectors of Wᵀ X X⁺ W.
pub fn loadings(features: &[Vec<f64>], performance: &[Vec<f64>]) -> [Vec<f64>; 2] {
    let targets: Vec<&Vec<f64>> = features.iter().chain(performance).collect();
    let gram = eigenpairs(features.len(), |a, b| dot(&features[a], &features[b]));
    // For each target: its products with the features, and its least-squares coefficients on them.
    let products: Vec<Vec<f64>> =
        targets.iter().map(|target| features.iter().map(|feature| dot(feature, target)).collect()).collect();
    let coefficients: Vec<Vec<f64>> = (products.iter())
        .map(|product| {
            let ranked = gram.iter().filter(|pair| pair.value > RANK_TOLERANCE * gram[0].value);
            combine(features.len(), ranked.map(|pair| (dot(&pair.vector, product) / pair.value, &pair.vector)))
        })
        .collect();
    let leading = eigenpairs(targets.len(), |a, b| dot(&products[a], &coefficients[b]));
    [0, 1].map(|axis| {
        let pair = leading.get(axis).filter(|pair| pair.value > RANK_TOLERANCE * leading[0].value);
        combine(features.len(), pair.into_iter().flat_map(|pair| pair.vector.iter().copied().zip(&coefficients)))
    })
}
