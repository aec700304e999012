//! The built-in study's figures and tables, in a paper that pdfLaTeX compiles.

use eapr_testing::program;
use regex::Regex;

use super::built_in;
use crate::sandbox::{Ran, Sandbox, files_under};

/// LaTeX's own two-column page is smaller than IEEE's and ACM's, and its type is wider. `star` spans both columns.
fn compile(sandbox: &Sandbox, star: &str) {
    let mut paper = format!(
        "\\documentclass[twocolumn]{{article}}\n\\usepackage{{booktabs,graphicx}}\n\
         \\newcommand{{\\eaprbreak}}{{\\end{{table{star}}}\\begin{{table{star}}}\\centering}}\n\\begin{{document}}\n"
    );
    let files = files_under(&sandbox.path("out"));
    for name in files.keys() {
        let (float, content) = match name.rsplit_once('.') {
            Some((_, "pdf")) => ("figure", format!("\\includegraphics{{out/{name}}}")),
            Some((_, "tex")) => ("table", format!("\\input{{out/{name}}}")),
            _ => continue,
        };
        paper += &format!(
            "\\begin{{{float}{star}}}\\centering\\caption{{A line}}{content}\\end{{{float}{star}}}\\clearpage\n"
        );
    }
    assert!(paper.matches("\\includegraphics").count() >= 17 && paper.matches("\\input").count() >= 23);
    sandbox.write("paper.tex", paper + "\\end{document}\n");
    let mut latex = sandbox.command("pdflatex");
    let log = Ran::of(latex.args(["-interaction=nonstopmode", "paper.tex"]).env("TEXMFVAR", sandbox.path("fonts")))
        .exits(0)
        .stdout;
    let faults =
        log.lines().filter(|line| ["Overfull", "too large", "Missing character"].iter().any(|it| line.contains(it)));
    assert_eq!(Vec::from_iter(faults), [""; 0]);

    let zoomed = ["-xml", "-i", "-stdout", "-zoom", "3", "-noroundcoord", "paper.pdf"];
    let text = Ran::of(sandbox.command("pdftohtml").args(zoomed)).exits(0).stdout;
    let font = Regex::new(r#"size="([\d.]+)" family="\w+\+(\w+)"#).unwrap();
    let fonts =
        Vec::from_iter(font.captures_iter(&text).map(|it| (it[1].parse::<f64>().unwrap() / 3.0, it[2].to_owned())));
    assert!(
        fonts.iter().any(|(_, name)| name == "DejaVuSans") && fonts.iter().all(|(size, _)| *size >= 7.0),
        "{fonts:?}"
    );
}

#[test]
fn all_fit_across_both_columns_and_with_fewer_tools_in_one() {
    let Some(_) = program("pdflatex").and(program("pdftohtml")) else { return };
    compile(&built_in(&[]), "*");
    compile(&built_in(&["--set", "report.width=column", "--set", "report.tools=ARJA,Kali-A,Nopol"]), "");
}
