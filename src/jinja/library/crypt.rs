//! `password_hash`, `vault` and `unvault`. Without a salt, a hash or a vault is unknown.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use super::options::{truthy, volatile};
use super::registry::Table;
use super::{Args, Context, Slot};
use crate::input::ansible_version::Behaviour;
use crate::limits;
use crate::secrets::vault;
use crate::value::{Error, Result, Value};

pub const FILTERS: Table = &[("password_hash", password_hash), ("unvault", unvault), ("vault", to_vault)];

const CRYPT_DIGITS: &[u8; 64] = b"./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const LONGEST_PASSWORD: usize = 4096;

fn password_hash(context: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [scheme, salt, _, rounds, ident] = args.bind(["hashtype", "salt", "salt_size", "rounds", "ident"])?;
    let scheme = match scheme.str_or("sha512")? {
        "md5" | "md5_crypt" => "md5_crypt",
        "sha256" | "sha256_crypt" => "sha256_crypt",
        "sha512" | "sha512_crypt" => "sha512_crypt",
        "blowfish" | "bcrypt" => "bcrypt",
        other => return Err(Error::new(format!("'{other}' is not one of md5, blowfish, sha256 and sha512"))),
    };
    let password = input.expect_str()?;
    let salt = truthy(&salt)?.ok_or_else(|| volatile("password_hash without a salt"))?.expose_text()?;
    let rounds =
        truthy(&rounds)?.map(|it| it.as_str().and_then(|it| it.parse().ok()).map_or(it.expect_int(), Ok));
    let ident = truthy(&ident)?.map(Value::expose_text).transpose()?;
    refuse_libc_salt(context)?;
    hash(password, scheme, &salt, rounds.transpose()?, ident.as_deref()).map(Value::from)
}

pub fn refuse_libc_salt(context: &dyn Context) -> Result<()> {
    if !context.has(Behaviour::SaltGoesThroughLibc) {
        return Ok(());
    }
    Err(Error::unsupported("hashing a password as ansible-core 2.21 and later do")
        .help("their hash depends on the controller's C library; store the hash itself in a variable"))
}

/// As passlib, whose default rounds are far above the C library's.
pub fn hash(
    password: &str,
    scheme: &str,
    salt: &str,
    rounds: Option<i64>,
    ident: Option<&str>,
) -> Result<String> {
    if password.contains('\0') || password.len() > LONGEST_PASSWORD {
        return Err(Error::new("the password is too long or holds a NUL"));
    }
    let lengths = match scheme {
        "md5_crypt" => 1..=8,
        "sha256_crypt" | "sha512_crypt" => 1..=16,
        "bcrypt" => 22..=22,
        _ => return Err(Error::unsupported(format_args!("the password hash '{scheme}'"))),
    };
    if !lengths.contains(&salt.len()) || !salt.bytes().all(|byte| CRYPT_DIGITS.contains(&byte)) {
        let (fewest, most) = lengths.into_inner();
        return Err(Error::new(format!("a {scheme} salt is {fewest} to {most} letters, digits, '.' or '/'")));
    }
    let password = password.as_bytes();
    match (scheme, rounds) {
        ("md5_crypt", Some(_)) => Err(Error::new("md5_crypt takes no rounds")),
        ("md5_crypt", None) => {
            Ok(String::from_utf8_lossy(&md5crypt::md5crypt(password, salt.as_bytes())).into())
        }
        ("bcrypt", _) => blowfish(password, salt, rounds.unwrap_or(12), ident.unwrap_or("2b")),
        ("sha256_crypt", _) => sha(password, '5', salt, rounds.unwrap_or(535_000)),
        _ => sha(password, '6', salt, rounds.unwrap_or(656_000)),
    }
}

fn check_work(rounds: u64) -> Result<()> {
    match rounds > limits::HASH_ROUNDS {
        true => Err(Error::limit("a password hash's work", format_args!("{} rounds", limits::HASH_ROUNDS))),
        false => Ok(()),
    }
}

