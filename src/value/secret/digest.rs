//! What is kept of a secret so that a change to it is noticed, though it is never shown.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use hmac::{Hmac, KeyInit, Mac};
use regex::Regex;
use sha2::{Digest as _, Sha256};

use super::{Mark, REDACTED, Secrecy, Text};

const BYTES: usize = 4;

/// Of any number of secrets, in order. Those from outside the repository are left out.
#[derive(Clone, Default)]
pub struct Digest {
    compared: Option<Sha256>,
    secrecy: Option<Secrecy>,
}

impl Digest {
    pub fn add(&mut self, text: &[u8], mark: &Mark) {
        mark.parts().iter().for_each(|part| self.add_part(text, mark, part.clone()));
    }

    pub(super) fn add_part(&mut self, text: &[u8], mark: &Mark, part: Range<usize>) {
        self.secrecy = Secrecy::either(self.secrecy, Some(mark.secrecy()));
        for piece in mark.without_outside(part).map(|range| &text[range]) {
            let hash = self.compared.get_or_insert_default();
            hash.update((piece.len() as u64).to_le_bytes());
            hash.update(piece);
        }
    }

    pub fn add_text(&mut self, text: &Text) {
        text.mark().into_iter().for_each(|mark| self.add(text.expose().as_bytes(), mark));
    }

    pub fn append(&mut self, other: &Self) {
        self.secrecy = Secrecy::either(self.secrecy, other.secrecy);
        if let Some(theirs) = &other.compared {
            self.compared.get_or_insert_default().update(theirs.clone().finalize());
        }
    }

    /// `None` if it was given no secret.
    pub fn secrecy(&self) -> Option<Secrecy> {
        self.secrecy
    }

    /// What stands for the secrets in a draft or a task.
    pub fn as_redacted(&self) -> String {
        self.finish().map_or(REDACTED.into(), |digest| format!("{REDACTED}#{digest}"))
    }

    /// `None` if there is nothing to compare.
    pub fn finish(&self) -> Option<String> {
        let mac =
            Hmac::<Sha256>::new_from_slice(self.secrecy?.key()).expect("HMAC takes a key of any length");
        Some(hex::encode(
            &mac.chain_update(self.compared.clone()?.finalize()).finalize().into_bytes()[..BYTES],
        ))
    }
}

/// Whether a draft holds a secret that has no digest.
pub fn has_uncompared(text: &str) -> bool {
    text.split(REDACTED).skip(1).any(|after| !after.starts_with('#'))
}

/// A draft or a task as it was stored before secrets were compared.
pub fn without_digests(text: &str) -> Cow<'_, str> {
    static DIGEST: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!("{REDACTED}#[0-9a-f]{{{}}}", 2 * BYTES)).expect("the pattern is a constant")
    });
    DIGEST.replace_all(text, REDACTED)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn comparable(text: &str, secrecy: Secrecy, outside: &str) -> String {
        let (bytes, at) = (text.as_bytes(), text.find(outside).unwrap());
        let outside = Mark::new(bytes, std::iter::once(at..at + outside.len()), secrecy.outside());
        String::from_utf8(Mark::union(bytes, Mark::whole(bytes, secrecy), outside).unwrap().comparable(bytes))
            .unwrap()
    }

    #[test]
    fn a_digest_depends_on_the_text_and_on_the_key_of_each_vault() {
        let [one, other] = [1, 2].map(|byte| Secrecy::of_vault([byte; 32]));
        let all = [
            ("a", Secrecy::CERTAIN),
            ("b", Secrecy::CERTAIN),
            ("a", one),
            ("a", other),
            ("a", one.join(other)),
        ];
        let digests = all.map(|(text, secrecy)| comparable(text, secrecy, ""));
        assert_eq!(std::collections::BTreeSet::from(digests.clone()).len(), all.len());
        assert!(digests.iter().all(|it| without_digests(it) == REDACTED));
    }

    #[test]
    fn a_secret_from_outside_is_left_out_and_what_lies_around_it_is_not() {
        let of = |text, outside| comparable(text, Secrecy::CERTAIN, outside);
        assert_eq!(of("tls=on key=one", "one"), of("tls=on key=other", "other"));
        assert_ne!(of("tls=on key=one", "one"), of("tls=no key=one", "one"));
        assert_eq!(of("one", "one"), REDACTED);
    }
}
