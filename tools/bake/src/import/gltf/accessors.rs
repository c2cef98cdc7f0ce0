//! Decoding accessors to finite numbers, within a budget.

use super::buffers::Buffers;
use super::schema::{Accessor, Document, Sparse, Whole};
use crate::Diagnostic;

// An accessor without a view, or one shared by many channels, yields numbers that take no room
// in the file. So the size of the data cannot bound memory by itself, and a budget has to.
const BASE_BUDGET: usize = 1 << 25;
const BUDGET_PER_BYTE: usize = 4;

pub(super) struct Accessors<'a> {
    document: &'a Document,
    buffers: Buffers<'a>,
    spent: usize,
}

impl<'a> Accessors<'a> {
    pub(super) fn new(document: &'a Document, buffers: Buffers<'a>) -> Self {
        Self { document, buffers, spent: 0 }
    }

    /// Reads the elements, of `N` numbers each, of the accessor whose index was found at `used_at`.
    pub(super) fn read<const N: usize>(
        &mut self,
        index: Whole,
        used_at: &str,
    ) -> Result<Vec<[f64; N]>, Diagnostic> {
        self.decode(index, used_at, self.document.extensions_used.contains("KHR_animation_pointer"))
    }

    /// Reads an accessor's elements, allowing plain integers, as vertices may have.
    pub(super) fn read_any<const N: usize>(
        &mut self,
        index: Whole,
        used_at: &str,
    ) -> Result<Vec<[f64; N]>, Diagnostic> {
        self.decode(index, used_at, true)
    }

