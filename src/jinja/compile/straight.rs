//! Finds the templates that need no VM. Most have no branch, loop, local or call, and are only a row of operations.

use crate::jinja::program::{Instruction, Op, Site};

/// A longer template gains little, and is left to meet the VM's limits.
const MOST_SITES: usize = 64;

/// The lowered `source` in postfix order, if it holds nothing but `{{ 0|_(site, operands...) }}`.
pub fn instructions(source: &str, sites: &[Site]) -> Option<Vec<Instruction>> {
    if sites.len() > MOST_SITES || sites.iter().any(|site| matches!(site.op, Op::Call(_))) {
        return None;
    }
    let source =
        source.strip_prefix("{% with %}").map_or(Some(source), |it| it.strip_suffix("{% endwith %}"))?;
    // For each call that is open: its site, and how many values it takes so far.
    let (mut instructions, mut open, mut rest) = (Vec::new(), Vec::new(), source);
    while !rest.is_empty() {
        if let Some(after) = rest.strip_prefix("|_(") {
            let site;
            (site, rest) = after.split_at(after.find([',', ')'])?);
            open.push((site.parse().ok()?, 2));
            instructions.push(Instruction::Placeholder);
            continue;
        }
        let token = ["{{0", ",0", ")", "}}"].into_iter().find(|token| rest.starts_with(token))?;
        rest = &rest[token.len()..];
        instructions.push(match token {
            "{{0" => Instruction::Placeholder,
            ",0" => {
                open.last_mut()?.1 += 1;
                Instruction::Placeholder
            }
            ")" => open.pop().map(|(site, values)| Instruction::Apply { site, values })?,
            _ => Instruction::Drop,
        });
    }
    Some(instructions)
}

#[cfg(test)]
mod tests {
    use crate::jinja::compile::{Form, compile};
    use crate::jinja::{Dialect, Syntax};

    #[test]
    fn only_branches_loops_locals_and_calls_need_the_vm() {
        let is_straight = |text: &str, form| {
            let compiled = compile("p".into(), &text.into(), form, &Syntax::default(), Dialect::default());
            compiled.ok().unwrap().0.straight.is_some()
        };
        assert!(is_straight("{{ a }}/{{ b.c | join(d, attribute=[e]) ~ f.split() }}", Form::Inline));
        assert!(is_straight("a.rc != 0", Form::Condition));
        for text in ["{{ a or b }}", "{% set a = 1 %}{{ a }}", "{% if a %}b{% endif %}", "{{ range(1) }}"] {
            assert!(!is_straight(text, Form::Inline), "{text}");
        }
    }
}
