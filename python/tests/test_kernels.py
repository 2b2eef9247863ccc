"""Where kernels come from, what their names stand for, and what they can be given."""

import ast
import collections
import enum
import math
import pickle
import re
import types
from concurrent.futures import ThreadPoolExecutor
from math import sqrt as root

import numba
import numpy as np
import pytest
import tgc
from numba.core.errors import TypingError
from numba.extending import register_jitable
from tgc import cuda

Point = collections.namedtuple("Point", "x y")
PARTICLE = np.dtype([("id", np.uint8), ("at", np.float32, (2,)), ("phase", np.complex128)], align=True)


class Colour(enum.Enum):
    RED = 1
    BLUE = 5


def result(kernel, *arguments, dtype=np.float64):
    out = np.zeros(1, dtype)
    kernel[1, 1](out, *arguments)
    return out[0]


def test_names_resolve_by_value():
    def make(gpu, grid, real):
        def call(out):
            tile = gpu.shared.array(1, real)
            tile[grid(1)] = root(16.0) + math.pi
            out[0] = tile[0]

        return call

    assert result(cuda.jit(make(cuda, cuda.grid, numba.int32))) == 7


def test_two_functions_of_one_factory_differ():
    def adder(amount):
        return cuda.jit(lambda x: x + amount, device=True)

    one, ten = adder(1), adder(10)
    double, negate = cuda.jit(lambda x: 2 * x), cuda.jit(lambda x: -x)

    @cuda.jit
    def kernel(out):
        out[0] = negate(double(one(ten(100))))

    assert result(kernel) == -222


def test_a_lambda_may_span_lines_or_share_one():
    low, high = 2, enum.IntFlag("Bits", "A B")(3)
    first, second = cuda.jit(lambda: low), cuda.jit(lambda: high)
    # fmt: off
    pick = cuda.jit(lambda a, b: 10 * a
                    if a > b
                    else b)
    # fmt: on

    @cuda.jit
    def kernel(out):
        out[0] = pick(first(), second())

    assert result(kernel) == 3


def test_globals_of_every_kind():
    settings = types.ModuleType("settings")
    settings.scale, settings.half = np.float32(0.1), numba.njit(lambda x: x / 2)
    corner, table, on_device = Point(1, 2.5), np.arange(6).reshape(2, 3).T, cuda.to_device(np.zeros(1))

    @register_jitable
    def shifted(x, by=corner.x):
        return x + by

    @cuda.jit("int8(float64)", device=True)
    def cut(x):
        return x

    @cuda.jit
    def kernel(out: "any annotation"):
        total: Unknown = settings.half(table[2, 1]) + shifted(corner.y) + Colour.BLUE.value + cut(3.9)  # noqa: F821
        on_device[0] = total
        out[0] = settings.scale

    assert result(kernel) == np.float32(0.1)
    assert on_device[0] == 2.5 + 3.5 + 5 + 3


def test_globals_are_read_at_the_first_launch_of_a_signature():
    amount, table = 1, np.array([10])

    @cuda.jit
    def kernel(out):
        out[0] = amount + table[0]

    eager = cuda.jit("void(float64[:])")(kernel.py_func)
    amount = 2
    assert result(kernel) == 12
    amount, table[0] = 3, 20
    assert (result(kernel), result(kernel, dtype=np.int32), result(eager)) == (12, 23, 11)
    assert vars(kernel.py_func) == {}


def test_kernels_from_exec_are_told_apart():
    made = [{"cuda": cuda} for _ in range(2)]
    for number, names in enumerate(made):
        exec(f"def kernel(out):\n    out[0] = {number + 5}\n", names)  # noqa: S102
    assert [result(cuda.jit(names["kernel"])) for names in made] == [5, 6]


def test_a_function_with_no_source_says_so():
    def kernel(out):
        out[0] = 1

    kernel.__code__ = kernel.__code__.replace(co_filename="<nowhere>")
    with pytest.raises(TypingError, match="needs the source of `kernel`"):
        result(cuda.jit(kernel))


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ([1], "`thing` is of type `list`"),
        (lambda: 1, "mark it with `@cuda.jit"),
        (np.histogram, "`histogram` is not supported"),
        (np.array(["a"]), "cannot hold `<U1` elements"),
    ],
)
def test_what_no_kernel_can_use_is_refused_where_it_is_used(value, message):
    thing = value

    def kernel(out):
        out[0] = thing

    with pytest.raises(TypingError, match=message) as caught:
        result(cuda.jit(kernel))
    assert "out[0] = thing" in str(caught.value)


def test_only_pythons_built_ins_need_no_import():
    def kernel(out):
        out[0] = max(1, sqrt(4.0))  # noqa: F821

    with pytest.raises(TypingError, match="`sqrt` is not defined"):
        result(cuda.jit(kernel))


