//! Unit tests that the model writes. One that fails on the bug may still expect the wrong thing, so they rank patches
//! and never veto one.

use eapr_base::Result;
use eapr_java::lexer::{closing, outermost, tokens};
use eapr_jvm::{Build, Patch, TestRun, Verdict};

use super::session::Session;
use super::state::GeneratedTests;
use super::{prompts, reading};
use crate::client::Stop;
use crate::code::MethodId;

const CLASS: &str = "EaprGeneratedTest";

impl Session<'_> {
    pub fn generate_tests(&mut self, method: MethodId) -> Result<(), Stop> {
        let Some(model_test) = self.failing_test() else { return Ok(()) };
        let beside = &self.index.files[model_test.file];
        let path = beside
            .path
            .rsplit_once('/')
            .map_or(format!("{CLASS}.java"), |(folder, _)| format!("{folder}/{CLASS}.java"));
        let class = self
            .index
            .class_name(model_test)
            .rsplit_once('.')
            .map_or(CLASS.into(), |(package, _)| format!("{package}.{CLASS}"));
        let mut earlier: Option<(String, String)> = None;
        for round in 1..=self.params.test_rounds {
            let request = |session: &Session, context: &_| {
                let specification = session.accepted_specification().filter(|specified| specified.method == method);
                session.request(prompts::tests(context, specification, earlier.as_ref()), &format!("tests {round}"))
            };
            let Some(reply) = self.ask(method, request)? else { break };
            let code = reading::blocks(&reply.text, reply.cut_off).first().map_or("", |block| block.0).to_owned();
            let source = class_of(&code, &beside.text);
            let compiled = match self.validator.runner.compile(&[(&path, &source)])? {
                _ if reading::starts_a_program(&code, "") => Err("A test may not start another program.".into()),
                Ok(build) if build.classes.keys().all(|name| name.split('$').next() == Some(&class)) => Ok(build),
                Ok(_) => Err("Write one class.".into()),
                Err(errors) => Err(prompts::compiler_errors(&errors)),
            };
            match compiled {
                Ok(build) => {
                    return Ok(self.keep_failing(GeneratedTests { path, source, kept: Vec::new(), class }, &build)?);
                }
                Err(why) => earlier = Some((code, why)),
            }
        }
        if earlier.is_some() {
            self.note("the model's tests do not compile, so none is kept");
        }
        Ok(())
    }

    fn keep_failing(&mut self, mut tests: GeneratedTests, build: &Build) -> Result<()> {
        let runs = self.validator.run_new_class(build, &tests.class)?;
        let declared = |run: &TestRun| {
            run.test.method().filter(|name| !reading::declarations(&tests.source, name).is_empty()).map(str::to_owned)
        };
        let (failing, others): (Vec<_>, Vec<_>) = runs.iter().partition(|run| run.verdict.is_failure());
        let [mut kept, others] =
            [failing, others].map(|runs| runs.into_iter().filter_map(declared).collect::<Vec<_>>());
        kept.sort();
        kept.dedup();
        let smaller = others
            .iter()
            .filter(|name| !kept.contains(name))
            .fold(tests.source.clone(), |source, name| without_method(&source, name));
        self.note(format!(
            "{} of the model's {} tests fail on the bug, and are kept",
            kept.len(),
            kept.len() + others.len()
        ));
        // A kept test may call one that passes.
        if self.validator.runner.compile(&[(&tests.path, &smaller)])?.is_ok() {
            tests.source = smaller;
        }
        self.tests = (!kept.is_empty()).then_some(GeneratedTests { kept, ..tests });
        Ok(())
    }

    /// How many of the kept tests pass with `patch`. `None` if there are none.
    pub fn generated_tests_passed(&mut self, patch: &Patch) -> Result<Option<usize>> {
        let Some(tests) = &self.tests else { return Ok(None) };
        let mut sources: Vec<_> = patch.files.iter().map(|file| (&*file.path, &*file.text)).collect();
        sources.push((&tests.path, &tests.source));
        let Ok(build) = self.validator.runner.compile(&sources)? else { return Ok(Some(0)) };
        let runs = self.validator.run_new_class(&build, &tests.class)?;
        let passes = |name: &&String| {
            let mut own = runs.iter().filter(|run| run.test.method() == Some(name)).peekable();
            own.peek().is_some() && own.all(|run| run.verdict == Verdict::Passed)
        };
        Ok(Some(tests.kept.iter().filter(passes).count()))
    }
}

/// A class of eapr's naming round the reply's members, so that it can replace no test. It has the package and the
/// imports of the file `beside`, since models forget those.
fn class_of(code: &str, beside: &str) -> String {
    let (imports, rest) = preamble(code);
    let all = tokens(rest);
    let keyword = outermost(&all).find(|&at| all[at].text == "class");
    let open = keyword.and_then(|keyword| (keyword..all.len()).find(|&at| all[at].text == "{"));
    let members = open.and_then(|open| Some(&rest[all[open].end()..all[closing(&all, open)?].start])).unwrap_or(rest);
    let mut head = preamble(beside).0;
    let simple = |import: &str| import.rsplit('.').next().map(str::to_owned).filter(|name| !name.starts_with('*'));
    for import in imports.into_iter().filter(|line| line.starts_with("import")) {
        // The project's own import wins, since the model may have guessed another version of JUnit.
        if !head.iter().any(|known| *known == import || (simple(known).is_some() && simple(known) == simple(import))) {
            head.push(import);
        }
    }
    let parent =
        if tokens(members).iter().any(|token| token.text == "@") { "" } else { " extends junit.framework.TestCase" };
    format!("{}\n\npublic class {CLASS}{parent} {{\n{}\n}}\n", head.join("\n"), members.trim_matches(['\r', '\n']))
}

/// A file's package and import declarations, and the text after them.
fn preamble(code: &str) -> (Vec<&str>, &str) {
    let all = tokens(code);
    let declarations = all
        .split_inclusive(|token| token.text == ";")
        .take_while(|tokens| matches!(tokens[0].text, "package" | "import"));
    let spans: Vec<_> = declarations.map(|tokens| tokens[0].start..tokens[tokens.len() - 1].end()).collect();
    (spans.iter().map(|span| &code[span.clone()]).collect(), &code[spans.last().map_or(0, |last| last.end)..])
}

/// With the annotations and comments before it.
fn without_method(source: &str, name: &str) -> String {
    let Some(span) = reading::declarations(source, name).pop() else { return source.to_owned() };
    let before = tokens(&source[..span.start]).into_iter().rfind(|token| matches!(token.text, "{" | "}" | ";"));
    format!("{}{}", &source[..before.map_or(span.start, |token| token.end())], &source[span.end..])
}
