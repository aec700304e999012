//! Small generated studies: what is recomputed, and what a degenerate study still gives.

use super::{draw, json, number, table};
use crate::sandbox::{Ran, Sandbox};

const FIXED: [&str; 2] = ["selection.method=fixed", "selection.features=['x', 'y']"];

fn study(metadata: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("metadata.csv", metadata);
    let selection = "seeds = 3\nmin_features = 2\nmax_features = 2\npopulation = 12";
    let pipeline =
        format!("[[benchmark]]\nmetadata = 'metadata.csv'\n[outcomes]\ngood = '>= 1'\n[selection]\n{selection}\n");
    sandbox.write("eapr.toml", pipeline);
    sandbox
}

/// Bugs on a 10 by 10 grid in two benchmarks. One tool is good on the left, one at the top and one nowhere.
fn grid() -> Sandbox {
    let header = "instances,source,feature_x,feature_noise,feature_y,feature_flat,algo_left,algo_top,algo_never\n";
    let row = |bug: u32| {
        let (x, y, benchmark) = (bug % 10, bug / 10, if bug < 80 { "old" } else { "new" });
        format!("b{bug},{benchmark},{x},{},{y},1,{},{},0\n", bug * bug * 37 % 101, u8::from(x < 3), u8::from(y > 6))
    };
    study(&(0..100).map(row).fold(header.to_owned(), |text, row| text + &row))
}

fn computed(ran: Ran) -> [u64; 4] {
    let stages = &ran.exits(0).json()["stages"];
    ["selection", "projection", "footprints", "overlaps"].map(|stage| stages[stage]["computed"].as_u64().unwrap())
}

#[test]
fn the_search_finds_the_deciding_features_and_more_seeds_reuse_the_first() {
    let sandbox = grid();
    assert_eq!(computed(draw(&sandbox, &[])), [4, 1, 3, 3]);
    let selection = json(&sandbox, "selection.json");
    assert_eq!(selection["features"], serde_json::json!(["x", "y"]));
    assert_eq!(selection["dropped"][0]["feature"], "flat");
    assert_eq!(computed(draw(&sandbox, &[])), [0; 4]);
    assert_eq!(computed(draw(&sandbox, &["selection.seeds=4"])), [2, 0, 0, 0]);
}

#[test]
fn with_fixed_features_one_changed_outcome_redraws_one_footprint() {
    let sandbox = grid();
    draw(&sandbox, &FIXED).exits(0);
    sandbox.edit("metadata.csv", "b0,old,0,0,0,1,1,0,0", "b0,old,0,0,0,1,1,1,0");
    assert_eq!(computed(draw(&sandbox, &FIXED)), [0, 0, 1, 3]);
}

#[test]
fn a_benchmark_is_credited_with_the_ground_that_only_it_covers() {
    let sandbox = grid();
    draw(&sandbox, &FIXED).exits(0);
    let ground = table(&sandbox, "new-ground.csv");
    let new = ground.iter().find(|row| row["benchmark"] == "new").unwrap();
    assert!((number(new, "new_share") - 2.0 / 9.0).abs() < 1e-9);
    assert_eq!(new["bugs_outside"], "20");

    let overlaps = table(&sandbox, "region-overlaps.csv");
    let within_top = overlaps.iter().find(|row| row["a"] == "new" && row["b"] == "top").unwrap();
    assert!((number(within_top, "share_of_a") - 1.0).abs() < 1e-6);
}

#[test]
fn a_tool_with_no_success_has_a_row_that_says_so() {
    let sandbox = grid();
    draw(&sandbox, &FIXED).exits(0);
    let footprints = table(&sandbox, "footprints.csv");
    let never = footprints.iter().find(|row| row["tool"] == "never").unwrap();
    assert_eq!([&never["area"], &never["purity"], &never["note"]], ["0", "", "no bug to enclose"]);
}

#[test]
fn the_unsolved_region_holds_no_success_and_keeps_clear_of_the_tools() {
    let sandbox = grid();
    draw(&sandbox, &FIXED).exits(0);
    let regions = table(&sandbox, "regions.csv");
    let unsolved = regions.iter().find(|row| row["kind"] == "unsolved").unwrap();
    // Of the 7 by 7 unsolved bugs, a row and a column border on successes.
    assert_eq!([&unsolved["good"], &unsolved["inside"], &unsolved["purity"]], ["49", "36", "1"]);
    assert!((number(unsolved, "share") - 25.0 / 81.0).abs() < 1e-9);
}

#[test]
fn a_misspelt_feature_is_refused_with_the_nearest_name() {
    draw(&grid(), &[FIXED[0], "selection.features=['x', 'nose']"]).exits(2).says("did you mean `noise`?");
}

#[test]
fn degenerate_studies_finish_and_say_what_is_missing() {
    for (rows, reason) in [
        ("a,1,2,3,1\n", "there is no map"),
        ("a,1,2,3,1\nb,1,2,3,0\n", "there is no map"),
        ("a,1,2,,1\nb,2,2,,0\nc,4,2,,1\n", "lie on one line"),
        ("a,1,5,3,1\nb,2,2,9,1\nc,4,7,4,1\nd,0,0,0,1\n", "no tool has both a success and a failure"),
        ("a,1,5,3,1\nb,2,2,9,0\nc,4,7,4,1\nd,,,,1\n", "having none of its features: d"),
    ] {
        let sandbox = study(&format!("instances,feature_x,feature_y,feature_z,algo_only\n{rows}"));
        for method in ["projection.method=pca", "projection.method=pilot"] {
            draw(&sandbox, &[method]).exits(0).says(reason);
            assert_eq!(table(&sandbox, "coordinates.csv").len(), rows.lines().count());
            assert_eq!(table(&sandbox, "footprints.csv").len(), 1);
        }
    }
}

#[test]
fn axes_that_explain_under_half_are_warned_of() {
    let header = (0..6).map(|bit| format!(",feature_{bit}")).collect::<String>();
    let row = |bug: u32| format!("b{bug},1{}\n", (0..6).map(|bit| format!(",{}", bug >> bit & 1)).collect::<String>());
    let sandbox = study(&format!("instances,algo_only{header}\n{}", (0..64).map(row).collect::<String>()));
    draw(&sandbox, &[]).exits(0).says("under half of the variance (33%)");
}
