//! Loops: their items, their variables, and the result that sums them up.

use std::sync::Arc;

use super::{Done, TaskResult, Worker};
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::Span;
use crate::playbook::{Loop, check_variable_name};
use crate::run::doubt::{Doubt, Truth};
use crate::run::evaluate::{computed, flag};
use crate::run::plan::TaskStep;
use crate::value::{Error, Result, Value};
use crate::vars::{Layer, Level, Scope};

/// A loop with its `loop_control` expanded.
struct Control {
    variable: Arc<str>,
    index_variable: Option<Arc<str>>,
    extended: bool,
    all_items: bool,
    /// `ansible_loop_var` and `ansible_index_var`.
    names: Vars,
    span: Span,
}

impl Control {
    fn new(repeat: &Loop, scope: &Scope) -> Result<Self> {
        let name = |node: &Arc<Node>| {
            let name = scope.expand(node)?.to_text()?;
            check_variable_name(&name, &node.span).map(|()| name)
        };
        let variable = repeat.variable.as_ref().map(name).transpose()?.unwrap_or_else(|| "item".into());
        let index_variable = repeat.index_variable.as_ref().map(name).transpose()?;
        let index_name = index_variable.clone().map(|name| ("ansible_index_var", name.into()));
        let span = repeat.items.span.clone();
        Ok(Self {
            names: computed(
                [("ansible_loop_var", variable.clone().into())].into_iter().chain(index_name),
                &span,
            ),
            variable,
            index_variable,
            extended: flag(scope, repeat.extended.as_ref())?,
            all_items: repeat.extended_allitems.is_none() || flag(scope, repeat.extended_allitems.as_ref())?,
            span,
        })
    }

    fn variables(&self, item: Value, index: Value, extended: impl FnOnce() -> Value) -> Vars {
        let mut vars = Vars::with_capacity_and_hasher(4, Default::default());
        vars.insert(self.variable.clone(), Node::computed(item, &self.span));
        vars.extend(self.index_variable.clone().map(|name| (name, Node::computed(index, &self.span))));
        vars.extend(self.names.iter().map(|(name, node)| (name.clone(), node.clone())));
        vars.extend(self.extended.then(|| ("ansible_loop".into(), Node::computed(extended(), &self.span))));
        vars
    }

    fn item(&self, items: &Arc<Vec<Value>>, index: usize) -> Vars {
        let extended = || {
            let left = items.len() - index;
            let neighbours = [
                ("nextitem", items.get(index + 1)),
                ("previtem", index.checked_sub(1).and_then(|at| items.get(at))),
            ];
            let counts = [
                ("index", Value::from(index + 1)),
                ("index0", index.into()),
                ("first", (index == 0).into()),
                ("last", (left == 1).into()),
                ("length", items.len().into()),
                ("revindex", left.into()),
                ("revindex0", (left - 1).into()),
            ];
            let all = self.all_items.then(|| ("allitems", items.clone().into()));
            let neighbours = neighbours.into_iter().filter_map(|(name, item)| Some((name, item?.clone())));
            Value::dict(counts.into_iter().chain(all).chain(neighbours))
        };
        self.variables(items[index].clone(), index.into(), extended)
    }
}

fn items(step: &TaskStep, repeat: &Loop, scope: &Scope) -> Result<Arc<Vec<Value>>> {
    let items = match &repeat.lookup {
        Some(lookup) => {
            let module = step.task.action.name();
            let subdirectory = if module.contains("template") {
                "templates"
            } else if module.contains("var") {
                "vars"
            } else {
                "files"
            };
            scope.lookup(lookup, &repeat.items, subdirectory).map(Arc::new)
        }
        None => scope.expand_leniently(&repeat.items).and_then(|items| {
            let wrong = || Error::new(format!("`loop` needs a list, not '{}'", items.type_name()));
            items.defined()?.as_sequence().ok_or_else(wrong)
        }),
    };
    items.map_err(|error| error.at(&repeat.items.span))
}

/// The scope of each item, or the task's own if it has no loop. None if the loop cannot be expanded.
pub fn loop_scopes(step: &TaskStep, scope: Scope) -> Vec<Scope> {
    let Some(repeat) = &step.task.repeat else { return vec![scope] };
    let (Ok(items), Ok(control)) = (items(step, repeat, &scope), Control::new(repeat, &scope)) else {
        return Vec::new();
    };
    (0..items.len()).map(|index| scope.with(Layer::new(Level::Magic, control.item(&items, index)))).collect()
}

