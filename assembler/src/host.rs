//! The whole-array built-ins behind the `HOST` instruction.
//!
//! Its first operand is a signature, as in `HOST "zeros(int32, int32) -> float32[:,:]", R1, 8`.
//! `RESULT` then reads the parts of the result. Below, `sizes…` is one integer for each dimension
//! of the result. Every array is global, and every array result is new.

use std::fmt;
use std::str::FromStr;

use crate::{Effect, Opcode, OperandKind, Space, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HostCall {
    pub function: HostFunction,
    pub parameters: Vec<Type>,
    pub result: Option<Type>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HostFunction {
    /// `empty(sizes…)`: an array that nothing has written.
    Empty,
    /// `zeros(sizes…)`.
    Zeros,
    /// `full(value, sizes…)`.
    Full,
    /// `array(sizes…, values…)`, row by row.
    Array,
    /// `arange(start, stop, step)`, counted in floats if any of them is one.
    Arange,
    /// `linspace(start, stop, count)`.
    Linspace,
    /// `seed(integer)`: restarts the random stream.
    Seed,
    /// `random(sizes…)`: floats from 0 up to 1. With no sizes the result is a scalar.
    /// `random(mean, deviation, sizes…)`, with two floats first, draws from a normal distribution.
    Random,
    /// `randint(low, high, sizes…)`. With no sizes the result is a scalar.
    RandomInteger,
    /// `copy(array)`, cast to the result's element type.
    Copy,
    /// `assign(array, value)`: overwrites `array` with a scalar, or with an array of its shape.
    Assign,
    /// `each.add(a, b)` and so on: an arithmetic instruction on each element. An operand is a
    /// scalar or an array, and shapes broadcast as in NumPy. Operands are cast to the type that the
    /// result is read as, or for a comparison to the wider of the two. Integers wrap silently.
    Each(Opcode),
    /// `matmul(a, b)`: NumPy's `@` on arrays of one or two dimensions.
    MatrixMultiply,
    /// `sum(array)`.
    /// `sum(measure)`, from an `int32` to an `int64`, adds up one cost over the launches so far.
    Sum,
    /// `min(array)`.
    Minimum,
    /// `max(array)`.
    Maximum,
    /// `argmin(array)`: the flat index of the first least element.
    IndexOfMinimum,
    /// `argmax(array)`: the flat index of the first greatest element.
    IndexOfMaximum,
    /// `mean(array)`.
    Mean,
    /// `all(array)`.
    All,
    /// `any(array)`.
    Any,
    /// `sort(array)`: a copy, sorted along its last dimension.
    Sort,
    /// `cumsum(array)`: running sums, in one dimension.
    CumulativeSum,
    /// `transpose(array)`: a copy, with the dimensions in reverse order.
    Transpose,
    /// `allclose(a, b, relative, absolute)`, where `a` and `b` are scalars or arrays, which broadcast.
    AllClose,
    /// `array_equal(a, b)`: whether two arrays have the same shape and values.
    ArrayEqual,
}

/// Each function but `Each`, with its name and the form of its signature.
pub(crate) const FORMS: &[(HostFunction, &str, &str)] = {
    use HostFunction::*;
    &[
        (Empty, "empty", "(sizes…) -> array"),
        (Zeros, "zeros", "(sizes…) -> array"),
        (Full, "full", "(value, sizes…) -> array"),
        (Array, "array", "(sizes…, values…) -> array"),
        (Arange, "arange", "(start, stop, step) -> 1-D array"),
        (Linspace, "linspace", "(start, stop, count) -> 1-D array"),
        (Seed, "seed", "(integer)"),
        (
            Random,
            "random",
            "(sizes…) -> array, or scalar with no sizes; with a mean and a deviation first, normal",
        ),
        (
            RandomInteger,
            "randint",
            "(low, high, sizes…) -> array, or scalar with no sizes",
        ),
        (Copy, "copy", "(array) -> array with as many dimensions"),
        (
            Assign,
            "assign",
            "(array, scalar or array with as many dimensions)",
        ),
        (
            MatrixMultiply,
            "matmul",
            "(1-D or 2-D array, 1-D or 2-D array) -> their product",
        ),
        (
            Sum,
            "sum",
            "(array) -> scalar, or (int32) -> int64 for a cost of the launches so far",
        ),
        (Minimum, "min", "(array) -> scalar"),
        (Maximum, "max", "(array) -> scalar"),
        (IndexOfMinimum, "argmin", "(array) -> scalar"),
        (IndexOfMaximum, "argmax", "(array) -> scalar"),
        (Mean, "mean", "(array) -> scalar"),
        (All, "all", "(array) -> scalar"),
        (Any, "any", "(array) -> scalar"),
        (Sort, "sort", "(array) -> array of the same type"),
        (CumulativeSum, "cumsum", "(array) -> 1-D array"),
        (Transpose, "transpose", "(array) -> array of the same type"),
        (
            AllClose,
            "allclose",
            "(scalar or array, scalar or array, relative, absolute) -> scalar",
        ),
        (ArrayEqual, "array_equal", "(array, array) -> scalar"),
    ]
};

pub(crate) const EACH_FORM: &str =
    "(a scalar or array for each input) -> array of a type that the instruction takes";

impl HostFunction {
    fn row(self) -> Option<&'static (Self, &'static str, &'static str)> {
        FORMS.iter().find(|row| row.0 == self)
    }
}

impl HostCall {
    /// Refuses a signature that is not of its function's form, and says why.
    pub fn check(&self) -> Result<(), String> {
        let mut types = self.parameters.iter().chain(&self.result);
        if types.any(|value| matches!(value, Type::Array(array) if array.space != Space::Global)) {
            return Err(format!("`{}` works on global arrays only", self.function));
        }
        if !self.has_its_form() {
            let form = self.function.row().map_or(EACH_FORM, |row| row.2);
            return Err(format!(
                "the signature of `{0}` must have the form `{0}{form}`",
                self.function
            ));
        }
        Ok(())
    }

    /// Whether it is the form of `random` that starts with a mean and a deviation.
    #[doc(hidden)]
    pub fn is_normal(&self) -> bool {
        let float = Type::Scalar(crate::Element::Float64);
        self.function == HostFunction::Random && self.parameters.starts_with(&[float; 2])
    }

    /// Whether it is the form of `sum` that takes a [`crate::Measure`].
    #[doc(hidden)]
    pub fn is_cost(&self) -> bool {
        use crate::Element::{Int32, Int64};
        self.function == HostFunction::Sum
            && self.parameters == [Type::Scalar(Int32)]
            && self.result == Some(Type::Scalar(Int64))
    }

    fn has_its_form(&self) -> bool {
        use HostFunction::*;
        let parameters = self.parameters.as_slice();
        let ranks: Vec<usize> = parameters.iter().copied().map(rank).collect();
        let scalars = ranks.iter().all(|&rank| rank == 0);
        let integers = |types: &[Type]| types.iter().all(|value| !value.element().is_float());
        // Scalars only: `before` values, then one integer for each of the result's dimensions.
        let sizes_after = |before: usize, rank: usize| {
            scalars && parameters.len() == before + rank && integers(&parameters[before..])
        };
        match (self.function, ranks.as_slice(), self.result.map(rank)) {
            (Sum, ..) if self.is_cost() => true,
            (Random, _, Some(rank)) if self.is_normal() => sizes_after(2, rank),
            (Empty | Zeros, _, Some(rank @ 1..)) | (Random, _, Some(rank)) => sizes_after(0, rank),
            (Full, _, Some(rank @ 1..)) => sizes_after(1, rank),
            (Array, _, Some(rank @ 1..)) => scalars && parameters.get(..rank).is_some_and(integers),
            (Linspace, _, Some(1)) => sizes_after(2, 1),
            (Seed, [0], None) => integers(parameters),
            (RandomInteger, _, Some(rank)) => sizes_after(0, 2 + rank),
            (Copy, &[from @ 1..=3], Some(to)) => from == to,
            (Assign, &[to @ 1..=3, from], None) => from == 0 || from == to,
            (Each(opcode), _, Some(rank @ 1..)) => {
                ranks.iter().max() == Some(&rank) && self.can_apply(opcode)
            }
            (MatrixMultiply, &[a @ 1..=2, b @ 1..=2], Some(rank)) => rank == a + b - 2,
            (Sort | Transpose, [1..=3], _) => self.result == Some(parameters[0]),
            (
                Sum | Minimum | Maximum | IndexOfMinimum | IndexOfMaximum | Mean | All | Any,
                [1..=3],
                Some(0),
            )
            | (Arange, [0, 0, 0], Some(1))
            | (CumulativeSum, [1..=3], Some(1))
            | (AllClose, [_, _, 0, 0], Some(0))
            | (ArrayEqual, [1..=3, 1..=3], Some(0)) => true,
            _ => false,
        }
    }

    /// Whether `each` can run this instruction: one whose inputs all have the type it works in.
    fn can_apply(&self, opcode: Opcode) -> bool {
        let specification = opcode.specification();
        let inputs = specification.operands.get(1..).unwrap_or_default();
        let working_type = self.result.map(|result| result.element().in_register());
        specification.effect == Effect::Arithmetic
            && inputs.len() == self.parameters.len()
            && inputs.iter().all(|input| input.1 == OperandKind::Input)
            && working_type.is_some_and(|element| specification.types.contains(&element))
    }
}

/// The number of dimensions; a scalar has none.
fn rank(value_type: Type) -> usize {
    value_type.parts().len() - 1
}

impl fmt::Display for HostFunction {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Each(opcode) => write!(formatter, "each.{}", opcode.mnemonic().to_lowercase()),
            _ => formatter.write_str(self.row().map_or("", |row| row.1)),
        }
    }
}

