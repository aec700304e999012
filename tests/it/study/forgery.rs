//! No change to a bundle passes `verify`.

use eapr_base::Random;

use super::bundles::{Entries, entries, sent, write_altered};
use super::fixture::*;
use crate::sandbox::Sandbox;

/// Changes one digit or, where there is none, one byte.
fn change_a_value(bytes: &mut Vec<u8>, random: &mut Random) {
    let digits: Vec<usize> = (0..bytes.len()).filter(|&place| bytes[place].is_ascii_digit()).collect();
    match digits.len() {
        0 => bytes.push(b'1'),
        count => bytes[digits[random.below(count)]] ^= 1,
    }
}

#[track_caller]
fn assert_refused(reviewer: &Sandbox, altered: &Entries, what: &str) {
    write_altered(reviewer, altered);
    let ran = reviewer.eapr(&["verify", "altered.zip"]);
    assert!(matches!(ran.status, 1 | 2) && !ran.stdout.contains("Verified"), "{what}:\n{}{}", ran.stdout, ran.stderr);
}

#[test]
fn a_bundle_with_one_file_changed_or_removed_is_never_verified() {
    let reviewer = sent(&study(), &["--with-sources"]);
    let honest = entries(&reviewer);
    write_altered(&reviewer, &honest);
    reviewer.eapr(&["verify", "altered.zip"]).exits(0).says("Verified");

    // One of each kind of file, or every file if the variable is set.
    let mut random = Random::new(15, "forgery");
    let mut names: Vec<&String> = honest.keys().collect();
    if std::env::var_os("EAPR_TEST_EVERY_FILE").is_none() {
        let kind = |name: &&String| {
            (name.rsplit_once('/').map(|it| it.0.to_owned()), name.rsplit('.').next().map(str::to_owned))
        };
        random.shuffle(&mut names);
        names.sort_by_key(kind);
        names.dedup_by_key(|name| kind(name));
    }
    assert!(names.len() > 12, "{names:?}");
    for name in names {
        let mut altered = honest.clone();
        change_a_value(altered.get_mut(name).unwrap(), &mut random);
        assert_refused(&reviewer, &altered, &format!("{name} was changed"));
        altered.remove(name);
        assert_refused(&reviewer, &altered, &format!("{name} was removed"));
    }
}

/// In a folder there is no list of packed files, so the lock's own contents are all that can give a forger away.
#[test]
fn a_lock_with_one_value_changed_is_never_verified() {
    let study = study();
    computed(&study, &["--until", "footprints"]);
    let (honest, mut random) = (study.read("eapr-results/eapr.lock"), Random::new(15, "lock"));
    let values: Vec<usize> = honest.match_indices(" = ").map(|(place, _)| place).collect();
    for _ in 0..16 {
        let start = values[random.below(values.len())];
        let end = start + honest[start..].find('\n').unwrap();
        let mut value = honest.as_bytes()[start..end].to_vec();
        change_a_value(&mut value, &mut random);
        study
            .write("eapr-results/eapr.lock", [&honest.as_bytes()[..start], &value, &honest.as_bytes()[end..]].concat());
        assert_ne!(study.eapr(&["verify"]).status, 0, "{}", &honest[start.saturating_sub(40)..end]);
    }
}
