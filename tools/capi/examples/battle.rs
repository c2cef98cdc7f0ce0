//! What `battle.cpp` does, in Rust, to compare its results and its time with.
//!
//! Usage: battle battle.throng SOLDIERS FRAMES

use std::error::Error;
use std::time::Instant;

use throng::{
    Archive, Budget, Crowd, Instance, Palette, Posing, Samples, Selection, Sharing, Threads, Tier,
    Tiers, Variation,
};

const TICK: f64 = 1.0 / 60.0;
const RANK_LENGTH: usize = 256;

/// What the game decides in a frame, without Throng.
#[derive(Default)]
struct Orders {
    speeds: Vec<f32>,
    significance: Vec<f32>,
    attacking: Vec<Instance>,
    falling: Vec<Instance>,
    cheering: Vec<Instance>,
}

impl Orders {
    fn give(&mut self, army: &[Instance], frame: usize) {
        self.speeds.clear();
        self.significance.clear();
        [&mut self.attacking, &mut self.falling, &mut self.cheering]
            .into_iter()
            .for_each(Vec::clear);
        for &soldier in army {
            let (slot, beat) = (soldier.slot(), frame + soldier.slot() * 7);
            self.speeds.push(if beat % 240 < 120 { (1 + slot % 4) as f32 } else { 0.0 });
            let (file, rank) = ((slot + frame) % RANK_LENGTH, slot / RANK_LENGTH);
            self.significance.push(if file < 32 { 0.0 } else { 1.0 / (file + rank) as f32 });
            match (beat % 240, slot % 16) {
                (150, 0) => self.falling.push(soldier),
                (150, 1) => self.cheering.push(soldier),
                (150, _) => self.attacking.push(soldier),
                _ => {}
            }
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, soldiers, frames] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: battle battle.throng SOLDIERS FRAMES".into());
    };
    let (archive, soldiers) = (Archive::open(path)?, soldiers.parse::<usize>()?);
    let graph = archive.graph("knight")?;
    let (speed, cheer) = (graph.parameter::<f32>("speed")?, graph.montage("cheer")?);
    let (attack, dead) = (graph.parameter("attack")?, graph.parameter("dead")?);
    let mut crowd = Crowd::new(&graph);
    crowd.set_threads(Threads::Caller);
    let army = crowd.try_spawn_many(soldiers)?;
    crowd.reserve_montages(soldiers);
    for &soldier in &army {
        crowd.set_variation(soldier, Variation::PHASE, (soldier.slot() * 37 % 64) as f32 / 64.0)?;
        crowd.set_variation(soldier, Variation::MIRRORED, soldier.slot() % 10 == 0)?;
    }

    let (palette, near, middle) = (Palette::model_space(&archive), soldiers / 50, soldiers / 10);
    let mut tiers = Tiers::new(Budget::Counts { near, middle });
    let (mut near, mut middle) = (palette.buffer(near), palette.buffer(middle));
    let (mut sharing, mut samples) = (Sharing::new(1.0 / 30.0, 0.125)?, Samples::new());
    let (mut orders, mut times) = (Orders::default(), Vec::new());
    let (mut events, mut poses, mut sample_bytes) = (0, 0, 0);
    for frame in 0..frames.parse()? {
        orders.give(&army, frame);
        let start = Instant::now();
        crowd.column_mut(speed)?.copy_from_slice(&orders.speeds);
        orders.attacking.iter().try_for_each(|&it| crowd.set(it, attack, true))?;
        orders.falling.iter().try_for_each(|&it| crowd.set(it, dead, true))?;
        orders.cheering.iter().try_for_each(|&it| crowd.play_montage(it, cheer))?;
        crowd.advance(TICK)?;
        events += crowd.take_events().len();

        tiers.choose(&crowd, &orders.significance)?;
        let posing = |list| Posing::new(&palette).of(Selection::Compacted(list));
        crowd.pose(posing(tiers.instances(Tier::Near)), &mut near)?;
        crowd.share(tiers.instances(Tier::Middle), &mut sharing)?;
        crowd.pose(posing(sharing.leaders()), &mut middle)?;
        crowd.samples(Selection::Compacted(tiers.instances(Tier::Far)), &mut samples)?;
        poses += sharing.leaders().len();
        sample_bytes += samples.bytes().len();
        times.push(start.elapsed());
    }
    times.sort();
    let median = times.get(times.len() / 2).ok_or("there were no frames")?;
    println!("{events} events, {poses} shared poses, {sample_bytes} bytes of samples");
    eprintln!("the median frame took {:.3} ms", median.as_secs_f64() * 1000.0);
    Ok(())
}
