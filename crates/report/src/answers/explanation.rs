//! What marks a tool's successes, in sentences.

use eapr_analysis::explanation::{Contrast, Explainer, Explanation, FINDING_LEVEL, ProjectRecord};
use eapr_analysis::inference::Tally;
use eapr_measure::features::probe;
use eapr_study::Observations;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::excerpt::Excerpt;
use crate::block::{Account, Block, Remark, under};
use crate::meaning;
use crate::table::{Cell, ReportTable};
use crate::words::{count, counted, listed, p_value, percent, points, points_interval};

const MOST_NAMED: usize = 5;

pub struct Explained<'a> {
    study: &'a Observations,
    tool: &'a str,
    explanation: Explanation,
}

#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
enum ContrastKind {
    Finding,
    Project,
    Error,
}

/// `tools` are places in the study.
pub fn explain<'a>(study: &'a Observations, tools: &[usize]) -> Vec<Explained<'a>> {
    let explainer = Explainer::new(&study.data.table, &study.data.groups);
    let one = |&tool: &usize| {
        let outcomes = &*study.data.tools[tool];
        Explained { study, tool: &outcomes.tool, explanation: explainer.explain(outcomes) }
    };
    tools.par_iter().map(one).collect()
}

/// How findings come about, for a reader of several.
pub(crate) fn method(study: &Observations) -> String {
    let unit = stratum(study);
    format!(
        "Each feature is cut at up to five thresholds, and the bugs above a cut are set against the others of their own \
         {unit}. A finding survives correction for all the cuts at {}, does not rest on one {unit}, and holds beside the \
         findings before it. Attempts in which the tool failed to run are looked at apart. Brackets hold 95% intervals. \
         A finding marks bugs, and need not be a cause.",
        percent(FINDING_LEVEL)
    )
}

pub(crate) fn table(explained: &[&Explained]) -> ReportTable {
    let rows = explained.iter().flat_map(|one| {
        one.contrasts().map(|(kind, contrast)| {
            let (id, (low, high)) = (one.id(contrast.feature), contrast.effect.and_then(|it| it.interval).unzip());
            let mut cells = Vec::from([one.tool, kind.into(), &meaning::name(id), id].map(Cell::text));
            cells.extend([Cell::number(contrast.threshold), Cell::count(contrast.sides.above.bugs)]);
            cells.extend([contrast.sides.above, contrast.sides.rest].map(|side| Cell::percent(side.rate())));
            cells.extend([contrast.effect.map(|effect| effect.value), low, high].map(Cell::points));
            cells.push(Cell::p_value(contrast.corrected));
            cells
        })
    });
    let columns = [
        "Tool",
        "Kind",
        "Name",
        "Feature",
        "Above",
        "Bugs",
        "Rate",
        "Rate of the rest",
        "Difference",
        "Low",
        "High",
        "Corrected p",
    ];
    let caption = "The bugs above a threshold, and the rate of success on them; for the kind “error”, the rate of failing to \
                   run. The difference and the test are within projects. The kind “project” is only a project's effect.";
    ReportTable::new("explanations", "Every finding", &columns)
        .caption(caption)
        .rows(rows)
        .without_blank_columns()
        .folded()
}

fn stratum(study: &Observations) -> &'static str {
    if study.data.groups.has_projects() { "project" } else { "benchmark" }
}

