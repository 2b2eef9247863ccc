//! Dynamic shared memory and constant memory.

use indoc::{formatdoc, indoc};

use crate::folder::{Folder, codes};

const IMPORTS: &str = "import numpy as np\nfrom numba import cuda\n";

/// Each type, and its bytes.
const TYPES: [(&str, usize); 8] = [
    ("uint8", 1),
    ("int8", 1),
    ("int16", 2),
    ("float16", 2),
    ("uint32", 4),
    ("float32", 4),
    ("int64", 8),
    ("complex64", 8),
];

/// What a program prints, which must be the same however it is compiled and stored.
fn output(source: &str) -> String {
    let source = format!("{IMPORTS}{source}");
    let folder = Folder::with(&[("k.tk", &source), ("k.py", &source)]);
    folder.output("build k.tk -o k.tgb");
    folder.write("k.tir", folder.output("build k.tk --emit ir"));
    let expected = folder.output("run k.tk");
    for way in [
        "k.tk -O0",
        "k.tk --no-checks",
        "k.tk --max-registers 12",
        "k.py",
        "k.tgb",
        "k.tir",
    ] {
        assert_eq!(folder.output(&format!("run {way}")), expected, "{way}");
    }
    expected
}

/// What is wrong with each program.
fn faults(programs: &[&str]) -> String {
    let report = |source: &&str| {
        let folder = Folder::with(&[("k.tk", &format!("{IMPORTS}{source}"))]);
        folder.transcript(1, &["run k.tk"])
    };
    programs.iter().map(report).collect()
}

