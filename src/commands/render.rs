//! From a run to an output directory.

use std::collections::BTreeSet;
use std::path::Path;

use crate::diagnostic::{Code, Diagnostic};
use crate::input::files;
use crate::output::review::{Checkout, Review, Unopened};
use crate::output::{self, Changes, Snapshot, WriteOptions};
use crate::project::{Options, Run};
use crate::value::Result;

pub fn snapshot(run: &Run, redact: bool) -> Result<Snapshot> {
    // It may be a failed export, and writing it would empty the output.
    let needs_hosts = run.extent.plays.contains(&false) || run.extent.hosts_in_plays.is_empty();
    if needs_hosts && run.var_store.inventory().hosts().next().is_none() {
        let error = Diagnostic::error(Code::NoHosts, "the inventory has no host");
        return Err(error.help("give one with `-i FILE`, or list hosts as in `-i web1,web2`").into());
    }
    let secrets = run.var_store.loader().secrets();
    let vaults = Unopened::of(run.var_store.loader().sealed.met(), &run.rendered.playbook);
    let review =
        Review { vaults, ..Review::of(&run.rendered.hosts, &run.steps, &checkout(run), secrets, redact)? };
    Ok(Snapshot { review: Some(review), ..Snapshot::of(&run.rendered, secrets, redact)? })
}

/// The directories that the run's input was read from.
pub fn checkout(run: &Run) -> Checkout {
    let (config, inventory) = (&run.var_store.settings().config, run.var_store.inventory());
    let sources: BTreeSet<_> = inventory.hosts().filter_map(|host| inventory.host_source(host)).collect();
    let playbook_dir = files::absolute(run.rendered.playbook.parent().unwrap_or(Path::new("")));
    // `inventory_dir/..` may be the top of the project. Directly under `/`, it could as well be a host's directory.
    let is_top = |dir: &&Path| playbook_dir.starts_with(dir) && dir.iter().count() > 2;
    let apart = sources.iter().filter(|file| file.parent().is_some_and(|dir| !playbook_dir.starts_with(dir)));
    let above_inventory: Vec<_> = apart.filter_map(|file| file.ancestors().nth(2).filter(is_top)).collect();
    let beside = |file, name| Some((Path::parent(file)?, name));
    let others =
        (sources.into_iter().filter(|it| it.is_absolute()).filter_map(|file| beside(file, "inventory_dir")))
            .chain(config.file.as_deref().and_then(|file| beside(file, "directory of ansible.cfg")))
            .chain(config.roles_path.iter().map(|dir| (&**dir, "roles_path")))
            .chain(config.collections_path.iter().map(|dir| (&**dir, "collections_path")))
            .chain(above_inventory.into_iter().map(|dir| (dir, "")));
    // A playbook may reach the top of its project with `..`.
    let working_dir = std::env::current_dir().ok().filter(|dir| playbook_dir.starts_with(dir));
    let home = run.var_store.settings().environment.get("HOME");
    Checkout::new(&playbook_dir, others.chain(working_dir.as_deref().map(|dir| (dir, ""))))
        .with_home(home.map(String::as_str))
}

/// `options` are those of the run, whose inputs `dir` must not hold.
pub fn write(snapshot: &Snapshot, dir: &Path, options: &Options, run: &Run) -> Result<Changes> {
    let inputs = options.clone().input_paths_mut().map(std::mem::take).collect();
    output::write(snapshot, dir, &WriteOptions { limited: run.limited, inputs })
}
