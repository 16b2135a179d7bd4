//! What a deploy must know of a task's keywords: whom it runs as, and whether its changes may be shown.

use crate::hostfs::tree::journal::Manner;
use crate::run::convert::flag;
use crate::run::plan::step::TaskStep;
use crate::value::Value;
use crate::vars::Scope;

/// As in Ansible, a variable beats the keyword.
pub fn manner(step: &TaskStep, scope: &Scope) -> Manner {
    let given =
        |variable, keyword| scope.definition(variable).or_else(|| step.keywords.connection_keyword(keyword));
    let config = &scope.var_store().settings().config;
    let mut manner = Manner {
        no_diff: step
            .keywords
            .connection_keyword("diff")
            .is_some_and(|it| !flag(scope, Some(&it)).unwrap_or(false)),
        no_log: flag(scope, step.keywords.no_log.as_ref()).unwrap_or(true),
        handler: step.frame.handlers,
        ..Manner::default()
    };
    let mut value = |variable, keyword| match given(variable, keyword).map(|node| scope.expand(&node)) {
        Some(Err(_)) => {
            manner.unknown = Some("become_user");
            None
        }
        Some(Ok(Value::Omit | Value::None)) | None => None,
        Some(Ok(value)) => Some(value),
    };
    let becomes = value("ansible_become", "become").and_then(|it| it.as_ansible_boolean());
    let becomes = becomes.or(config.becomes.then_some(true));
    if becomes != Some(false) {
        let user = value("ansible_become_user", "become_user").and_then(|it| it.to_text().ok());
        let user = user.or_else(|| config.become_user.as_deref().map(Into::into));
        manner.become_user = user.filter(|it| !matches!(it.expose(), "" | "root"));
    }
    // A deploy runs as root already.
    manner.becomes = becomes.filter(|becomes| !becomes || manner.become_user.is_some());
    manner
}
