//! Tools against each other.

use eapr_analysis::inference::LEVEL;
use eapr_analysis::pairs::{self, Intersections, PairComparison, PairCosts};
use eapr_study::Observations;
use serde_json::{Value, json};

use super::excerpt::Excerpt;
use super::patches::PatchTable;
use crate::block::{Account, Block, Remark};
use crate::cost::CostWording;
use crate::draw::upset;
use crate::figure::Figure;
use crate::paper::Paper;
use crate::table::{Cell, ReportTable};
use crate::words::{count, counted, list, number, p_value, points, points_interval};

/// Pairs grow with the square of the tools, so only those with the most successes are all set against each other.
const MOST_PAIRED: usize = 40;
/// How many bugs a sentence names.
const MOST_NAMED: usize = 8;

/// Some tools, and the pairs of them that are compared.
pub struct Comparison<'a> {
    study: &'a Observations,
    /// Places in the study.
    tools: Vec<usize>,
    /// Whether the first tool is in every pair.
    has_focus: bool,
    /// How many tools were too many.
    left_out: usize,
    pub pairs: Vec<PairComparison>,
}

impl<'a> Comparison<'a> {
    /// `tool` against each of `others` but itself.
    pub fn of_one(study: &'a Observations, tool: usize, others: &[usize]) -> Self {
        let others = by_successes(study, others.iter().copied().filter(|&other| other != tool).collect());
        let pairs = Vec::from_iter(others.iter().map(|&other| [tool, other]));
        let pairs = pairs::compare(&study.data.outcomes.tools, &study.data.groups, &pairs);
        Self { study, tools: [vec![tool], others].concat(), has_focus: true, left_out: 0, pairs }
    }

    /// Each pair once, in the order of their names.
    pub fn of_all(study: &'a Observations, tools: &[usize]) -> Self {
        let left_out = tools.len().saturating_sub(MOST_PAIRED);
        let mut tools = by_successes(study, tools.to_vec());
        tools.truncate(MOST_PAIRED);
        let mut pairs =
            Vec::from_iter(tools.iter().flat_map(|&a| tools.iter().map(move |&b| [a, b])).filter(|[a, b]| a < b));
        pairs.sort_unstable();
        let pairs = pairs::compare(&study.data.outcomes.tools, &study.data.groups, &pairs);
        Self { study, tools, has_focus: false, left_out, pairs }
    }

    /// With the bugs themselves. JSON has the one pair's fields at its top if `is_pair`.
    pub fn excerpt(&self, is_pair: bool) -> Excerpt {
        let mut json = match &self.pairs[..] {
            [pair] if is_pair => self.pair_json(pair),
            pairs => json!({ "pairs": Vec::from_iter(pairs.iter().map(|pair| self.pair_json(pair))) }),
        };
        let patches = self.patches();
        json["comparisons"] = json!(self.tested());
        json["by_project"] = patches.json();
        let mut blocks = self.blocks_with(&patches);
        if let [pair] = &self.pairs[..] {
            blocks.extend([0, 1].into_iter().filter_map(|side| self.own_bugs(pair, side)).map(Block::Paragraph));
        }
        blocks.push(Block::Table(self.bug_table()));
        Excerpt { json, blocks }
    }

    pub(crate) fn blocks(&self) -> Vec<Block> {
        self.blocks_with(&self.patches())
    }

    fn blocks_with(&self, patches: &PatchTable) -> Vec<Block> {
        let mut blocks = match &self.pairs[..] {
            [] => Vec::new(),
            [pair] => vec![Block::Account(self.account(pair)), Block::Table(self.table().folded())],
            pairs => {
                let table = if pairs.len() > 15 && !self.has_focus { self.table().long() } else { self.table() };
                let mixed = pairs.iter().any(|pair| self.favoured(pair).is_some()).then(|| {
                    Block::Warning(
                        "Only some of these tools were told where the fault lies, which favours them.".into(),
                    )
                });
                [Block::Paragraph(self.overview())].into_iter().chain(mixed).chain([Block::Table(table)]).collect()
            }
        };
        blocks.extend([patches.as_printed(), patches.in_full()].map(Block::Table));
        if !self.pairs.is_empty() {
            let tools = &self.tools[..self.tools.len().min(MOST_PAIRED)];
            let sets = Intersections::new(&self.study.data.outcomes.tools, tools);
            blocks.extend([Block::Figure(self.figure(tools, &sets)), Block::Table(self.set_table(&sets))]);
        }
        blocks
    }

