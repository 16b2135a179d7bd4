//! Which tasks `--tags` and `--skip-tags` select.

use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Tags {
    pub only: Vec<Arc<str>>,
    pub skip: Vec<Arc<str>>,
}

impl Tags {
    /// Each entry may be a comma list.
    pub fn new<'a>(only: impl Iterator<Item = &'a String>, skip: impl Iterator<Item = &'a String>) -> Self {
        fn split<'a>(lists: impl Iterator<Item = &'a String>) -> Vec<Arc<str>> {
            let tags = lists.flat_map(|list| list.split(',')).map(|tag| Arc::from(tag.trim()));
            tags.collect::<indexmap::IndexSet<_>>().into_iter().collect()
        }
        let only = split(only);
        Self { only: if only.is_empty() { vec!["all".into()] } else { only }, skip: split(skip) }
    }

    /// Whether tasks that a plain run has may be left out.
    pub fn narrows(&self) -> bool {
        !(has(&self.only, "all") && self.skip.is_empty())
    }

    pub fn selects(&self, tags: &[Arc<str>]) -> bool {
        let tagged = tags.iter().any(|tag| &**tag != "untagged");
        let named_in = |list: &[Arc<str>]| {
            tags.iter().any(|tag| list.contains(tag)) || (tags.is_empty() && has(list, "untagged"))
        };
        let sweeping = has(&self.only, "all") || (tagged && has(&self.only, "tagged"));
        let wanted = has(tags, "always") || named_in(&self.only) || (sweeping && !has(tags, "never"));
        let skipped = if has(&self.skip, "all") {
            !has(tags, "always") || has(&self.skip, "always")
        } else {
            named_in(&self.skip) || (tagged && has(&self.skip, "tagged"))
        };
        wanted && !skipped
    }
}

fn has(list: &[Arc<str>], tag: &str) -> bool {
    list.iter().any(|each| &**each == tag)
}
