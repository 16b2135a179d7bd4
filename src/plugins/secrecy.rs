//! Marks what a plugin has made of secrets. Python gets them as plain text, so the marks are worked out afterwards.

use std::cell::Cell;

use super::exchange::Exchange;
use crate::value::secret::{self, Given, Secrecy};
use crate::value::{Result, Value};

impl Exchange<'_> {
    fn secrecy(&self) -> Option<Secrecy> {
        self.wire.given.iter().filter_map(Value::secrecy).reduce(Secrecy::join)
    }

    /// Every line of `made` is secret that the plugin was not given as public text.
    pub fn marked(&self, made: Value) -> Result<Value> {
        secret::derive_once(|given| {
            self.wire.given.iter().for_each(|value| drop(given(value)));
            Ok(made)
        })
    }

    /// Only the parts of `made` are secret that come out otherwise when `rehearse` makes it again from decoys.
    pub fn marked_by_rehearsal(
        &self,
        made: Value,
        rehearse: impl Fn(Exchange) -> Result<Value>,
    ) -> Result<Value> {
        let is_first = Cell::new(true);
        secret::derive(|given: Given| {
            if is_first.replace(false) {
                self.wire.given.iter().for_each(|value| drop(given(value)));
                return Ok(made.clone());
            }
            let mut again = self.afresh();
            again.wire.decoy = Some(given);
            // The real values that answer its questions never reach it.
            secret::observed(|| rehearse(again), |_| None)
        })
    }

    /// A plugin's own words, unless they may hold a secret in a form that no search would find.
    pub fn quotable<'t>(&self, words: &'t str) -> &'t str {
        self.wire.given.iter().for_each(|value| self.loader.secrets().add_parts(value));
        match self.secrecy() {
            Some(secrecy) if secrecy.is_certain => "(not shown, because the plugin has read a secret)",
            _ => words,
        }
    }
}
