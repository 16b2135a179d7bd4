//! A host that is assumed to be freshly installed: its image, and what tasks have changed besides files.

mod accounts;
mod paths;
mod table;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::value::{Error, Input};
pub use accounts::{Account, Group};
pub use paths::Presence;
pub use table::{Indexed, Row, Rows, Table};

use crate::secrets::SecretNames;

/// What every host of one preset starts with.
pub struct Image {
    pub name: Arc<str>,
    /// Whether each is a directory.
    pub paths: foldhash::HashMap<Box<str>, bool>,
    /// With their targets, where those are known. Only `stat` tells them from what they lead to.
    pub links: BTreeMap<String, Option<String>>,
    /// What it does not list is unknown, not absent.
    pub is_partial: bool,
    /// The text of `/etc/os-release`. It is empty if that is unknown.
    pub os_release: String,
    pub same_directories: BTreeMap<String, String>,
    pub unknown_directories: Vec<String>,
    pub fully_listed: Vec<String>,
    pub package_directories: Vec<String>,
    pub packages: Rows<Package>,
    pub services: Rows<Service>,
    pub users: Rows<Account>,
    pub groups: Rows<Group>,
    pub login_shell: Arc<str>,
}

/// Its version, if that is known.
pub type Package = Option<Arc<str>>;

/// In the words of `service_facts`. What is left out is unknown.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Service {
    pub state: Option<Arc<str>>,
    pub status: Option<Arc<str>>,
}

impl Indexed for Package {}
impl Indexed for Service {}

/// Cloning it copies no table.
#[derive(Clone)]
pub struct System {
    pub image: Arc<Image>,
    pub packages: Table<Package>,
    pub services: Table<Service>,
    pub users: Table<Account>,
    pub groups: Table<Group>,
    /// Whether the image says which files the host has.
    pub knows_files: bool,
    /// Whether a task that we do not run may have made files or accounts that we know nothing of.
    pub has_unseen_changes: bool,
    /// Whether a task has read a fact or a key that is undefined, for which the assumption may be to blame.
    pub has_lacked_a_key: bool,
    /// Whether all that a task which we do not run may have brought is unknown, and not taken to be absent.
    pub is_doubted: bool,
    /// Paths that the preset lacks and that a task needed. They are unknown, with all that lies in them.
    admitted: Arc<BTreeSet<Box<str>>>,
    /// The secrets in the names that tasks gave to accounts, packages and services.
    pub secret_names: SecretNames,
}

impl PartialEq for System {
    fn eq(&self, other: &Self) -> bool {
        let Self {
            image,
            packages,
            services,
            users,
            groups,
            knows_files,
            has_unseen_changes,
            has_lacked_a_key,
            is_doubted,
            admitted,
            secret_names,
        } = self;
        Arc::ptr_eq(image, &other.image)
            && (packages, services, users, groups)
                == (&other.packages, &other.services, &other.users, &other.groups)
            && (*has_lacked_a_key, *is_doubted) == (other.has_lacked_a_key, other.is_doubted)
            && (*knows_files, *has_unseen_changes, admitted, secret_names)
                == (other.knows_files, other.has_unseen_changes, &other.admitted, &other.secret_names)
    }
}

impl System {
    pub fn new(image: Arc<Image>) -> Self {
        let mut system = Self {
            has_lacked_a_key: false,
            is_doubted: false,
            packages: Table::over(&image.packages),
            services: Table::over(&image.services),
            users: Table::over(&image.users),
            groups: Table::over(&image.groups),
            image,
            knows_files: true,
            has_unseen_changes: false,
            secret_names: SecretNames::default(),
            admitted: Arc::default(),
        };
        system.doubt_what_is_unlisted();
        system
    }

    /// Whether the host may have paths, packages, services and accounts that neither the image nor a task names.
    pub fn lists_only_some(&self) -> bool {
        self.image.is_partial || self.is_doubted && self.has_unseen_changes
    }

    pub fn doubt_what_is_unlisted(&mut self) {
        if self.lists_only_some() && self.packages.unnamed_change.is_none() {
            let unknown = |kind| {
                Error::unknown(vec![Input::Volatile { what: format!("which {kind} the host has").into() }])
            };
            self.packages.unnamed_change = Some(unknown("packages"));
            self.services.unnamed_change.get_or_insert_with(|| unknown("services"));
        }
    }

    /// The package that a task installed and that a file or service of this name probably belongs to,
    /// as `chrony.conf` and `chronyd` do to `chrony`, or `docker` to `docker-ce`.
    pub fn likely_package(&self, name: &str) -> Option<&Arc<str>> {
        self.packages.added().find(|package| {
            let stem = package.split('-').next().unwrap_or(package);
            let rest = name.strip_prefix(stem).map(|rest| rest.strip_prefix('d').unwrap_or(rest));
            rest.is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
        })
    }
}
