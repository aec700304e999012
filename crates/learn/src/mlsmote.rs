//! MLSMOTE (Charte, Rivera, del Jesus and Herrera, 2015): new rows between the rows of rare labels.

use eapr_base::{Random, parameters};
use serde::{Deserialize, Serialize};

use super::encoding::Matrix;
use super::maths::squared_distance;

parameters! {
    /// `[training.mlsmote]`
    pub struct MlsmoteParams {
        /// New rows for each row of the table: 1 doubles it.
        amount: f64 = 1.0 => 0.0..=20.0,
        neighbours: usize = 5 => 1..=1000,
        labels: LabelRule = LabelRule::Union,
    }
}

/// Which labels of a row and its neighbours a new row takes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LabelRule {
    Union,
    Majority,
}

/// A new row, a `share` of the way from the row `from` to its neighbour `towards`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Synthetic {
    pub from: usize,
    towards: usize,
    share: f64,
    /// Missing where no row of the neighbourhood has the label.
    pub labels: Vec<Option<bool>>,
}

impl Synthetic {
    /// Its values, given the rows that it was made from. Where one end is missing it is like `from`.
    pub fn values(&self, rows: &[&[f64]]) -> Vec<f64> {
        let between = |(&a, &b): (&f64, &f64)| if b.is_finite() { a + self.share * (b - a) } else { a };
        rows[self.from].iter().zip(rows[self.towards]).map(between).collect()
    }
}

/// Makes new rows, going round the rows of each rare label. `labels` has a list for each label, with
/// an entry for each row. A label needs two rows to get more.
pub fn synthesise(
    params: &MlsmoteParams,
    matrix: &Matrix,
    labels: &[Vec<Option<bool>>],
    random: &mut Random,
) -> Vec<Synthetic> {
    let mut neighbourhoods = Vec::new();
    for bag in rare_bags(labels) {
        neighbourhoods.extend(bag.iter().map(|&row| (row, nearest(matrix, row, &bag, params.neighbours))));
    }
    random.shuffle(&mut neighbourhoods);

    let wanted = (params.amount * matrix.height() as f64).round() as usize;
    let new_row = |(from, neighbours): &(usize, Vec<usize>)| {
        let vote = |label: &Vec<Option<bool>>| {
            let known: Vec<bool> = neighbours.iter().chain([from]).filter_map(|&row| label[row]).collect();
            let good = known.iter().filter(|&&good| good).count();
            (!known.is_empty()).then_some(match params.labels {
                LabelRule::Union => good > 0,
                LabelRule::Majority => 2 * good > known.len(),
            })
        };
        let towards = neighbours[random.below(neighbours.len())];
        Synthetic { from: *from, towards, share: random.unit(), labels: labels.iter().map(vote).collect() }
    };
    neighbourhoods.iter().cycle().take(wanted).map(new_row).collect()
}

/// The good rows of each label that has no more of them than the mean label.
fn rare_bags(labels: &[Vec<Option<bool>>]) -> Vec<Vec<usize>> {
    let good_rows = |label: &Vec<Option<bool>>| (0..label.len()).filter(|&row| label[row] == Some(true)).collect();
    let bags: Vec<Vec<usize>> = labels.iter().map(good_rows).filter(|bag: &Vec<usize>| bag.len() > 1).collect();
    let (count, total) = (bags.len(), bags.iter().map(Vec::len).sum::<usize>());
    bags.into_iter().filter(|bag| bag.len() * count <= total).collect()
}

fn nearest(matrix: &Matrix, row: usize, among: &[usize], count: usize) -> Vec<usize> {
    let distance = |&other: &usize| (squared_distance(matrix.row(row).scaled, matrix.row(other).scaled), other);
    let mut others: Vec<(f32, usize)> = among.iter().filter(|&&other| other != row).map(distance).collect();
    others.sort_by(|a, b| a.0.total_cmp(&b.0));
    others.into_iter().take(count).map(|(_, other)| other).collect()
}

#[cfg(test)]
mod tests {
    use super::super::Encoding;
    use super::*;

    /// Rows 0 to 9 on a line. The first label is good on 0 to 2, the second on 2 to 9.
    fn resample(params: MlsmoteParams) -> Vec<(f64, Vec<Option<bool>>)> {
        let values: Vec<f64> = (0..10).map(f64::from).collect();
        let rows: Vec<&[f64]> = values.chunks(1).collect();
        let labels =
            [(0..10).map(|row| Some(row <= 2)).collect(), (0..10).map(|row| Some(row >= 2)).collect(), vec![None; 10]];
        let new =
            synthesise(&params, &Encoding::fit(&rows, &[0]).encode(&rows), &labels, &mut Random::new(1, "mlsmote"));
        new.into_iter().map(|row| (row.values(&rows)[0], row.labels)).collect()
    }

    #[test]
    fn new_rows_lie_among_the_rare_label_and_take_labels_by_the_rule() {
        for (labels, second) in [(LabelRule::Union, true), (LabelRule::Majority, false)] {
            let new = resample(MlsmoteParams { amount: 1.5, neighbours: 5, labels });
            assert_eq!(new.len(), 15);
            for (value, labels) in new {
                assert!((0.0..=2.0).contains(&value));
                assert_eq!(labels, [Some(true), Some(second), None]);
            }
        }
    }
}
