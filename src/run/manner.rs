//! What a deploy must know of a task's keywords: whom it runs as, and whether its changes may be shown.

use crate::hostfs::tree::journal::Manner;
use crate::run::convert::flag;
use crate::run::plan::step::TaskStep;
use crate::run::privileges::Privileges;
use crate::value::Value;
use crate::vars::Scope;

pub fn manner(step: &TaskStep, scope: &Scope, privileges: Privileges) -> Manner {
    let Privileges { becomes, is_stated, user, .. } = privileges;
    let become_user = user.as_ref().map(Value::to_text);
    let is_unknown = becomes.defined().is_err() || matches!(become_user, Some(Err(_)));
    let become_user = become_user.and_then(Result::ok);
    Manner {
        // A deploy runs as root already.
        becomes: becomes
            .as_ansible_boolean()
            .filter(|becomes| is_stated && (!becomes || become_user.is_some())),
        become_user,
        unknown: is_unknown.then_some("become_user"),
        no_diff: step
            .keywords
            .connection_keyword("diff")
            .is_some_and(|it| !flag(scope, Some(&it)).unwrap_or(false)),
        no_log: flag(scope, step.keywords.no_log.as_ref()).unwrap_or(true),
        ..Manner::default()
    }
}
