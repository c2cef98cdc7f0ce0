//! Coding a frame as its difference from what the frames before it predict.

use std::ops::Range;

use super::coder::{CHANCE_BITS, Coder, EVEN, NUMBER_BITS};
use super::{Frame, Part};

/// A frame has fewer bytes and parts than these.
const MAX_BYTES: usize = 1 << NUMBER_BITS;
const MAX_PARTS: usize = 1 << 18;
/// The chance that is first given to something that seldom happens.
const RARE: u16 = EVEN / 8;
/// An error up to this is small, and takes 3 bits.
const SMALL: i32 = 4;

/// How likely a stream has found each choice to be.
#[derive(Clone)]
pub(super) struct Chances {
    other_count: u16,
    other_source: u16,
    /// By whether the source is of the old frame.
    other_length: [u16; 2],
    /// By whether the source is the next in order.
    continues: [u16; 2],
    /// By whether the source is of the old frame, and whether it has been changing.
    differs: [[u16; 2]; 2],
    /// By the error of the byte before; and by whether this byte has been changing, the next has, and this
    /// is zero.
    bytes: [[ByteChances; 8]; 3],
}

#[derive(Clone, Copy)]
struct ByteChances {
    misses: u16,
    stays: u16,
    is_near: u16,
}

/// How far a byte was from its prediction.
#[derive(Clone, Copy, PartialEq)]
enum Miss {
    None,
    Small,
    Large,
}

impl Default for Chances {
    fn default() -> Self {
        let mut bytes = [[ByteChances { misses: EVEN, stays: EVEN, is_near: EVEN }; 8]; 3];
        bytes[Miss::None as usize][..4].iter_mut().for_each(|still| still.misses = RARE);
        Self {
            other_count: EVEN,
            other_source: RARE,
            other_length: [RARE; 2],
            continues: [EVEN; 2],
            differs: [[EVEN; 2]; 2],
            bytes,
        }
    }
}

impl Chances {
    /// Codes the chances themselves, for a late joiner.
    pub(super) fn code(&mut self, coder: &mut impl Coder) {
        for (chance, usual) in self.each().zip(Self::default().each()) {
            let is_learnt = coder.code(EVEN, chance != usual);
            *chance =
                if is_learnt { coder.bits(CHANCE_BITS, (*chance).into()) as u16 } else { *usual };
        }
    }

    fn each(&mut self) -> impl Iterator<Item = &mut u16> {
        let Self { other_count, other_source, other_length, continues, differs, bytes } = self;
        let bytes = bytes
            .as_flattened_mut()
            .iter_mut()
            .flat_map(|it| [&mut it.misses, &mut it.stays, &mut it.is_near]);
        [other_count, other_source]
            .into_iter()
            .chain(other_length)
            .chain(continues)
            .chain(differs.as_flattened_mut())
            .chain(bytes)
    }
}

/// The part that another is predicted from.
#[derive(Clone)]
struct Source {
    is_old: bool,
    range: Range<usize>,
}

impl Source {
    /// The old frame's parts are numbered first, and then those of the new before its `index`th. Any
    /// other number is an empty part.
    fn numbered(number: usize, old: &Frame, new: &Frame, index: usize) -> Self {
        match number.checked_sub(old.parts.len()) {
            None => Self { is_old: true, range: old.range(number) },
            Some(earlier) => Self {
                is_old: false,
                range: if earlier < index { new.range(earlier) } else { 0..0 },
            },
        }
    }

    /// Its byte at an `offset`, and what that was a frame earlier.
    #[inline]
    fn byte(&self, offset: usize, old: &Frame, new: &Frame) -> [u8; 2] {
        match self.range.clone().nth(offset) {
            Some(at) if self.is_old => [old.bytes[at], old.earlier[at]],
            Some(at) => [new.bytes[at]; 2],
            None => [0; 2],
        }
    }
}

