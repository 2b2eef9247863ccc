"""Records what Python and NumPy answer in random cases. mod.rs describes the lines.

    python record.py [ROUNDS] > cases.txt
"""
import operator
import random
import sys

import numpy as np

FLOATS = ["float32", "float64"]
WORKING = ["int32", "int64"] + FLOATS
ELEMENTS = ["bool", "int8", "uint8", "int16", "uint16", "uint32"] + WORKING
SPECIAL = [0.0, -0.0, np.nan, np.inf, -np.inf, 1e-4, 1e6, 1e8, 1e16, 0.5, 2.5, 1e-40, 999.9999999999]
SMALL = [(0,), (1,), (2,), (5,), (30,), (2, 0), (3, 2), (2, 19), (2, 2, 3), (1, 2, 27)]
LARGE = [(1000,), (1001,), (20011,), (7, 150), (400, 3), (8, 5, 33)]
OPERATORS = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "min": np.minimum,
             "slt": operator.lt, "sge": operator.ge, "seq": operator.eq, "sne": operator.ne}
PERIOD = 7  # The values of an array repeat after this many.
pick = random.choice


def numbers(element, count):
    if element in FLOATS:
        centre, spread = pick([0, 0, 0, 2, 6, -3, -9, 15, 30]), pick([0, 1, 1, 3, 12, 120])
        digits, special = pick([1, 2, 4, 9, 17]), pick([0, 0, 0.2])
        size = lambda: 10.0 ** random.randint(centre - spread, centre + spread)
        plain = lambda: float(f"{random.uniform(-3, 9) * size():.{digits}g}")
        values = [pick(SPECIAL) if random.random() < special else plain() for _ in range(count)]
    else:
        bound = pick([1, 9, 1000, 2**31, 2**63 - 1])
        values = [random.randint(-bound, bound) for _ in range(count)]
    return np.array(values).astype(element)


def array(element, shape):
    return np.resize(numbers(element, PERIOD), shape)


def type_of(value):
    value = np.asarray(value)
    return value.dtype.name + (f"[{','.join(':' * value.ndim)}]" if value.ndim else "")


def spell(value, most=None):
    value = np.asarray(value)
    shape = "x".join(map(str, value.shape)) + ":" if value.ndim else ""
    return shape + ",".join(map(str, value.ravel()[:most]))


def case(question, arguments, answer):
    if len(answer) > 400:
        digest = 0
        for byte in answer.encode():
            digest = (digest * 31 + byte) % 2**32
        answer = f"#{digest}"
    arguments = " ".join(spell(argument, PERIOD) for argument in arguments)
    print(question, arguments, answer.replace("\n", "\\n") + "$", sep=" | ")


def call(name, arguments, result):
    signature = f"{name}({', '.join(map(type_of, arguments))}) -> {type_of(result)}"
    case(signature, arguments, spell(result))


def printing():
    for element in [pick(ELEMENTS), *FLOATS]:
        value = array(element, pick(SMALL + LARGE))
        case(f"{{{type_of(value)}}}", [value], str(value))
    for element in [pick(["bool", "int32", "int64"]), *FLOATS]:
        value = numbers(element, 1)[0]
        case(f"{{{element}}}", [value], str(value))
        parts = [["<", "^", "=", "*>", "0=", "é^"], "+- ", "#", "0", ["1", "8", "13", "20"], ",_"]
        spec = "".join(pick(part) for part in parts if random.random() < 0.35)
        spec += pick(["", "", ".0", ".1", ".3", ".12"]) + pick(["", "", *"dxXboeEfFgG%"])
        try:
            if spec:
                case(f"{{{element}:{spec}}}", [value], format(value.item(), spec))
        except ValueError:
            pass


def creating():
    element, shape = pick(ELEMENTS), pick(SMALL + LARGE)
    call("full", [7, *shape], np.full(shape, 7, element))
    bounds = [pick([0, 3, -7, 0.1]), pick([10, -20, 1, 100.5]), pick([1, 3, -2, 0.1, -0.07])]
    call("arange", bounds, np.arange(*bounds, dtype=pick(WORKING)))
    bounds[2] = pick([0, 1, 2, 7, 2000])
    call("linspace", bounds, np.linspace(*bounds, dtype=pick(WORKING)))
    call("random", shape, np.random.RandomState(0).random_sample(shape))
    least, most = (0, 1) if element == "bool" else (-(2**63), 2**63 - 2)
    if "int" in element:
        least, most = np.iinfo(element).min, min(np.iinfo(element).max, most)
    low = pick([least, 0])
    high = min(low + pick([1, 2, 5, 200, 2**32, 2**40, 2**64]), most + 1)
    if element not in FLOATS:
        call("randint", [low, high, *shape], np.random.RandomState(0).randint(low, high, shape, element))


def whole_arrays():
    for name in ["sum", "mean", "min", "max", "argmin", "argmax", "all", "any", "sort", "cumsum", "transpose"]:
        value = array(pick(ELEMENTS + FLOATS * 3), pick(SMALL + LARGE))
        if name in ["min", "max", "sort"] and value.dtype in FLOATS:
            value += 0.0  # NumPy leaves the order of 0.0 and -0.0 open.
        if value.size or name in ["sum", "all", "any", "sort", "cumsum", "transpose"]:
            result = getattr(np, name)(value)
            call(name, [value], result.astype("int64") if result.dtype == "uint64" else result)
    value = array(pick(ELEMENTS[:-2]), pick(SMALL + LARGE))
    call("copy", [value], value.astype(pick(ELEMENTS)))


def pairs():
    element, shape = pick(WORKING), pick(SMALL + LARGE)
    other = pick([shape, (), shape[-1:], (*shape[:-1], 1), (1, *shape[1:])])
    left, right = random.sample([array(element, shape), array(element, other)], 2)
    name = pick(list(OPERATORS))
    if name == "min":
        left, right = left + 0, right + 0
    call(f"each.{name}", [left, right], OPERATORS[name](left, right))
    if element in FLOATS:
        call("each.div", [left, right], left / right)
    left = array("float64", shape)
    right = pick([left, left * (1 + 1e-6), left * (1 + 1e-4), left + 1e-9])
    call("allclose", [left, right, 1e-5, 1e-8], np.allclose(left, right))
    call("array_equal", [left, right], np.array_equal(left, right))
    # Small whole numbers, since the order of NumPy's sums depends on the machine.
    depth = pick([0, 1, 6, 131])
    shapes = [(*pick([(), (1,), (3,), (70,)]), depth), (depth, *pick([(), (1,), (2,), (515,)]))]
    left, right = [(array("int8", shape) % 8).astype(element) for shape in shapes]
    call("matmul", [left, right], left @ right)


random.seed(0)
np.seterr(all="ignore")
for turn in range(int(sys.argv[1]) if sys.argv[1:] else 8):
    for record in [printing] * 4 + [creating, whole_arrays, pairs]:
        record()
