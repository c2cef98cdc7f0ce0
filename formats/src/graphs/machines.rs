//! State machines. Ordered machines, routed machines and transition nodes all compile to a
//! [`Machine`].

use std::ops::Range;

use super::Operand;
use crate::Time;
use crate::ease::Ease;
use crate::events::EventKey;

stored! {
    /// A state machine. Its states and transitions are indices into the graph's lists.
    pub struct Machine {
        /// The index of the machine's first state.
        pub first_state: u16,
        /// The number of states, at least one.
        pub state_count: u16,
        /// The state that the machine begins in. For a routed machine this is `Start`.
        pub initial: u16,
        /// The transitions from any state, in rising order. Between these and a state's own exits,
        /// the lower index wins. A routed machine lists its own with each state that they leave.
        pub any_exits: Vec<u16>,
        /// Whether a transition from any state, or a travel, may lead to the current state.
        pub self_transitions: bool,
        /// Whether a restart begins the current state again, rather than the initial one.
        pub keeps_state: bool,
        /// Whether the states that have no weight play on.
        pub sync: bool,
        /// A request parameter that the transitions test. The machine clears the request whether or
        /// not one fires.
        pub request: Option<u16>,
        /// Set for a routed machine. A game can travel in such a machine, transitions without a
        /// fade chain within one step, and only one that interrupts begins during a fade. Any other
        /// machine fires at most one transition in a step, even during a fade.
        pub routing: Option<Routing>,
    }

    /// The settings that only a routed machine has.
    #[derive(Copy)]
    pub struct Routing {
        /// The state `End`.
        pub end: u16,
        /// The state that `Start` always advances to, whatever the parameters, if there is one.
        pub entrance: Option<u16>,
        /// Whether the machine also finishes when a state with no way out ends, and not only at
        /// `End`.
        pub nested: bool,
        /// Whether `Start` and `End` show the rest pose, which transitions fade from and to.
        /// Otherwise the first and the last state stand in for them.
        pub reset_ends: bool,
    }

    /// One state of a machine.
    #[derive(Default)]
    pub struct State {
        /// The machine's path and the state's name, with `/` between. Unique in the graph.
        pub path: String,
        /// The state's name, unique in its machine. A state in a group is `group/name`.
        pub name: String,
        /// The node that the state plays. Only `Start` and `End` have none.
        pub node: Option<u16>,
        /// The event keys, sorted by phase and then by track. Only a state whose node is a cycle
        /// has any.
        pub events: Vec<EventKey>,
        /// The transitions that fire without a travel, in the order they are tried. Unless the
        /// machine is routed, that is rising order.
        pub exits: Vec<u16>,
        /// In a routed machine, all the transitions that leave the state, in a travel's order of
        /// preference. These include `exits`.
        pub edges: Vec<u16>,
        /// In a routed machine, the first transition of the cheapest route to each of the machine's
        /// states.
        pub routes: Vec<Option<u16>>,
    }

    /// A change of state, and when to make it.
    #[derive(Default)]
    pub struct Transition {
        /// The destination state.
        pub to: u16,
        /// The length of the crossfade. Zero makes a cut.
        pub duration: Time,
        /// The easing of the destination's weight.
        pub curve: Ease,
        /// Whether the transition is inertialized: the graph cuts, and the pose pass smooths the
        /// jump over `duration`.
        pub inertial: bool,
        /// Where the destination starts.
        pub entry: Entry,
        /// The point that the source must have reached.
        pub wait: Wait,
        /// Tests that must all hold, unless a travel takes the transition.
        pub conditions: Vec<Condition>,
        /// An expression in postfix order, which must hold like the conditions. May be empty.
        pub expression: Vec<Token>,
        /// Whether it is a routed machine's transition from any state. Several states list such a
        /// transition, and it takes the machine off its route.
        pub from_any: bool,
        /// Whether a routed machine may begin it during a fade.
        pub interrupts: bool,
        /// Whether what it fades out fires no more events, and has its spans ended.
        pub silences: bool,
        /// Whether the instance's montages fade out with the source.
        pub stops_montages: bool,
        /// Text for people: where the transition is in its source file, and what it waits for.
        pub description: String,
    }

    /// Where a transition's destination starts.
    #[derive(Copy, Eq, Default)]
    pub enum Entry {
        /// At the destination's beginning.
        #[default]
        Restart,
        /// Where the destination was last left.
        Resume,
        /// At the source's time in seconds.
        Time,
        /// At the source's phase. The two keep in step through the fade.
        Phase,
        /// At the source's position between two sync markers. The two keep in step through the
        /// fade. Without a pattern of markers in common, the phase is used.
        Marker,
    }

    /// The point that a transition's source must have reached.
    #[derive(Copy, Eq, Default)]
    pub enum Wait {
        /// Any point.
        #[default]
        Nothing,
        /// An exit time, in [`PHASE_UNITS`](super::PHASE_UNITS). Only a source that is a cycle ever
        /// reaches one.
        Phase(i64),
        /// The source's end, less the length of the fade.
        End {
            /// Whether the end of a loop's cycle counts.
            break_loop: bool,
        },
    }

    /// A test of one parameter, which is not a `Vec2`.
    #[derive(Copy)]
    pub struct Condition {
        /// The left-hand side.
        pub parameter: u16,
        /// The test.
        pub comparison: Comparison,
        /// The right-hand side.
        pub value: f32,
    }

    /// How two numbers are compared.
    #[derive(Copy, Eq)]
    pub enum Comparison {
        /// `<`
        Less,
        /// `<=`
        LessOrEqual,
        /// `==`
        Equal,
        /// `!=`
        NotEqual,
        /// `>=`
        GreaterOrEqual,
        /// `>`
        Greater,
    }

    /// One step of an expression, on a stack of `f32`s. True is 1 and false is 0, and any number
    /// but zero counts as true.
    #[derive(Copy)]
    pub enum Token {
        /// Pushes a number.
        Push(Operand),
        /// `-a`
        Negate,
        /// `not a`
        Not,
        /// `a + b`
        Add,
        /// `a - b`
        Subtract,
        /// `a * b`
        Multiply,
        /// `a / b`
        Divide,
        /// `a < b` and so on.
        Compare(Comparison),
        /// `a and b`
        And,
        /// `a or b`
        Or,
        /// A function of its operands.
        Call(Function),
    }

    /// A function that an expression can call.
    #[derive(Copy, Eq)]
    pub enum Function {
        /// `abs(a)`
        Abs,
        /// `length(a, b)`: the length of that vector.
        Length,
        /// `min(a, b)`
        Min,
        /// `max(a, b)`
        Max,
    }
}

