//! The few sentences that open the report. Each states a figure from a section below, or why there is none.

use eapr_select::selector::{BUDGET_SHARES, OrderComparison, Protocol, Strategy};
use eapr_study::Finished;

use super::cost::CostWording;
use super::sections::prices::GroupPrices;
use super::sections::tool_groups::{self, ToolGroup};
use super::sections::{maps, scores, tools};
use super::words::{count, counted, decimal, list, listed, number, percent};

/// The place in [`BUDGET_SHARES`] of the budget that the findings quote.
const QUOTED_BUDGET: usize = 1;
const FEW_BUGS: usize = 30;
const NO_OUTCOMES: &str = "No bug has a recorded outcome yet.";

pub fn findings(study: &Finished, prices: &[GroupPrices]) -> Vec<(&'static str, String)> {
    let reaches = tool_groups::of(study).into_iter().map(|group| reach(study, &group));
    let findings = [
        ("Caution", caution(study)),
        ("Cost", joined(prices.iter().filter_map(|prices| prices.summary(study)))),
        ("Tools", joined(reaches).or(Some(NO_OUTCOMES.to_owned()))),
        ("Map", Some(map(study))),
        ("Prediction", prediction(study)),
        ("Budget", budget(study)),
    ];
    findings.into_iter().filter_map(|(heading, text)| Some((heading, text?))).collect()
}

fn caution(study: &Finished) -> Option<String> {
    let bugs = study.data.table.bugs.len();
    let few = (bugs < FEW_BUGS)
        .then(|| format!("With only {}, these figures say little of any other.", counted(bugs, "bug")));
    let warnings = study.warnings.len();
    let warned =
        (warnings > 0).then(|| format!("The run gave {}, listed under Warnings.", counted(warnings, "warning")));
    let early = study.trained.is_none().then(|| "The run stopped before training, so there is no selector.".to_owned());
    joined(few.into_iter().chain(early).chain(warned))
}

fn joined(sentences: impl Iterator<Item = String>) -> Option<String> {
    sentences.reduce(|first, second| format!("{first} {second}"))
}

fn reach(study: &Finished, group: &ToolGroup) -> String {
    let successes: Vec<usize> = group.bugs.iter().map(|&bug| group.successes(study, bug)).collect();
    let solved = successes.iter().filter(|&&tools| tools > 0).count();
    let tally = group.tools.iter().map(|&tool| (study.data.tools[tool].tool.as_str(), group.solved_by(study, tool)));
    let most = tally.clone().map(|(_, good)| good).max().unwrap_or(0);
    let leaders: Vec<&str> = tally.filter(|&(_, good)| good == most).map(|(name, _)| name).collect();
    let tried = format!("the {} tried", counted(successes.len(), "bug"));
    group.labelled(&match (successes.len(), solved, group.tools.len()) {
        (0, ..) if group.is_uneven => "No bug was tried by every tool, so the tools are not ranked.".to_owned(),
        (0, ..) => NO_OUTCOMES.to_owned(),
        (_, 0, _) => format!("No tool succeeds on any of {}.", if group.is_uneven { group.ground() } else { tried }),
        (_, _, 1) => format!("{} succeeds on {} of {tried}.", leaders[0], count(solved)),
        _ => format!(
            "Some tool succeeds on {} of {} ({}), and on {} of those only one does. {} {} with {}.",
            count(solved),
            group.ground(),
            percent(solved as f64 / successes.len() as f64),
            count(successes.iter().filter(|&&tools| tools == 1).count()),
            list(&leaders, 2),
            if leaders.len() == 1 { "leads" } else { "lead" },
            count(most),
        ),
    })
}

