//! `sshd_config` as OpenSSH reads it.

/// One line that is no comment.
pub struct Setting<'a> {
    pub keyword: &'a str,
    pub arguments: Vec<&'a str>,
    /// It follows a `Match` other than `Match all`.
    pub is_in_match: bool,
    /// Counted from 1.
    pub line: usize,
}

/// Each list of words, with the keywords that take just one of them.
const CHOICES: [(&str, &str); 8] = [
    (
        "yes no",
        "AllowAgentForwarding ChallengeResponseAuthentication DebianBanner DisableForwarding ExposeAuthInfo \
         GSSAPIAuthentication GSSAPICleanupCredentials GSSAPIKeyExchange GSSAPIStrictAcceptorCheck \
         HostbasedAuthentication IgnoreUserKnownHosts KbdInteractiveAuthentication KerberosAuthentication \
         KerberosOrLocalPasswd KerberosTicketCleanup PasswordAuthentication PermitEmptyPasswords PermitTTY \
         PermitUserRC PrintLastLog PrintMotd PubkeyAuthentication StreamLocalBindUnlink StrictModes TCPKeepAlive \
         UseDNS UsePAM X11Forwarding X11UseLocalhost",
    ),
    ("yes no prohibit-password without-password forced-commands-only", "PermitRootLogin"),
    ("yes no shosts-only", "IgnoreRhosts"),
    ("yes no delayed", "Compression"),
    ("yes no clientspecified", "GatewayPorts"),
    ("yes no all local remote", "AllowStreamLocalForwarding AllowTcpForwarding"),
    ("yes no point-to-point ethernet", "PermitTunnel"),
    ("any inet inet6", "AddressFamily"),
];
const NUMBERS: &str = "ClientAliveCountMax MaxAuthTries MaxSessions X11DisplayOffset";
const NOT_IN_MATCH: &str = "AddressFamily Ciphers Compression HostKey HostKeyAlgorithms KexAlgorithms \
    ListenAddress LoginGraceTime MACs MaxStartups PermitUserEnvironment PidFile Port PrintLastLog PrintMotd \
    StrictModes SyslogFacility TCPKeepAlive UseDNS UsePAM";
const OTHERS: &str = "AcceptEnv AllowGroups AllowUsers AuthenticationMethods AuthorizedKeysCommand \
    AuthorizedKeysCommandUser AuthorizedKeysFile AuthorizedKeysFile2 AuthorizedPrincipalsFile Banner \
    ChrootDirectory ClientAliveInterval DenyGroups DenyUsers ForceCommand HostCertificate Include KeepAlive \
    LogLevel Match PermitListen PermitOpen RevokedKeys SetEnv Subsystem TrustedUserCAKeys";

pub fn parse(text: &str) -> Vec<Setting<'_>> {
    let (mut settings, mut is_in_match) = (Vec::new(), false);
    for (line, text) in
        (1..).zip(text.lines().map(str::trim)).filter(|(_, it)| !it.is_empty() && !it.starts_with('#'))
    {
        let (keyword, rest) = text.split_at(text.find([' ', '\t', '=']).unwrap_or(text.len()));
        let rest = rest.trim_start();
        let words =
            rest.strip_prefix('=').unwrap_or(rest).split_whitespace().take_while(|it| !it.starts_with('#'));
        let arguments: Vec<_> = words.map(|it| it.trim_matches(['"', '\''])).collect();
        if keyword.eq_ignore_ascii_case("Match") {
            is_in_match = !matches!(arguments[..], [only] if only.eq_ignore_ascii_case("all"));
        }
        settings.push(Setting { keyword, arguments, is_in_match, line });
    }
    settings
}

/// The common ones. Releases and distributions each have more.
pub fn keywords() -> impl Iterator<Item = &'static str> {
    CHOICES
        .iter()
        .map(|(_, keywords)| *keywords)
        .chain([NUMBERS, NOT_IN_MATCH, OTHERS])
        .flat_map(str::split_whitespace)
}

impl Setting<'_> {
    /// What the keyword takes, if its arguments are something else.
    pub fn wanted(&self) -> Option<String> {
        let choices = CHOICES.iter().find(|(_, keywords)| has(keywords, self.keyword));
        match (choices, &self.arguments[..]) {
            (Some((words, _)), [only]) if has(words, only) => None,
            (Some((words, _)), _) => Some(words.replace(' ', ", ")),
            (None, [only]) if only.parse::<u32>().is_ok() => None,
            (None, _) => has(NUMBERS, self.keyword).then(|| "one number".into()),
        }
    }

    pub fn is_out_of_place(&self) -> bool {
        self.is_in_match && has(NOT_IN_MATCH, self.keyword)
    }
}

fn has(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|it| it.eq_ignore_ascii_case(word))
}
