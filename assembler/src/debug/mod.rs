//! Source types in debug information: which value of the source do some machine values stand for?
//!
//! A [`DebugType`] is attached to the first of the machine values that carry it, and the rest follow
//! in order. That holds for a hole of a format, a parameter, a declared array and a variable alike.
//! Every tool then reads numbers through [`Scalar`], and finds and names elements through [`Placement`].

mod placement;
mod scalar;
mod text;

use std::collections::BTreeMap;

pub use placement::Placement;
pub use scalar::Scalar;

use crate::{
    ArrayDeclaration, ArrayId, ArrayType, Dtype, Element, FunctionId, Layout, Program, Space, Type,
    ViewType, limits,
};

/// The type of a number, of an array, or of one field of an array of records.
/// A number with a field is an element of one record that is being printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DebugType {
    pub dtype: Dtype,
    /// `None` for a number.
    pub view: Option<ViewType>,
    pub field: Option<RecordField>,
}

/// An array of records is an array for each field, with a name such as `points.x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordField {
    pub position: u32,
    /// Those of the records. Any more are the field's own.
    pub dimensions: u8,
}

impl RecordField {
    /// What follows the dot in the name of a field's array: its own name, if assembly can spell that.
    #[doc(hidden)]
    pub fn spell(name: &str, position: u32) -> String {
        if !name.is_empty() && name.chars().all(unicode_ident::is_xid_continue) {
            name.to_owned()
        } else {
            format!("f{position}")
        }
    }
}

/// What has a source type that its machine type does not tell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DebugTypes {
    /// By function and position.
    pub parameters: BTreeMap<(FunctionId, usize), DebugType>,
    /// Each with its shape in the source.
    pub arrays: BTreeMap<ArrayId, (DebugType, Vec<u32>)>,
    /// By position in [`Program::variables`].
    pub variables: BTreeMap<usize, DebugType>,
}

impl DebugType {
    /// An array in global memory that fills its storage.
    pub fn contiguous(dtype: Dtype, dimensions: u8, layout: Layout) -> Self {
        Self::from(ViewType {
            dtype,
            dimensions,
            layout,
            storage: dtype.storage(),
            space: Space::Global,
        })
    }

    pub fn dimensions(self) -> u8 {
        self.view.map_or(0, |view| view.dimensions)
    }

    /// The machine's type that is this very one, if there is one.
    pub fn machine_type(self) -> Option<Type> {
        let element = self.dtype.element().filter(|_| self.field.is_none())?;
        match self.view {
            None => Some(Type::Scalar(element)),
            Some(view) => view.machine_array().map(Type::Array),
        }
    }

    /// The machine values that carry it.
    pub fn parts(self) -> Vec<Type> {
        match self.view {
            None => vec![Type::Scalar(self.dtype.register()); self.dtype.parts() as usize],
            Some(view) => match view.machine_array() {
                Some(array) => vec![Type::Array(array)],
                None => view.parts().collect(),
            },
        }
    }

    /// How many registers those take.
    pub fn registers(self) -> usize {
        self.parts().iter().map(|part| part.parts().len()).sum()
    }

    /// What the parts of a variable or a parameter are called.
    pub fn part_names(self, name: &str) -> Vec<String> {
        let Some(view) = self.view else {
            return match self.dtype.is_complex() {
                true => vec![format!("{name}.real"), format!("{name}.imag")],
                false => vec![name.to_owned()],
            };
        };
        let each = |of| (0..view.dimensions).map(move |axis| format!("{name}.{of}[{axis}]"));
        let numbers = each("shape").chain(each("step"));
        let names = [name.to_owned()].into_iter().chain(numbers);
        let names = names.chain([format!("{name}.offset")]);
        names.take(self.parts().len()).collect()
    }

    /// The name in the source, given that of the first part.
    pub fn source_name(self, first_part: &str) -> &str {
        let whole = first_part.strip_suffix(".real");
        let is_split = self.view.is_none() && self.dtype.is_complex();
        whole.filter(|_| is_split).unwrap_or(first_part)
    }
}

