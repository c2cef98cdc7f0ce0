//! A crowd of every kind.

use std::ops::Range;
use std::sync::LazyLock;

use glam::{Quat, Vec2};
use serde_json::Value;
use throng::{Archive, Crowd, Graph, LoopMode, RootAxes, Targets, Time};
use throng_bake::model::{Clip, Model, Track};
use throng_bake::{Baker, Builder, GraphSource, Sound, Sprites};

use crate::script::Script;
use crate::support::{open, source};
use crate::{cast, everything, generator, repertoire};

/// A way to make empty crowds that are alike.
pub struct Kind {
    pub name: String,
    /// Whether its poses are a function of its state, which they are not with inertia.
    pub poses_repeat: bool,
    make: Box<dyn Fn() -> Crowd + Send + Sync>,
}

impl Kind {
    fn new(name: &str, make: impl Fn() -> Crowd + Send + Sync + 'static) -> Self {
        Self { name: name.into(), poses_repeat: true, make: Box::new(make) }
    }

    fn of(graph: Graph, poses_repeat: bool) -> Self {
        let name = graph.id().to_owned();
        let make = move || {
            let mut crowd = Crowd::new(&graph);
            // Every name is a sound, so that voices are held.
            let names = graph.archive().names();
            let targets = names.fold(Targets::new().lenient(), |targets, name| {
                targets.node(name).sound(name, Time::from_millis(450))
            });
            let targets = repertoire::VALUES.iter().fold(targets, |it, path| it.value(*path, 0.0));
            crowd.bind(&targets).unwrap();
            crowd
        };
        Self { poses_repeat, ..Self::new(&name, make) }
    }

    pub fn empty(&self) -> Crowd {
        (self.make)()
    }

    /// So many instances, after a while of their script.
    pub fn busy(&self, instances: usize, seed: u64) -> (Crowd, Script) {
        let mut crowd = self.empty();
        crowd.spawn_many(instances);
        let script = Script::new(&crowd, seed, self.poses_repeat);
        script.run(&mut crowd, 0..25);
        (crowd, script)
    }
}

/// The benchmark's graph, the soldier, one with every node, layers and players.
pub fn kinds() -> &'static [Kind] {
    static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
        let (hero, props) = (hero(1e-3), props(|_| {}));
        let (soldier, layered) = (throng_cli::demo::soldier().unwrap(), hero.clone());
        let everything = Archive::from_bytes(&everything::bytes()).unwrap();
        vec![
            Kind::of(hero.graph("hero").unwrap(), true),
            Kind::of(soldier.graph("soldier").unwrap(), false),
            Kind::of(everything.graph("everything").unwrap(), false),
            Kind::new("layers", move || Crowd::with_layers(&layered, 3)),
            Kind::new("players", move || players(&props)),
        ]
    });
    &KINDS
}

pub fn kind(name: &str) -> &'static Kind {
    kinds().iter().find(|kind| kind.name == name).unwrap()
}

/// Random graphs, in archives of a few each, so that instances can change from one to another.
pub fn random_kinds() -> &'static [Kind] {
    static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
        let of_archive = |seeds: Range<u64>| {
            let archive = bake_random(&repertoire::model(), seeds.clone().map(generator::document));
            let poses_repeat = !seeds.clone().any(generator::is_inertial);
            seeds.map(move |seed| {
                Kind::of(archive.graph(&format!("graph{seed}")).unwrap(), poses_repeat)
            })
        };
        random_seeds().flat_map(of_archive).collect()
    });
    &KINDS
}

/// Those of each archive of [`random_kinds`].
pub fn random_seeds() -> impl Iterator<Item = Range<u64>> {
    (0..24).map(|archive| 4 * archive..4 * (archive + 1))
}

pub fn bake_random(model: &Model, documents: impl Iterator<Item = Value>) -> Archive {
    let baker = Baker::new(model).root_motion("root", RootAxes::ALL);
    open(documents.fold(baker, |baker, document| baker.graph(source(&document))))
}

/// A small rig under the benchmark's graph.
pub fn hero(tolerance: f64) -> Archive {
    let names = "Idle_Loop Walk_Loop Jog_Fwd_Loop Sprint_Loop Jump_Start Roll_RM Sword_Attack_RM";
    let mut model = cast::model();
    let renamed = |(name, clip): (&str, &Clip)| clip.clone().with_name(name);
    model.clips = names.split(' ').zip(model.clips.iter().cycle()).map(renamed).collect();
    // A root that starts at the origin needs no frames but its keys, whatever the tolerance.
    for track in model.clips.iter_mut().flat_map(|clip| &mut clip.tracks) {
        if let Track::Translation(0, curve) = track {
            curve.keys[0].1 = glam::DVec3::ZERO;
        }
    }
    let graph = GraphSource::parse(include_str!("../../benches/hero.json")).unwrap();
    open(Baker::new(&model).tolerance(tolerance).graph(graph).root_motion("joint0", RootAxes::ALL))
}

/// Clips with values, spans, sounds and sub-animations, after an `edit`.
pub fn props(edit: impl FnOnce(&mut Builder)) -> Archive {
    let mut clips = Builder::new();
    clips.reset_clip().set("Sword:angle", 0.0);
    let swing = clips.clip("swing").length(0.5).track("Sword:angle", [(0.0, 0.0), (0.5, 90.0)]);
    swing.span(0.1..0.3, "hitbox").span(0.3..0.5, "recover").sound(0.2, "swish").fade(0.1);
    let idle = clips.clip("idle").length(1.0).loop_mode(LoopMode::Linear).call(0.5, "breathe");
    let idle = idle.sprites("Face:frame", Sprites::even(["open", "shut"], 0.5));
    idle.sound(0.0, Sound::new("hum").unblended())
        .play_on(0.2, "Trail", "glow")
        .stop_on(0.8, "Trail");
    let glow = clips.clip("glow").length(0.3).span(0.0..0.3, "spark").next("swing");
    glow.track("Trail:offset", [(0.0, Vec2::ZERO), (0.3, Vec2::ONE)]);
    edit(&mut clips);
    Archive::from_bytes(&clips.bake().unwrap().bytes).unwrap()
}

pub fn targets() -> Targets {
    let values = Targets::new().value("Sword:angle", 0.0).value("Trail:offset", Vec2::ZERO);
    let values = values.value("Face:frame", throng::SpriteFrame::Index(0));
    let unkeyed = values.value(".:turn", Quat::IDENTITY).value(".:lit", false).value(".:ammo", 3);
    unkeyed.sound("swish", Time::from_millis(400)).sound("hum", Time::from_secs(2))
}

pub fn players(archive: &Archive) -> Crowd {
    let mut crowd = Crowd::with_player(archive);
    crowd.bind(&targets()).unwrap();
    crowd
}
