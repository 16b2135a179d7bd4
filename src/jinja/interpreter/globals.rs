//! The names that every template has: `range`, `dict`, `namespace`, `lookup` and the rest.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::context::{Caller, first_marker};
use crate::input::ansible_version::Behaviour;
use crate::jinja::library::{Args, Context, dates, methods};
use crate::value::{Dict, Error, List, Map, Missing, Object, Result, Value, check_depth, check_items};

const GLOBALS: [&str; 11] =
    ["range", "dict", "namespace", "cycler", "joiner", "lipsum", "lookup", "query", "q", "undef", "now"];

pub fn global(name: &str) -> Option<Value> {
    if name == "omit" {
        return Some(Value::Omit);
    }
    GLOBALS.into_iter().find(|each| *each == name).map(|name| Value::Object(Arc::new(Global(name))))
}

struct Global(&'static str);

impl Object for Global {
    fn type_name(&self) -> &'static str {
        "function"
    }

    /// Printing one nearly always means that a variable of that name was never set.
    fn text(&self) -> Result<String> {
        let name = self.0;
        let missing = Missing { path: vec![name.into()], ..Missing::default() };
        Err(Error::undefined(
            format!("`{name}` is undefined as a variable; it is one of Jinja's functions"),
            missing,
        ))
    }

    fn is_callable(&self) -> bool {
        true
    }
}

/// A method of one of the objects here, or of `loop`.
pub struct Bound(Box<dyn Fn(Args) -> Result<Value> + Send + Sync>);

impl Bound {
    pub fn value(call: impl Fn(Args) -> Result<Value> + Send + Sync + 'static) -> Value {
        Value::Object(Arc::new(Self(Box::new(call))))
    }
}

impl Object for Bound {
    fn type_name(&self) -> &'static str {
        "method"
    }

    fn is_callable(&self) -> bool {
        true
    }
}

pub fn is_lookup(callee: &Value) -> bool {
    callee.as_object::<Global>().is_some_and(|it| matches!(it.0, "lookup" | "query" | "q"))
}

/// `None` if the callee is not a global or a bound method.
pub fn call(caller: Caller, callee: &Value, args: Args) -> Option<Result<Value>> {
    let name = callee.as_object::<Global>().map(|it| it.0);
    if let Some(name @ ("lookup" | "query" | "q")) = name {
        return Some(caller.lookup(args, name != "lookup"));
    }
    // An unknown value can be stored; only its use has to wait.
    let stores = matches!(name, Some("dict" | "namespace"));
    let stores_any = caller.has(Behaviour::UnwrappedContainers);
    let checked = args.values().enumerate().filter(|(index, value)| {
        !(stores
            && *index >= args.positional.len()
            && value.defined().is_err_and(|it| it.is_unknown() || stores_any))
    });
    if let Some(marker) = first_marker(checked.map(|(_, value)| value)) {
        return Some(Ok(marker));
    }
    Some(match name {
        None => (callee.as_object::<Bound>()?.0)(args),
        Some("range") => caller.marking_function(args, |args| Range::new(&args).map(object)),
        Some("dict") => methods::entries_from(args).map(Value::from),
        Some("namespace") => methods::entries_from(args).map(|map| object(Namespace(Mutex::new(map)))),
        Some("cycler") => Cycler::new(args).map(object),
        Some("joiner") => joiner(args),
        Some("undef") => undef(args),
        Some("now") => caller.marking_function(args, |args| dates::now(&caller, args)),
        Some(other) => Err(Error::unsupported(format_args!("the function `{other}`"))),
    })
}

fn object(object: impl Object) -> Value {
    Value::Object(Arc::new(object))
}

fn undef(args: Args) -> Result<Value> {
    let [hint] = args.bind(["hint"])?;
    let hint = hint.as_ref().and_then(Value::as_str).filter(|it| !it.is_empty());
    Ok(Error::undefined(hint.unwrap_or("a mandatory variable has not been set"), Missing::default()).into())
}

fn joiner(args: Args) -> Result<Value> {
    let [separator] = args.bind(["sep"])?;
    let (separator, calls) = (separator.unwrap_or(", ".into()), AtomicUsize::new(0));
    Ok(Bound::value(move |_| {
        Ok(if calls.fetch_add(1, Ordering::Relaxed) == 0 { "".into() } else { separator.clone() })
    }))
}

struct Namespace(Mutex<Map>);

impl Object for Namespace {
    fn type_name(&self) -> &'static str {
        "Namespace"
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        self.0.lock().get(name).cloned()
    }
}

