//! One order for file steps that could run in any, so that swapping them is no change.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::Arc;

use crate::run::steps::RunStep;

/// Sorts each stretch of file steps by path, as far as they do not depend on each other.
pub fn settle<'a>(run: &[u32], step_of: impl Fn(u32) -> &'a RunStep) -> Vec<u32> {
    let steps: Vec<_> = run.iter().map(|&at| (at, paths(step_of(at)))).collect();
    steps.chunk_by(|one, next| !one.1.is_empty() && !next.1.is_empty()).flat_map(sorted).collect()
}

/// All that a step changes or reads. None if it could be anything, as with a command that validates a file.
fn paths(step: &RunStep) -> Vec<Arc<str>> {
    let Some(path) = step.path().filter(|_| step.argument("validate").is_none()) else { return Vec::new() };
    let source = step.argument("src").and_then(|it| it.as_str().map(Arc::from));
    let paths: Vec<Arc<str>> = std::iter::once(path).chain(source).collect();
    let is_plain = |path: &Arc<str>| path.starts_with('/') && !path.contains('«') && !path.contains("/../");
    if paths.iter().all(is_plain) { paths } else { Vec::new() }
}

fn sorted(steps: &[(u32, Vec<Arc<str>>)]) -> Vec<u32> {
    if let [(only, _)] = steps {
        return vec![*only];
    }
    let (mut followers, mut awaited) = (vec![Vec::new(); steps.len()], vec![0; steps.len()]);
    let mut latest = BTreeMap::<String, usize>::new();
    for (index, (_, paths)) in steps.iter().enumerate() {
        for path in paths {
            let dir = format!("{}/", path.trim_end_matches('/'));
            let inside = latest.range(dir.clone()..).take_while(|(other, _)| other.starts_with(&dir));
            let inside: Vec<_> = inside.map(|(other, _)| other.clone()).collect();
            let mut earlier: Vec<_> = inside.iter().filter_map(|other| latest.remove(other)).collect();
            earlier.extend(dir.match_indices('/').filter_map(|(end, _)| latest.get(&dir[..=end])));
            for earlier in earlier.into_iter().filter(|&it| it != index) {
                followers[earlier].push(index);
                awaited[index] += 1;
            }
            latest.insert(dir, index);
        }
    }
    let key = |index: usize| Reverse((&steps[index].1, index));
    let mut ready: BinaryHeap<_> = (0..steps.len()).filter(|&it| awaited[it] == 0).map(key).collect();
    let mut order = Vec::new();
    while let Some(Reverse((_, index))) = ready.pop() {
        order.push(steps[index].0);
        for &follower in &followers[index] {
            awaited[follower] -= 1;
            ready.extend((awaited[follower] == 0).then(|| key(follower)));
        }
    }
    order
}
