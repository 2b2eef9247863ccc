//! Records from a `.npy` file, which the machine holds as an array for each field.

use std::ops::Range;

use tgc_assembler::{DebugType, Layout};
use tgc_compiler::excerpt::{ArgumentType, TypeName};
use tgc_simulator::Array;

use super::{Data, Values, npy};
use crate::Refusal;

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: String,
    /// Its dimensions are those of the records, and then its own.
    pub data: Data,
    /// Where it lies in each record of the file.
    pub(super) bytes: Range<usize>,
}

impl Data {
    #[doc(hidden)]
    pub fn has_records(&self) -> bool {
        !self.fields().is_empty()
    }

    /// Empty unless these are records.
    pub(crate) fn fields(&self) -> &[Field] {
        match &self.values {
            Values::Records { fields, .. } => fields,
            _ => &[],
        }
    }

    /// `None` unless these are records.
    pub(crate) fn records_type(&self) -> Option<ArgumentType> {
        let dimensions = self.shape.len();
        let describe = |Field { name, data, .. }: &Field| {
            let own = data.shape[dimensions..].iter().map(|&size| size as u32);
            let of = DebugType::contiguous(data.dtype, data.shape.len() as u8, Layout::C);
            (name.clone(), TypeName(of), own.collect())
        };
        self.has_records().then(|| ArgumentType::Records {
            dimensions: dimensions as u8,
            fields: self.fields().iter().map(describe).collect(),
        })
    }

    /// A `.npy` file of what a run left in these records, which were its argument `name`.
    /// `None` unless these are records.
    #[doc(hidden)]
    pub fn write_records(&self, name: &str, arrays: &[(String, Array)]) -> Option<Vec<u8>> {
        let Values::Records { fields, width } = &self.values else {
            return None;
        };
        let is_field = |field: &str| field.split_once('.').is_some_and(|it| it.0 == name);
        let own = arrays.iter().filter(|(field, _)| is_field(field));
        let own: Vec<&Array> = own.map(|(_, array)| array).collect();
        Some(npy::write_records(&own, fields, *width, &self.shape))
    }

    /// Says that records were given where numbers are wanted.
    pub(crate) fn not_numbers(&self) -> Refusal {
        Refusal::new("the file holds records, and numbers are needed here")
            .help("save one field as an array of its own")
            .at(self.origin.place(None))
    }
}