impl Worker<'_> {
    pub(super) fn repeat(&mut self, repeat: &Loop, scope: &Scope) -> Result<Done> {
        let done = match items(self.job.step, repeat, scope) {
            Ok(items) if items.is_empty() => Ok(self.nothing_to_do()),
            Ok(items) => match Control::new(repeat, scope) {
                Ok(control) => return self.each_item(repeat, &control, &items, scope),
                Err(error) => Err(error),
            },
            Err(error) if error.is_undefined() && self.is_skipped_without_item(scope) => {
                Ok(self.skipped(scope))
            }
            Err(error) => {
                match self.absorb(scope, error).and_then(|doubt| Ok((doubt, Control::new(repeat, scope)?))) {
                    Ok((doubt, control)) => return self.unknown_items(&control, &doubt, scope),
                    Err(error) => Err(error),
                }
            }
        };
        self.judge(scope, done)
    }

    fn nothing_to_do(&self) -> Done {
        let result = TaskResult::new([
            ("changed", false.into()),
            ("skipped", true.into()),
            ("skipped_reason", "No items in the list".into()),
            ("results", Vec::new().into()),
        ]);
        Done { result, ..Done::default() }
    }

    /// A false `when` excuses an undefined loop. An unknown one leaves doubt that the loop is reached.
    fn is_skipped_without_item(&mut self, scope: &Scope) -> bool {
        for condition in &self.job.step.keywords.when {
            match scope.condition(condition) {
                Ok(false) => return true,
                Err(error) if !error.is_unknown() => break,
                Err(error) => self.doubt.add(&Doubt::of(&error)),
                Ok(true) => {}
            }
        }
        false
    }

    /// One turn with an unknown item stands for any number of them.
    fn unknown_items(&mut self, control: &Control, doubt: &Doubt, scope: &Scope) -> Result<Done> {
        self.doubt.add(doubt);
        let vars = control.variables(doubt.marker(), doubt.marker(), || doubt.marker());
        self.item = Some((0, vars.clone()));
        let done = self.turn(&scope.with(Layer::new(Level::Magic, vars)))?;
        let mut result = TaskResult::in_doubt(&self.doubt);
        if done.ran.possible().is_none() {
            result.set("changed", false);
            result.set("skipped", true);
        }
        Ok(Done { result, ..done })
    }

    fn each_item(
        &mut self,
        repeat: &Loop,
        control: &Control,
        items: &Arc<Vec<Value>>,
        scope: &Scope,
    ) -> Result<Done> {
        self.check_turns(items.len())?;
        let (mut reached, mut all, mut results) =
            (self.doubt.clone(), Done { ignored: true, ..Done::default() }, Vec::new());
        let mut broke_off = Doubt::default();
        for index in 0..items.len() {
            let vars = control.item(items, index);
            let item_scope = self.item_scope(scope, &vars);
            (self.doubt, self.item) = (reached.clone(), Some((index, vars)));
            let mut done = self.turn(&item_scope)?;
            if let Some(label) = repeat.label.as_ref().filter(|it| it.constant().is_none())
                && let Err(error) = self.unused_value(&item_scope, label)
            {
                done = self.judge(&item_scope, Err(error))?;
            }
            let vars = self.item.take().map(|(_, vars)| vars).unwrap_or_default();
            if self.wants_result() || done.failed.possible().is_some() {
                vars.iter().for_each(|(name, node)| done.result.set(name, node.unexpanded()));
                let result = std::mem::take(&mut done.result).value();
                let register = self.job.step.task.register.clone();
                self.carried
                    .extend(register.map(|name| (name, Node::computed(result.clone(), &control.span))));
                results.push(result);
            }
            all.add(done);
            if !repeat.break_when.is_empty() {
                self.doubt = reached.clone();
                match self.conditions(&self.item_scope(scope, &vars), &repeat.break_when) {
                    Ok(Truth::Yes) => break,
                    Ok(stop) => broke_off.add(&stop.possible().unwrap_or_default()),
                    Err(error) => all.add(self.judge(scope, Err(error))?),
                }
                reached.add(&broke_off);
            }
        }
        if self.wants_result() || all.failed.possible().is_some() {
            all.result = summary(&all, if broke_off.exists() { broke_off.marker() } else { results.into() });
        }
        Ok(all)
    }

    fn item_scope(&self, scope: &Scope, item: &Vars) -> Scope {
        let vars = self.carried.iter().chain(item).map(|(name, node)| (name.clone(), node.clone()));
        scope.with(Layer::new(Level::Magic, vars.collect()))
    }
}

impl Done {
    fn add(&mut self, item: Done) {
        self.ran = self.ran.or(&item.ran);
        self.changed = self.changed.or(&item.changed);
        self.failed = self.failed.or(&item.failed);
        self.ignored &= item.ignored || item.failed.possible().is_none();
        if item.failed.is_yes() {
            self.errors.extend(item.errors);
        }
        for notice in item.notices {
            match self.notices.iter_mut().find(|it| it.name == notice.name) {
                Some(earlier) => {
                    earlier.changed = earlier.changed.or(&notice.changed);
                    earlier.paths.extend(notice.paths);
                }
                None => self.notices.push(notice),
            }
        }
    }
}

fn summary(all: &Done, results: Value) -> TaskResult {
    let message = match (&all.ran, &all.failed) {
        (Truth::No, _) => "All items skipped".into(),
        (_, Truth::Yes) => "One or more items failed".into(),
        (Truth::Maybe(doubt), _) | (_, Truth::Maybe(doubt)) => doubt.marker(),
        _ => "All items completed".into(),
    };
    let mut result = TaskResult::default();
    result.set("results", results);
    result.set("skipped", all.ran.not().value());
    if all.changed.possible().is_some() {
        result.set("changed", all.changed.value());
    }
    if all.failed.possible().is_some() {
        result.set("failed", all.failed.value());
    }
    result.set("msg", message);
    result.set("changed", all.changed.value());
    result
}
