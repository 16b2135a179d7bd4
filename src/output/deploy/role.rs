//! The Ansible role that `deploy.yml` uses, by path within it.

macro_rules! role_files {
    ($($path:literal),* $(,)?) => { [$(($path, include_str!(concat!("role", $path)))),*] };
}

/// All that it takes to do tasks on a host's files, with no record.
pub const FOR_TASKS: &[(&str, &str)] = &role_files![
    "/module_utils/noderender/__init__.py",
    "/module_utils/noderender/attributes.py",
    "/module_utils/noderender/common.py",
    "/module_utils/noderender/compare.py",
    "/module_utils/noderender/disk.py",
    "/module_utils/noderender/edits.py",
    "/module_utils/noderender/files.py",
    "/module_utils/noderender/ini.py",
    "/module_utils/noderender/labels.py",
    "/module_utils/noderender/lines.py",
    "/module_utils/noderender/shelf.py",
    "/module_utils/noderender/steps.py",
    "/module_utils/noderender/tasks.py",
    "/module_utils/noderender/users.py",
];

pub const FOR_DEPLOYS: &[(&str, &str)] = &role_files![
    "/action_plugins/noderender_deploy.py",
    "/library/noderender_deploy.py",
    "/module_utils/noderender/deploy.py",
    "/module_utils/noderender/record.py",
    "/module_utils/noderender/rollout.py",
    "/module_utils/noderender/tree.py",
    "/module_utils/noderender/undo.py",
];

pub const BESIDE: &[(&str, &str)] = &[
    ("/.gitattributes", "* linguist-generated\n"),
    (
        "/action_plugins/__pycache__",
        "A file of this name keeps Python from writing its cache into the output.\n",
    ),
];
