//! What a variable's name says of its secrecy.

use std::sync::Arc;

use super::evaluate::Evaluator;
use crate::input::loader::Loader;
use crate::value::Value;
use crate::value::secret::Secrecy;

/// As `secrets` and `not-secrets` say, or else as the name suggests.
pub fn marked_by_name(loader: &Loader, name: &str, value: Value) -> Value {
    let secrets = loader.secrets();
    match loader.declared.is_secret(name) {
        None => secrets.named(name, value),
        Some(true) => secrets.concealed(&value.concealed_whole(Secrecy::CERTAIN), Secrecy::CERTAIN),
        Some(false) => value.without_suspicion(&|text| secrets.note_public(text)),
    }
}

impl Evaluator {
    /// The value of the variable `name` as templates get it.
    pub(super) fn marked(&self, name: &Arc<str>, value: Value) -> Value {
        let loader = self.var_store.loader();
        if let Value::Marker(error) = &value {
            loader.sealed.note_if_assumed(name, error);
        }
        self.traced(marked_by_name(loader, name, value))
    }

    /// The value under a key, or in a list, of this name.
    pub(super) fn named(&self, name: &str, value: Value) -> Value {
        self.traced(self.var_store.loader().secrets().named(name, value))
    }

    /// For text that has just got its mark, which must say if it came from outside the repository.
    pub(super) fn traced(&self, value: Value) -> Value {
        match value {
            Value::Str(text) if text.mark().is_some() => {
                self.var_store.loader().secrets().traced_text(text).into()
            }
            value => value,
        }
    }
}
