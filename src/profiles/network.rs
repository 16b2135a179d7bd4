//! The service and pod networks, and the checks that neither installer makes.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::{IpNet, Ipv4Net};

use super::reader::{Reader, Setting, text};
use crate::diagnostic::{Code, Diagnostic};

const DOCKER_BRIDGE: IpNet = IpNet::V4(Ipv4Net::new_assert(Ipv4Addr::new(172, 17, 0, 0), 16));

/// Host bits are cleared, with a warning.
pub fn read(reader: &Reader, variable: &'static str) -> Option<Setting<IpNet>> {
    let written = reader.parsed(variable, |value| {
        let text = text(value)?;
        text.trim()
            .parse::<IpNet>()
            .map_err(|_| format!("must be a network such as 10.128.0.0/14, not {text:?}"))
    })?;
    let network = written.value.trunc();
    if network != written.value {
        let message = format!("is {}, which has host bits set; {network} is used", written.value);
        reader.report(written.warning(Code::HostBits, message));
    }
    Some(written.with(network))
}

/// `None` if the variable is set and cannot be read.
pub fn read_or(reader: &Reader, variable: &'static str, default: &str) -> Option<Setting<IpNet>> {
    match reader.raw(variable) {
        Some(_) => read(reader, variable),
        None => default.parse().ok().map(|network| Setting::default_of(variable, network)),
    }
}

/// The service networks, then the pod networks, as the first master has them.
pub struct Networks {
    pub services: Vec<Setting<IpNet>>,
    pub pods: Vec<Setting<IpNet>>,
}

impl Networks {
    pub fn all(&self) -> impl Iterator<Item = &Setting<IpNet>> {
        self.services.iter().chain(&self.pods)
    }

    pub fn portal_net(&self) -> String {
        joined(&self.services)
    }

    pub fn cidr(&self) -> String {
        joined(&self.pods)
    }

    /// The address of the `kubernetes` service.
    pub fn service_address(&self) -> Option<IpAddr> {
        let network = self.services.first()?.value;
        network.hosts().find(|&address| address != network.network())
    }

    pub fn check(&self, reader: &Reader) {
        for (index, one) in self.all().enumerate() {
            for other in self.all().skip(index + 1).filter(|other| overlap(one.value, other.value)) {
                // The message points at one that the user wrote.
                let (one, other) = if one.span.is_some() { (one, other) } else { (other, one) };
                let message = format!("({}) overlaps `{}` ({})", one.value, other.variable, other.value);
                reader.report(naming(one.error(Code::NetworkOverlap, message), other));
            }
            if overlap(one.value, DOCKER_BRIDGE) {
                let message = format!("({}) overlaps Docker's default bridge, {DOCKER_BRIDGE}", one.value);
                reader.report(one.warning(Code::DockerBridge, message));
            }
        }
        if let (Some(services), None) = (self.services.first(), self.service_address()) {
            reader.report(
                services
                    .error(Code::InvalidSetting, format!("({}) has no room for a service", services.value)),
            );
        }
    }

    pub fn check_address(&self, reader: &Reader, address: &Setting<IpAddr>) {
        for network in self.all().filter(|network| network.value.contains(&address.value)) {
            let message =
                format!("({}) lies inside `{}` ({})", address.value, network.variable, network.value);
            reader.report(naming(address.error(Code::NetworkOverlap, message), network));
        }
    }
}

fn joined(networks: &[Setting<IpNet>]) -> String {
    networks.iter().map(|network| network.value.to_string()).collect::<Vec<_>>().join(",")
}

fn overlap(one: IpNet, other: IpNet) -> bool {
    one.contains(&other) || other.contains(&one)
}

fn naming(error: Diagnostic, network: &Setting<IpNet>) -> Diagnostic {
    match &network.span {
        Some(span) => error.related(span, format!("`{}` is set here", network.variable)),
        None => error.note(format!("{} is the default of `{}`", network.value, network.variable)),
    }
}
