//! Ansible forks for each host and task, so nothing that a plugin keeps reaches another.
//!
//! A fork for each would cost more than most renders. So a fork serves call after call, until Python
//! reports that a plugin has left something behind. That fork then serves only the rest of its task.

use std::cell::Cell;
use std::io;
use std::sync::{Arc, OnceLock};
use std::thread::{self, ThreadId};

use foldhash::HashMap;
use parking_lot::{Mutex, RwLock};

use super::answers::Answers;
use super::directories::Directories;
use super::process::{Channel, Launcher, Parent};
use crate::value::{Error, Result};

thread_local! {
    /// Tells this thread's tasks, and the stretches between them, apart.
    static TASK: Cell<u64> = const { Cell::new(0) };
}

/// Runs one host's part of a task.
pub fn in_own_fork<T>(task: impl FnOnce() -> T) -> T {
    TASK.set(TASK.get() + 1);
    let result = task();
    TASK.set(TASK.get() + 1);
    result
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// The parent does it, so that each later fork has the plugin loaded.
    Finding,
    Calling,
    /// It must not find the real secret in a cache, nor change what the real calls find.
    Rehearsing,
}

/// Starting Python takes longer than most playbooks, so those with the same plugins and settings share it.
#[derive(Default)]
pub struct Processes(Mutex<HashMap<String, Arc<Forks>>>);

impl Processes {
    pub fn get(&self, launcher: &Launcher, directories: &Directories) -> Arc<Forks> {
        let key = format!("{launcher:?} {:?}", directories.added());
        self.0.lock().entry(key).or_insert_with(|| Forks::new(launcher.clone()).into()).clone()
    }
}

pub struct Forks {
    launcher: Launcher,
    /// Started when it is first needed.
    parent: OnceLock<Result<Mutex<Parent>>>,
    of_threads: Mutex<HashMap<(ThreadId, Purpose), SharedFork>>,
    /// Those in which no plugin has left anything, and which are in no call.
    idle: Mutex<Vec<SharedFork>>,
    /// Once a plugin has hung, the other hosts do not each wait for it too.
    failure: OnceLock<Error>,
    pub answers: Answers,
}

type SharedFork = Arc<Mutex<Fork>>;

struct Fork {
    id: i32,
    channel: Channel,
    /// The task in which a plugin left something behind.
    used_by: Option<u64>,
}

/// The way to the process of one call. Calls may nest.
pub struct Line<'a> {
    forks: &'a Forks,
    parent: &'a Mutex<Parent>,
    fork: Option<SharedFork>,
    purpose: Purpose,
    directories: &'a RwLock<Directories>,
    /// Names the plugin, for the error if no answer comes.
    who: &'a str,
}

impl Forks {
    pub fn new(launcher: Launcher) -> Self {
        Self {
            launcher,
            parent: OnceLock::new(),
            of_threads: Mutex::default(),
            idle: Mutex::default(),
            failure: OnceLock::new(),
            answers: Answers::default(),
        }
    }

    pub fn line<'a>(
        &'a self,
        purpose: Purpose,
        directories: &'a RwLock<Directories>,
        who: &'a str,
    ) -> Result<Line<'a>> {
        let parent = self.parent.get_or_init(|| self.launcher.start().map(Mutex::new));
        let parent = parent.as_ref().map_err(Error::clone)?;
        let mut line = Line { forks: self, parent, fork: None, purpose, directories, who };
        if purpose != Purpose::Finding {
            line.fork = Some(line.attempt(|| self.fork_for(purpose, parent))?);
        }
        Ok(line)
    }

    fn fork_for(&self, purpose: Purpose, parent: &Mutex<Parent>) -> io::Result<SharedFork> {
        let key = (thread::current().id(), purpose);
        let current = self.of_threads.lock().get(&key).cloned();
        if let Some(fork) = current {
            let Fork { id, used_by, .. } = *fork.lock();
            let is_mid_call = Arc::strong_count(&fork) > 2;
            if is_mid_call || used_by.is_none_or(|task| task == TASK.get() && purpose == Purpose::Calling) {
                return Ok(fork);
            }
            self.of_threads.lock().remove(&key);
            parent.lock().kill(id)?;
        }
        let idle = self.idle.lock().pop();
        let fork = match idle {
            Some(fork) => fork,
            None => parent
                .lock()
                .fork()
                .map(|(id, channel)| Arc::new(Mutex::new(Fork { id, channel, used_by: None })))?,
        };
        self.of_threads.lock().insert(key, fork.clone());
        Ok(fork)
    }
}

impl Drop for Line<'_> {
    /// Threads come and go with each playbook, so none keeps a fork that another could use.
    fn drop(&mut self) {
        let is_free = |fork: &SharedFork| Arc::strong_count(fork) == 2 && fork.lock().used_by.is_none();
        if let Some(fork) = self.fork.take().filter(is_free) {
            self.forks.of_threads.lock().remove(&(thread::current().id(), self.purpose));
            self.forks.idle.lock().push(fork);
        }
    }
}

impl Line<'_> {
    /// Sends a message and waits for the next.
    pub fn converse(&self, message: &[u8]) -> Result<Vec<u8>> {
        let converse = |channel: &mut Channel| {
            channel.tell_of(self.directories.read().added())?;
            channel.converse(message)
        };
        self.attempt(|| {
            let Some(fork) = &self.fork else { return converse(&mut self.parent.lock().channel) };
            let mut fork = fork.lock();
            let mut reply = converse(&mut fork.channel)?;
            if let Some(letter @ b'U') = reply.first_mut() {
                (*letter, fork.used_by) = (b'O', Some(TASK.get()));
            }
            Ok(reply)
        })
    }

    fn attempt<T>(&self, talk: impl FnOnce() -> io::Result<T>) -> Result<T> {
        if let Some(failure) = self.forks.failure.get() {
            return Err(failure.clone());
        }
        talk().map_err(|error| {
            let fork = self.fork.as_ref().map(|fork| fork.lock().id);
            let failure = self.parent.lock().stop(fork, &error, self.who);
            self.forks.failure.get_or_init(|| failure).clone()
        })
    }
}
