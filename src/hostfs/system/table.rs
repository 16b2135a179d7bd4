//! Packages, services or accounts by name: the image's, which hosts share, under one host's changes.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::value::{Cause, Error};

type ByName<T> = IndexMap<Arc<str>, T, foldhash::fast::RandomState>;

/// The numbers of the rows that are sure to be there.
type Numbers = BTreeSet<(u32, Arc<str>)>;

pub trait Indexed: Clone {
    /// That of a user or a group.
    fn number(&self) -> Option<u32> {
        None
    }

    /// The directory that a user has, or may have.
    fn home(_name: &str, _row: &Row<Self>) -> Option<Arc<str>> {
        None
    }
}

pub struct Rows<T>(Arc<ByName<T>>, Arc<Numbers>);

impl<T: Indexed> FromIterator<(Arc<str>, T)> for Rows<T> {
    fn from_iter<I: IntoIterator<Item = (Arc<str>, T)>>(rows: I) -> Self {
        let rows = ByName::from_iter(rows);
        let numbers = rows.iter().filter_map(|(name, row)| Some((row.number()?, name.clone()))).collect();
        Self(Arc::new(rows), Arc::new(numbers))
    }
}

#[derive(Clone)]
pub enum Row<T> {
    Absent,
    Present(T),
    /// With what would settle it.
    Unknown(Error),
}

#[derive(Clone)]
pub struct Table<T> {
    image: Arc<ByName<T>>,
    changes: Arc<ByName<Row<T>>>,
    numbers: Arc<Numbers>,
    /// Each home that an added row has had, with the row's position among the changes.
    homes: Arc<BTreeSet<(Arc<str>, usize)>>,
    /// Set once a task has changed a row whose very name is unknown.
    pub unnamed_change: Option<Error>,
}

impl<T: PartialEq> PartialEq for Row<T> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Present(ours), Self::Present(theirs)) => ours == theirs,
            (Self::Unknown(ours), Self::Unknown(theirs)) => is_same(ours, theirs),
            _ => matches!((self, other), (Self::Absent, Self::Absent)),
        }
    }
}

fn is_same(one: &Error, other: &Error) -> bool {
    let has_same_inputs =
        matches!((one.cause(), other.cause()), (Cause::Unknown(a), Cause::Unknown(b)) if a == b);
    has_same_inputs
        && one.draft().map(Arc::as_ptr) == other.draft().map(Arc::as_ptr)
        && one.diagnostic() == other.diagnostic()
}

/// For two tables over one image. The order of the changes counts, since facts list them in it.
impl<T: PartialEq> PartialEq for Table<T> {
    fn eq(&self, other: &Self) -> bool {
        self.unnamed_change.as_ref().map(Error::identity)
            == other.unnamed_change.as_ref().map(Error::identity)
            && (Arc::ptr_eq(&self.changes, &other.changes) || self.changes.iter().eq(&*other.changes))
    }
}

impl<T: Indexed> Table<T> {
    pub fn over(image: &Rows<T>) -> Self {
        Self {
            image: image.0.clone(),
            changes: Arc::default(),
            numbers: image.1.clone(),
            homes: Arc::default(),
            unnamed_change: None,
        }
    }

    pub fn get(&self, name: &str) -> Row<T> {
        let row = self.changes.get(name).cloned().or_else(|| self.image.get(name).cloned().map(Row::Present));
        match (row, &self.unnamed_change) {
            (None | Some(Row::Absent), Some(error)) => Row::Unknown(error.clone()),
            (row, _) => row.unwrap_or(Row::Absent),
        }
    }

    pub fn set(&mut self, name: &Arc<str>, row: Row<T>) {
        let numbered = |row: &Row<T>| match row {
            Row::Present(row) => Some((row.number()?, name.clone())),
            _ => None,
        };
        let (old, new) = (numbered(&self.get(name)), numbered(&row));
        if old != new {
            let numbers = Arc::make_mut(&mut self.numbers);
            old.inspect(|old| _ = numbers.remove(old));
            numbers.extend(new);
        }
        let home = T::home(name, &row).filter(|_| !self.image.contains_key(name));
        let (position, _) = Arc::make_mut(&mut self.changes).insert_full(name.clone(), row);
        if let Some(home) = home {
            Arc::make_mut(&mut self.homes).insert((home, position));
        }
    }

    /// The added rows whose home is or was `first`, and then those whose home sorts after it.
    pub fn homes_from(&self, first: &str) -> impl Iterator<Item = (&str, &str, &Row<T>)> + use<'_, T> {
        self.homes.range((first.into(), 0)..).filter_map(|(home, position)| {
            self.changes.get_index(*position).map(|(name, row)| (&**home, &**name, row))
        })
    }

    /// Those in `range` that rows are sure to have, in order.
    pub fn numbers(&self, range: Range<u32>) -> impl DoubleEndedIterator<Item = u32> {
        self.numbers.range((range.start, Arc::default())..(range.end, Arc::default())).map(|it| it.0)
    }

    /// The rows that are sure to be there.
    pub fn present(&self) -> impl Iterator<Item = (&Arc<str>, &T)> {
        let changed = self.changes.iter().filter_map(|(name, row)| match row {
            Row::Present(value) => Some((name, value)),
            _ => None,
        });
        self.image.iter().filter(|(name, _)| !self.changes.contains_key(*name)).chain(changed)
    }

    /// The names that tasks have or may have added.
    pub fn added(&self) -> impl Iterator<Item = &Arc<str>> {
        let is_added =
            |name: &str, row: &Row<T>| !matches!(row, Row::Absent) && !self.image.contains_key(name);
        self.changes.iter().filter(move |(name, row)| is_added(name, row)).map(|(name, _)| name)
    }

    /// Why the rows cannot be listed, if they cannot.
    pub fn uncertainty(&self) -> Option<&Error> {
        self.unnamed_change.as_ref().or_else(|| {
            self.changes
                .values()
                .find_map(|row| if let Row::Unknown(error) = row { Some(error) } else { None })
        })
    }
}
