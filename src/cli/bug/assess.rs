//! `eapr assess`: whether patches that pass the tests are likely to be right, best first.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use eapr_assess::{Assessment, Assessor, Evidence, Judgement, Label, Settings, rank};
use eapr_base::words::{counted, some_of};
use eapr_base::{Cause, Error, Result, Store, text, unix_lines};
use eapr_jvm::{Options, Patch, Project, PullRequest, Spectrum, Validator};
use eapr_source::discover;
use eapr_tables::Failure;
use serde_json::json;

use super::java::{BugArgs, describe_left_out};
use super::repair::{describe_chance, joined};
use crate::cli::{Answer, Context};

#[derive(clap::Args)]
pub struct Args {
    /// Unified diffs against the buggy program, each a whole patch; `-` reads one from standard input
    #[arg(long, value_name = "FILE", num_args = 1.., required = true)]
    patch: Vec<PathBuf>,
    /// Use this many generated tests beside the project's own
    #[arg(long, value_name = "N", default_value_t = Settings::default().generated as u16, value_parser = clap::value_parser!(u16).range(..=500))]
    generate: u16,
    /// The seed of the test generator
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,
    /// Cut each path after this many steps
    #[arg(long, value_name = "N", default_value_t = Settings::default().max_steps, value_parser = clap::value_parser!(u32).range(1..=50_000_000))]
    max_steps: u32,
    #[command(flatten)]
    bug: BugArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let diffs: Vec<_> = args.patch.iter().map(|path| read_diff(path)).collect::<Result<_>>()?;
    let store = context.store(None);
    let mut options = args.bug.java.options();
    options.check_confinement()?;
    let (mut project, failures) = args.bug.open(&options, &store, context)?;
    let read = |(path, diff): (&PathBuf, &Vec<u8>)| PullRequest::read_file(path.display(), diff, &project);
    let requests: Vec<_> = args.patch.iter().zip(&diffs).map(read).collect::<Result<_>>()?;
    let patches: Vec<_> = requests.iter().map(|request| request.patch.clone()).collect();

    let mut assessor = Assessor::default();
    narrow(&mut project, &assessor, &patches, &failures, &store, context)?;
    let mut spectrum = Spectrum::of(&project, &store)?;
    spectrum.compare_with_build(&project, &failures);
    let mut refused = None;
    if let ([request], None) = (&requests[..], spectrum.failing().next())
        && !request.tests.is_empty()
    {
        // Its own tests may show the bug, but it must still pass those that it would replace.
        context.note("no test fails as the project stands, so the diff's own tests are tried too");
        refused = Validator::new(&project, &spectrum).validate(&request.patch)?.err();
        options.given_tests = request.tests.clone();
        (project, assessor) = (
            Project::open(&discover(&args.bug.folder, &[])?.whole, &options, &store).map_err(needs_the_patch)?,
            Assessor::default(),
        );
    }
    let spectrum = BugArgs::test(&project, &failures, &store, context)?;
    if spectrum.failing().next().is_none() && refused.is_none() {
        return Err(Error::new("no test fails, so there is no bug for a patch to fix")
            .because(Cause::NoTestFails)
            .help("name the program as it was before the patch, with a test that shows the bug"));
    }
    for (path, request) in args.patch.iter().zip(&requests) {
        let unused = set_aside(request, &options);
        if !unused.is_empty() {
            context.note(format_args!("{} is judged without its changes to {}", path.display(), some_of(&unused, 5)));
        }
    }
    let settings =
        Settings { generated: args.generate.into(), seed: args.seed, max_steps: args.max_steps, jobs: context.jobs() };
    let assessments = match refused {
        Some(rejection) => vec![Assessment::refused(&rejection)],
        None => assessor.assess(&patches, &project, &spectrum, &settings, &store)?,
    };
    let assessments: Vec<_> =
        assessments.into_iter().zip(&requests).map(|(it, request)| it.lacking(&request.build_files)).collect();
    tell_cost(&assessor, context);

    let order = rank(&assessments);
    if context.json {
        let describe = |(rank, &index): (usize, &usize)| {
            let unused = json!({ "set_aside": set_aside(&requests[index], &options) });
            joined(&[
                &as_json(rank, &args.patch[index], &assessments[index]),
                &describe_chance(assessments[index].chance()),
                &unused,
            ])
        };
        let patches: Vec<_> = (1..).zip(&order).map(describe).collect();
        context.print_json(&json!({ "patches": patches, "left_out": describe_left_out(&project, &spectrum) }))?;
    } else {
        let texts = order.iter().map(|&index| as_text(&args.patch[index], &assessments[index]));
        context.print(Vec::from_iter(texts).join("\n"))?;
    }
    if assessments.iter().any(|assessment| assessment.verdict() == Judgement::Kept) {
        context.note("a patch that is kept may still be wrong, so read it before you apply it");
    }
    if assessments.iter().any(|assessment| assessment.evidence().and_then(Evidence::telling_input).is_some()) {
        context.note("a generated test may be one that no caller would make, so read it; --generate 0 judges by the project's own");
    }
    Ok(assessments.iter().all(|assessment| assessment.verdict() != Judgement::Rejected).into())
}

/// The paths of a diff that have no part in its verdict.
fn set_aside(request: &PullRequest, options: &Options) -> Vec<String> {
    let tests = request.tests.iter().filter(|_| options.given_tests.is_empty()).map(|test| &test.path);
    tests.chain(&request.build_files).chain(&request.others).cloned().collect()
}

