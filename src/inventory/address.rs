//! Host names with ports and ranges, such as `web[01:20].example.com:2222`.

use std::net::Ipv6Addr;

use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::value::{Error, Result, check_text};

/// A name such as `web1:22` as `add_host` takes it: the host, and the port if there is one.
pub fn split_port(address: &str) -> (&str, Option<i64>) {
    Some(split_pattern_port(address)).filter(|(host, _)| !host.contains('[')).unwrap_or((address, None))
}

/// The same, for a name that may hold ranges. A port counts only after a valid name or IP address.
pub fn split_pattern_port(pattern: &str) -> (&str, Option<i64>) {
    let parsed = pattern.contains(':').then(|| parse(pattern)).flatten();
    parsed.map_or((pattern, None), |(host, port)| (host, port.filter(|&port| port != 0)))
}

pub fn is_address(pattern: &str) -> bool {
    parse(pattern).is_some()
}

fn parse(pattern: &str) -> Option<(&str, Option<i64>)> {
    let with_port = pattern.rsplit_once(':').filter(|(_, port)| is_number(port));
    let (host, port) = match with_port {
        Some((host, port)) => match host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
            // In `[1:2]:22`, Ansible takes the `2` for the port.
            Some(inner) => match inner.split_once(':').filter(|(_, port)| is_number(port)) {
                Some((host, port)) => (host, Some(port)),
                None => (inner, Some(port)),
            },
            None if !without_ranges(host, |_| true)?.contains(':') => (host, Some(port)),
            None => (pattern, None),
        },
        None => (pattern, None),
    };
    (is_host_name(host) || is_ipv6(host)).then_some((host, port.and_then(|port| port.parse().ok())))
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_host_name(text: &str) -> bool {
    let is_letter = |bound: &str| matches!(bound.as_bytes(), [letter] if letter.is_ascii_alphabetic());
    let is_label = |label: &str| {
        label.ends_with(char::is_alphanumeric)
            && !label.starts_with('-')
            && label.chars().all(|each| each.is_alphanumeric() || each == '_' || each == '-')
    };
    without_ranges(text, |bounds| bounds.into_iter().all(is_number) || bounds.into_iter().all(is_letter))
        .is_some_and(|name| name.split('.').all(is_label))
}

fn is_ipv6(text: &str) -> bool {
    let is_hexadecimal =
        |bound: &str| !bound.is_empty() && bound.bytes().all(|byte| byte.is_ascii_hexdigit());
    without_ranges(text, |bounds| bounds.into_iter().all(is_hexadecimal))
        .is_some_and(|it| it.parse::<Ipv6Addr>().is_ok())
}

/// With `0` for each range, if all their bounds are `valid`.
fn without_ranges(text: &str, valid: impl Fn([&str; 2]) -> bool) -> Option<String> {
    let mut parts = text.split('[');
    let mut plain = parts.next()?.to_owned();
    for part in parts {
        let (range, rest) = part.split_once(']')?;
        let (first, last, step) = split_range(range)?;
        (valid([first, last]) && step.is_none_or(is_number)).then_some(())?;
        plain.extend(["0", rest]);
    }
    Some(plain)
}

fn split_range(range: &str) -> Option<(&str, &str, Option<&str>)> {
    let (first, rest) = range.split_once(':')?;
    Some(rest.split_once(':').map_or((first, rest, None), |(last, step)| (first, last, Some(step))))
}

/// Every name that the pattern stands for. The last range varies fastest.
pub fn expand_ranges(pattern: &str) -> Result<Vec<String>> {
    let mut parts = pattern.split('[');
    let mut names = vec![parts.next().unwrap_or_default().to_owned()];
    let mut bytes_written = 0_usize;
    for part in parts {
        let closed = part.split_once(']').filter(|_| !names[0].contains(']'));
        let (range, rest) = closed.ok_or_else(|| invalid(pattern, "its brackets do not pair up"))?;
        let steps = expand_range(range, pattern, limits::HOSTS / names.len())?;
        let Some(longest) = steps.iter().map(String::len).max() else { return Ok(Vec::new()) };
        bytes_written += names.len() * steps.len() * (names[0].len() + longest + rest.len());
        check_text(bytes_written)?;
        names = names
            .iter()
            .flat_map(|name| steps.iter().map(move |step| format!("{name}{step}{rest}")))
            .collect();
    }
    Ok(names)
}

fn expand_range(range: &str, pattern: &str, most: usize) -> Result<Vec<String>> {
    const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let malformed =
        || invalid(pattern, "write [first:last] or [first:last:step], with numbers or single letters");
    let too_many =
        || Error::limit(&format!("the host range '{pattern}'"), format_args!("{} hosts", limits::HOSTS));
    let number = |text: &str| match text.trim().parse::<i64>() {
        Ok(number) => Ok(i128::from(number)),
        Err(_) => Err(if is_number(text) { too_many() } else { malformed() }),
    };
    let (first, last, step) =
        split_range(range).filter(|(_, last, _)| !last.is_empty()).ok_or_else(malformed)?;
    let first = if first.is_empty() { "0" } else { first };
    let step = Some(step.map_or(Ok(1), number)?).filter(|&step| step != 0).ok_or_else(malformed)?;
    let width = if first.len() > 1 && first.starts_with('0') { first.len() } else { 0 };
    if width != 0 && width != last.len() {
        return Err(invalid(pattern, "with leading zeros, both ends need the same number of digits"));
    }
    if width > u16::MAX.into() {
        return Err(malformed());
    }
    let letters = LETTERS.find(first).zip(LETTERS.find(last));
    let (start, stop) = match letters {
        Some((first, last)) if first > last => return Err(invalid(pattern, "its letters run backwards")),
        Some((first, last)) => (first as i128, last as i128 + 1),
        None => (number(first)?, number(last)? + 1),
    };
    let count = ((stop - start + step - step.signum()) / step).max(0);
    if count > most as i128 {
        return Err(too_many());
    }
    check_text(count as usize * width)?;
    let spell = |at: i128| match letters {
        Some(_) => LETTERS[at as usize..][..1].to_owned(),
        None => format!("{at:0width$}"),
    };
    Ok((0..count).map(|index| spell(start + index * step)).collect())
}

fn invalid(pattern: &str, reason: &str) -> Error {
    Diagnostic::error(Code::Inventory, format!("invalid host range '{pattern}': {reason}")).into()
}
