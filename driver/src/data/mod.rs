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
mod table;
#[cfg(test)]
mod tests;

use tgc_assembler::{Element, Number};
use tgc_diagnostics::{Code, count, naming, with_commas};
use tgc_simulator::Array;

pub use format::ArrayFormat;

use crate::Refusal;

/// A number or an array that the user gave.
#[derive(Clone, Debug)]
pub struct Data {
    origin: Origin,
    /// Empty for a single number.
    shape: Vec<u64>,
    /// The type that NumPy would give it.
    element: Element,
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
    Repeated(Number),
    Stepped { start: Number, step: Number },
}

/// Numbers read from text, with their lines.
#[derive(Clone, Debug, Default)]
struct Cells {
    numbers: Vec<Number>,
    widest: Option<Element>,
    /// For each line, the index of its first number and its line number.
    lines: Vec<(usize, usize)>,
}

impl Cells {
    fn push(&mut self, word: &str, line: usize) -> Result<(), Refusal> {
        let (element, number) = number::parse(word)?;
        if self.lines.last().is_none_or(|&(_, last)| last != line) {
            self.lines.push((self.numbers.len(), line));
        }
        let no_room = |_| Refusal::new("there is not enough memory to read on").code(Code::Limit);
        self.numbers.try_reserve(1).map_err(no_room)?;
        self.numbers.push(number);
        self.widest = self.widest.max(Some(element));
        Ok(())
    }

    fn line_of(&self, index: usize) -> Option<usize> {
        let after = self.lines.partition_point(|&(first, _)| first <= index);
        Some(self.lines.get(after.checked_sub(1)?)?.1)
    }

    fn into_data(self, origin: Origin, shape: Vec<u64>) -> Data {
        let element = match (self.widest, &self.numbers[..]) {
            (Some(Element::Int64), &[only])
                if shape.is_empty() && number::fits(only, Element::Int32) =>
            {
                Element::Int32
            }
            (widest, _) => widest.unwrap_or(Element::Float64),
        };
        Data {
            origin,
            shape,
            element,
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
            element: number.element(),
            values: Values::Repeated(number),
        }
    }

    pub(crate) fn element(&self) -> Element {
        self.element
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

    pub(crate) fn to_scalar(&self, element: Element) -> Result<Number, Refusal> {
        self.check_values(element)?;
        let first = self
            .numbers()
            .next()
            .expect("a scalar's data holds one number");
        Ok(first.cast(element))
    }

    /// `shape` comes from [`Self::shape_for`]. The array's bytes are taken from `memory`.
    pub(crate) fn to_array(
        &self,
        element: Element,
        shape: &[u64],
        memory: &mut u64,
    ) -> Result<Array, Refusal> {
        *memory -= self.check_size(element, *memory)?;
        self.check_values(element)?;
        let shape = shape.iter().map(|&size| size as u32).collect();
        Ok(
            Array::from_numbers(element, shape, self.numbers())
                .expect("readers count their values"),
        )
    }

    fn size(&self) -> u64 {
        self.shape
            .iter()
            .fold(1, |size, &next| size.saturating_mul(next))
    }

    fn numbers(&self) -> Box<dyn Iterator<Item = Number> + '_> {
        match self.values {
            Values::Written(ref cells) => Box::new(cells.numbers.iter().copied()),
            Values::Stored(ref array) => Box::new(array.numbers()),
            Values::Repeated(number) => Box::new((0..self.size()).map(move |_| number)),
            Values::Stepped { start, step } => {
                Box::new((0..self.size()).map(move |index| match (start, step) {
                    (Number::Int64(start), Number::Int64(step)) => {
                        Number::Int64(start.wrapping_add(step.wrapping_mul(index as i64)))
                    }
                    _ => Number::Float64(start.as_f64() + step.as_f64() * index as f64),
                }))
            }
        }
    }

    /// The bytes that the array will take.
    fn check_size(&self, element: Element, memory: u64) -> Result<u64, Refusal> {
        let bytes = self.size().saturating_mul(4 * u64::from(element.words()));
        let too_big = |reason: String| {
            let message = format!(
                "an array of {element} with shape {} {reason}",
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

    fn check_values(&self, element: Element) -> Result<(), Refusal> {
        let in_doubt = match &self.values {
            Values::Stored(array) if array.element() == element => 0,
            Values::Repeated(_) => 1,
            _ => usize::MAX,
        };
        let mut values = self.numbers().take(in_doubt).enumerate();
        let Some((index, misfit)) = values.find(|&(_, value)| !number::fits(value, element)) else {
            return Ok(());
        };
        let place = match &self.values {
            Values::Written(cells) => self.origin.place(cells.line_of(index)),
            Values::Stored(_) => format!("{}, element {index}", self.origin.place(None)),
            Values::Repeated(_) | Values::Stepped { .. } => self.origin.place(None),
        };
        Err(number::misfit(misfit, element).at(place))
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
            (1, []) => refusal.help("write a list such as `[1,2,3]`, or `zeros(8)`"),
            (1, [_, 2]) if self.is_table() => refusal.help(
                "give one row or one column, and write decimals with a point: `1.5`, not `1,5`",
            ),
            (1, _) if self.is_table() => refusal.help("give one row or one column"),
            (3, _) if self.is_table() => refusal.help("use a `.npy` or `.json` file"),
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
    Refusal::new("an array has at most 3 dimensions")
}
