//! What does `threadIdx.x == 3 and tile[t + 1] > 0` mean in a stopped thread?
//!
//! `parse` makes a tree by recursive descent, once. `evaluate` walks it for each thread, and asks a
//! [`Scope`] for names and memory. The rules are Python's.

mod complex;
mod evaluate;
mod operate;
mod parse;
mod value;
mod wide;

use tgc_assembler::Space;

pub(crate) use operate::functions;
pub(crate) use value::{Array, Records, Scalar, UNWRITTEN, Value};

use crate::Mistake;

/// What an expression can see.
pub(crate) trait Scope {
    fn name(&self, name: &str) -> Result<Value, Mistake>;
    /// `None` outside memory.
    fn word(&self, space: Space, address: u32) -> Option<u32>;
    fn is_unwritten(&self, space: Space, address: u32) -> bool;
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expression {
    Constant(Scalar),
    /// A variable, a register, or a position such as `threadIdx.x`.
    Name(String),
    Attribute(Box<Self>, String),
    Index(Box<Self>, Box<Self>),
    Slice(Box<Self>, Option<Box<Self>>, Option<Box<Self>>),
    Call(String, Vec<Self>),
    Not(Box<Self>),
    And(Box<Self>, Box<Self>),
    Or(Box<Self>, Box<Self>),
    /// With the operator as it is written. `-x` is `-1 * x`, and `~x` is `-1 ^ x`.
    Binary(&'static str, Box<Self>, Box<Self>),
    /// A chain such as `0 <= i < n`.
    Compare(Box<Self>, Vec<(&'static str, Self)>),
}

#[cfg(test)]
mod tests {

    use super::*;

    /// Memory holds ten times each address.
    struct Example;

    impl Scope for Example {
        fn name(&self, name: &str) -> Result<Value, Mistake> {
            let matrix = Array::of_words("m", Space::Global, 1, &[2, 3]);
            match name {
                "m" => Ok(Value::Array(matrix)),
                "x" => Ok(Value::Scalar(Scalar::Float32(0.1))),
                "threadIdx.x" => Ok(Value::Scalar(Scalar::Integer(3))),
                _ => Err(Mistake(format!("no `{name}`"))),
            }
        }

        fn word(&self, _: Space, address: u32) -> Option<u32> {
            Some(address * 10)
        }

        fn is_unwritten(&self, _: Space, _: u32) -> bool {
            false
        }
    }

    fn show(text: &str) -> String {
        let value = Expression::parse(text).and_then(|tree| tree.evaluate(&Example));
        value.map_or_else(|mistake| mistake.0, |value| value.show(&Example))
    }

    #[test]
    fn values_are_those_of_python() {
        for (text, expected) in [
            ("1 + 2 * 3 - 4", "3"),
            ("-7 // 2", "-4"),
            ("-7 % 3", "2"),
            ("7 % -3", "-2"),
            ("7 / 2", "3.5"),
            ("1.0 // 0.1", "9.0"),
            ("1.0 % 0.1", "0.09999999999999995"),
            ("-1 / 0.0", "-inf"),
            ("abs(-0.0)", "0.0"),
            ("True & True", "True"),
            (
                "math.isnan(sqrt(-x)) and isinf(1 / 0) and isfinite(3)",
                "True",
            ),
            ("-2 ** 2", "-4"),
            ("2 ** -1", "0.5"),
            ("1 << 4 | 0x3 & ~1", "18"),
            ("1e-3 * 1_000", "1.0"),
            ("0 <= threadIdx.x < 3", "False"),
            ("not threadIdx.x == 4 and 5", "5"),
            ("True or missing", "True"),
            ("x == 0.1", "True"),
            ("18446744073709551615 - 1", "18446744073709551614"),
            ("18446744073709551615 == 18446744073709551614", "False"),
            ("0xFFFFFFFFFFFFFFFF >> 60", "15"),
            ("(1 << 63) - 2 ** 63", "0"),
            ("2 ** 63 // -3", "-3074457345618258603"),
            ("2 ** 63 % -3", "-1"),
            ("2 ** 63 / 2 ** 62", "2.0"),
            ("-9223372036854775808", "-9223372036854775808"),
            ("(1 + 2j) * (3 - 1j)", "(5+5j)"),
            ("(5 + 5j) / (3 - 1j)", "(1+2j)"),
            ("(1 + 1j) ** 2 == 2j", "True"),
            ("-1j", "(-0-1j)"),
            ("abs(3 + 4j) + sqrt(-4 + 0j).imag", "7.0"),
            ("x + 1j", "(0.1+1j)"),
            ("m", "[[10, 20, 30], [40, 50, 60]]"),
            ("m[1, threadIdx.x - 1] + m[0][-1]", "90"),
            ("m[1, 1:]", "[50, 60]"),
            ("m.shape", "(2, 3)"),
            ("m.shape[1] + m.size + len(m)", "11"),
            ("max(abs(-4), min(2, 9))", "4"),
        ] {
            assert_eq!(show(text), expected, "{text}");
        }
    }

    #[test]
    fn mistakes_say_what_is_wrong() {
        let long = "(".repeat(10_000);
        for (text, expected) in [
            ("1 +", "expected a value at the end of `1 +`"),
            ("(1 2", "expected `)` at column 4 of `(1 2`"),
            ("x = 1", "`=` would change the run; compare with `==`"),
            ("x && 1", "write `and`, `or` and `not`, as in Python"),
            ("1 // 0", "division by zero"),
            ("2 ** 64", "the result of `**` does not fit in 64 bits"),
            ("1 << 64", "the result of `<<` does not fit in 64 bits"),
            ("2 ** 63 * 2", "the result of `*` does not fit in 64 bits"),
            (
                "2 ** 63 << 200",
                "the result of `<<` does not fit in 64 bits",
            ),
            ("2 ** 63 % 0", "division by zero"),
            (
                "1j < 2",
                "`<` does not take a complex number; use its `.real` and `.imag`",
            ),
            ("1j / 0", "division by zero"),
            ("x & 1", "`&` needs integers"),
            ("isnan(x, x)", "`isnan` takes 1 argument"),
            ("m[2]", "index 2 is outside `m`, whose size there is 2"),
            ("m[x]", "an index must be an integer, not 0.1"),
            ("m + 1", "`m` is an array, and a number is needed here"),
            ("m[0, 0, 0]", "`m[0, 0]` is a number, so it takes no index"),
            (&long, "the expression is too long"),
        ] {
            assert_eq!(show(text), expected, "{text}");
        }
    }
}
