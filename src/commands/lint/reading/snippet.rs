//! What one template or expression reads and tests, whichever of its branches run.

use std::ops::Range;
use std::sync::Arc;

use super::test::{Subject, Test, constant, path, short};
use crate::diagnostic::source::Span;
use crate::jinja::locate;
use crate::jinja::tree::{Argument, Expr, For, Op, Statement, Target, Template};

pub struct Snippet {
    pub origin: Span,
    text: Arc<str>,
    pub reads: Vec<Read>,
    /// The names that it sets, which a template that it includes may read.
    pub locals: Vec<Arc<str>>,
    /// Each with the tests that enclose it.
    pub tests: Vec<(Vec<Test>, Test)>,
    /// The truth of its value, if it is one expression.
    pub whole: Test,
    /// That a loop over its value has items.
    pub items: Test,
    /// The variables that it prints as they are, outside any branch.
    pub printed: Vec<Subject>,
    /// Its text with a word for each value, unless it has a branch or a loop.
    pub outline: Option<String>,
    /// The files that lookups name, each after the directory that a role keeps it in.
    pub files: Vec<(&'static str, Arc<str>, Range<usize>)>,
    pub regular_expressions: Vec<(Arc<str>, Range<usize>)>,
    /// Where `mandatory` asks the user for a value.
    pub demands: Vec<Range<usize>>,
    /// The filters that we do not have.
    pub unknown_filters: Vec<(Arc<str>, Range<usize>)>,
    /// Each `{% if item.key %}` that prints the key and nothing guards, after the list that the item is of.
    pub optional_keys: Vec<(Arc<str>, Range<usize>)>,
    /// How it uses the last key of each path, whatever that starts from.
    pub key_usages: Vec<(Arc<str>, Usage)>,
}

pub struct Read {
    pub name: Arc<str>,
    pub keys: Vec<Arc<str>>,
    pub range: Range<usize>,
    pub usage: Usage,
}

#[derive(Clone, PartialEq)]
pub enum Usage {
    /// By `default`, `mandatory` or `is defined`, which expect that it may be missing.
    Guarded,
    /// With the keys that are read from its items.
    List(Vec<Arc<str>>),
    Mapping,
    Number,
    Flag,
    Printed,
    Other,
}

impl Snippet {
    pub fn of(template: &Template, origin: &Span) -> Self {
        let statements = &template.top.body.statements;
        let (whole, items) = match &statements[..] {
            [Statement::Print(only, _)] => (Test::of(only), items_of(only).map_or(Test::Other, Test::Holds)),
            _ => Default::default(),
        };
        let printed = statements
            .iter()
            .filter_map(|it| if let Statement::Print(value, _) = it { Subject::of(value) } else { None })
            .collect();
        let outline = statements.iter().map(|it| match it {
            Statement::Text(text, ..) => text.as_str(),
            Statement::Print(..) => Some("x"),
            _ => None,
        });
        let outline = outline.collect();
        let (reads, locals, tests, files, regular_expressions, demands, unknown_filters) = Default::default();
        let (origin, text) = (origin.clone(), template.text.clone());
        let snippet = Self {
            origin,
            text,
            reads,
            locals,
            tests,
            whole,
            items,
            printed,
            outline,
            files,
            regular_expressions,
            demands,
            unknown_filters,
            optional_keys: Vec::new(),
            key_usages: Vec::new(),
        };
        let (enclosing, local_keys, guarded_keys, tested_keys) = Default::default();
        let mut reader = Reader { snippet, enclosing, local_keys, guarded_keys, tested_keys };
        reader.statements(statements);
        template.blocks.iter().for_each(|block| reader.statements(&block.code.scope.body.statements));
        reader.snippet
    }

