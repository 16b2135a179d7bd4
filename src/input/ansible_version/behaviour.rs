//! Every difference between releases, by name. No other code compares version numbers.

use std::ops::RangeInclusive;

use super::AnsibleVersion;

/// The minor releases that have a behaviour.
type Releases = RangeInclusive<u8>;

const fn until(last: u8) -> Releases {
    0..=last
}

const fn since(first: u8) -> Releases {
    first..=u8::MAX
}

/// Gone before the oldest release that we imitate.
const ANCIENT: Releases = until(13);

/// Declares each behaviour with its releases. `+ legacy` means that `--legacy` turns it on in any release.
macro_rules! behaviours {
    ($($(#[$doc:meta])+ $name:ident: [$releases:expr] $(+ $legacy:ident)?,)*) => {
        /// Something that only some releases do.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Behaviour {
            $($(#[$doc])+ $name,)*
        }

        impl Behaviours {
            #[inline]
            pub fn has(self, behaviour: Behaviour) -> bool {
                match behaviour {
                    $(Behaviour::$name => $releases.contains(&self.version.minor) $(|| self.$legacy)?,)*
                }
            }
        }
    };
}

behaviours! {
    // Templating, which 2.19 rewrote.

    /// A template gives text, which is evaluated if it looks like a list, a dict or a boolean.
    TextResults: [until(18)],
    /// Reading a list or dict expands every template in it, so one undefined part makes it all undefined.
    EagerContainers: [until(18)],
    /// Filters and methods are handed the very list or dict, not a wrapper around it.
    UnwrappedContainers: [until(18)],
    /// A filter, method or lookup that fails, or meets an undefined value, ends the template there.
    ImmediateFailures: [until(18)],
    /// `is string` and its like are false for an undefined value, not an error.
    TypeTestsTakeUndefined: [until(18)],
    /// `default` replaces an inline `if` that has no `else`, and takes any true value for `boolean`.
    JinjasOwnDefault: [until(18)],
    /// `omit` is a piece of text, which only a task's arguments drop.
    OmitIsText: [until(18)],
    /// `vars` gives a variable as it is written.
    UnexpandedVars: [until(18)],
    /// `hostvars` gives a variable whose template is undefined as it is written.
    HostvarsHideUndefined: [until(18)],
    /// Listing `hostvars` includes the implicit localhost.
    HostvarsListLocalhost: [16..=18],
    /// A template file's `ansible_managed` beats a variable of that name.
    FixedAnsibleManaged: [until(18)],
    /// Text has a class, such as `AnsibleUnicode`, that tells where it came from.
    TextClasses: [until(18)],
    /// `!unsafe` makes text of a scalar, and empties the lists and dicts inside a list or dict.
    ShallowUnsafeTag: [until(18)],
    /// A switch in a `#jinja2:` line takes any value, and is on if that is true to Python.
    TruthyHeaderSwitches: [until(18)] + legacy,
    /// A plugin is handed undefined arguments, and may have any text templated.
    TrustingPlugins: [until(18)],

    // Conditions.

    /// A condition need not give a boolean, and an empty one is true.
    TruthyConditions: [until(18)] + legacy,
    /// A condition may be put together from `{{ }}`.
    TemplatedConditions: [until(18)] + legacy,

    // Filters, tests, methods and lookups. `ARRIVALS` has those that not every release has.

    /// `ipaddr` and its family are found without `ansible.utils.`.
    ShortAddressFilters: [until(18)] + legacy,
    /// `ansible.builtin.` may be written before one of Jinja's own filters.
    QualifiedJinjaFilters: [since(19)],
    /// `result | changed`.
    TestsAsFilters: [ANCIENT] + legacy,
    /// `iteritems`, `iterkeys`, `itervalues` and `has_key`.
    Python2DictMethods: [ANCIENT] + legacy,
    /// `combine` takes a host's entry in `hostvars`.
    CombineTakesHostvars: [ANCIENT] + legacy,
    /// `bool` and `from_yaml_all` hand `None` on.
    FiltersKeepNone: [until(18)],
    /// `union` and its family keep the order of their lists.
    OrderedSetFilters: [until(15)],
    /// `regex_escape` knows `posix_extended`.
    PosixExtendedEscapes: [since(22)],
    /// The default of the `vars` lookup also stands in for a variable whose own template is undefined.
    VarsLookupDefaultsDeeply: [until(18)],
    /// The `sequence` lookup gives nothing unless it has a term.
    SequenceNeedsTerm: [until(18)],
    /// `groupby` uses its `default` for an item that lacks the attribute.
    GroupbyUsesDefault: [until(18)],
    /// A term of `nested` or `together` that is text or a number counts as a list of one.
    LoopLookupsWrapScalars: [until(18)],
    /// The `template` lookup has `trim_blocks`.
    LookupTrimBlocks: [since(19)],
    /// The `first_found` lookup looks under `files/` too, and not only as a loop.
    FirstFoundLooksInFiles: [until(18)],
    /// The `first_found` lookup looks under the directory that the task's module would.
    FirstFoundFollowsModule: [since(21)],
    /// `to_yaml` writes a vault value decrypted, unless its `vault_behavior` says otherwise.
    YamlDecryptsVaults: [since(21)],
    /// `password_hash` hands its salt to the controller's C library, which makes another of it.
    SaltGoesThroughLibc: [since(21)],
    /// `strftime` formats a `datetime`, which has no zone unless it is UTC, and has microseconds.
    StrftimeOfDatetime: [since(21)],
    /// The release needs Python 3.12, whose `sum` of floats makes up for rounding.
    CompensatedSum: [since(20)],

    // Playbooks.

    /// `include:` as a task.
    IncludeAction: [until(15)] + legacy,
    /// `static`, `sudo` and `always_run`, `include:` as a play, and `name=value` after an included file.
    RetiredSyntax: [ANCIENT] + legacy,
    /// `import_playbook` drops the words after its file's name.
    ImportDropsWords: [until(18)],
    /// `vars` may be a list of dicts.
    VarsAsList: [until(17)] + legacy,
    /// `delegate_to` may be undefined on a task that is skipped.
    DelegateAfterCondition: [until(18)] + legacy,
    /// `set_fact` makes booleans of the words true, false, yes and no, unless `jinja2_native` is set.
    SetFactMakesBooleans: [until(18)],
    /// Braces in what `set_fact` stored are a template again when it is read, unless the text is unsafe.
    FactsAreTemplatedAgain: [until(18)],
    /// `private_role_vars = false`, when it is written out, makes an included role's variables public.
    SettingPublishesIncludedRoles: [since(16)],
    /// `with_` over a dict loops over its keys.
    WithLoopsOverKeys: [until(18)],
    /// `ansible_run_tags` and `ansible_skip_tags` are tuples, not lists.
    TagsAreTuples: [since(19)],
    /// `group_by` keeps the spaces in a group's name, where earlier releases put dashes.
    GroupByKeepsSpaces: [since(21)],
    /// `register` takes a dict of expressions, which like `failed_when` can read `_task.result`.
    RegisterProjections: [since(21)],
    /// The `vars` of an entry in `roles` rank below the role's own, and the rest of the play sees them.
    RoleEntryVarsLeak: [until(14)],

    // Results and modules.

    /// A skipped task's result has `false_condition`.
    ResultNamesFalseCondition: [since(15)],
    /// Every result has `failed`, only a skipped one has `skipped`, and `changed_when` leaves its own.
    UniformResults: [since(21)],
    /// A `debug` that is skipped for its verbosity says so in `msg`.
    SkippedDebugHasMessage: [since(22)],
    /// An undefined value is reported in the words that 2.19 brought.
    NewUndefinedWording: [since(19)],
    /// Every failed result has `exception`, unless `failed_when` clears the failure.
    FailuresHaveException: [since(19)],
    /// `blockinfile` has `append_newline` and `prepend_newline`.
    BlockNewlineOptions: [since(16)],
    /// `X`, and `u` after `=`, in a symbolic mode look at the mode that the earlier clauses made.
    ModeClausesBuildOnEachOther: [since(16)],
    /// `lineinfile`, `blockinfile` and `replace` read a file as text in an `encoding`, not as bytes.
    EditsReadText: [since(20)],
    /// `stat` has `get_md5`.
    StatGetsMd5: [until(15)],
    /// `stat` has `get_selinux_context`.
    StatGetsSelinuxContext: [since(20)],
    /// The result of `stat` has `disk_usage_bytes`.
    StatGivesDiskUsage: [since(21)],
    /// `slurp` has `armor`.
    SlurpArmor: [since(21)],
    /// `include_role` has `rescuable`.
    RescuableRoles: [since(21)],
    /// A play has the keyword `validate_argspec`.
    PlaysValidateArguments: [since(20)],

    // Facts.

    /// `ansible_locally_reachable_ips`.
    ReachableAddressesFact: [since(15)],
    /// `dump` and `passno` in `ansible_mounts`.
    FstabFieldsInMounts: [since(17)],
    /// The discovered interpreter is the one with a version in its name, not the distribution's `python3`.
    DiscoversVersionedPython: [since(17)],
    /// A host needs Python 3.7 or later.
    HostsNeedNewerPython: [since(17)],
    /// `ansible_flags` and `ansible_systemd`, and a disk's `sectors` is a number.
    FlagsAndSystemdFacts: [since(18)],
    /// `ansible_distribution_cpe_name`.
    CpeNameFact: [since(22)],

    // Settings and inventories.

    /// The settings `fact_path` and `gather_subset`.
    FactPathSetting: [until(17)],
    /// The setting `collections_path` may be spelled `collections_paths`.
    PluralCollectionsPath: [until(18)],
    /// An inventory directory passes over files that end in `.ini`.
    IniFilesIgnored: [until(18)],
}

/// The filters and tests that came after the oldest release, each with its first.
const ARRIVALS: [(&str, u8); 6] = [
    ("commonpath", 15),
    ("normpath", 15),
    ("timedout", 18),
    ("vaulted_file", 18),
    ("mask_secrets", 22),
    ("register_secret", 22),
];

/// The behaviours that are in force for one run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Behaviours {
    pub version: AnsibleVersion,
    /// `--legacy`.
    pub legacy: bool,
}

impl Behaviours {
    /// The release that brought a builtin filter or test, if that is later than this one.
    pub fn later_arrival(self, name: &str) -> Option<AnsibleVersion> {
        let &(_, first) =
            ARRIVALS.iter().find(|(each, first)| *each == name && *first > self.version.minor)?;
        AnsibleVersion::with_minor(first)
    }
}
