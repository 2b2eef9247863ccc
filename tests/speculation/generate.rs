//! Kernels that are mostly correct, with every kind of thing that an attempt has to notice.

use fastrand::Rng;
use tgc_assembler::Element::{self, Float32, Float64, Int32, Int64, Uint8};
use tgc_simulator::Grid;

const PARAMETERS: &str = "a: int32[:], b: int32[:], f: float32[:], d: float64[:], sums: float32[:], bins: int64[:], pixels: uint8[:]";
pub const ELEMENTS: [Element; 7] = [Int32, Int32, Float32, Float64, Float32, Int64, Uint8];

pub struct Case {
    pub kernel: String,
    pub host: String,
    pub grid: Grid,
    /// Of each array.
    pub size: u32,
}

pub fn case(random: &mut Rng) -> Case {
    let threads = pick(
        random,
        &[
            [1, 1],
            [7, 1],
            [16, 1],
            [32, 1],
            [160, 1],
            [4, 4],
            [8, 3],
            [16, 16],
        ],
    );
    let blocks = pick(random, &[[2, 1], [9, 1], [37, 1], [5, 3]]);
    let count = threads[0] * threads[1] * blocks[0] * blocks[1];
    let size = pick(random, &[count, count, count + 1, 2 * count]);
    let mut kernel = format!(
        "@kernel
def k({PARAMETERS}):
    x, y = grid(2)
    width, height = gridsize(2)
    n = width * height
    i = {}
    t, m = threadIdx.y * blockDim.x + threadIdx.x, blockDim.x * blockDim.y
    tile = shared.array(257, int32)
    v = 1
    for r in range(40): v = (v * 5 + r) % 7
",
        pick(
            random,
            &["y * width + x", "y * width + x", "x * height + y"]
        )
    );
    for _ in 0..random.usize(1..4) {
        let guard = match random.u8(..3) {
            0 => pick(
                random,
                &[
                    "if i % 3 == 0: ",
                    "if 0 < i < n - 1: ",
                    "if i > n // 2: ",
                    "if threadIdx.x == 0: ",
                    "if i == n - 2: ",
                ],
            ),
            _ => "",
        };
        let statement = statement(random)
            .replace("@", index(random))
            .replace("#", index(random));
        let is_compound = statement.contains(':') || statement.contains("tile");
        let guard = if is_compound { "" } else { guard };
        kernel += &format!("    {guard}{statement}\n");
    }
    let launch = format!(
        "k[({}, {}), ({}, {})]",
        blocks[0], blocks[1], threads[0], threads[1]
    );
    let host = format!(
        "a = arange({size}, dtype=int32)
b = {}
f, d = ones({size}, float32), {}({size}, float64)
sums, bins, pixels = full({size}, {}, float32), zeros({size}, int64), zeros({size}, uint8)
for r in range({}): {launch}(a, b, f, d, sums, bins, pixels)
for j in range({size}): print(a[j], b[j], f[j], d[j], sums[j], bins[j], pixels[j])
",
        pick(
            random,
            &[
                "a.copy()",
                "a.copy()",
                "a",
                "a[::1]",
                "empty(a.size, int32)"
            ]
        ),
        pick(random, &["zeros", "zeros", "ones", "empty"]),
        pick(random, &["0", "0", "16777000"]),
        random.u8(1..4),
    );
    let grid = Grid {
        blocks: [blocks[0], blocks[1], 1],
        threads: [threads[0], threads[1], 1],
    };
    Case {
        kernel,
        host,
        grid,
        size,
    }
}

/// `@` and `#` stand for indices.
fn statement(random: &mut Rng) -> &'static str {
    let usual = [
        "b[@] = a[#] + v",
        "b[@] = i",
        "b[i] += a[@]",
        "a[@] += 1",
        "v = b[@]",
        "d[@] = f[#] * 0.1 + v",
        "d[i] = 1; d[i] += a[@]",
        "f[@] = f[i] * float32(1.5)",
        "atomic.add(sums, @ % 3, f[i] / float32(3 + i % 11))",
        "atomic.add(sums, 0, float32(0.7))",
        "atomic.add(bins, a[i] % 2, int64(i) << 33)",
        "atomic.max(bins, @, i - 9)",
        "pixels[@] = f[i] * (i % 200)",
        "for r in range(i % 5): f[i] += float32(r)",
        "tile[t] = a[i]; syncthreads(); b[i] = tile[(t + v) % m]; syncthreads()",
        "tile[t] = i; syncthreads()\n    if t < m // 2: tile[t] += tile[t + m // 2]\n    syncthreads(); b[i] = tile[0]; syncthreads()",
        "if t == 0: tile[0] = 0\n    syncthreads(); atomic.add(tile, 0, i); syncthreads()\n    if t == 0: atomic.add(sums, 1, float32(tile[0]) / 7)\n    syncthreads()",
    ];
    let doubtful = [
        "b[0] = 1",
        "syncthreads()",
        "tile[t] = i; b[i] = tile[m - 1 - t]",
        "tile[t] = i; syncthreads(); b[i] = tile[t + (i == n - 1)]",
        "tile[t] = i\n    if i == n - 2: tile[0] = -1",
        "tile[t ^ 1] = i; syncthreads(); d[i] = tile[t ^ 1]",
        "for r in range(blockIdx.x % 3): syncthreads()",
        "if blockIdx.x == 1: return",
        "v = atomic.add(bins, 0, 1); b[i] = v",
        "atomic.add(b, 0, 1 << 24)",
        "atomic.add(b, @, 1)",
        "b[i] = a[i] * 9000000",
        "b[i] = 100 // (n - 3 - i)",
        "f[i] = sqrt(float32(n - 5 - i))",
        "f[i] = f[i] / float32(i - n // 2)",
        "pixels[i] = f[i] / 4",
        "pixels[i] = f[i] / 4 + (i == n - 1) * 9",
        "pixels[i] = a[i]",
        "b[n + i] = 1",
        "for r in range(200): f[i] += float32(3e7 if r == 0 else 1)",
        "for r in range(4300 * (i == n - 1)): f[i] += float32(3e7 if r == 0 else 1)",
    ];
    match random.u8(..4) {
        0 => pick(random, &doubtful),
        _ => pick(random, &usual),
    }
}

fn index(random: &mut Rng) -> &'static str {
    let odd = [
        "(n - 1 - i)",
        "(i * 11 % n)",
        "(x * height + y)",
        "((i + 1) % n)",
        "(i // 2)",
        "threadIdx.x",
        "min(i ^ 1, n - 1)",
    ];
    if random.u8(..3) == 0 {
        pick(random, &odd)
    } else {
        "i"
    }
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}
