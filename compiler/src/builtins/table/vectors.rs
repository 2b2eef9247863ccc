//! CUDA's vector types, such as `cuda.float32x4`, which is also `cuda.float4`.

use tgc_assembler::Dtype::*;

use crate::builtins::{Action::Vector, Availability, Builtin};

/// A row for each type and each length. The aliases are the type's names in C.
macro_rules! vectors {
    ($($dtype:ident $name:literal [$($alias:literal)*])*) => {
        pub(super) static BUILTINS: &[Builtin] = &[$(
            vectors!(1, $dtype, $name, $($alias)*),
            vectors!(2, $dtype, $name, $($alias)*),
            vectors!(3, $dtype, $name, $($alias)*),
            vectors!(4, $dtype, $name, $($alias)*),
        )*];
    };
    ($length:literal, $dtype:ident, $name:literal, $($alias:literal)*) => {
        Builtin {
            spellings: concat!("cuda.", $name, "x", $length $(, " cuda.", $alias, $length)*),
            availability: Availability::Anywhere,
            signature: concat!("cuda.", $name, "x", $length, "(*parts)"),
            meaning: "A vector, made of numbers and of other vectors. Its own are `.x`, `.y`, `.z` and `.w`.",
            action: Vector($dtype, $length),
        }
    };
}

vectors! {
    Int8 "int8" ["char"]
    Int16 "int16" ["short"]
    Int32 "int32" ["int"]
    Int64 "int64" ["long" "longlong"]
    Uint8 "uint8" ["uchar"]
    Uint16 "uint16" ["ushort"]
    Uint32 "uint32" ["uint"]
    Uint64 "uint64" ["ulong" "ulonglong"]
    Float32 "float32" ["float"]
    Float64 "float64" ["double"]
}
