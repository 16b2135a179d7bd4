//! Runs playbooks and their plays: the choice of hosts, batches and the order of sections.

use std::path::Path;
use std::sync::Arc;

use super::doubt::{Doubt, Truth};
use super::evaluate::{boolean, integer, listed, magic, texts};
use super::handlers::Handlers;
use super::hosts::{InPlay, Member};
use super::plan::{Frame, Step, locate};
use super::variables::{PlayVariables, Slot};
use super::{Flow, Runner};
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::ansible_cfg::Gathering;
use crate::input::files;
use crate::inventory::HostId;
use crate::playbook::{Item, Keywords, Play, PlaybookEntry, Task, invalid};
use crate::value::{Error, Result, Value};
use crate::vars::{Layer, Level};

/// The state of the play that is running. Each batch starts from a copy.
#[derive(Clone, Default)]
pub struct PlayState {
    pub variables: PlayVariables,
    pub handlers: Handlers,
    pub roster: Roster,
    /// Hosts do not wait for each other in Ansible.
    pub unordered: bool,
}

/// The hosts of a play, for `ansible_play_hosts` and its like.
#[derive(Clone, Default)]
pub struct Roster {
    pub all: Arc<Vec<Member>>,
    all_names: Value,
    pub batch: Arc<[Member]>,
    /// Whether a host has failed or ended, or may have.
    thinned: bool,
    stale: bool,
}

impl Roster {
    pub fn mark_changed(&mut self) {
        (self.thinned, self.stale) = (true, true);
    }

    /// `add_host` puts a host on the lists, though the play does not run on it.
    pub fn extend(&mut self, hosts: &[HostId]) {
        let mut known: std::collections::HashSet<_> = self.all.iter().map(|it| it.host).collect();
        let added = hosts.iter().filter(|&&host| known.insert(host));
        Arc::make_mut(&mut self.all).extend(added.map(|&host| Member { host, doubt: Doubt::default() }));
        (self.all_names, self.stale) = (Value::None, true);
    }
}

