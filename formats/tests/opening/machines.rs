//! Broken state machines.

use throng_formats::ease::Ease;
use throng_formats::events::{Action, EventKey};
use throng_formats::graphs::{
    Comparison, Condition, Graph, Machine, Op, Operand, PHASE_UNITS, Routing, State, Token,
    Transition, Wait,
};
use throng_formats::limits::{MAX_EXPRESSION_DEPTH, MAX_FADE, MAX_ROUTED_STATES};
use throng_formats::{Contents, Time};

use crate::graphs::{CLIP, first, replace, tree};
use crate::{assert_refused, repeat_last};

const PUSH: Token = Token::Push(Operand::Constant(1.0));
const CALL: EventKey =
    EventKey { at: 0, track: 0, target: 0, name: 0, action: Action::Method, arguments: 0 };

/// The graph that is one machine of three cycles, and is not routed.
fn ordered(contents: &mut Contents) -> &mut Graph {
    &mut contents.graphs[0]
}

fn unrouted(contents: &mut Contents) -> &mut Machine {
    let Op::Machine(machine) = &mut ordered(contents).nodes[0].op else { panic!("not a machine") };
    machine
}

/// The tree's first machine. It has states 0 to 8, of which the last two are `Start` and `End`.
fn routed(contents: &mut Contents) -> &mut Machine {
    first!(contents, Op::Machine(machine) => machine)
}

fn routing(contents: &mut Contents) -> &mut Routing {
    routed(contents).routing.as_mut().unwrap()
}

fn routed_state(contents: &mut Contents) -> &mut State {
    &mut tree(contents).states[0]
}

fn transition(contents: &mut Contents) -> &mut Transition {
    &mut tree(contents).transitions[0]
}

fn condition(parameter: u16, value: f32) -> Vec<Condition> {
    vec![Condition { parameter, comparison: Comparison::Less, value }]
}

/// Leaves only a routed machine of so many states, with `Start` and `End` first. The states with
/// these indices play a clip.
fn bare_machine(contents: &mut Contents, count: usize, playing: &[usize]) {
    let machine = Machine {
        state_count: count as u16,
        initial: 0,
        routing: Some(Routing { end: 1, entrance: None, nested: false, reset_ends: false }),
        ..routed(contents).clone()
    };
    let state = |index: usize| State {
        path: index.to_string(),
        name: index.to_string(),
        node: playing.iter().position(|&it| it == index).map(|place| place as u16 + 1),
        routes: vec![None; count],
        ..State::default()
    };
    let ops = [Op::Machine(machine)].into_iter().chain(vec![CLIP; playing.len()]);
    replace(contents, ops).states = (0..count).map(state).collect();
}