impl Explained<'_> {
    pub fn excerpt(&self) -> Excerpt {
        let Explanation { tried, ran, features, tests, projects, .. } = &self.explanation;
        let of_kind = |wanted: ContrastKind| -> Value {
            self.contrasts()
                .filter(|(kind, _)| *kind == wanted)
                .map(|(kind, it)| self.contrast_json(kind, it))
                .collect()
        };
        let project = |ProjectRecord { name, tried, errors }: &ProjectRecord| json!({ "project": name, "tried": tried.bugs, "successes": tried.hits, "errors": errors });
        let json = json!({
            "tool": self.tool,
            "tried": tried.bugs,
            "ran": ran.bugs,
            "successes": tried.hits,
            "features": features,
            "tests": tests,
            "findings": of_kind(ContrastKind::Finding),
            "project_effects": of_kind(ContrastKind::Project),
            "error_marks": of_kind(ContrastKind::Error),
            "projects": Vec::from_iter(projects.iter().map(project)),
        });
        let blocks =
            vec![Block::Account(self.account()), Block::Paragraph(method(self.study)), Block::Table(table(&[self]))];
        Excerpt { json, blocks }
    }

    pub(crate) fn account(&self) -> Account {
        let Explanation { tried, findings, .. } = &self.explanation;
        let verdict = match self.labels(findings.iter().map(|found| found.feature)) {
            marks if marks.is_empty() => "No feature marks its successes.".to_owned(),
            marks => format!("Its successes are marked by {marks}."),
        };
        let share = format!(
            "{} succeeds on {} of the {} that it tried.",
            self.tool,
            count(tried.hits),
            counted(tried.bugs, "bug")
        );
        let of_kind = |wanted: ContrastKind| {
            self.contrasts()
                .filter(move |(kind, _)| *kind == wanted)
                .map(|(kind, contrast)| self.remark(kind, contrast))
        };
        let remarks = [
            under(
                "What marks its successes",
                of_kind(ContrastKind::Finding).chain(self.nothing_holds().map(Remark::new)),
            ),
            under(
                if self.study.data.groups.has_projects() {
                    "Only a project's effect"
                } else {
                    "Only a benchmark's effect"
                },
                self.best_projects().map(Remark::new).into_iter().chain(of_kind(ContrastKind::Project)),
            ),
            under(
                "Where it failed to run",
                self.errors().map(Remark::new).into_iter().chain(of_kind(ContrastKind::Error)),
            ),
        ];
        Account {
            summary: if tried.hits == 0 { share } else { format!("{share} {verdict}") },
            remarks: remarks.concat(),
        }
    }

    fn nothing_holds(&self) -> Option<String> {
        let Explanation { ran, features, tests, findings, .. } = &self.explanation;
        let reason = match (ran.hits, *tests) {
            _ if !findings.is_empty() => return None,
            (0, _) => "it has no success".to_owned(),
            (hits, _) if hits == ran.bugs => "it succeeds wherever it runs".to_owned(),
            (_, 0) => "no feature differs among the bugs on which it ran".to_owned(),
            _ => format!(
                "of {}, none tells its successes from its failures within {}s, once all {} are allowed for",
                counted(*features, "feature"),
                stratum(self.study),
                counted(*tests, "test"),
            ),
        };
        Some(format!("Nothing holds: {reason}."))
    }

    fn best_projects(&self) -> Option<String> {
        let named = self.foremost(|project| project.tried.hits).filter(|_| self.explanation.projects.len() > 1)?;
        let with_any = self.explanation.projects.iter().filter(|project| project.tried.hits > 0).count();
        let all = counted(self.explanation.projects.len(), stratum(self.study));
        Some(format!("It succeeds in {with_any} of {all}, and on the most bugs in {named}."))
    }

    fn errors(&self) -> Option<String> {
        let Explanation { tried, ran, projects, .. } = &self.explanation;
        let named = self.foremost(|project| project.errors)?;
        let never = projects.iter().filter(|project| project.errors == project.tried.bugs).count();
        let places = match never {
            _ if projects.len() == 1 => String::new(),
            0 => format!(" It did so most often in {named}."),
            _ => format!(" It did so most often in {named}. It never ran in {}.", counted(never, stratum(self.study))),
        };
        let errors = counted(tried.bugs - ran.bugs, "bug");
        Some(format!("It failed to run on {errors}, which the rates of success above leave out.{places}"))
    }

    /// The projects with the highest `number`, as `Lang (9 of 65)`.
    fn foremost(&self, number: fn(&ProjectRecord) -> usize) -> Option<String> {
        let mut projects = Vec::from_iter(self.explanation.projects.iter().filter(|project| number(project) > 0));
        projects.sort_by_key(|project| std::cmp::Reverse(number(project)));
        let name = |project: &&ProjectRecord| {
            format!("{} ({} of {})", project.name, count(number(project)), count(project.tried.bugs))
        };
        (!projects.is_empty()).then(|| listed(projects.iter().take(3).map(name), 3))
    }

    fn remark(&self, kind: ContrastKind, contrast: &Contrast) -> Remark {
        let id = self.id(contrast.feature);
        let alike = self.labels(contrast.alike.iter().copied());
        let meaning = Some(meaning::meaning(self.study, id)).filter(|meaning| !meaning.is_empty());
        let aside = [
            meaning.map(|meaning| format!("{id}: {meaning}")),
            (!alike.is_empty()).then(|| format!("These say no more than it does: {alike}.")),
        ];
        let aside = Vec::from_iter(aside.into_iter().flatten()).join(" ");
        Remark { aside, feature: Some(id.to_owned()), ..Remark::new(self.sentence(kind, contrast)) }
    }

    fn sentence(&self, kind: ContrastKind, contrast: &Contrast) -> String {
        let (id, unit) = (self.id(contrast.feature), stratum(self.study));
        let condition = match probe::presence(id).filter(|_| contrast.threshold == 0.0) {
            Some(clause) => clause.to_owned(),
            None => format!("“{}” is above {}", meaning::label(id), contrast.threshold),
        };
        let rate = |side: Tally| {
            let (rate, (low, high)) = side.rate().zip(side.interval()).expect("a contrast has bugs on both sides");
            format!("{} ({} to {})", percent(rate), percent(low), percent(high))
        };
        let gap = contrast
            .effect
            .and_then(|it| Some(format!("{} points ({})", points(it.value), points_interval(it.interval?))));
        let within = match (&contrast.rests_on, gap) {
            (Some(project), _) => format!("But that rests on {project} alone."),
            _ if contrast.effect.is_none() => format!("But no {unit} has bugs of both kinds."),
            (None, None) => format!("But within {unit}s it does not hold ({}).", p_value(contrast.p_value)),
            (None, Some(gap)) if self.explanation.projects.len() == 1 => format!("The gap is {gap}."),
            (None, Some(gap)) => format!("Within {unit}s the gap is {gap}."),
        };
        format!(
            "{} {} on {} of the {} where {condition}, against {} of the rest. {within}",
            self.tool,
            if kind == ContrastKind::Error { "fails to run" } else { "succeeds" },
            rate(contrast.sides.above),
            counted(contrast.sides.above.bugs, "bug"),
            rate(contrast.sides.rest),
        )
    }

    fn contrast_json(&self, kind: ContrastKind, contrast: &Contrast) -> Value {
        let side =
            |it: Tally| json!({ "bugs": it.bugs, "count": it.hits, "rate": it.rate(), "interval": it.interval() });
        json!({
            "feature": self.id(contrast.feature),
            "text": self.sentence(kind, contrast),
            "effect": contrast.effect.map(|effect| effect.value),
            "interval": contrast.effect.and_then(|effect| effect.interval),
            "threshold": contrast.threshold,
            "above": side(contrast.sides.above),
            "rest": side(contrast.sides.rest),
            "p_value": contrast.p_value,
            "corrected_p_value": contrast.corrected,
            "rests_on": contrast.rests_on,
            "alike": Vec::from_iter(contrast.alike.iter().map(|&other| self.id(other))),
        })
    }

    fn contrasts(&self) -> impl Iterator<Item = (ContrastKind, &Contrast)> {
        let Explanation { findings, project_effects, error_marks, .. } = &self.explanation;
        [
            (ContrastKind::Finding, findings),
            (ContrastKind::Project, project_effects),
            (ContrastKind::Error, error_marks),
        ]
        .into_iter()
        .flat_map(|(kind, contrasts)| contrasts.iter().map(move |contrast| (kind, contrast)))
    }

    fn labels(&self, features: impl Iterator<Item = usize>) -> String {
        listed(features.map(|feature| format!("“{}”", meaning::label(self.id(feature)))), MOST_NAMED)
    }

    fn id(&self, feature: usize) -> &str {
        &self.study.data.table.features[feature]
    }
}
