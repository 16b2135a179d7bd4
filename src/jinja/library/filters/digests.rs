//! Base64, hashes and name-based UUIDs.

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD, STANDARD, URL_SAFE};
use sha2::Digest;
use uuid::Uuid;

use crate::jinja::library::bytes;
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot};
use crate::python::codecs::Encoding;
use crate::value::{Error, Result, Value, check_text};

pub const TABLE: Table = &[
    ("b64decode", b64decode),
    ("b64encode", b64encode),
    ("checksum", |_, value, args| args.none().and_then(|()| hash(value, "sha1"))),
    ("hash", |_, value, args| hash(value, args.bind(["hashtype"])?[0].str_or("sha1")?)),
    ("md5", |_, value, args| args.none().and_then(|()| hash(value, "md5"))),
    ("sha1", |_, value, args| args.none().and_then(|()| hash(value, "sha1"))),
    ("to_uuid", to_uuid),
];

const ANSIBLE_NAMESPACE: &str = "361e6d51-faec-444a-9079-341386da8e2e";

fn base64_options(args: Args) -> Result<(Encoding, bool)> {
    let [encoding, urlsafe] = args.bind(["encoding", "urlsafe"])?;
    Ok((Encoding::named(encoding.str_or("utf-8")?)?, urlsafe.flag_or(false)?))
}

fn b64encode(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let (encoding, urlsafe) = base64_options(args)?;
    let bytes = bytes::of(value, encoding)?;
    check_text(bytes.len() / 3 * 4)?;
    Ok(if urlsafe { URL_SAFE } else { STANDARD }.encode(bytes).into())
}

/// Python skips whatever is not base64, and stops at the first padding that completes a group.
fn b64decode(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    const LENIENT: GeneralPurpose =
        GeneralPurpose::new(&base64::alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));
    let (encoding, urlsafe) = base64_options(args)?;
    let (mut digits, mut padding) = (Vec::new(), 0);
    for byte in bytes::of(value, Encoding::Utf8)? {
        match byte {
            b'=' if digits.len() % 4 >= 2 => padding += 1,
            b'-' if urlsafe => (_, padding) = (digits.push(b'+'), 0),
            b'_' if urlsafe => (_, padding) = (digits.push(b'/'), 0),
            b'+' | b'/' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => (_, padding) = (digits.push(byte), 0),
            _ => {}
        }
        if padding > 0 && (digits.len() + padding) % 4 == 0 {
            break;
        }
    }
    let decoded = LENIENT.decode(&digits).ok().filter(|_| (digits.len() + padding) % 4 == 0);
    Ok(encoding.decode(&decoded.ok_or_else(|| Error::new("incorrect padding"))?, "surrogateescape")?.into())
}

fn hash(value: &Value, algorithm: &str) -> Result<Value> {
    fn hex_digest<D: Digest>(bytes: &[u8]) -> String {
        hex::encode(D::digest(bytes))
    }
    let digest = match algorithm.to_lowercase().replace('-', "_").as_str() {
        "md5" => hex_digest::<md5::Md5>,
        "sha1" | "sha_1" => hex_digest::<sha1::Sha1>,
        "sha224" | "sha_224" => hex_digest::<sha2::Sha224>,
        "sha256" | "sha_256" => hex_digest::<sha2::Sha256>,
        "sha384" | "sha_384" => hex_digest::<sha2::Sha384>,
        "sha512" | "sha_512" => hex_digest::<sha2::Sha512>,
        "sha512_224" => hex_digest::<sha2::Sha512_224>,
        "sha512_256" => hex_digest::<sha2::Sha512_256>,
        "sha3_224" => hex_digest::<sha3::Sha3_224>,
        "sha3_256" => hex_digest::<sha3::Sha3_256>,
        "sha3_384" => hex_digest::<sha3::Sha3_384>,
        "sha3_512" => hex_digest::<sha3::Sha3_512>,
        "blake2b" => hex_digest::<blake2::Blake2b512>,
        "blake2s" => hex_digest::<blake2::Blake2s256>,
        _ => return Err(Error::unsupported(format_args!("the hash type '{algorithm}'"))),
    };
    Ok(digest(&bytes::of(value, Encoding::Utf8)?).into())
}

fn to_uuid(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [namespace] = args.bind(["namespace"])?;
    let namespace = namespace.str_or(ANSIBLE_NAMESPACE)?;
    let namespace =
        Uuid::try_parse(namespace).map_err(|_| Error::new(format!("'{namespace}' is not a UUID")))?;
    Ok(Uuid::new_v5(&namespace, &bytes::of(value, Encoding::Utf8)?).to_string().into())
}
