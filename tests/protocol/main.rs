//! Runs `tgc lsp` as an editor does. The tests wait for messages, and never for a time.

mod barriers;
mod capabilities;
mod client;
mod diagnostics;
mod documents;
mod features;
mod imports;
mod lifecycle;
mod python;
mod runs;
mod typing;
mod workspace;

/// Only a run can find the fault on line 8, since the index comes from the data.
const GATHER: &str = "\
@kernel
def gather(a, where, out):
    t = threadIdx.x
    odd = 4 * t + 1
    if t < 3:
        odd += 2
    out[t] = odd
    syncthreads()
    out[t] += a[where[t]]

gather[2 - 1, 4](arange(4), array([0, 1, 2, 9]), zeros(4, int64))
";

const ENDLESS: &str = "\
n = 0.0
while n >= 0:
    n += 1
";
