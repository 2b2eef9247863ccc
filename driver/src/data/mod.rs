//! The values of `--arg` and the files of `--save`.
//!
//! Reading gives [`Data`], which has not met its parameter yet. Only then are the element type and
//! the shape settled, each value checked to fit, and memory taken.

mod cursor;
mod expression;
mod format;
mod list;
mod npy;
mod number;
mod picture;
mod records;
mod table;
#[cfg(test)]
mod tests;

use tgc_assembler::{DebugType, Dtype, Layout, Number, Placement, Scalar, Space, ViewType};
use tgc_compiler::Typing;
use tgc_diagnostics::{Code, count, naming, with_commas};
use tgc_simulator::Array;

pub use format::ArrayFormat;
pub(crate) use number::spell;
use records::Field;

use crate::Refusal;

/// A number or an array that the user gave.
#[derive(Clone, Debug)]
pub struct Data {
    origin: Origin,
    /// Empty for a single number.
    shape: Vec<u64>,
    /// The type that NumPy would give it, or the first field of records.
    dtype: Dtype,
    values: Values,
}

#[derive(Clone, Debug)]
enum Origin {
    /// The command line, under this parameter's name.
    Flag(String),
    File(String, ArrayFormat),
}

impl Origin {
    fn place(&self, line: Option<usize>) -> String {
        match (self, line) {
            (Self::Flag(name), _) => format!("`--arg {name}`"),
            (Self::File(name, _), None) => name.clone(),
            (Self::File(name, _), Some(line)) => format!("{name}, line {line}"),
        }
    }
}

/// Patterns stay patterns until their size has been checked.
#[derive(Clone, Debug)]
enum Values {
    Written(Cells),
    Stored(Array),
    Repeated(Scalar),
    Stepped {
        start: Number,
        step: Number,
    },
    /// Each record took `width` bytes of its file.
    Records {
        fields: Vec<Field>,
        width: usize,
    },
}

/// Numbers read from text, with their lines.
#[derive(Clone, Debug, Default)]
struct Cells {
    numbers: Vec<Scalar>,
    widest: Option<Dtype>,
    /// For each line, the index of its first number and its line number.
    lines: Vec<(usize, usize)>,
}

impl Cells {
    fn push(&mut self, word: &str, line: usize) -> Result<(), Refusal> {
        let number = number::parse_scalar(word)?;
        if self.lines.last().is_none_or(|&(_, last)| last != line) {
            self.lines.push((self.numbers.len(), line));
        }
        let no_room = |_| Refusal::new("there is not enough memory to read on").code(Code::Limit);
        self.numbers.try_reserve(1).map_err(no_room)?;
        self.numbers.push(number);
        // An integer too large for `int64` is a float, unless it is asked to be a `uint64`.
        let dtype = if number.dtype == Dtype::Uint64 {
            Dtype::Float64
        } else {
            number.dtype
        };
        self.widest = self
            .widest
            .into_iter()
            .chain([dtype])
            .max_by_key(|&it| it as u8);
        Ok(())
    }

    fn line_of(&self, index: usize) -> Option<usize> {
        let after = self.lines.partition_point(|&(first, _)| first <= index);
        Some(self.lines.get(after.checked_sub(1)?)?.1)
    }

    fn into_data(self, origin: Origin, shape: Vec<u64>) -> Data {
        Data {
            origin,
            shape,
            dtype: self.widest.unwrap_or(Dtype::Float64),
            values: Values::Written(self),
        }
    }
}

impl Data {
    /// Reads the value of `--arg parameter=text`: a number, a list, or a call such as `zeros(8)`.
    pub fn parse(parameter: &str, text: &str) -> Result<Self, Refusal> {
        let origin = Origin::Flag(parameter.to_owned());
        expression::parse(text, &origin).map_err(|refusal| refusal.at(origin.place(None)))
    }

    pub(crate) fn scalar(parameter: &str, number: Number) -> Self {
        let origin = Origin::Flag(parameter.to_owned());
        Self {
            origin,
            shape: Vec::new(),
            dtype: number.element().into(),
            values: Values::Repeated(number.into()),
        }
    }