    pub fn span(&self, range: &Range<usize>) -> Span {
        locate(&self.origin, &self.text, range.clone())
    }
}

struct Reader {
    snippet: Snippet,
    enclosing: Vec<Test>,
    /// Each local of which a key is read without a guard, and that key.
    local_keys: Vec<LocalKey>,
    guarded_keys: Vec<LocalKey>,
    /// Those that are read only if they are true.
    tested_keys: Vec<(LocalKey, Range<usize>)>,
}

type LocalKey = (Arc<str>, Arc<str>);

impl Reader {
    fn statements(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Print(value, _) => self.expression(value, Usage::Printed),
            Statement::Do(value) | Statement::Extends(value, _) => self.expression(value, Usage::Other),
            Statement::Set(target, value) => self.assignment(target, value),
            Statement::If(arms, _) => {
                let depth = self.enclosing.len();
                for arm in arms {
                    let test = arm.test.as_ref().map(|test| self.test(test)).unwrap_or_default();
                    self.enclosing.push(test.clone());
                    let before = self.local_keys.len();
                    self.statements(&arm.body.statements);
                    if let (Some(test), 1) = (&arm.test, arms.len())
                        && let Some((Expr { op: Op::Name(variable), .. }, keys)) = path(test)
                        && let [key] = &keys[..]
                        && let key = (variable.name.clone(), key.clone())
                        && self.local_keys[before..].contains(&key)
                    {
                        self.tested_keys.push((key, test.range.clone()));
                    }
                    self.enclosing.pop();
                    self.enclosing.push(test.negated());
                }
                self.enclosing.truncate(depth);
            }
            Statement::For(each) => self.repetition(each),
            Statement::With(assignments, scope) => {
                assignments.iter().for_each(|(target, value)| self.assignment(target, value));
                self.statements(&scope.body.statements);
            }
            Statement::Capture(scope, _, user) => {
                self.statements(&scope.body.statements);
                self.statement(user);
            }
            Statement::Include(inclusion) => self.expression(&inclusion.name, Usage::Other),
            Statement::Import(_, assignments) => {
                assignments.iter().for_each(|(target, _)| self.target(target))
            }
            Statement::Text(..) | Statement::Break | Statement::Continue | Statement::Block(..) => {}
        }
    }

    fn repetition(&mut self, each: &For) {
        self.target(&each.target);
        let (first_key, has_items) =
            (self.local_keys.len(), items_of(&each.items).map_or(Test::Other, Test::Holds));
        self.snippet.tests.push((self.enclosing.clone(), has_items.clone()));
        self.enclosing.push(has_items);
        each.filter.iter().for_each(|filter| _ = self.test(&filter.test));
        self.statements(&each.turn.body.statements);
        self.enclosing.pop();
        each.otherwise.iter().for_each(|scope| self.statements(&scope.body.statements));
        let is_item = |name: &Arc<str>| matches!(&each.target, Target::Name(it) if it.name == *name);
        let keys =
            self.local_keys[first_key..].iter().filter(|(name, _)| is_item(name)).map(|(_, key)| key.clone());
        self.expression(&each.items, Usage::List(keys.collect()));
        for (key, range) in self.tested_keys.extract_if(.., |((name, _), _)| is_item(name)) {
            if let Op::Name(list) = &each.items.op
                && each.filter.is_none()
                && !self.guarded_keys.contains(&key)
            {
                self.snippet.optional_keys.push((list.name.clone(), range));
            }
        }
    }

    fn assignment(&mut self, target: &Target, value: &Expr) {
        self.target(target);
        self.expression(value, Usage::Other);
    }

    fn target(&mut self, target: &Target) {
        match target {
            Target::Name(variable) => self.snippet.locals.push(variable.name.clone()),
            Target::Unpack(targets, _) => targets.iter().for_each(|it| self.target(it)),
            Target::Attribute(..) => {}
        }
    }

    fn test(&mut self, expr: &Expr) -> Test {
        let (test, count) = (Test::of(expr), self.snippet.tests.len());
        self.expression(expr, Usage::Other);
        // A `| bool` inside it is no test of its own.
        self.snippet.tests.truncate(if matches!(test, Test::Other) { usize::MAX } else { count });
        self.snippet.tests.push((self.enclosing.clone(), test.clone()));
        test
    }

