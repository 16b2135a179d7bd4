//! Keeps out of a recording the checksums that would let a guess at a secret be checked.

use md5::Md5;
use serde_json::Value as Json;
use sha1::Sha1;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512};

use super::withhold::withheld;
use crate::secrets::Secrets;

/// As `stat`, `find` or a command such as `sha256sum` would give them.
pub fn of(bytes: &[u8]) -> [String; 6] {
    fn by<D: Digest>(bytes: &[u8]) -> String {
        hex::encode(D::digest(bytes))
    }
    let all = [by::<Md5>, by::<Sha1>, by::<Sha224>, by::<Sha256>, by::<Sha384>, by::<Sha512>];
    all.map(|checksum| checksum(bytes))
}

/// Those of each secret, also with the newline that `echo` ends it with.
pub fn add_those_of(secrets: &Secrets) {
    for text in secrets.texts() {
        [of(text.as_bytes()), of(format!("{text}\n").as_bytes())]
            .as_flattened()
            .iter()
            .for_each(|it| secrets.add(it));
    }
}

/// For the files whose bytes we do not know, but in which a task may have put a secret.
pub fn withhold(value: &mut Json, may_hold_secret: &dyn Fn(&str) -> bool) {
    match value {
        Json::Array(items) => items.iter_mut().for_each(|item| withhold(item, may_hold_secret)),
        Json::Object(entries) => {
            let mut paths =
                ["path", "dest", "lnk_source"].into_iter().filter_map(|key| entries.get(key)?.as_str());
            let is_secret = paths.any(may_hold_secret);
            for (key, item) in entries {
                match is_secret && (key.starts_with("checksum") || key.starts_with("md5")) {
                    true => *item = withheld("secret"),
                    false => withhold(item, may_hold_secret),
                }
            }
        }
        _ => {}
    }
}
