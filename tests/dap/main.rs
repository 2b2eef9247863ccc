//! `tgc dap` as an editor sees it: the real binary, over its pipes.

mod client;
mod inspecting;
mod lifecycle;
mod moving;
mod source_types;
mod specification;

const SQUARES: &str = "\
def square(x):
    y = x * x
    return y

@kernel
def fill(out):
    t = threadIdx.x
    s = square(t + 1)
    out[t] = s
    out[t] += 100

out = zeros(300, int32)
fill[1, 4](out)
print(\"last is\", out[3])
";
