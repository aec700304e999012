//! The rules that a pipeline's types cannot state.

use eapr_base::{BadParameter, Parameters};

use super::schema::Probes;
use super::{DeclaredBenchmark, Pipeline};

pub fn parameters(pipeline: &Pipeline, host: &dyn super::StudyHost) -> Result<(), BadParameter> {
    within("outcomes", pipeline.outcomes.check())?;
    pipeline.check_stages().into_iter().try_for_each(|(table, checked)| within(table, checked))?;
    for (place, tool) in pipeline.tools.iter().enumerate() {
        within(&format!("tool.{place}"), host.check_tool(tool))?;
    }
    for (place, features) in pipeline.features.iter().enumerate() {
        within(&format!("features.{place}"), features.check(&pipeline.features[..place]))?;
    }
    for (place, step) in pipeline.steps.iter().enumerate() {
        within(&format!("step.{place}"), step.check(&pipeline.steps[..place]))?;
    }
    for (place, claim) in pipeline.claims.iter().enumerate() {
        if claim.tolerance.is_nan() || claim.tolerance < 0.0 {
            let key = format!("claim.{place}.tolerance");
            return Err(BadParameter::new(key, "a tolerance cannot be negative", "use 0 or more"));
        }
    }
    Ok(())
}

pub fn benchmarks(pipeline: &Pipeline) -> Result<(), BadParameter> {
    let mut benchmarks = pipeline.benchmarks.iter().enumerate();
    benchmarks.try_for_each(|(place, one)| within(&format!("benchmark.{place}"), benchmark(one)))
}

fn benchmark(benchmark: &DeclaredBenchmark) -> Result<(), BadParameter> {
    let per_bug = [
        ("bugs", benchmark.bugs.is_some()),
        ("failures", benchmark.failures.is_some()),
        ("suspicious", benchmark.suspicious.is_some()),
        ("features", benchmark.features.is_some()),
        ("probes", benchmark.probes != Probes::default()),
    ];
    let given = per_bug.into_iter().find(|(_, is_given)| *is_given);
    if benchmark.metadata.is_none() {
        let is_outcomes_alone =
            benchmark.outcomes.is_some() && given.is_none() && benchmark.only.is_empty() && !benchmark.coverage;
        let help = "add `bugs = \"bugs.csv\"` for a manifest, or `metadata = \"metadata.csv\"` for a ready table";
        let bad = BadParameter::new("bugs", "this benchmark names no bugs", help);
        return if benchmark.bugs.is_some() || is_outcomes_alone { Ok(()) } else { Err(bad) };
    }
    match given {
        Some((key, _)) => Err(BadParameter::new(
            key,
            "a `metadata` table is already measured, so this would be ignored",
            format!("remove `{key}` or `metadata`, or make them two benchmarks"),
        )),
        None => Ok(()),
    }
}

fn within(table: &str, checked: Result<(), BadParameter>) -> Result<(), BadParameter> {
    checked.map_err(|bad| bad.within(table))
}
