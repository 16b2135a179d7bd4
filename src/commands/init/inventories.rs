//! Finds a repository's inventories by what they hold, and the ones that each playbook fits.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::survey::{LeftOut, Survey};
use crate::data::node::Node;
use crate::diagnostic::source::SourceFile;
use crate::diagnostic::{Code, Severity};
use crate::input::ansible_cfg::Config;
use crate::input::files;
use crate::inventory::Inventory;
use crate::playbook::own_content::description;
use crate::project::settings::each::{config_home, run_from};
use crate::project::{Options, Sources};

const LARGEST_FILE: u64 = 4 << 20;
const SAMPLE_WORDS: [&str; 7] = ["sample", "example", "dist", "doc", "docs", "template", "demo"];
const LOCAL_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "::1"];

pub struct Candidate {
    pub sources: Vec<PathBuf>,
    /// The directory of its `ansible.cfg`.
    pub home: Option<PathBuf>,
    /// That file names it.
    pub is_configured: bool,
    /// Its hosts are nobody's: it is an example, or for tests.
    pub is_sample: bool,
    pub inventory: Inventory,
}

/// The inventories that have hosts. `without_hosts` gets the sources that have none here, as a cloud's.
pub fn find(
    survey: &Survey,
    options: &Options,
    left_out: &mut Vec<LeftOut>,
    without_hosts: &mut Vec<PathBuf>,
) -> Vec<Candidate> {
    let mut configured = Vec::new();
    for config in survey.files.iter().filter(|path| path.ends_with("ansible.cfg")) {
        let home = config.parent().unwrap_or(config);
        let mut options = options.clone();
        run_from(home, &mut options);
        let named = Config::load(&options.environment, options.behaviours()).map(|it| it.inventory);
        let inside = |path: &PathBuf| {
            Some(survey.root.join(files::absolute(path).strip_prefix(files::absolute(&survey.root)).ok()?))
        };
        let sources: Vec<_> = named.iter().flatten().filter_map(inside).collect();
        configured.extend((!sources.is_empty()).then(|| (sources, Some(home.to_owned()), true)));
    }
    let is_configured =
        |path: &&PathBuf| configured.iter().flat_map(|it| &it.0).any(|it| path.starts_with(it));
    let others = survey.loose_files().filter(|path| !is_configured(path) && holds_hosts(path));
    let others: Vec<_> =
        others.map(|path| (vec![path.clone()], config_home(path, &survey.root), false)).collect();

    let mut found = Vec::new();
    for (sources, home, is_configured) in configured.into_iter().chain(others) {
        let path = sources[0].clone();
        let is_sample = !is_configured && is_sample(survey, &path);
        match load(&sources, home.as_deref(), options) {
            Ok((inventory, skipped)) => {
                left_out.extend(skipped.into_iter().map(|reason| LeftOut { path: path.clone(), reason }));
                if inventory.hosts().next().is_some() {
                    found.push(Candidate { sources, home, is_configured, is_sample, inventory });
                } else if !is_sample {
                    without_hosts.extend(sources);
                }
            }
            Err(_) if is_sample => {}
            Err(reason) => {
                without_hosts.extend((!files::exists(&path)).then(|| path.clone()));
                left_out.push(LeftOut { path, reason });
            }
        }
    }
    found
}

/// With why each of its sources that cannot be read here was passed over.
pub fn load(
    sources: &[PathBuf],
    home: Option<&Path>,
    options: &Options,
) -> Result<(Inventory, Vec<String>), String> {
    let mut options = Options { inventories: sources.into(), ..options.clone() };
    home.into_iter().for_each(|home| run_from(home, &mut options));
    let Sources { inventory, loader, .. } = Sources::load(&options, false).map_err(|failure| {
        let error = failure.diagnostics.iter().find(|it| it.severity == Severity::Error);
        error.map(|it| super::one_line(it, failure.loader.as_deref())).unwrap_or_default()
    })?;
    let skipped = loader.take_warnings().into_iter().filter(|it| it.code == Code::Unsupported);
    Ok((inventory, skipped.map(|it| it.message).collect()))
}

fn is_sample(survey: &Survey, path: &Path) -> bool {
    let text = survey.within(path).to_string_lossy().to_lowercase();
    let mut words = text.split(|it: char| !it.is_alphabetic());
    survey.is_test(path) || words.any(|word| SAMPLE_WORDS.contains(&word.trim_end_matches('s')))
}

/// Nearly any text is a valid INI inventory, so a file needs some sign that it is meant as one.
fn holds_hosts(path: &Path) -> bool {
    if !path.metadata().is_ok_and(|it| it.len() <= LARGEST_FILE) {
        return false;
    }
    let ending = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
    let is_other = ["md", "rst", "j2", "html", "js", "css", "png", "jpg", "svg", "lock", "csv", "tf", "pub"];
    let Some(text) = (!is_other.contains(&ending)).then(|| std::fs::read_to_string(path).ok()).flatten()
    else {
        return false;
    };
    let is_named = path
        .iter()
        .rev()
        .take(2)
        .any(|it| ["hosts", "inventor"].iter().any(|word| it.to_string_lossy().contains(word)));
    if text.starts_with("#!") {
        return is_named && text.contains("--list") && files::mode(path).is_ok_and(|mode| mode & 0o111 != 0);
    }
    if ["yml", "yaml", "json", ""].contains(&ending)
        && (text.contains("hosts") || text.contains("plugin:"))
        && let Some(root) = description(path).filter(|root| root.as_map().is_some())
    {
        let is_plugin =
            root.get("plugin").and_then(|it| it.as_str()).is_some_and(|it| is_named || it.contains('.'));
        return is_plugin || root.get("_meta").is_some() || is_groups(&root);
    }
    if ["yml", "yaml", "json", "py", "sh", "toml"].contains(&ending) {
        return false;
    }
    let Ok(inventory) = Inventory::from_ini(&SourceFile::new(path, &*text)) else { return false };
    let is_name = |name: &str| name.chars().all(|it| it.is_ascii_alphanumeric() || "_.:-@".contains(it));
    let has_variables = ["group_vars", "host_vars"].iter().any(|dir| path.with_file_name(dir).is_dir());
    let has_groups = inventory.groups().nth(2).is_some() || text.contains("[all");
    (has_groups
        || text.contains("ansible_")
        || is_named
        || has_variables && text.contains('.') && ending == "ini")
        && (inventory.hosts().next().is_some() || is_named)
        && inventory.hosts().all(|host| is_name(inventory.host_name(host)))
}

