//! A condition as Jinja would write it. A long part that is used twice is written once, after `where`.

use std::fmt;

use foldhash::HashMap;

use super::{Condition, Form, Node};

/// A shorter part is easier to read in each of its places.
const LONG_PART: usize = 200;

#[derive(Default)]
struct Printer {
    uses: HashMap<[u64; 2], usize>,
    /// The number of each part that has a name.
    names: HashMap<[u64; 2], usize>,
    definitions: Vec<String>,
}

impl Printer {
    fn count(&mut self, node: &Node) {
        let uses = self.uses.entry(node.digest).or_default();
        *uses += 1;
        if let (1, Form::All(parts)) = (*uses, &node.form) {
            parts.iter().for_each(|part| self.count(&part.node));
        }
    }

    /// The text, and whether it needs parentheses as an operand.
    fn part(&mut self, condition: &Condition) -> (String, bool) {
        let digest = condition.node.digest;
        if !self.names.contains_key(&digest) {
            let text = self.in_full(condition);
            if self.uses[&digest] == 1 || text.len() < LONG_PART {
                return (text, condition.is_compound());
            }
            let definition = if condition.is_negated { self.in_full(&condition.not()) } else { text };
            self.definitions.push(definition);
            self.names.insert(digest, self.definitions.len());
        }
        let not = if condition.is_negated { "not " } else { "" };
        (format!("{not}#{}", self.names[&digest]), condition.is_negated)
    }

    fn in_full(&mut self, condition: &Condition) -> String {
        match (&condition.node.form, condition.is_negated) {
            (Form::Test { text, .. }, false) => text.to_string(),
            (Form::Test { text, is_compound: false }, true) => format!("not {text}"),
            (Form::Test { text, .. }, true) => format!("not ({text})"),
            (Form::All(parts), false) if parts.is_empty() => "True".into(),
            (Form::All(parts), true) if parts.is_empty() => "False".into(),
            (Form::All(_), false) => self.joined(condition.parts().into_iter(), " and "),
            (Form::All(parts), true) if parts.iter().any(|part| part.is_negated) => {
                self.joined(condition.not().parts().iter().map(Condition::not), " or ")
            }
            (Form::All(_), true) => format!("not ({})", self.in_full(&condition.not())),
        }
    }

    fn joined(&mut self, parts: impl Iterator<Item = Condition>, operator: &str) -> String {
        let operand = |part| match self.part(&part) {
            (text, true) => format!("({text})"),
            (text, false) => text,
        };
        parts.map(operand).collect::<Vec<_>>().join(operator)
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = Printer::default();
        printer.count(&self.node);
        let text = printer.in_full(self);
        let named =
            printer.definitions.iter().zip(1..).map(|(text, number)| format!("#{number} is ({text})"));
        match &*named.collect::<Vec<_>>().join(", ") {
            "" => f.write_str(&text),
            definitions => write!(f, "{text} where {definitions}"),
        }
    }
}

impl fmt::Debug for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