fn sha(password: &[u8], id: char, salt: &str, rounds: i64) -> Result<String> {
    let params = u32::try_from(rounds).ok().and_then(|rounds| sha_crypt::Params::new(rounds).ok());
    let params = params.ok_or_else(|| Error::new("the rounds must be from 1000 to 999999999"))?;
    check_work(rounds.unsigned_abs() * (1 + password.len() as u64 / 32))?;
    let digest = match id {
        '5' => sha_crypt::sha256_crypt(password, salt.as_bytes(), params).to_vec(),
        _ => sha_crypt::sha512_crypt(password, salt.as_bytes(), params).to_vec(),
    };
    let mut text =
        if rounds == 5000 { format!("${id}${salt}$") } else { format!("${id}$rounds={rounds}${salt}$") };
    // The crate's own encoding takes only salts that it made. Each group has a byte of each third, rotated.
    let third = digest.len() / 3;
    let groups = (0..third).map(|index| {
        let mut group = vec![digest[index], digest[index + third], digest[index + 2 * third]];
        group.rotate_left(if id == '5' { index * 2 } else { index } % 3);
        group
    });
    for group in groups.chain([digest[3 * third..].iter().rev().copied().collect()]) {
        let bits = group.iter().fold(0, |bits, byte| bits << 8 | usize::from(*byte));
        text.extend((0..=group.len()).map(|digit| char::from(CRYPT_DIGITS[bits >> (6 * digit) & 63])));
    }
    Ok(text)
}

fn blowfish(password: &[u8], salt: &str, cost: i64, ident: &str) -> Result<String> {
    let version = match ident.trim_matches('$') {
        "2a" => bcrypt::Version::TwoA,
        "2b" => bcrypt::Version::TwoB,
        "2y" => bcrypt::Version::TwoY,
        _ => return Err(Error::unsupported(format_args!("the bcrypt variant '{ident}'"))),
    };
    let cost = u32::try_from(cost).ok().filter(|cost| (4..=31).contains(cost));
    let cost = cost.ok_or_else(|| Error::new("bcrypt's rounds must be from 4 to 31"))?;
    // One step of bcrypt takes about as long as this many rounds of SHA.
    check_work(128 << cost)?;
    let lenient = GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(base64::engine::DecodePaddingMode::Indifferent);
    let salt = GeneralPurpose::new(&base64::alphabet::BCRYPT, lenient).decode(salt).ok();
    let salt =
        salt.and_then(|salt| salt.try_into().ok()).ok_or_else(|| Error::new("the salt is not valid"))?;
    let parts =
        bcrypt::hash_with_salt(password, cost, salt).map_err(|error| Error::new(error.to_string()))?;
    Ok(parts.format_for_version(version))
}

fn to_vault(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [secret, salt, id, wraps, old_id] =
        args.bind(["secret", "salt", "vault_id", "wrap_object", "vaultid"])?;
    let (text, secret) = (input.expect_str()?, secret.required("secret")?.expect_str()?);
    if wraps.flag_or(false)? {
        return Err(Error::unsupported("vault with wrap_object"));
    }
    let salt = salt.given().ok_or_else(|| volatile("vault without a salt"))?.expose_text()?;
    if salt.is_empty() {
        return Err(Error::new("the salt is empty"));
    }
    let id = id.or(old_id).unwrap_or("filter_default".into());
    let label = if id.truthy()? { Some(id.expose_text()?).filter(|id| &**id != "default") } else { None };
    Ok(vault::encrypt(text.as_bytes(), secret.as_bytes(), salt.as_bytes(), label.as_deref()).into())
}

fn unvault(context: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [secret, _, _] = args.bind(["secret", "vault_id", "vaultid"])?;
    let (text, secret) = (input.expect_str()?, secret.required("secret")?.expect_str()?);
    if !vault::is_encrypted(text.as_bytes()) {
        return Ok(input.clone());
    }
    let plain = String::from_utf8(vault::decrypt(text.as_bytes(), &[vault::Password::new(secret.into())])?.0);
    let plain = plain.map_err(|_| Error::unsupported("a vault that does not hold UTF-8 text"))?;
    context.loader().secrets().add(&plain);
    Ok(plain.into())
}
