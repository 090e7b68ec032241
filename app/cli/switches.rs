//! A flag for each switch that a pass describes.

use cfgscope_passes::{Options, Pass, Setting, Switch};
use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

/// The switches that were given.
pub(super) struct SwitchArgs(Vec<Given>);

struct Given {
    pass: Pass,
    switch: &'static Switch,
    /// Empty for a toggle.
    value: String,
}

fn all() -> impl Iterator<Item = (Pass, &'static Switch)> {
    Pass::ALL.iter().flat_map(|pass| pass.switches().iter().map(|switch| (*pass, switch)))
}

impl SwitchArgs {
    /// Each flag that was given, with the pass that it belongs to.
    pub(super) fn needs(&self) -> impl Iterator<Item = (&'static str, Pass)> {
        self.0.iter().map(|given| (given.switch.flag, given.pass))
    }

    pub(super) fn apply(&self, options: &mut Options) {
        for Given { switch, value, .. } in &self.0 {
            match switch.setting {
                Setting::Toggle { field, .. } => *field(options) = true,
                Setting::OneOf(all) => {
                    all.iter().filter(|it| it.name == value).for_each(|it| (it.choose)(options))
                }
            }
        }
    }
}

impl Args for SwitchArgs {
    fn augment_args(command: Command) -> Command {
        command.args(all().map(|(pass, switch)| {
            let help = format!("With `{}`, {}", pass.name(), switch.help);
            let arg = Arg::new(switch.flag).long(switch.flag).visible_aliases(switch.alias);
            match switch.setting {
                Setting::Toggle { .. } => arg.help(help).action(ArgAction::SetTrue),
                Setting::OneOf(all) => arg
                    .help(format!("{help} [default: {}]", all[0].name))
                    .value_name("NAME")
                    .value_parser(PossibleValuesParser::new(all.iter().map(|it| it.name))),
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for SwitchArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = all().filter_map(|(pass, switch)| {
            let value = match switch.setting {
                Setting::Toggle { .. } => matches.get_flag(switch.flag).then(String::new),
                Setting::OneOf(_) => matches.get_one::<String>(switch.flag).cloned(),
            };
            Some(Given { pass, switch, value: value? })
        });
        Ok(Self(given.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
