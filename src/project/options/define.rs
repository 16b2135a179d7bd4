//! Makes the fields, the arguments, the keys and the methods that a row of the table stands for.

use clap::{Arg, Command};

/// The commands that read an inventory.
pub const READS: &str = "render check diff lint coverage explain route facts template inventory";

/// A part of `--help`.
pub struct Section {
    heading: Option<&'static str>,
    /// These take its options even where they do not matter, so that one line of arguments serves them all.
    accepted_by: &'static [&'static str],
}

pub const OWN: Section = Section { heading: None, accepted_by: &[] };
pub const INPUT: Section = Section { heading: Some("Input"), accepted_by: &[READS] };
pub const ANSIBLE: Section = Section { heading: Some("As in ansible-playbook"), accepted_by: &[READS] };
pub const REPORTING: Section = Section { heading: Some("Reporting"), accepted_by: &[READS, "init record"] };

impl Section {
    /// Adds `arg` to a command that shows or accepts it. The program without a command renders.
    pub fn offer(&self, command: Command, shown_by: &[&str], arg: Arg) -> Command {
        let name = if command.get_name() == "noderender" { "render" } else { command.get_name() };
        let is_among = |lists: &[&str]| lists.iter().flat_map(|list| list.split(' ')).any(|it| it == name);
        let (is_shown, is_accepted) = (is_among(shown_by), is_among(self.accepted_by));
        if is_shown || is_accepted {
            command.arg(arg.help_heading(self.heading).hide(!is_shown))
        } else {
            command
        }
    }

    pub fn says_what_to_evaluate(&self) -> bool {
        self.accepted_by == [READS]
    }
}

macro_rules! options {
    ($(
        $(#[$doc:meta])*
        $holder:ident { $($other:tt)* } and {$(
            #[doc = $help:literal]
            $field:ident: $kind:ident<$item:ty> = $name:literal
            $(, file($from_root:ident))?
            $(, api($method:ident: $parameter:ty))?
            $(, cli($section:ident: $($shown_by:expr),+) $(.$call:ident($argument:expr))*)?;
        )*}
    )*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Default)]
            pub struct $holder {
                $(#[doc = $help] pub $field: options!(@setting $kind $item),)*
                $($other)*
            }
        )*

        /// What one place says: the command line, the top of `noderender.yml`, or a scenario.
        #[derive(Clone, Default)]
        pub struct Given {
            $($(pub $field: Option<Vec<$item>>,)*)*
        }

        impl Given {
            pub const KEYS: &[&str] = &[$($($(options!(@name $name $from_root),)?)*)* "scenarios"];

            /// Reads the value of one of the `KEYS`.
            pub fn read<'de, A: serde::de::MapAccess<'de>>(&mut self, key: &str, map: &mut A) -> Result<(), A::Error> {
                match key {
                    $($($name => self.$field = <$kind<$item>>::read(map)?,)*)*
                    _ => return Err(serde::de::Error::unknown_field(key, Self::KEYS)),
                }
                Ok(())
            }

            /// With paths that start at `root`.
            pub fn under(mut self, root: &std::path::Path) -> Self {
                $($($(self.$field = self.$field.map(|all| all.into_iter().map(|it| $from_root(it, root)).collect());)?)*)*
                self
            }

            pub fn apply(self, settings: &mut Settings) {
                $($(if let Some(items) = self.$field {
                    <$kind<$item>>::set(&mut <Settings as AsMut<$holder>>::as_mut(settings).$field, items);
                })*)*
            }

            pub fn says_what_to_evaluate(&self) -> bool {
                [$($($(self.$field.is_some() && $section.says_what_to_evaluate(),)?)*)*].contains(&true)
            }
        }

        impl clap::Args for Given {
            fn augment_args(mut command: clap::Command) -> clap::Command {
                $($($(
                    let arg = <$kind<$item>>::arg($name).value_parser(clap::value_parser!($item)).help($help.trim());
                    command = $section.offer(command, &[$($shown_by),+], arg$(.$call($argument))*);
                )?)*)*
                command
            }

            fn augment_args_for_update(command: clap::Command) -> clap::Command {
                Self::augment_args(command)
            }
        }

        impl clap::FromArgMatches for Given {
            fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
                Ok(Self { $($($field: typed(matches, $name),)*)* })
            }

            fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
                Self::from_arg_matches(matches).map(|given| *self = given)
            }
        }

        /// The methods of a builder whose field `settings` holds the [`Settings`].
        macro_rules! option_methods {
            () => {$($($(
                #[doc = concat!($help, ".")]
                pub fn $method(mut self, value: $parameter) -> Self {
                    use crate::project::options::{self, Kind};
                    let holder: &mut options::$holder = self.settings.as_mut();
                    <options::$kind<$item>>::add(&mut holder.$field, value.into());
                    self
                }
            )?)*)*};
        }
        pub(crate) use option_methods;
    };
    // As `Kind::Setting` has it, but spelt out: rustc fails on a closure that captures a field of an associated type.
    (@setting One $item:ty) => { Option<$item> };
    (@setting Switch $item:ty) => { $item };
    (@setting $list:ident $item:ty) => { Vec<$item> };
    (@name $name:literal $condition:ident) => { $name };
}
pub(super) use options;
