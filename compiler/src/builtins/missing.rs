//! Names from Python, NumPy, Numba and CUDA C that the language lacks: what should one write
//! instead?

use tgc_diagnostics::{Code, Diagnostic, Span};

/// The error for a name that we know of and do not have. `name` is the last part of the path.
pub(crate) fn advice_for(name: &str, span: Span) -> Option<Diagnostic> {
    let find = |table: &[(&str, &'static str)]| {
        let row = table
            .iter()
            .find(|row| row.0.split(' ').any(|it| it == name));
        row.map(|row| row.1)
    };
    if let Some(ours) = find(FROM_C) {
        let message = format!("`{name}` is CUDA C's name, and is not defined here");
        return Some(
            Diagnostic::new(Code::UnknownName, span, message).help(format!("write {ours}")),
        );
    }
    let (message, help) = (format!("`{name}` is not supported"), find(UNSUPPORTED)?);
    Some(Diagnostic::new(Code::Unsupported, span, message).help(help))
}

/// The same for a member of a namespace, if the real module of that name has it.
pub(crate) fn lacking(namespace: &str, name: &str, span: Span) -> Option<Diagnostic> {
    let is_numpys = namespace == super::METHODS || namespace.starts_with("np");
    if let Some(advice) = advice_for(name, span) {
        let says_so = advice.help.as_deref() == Some(REST_OF_NUMPY);
        return Some(
            match is_numpys && !says_so && advice.code == Code::Unsupported {
                true => advice.note(SMALL_PART),
                false => advice,
            },
        );
    }
    let lines = include_str!("real_names.txt").lines();
    let mut modules = lines.filter_map(|line| line.split_once(": "));
    modules
        .find(|(module, names)| *module == namespace && names.split(' ').any(|it| it == name))?;
    let path = match namespace {
        "builtins" => name.to_owned(),
        _ => format!("{namespace}.{name}"),
    };
    let error = Diagnostic::new(
        Code::Unsupported,
        span,
        format!("`{path}` is not supported"),
    );
    Some(error.help(match namespace {
        _ if is_numpys => REST_OF_NUMPY,
        "cuda" | "numba" => "tgc has only a part of Numba, so leave this out or do it another way",
        _ => "write it as a function of your own",
    }))
}

const SMALL_PART: &str = "tgc compiles only a small part of NumPy; for the rest, use it in host code under `python -m tgc`";
const REST_OF_NUMPY: &str = "tgc compiles only a small part of NumPy: write this as a loop, or use it in host code under `python -m tgc`";

/// The dtype that an old alias such as `np.float` stood for.
pub(crate) fn removed_from_numpy(name: &str) -> Option<&'static str> {
    match name {
        "float" | "float_" => Some("float64"),
        "int" | "int0" => Some("int64"),
        "complex" | "complex_" => Some("complex128"),
        "bool8" => Some("bool_"),
        _ => None,
    }
}

const FROM_C: &[(&str, &str)] = &[
    ("__syncthreads", "`syncthreads()`"),
    ("__threadfence", "`threadfence()`"),
    (
        "__syncwarp __shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync __ballot_sync __all_sync __any_sync __match_any_sync __match_all_sync __activemask",
        "it without its first two underscores",
    ),
    ("warpSize", "`warpsize`"),
    ("__shared__", "`tile = shared.array(shape, dtype)`"),
    ("__global__", "`@kernel` above the `def`"),
    ("atomicAdd", "`atomic.add(array, index, value)`"),
    ("atomicSub", "`atomic.sub(array, index, value)`"),
    ("atomicMin", "`atomic.min(array, index, value)`"),
    ("atomicMax", "`atomic.max(array, index, value)`"),
    ("atomicExch", "`atomic.exch(array, index, value)`"),
    ("atomicCAS", "`atomic.cas(array, index, old, new)`"),
    ("cudaMalloc", "`device_array(shape, dtype)`"),
    ("cudaMemcpy", "`to_device(a)` or `a.copy_to_host()`"),
    ("cudaDeviceSynchronize", "`synchronize()`"),
    ("printf", "`print(f\"{x} and {y}\")`"),
    (
        "sqrtf expf logf sinf cosf powf fabsf",
        "it without its last `f`",
    ),
    ("fminf", "`min`"),
    ("fmaxf", "`max`"),
    ("true", "`True`"),
    ("false", "`False`"),
];

const UNSUPPORTED: &[(&str, &str)] = &[
    (
        "shfl shfl_up shfl_down shfl_xor __shfl __shfl_up __shfl_down __shfl_xor shfl_sync_intrinsic",
        "use `shfl_sync`, `shfl_up_sync`, `shfl_down_sync` or `shfl_xor_sync`, whose first argument is a mask",
    ),
    (
        "stream default_stream event event_elapsed_time",
        "launches run one after another, so leave streams and events out",
    ),
    (
        "is_available detect select_device get_current_device current_context close gpus",
        "the simulated GPU is always there, so leave this out",
    ),
    (
        "vectorize guvectorize reduce stencil",
        "write a kernel, marked with `@cuda.jit`",
    ),
    ("Flag IntFlag StrEnum", "use an `Enum` or an `IntEnum`"),
    ("bit_count", "write `popc(abs(x))`"),
    ("bit_length", "write `64 - clz(int64(abs(x)))`"),
    ("reversed", "count down, as in `range(n - 1, -1, -1)`"),
    ("sorted", "use `sort(a)` on an array"),
    (
        "list dict set deque defaultdict OrderedDict Counter map filter append extend pop insert tolist",
        "use an array of fixed size: `zeros(n)` on the host, or `local.array(n, dtype)` in a kernel",
    ),
    (
        "format join repr hex bin",
        "use an f-string, such as `f\"{x:8.3f}\"` or `f\"{x:#x}\"`",
    ),
    (
        "input open load loadtxt save savetxt",
        "a program reads and writes no files; a direct launch has `--arg` and `--save`",
    ),
    (
        "exit quit",
        "use `return`, or `assert` to stop with an error",
    ),
    ("norm", "write it with `sqrt`"),
    ("square", "write `x * x`"),
    ("clip", "write `minimum(maximum(x, low), high)`"),
    (
        "assert_almost_equal assert_array_almost_equal",
        "write `assert_allclose(a, b, atol=1e-7)`",
    ),
    (
        "assert_array_equal assert_equal",
        "write `assert array_equal(a, b)`",
    ),
    (
        "uniform choice shuffle permutation default_rng RandomState",
        "use `random.rand`, `random.randn` or `random.randint`, and scale the result",
    ),
    ("count_nonzero", "write `(a != 0).sum()`"),
    (
        "eye identity histogram stack tile repeat roll flip pad diff outer prod std var median unique argsort convolve meshgrid nonzero sign",
        REST_OF_NUMPY,
    ),
];
