//! A trace laid over a program's source: where each frame is, and whether the two are of the same revision.

use std::collections::BTreeMap;
use std::rc::Rc;

use eapr_base::{Error, Result};
use eapr_java::CompilationUnit;
use eapr_source::{Role, SourceFile, Tree};
use eapr_tables::{Failure, Frame};

use super::declaration::{FrameMatch, FrameSite};
use super::{Exception, StackFrame, Trace, declaration};

/// As many frames as the built-in study has for a failure.
const FAILURE_FRAMES: usize = 10;
const FRAMEWORKS: [&str; 7] =
    ["junit.", "org.junit.", "org.testng.", "org.opentest4j.", "org.spockframework.", "eapr.junit.", "eapr.runner."];

pub struct Crash {
    pub trace: Trace,
    pub direct_cause: StackFrame,
    places: BTreeMap<StackFrame, FrameOrigin>,
}

enum FrameOrigin {
    Main(FrameSite),
    Test,
    /// A class of the main source, in a method that a compiler wrote.
    Generated,
    /// A class that is not in the source, although its package is.
    Absent,
    Library,
}

impl Crash {
    /// Fails if a frame of the main source does not match it, or if no frame is the program's at all.
    pub fn locate(mut trace: Trace, tree: &Tree) -> Result<Self> {
        let files = [tree.files(Role::Main)?, tree.files(Role::Test)?];
        let mut finder = FrameResolver { tree, files: &files, parsed: BTreeMap::new() };
        let (mut places, mut stale_test) = (BTreeMap::new(), None);
        for frame in trace.frames() {
            if places.contains_key(frame) {
                continue;
            }
            let place = match finder.file_of(frame)? {
                Some((role, file)) => match (role, declaration::find(&file, frame)) {
                    (Role::Main, FrameMatch::Site(site)) => FrameOrigin::Main(site),
                    (Role::Main, FrameMatch::Generated) => FrameOrigin::Generated,
                    (Role::Main, FrameMatch::Mismatch(why)) => return Err(mismatch(&trace, frame, &why)),
                    (Role::Test, FrameMatch::Mismatch(why)) => {
                        stale_test.get_or_insert_with(|| format!("the test frame {frame} does not match: {why}"));
                        FrameOrigin::Test
                    }
                    (Role::Test, _) => FrameOrigin::Test,
                },
                None if finder.has_package_of(frame) => FrameOrigin::Absent,
                None => FrameOrigin::Library,
            };
            places.insert(frame.clone(), place);
        }
        trace.warnings.extend(stale_test);
        let direct_cause = trace.direct_cause(|frame| !matches!(places[frame], FrameOrigin::Library))?.clone();
        let crash = Self { trace, direct_cause, places };
        crash.check_is_of_this_program().map(|()| crash)
    }

    /// A class that is absent matters only where it would have been the crash's place. Further down, it is more
    /// likely a test or a caller that was not given.
    fn check_is_of_this_program(&self) -> Result<()> {
        let place = |frame| &self.places[frame];
        let first = self
            .trace
            .frames()
            .find(|frame| matches!(place(frame), FrameOrigin::Main(_) | FrameOrigin::Test | FrameOrigin::Absent));
        match first {
            None => {
                Err(mismatch(&self.trace, &self.direct_cause, "the source has neither its class nor any other frame's"))
            }
            Some(frame) if matches!(place(frame), FrameOrigin::Absent) && !self.trace.is_failed_assertion() => {
                let error = mismatch(&self.trace, frame, "the source has its package, but not its class");
                Err(error
                    .help("check out the revision that crashed; if the build generates that class, delete its frames"))
            }
            Some(_) => Ok(()),
        }
    }

    /// The deepest cause that passes through the main source, with its frames there, innermost first.
    pub fn in_main_source(&self) -> Option<(&Exception, Vec<(&StackFrame, &FrameSite)>)> {
        self.trace.chain.iter().rev().find_map(|exception| {
            let sites: Vec<_> = exception.frames.iter().filter_map(|frame| Some((frame, self.site(frame)?))).collect();
            (!sites.is_empty()).then_some((exception, sites))
        })
    }

    /// How many frames lie above the test framework's and its reflective call.
    pub fn depth_above_framework(&self, exception: &Exception) -> usize {
        let frames = &exception.frames;
        let first_own = frames.iter().position(|frame| self.site(frame).is_some()).unwrap_or(0);
        // A build tool may have trimmed the framework's frames, and left only the reflection under the test.
        let last_own = frames.iter().rposition(|frame| !matches!(self.places[frame], FrameOrigin::Library));
        let under_test = last_own.filter(|&last| self.is_test(&frames[last])).map(|last| last + 1);
        let trimmed = under_test.filter(|&next| frames.get(next).is_some_and(is_reflection));
        match (first_own..frames.len()).find(|&at| self.is_framework(&frames[at])).or(trimmed) {
            Some(end) => end - frames[..end].iter().rev().take_while(|frame| is_reflection(frame)).count(),
            None => exception.depth,
        }
    }

