use std::fmt::Write as _;

use indoc::indoc;
use insta::assert_snapshot;

use super::*;
use crate::fixture::Fixture;

/// The findings by their lines, and where the values at the cursor come from.
fn check(text: &str) -> String {
    let fixture = Fixture::named("main.py", text);
    let script = Script::analyse(fixture.file.clone(), &fixture, || None);
    let run = script
        .run(&fixture, Focus::default(), &Monitor::default())
        .unwrap();
    let mut shown = String::new();
    for found in run.findings().unwrap().diagnostics() {
        let line = fixture.file.location(found.span.unwrap().start).line;
        _ = writeln!(shown, "{line}: {:?} {}", found.severity, found.code.name());
    }
    let hover = script
        .hover(fixture.cursor, Some(&run))
        .map(|it| it.markdown)
        .unwrap_or_default();
    shown
        + &hover
            .lines()
            .filter(|it| it.starts_with('*') && !it.starts_with("**"))
            .join("\n")
}

const KERNEL: &str = indoc! {"
    import numpy as np
    from numba import cuda
    @cuda.jit
    def count(a):
        $0t = cuda.threadIdx.x
        a[0] += t
"};

#[test]
fn only_an_import_makes_a_script() {
    let scripts = [
        "from numba import (\n    float32,\n    cuda as gpu)",
        "import os, numba.cuda",
        "def f():\n    from numba.cuda import jit",
        "import numba as nb\n@nb.cuda.jit\ndef k(): pass",
        "import tgc",
        "import json; from numba import cuda",
    ];
    assert!(scripts.into_iter().all(is_script));
    let others = [
        "from numba import njit\nimport torch\ntorch.cuda.init()",
        "'''\nfrom numba import cuda\n'''\n# import tgc",
        "import tgcrypto",
        "from . import tgc",
    ];
    assert!(!others.into_iter().any(is_script));
}

#[test]
fn the_launch_is_found_among_any_python() {
    let hosts = [
        "import time, sys\nt = time.time()\ncount[1, 4](np.zeros(1))\nprint(f'{time.time() - t!r:>{9}}')",
        "import sys\ndef main():\n    if not cuda.is_available():\n        return 1\n    a = np.zeros(1)\n    with open('log') as log:\n        count[1, 4](a)\n        log.write(a)\n    return 0\nif __name__ == '__main__':\n    sys.exit(main())",
        "class Timer:\n    async def wait(self): await [x async for x in y]\ntry:\n    import cupy\nexcept ImportError:\n    cupy = None\ncount[1, 4](np.zeros(1))",
        "def run(a: 'Array', *, é=None) -> dict[str, int]:\n    pass\ndef go(a: Array, n: int = 4) -> list[int]:\n    count[1, n](a)\ngo(np.zeros(1))",
        "sizes = {n: n for n in (1, 2)}\nfor n in range(2, 4):\n    count[1, n](np.zeros(1))\n    sizes[n] = report(n)\nplt.show(",
        "import time; t = time.time(); a = np.zeros(1); log(t); count[1, 4](a); log(a)",
        "def main():\n    log(1); log(2);\n    count[1, 4](np.zeros(1))\ndef other():\n    log(1); log(2)\nmain()",
    ];
    for host in hosts {
        let shown = check(&format!("{KERNEL}{host}"));
        assert!(
            shown.starts_with("6: Error data-race\n*From block 0") && shown.contains(FROM_HOST),
            "{host}\n{shown}"
        );
    }
}

#[test]
fn a_launch_that_needs_python_is_not_made() {
    let hosts = [
        "n = 4\nn = int(input())\ncount[1, n](np.zeros(1))",
        "n = 4\ndef configure():\n    global n\n    n = 1\nconfigure()\ncount[1, n](np.zeros(1))",
        "import sys\nn = 4\nif sys.argv:\n    n = 1\ncount[1, n](np.zeros(1))",
        "count[1, 4](np.load('a'))",
        "n = 4\nif quick(): log(); n = 1\ncount[1, n](np.zeros(1))",
        "n = 4\nfrom settings import *\ncount[1, n](np.zeros(1))",
        "n = 4\nwith sizes() as (m, n):\n    count[1, n](np.zeros(1))",
        "n = 4\nmatch sizes():\n    case [n]: pass\ncount[1, n](np.zeros(1))",
        "a = [1, 2]\na.append(more())\ncount[1, 4](np.array(a))",
        "a = np.zeros(1)\na.resize(4)\ncount[1, 4](a)",
        "for n in range(1, 5):\n    count[1, n](np.zeros(1))\n    if done():\n        break",
    ];
    for host in hosts {
        let shown = check(&format!("{KERNEL}{host}"));
        assert!(
            !shown.contains("Error") && shown.contains("sample launch"),
            "{host}\n{shown}"
        );
    }
}

#[test]
fn kernels_in_classes_and_factories_get_samples_and_guesses() {
    assert_snapshot!(check(indoc! {"
        import functools
        from numba import cuda, float32
        from settings import SCALE

        class Solver(Base):
            limit = 3

            @staticmethod
            @cuda.jit(cache=SCALE > 1)
            def step(a: DeviceArray):
                a[cuda.threadIdx.x] = limit

        @functools.cache
        def make(size, *options):
            half = 2
            log('making', size)
            @cuda.jit
            def scale(a):
                tile = cuda.shared.array(size, float32)
                $0t = cuda.threadIdx.x
                tile[t] = a[t] * SCALE
                a[t] = tile[t // half]
                a[t] += tile[100]
            return scale
    "}), @r"
    11: Error unknown-name
    22: Warning data-race
    *From a sample launch with 1 block of 8 threads: `scale(a=arange(8, int32))`. The run stopped at an error. Statements with errors were left out.*
    *This assumes `size = 8` and `SCALE = 8`, since the host code that sets it needs Python. Run the script for the real values.*
    ");
}

#[test]
fn a_kernel_inside_try_gets_answers() {
    let kernel =
        "    @cuda.jit\n    def count(a):\n        $0t = cuda.threadIdx.x\n        a[0] += t\n";
    for start in ["\n", "    from numba import cuda\n", "    # ünsure\n"] {
        let text = format!(
            "from numba import cuda\ntry:\n{start}{kernel}except ImportError:\n    count = None\n"
        );
        let shown = check(&text);
        assert!(
            shown.contains("Warning data-race") && shown.contains("sample launch"),
            "{text}\n{shown}"
        );
    }
}

#[test]
fn a_guarded_import_still_brings_numbas_rules() {
    let kernel = "@cuda.jit\ndef wrap(a):\n    $0t = cuda.threadIdx.x\n    a[t - 4] = 1\nwrap[1, 4](np.zeros(4))";
    let guards = [
        (
            "try:\n    from numba import cuda\nexcept ImportError:\n    cuda = None",
            "cuda",
        ),
        (
            "try:\n    from numba import cuda as gpu\nfinally:\n    pass",
            "gpu",
        ),
        ("if has_gpu():\n    import numba as nb", "nb.cuda"),
    ];
    for (guard, name) in guards {
        let kernel = kernel.replace("cuda", name);
        let shown = check(&format!("import numpy as np\n{guard}\n{kernel}"));
        assert!(
            shown.contains("Note negative-index") && !shown.contains("Error"),
            "{guard}\n{shown}"
        );
    }
}

#[test]
fn only_a_built_in_module_lacks_an_attribute_beside_a_guess() {
    let shown = check(indoc! {"
        import config
        from numba import cuda
        class Grid:
            SIDE = 4
        @cuda.jit
        def fill(a):
            $0t = cuda.grid(1)
            a[t] = config.physics.GRAVITY
            a[t] += Grid.SIDE
        @cuda.jit
        def scale(a):
            a[cuda.gird(1)] = config.SCALE
    "});
    let found = shown.lines().filter(|it| !it.starts_with('*'));
    assert_eq!(found.collect_vec(), ["12: Error unknown-name"]);
}

#[test]
fn two_factories_may_have_functions_of_one_name() {
    let factory = indoc! {"
        def make():
            @cuda.jit(device=True)
            def step(x):
                return x + 1
            @cuda.jit
            def apply(a):
                a[cuda.grid(1)] = step(1)
            return apply
    "};
    let other = factory.replace("make", "build");
    let shown = check(&format!("$0from numba import cuda\n{factory}{other}"));
    assert_eq!(shown, "");
}

#[test]
fn a_call_that_may_write_makes_data_doubtful() {
    let kernel = "import numpy as np\nfrom numba import cuda\n@cuda.jit\ndef scatter(to, a):\n    $0t = cuda.threadIdx.x\n    a[to[t]] = t\n";
    for host in [
        "to = np.zeros(4, np.int32)\nnp.add(np.load('a'), 1, to)",
        "places = [0, 0, 0, 0]\nfill(places)\nto = np.array(places)",
    ] {
        let shown = check(&format!("{kernel}{host}\nscatter[1, 4](to, np.zeros(4))"));
        assert!(!shown.contains("data-race"), "{host}\n{shown}");
    }
}

#[test]
fn a_global_that_only_numba_can_freeze_is_no_error() {
    assert_snapshot!(check(indoc! {"
        import numpy as np
        from numba import cuda
        a = np.zeros(4)
        N = a.size
        @cuda.jit
        def fill(a):
            $0t = cuda.grid(1)
            if t < N:
                a[t] = 1
        fill[1, 8](a)
    "}), @r"
    *From a sample launch with 1 block of 8 threads: `fill(a=arange(8, int32))`.*
    *This assumes `N = 8`, since the host code that sets it needs Python. Run the script for the real values.*
    ");
}

#[test]
fn doubtful_data_gives_no_finding_and_hover_says_so() {
    assert_snapshot!(check(indoc! {"
        import numpy as np
        from numba import cuda
        @cuda.jit
        def scatter(to, a):
            $0t = cuda.threadIdx.x
            a[to[t]] = t
        to = np.zeros(4, np.int32)
        with open('places') as file:
            file.readinto(to)
        scatter[1, 4](to, np.zeros(4))
    "}), @r"
    *From block 0 of `scatter`, launched with 1 block of 4 threads. The launch is that of this file's host code.*
    *Host code that needs Python may change these values. Run the script for the real ones.*
    ");
}

#[test]
fn every_state_of_a_script_that_is_typed_has_answers_only_in_its_kernel() {
    let text = KERNEL.replace("$0", "")
        + "class É:\n    x = {1: 'é'}\nwith a as b:\n    count[1, 2](np.zeros(1))\n";
    let kernel = text.find("def").unwrap()..=text.find("\nclass").unwrap() + 1;
    for (end, _) in text.char_indices() {
        let fixture = Fixture::named("main.py", &text[..end]);
        let script = Script::analyse(fixture.file.clone(), &fixture, || None);
        let run = script.run(&fixture, Focus::default(), &Monitor::default());
        let findings = run
            .as_ref()
            .and_then(Run::findings)
            .unwrap_or(script.findings());
        let found = findings.diagnostics().iter().filter_map(|it| it.span);
        let hovers = (0..=end as u32).filter_map(|it| script.hover(it, run.as_ref()));
        for span in found.chain(hovers.map(|it| it.span)) {
            assert!(
                kernel.contains(&(span.start as usize)),
                "{span:?} in {}",
                &text[..end]
            );
        }
    }
}
