//! Routed state machines, and the node that switches between its inputs.

use super::Node;
use crate::ease::Ease;

/// The state that a routed machine begins in.
pub const START: &str = "Start";
/// The state in which a routed machine holds its last pose, and is complete.
pub const END: &str = "End";
/// What a transition leaves if it is from any state.
pub const ANY: &str = "*";

document! {
    /// A state machine that a game can travel in. It also has the states `Start` and `End`.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct Machine {
        /// How the machine behaves inside another node.
        #[serde(default)]
        pub kind: MachineKind,
        /// Whether a travel to the current state restarts it.
        #[serde(default)]
        pub allow_self_transitions: bool,
        /// Whether `Start` and `End` show the rest pose, which transitions fade from and to. By
        /// default, the first and the last state stand in for them.
        #[serde(default)]
        pub reset_ends: bool,
        /// The states. There must be at least one.
        pub states: Vec<State>,
        /// Where `Start` is, for the cost of routes.
        pub start_position: Option<[f64; 2]>,
        /// Where `End` is, for the cost of routes.
        pub end_position: Option<[f64; 2]>,
        /// Short for an `auto` transition from `Start` to this state, before all the others.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "state")))]
        pub initial: Option<String>,
        /// The transitions between the states.
        #[serde(default)]
        pub transitions: Vec<Transition>,
    }

    /// How a machine behaves inside another node.
    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum MachineKind {
        /// A restart takes the machine back to `Start`.
        #[default]
        Root,
        /// A restart begins the current state again. A state with no way out also completes the
        /// machine.
        Nested,
        /// The machine is a state of another, which steers it through its `Start` and its `End`.
        Grouped,
    }

    /// A state of a routed machine.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct State {
        /// The state's name, unique in the machine.
        #[cfg_attr(test, schemars(extend("x-declares" = "state")))]
        pub name: String,
        /// The node that the state plays.
        pub node: Node,
        /// The state's position, for routes. A transition costs its priority times the distance
        /// between its states, or times 1.
        pub position: Option<[f64; 2]>,
    }

    /// A way from one state of a routed machine to another.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct Transition {
        /// The state to leave, `Start`, or `*` for every state but `to`.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "state")))]
        pub from: String,
        /// The state to enter, or `End`.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "state")))]
        pub to: String,
        /// What may take the transition.
        #[serde(default)]
        pub advance: Advance,
        /// When the transition begins.
        #[serde(default)]
        pub switch: SwitchMode,
        /// How long the fade takes.
        #[serde(default)]
        pub xfade: f64,
        /// The weight of the destination through the fade.
        #[serde(default)]
        pub curve: Ease,
        /// Whether the destination restarts, rather than resumes. Defaults to true.
        pub reset: Option<bool>,
        /// The transition's priority: the lowest is preferred. Defaults to 1.
        #[serde(default, deserialize_with = "crate::source::whole")]
        pub priority: Option<u64>,
        /// A declared bool or trigger that must be set. Any other name makes the bool
        /// `conditions/<name>`.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "parameter")))]
        pub condition: Option<String>,
        /// An expression that must be true as well, as in `speed > 0.1 and not crouching`.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "expression")))]
        pub expression: Option<String>,
        /// Whether, for `at_end`, the end of a loop's cycle counts.
        #[serde(default)]
        pub break_loop_at_end: bool,
        /// Starts the destination in step with the source, and keeps it so through the fade.
        pub sync: Option<SyncBy>,
        /// Whether to inertialize: play only the destination, and ease the jump in the pose away
        /// over `xfade`.
        #[serde(default)]
        pub inertial: bool,
        /// Whether the transition may begin during a fade. Defaults to true if it is from `*`.
        pub interrupt: Option<bool>,
        /// Whether what fades out fires no more events, and has its spans ended. Defaults to true if
        /// the transition is from `*`.
        pub silence: Option<bool>,
        /// Whether the instance's montages fade out too. Defaults to true if the transition is from
        /// `*`.
        pub stop_montages: Option<bool>,
    }

    /// What may take a transition.
    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum Advance {
        /// Nothing.
        Disabled,
        /// A travel.
        #[default]
        Enabled,
        /// A travel, or the machine itself while the condition and the expression hold.
        Auto,
    }

    /// When a transition begins.
    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    #[non_exhaustive]
    pub enum SwitchMode {
        /// At once.
        #[default]
        Immediate,
        /// At once, with the destination at the source's time in seconds.
        Sync,
        /// When no more of the source is left than the fade takes.
        AtEnd,
    }

    /// What clips that are in step have in common.
    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    #[non_exhaustive]
    pub enum SyncBy {
        /// The clips are equally far through their cycles.
        Phase,
        /// The clips are equally far between the same two sync markers.
        Markers,
    }

    /// Named inputs, of which the node's `transition_request` picks one.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct Switch {
        /// The inputs. There must be at least one.
        pub inputs: Vec<SwitchInput>,
        /// The input to begin with. Defaults to the first.
        #[cfg_attr(test, schemars(extend("x-refers-to" = "state")))]
        pub initial: Option<String>,
        /// How long a fade takes.
        #[serde(default)]
        pub xfade: f64,
        /// The weight of the new input through a fade.
        #[serde(default)]
        pub curve: Ease,
        /// Whether to inertialize: play only the new input, and ease the jump in the pose away over
        /// `xfade`.
        #[serde(default)]
        pub inertial: bool,
        /// Whether the inputs that are not picked play on.
        #[serde(default)]
        pub sync: bool,
        /// Whether a request for the current input restarts it.
        #[serde(default)]
        pub allow_self_transitions: bool,
    }

    /// An input of a transition node.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct SwitchInput {
        /// The name that the input is requested by.
        #[cfg_attr(test, schemars(extend("x-declares" = "state")))]
        pub name: String,
        /// The node that the input plays.
        pub node: Node,
        /// Whether the input restarts when it is picked, rather than resumes. Defaults to true.
        pub reset: Option<bool>,
        /// Whether the next input follows when this one ends. The first follows the last.
        #[serde(default)]
        pub auto_advance: bool,
        /// Whether, for `auto_advance`, the end of a loop's cycle counts.
        #[serde(default)]
        pub break_loop_at_end: bool,
    }
}