#[test]
fn machines() {
    assert_refused(&[
        (
            |it| unrouted(it).state_count = 4,
            r#"graph "ordered", node "": its states are missing or out of order"#,
        ),
        (
            |it| {
                first!(it, Op::Machine(machine) if machine.first_state > 0 => machine).first_state =
                    99
            },
            r#"graph "tree", node "Body/Stunt/Land": its states are missing or out of order"#,
        ),
        (
            |it| ordered(it).states.push(State::default()),
            r#"graph "ordered": a state has no machine"#,
        ),
        (
            |it| unrouted(it).initial = 3,
            r#"graph "ordered", node "": its initial state is not one of its own"#,
        ),
        (
            |it| unrouted(it).request = Some(0),
            r#"graph "ordered", node "": "jump" is not a Request"#,
        ),
        (
            |it| repeat_last(&mut unrouted(it).any_exits),
            r#"graph "ordered", node "": its transitions from any state are repeated or out of order"#,
        ),
        (
            |it| unrouted(it).any_exits.push(99),
            r#"graph "ordered", node "": transition 99 does not exist"#,
        ),
        (
            |it| routed(it).any_exits.push(0),
            r#"graph "tree", node "Body": it is routed, but has transitions from any state"#,
        ),
        (|it| routing(it).end = 9, r#"graph "tree", node "Body": it has no End of its own"#),
        (|it| routing(it).end = 7, r#"graph "tree", node "Body": it has no End of its own"#),
        (
            |it| routing(it).entrance = Some(8),
            r#"graph "tree", node "Body": its entrance is not a state that it can play"#,
        ),
        (
            |it| routing(it).entrance = Some(9),
            r#"graph "tree", node "Body": its entrance is not a state that it can play"#,
        ),
        (
            |it| bare_machine(it, MAX_ROUTED_STATES + 1, &[]),
            r#"graph "new", node "0": it has 1025 states, and the limit is 1024"#,
        ),
    ]);
}

#[test]
fn states() {
    assert_refused(&[
        (
            |it| ordered(it).states[1].path = "fall".into(),
            r#"graph "ordered": two states are called "fall""#,
        ),
        (
            |it| ordered(it).states[1].name = "fall".into(),
            r#"graph "ordered", node "": two states are called "fall""#,
        ),
        (
            |it| bare_machine(it, 3, &[]),
            r#"graph "new", node "0", state "2": it has nothing to play"#,
        ),
        (
            |it| bare_machine(it, 3, &[1, 2]),
            r#"graph "new", node "0", state "1": Start and End cannot play anything"#,
        ),
        (
            |it| tree(it).states[7].events.push(CALL),
            r#"graph "tree", node "Body", state "Start": it has events, but no cycle"#,
        ),
        (
            |it| ordered(it).states[0].events = vec![EventKey { at: PHASE_UNITS + 1, ..CALL }],
            r#"graph "ordered", node "", state "fall", event 0: it lies before the start or after the end"#,
        ),
        (
            |it| ordered(it).states[0].exits = vec![2, 1],
            r#"graph "ordered", node "", state "fall": its exits are repeated or out of order"#,
        ),
        (
            |it| ordered(it).states[0].exits = unrouted(it).any_exits.clone(),
            r#"graph "ordered", node "", state "fall": transition 0 is listed twice"#,
        ),
        (
            |it| ordered(it).states[0].edges.push(0),
            r#"graph "ordered", node "", state "fall": it has routes, but its machine is not routed"#,
        ),
        (
            |it| ordered(it).states[0].routes.push(None),
            r#"graph "ordered", node "", state "fall": it has routes, but its machine is not routed"#,
        ),
        (
            |it| repeat_last(&mut routed_state(it).edges),
            r#"graph "tree", node "Body", state "Move": transition 7 is listed twice"#,
        ),
        (
            |it| routed_state(it).exits = vec![routed_state(it).edges[0]; 2],
            r#"graph "tree", node "Body", state "Move": an exit is repeated"#,
        ),
        (
            |it| repeat_last(&mut routed_state(it).routes),
            r#"graph "tree", node "Body", state "Move": it needs an entry in its routes for each state"#,
        ),
        (
            |it| routed_state(it).exits.push(99),
            r#"graph "tree", node "Body", state "Move": transition 99 does not leave it"#,
        ),
        (
            |it| routed_state(it).routes[1] = Some(tree(it).states[7].edges[0]),
            r#"graph "tree", node "Body", state "Move": transition 6 does not leave it"#,
        ),
    ]);
}

#[test]
fn transitions() {
    assert_refused(&[
        (
            |it| repeat_last(&mut tree(it).transitions),
            r#"graph "tree", transition 18: no machine has it"#,
        ),
        (
            |it| ordered(it).transitions[0].to = 3,
            r#"graph "ordered", node "": transition 0 leads out of the machine"#,
        ),
        (
            |it| transition(it).duration = MAX_FADE + Time::from_units(1),
            r#"graph "tree", transition 0: a fade is outside 0 to 300 s"#,
        ),
        (
            |it| transition(it).curve = Ease::Custom(vec![[0.6, 0.0], [0.4, 1.0]]),
            r#"graph "tree", transition 0: it has a custom ease whose points are out of order"#,
        ),
        (
            |it| transition(it).wait = Wait::Phase(PHASE_UNITS + 1),
            r#"graph "tree", transition 0: its exit time is outside the cycle"#,
        ),
        (
            |it| transition(it).conditions = condition(17, 0.0),
            r#"graph "tree", transition 0: parameter 17 does not exist"#,
        ),
        (
            |it| transition(it).conditions = condition(0, 0.0),
            r#"graph "tree", transition 0: a condition tests a Vec2"#,
        ),
        (
            |it| transition(it).conditions = condition(1, f32::NAN),
            r#"graph "tree", transition 0: a number is not finite"#,
        ),
        (
            |it| transition(it).expression = vec![Token::Push(Operand::Parameter(17, 0))],
            r#"graph "tree", transition 0: parameter 17 does not exist"#,
        ),
        (
            |it| transition(it).expression = vec![PUSH, Token::Add],
            r#"graph "tree", transition 0: its expression lacks an operand"#,
        ),
        (
            |it| transition(it).expression = vec![PUSH, PUSH],
            r#"graph "tree", transition 0: its expression lacks an operator"#,
        ),
        (
            |it| transition(it).expression = vec![PUSH; MAX_EXPRESSION_DEPTH + 1],
            r#"graph "tree", transition 0: it has 33 numbers on its expression's stack, and the limit is 32"#,
        ),
    ]);
}
