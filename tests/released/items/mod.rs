//! Every public Rust item of the release, as a program that depends on the crates may use it.
//!
//! The compiler is the judge here: this stops building if an item goes, moves or changes its type,
//! if an exhaustive enum grows, or if a struct that a literal can build gains a field. Mend the
//! crate, never these files.

#![allow(dead_code, reason = "these functions are compiled, and never called")]

fn any<Value>() -> Value {
    unreachable!("only its type matters")
}

/// The enum has these variants, with these contents.
macro_rules! variants {
    ($name:ty { $($variant:ident $(($($part:ty),*))? $({ $($field:ident: $of:ty),* })?),* }) => {{
        type Enum = $name;
        $(let _ = Enum::$variant $(($(any::<$part>()),*))? $({ $($field: any::<$of>()),* })?;)*
    }};
}

/// The same, and a `match` needs no other arm.
macro_rules! exhaustive {
    ($name:ty { $($variant:ident $(($($part:ty),*))? $({ $($field:ident: $of:ty),* })?),* }) => {{
        type Enum = $name;
        variants!($name { $($variant $(($($part),*))? $({ $($field: $of),* })?),* });
        match any::<Enum>() {
            $(Enum::$variant { .. } => {})*
        }
    }};
}

/// A struct that no literal can build has these public fields.
macro_rules! fields {
    ($name:ty { $($field:tt: $of:ty),* }) => {
        $(let _: $of = any::<$name>().$field;)*
    };
}

macro_rules! implements {
    ($name:ty: $($bound:path),*) => {{
        #[allow(unused_imports)]
        use std::{error::Error, fmt::{Debug, Display}, hash::Hash, ops::{AddAssign, Index}, str::FromStr};
        fn check<Type: $($bound +)*>() {}
        check::<$name>();
    }};
}

mod assembler;
mod compiler;
mod debugger;
mod diagnostics;
mod driver;
mod lsp;
mod mimd;
mod simulator;
mod traits;
mod visualizer;
