//! Python's codecs: the text encodings that a task or a template can name.

use crate::value::{Error, Result, check_text};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Utf8,
    Utf8WithMark,
    /// The characters below this number, a byte each.
    Below(u32),
    /// UTF-16 or UTF-32.
    Wide {
        unit: usize,
        big_endian: bool,
        marked: bool,
    },
    Table(&'static encoding_rs::Encoding),
}

const MARK: &str = "\u{feff}";

impl Encoding {
    pub fn named(name: &str) -> Result<Self> {
        let plain: String = name.to_lowercase().chars().filter(char::is_ascii_alphanumeric).collect();
        let wide = |unit, order: &str| match order {
            "" | "le" | "be" => {
                Some(Self::Wide { unit, big_endian: order == "be", marked: order.is_empty() })
            }
            _ => None,
        };
        let table = |label: String| encoding_rs::Encoding::for_label(label.as_bytes()).map(Self::Table);
        let after = |prefix| plain.strip_prefix(prefix);
        let found = match plain.as_str() {
            "utf8" | "u8" | "utf" => Some(Self::Utf8),
            "utf8sig" => Some(Self::Utf8WithMark),
            "ascii" | "usascii" => Some(Self::Below(0x80)),
            "latin1" | "latin" | "l1" | "iso88591" => Some(Self::Below(0x100)),
            "latin2" | "koi8r" | "cp866" => table(plain.replace("koi8r", "koi8-r")),
            "latin9" => table("iso-8859-15".into()),
            // The web's tables of these names are Windows code pages.
            "iso88599" | "iso885911" => None,
            _ => None
                .or_else(|| wide(2, after("utf16")?))
                .or_else(|| wide(4, after("utf32")?))
                .or_else(|| table(format!("iso-8859-{}", after("iso8859")?)))
                .or_else(|| table(format!("windows-125{}", after("cp125").or(after("windows125"))?))),
        };
        found.ok_or_else(|| Error::unsupported(format_args!("the encoding `{name}`")))
    }

    /// `errors` is Python's name for what to do with a character that does not fit.
    pub fn encode(self, text: &str, errors: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(text.len());
        match self {
            Self::Utf8 => bytes.extend(text.as_bytes()),
            Self::Utf8WithMark => bytes.extend([MARK, text].concat().as_bytes()),
            Self::Below(end) => {
                for each in text.chars() {
                    bytes.extend(if u32::from(each) < end {
                        Some(each as u8)
                    } else {
                        substitute(errors, b'?')?
                    });
                }
            }
            Self::Wide { unit, big_endian, marked } => {
                let text = [if marked { MARK } else { "" }, text].concat();
                let units: Vec<u32> = match unit {
                    2 => text.encode_utf16().map(u32::from).collect(),
                    _ => text.chars().map(u32::from).collect(),
                };
                for each in units {
                    let (big, little) = (each.to_be_bytes(), each.to_le_bytes());
                    bytes.extend(if big_endian { &big[4 - unit..] } else { &little[..unit] });
                }
            }
            Self::Table(table) => {
                for each in without_controls(text)?.split_inclusive(|_| true) {
                    match table.encode(each) {
                        (_, _, true) => bytes.extend(substitute(errors, b'?')?),
                        (encoded, ..) => bytes.extend(&*encoded),
                    }
                }
            }
        }
        check_text(bytes.len())?;
        Ok(bytes)
    }

    pub fn decode(self, bytes: &[u8], errors: &str) -> Result<String> {
        let mend = |each: Option<char>| match each {
            None => substitute(errors, char::REPLACEMENT_CHARACTER).transpose(),
            Some(each) => Some(Ok(each)),
        };
        match self {
            Self::Utf8 => {
                let mut text = String::new();
                for chunk in bytes.utf8_chunks() {
                    text.push_str(chunk.valid());
                    text.extend(chunk.invalid().first().and_then(|_| mend(None)).transpose()?);
                }
                Ok(text)
            }
            Self::Utf8WithMark => {
                Self::Utf8.decode(bytes.strip_prefix(MARK.as_bytes()).unwrap_or(bytes), errors)
            }
            Self::Below(end) => bytes
                .iter()
                .filter_map(|&byte| mend((u32::from(byte) < end).then_some(byte.into())))
                .collect(),
            Self::Wide { unit, marked: true, .. } => {
                let [little, big] =
                    [false, true].map(|big_endian| Self::Wide { unit, big_endian, marked: false });
                match bytes.strip_prefix(&*big.encode(MARK, errors)?) {
                    Some(rest) => big.decode(rest, errors),
                    None => little
                        .decode(bytes.strip_prefix(&*little.encode(MARK, errors)?).unwrap_or(bytes), errors),
                }
            }
            Self::Wide { unit, big_endian, .. } => {
                let append = |number: u32, byte: &u8| number << 8 | u32::from(*byte);
                let units = bytes.chunks_exact(unit).map(|it| match big_endian {
                    true => it.iter().fold(0, append),
                    false => it.iter().rfold(0, append),
                });
                let characters: Vec<_> = match unit {
                    2 => char::decode_utf16(units.map(|it| it as u16)).map(Result::ok).collect(),
                    _ => units.map(char::from_u32).collect(),
                };
                let cut_short = (!bytes.len().is_multiple_of(unit)).then_some(None);
                characters.into_iter().chain(cut_short).filter_map(mend).collect()
            }
            Self::Table(table) => {
                let (text, _) = table.decode_without_bom_handling(bytes);
                let mapped = |each| Some(each).filter(|&it| it != char::REPLACEMENT_CHARACTER);
                without_controls(&text)?.chars().map(mapped).filter_map(mend).collect()
            }
        }
    }
}

fn substitute<T>(errors: &str, replacement: T) -> Result<Option<T>> {
    match errors {
        "ignore" => Ok(None),
        "replace" => Ok(Some(replacement)),
        "strict" => Err(Error::new("the text does not fit the encoding")),
        "surrogateescape" => Err(Error::unsupported("binary data as text")),
        _ => Err(Error::unsupported(format_args!("the error handler '{errors}'"))),
    }
}

/// The web's tables and Python's disagree about these characters.
fn without_controls(text: &str) -> Result<&str> {
    if text.contains(|each| ('\u{80}'..='\u{9f}').contains(&each)) {
        return Err(Error::unsupported("a C1 control character in a code page"));
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The bytes are those of Python's `"é€".encode(name)`.
    #[test]
    fn each_codec_reads_what_it_writes() {
        let samples: [(&str, &[u8]); 6] = [
            ("cp1252", b"\xe9\x80"),
            ("ISO-8859-15", b"\xe9\xa4"),
            ("utf-8-sig", b"\xef\xbb\xbf\xc3\xa9\xe2\x82\xac"),
            ("utf_16", b"\xff\xfe\xe9\x00\xac\x20"),
            ("utf-16-be", b"\x00\xe9\x20\xac"),
            ("utf-32", b"\xff\xfe\0\0\xe9\0\0\0\xac\x20\0\0"),
        ];
        for (name, bytes) in samples {
            let encoding = Encoding::named(name).unwrap();
            assert_eq!(encoding.encode("é€", "strict").unwrap(), bytes, "{name}");
            assert_eq!(encoding.decode(bytes, "strict").unwrap(), "é€", "{name}");
        }
        assert_eq!(Encoding::named("koi8-r").unwrap().encode("é!", "replace").unwrap(), b"?!");
    }
}
