//! Who may call whom. It tells which tests can reach a patch, through which methods new tests can,
//! and which methods are unsafe to call with made-up arguments. It does not see reflection.

use std::collections::{BTreeSet, VecDeque};
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::change::Scope;
use super::classes::{CONSTRUCTOR, Class, Classes, INITIALISER, Invocation, Method};

/// An index into [`Calls::methods`].
pub type MethodNumber = usize;

/// Supertypes that give a library nothing to call but the methods below.
const MARKERS: [&str; 4] = ["java/lang/Object", "java/io/Serializable", "java/lang/Cloneable", "java/lang/Enum"];
const CALLED_BY_THE_JDK: [&str; 8] =
    ["equals", "hashCode", "toString", "clone", "readObject", "writeObject", "readResolve", "writeReplace"];

pub struct Calls<'a> {
    pub classes: &'a Classes,
    /// Class by class.
    pub methods: Vec<(&'a Class, &'a Method)>,
    first_method: FxHashMap<&'a str, MethodNumber>,
    /// Each class's subtypes, itself included.
    descendants: FxHashMap<&'a str, Vec<&'a Class>>,
    /// By owner, name and descriptor, as the call spells them.
    sites: FxHashMap<(&'a str, &'a str, &'a str), Vec<MethodNumber>>,
}

impl<'a> Calls<'a> {
    pub fn new(classes: &'a Classes) -> Self {
        let (first_method, descendants, sites) = Default::default();
        let mut calls = Self { classes, methods: Vec::new(), first_method, descendants, sites };
        for class in classes.0.values() {
            calls.first_method.insert(&class.name, calls.methods.len());
            for ancestor in classes.ancestors(&class.name) {
                calls.descendants.entry(ancestor).or_default().push(class);
            }
            for method in &class.methods {
                for call in method.calls.iter().filter(|call| classes.0.contains_key(&call.owner)) {
                    calls
                        .sites
                        .entry((&call.owner, &call.name, &call.descriptor))
                        .or_default()
                        .push(calls.methods.len());
                }
                calls.methods.push((class, method));
            }
        }
        calls
    }

    pub fn descendants(&self, class: &str) -> &[&'a Class] {
        self.descendants.get(class).map_or(&[], Vec::as_slice)
    }

    pub fn methods_of(&self, class: &Class) -> std::ops::Range<MethodNumber> {
        let first = self.first_method[&*class.name];
        first..first + class.methods.len()
    }

    pub fn in_scope(&self, scope: &Scope) -> Vec<MethodNumber> {
        self.all_where(|class, method| method.lines.iter().any(|&line| scope.holds(class.file, line)))
    }

    /// The methods that lead to `targets` by calls that the source shows, nearest first, with their distances.
    pub fn leading_to(&self, targets: Vec<MethodNumber>) -> Vec<(MethodNumber, usize)> {
        search(targets, |method| self.callers(method))
    }

    /// The top-level classes, by binary name, whose code may run some of `scope`.
    pub fn classes_reaching(&self, scope: &Scope) -> BTreeSet<String> {
        let patched = self.classes.0.values().filter(|class| scope.files.contains_key(&class.file));
        let mut users: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for class in self.classes.0.values() {
            class.mentions.iter().for_each(|mentioned| users.entry(mentioned).or_default().push(&class.name));
        }
        // A call through an interface reaches only the implementations that the test can load.
        let loading =
            search(patched.map(|class| &*class.name).collect(), |name| users.get(name).cloned().unwrap_or_default());
        let loading: FxHashSet<_> = loading.into_iter().map(|(name, _)| name).collect();
        let callers =
            self.may_run(self.in_scope(scope)).into_iter().map(|method| top_level(&self.methods[method].0.name));
        let heirs = callers.collect::<BTreeSet<_>>().into_iter().flat_map(|class| self.descendants(class));
        heirs
            .filter(|class| loading.contains(&*class.name))
            .map(|class| top_level(&class.name).replace('/', "."))
            .collect()
    }