    pub(crate) fn account(&self, pair: &PairComparison) -> Account {
        let ([a, b], [of_a, of_b]) = (self.names(pair), pair.successes());
        let Some(corrected) = pair.corrected else {
            let summary = format!("No bug was tried by both {a} and {b}, so they cannot be compared.");
            return Account { summary, remarks: Vec::new() };
        };
        let summary = format!(
            "Of the {} that both tried, {a} succeeds on {} and {b} on {}: {a} alone on {}, {b} alone on {}, and both on {}.",
            counted(pair.shared, "bug"),
            count(of_a),
            count(of_b),
            count(pair.only[0].len()),
            count(pair.only[1].len()),
            count(pair.both.len()),
        );
        let verdict = match (corrected <= LEVEL, if of_a > of_b { a } else { b }) {
            (true, leader) => format!("On these bugs, the lead of {leader} is more than luck"),
            (false, _) => "The test cannot tell them apart".to_owned(),
        };
        let family =
            if self.tested() > 1 { format!(", corrected for {} comparisons", self.tested()) } else { String::new() };
        let sentences = [
            Some(format!("{verdict}: McNemar's exact test gives {}{family}.", p_value(corrected))),
            self.effect(pair),
            (pair.errors != [0; 2]).then(|| {
                let [of_a, of_b] = pair.errors.map(count);
                format!("{a} failed to run on {of_a} of the bugs and {b} on {of_b}. Those count as failures.")
            }),
            self.cost(pair),
            self.favoured(pair)
                .map(|tool| format!("Only {tool} is known to have been told where the fault lies, which favours it.")),
        ];
        Account { summary, remarks: sentences.into_iter().flatten().map(Remark::new).collect() }
    }

    fn effect(&self, pair: &PairComparison) -> Option<String> {
        let ([a, b], difference) = (self.names(pair), pair.difference?);
        let size = format!("The rate of {a} less that of {b} is {} points", points(difference.value));
        let Some(interval) = difference.interval.map(points_interval) else {
            return Some(format!("{size}. It has no interval, which needs projects that differ in it."));
        };
        if !self.study.data.groups.has_projects() {
            return Some(format!("{size} (95% interval: {interval}). The study names no projects."));
        }
        Some(format!(
            "{size} (95% interval by project: {interval}){}. Of {}, {a} leads in {} and {b} in {}.",
            if difference.may_be_zero() { ", so on other projects either may lead" } else { "" },
            counted(pair.projects, "project"),
            pair.projects_led[0],
            pair.projects_led[1],
        ))
    }

    fn cost(&self, pair: &PairComparison) -> Option<String> {
        let (wording, PairCosts { bugs, spent, successes }) = (CostWording::of(self.study), pair.costs?);
        let [a, b] = [0, 1].map(|side| {
            let (name, spent) = (self.names(pair)[side], spent[side] / wording.per_unit);
            let each =
                (successes[side] > 0).then(|| format!(" ({} a success)", number(spent / successes[side] as f64)));
            format!("{name} spent {}{}", number(spent), each.unwrap_or_default())
        });
        let ground = (bugs < pair.shared).then(|| format!(", on the {} where both have a cost", counted(bugs, "bug")));
        Some(format!("In {}{}, {a} and {b}.", wording.unit, ground.unwrap_or_default()))
    }

    fn own_bugs(&self, pair: &PairComparison, side: usize) -> Option<String> {
        let ids = self.ids(&pair.only[side]);
        let rest = if ids.len() > MOST_NAMED { ", which `--table bugs` lists" } else { "" };
        (!ids.is_empty()).then(|| format!("Only {}: {}{rest}.", self.names(pair)[side], list(&ids, MOST_NAMED)))
    }

