//! A trace once it is read: exceptions and their frames.

use std::fmt;

use eapr_base::{Error, Result};

const JDK_PACKAGES: [&str; 5] = ["java.", "javax.", "jdk.", "sun.", "com.sun."];

/// An exception and its causes.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// What messages call it.
    pub name: String,
    /// Outermost first. There is at least one, and one of them has a frame.
    pub chain: Vec<Exception>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exception {
    /// A binary name.
    pub class: String,
    /// Innermost first, with the omitted ones restored as far as the text allows.
    pub frames: Vec<StackFrame>,
    /// How many frames it had, printed or omitted.
    pub depth: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StackFrame {
    /// A binary name, with no loader or module.
    pub class: String,
    pub method: String,
    /// Such as `Cart.java`, `Native Method` or `<generated>`.
    pub file: String,
    pub line: Option<u32>,
}

impl Trace {
    pub fn outermost(&self) -> &Exception {
        &self.chain[0]
    }

    pub fn root_cause(&self) -> &Exception {
        &self.chain[self.chain.len() - 1]
    }

    /// Every frame: the root cause's first, then those of each exception around it.
    pub fn frames(&self) -> impl Iterator<Item = &StackFrame> {
        self.chain.iter().rev().flat_map(|exception| &exception.frames)
    }

    /// The first frame that is not the JDK's. A project may have classes of its own in the JDK's packages.
    pub fn direct_cause(&self, is_in_source: impl Fn(&StackFrame) -> bool) -> Result<&StackFrame> {
        self.frames().find(|frame| !frame.has_jdk_name() || is_in_source(frame)).ok_or_else(|| {
            Error::new(format!("{} has only the JDK's frames", self.name)).help(
                "give the whole trace, with its `Caused by` parts; if it ran on a pool's thread, give the caller's",
            )
        })
    }

    /// Whether a check failed, which is no crash.
    pub fn is_failed_assertion(&self) -> bool {
        Self::is_assertion(&self.outermost().class) || Self::is_assertion(&self.root_cause().class)
    }

    pub fn is_assertion(class: &str) -> bool {
        class.contains("Assertion") && class.ends_with("Error")
            || class.ends_with("ComparisonFailure")
            || class.ends_with("MultipleFailuresError")
    }
}

impl Exception {
    /// An anonymous class has only a number, and goes by the name of the class around it.
    pub fn simple_name(&self) -> &str {
        self.class.rsplit(['.', '$']).find(|part| part.contains(|c: char| !c.is_ascii_digit())).unwrap_or(&self.class)
    }
}

impl StackFrame {
    pub fn has_jdk_name(&self) -> bool {
        JDK_PACKAGES.iter().any(|package| self.class.starts_with(package))
    }
}

impl fmt::Display for StackFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}.{}({}{line})", self.class, self.method, self.file)
    }
}
