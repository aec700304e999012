//! Finding the code in a reply, however much the model wrapped round it.

use std::ops::Range;

use eapr_java::lexer::{Token, canonical, closing, tokens};

/// Words by which Java starts another program.
const LAUNCHERS: [&str; 3] = ["ProcessBuilder", "ProcessHandle", "Runtime"];

/// Each fenced block, or with none the whole reply; and whether it is whole, which the last of a cut-off reply is not.
pub fn blocks(reply: &str, cut_off: bool) -> Vec<(&str, bool)> {
    let parts: Vec<_> = reply.split("```").collect();
    if let [whole] = parts[..] {
        return vec![(whole, !cut_off)];
    }
    let is_tag = |line: &str| line.trim().chars().all(char::is_alphanumeric);
    let fenced = parts.iter().enumerate().skip(1).step_by(2).map(|(at, part)| {
        let code = part.split_once('\n').filter(|(first, _)| is_tag(first)).map_or(*part, |(_, code)| code);
        (code, at + 1 < parts.len() || !cut_off)
    });
    fenced.collect()
}

/// Each whole declaration of a method called `name`, from the start of the line that names it.
pub fn declarations(code: &str, name: &str) -> Vec<Range<usize>> {
    let all = tokens(code);
    let declaration = |at: usize| {
        let is_called = at > 0 && matches!(all[at - 1].text, "." | "new" | "@");
        let open = Some(at + 1).filter(|&open| !is_called && all.get(open).is_some_and(|token| token.text == "("))?;
        let after = closing(&all, open)? + 1;
        let body =
            after + all[after..].iter().position(|token| !token.is_name() && !matches!(token.text, "," | "."))?;
        let close =
            closing(&all, body).filter(|_| all[body].text == "{" && (body == after || all[after].text == "throws"))?;
        let is_in_header =
            |token: &&Token| !matches!(token.text, "{" | "}" | ";") && !code[token.start..all[at].start].contains('\n');
        Some(all[..=at].iter().rev().take_while(is_in_header).last()?.start..all[close].end())
    };
    (0..all.len()).filter(|&at| all[at].text == name).filter_map(declaration).collect()
}

/// `code` without the lines at its ends that repeat the end of `before` and the start of `after`.
pub fn without_context(code: &str, before: &str, after: &str) -> String {
    let with_code = |text: &str| text.lines().map(canonical).filter(|line| !line.is_empty()).collect::<Vec<_>>();
    let lines: Vec<_> = code.lines().filter(|line| !canonical(line).is_empty()).collect();
    let (own, before, after) = (with_code(code), with_code(before), with_code(after));
    let start = (0..own.len()).rfind(|&count| before.ends_with(&own[..count])).unwrap_or(0);
    let end = (start + 1..own.len()).find(|&end| after.starts_with(&own[end..])).unwrap_or(own.len());
    lines[start..end].join("\n")
}

/// Whether `code` names a way to start a program that `original` does not.
pub fn starts_a_program(code: &str, original: &str) -> bool {
    let (new, old) = (tokens(code), tokens(original));
    let has = |tokens: &[Token], word| tokens.iter().any(|token| token.text == word);
    // javac reads `\u0052untime` as `Runtime`.
    let hides_a_name = |tokens: &[Token]| tokens.iter().any(|token| token.text.starts_with("\\u"));
    LAUNCHERS.iter().any(|&word| has(&new, word) && !has(&old, word)) || (hides_a_name(&new) && !hides_a_name(&old))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_found_with_any_fence_or_none() {
        assert_eq!(
            blocks("So:\n```java\na\n```\nor ```b();``` or\n```\nc", true),
            [("a\n", true), ("b();", true), ("c", false)]
        );
        assert_eq!(blocks("a;", false), [("a;", true)]);
        assert_eq!(blocks("a", true), [("a", false)]);
    }

    #[test]
    fn a_declaration_is_told_from_a_call_and_from_a_cut_off_one() {
        let code = "class A { static int f(int x) throws a.B { return f(x) + '}'; }\n int g() { if (f(1) > 0) { } }\n int f() { re";
        let found: Vec<_> = declarations(code, "f").into_iter().map(|span| &code[span]).collect();
        assert_eq!(found, ["static int f(int x) throws a.B { return f(x) + '}'; }"]);
    }

    #[test]
    fn repeated_context_is_dropped_but_never_all_of_the_code() {
        let (before, after) = ("void f() {\n  if (a) {\n    ", "\n  }\n  c();\n}");
        assert_eq!(without_context("if(a){ // fixed\n  b(1);\n}\n", before, after), "  b(1);");
        assert_eq!(without_context("b(1);", before, after), "b(1);");
        assert_eq!(without_context("}", before, after), "}");
        assert_eq!(without_context("", before, after), "");
    }
}
