//! Mode, ownership and the other properties that every writing module can set.

use std::sync::Arc;

use super::args::Args;
use super::mode::Mode;
use crate::hostfs::tree::{ATTRIBUTE_NAMES, Attributes, Entry, Kind};
use crate::value::{Result, Text};

/// What one task asks for.
#[derive(Clone, Default)]
pub struct RequestedAttributes {
    mode: Option<Mode>,
    others: Vec<(&'static str, Text)>,
}

impl RequestedAttributes {
    pub fn from_args(args: &Args) -> Result<Self> {
        Self::with_mode_from(args, "mode")
    }

    pub fn with_mode_from(args: &Args, name: &str) -> Result<Self> {
        Ok(Self { mode: args.value(name)?.map(Mode::parse).transpose()?, ..Self::without_mode(args)? })
    }

    pub fn without_mode(args: &Args) -> Result<Self> {
        let mut others = Vec::new();
        for name in ATTRIBUTE_NAMES.into_iter().filter(|name| *name != "mode") {
            others.extend(args.text(name)?.filter(|text| !text.is_empty()).map(|text| (name, text)));
        }
        Ok(Self { mode: None, others })
    }

    pub fn with_mode(self, mode: Mode) -> Self {
        Self { mode: Some(mode), ..self }
    }

    /// The same for a file that has the mode `bits` beforehand.
    pub fn starting_from(self, bits: u32) -> Result<Self> {
        let bits = self.mode.as_ref().map_or(Ok(bits), |mode| mode.apply(bits, false))?;
        Ok(self.with_mode(Mode::Bits(bits)))
    }

    pub fn is_empty(&self) -> bool {
        self.mode.is_none() && self.others.is_empty()
    }

    /// Whether the attribute comes out the same, whatever it was before.
    pub fn settles(&self, name: &str) -> bool {
        name == "mode" && matches!(self.mode, Some(Mode::Bits(_)))
            || self.others.iter().any(|it| it.0 == name)
    }

    /// Whether that changes the path; `None` if only the host could tell.
    pub fn apply(&self, entry: &mut Entry, is_dir: bool) -> Result<Option<bool>> {
        let mut changed = Some(false);
        if let Some(mode) = self.mode.as_ref().filter(|_| entry.kind != Kind::Link) {
            let bits = mode.apply(entry.mode, is_dir)?;
            changed = entry.mode_known.then_some(bits != entry.mode);
            entry.mode = bits;
            entry.mode_known |= matches!(mode, Mode::Bits(_));
            let exact = Mode::Bits(bits);
            record_mode(&mut entry.attributes, if entry.mode_known { &exact } else { mode }, is_dir)?;
        }
        for (name, value) in &self.others {
            let earlier = entry.attributes.insert((*name).into(), value.clone());
            changed = either_changed(changed, earlier.map(|earlier| earlier != *value));
        }
        Ok(changed)
    }

    /// As the arguments of a deploy's step.
    pub fn stated(&self) -> Vec<(&'static str, Arc<str>)> {
        let mode = self.mode.as_ref().map(|mode| match mode {
            Mode::Bits(bits) => ("mode", format!("{bits:04o}").into()),
            Mode::Symbolic(clauses) => ("mode", clauses.clone()),
        });
        mode.into_iter()
            .chain(self.others.iter().map(|(name, text)| (*name, text.clone().expose_shared())))
            .collect()
    }

    /// Adds them to what a deploy gives everything in a directory.
    pub fn add_to(&self, attributes: &mut Attributes<Text>) -> Result<()> {
        attributes.extend(self.others.iter().map(|(name, value)| ((*name).into(), value.clone())));
        self.mode.as_ref().map_or(Ok(()), |mode| record_mode(attributes, mode, false))
    }
}

/// Whether either of two things changed, where `None` is unknown.
pub fn either_changed(first: Option<bool>, second: Option<bool>) -> Option<bool> {
    match (first, second) {
        (Some(true), _) | (_, Some(true)) => Some(true),
        _ => first.and(second),
    }
}

/// Clauses for a mode that only the host knows add up.
fn record_mode(attributes: &mut Attributes<Text>, mode: &Mode, is_dir: bool) -> Result<()> {
    let earlier = attributes.get("mode").map(|text| Mode::parse(&text.clone().into())).transpose()?;
    let text = match (earlier, mode) {
        (Some(Mode::Symbolic(earlier)), Mode::Symbolic(clauses)) if earlier != *clauses => {
            format!("{earlier},{clauses}")
        }
        (Some(Mode::Bits(earlier)), _) => format!("{:04o}", mode.apply(earlier, is_dir)?),
        (_, Mode::Bits(bits)) => format!("{bits:04o}"),
        (_, Mode::Symbolic(clauses)) => clauses.to_string(),
    };
    attributes.insert("mode".into(), text.into());
    Ok(())
}
