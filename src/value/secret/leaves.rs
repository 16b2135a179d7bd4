//! The marks of whole values. A container has none of its own: its keys and elements carry them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::mark::{any_secret, note_any_secret};
use super::{Mark, REDACTED, Secrecy, Text};
use crate::value::{Dict, List, Map, Object, Result, Value, check_depth};

/// A secret number, date or object.
struct Wrapped(Value, Secrecy);

/// Most projects have none, and then no value needs searching for one.
static ANY_WRAPPED: AtomicBool = AtomicBool::new(false);

impl Object for Wrapped {
    fn type_name(&self) -> &'static str {
        self.0.type_name()
    }

    fn base(&self) -> Option<&Value> {
        Some(&self.0)
    }

    fn text(&self) -> Result<String> {
        let mut text = String::new();
        self.0.write_text(&mut text).map(|()| text)
    }

    fn repr(&self) -> Result<String> {
        self.0.repr()
    }
}

impl Value {
    /// What a secret number, date or object wraps, or else the value itself.
    #[inline]
    pub fn bare(&self) -> &Self {
        self.as_wrapped().map_or(self, |wrapped| &wrapped.0)
    }

    fn as_wrapped(&self) -> Option<&Wrapped> {
        let Self::Object(object) = self else { return None };
        (&**object as &dyn std::any::Any).downcast_ref()
    }

    /// That of everything in it. What a lazy container has yet to compute is not looked at.
    pub fn secrecy(&self) -> Option<Secrecy> {
        if !any_secret() {
            return None;
        }
        let mut all = None;
        match each_leaf(self, &mut |leaf| all = Secrecy::either(all, leaf.own_secrecy())) {
            Ok(()) => all,
            Err(_) => Some(Secrecy::CERTAIN.outside()),
        }
    }

    /// That of a string, number, date or object. A list or dict has none.
    pub fn own_secrecy(&self) -> Option<Secrecy> {
        match self {
            Self::Str(text) => text.mark().map(Mark::secrecy),
            _ if let Some(wrapped) = self.as_wrapped() => Some(wrapped.1),
            Self::Object(object) => object.base()?.own_secrecy(),
            _ => None,
        }
    }

    /// The same value, with every string, number and date in it secret. Keys stay as they are.
    pub fn concealed(&self, secrecy: Secrecy) -> Self {
        self.changed(Reach::Elements, &mut |leaf| concealed_leaf(leaf, secrecy))
    }

    /// Plain data with `<redacted>` in place of every secret.
    pub fn shown(&self) -> Result<Self> {
        let mut hide = |leaf: &Self| {
            leaf.own_secrecy()
                .map(|_| if let Self::Str(text) = leaf { text.shown().into() } else { REDACTED.into() })
        };
        Ok(map_leaves(self, Reach::Lazy, &mut hide)?.unwrap_or_else(|| self.clone()))
    }

    /// As [`Self::shown`], with a digest after each secret. `trace` may first add to the mark of its text.
    pub fn comparable(&self, trace: impl Fn(Text) -> Text) -> Result<Self> {
        let mut hide = |leaf: &Self| {
            let secrecy = leaf.own_secrecy()?;
            let text = match leaf {
                Self::Str(text) => text.clone(),
                _ => {
                    let text = leaf.repr().unwrap_or_else(|_| leaf.type_name().into());
                    Text::new(&text, Mark::whole(text.as_bytes(), secrecy))
                }
            };
            Some(trace(text).comparable().into())
        };
        Ok(map_leaves(self, Reach::Lazy, &mut hide)?.unwrap_or_else(|| self.clone()))
    }

    /// Gives `visit` the text of each secret part.
    pub fn each_secret(&self, visit: &mut dyn FnMut(&str, Secrecy)) {
        let mut of_leaf = |leaf: &Self| match (leaf, leaf.own_secrecy()) {
            (_, None) => {}
            (Self::Str(text), Some(secrecy)) => {
                let parts = text.mark().into_iter().flat_map(Mark::parts);
                parts
                    .filter_map(|part| text.expose().get(part.clone()))
                    .for_each(|part| visit(part, secrecy));
            }
            (_, Some(secrecy)) => {
                let mut text = String::new();
                if leaf.write_text(&mut text).is_ok() {
                    visit(&text, secrecy);
                }
            }
        };
        if any_secret() {
            // A value too deep to walk cannot be printed either.
            _ = each_leaf(self, &mut of_leaf);
        }
    }

    /// The same value, concealed if there is a `secrecy`.
    pub fn with_secrecy(self, secrecy: Option<Secrecy>) -> Self {
        match secrecy {
            Some(secrecy) => self.concealed(secrecy),
            None => self,
        }
    }

    /// The same value, with what `find` marks in each of its strings added to their marks.
    pub fn with_marks(&self, find: impl Fn(&str) -> Option<Mark>) -> Self {
        self.map_texts(|text| text.with_mark(find(text.expose())).unwrap_or_else(|| text.clone()))
    }

    /// The same value, with `change` made to each of its strings.
    pub fn map_texts(&self, change: impl Fn(&Text) -> Text) -> Self {
        self.changed(Reach::Keys, &mut |leaf| match leaf {
            Self::Str(old) => Some(change(old)).filter(|new| new.identity() != old.identity()).map(Self::Str),
            _ => None,
        })
    }

    /// As [`Self::concealed`], also with what a lazy container has yet to compute.
    pub fn concealed_whole(&self, secrecy: Secrecy) -> Self {
        self.changed(Reach::Lazy, &mut |_| None).concealed(secrecy)
    }