#[test]
fn dynamic_arrays_of_every_width_share_their_bytes() {
    let printed = output(indoc! {"
        @cuda.jit(device=True)
        def halves():
            return cuda.shared.array(0, np.int16)

        @cuda.jit
        def k():
            flags = cuda.shared.array(0, np.bool_)
            signed = cuda.shared.array(0, np.int8)
            small = cuda.shared.array(0, np.float16)
            words = cuda.shared.array(0, np.uint32)
            wide = cuda.shared.array(0, np.int64)
            apart = cuda.shared.array(3, np.uint8)
            apart[:] = 9
            wide[0] = 0x3C00FFFE00800102
            print(signed[0], signed[2], signed[4], halves()[0], halves()[2], small[3], words[1], flags[2], flags[3])
            signed[0] = -1
            flags[1] = False
            halves()[1] = -2
            cuda.atomic.add(words, 1, 2)
            print(wide[0], apart[2], len(flags), small.size, words.shape[0], len(wide))

        k[1, 1, 0, 11]()
    "});
    let (before, after) = (0x3C00_FFFE_u32, 0x3C01_0000_FFFE_00FF_i64);
    assert_eq!(
        printed,
        format!("2 -128 -2 258 -2 1.0 {before} True False\n{after} 9 11 5 2 1\n")
    );
}

#[test]
fn dynamic_memory_has_views_records_and_complex_numbers() {
    let printed = output(indoc! {"
        POINT = np.dtype([('at', np.float32, (2,)), ('tag', np.int16), ('spare', np.int16)])

        @cuda.jit
        def k(n):
            raw = cuda.shared.array(0, np.uint8)
            points = cuda.shared.array(0, POINT)
            z = cuda.shared.array(0, np.complex64)
            tile = raw[24:24 + 16 * n].view(np.int32).reshape(n, 4)
            points[1].at[0] = 1.5
            points[1].at[1] = -2.0
            points[1].tag = 0x0102
            z[0] = 3 + 4j
            tile[n - 1, 3] = -2
            print(len(points), len(z), points[0].at[1], raw[12:16].view(np.float32)[0], raw[20], raw[21], raw[-1])

        k.forall(1, 1, 0, 56)(2)
    "});
    assert_eq!(printed, "4 7 4.0 1.5 2 1 255\n");
}

/// One thread writes an element and another uses one, for each pair of types and each distance.
#[test]
fn accesses_race_exactly_when_they_have_a_byte_in_common() {
    let (mut source, mut racing) = (IMPORTS.to_owned(), Vec::new());
    for (number, ((first, wide), (second, size))) in pairs().enumerate() {
        // The first element is at byte 8, and the second starts before it, at its end or after it.
        for (place, byte) in [
            8 - size,
            (7 + wide) / size * size,
            (8 + wide).next_multiple_of(size),
        ]
        .into_iter()
        .enumerate()
        {
            let name = format!("k_{number}_{place}");
            source += &formatdoc! {"
                @cuda.jit
                def {name}():
                    a = cuda.shared.array(0, np.{first})
                    b = cuda.shared.array(0, np.{second})
                    if cuda.threadIdx.x == 0:
                        b[:] = 0
                    cuda.syncthreads()
                    if cuda.threadIdx.x == 0:
                        a[{}] = 1
                    else:
                        x = abs(b[{}])
                {name}[1, 2, 0, 24]()
            ", 8 / wide, byte / size};
            if place == 1 {
                racing.push(source.lines().count() as u64 - 1);
            }
        }
    }
    assert_eq!(lines_with("data-race", &source), racing);
}

/// Only the last byte of what is read has no value.
#[test]
fn a_read_needs_every_one_of_its_bytes_written() {
    let (mut source, mut lacking) = (IMPORTS.to_owned(), Vec::new());
    for (dtype, size) in TYPES {
        source += &formatdoc! {"
            @cuda.jit
            def k_{dtype}():
                raw = cuda.shared.array(0, np.uint8)
                a = cuda.shared.array(0, np.{dtype})
                raw[:{}] = 0
                print(a[0])
                print(a[1])
            k_{dtype}[1, 1, 0, 16]()
        ", 2 * size - 1};
        lacking.push(source.lines().count() as u64 - 1);
    }
    assert_eq!(lines_with("uninitialized-read", &source), lacking);
}

fn pairs() -> impl Iterator<Item = ((&'static str, usize), (&'static str, usize))> {
    TYPES
        .into_iter()
        .flat_map(|first| TYPES.map(|second| (first, second)))
}

/// The lines of a program's errors, which must all have this code.
fn lines_with(code: &str, source: &str) -> Vec<u64> {
    let report = Folder::with(&[("k.tk", source)]).json("run k.tk --allow redundant-barrier", 1);
    assert!(codes(&report).iter().all(|it| *it == code), "{report}");
    let errors = crate::folder::faults(&report).into_iter();
    let mut lines: Vec<u64> = errors.map(|it| it["line"].as_u64().unwrap()).collect();
    lines.sort();
    lines
}

#[test]
fn mistakes_with_dynamic_memory() {
    insta::assert_snapshot!(faults(&[
        indoc! {"
            @cuda.jit(device=True)
            def put(a, t):
                a[t] = t
            @cuda.jit
            def k():
                put(cuda.shared.array(0, np.float64)[4:], cuda.threadIdx.x)
            k[1, 8, 0, 64]()
        "},
        indoc! {"
            @cuda.jit
            def k():
                part = cuda.shared.array(0, np.int16)[:4]
                part[cuda.threadIdx.x] = 0
            k[1, 8, 0, 64]()
        "},
        indoc! {"
            @cuda.jit
            def k():
                t = cuda.threadIdx.x
                values = cuda.shared.array(0, np.float32)[:8]
                marks = cuda.shared.array(0, np.uint8)[8:]
                values[t] = t
                marks[t] = 1
            k[1, 8, 0, 40]()
        "},
        indoc! {"
            @cuda.jit
            def k():
                fixed = cuda.shared.array(8192, np.int32)
                fixed[0] = 0
            k[1, 1, 0, 16385]()
        "},
        "@cuda.jit\ndef k():\n    pass\nk[1, 1, 0, -4]()\n",
        indoc! {"
            PACKED = np.dtype([('a', np.int8), ('b', np.int32)])
            @cuda.jit
            def k():
                cuda.shared.array((0, 4), np.int32)
                cuda.shared.array(0, PACKED)
            k[1, 1, 64]()
            k[1, 1, 0, 64 / 2]()
        "},
    ]));
}

#[test]
fn mistakes_with_constant_memory() {
    insta::assert_snapshot!(faults(&[indoc! {"
        TABLE = np.arange(4)
        @cuda.jit(device=True)
        def clear(a):
            a[0] = 0
        @cuda.jit
        def k(a):
            table = cuda.const.array_like(TABLE)
            clear(table[1:])
            cuda.atomic.add(table, 0, 1)
            cuda.const.array_like(a)
        k[1, 1](np.zeros(4))
    "}]));
}

#[test]
fn any_array_from_outside_can_be_constant() {
    let printed = output(indoc! {"
        EMPTY = np.zeros(0)
        COLUMNS = np.asfortranarray(np.arange(6, dtype=np.uint8).reshape(2, 3))
        WAVES = (np.arange(6) * 1j)[::-2]
        PAIRS = np.zeros(2, np.dtype([('x', np.float16), ('y', np.int64)]))
        PAIRS[1].y = 7

        def make(table):
            @cuda.jit
            def k():
                like = cuda.const.array_like
                print(len(like(EMPTY)), like(COLUMNS)[1, 0], like(WAVES)[1], like(PAIRS)[1].y, like(table)[2])
            return k

        make(np.arange(3) * 5)[1, 1]()
    "});
    assert_eq!(printed, "0 3 3j 7 10\n");
}

#[test]
fn constant_memory_takes_a_turn_for_each_address() {
    let launch = |index: &str| {
        let source = formatdoc! {"
            TABLE = arange(32, dtype=float32)
            @kernel
            def k(out):
                t = threadIdx.x
                out[t] = const.array_like(TABLE)[{index}]
            k[1, 64](zeros(64, float32))
        "};
        Folder::with(&[("k.tk", &source)]).json("profile k.tk", 0)["launches"][0].take()
    };
    let launches = ["t // 64", "t % 4", "t % 32"].map(launch);
    let field = |name: &str| launches.each_ref().map(|it| it[name].as_u64().unwrap());
    assert_eq!(field("constant_requests"), [2, 2, 2]);
    assert_eq!(field("constant_turns"), [2, 8, 64]);
    assert_eq!(field("global_load_requests"), [0, 0, 0]);
    assert!(field("cycles").is_sorted_by(|a, b| a < b));
    let advice = launches
        .each_ref()
        .map(|it| it["lines"].to_string().contains("no broadcast"));
    assert_eq!(advice, [false, true, true]);
}

#[test]
fn dynamic_bytes_count_in_occupancy() {
    let source = "@kernel\ndef k():\n    pass\nk[1, 32]()\nk[1, 32, 0, 20000]()\n";
    let report = Folder::with(&[("k.tk", source)]).json("profile k.tk", 0);
    let blocks = [0, 1].map(|it| &report["launches"][it]["occupancy"]["blocks_per_core"]);
    assert_eq!(blocks, [16, 3]);
}

#[test]
fn assembly_and_direct_launches() {
    let folder = Folder::with(&[
        (
            "k.tgpu",
            indoc! {r#"
            .shared_array bytes uint8 0
            .shared_array words int32 0
            .host
                DYNAMIC 10
                LAUNCH k, 1, 1, 1, 1, 1, 1
            .kernel k
                ADDR R0, words
                STORE shared, R0, 1, 0x04030201
                ADDR R1, bytes
                LOAD.U8 R2, shared, R1, 6
                LEN R3, bytes
                LEN R4, words
                PRINT "{int32} {int32} {int32}\n", R2, R3, R4
        "#},
        ),
        (
            "write.tgpu",
            ".kernel k a: int32[:]\nPARAM R0, 0\nCONST R0\nSTORE global, R0, 0, 1\n",
        ),
        (
            "k.tk",
            "@kernel\ndef k(a):\n    a[0] = len(shared.array(0, int32))\n",
        ),
    ]);
    let good = [
        "run k.tgpu",
        "run k.tgpu --kernel k --shared-bytes 1K",
        "run k.tk --arg a=[0] --shared-bytes 42",
    ];
    let wrong = [
        "run k.tgpu --kernel k --shared-bytes 7",
        "run write.tgpu --arg a=[0]",
        "build k.tk --target classic --arg a=[0] -o -",
    ];
    let refused = [
        "run k.tgpu --shared-bytes 8",
        "run k.tk --arg a=[0] --shared-bytes 49K",
    ];
    insta::assert_snapshot!(
        [
            folder.transcript(0, &good),
            folder.transcript(1, &wrong),
            folder.transcript(2, &refused)
        ]
        .concat()
    );
}