fn map(study: &Finished) -> String {
    let projection = &study.map.projection;
    if !maps::has_map(study) {
        return "There is no map, since it needs a feature that differs between two bugs.".to_owned();
    }
    let explained: f64 = projection.explained_variance.iter().sum();
    let axes = format!(
        "Two axes hold {}{} of the variance of {}.",
        if explained < 0.5 { "only " } else { "" },
        percent(explained),
        counted(projection.features.len(), "feature")
    );
    // One largest footprint would rank tools that had different tasks.
    if tool_groups::is_mixed(study) {
        return axes;
    }
    let (spread, ranked) = (&study.footprints.spread, study.footprints.spread.ranked());
    let ground = tools::common_ground(study).map(|ground| format!(" on {ground}")).unwrap_or_default();
    let largest = ranked.first().map(|&tool| spread.lead(tool)).unwrap_or_default();
    let Some(share) = largest.value.filter(|&share| share > 0.0) else {
        return format!("{axes} No tool's successes{ground} enclose an area that does not rest on one bug.");
    };
    let widest = ranked.iter().filter(|&&tool| spread.lead(tool).value == largest.value);
    let range =
        largest.range.map(|(low, high)| format!(" ({} to {} over {} maps)", percent(low), percent(high), spread.maps));
    format!(
        "{axes} The largest {}footprint{ground}, of {}, covers {} of the space{}.",
        if spread.leads_with_trimmed { "trimmed " } else { "" },
        list(&Vec::from_iter(widest.map(|&tool| study.data.tools[tool].tool.as_str())), 2),
        percent(share),
        range.unwrap_or_default(),
    )
}

/// The pipeline's first learner, not the best one: choosing by the score would flatter it.
fn prediction(study: &Finished) -> Option<String> {
    let evaluations = &study.trained.as_ref()?.evaluations;
    let learner = evaluations.first()?.learner;
    let honest = || evaluations.iter().filter(|one| one.learner == learner && !one.protocol.is_optimistic());
    let scores: Vec<String> = honest()
        .filter_map(|one| Some(format!("{} {}", decimal(one.scores.micro().score.f1?, 2), setting(one.protocol))))
        .collect();
    let (blind, _) = scores::blind(honest().next().filter(|_| !scores.is_empty())?);
    Some(format!(
        "Out of fold, {} reaches a micro F1 of {}. Ignoring the bug gets {}.",
        learner,
        listed(scores.iter().cloned(), 3),
        decimal(blind?, 2),
    ))
}

fn budget(study: &Finished) -> Option<String> {
    let contests = &study.trained.as_ref()?.contests;
    let (_, first) = contests
        .first()
        .filter(|(_, contest)| contest.result(Strategy::Oracle).within[QUOTED_BUDGET].value > Some(0.0))?;
    let results = contests.iter().take(2).filter_map(|(protocol, contest)| {
        let solved = |strategy| contest.result(strategy).within[QUOTED_BUDGET].value.map(number);
        Some(format!(
            "The selector {} the best fixed order {}, with {} against {}. Learning as it runs, it {} that order, with {}.",
            verdict(contest, Strategy::Selector),
            setting(*protocol),
            solved(Strategy::Selector)?,
            solved(Strategy::Fixed)?,
            verdict(contest, Strategy::Adaptive),
            solved(Strategy::Adaptive)?,
        ))
    });
    Some(format!(
        "{} Those are the bugs solved with {} of all {}, of {}.{}",
        joined(results)?,
        percent(BUDGET_SHARES[QUOTED_BUDGET]),
        CostWording::of(study).name,
        counted(first.patched, "solvable bug"),
        if tool_groups::is_mixed(study) { " These queues draw on tools of both kinds." } else { "" },
    ))
}

/// How `strategy` stands to the best fixed order, by the interval of its lead.
fn verdict(contest: &OrderComparison, strategy: Strategy) -> &'static str {
    let lead = contest.result(strategy).lead[QUOTED_BUDGET];
    match lead.interval {
        Some((low, _)) if low > 0.0 => "beats",
        Some((_, high)) if high < 0.0 => "loses to",
        _ if lead.value > Some(0.0) => "does not clearly beat",
        _ => "does not beat",
    }
}

fn setting(protocol: Protocol) -> &'static str {
    match protocol {
        Protocol::KFold => "in known projects",
        Protocol::LeaveProjectOut => "in new projects",
        Protocol::LeaveBenchmarkOut => "in new benchmarks",
        Protocol::Paper => "under the paper's optimistic protocol",
    }
}
