//! Models that eapr 0.1 wrote say what they said then.

use serde_json::Value;

use crate::sandbox::{Sandbox, checkout};

#[test]
fn a_model_of_each_learner_gives_the_same_chances_costs_place_and_neighbours() {
    let expected: serde_json::Map<String, Value> = serde_json::from_str(include_str!("fixtures/said.json")).unwrap();
    assert_eq!(expected.len(), 9);
    let program = checkout("datasets/example/programs/leap-year").display().to_string();
    for (learner, expected) in expected {
        let model = checkout(&format!("tests/it/selector/fixtures/{learner}.eapr")).display().to_string();
        let said = Sandbox::new().eapr(&["recommend", &program, "--json", "--model", &model]).exits(0).json();
        for (pointer, value) in expected.as_object().unwrap() {
            assert_eq!(said.pointer(pointer), Some(value), "{learner}: {pointer}");
        }
    }
}
