//! The task list of format 1: one YAML document for each set of hosts, with the tasks that exactly those hosts share.

use std::sync::Arc;

use super::Review;

const HOST: &str = "- ";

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
                    let tasks = review.hosts.get_mut(host).and_then(|it| it.former_tasks.as_mut());
                    tasks.into_iter().for_each(|tasks| _ = tasks.insert(task.clone()));
                }
            }
            _ if line.starts_with('#') => {}
            _ => return Err(number),
        }
    }
    Ok(())
}
