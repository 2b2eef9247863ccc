# What `print` shows of the types that the machine lacks.
import numpy as np

print(np.uint64(18446744073709551615), np.float16(0.1), np.float16(1000), np.float16(6e-8))
print(1j, 0.5 + 1j, np.complex64(0.1 + 1e6j), 1e16 - 1e-5j, (2j, -1.5 + 0j))
z, big = 1000.25 - 2j, np.uint64(18446744073709551615)
print(f"{z:.1f} {z:+.2e} {z:>16} {z:,} {z:.3} {2j:g} {2j:*^8}|")
print(f"{big:,} {big:#x} {big:.3e} {big:>22} {np.float16(0.1):.5f}")

u = np.zeros(3, np.uint64)
u[1] = big
h = np.zeros((2, 2), np.float16)
h[0, 1] = 0.1
h[1, 0] = 3.14159
print(u, h)
h[1, 1] = 2048
print(h.T)

c = np.zeros((2, 3), np.complex64)
c[1, 2] = 0.5 + 1j
c[0, 1] = -10.25 - 0.125j
print(c)
print(c.T, c[1, ::-1], c.imag)
kept = f"{c[1]}"
c[1, 0] = 1e9j
print(kept, c[1])
print(np.zeros(2000, np.complex128), np.zeros((0, 2), np.complex128))
print(np.arange(16).reshape(2, 1, 2, 2, 2))

r = np.zeros(3, np.dtype([("x", np.float32), ("ok", np.bool_), ("at", np.int32, (2,)), ("z", np.complex64)]))
r[1]["x"] = 1.5
r[1]["at"][1] = 40
r[2]["z"] = 2j
print(r)
print(r[::-2], r["at"])
print(np.zeros(2, np.dtype([("x", np.float32), ("ok", np.bool_), ("at", np.int32, (2,))]))[1])
print(np.zeros((2, 2), np.dtype([("only", np.uint8)])))
