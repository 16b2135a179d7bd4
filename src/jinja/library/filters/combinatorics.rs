//! Filters that make tuples out of sequences.

use std::sync::Arc;

use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot, elements};
use crate::value::{Error, Result, Value, budget, check_items};

pub const TABLE: Table = &[
    ("combinations", combinations),
    ("permutations", permutations),
    ("product", product),
    ("zip", zip),
    ("zip_longest", zip_longest),
];

type Pool = Arc<Vec<Value>>;

/// The input and each positional argument as a list, and the one keyword that may follow them.
fn pools(value: &Value, mut args: Args, keyword: &str) -> Result<(Vec<Pool>, Option<Value>)> {
    let others = std::mem::take(&mut args.positional);
    let [option] = args.bind([keyword])?;
    Ok(([value].into_iter().chain(&others).map(Value::iterate).collect::<Result<_>>()?, option))
}

/// Every element of every tuple counts towards the limit, with room for a few in each.
fn check_rows(rows: usize, width: usize) -> Result<()> {
    check_items(rows.max(width))?;
    check_items(rows * width / 4)
}

fn zip(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let (pools, strict) = pools(value, args, "strict")?;
    let shortest = pools.iter().map(|pool| pool.len()).min().unwrap_or(0);
    if strict.flag_or(false)? && pools.iter().any(|pool| pool.len() > shortest) {
        return Err(Error::new("the sequences differ in length"));
    }
    // Python reads one more element of each sequence before the first that ends.
    let mut surplus = pools.iter().map_while(|pool| pool.get(shortest));
    surplus.try_for_each(|item| elements::movable(item).map(drop))?;
    rows(&pools, shortest, &Value::None)
}

fn zip_longest(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let (pools, filler) = pools(value, args, "fillvalue")?;
    rows(&pools, pools.iter().map(|pool| pool.len()).max().unwrap_or(0), &filler.unwrap_or_default())
}

fn rows(pools: &[Arc<Vec<Value>>], count: usize, filler: &Value) -> Result<Value> {
    check_rows(count, pools.len())?;
    pools
        .iter()
        .flat_map(|pool| pool.iter().take(count))
        .try_for_each(|item| elements::movable(item).map(drop))?;
    let row = |at| Value::tuple(pools.iter().map(|pool| pool.get::<usize>(at).unwrap_or(filler).clone()));
    Ok(Value::list((0..count).map(row)))
}

fn count(value: &Value) -> Result<usize> {
    usize::try_from(value.expect_int()?).map_err(|_| Error::new("the count cannot be negative"))
}

fn product(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let (pools, repeat) = pools(value, args, "repeat")?;
    pools.iter().flat_map(|pool| pool.iter()).try_for_each(|item| elements::movable(item).map(drop))?;
    let width = pools.len().saturating_mul(repeat.as_ref().map_or(Ok(1), count)?);
    check_items(width)?;
    let pools: Vec<_> = pools.iter().cycle().take(width).collect();
    let total = pools.iter().fold(1, |total: usize, pool| total.saturating_mul(pool.len()));
    check_rows(total, width)?;
    Ok(Value::list((0..total).map(|number| {
        let mut period = total;
        Value::tuple(pools.iter().map(|pool| {
            period /= pool.len();
            pool[number / period % pool.len()].clone()
        }))
    })))
}

fn combinations(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let (pool, size) = (elements::items(value)?, count(&args.require(["r"])?[0])?);
    let Some(spare) = pool.len().checked_sub(size) else { return Ok(Vec::new().into()) };
    arrangements(&pool, (0..size).collect(), size, |chosen| {
        let at = (0..size).rfind(|at| chosen[*at] < at + spare)?;
        let next = chosen[at] + 1;
        chosen.splice(at.., next..next + size - at);
        Some(())
    })
}

fn permutations(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let pool = elements::items(value)?;
    let size = args.bind(["r"])?[0].given().map_or(Ok(pool.len()), count)?;
    let Some(spare) = pool.len().checked_sub(size) else { return Ok(Vec::new().into()) };
    check_rows((spare + 1..=pool.len()).fold(1, usize::saturating_mul), size)?;
    if size <= 1 {
        return arrangements(&pool, vec![0], size, |order| {
            order[0] += 1;
            (size == 1 && order[0] < pool.len()).then_some(())
        });
    }
    // With the unused tail reversed, the next order of the whole differs in the part that is used.
    arrangements(&pool, (0..pool.len()).collect(), size, |order| {
        order[size..].reverse();
        let at = order.windows(2).rposition(|pair| pair[0] < pair[1])?;
        let larger = order.iter().rposition(|each| *each > order[at])?;
        order.swap(at, larger);
        order[at + 1..].reverse();
        Some(())
    })
}

/// A tuple of the first `size` indices, for each state until `advance` finds no more.
fn arrangements(
    pool: &[Value],
    mut indices: Vec<usize>,
    size: usize,
    advance: impl Fn(&mut Vec<usize>) -> Option<()>,
) -> Result<Value> {
    let mut rows = Vec::new();
    loop {
        rows.push(Value::tuple(indices[..size].iter().map(|at| pool[*at].clone())));
        check_rows(rows.len(), size)?;
        budget::spend(indices.len() / 8)?;
        if advance(&mut indices).is_none() {
            return Ok(rows.into());
        }
    }
}