    fn overview(&self) -> String {
        let tested = || self.pairs.iter().filter(|pair| pair.corrected.is_some());
        let real = || tested().filter(|pair| pair.corrected <= Some(LEVEL));
        let verdict = if self.has_focus {
            let others = |wins: bool| {
                let beaten = real().filter(|pair| (pair.only[0].len() > pair.only[1].len()) == wins);
                let names = Vec::from_iter(beaten.map(|pair| self.names(pair)[1]));
                if names.is_empty() { "no tool".to_owned() } else { list(&names, 12) }
            };
            format!("{} beats {}. It loses to {}.", self.name(self.tools[0]), others(true), others(false))
        } else {
            format!(
                "In {} of the {}, one tool leads by more than luck.",
                count(real().count()),
                counted(self.tested(), "pair")
            )
        };
        let firm = real().filter(|pair| pair.difference.is_some_and(|it| !it.may_be_zero())).count();
        let beyond = (real().next().is_some() && self.study.data.groups.has_projects()).then(|| {
            format!(" The test is of these bugs. Of the leads that it finds, {firm} also hold by project, and so are likely on other projects.")
        });
        let left_out =
            (self.left_out > 0).then(|| format!(" Only the {MOST_PAIRED} tools with the most successes are paired."));
        format!(
            "Each pair is compared on the bugs that both tried, by McNemar's exact test at 5%, with Holm's correction for {}. {verdict}{}{}",
            counted(self.tested(), "comparison"),
            beyond.unwrap_or_default(),
            left_out.unwrap_or_default(),
        )
    }

    fn table(&self) -> ReportTable {
        let wording = CostWording::of(self.study);
        let is_partly_costed = self.pairs.iter().any(|pair| pair.costs.is_some_and(|costs| costs.bugs < pair.shared));
        let row = |pair: &PairComparison| {
            let (low, high) = pair.difference.and_then(|difference| difference.interval).unzip();
            let mut cells = Vec::from(self.names(pair).map(Cell::text));
            cells.extend([pair.shared, pair.both.len(), pair.only[0].len(), pair.only[1].len()].map(Cell::count));
            cells.extend([pair.p_value, pair.corrected].map(Cell::p_value));
            cells.extend([pair.difference.map(|difference| difference.value), low, high].map(Cell::points));
            cells.extend([0, 1].map(|side| Cell::number(pair.costs.map(|costs| costs.spent[side] / wording.per_unit))));
            cells.push(pair.costs.filter(|_| is_partly_costed).map_or(Cell::Missing, |costs| Cell::count(costs.bugs)));
            cells
        };
        let columns = [
            "Tool",
            "Against",
            "Shared",
            "Both",
            "Wins",
            "Losses",
            "p",
            "Corrected p",
            "Difference",
            "Low",
            "High",
            "Cost",
            "Their cost",
            "Costed",
        ];
        let costs = self
            .study
            .data
            .outcomes
            .cost_unit
            .map(|_| format!(" Costs are in {}, on the bugs where both have one.", wording.unit));
        let caption = format!(
            "A win is a shared bug on which only the first tool succeeds. The difference is of their rates, in points, with its 95% interval{}.{}",
            if self.study.data.groups.has_projects() { " by project" } else { "" },
            costs.unwrap_or_default(),
        );
        ReportTable::new("comparisons", "Tool against tool", &columns)
            .caption(caption)
            .rows(self.pairs.iter().map(row))
            .without_blank_columns()
    }

    fn bug_table(&self) -> ReportTable {
        let rows = self.pairs.iter().flat_map(|pair| {
            let kinds = [("win", &pair.only[0]), ("loss", &pair.only[1]), ("both", &pair.both)];
            let [a, b] = self.names(pair);
            kinds.into_iter().flat_map(move |(kind, bugs)| {
                self.ids(bugs).into_iter().map(move |bug| Vec::from([a, b, kind, bug].map(Cell::text)))
            })
        });
        ReportTable::new("bugs", "The bugs on which either succeeds", &["Tool", "Against", "Result", "Bug"])
            .rows(rows)
            .folded()
    }

