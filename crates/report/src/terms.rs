//! The words that the report rests on, as this study means them.

use eapr_study::Finished;

use super::meaning;
use super::sections::maps::has_map;
use super::words::{counted, listed};

pub fn terms(study: &Finished) -> Vec<(&'static str, String)> {
    let selector = study.trained.as_ref().and_then(|trained| trained.model.as_ref()).map(|_| {
        "A model that reads a bug's features, and says which tools to try on it and in what order. It has to beat the \
         best fixed order, which tries the same tools in the same order on every bug."
            .to_owned()
    });
    let terms =
        [("Success", Some(success(study))), ("Selector", selector), ("Axes", has_map(study).then(|| axes(study)))];
    terms.into_iter().filter_map(|(term, text)| Some((term, text?))).collect()
}

fn success(study: &Finished) -> String {
    let outcomes = &study.pipeline.outcomes;
    if let Some(threshold) = outcomes.threshold_text() {
        return format!("An attempt of a tool on a bug whose recorded value is {threshold}.");
    }
    let statuses = outcomes.good_statuses();
    let meaning = match statuses[..] {
        _ if outcomes.accepts_incorrect() => ": a patch that passes the tests, and may still be wrong",
        ["correct"] => ": a patch that was judged right",
        ["matches-fix"] => ": a patch that is the same as the developers' fix",
        _ => "",
    };
    let statuses = Vec::from_iter(statuses.iter().map(|status| format!("“{status}”"))).join(" or ");
    format!("An attempt of a tool on a bug that is recorded as {statuses}{meaning}.")
}

fn axes(study: &Finished) -> String {
    let projection = &study.map.projection;
    let [z1, z2] = [0, 1].map(|axis| {
        let mut weights = Vec::from_iter(projection.features.iter().zip(&projection.loadings[axis]));
        weights.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let greatest = weights.first().map_or(0.0, |(_, weight)| weight.abs());
        let main = weights.iter().take(3).filter(|(_, weight)| weight.abs() > 0.6 * greatest);
        let more_or_less = |(feature, weight): &(&String, &f64)| {
            format!("{} “{}”", if **weight > 0.0 { "more" } else { "less" }, meaning::label(feature))
        };
        match listed(main.map(more_or_less), 3) {
            main if main.is_empty() => "no difference".to_owned(),
            main => main,
        }
    });
    format!(
        "z1 and z2 are weighted sums of {}, and have no unit. Further right mostly means {z1}. Further up means {z2}.",
        counted(projection.features.len(), "feature")
    )
}
