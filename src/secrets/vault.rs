//! Ansible Vault formats 1.1 and 1.2: AES-256 in counter mode, with HMAC-SHA256.

use ctr::cipher::{KeyIvInit, StreamCipher};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::diagnostic::secrecy::Secrecy;
use crate::diagnostic::{Code, Diagnostic};
use crate::value::{Error, Result};

const MAGIC: &[u8] = b"$ANSIBLE_VAULT";
const KEY_ROUNDS: u32 = 10_000;

pub fn is_encrypted(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) && bytes.is_ascii()
}

pub struct Password {
    text: Vec<u8>,
    secrecy: std::sync::OnceLock<Secrecy>,
}

impl Password {
    pub fn new(text: Vec<u8>) -> Self {
        Self { text, secrecy: Default::default() }
    }

    /// Its key is stretched as a vault's is, so a digest makes a guess at the password no cheaper.
    fn secrecy(&self) -> Secrecy {
        *self.secrecy.get_or_init(|| {
            Secrecy::of_vault(pbkdf2::pbkdf2_hmac_array::<Sha256, 32>(
                &self.text,
                b"noderender digest",
                KEY_ROUNDS,
            ))
        })
    }
}

/// Tries each password. The label of a 1.2 vault is only a hint, so it is not read.
pub fn decrypt(vault: &[u8], passwords: &[Password]) -> Result<(Vec<u8>, Secrecy)> {
    let [salt, digest, mut contents] = open_envelope(vault)?;
    if passwords.is_empty() {
        return Err(failure("no vault password was given").help("name its file with --vault-password-file"));
    }
    for password in passwords {
        let (mut cipher, mac) = derive_keys(&password.text, &salt);
        if mac.chain_update(&contents).verify_slice(&digest).is_err() {
            continue;
        }
        cipher.apply_keystream(&mut contents);
        let padding =
            contents.last().map(|&length| usize::from(length)).filter(|length| (1..=16).contains(length));
        contents.truncate(padding.and_then(|it| contents.len().checked_sub(it)).ok_or_else(damaged)?);
        return Ok((contents, password.secrecy()));
    }
    Err(failure("no vault password given fits it"))
}

/// A label other than `default` makes it format 1.2.
pub fn encrypt(plain: &[u8], password: &[u8], salt: &[u8], label: Option<&str>) -> String {
    let padding = 16 - plain.len() % 16;
    let mut contents = [plain, &vec![padding as u8; padding]].concat();
    let (mut cipher, mac) = derive_keys(password, salt);
    cipher.apply_keystream(&mut contents);
    let digest = mac.chain_update(&contents).finalize().into_bytes();
    let body = hex::encode([salt, &digest, &contents].map(hex::encode).join("\n"));
    let mut text = match label.filter(|label| !["", "default"].contains(label)) {
        Some(label) => format!("$ANSIBLE_VAULT;1.2;AES256;{label}\n"),
        None => "$ANSIBLE_VAULT;1.1;AES256\n".into(),
    };
    body.as_bytes().chunks(80).for_each(|line| text.extend([&*String::from_utf8_lossy(line), "\n"]));
    text
}

fn derive_keys(password: &[u8], salt: &[u8]) -> (ctr::Ctr128BE<aes::Aes256>, Hmac<Sha256>) {
    let mut keys = [0; 80];
    pbkdf2::pbkdf2_hmac::<Sha256>(password, salt, KEY_ROUNDS, &mut keys);
    let cipher = ctr::Ctr128BE::new_from_slices(&keys[..32], &keys[64..]).expect("the lengths are AES-256's");
    (cipher, Hmac::new_from_slice(&keys[32..64]).expect("HMAC takes a key of any length"))
}

/// The salt, the digest and the ciphertext.
fn open_envelope(vault: &[u8]) -> Result<[Vec<u8>; 3]> {
    let text = str::from_utf8(vault).ok().filter(|_| is_encrypted(vault));
    let mut lines = text.ok_or_else(|| failure("it does not start with $ANSIBLE_VAULT"))?.lines();
    match lines.next().unwrap_or_default().split(';').nth(2).map(str::trim) {
        Some("AES256") => {}
        Some(cipher) => return Err(failure(&format!("the cipher {cipher} is unknown"))),
        None => return Err(damaged()),
    }
    let body = hex::decode(lines.map(str::trim).collect::<String>()).map_err(|_| damaged())?;
    let parts: Result<Vec<_>, _> = body.splitn(3, |&byte| byte == b'\n').map(hex::decode).collect();
    parts.ok().and_then(|parts| parts.try_into().ok()).ok_or_else(damaged)
}

fn damaged() -> Error {
    failure("its text is damaged")
}

fn failure(reason: &str) -> Error {
    Diagnostic::error(Code::Vault, format!("cannot decrypt the vault: {reason}")).into()
}
