#!/usr/bin/env python3
"""Print a program that holds tgc to Numba: `generate.py SEED CASES`.

Each case is a random expression or loop over the scalar types. `numba.njit` gives its type and value,
and the program prints each case for which a kernel gives another. Cases are built in rounds from
earlier ones, whose values are known, so that none divides by zero or is otherwise undefined. Left out
are `float16`, which `njit` lacks, and the functions in which CUDA differs from it on purpose.
"""

import cmath
import math
import random
import sys
from collections import namedtuple

import numba
import numpy as np

ROUNDS, CASES_OF_A_KERNEL = 4, 25
INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
INPUTS = {
    "bool_": [True, False],
    **{name: [3, 77, int(np.iinfo(name).max) - 1, int(np.iinfo(name).min) or 1] for name in INTEGERS},
    "float32": [0.1, -2.5, 16777216.0],
    "float64": [0.3, -7.5, 3e10],
    "complex64": [complex(0.1, 2), complex(-3, 0.5)],
    "complex128": [complex(0.7, -1), complex(5, 0.25)],
}
ARRAYS = {f"of_{name}": np.array(values, name.rstrip("_")) for name, values in INPUTS.items()}
PARAMETERS = ", ".join(ARRAYS)
LITERALS = [1, 2, 5, -3, 1000003, 2654435761, 0.5, 0.1, -1e3]

# `lines` leave the result in `r`. One that is not `exact` goes through a library's `pow` or `hypot`.
Case = namedtuple("Case", "lines exact", defaults=[True])
Known = namedtuple("Known", "text dtype value")


def is_integer(x):
    return x.dtype.kind in "biu"


def is_real(x):
    return x.dtype.kind != "c"


def expression(text, exact=True):
    return Case([f"r = {text}"], exact)


def binary(a, b):
    x, y = a.text, b.text
    operators = ["+", "-", "*", "==", "!="] + ["/"] * (b.value != 0)
    cases = [expression(f"({x} if of_bool_[{random.randrange(2)}] else {y})")]
    if is_real(a) and is_real(b):
        operators += ["<", ">="] + ["//", "%"] * (b.value not in (0, -1) and b.value < 2**63)
        cases += [expression(f"{name}({x}, {y})") for name in ("min", "max")]
    if is_integer(a) and is_integer(b):
        operators += ["&", "|", "^"] + ["<<", ">>"] * 3 * (0 <= b.value < 64)
    if is_real(a) and 0 <= b.value.real < 9 and is_integer(b) and b.dtype.kind != "b":
        operators += ["**"] * 3
    if is_real(a) and b.dtype.kind == "f" and 0 < a.value < 1e4 and abs(b.value) < 8:
        cases.append(expression(f"{x} ** {y}", exact=False))
    return random.choice(cases + [expression(f"({x} {operator} {y})") for operator in operators])


def unary(a):
    x = a.text
    texts = [f"(-{x})", f"(+{x})", f"(not {x})", f"bool({x})", f"np.complex64({x})"]
    texts += [f"{x}.real", f"{x}.imag"] * (a.dtype.kind != "b")
    if not is_real(a):
        return random.choice([expression(text) for text in texts] + [expression(f"abs({x})", exact=False)])
    texts += [f"np.float32({x})", f"np.float64({x})"]
    texts += [f"math.sqrt({x})"] * (a.value >= 0)
    if a.dtype.kind != "b":
        texts += [f"abs({x})", f"float({x})"] + [f"int({x})", f"round({x})"] * (abs(a.value) < 2**62)
    if is_integer(a):
        texts += [f"(~{x})"] * 2
    texts += [f"np.{name}({x})" for name in random.sample(INTEGERS, 3) if is_integer(a) or 0 <= a.value < 127]
    return expression(random.choice(texts))


def loop(a, b):
    operator = random.choice("+-*")
    if random.randrange(3) == 0 and is_integer(b) and b.dtype.kind != "b" and 0 < b.value < 100:
        return Case([f"r = {a.text}", f"for k in range({b.text}):", f"    r {operator}= k"])
    return Case([f"r = {a.text}", "for k in range(3):", f"    r {operator}= {b.text}"])


def new_case(known):
    a = random.choice(known)
    literal = random.choice(LITERALS)
    b = random.choice([*random.sample(known, 3), Known(f"({literal})", np.asarray(literal).dtype, literal)])
    a, b = random.sample([a, b], 2)
    kind = random.randrange(10)
    return binary(a, b) if kind < 6 else loop(a, b) if kind < 7 else unary(a if "of_" in a.text else b)


def under_numba(cases):
    """The dtype and value of each case. One that Numba refuses gets `nan`, and so is left out."""
    lines = [f"def all_cases({PARAMETERS}):"]
    for number, case in enumerate(cases):
        # A name of its own, since Numba may give one name one type all through a loop.
        lines += ["    " + line.replace("r ", f"r{number} ", 1) if "for" not in line else "    " + line for line in case.lines]
    lines.append("    return " + "".join(f"r{number}, " for number in range(len(cases))))
    scope = {"np": np, "math": math}
    exec("\n".join(lines), scope)  # noqa: S102
    function = numba.njit(error_model="numpy")(scope["all_cases"])
    try:
        values = function(*ARRAYS.values())
    except numba.TypingError:
        half = len(cases) // 2
        return under_numba(cases[:half]) + under_numba(cases[half:]) if half else [(None, math.nan)]
    types = function.nopython_signatures[0].return_type
    return [(np.dtype(str(numba.types.unliteral(of))), value) for of, value in zip(types, values)]


def check(case, dtype, value):
    spelt = f"complex({value.real!r}, {value.imag!r})" if dtype.kind == "c" else repr(value)
    name = "bool_" if dtype.kind == "b" else dtype.name
    expected = f"np.{name}({spelt})"
    holds = f"r == {expected}" if case.exact else f"abs(r - {expected}) <= 1e-6 * abs(r)"
    text = "; ".join(line.strip() for line in case.lines)
    return [*case.lines, f"if r.dtype != np.{name} or not {holds}:", f'    print("{text} is not {expected}:", r.dtype)']


def main(seed, count):
    random.seed(seed)
    known = [
        Known(f"{name}[{index}]", array.dtype, array[index].item())
        for name, array in ARRAYS.items()
        for index in range(len(array))
    ]
    print(f"# Written by `generate.py {seed} {count}`, with Numba {numba.__version__}.")
    for name in ARRAYS:
        values = ", ".join(f"complex({x.real}, {x.imag})" if isinstance(x, complex) else repr(x) for x in INPUTS[name[3:]])
        print(f"{name} = np.array([{values}], np.{name[3:]})")
    kernels, found, checked = count // CASES_OF_A_KERNEL, [], 0
    for number in range(kernels):
        if number % max(kernels // ROUNDS, 1) == 0:
            known, found = known + found, []
        cases = [new_case(known) for _ in range(CASES_OF_A_KERNEL)]
        print(f"\n@cuda.jit\ndef cases_{number}({PARAMETERS}):")
        for case, (dtype, value) in zip(cases, under_numba(cases)):
            if cmath.isfinite(value):
                checked += 1
                print("\n".join("    " + line for line in check(case, dtype, value)))
                if len(case.lines) == 1 and case.exact and "of_" in case.lines[0]:
                    found.append(Known(case.lines[0].removeprefix("r = "), dtype, value))
        print(f"cases_{number}[1, 1]({PARAMETERS})")
    print(f'\nprint("checked", {checked})')


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
