//! The values that systemd takes for the keys of a unit. A key whose form is not listed here takes any.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Copy)]
pub enum Form {
    /// A boolean, or one of these words.
    Boolean(&'static str),
    OneOf(&'static str),
    Duration,
    Limit,
    Size,
    Count,
    Mode,
    Output,
    Command,
    Directory,
    Units,
}

const FORMS: [(Form, &str); 25] = [
    (
        Form::Boolean(""),
        "Accept AllowIsolate BlockIOAccounting CPUAccounting DefaultDependencies DynamicUser FixedRandomDelay \
         GuessMainPID IOAccounting IPAccounting IgnoreOnIsolate IgnoreSIGPIPE KeepAlive LockPersonality \
         MemoryAccounting MemoryDenyWriteExecute NoDelay NoNewPrivileges NonBlocking PermissionsStartOnly \
         Persistent PrivateDevices PrivateIPC PrivateMounts PrivateNetwork ProtectClock ProtectKernelLogs \
         ProtectKernelModules ProtectKernelTunables RefuseManualStart RefuseManualStop RemainAfterElapse \
         RemainAfterExit RemoveIPC RemoveOnStop RestrictRealtime RestrictSUIDSGID ReusePort SendSIGHUP \
         SendSIGKILL StopWhenUnneeded TasksAccounting WakeSystem",
    ),
    (Form::Boolean("disconnected"), "PrivateTmp"),
    (Form::Boolean("self identity full managed"), "PrivateUsers"),
    (Form::Boolean("private strict"), "ProtectControlGroups"),
    (Form::Boolean("full strict"), "ProtectSystem"),
    (Form::Boolean("read-only tmpfs"), "ProtectHome"),
    (Form::Boolean("restart"), "RuntimeDirectoryPreserve"),
    (Form::OneOf("no always on-success on-failure on-abnormal on-abort on-watchdog"), "Restart"),
    (Form::OneOf("simple exec forking oneshot dbus notify notify-reload idle"), "Type"),
    (Form::OneOf("control-group mixed process none"), "KillMode"),
    (Form::OneOf("none main exec all"), "NotifyAccess"),
    (Form::OneOf("continue stop kill"), "OOMPolicy"),
    (Form::OneOf("noaccess invisible ptraceable default"), "ProtectProc"),
    (Form::OneOf("all pid"), "ProcSubset"),
    (Form::OneOf("auto closed strict"), "DevicePolicy"),
    (Form::OneOf("inherit private shared"), "KeyringMode"),
    (
        Form::Duration,
        "AccuracySec OnActiveSec OnBootSec OnStartupSec OnUnitActiveSec OnUnitInactiveSec RandomizedDelaySec \
         RestartSec RuntimeMaxSec StartLimitInterval StartLimitIntervalSec TimeoutSec TimeoutStartSec \
         TimeoutStopSec WatchdogSec",
    ),
    (
        Form::Limit,
        "LimitAS LimitCORE LimitDATA LimitFSIZE LimitLOCKS LimitMEMLOCK LimitMSGQUEUE LimitNOFILE LimitNPROC \
         LimitRSS LimitRTPRIO LimitSIGPENDING LimitSTACK",
    ),
    (Form::Size, "MemoryHigh MemoryLimit MemoryLow MemoryMax MemoryMin MemorySwapMax TasksMax"),
    (Form::Count, "Backlog MaxConnections Nice OOMScoreAdjust StartLimitBurst"),
    (
        Form::Mode,
        "CacheDirectoryMode ConfigurationDirectoryMode DirectoryMode LogsDirectoryMode RuntimeDirectoryMode \
         SocketMode StateDirectoryMode UMask",
    ),
    (Form::Output, "StandardError StandardOutput"),
    (Form::Command, "ExecCondition ExecReload ExecStart ExecStartPost ExecStartPre ExecStop ExecStopPost"),
    (Form::Directory, "EnvironmentFile WorkingDirectory"),
    (Form::Units, "After Before BindsTo Conflicts OnFailure PartOf RequiredBy Requires WantedBy Wants"),
];

const BOOLEANS: &str = "1 yes y true t on 0 no n false f off";
const OUTPUTS: &str =
    "inherit null tty journal kmsg syslog socket journal+console kmsg+console syslog+console";
const UNIT_TYPES: &str = "service socket device mount automount swap target path timer slice scope";

impl Form {
    pub fn of(section: &str, key: &str) -> Option<Self> {
        // A mount's `Type=` names a file system.
        let (form, _) = FORMS
            .iter()
            .find(|(_, keys)| has(keys, key))
            .filter(|_| key != "Type" || section == "Service")?;
        Some(*form)
    }

    /// An empty value resets most keys, and is not judged.
    pub fn takes(self, value: &str) -> bool {
        static DURATION: LazyLock<Regex> = LazyLock::new(|| {
            let unit = "[uµμ]s|usec|ms|msec|s|sec|seconds?|m|min|minutes?|h|hr|hours?|d|days?|w|weeks?|M|months?|y|years?";
            whole(&format!(r"infinity|(\+?(\d+(\.\d+)?|\.\d+)\s*({unit})?\s*)+"))
        });
        const AMOUNT: &str = r"(infinity|0x[0-9a-fA-F]+|(\+?\d+(\.\d*)?\s*[BKMGTPE]?\s*)+)";
        static LIMIT: LazyLock<Regex> = LazyLock::new(|| whole(&format!("{AMOUNT}(:{AMOUNT})?")));
        static SIZE: LazyLock<Regex> = LazyLock::new(|| whole(&format!(r"{AMOUNT}|[\d.]+[%‰‱]")));
        match self {
            _ if value.is_empty() => true,
            Self::Boolean(words) => has(BOOLEANS, &value.to_lowercase()) || has(words, value),
            Self::OneOf(words) => has(words, value),
            Self::Duration => DURATION.is_match(value),
            Self::Limit => LIMIT.is_match(value),
            Self::Size => SIZE.is_match(value),
            Self::Count => value.parse::<i64>().is_ok(),
            Self::Mode => u32::from_str_radix(value, 8).is_ok_and(|bits| bits <= 0o7777),
            Self::Output => {
                has(OUTPUTS, value)
                    || value.split_once(':').is_some_and(|(kind, _)| has("file append truncate fd", kind))
            }
            Self::Command => {
                let words =
                    value.trim_start_matches(['"', '\'']).trim_start_matches(['-', '@', ':', '+', '!', '|']);
                let program = words.split_whitespace().next().unwrap_or_default();
                program.starts_with(['/', '%', '"', '\'']) || !program.contains('/')
            }
            Self::Directory => value.trim_start_matches('-').starts_with(['/', '%', '~']),
            Self::Units => value.split_whitespace().all(|name| {
                name.contains('%')
                    || name
                        .rsplit_once('.')
                        .is_some_and(|(_, kind)| has(UNIT_TYPES, kind.trim_end_matches(['"', '\''])))
            }),
        }
    }

    pub fn expected(self) -> String {
        match self {
            Self::Boolean(words) => format!("yes no {words}").trim_end().replace(' ', ", "),
            Self::OneOf(words) => words.replace(' ', ", "),
            Self::Duration => "a time such as 90s or 5min, or infinity".into(),
            Self::Limit => "a number, SOFT:HARD, or infinity".into(),
            Self::Size => "a number with K, M, G or %, or infinity".into(),
            Self::Count => "a whole number".into(),
            Self::Mode => "an octal mode".into(),
            Self::Output => "journal, null, inherit, file:PATH, append:PATH and the like".into(),
            Self::Command => "a program's absolute path, or its bare name".into(),
            Self::Directory => "an absolute path, without quotes".into(),
            Self::Units => "names with their type, as in docker.service, between spaces".into(),
        }
    }
}

fn has(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|it| it == word)
}

fn whole(pattern: &str) -> Regex {
    Regex::new(&format!("^(?:{pattern})$")).expect("the pattern is a constant")
}
