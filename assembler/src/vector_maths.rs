//! The `float32` maths functions that work on many values at once.
//!
//! They are SLEEF's (Shibata and Petrogalli, 2020), as `elem-simd-math` has them for Rust. A result
//! depends neither on the values beside it nor on the CPU: one that cannot fuse a multiplication
//! with an addition gets the same rounding in software.

use elem_simd_math::f32x::u10 as sleef;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::Opcode;

/// The values in the widest vector of any CPU.
const MOST_LANES: usize = 16;

/// A function of one value or two, for the vector instructions of one CPU.
#[derive(Clone, Copy)]
pub struct VectorFunction {
    apply: fn(Level, [&[f32]; 2], &mut [f32]),
    level: Level,
}

impl VectorFunction {
    /// `None` if the opcode is not one of these functions.
    #[inline(always)]
    pub fn of(opcode: Opcode) -> Option<Self> {
        let apply = match opcode {
            Opcode::Power => pow,
            Opcode::Exponential => exp,
            Opcode::Logarithm => log,
            Opcode::Logarithm2 => log2,
            // The plain `sin` and `cos` choose one method for a whole vector, by its largest value.
            Opcode::Sine => sin_deterministic,
            Opcode::Cosine => cos_deterministic,
            Opcode::HyperbolicTangent => tanh,
            _ => return None,
        };
        let level = Level::new();
        Some(Self { apply, level })
    }

    /// The same function, with only the instructions that every CPU of this architecture has.
    pub fn portable(self) -> Self {
        let level = Level::baseline();
        Self { level, ..self }
    }

    /// A function of one value ignores the second inputs.
    ///
    /// # Panics
    /// If there are fewer inputs than results.
    #[inline(always)]
    pub fn apply(self, inputs: [&[f32]; 2], results: &mut [f32]) {
        (self.apply)(self.level, inputs, results);
    }

    pub(crate) fn apply_to_one(self, a: f32, b: f32) -> f32 {
        let mut result = [0.0];
        self.apply([&[a], &[b]], &mut result);
        result[0]
    }
}

/// Makes a loop over slices of each of these functions of SLEEF, which takes these inputs.
macro_rules! loops {
    ($($name:ident($($input:literal),+)),+) => {$(
        #[inline(never)]
        fn $name(level: Level, inputs: [&[f32]; 2], results: &mut [f32]) {
            dispatch!(level, simd => map(
                simd,
                inputs,
                results,
                #[inline(always)]
                |vectors| sleef::$name(simd, $(vectors[$input]),+),
            ))
        }
    )+};
}

loops! { pow(0, 1), exp(0), log(0), log2(0), sin_deterministic(0), cos_deterministic(0), tanh(0) }

#[inline(always)]
fn map<S: Simd>(
    simd: S,
    [a, b]: [&[f32]; 2],
    results: &mut [f32],
    function: impl Fn([S::f32s; 2]) -> S::f32s,
) {
    let width = size_of::<S::f32s>() / size_of::<f32>();
    for (index, results) in results.chunks_mut(width).enumerate() {
        let part = index * width..index * width + results.len();
        let values = function([load(simd, &a[part.clone()]), load(simd, &b[part])]);
        // CPUs differ in the sign and the payload of the NaNs that they make.
        let nan = S::f32s::splat(simd, f32::NAN);
        let values = values.simd_eq(values).select(values, nan);
        match results {
            _ if results.len() == width => values.store_slice(results),
            [only] => *only = values[0],
            _ => results.copy_from_slice(&values.as_slice()[..results.len()]),
        }
    }
}