impl ViewType {
    /// The machine's own array, if it has this one.
    pub fn machine_array(self) -> Option<ArrayType> {
        let is_plain = self.layout == Layout::C
            && self.dtype.element() == Some(self.storage)
            && (1..=limits::ARRAY_DIMENSIONS).contains(&self.dimensions.into());
        is_plain.then_some(ArrayType {
            dimensions: self.dimensions,
            ..self.storage_type()
        })
    }
}

impl From<Dtype> for DebugType {
    fn from(dtype: Dtype) -> Self {
        Self {
            dtype,
            view: None,
            field: None,
        }
    }
}

impl From<ViewType> for DebugType {
    fn from(view: ViewType) -> Self {
        Self {
            view: Some(view),
            ..view.dtype.into()
        }
    }
}

impl From<Type> for DebugType {
    fn from(machine_type: Type) -> Self {
        match machine_type {
            Type::Scalar(element) => Dtype::from(element).into(),
            Type::Array(array) => ViewType::from(array).into(),
        }
    }
}

impl Program {
    /// A function's parameters as the source has them.
    #[doc(hidden)]
    pub fn source_parameters(&self, function: FunctionId) -> Vec<(&str, DebugType)> {
        let (parameters, mut all) = (&self.function(function).parameters, Vec::new());
        let mut position = 0;
        while let Some(first) = parameters.get(position) {
            let known = self.debug_types.parameters.get(&(function, position));
            let of = known.copied().unwrap_or(first.value_type.into());
            all.push((of.source_name(&first.name), of));
            position += of.parts().len();
        }
        all
    }

    /// The arrays among a kernel's parameters, given the values that its registers start with.
    #[doc(hidden)]
    pub fn array_arguments(
        &self,
        kernel: FunctionId,
        values: &[crate::Number],
    ) -> Vec<(&str, Placement)> {
        let mut values = values.iter().map(|value| value.as_i64());
        let parameters = self.source_parameters(kernel).into_iter();
        let placed = parameters.filter_map(|(name, of)| {
            let registers: Vec<i64> = values.by_ref().take(of.registers()).collect();
            Some((name, Placement::of(of, &registers)?))
        });
        placed.collect()
    }

    /// A shared or local array as the source has it, given where it starts and the launch's bytes of
    /// dynamic shared memory.
    #[doc(hidden)]
    pub fn declared_array(
        &self,
        id: ArrayId,
        address: i64,
        dynamic_bytes: u32,
    ) -> (&str, Placement) {
        let array = self.array(id);
        let (of, shape) = match self.debug_types.arrays.get(&id) {
            Some((of, shape)) => (*of, shape),
            None => (array.element.into(), &array.shape),
        };
        let length = [dynamic_bytes / of.dtype.bytes()];
        let shape = if array.is_dynamic() {
            &length
        } else {
            &shape[..]
        };
        let placement = Placement {
            field: of.field,
            ..Placement::rows(of.dtype, array.space, address, shape)
        };
        (array.name_as(Some(of)), placement)
    }

    /// The type of the source variable that this one of [`Self::variables`] is the first part of.
    #[doc(hidden)]
    pub fn variable_type(&self, position: usize) -> DebugType {
        let known = self.debug_types.variables.get(&position).copied();
        known.unwrap_or(self.variables[position].value_type.into())
    }
}

impl ArrayDeclaration {
    /// Its name without a version. The array of a field is `points.x`, then `points.x.2`.
    #[doc(hidden)]
    pub fn name_as(&self, of: Option<DebugType>) -> &str {
        let is_field = of.is_some_and(|of| of.field.is_some());
        let end = self.name.match_indices('.').nth(is_field.into());
        end.map_or(&self.name, |(end, _)| &self.name[..end])
    }
}

impl DebugTypes {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl From<Element> for DebugType {
    fn from(element: Element) -> Self {
        Dtype::from(element).into()
    }
}
