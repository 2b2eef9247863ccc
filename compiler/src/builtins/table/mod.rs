//! The table of built-ins: meaning, signature, spellings, availability and action.
//!
//! Here are the language's own, those of kernels and those of arrays. Each library has a file.

use tgc_assembler::{Dtype as Of, HostFunction, Intrinsic::*, Layout, Opcode, PositionKind};

use super::Action::*;
use super::{Builtin, Create::*, Decorator, Device::*, Maths::*, Needs, Whole::*};
use super::{ClassKind, Construct::*, Inspect as Asks};

macro_rules! builtins {
    ($($availability:ident { $(#[doc = $meaning:literal] $signature:literal = $spellings:literal, $action:expr;)* })*) => {
        pub(super) static BUILTINS: &[$crate::builtins::Builtin] = &[$($($crate::builtins::Builtin {
            spellings: $spellings,
            availability: $crate::builtins::Availability::$availability,
            signature: $signature,
            meaning: $meaning.trim_ascii(),
            action: $action,
        },)*)*];
    };
}

mod cmath;
mod costs;
mod fp16;
mod libdevice;
mod maths;
mod operator;
mod random;
mod ufuncs;
mod vectors;
mod warp;

pub(super) fn rows() -> impl Iterator<Item = &'static Builtin> {
    let tables = [
        BUILTINS,
        cmath::BUILTINS,
        costs::BUILTINS,
        fp16::BUILTINS,
        libdevice::BUILTINS,
        libdevice::FOR_EACH_PRECISION,
        maths::BUILTINS,
        operator::BUILTINS,
        random::BUILTINS,
        ufuncs::BUILTINS,
        warp::BUILTINS,
        vectors::BUILTINS,
    ];
    tables.into_iter().flatten()
}

builtins! {
    Kernel {
        /// This thread's position in its block, as `.x`, `.y` and `.z`.
        "threadIdx" = "threadIdx cuda.threadIdx", Position(PositionKind::ThreadIndex);
        /// This block's position in the grid, as `.x`, `.y` and `.z`.
        "blockIdx" = "blockIdx cuda.blockIdx", Position(PositionKind::BlockIndex);
        /// The number of threads in a block, as `.x`, `.y` and `.z`.
        "blockDim" = "blockDim cuda.blockDim", Position(PositionKind::BlockSize);
        /// The number of blocks in the grid, as `.x`, `.y` and `.z`.
        "gridDim" = "gridDim cuda.gridDim", Position(PositionKind::GridSize);
        /// This thread's position in the whole grid, on 1, 2 or 3 axes.
        "grid(ndim)" = "grid cuda.grid", Device(Grid);
        /// The number of threads in the whole grid, on 1, 2 or 3 axes.
        "gridsize(ndim)" = "gridsize cuda.gridsize", Device(GridSize);
        /// An array that the threads of one block share, with nothing written in it. With the shape 0 it is dynamic, and has the bytes that the launch gives.
        "shared.array(shape, dtype, alignment=None)" = "shared.array cuda.shared.array", Device(SharedArray);
        /// Waits until every thread of the block is here.
        "syncthreads()" = "syncthreads cuda.syncthreads", Device(Barrier(Opcode::SyncBlock));
        /// Waits for the block, and counts the threads whose predicate is true.
        "syncthreads_count(predicate)" = "syncthreads_count cuda.syncthreads_count", Device(Barrier(Opcode::SyncCount));
        /// Waits for the block, and gives 1 if the predicate is true in every thread.
        "syncthreads_and(predicate)" = "syncthreads_and cuda.syncthreads_and", Device(Barrier(Opcode::SyncAnd));
        /// Waits for the block, and gives 1 if the predicate is true in some thread.
        "syncthreads_or(predicate)" = "syncthreads_or cuda.syncthreads_or", Device(Barrier(Opcode::SyncOr));
        /// The group of all the threads of the launch.
        "cg.this_grid()" = "cg.this_grid cuda.cg.this_grid", Device(ThisGrid);
        /// Waits until every thread of the launch is here.
        "sync()" = ".sync", Device(Barrier(Opcode::SyncGrid));
    }
    Anywhere {
        /// Marks a kernel, or with `device=True` a function.
        "cuda.jit" = "kernel jit cuda.jit", Decorator(Decorator::Kernel);
        /// Marks a function, as no decorator does.
        "numba.njit" = "njit numba.jit numba.njit numba.extending.register_jitable", Decorator(Decorator::Function);
        /// The name of this file's module, which is `"__main__"` in the file that is run.
        "__name__" = "__name__", ModuleName;

        /// An array from outside the kernel, in constant memory. It can only be read, and is fastest when a warp reads one element.
        "const.array_like(ndarray)" = "const.array_like cuda.const.array_like", Device(ConstantArray);
        /// An array that belongs to one thread, with nothing written in it.
        "local.array(shape, dtype, alignment=None)" = "local.array cuda.local.array", Device(LocalArray);
        /// Orders this thread's accesses around an atomic, as a lock or a flag needs. No thread waits.
        "threadfence()" = "threadfence cuda.threadfence", Fence(DeviceFence);
        /// As `threadfence`, but only for the threads of this block.
        "threadfence_block()" = "threadfence_block cuda.threadfence_block", Fence(BlockFence);
        /// As `threadfence`, and on a GPU for the host too.
        "threadfence_system()" = "threadfence_system cuda.threadfence_system", Fence(SystemFence);
        /// Adds to an element in one step, and gives its old value.
        "atomic.add(array, index, value)" = "atomic.add cuda.atomic.add", Device(Atomic(Opcode::AtomicAdd));
        /// Subtracts from an element in one step, and gives its old value.
        "atomic.sub(array, index, value)" = "atomic.sub cuda.atomic.sub", Device(Atomic(Opcode::AtomicSubtract));
        /// Keeps the lesser of an element and a value in one step, and gives its old value.
        "atomic.min(array, index, value)" = "atomic.min cuda.atomic.min", Device(Atomic(Opcode::AtomicMinimum));
        /// Keeps the greater of an element and a value in one step, and gives its old value.
        "atomic.max(array, index, value)" = "atomic.max cuda.atomic.max", Device(Atomic(Opcode::AtomicMaximum));
        /// Applies `&=` to an element in one step, and gives its old value.
        "atomic.and_(array, index, value)" = "atomic.and_ cuda.atomic.and_", Device(Atomic(Opcode::AtomicAnd));
        /// Applies `|=` to an element in one step, and gives its old value.
        "atomic.or_(array, index, value)" = "atomic.or_ cuda.atomic.or_", Device(Atomic(Opcode::AtomicOr));
        /// Applies `^=` to an element in one step, and gives its old value.
        "atomic.xor(array, index, value)" = "atomic.xor cuda.atomic.xor", Device(Atomic(Opcode::AtomicXor));
        /// Replaces an element in one step, and gives its old value.
        "atomic.exch(array, index, value)" = "atomic.exch cuda.atomic.exch", Device(Atomic(Opcode::AtomicExchange));
        /// Replaces an element with `new` if it equals `old`, and gives what it held.
        "atomic.cas(array, index, old, new)" = "atomic.cas cuda.atomic.cas", Device(Atomic(Opcode::AtomicCompareExchange));
        /// `atomic.cas` on an array's first element.
        "atomic.compare_and_swap(array, old, new)" = "atomic.compare_and_swap cuda.atomic.compare_and_swap", Device(CompareAndSwap);
        /// Counts an unsigned element up, or from `value` or more round to 0, and gives its old value.
        "atomic.inc(array, index, value)" = "atomic.inc cuda.atomic.inc", Device(AtomicRow(AtomicIncrement));
        /// Counts an unsigned element down, or from 0 or past `value` to `value`, and gives its old value.
        "atomic.dec(array, index, value)" = "atomic.dec cuda.atomic.dec", Device(AtomicRow(AtomicDecrement));
        /// `atomic.min`, which also replaces an element that is `nan`.
        "atomic.nanmin(array, index, value)" = "atomic.nanmin cuda.atomic.nanmin", Device(AtomicRow(AtomicNanMinimum));
        /// `atomic.max`, which also replaces an element that is `nan`.
        "atomic.nanmax(array, index, value)" = "atomic.nanmax cuda.atomic.nanmax", Device(AtomicRow(AtomicNanMaximum));
        /// Does nothing, since a simulated thread has no clock.
        "nanosleep(ns)" = "nanosleep cuda.nanosleep", Library("sleep_for", &[Needs::Real]);
        /// `a` if the predicate is true, else `b`, with no branch: both are computed.
        "selp(predicate, a, b)" = "selp cuda.selp", Choose;

        /// How many bits of an integer are 1.
        "popc(x)" = "popc cuda.popc", Intrinsic(PopulationCount);
        /// How many bits of an integer are 0 before its highest 1, in the width of its type.
        "clz(x)" = "clz cuda.clz", Intrinsic(LeadingZeros);
        /// The place of an integer's lowest 1, counted from 1. It is 0 for 0.
        "ffs(x)" = "ffs cuda.ffs", Intrinsic(FirstOne);
        /// An integer with its bits in reverse order.
        "brev(x)" = "brev cuda.brev", Intrinsic(ReverseBits);

        /// True or false.
        "bool(x)" = "bool bool_ boolean np.bool np.bool_ numba.bool numba.bool_ numba.boolean numba.b1 cuda.boolean operator.truth", Dtype(Of::Bool);
        /// An element of 8 bits with a sign. In `.tk` it is read as `int32`.
        "int8(x)" = "int8 np.int8 np.byte numba.char numba.int8 numba.i1 cuda.int8", Dtype(Of::Int8);
        /// An element of 8 bits with no sign. In `.tk` it is read as `int32`.
        "uint8(x)" = "uint8 np.uint8 np.ubyte numba.byte numba.uint8 numba.u1 numba.uchar cuda.uint8", Dtype(Of::Uint8);
        /// An element of 16 bits with a sign. In `.tk` it is read as `int32`.
        "int16(x)" = "int16 np.int16 np.short numba.int16 numba.i2 numba.short cuda.int16", Dtype(Of::Int16);
        /// An element of 16 bits with no sign. In `.tk` it is read as `int32`.
        "uint16(x)" = "uint16 np.uint16 np.ushort numba.uint16 numba.u2 numba.ushort cuda.uint16", Dtype(Of::Uint16);
        /// An integer of 32 bits.
        "int32(x)" = "int32 np.int32 np.intc numba.int32 numba.intc numba.i4 cuda.int32", Dtype(Of::Int32);
        /// An element of 32 bits with no sign. In `.tk` it is read as `int64`.
        "uint32(x)" = "uint32 np.uint32 np.uintc numba.uint32 numba.u4 numba.uintc cuda.uint32", Dtype(Of::Uint32);
        /// An integer of 64 bits.
        "int64(x)" = "int64 np.int64 np.int_ np.long np.longlong np.intp numba.int64 numba.int_ numba.intp numba.i8 numba.long_ numba.longlong numba.ssize_t cuda.int64", Dtype(Of::Int64);
        /// An integer of 64 bits with no sign, which wraps with no warning.
        "uint64(x)" = "uint64 np.uint64 np.uint np.uintp np.ulong np.ulonglong numba.uint64 numba.uintp numba.u8 numba.uint numba.ulong numba.ulonglong numba.size_t cuda.uint64", Dtype(Of::Uint64);
        /// A float of 16 bits.
        "float16(x)" = "float16 np.float16 np.half numba.float16 numba.f2 cuda.float16", Dtype(Of::Float16);
        /// A float of 32 bits.
        "float32(x)" = "float32 np.float32 np.single numba.float32 numba.f4 cuda.float32", Dtype(Of::Float32);
        /// A float of 64 bits.
        "float64(x)" = "float64 np.float64 np.double numba.float64 numba.double numba.f8 cuda.float64", Dtype(Of::Float64);
        /// Cuts a float's fraction off, and gives an integer. As a dtype it is `int64`.
        "int(x)" = "int", PythonType(Of::Int64);
        /// Converts to `float64`.
        "float(x)" = "float", PythonType(Of::Float64);
        /// A complex number of two `float32`s.
        "complex64(x)" = "complex64 np.complex64 np.csingle numba.complex64 numba.c8 cuda.complex64", Dtype(Of::Complex64);
        /// A complex number of two `float64`s.
        "complex128(x)" = "complex128 np.complex128 np.cdouble numba.complex128 numba.c16 cuda.complex128", Dtype(Of::Complex128);
        /// The complex number with these parts. As a dtype it is `complex128`.
        "complex(real, imag=0)" = "complex", PythonType(Of::Complex128);
        /// A dtype; from a list of `(name, dtype)` or `(name, dtype, shape)`, that of records.
        "np.dtype(dtype, align=False)" = "np.dtype numba.from_dtype", DescribeDtype;
        /// Stands for any value in an annotation, and for no result in a signature.
        "annotation" = "void numba.void np.ndarray typing.Any typing.Callable typing.List typing.Optional typing.Sequence typing.Tuple typing.Union", Annotation;

        /// In a signature, a tuple of so many numbers of one type, as in `UniTuple(float32, 2)`.
        "numba.UniTuple" = "numba.UniTuple", Annotation;

        /// The bits of a number, or the memory of an array, read as another type.
        "view(x, dtype)" = ".view", Reinterpret;
        /// The type of a number, which casts when it is called.
        "type(x)" = "type", Inspect(Asks::Type);
        /// Whether a value is a number of this very type, or of one in a tuple of types.
        "isinstance(x, types)" = "isinstance", Inspect(Asks::IsInstance);
        /// A number, or the only element of an array.
        "item(x)" = ".item", Inspect(Asks::Item);
        /// The index of the first item of a tuple that equals a value.
        "index(x, value)" = ".index", Inspect(Asks::Place);
        /// The items of a tuple or a list, as a tuple with no names.
        "tuple(x)" = "tuple", Inspect(Asks::Items);
        /// The `.min`, `.max` and `.bits` of an integer type.
        "np.iinfo(x)" = "np.iinfo", Inspect(Asks::IntegerLimits);
        /// The `.min`, `.max`, `.eps`, `.tiny` and `.bits` of a float type.
        "np.finfo(x)" = "np.finfo", Inspect(Asks::FloatLimits);
        /// `None`, which as an index adds a dimension of size 1.
        "np.newaxis" = "np.newaxis", NewAxis;

        /// The size of an array's first dimension, or the length of a tuple or a string.
        "len(a)" = "len", Length;
        /// A view of the same elements in another shape. One size may be -1.
        "reshape(a, shape, *sizes)" = "reshape np.reshape .reshape", Reshape;
        /// A view of the same elements in one dimension.
        "ravel(a)" = "ravel np.ravel .ravel", Reshape;
        /// The integers that a `for` loop counts through. With one argument, that is the stop.
        "range(start, stop=None, step=1)" = "range numba.prange", Range;
        /// For a `for` loop: each item in a pair, after its number.
        "enumerate(iterable, start=0)" = "enumerate", Construct(Enumerate);
        /// For a `for` loop: tuples of one item from each, until the shortest ends.
        "zip(first, *others)" = "zip", Construct(Zip);
        /// What `raise` stops the run with.
        "Exception(*values)" = "Exception ArithmeticError AssertionError AttributeError FloatingPointError IndexError KeyError LookupError MemoryError NotImplementedError OverflowError RecursionError RuntimeError TypeError ValueError ZeroDivisionError", Construct(Exception);
        /// A class of tuples whose items have these names.
        "namedtuple(typename, field_names, defaults=None)" = "namedtuple collections.namedtuple", Construct(MakeNamedTuple);
        /// The base of a class of tuples whose items have names.
        "NamedTuple" = "NamedTuple typing.NamedTuple", Construct(Base(ClassKind::NamedTuple));
        /// The base of a class of named constants, each with a `.value`.
        "Enum" = "Enum enum.Enum", Construct(Base(ClassKind::Enum));
        /// The base of a class of named integers.
        "IntEnum" = "IntEnum enum.IntEnum", Construct(Base(ClassKind::IntEnum));
        /// In an enum, the next number, from 1.
        "enum.auto()" = "enum.auto", Construct(Auto);
        /// Prints its values on one line.
        "print(*values, sep=' ', end='\\n', flush=False)" = "print", Print;
        /// A value as it is printed.
        "str(x)" = "str", Text;
        /// The sum of a tuple, of a whole array, or along an axis. Integer arrays give `int64`.
        "sum(a, axis=None)" = "sum np.sum .sum", Whole(Apply(HostFunction::Sum));
        /// The least of several numbers, of a tuple, of an array, or along an axis.
        "min(x, *others, axis=None)" = "min np.min np.amin .min", Maths(Extreme(Opcode::Minimum));
        /// The greatest of several numbers, of a tuple, of an array, or along an axis.
        "max(x, *others, axis=None)" = "max np.max np.amax .max", Maths(Extreme(Opcode::Maximum));
        /// The mean of a whole array, or along an axis.
        "mean(a, axis=None)" = "mean np.mean .mean", Whole(Apply(HostFunction::Mean));
        /// Whether every element is true.
        "all(a, axis=None)" = "all np.all .all", Whole(Apply(HostFunction::All));
        /// Whether some element is true.
        "any(a, axis=None)" = "any np.any .any", Whole(Apply(HostFunction::Any));
        /// The flat index of the first least element.
        "argmin(a, axis=None)" = "argmin np.argmin .argmin", Whole(Apply(HostFunction::IndexOfMinimum));
        /// The flat index of the first greatest element.
        "argmax(a, axis=None)" = "argmax np.argmax .argmax", Whole(Apply(HostFunction::IndexOfMaximum));
        /// An array with its dimensions in reverse order, as `.T` gives it.
        "transpose(a)" = "transpose np.transpose .transpose", Whole(Apply(HostFunction::Transpose));
        /// Writes one value, or another array's values, into every element.
        "fill(a, value)" = ".fill .copy_to_device", Whole(Fill);
        /// `x` where the condition is true and `y` elsewhere, for numbers or on the host for arrays.
        "where(condition, x, y)" = "where np.where", Choose;
        /// Whether two numbers, or on the host each pair of elements, are equal, give or take rounding.
        "isclose(a, b, rtol=1e-05, atol=1e-08, equal_nan=False)" = "isclose np.isclose", Library("elements_are_close", &[Needs::Numbers, Needs::Numbers, Needs::Real, Needs::Real, Needs::Integer]);
    }
    Host {
        /// Does nothing, since a launch ends before the next statement.
        "synchronize()" = "synchronize cuda.synchronize", DoNothing;
        /// A new array with nothing written in it.
        "empty(shape, dtype=float64, order=None)" = "empty np.empty np.recarray device_array cuda.device_array cuda.pinned_array cuda.managed_array", Create(Filled(HostFunction::Empty));
        /// A new array of zeros.
        "zeros(shape, dtype=float64, order=None)" = "zeros np.zeros", Create(Filled(HostFunction::Zeros));
        /// A new array of ones.
        "ones(shape, dtype=float64, order=None)" = "ones np.ones", Create(Ones);
        /// A new array with one value in every element.
        "full(shape, fill_value, dtype=None, order=None)" = "full np.full", Create(Filled(HostFunction::Full));
        /// A new array of another's shape and type, with nothing written in it.
        "empty_like(a, dtype=None, order=None)" = "empty_like np.empty_like device_array_like cuda.device_array_like", Create(Filled(HostFunction::Empty));
        /// A new array of zeros, of another's shape and type.
        "zeros_like(a, dtype=None, order=None)" = "zeros_like np.zeros_like", Create(Filled(HostFunction::Zeros));
        /// A new array of ones, of another's shape and type.
        "ones_like(a, dtype=None, order=None)" = "ones_like np.ones_like", Create(Ones);
        /// A new array of one value, of another's shape and type.
        "full_like(a, fill_value, dtype=None, order=None)" = "full_like np.full_like", Create(Filled(HostFunction::Full));
        /// A new array that counts as `range` does, in integers or floats.
        "arange(start=0, stop=None, step=1, dtype=None)" = "arange np.arange", Create(Arange);
        /// A new array of evenly spaced numbers, with both ends.
        "linspace(start, stop, num=50, dtype=float64)" = "linspace np.linspace", Create(Linspace);
        /// A new array of the numbers in a list, or in lists of lists.
        "array(object, dtype=None, order=None)" = "array np.array", Create(Array);
        /// The array itself, unless it must be made from a list or cast.
        "asarray(a, dtype=None, order=None)" = "asarray np.asarray np.asanyarray", Create(AsArray);
        /// A new array of several, joined along an axis.
        "concatenate(arrays, axis=0)" = "concatenate np.concatenate", Create(Concatenate);
        /// An array that lies row by row.
        "ascontiguousarray(a, dtype=None)" = "np.ascontiguousarray", Create(InOrder(Layout::C));
        /// An array that lies column by column.
        "asfortranarray(a, dtype=None)" = "np.asfortranarray", Create(InOrder(Layout::Fortran));
        /// A copy of an array, for kernels to work on.
        "to_device(obj)" = "to_device cuda.to_device", Create(Array);
        /// A copy of an array.
        "copy(a, order=None)" = "copy np.copy .copy", Create(Copy);
        /// A copy of an array, cast to another type.
        "astype(a, dtype)" = ".astype", Create(Copy);
        /// A copy of an array, written into `ary` if that is given.
        "copy_to_host(a, ary=None)" = ".copy_to_host", Create(CopyToHost);
        /// A copy of an array, in one dimension.
        "flatten(a)" = ".flatten", Create(Flatten);

        /// A copy of an array, sorted along its last dimension.
        "sort(a)" = "sort np.sort", Whole(Apply(HostFunction::Sort));
        /// Sorts an array along its last dimension, in place.
        "sort(a)" = ".sort", Whole(SortInPlace);
        /// The running sums of a whole array, in one dimension.
        "cumsum(a)" = "cumsum np.cumsum .cumsum", Whole(Apply(HostFunction::CumulativeSum));
        /// `a @ b`.
        "dot(a, b)" = "dot matmul np.dot np.matmul .dot", Whole(Dot);
        /// Whether two arrays or numbers are equal, give or take rounding.
        "allclose(a, b, rtol=1e-05, atol=1e-08)" = "allclose np.allclose", Whole(AllClose);
        /// Whether two arrays have the same shape and values.
        "array_equal(a, b)" = "array_equal np.array_equal", Whole(ArrayEqual);
        /// Stops the run, and shows the first difference, unless two arrays are equal, give or take rounding.
        "assert_allclose(actual, desired, rtol=1e-07, atol=0, equal_nan=True, err_msg='')" = "assert_allclose np.testing.assert_allclose", Library("require_close", &[Needs::Array, Needs::Array, Needs::Real, Needs::Real, Needs::Integer, Needs::Text]);
        /// How often each integer from 0 up occurs, or the sum of its weights.
        "bincount(x, weights=None, minlength=0)" = "bincount np.bincount", Library("counts_of", &[Needs::Counts, Needs::Array, Needs::Integer]);
    }
}
