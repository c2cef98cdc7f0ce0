//! The columns that make one instance unlike the next, whatever drives it.
//!
//! A column takes no memory and no time until the game first writes to it.

use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};

use throng_formats::keys::Row;
use throng_formats::values::ValueKind;
use throng_formats::variety::{Mirror, Proportion};

use crate::archive::Archive;
use crate::batch::{BATCH, PerLane, bits, each};
use crate::column::{Column, Stored, Value};
use crate::error::{Error, Result, find};
use crate::ids::typed_id;
use crate::reserve::Reserved;
use crate::save::{Reader, Scope, Writer};
use crate::simd::vectorised;

// The columns' numbers. Those of the archive's proportions follow.
const MIRRORED: u8 = 0;
const PHASE: u8 = 1;
const PACE: u8 = 2;
const FIRST_PROPORTION: u8 = 3;

const PACES: RangeInclusive<f32> = 0.01..=100.0;

/// A way in which instances can differ, of which each has its own
/// [value](crate::Crowd::set_variation). Besides these constants, each of an archive's
/// [proportions](Archive::proportion) is one.
///
/// ```
/// use throng::{Crowd, Variation};
///
/// # let archive = throng::Archive::open("tests/released/1/archive.throng")?;
/// let mut crowd = Crowd::new(&archive.graph("ordered")?);
/// let soldiers = crowd.spawn_many(100);
/// for (slot, phase) in crowd.variation_mut(Variation::PHASE)?.iter_mut().enumerate() {
///     *phase = slot as f32 * 0.618;
/// }
/// crowd.set_variation(soldiers[0], Variation::PACE, 1.05)?;
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Variation<T> {
    number: u8,
    /// For a proportion, the fingerprint of its archive.
    archive: Option<u32>,
    value: PhantomData<T>,
}

typed_id!(Variation: number, archive);

impl Variation<bool> {
    /// Whether left and right are swapped: in the pose, in root motion, and in the names and arguments
    /// of events. It needs an archive that [can mirror](Archive::can_mirror).
    pub const MIRRORED: Self = Self { number: MIRRORED, archive: None, value: PhantomData };
}

impl Variation<f32> {
    /// How far into its cycle each loop of a graph starts, from 0 to 1. Whole cycles are dropped. A loop
    /// that a one-shot or a transition waits for still starts at its beginning.
    pub const PHASE: Self = Self { number: PHASE, archive: None, value: PhantomData };
    /// A factor from 0.01 to 100 on the instance's [time scale](crate::Crowd::set_time_scale), for its
    /// clips and fades.
    pub const PACE: Self = Self { number: PACE, archive: None, value: PhantomData };
}

impl Archive {
    /// Whether instances can be [mirrored](Variation::MIRRORED). That takes a rig with joints that are
    /// named for left and right, and that rest opposite each other.
    pub fn can_mirror(&self) -> bool {
        self.contents().variety.mirror.is_some()
    }

    /// The names of the proportions that the bake was given, each with its range.
    pub fn proportions(
        &self,
    ) -> impl ExactSizeIterator<Item = (&str, RangeInclusive<f32>)> + Clone {
        let all = self.contents().variety.proportions.iter();
        all.map(|Proportion { name, range: [low, high], .. }| (name.as_str(), *low..=*high))
    }

    /// Finds a proportion: a factor on some parts of the body, which is 1 until it is set.
    ///
    /// # Errors
    /// [`Error::NotFound`], with the closest name.
    pub fn proportion(&self, name: &str) -> Result<Variation<f32>> {
        let index = find("proportion", name, self.proportions().map(|(name, _)| name))?;
        Ok(Variation {
            number: FIRST_PROPORTION + index as u8,
            archive: Some(self.fingerprint()),
            value: PhantomData,
        })
    }
}

/// A crowd's variations.
pub(crate) struct Variety {
    archive: Archive,
    /// By number. Those that are not in use are empty.
    columns: Vec<Column>,
    /// A bit for each that is in use.
    used: u128,
}

/// A new instance's value in a column.
fn usual(number: u8) -> Row {
    [(number >= PACE).into(), 0.0, 0.0, 0.0]
}

/// What a factor that the game has written counts as.
#[inline(always)]
fn within(factor: f32, [low, high]: [f32; 2]) -> f32 {
    if factor.is_nan() { 1.0 } else { factor.clamp(low, high) }
}

impl Variety {
    pub(crate) fn new(archive: &Archive) -> Self {
        let kind = |number| {
            if number == usize::from(MIRRORED) { ValueKind::Bool } else { ValueKind::Float }
        };
        let count = usize::from(FIRST_PROPORTION) + archive.proportions().len();
        Self {
            archive: archive.clone(),
            columns: (0..count).map(kind).map(Column::new).collect(),
            used: 0,
        }
    }

