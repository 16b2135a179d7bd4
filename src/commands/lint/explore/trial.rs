//! What one render of the exploration changes, and how a user would say it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value as Json;

use crate::commands::lint::reading::Names;
use crate::project::Options;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Knob {
    Release,
    System,
    Variable(Arc<str>),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Choice {
    /// A variable's value as JSON, or the name of a release or a preset.
    pub text: Arc<str>,
    pub basis: Basis,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Basis {
    /// The project's own conditions expect this value.
    Stated,
    /// It has only the right shape, so a fault may be the value's own.
    MadeUp,
    TakenAway,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Trial(pub BTreeMap<Knob, Choice>);

impl Trial {
    pub fn of(knob: Knob, text: impl Into<Arc<str>>, basis: Basis) -> Self {
        Self([(knob, Choice { text: text.into(), basis })].into())
    }

    pub fn setting(name: &Arc<str>, value: &Json, basis: Basis) -> Self {
        Self::of(Knob::Variable(name.clone()), value.to_string(), basis)
    }

    pub fn without_variable(name: &Arc<str>) -> Self {
        let value = format!("{{{{ undef(\"`{name}` is undefined\") }}}}");
        Self::setting(name, &value.into(), Basis::TakenAway)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, basis: Basis) -> bool {
        self.0.values().any(|it| it.basis == basis)
    }

    pub fn system(&self) -> Option<&Arc<str>> {
        self.0.get(&Knob::System).map(|it| &it.text)
    }

    /// `other` wins.
    pub fn with(&self, other: &Self) -> Self {
        Self(self.0.iter().chain(&other.0).map(|(knob, choice)| (knob.clone(), choice.clone())).collect())
    }

    pub fn only(&self, is_kept: impl Fn(&Knob, &Choice) -> bool) -> Self {
        Self(self.0.clone().into_iter().filter(|(knob, choice)| is_kept(knob, choice)).collect())
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        self.0.iter().all(|(knob, choice)| other.0.get(knob).is_none_or(|it| it.text == choice.text))
    }

    pub fn applied_to(&self, options: &Options) -> Options {
        let mut options = options.clone();
        options.extra_vars.extend(self.extra_vars());
        options.assume = self.system().map(|it| (**it).into()).or(options.assume);
        let release = self.0.get(&Knob::Release).and_then(|it| it.text.parse().ok());
        options.ansible_version = release.or(options.ansible_version);
        options
    }

    /// The words to add to the command line.
    pub fn arguments(&self) -> Vec<String> {
        let named = |knob, option: &str| self.0.get(&knob).map(|it| [option.into(), it.text.to_string()]);
        let variables = self.extra_vars().map(|it| ["-e".into(), it]);
        [named(Knob::Release, "--ansible-version"), named(Knob::System, "--assume"), variables]
            .into_iter()
            .flatten()
            .flatten()
            .collect()
    }

    fn extra_vars(&self) -> Option<String> {
        let entry = |(knob, choice): (&Knob, &Choice)| match knob {
            Knob::Variable(name) => Some(format!("{}: {}", Json::from(&**name), choice.text)),
            _ => None,
        };
        let entries: Vec<_> = self.0.iter().filter_map(entry).collect();
        (!entries.is_empty()).then(|| format!("{{{}}}", entries.join(", ")))
    }
}

impl Knob {
    /// Whether it may change what conditions on these names give.
    pub fn bears_on(&self, names: &Names) -> bool {
        const OF_SYSTEM: [&str; 5] =
            ["ansible_facts", "ansible_os_family", "ansible_distribution", "ansible_pkg_mgr", "ansible_lsb"];
        match self {
            Self::Release => true,
            Self::System => names.iter().any(|name| OF_SYSTEM.iter().any(|it| name.starts_with(it))),
            Self::Variable(name) => names.contains(name),
        }
    }
}

impl std::fmt::Display for Knob {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Release => "--ansible-version",
            Self::System => "--assume",
            Self::Variable(name) => name,
        })
    }
}
