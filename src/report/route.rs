//! How each service on a host reaches a URL.

use serde_json::{Value as Json, json};

use super::Report;
use super::style::{ADDED, NOTICE, Page, STRONG};
use crate::commands::route::{Decision, ServiceRoute};
use crate::secrets::Secrets;

pub struct Routes<'a> {
    pub host: &'a str,
    pub url: &'a str,
    pub services: Vec<ServiceRoute>,
}

impl Report for Routes<'_> {
    fn write(&self, page: &mut Page, secrets: &Secrets) {
        let verdict = |decision: &Decision| match &decision.proxy {
            Some(proxy) => format!("through {}", shown_proxy(proxy, secrets)),
            None => "direct".to_owned(),
        };
        if self.services.is_empty() {
            page.line(format_args!(
                "No file rendered for {} sets a proxy, so every service goes direct",
                self.host
            ));
        }
        for route in &self.services {
            page.part(STRONG, format_args!("{}: ", route.service));
            page.styled(
                if route.decision.proxy.is_some() { NOTICE } else { ADDED },
                verdict(&route.decision),
            );
            page.line(format_args!("  {}", secrets.hide(&route.decision.reason)));
            page.line(format_args!("  the service reads {}", route.files.join(", ")));
            for alike in route.differences.chunk_by(|one, other| one.decision == other.decision) {
                let clients: Vec<_> = alike.iter().map(|each| each.client).collect();
                let decision = &alike[0].decision;
                let reason = secrets.hide(&decision.reason);
                page.line(format_args!("  but {}: {} ({reason})", clients.join(", "), verdict(decision)));
            }
        }
    }

    fn json(&self, secrets: &Secrets) -> Json {
        let decision = |decision: &Decision| {
            json!({
                "direct": decision.proxy.is_none(),
                "proxy": decision.proxy.as_ref().map(|proxy| shown_proxy(proxy, secrets)),
                "entry": decision.entry.as_ref().map(|entry| secrets.hide(entry)),
                "reason": secrets.hide(&decision.reason),
            })
        };
        let service = |route: &ServiceRoute| {
            let others = route
                .differences
                .iter()
                .map(|it| json!({"client": it.client, "decision": decision(&it.decision)}));
            json!({
                "service": route.service,
                "files": route.files,
                "decision": decision(&route.decision),
                "differences": others.collect::<Vec<_>>(),
            })
        };
        let services: Vec<_> = self.services.iter().map(service).collect();
        json!({"host": self.host, "url": secrets.hide(self.url), "services": services})
    }
}

/// A proxy may be written without a scheme, which is how a password is otherwise recognised.
fn shown_proxy(proxy: &str, secrets: &Secrets) -> String {
    secrets
        .hide(&if proxy.contains("://") { proxy.to_owned() } else { format!("http://{proxy}") })
        .into_owned()
}