fn is_groups(root: &Node) -> bool {
    let groups = root.as_map().unwrap_or_default().iter().map(|entry| &entry.value);
    let has_members = |group: &Node| {
        ["hosts", "children"].iter().any(|key| group.get(key).is_some_and(|it| it.as_map().is_some()))
    };
    let is_group = |group: &Node| {
        group.is_null() || ["hosts", "children", "vars"].iter().any(|key| group.get(key).is_some())
    };
    groups.clone().any(|it| has_members(it))
        && 2 * groups.clone().filter(|it| is_group(it)).count() > groups.count()
}

/// The groups and hosts that plays ask for. A template stands for any text.
pub struct Asked {
    pub terms: BTreeSet<String>,
    pub asks_for_any: bool,
}

impl Asked {
    pub fn by(patterns: &BTreeSet<String>) -> Self {
        static DEFAULTED: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"\{\{[\w\s]*\|\s*d(?:efault)?\s*\(\s*['"]([^'"]*)['"][^}]*\}\}"#)
                .expect("it is valid")
        });
        static TEMPLATE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\{[{%].*[%}]\}").expect("it is valid"));
        let mut terms = BTreeSet::new();
        for pattern in patterns {
            let pattern = TEMPLATE.replace_all(&DEFAULTED.replace_all(pattern, "$1"), "*").into_owned();
            let plain = pattern.split([',', ':', ' ']).filter(|it| !it.starts_with('!'));
            let names = plain.filter_map(|term| term.trim_start_matches('&').split('[').next());
            terms.extend(
                names
                    .filter(|it| !it.is_empty() && !it.ends_with(']') && !LOCAL_NAMES.contains(it))
                    .map(String::from),
            );
        }
        Self { asks_for_any: terms.remove("all") | terms.remove("*"), terms }
    }

    pub fn is_local(&self) -> bool {
        self.terms.is_empty() && !self.asks_for_any
    }

    fn found_in(&self, inventory: &Inventory) -> usize {
        self.terms.iter().filter(|term| inventory.select(term).is_ok_and(|hosts| !hosts.is_empty())).count()
    }
}

/// The positions of the inventories to run a playbook with: the real ones that lie nearest, or else the best sample.
pub fn fitting(playbook: &Path, asked: &Asked, all: &[Candidate], survey: &Survey) -> Vec<usize> {
    let home = config_home(playbook, &survey.root);
    let mut fits: Vec<_> =
        all.iter().enumerate().map(|(at, it)| (at, it, asked.found_in(&it.inventory))).collect();
    fits.retain(|(_, it, found)| *found > 0 || it.home == home && (asked.asks_for_any || asked.is_local()));
    // That of a role's tests is for no playbook outside the role.
    fits.retain(|(_, it, _)| {
        survey.role_around(&it.sources[0]).is_none_or(|role| playbook.starts_with(role))
    });
    let mut prefer = |rank: &dyn Fn(&Candidate, usize) -> usize| {
        let best = fits.iter().map(|(_, it, found)| rank(it, *found)).max();
        fits.retain(|(_, it, found)| Some(rank(it, *found)) == best);
    };
    let nearness =
        |it: &Candidate| playbook.iter().zip(&it.sources[0]).take_while(|(one, other)| one == other).count();
    let is_test = survey.is_test(playbook) || is_sample(survey, playbook);
    prefer(&|it, _| usize::from(it.home == home));
    prefer(&|it, _| if is_test { nearness(it) } else { usize::from(!it.is_sample) });
    prefer(&|_, found| found.min(1));
    let configured = fits.iter().find(|it| it.1.is_configured).map(|it| it.0);
    let best = fits.iter().map(|it| nearness(it.1)).max();
    fits.retain(|it| Some(it.0) == configured || Some(nearness(it.1)) == best);
    if asked.is_local() || fits.iter().all(|it| it.1.is_sample) {
        let rank = |(_, it, found): &&(usize, &Candidate, usize)| {
            let source = &it.sources[0];
            (!it.is_configured, std::cmp::Reverse(*found), survey.is_test(source), source.as_os_str().len())
        };
        return Vec::from_iter(fits.iter().min_by_key(rank).map(|it| it.0));
    }
    fits.into_iter().map(|it| it.0).collect()
}

/// An inventory with one host in each group that is asked for.
pub fn made_up(terms: &BTreeSet<String>) -> String {
    let mut text = String::from(
        "# Made-up hosts for `noderender check`, as the project has no inventory that it can read.\n",
    );
    let plain = terms.iter().filter(|it| it.chars().all(|it| it.is_alphanumeric() || "_.-".contains(it)));
    let (hosts, groups): (Vec<_>, Vec<_>) = plain.partition(|term| term.contains('.'));
    if hosts.is_empty() && groups.is_empty() {
        text += "host-1\n";
    }
    text.extend(hosts.iter().map(|host| format!("{host}\n")));
    text.extend(groups.iter().map(|group| format!("\n[{group}]\n{group}-1\n")));
    text
}
