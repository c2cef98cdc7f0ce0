//! Calls that fill in the parts of a graph one field at a time, and are named after those fields.

use super::*;
use crate::clips::LoopMode;
use crate::ease::Ease;

/// Methods that set the field of the same name: to a `value`, to any that converts `into` it, or to
/// true, as a `flag`. Others `push` onto the list that they name.
macro_rules! setters {
    ($($type:ty { $($how:ident $field:ident $(($value:ty))? $(in $($path:ident).+)?;)+ })+) => {$(
        impl $type {
            $(setters!(@$how $field $(($value))? $($($path).+)?);)+
        }
    )+};
    (@value $field:ident ($value:ty) $($outer:ident)?) => {
        #[doc = concat!("Sets `", stringify!($field), "`.")]
        pub fn $field(mut self, $field: $value) -> Self {
            self$(.$outer)?.$field = $field.into();
            self
        }
    };
    (@into $field:ident ($value:ty)) => {
        #[doc = concat!("Sets `", stringify!($field), "`.")]
        pub fn $field(mut self, $field: impl Into<$value>) -> Self {
            self.$field = Into::<$value>::into($field).into();
            self
        }
    };
    (@flag $field:ident) => {
        #[doc = concat!("Turns `", stringify!($field), "` on.")]
        pub fn $field(mut self) -> Self {
            self.$field = true;
            self
        }
    };
    (@push $item:ident ($value:ty) $list:ident) => {
        #[doc = concat!("Adds to the `", stringify!($list), "`.")]
        pub fn $item(mut self, $item: impl Into<$value>) -> Self {
            self.$list.push($item.into());
            self
        }
    };
}

setters! {
    Graph {
        into name(String); push montage(Montage) in montages;
        flag events_from_each_clip; flag requests_wait; flag fades_overshoot;
    }
    Filter { flag events; }
    Montage {
        value blend_in(f64); value blend_out(f64); value speed(f64);
        flag looping; flag additive; into filter(FilterRef);
    }
    Clip { value loop_mode(LoopMode); flag backward; }
    Mix2 { into amount(Operand); into filter(FilterRef); flag sync; }
    Mix3 { into amount(Operand); into filter(FilterRef); flag sync; }
    OneShot {
        value fade_in(f64); value fade_in_curve(Ease); value fade_out(f64); value fade_out_curve(Ease);
        flag additive; flag break_loop_at_end; into filter(FilterRef); flag sync;
    }
    TimeScale { into scale(Operand); }
    MatchSpeed { into speed(Operand); value min_rate(f64); value max_rate(f64); }
    Random { flag avoid_repeats; }
    BlendSpace1d {
        into position(Operand);
        value mode(SpaceMode) in playback; value sync(SpaceSync) in playback;
        value cycle_length(f64) in playback;
    }
    BlendSpace2d {
        into position(Position); push triangle([usize; 3]) in triangles;
        value mode(SpaceMode) in playback; value sync(SpaceSync) in playback;
        value cycle_length(f64) in playback;
    }
    Switch {
        push input(SwitchInput) in inputs; into initial(String); flag sync;
        value xfade(f64); value curve(Ease); flag inertial; flag allow_self_transitions;
    }
    SwitchInput { value reset(bool); flag auto_advance; flag break_loop_at_end; }
    Machine {
        value kind(MachineKind); flag allow_self_transitions; flag reset_ends; into initial(String);
        value start_position([f64; 2]); value end_position([f64; 2]);
        push state(State) in states; push transition(Transition) in transitions;
    }
    State { value position([f64; 2]); }
    Transition {
        value advance(Advance); value switch(SwitchMode); value priority(u64);
        into condition(String); into expression(String); flag break_loop_at_end;
        value xfade(f64); value curve(Ease); value reset(bool); value sync(SyncBy); flag inertial;
        value interrupt(bool); value silence(bool); value stop_montages(bool);
    }
    OrderedMachine {
        push state(OrderedState) in states; push transition(OrderedTransition) in transitions;
        into initial(String);
    }
    OrderedState {
        value sync(SyncBy); value looping(bool); value speed(f64); into speed_param(String);
        push event(StateEvent) in events;
    }
    StateEvent { into sound(String); value volume(f64); }
    OrderedTransition {
        value duration(f64); value exit_time(f64); value curve(Ease); value sync(SyncBy); flag inertial;
        flag silence; flag stop_montages;
    }
}

/// `From` for each `|value: Source| -> Target { ... }`.
macro_rules! conversions {
    ($(|$value:tt: $source:ty| -> $target:ty $body:block)+) => {$(
        impl From<$source> for $target {
            fn from($value: $source) -> Self $body
        }
    )+};
}

conversions! {
    |name: &str| -> Node { Self::Name(name.into()) }
    |kind: NodeKind| -> Node { Self::Inline(Box::new(InlineNode { name: None, kind })) }
    |number: f64| -> Operand { Self::Constant(number) }
    |name: &str| -> Operand { Self::Parameter(name.into()) }
    |name: &str| -> Position { Self::Parameter(name.into()) }
    |name: &str| -> FilterRef { Self::Name(name.into()) }
    |filter: Filter| -> FilterRef { Self::Inline(filter) }
}

impl<X: Into<Operand>, Y: Into<Operand>> From<(X, Y)> for Position {
    fn from((x, y): (X, Y)) -> Self {
        Self::Axes([x.into(), y.into()])
    }
}

/// Lets each of these types stand where a [`Node`] is wanted.
macro_rules! nodes {
    ($($type:ident => $kind:ident),+) => {
        conversions!($(|node: $type| -> Node { NodeKind::$kind(node).into() })+);
    };
}

nodes!(Clip => Clip, Tree => Tree, BlendSpace1d => BlendSpace1d, BlendSpace2d => BlendSpace2d);
nodes!(OneShot => OneShot, TimeScale => TimeScale, TimeSeek => TimeSeek);
nodes!(MatchSpeed => MatchSpeed);
nodes!(Switch => Switch, Machine => Machine, OrderedMachine => Ordered, Random => Random);
