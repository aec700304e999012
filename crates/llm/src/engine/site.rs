//! The part of a method that the model rewrites. A reply can change these bytes and no others.

use std::ops::Range;

use eapr_java::Kind;
use eapr_java::lexer::line_spans;
use eapr_jvm::{ChangedFile, Patch};

use crate::code::{MethodId, MethodIndex};
use crate::locate::SuspiciousLine;
use crate::params::Form;

#[derive(Clone, Debug)]
pub struct RewriteSite {
    pub method: MethodId,
    pub form: Form,
    /// In the file's text, without indentation.
    pub span: Range<usize>,
}

impl RewriteSite {
    pub fn method(index: &MethodIndex, method: MethodId) -> Self {
        Self { method, form: Form::Method, span: index.span(method) }
    }

    /// The line, or every line of a statement that holds no others. `None` if no statement of the method is there.
    pub fn line(index: &MethodIndex, SuspiciousLine { method, line }: SuspiciousLine) -> Option<Self> {
        let file = &index.files[method.file];
        let (syntax, lines) = (file.syntax(), line_spans(&file.text));
        let statement = syntax.statement_at(line)?;
        let holds_others = syntax
            .subtree(statement)
            .skip(1)
            .any(|node| syntax[node].kind.is_statement() || syntax[node].kind == Kind::Block);
        let (first, last) =
            if holds_others { (line, line) } else { (syntax.line(statement), syntax.last_line(statement)) };
        let start = lines.get(first as usize - 1)?.start.max(index.body_start(method) + 1);
        let end = lines.get(last as usize - 1)?.end.min(index.span(method).end - 1);
        let text = file.text.get(start..end).filter(|text| text.contains(char::is_alphanumeric))?;
        let start = end - text.trim_start().len();
        Some(Self { method, form: Form::Line, span: start..start + text.trim().len() })
    }

    pub fn old<'a>(&self, index: &'a MethodIndex) -> &'a str {
        &index.files[self.method.file].text[self.span.clone()]
    }

    /// The method's text, with its Javadoc, before and after the site.
    pub fn surroundings<'a>(&self, index: &'a MethodIndex) -> (&'a str, &'a str) {
        let (text, whole) = (&index.files[self.method.file].text, index.documented_span(self.method));
        (&text[whole.start..self.span.start], &text[self.span.end..whole.end])
    }

    /// That of the line on which it starts.
    pub fn indentation<'a>(&self, index: &'a MethodIndex) -> &'a str {
        let before = &index.files[self.method.file].text[..self.span.start];
        indentation(before.rsplit(['\r', '\n']).next().unwrap_or_default())
    }

    /// With `code` in its place, indented and with lines ended as the file's are.
    pub fn patch(&self, index: &MethodIndex, code: &str) -> Patch {
        let file = &index.files[self.method.file];
        let ending = if file.text.contains("\r\n") { "\r\n" } else { "\n" };
        let mut text = file.text.clone();
        text.replace_range(self.span.clone(), &reindent(code, self.indentation(index), ending));
        Patch { files: vec![ChangedFile { path: file.path.clone(), text }] }
    }
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The first line gets no indentation, since the file has it already.
fn reindent(code: &str, indent: &str, ending: &str) -> String {
    let mut lines = code.trim().lines();
    let first = lines.next().unwrap_or_default();
    let least =
        |lines: std::str::Lines| lines.filter(|line| !line.trim().is_empty()).map(|line| indentation(line).len()).min();
    // A first line at the margin may have lost its indentation, and then the others tell it.
    let own = least(code.lines()).filter(|&own| own > 0).or(least(lines.clone())).unwrap_or(0);
    let rest = lines.map(|line| match line.trim() {
        "" => ending.to_owned(),
        _ => format!("{ending}{indent}{}", &line[own.min(indentation(line).len())..]),
    });
    rest.fold(first.to_owned(), |text, line| text + &line)
}

#[cfg(test)]
mod tests {
    use super::reindent;

    #[test]
    fn code_takes_the_indentation_and_line_ending_of_its_place() {
        for code in ["if (a) {\n  b();\n\n}", "\n   if (a) {\r\n     b();\n \n   }\n", "if (a) {\n     b();\n\n   }"] {
            assert_eq!(reindent(code, "\t", "\r\n"), "if (a) {\r\n\t  b();\r\n\r\n\t}", "{code:?}");
        }
    }
}
