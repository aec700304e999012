//! Counts of the methods written in a class's own body, by access and by modifier.

use eapr_java::{ClassDecl, KNOWN, Modifiers};

use crate::features::{Family, Feature};

struct Filter {
    word: &'static str,
    accepts: fn(Modifiers) -> bool,
}

const ANY: Filter = Filter { word: "", accepts: |_| true };
const STATIC: Filter = Filter { word: "static ", accepts: |method| method.has(Modifiers::STATIC) };
const ABSTRACT: Filter = Filter { word: "abstract ", accepts: |method| method.has(Modifiers::ABSTRACT) };
const COLUMNS: [Filter; 4] = [
    ANY,
    STATIC,
    ABSTRACT,
    Filter { word: "abstract static ", accepts: |method| (STATIC.accepts)(method) && (ABSTRACT.accepts)(method) },
];

/// Each row's ids, for as many of [`COLUMNS`] as it has.
#[rustfmt::skip]
const ROWS: [(Filter, &[&str]); 6] = [
    (ANY, &["MC", "SMC", "AC", "ASMC"]),
    (Filter { word: "public ", accepts: |m| m.has(Modifiers::PUBLIC) }, &["PubMC", "PubSMC", "PubAMC", "PubASMC"]),
    (Filter { word: "protected ", accepts: |m| m.has(Modifiers::PROTECTED) }, &["ProMC", "ProSMC", "ProAMC", "ProASMC"]),
    (Filter { word: "package-private ", accepts: |m| !m.has(Modifiers::ACCESS) }, &["DMC", "DSM", "DAMC", "DASMC"]),
    (Filter { word: "private ", accepts: |m| m.has(Modifiers::PRIVATE) }, &["PMC", "PSMC", "PriAMC", "PriASMC"]),
    (Filter { word: "concrete ", accepts: |m| !m.has(Modifiers::ABSTRACT) }, &["GMC", "GSMC"]),
];

fn cells() -> impl Iterator<Item = (&'static str, &'static Filter, &'static Filter)> {
    ROWS.iter().flat_map(|(row, ids)| ids.iter().zip(&COLUMNS).map(move |(&id, column)| (id, row, column)))
}

pub fn features() -> impl Iterator<Item = Feature> {
    cells().map(|(id, row, column)| {
        let name = format!("{}{}methods", row.word, column.word);
        Feature::new(Family::Method, id, &name, &format!("The number of {name} written in the class."))
    })
}

pub fn count(class: &ClassDecl) -> Box<[u32]> {
    let methods = class.methods.iter().filter(|method| method.name != KNOWN.constructor);
    let written = methods.map(|method| method.modifiers).filter(|modifiers| !modifiers.has(Modifiers::IMPLICIT));
    let count = |(_, row, column): (_, &Filter, &Filter)| {
        written.clone().filter(|&method| (row.accepts)(method) && (column.accepts)(method)).count() as u32
    };
    cells().map(count).collect()
}
