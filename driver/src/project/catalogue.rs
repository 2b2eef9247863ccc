//! The projects in the order of the compiler's stages, with their files from `projects/`.

use super::{Embedded, Project, allocator, barriers, optimiser, ssa, syntax, uniformity};

macro_rules! text {
    ($($path:literal),+) => { include_str!(concat!("../../../projects/", $($path),+)) };
}

/// A project's own page, and then those that it shares with others.
macro_rules! handout {
    ($($page:literal),+) => {
        ("README.md", concat!($(text!("handouts/", $page, ".md"), "\n",)+ text!("handouts/grading.md")))
    };
}

macro_rules! skeleton {
    ($name:literal) => {
        (concat!($name, ".py"), text!("skeletons/", $name, ".py"))
    };
}

macro_rules! corpus {
    ($folder:literal: $($name:literal)+) => {
        &[$((concat!($name, ".tk"), text!("corpus/", $folder, "/", $name, ".tk"))),+]
    };
}

pub(super) const PROJECTS: &[Project] = &[
    Project {
        name: "lexer",
        summary: "Source to tokens, with indentation",
        pass_mark: 100,
        files: &[handout!("lexer"), skeleton!("lexer")],
        corpus: &[SYNTAX, KERNELS],
        set: syntax::lexer,
    },
    Project {
        name: "parser",
        summary: "Tokens to a syntax tree",
        pass_mark: 100,
        files: &[handout!("parser"), skeleton!("parser")],
        corpus: &[SYNTAX, KERNELS],
        set: syntax::parser,
    },
    Project {
        name: "ssa",
        summary: "IR with variables to SSA",
        pass_mark: 100,
        files: &[handout!("ssa", "ir"), skeleton!("ssa"), skeleton!("ir")],
        corpus: &[KERNELS],
        set: ssa::task,
    },
    Project {
        name: "uniformity",
        summary: "Which values differ between threads",
        pass_mark: 85,
        files: &[
            handout!("uniformity", "ir"),
            skeleton!("uniformity"),
            skeleton!("ir"),
        ],
        corpus: &[KERNELS, UNIFORMITY],
        set: uniformity::task,
    },
    Project {
        name: "barriers",
        summary: "Which barriers are divergent or redundant",
        pass_mark: 100,
        files: &[
            handout!("barriers", "ir"),
            skeleton!("barriers"),
            skeleton!("ir"),
        ],
        corpus: &[BARRIERS],
        set: barriers::task,
    },
    Project {
        name: "optimiser",
        summary: "IR to IR that runs fewer instructions",
        pass_mark: 75,
        files: &[
            handout!("optimiser", "ir"),
            skeleton!("optimiser"),
            skeleton!("ir"),
        ],
        corpus: &[KERNELS, OPTIMISER],
        set: optimiser::task,
    },
    Project {
        name: "allocator",
        summary: "Virtual registers to twelve real ones",
        pass_mark: 90,
        files: &[handout!("allocator"), skeleton!("allocator")],
        corpus: &[KERNELS, ALLOCATOR],
        set: allocator::task,
    },
];

const SYNTAX: &[Embedded] = corpus!("syntax":
    "assignment" "brackets" "comments" "conditions" "functions" "indentation" "names" "numbers"
    "operators" "postfix" "powers" "precedence"
);

const KERNELS: &[Embedded] = corpus!("kernels":
    "copy" "diamond" "guard" "nested" "previous" "reduction" "search" "sum" "swap" "triangle"
);

const UNIFORMITY: &[Embedded] = corpus!("uniformity":
    "carried" "half_warps" "inner" "levels" "memory" "sync" "temporal"
);

const BARRIERS: &[Embedded] = corpus!("barriers":
    "agreed" "aliases" "apart" "arms" "branch" "break" "continue" "early_return" "exchange"
    "idle" "nested" "one_warp" "overwritten" "rounds" "twice" "two_a_round"
);

const OPTIMISER: &[Embedded] = corpus!("optimiser":
    "branches" "checks" "common" "constants" "dead" "identities" "invariant" "no_rounds"
    "stores" "unused_remainder" "unused_shift" "unused_tile" "wrapping"
);

const ALLOCATOR: &[Embedded] = corpus!("allocator":
    "hot_loop" "pressure" "rotation"
);
