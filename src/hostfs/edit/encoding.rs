//! The text encodings that a task can name, under Python's names.

use crate::value::{Error, Result};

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

/// Bytes that are not UTF-8 pass through an edit as characters from the end of the last private plane.
const STRAY_BYTES: u32 = 0x10_ff00;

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

    pub fn encode(self, text: &str) -> Result<Vec<u8>> {
        let unfit = || Error::new("the text holds a character that the encoding lacks");
        let mut bytes = Vec::with_capacity(text.len());
        match self {
            Self::Utf8 | Self::Utf8WithMark => {
                if self == Self::Utf8WithMark {
                    bytes.extend("\u{feff}".as_bytes());
                }
                for each in text.chars() {
                    match u32::from(each).checked_sub(STRAY_BYTES + 0x80) {
                        Some(stray) => bytes.push(0x80 + stray as u8),
                        None => bytes.extend(each.encode_utf8(&mut [0; 4]).as_bytes()),
                    }
                }
            }
            Self::Below(end) if text.chars().any(|each| u32::from(each) >= end) => return Err(unfit()),
            Self::Below(_) => bytes.extend(text.chars().map(|each| each as u8)),
            Self::Wide { unit, big_endian, marked } => {
                let text = [if marked { "\u{feff}" } else { "" }, text].concat();
                let units: Vec<u32> = match unit {
                    2 => text.encode_utf16().map(u32::from).collect(),
                    _ => text.chars().map(u32::from).collect(),
                };
                for each in units {
                    let (big, little) = (each.to_be_bytes(), each.to_le_bytes());
                    bytes.extend(if big_endian { &big[4 - unit..] } else { &little[..unit] });
                }
            }
            Self::Table(table) => match table.encode(without_controls(text)?) {
                (_, _, true) => return Err(unfit()),
                (encoded, ..) => bytes = encoded.into(),
            },
        }
        Ok(bytes)
    }

    pub fn decode(self, bytes: &[u8]) -> Result<String> {
        let unfit = || Error::unsupported("a file that is not in the encoding that the task names");
        let by_table = |(text, failed): (std::borrow::Cow<str>, bool)| (!failed).then(|| text.into_owned());
        match self {
            Self::Utf8 => {
                let stray = |&byte: &u8| char::from_u32(STRAY_BYTES + u32::from(byte));
                let chunks = bytes.utf8_chunks();
                Ok(chunks
                    .flat_map(|it| it.valid().chars().chain(it.invalid().iter().filter_map(stray)))
                    .collect())
            }
            Self::Utf8WithMark => {
                Self::Utf8.decode(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
            }
            Self::Below(end) if bytes.iter().any(|&byte| u32::from(byte) >= end) => Err(unfit()),
            Self::Below(_) => Ok(bytes.iter().copied().map(char::from).collect()),
            Self::Wide { unit: 2, big_endian, marked } => {
                let is_big = big_endian || (marked && bytes.starts_with(&[0xfe, 0xff]));
                let table = if is_big { encoding_rs::UTF_16BE } else { encoding_rs::UTF_16LE };
                let decoded = if marked {
                    table.decode_with_bom_removal(bytes)
                } else {
                    table.decode_without_bom_handling(bytes)
                };
                by_table(decoded).ok_or_else(unfit)
            }
            Self::Wide { .. } => Err(Error::unsupported("editing a UTF-32 file")),
            Self::Table(table) => {
                let text = by_table(table.decode_without_bom_handling(bytes)).ok_or_else(unfit)?;
                without_controls(&text).map(Into::into)
            }
        }
    }
}

/// The web's tables and Python's disagree about these characters.
fn without_controls(text: &str) -> Result<&str> {
    if text.contains(|each| ('\u{80}'..='\u{9f}').contains(&each)) {
        return Err(Error::unsupported("a C1 control character in a code page"));
    }
    Ok(text)
}
