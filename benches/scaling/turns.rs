//! Comparing the frames of several crowds. They take turns, so that all meet the same noise.

use crate::print_header;

const TURNS: usize = 41;
pub const FRAMES_PER_TURN: usize = 3;

/// Prints each crowd's medians, and its frame against the first's. A turn gives the nanoseconds that an
/// instance took to advance and to pose.
pub fn compare<T>(
    title: &str,
    mut crowds: Vec<(&str, T)>,
    mut take_turn: impl FnMut(&mut T) -> [f64; 2],
) {
    let rounds =
        [(); TURNS].map(|()| Vec::from_iter(crowds.iter_mut().map(|(_, crowd)| take_turn(crowd))));
    print_header(&[title, "Advance, ns", "Pose, ns", "Frame, against none"]);
    for (kind, (name, _)) in crowds.iter().enumerate() {
        let frame = |[step, pose]: [f64; 2]| step + pose;
        let figures = rounds
            .each_ref()
            .map(|all| [all[kind][0], all[kind][1], frame(all[kind]) / frame(all[0])]);
        let [step, pose, ratio] = [0, 1, 2].map(|column| {
            let mut values = figures.map(|it| it[column]);
            *values.select_nth_unstable_by(TURNS / 2, f64::total_cmp).1
        });
        println!("| {name} | {step:.0} | {pose:.0} | {ratio:.2} |");
    }
}