    fn figure(&self, tools: &[usize], sets: &Intersections) -> Figure {
        let members = Vec::from_iter(tools.iter().map(|&tool| (self.name(tool), sets.successes(tool))));
        let rows = |set: &Vec<usize>| Vec::from_iter((0..tools.len()).filter(|&row| set.contains(&tools[row])));
        let by_row = Vec::from_iter(sets.sets.iter().map(|(set, bugs)| (rows(set), *bugs)));
        let title = "Which tools succeed together";
        if by_row.is_empty() {
            return Figure::grid("upset", title, Vec::new());
        }
        let (drawing, shown) = upset(&members, &by_row, Paper::of(self.study).whole());
        let more = (shown < by_row.len())
            .then(|| format!(" These are the {shown} largest of {} such sets.", count(by_row.len())));
        Figure::new("upset", title, drawing).caption(format!(
            "Of the {} that they all tried, a bar counts those on which just the marked tools succeed. Each tool has its total beside it.{}",
            counted(sets.shared, "bug"),
            more.unwrap_or_default(),
        ))
    }

    fn set_table(&self, sets: &Intersections) -> ReportTable {
        let row = |(set, bugs): &(Vec<usize>, usize)| {
            let mut names = Vec::from_iter(set.iter().map(|&tool| self.name(tool)));
            names.sort_unstable();
            vec![Cell::text(names.join(" + ")), Cell::count(*bugs)]
        };
        ReportTable::new("upset", "Every set of tools that succeed together", &["Tools", "Bugs"])
            .rows(sets.sets.iter().map(row))
            .folded()
    }

    fn pair_json(&self, pair: &PairComparison) -> Value {
        let ([a, b], tools) = (self.names(pair), &self.study.data.outcomes.tools);
        json!({
            "a": a,
            "b": b,
            "shared": self.ids(&pairs::tried_by_all(tools, &pair.tools)),
            "both": self.ids(&pair.both),
            "only_a": self.ids(&pair.only[0]),
            "only_b": self.ids(&pair.only[1]),
            "p_value": pair.p_value,
            "corrected_p_value": pair.corrected,
            "effect": pair.difference.map(|difference| difference.value),
            "interval": pair.difference.and_then(|difference| difference.interval),
            "errors": { "a": pair.errors[0], "b": pair.errors[1] },
            "cost": pair.costs.map(|PairCosts { bugs, spent: [a, b], .. }| json!({ "unit": self.study.data.outcomes.cost_unit, "bugs": bugs, "a": a, "b": b })),
            "favoured": self.favoured(pair),
        })
    }

    fn patches(&self) -> PatchTable<'a> {
        PatchTable::new(self.study, &self.tools, self.pairs.len() == 1)
    }

    /// The one of the pair that was told where the fault lies, if only one was.
    fn favoured(&self, pair: &PairComparison) -> Option<&'a str> {
        let [a, b] = pair.tools.map(|tool| self.study.data.tools[tool].given_location == Some(true));
        (a != b).then(|| self.names(pair)[usize::from(b)])
    }

    fn tested(&self) -> usize {
        self.pairs.iter().filter(|pair| pair.p_value.is_some()).count()
    }

    fn name(&self, tool: usize) -> &'a str {
        &self.study.data.tools[tool].tool
    }

    fn names(&self, pair: &PairComparison) -> [&'a str; 2] {
        pair.tools.map(|tool| self.name(tool))
    }

    fn ids(&self, bugs: &[usize]) -> Vec<&'a str> {
        bugs.iter().map(|&bug| self.study.data.table.bugs[bug].as_str()).collect()
    }
}

fn by_successes(study: &Observations, mut tools: Vec<usize>) -> Vec<usize> {
    let successes = |tool: &usize| study.data.tools[*tool].attempts.iter().flatten().filter(|it| it.good).count();
    tools.sort_by_cached_key(|tool| std::cmp::Reverse(successes(tool)));
    tools
}