    /// The type that it has if its parameter asks for none.
    pub(crate) fn dtype(&self, typing: Typing) -> Dtype {
        match &self.values {
            Values::Written(cells)
                if typing == Typing::Tk
                    && self.shape.is_empty()
                    && self.dtype == Dtype::Int64
                    && number::fits(cells.numbers[0], Dtype::Int32) =>
            {
                Dtype::Int32
            }
            _ => self.dtype,
        }
    }

    /// Whether it comes from a file in which the first index varies fastest.
    pub(crate) fn is_fortran(&self) -> bool {
        let by_columns = |array: &Array| array.placement().strides.is_sorted();
        let long_axes = self.shape.iter().filter(|&&size| size > 1).count();
        long_axes > 1
            && self.size() > 0
            && matches!(&self.values, Values::Stored(array) if by_columns(array))
    }

    /// The shape to give a parameter. A table of one row or column can stand for fewer dimensions.
    pub(crate) fn shape_for(&self, dimensions: Option<u8>) -> Vec<u64> {
        match (&self.shape[..], dimensions) {
            ([1, 1], Some(0)) if self.is_table() => Vec::new(),
            (&[1, size] | &[size, 1], None | Some(1)) if self.is_table() => vec![size],
            _ => self.shape.clone(),
        }
    }

    fn is_table(&self) -> bool {
        matches!(
            self.origin,
            Origin::File(_, ArrayFormat::Csv | ArrayFormat::Text)
        )
    }

    pub(crate) fn to_scalar(&self, dtype: Dtype) -> Result<Scalar, Refusal> {
        self.check_values(dtype)?;
        let first = self
            .numbers()
            .next()
            .expect("a scalar's data holds one number");
        Ok(first.cast(dtype))
    }

    /// `shape` comes from [`Self::shape_for`]. The array's bytes are taken from `memory`.
    pub(crate) fn to_array(
        &self,
        (dtype, layout): (Dtype, Layout),
        shape: &[u64],
        memory: &mut u64,
    ) -> Result<Array, Refusal> {
        *memory -= self.check_size(dtype, *memory)?;
        self.check_values(dtype)?;
        let shape: Vec<u32> = shape.iter().map(|&size| size as u32).collect();
        let of = DebugType::contiguous(dtype, shape.len() as u8, layout);
        let array = if layout == Layout::Fortran {
            // Row by row, the transposed array has the elements in the order that is wanted.
            let mut transposed = Placement::rows(Dtype::Int32, Space::Global, 0, &shape);
            transposed.shape.reverse();
            transposed.strides.reverse();
            let rows: Vec<Scalar> = self.numbers().collect();
            let columns = (0..self.size()).map(|flat| rows[transposed.address_at(flat) as usize]);
            Array::of_source(of, &shape, columns)
        } else {
            Array::of_source(of, &shape, self.numbers())
        };
        Ok(array.expect("readers count their values"))
    }

    fn size(&self) -> u64 {
        self.shape
            .iter()
            .fold(1, |size, &next| size.saturating_mul(next))
    }

