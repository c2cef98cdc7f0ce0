//! What a far instance costs the CPU and the bus, as samples and as a record, on one thread.

use throng::{Crowd, Graph, Record, Samples, Selection, Threads, Time};
use throng_cli::random_input::{self, RandomInput};
use throng_cli::timing::Timings;

use crate::print_header;

const INSTANCES: usize = 20_000;
const SETTLING_FRAMES: usize = 240;
const FRAMES: usize = 200;

pub fn table(graph: &Graph) {
    print_header(&["Far instances", "Samples, ns", "Record, ns", "Ratio", "Bytes of samples"]);
    for (name, is_varied) in [("Alike", false), ("With all their variety", true)] {
        let mut crowd = Crowd::new(graph);
        crowd.set_threads(Threads::Caller);
        crowd.spawn_many(INSTANCES);
        let mut input = RandomInput::new(graph, &mut crowd, 0).unwrap();
        if is_varied {
            random_input::vary(&mut crowd, 0).unwrap();
        }
        let (mut samples, mut records) = (Samples::new(), vec![Record::default(); INSTANCES]);
        let (mut times, mut bytes) = ([Timings::default(), Timings::default()], 0);
        for frame in 0..SETTLING_FRAMES + 2 * FRAMES {
            input.drive(&mut crowd).unwrap();
            crowd.advance_with(Time::TICK, |_, _| {}).unwrap();
            // Each comes straight after a step, as in a game.
            match frame.checked_sub(SETTLING_FRAMES).map(|frame| frame % 2) {
                None => {}
                Some(0) => {
                    times[0].time(|| crowd.samples(Selection::All, &mut samples).unwrap());
                    bytes += samples.bytes().len();
                }
                Some(_) => times[1].time(|| crowd.records(Selection::All, &mut records).unwrap()),
            }
        }
        let [sampled, recorded] = times.map(|it| it.median() / INSTANCES as f64);
        let (ratio, bytes) = (sampled / recorded, bytes as f64 / (FRAMES * INSTANCES) as f64);
        println!("| {name} | {sampled:.1} | {recorded:.1} | {ratio:.2} | {bytes:.1} |");
    }
}
