//! How a golden tree spells a host's paths.

use std::borrow::Cow;

const OWN_NAME: &str = "«host»";

/// The path with a stand-in for the host's own name, so that it is the same for hosts that are alike.
/// A name that is spelt like the stand-in gets an underscore.
pub fn for_any_host<'a>(path: &'a str, host: &str) -> Cow<'a, str> {
    each_name(path, |name| {
        match name.strip_prefix(host).filter(|rest| rest.is_empty() || rest.starts_with('.')) {
            Some(rest) => Some([OWN_NAME, rest].concat()),
            None => is_like_own_name(name).then(|| format!("_{name}")),
        }
    })
}

pub fn for_host<'a>(path: &'a str, host: &str) -> Cow<'a, str> {
    each_name(path, |name| match name.strip_prefix(OWN_NAME) {
        Some(rest) => Some([host, rest].concat()),
        None => name.strip_prefix('_').filter(|rest| is_like_own_name(rest)).map(String::from),
    })
}

fn is_like_own_name(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(OWN_NAME)
}

/// Git would obey a `.gitignore` or a `.gitattributes`, and store no `.git`. Such a name gets an underscore.
pub fn on_disk(path: &str) -> Cow<'_, str> {
    each_name(path, |name| is_gits(name).then(|| format!("_{name}")))
}

pub fn from_disk(path: &str) -> Cow<'_, str> {
    each_name(path, |name| name.strip_prefix('_').filter(|rest| is_gits(rest)).map(String::from))
}

fn is_gits(name: &str) -> bool {
    let bare = name.trim_start_matches('_');
    [".git", ".gitignore", ".gitattributes", ".gitmodules"].iter().any(|it| bare.eq_ignore_ascii_case(it))
}

fn each_name(path: &str, change: impl Fn(&str) -> Option<String>) -> Cow<'_, str> {
    if path.split('/').all(|name| change(name).is_none()) {
        return path.into();
    }
    path.split('/')
        .map(|name| change(name).unwrap_or_else(|| name.into()))
        .collect::<Vec<_>>()
        .join("/")
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_can_be_undone() {
        for path in
            ["/srv/web/web.json", "/webs/a", "/«host»/web", "/«playbook_dir»/web/a", "/a/.git/_.gitignore"]
        {
            assert_eq!(for_host(&for_any_host(path, "web"), "web"), path);
            assert_eq!(from_disk(&on_disk(path)), path);
        }
        assert_eq!(for_any_host("/«playbook_dir»/web/web.json", "web"), "/«playbook_dir»/«host»/«host».json");
    }
}
