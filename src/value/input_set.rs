//! A set of inputs that grows without being copied.
//!
//! A handler is due if any of a thousand files has changed, and a file may get a line from each of a thousand hosts.
//! Each step adds one input to the set of the step before.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use super::Input;

/// Copying so few costs less than keeping them apart.
const SHORTEST_PART: usize = 16;

/// As a slice it is sorted. Making that slice takes time in proportion to the set, and its own methods do not.
#[derive(Clone, Default)]
pub struct InputSet(Option<Arc<Part>>);

struct Part {
    /// Sorted, and less than half as many as in the next older part.
    inputs: Vec<Input>,
    /// It has none of them.
    older: InputSet,
    /// The rest counts the older ones too.
    len: usize,
    names_all_hosts: bool,
    joined: OnceLock<Vec<Input>>,
}

impl InputSet {
    pub fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |part| part.len)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn includes(&self, other: &Self) -> bool {
        other.len() <= self.len() && other.outside(self).next().is_none()
    }

    pub fn union(&self, other: &Self) -> Self {
        // Sets that come later share more parts with `other` than with what has been gathered so far.
        let (mut base, rest) = if self.len() > 2 * other.len() { (self, other) } else { (other, self) };
        let mut added: Vec<_> = rest.outside(base).cloned().collect();
        if added.is_empty() {
            return base.clone();
        }
        while let Some(part) = &base.0
            && part.inputs.len() <= SHORTEST_PART.max(2 * added.len())
        {
            added.extend_from_slice(&part.inputs);
            base = &part.older;
        }
        base.with_part(added)
    }

    /// Those of a value of `host`, as any other host sees them.
    pub fn naming(&self, host: &Arc<str>) -> Self {
        if self.names_all_hosts() {
            return self.clone();
        }
        self.iter().map(|input| input.clone().naming(host)).collect()
    }

    fn with_part(&self, mut inputs: Vec<Input>) -> Self {
        inputs.sort();
        inputs.dedup();
        let len = self.len() + inputs.len();
        let names_all_hosts = self.names_all_hosts() && !inputs.iter().any(Input::is_of_own_host);
        let part = Part { inputs, older: self.clone(), len, names_all_hosts, joined: OnceLock::new() };
        Self((len > 0).then(|| Arc::new(part)))
    }

    fn names_all_hosts(&self) -> bool {
        self.0.as_ref().is_none_or(|part| part.names_all_hosts)
    }

    fn parts(&self) -> impl Iterator<Item = &Arc<Part>> {
        std::iter::successors(self.0.as_ref(), |part| part.older.0.as_ref())
    }

    /// Its inputs that `other` lacks.
    fn outside(&self, other: &Self) -> impl Iterator<Item = &Input> {
        let own = self.parts().take_while(|part| !other.parts().any(|it| Arc::ptr_eq(it, part)));
        let is_lacking = |input: &&Input| other.parts().all(|it| it.inputs.binary_search(input).is_err());
        own.flat_map(|part| &part.inputs).filter(is_lacking)
    }
}

impl Deref for InputSet {
    type Target = [Input];

    fn deref(&self) -> &[Input] {
        match &self.0 {
            None => &[],
            Some(only) if only.older.is_empty() => &only.inputs,
            Some(newest) => newest.joined.get_or_init(|| {
                let mut all: Vec<_> = self.parts().flat_map(|part| &part.inputs).cloned().collect();
                all.sort();
                all
            }),
        }
    }
}

impl From<Vec<Input>> for InputSet {
    fn from(inputs: Vec<Input>) -> Self {
        Self::default().with_part(inputs)
    }
}

impl FromIterator<Input> for InputSet {
    fn from_iter<I: IntoIterator<Item = Input>>(inputs: I) -> Self {
        Vec::from_iter(inputs).into()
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
        self.deref().fmt(f)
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
        Input::File { host: None, path: format!("/{number}").into() }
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
                prop_assert_eq!(&*set, Vec::from_iter(plain.iter().cloned()));
                let named = set.naming(&"h".into());
                prop_assert_eq!(named.iter().filter(|it| !it.is_of_own_host()).count(), plain.len());
            }
        }
    }

    #[test]
    fn adding_one_input_after_another_copies_each_only_a_few_times() {
        let (mut set, mut copied) = (InputSet::default(), 0);
        for number in 0..4_096 {
            let grown = set.union(&vec![file(number)].into());
            let is_new = |part: &&Arc<Part>| !set.parts().any(|it| Arc::ptr_eq(it, part));
            copied += grown.parts().filter(is_new).map(|part| part.inputs.len()).sum::<usize>();
            set = grown;
        }
        assert!(copied < 20 * set.len() && set.parts().count() <= 12, "{copied} copies");
    }
}
