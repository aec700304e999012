//! Finds a class's members by name. Generated classes have thousands, and each is named many times.

use std::sync::OnceLock;

use crate::name::Name;

/// The places in one list, sorted by name on first use. The list must not change after that.
#[derive(Debug, Default)]
pub(crate) struct ByName(OnceLock<Box<[(u64, u32)]>>);

impl ByName {
    /// The items of `list` that have this name, in order.
    pub fn find<'a, T>(&'a self, list: &'a [T], name_of: fn(&T) -> Name, name: Name) -> impl Iterator<Item = &'a T> {
        let places = self.0.get_or_init(|| {
            let mut places: Box<[_]> = list.iter().map(|item| name_of(item).id()).zip(0..).collect();
            places.sort_unstable();
            places
        });
        let from = places.partition_point(|place| place.0 < name.id());
        places[from..].iter().take_while(move |place| place.0 == name.id()).map(|place| &list[place.1 as usize])
    }
}