pub fn set_attribute(target: &Value, name: &Arc<str>, value: &Value) -> Result<()> {
    let namespace =
        target.as_object::<Namespace>().ok_or_else(|| target.mismatch("a namespace to assign to"))?;
    // A namespace could otherwise build a value so deep that freeing it overflows the stack.
    check_nesting(value, 0)?;
    namespace.0.lock().insert(name.clone().into(), value.clone());
    Ok(())
}

fn check_nesting(value: &Value, depth: usize) -> Result<()> {
    check_depth(depth)?;
    let within = |item: &Value| check_nesting(item, depth + 1);
    match (value, value.as_object::<Namespace>()) {
        (Value::List(List::Plain(items)) | Value::Tuple(items), _) => items.iter().try_for_each(within),
        (Value::Dict(Dict::Plain(map)), _) => map.values().try_for_each(within),
        (_, Some(namespace)) => {
            let map = namespace.0.lock().clone();
            map.values().try_for_each(within)
        }
        _ => Ok(()),
    }
}

struct Cycler {
    items: Arc<Vec<Value>>,
    position: Arc<AtomicUsize>,
}

impl Cycler {
    fn new(args: Args) -> Result<Self> {
        if args.positional.is_empty() {
            return Err(Error::new("cycler needs items"));
        }
        Ok(Self { items: Arc::new(args.positional), position: Arc::default() })
    }
}

impl Object for Cycler {
    fn type_name(&self) -> &'static str {
        "Cycler"
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        let (items, position) = (self.items.clone(), self.position.clone());
        Some(match name {
            "current" => items[position.load(Ordering::Relaxed) % items.len()].clone(),
            "next" => Bound::value(move |_| {
                Ok(items[position.fetch_add(1, Ordering::Relaxed) % items.len()].clone())
            }),
            "reset" => Bound::value(move |_| {
                position.store(0, Ordering::Relaxed);
                Ok(Value::None)
            }),
            _ => return None,
        })
    }
}

pub struct Range {
    start: i64,
    stop: i64,
    step: i64,
    length: usize,
    items: OnceLock<Arc<Vec<Value>>>,
}

impl Range {
    fn new(args: &Args) -> Result<Self> {
        let numbers = args.values().map(|it| it.as_int().ok_or_else(|| it.mismatch("an integer in range()")));
        let (start, stop, step) = match numbers.collect::<Result<Vec<_>>>()?[..] {
            _ if !args.keywords.is_empty() => return Err(Error::new("range takes no keyword arguments")),
            [stop] => (0, stop, 1),
            [start, stop] => (start, stop, 1),
            [start, stop, step] if step != 0 => (start, stop, step),
            _ => return Err(Error::new("range takes one to three integers, and a step other than zero")),
        };
        let distance = (i128::from(stop) - i128::from(start)) * i128::from(step.signum());
        let length = u128::try_from(distance).unwrap_or(0).div_ceil(step.unsigned_abs().into());
        let length = usize::try_from(length).unwrap_or(usize::MAX);
        check_items(length)?;
        Ok(Self { start, stop, step, length, items: OnceLock::new() })
    }
}

impl Object for Range {
    fn type_name(&self) -> &'static str {
        "range"
    }

    fn text(&self) -> Result<String> {
        let step = if self.step == 1 { String::new() } else { format!(", {}", self.step) };
        Ok(format!("range({}, {}{step})", self.start, self.stop))
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        [("start", self.start), ("stop", self.stop), ("step", self.step)]
            .into_iter()
            .find_map(|(each, number)| (each == name).then(|| number.into()))
    }

    fn items(&self) -> Option<Arc<Vec<Value>>> {
        let numbers = std::iter::successors(Some(self.start), |number| number.checked_add(self.step));
        Some(
            self.items.get_or_init(|| Arc::new(numbers.take(self.length).map(Value::from).collect())).clone(),
        )
    }
}

/// Jinja's own lenient undefined, which an inline `if` with no `else` gives: false, empty and printable.
pub struct Blank;

impl Blank {
    pub fn misuse(&self) -> Error {
        Error::new("an inline `if` was false and has no `else`")
    }
}

impl Object for Blank {
    fn type_name(&self) -> &'static str {
        "Undefined"
    }

    fn text(&self) -> Result<String> {
        Ok(String::new())
    }

    fn repr(&self) -> Result<String> {
        Ok("Undefined".into())
    }

    fn items(&self) -> Option<Arc<Vec<Value>>> {
        Some(Arc::default())
    }
}