/// Codes the `new` frame. When reading, that is empty to begin with. `None` if it would be too large.
pub(super) fn code_frame<C: Coder>(coder: &mut C, old: &Frame, new: &mut Frame) -> Option<()> {
    let mut chances = old.chances.clone();
    let (count, mut next) =
        (coder.unless(&mut chances.other_count, old.parts.len(), new.parts.len()), 0);
    new.earlier.clear();
    for index in 0..Some(count).filter(|&count| count < MAX_PARTS)? {
        let best = if C::READS { 0 } else { best_source(old, new, index, next) };
        let number = coder.unless(&mut chances.other_source, next, best);
        let (source, start) = (Source::numbered(number, old, new, index), new.earlier.len());
        let known = new.parts.get(index).map_or(0, |part| part.end - start);
        let end = start
            + coder.unless(
                &mut chances.other_length[usize::from(source.is_old)],
                source.range.len(),
                known,
            );
        if C::READS {
            new.bytes.resize(Some(end).filter(|&end| end < MAX_BYTES)?, 0);
            new.parts.push(Part { end, key: 0 });
        }

        let continues = source.is_old
            && source.range.len() == end - start
            && coder.flag(
                &mut chances.continues[usize::from(number == next)],
                old.parts[number].key == new.parts[index].key,
            );
        code_part(coder, &mut chances, &source, old, new, start..end);
        new.earlier.extend(if continues {
            &old.bytes[source.range]
        } else {
            &new.bytes[start..end]
        });
        next = if source.is_old { number + 1 } else { next };
    }
    new.chances = chances;
    Some(())
}

/// The number of the part that is most like the `index`th of the new frame. `next` is the cheapest to name.
fn best_source(old: &Frame, new: &Frame, index: usize, next: usize) -> usize {
    let (own, key) = (&new.bytes[new.range(index)], new.parts[index].key);
    let has_key = |number: usize| old.parts.get(number).is_some_and(|part| part.key == key);
    if has_key(next) && old.range(next).len() == own.len() {
        return next;
    }
    let cost = |&number: &usize| {
        let source = Source::numbered(number, old, new, index);
        let misses =
            own.iter().enumerate().filter(|&(at, &byte)| source.byte(at, old, new)[0] != byte);
        misses.count()
            + 2 * usize::from(source.range.len() != own.len())
            + 2 * usize::from(number != next)
            + usize::from(!has_key(number))
    };
    (0..=old.parts.len() + index).min_by_key(cost).unwrap_or(next)
}

/// Codes the bytes of one part. Its numbers are taken to go on changing as they did. They are
/// little-endian, so the whole part can be added up as one, a byte at a time.
fn code_part<C: Coder>(
    coder: &mut C,
    chances: &mut Chances,
    source: &Source,
    old: &Frame,
    new: &mut Frame,
    own: Range<usize>,
) {
    let predict =
        |[last, earlier]: [u8; 2], carry: i32| 2 * i32::from(last) - i32::from(earlier) + carry;
    let is_changing = |[last, earlier]: [u8; 2]| last != earlier;
    let history = || (0..own.len()).map(|offset| source.byte(offset, old, new));
    let follows = |carry, (known, &byte): ([u8; 2], &u8)| {
        Some(predict(known, carry)).filter(|&it| it as u8 == byte).map(|it| it >> 8)
    };
    let differs =
        !C::READS && history().zip(&new.bytes[own.clone()]).try_fold(0, follows).is_none();
    let differs = coder.flag(
        &mut chances.differs[usize::from(source.is_old)][usize::from(history().any(is_changing))],
        differs,
    );
    if !differs && !C::READS {
        return;
    }

    let (mut carry, mut miss) = (0, Miss::None);
    for (offset, at) in own.enumerate() {
        let [known @ [last, _], above] = [offset, offset + 1].map(|it| source.byte(it, old, new));
        let (predicted, byte) = (predict(known, carry), new.bytes[at]);
        let context = usize::from(is_changing(known)) << 2
            | usize::from(is_changing(above)) << 1
            | usize::from(last == 0);
        let chances = &mut chances.bytes[miss as usize][context];
        let value = if !differs || !coder.flag(&mut chances.misses, byte != predicted as u8) {
            miss = Miss::None;
            predicted
        } else if last != predicted as u8 && coder.flag(&mut chances.stays, byte == last) {
            miss = Miss::None;
            last.into()
        } else {
            let error =
                code_error(coder, &mut chances.is_near, byte.wrapping_sub(predicted as u8) as i8);
            miss = if error.abs() <= SMALL { Miss::Small } else { Miss::Large };
            predicted + error
        };
        (new.bytes[at], carry) = (value as u8, value >> 8);
    }
}

/// Codes an error that is not zero.
fn code_error(coder: &mut impl Coder, is_near: &mut u16, error: i8) -> i32 {
    if coder.flag(is_near, i32::from(error).abs() <= SMALL) {
        let size =
            coder.bits(SMALL.ilog2(), usize::from(error.unsigned_abs().wrapping_sub(1))) as i32 + 1;
        if coder.code(EVEN, error < 0) { -size } else { size }
    } else {
        (coder.bits(u8::BITS, error as usize) as i8).into()
    }
}
