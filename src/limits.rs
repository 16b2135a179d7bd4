//! Bounds on runaway input. Each is far above real use, and listed in the book.

/// Nesting of a value, in YAML, JSON or built by a template.
pub const VALUE_DEPTH: usize = 200;
/// Bytes in one string or rendered file.
pub const TEXT_BYTES: usize = 64 << 20;
/// Items in one list or dict.
pub const ITEMS: usize = 2_000_000;
/// Values at every depth of what one template gives.
pub const RESULT_VALUES: usize = 10_000_000;
/// Values and stretches of text that one template prints.
pub const PRINTED_PIECES: usize = 4_000_000;
/// Bits in one integer.
pub const INTEGER_BITS: u64 = 16_384;
/// The stack of every thread that evaluates input.
pub const STACK_BYTES: usize = 64 << 20;
/// Files that `lint` searches for a use of a variable that seems misspelt.
pub const LINTED_FILES: usize = 100_000;
/// Bytes in one regular expression.
pub const REGEX_BYTES: usize = 256 << 10;
/// Backtracking steps in one search with a regular expression.
pub const REGEX_BACKTRACKS: usize = 10_000_000;
/// Values that the aliases of one YAML document stand for.
pub const ALIASED_VALUES: usize = 5_000_000;
/// Hosts in an inventory.
pub const HOSTS: usize = 200_000;
/// Hosts and their variables that all the host ranges of an inventory stand for.
pub const RANGE_ENTRIES: usize = 5_000_000;
/// Generations of child groups.
pub const GROUP_DEPTH: usize = 100;
/// Directories inside one another in an inventory or in `group_vars`; a symlink can make a loop.
pub const DIRECTORY_DEPTH: usize = 32;
/// Digits after the point in one formatted number.
pub const PRECISION: i64 = 10_000;
/// Variables, lookups and templates that evaluate one another.
pub const EVALUATION_DEPTH: usize = 400;
/// Macro calls, includes, blocks and operators that are running inside one another.
pub const TEMPLATE_DEPTH: usize = 5_000;
/// Processor time for one template, with all that it evaluates.
pub const EVALUATION_SECONDS: u64 = 4;
/// How long a plugin, or the start of Python, may keep us waiting.
pub const PLUGIN_SECONDS: u64 = 30;
/// Memory that one template may add.
pub const EVALUATION_BYTES: usize = 512 << 20;
/// Operators in one tag, and `elif` branches in one template.
pub const TAG_OPERATORS: usize = 2_000;
/// Bytes in one `json_query` expression.
pub const QUERY_BYTES: usize = 10_000;
/// Parts of an expression that one `json_query` evaluates.
pub const QUERY_STEPS: usize = 20_000_000;
/// Rounds of one password hash. A long password counts for more.
pub const HASH_ROUNDS: u64 = 5_000_000;
/// Bytes in a path on a host.
pub const PATH_BYTES: usize = 2048;
/// Bytes in one name of a path, or in a host's name.
pub const NAME_BYTES: usize = 255;
/// Names in a path on a host.
pub const PATH_DEPTH: usize = 100;
/// Symbolic links followed for one path.
pub const LINK_HOPS: usize = 40;
/// Files and directories that one task copies.
pub const COPIED_PATHS: usize = 100_000;
/// Includes, imports and included roles inside one another.
pub const INCLUDE_DEPTH: usize = 150;
/// Tasks, roles and includes that a run loads, besides those allowed for each host.
pub const PLANNED_TASKS: usize = 200_000;
/// What each host adds to that, since hosts may each include something else.
pub const PLANNED_TASKS_PER_HOST: usize = 1_000;
/// Tasks and loop items that one host takes.
pub const TURNS: usize = 500_000;
/// Attempts at a task whose `until` does not hold.
pub const RETRIES: i64 = 1_000;
