//! `unicode_normalize`.

use unicode_normalization::UnicodeNormalization;

use crate::jinja::library::{Args, Context, Slot};
use crate::value::{Error, Result, Value, check_text};

pub fn unicode_normalize(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let ([form], text) = (args.bind(["form"])?, input.expect_str()?);
    let normal: String = match form.str_or("NFC")? {
        "NFC" => text.nfc().collect(),
        "NFD" => text.nfd().collect(),
        "NFKC" => text.nfkc().collect(),
        "NFKD" => text.nfkd().collect(),
        other => return Err(Error::new(format!("unknown form '{other}'"))),
    };
    check_text(normal.len()).map(|()| normal.into())
}
