//! A change inside a long comma list, as the entries that come and go.

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// A shorter line is easier to read whole.
const LONG_LINE: usize = 80;
const MANY_ENTRIES: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ListChange {
    /// What comes before the list, such as `NO_PROXY="`.
    pub head: String,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

/// Also how many entries the new list has.
pub fn change(old: &str, new: &str) -> Option<(ListChange, usize)> {
    let ((head, old_list, tail), (new_head, new_list, new_tail)) = (split(old)?, split(new)?);
    let [old_entries, new_entries] = [old_list, new_list].map(|list| list.split(',').collect::<Vec<_>>());
    let is_long =
        old.len().max(new.len()) >= LONG_LINE && old_entries.len().max(new_entries.len()) >= MANY_ENTRIES;
    if !is_long || (head, tail) != (new_head, new_tail) {
        return None;
    }
    let mut change = ListChange { head: head.to_owned(), removed: Vec::new(), added: Vec::new() };
    for step in capture_diff_slices(Algorithm::Myers, &old_entries, &new_entries) {
        if step.tag() != DiffTag::Equal {
            change.removed.extend(old_entries[step.old_range()].iter().map(|entry| entry.to_string()));
            change.added.extend(new_entries[step.new_range()].iter().map(|entry| entry.to_string()));
        }
    }
    (!change.removed.is_empty() || !change.added.is_empty()).then_some((change, new_entries.len()))
}

/// What is before the list, the list, and what is after it.
fn split(line: &str) -> Option<(&str, &str, &str)> {
    let (first, last) = (line.find(',')?, line.rfind(',')?);
    let entry = line[..first].trim_end_matches(['"', '\'']);
    let start = entry.rfind(['=', '"', '\'', ' ', '[', '(']).map_or(0, |at| at + 1);
    let rest = line[last + 1..].trim_start_matches([' ', '"', '\'']);
    let end = line.len() - rest.find(['"', '\'', ' ', ']', ')', '\r', '\n']).map_or(0, |at| rest.len() - at);
    Some((&line[..start], &line[start..end], &line[end..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(hosts: impl Iterator<Item = u32>) -> String {
        let names: Vec<_> = hosts.map(|number| format!("node{number}.example.com")).collect();
        format!("Environment=\"NO_PROXY={}\"\n", names.join(","))
    }

    #[test]
    fn the_first_and_last_entries_carry_no_quotes() {
        let (found, entries) = change(&line(1..20), &line(2..21)).unwrap();
        assert_eq!((&*found.head, entries), ("Environment=\"NO_PROXY=", 19));
        assert_eq!((&*found.removed[0], &*found.added[0]), ("node1.example.com", "node20.example.com"));
    }

    #[test]
    fn a_change_outside_the_list_or_in_a_short_one_is_an_ordinary_change() {
        assert_eq!(change(&line(1..20), &line(1..21).replace("NO_", "no_")), None);
        assert_eq!(change(&line(1..20), line(1..21).trim_end()), None);
        assert_eq!(change("a=1,2,3,4,5,6", "a=1,2,3,4,5"), None);
    }
}
