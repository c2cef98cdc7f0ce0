//! A routed machine's transitions, with its groups opened up, and the search for routes.

use serde_json::Value;

use super::mixer::{Crossing, State};
use super::reading::{join, list, text, units};
use super::{Context, Knob, Reader, expression};

#[derive(Clone)]
pub struct Way {
    pub from: String,
    pub to: String,
    pub is_auto: bool,
    /// From the innermost machine out.
    pub priority: Vec<(u64, std::cmp::Reverse<(bool, usize)>)>,
    pub is_from_any: bool,
    pub interrupts: bool,
    /// Whether a route takes it only to its goal.
    ends_route: bool,
    cost: f64,
    /// Expressions, of which a condition is the simplest.
    guards: Vec<String>,
    /// If it waits for the end, whether it breaks a loop to find one.
    pub wait: Option<bool>,
    pub crossing: Crossing,
}

impl Way {
    pub fn is_open(&self, context: &Context) -> bool {
        self.guards.iter().all(|guard| expression::holds(guard, context))
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.guards.iter().flat_map(|guard| guard.split(' '))
    }

    /// This way and then the next, one of which is outside a group.
    fn then(&self, next: &Self, outer: &Self) -> Self {
        Self {
            from: self.from.clone(),
            to: next.to.clone(),
            is_auto: self.is_auto && next.is_auto,
            priority: [&self.priority[..], &next.priority].concat(),
            cost: self.cost + next.cost,
            guards: [&self.guards[..], &next.guards].concat(),
            wait: self.wait.max(next.wait),
            is_from_any: outer.is_from_any,
            ends_route: outer.ends_route,
            interrupts: self.interrupts || next.interrupts,
            crossing: Crossing {
                silences: self.crossing.silences || next.crossing.silences,
                ..outer.crossing.clone()
            },
        }
    }
}

/// A machine's states and ways. The names of those in a `group` start with its own.
pub fn read(reader: &mut Reader, node: &Value, path: &str, group: &str) -> (Vec<State>, Vec<Way>) {
    let mut ways = own_ways(reader, node, path, group);
    let mut states = Vec::new();
    for state in list(&node["states"]) {
        let (name, path) = (join(group, text(&state["name"])), join(path, text(&state["name"])));
        if state["node"]["kind"] != "grouped" {
            let node = Some(reader.node(&state["node"], &path));
            states.push(State { name, node, is_resumed: false });
            continue;
        }
        let (members, inner) = read(reader, &state["node"], &path, &name);
        let (start, end) = (join(&name, "Start"), join(&name, "End"));
        let through = |outer: &Way| -> Vec<Way> {
            let entries = inner.iter().filter(|way| outer.to == name && way.from == start);
            let exits = inner.iter().filter(|way| outer.from == name && way.to == end);
            let joined = entries.map(|entry| outer.then(entry, outer));
            let joined = joined.chain(exits.map(|exit| exit.then(outer, outer)));
            if outer.to == name || outer.from == name {
                joined.collect()
            } else {
                vec![outer.clone()]
            }
        };
        ways = ways.iter().flat_map(through).collect();
        ways.extend(inner.into_iter().filter(|way| way.from != start && way.to != end));
        states.extend(members);
    }
    let from_each = |way: Way| -> Vec<Way> {
        let outermost = |name: &str| name.split('/').next().map(String::from);
        let others = states.iter().filter(|state| outermost(&state.name) != outermost(&way.to));
        match way.is_from_any {
            true => others.map(|state| Way { from: state.name.clone(), ..way.clone() }).collect(),
            false => vec![way],
        }
    };
    let ways = ways.into_iter().flat_map(from_each).collect();
    (states, ways)
}

fn own_ways(reader: &mut Reader, node: &Value, path: &str, group: &str) -> Vec<Way> {
    let initial = serde_json::json!({"from": "Start", "to": node["initial"], "advance": "auto"});
    let all = node.get("initial").map(|_| &initial).into_iter().chain(list(&node["transitions"]));
    let position = |name: &Value| {
        let state = list(&node["states"]).iter().find(|state| state["name"] == *name)?;
        state["position"][0].as_f64()
    };
    let mut ways = Vec::new();
    for (index, source) in all.enumerate().filter(|(_, each)| each["advance"] != "disabled") {
        let condition = source["condition"].as_str().map(|name| match reader.is_declared(name) {
            true => name.into(),
            false => reader.own(path, &join("conditions", name), Knob::Flag, 0.0),
        });
        let priority = source["priority"].as_u64().unwrap_or(1);
        let ends = position(&source["from"]).zip(position(&source["to"]));
        let is_from_any = source["from"] == "*";
        let effect = |field: &str| source[field].as_bool().unwrap_or(is_from_any);
        ways.push(Way {
            is_from_any,
            ends_route: is_from_any && source["advance"] == "auto",
            interrupts: effect("interrupt"),
            from: join(group, text(&source["from"])),
            to: join(group, text(&source["to"])),
            is_auto: source["advance"] == "auto",
            priority: vec![(priority, std::cmp::Reverse((is_from_any, index)))],
            cost: priority as f64 * ends.map_or(1.0, |(from, to)| (to - from).abs()),
            guards: condition
                .into_iter()
                .chain(source["expression"].as_str().map(Into::into))
                .collect(),
            wait: (source["switch"] == "at_end").then_some(source["break_loop_at_end"] == true),
            crossing: Crossing {
                silences: effect("silence"),
                ..Crossing::read(source, units(&source["xfade"], 0.0))
            },
        });
    }
    ways
}

/// The ways to take, in order: a direct one, or else the cheapest of all the routes there are.
pub fn route(ways: &[Way], from: &str, to: &str) -> Option<Vec<usize>> {
    let direct = (0..ways.len()).filter(|&way| ways[way].from == from && ways[way].to == to);
    if let Some(way) = direct.min_by_key(|&way| (ways[way].priority[0].0, ways[way].is_from_any)) {
        return Some(vec![way]);
    }
    if from == to {
        return None;
    }
    let (mut open, mut complete) = (vec![Vec::<usize>::new()], Vec::new());
    while let Some(route) = open.pop() {
        let at = route.last().map_or(from, |&way| &ways[way].to);
        if at == to {
            complete.push((
                route.iter().map(|&way| ways[way].cost).sum::<f64>(),
                route.len(),
                route,
            ));
        } else if route.iter().all(|&way| ways[way].from != at) {
            let onward = (0..ways.len()).filter(|&way| {
                ways[way].from == at && (!ways[way].ends_route || ways[way].to == to)
            });
            open.extend(onward.map(|way| [&route[..], &[way]].concat()));
        }
    }
    complete.into_iter().min_by(|a, b| a.partial_cmp(b).unwrap()).map(|(.., route)| route)
}
