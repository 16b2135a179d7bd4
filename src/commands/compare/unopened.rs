//! What differs between the sealed vaults of two renders, and between the names that they are assumed to define.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Subject;
use super::pair::{Attribute, Difference, Secrecy, SecretLines, Side, Status};
use crate::output::review::Unopened;

/// With `is_limited`, the new render may have met less than the old.
pub fn differences(old: &Unopened, new: &Unopened, is_limited: bool) -> Vec<Difference> {
    let mut new = new.clone();
    if is_limited {
        new.fill_from(old);
    }
    let paths: BTreeSet<_> = old.files.keys().chain(new.files.keys()).collect();
    let files = paths.into_iter().map(|path| {
        let [old, new] =
            [old, &new].map(|it| it.files.get(path).map(|it| it.to_string()).unwrap_or_default());
        (path.clone(), Attribute { name: "sealed vault", old, new })
    });
    let only_in = |one: &Unopened, other: &Unopened| {
        one.names.difference(&other.names).map(|name| &**name).collect::<Vec<_>>().join(", ")
    };
    let names = Attribute { name: "assumed to define", old: only_in(old, &new), new: only_in(&new, old) };
    let all = files.chain([("sealed vaults".into(), names)]);
    all.filter(|(_, it)| it.old != it.new).map(|(path, attribute)| difference(path, attribute)).collect()
}

/// Vaults are on the machine that runs Ansible.
fn difference(path: Arc<str>, attribute: Attribute) -> Difference {
    let nothing = || Side { content: None, secrecy: Secrecy::Listed(SecretLines::NONE) };
    Difference {
        subject: Subject::File,
        host: "localhost".into(),
        path,
        status: Status::Changed,
        attributes: vec![attribute],
        old: nothing(),
        new: nothing(),
        restart: Vec::new(),
        origin: None,
        template: None,
    }
}
