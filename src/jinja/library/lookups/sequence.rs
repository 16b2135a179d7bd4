//! The `sequence` lookup.

use super::inline_options;
use crate::input::ansible_version::Behaviour;
use crate::jinja::library::operators::{Operator, binary};
use crate::jinja::library::options::Options;
use crate::jinja::library::{Args, Context};
use crate::python::re::{Flags, Regex};
use crate::value::{Error, Result, Value, check_items, check_text};

const OPTIONS: [&str; 5] = ["start", "end", "stride", "count", "format"];
const SHORT_FORM: &str =
    "^(?:(?P<start>[0-9]+)-)?(?P<end>[0-9]+)(?:/(?P<stride>[0-9]+))?(?::(?P<format>.+))?$";

pub fn sequence(context: &dyn Context, mut args: Args) -> Result<Vec<Value>> {
    args.take_keyword("_subdir");
    let (mut terms, shared) = Options::read(args)?;
    if terms.is_empty() && !shared.is_empty() && !context.has(Behaviour::SequenceNeedsTerm) {
        terms.push("".into());
    }
    let mut items = Vec::new();
    for term in terms {
        let (term, mut options) = (term.expect_str()?, shared.clone());
        if let Some(found) = Regex::compile(SHORT_FORM, Flags::default())?.search(term)? {
            OPTIONS
                .iter()
                .filter_map(|it| Some((it, found.named(it)?)))
                .for_each(|(it, text)| options.set(it, text));
        } else if let Some(rest) = inline_options(term, &OPTIONS, &mut options)? {
            return Err(Error::new(format!("cannot read '{rest}' as a sequence")));
        }
        generate(&options, &mut items)?;
    }
    Ok(items)
}

fn generate(options: &Options, items: &mut Vec<Value>) -> Result<()> {
    let number = |name| options.integer(name).map(|number| number.map(i128::from));
    let (start, stride) = (number("start")?.unwrap_or(1), number("stride")?.unwrap_or(1));
    let end = match (number("end")?, number("count")?) {
        (Some(end), None) => end,
        (None, Some(0)) => return Ok(()),
        // Counting down, this overshoots; so does Ansible.
        (None, Some(count)) => start + count * stride - 1,
        _ => return Err(Error::new("a sequence needs either count or end")),
    };
    if stride == 0 {
        return Ok(());
    }
    if (end - start).signum() == -stride.signum() {
        return Err(Error::new(format!("a stride of {stride} does not lead from {start} to {end}")));
    }
    let format = options.text("format", "%d")?;
    if format.matches('%').count() != 1 {
        return Err(Error::new(format!("the format '{format}' must hold one %")));
    }
    let last = (end - start) / stride;
    check_items(usize::try_from(last).unwrap_or(usize::MAX).saturating_add(items.len()))?;
    let mut bytes = 0;
    for step in 0..=last {
        let item = binary(
            Operator::Rem,
            &format.clone().into(),
            &num_bigint::BigInt::from(start + step * stride).into(),
        )?;
        bytes += item.expect_str()?.len();
        check_text(bytes)?;
        items.push(item);
    }
    Ok(())
}