    /// The methods that may write a file, use the network or start a process.
    pub fn with_outside_effects(&self) -> BTreeSet<MethodNumber> {
        let mut known = FxHashMap::default();
        let mut acts = |call: &'a Invocation| {
            !self.classes.0.contains_key(&call.owner)
                && *known.entry((&call.owner, &call.name, &call.descriptor)).or_insert_with(|| acts_outside(call))
        };
        self.may_run(self.all_where(|_, method| method.calls.iter().any(&mut acts)))
    }

    fn all_where(&self, mut wanted: impl FnMut(&'a Class, &'a Method) -> bool) -> Vec<MethodNumber> {
        (0..self.methods.len()).filter(|&id| wanted(self.methods[id].0, self.methods[id].1)).collect()
    }

    fn may_run(&self, targets: Vec<MethodNumber>) -> BTreeSet<MethodNumber> {
        let found = search(targets, |method| [self.callers(method), self.hidden_callers(method)].concat());
        found.into_iter().map(|(method, _)| method).collect()
    }

    fn callers(&self, id: MethodNumber) -> Vec<MethodNumber> {
        let (class, method) = self.methods[id];
        let owners: BTreeSet<&str> = match &*method.name {
            CONSTRUCTOR => [&*class.name].into(),
            _ if method.is_virtual() => self.relatives(class),
            _ => self.descendants(&class.name).iter().map(|heir| &*heir.name).collect(),
        };
        let sites = owners.into_iter().filter_map(|owner| self.sites.get(&(owner, &*method.name, &*method.descriptor)));
        sites.flatten().copied().collect()
    }

    /// Any use of a class may run its initialiser, and whoever makes an object may hand it to a library that calls it.
    fn hidden_callers(&self, id: MethodNumber) -> Vec<MethodNumber> {
        let (class, method) = self.methods[id];
        let is_foreign = |name: &&str| !self.classes.0.contains_key(*name) && !MARKERS.contains(name);
        let is_called_back = CALLED_BY_THE_JDK.contains(&&*method.name)
            || method.is_virtual() && self.relatives(class).iter().any(is_foreign);
        let runs_it = |other: &MethodNumber| {
            method.name == INITIALISER || is_called_back && self.methods[*other].1.name == CONSTRUCTOR
        };
        self.methods_of(class).filter(runs_it).collect()
    }

    /// The types that an instance of `class` may be known by.
    fn relatives(&self, class: &Class) -> BTreeSet<&'a str> {
        self.descendants(&class.name).iter().flat_map(|heir| self.classes.ancestors(&heir.name)).collect()
    }
}

/// Breadth first, with each item's distance from `start`.
fn search<T: Copy + Eq + std::hash::Hash>(start: Vec<T>, next: impl Fn(T) -> Vec<T>) -> Vec<(T, usize)> {
    let mut seen: FxHashSet<T> = start.iter().copied().collect();
    let mut pending: VecDeque<_> = start.into_iter().map(|item| (item, 0)).collect();
    let mut found = Vec::new();
    while let Some((item, distance)) = pending.pop_front() {
        found.push((item, distance));
        pending.extend(next(item).into_iter().filter(|&other| seen.insert(other)).map(|other| (other, distance + 1)));
    }
    found
}

fn top_level(name: &str) -> &str {
    name.split('$').next().unwrap_or(name)
}

/// What a library does is unknown, so it is suspected whenever it is given a file or an address.
fn acts_outside(call: &Invocation) -> bool {
    static OF_THE_JDK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?x)^java/(
              io/File\.(delete|rename|mkdir|create|set)
            | io/(FileOutputStream|FileWriter|RandomAccessFile)\.
            | (io/Print(Writer|Stream)|util/Formatter)\.<init>\(Ljava/(lang/String|io/File);
            | nio/file/Files\.(write|delete|move|copy|create|set|new(Output|BufferedWriter|ByteChannel))
            | nio/channels/\w+\.open | net/(\w*Socket|Inet\w*Address\.get|http/|URL\.(open|getContent)) | rmi/ | sql/DriverManager
            | util/(prefs/|logging/FileHandler) | awt/Desktop | lang/(ProcessBuilder|Runtime\.exec))
            | ^javax/(net/|naming/|imageio/ImageIO\.write)",
        )
        .unwrap()
    });
    const PLACES: [&str; 4] = ["Ljava/io/File;", "Ljava/nio/file/Path;", "Ljava/net/URL;", "Ljava/net/URI;"];
    if call.owner.starts_with("java/") || call.owner.starts_with("javax/") {
        OF_THE_JDK.is_match(&format!("{}.{}{}", call.owner, call.name, call.descriptor))
    } else {
        PLACES.iter().any(|place| call.descriptor.contains(place))
    }
}
