//! The variables of a running Ansible, which take the place of all but those of the tasks that we evaluate for it.

use std::sync::Arc;

use super::evaluate::Evaluator;
use super::layer::{Layer, Level};
use super::resolve::Definition;
use super::stack::Stack;
use super::var_store::VarStore;
use super::views::Variables;
use crate::data::merge::{HashBehaviour, merge};
use crate::data::node::Node;
use crate::diagnostic::source::SourceFile;
use crate::value::{Dict, LazyDict, Result, Value};

/// No variable can have this name. It holds the host whose entry in `hostvars` is being read.
const OTHER_HOST: &str = "#host";

/// Without a `host`, a question is about the task's own variables. With one, it is about that entry of `hostvars`.
pub trait Live: Send + Sync {
    /// The definition that wins, unexpanded.
    fn variable(&self, host: Option<&str>, name: &str) -> Result<Option<Arc<Node>>>;

    fn names(&self, host: Option<&str>) -> Result<Vec<Arc<str>>>;

    /// A level that ranks as the definition of `name` does, beside the variables of tasks and includes.
    fn level(&self, name: &str) -> Result<Level>;

    /// Those that match, or with no pattern the keys of `hostvars`.
    fn hosts(&self, pattern: Option<&str>) -> Result<Vec<Arc<str>>>;

    fn has_host(&self, name: &str) -> Result<bool>;
}

impl Evaluator {
    /// `None` outside such a run, and where a plugin has chosen to see no host's variables.
    pub(super) fn live(&self) -> Option<(&Arc<dyn Live>, Option<&str>)> {
        let live = self.var_store.live.as_ref()?;
        let host = self.stack.layers().iter().find_map(|layer| layer.vars.get(OTHER_HOST)?.as_str());
        (self.in_task || host.is_some()).then_some((live, host))
    }

    pub(super) fn resolve_live(&self, name: &str) -> Option<Definition> {
        let (live, _) = self.live()?;
        Some(match name {
            "hostvars" if self.in_task => {
                let hostvars = Hostvars { var_store: self.var_store.clone(), live: live.clone() };
                Definition::Value(Value::Dict(Dict::Lazy(Arc::new(hostvars))))
            }
            "vars" if self.in_task => Definition::Vars,
            _ => match self.live_winner(name)? {
                Some(node) => (&node).into(),
                None if name == "ansible_managed" => self.ansible_managed().unwrap_or(Definition::Absent),
                None => Definition::Absent,
            },
        })
    }

    pub(super) fn live_winner(&self, name: &str) -> Option<Option<Arc<Node>>> {
        let (live, host) = self.live()?;
        let own =
            self.stack.layers().iter().rev().find_map(|layer| Some((layer.level, layer.vars.get(name)?)));
        let winner = || -> Result<_> {
            let (level, own) = match own {
                Some((Level::Magic, own)) => return Ok(Some(own.clone())),
                Some(own) => own,
                None => return live.variable(host, name),
            };
            let Some(theirs) = live.variable(host, name)? else { return Ok(Some(own.clone())) };
            let (under, over) = if live.level(name)? > level { (own, &theirs) } else { (&theirs, own) };
            let merges = self.var_store.settings().config.hash_behaviour == HashBehaviour::Merge;
            Ok(Some(if merges { merge(under, over) } else { over.clone() }))
        };
        Some(winner().unwrap_or_else(|error| Some(Node::computed(error, &SourceFile::new("", "").whole()))))
    }

    pub(super) fn live_names(&self) -> Option<impl Iterator<Item = Arc<str>>> {
        let (live, host) = self.live()?;
        let own = self.stack.layers().iter().flat_map(|layer| layer.vars.keys().cloned());
        Some(
            live.names(host).unwrap_or_default().into_iter().chain(own).filter(|name| !name.starts_with('#')),
        )
    }
}

struct Hostvars {
    var_store: Arc<VarStore>,
    live: Arc<dyn Live>,
}

impl LazyDict for Hostvars {
    fn type_name(&self) -> &'static str {
        "HostVars"
    }

    fn keys(&self) -> Result<Arc<Vec<Value>>> {
        Ok(Arc::new(self.live.hosts(None)?.into_iter().map(Value::from).collect()))
    }

    fn get(&self, key: &Value) -> Option<Value> {
        match self.contains(key) {
            Ok(is_there) => is_there.then(|| {
                let name = Node::computed(key.clone(), &SourceFile::new("", "").whole());
                let layer = Layer::new(Level::Magic, [(OTHER_HOST.into(), name)].into_iter().collect());
                let theirs = Evaluator::new(&self.var_store, None, Stack::default().with(layer), |it| {
                    it.in_task = false
                });
                Value::Dict(Dict::Lazy(Arc::new(Variables(theirs))))
            }),
            Err(error) => Some(error.into()),
        }
    }

    fn contains(&self, key: &Value) -> Result<bool> {
        key.as_str().map_or(Ok(false), |name| self.live.has_host(name))
    }
}