/// A vector that starts with these values.
#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32]) -> S::f32s {
    let width = size_of::<S::f32s>() / size_of::<f32>();
    match values {
        _ if values.len() == width => S::f32s::from_slice(simd, values),
        &[only] => S::f32s::splat(simd, only),
        _ => {
            let mut padded = [1.0; MOST_LANES];
            padded[..values.len()].copy_from_slice(values);
            S::f32s::from_slice(simd, &padded[..width])
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::arithmetic::evaluate;
    use crate::{Element, Number};

    const OPCODES: [Opcode; 7] = [
        Opcode::Power,
        Opcode::Exponential,
        Opcode::Logarithm,
        Opcode::Logarithm2,
        Opcode::Sine,
        Opcode::Cosine,
        Opcode::HyperbolicTangent,
    ];

    #[rustfmt::skip]
    const EDGES: [f32; 16] = [
        0.0, -0.0, 1.0, -1.0, 2.0, -3.0, 0.5, 125.0, 88.72, -103.9, 1e-45,
        f32::MIN_POSITIVE, f32::MAX, f32::INFINITY, f32::NEG_INFINITY, f32::NAN,
    ];

    fn evaluate_as(element: Element, opcode: Opcode, a: f32, b: f32) -> f32 {
        let inputs = [a, b].map(|input| Number::Float32(input).cast(element));
        evaluate(opcode, element, &inputs).unwrap().value.as_f64() as f32
    }

    /// Each path gives the same bits, which are `float64`'s rounded result or the next to it.
    fn check(opcode: Opcode, a: &[f32], b: &[f32]) {
        let function = VectorFunction::of(opcode).unwrap();
        let [best, portable] = [function, function.portable()].map(|function| {
            let mut results = vec![0.0; a.len()];
            function.apply([a, b], &mut results);
            results
        });
        for (index, (&a, &b)) in a.iter().zip(b).enumerate() {
            let alone = evaluate_as(Element::Float32, opcode, a, b);
            let rounded = evaluate_as(Element::Float64, opcode, a, b);
            let case = format!("{opcode:?} of {a:e} and {b:e} is {rounded:e}, and gave {alone:e}");
            assert_eq!(best[index].to_bits(), alone.to_bits(), "{case}");
            assert_eq!(portable[index].to_bits(), alone.to_bits(), "{case}");
            if rounded.is_nan() {
                assert_eq!(alone.to_bits(), f32::NAN.to_bits(), "{case}");
            } else {
                assert!(alone.to_bits().abs_diff(rounded.to_bits()) <= 1, "{case}");
            }
        }
    }

    fn input() -> impl Strategy<Value = f32> {
        prop_oneof![
            any::<u32>().prop_map(f32::from_bits),
            -2f32..2.0,
            -150f32..150.0,
            (-20i8..20).prop_map(f32::from),
        ]
    }

    proptest! {
        #![proptest_config(Config {
            cases: 64,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn every_path_gives_one_result_within_an_ulp(
            pairs in proptest::collection::vec((input(), input()), 1..40),
        ) {
            let (a, b): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
            for opcode in OPCODES {
                check(opcode, &a, &b);
            }
        }
    }

    #[test]
    fn zeros_infinities_and_nans_give_what_float64_gives() {
        for opcode in OPCODES {
            for b in EDGES {
                check(opcode, &EDGES, &[b; EDGES.len()]);
            }
        }
    }

    #[test]
    fn whole_results_are_exact() {
        let result = |opcode, a, b| evaluate_as(Element::Float32, opcode, a, b);
        for n in 0..24 {
            let power = (1 << n) as f32;
            assert_eq!(result(Opcode::Logarithm2, power, 0.0), n as f32);
            assert_eq!(result(Opcode::Power, 2.0, n as f32), power);
        }
        for base in (1..256).map(|base| base as f32) {
            assert_eq!(result(Opcode::Power, base * base, 0.5), base);
            assert_eq!(result(Opcode::Power, -base, 3.0), -base * base * base);
        }
        assert_eq!(result(Opcode::Exponential, 0.0, 0.0), 1.0);
        assert_eq!(result(Opcode::Cosine, 0.0, 0.0), 1.0);
    }
}