fn needs_the_patch(error: Error) -> Error {
    match error.kind() {
        eapr_base::ErrorKind::Input => error.help(
            "no test fails before the patch, and the diff's own need it to compile; add a test that shows the bug",
        ),
        _ => error,
    }
}

/// Done before the build, so that a mistyped name costs no wait.
fn read_diff(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = if path == Path::new("-") {
        std::io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        std::fs::read(path)
    };
    let diff = read.map_err(|error| Error::io(path, error))?;
    if !Patch::is_diff(&unix_lines(&text(&diff).0)) {
        return Err(Error::new(format!("{} holds no unified diff", path.display()))
            .because(Cause::BadPatch)
            .help("write it with `git diff --no-color` or `diff -u`"));
    }
    Ok(diff)
}

/// Leaves out the test classes that cannot reach the patches, unless no failing test would be left.
fn narrow(
    project: &mut Project,
    assessor: &Assessor,
    patches: &[Patch],
    failures: &[Failure],
    store: &Store,
    context: &Context,
) -> Result<()> {
    // No bytecode tells who reads a resource.
    if project.has_chosen_tests()
        || patches.iter().flat_map(|patch| &patch.files).any(|file| !file.path.ends_with(".java"))
    {
        return Ok(());
    }
    let reaching = assessor.reaching(patches, project);
    let is_named =
        |class: &str| failures.iter().any(|failure| failure.class.split('$').next() == class.split('$').next());
    let mut classes: Vec<_> = project.whole_suite().into_iter().map(|selection| selection.test.holder).collect();
    let all = classes.len();
    classes.retain(|class| reaching.contains(class.split('$').next().unwrap_or(class)) || is_named(class));
    if classes.is_empty() || classes.len() == all {
        return Ok(());
    }
    project.choose_tests(&classes);
    match Spectrum::of(project, store) {
        Ok(spectrum) if spectrum.failing().next().is_some() => {
            context.note(format_args!("{} of {all} test classes can reach the patched code", classes.len()));
        }
        Err(error) if error.kind() != eapr_base::ErrorKind::Input => return Err(error),
        _ => project.choose_tests(&[]),
    }
    Ok(())
}

fn tell_cost(Assessor { spent, .. }: &Assessor, context: &Context) {
    let seconds = |micros: &AtomicU64| micros.load(Ordering::Relaxed) as f64 / 1e6;
    let (recording, comparing) = (seconds(&spent.recording_micros), seconds(&spent.comparing_micros));
    if recording > 0.0 {
        let steps = counted(spent.steps.load(Ordering::Relaxed) as usize, "step");
        context.note(format_args!(
            "recorded {steps} of patched code in {recording:.3} s, and compared them in {comparing:.3} s"
        ));
    }
}

fn as_text(path: &Path, assessment: &Assessment) -> String {
    let mut lines =
        Vec::from_iter(assessment.chance().map(ToString::to_string).into_iter().chain([assessment.explain()]));
    lines.extend(assessment.evidence().into_iter().flat_map(describe_tests));
    let lines = lines.iter().map(|line| format!("{:12}{line}\n", ""));
    format!("{:10}  {}\n{}", assessment.verdict(), path.display(), String::from_iter(lines))
}

fn describe_tests(evidence @ Evidence { paths, tests, unstable, .. }: &Evidence) -> Vec<String> {
    let count = |label, generated| {
        tests.iter().filter(|test| test.label == label && test.generated.is_some() == generated).count()
    };
    let of_label = |label, noun| format!("{} and {} generated", counted(count(label, false), noun), count(label, true));
    let score = paths.score().map_or(String::new(), |score| format!("score {score:.3}, "));
    let [passing, failing] = [of_label(Label::Passing, "passing test"), of_label(Label::Failing, "failing test")];
    let mut lines = vec![format!("{score}from {passing}, {failing}")];
    lines.extend(unstable.first().map(|first| {
        format!("left out for taking a new path on each run: {}, such as {first}", counted(unstable.len(), "test"))
    }));
    let code = evidence.telling_input().into_iter().flat_map(|test| &test.generated).flat_map(|code| code.lines());
    lines.extend(code.filter(|code| !code.trim().is_empty()).map(|code| format!("| {code}")));
    lines
}

fn as_json(rank: usize, path: &Path, assessment: &Assessment) -> serde_json::Value {
    let (evidence, paths) = assessment.evidence().map(|evidence| (evidence, evidence.paths)).unzip();
    json!({
        "patch": path.to_string_lossy(),
        "rank": rank,
        "verdict": assessment.verdict(),
        "reason": match assessment {
            Assessment::Plausible(evidence) => json!(evidence.paths.finding),
            Assessment::Refused(problem, _) => json!(problem),
        },
        "explanation": assessment.explain(),
        "score": paths.and_then(|paths| paths.score()),
        "passing_distance": paths.and_then(|paths| paths.passing),
        "failing_distance": paths.and_then(|paths| paths.failing),
        "witness": evidence.and_then(|evidence| Some(&evidence.paths.witness(&evidence.tests)?.test)),
        "tests": evidence.map_or(&[][..], |evidence| &evidence.tests),
        "unstable": evidence.map_or(&[][..], |evidence| &evidence.unstable),
    })
}
