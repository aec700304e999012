//! `outcomes.csv`: every table of outcomes, joined and judged.

use eapr_base::guard::OutputFile;
use eapr_tables::Outcomes;
use eapr_tables::outcomes::Written;
use eapr_tables::write::CsvWriter;

/// `written` is in the order of the bugs, and then of the tools.
pub fn outcomes(ids: &[String], outcomes: &Outcomes, written: &[Written]) -> OutputFile {
    let mut csv = CsvWriter::new(["bug", "tool", "status", "good", "value", "seconds", "tokens", "money"]);
    for Written { bug, tool, status, costs, .. } in written {
        let place = outcomes.tools.binary_search_by(|other| other.tool.cmp(tool));
        let attempt = place.ok().and_then(|place| outcomes.tools[place].attempts[*bug].as_ref());
        csv.text(&ids[*bug])
            .text(tool)
            .text(status)
            .text(attempt.map_or("", |it| if it.good { "true" } else { "false" }));
        let numbers = [attempt.and_then(|attempt| attempt.value)].into_iter().chain(*costs);
        numbers.fold(&mut csv, |csv, number| csv.number(number.unwrap_or(f64::NAN))).end_row();
    }
    OutputFile::new("outcomes.csv", csv.finish())
}
