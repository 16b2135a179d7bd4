//! One call of a plugin, from its arguments to its outcome. `python/side_process/channel.py` is the other end.

use std::path::Path;

use super::actions::FileModules;
use super::answers::Answer;
use super::forks::{Line, Purpose};
use super::wire::{Wire, garbled, parts};
use super::{Plugins, questions};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::ansible_version::Behaviour;
use crate::input::loader::Loader;
use crate::input::{files, sealed};
use crate::jinja::plugin::{PluginCaller, PluginKind, warn_at_call};
use crate::secrets::signs;
use crate::value::secret::Secrecy;
use crate::value::{Cause, Error, Input, Result, Value};

pub struct Exchange<'a> {
    plugins: &'a Plugins,
    kind: PluginKind,
    name: &'a str,
    /// How messages name the plugin.
    who: String,
    pub loader: &'a Loader,
    pub caller: Option<PluginCaller<'a>>,
    pub file_modules: Option<FileModules<'a>>,
    /// What those modules have answered so far.
    pub module_results: Vec<Value>,
    pub wire: Wire<'a>,
    /// The handler and the arguments of the call, once it has begun.
    request: (&'static str, Vec<Value>),
}

impl<'a> Exchange<'a> {
    pub fn new(plugins: &'a Plugins, kind: PluginKind, name: &'a str, loader: &'a Loader) -> Self {
        let who = match kind {
            PluginKind::Vars => "a vars plugin".into(),
            _ => format!("the {} plugin `{name}`", kind.name()),
        };
        let wire =
            Wire { omit_is_text: plugins.config.behaviours.has(Behaviour::OmitIsText), ..Wire::default() };
        Self {
            plugins,
            kind,
            name,
            who,
            loader,
            caller: None,
            file_modules: None,
            module_results: Vec::new(),
            wire,
            request: Default::default(),
        }
    }

    pub fn on_behalf_of(self, caller: PluginCaller<'a>) -> Self {
        Self { caller: Some(caller), ..self }
    }

