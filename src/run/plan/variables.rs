//! The variables that all tasks of a play see.

use std::sync::Arc;

use indexmap::IndexSet;

use super::frame::Frame;
use super::role_use::RoleUse;
use crate::data::merge::HashBehaviour;
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::Span;
use crate::run::convert::{magic, with_scope_help};
use crate::value::{Result, Value};
use crate::vars::{Layer, Level, Scope, Stack, VarStore};

/// Magic variables that change while a play runs.
#[derive(Clone, Copy)]
pub enum MagicSlot {
    Hosts,
    Groups,
}

#[derive(Clone, Default)]
pub struct PlayVariables {
    behaviour: HashBehaviour,
    span: Option<Span>,
    fixed: Vec<Arc<Layer>>,
    slots: [Option<Arc<Layer>>; 2],
    roles: Vec<Arc<RoleUse>>,
    public_roles: Vec<Arc<RoleUse>>,
    /// Built from the roles when they are next needed, like `stack`.
    role_layers: Option<Vec<Arc<Layer>>>,
    public_layers: Option<[Arc<Layer>; 2]>,
    stack: Option<Stack>,
}

impl PlayVariables {
    pub fn new(behaviour: HashBehaviour, span: &Span) -> Self {
        Self { behaviour, span: Some(span.clone()), ..Self::default() }
    }

    pub fn add(&mut self, layer: Arc<Layer>) {
        self.fixed.push(layer);
        self.stack = None;
    }

    pub fn set(&mut self, slot: MagicSlot, layer: Option<Arc<Layer>>) {
        self.slots[slot as usize] = layer;
        self.stack = None;
    }

    /// The whole play sees the defaults and variables of a public role.
    pub fn add_role(&mut self, role: &Arc<RoleUse>, public: bool) {
        self.roles.push(role.clone());
        if public {
            self.public_roles.push(role.clone());
            self.public_layers = None;
        }
        (self.role_layers, self.stack) = (None, None);
    }

    /// Expands what Ansible expands while it loads a play, when there is no host yet.
    pub fn expand_statically(
        &mut self,
        var_store: &Arc<VarStore>,
        node: &Arc<Node>,
        frame: &Frame,
    ) -> Result<Value> {
        if let Some(value) = node.constant() {
            return Ok(value.clone());
        }
        let scope = Scope::without_host(var_store, &frame.stack(self.stack()));
        scope.expand(node).map_err(|error| {
            let undefined = error.is_undefined();
            let error = with_scope_help(&scope, error);
            if undefined {
                error.help("this is expanded before any host is chosen, so a host's variables are not seen")
            } else {
                error
            }
        })
    }

    pub fn stack(&mut self) -> &Stack {
        let Self { behaviour, span, fixed, slots, roles, public_roles, role_layers, public_layers, stack } =
            self;
        stack.get_or_insert_with(|| {
            let public = public_layers.get_or_insert_with(|| exposed(public_roles, *behaviour));
            let names =
                role_layers.get_or_insert_with(|| span.iter().map(|span| names(roles, span)).collect());
            let layers = fixed.iter().chain(&*public).chain(&*names).chain(slots.iter().flatten());
            layers.fold(Stack::default(), |stack, layer| stack.with(layer.clone()))
        })
    }
}

fn exposed(roles: &[Arc<RoleUse>], behaviour: HashBehaviour) -> [Arc<Layer>; 2] {
    let (mut defaults, mut vars) = (Vars::default(), Vars::default());
    for role in roles {
        behaviour.combine(&mut defaults, &role.defaults);
        behaviour.combine(&mut vars, &role.exports);
    }
    [Layer::new(Level::RoleDefaults, defaults), Layer::new(Level::RoleVars, vars)]
}

fn names(roles: &[Arc<RoleUse>], span: &Span) -> Arc<Layer> {
    fn collect_dependencies(role: &RoleUse, names: &mut IndexSet<Arc<str>>) {
        for dependency in &role.dependencies {
            collect_dependencies(dependency, names);
            names.insert(dependency.qualified_name());
        }
    }
    let direct = || roles.iter().map(|role| role.qualified_name());
    let mut dependencies = IndexSet::new();
    roles.iter().for_each(|role| collect_dependencies(role, &mut dependencies));
    let all: IndexSet<_> = dependencies.iter().cloned().chain(direct()).collect();
    let listed = Value::list(direct());
    magic(
        [
            ("role_names", listed.clone()),
            ("ansible_play_role_names", listed),
            ("ansible_dependent_role_names", Value::list(dependencies)),
            ("ansible_role_names", Value::list(all)),
        ],
        span,
    )
}
