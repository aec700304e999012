//! Puts frames with their exceptions, and exceptions in the order of their causes.

use eapr_base::{Error, Result};

use super::header::ExceptionHeader;
use super::tokens::{Marker, TraceTokenKind, tokens};
use super::{Exception, StackFrame, Trace, header};

const MAX_CAUSES: usize = 200;
/// The JVM's own limit on a stack trace's depth.
const MAX_RESTORED: usize = 1024;
/// A message is read again for each marker in it, so only up to this many bytes.
const MAX_REREAD: usize = 4000;

/// One exception, as it is printed.
struct PrintedException<'a> {
    header: ExceptionHeader<'a>,
    /// `None` for the first of a trace.
    marker: Option<Marker>,
    indent: usize,
    /// Whether its frames stand further in than its marker, as they do until something strips the tabs.
    is_indented: bool,
    frames: Vec<StackFrame>,
    omitted: usize,
}

pub fn first_trace(name: &str, text: &str) -> Result<Trace> {
    let (blocks, has_stray_frame) = blocks(text);
    let traces = blocks.chunk_by(|_, next| next.marker.is_some());
    let mut traces = traces.filter(|trace| trace.iter().any(|block| !block.frames.is_empty()));
    let first = traces.next().ok_or_else(|| no_trace(name, text, has_stray_frame))?;
    if first.len() > MAX_CAUSES {
        return Err(Error::new(format!("{name} has {} causes, and the limit is {MAX_CAUSES}", first.len() - 1))
            .help("give the last of them"));
    }
    let mut warnings = Vec::new();
    let chain = causes(first, name, &mut warnings);
    if chain.iter().all(|exception| exception.frames.is_empty()) {
        return Err(no_trace(name, "", false));
    }
    if let others @ 1.. = traces.count() {
        warnings.push(format!("{name} holds {} traces, and the first is used", others + 1));
    }
    Ok(Trace { name: name.to_owned(), chain, warnings })
}

/// Every exception in the text, and whether some frame stands above them all.
fn blocks(text: &str) -> (Vec<PrintedException<'_>>, bool) {
    let (mut blocks, mut has_stray_frame) = (Vec::<PrintedException>::new(), false);
    let (mut read, mut pending) = (0, None);
    let open = |header, marker, indent| PrintedException {
        header,
        marker,
        indent,
        is_indented: false,
        frames: vec![],
        omitted: 0,
    };
    for token in tokens(text).map(Some).chain([None]) {
        let between = &text[read..token.as_ref().map_or(text.len(), |token| token.span.start)];
        let marked =
            pending.and_then(|(marker, indent)| Some(open(header::after_marker(between)?, Some(marker), indent)));
        let block = marked.or_else(|| {
            let is_interrupting = blocks.last().is_some_and(|block| block.omitted == 0);
            header::before_frames(between)
                .filter(|found| found.is_sure() || !is_interrupting)
                .map(|found| open(found, None, 0))
        });
        let Some(token) = token else {
            blocks.extend(block);
            break;
        };
        if between.len() < MAX_REREAD && block.as_ref().is_some_and(|block| is_in_message(block, &token.kind)) {
            continue;
        }
        blocks.extend(block);
        (read, pending) = (token.span.end, None);
        match (token.kind, blocks.last_mut()) {
            (TraceTokenKind::Marker(marker), _) => pending = Some((marker, token.indent)),
            (TraceTokenKind::Frame(frame), Some(block)) if block.omitted == 0 => {
                block.is_indented |= token.indent > block.indent;
                block.frames.push(frame);
            }
            (TraceTokenKind::Omitted(count), Some(block)) if block.omitted == 0 => {
                block.is_indented |= token.indent > block.indent;
                block.omitted = count;
            }
            (TraceTokenKind::Frame(_), None) => has_stray_frame = true,
            _ => {}
        }
    }
    (blocks, has_stray_frame)
}

/// On the line of an exception's name, a marker or a count is part of the message. But in a trace that is all on one
/// line, a cause with no frames of its own is followed at once by its count.
fn is_in_message(block: &PrintedException, next: &TraceTokenKind) -> bool {
    match next {
        TraceTokenKind::Frame(_) => false,
        TraceTokenKind::Omitted(_) if block.marker.is_some() => false,
        _ => !block.header.message.contains('\n'),
    }
}

/// The chain of causes, without the suppressed exceptions and theirs.
fn causes(blocks: &[PrintedException], name: &str, warnings: &mut Vec<String>) -> Vec<Exception> {
    let mut chain = vec![&blocks[0]];
    // The outermost suppressed exception that is still open, and the last block under it.
    let mut aside: Option<(&PrintedException, &PrintedException)> = None;
    for block in &blocks[1..] {
        let is_aside = match aside {
            _ if block.marker == Some(Marker::Suppressed) => true,
            None => false,
            Some((outer, _)) if outer.is_indented || block.indent < outer.indent => block.indent >= outer.indent,
            Some((_, last)) => {
                let (with_suppressed, with_chain) = (kinship(last, block), kinship(chain[chain.len() - 1], block));
                if with_suppressed == with_chain {
                    warnings.push(format!(
                        "{name} has lost its indentation, so {} may be the cause of a suppressed exception",
                        block.header.class
                    ));
                }
                with_suppressed > with_chain
            }
        };
        match (is_aside, block.marker) {
            (true, _) => aside = Some((aside.map_or(block, |(outer, _)| outer), block)),
            (false, Some(Marker::WrappedBy)) => chain.insert(0, block),
            (false, _) => chain.push(block),
        }
        aside = aside.filter(|_| is_aside);
    }

    let mut restored: Vec<Exception> = Vec::new();
    for block in chain {
        let around = restored.last().map_or(&[][..], |outer| &outer.frames);
        let shared = around[around.len().saturating_sub(block.omitted)..].iter().take(MAX_RESTORED);
        let frames = block.frames.iter().chain(shared).cloned().collect();
        restored.push(Exception { class: block.header.class.to_owned(), frames, depth: block.depth() });
    }
    restored
}

impl PrintedException<'_> {
    fn depth(&self) -> usize {
        self.frames.len() + self.omitted
    }
}

/// How well `cause` fits `outer`, by three signs, the surest first: `outer` has the frames that it omits, names it in
/// its message, and was thrown by the method in which their stacks part.
fn kinship(outer: &PrintedException, cause: &PrintedException) -> [bool; 3] {
    let parting = outer.depth().checked_sub(cause.omitted + 1).and_then(|place| outer.frames.get(place));
    let is_rethrown =
        parting.zip(cause.frames.last()).is_some_and(|(a, b)| (&a.class, &a.method) == (&b.class, &b.method));
    [cause.omitted <= outer.depth(), outer.header.message.contains(cause.header.class), is_rethrown]
}

fn no_trace(name: &str, text: &str, has_stray_frame: bool) -> Error {
    if has_stray_frame {
        return Error::new(format!("{name} has frames, but no exception above them"))
            .help("start from the line that names it, such as `java.lang.NullPointerException`");
    }
    let is_gradle = text.lines().any(|line| line.contains(" at ") && line.contains(".java:") && !line.contains('('));
    let help = if is_gradle {
        "Gradle prints none by default; set `testLogging.exceptionFormat` to `full`"
    } else if text.contains("Exception") || text.contains("Error") {
        "give the lines that start with `at`; if the JVM printed none, run it with -XX:-OmitStackTraceInFastThrow"
    } else {
        "give a Java stack trace: an exception's name, then lines such as `at org.example.Cart.add(Cart.java:42)`"
    };
    Error::new(format!("{name} has no stack frame")).help(help)
}