impl FromStr for HostFunction {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let function = match name.strip_prefix("each.") {
            Some(mnemonic) => Opcode::from_mnemonic(mnemonic).map(Self::Each),
            None => FORMS.iter().find(|row| row.1 == name).map(|row| row.0),
        };
        function.ok_or_else(|| {
            match tgc_diagnostics::nearest(name, FORMS.iter().map(|row| row.1)) {
                Some(near) => format!("`{name}` is not a host function; did you mean `{near}`?"),
                None => format!("`{name}` is not a host function"),
            }
        })
    }
}

impl fmt::Display for HostCall {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<String> = self.parameters.iter().map(Type::to_string).collect();
        write!(formatter, "{}({})", self.function, parameters.join(", "))?;
        self.result
            .map_or(Ok(()), |result| write!(formatter, " -> {result}"))
    }
}

impl FromStr for HostCall {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const FORM: &str = "a signature looks like `zeros(int32) -> float32[:]`";
        let (name, rest) = text.split_once('(').ok_or(FORM)?;
        let (parameters, result) = rest.split_once(')').ok_or(FORM)?;
        let mut in_brackets = false;
        let parameters = parameters.trim().split_terminator(|character| {
            in_brackets = character == '[' || (in_brackets && character != ']');
            character == ',' && !in_brackets
        });
        Ok(Self {
            function: name.trim().parse()?,
            parameters: parameters.map(str::parse).collect::<Result<_, _>>()?,
            result: match result.trim() {
                "" => None,
                result => Some(result.strip_prefix("->").ok_or(FORM)?.parse()?),
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn good_signatures_pass_and_read_back_as_they_print() {
        for text in [
            "zeros(int32, int64) -> float32[:,:]",
            "array(int32, float64, bool) -> float64[:]",
            "random() -> float64",
            "sum(int32) -> int64",
            "randint(int32, int32, int32) -> int64[:]",
            "assign(int8[:,:], float64)",
            "each.slt(float32[:,:], int32) -> bool[:,:]",
            "each.and(bool[:], bool[:]) -> bool[:]",
            "matmul(int32[:], int32[:]) -> int32",
        ] {
            let call: HostCall = text.parse().unwrap();
            assert_eq!(call.check(), Ok(()));
            assert_eq!(call.to_string(), text);
        }
    }

    #[test]
    fn signatures_of_the_wrong_form_are_refused() {
        for text in [
            "zeros(int32) -> float32[:,:]",
            "zeros(float32) -> float32[:]",
            "zeros(int32) -> shared int32[:]",
            "seed(int32) -> int32",
            "sum(int32) -> int32",
            "sort(int32[:]) -> int64[:]",
            "each.div(int32[:], int32) -> int32[:]",
            "each.add(int32[:]) -> int32[:]",
            "each.add(int32[:], int32[:,:]) -> int32[:]",
            "each.ld(int32[:]) -> int32[:]",
            "matmul(int32[:,:], int32[:]) -> int32",
        ] {
            assert!(text.parse::<HostCall>().unwrap().check().is_err(), "{text}");
        }
    }
}
