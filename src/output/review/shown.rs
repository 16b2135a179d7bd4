//! A run as it may be stored and shown: without secrets, and the same in every clone.

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::Checkout;
use crate::run::steps::{Entry, Keyword, Listing, RunStep};
use crate::secrets::Secrets;
use crate::value::{Map, Result, Value};

/// YAML finds no longer key on one line.
const LONGEST_KEY: usize = 200;

pub fn shown(listing: &Listing, checkout: &Checkout, secrets: &Secrets) -> Result<Listing> {
    let (shown, local) = (Shown { secrets, in_urls: Secrets::default(), checkout }, checkout.on_localhost());
    let on_localhost = Shown { secrets, in_urls: Secrets::default(), checkout: &local };
    let of_entry = |keywords: &mut HashMap<u64, Keyword>, entry: &Entry| {
        let is_local = entry.step.keyword("delegate_to").and_then(Value::as_str) == Some("localhost")
            || entry.hosts.iter().all(|&it| &*listing.hosts[it as usize] == "localhost");
        let step = match is_local {
            true => on_localhost.step(&entry.step, &mut HashMap::default())?,
            false => shown.step(&entry.step, keywords)?,
        };
        let step = if step.digest == entry.step.digest { entry.step.clone() } else { Arc::new(step) };
        Ok(Entry { step, hosts: entry.hosts.clone() })
    };
    let entries = listing.entries.par_iter().map_init(HashMap::default, of_entry).collect::<Result<_>>()?;
    Ok(Listing { hosts: listing.hosts.clone(), entries })
}

struct Shown<'a> {
    secrets: &'a Secrets,
    /// It knows no secret, and so finds only the passwords in URLs. The others have marks.
    in_urls: Secrets,
    checkout: &'a Checkout,
}

impl Shown<'_> {
    /// `known` has the keywords that are done, since most steps repeat them.
    fn step(&self, step: &RunStep, known: &mut HashMap<u64, Keyword>) -> Result<RunStep> {
        let mut keyword = |own: &Keyword| {
            if let Some(shown) = known.get(&own.digest) {
                return Ok(shown.clone());
            }
            let shown = Keyword::new(own.key.clone(), self.plain(&self.secrets.comparable(&own.value)?)?);
            Ok(known.entry(own.digest).or_insert(shown).clone())
        };
        let keywords = step.keywords.iter().map(&mut keyword).collect::<Result<_>>()?;
        Ok(step.with(self.plain(&self.secrets.comparable(&step.arguments)?)?, keywords))
    }

    /// Only what YAML gives back as it was.
    fn plain(&self, value: &Value) -> Result<Value> {
        let key = |key: &Value| {
            let text = self.text(key.to_text()?.expose());
            let rest = text.get(text.floor_char_boundary(LONGEST_KEY)..).filter(|it| !it.is_empty());
            Ok::<_, crate::value::Error>(match rest {
                Some(rest) => {
                    format!("{}...{:08x}", &text[..text.len() - rest.len()], crc32fast::hash(rest.as_bytes()))
                }
                None => text,
            })
        };
        Ok(match (value.plain(), value.as_dict(), value.as_sequence()) {
            (Value::None | Value::Bool(_) | Value::Int(_) | Value::Float(_), ..) => value.plain().clone(),
            (_, Some(dict), _) => {
                let entry = |(name, item)| Ok((Value::from(key(name)?), self.plain(item)?));
                dict.entries()?.iter().map(entry).collect::<Result<Map>>()?.into()
            }
            (_, _, Some(items)) => items.iter().map(|it| self.plain(it)).collect::<Result<Vec<_>>>()?.into(),
            _ => {
                value.to_text().map_or_else(|_| value.type_name().into(), |it| self.text(it.expose())).into()
            }
        })
    }

    fn text(&self, text: &str) -> String {
        self.in_urls.hide(&self.checkout.hide(text)).into_owned()
    }
}
