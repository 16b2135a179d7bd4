//! Golden trees, which are made to be committed: small, and safe from git's rules.
//!
//! A file that hosts share is stored once, with the first of them, and the manifest points the others there. The trees
//! of one `each` lie side by side and share in the same way. Links are only in the manifest, and nothing is
//! stored that only a deploy needs.

mod manifest;
mod names;
mod pack;
mod unpack;

pub use pack::write;
pub use unpack::is_at;

use super::review::Review;
use super::snapshot::Snapshot;
use crate::hostfs::store::Content;
use crate::value::Result;

/// Git takes a file for a binary if this much of its start holds a zero.
const SNIFFED_BYTES: usize = 8000;

impl Snapshot {
    /// A tree without hosts, against which everything is new.
    pub fn empty() -> Self {
        Self { has_manifest: true, redacted: true, review: Some(Review::default()), ..Self::default() }
    }

    /// Most playbooks of a large project concern a few of its hosts.
    pub fn leave_out_idle_hosts(&mut self) {
        let Some(review) = &mut self.review else { return };
        let busy: foldhash::HashSet<_> =
            review.run.positions().into_iter().filter(|it| !it.1.is_empty()).map(|it| it.0.clone()).collect();
        review.hosts.retain(|name, host| {
            let has_files = self.hosts.get(name).is_some_and(|it| !it.paths.is_empty());
            has_files
                || busy.contains(name)
                || !host.drafts.is_empty()
                || host.former_tasks.as_ref().is_some_and(|it| !it.is_empty())
        });
        review.run = review.run.among(&Vec::from_iter(review.hosts.keys().cloned()));
        self.hosts.retain(|name, host| !host.paths.is_empty() || review.hosts.contains_key(name));
    }

    /// Puts a line with its digest in the place of each binary.
    pub fn digest_binaries(&mut self) -> Result<()> {
        let items = self.hosts.values_mut().flat_map(|host| host.paths.values_mut());
        for content in items.filter_map(|item| item.content.as_mut()) {
            let bytes = content.bytes()?;
            let is_binary = bytes[..bytes.len().min(SNIFFED_BYTES)].contains(&0);
            drop(bytes);
            if is_binary {
                let line = format!(
                    "«binary of {} bytes, sha256:{}»\n",
                    content.len(),
                    hex::encode(content.sha256()?)
                );
                *content = Content::new(line.into_bytes());
            }
        }
        Ok(())
    }
}