    /// The buffers that the accessors read from.
    pub(super) fn buffers(&mut self) -> &mut Buffers<'a> {
        &mut self.buffers
    }

    pub(super) fn has_view(&self, index: Whole) -> bool {
        self.document.accessors.get(index.0).is_some_and(|it| it.buffer_view.is_some())
    }

    fn decode<const N: usize>(
        &mut self,
        index: Whole,
        used_at: &str,
        takes_integers: bool,
    ) -> Result<Vec<[f64; N]>, Diagnostic> {
        let accessor = index.look_up(&self.document.accessors, "accessor", used_at)?;
        let place = format!("accessors[{}]", index.0);
        let component = Component::from_code(accessor.component_type, &place)?;
        let misuse = |cause| Diagnostic::new(used_at, format!("{place} {cause}"));
        let (found, needed) = (&accessor.element_type, const { element_type(N) });
        if found != needed {
            return Err(misuse(format!("has type {found}, but {needed} is needed")));
        }
        let full_scale = component.full_scale().filter(|_| accessor.normalized);
        if component != Component::F32 && full_scale.is_none() && !takes_integers {
            return Err(misuse("must hold floats, or bytes or shorts marked as normalized".into()));
        }

        let mut elements = self.read_dense::<N>(accessor, component, &place, used_at)?;
        if let Some(sparse) = &accessor.sparse {
            self.apply_sparse(sparse, component, &mut elements, &format!("{place}.sparse"))?;
        }
        if let Some(at) = elements.as_flattened().iter().position(|number| !number.is_finite()) {
            return Err(misuse(format!("has a number that is not finite in element {}", at / N)));
        }
        if let Some(full_scale) = full_scale {
            for number in elements.as_flattened_mut() {
                *number = (*number / full_scale).max(-1.0);
            }
        }
        Ok(elements)
    }

    /// The `type` of the accessor whose index was found at `used_at`.
    pub(super) fn type_of(&self, index: Whole, used_at: &str) -> Result<&'a str, Diagnostic> {
        Ok(&index.look_up(&self.document.accessors, "accessor", used_at)?.element_type)
    }

    /// Takes from the budget, before memory for that many numbers is allocated.
    pub(super) fn spend(&mut self, numbers: usize, place: &str) -> Result<(), Diagnostic> {
        let earned = self.buffers.loaded_bytes().saturating_mul(BUDGET_PER_BYTE);
        let spent = self.spent.saturating_add(numbers);
        if spent > BASE_BUDGET.saturating_add(earned) {
            let cause = format!(
                "the file decodes to too many numbers: \
                 the limit is {BASE_BUDGET} plus {BUDGET_PER_BYTE} for each byte of its buffers"
            );
            return Err(Diagnostic::new(place, cause));
        }
        self.spent = spent;
        Ok(())
    }

    fn read_dense<const N: usize>(
        &mut self,
        accessor: &Accessor,
        component: Component,
        place: &str,
        used_at: &str,
    ) -> Result<Vec<[f64; N]>, Diagnostic> {
        let (offset, count) = (accessor.byte_offset.0, accessor.count.0);
        match accessor.buffer_view {
            Some(view) => self.read_run(Run { view, offset, count, component }, place, used_at),
            None => {
                self.spend(count.saturating_mul(N), used_at)?;
                Ok(vec![[0.0; N]; count])
            }
        }
    }

    fn apply_sparse<const N: usize>(
        &mut self,
        Sparse { count, indices, values }: &Sparse,
        component: Component,
        elements: &mut [[f64; N]],
        place: &str,
    ) -> Result<(), Diagnostic> {
        let run = |view, offset: Whole, component| Run {
            view,
            offset: offset.0,
            count: count.0,
            component,
        };
        let values = run(values.buffer_view, values.byte_offset, component);
        let values = self.read_run(values, &format!("{place}.values"), place)?;

        let place = &format!("{place}.indices");
        let index_type = Component::from_code(indices.component_type, place)?;
        if !matches!(index_type, Component::U8 | Component::U16 | Component::U32) {
            return Err(Diagnostic::new(place, "must be unsigned integers"));
        }
        let indices = run(indices.buffer_view, indices.byte_offset, index_type);
        let total = elements.len();
        for ([index], value) in self.read_run(indices, place, place)?.into_iter().zip(values) {
            *elements.get_mut(index as usize).ok_or_else(|| {
                Diagnostic::new(place, format!("there is no element {index} among {total}"))
            })? = value;
        }
        Ok(())
    }

    fn read_run<const N: usize>(
        &mut self,
        run: Run,
        place: &str,
        used_at: &str,
    ) -> Result<Vec<[f64; N]>, Diagnostic> {
        let view_place = format_args!("{place}.bufferView");
        let view = self.buffers.view(run.view, view_place)?;
        let size = N * run.component.size();
        let stride = view.stride.unwrap_or(size);
        if stride < size {
            let cause = format!("its elements take {size} bytes, but byteStride is {stride}");
            return Err(Diagnostic::new(place, cause));
        }
        let Some(last) = run.count.checked_sub(1) else { return Ok(Vec::new()) };
        let end = last.saturating_mul(stride).saturating_add(size).saturating_add(run.offset);
        if end > view.bytes.len() {
            let cause = format!("ends at byte {end} of a buffer view of {}", view.bytes.len());
            return Err(Diagnostic::new(place, cause));
        }

        self.spend(run.count * N, used_at)?;
        let bytes = &self.buffers.view(run.view, view_place)?.bytes[run.offset..end];
        let decode = |element: &[u8]| {
            std::array::from_fn(|at| run.component.decode(&element[at * run.component.size()..]))
        };
        Ok(bytes.chunks(stride).map(decode).collect())
    }
}

const fn element_type(numbers: usize) -> &'static str {
    match numbers {
        1 => "SCALAR",
        2 => "VEC2",
        3 => "VEC3",
        4 => "VEC4",
        16 => "MAT4",
        _ => panic!("skins and animations have no element of this size"),
    }
}

/// Where some elements lie in a buffer view.
struct Run {
    view: Whole,
    offset: usize,
    count: usize,
    component: Component,
}

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: Whole, owner: &str) -> Result<Self, Diagnostic> {
        match code.0 {
            5120 => Ok(Self::I8),
            5121 => Ok(Self::U8),
            5122 => Ok(Self::I16),
            5123 => Ok(Self::U16),
            5125 => Ok(Self::U32),
            5126 => Ok(Self::F32),
            code => Err(Diagnostic::new(
                format_args!("{owner}.componentType"),
                format_args!("{code} is not a glTF component type"),
            )),
        }
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The stored value that stands for 1 in a normalised accessor, if the type can be in one.
    fn full_scale(self) -> Option<f64> {
        match self {
            Self::I8 => Some(i8::MAX.into()),
            Self::U8 => Some(u8::MAX.into()),
            Self::I16 => Some(i16::MAX.into()),
            Self::U16 => Some(u16::MAX.into()),
            Self::U32 | Self::F32 => None,
        }
    }

    /// The value stored at the start of `bytes`.
    fn decode(self, bytes: &[u8]) -> f64 {
        match self {
            Self::I8 => bytes[0].cast_signed().into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            Self::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }
}