    /// The numbers of the columns that are in use.
    #[inline]
    fn numbers(&self) -> impl Iterator<Item = u8> + Clone + use<> {
        let used = self.used;
        (0..(u128::BITS - used.leading_zeros()) as u8).filter(move |number| used >> number & 1 != 0)
    }

    #[inline]
    fn values<T: Stored>(&self, number: u8) -> &[T] {
        T::of(&self.columns[usize::from(number)]).unwrap_or_default()
    }

    /// A column, which is put to use for so many slots.
    fn take_up(&mut self, number: u8, slots: usize) -> &mut Column {
        self.used |= 1 << number;
        let column = &mut self.columns[usize::from(number)];
        column.resize(slots, usual(number));
        column
    }

    fn check<T>(&self, Variation { number, archive, .. }: Variation<T>) -> Result<u8> {
        match archive {
            Some(archive) if archive != self.archive.fingerprint() => {
                Err(Error::Mismatch("the proportion is another archive's, or from before a reload"))
            }
            _ => Ok(number),
        }
    }

    pub(crate) fn get<T: Value>(&self, variation: Variation<T>, slot: usize) -> Result<T> {
        let number = self.check(variation)?;
        Ok(self.values(number).get(slot).copied().unwrap_or(T::from_row(usual(number))))
    }

    pub(crate) fn get_mut<T: Value>(
        &mut self,
        variation: Variation<T>,
        slots: usize,
    ) -> Result<&mut [T]> {
        let number = self.check(variation)?;
        if number == MIRRORED && !self.archive.can_mirror() {
            return Err(Error::Mismatch(
                "the archive cannot mirror: bake it again, from a rig whose left and right joints are \
                 named so and rest opposite each other",
            ));
        }
        Ok(T::of_mut(self.take_up(number, slots)).unwrap_or_default())
    }

    pub(crate) fn set<T: Value>(
        &mut self,
        variation: Variation<T>,
        slot: usize,
        slots: usize,
        value: T,
    ) -> Result<()> {
        let (name, range) = match self.check(variation)? {
            MIRRORED | PHASE => ("a phase", f32::MIN..=f32::MAX),
            PACE => ("a pace", PACES),
            number => self
                .archive
                .proportions()
                .nth((number - FIRST_PROPORTION).into())
                .unwrap_or(("", PACES)),
        };
        let [number, ..] = value.to_row();
        if !range.contains(&number) {
            return Err(Error::BadValue(format!(
                "{name} is from {:?} to {:?}, not {number}",
                range.start(),
                range.end()
            )));
        }
        self.get_mut(variation, slots)?[slot] = value;
        Ok(())
    }

    /// Makes some `slots`, out of so many, as they are for a new instance.
    pub(crate) fn reset(&mut self, slots: Range<usize>, slot_count: usize) {
        self.numbers()
            .for_each(|number| self.take_up(number, slot_count).fill(slots.clone(), usual(number)));
    }

    pub(crate) fn reserve_slots(&mut self, slots: usize) -> Reserved {
        self.numbers().try_for_each(|number| self.columns[usize::from(number)].reserve_slots(slots))
    }

    pub(crate) fn bytes_per_slot(&self) -> usize {
        self.numbers().map(|number| self.columns[usize::from(number)].bytes_per_slot()).sum()
    }

    /// The phase offsets from a slot on, or none if they are not in use.
    #[inline]
    pub(crate) fn phases(&self, first_slot: usize) -> &[f32] {
        self.values(PHASE).get(first_slot..).unwrap_or_default()
    }

    /// A bit for each slot of a batch that has a pace of its own.
    #[inline]
    pub(crate) fn paced(&self, first_slot: usize) -> u64 {
        let paces = self.values::<f32>(PACE).get(first_slot..).filter(|paces| !paces.is_empty());
        paces.map_or(0, |paces| {
            vectorised(
                #[inline(always)]
                || bits(paces, |&pace| pace != 1.0),
            )
        })
    }

    #[inline]
    pub(crate) fn pace(&self, slot: usize) -> f32 {
        self.values(PACE)
            .get(slot)
            .map_or(1.0, |&pace| within(pace, [*PACES.start(), *PACES.end()]))
    }

    /// For some `lanes` of a batch, what their paces and the length of their legs multiply a clip's speed by.
    #[inline]
    pub(crate) fn strides(&self, first_slot: usize, lanes: u64) -> PerLane<f32> {
        let mut strides = [1.0; BATCH];
        each(lanes & self.paced(first_slot))
            .for_each(|lane| strides[lane] = self.pace(first_slot + lane));
        for (_, factor) in
            self.proportions().filter(|(proportion, _)| proportion.scales_root_motion)
        {
            each(lanes).for_each(|lane| strides[lane] *= factor(first_slot + lane));
        }
        strides
    }

