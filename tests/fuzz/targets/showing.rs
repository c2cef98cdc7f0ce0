//! Every way to look at a crowd.

use glam::{Affine3A, Mat4};
use throng::{
    Archive, Backend, BoneTexture, Crowd, Ik, Instance, MatrixFormat, Palette, PoseMemory, Posing,
    Record, Result, Selection, Sharing, TextureSettings,
};

use super::dice::Dice;

pub struct Screen {
    palettes: Vec<Palette>,
    memory: PoseMemory,
}

impl Screen {
    pub fn new(archive: &Archive) -> Self {
        let whole = Palette::model_space(archive);
        let mut palettes = vec![whole.clone(), Palette::local_space(archive)];
        palettes.extend(Palette::skin(archive, 0));
        palettes.extend(Palette::socket(archive, archive.joints().len() / 2, Mat4::IDENTITY));
        palettes.extend(archive.subsets().flat_map(|it| whole.clone().with_subset(it.name)));
        Self { palettes, memory: PoseMemory::new(3) }
    }

    pub fn show(
        &mut self,
        crowd: &mut Crowd,
        instance: Instance,
        dice: &mut Dice<'_>,
    ) -> Result<()> {
        let mut list = Vec::from_iter(crowd.instances().filter(|_| dice.below(4) < 3));
        if dice.flag() {
            list.reverse();
        }
        let selection = [Selection::All, Selection::AtSlots(&list), Selection::Compacted(&list)];
        let (selection, slots) = (selection[dice.below(3)], crowd.slot_count());
        crowd.set_backend(dice.pick(Backend::supported()).unwrap())?;
        match dice.below(16) {
            1 => crowd.records(selection, &mut vec![Record::default(); slots]).and_then(|()| {
                let (limits, mut samples) = (throng::GpuLimits::default(), throng::Samples::new());
                crowd.samples(selection, &mut samples)?;
                throng::GpuRig::new(&Palette::model_space(crowd.archive()), limits)?
                    .chunks(&samples)
                    .map(drop)
            }),
            2 => crowd.share(&list, &mut Sharing::new(dice.time(), dice.number())?),
            3 => {
                let mut weights = vec![0.0; slots * crowd.archive().morph_target_count()];
                crowd.morph_weights(selection, &mut weights)
            }
            4 => {
                crowd.bounds();
                crowd.root_pose(instance)?;
                crowd.shown_clips(instance)?;
                crowd.phase(instance).map(drop)
            }
            5 => {
                let mut settings = TextureSettings::default();
                (settings.rate, settings.max_size) = (dice.number(), 64);
                BoneTexture::new(crowd.archive(), &self.palettes[0], settings).map(drop)
            }
            6 | 7 => adjust(crowd, instance, dice),
            _ => self.pose(crowd, selection, dice),
        }
    }

    fn pose(
        &mut self,
        crowd: &mut Crowd,
        selection: Selection<'_>,
        dice: &mut Dice<'_>,
    ) -> Result<()> {
        let formats = [MatrixFormat::Rows3x4, MatrixFormat::Columns4x4, MatrixFormat::HalfRows3x4];
        let mut palette =
            dice.pick(&self.palettes).unwrap().clone().with_format(formats[dice.below(3)]);
        if dice.flag() {
            let tight = palette.len() * palette.format().bytes();
            palette = palette.with_stride(tight + dice.below(9))?;
        }
        // Exactly as long as it is said to be, so that a sanitizer sees any write past its end.
        let short = if dice.below(8) == 7 { dice.below(70) } else { 0 };
        let mut out = vec![0_u8; (crowd.slot_count() * palette.stride()).saturating_sub(short)];
        let (mut previous, world) =
            (out.clone(), vec![Affine3A::from_scale(dice.vector()); crowd.slot_count()]);
        let posing = Posing::new(&palette).of(selection);
        let posing = match dice.below(6) {
            1 => posing.in_world(&world),
            2 => posing.staggered(&mut self.memory),
            3 => posing.with_previous(&mut self.memory, &mut previous),
            _ => posing,
        };
        crowd.pose(posing, &mut out)
    }
}

fn adjust(crowd: &mut Crowd, instance: Instance, dice: &mut Dice<'_>) -> Result<()> {
    let joints = crowd.archive().joints().len();
    let [first, second] = [(); 2].map(|()| dice.below(joints + 1));
    let (limb, slot, weight) = ([first, first + 1, second], instance.slot(), dice.number());
    let ik = match dice.below(4) {
        0 => Ik::look_at(first, dice.number()).pointing(dice.vector()),
        1 => Ik::reach(limb),
        2 => {
            let foot = crowd.add_ik(Ik::foot(limb, Some(0)).with_detached_end())?;
            let (heights, weights) = crowd.ik_columns(foot)?;
            (heights[slot], weights[slot]) = (dice.number(), weight);
            return Ok(());
        }
        _ => {
            let transform = Affine3A::from_scale(dice.vector());
            return crowd.override_joints(instance, [(first, transform)], weight);
        }
    };
    let ik = crowd.add_ik(ik)?;
    let (targets, weights) = crowd.ik_columns(ik)?;
    (targets[slot], weights[slot]) = (dice.vector(), weight);
    Ok(())
}
