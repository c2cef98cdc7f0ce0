//! Searching a recording for instances that were in a state, such as "in Fall for over 2 s".

use std::ops::{Range, RangeInclusive};
use std::str::FromStr;

use throng::Graph;
use throng_formats::unknown_name;

use super::{Log, TICK_RATE};

const HELP: &str = "Write a search as: in Fall for over 2 s";

/// A state, and how long a stay in it may last.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    state: String,
    limit: Option<Limit>,
}

/// A length of time, in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Limit {
    Over(f64),
    Under(f64),
}

/// A stay that fits a query.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// The instance's slot.
    pub slot: usize,
    /// The ticks that it was in the state.
    pub ticks: Range<u32>,
}

impl FromStr for Query {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let words = Vec::from_iter(text.split_whitespace());
        let is =
            |word: &str, options: &[&str]| options.iter().any(|it| word.eq_ignore_ascii_case(it));
        let words = if words.len() > 1 && is(words[0], &["in"]) { &words[1..] } else { &words };
        let end = words.iter().rposition(|word| is(word, &["for"])).unwrap_or(words.len());
        let limit = match words.get(end + 1..) {
            None => None,
            Some([word, time @ ..]) if is(word, &["over", ">"]) => {
                Some(Limit::Over(seconds(time)?))
            }
            Some([word, time @ ..]) if is(word, &["under", "<"]) => {
                Some(Limit::Under(seconds(time)?))
            }
            Some(_) => return Err(HELP.into()),
        };
        Ok(Self { state: words[..end].join(" ").trim_matches(['"', '\'']).into(), limit })
    }
}

fn seconds(words: &[&str]) -> Result<f64, String> {
    let text = words.concat().to_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let scale = match unit {
        "" | "s" | "sec" | "second" | "seconds" => 1.0,
        "ms" => 1e-3,
        "tick" | "ticks" => 1.0 / f64::from(TICK_RATE),
        _ => return Err(HELP.into()),
    };
    number.parse::<f64>().map(|number| number * scale).map_err(|_| HELP.into())
}

pub(super) fn run(
    query: &Query,
    graph: &Graph,
    log: &Log,
    recorded: RangeInclusive<u32>,
) -> Result<Vec<Found>, String> {
    let wanted = wanted_states(&query.state, graph)?;
    let mut found: Vec<Found> = Vec::new();
    for (slot, machine) in
        (0..log.slots()).flat_map(|slot| (0..log.machines().len()).map(move |it| (slot, it)))
    {
        for stay in log.stays(machine, slot, recorded.clone()).filter(|stay| wanted[stay.state]) {
            // The states of a group make one stay.
            match found
                .last_mut()
                .filter(|last| last.slot == slot && last.ticks.end == stay.ticks.start)
            {
                Some(last) => last.ticks.end = stay.ticks.end,
                None => found.push(Found { slot, ticks: stay.ticks }),
            }
        }
    }
    found.retain(|Found { ticks, .. }| {
        let seconds = ticks.len() as f64 / f64::from(TICK_RATE);
        // A stay that the recording cuts may have been longer.
        let is_whole = ticks.start > *recorded.start() && ticks.end <= *recorded.end();
        match query.limit {
            Some(Limit::Over(least)) => seconds > least,
            Some(Limit::Under(most)) => seconds < most && is_whole,
            None => true,
        }
    });
    found.sort_by_key(|found| std::cmp::Reverse(found.ticks.len()));
    Ok(found)
}

/// For each state, whether it or its group has this name, or a path that ends with it.
fn wanted_states(name: &str, graph: &Graph) -> Result<Vec<bool>, String> {
    let ending = format!("/{}", name.to_lowercase());
    let is_named = |path: &&str| format!("/{}", path.to_lowercase()).ends_with(&ending);
    let groups = Vec::from_iter(graph.groups().filter(is_named).map(|path| format!("{path}/")));
    let is_wanted = |path: &str| {
        let own_name =
            graph.state(path).and_then(|it| graph.state_info(it)).map_or("", |it| it.name);
        let machine = &path[..path.len() - own_name.len()];
        is_named(&path) || groups.iter().any(|it| path.starts_with(it) && it.len() > machine.len())
    };
    let wanted = Vec::from_iter(graph.states().map(is_wanted));
    let names = graph.states().chain(graph.groups()).filter_map(|path| path.rsplit('/').next());
    if wanted.contains(&true) { Ok(wanted) } else { Err(unknown_name("state", name, names)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_can_be_typed_in_several_ways() {
        let query = |state: &str, limit| Ok(Query { state: state.into(), limit });
        for text in ["in Fall for over 2 s", "Fall for > 2s", " IN  \"Fall\" FOR OVER 2000 ms"] {
            assert_eq!(text.parse(), query("Fall", Some(Limit::Over(2.0))));
        }
        assert_eq!(
            "in Hit react for under 30 ticks".parse(),
            query("Hit react", Some(Limit::Under(0.5)))
        );
        assert_eq!("In".parse(), query("In", None));
        for text in ["Fall for", "Fall for 2 s", "Fall for over two", "Fall for over 2,5 s"] {
            assert_eq!(text.parse::<Query>(), Err(HELP.into()));
        }
    }
}
