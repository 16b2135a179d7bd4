//! A set of inputs that grows without being copied.
//!
//! A handler is due if any of a thousand files has changed, and a file may get a line from each of a thousand hosts.
//! Each step adds one input to the set of the step before.

use std::sync::Arc;

use super::Input;

/// Copying so few costs less than keeping them apart.
const SHORTEST_PART: usize = 16;

#[derive(Clone, Default)]
pub struct InputSet {
    /// Those that leave out their host's name. Kept apart, they can be named without copying the others.
    own: Parts,
    others: Parts,
}

impl InputSet {
    pub fn len(&self) -> usize {
        self.own.len() + self.others.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// In sorted order.
    pub fn iter(&self) -> std::vec::IntoIter<&Input> {
        let mut all: Vec<_> = self.own.inputs().chain(self.others.inputs()).collect();
        all.sort();
        all.into_iter()
    }

    /// Its input, if it has exactly one.
    pub fn only(&self) -> Option<&Input> {
        self.own.inputs().chain(self.others.inputs()).next().filter(|_| self.len() == 1)
    }

    pub fn contains(&self, input: &Input) -> bool {
        self.own.contains(input) || self.others.contains(input)
    }

    pub fn includes(&self, other: &Self) -> bool {
        self.own.includes(&other.own) && self.others.includes(&other.others)
    }

    pub fn union(&self, other: &Self) -> Self {
        Self { own: self.own.union(&other.own), others: self.others.union(&other.others) }
    }

    /// Those of a value of `host`, as any other host sees them.
    pub fn naming(&self, host: &Arc<str>) -> Self {
        let named = Parts::default().with_part(self.own.inputs().map(|it| it.clone().naming(host)).collect());
        Self { own: Parts::default(), others: named.union(&self.others) }
    }
}

impl From<Vec<Input>> for InputSet {
    fn from(inputs: Vec<Input>) -> Self {
        let (own, others) = inputs.into_iter().partition(Input::is_of_own_host);
        Self { own: Parts::default().with_part(own), others: Parts::default().with_part(others) }
    }
}

impl PartialEq for InputSet {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.includes(other)
    }
}

impl Eq for InputSet {}

impl std::fmt::Debug for InputSet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

/// The newest part, which leads to the older ones. Sets share them.
#[derive(Clone, Default)]
struct Parts(Option<Arc<Part>>);

struct Part {
    /// Sorted, and less than half as many as in the next older part.
    inputs: Vec<Input>,
    /// It has none of them.
    older: Parts,
    /// With the older ones.
    len: usize,
}

impl Parts {
    fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |part| part.len)
    }

    fn each(&self) -> impl Iterator<Item = &Arc<Part>> {
        std::iter::successors(self.0.as_ref(), |part| part.older.0.as_ref())
    }

    fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.each().flat_map(|part| &part.inputs)
    }

    fn contains(&self, input: &Input) -> bool {
        self.each().any(|part| part.inputs.binary_search(input).is_ok())
    }

    fn includes(&self, other: &Self) -> bool {
        other.len() <= self.len() && other.outside(self).next().is_none()
    }

    /// Its inputs that `other` lacks.
    fn outside(&self, other: &Self) -> impl Iterator<Item = &Input> {
        let unshared = self.each().take_while(|part| !other.each().any(|it| Arc::ptr_eq(it, part)));
        unshared.flat_map(|part| &part.inputs).filter(|input| !other.contains(input))
    }

    fn union(&self, other: &Self) -> Self {
        // Sets that come later share more parts with `other` than with what has been gathered so far.
        let (mut base, rest) = if self.len() > 2 * other.len() { (self, other) } else { (other, self) };
        let mut added: Vec<_> = rest.outside(base).cloned().collect();
        while let Some(part) = base.0.as_ref().filter(|_| !added.is_empty())
            && part.inputs.len() <= SHORTEST_PART.max(2 * added.len())
        {
            added.extend_from_slice(&part.inputs);
            base = &part.older;
        }
        base.with_part(added)
    }

    fn with_part(&self, mut inputs: Vec<Input>) -> Self {
        if inputs.is_empty() {
            return self.clone();
        }
        inputs.sort();
        inputs.dedup();
        Self(Some(Arc::new(Part { len: self.len() + inputs.len(), inputs, older: self.clone() })))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn file(number: u32) -> Input {
        Input::File {
            host: number.is_multiple_of(3).then(|| "h".into()),
            path: format!("/{}", number / 2).into(),
        }
    }

    proptest! {
        #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn it_holds_what_a_plain_set_would(additions in vec(vec((0..400u32).prop_map(file), 0..6), 0..120)) {
            let (mut set, mut plain) = (InputSet::default(), BTreeSet::new());
            for more in additions {
                let added = InputSet::from(more.clone());
                prop_assert_eq!(set.includes(&added), more.iter().all(|it| plain.contains(it)));
                prop_assert_eq!(set.union(&added), added.union(&set));
                set = set.union(&added);
                plain.extend(more);
                prop_assert!(set.iter().eq(&plain));
                let named: BTreeSet<_> = plain.iter().map(|it| it.clone().naming(&"h".into())).collect();
                prop_assert!(set.naming(&"h".into()).iter().eq(&named));
            }
        }
    }

    #[test]
    fn a_line_from_each_host_copies_each_input_only_a_few_times() {
        let (mut set, mut copied) = (InputSet::from(vec![file(1)]), 0);
        for number in 0..4_096 {
            let line = InputSet::from(vec![file(1)]).naming(&format!("h{number}").into());
            let grown = set.union(&set.naming(&"first".into()).union(&line));
            let is_new = |part: &&Arc<Part>| !set.others.each().any(|it| Arc::ptr_eq(it, part));
            copied += grown.others.each().filter(is_new).map(|part| part.inputs.len()).sum::<usize>();
            set = grown;
        }
        assert!(copied < 20 * set.len() && set.others.each().count() <= 12, "{copied} copies");
    }
}