    /// Whether any instance may be mirrored or have proportions of its own.
    #[inline]
    pub(crate) fn changes_bodies(&self) -> bool {
        self.bodies_in_use() != 0
    }

    /// A bit for mirroring and for each proportion, if it is in use.
    #[inline]
    pub(crate) fn bodies_in_use(&self) -> u128 {
        self.used & !(1 << PHASE | 1 << PACE)
    }

    /// The archive's mirror, if it is in use.
    #[inline]
    pub(crate) fn mirror(&self) -> Option<&Mirror> {
        self.archive.contents().variety.mirror.as_ref().filter(|_| self.used >> MIRRORED & 1 != 0)
    }

    #[inline]
    pub(crate) fn is_mirrored(&self, slot: usize) -> bool {
        self.mirrored().get(slot) == Some(&true)
    }

    /// Whether each slot is mirrored. Empty if that is not in use.
    #[inline]
    pub(crate) fn mirrored(&self) -> &[bool] {
        self.values(MIRRORED)
    }

    /// The proportions that are in use, each with the factor that it gives a slot.
    #[inline]
    pub(crate) fn proportions(&self) -> impl Iterator<Item = (&Proportion, impl Fn(usize) -> f32)> {
        self.numbers().filter_map(|number| {
            let all = &self.archive.contents().variety.proportions;
            let (proportion, factors) =
                (all.get(usize::from(number.checked_sub(FIRST_PROPORTION)?))?, self.values(number));
            Some((proportion, move |slot: usize| within(factors[slot], proportion.range)))
        })
    }

    /// A slot's factor for one of the archive's proportions.
    #[inline]
    pub(crate) fn proportion(&self, index: usize, slot: usize) -> f32 {
        let range = self.archive.contents().variety.proportions[index].range;
        self.values(FIRST_PROPORTION + index as u8)
            .get(slot)
            .map_or(1.0, |&factor| within(factor, range))
    }

    /// A bit for each slot of a batch that is mirrored or has proportions of its own.
    #[inline]
    pub(crate) fn changed_bodies(&self, first_slot: usize) -> u64 {
        vectorised(
            #[inline(always)]
            || {
                let mut lanes =
                    bits(self.mirrored().get(first_slot..).unwrap_or_default(), |&it| it);
                for column in &self.columns[usize::from(FIRST_PROPORTION)..] {
                    // Mostly, one proportion already differs for everyone.
                    if let Some(factors) = f32::of(column)
                        .and_then(|all| all.get(first_slot..))
                        .filter(|_| lanes != u64::MAX)
                    {
                        lanes |= bits(factors, |&factor| factor != 1.0);
                    }
                }
                lanes
            },
        )
    }

    pub(crate) fn write(&self, out: &mut Writer<'_>, scope: Scope<'_>) {
        out.list(self.numbers(), |out, number| {
            out.put(number.min(FIRST_PROPORTION));
            if let Some(index) = number.checked_sub(FIRST_PROPORTION) {
                out.text(&self.archive.contents().variety.proportions[usize::from(index)].name);
            }
            self.columns[usize::from(number)].write(out, &self.archive, scope);
        });
    }

    pub(crate) fn read(&mut self, input: &mut Reader<'_>, scope: Scope<'_>) -> Result<()> {
        match scope.only {
            Some(only) => self.reset(only.slot()..only.slot() + 1, scope.slot_count()),
            None => {
                self.numbers()
                    .for_each(|number| self.columns[usize::from(number)].resize(0, usual(number)));
                self.used = 0;
            }
        }
        let archive = self.archive.clone();
        for _ in 0..input.count()? {
            let tag = input.within(..=FIRST_PROPORTION, "a variation")?;
            let number = match tag {
                MIRRORED if !archive.can_mirror() => input.lose("mirror", "left and right"),
                FIRST_PROPORTION => {
                    let found = input.find(
                        "proportion",
                        &archive.contents().variety.proportions,
                        |it| &it.name,
                    )?;
                    found.map(|index| FIRST_PROPORTION + index as u8)
                }
                _ => Some(tag),
            };
            match number {
                Some(number) => {
                    self.take_up(number, scope.slot_count()).read(input, &archive, scope)?
                }
                None => input.skip_column(
                    scope,
                    if tag == MIRRORED { size_of::<bool>() } else { size_of::<f32>() },
                )?,
            }
        }
        Ok(())
    }
}
