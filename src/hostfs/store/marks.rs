//! Carries secret marks through an edit: from its arguments and the file, into its record and the new file.

use super::{Applied, Content};
use crate::hostfs::edit::{Change, Edit, Text};
use crate::value::Result;
use crate::value::secret::{Decoys, Mark, Public, Secrecy};

/// `applied` with the marks that `edit` and `before` give it. The edit is rehearsed with decoys to find them.
pub fn carry(edit: &Edit, before: Option<&Content>, mut applied: Applied) -> Result<Applied> {
    let (decoys, mut rehearsal, mut of_edit) = (Decoys::default(), edit.clone(), None);
    for text in texts(&mut rehearsal) {
        if let Some(mark) = text.marked().mark() {
            of_edit = Secrecy::either(of_edit, Some(mark.secrecy()));
            *text = decoys.text(text.marked()).into();
        }
    }
    if let Some(secrecy) = of_edit {
        let mark = Public::default().mark(&applied.record.bytes()?, Some(&rehearsal.to_json()?), secrecy);
        applied.record = applied.record.with_mark(mark);
    }
    let of_file = before.and_then(Content::mark);
    let (Some(secrecy), Some(after)) =
        (Secrecy::either(of_edit, of_file.map(Mark::secrecy)), &applied.edited.text)
    else {
        return Ok(applied);
    };
    let old = before.map(Content::bytes).transpose()?;
    let decoyed =
        old.as_ref().map(|old| of_file.map_or_else(|| old.to_vec(), |mark| decoys.bytes(old, mark)));
    let rehearsed = rehearsal.apply(decoyed.as_deref()).ok().and_then(|edited| edited.text);
    // An edit whose pattern looks for a secret does something else to a decoy, so both files count.
    let mut public = Public::default();
    [&rehearsed, &decoyed].into_iter().flatten().for_each(|text| public.add(text, None));
    old.iter().filter(|_| of_file.is_some()).for_each(|old| public.add(old, of_file));
    let mark = public.mark(&after.bytes()?, rehearsed.as_deref(), secrecy);
    applied.edited.text = Some(after.clone().with_mark(mark));
    Ok(applied)
}

fn texts(edit: &mut Edit) -> Vec<&mut Text> {
    match &mut edit.change {
        Change::Line(it) => {
            let all = [
                &mut it.regexp,
                &mut it.search_string,
                &mut it.line,
                &mut it.insertafter,
                &mut it.insertbefore,
            ];
            all.into_iter().flatten().collect()
        }
        Change::Block(it) => {
            let places = [&mut it.insertafter, &mut it.insertbefore].into_iter().flatten();
            places.chain([&mut it.marker, &mut it.marker_begin, &mut it.marker_end, &mut it.block]).collect()
        }
        Change::Replace(it) => [&mut it.after, &mut it.before]
            .into_iter()
            .flatten()
            .chain([&mut it.regexp, &mut it.replace])
            .collect(),
        Change::Ini(it) => {
            let required =
                it.section_has_values.iter_mut().flat_map(|it| it.values.iter_mut().chain([&mut it.option]));
            required.chain(&mut it.values).chain([&mut it.section, &mut it.option]).collect()
        }
        Change::Touch => Vec::new(),
    }
}
