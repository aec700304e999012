//! Which bugs belong together, and so are held out together.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Each bug's benchmark and project, in the feature table's order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Groups {
    pub benchmarks: Vec<String>,
    /// All are empty in a study that names no project.
    pub projects: Vec<String>,
}

impl Groups {
    /// Projects that differ only in spelling are one. Beside bugs that have a project, those with none are taken to be
    /// of one project for each benchmark, which is the guess that cannot leak across folds.
    pub fn new(benchmarks: Vec<String>, projects: Vec<Option<String>>) -> Self {
        let has_any = projects.iter().any(Option::is_some);
        let or_guess = |(project, benchmark): (Option<String>, &String)| {
            project.unwrap_or_else(|| if has_any { benchmark.clone() } else { String::new() })
        };
        let projects: Vec<String> = projects.into_iter().zip(&benchmarks).map(or_guess).collect();
        let identity = |project: &str| {
            let name = project.to_lowercase();
            name.trim_start_matches("https://github.com/").trim_end_matches('/').trim_end_matches(".git").to_owned()
        };
        let mut spellings = BTreeMap::new();
        for project in &projects {
            let spelling = spellings.entry(identity(project)).or_insert(project);
            *spelling = project.min(spelling);
        }
        Self { benchmarks, projects: projects.iter().map(|project| spellings[&identity(project)].clone()).collect() }
    }

    pub fn project_or_benchmark(&self, bug: usize) -> &str {
        if self.projects[bug].is_empty() { &self.benchmarks[bug] } else { &self.projects[bug] }
    }

    pub fn has_projects(&self) -> bool {
        self.projects.iter().any(|project| !project.is_empty())
    }

    /// What is drawn or held out as one: each bug's project, or with no projects the bug alone.
    pub fn units(&self) -> Vec<String> {
        if self.has_projects() {
            self.projects.clone()
        } else {
            (0..self.projects.len()).map(|bug| format!("{bug:09}")).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn groups(projects: [Option<&str>; 3]) -> Groups {
        Groups::new(vec!["B".to_owned(); 3], projects.map(|project| project.map(String::from)).into())
    }

    #[test]
    fn spellings_of_a_project_are_one_and_none_is_invented() {
        assert_eq!(groups([Some("lang"), Some("Lang"), None]).projects, ["Lang", "Lang", "B"]);
        assert_eq!(
            groups([Some("https://github.com/a/b.git"), Some("a/b"), Some("a/c")]).projects,
            ["a/b", "a/b", "a/c"]
        );
        assert!(!groups([None; 3]).has_projects() && groups([None; 3]).units().is_sorted_by(|a, b| a < b));
    }
}
