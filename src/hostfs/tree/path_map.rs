//! Something for each of a host's paths. While it is watched, it notes every path that is looked at or changed.

use std::collections::BTreeMap;
use std::ops::{Bound, Index};
use std::sync::Arc;

use parking_lot::Mutex;

/// Hosts that are alike hold the same items.
type Items<T> = BTreeMap<Arc<str>, Arc<T>>;

/// A path, and what it holds if anything.
type Held<T> = (Arc<str>, Option<Arc<T>>);

#[derive(Clone)]
pub struct PathMap<T> {
    items: Items<T>,
    watch: Option<Arc<Mutex<Seen<T>>>>,
    /// During a trial, what each change has replaced.
    replaced: Option<Vec<Held<T>>>,
}

struct Seen<T> {
    /// What each path had before the watch began.
    paths: BTreeMap<Arc<str>, Option<Arc<T>>>,
    /// Those of which all paths inside matter.
    directories: Vec<Box<str>>,
}

/// What was done to a watched map, and what another must hold for the same to be done to it.
pub(super) struct Change<T> {
    before: Seen<T>,
    after: Vec<Held<T>>,
}

impl<T> Default for PathMap<T> {
    fn default() -> Self {
        Self { items: Items::new(), watch: None, replaced: None }
    }
}

impl<T: Clone + PartialEq> PathMap<T> {
    #[inline]
    pub fn get(&self, path: &str) -> Option<&T> {
        self.note(path);
        self.items.get(path).map(|item| &**item)
    }

    pub fn contains_key(&self, path: &str) -> bool {
        self.get(path).is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Arc<str>, &T)> {
        self.note_directory("");
        self.items.iter().map(|(path, item)| (path, &**item))
    }

    pub fn keys(&self) -> impl Iterator<Item = &Arc<str>> {
        self.iter().map(|(path, _)| path)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.iter().map(|(_, item)| item)
    }

    /// Those that lie in `dir`, at any depth.
    pub fn inside<'a>(&'a self, dir: &str) -> impl Iterator<Item = (&'a Arc<str>, &'a T)> + use<'a, T> {
        self.note_directory(dir);
        inside(&self.items, dir).map(|(path, item)| (path, &**item))
    }

    /// If there is one, the others do not matter.
    pub(super) fn any_inside(&self, dir: &str, is_wanted: impl Fn(&T) -> bool) -> bool {
        let found = inside(&self.items, dir).find(|(_, item)| is_wanted(item));
        match found {
            Some((path, _)) => self.note(path),
            None => self.note_directory(dir),
        }
        found.is_some()
    }

    pub(super) fn get_mut(&mut self, path: &str) -> Option<&mut T> {
        self.note_change(path);
        self.items.get_mut(path).map(Arc::make_mut)
    }

    pub(super) fn get_or_insert(&mut self, path: &Arc<str>, fresh: impl FnOnce() -> T) -> &mut T {
        self.note_change(path);
        Arc::make_mut(self.items.entry(path.clone()).or_insert_with(|| Arc::new(fresh())))
    }

    pub(super) fn insert(&mut self, path: Arc<str>, item: T) -> Option<Arc<T>> {
        self.note_change(&path);
        self.items.insert(path, Arc::new(item))
    }

    pub(super) fn remove(&mut self, path: &str) -> Option<Arc<T>> {
        self.note_change(path);
        self.items.remove(path)
    }

    /// Takes out those that lie in `dir`.
    pub(super) fn remove_inside(&mut self, dir: &str) -> Vec<(Arc<str>, Arc<T>)> {
        let paths: Vec<_> = self.inside(dir).map(|(path, _)| path.clone()).collect();
        paths.into_iter().filter_map(|path| self.remove(&path).map(|item| (path, item))).collect()
    }

    pub(super) fn begin_watch(&mut self) {
        self.watch = Some(Arc::new(Mutex::new(Seen { paths: BTreeMap::new(), directories: Vec::new() })));
    }

    pub(super) fn end_watch(&mut self) -> Option<Change<T>> {
        let mut before = Arc::into_inner(self.watch.take()?)?.into_inner();
        let after = before.paths.iter().filter_map(|(path, old)| {
            let new = self.items.get(path);
            (old.as_ref().map(Arc::as_ptr) != new.map(Arc::as_ptr)).then(|| (path.clone(), new.cloned()))
        });
        let after = after.collect();
        for (path, item) in before.directories.iter().flat_map(|dir| inside(&self.items, dir)) {
            before.paths.entry(path.clone()).or_insert_with(|| Some(item.clone()));
        }
        Some(Change { before, after })
    }

    pub(super) fn allows(&self, Change { before, .. }: &Change<T>) -> bool {
        let is_as_there = |(path, theirs): (&Arc<str>, &Option<Arc<T>>)| match (self.items.get(path), theirs)
        {
            (Some(ours), Some(theirs)) => Arc::ptr_eq(ours, theirs) || ours == theirs,
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        };
        let mut listed = before.directories.iter().flat_map(|dir| inside(&self.items, dir));
        before.paths.iter().all(is_as_there) && listed.all(|(path, _)| before.paths.contains_key(path))
    }

    pub(super) fn apply(&mut self, change: &Change<T>) {
        self.restore(change.after.iter());
    }

    /// Takes all that it holds, for changes that [`Self::end_trial`] will undo. A watch goes on meanwhile.
    pub(super) fn begin_trial(&mut self) -> Self {
        Self { replaced: Some(Vec::new()), ..std::mem::take(self) }
    }

    pub(super) fn end_trial(&mut self, mut tried: Self) {
        let replaced = tried.replaced.take().unwrap_or_default();
        tried.restore(replaced.iter().rev());
        *self = tried;
    }

    fn restore<'a>(&'a mut self, held: impl Iterator<Item = &'a Held<T>>) {
        for (path, item) in held {
            match item {
                Some(item) => self.items.insert(path.clone(), item.clone()),
                None => self.items.remove(path),
            };
        }
    }

    fn note_change(&mut self, path: &str) {
        self.note(path);
        if let Some(replaced) = &mut self.replaced {
            replaced.push((path.into(), self.items.get(path).cloned()));
        }
    }

    #[inline]
    fn note(&self, path: &str) {
        self.watch.iter().for_each(|watch| self.note_in(&mut watch.lock(), path));
    }

    #[cold]
    fn note_in(&self, seen: &mut Seen<T>, path: &str) {
        if !seen.paths.contains_key(path) {
            seen.paths.insert(path.into(), self.items.get(path).cloned());
        }
    }

    fn note_directory(&self, dir: &str) {
        if let Some(mut seen) = self.watch.as_ref().map(|it| it.lock())
            && seen.directories.last().is_none_or(|last| **last != *dir)
        {
            seen.directories.push(dir.into());
        }
    }
}