impl Function {
    /// Every function.
    pub const ALL: [Self; 4] = [Self::Abs, Self::Length, Self::Min, Self::Max];

    /// What an expression calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Abs => "abs",
            Self::Length => "length",
            Self::Min => "min",
            Self::Max => "max",
        }
    }
}

impl Machine {
    /// The indices of the machine's states in its graph.
    #[inline]
    pub fn states(&self) -> Range<usize> {
        let first = usize::from(self.first_state);
        first..first + usize::from(self.state_count)
    }
}

impl Transition {
    /// How long the source goes on playing: zero for an inertialized transition.
    #[inline]
    pub fn fade(&self) -> Time {
        if self.inertial { Time::ZERO } else { self.duration }
    }

    /// Whether it waits for the end of a loop's cycle, and then holds the loop there.
    #[inline]
    pub fn breaks_loop(&self) -> bool {
        matches!(self.wait, Wait::End { break_loop: true })
    }

    /// Whether the source takes any more steps. A broken loop takes one even with no fade, to fire
    /// its last keys.
    #[inline]
    pub fn keeps_source(&self) -> bool {
        self.fade() > Time::ZERO || self.breaks_loop()
    }
}

impl Comparison {
    /// Compares two numbers.
    #[inline(always)]
    pub fn holds(self, left: f32, right: f32) -> bool {
        // One bit each for less, equal and greater, so that there is no branch to mispredict.
        let allowed: u8 = match self {
            Self::Less => 0b001,
            Self::LessOrEqual => 0b011,
            Self::Equal => 0b010,
            Self::NotEqual => 0b101,
            Self::GreaterOrEqual => 0b110,
            Self::Greater => 0b100,
        };
        (allowed & 1 != 0) & (left < right)
            | (allowed & 2 != 0) & (left == right)
            | (allowed & 4 != 0) & (left > right)
    }
}

/// How tightly a [`Token`] holds its operands when an expression is written out, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    /// Looser than any operator.
    Loosest,
    /// `or`
    Or,
    /// `and`
    And,
    /// `not`
    Not,
    /// `<` and so on, which do not chain.
    Comparison,
    /// `+` and `-`
    Sum,
    /// `*` and `/`
    Product,
    /// A sign, a number, a name or a call.
    Sign,
}

impl Token {
    /// How tightly the token binds.
    pub fn precedence(self) -> Precedence {
        match self {
            Self::Or => Precedence::Or,
            Self::And => Precedence::And,
            Self::Not => Precedence::Not,
            Self::Compare(_) => Precedence::Comparison,
            Self::Add | Self::Subtract => Precedence::Sum,
            Self::Multiply | Self::Divide => Precedence::Product,
            Self::Negate | Self::Push(_) | Self::Call(_) => Precedence::Sign,
        }
    }

    /// How many numbers the token pops from the stack. Every token pushes one.
    pub fn operands(self) -> usize {
        match self {
            Self::Push(_) => 0,
            Self::Negate | Self::Not | Self::Call(Function::Abs) => 1,
            _ => 2,
        }
    }
}
