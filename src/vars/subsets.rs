//! Which of a host's facts a `gather_subset` brings.

use std::ops::BitOr;

use super::host_facts::may_name_interface;
use crate::value::Value;

/// A set of the large collectors of `setup`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Subsets(u8);

impl Subsets {
    pub const ALL: Self = Self(15);

    /// For the argument of `setup`. One that is not known gives all.
    pub fn asked_by(argument: &Value) -> Self {
        let items = argument.as_sequence().unwrap_or_else(|| vec![argument.clone()].into());
        let Some(texts) = items.iter().map(Value::as_str).collect::<Option<Vec<_>>>() else {
            return Self::ALL;
        };
        let words: Vec<_> = texts.iter().flat_map(|it| it.split(',')).map(str::trim).collect();
        let union =
            |words: &mut dyn Iterator<Item = &str>| words.map(Self::holding).fold(Self(0), Self::bitor);
        let has_all = words.is_empty() || words.contains(&"all") && !words.contains(&"!all");
        let barred = union(&mut words.iter().filter_map(|it| it.strip_prefix('!')));
        let named = union(&mut words.iter().copied().filter(|it| !it.starts_with('!')));
        if has_all { Self(Self::ALL.0 & !barred.0) | named } else { named }
    }

    /// The collector of a fact, or of a word of `gather_subset`. It is empty for the small ones, which `min` stands for.
    pub fn holding(name: &str) -> Self {
        Self(match name.split('_').next().unwrap_or(name) {
            first if name == "all" || first == "ssh" => 0,
            "hardware" | "bios" | "board" | "chassis" | "device" | "devices" | "flags" | "form" | "lvm"
            | "memfree" | "memory" | "memtotal" | "mounts" | "processor" | "product" | "swapfree"
            | "swaptotal" | "uptime" => 1,
            _ if name == "system_vendor" => 1,
            "network" | "all" | "default" | "interfaces" | "lo" | "locally" => 2,
            _ if may_name_interface(name) => 2,
            first if first.starts_with("virtual") => 4,
            "fibre" | "hostnqn" | "is" | "iscsi" | "loadavg" | "systemd" => 8,
            _ => 0,
        })
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn has_fact(self, name: &str) -> bool {
        self.0 != 0 && self.0 & Self::holding(name).0 != 0
    }
}

impl BitOr for Subsets {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
