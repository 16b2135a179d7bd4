//! Where values first get a secret mark: in a vault, under a credential's name, or as a URL's password.

use std::sync::Arc;

use super::node::{Kind, Node};
use crate::diagnostic::source::Span;
use crate::secrets::signs;

/// For what is written at `span`. Its elements have been through here already.
pub fn written(kind: Kind, span: &Span) -> Kind {
    match kind {
        Kind::Final(value) if let Some(secrecy) = span.file().secrecy() => {
            Kind::Final(value.concealed(secrecy))
        }
        Kind::Final(value) => Kind::Final(signs::with_url_passwords(value)),
        Kind::Map(mut entries) => {
            for entry in &mut entries {
                if let Some(secrecy) = entry.key_span.file().secrecy() {
                    // A key may be a token.
                    entry.key = entry.key.concealed(secrecy);
                } else if entry.key.as_str().is_some_and(signs::is_credential) {
                    entry.value = credential(&entry.value);
                }
            }
            Kind::Map(entries)
        }
        other => other,
    }
}

/// A template under a credential's name is marked when it is evaluated.
fn credential(node: &Arc<Node>) -> Arc<Node> {
    match &node.kind {
        Kind::Final(value) => match signs::credential(value) {
            Some(marked) => Node::computed(marked, &node.span),
            None => node.clone(),
        },
        Kind::List(items)
            if items.iter().any(|item| item.constant().is_some_and(|it| signs::credential(it).is_some())) =>
        {
            Node::new(Kind::List(items.iter().map(credential).collect()), node.span.clone())
        }
        _ => node.clone(),
    }
}
