//! `tasks.yml`: one YAML document for each set of hosts, with the tasks that exactly those hosts share.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Review;

const HEADING: &str =
    "# Tasks that noderender does not evaluate, in alphabetical order. It writes this file.\n";
const HOST: &str = "- ";

pub fn write(review: &BTreeMap<&Arc<str>, &super::HostReview>) -> String {
    let mut hosts_of = foldhash::HashMap::<&str, Vec<&str>>::default();
    for (name, host) in review {
        host.tasks.iter().for_each(|task| hosts_of.entry(task).or_default().push(name));
    }
    let mut sections = BTreeMap::<_, Vec<_>>::new();
    for (task, hosts) in hosts_of {
        sections.entry((std::cmp::Reverse(hosts.len()), hosts)).or_default().push(task);
    }
    let mut text = String::from(HEADING);
    for ((_, hosts), mut tasks) in sections {
        text += "---\nhosts:\n";
        hosts.iter().for_each(|host| text += &format!("{HOST}{}\n", serde_json::Value::from(*host)));
        tasks.sort_unstable();
        text += "tasks:\n";
        text.extend(tasks);
    }
    text
}

/// Gives each host its tasks, as they are written. It fails with the number of a line that does not belong.
pub fn read(text: &str, review: &mut Review) -> Result<(), usize> {
    let (mut hosts, mut is_in_tasks) = (Vec::<Arc<str>>::new(), false);
    let mut lines = text.split_inclusive('\n').zip(1..).peekable();
    while let Some((line, number)) = lines.next() {
        match (line.trim_end(), line.strip_prefix(HOST)) {
            ("---" | "hosts:", _) => (hosts, is_in_tasks) = (Vec::new(), false),
            ("tasks:", _) => is_in_tasks = true,
            (_, Some(name)) if !is_in_tasks => {
                hosts.push(serde_json::from_str::<String>(name).map_err(|_| number)?.into());
            }
            (_, Some(_)) => {
                let mut task = line.to_owned();
                while let Some((more, _)) = lines.next_if(|(next, _)| next.starts_with([' ', '\n'])) {
                    task += more;
                }
                let task = Arc::<str>::from(task);
                for host in &hosts {
                    review.hosts.entry(host.clone()).or_default().tasks.insert(task.clone());
                }
            }
            _ if line.starts_with('#') => {}
            _ => return Err(number),
        }
    }
    Ok(())
}
