//! The whole-array built-ins behind the `HOST` instruction.
//!
//! Its first operand is a signature, as in `HOST "zeros(int32, int32) -> float32[:,:]", R1, 8`.
//! `RESULT` then reads the parts of the result. Below, `sizes…` is one integer for each dimension
//! of the result. Every array is global, and every array result is new.

use crate::{Opcode, Type};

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
    Random,
    /// `randint(low, high, sizes…)`. With no sizes the result is a scalar.
    RandomInteger,
    /// `copy(array)`, cast to the result's element type.
    Copy,
    /// `assign(array, value)`: overwrites `array` with a scalar, or with an array of its shape.
    Assign,
    /// `each.add(a, b)` and so on: an arithmetic instruction on each element. An operand is a
    /// scalar or an array, and the arrays have one shape. Operands are cast to the type that the
    /// result is read as, or for a comparison to the wider of the two. Integers wrap silently.
    Each(Opcode),
    /// `matmul(a, b)`: NumPy's `@` on arrays of one or two dimensions.
    MatrixMultiply,
    /// `sum(array)`.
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
    /// `allclose(a, b, relative, absolute)`, where `a` and `b` are scalars or arrays of one shape.
    AllClose,
    /// `array_equal(a, b)`: whether two arrays have the same shape and values.
    ArrayEqual,
}
