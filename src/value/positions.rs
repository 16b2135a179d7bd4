//! Finds a string in a long list without reading the list each time: every host asks whether it is in `groups.web`.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashMap;

use super::Value;

const SHORTEST: usize = 64;
const MOST_LISTS: usize = 16;
/// An index costs about as much as this many searches.
const SEARCHES_BEFORE_INDEX: usize = 4;

struct Searched {
    /// Holding it keeps its address from being used again.
    items: Arc<Vec<Value>>,
    searches: usize,
    positions: Option<HashMap<Arc<str>, usize>>,
}

thread_local! {
    static RECENT: RefCell<VecDeque<Searched>> = const { RefCell::new(VecDeque::new()) };
}

/// Where `text` first is, if anywhere. The outer `None` means that the list has to be searched.
pub fn of_text(items: &Arc<Vec<Value>>, text: &str) -> Option<Option<usize>> {
    if items.len() < SHORTEST {
        return None;
    }
    RECENT.with_borrow_mut(|recent| {
        let known =
            recent.iter().position(|it| Arc::ptr_eq(&it.items, items)).and_then(|at| recent.remove(at));
        let mut list =
            known.unwrap_or_else(|| Searched { items: items.clone(), searches: 0, positions: None });
        list.searches += 1;
        if list.searches == SEARCHES_BEFORE_INDEX {
            let entry = |(at, item): (usize, &Value)| {
                if let Value::Str(text) = item { Some((text.clone().expose_shared(), at)) } else { None }
            };
            list.positions = items.iter().enumerate().rev().map(entry).collect();
        }
        let found = list.positions.as_ref().map(|positions| positions.get(text).copied());
        recent.truncate(MOST_LISTS - 1);
        recent.push_front(list);
        found
    })
}