@pytest.mark.parametrize(
    "value",
    [True, -(1 << 63), (1 << 64) - 1, 0.1, 1 - 2j, np.int8(-3), np.uint32(1 << 31), np.float16(0.3), np.complex64(2j)],
)
def test_scalars_keep_their_values(value):
    @cuda.jit
    def kernel(out, x):
        out[0] = x

    assert result(kernel, value, dtype=np.asarray(value).dtype) == value


def test_tuples_enums_functions_records_and_none_are_arguments():
    @cuda.jit
    def kernel(out, pair, colour, function, particle, nothing, gain):
        particle.at[1] = 8
        if nothing is None and colour == Colour.BLUE:
            out[0] = function(pair.x[1] + pair.y[0]) * gain[()] + particle.id

    particles = np.zeros(2, PARTICLE)
    particles["id"] = 200
    arguments = Point(np.arange(9)[::-3], (10,)), Colour.BLUE, cuda.jit(lambda x: -x), particles[1], None, np.array(2)
    assert result(kernel, *arguments) == 170
    assert particles["at"].tolist() == [[0, 0], [0, 8]]


def test_a_signature_converts_scalars_and_refuses_other_arrays():
    @cuda.jit("void(float64[:], float32, uint8)")
    def kernel(out, x, n):
        out[0] = x + n

    assert result(kernel, 0.1, 257) == np.float32(0.1) + np.float32(1)
    with pytest.raises(TypeError, match="No matching definition"):
        result(kernel, 0.1, 1, dtype=np.int32)
    with pytest.raises(TypeError, match="not enough arguments"):
        result(kernel, 0.1)


@cuda.jit
def copy(source, target):
    i = cuda.grid(1)
    target[i] = source[i]


def test_host_arrays_are_copied_apart_and_views_on_the_device_alias():
    host = np.arange(5)
    device, mapped = cuda.to_device(host), cuda.mapped_array_like(host)
    with tgc.findings() as found:
        copy[1, 4](host[:4], host[1:])
    assert (found, host.tolist()) == ([], [0, 0, 1, 2, 3])
    for array in (device, mapped):
        with tgc.findings() as found:
            copy[1, 4](array[:4], array[1:])
        assert [it.code for it in found] == ["data-race"]


def test_which_elements_are_unwritten_lasts():
    half = cuda.device_array(8, np.int64)
    copy[1, 3](np.arange(3), half[::2])
    half[6] = 1
    other = cuda.to_device(np.zeros(8, np.int64))
    other[::-1] = half
    with tgc.findings() as found:
        copy[1, 4](other[1::2], np.zeros(4))
        assert found == []
        copy[1, 4](other[::2], np.zeros(4))
    assert [it.code for it in found] == ["uninitialized-read"]


@pytest.mark.parametrize("grid", [(0, 1), (1, 1025), (1, (1, 1, 65)), ((1, 65536), 1)])
def test_a_launch_that_a_gpu_would_refuse_is_an_error_at_its_line(grid):
    with tgc.findings(), pytest.raises(tgc.KernelError) as caught:
        copy[grid](np.zeros(1), np.zeros(1))
    assert (caught.value.finding.code, caught.value.finding.line) == ("bad-launch", caught.tb.tb_lineno)


def test_the_flags_apply_to_kernels_that_are_compiled_already():
    racy = cuda.to_device(np.arange(5))
    try:
        for flags, codes in [({}, ["data-race"]), ({"checks": False}, []), ({"allow": ["data-race"]}, [])]:
            tgc.configure(**flags)
            with tgc.findings() as found:
                copy[1, 4](racy[:4], racy[1:])
            assert [it.code for it in found] == codes
        tgc.configure(max_memory="1M")
        for _ in range(10):
            cuda.device_array(100_000)
        with pytest.raises(MemoryError, match="--max-memory"):
            cuda.device_array(200_000)
    finally:
        tgc.configure()


def test_a_kernel_and_a_device_function_take_any_number_of_arguments():
    @cuda.jit(device=True)
    def total(start=100, *values):
        for value in values:
            start += value
        return start

    @cuda.jit
    def kernel(out, scale=2, *rest):
        out[0] = scale * total(*rest)

    assert [result(kernel), result(kernel, 3), result(kernel, 3, 1, 2.5)] == [200, 300, 10.5]


def test_the_members_of_an_enum_may_be_tuples():
    step = enum.Enum("Step", {"UP": (0.0, 1.0), "HALF": (0.5, 0.0)})

    @cuda.jit
    def kernel(out, given):
        out[0] = given.value[0] + (given == step.UP)

    assert [result(kernel, step.UP), result(kernel, step.HALF)] == [1, 0.5]


