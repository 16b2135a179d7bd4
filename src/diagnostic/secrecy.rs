//! How sure we are of a secret, and where it came from.

use std::fmt;

pub type VaultKey = [u8; 32];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Secrecy {
    /// A file that holds it is private. Otherwise it is only never shown, since a wrong guess must not change a mode.
    pub is_certain: bool,
    /// Some of it is not in the repository, so no digest of it may be kept.
    pub is_outside: bool,
    /// The key of its digest. All zeros for text that lies in clear in the repository.
    key: VaultKey,
}

impl Secrecy {
    /// A name says that it is secret.
    pub const SUSPECTED: Self = Self { is_certain: false, is_outside: false, key: [0; 32] };
    /// Such as a private key, a URL's password or what a `no_log` task writes.
    pub const CERTAIN: Self = Self { is_certain: true, ..Self::SUSPECTED };

    pub fn of_vault(key: VaultKey) -> Self {
        Self { key, ..Self::CERTAIN }
    }

    pub const fn outside(self) -> Self {
        Self { is_outside: true, ..self }
    }

    pub fn key(&self) -> &VaultKey {
        &self.key
    }

    /// That of something made from both. Its key needs the passwords of both vaults, in any order and however often.
    pub fn join(self, other: Self) -> Self {
        Self {
            is_certain: self.is_certain || other.is_certain,
            is_outside: self.is_outside || other.is_outside,
            key: std::array::from_fn(|at| self.key[at] | other.key[at]),
        }
    }

    pub fn either(one: Option<Self>, other: Option<Self>) -> Option<Self> {
        one.into_iter().chain(other).reduce(Self::join)
    }
}

impl fmt::Debug for Secrecy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { is_certain, is_outside, .. } = self;
        write!(f, "Secrecy {{ is_certain: {is_certain}, is_outside: {is_outside} }}")
    }
}