impl Runner<'_> {
    /// `imported` holds the variables, conditions and tags of the `import_playbook` entries above.
    pub(super) fn run_playbook(&mut self, path: &Path, imported: &Keywords, above: &Frame) -> Flow {
        let dir = path.parent().unwrap_or(Path::new(""));
        for entry in self.catalog.playbook(path)? {
            match entry {
                PlaybookEntry::Play(play) => self.run_play(&play, dir, imported)?,
                PlaybookEntry::Import(import) => {
                    let mut keywords = imported.pass_to(&import.keywords);
                    Arc::make_mut(&mut keywords.vars).extend(Vars::clone(&imported.vars));
                    self.play = PlayState::default();
                    self.play.variables.add(Layer::new(Level::PlayVars, Vars::clone(&keywords.vars)));
                    let name = self.expand_statically(&import.path, &Frame::default())?.to_text()?;
                    let file = locate::playbook(&name, dir, &self.var_store.settings().config);
                    let mut frame = above.clone();
                    frame.enter(&file, dir, &import.path.span)?;
                    self.spend(&import.path.span)?;
                    self.run_playbook(&file, &keywords, &frame).map_err(|stop| stop.at(&import.path.span))?;
                }
            }
        }
        Ok(())
    }

    /// Starts the state of a play that has these variables.
    pub(super) fn open_play(&mut self, vars: Vars, name: Value, span: &Span) {
        self.play = PlayState::default();
        self.play.variables = PlayVariables::new(self.var_store.settings().config.hash_behaviour, span);
        let variables = &mut self.play.variables;

        variables.add(Layer::new(Level::PlayVars, vars));
        let request = self.request;
        let fixed = [
            ("ansible_play_name", name),
            (
                "ansible_inventory_sources",
                Value::tuple(
                    request
                        .inventories
                        .iter()
                        .map(|it| files::absolute(it).to_string_lossy().as_ref().into()),
                ),
            ),
            ("ansible_run_tags", Value::tuple(request.tags.only.iter().cloned().map(Value::from))),
            ("ansible_skip_tags", Value::tuple(request.tags.skip.iter().cloned().map(Value::from))),
        ];
        let limit =
            request.limit.as_deref().filter(|_| self.limit_is_visible).map(|it| ("ansible_limit", it.into()));
        variables.add(magic(fixed.into_iter().chain(limit), span));
        variables.set(Slot::Groups, self.memberships.groups.clone());
    }

    fn run_play(&mut self, play: &Play, dir: &Path, imported: &Keywords) -> Flow {
        self.enter_playbook_dir(dir)?;
        let mut vars = Vars::clone(&play.keywords.vars);
        vars.extend(Vars::clone(&imported.vars));
        self.open_play(vars, Value::None, &play.span);
        self.load_shared_vars_files(play)?;
        self.answer_prompts(&play.prompts)?;
        let sections = self.plan_play(play, imported)?;
        let pattern = match self.expand_statically(&play.hosts, &Frame::default()) {
            Err(error) if error.is_unknown() => {
                self.ledger.unplaced(
                    &"(hosts not known)".into(),
                    "(the files of this play)",
                    &play.span,
                    &Doubt::of(&error),
                );
                return Ok(());
            }
            pattern => texts(&pattern?)?.join(","),
        };
        let name = play
            .keywords
            .name
            .as_ref()
            .map(|it| self.expand_statically(it, &Frame::default()).unwrap_or_else(Value::from));
        self.play
            .variables
            .add(magic([("ansible_play_name", name.unwrap_or_else(|| pattern.as_str().into()))], &play.span));
        let all = self.choose_hosts(&pattern, &play.hosts.span)?;
        let ordered = self.in_order(play, all.clone())?;
        let sizes = self.batch_sizes(play, ordered.len())?;
        self.play.roster = Roster { all: Arc::new(all), ..Roster::default() };
        self.play.roster.all_names = self.names(self.play.roster.all.iter(), false);
        self.play.variables.stack();
        let mut planned = self.play.clone();
        let mut rest = &ordered[..];
        self.play_ended = Truth::No;
        for size in sizes {
            let Some(doubt) = self.play_ended.not().possible() else { break };
            let (batch, later) = rest.split_at(size);
            rest = later;
            batch.iter().for_each(|it| self.hosts[it.host].play.may_have_ended.add(&doubt));
            self.play = planned.clone();
            self.run_batch(play, batch, &sections)?;
            planned.roster = std::mem::take(&mut self.play.roster);
        }
        ordered.iter().for_each(|it| self.hosts[it.host].play = InPlay::default());
        Ok(())
    }

    /// Handlers run after each section.
    fn plan_play(&mut self, play: &Play, imported: &Keywords) -> Result<[Vec<Step>; 3]> {
        let own = Keywords::default().pass_to(&play.keywords);
        let behaviour = self.var_store.settings().config.hash_behaviour;
        let conditions =
            Keywords { when: imported.when.clone(), tags: imported.tags.clone(), ..Keywords::default() };
        let (file, dir) = (play.span.file().path(), self.playbook_dir.clone());
        let frame = Arc::new(Frame::new(conditions.pass_to(&own), behaviour).in_file(file, &dir, &play.span));
        let public = !self.var_store.settings().config.private_role_vars;
        let roles =
            play.roles.iter().map(|entry| self.use_role(entry, None, &own.collections, &mut Vec::new()));
        let roles = roles.collect::<Result<Vec<_>>>()?;
        roles.iter().for_each(|role| self.play.variables.add_role(role, public));
        self.play.unordered = self.is_unordered(play)?;

        let mut sections: [Vec<Step>; 3] = Default::default();
        if self.gathers_facts(play)? {
            let mut task = Task::implied("gather_facts", Vec::new(), &play.span);
            task.keywords.run_once = Some(Node::computed(false, &play.span));
            task.keywords
                .tags
                .extend(frame.keywords.tags.is_empty().then(|| Node::computed("always", &play.span)));
            self.plan_items(&[Item::Task(Arc::new(task))], &frame, &mut sections[0])?;
        }
        self.plan_handlers(
            &play.handlers,
            Frame::new(own, behaviour).in_file(file, &dir, &play.span),
            false,
        )?;
        let mut of_roles = Vec::new();
        roles.iter().try_for_each(|role| self.plan_role(role, &frame, &mut of_roles))?;
        self.plan_items(&play.pre_tasks, &frame, &mut sections[0])?;
        sections[1] = of_roles;
        self.plan_items(&play.tasks, &frame, &mut sections[1])?;
        self.plan_items(&play.post_tasks, &frame, &mut sections[2])?;
        Ok(sections)
    }

    fn option(&mut self, node: Option<&Arc<Node>>) -> Result<Option<Value>> {
        let value = node.map(|node| self.expand_statically(node, &Frame::default())).transpose()?;
        Ok(value.filter(|value| !matches!(value, Value::None | Value::Omit)))
    }

    fn gathers_facts(&mut self, play: &Play) -> Result<bool> {
        match self.option(play.gather_facts.as_ref())? {
            Some(value) => boolean(&value).map_err(|error| error.at(&play.span)),
            None => Ok(self.var_store.settings().config.gathering != Gathering::Explicit),
        }
    }

    fn is_unordered(&mut self, play: &Play) -> Result<bool> {
        let Some(name) = self.option(play.strategy.as_ref())? else { return Ok(false) };
        match crate::playbook::short_name(&name.to_text()?).trim_start_matches("mitogen_") {
            "linear" | "debug" => Ok(false),
            "free" | "host_pinned" => Ok(true),
            other => Err(Error::unsupported(format_args!("the strategy `{other}`")).at(&play.span)),
        }
    }

    fn in_order(&mut self, play: &Play, mut members: Vec<Member>) -> Result<Vec<Member>> {
        let Some(order) = self.option(play.order.as_ref())? else { return Ok(members) };
        let order = order.to_text()?;
        match &*order {
            "inventory" | "reverse_inventory" => {}
            "sorted" | "reverse_sorted" => members.sort_by_key(|it| self.hosts[it.host].name.clone()),
            "shuffle" => self.diagnostics.push(
                Diagnostic::warning(Code::ShuffledHosts, "`order: shuffle` is evaluated in inventory order")
                    .at(&play.span),
            ),
            _ => return Err(invalid(format!("`{order}` is not a valid `order`"), &play.span)),
        }
        if order.starts_with("reverse") {
            members.reverse();
        }
        Ok(members)
    }

    fn batch_sizes(&mut self, play: &Play, hosts: usize) -> Result<Vec<usize>> {
        let size = |value: &Value| -> Result<usize> {
            let count = match value.as_str().and_then(|text| text.strip_suffix('%')) {
                Some(percent) => match (integer(&percent.into())? as f64 / 100.0 * hosts as f64) as i64 {
                    0 => 1,
                    count => count,
                },
                None => integer(value)?,
            };
            Ok(usize::try_from(count).ok().filter(|&count| count > 0).unwrap_or(hosts))
        };
        let serial = listed(&self.option(play.serial.as_ref())?.unwrap_or_default());
        let given =
            serial.iter().map(size).collect::<Result<Vec<_>>>().map_err(|error| error.at(&play.span))?;
        let repeated = std::iter::repeat(given.last().copied().unwrap_or(hosts));
        let (mut sizes, mut left) = (Vec::new(), hosts);
        for size in given.into_iter().chain(repeated) {
            if left == 0 {
                break;
            }
            sizes.push(size.min(left));
            left -= size.min(left);
        }
        Ok(sizes)
    }

    fn run_batch(&mut self, play: &Play, batch: &[Member], sections: &[Vec<Step>]) -> Flow {
        let members = self.open_batch(batch)?;
        self.load_own_vars_files(play, &members)?;
        for steps in sections {
            self.run_steps(steps, &members)?;
            self.flush_handlers(&members)?;
        }
        // Ansible gives up on the whole playbook once a batch has no host left.
        if !members.is_empty() && members.iter().all(|it| self.hosts[it.host].failure.is_some()) {
            return Err(super::Stop::Reported);
        }
        Ok(())
    }

    /// The members of `batch` that are to be evaluated.
    pub(super) fn open_batch(&mut self, batch: &[Member]) -> Result<Vec<Member>> {
        if self.play.roster.all.is_empty() {
            self.play.roster.all = Arc::new(batch.to_vec());
        }
        (self.play.roster.batch, self.play.roster.stale) = (batch.into(), true);
        self.play.roster.thinned |= batch.iter().any(|it| self.hosts[it.host].failure.is_some());
        let limit = self.limited_hosts()?;
        let wanted = |it: &&Member| self.hosts[it.host].failure.is_none() && limit.contains(it.host);
        Ok(batch.iter().filter(wanted).cloned().collect())
    }

    fn choose_hosts(&mut self, pattern: &str, span: &Span) -> Result<Vec<Member>> {
        let mut members = self.possible_hosts(pattern, span).map_err(|error| error.at(span))?;
        if self.limit_is_visible {
            let limit = self.limited_hosts()?;
            members.retain(|it| limit.contains(it.host));
        }
        Ok(members)
    }

    /// Brings `ansible_play_hosts` and its like up to date.
    pub(super) fn refresh_roster(&mut self, span: &Span) {
        if !std::mem::take(&mut self.play.roster.stale) {
            return;
        }
        if self.play.roster.all_names.is_none() {
            self.play.roster.all_names = self.names(self.play.roster.all.iter(), false);
        }
        let Roster { all, all_names, batch, thinned, .. } = &self.play.roster;
        let remaining = if *thinned { self.names(all.iter(), true) } else { all_names.clone() };
        let batch = self.names(batch.iter(), true);
        let lists = [
            ("ansible_play_hosts_all", all_names.clone()),
            ("ansible_play_hosts", remaining),
            ("ansible_play_batch", batch.clone()),
            ("play_hosts", batch),
        ];
        self.play.variables.set(Slot::Hosts, Some(magic(lists, span)));
    }

    fn names<'a>(&self, members: impl Iterator<Item = &'a Member>, only_remaining: bool) -> Value {
        let mut names = Vec::new();
        for member in members {
            let host = &self.hosts[member.host];
            let doubt = if only_remaining {
                member.doubt.and(&host.play.may_have_ended)
            } else {
                member.doubt.clone()
            };
            if doubt.exists() {
                return doubt.marker();
            }
            if !(only_remaining && (host.play.ended || host.dropped)) {
                names.push(Value::from(host.name.clone()));
            }
        }
        names.into()
    }
}
