//! Draws a routed machine's states and transitions.

use throng_formats::source::graph::{
    ANY, Advance, END, Machine, Node, START, State, SwitchMode, Transition,
};

use super::groups::has_any_state;
use super::{effects, requirements};
use crate::graph::dot::{Drawing, Named, Shape, captions, style};
use crate::graph::given;

/// Draws the machine. Returns the shape that its pose is drawn from: the last state listed.
pub(super) fn draw<'a>(drawing: &mut Drawing<'a>, machine: &'a Machine) -> Shape {
    let mut last = drawing.canvas.shape(&[START], style::TERMINAL);
    let mut states = Named::from([(START, last)]);
    for State { name, node, .. } in &machine.states {
        last = match node {
            Node::Name(clip) if !drawing.is_tree_node(clip) && clip == name => {
                drawing.canvas.shape(&[name], style::STATE)
            }
            Node::Name(clip) if !drawing.is_tree_node(clip) => {
                drawing.canvas.shape(&[name, &format!("plays {clip}")], style::STATE)
            }
            _ => {
                let state = drawing.canvas.shape(&[name], style::STATE);
                drawing.feed(state, node, String::new());
                state
            }
        };
        states.insert(name, last);
    }
    if machine.transitions.iter().any(|transition| transition.to == END) {
        last = drawing.canvas.shape(&[END], style::TERMINAL);
        states.insert(END, last);
    }
    let has_any = has_any_state(machine);
    if has_any {
        states.insert(ANY, drawing.canvas.shape(&["Any state"], style::TERMINAL));
    }
    if let Some(initial) = given(&machine.initial) {
        drawing.transition(&mut states, START, initial, &[], style::AUTO);
    }
    for transition @ Transition { from, to, advance, .. } in &machine.transitions {
        let style = match advance {
            Advance::Auto => style::AUTO,
            Advance::Enabled => style::TRAVELLED,
            Advance::Disabled => style::DISABLED,
        };
        drawing.transition(
            &mut states,
            from,
            to,
            &transition_caption(transition, has_any && from == ANY),
            style,
        );
    }
    last
}

fn transition_caption(transition: &Transition, from_any: bool) -> Vec<String> {
    let mut lines = requirements(transition);
    lines.extend(transition.priority.filter(|&it| it != 1).map(|it| format!("priority {it}")));
    lines.push(captions::flag(transition.switch == SwitchMode::Sync, "sync"));
    lines.push(captions::fade(transition.xfade, transition.inertial, transition.sync));
    lines.push(captions::effects(effects(transition, from_any)));
    lines
}
