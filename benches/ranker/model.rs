//! A logistic model, fitted in two steps: to the syntax of all patches, and then to the runs of those that have any.

use std::collections::{BTreeMap, BTreeSet};

use eapr_assess::{Sign, WAS_RUN};
use eapr_learn::maths::sigmoid;

use super::examples::Example;

/// The penalty on half the squared weights.
const L2: f64 = 2.0;
const STEPS: usize = 4000;
/// Every patch shows it.
const START: Sign = "start";

pub struct Model(BTreeMap<Sign, f64>);

struct Row {
    signs: BTreeSet<Sign>,
    is_correct: bool,
    /// The log odds before these signs.
    offset: f64,
}

impl Model {
    pub fn fit(examples: &[&Example]) -> Self {
        let by_syntax =
            |it: &&Example| Row { signs: &it.signs | &[START].into(), is_correct: it.is_correct, offset: 0.0 };
        let mut model = Self(weights(&Vec::from_iter(examples.iter().map(by_syntax))));
        let with_runs = |it: &&Example| {
            let signs = &it.runs.as_ref()?.signs | &[START].into();
            Some(Row { signs, is_correct: it.is_correct, offset: model.log_odds(&it.signs) })
        };
        let rows = Vec::from_iter(examples.iter().filter_map(with_runs));
        let mut of_runs = weights(&rows);
        // The second step's own start only says how its sample was drawn. So its signs are made to add nothing on average.
        of_runs.retain(|sign, _| ![START, WAS_RUN].contains(sign));
        let added = rows.iter().flat_map(|row| &row.signs).filter_map(|sign| of_runs.get(sign)).sum::<f64>();
        model.0.extend(of_runs.into_iter().chain([(WAS_RUN, -added / rows.len().max(1) as f64)]));
        model
    }

    pub fn chance(&self, signs: &BTreeSet<Sign>) -> f64 {
        sigmoid(self.log_odds(signs))
    }

    pub fn table(&self) -> String {
        let in_order = [START].into_iter().chain(self.0.keys().copied().filter(|sign| *sign != START));
        in_order.map(|sign| format!("{:.3}\t{sign}\n", self.0[sign])).collect()
    }

    fn log_odds(&self, signs: &BTreeSet<Sign>) -> f64 {
        signs.iter().chain([&START]).filter_map(|sign| self.0.get(sign)).sum()
    }
}

fn weights(rows: &[Row]) -> BTreeMap<Sign, f64> {
    let names = Vec::from_iter(BTreeSet::from_iter(rows.iter().flat_map(|row| row.signs.iter().copied())));
    let places = |row: &Row| Vec::from_iter(row.signs.iter().flat_map(|sign| names.binary_search(sign)));
    let (places, mut weights) = (Vec::from_iter(rows.iter().map(places)), vec![0.0; names.len()]);
    // A weight may only point the way that its sign does alone, or it would be a false reason.
    let rate = |sign: Sign| {
        let shown = Vec::from_iter(rows.iter().filter(|row| row.signs.contains(sign)));
        shown.iter().filter(|row| row.is_correct).count() as f64 / shown.len() as f64
    };
    let ways = Vec::from_iter(names.iter().map(|sign| rate(sign) - rate(START)));
    let penalty = |(weight, sign): (&f64, &Sign)| if *sign == START { 0.0 } else { L2 * weight };
    for _ in 0..STEPS {
        let mut slopes = Vec::from_iter(weights.iter().zip(&names).map(penalty));
        for (row, places) in rows.iter().zip(&places) {
            let log_odds = row.offset + places.iter().map(|&place| weights[place]).sum::<f64>();
            places.iter().for_each(|&place| slopes[place] += sigmoid(log_odds) - f64::from(row.is_correct));
        }
        weights.iter_mut().zip(slopes).for_each(|(weight, slope)| *weight -= 2.0 * slope / rows.len() as f64);
        weights.iter_mut().zip(&ways).filter(|(weight, way)| **weight * **way < 0.0).for_each(|it| *it.0 = 0.0);
    }
    names.into_iter().zip(weights).collect()
}