    fn expression(&mut self, expr: &Expr, usage: Usage) {
        if let Some((Expr { op: Op::Name(variable), .. }, keys)) = path(expr) {
            let name = variable.name.clone();
            self.snippet.key_usages.extend(keys.last().map(|key| (key.clone(), usage.clone())));
            match variable.slot {
                None => self.snippet.reads.push(Read { name, keys, range: expr.range.clone(), usage }),
                Some(_) => {
                    let all =
                        if usage == Usage::Guarded { &mut self.guarded_keys } else { &mut self.local_keys };
                    all.extend(keys.into_iter().next().map(|key| (name, key)));
                }
            }
            return;
        }
        let Some((first, rest)) = expr.operands.split_first() else {
            if let Op::Macro(code) = &expr.op {
                self.snippet.locals.extend(code.parameters.iter().cloned());
                self.statements(&code.scope.body.statements);
            }
            return;
        };
        self.note_arguments(expr, first, rest);
        match &expr.op {
            Op::Choice => _ = self.test(first),
            Op::Filter(filter, _) if short(&filter.name) == "ternary" => _ = self.test(first),
            Op::Filter(filter, _) => {
                let own = usage_by(short(&filter.name));
                if own == Usage::Flag {
                    self.snippet.tests.push((self.enclosing.clone(), Test::of(expr)));
                }
                // What `default` gives is used as the variable would be.
                if own == Usage::Guarded
                    && path(first).is_some()
                    && !matches!(usage, Usage::Other | Usage::Guarded)
                {
                    self.expression(first, usage.clone());
                }
                let passes_on = usage == Usage::Guarded
                    || own == Usage::List(Vec::new()) && matches!(usage, Usage::List(_));
                self.expression(first, if passes_on { usage } else { own });
            }
            Op::Test(test, _) if matches!(short(&test.name), "defined" | "undefined") => {
                self.expression(first, Usage::Guarded)
            }
            Op::Method(name, _) if matches!(&**name, "items" | "keys" | "values" | "get") => {
                self.expression(first, Usage::Mapping)
            }
            Op::Attribute(..) | Op::Item(_) if usage == Usage::Guarded => self.expression(first, usage),
            _ => self.expression(first, Usage::Other),
        }
        rest.iter().for_each(|operand| self.expression(operand, Usage::Other));
    }

    fn note_arguments(&mut self, expr: &Expr, first: &Expr, rest: &[Expr]) {
        let text = |expr: Option<&Expr>| Some((Arc::from(constant(expr?)?.as_str()?), expr?.range.clone()));
        match (&expr.op, &first.op) {
            (Op::Filter(callee, shape) | Op::Test(callee, shape), _) => {
                let takes_pattern = matches!(
                    short(&callee.name),
                    "regex_replace" | "regex_search" | "regex_findall" | "match" | "search" | "regex"
                );
                let is_first = matches!(shape.first(), Some(Argument::Positional));
                self.snippet
                    .regular_expressions
                    .extend(text(rest.first()).filter(|_| takes_pattern && is_first));
                self.snippet.demands.extend((short(&callee.name) == "mandatory").then(|| expr.range.clone()));
                self.snippet.unknown_filters.extend(
                    (callee.function.is_none() && matches!(expr.op, Op::Filter(..)))
                        .then(|| (callee.name.clone(), expr.range.clone())),
                );
            }
            (Op::Call(shape), Op::Name(function)) if matches!(&*function.name, "lookup" | "query" | "q") => {
                let has_excuse =
                    shape.iter().any(|it| matches!(it, Argument::Keyword(name) if &**name == "errors"));
                let subdir = match text(rest.first()).as_ref().map(|(name, _)| short(name)) {
                    Some("template") => "templates",
                    Some("file") => "files",
                    _ => return,
                };
                self.snippet.files.extend(
                    text(rest.get(1)).filter(|_| !has_excuse).map(|(name, range)| (subdir, name, range)),
                );
            }
            _ => {}
        }
    }
}

/// The variable that a loop goes through, behind any filters and methods.
fn items_of(expr: &Expr) -> Option<Subject> {
    Subject::of(expr).or_else(|| {
        items_of(expr.operands.first().filter(|_| matches!(expr.op, Op::Filter(..) | Op::Method(..)))?)
    })
}

fn usage_by(filter: &str) -> Usage {
    match filter {
        "default" | "d" | "mandatory" => Usage::Guarded,
        "join" | "sort" | "unique" | "list" | "flatten" | "map" | "first" | "union" | "difference"
        | "select" => Usage::List(Vec::new()),
        "dict2items" | "dictsort" | "combine" => Usage::Mapping,
        "int" | "float" => Usage::Number,
        "bool" => Usage::Flag,
        "quote" | "string" | "lower" | "upper" | "trim" | "replace" => Usage::Printed,
        _ => Usage::Other,
    }
}
