//! Tells a `rescue` that recovers from one that only cleans up and fails again.

use super::frame::Frame;
use super::includes::included_file;
use super::locate;
use crate::modules::{ModuleKind, module_named};
use crate::playbook::{Catalog, Item, Task};
use std::path::Path;

/// Includes are followed this deep.
const INCLUDE_DEPTH: usize = 4;

pub struct RescueReader<'a> {
    pub frame: &'a Frame,
    pub catalog: &'a Catalog,
    pub playbook_dir: &'a Path,
}

impl RescueReader<'_> {
    /// Whether every host that runs `items` fails.
    pub fn always_fails(&self, items: &[Item]) -> bool {
        self.any_fails(items, INCLUDE_DEPTH)
    }

    fn any_fails(&self, items: &[Item], depth: usize) -> bool {
        items.iter().any(|item| {
            let keywords = match item {
                Item::Task(task) => &task.keywords,
                Item::Block(block) => &block.keywords,
            };
            let fails = || match item {
                Item::Task(task) => {
                    task.loop_spec.is_none() && task.failed_when.is_empty() && self.task_fails(task, depth)
                }
                Item::Block(block) => {
                    let is_uncaught = block.rescue.is_empty() || self.any_fails(&block.rescue, depth);
                    (is_uncaught && self.any_fails(&block.body, depth))
                        || self.any_fails(&block.always, depth)
                }
            };
            keywords.when.is_empty() && keywords.ignore_errors.is_none() && fails()
        })
    }

    fn task_fails(&self, task: &Task, depth: usize) -> bool {
        let included = || {
            let name = included_file(task).ok()?.constant()?.as_str()?;
            let is_import = task.action.name() == "import_tasks";
            let path = locate::task_file(name, self.frame, is_import, self.playbook_dir).ok()?;
            self.catalog.items(&path, self.frame.handlers).ok()
        };
        match module_named(task.action.name()).kind {
            ModuleKind::Fail => true,
            ModuleKind::Assert => {
                task.action.named.get("that").is_some_and(|it| it.constant() == Some(&false.into()))
            }
            ModuleKind::IncludeTasks | ModuleKind::Import
                if depth > 0 && task.action.named.get("apply").is_none() =>
            {
                included().is_some_and(|items| self.any_fails(&items, depth - 1))
            }
            _ => false,
        }
    }
}
