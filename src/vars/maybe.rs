//! A variable that may or may not have been defined. It is unknown, and its draft shows both values.

use std::sync::Arc;

use super::evaluate::Evaluator;
use crate::data::node::Node;
use crate::value::draft::{self, Draft};
use crate::value::{Condition, Error, Object, Value};

/// Its templates wait until it is read, as those of any variable do.
struct MaybeDefined {
    condition: Condition,
    definition: Arc<Node>,
    earlier: Option<Arc<Node>>,
}

impl Object for MaybeDefined {
    fn type_name(&self) -> &'static str {
        "a variable that may be defined"
    }
}

/// The node of a variable that is `definition` if `condition` holds, and else `earlier`.
pub fn maybe_defined(
    unknown: Error,
    condition: Condition,
    definition: Arc<Node>,
    earlier: Option<Arc<Node>>,
) -> Arc<Node> {
    let span = definition.span.clone();
    let pending = Value::Object(Arc::new(MaybeDefined { condition, definition, earlier }));
    Node::computed(Value::from(unknown.with_draft(Some(Arc::new(Draft::Data(pending))))), &span)
}

impl Evaluator {
    /// Works out the draft of a variable that may be defined. Any other value comes back as it is.
    pub(super) fn with_both_definitions(&self, value: Value) -> Value {
        let (Value::Marker(unknown), Some(Draft::Data(pending))) = (&value, Draft::of(&value)) else {
            return value;
        };
        let Some(MaybeDefined { condition, definition, earlier }) = pending.as_object() else { return value };
        let evaluate = |node| self.with_both_definitions(self.value(node, None));
        let either = draft::choice(
            condition,
            &evaluate(definition),
            &earlier.as_ref().map_or_else(draft::undefined, evaluate),
        );
        draft::attach(unknown.clone(), &either).into()
    }
}
