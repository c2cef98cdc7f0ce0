//! State machines. An ordered machine, a routed one and a transition node are all this one thing.

use std::ops::Range;

use super::Operand;
use crate::Time;
use crate::ease::Ease;
use crate::events::EventKey;

stored! {
    /// States, and the ways between them. It holds indices into its graph's lists of both.
    pub struct Machine {
        /// The first of its states.
        pub first_state: u16,
        /// At least one.
        pub state_count: u16,
        /// The state that it begins in. For a routed machine this is `Start`.
        pub initial: u16,
        /// The transitions that leave every state, in rising order. Of these and a state's own,
        /// the one with the lower index wins. A routed machine has none.
        pub any_exits: Vec<u16>,
        /// Whether one of those, or a travel, may lead to the state that it is already in.
        pub self_transitions: bool,
        /// Whether a restart begins its current state again, rather than its initial one.
        pub keeps_state: bool,
        /// A request that its transitions test, and that it clears whether or not one fires.
        pub request: Option<u16>,
        /// With this, a game can travel in it, hops with no fade chain within a step, and no
        /// transition begins during a fade. Without, one transition fires in a step, fade or no.
        pub routing: Option<Routing>,
    }

    /// What only a routed machine has.
    #[derive(Copy)]
    pub struct Routing {
        /// The state `End`.
        pub end: u16,
        /// The state that `Start` leads to unprompted whatever the parameters, if there is one.
        pub entrance: Option<u16>,
        /// Whether it is also complete when a state with no way out ends.
        pub nested: bool,
    }

    /// One state of a machine.
    #[derive(Default)]
    pub struct State {
        /// Its machine's path, and then its name, with `/` between. Unique in the graph.
        pub path: String,
        /// Unique in its machine. One in a group is `group/name`.
        pub name: String,
        /// What it plays. Only `Start` and `End` have none.
        pub node: Option<u16>,
        /// Sorted by phase. If there are any, its node is a cycle.
        pub events: Vec<EventKey>,
        /// The transitions that leave it unprompted, in the order they are tried.
        pub exits: Vec<u16>,
        /// In a routed machine, the transitions that a travel can leave it by, the best first.
        pub ways: Vec<u16>,
        /// In a routed machine, for each of the machine's states, the first transition of the
        /// cheapest route there.
        pub routes: Vec<Option<u16>>,
    }

    /// A change of state, and when to make it.
    pub struct Transition {
        /// The state that it leads to.
        pub to: u16,
        /// How long the change takes; zero cuts.
        pub duration: Time,
        /// The weight of the destination, by how much of that has passed.
        pub curve: Ease,
        /// Whether it cuts, and leaves the pose pass to hide the jump over that time.
        pub inertial: bool,
        /// Where the destination starts.
        pub entry: Entry,
        /// What the source must have got to.
        pub wait: Wait,
        /// All must hold, unless it is travelled.
        pub conditions: Vec<Condition>,
        /// So must this, in postfix order, unless it is empty.
        pub expression: Vec<Token>,
        /// For people: where its source has it, and what it waits for.
        pub description: String,
    }

    /// Where a transition's destination starts.
    #[derive(Copy, Eq)]
    pub enum Entry {
        /// At its beginning.
        Restart,
        /// Where it was left.
        Resume,
        /// At the source's time in seconds.
        Time,
        /// At the source's phase. The two keep in step through the fade.
        Phase,
        /// As far between the same two markers as the source, and likewise in step. Without a
        /// pattern of markers in common, it is as `Phase`.
        Marker,
    }

    /// What a transition's source must have got to.
    #[derive(Copy, Eq)]
    pub enum Wait {
        /// Nothing.
        Nothing,
        /// This phase, in [`PHASE_UNITS`](super::PHASE_UNITS). Only a cycle ever gets there.
        Phase(i64),
        /// Within the fade's length of its end.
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
    }
}

impl Machine {
    /// Its part of the graph's states.
    #[inline]
    pub fn states(&self) -> Range<usize> {
        let first = usize::from(self.first_state);
        first..first + usize::from(self.state_count)
    }
}

impl Transition {
    /// How long its source goes on playing.
    #[inline]
    pub fn fade(&self) -> Time {
        if self.inertial { Time::ZERO } else { self.duration }
    }
}

impl Comparison {
    /// Whether it holds between two numbers.
    #[inline(always)]
    pub fn holds(self, left: f32, right: f32) -> bool {
        // For less, equal and greater in turn, so that there is no branch to mispredict.
        let allowed: u8 = match self {
            Self::Less => 0b001,
            Self::LessOrEqual => 0b011,
            Self::Equal => 0b010,
            Self::NotEqual => 0b101,
            Self::GreaterOrEqual => 0b110,
            Self::Greater => 0b100,
        };
        let found =
            u8::from(left < right) | u8::from(left == right) << 1 | u8::from(left > right) << 2;
        allowed & found != 0
    }
}

impl Token {
    /// How many numbers it takes from the stack. It always leaves one.
    pub fn operands(self) -> usize {
        match self {
            Self::Push(_) => 0,
            Self::Negate | Self::Not => 1,
            _ => 2,
        }
    }
}