    /// The same call, not yet made.
    pub fn afresh(&self) -> Exchange<'_> {
        Exchange {
            caller: self.caller,
            request: self.request.clone(),
            ..Exchange::new(self.plugins, self.kind, self.name, self.loader)
        }
    }

    pub fn repeat(&mut self) -> Result<Option<Value>> {
        let (handler, arguments) = self.request.clone();
        self.run_unless_host_needed(handler, &arguments)
    }

    /// `handler` is a key of the table in `python/__main__.py`.
    pub fn run(&mut self, handler: &'static str, arguments: &[Value]) -> Result<Value> {
        self.run_unless_host_needed(handler, arguments)?.ok_or_else(garbled)
    }

    pub fn run_unless_host_needed(
        &mut self,
        handler: &'static str,
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        if self.loader.sealed.is_on && self.reads_secret_store() {
            return Err(sealed::hole(&format!("what {} gives", self.who)));
        }
        self.request = (handler, arguments.to_vec());
        let (call, message) = self.call_message()?;
        let purpose = match (handler, self.wire.decoy) {
            ("find", _) => Purpose::Finding,
            (_, Some(_)) => Purpose::Rehearsing,
            (_, None) => Purpose::Calling,
        };
        let (plugins, who) = (self.plugins, self.who.clone());
        let forks = plugins.forks().ok_or_else(garbled)?;
        // A golden tree must not change from run to run.
        let by_chance = self.caller.filter(|it| it.resolver.engine().allows_unknown()).map(|_| {
            Error::unknown(vec![Input::Volatile { what: format!("what {who} draws at random").into() }])
        });
        match (forks.answers.get(&message).or_else(|| forks.answers.get(&call)), &by_chance) {
            (Some(Answer::Always(outcome)), _) => {
                let outcome = self.wire.decode(&outcome)?;
                return self.outcome(&outcome);
            }
            (Some(Answer::Varies), Some(unknown)) => return Err(unknown.clone()),
            _ => {}
        }
        self.caller.inspect(|it| it.resolver.mark_volatile());
        let line = forks.line(purpose, &plugins.directories, &who)?;
        let reply = self.converse(&line, &message)?;
        let (letter, body) = reply.split_first().ok_or_else(garbled)?;
        let second = match letter {
            b'P' | b'R' => Some(self.converse(&line, &message)?),
            b'V' if by_chance.is_some() && purpose == Purpose::Calling && forks.answers.doubts(self.name) => {
                let mut again = self.afresh();
                let (_, message) = again.call_message()?;
                Some(again.converse(&line, &message)?)
            }
            _ => None,
        };
        if let Some((again, other)) = second.as_deref().and_then(<[u8]>::split_first) {
            let is_same = other == body;
            forks.answers.note_repeat(self.name, is_same);
            match again {
                b'P' if is_same && letter == again => {
                    forks.answers.add(&message, Answer::Always(body.into()))
                }
                b'P' | b'R' if !is_same => forks.answers.add(&call, Answer::Varies),
                _ => {}
            }
            by_chance.filter(|_| !is_same).map_or(Ok(()), Err)?;
        }
        let outcome = self.wire.decode(body)?;
        self.outcome(&outcome)
    }

    /// The call by itself, and then as a message, which adds the environment of its scenario.
    fn call_message(&mut self) -> Result<(Vec<u8>, Vec<u8>)> {
        // The host's name would tell, but reading that keeps hosts from sharing the task.
        let has_host = self.caller.is_some_and(|it| it.resolver.variable(&"ansible_facts".into()).is_some());
        let trusts_everything = self.plugins.config.behaviours.has(Behaviour::TrustingPlugins);
        let heading = [self.request.0.into(), self.name.into(), has_host.into(), trusts_everything.into()];
        let call = [&heading[..], &self.request.1].concat().into();
        let mut json = |value| serde_json::to_vec(&self.wire.encode(value)?).map_err(|_| garbled());
        let (call, environment) = (json(&call)?, json(&self.plugins.environment_of_calls)?);
        let message = [&b"C["[..], &call, b",", &environment, b"]\n"].concat();
        Ok((call, message))
    }

    /// The reply that ends the call, once its questions are answered.
    fn converse(&mut self, line: &Line, call: &[u8]) -> Result<Vec<u8>> {
        let mut reply = line.converse(call)?;
        while let Some((b'Q', question)) = reply.split_first() {
            // Python waits for an answer whatever happens here, so a failure goes to it as a marker.
            let answer = self.wire.decode(question).and_then(|question| questions::answer(self, &question));
            let message = answer
                .and_then(|it| self.message(b'A', &it))
                .or_else(|error| self.message(b'A', &error.into()))?;
            reply = line.converse(&message)?;
        }
        Ok(reply)
    }

    fn reads_secret_store(&self) -> bool {
        match self.kind {
            PluginKind::Lookup => signs::is_secret_store(self.name),
            _ => self.name.starts_with("community.sops."),
        }
    }

    fn message(&mut self, letter: u8, value: &Value) -> Result<Vec<u8>> {
        let mut message = vec![letter];
        serde_json::to_writer(&mut message, &self.wire.encode(value)?).map_err(|_| garbled())?;
        message.push(b'\n');
        Ok(message)
    }

    fn outcome(&self, message: &Value) -> Result<Option<Value>> {
        let [outcome, traces] = parts(message)?;
        let ([kind, detail], [printed, files_read]) = (parts(&outcome)?, parts(&traces)?);
        let (who, is_rehearsal) = (&self.who, self.wire.decoy.is_some());
        if let Some(line) =
            printed.expect_str()?.lines().find(|line| !line.trim().is_empty() && !is_rehearsal)
        {
            warn_at_call(Diagnostic::warning(
                Code::PluginOutput,
                format!("{who} printed: {}", self.quotable(line)),
            ));
        }
        for path in files_read.iterate()?.iter() {
            self.loader.changed.check(Path::new(path.expect_str()?))?;
        }
        match kind.expect_str()? {
            "value" if is_rehearsal || matches!(detail, Value::Marker(_)) => Ok(Some(detail)),
            "value" if self.reads_secret_store() => {
                self.marked(detail).map(|value| Some(value.concealed(Secrecy::CERTAIN.outside())))
            }
            // A lookup may act on what it is given, so it is not rehearsed. An action is, where it hands over a file.
            "value" if matches!(self.kind, PluginKind::Lookup | PluginKind::Action) => {
                self.marked(detail).map(Some)
            }
            "value" => {
                self.marked_by_rehearsal(detail, |mut again| again.repeat()?.ok_or_else(garbled)).map(Some)
            }
            "needs-host" => Ok(None),
            "unsupported" => Err(Error::unsupported(format_args!("{} from {who}", detail.expect_str()?))),
            "offline" => {
                if let Some(reason) = detail.as_str() {
                    let message = format!("{who} failed on the network, so its answer is unknown");
                    warn_at_call(
                        Diagnostic::warning(Code::PluginOutput, message).note(self.quotable(reason)),
                    );
                }
                Err(Error::unknown(vec![Input::Volatile {
                    what: format!("what {who} gets from the network").into(),
                }]))
            }
            kind => {
                let [text, place] = parts(&detail)?;
                let (cause, message) = match kind {
                    "exited" => (
                        Cause::Refused,
                        format!("{who} called sys.exit({})", self.quotable(text.expect_str()?)),
                    ),
                    _ => (Cause::Failed, self.quotable(text.expect_str()?).to_owned()),
                };
                let mut fault = Diagnostic::error(Code::Plugin, message);
                for place in place.iterate()?.iter() {
                    let [file, line] = parts(place)?;
                    let file = files::relative(Path::new(file.expect_str()?));
                    fault = fault.note(format!("raised at {}:{}", file.display(), line.expose_text()?));
                }
                Err(Error::with_cause(cause, fault))
            }
        }
    }
}
