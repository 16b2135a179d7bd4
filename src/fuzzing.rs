//! What the fuzzers in `tests/fuzz` call. Each function panics only on a bug.

use std::sync::LazyLock;

use crate::consumers::{envfile, unit};
use crate::data::json;
use crate::data::keyvalue;
use crate::data::node::Vars;
use crate::data::yaml;
use crate::diagnostic::source::SourceFile;
use crate::input::loader::Loader;
use crate::inventory::Inventory;
use crate::jinja;
use crate::limits;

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

pub fn template(text: &str) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES);
        thread.spawn_scoped(scope, || drop(jinja::check_syntax(text))).expect("a thread to lower on");
    });
}

pub fn unit_and_environment(text: &str) {
    envfile::parse(text);
    unit::parse(text).iter().for_each(|directive| drop(directive.assignments()));
}
