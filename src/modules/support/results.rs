//! The keys of a module's result.

use super::module::Module;

/// What comes with a module that runs a program.
pub const OUTPUT: &str = "cmd stdout stderr stdout_lines stderr_lines";

/// What Ansible adds to a result that has a `path` or a `dest`.
pub const PATH_INFO: &str = "uid gid owner group mode state size secontext";

/// What a task's keywords, a loop or a failure may add to any result.
const OF_ANY_TASK: &str = "changed failed msg rc skipped skip_reason skipped_reason false_condition unreachable \
    results item attempts retries warnings deprecations exception invocation diff censored module_stdout \
    module_stderr changed_when_result failed_when_result failed_when_suppressed_exception started finished \
    results_file timedout";

/// What Ansible may add to the result of a module that writes, and we do not compute.
pub const UNMODELLED: &[&str] = &["diff secontext warnings deprecations ansible_facts"];

pub const UNMODELLED_AFTER_FAILURE: &[&str] = &[
    "exception failed_when_suppressed_exception warnings deprecations ansible_facts diff details rc exit_status module_stdout module_stderr path \
    dest src checksum",
    OUTPUT,
    PATH_INFO,
];

/// The same for a task that fails without reaching a host.
pub const UNMODELLED_OF_ANY_FAILURE: &[&str] = &["exception warnings deprecations"];

impl Module {
    /// Whether no run of the task has `key` in its result. A dot leads into a nested result, as in `stat.exists`.
    pub fn never_gives(&self, key: &str) -> bool {
        let Some(own) = self.result_keys else { return false };
        let mut keys = own.iter().chain([&OF_ANY_TASK]).flat_map(|part| part.split(' '));
        match key.split_once('.') {
            Some((outer, _)) if self.nested_result == Some(outer) && !self.nested_keys.is_empty() => {
                !self.nested_keys.split(' ').any(|it| Some(it) == key.split('.').nth(1))
            }
            Some((outer, _)) => self.never_gives(outer),
            None => !key.starts_with("ansible_") && !keys.any(|it| it == key),
        }
    }
}
