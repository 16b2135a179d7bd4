//! What the fuzzers in `tests/fuzz` call. Each function panics only on a bug.

use std::sync::{Arc, LazyLock};

use crate::consumers::{envfile, unit};
use crate::data::json;
use crate::data::keyvalue;
use crate::data::node::{Node, Vars};
use crate::data::yaml;
use crate::diagnostic::source::SourceFile;
use crate::input::loader::Loader;
use crate::inventory::Inventory;
use crate::limits;
use crate::vars::{Scope, Settings, Stack, VarStore};

pub fn ini(text: &str) {
    if let Ok(inventory) = Inventory::from_ini(&SourceFile::new("hosts", text)) {
        let _ = inventory.graph("all", None);
        let _ = json::emit(&inventory.listing(None, &Vars::default()), &json::EmitOptions::nice());
    }
}

pub fn host_pattern(text: &str) {
    const HOSTS: &str =
        "::1\n[web]\nweb[1:3].example.com\n[db]\ndb[a:c]\n[site:children]\nweb\ndb\n[empty]\n";
    static INVENTORY: LazyLock<Inventory> =
        LazyLock::new(|| Inventory::from_ini(&SourceFile::new("hosts", HOSTS)).expect("a valid inventory"));
    let hosts = INVENTORY.select(text).unwrap_or_default();
    assert!(
        hosts.iter().enumerate().all(|(at, host)| !hosts[..at].contains(host)),
        "a host is selected twice"
    );
}

pub fn key_value(text: &str) {
    let span = SourceFile::new("site.yml", text).whole();
    let [plain, free_form] = [false, true].map(|free_form| keyvalue::parse(text, &span, free_form));
    assert_eq!(plain.is_ok(), free_form.is_ok(), "splitting does not depend on the module");
}

/// Any text must also come back as itself from both layouts.
pub fn yaml(text: &str) {
    let data = Loader::default().parse(&SourceFile::new("vars.yml", text)).map(|root| root.unexpanded());
    let wrapped = crate::value::Value::dict([("key", text)]);
    for options in [yaml::EmitOptions::default(), yaml::EmitOptions::nice()] {
        let _ = data.as_ref().map(|data| yaml::emit(data, &options));
        if let Ok(written) = yaml::emit(&wrapped, &options) {
            assert_eq!(yaml::from_str(&written).ok().as_ref(), Some(&wrapped), "from {written:?}");
        }
    }
}

/// Compiles the template and evaluates it for one host, which has a variable of each type.
pub fn template(text: &str) {
    const HOSTS: &str = "[web]\nnode1 s=text n=3 f=1.5 l=\"[2, 'a']\" d=\"{'k': [1]}\" t='x{{ n }}'\nnode2\n";
    let evaluate = || {
        let inventory = Inventory::from_ini(&SourceFile::new("hosts", HOSTS)).expect("a valid inventory");
        let host = inventory.host_id("node1").expect("the first host");
        let mut settings = Settings { openshift: true, ..Settings::default() };
        settings.config.behaviours.legacy = true;
        let var_store = VarStore::new(inventory, Arc::default(), Vars::default(), settings);
        let scope = Scope::new(&Arc::new(var_store.expect("no file is read")), host, &Stack::default());
        let _ = scope.expand(&Node::text(text, SourceFile::new("template", text).whole()));
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES);
        thread.spawn_scoped(scope, evaluate).expect("a thread to evaluate on");
    });
}

pub fn unit_and_environment(text: &str) {
    envfile::parse(text);
    unit::parse(text).iter().for_each(|directive| drop(directive.assignments()));
}
