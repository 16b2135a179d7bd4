//! Sorts a repository's playbooks by the inventory that they run with.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::inventories::{self, Asked, Candidate};
use super::survey::{LeftOut, Survey};
use super::system::{self, Evidence};
use super::{Choice, fault};
use crate::input::files;
use crate::inventory::Inventory;
use crate::project::settings::each::config_home;
use crate::project::{Options, plays};
use crate::value::Result;

/// Hidden, so that Ansible passes over it in an inventory directory.
const MADE_UP_FILE: &str = ".noderender-hosts.ini";

/// One scenario of `noderender.yml`.
#[derive(Clone, Default)]
pub struct Group {
    pub name: String,
    /// Playbooks, Molecule's files or roles.
    pub members: Vec<PathBuf>,
    /// Empty where each member's `ansible.cfg` names them.
    pub inventories: Vec<PathBuf>,
    /// `None` if its members say what their hosts run, or have no host.
    pub assume: Option<Choice>,
    pub assume_for: BTreeMap<String, &'static str>,
    /// Its hosts are somebody's machines.
    pub is_real: bool,
    pub is_made_up: bool,
}

#[derive(Default)]
pub struct Grouped {
    pub groups: Vec<Group>,
    /// The path and text of each inventory that has to be written.
    pub made_up: Vec<(PathBuf, String)>,
    pub left_out: Vec<LeftOut>,
}

