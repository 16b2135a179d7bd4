//! Reads `tasks.yml` back.

use std::sync::Arc;

use foldhash::HashMap;

use crate::data::yaml::readable;
use crate::run::steps::{Entry, Key, Keyword, Listing, PLAY, RunStep};
use crate::value::{Error, Map, Result, Value};

/// `hosts` are all that the file may name, sorted.
pub fn read(text: String, hosts: Vec<Arc<str>>) -> Result<Listing> {
    let mut reader = Reader {
        listing: Listing { hosts, entries: Vec::new() },
        sets: HashMap::default(),
        conditions: Arc::default(),
    };
    let mut documents = readable::documents(text)?;
    if let Some(conditions) = documents.last().and_then(|it| it.as_dict()?.get_str("conditions")) {
        reader.conditions = mapping(&conditions)?;
        documents.pop();
    }
    for document in documents {
        reader.document(Map::clone(&*mapping(&document)?))?;
    }
    Ok(reader.listing)
}

struct Reader {
    listing: Listing,
    sets: HashMap<String, Vec<u32>>,
    /// The long ones, by their labels.
    conditions: Arc<Map>,
}

impl Reader {
    fn document(&mut self, mut fields: Map) -> Result<()> {
        if let Some(sets) = fields.get("sets") {
            for (label, hosts) in mapping(sets)?.iter() {
                let hosts = list(hosts)?.iter().map(|it| self.host(text(it)?)).collect::<Result<_>>()?;
                self.sets.insert(text(label)?.into(), hosts);
            }
            return Ok(());
        }
        if let Some(name) = fields.shift_remove("play") {
            let settings = fields.shift_remove("settings").unwrap_or_else(|| Map::default().into());
            let play = RunStep::new(name.as_str().map(Arc::from), PLAY.into(), settings, Vec::new());
            self.add(play, self.hosts(fields.get("hosts"), &[])?)?;
        }
        self.item(&fields, &[], &[])
    }

    fn item(&mut self, fields: &Map, hosts: &[u32], given: &[Keyword]) -> Result<()> {
        let hosts = self.hosts(fields.get("hosts"), hosts)?;
        let is_own = |name: &Value| !matches!(name.as_str(), Some("name" | "hosts" | "steps"));
        let mut own = fields.iter().filter(|(name, _)| is_own(name));
        let steps = fields.get("steps");
        let action = if steps.is_none() { own.next() } else { None };
        let mut keywords = given.to_vec();
        for (name, value) in own {
            let whole = |keyword: Keyword| match keyword
                .value
                .as_str()
                .filter(|_| keyword.key == Key::When)
                .and_then(|it| self.conditions.get(it))
            {
                Some(condition) => Keyword::new(Key::When, condition.clone()),
                None => keyword,
            };
            keywords.extend(Keyword::split(Key::named(text(name)?), value).into_iter().map(whole));
        }
        match (steps, action) {
            (Some(steps), _) => {
                list(steps)?.iter().try_for_each(|it| self.item(&*mapping(it)?, &hosts, &keywords))
            }
            (_, Some((module, arguments))) => {
                let name = fields.get("name").map(text).transpose()?.map(Arc::from);
                self.add(RunStep::new(name, text(module)?.into(), arguments.clone(), keywords), hosts)
            }
            _ => Err(Error::new("a step names no module")),
        }
    }

    fn add(&mut self, step: RunStep, hosts: Vec<u32>) -> Result<()> {
        if hosts.is_empty() {
            return Err(Error::new(format!("a `{}` step has no hosts", step.module)));
        }
        self.listing.entries.push(Entry { step: Arc::new(step), hosts });
        Ok(())
    }

    fn hosts(&self, stated: Option<&Value>, given: &[u32]) -> Result<Vec<u32>> {
        let Some(stated) = stated.map(text).transpose()? else { return Ok(given.to_vec()) };
        match self.sets.get(stated) {
            Some(hosts) => Ok(hosts.clone()),
            None => stated.split(", ").map(|name| self.host(name)).collect(),
        }
    }

    fn host(&self, name: &str) -> Result<u32> {
        let found = self.listing.hosts.binary_search_by(|it| (**it).cmp(name));
        found.map(|at| at as u32).map_err(|_| Error::new(format!("index.json lacks the host `{name}`")))
    }
}

fn mapping(value: &Value) -> Result<Arc<Map>> {
    value.as_dict().ok_or_else(|| value.mismatch("a mapping"))?.entries()
}

fn list(value: &Value) -> Result<Arc<Vec<Value>>> {
    value.as_sequence().ok_or_else(|| value.mismatch("a list"))
}

fn text(value: &Value) -> Result<&str> {
    value.as_str().ok_or_else(|| value.mismatch("a string"))
}
