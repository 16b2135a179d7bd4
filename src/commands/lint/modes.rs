//! Modes that went through decimal on their way: `mode: 640`, or `0640` turned into the text `416`.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Rule};
use crate::hostfs::tree::Tree;
use crate::hostfs::tree::journal::Step;

/// Each finding after the path that it is about.
pub fn check(tree: &Tree) -> Vec<(Arc<str>, Diagnostic)> {
    let fault = |step: &Step| {
        let (_, mode) = step.set.iter().find(|(name, _)| *name == "mode")?;
        let bits = u32::from_str_radix(mode, 8).ok()?;
        let message = format!(
            "{}: the mode is {bits:04o}, and not the {:04o} that was probably meant",
            step.path,
            meant(bits)?
        );
        let finding = Rule::DecimalMode
            .finding(message)
            .help("write a mode in quotes with a leading zero, as \"0640\"");
        Some((step.path.clone(), finding.at(&step.task.span)))
    };
    tree.journal().steps.iter().filter_map(fault).collect()
}

pub fn is_decimal(bits: u32) -> bool {
    meant(bits).is_some()
}

/// A usual mode whose digits, read in the other base, give this unusual one.
fn meant(bits: u32) -> Option<u32> {
    let candidates = [u32::from_str_radix(&bits.to_string(), 8).ok(), format!("{bits:o}").parse().ok()];
    candidates.into_iter().flatten().find(|&other| is_usual(other)).filter(|_| !is_usual(bits))
}

/// Whoever may write may read, and nobody may do more than the owner. Others may do no more than the group.
fn is_usual(bits: u32) -> bool {
    let [owner, group, others] = [6, 3, 0].map(|shift| bits >> shift & 7);
    let writes_blindly = [owner, group, others].iter().any(|class| class & 6 == 2);
    let is_sticky_in_vain = bits & 0o1000 != 0 && group & 2 == 0;
    bits <= 0o7777
        && owner & 4 != 0
        && group & !owner == 0
        && others & !group == 0
        && !writes_blindly
        && !is_sticky_in_vain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_modes_pass_and_are_known_again_in_decimal() {
        for mode in [
            0o400, 0o440, 0o444, 0o550, 0o600, 0o640, 0o644, 0o660, 0o664, 0o700, 0o750, 0o755, 0o777,
            0o1777, 0o2775,
        ] {
            assert_eq!(meant(mode), None, "{mode:o}");
            assert_eq!(meant(format!("{mode:o}").parse().unwrap()), Some(mode), "{mode:o}");
        }
        assert_eq!(meant(0o420), Some(0o644));
        assert_eq!([0, 0o111, 0o711, 0o733, 0o1733].map(meant), [None; 5]);
    }
}