    /// Without the marks that only a guess has made. `note` is given each text that now has none.
    pub fn without_suspicion(&self, note: &dyn Fn(&str)) -> Self {
        self.changed(Reach::Lazy, &mut |leaf| {
            if leaf.own_secrecy().is_some_and(|it| it.is_certain) {
                return None;
            }
            note(&leaf.expose_text().ok()?);
            leaf.own_secrecy().map(|_| leaf.as_str().map_or_else(|| leaf.bare().clone(), Self::from))
        })
    }

    fn changed(&self, reach: Reach, change: &mut dyn FnMut(&Self) -> Option<Self>) -> Self {
        map_leaves(self, reach, change).map_or_else(Self::from, |it| it.unwrap_or_else(|| self.clone()))
    }
}

/// `value` with bare numbers, dates and objects in it, for code that may match on their kind.
pub fn unwrapped(value: &Value) -> Value {
    let mut bare = |leaf: &Value| leaf.as_wrapped().map(|wrapped| wrapped.0.clone());
    let changed =
        ANY_WRAPPED.load(Ordering::Acquire).then(|| map_leaves(value, Reach::Keys, &mut bare).ok()?);
    changed.flatten().unwrap_or_else(|| value.clone())
}

pub fn wrapped(leaf: &Value, secrecy: Secrecy) -> Value {
    note_any_secret();
    ANY_WRAPPED.store(true, Ordering::Release);
    Value::Object(Arc::new(Wrapped(
        leaf.bare().clone(),
        leaf.own_secrecy().map_or(secrecy, |own| own.join(secrecy)),
    )))
}

/// `None` if it is that secret already, or cannot be.
pub fn concealed_leaf(leaf: &Value, secrecy: Secrecy) -> Option<Value> {
    match leaf.bare() {
        Value::Str(text) => text.with_mark(Mark::whole(text.expose().as_bytes(), secrecy)).map(Value::Str),
        _ if leaf.own_secrecy().is_some_and(|own| own.join(secrecy) == own) => None,
        Value::Int(_) | Value::BigInt(_) | Value::Float(_) | Value::Time(_) => Some(wrapped(leaf, secrecy)),
        _ => None,
    }
}

/// Visits what [`map_leaves`] does with [`Reach::Keys`], in the same order.
pub fn each_leaf(value: &Value, visit: &mut dyn FnMut(&Value)) -> Result<()> {
    let mut unchanged = |leaf: &Value| {
        visit(leaf);
        None
    };
    map_leaves(value, Reach::Keys, &mut unchanged).map(drop)
}

/// Each reaches what the one before it does.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reach {
    Elements,
    Keys,
    /// Also lazy containers, but for views such as `hostvars`.
    Lazy,
}

/// `None`, from `change` and as the result, means that nothing changes.
pub fn map_leaves(
    value: &Value,
    reach: Reach,
    change: &mut dyn FnMut(&Value) -> Option<Value>,
) -> Result<Option<Value>> {
    Walk { reach, change }.value(value, 0)
}

struct Walk<'a> {
    reach: Reach,
    change: &'a mut dyn FnMut(&Value) -> Option<Value>,
}

impl Walk<'_> {
    fn value(&mut self, value: &Value, depth: usize) -> Result<Option<Value>> {
        Ok(match value {
            Value::None | Value::Bool(_) | Value::Omit | Value::Marker(_) => None,
            Value::List(List::Lazy(_)) if self.reach < Reach::Lazy => None,
            Value::Dict(Dict::Lazy(lazy)) if self.reach < Reach::Lazy || lazy.is_view() => None,
            Value::List(list) => {
                let items = list.items();
                self.items(&items, depth)?
                    .map(Value::from)
                    .or(matches!(list, List::Lazy(_)).then(|| items.into()))
            }
            Value::Tuple(items) => self.items(items, depth)?.map(Value::tuple),
            Value::Dict(dict) => {
                let entries = dict.entries()?;
                let computed =
                    matches!(dict, Dict::Lazy(_)).then(|| Value::Dict(Dict::Plain(entries.clone())));
                self.entries(&entries, depth)?.map(Value::from).or(computed)
            }
            Value::Object(object) => match object.base().filter(|_| value.as_wrapped().is_none()) {
                Some(base) => self.value(base, depth + 1)?.map(|base| object.with_base(base)),
                None => (self.change)(value),
            },
            _ => (self.change)(value),
        })
    }

    fn items(&mut self, items: &[Value], depth: usize) -> Result<Option<Vec<Value>>> {
        check_depth(depth)?;
        let mut copy = None;
        for (index, item) in items.iter().enumerate() {
            if let Some(changed) = self.value(item, depth + 1)? {
                copy.get_or_insert_with(|| items.to_vec())[index] = changed;
            }
        }
        Ok(copy)
    }

    fn entries(&mut self, entries: &Map, depth: usize) -> Result<Option<Map>> {
        check_depth(depth)?;
        let mut copy: Option<Map> = None;
        for (index, (key, item)) in entries.iter().enumerate() {
            let new_key = if self.reach >= Reach::Keys { self.value(key, depth + 1)? } else { None };
            let new_item = self.value(item, depth + 1)?;
            if new_key.is_some() || new_item.is_some() || copy.is_some() {
                let earlier =
                    || entries.iter().take(index).map(|(key, item)| (key.clone(), item.clone())).collect();
                let copy = copy.get_or_insert_with(earlier);
                let mut key = new_key.unwrap_or_else(|| key.clone());
                // Two hidden keys may look alike.
                if copy.contains_key(&key) {
                    key = format!("{} {}", key.expose_text()?, index + 1).into();
                }
                copy.insert(key, new_item.unwrap_or_else(|| item.clone()));
            }
        }
        Ok(copy)
    }
}
