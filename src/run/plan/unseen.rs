//! What takes the place of a role that is not installed, or of tasks that a known fault keeps from loading.

use std::sync::Arc;

use crate::data::node::Node;
use crate::diagnostic::source::Span;
use crate::playbook::Task;
use crate::playbook::missing::AbsentRole;
use crate::run::uncertainty::Uncertainty;
use crate::value::Input;

/// A step that we cannot see into.
pub struct Unseen {
    /// It is listed, and not run.
    pub task: Arc<Task>,
    /// What stands in the place of a path among the undecided files.
    pub files: String,
    pub uncertainty: Uncertainty,
}

impl Unseen {
    /// `given` is what the playbook passes to the role.
    pub fn absent(role: &AbsentRole, given: Option<Arc<Node>>, span: &Span) -> Self {
        let texts = [("name", Some(&role.name)), ("version", role.source.version.as_ref())];
        let texts = texts.into_iter().filter_map(|(key, text)| Some((key, Node::computed(&**text?, span))));
        // As written, since the role may never read them.
        let given = given.map(|node| ("vars", Node::computed(node.unexpanded(), span)));
        Self {
            task: stand_in("absent_role", texts.chain(given).collect(), span),
            files: format!("(the files of {})", role.name),
            uncertainty: Uncertainty::about(vec![Input::Volatile {
                what: format!("the absent role {}", role.name).into(),
            }]),
        }
    }

    pub fn faulty(uncertainty: Uncertainty, span: &Span) -> Self {
        let needs = uncertainty.inputs().iter().map(Input::to_string).collect::<Vec<_>>().join(", ");
        let task = stand_in("not_loaded", vec![("needs", Node::computed(&*needs, span))], span);
        Self { task, files: "(the files of tasks that cannot be loaded)".into(), uncertainty }
    }
}

/// The tasks that it stands for may have any tags.
fn stand_in(module: &str, arguments: Vec<(&str, Arc<Node>)>, span: &Span) -> Arc<Task> {
    let mut task = Task::implied(module, arguments, span);
    task.keywords.tags = vec![Node::computed("always", span)];
    Arc::new(task)
}