impl<T> Change<T> {
    /// Whether no path was even looked at.
    pub(super) fn is_blind(&self) -> bool {
        self.before.paths.is_empty() && self.before.directories.is_empty()
    }
}

impl<T: Clone + PartialEq> Index<&str> for PathMap<T> {
    type Output = T;

    fn index(&self, path: &str) -> &T {
        self.get(path).expect("the path was taken from this map")
    }
}

/// Every path lies in the empty `dir`, also a draft's that is not absolute.
fn inside<'a, T>(
    items: &'a Items<T>,
    dir: &str,
) -> impl Iterator<Item = (&'a Arc<str>, &'a Arc<T>)> + use<'a, T> {
    let after = |start: &str| items.range::<str, _>((Bound::Excluded(start), Bound::Unbounded));
    // Most paths that are asked about are those of files, with nothing that even begins as they do.
    let prefix = after(dir).next().filter(|(next, _)| next.starts_with(dir));
    let prefix = prefix.map(|_| [dir, if dir.is_empty() || dir.ends_with('/') { "" } else { "/" }].concat());
    let found = prefix.map(|prefix| after(&prefix).take_while(move |(path, _)| path.starts_with(&prefix)));
    found.into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    fn map(items: &[(&str, u8)]) -> PathMap<u8> {
        let mut map = PathMap::default();
        items.iter().for_each(|&(path, item)| _ = map.insert(path.into(), item));
        map
    }

    #[test]
    fn a_trial_leaves_no_change_and_a_watch_keeps_what_it_looked_at() {
        let held = [("/a", 1), ("/b", 2), ("/d/x", 3)];
        let mut watched = map(&held);
        watched.begin_watch();
        let mut tried = watched.begin_trial();
        *tried.get_mut("/a").unwrap() = 4;
        tried.insert("/a".into(), 5);
        *tried.get_or_insert(&"/c".into(), || 6) += 1;
        tried.remove_inside("/d");
        assert_eq!(Vec::from_iter(tried.items.values().map(|it| **it)), [5, 2, 7]);
        watched.end_trial(tried);

        let change = watched.end_watch().unwrap();
        assert_eq!((watched.items, change.after.len()), (map(&held).items, 0));
        assert!(map(&[("/a", 1), ("/d/x", 3)]).allows(&change));
        assert!(!map(&[("/a", 4), ("/d/x", 3)]).allows(&change));
        assert!(!map(&[("/a", 1), ("/c", 1), ("/d/x", 3)]).allows(&change));
    }
}