def test_threads_may_launch_at_once_and_kernels_can_be_pickled():
    kernel = pickle.loads(pickle.dumps(copy))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: result(cuda.jit(kernel), np.zeros(1)) + n, range(20))) == list(range(20))


def test_a_recording_is_drawn_after_a_fault_and_keeps_text_as_text(tmp_path):
    with tgc.findings(), pytest.raises(tgc.KernelError), tgc.view(tmp_path / "<b>.html") as recording:
        copy[1, 4](np.zeros(4), np.zeros(2))
    assert "out-of-bounds" in (tmp_path / "<b>.html").read_text()
    assert "<b>" not in recording._repr_html_()


def test_a_kernel_may_be_compiled_by_way_of_its_tree_as_a_timed_cell_is():
    names = {}
    exec(compile(ast.parse("def kernel(out):\n    out[0] = 41\n"), "<timed exec>", "exec"), names)  # noqa: S102
    assert result(cuda.jit(names["kernel"])) == 41


def test_code_that_python_drops_may_use_outer_names():
    helper = cuda.jit(lambda x: x)

    @cuda.jit
    def kernel(out):
        if False:
            out[0] = Colour.RED.value
        out[0] = 2
        return
        out[0] = helper(root(4.0))

    assert result(kernel) == 2


def test_a_kernel_may_raise_an_exception_of_the_programs_own():
    class Negative(ValueError):
        pass

    @cuda.jit(debug=True)
    def kernel(out, x):
        if x < 0:
            raise Negative("below zero")
        out[0] = x

    assert result(kernel, 3) == 3
    with tgc.findings(), pytest.raises(tgc.KernelError, match="Negative: below zero"):
        result(kernel, -3)


def test_what_a_kernel_tells_of_itself(capsys):
    arguments = np.zeros(1), np.zeros(1)
    special = copy.specialize(*arguments)
    assert special is copy.specialize(*arguments)
    [assembly] = special.inspect_asm().values()
    words, doubles = (set(re.findall(rf"\b{kind}\d+\b", assembly.partition(".file")[0])) for kind in "RD")
    assert special.get_regs_per_thread() == len(words) + 2 * len(doubles) > 0
    special.inspect_types()
    assert "# source: float64[:]\n" in capsys.readouterr().out


def test_types_are_shown_as_numba_has_them(capsys):
    @cuda.jit
    def kernel(out, half, byte):
        out[0] = half * half + (byte << byte)

    assert result(kernel, np.float16(2), np.uint8(1)) == 6
    kernel.inspect_types()
    shown = capsys.readouterr().out
    assert "# half * half: float16\n" in shown
    assert "# byte << byte: uint64\n" in shown


def test_a_signature_converts_tuples_and_fixes_the_globals():
    divisor = 2

    @cuda.jit("UniTuple(int32, 2)(UniTuple(float32, 2))", device=True)
    def cell(point):
        return point[0] / divisor, (point[1] - 0.1) * 1e9

    divisor = 1

    @cuda.jit
    def kernel(out):
        column, error = cell((7.0, 0.1))
        out[0] = 10 * column + error

    assert result(kernel) == 31


def test_a_signature_takes_any_array_that_the_device_would():
    @cuda.jit("void(float64[::1], float64[::1, :])")
    def kernel(out, given):
        out[0] = given[1, 0]

    locked = np.asfortranarray([[1.0, 2.0], [3.0, 4.0]])
    locked.flags.writeable = False
    assert result(kernel, locked) == 3
    assert result(kernel, np.array([[5.0], [6.0]])) == 6
    with pytest.raises(TypeError, match="No matching definition"):
        result(kernel, np.ones((2, 1), np.float32))


def test_a_stopped_launch_is_also_the_exception_that_python_would_raise():
    @cuda.jit(debug=True)
    def kernel(out, x):
        if x == 1:
            raise ValueError("one")
        assert x != 2
        out[0] = 1 // x

    for x, expected in enumerate([ZeroDivisionError, ValueError, AssertionError]):
        with tgc.findings(), pytest.raises(expected) as caught:
            result(kernel, x)
        copied = pickle.loads(pickle.dumps(caught.value))
        assert isinstance(copied, expected)
        assert isinstance(copied, tgc.KernelError)


def test_an_extension_prepares_arguments():
    class Doubling:
        def prepare_args(self, ty, val, stream, retr):
            retr.append(lambda: finished.append(str(ty)))
            return ty, 2 * val if isinstance(val, int) else val

    @cuda.jit(extensions=[Doubling()])
    def kernel(out, x):
        out[0] = x

    finished = []
    assert (result(kernel, 4), finished) == (8, ["array(float64, 1d, C)", "int64"])