    fn numbers(&self) -> Box<dyn Iterator<Item = Scalar> + '_> {
        match self.values {
            Values::Written(ref cells) => Box::new(cells.numbers.iter().copied()),
            Values::Stored(ref array) => Box::new(array.scalars()),
            Values::Records { .. } => Box::new(std::iter::empty()),
            Values::Repeated(number) => Box::new((0..self.size()).map(move |_| number)),
            Values::Stepped { start, step } => Box::new(
                (0..self.size())
                    .map(move |index| match (start, step) {
                        (Number::Int64(start), Number::Int64(step)) => {
                            Number::Int64(start.wrapping_add(step.wrapping_mul(index as i64)))
                        }
                        _ => Number::Float64(start.as_f64() + step.as_f64() * index as f64),
                    })
                    .map(Scalar::from),
            ),
        }
    }

    /// The bytes that the array will take.
    fn check_size(&self, dtype: Dtype, memory: u64) -> Result<u64, Refusal> {
        let bytes = self.size().saturating_mul(4 * u64::from(dtype.words()));
        let too_big = |reason: String| {
            let message = format!(
                "an array of {dtype} with shape {} {reason}",
                naming::shape(&self.shape)
            );
            Refusal::new(message)
                .code(Code::Limit)
                .at(self.origin.place(None))
        };
        if bytes > memory {
            let reason = format!(
                "does not fit in the {} bytes that are left for arrays",
                with_commas(memory)
            );
            return Err(too_big(reason).help("use a smaller array, or raise `--max-memory`"));
        }
        let addressable = self
            .shape
            .iter()
            .chain([&(bytes / 4)])
            .all(|&size| i32::try_from(size).is_ok());
        if !addressable
            || Vec::<u32>::new()
                .try_reserve_exact((bytes / 4) as usize)
                .is_err()
        {
            return Err(too_big("is more than the machine can hold".to_owned()));
        }
        Ok(bytes)
    }

    fn check_values(&self, dtype: Dtype) -> Result<(), Refusal> {
        let in_doubt = match &self.values {
            Values::Stored(array) if array.placement().dtype == dtype => 0,
            Values::Repeated(_) => 1,
            Values::Records { .. } => return Err(self.not_numbers()),
            _ => usize::MAX,
        };
        let mut values = self.numbers().take(in_doubt).enumerate();
        let Some((index, misfit)) = values.find(|&(_, value)| !number::fits(value, dtype)) else {
            return Ok(());
        };
        let place = match &self.values {
            Values::Written(cells) => self.origin.place(cells.line_of(index)),
            Values::Stored(_) => format!("{}, element {index}", self.origin.place(None)),
            _ => self.origin.place(None),
        };
        Err(number::misfit(misfit, dtype).at(place))
    }

    /// Says that `parameter` takes another number of dimensions.
    pub(crate) fn wrong_shape(&self, parameter: &str, dimensions: u8) -> Refusal {
        let refusal = self.mismatch(
            parameter,
            match dimensions {
                0 => "one number".to_owned(),
                _ => format!("an array of {}", count(dimensions.into(), "dimension")),
            },
        );
        match (dimensions, &self.shape[..]) {
            (2, [_, _, _]) if matches!(self.origin, Origin::File(_, ArrayFormat::Png)) => {
                refusal.help("the picture is in colour: save it as greyscale, or give the parameter three dimensions")
            }
            (1, []) => refusal.help("write a list such as `[1,2,3]`, or `zeros(8)`"),
            (1, [_, 2]) if self.is_table() => refusal.help(
                "give one row or one column, and write decimals with a point: `1.5`, not `1,5`",
            ),
            (1, _) if self.is_table() => refusal.help("give one row or one column"),
            (3.., _) if self.is_table() => refusal.help("use a `.npy` or `.json` file"),
            _ => refusal,
        }
    }

    /// Says that `array` has a fixed shape, and not this one.
    pub(crate) fn other_shape(&self, array: &str, shape: &[u32]) -> Refusal {
        self.mismatch(
            array,
            format!("an array with shape {}", naming::shape(shape)),
        )
    }

    fn mismatch(&self, name: &str, wanted: String) -> Refusal {
        let given = match self.shape[..] {
            [] => "one number".to_owned(),
            [rows, columns] if self.is_table() => {
                format!(
                    "{} of {}",
                    count(rows as usize, "row"),
                    count(columns as usize, "value")
                )
            }
            _ => format!("an array with shape {}", naming::shape(&self.shape)),
        };
        Refusal::new(format!(
            "`{name}` takes {wanted}, but {} has {given}",
            self.origin.place(None)
        ))
    }
}

fn too_many_dimensions() -> Refusal {
    Refusal::new(format!(
        "an array has at most {} dimensions",
        ViewType::DIMENSIONS
    ))
}
