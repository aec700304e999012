use std::fs;

use super::*;

fn key(number: u32) -> Key {
    Key(Hash::of(&number))
}

fn fill(folder: &Path, numbers: std::ops::Range<u32>) {
    let store = Store::open(folder);
    for number in numbers {
        store.put(key(number), &format!("value {number}"));
    }
}

#[test]
fn a_flipped_bit_or_a_cut_anywhere_gives_a_miss_and_never_a_wrong_value() {
    let folder = tempfile::tempdir().unwrap();
    fill(folder.path(), 0..2);
    let path = &pack::list(&pack_folder(folder.path()))[0];
    let clean = fs::read(path).unwrap();
    for place in 0..clean.len() {
        let mut flipped = clean.clone();
        flipped[place] ^= 1 << (place % 8);
        for damaged in [&flipped, &clean[..place]] {
            fs::write(path, damaged).unwrap();
            let store = Store::open(folder.path());
            let found: Vec<_> = (0..2).filter_map(|n| Some((n, store.get::<String>(key(n))?))).collect();
            assert!(found.len() < 2, "damage at byte {place} went unseen");
            assert!(found.iter().all(|(n, value)| *value == format!("value {n}")));
            assert_eq!(store.take_warnings().len(), 1);
        }
    }
}

#[test]
fn repair_keeps_the_sound_entries_of_a_damaged_pack() {
    let folder = tempfile::tempdir().unwrap();
    fill(folder.path(), 0..5);
    let path = &pack::list(&pack_folder(folder.path()))[0];
    let mut bytes = fs::read(path).unwrap();
    bytes[2] ^= 1;
    fs::write(path, bytes).unwrap();
    assert_eq!(maintenance::check(folder.path(), true).unwrap().damaged_packs.len(), 1);
    let after = maintenance::check(folder.path(), false).unwrap();
    assert_eq!((after.sound_entries, after.damaged_packs.len()), (4, 0));
}

#[test]
fn a_reader_follows_entries_into_a_merged_pack() {
    let folder = tempfile::tempdir().unwrap();
    fill(folder.path(), 0..1);
    let reader = Store::open(folder.path());
    (1..16).for_each(|number| fill(folder.path(), number..number + 1));
    let usage = maintenance::usage(folder.path());
    assert_eq!((usage.packs, usage.entries), (1, 16));
    assert_eq!(reader.get::<String>(key(0)).unwrap(), "value 0");
}

#[test]
fn a_lower_layer_is_read_and_never_written() {
    let (upper, lower) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    fill(lower.path(), 0..1);
    let store = Store::layered(upper.path(), &[lower.path().to_owned()]);
    assert_eq!(store.get::<String>(key(0)).unwrap(), "value 0");
    store.put(key(1), "new");
    drop(store);
    assert_eq!(maintenance::usage(lower.path()).entries, 1);
    assert_eq!(maintenance::usage(upper.path()).entries, 1);
}

#[test]
fn collection_removes_the_least_recently_used_first() {
    let folder = tempfile::tempdir().unwrap();
    fill(folder.path(), 0..1);
    fill(folder.path(), 1..2);
    for path in pack::list(&pack_folder(folder.path())) {
        File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    }
    assert!(Store::open(folder.path()).get::<String>(key(0)).is_some());
    let half = maintenance::usage(folder.path()).bytes / 2;
    assert_eq!(maintenance::collect(folder.path(), Some(half), None).unwrap().removed_packs, 1);
    let store = Store::open(folder.path());
    assert!(store.get::<String>(key(0)).is_some() && store.get::<String>(key(1)).is_none());
}
