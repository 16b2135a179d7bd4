//! Text from outside the repository, such as that of `-e`, of the environment or of the place of the checkout.
//!
//! It is not secret by itself and has no mark. But it may become secret, by a name or under `no_log`,
//! and then a digest of it would let a guess be checked, or differ from one clone to the next.

use super::search::SHORT;
use super::{Secrets, signs};
use crate::value::secret::{Mark, Secrecy};
use crate::value::{Result, Text, Value, draft};

impl Secrets {
    pub fn note_outside(&self, text: &str) {
        // A short word may be in a longer secret by chance.
        let is_telling = |line: &str| line.len() >= SHORT || line.len() > 1 && line.starts_with('/');
        text.lines().map(str::trim).for_each(|line| self.outside.insert(line, is_telling(line)));
    }

    /// `mark`, which now also says what in its parts came from outside.
    pub fn traced(&self, text: &[u8], mark: &Mark) -> Mark {
        if self.outside.is_empty() {
            return mark.clone();
        }
        let found = mark.parts().iter().flat_map(|part| {
            let bytes = &text[part.clone()];
            let mut places = self.outside.places(bytes, &|_, is_telling| is_telling);
            places.extend(
                str::from_utf8(bytes).ok().and_then(|it| self.outside.get(it)).map(|_| 0..bytes.len()),
            );
            places.into_iter().map(|place| part.start + place.start..part.start + place.end)
        });
        let outside = Mark::new(text, found, mark.secrecy().outside());
        Mark::union(text, Some(mark.clone()), outside).unwrap_or_else(|| mark.clone())
    }

    /// The same for each string in `value`.
    pub fn traced_value(&self, value: Value) -> Value {
        if self.outside.is_empty() { value } else { value.map_texts(|text| self.traced_text(text.clone())) }
    }

    /// `value` with all that is known of it secret, also where it is only drafted.
    pub fn concealed(&self, value: &Value, secrecy: Secrecy) -> Value {
        draft::concealed(value, &|known| self.traced_value(known.concealed(secrecy)))
    }

    /// The same if `name` is a credential's.
    pub fn named(&self, name: &str, value: Value) -> Value {
        if !signs::is_credential(name) {
            return value;
        }
        let conceal = |known: &Value| signs::credential(known).map(|it| self.traced_value(it));
        draft::concealed(&value, &|known| conceal(known).unwrap_or(known.clone()))
    }

    pub fn traced_text(&self, text: Text) -> Text {
        text.with_mark(text.mark().map(|mark| self.traced(text.expose().as_bytes(), mark))).unwrap_or(text)
    }

    /// `value` with `<redacted>` and a digest in place of each secret, or no digest for one from outside.
    pub fn comparable(&self, value: &Value) -> Result<Value> {
        value.comparable(|text| self.traced_text(text))
    }
}