/// The inventories and playbooks of `given` take the place of those that would be found.
pub fn group(survey: &Survey, given: &Options) -> Result<Grouped> {
    let (mut all, mut without_hosts) = (Grouped::default(), Vec::new());
    let playbooks = match &given.playbooks[..] {
        [] => survey.playbooks(&mut all.left_out),
        named => named.to_vec(),
    };
    let trial = Options { playbooks: Vec::new(), ..given.clone() };
    let candidates = match &given.inventories[..] {
        [] => inventories::find(survey, &trial, &mut all.left_out, &mut without_hosts),
        sources => {
            let home = playbooks.first().and_then(|first| config_home(first, &survey.root));
            let (inventory, _) = inventories::load(sources, home.as_deref(), &trial).map_err(fault)?;
            vec![Candidate {
                sources: sources.into(),
                home,
                is_configured: false,
                is_sample: false,
                inventory,
            }]
        }
    };

    let (mut fitted, mut unfitted) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for playbook in playbooks {
        let (asked, home) = (Asked::by(&plays::patterns(&playbook)), config_home(&playbook, &survey.root));
        let mut fits = match given.inventories.is_empty() {
            true => inventories::fitting(&playbook, &asked, &candidates, survey),
            false => vec![0],
        };
        if fits.is_empty() {
            // It may add its own hosts, or wait for a group to get some.
            let is_beside = |it: &Candidate| !it.is_sample && it.home == home;
            fits.extend(candidates.iter().position(is_beside));
        }
        fits.iter().for_each(|&at| fitted.entry(at).or_default().push(playbook.clone()));
        if fits.is_empty() {
            unfitted.entry(home).or_default().push((playbook, asked));
        }
    }

    let evidence = Evidence::of(survey);
    let system_of = |is_anyones| match &given.assume {
        Some(choice) => Choice { value: choice.display().to_string(), reason: String::new() },
        None => evidence.choose(is_anyones),
    };
    for (at, candidate) in candidates.iter().enumerate() {
        let Some(members) = fitted.remove(&at) else {
            let reason =
                if candidate.is_sample { "another inventory was taken" } else { "no playbook fits it" };
            all.left_out.push(LeftOut { path: candidate.sources[0].clone(), reason: reason.into() });
            continue;
        };
        // Such a project makes its hosts as it runs, or is given them.
        let is_only_local =
            candidate.inventory.hosts().all(|it| Some(it) == candidate.inventory.host_id("localhost"));
        let asked = members
            .iter()
            .filter(|_| is_only_local && given.inventories.is_empty())
            .flat_map(|it| Asked::by(&plays::patterns(it)).terms);
        let lacking: BTreeSet<_> =
            asked.filter(|term| candidate.inventory.select(term).is_ok_and(|it| it.is_empty())).collect();
        let file = candidate.home.as_ref().unwrap_or(&survey.root).join(MADE_UP_FILE);
        let made_up =
            (!lacking.is_empty() && !unfitted.contains_key(&candidate.home) && all.made_up.is_empty())
                .then_some(file);
        all.made_up.extend(made_up.clone().map(|file| (file, inventories::made_up(&lacking))));
        let assume = system_of(candidate.is_sample);
        let is_implied = candidate.is_configured
            && members.iter().all(|it| config_home(it, &survey.root) == candidate.home);
        all.groups.push(Group {
            name: name_for(survey.within(&candidate.sources[0])),
            members,
            is_made_up: made_up.is_some(),
            inventories: if is_implied && made_up.is_none() {
                Vec::new()
            } else {
                candidate.sources.iter().cloned().chain(made_up).collect()
            },
            assume_for: match given.assume {
                Some(_) => BTreeMap::new(),
                None => system::exceptions(&candidate.inventory, &assume.value),
            },
            assume: Some(assume),
            is_real: !candidate.is_sample,
        });
    }
    for (home, playbooks) in unfitted {
        let own: Vec<_> = without_hosts.iter().filter(|it| config_home(it, &survey.root) == home).collect();
        let (members, asked): (Vec<_>, Vec<_>) = playbooks.into_iter().unzip();
        if asked.iter().all(Asked::is_local) && own.is_empty() {
            all.groups.push(Group { name: "localhost".into(), members, ..Group::default() });
            continue;
        }
        // Beside the real inventory, its `group_vars` apply.
        let beside = own.first().and_then(|it| if it.is_dir() { Some(it.as_path()) } else { it.parent() });
        let file = beside
            .filter(|dir| files::is_dir(dir))
            .or(home.as_deref())
            .unwrap_or(&survey.root)
            .join(MADE_UP_FILE);
        let terms: BTreeSet<_> = asked.into_iter().flat_map(|it| it.terms).collect();
        // An inventory that waits for its hosts has the groups and variables. Tasks make the other groups.
        let outline = own.first().filter(|it| it.is_file()).and_then(|&source| {
            let (inventory, _) =
                inventories::load(std::slice::from_ref(source), home.as_deref(), &trial).ok()?;
            terms
                .iter()
                .any(|it| inventory.has_group(it))
                .then(|| (source.clone(), innermost_groups(&inventory)))
        });
        let (source, groups) = outline.unzip();
        all.made_up.push((file.clone(), inventories::made_up(&groups.unwrap_or(terms))));
        let assume = Some(system_of(own.is_empty()));
        all.groups.push(Group {
            name: "made-up".into(),
            members,
            inventories: source.into_iter().chain([file]).collect(),
            assume,
            is_made_up: true,
            ..Group::default()
        });
    }
    if given.playbooks.is_empty() {
        let members = survey.molecule_scenarios(&mut all.left_out);
        all.groups.extend((!members.is_empty()).then(|| Group {
            name: "molecule".into(),
            members,
            ..Group::default()
        }));
    }
    make_names_distinct(&mut all.groups);
    Ok(all)
}

fn innermost_groups(inventory: &Inventory) -> BTreeSet<String> {
    let groups = inventory.groups().filter(|it| &***it != "ungrouped" && inventory.children(it).is_empty());
    groups.map(|it| it.to_string()).collect()
}

/// `inventories/prod/hosts.ini` gives `prod`.
fn name_for(inventory: &Path) -> String {
    let text = inventory.with_extension("").to_string_lossy().to_lowercase();
    let is_telling = |word: &&str| !["", "hosts", "inventory", "inventories", "ansible"].contains(word);
    let words: Vec<_> = text.split(|it: char| !it.is_alphanumeric()).filter(is_telling).collect();
    if words.is_empty() { "hosts".into() } else { words.join("-") }
}

pub fn make_names_distinct(groups: &mut [Group]) {
    let mut taken = BTreeSet::new();
    for group in groups {
        let numbered = (2..).map(|number| format!("{}-{number}", group.name));
        let free = std::iter::once(group.name.clone()).chain(numbered).find(|name| !taken.contains(name));
        group.name = free.unwrap_or_default();
        taken.insert(group.name.clone());
    }
}
