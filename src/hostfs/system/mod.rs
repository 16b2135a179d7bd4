//! A host that is assumed to be freshly installed: its image, and what tasks have changed besides files.

mod accounts;
mod paths;
mod table;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use accounts::{Account, Group};
pub use paths::Presence;
pub use table::{Row, Rows, Table};

use crate::secrets::SecretNames;

/// What every host of one preset starts with.
pub struct Image {
    pub name: Arc<str>,
    /// Whether each is a directory.
    pub paths: foldhash::HashMap<Box<str>, bool>,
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
            admitted,
            secret_names,
        } = self;
        Arc::ptr_eq(image, &other.image)
            && (packages, services, users, groups)
                == (&other.packages, &other.services, &other.users, &other.groups)
            && (*knows_files, *has_unseen_changes, admitted, secret_names)
                == (other.knows_files, other.has_unseen_changes, &other.admitted, &other.secret_names)
    }
}

impl System {
    pub fn new(image: Arc<Image>) -> Self {
        Self {
            packages: Table::over(&image.packages),
            services: Table::over(&image.services),
            users: Table::over(&image.users),
            groups: Table::over(&image.groups),
            image,
            knows_files: true,
            has_unseen_changes: false,
            secret_names: SecretNames::default(),
            admitted: Arc::default(),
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
