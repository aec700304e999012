//! How an answer is printed.

use eapr_base::Result;
use eapr_report::answers::Excerpt;
use eapr_study::Observations;
use eapr_study::pipeline::PaperWidth;

use crate::cli::Context;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// How to print the answer; csv and latex print one table
    #[arg(long, value_enum, default_value_t, conflicts_with = "json")]
    format: Format,
    /// Print only this table [default for csv and latex: the first]
    #[arg(long, value_name = "NAME", conflicts_with = "json")]
    table: Option<String>,
    /// Print only these columns of the table, in this order
    #[arg(long, value_name = "NAMES", value_delimiter = ',', conflicts_with = "json")]
    columns: Vec<String>,
    /// The width of a LaTeX table or a figure: page, column, or a length such as 8.5cm [default: report.width]
    #[arg(long, value_name = "WIDTH", value_parser = |text: &str| PaperWidth::try_from(text.to_owned()))]
    width: Option<PaperWidth>,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Csv,
    Latex,
}

impl OutputArgs {
    /// Warns of what was amiss in the study's tables, and sets its width.
    pub fn prepare(&self, mut study: Observations, context: &Context) -> Observations {
        study.input_warnings.iter().for_each(|warning| context.warn(warning));
        study.pipeline.report.width = self.width.clone().unwrap_or(study.pipeline.report.width);
        study
    }

    /// Whether the answer is wanted whole, and for a person.
    pub fn is_plain(&self, context: &Context) -> bool {
        self.format == Format::Text && !context.json && self.table.is_none() && self.columns.is_empty()
    }

    pub fn print(&self, excerpt: &Excerpt, study: &Observations, context: &Context) -> Result<()> {
        if context.json || self.format == Format::Json {
            return context.print_json(&excerpt.json);
        } else if self.is_plain(context) {
            return context.print(excerpt.text());
        }
        let table = excerpt.table(self.table.as_deref())?.with_columns(&self.columns)?;
        context.print(match self.format {
            Format::Csv => table.csv(),
            Format::Latex => table.latex(&study.pipeline.report.width),
            Format::Text | Format::Json => table.text(),
        })
    }
}