    /// The crash as a failing test would report it. With no test on the stack, its own place stands for the test.
    pub fn failure(&self) -> Failure {
        let exception = self.in_main_source().map_or(self.trace.root_cause(), |(exception, _)| exception);
        let is_own = |frame: &&StackFrame| self.site(frame).is_some() || self.is_test(frame);
        let own: Vec<_> = exception.frames.iter().filter(is_own).collect();
        let test = self.trace.frames().filter(|frame| self.is_test(frame)).last();
        let start = test.or(own.first().copied()).unwrap_or(&self.direct_cause);
        let frame =
            |frame: &&StackFrame| Frame { class: frame.class.clone(), method: frame.method.clone(), line: frame.line };
        Failure {
            class: start.class.clone(),
            method: Some(start.method.clone()),
            exception: Some(exception.class.clone()),
            frames: own.iter().take(FAILURE_FRAMES).map(frame).collect(),
        }
    }

    fn site(&self, frame: &StackFrame) -> Option<&FrameSite> {
        if let FrameOrigin::Main(site) = &self.places[frame] { Some(site) } else { None }
    }

    fn is_test(&self, frame: &StackFrame) -> bool {
        matches!(self.places[frame], FrameOrigin::Test)
    }

    fn is_framework(&self, frame: &StackFrame) -> bool {
        matches!(self.places[frame], FrameOrigin::Library)
            && FRAMEWORKS.iter().any(|package| frame.class.starts_with(package))
    }
}

fn is_reflection(frame: &StackFrame) -> bool {
    let packages = ["java.lang.reflect.", "java.lang.invoke.", "sun.reflect.", "jdk.internal.reflect."];
    packages.iter().any(|package| frame.class.starts_with(package))
}

fn mismatch(trace: &Trace, frame: &StackFrame, why: &str) -> Error {
    Error::new(format!("{}: the frame {frame} does not match the source: {why}", trace.name))
        .help("name the folder of the program that crashed, at the revision that crashed")
}

/// Parses only the files that a frame may mean.
struct FrameResolver<'a> {
    tree: &'a Tree,
    /// The main source, then the tests.
    files: &'a [Vec<SourceFile>; 2],
    parsed: BTreeMap<&'a str, Rc<CompilationUnit>>,
}

impl<'a> FrameResolver<'a> {
    /// The file that declares the top-level class around a frame's.
    fn file_of(&mut self, frame: &StackFrame) -> Result<Option<(Role, Rc<CompilationUnit>)>> {
        let (package, simple) = frame.class.rsplit_once('.').unwrap_or(("", &frame.class));
        let is_named = |path: &str| {
            let name = path.rsplit('/').next().unwrap_or(path);
            name == frame.file || name.strip_suffix(".java").is_some_and(|stem| declaration::is_within(simple, stem))
        };
        // A class that is not public may be in any file of its package, and this frame does not say which.
        let may_hold = |path: &str| !frame.file.contains('.') && is_in_package(path, package);
        for (role, files) in [Role::Main, Role::Test].into_iter().zip(self.files) {
            let named = files.iter().filter(|file| is_named(&file.path));
            for file in named.chain(files.iter().filter(|file| may_hold(&file.path))) {
                let file = self.parse(file, role)?;
                if file.syntax().outline.classes.iter().any(|class| declaration::is_within(&frame.class, &class.name)) {
                    return Ok(Some((role, file)));
                }
            }
        }
        Ok(None)
    }

    fn has_package_of(&self, frame: &StackFrame) -> bool {
        let package = frame.class.rsplit_once('.').map_or("", |(package, _)| package);
        let has_package = || self.files[0].iter().any(|file| is_in_package(&file.path, package));
        frame.file.ends_with(".java") && !frame.has_jdk_name() && has_package()
    }

    fn parse(&mut self, file: &'a SourceFile, role: Role) -> Result<Rc<CompilationUnit>> {
        if !self.parsed.contains_key(&*file.path) {
            self.parsed.insert(
                &file.path,
                Rc::new(CompilationUnit::new(&file.path, &self.tree.read(file)?, role == Role::Test)),
            );
        }
        Ok(self.parsed[&*file.path].clone())
    }
}

fn is_in_package(path: &str, package: &str) -> bool {
    let mut folders = path.rsplit('/').skip(1);
    package.rsplit('.').all(|part| folders.next() == Some(part))
}
