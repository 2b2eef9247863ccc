//! Scripted sessions of `tgc debug`.

use std::fs::File;

use assert_cmd::assert::OutputAssertExt;
use insta::assert_snapshot;

use crate::folder::{DOUBLE, Folder};

const SUM: &str = "\
# Each block adds up four values.
def twice(x):
    y = x * 2
    return y

@kernel
def add_up(values, total):
    partial = shared.array(4, float32)
    t = threadIdx.x
    partial[t] = twice(values[grid(1)])
    for round in range(2):
        half = 2 >> round
        syncthreads()
        if t < half:
            partial[t] += partial[t + half]
    if t == 0:
        atomic.add(total, 0, partial[0])

values = arange(8, dtype=float32)
total = zeros(1, float32)
add_up[2, 4](values, total)
print(total)
";

const FAULTY: &str = "\
@kernel
def scatter(a, at):
    t = threadIdx.x
    a[at[t]] = t
    a[at[t] + 4] = t

scatter[1, 2](zeros(4, int32), array([1, 1]))
";

const TILED: &str = "\
TILE, SCALE, BLOCK = 4, 0.1, (4, 2)

def shadow():
    TILE = 7
    return TILE

@kernel
def fill(out):
    tile = shared.array(8, float32)
    own = local.array(2, int32)
    t = threadIdx.y * TILE + threadIdx.x
    own[t % 2] = 5
    if t < 2:
        tile[t] = t * SCALE
    total = 0
    for k in range(3):
        total += t + k
    out[blockIdx.x, t] = total + own[t % 2]

out = empty((3, 8), int32)
fill[2, BLOCK](out)
copy = out.copy()
copy[2] = shadow()
print(copy[0, 0])
";

const BARE: &str = "\
;.threads 4
;.data 0 3 1 4 1
;.array doubled 4 4
    LD R0, R7
    BEQ R0, 1, done
    MUL R0, R0, 2
done:
    ADD R1, R7, 4
    ST R1, R0
";

/// Standard output and then standard error, for commands that are separated by `;`.
#[track_caller]
fn session(arguments: &str, commands: &str, status: i32) -> String {
    let folder = Folder::with(&[
        ("sum.tk", SUM),
        ("faulty.tk", FAULTY),
        ("double.tk", DOUBLE),
        ("tiled.tk", TILED),
        (
            "turned.tk",
            "a = empty((2, 3), int32)\na[1] = 1\nb = a.T\nprint(b[0, 1])\n",
        ),
        ("bare.tgpu", BARE),
    ]);
    if arguments == "sum.tgpu" {
        folder.output("build -O0 sum.tk");
    }
    let lines: Vec<&str> = commands.split(';').map(str::trim).collect();
    folder.write("script", lines.join("\n"));
    let mut command = folder.command(&format!("debug {arguments}"));
    let script = File::open(folder.path("script")).unwrap();
    let done = command.stdin(script).assert().code(status);
    let output = done.get_output();
    String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap()
}

const TOUR: &str = "b 15 if threadIdx.x == 1 and blockIdx.x == 1; run; bt; info locals; i arrays;
    p partial[t + half] * 2; across t + half; mask; info threads; who partial[3]; thread 3;
    p t; up; p values[2:5]; down; x/4 partial; list; disas; i reg; i b; c; c; rc; quit; p t";

#[test]
fn a_stop_shows_values_threads_and_code() {
    assert_snapshot!(session("sum.tk", TOUR, 0));
}

#[test]
fn compiled_assembly_debugs_like_its_source() {
    assert_eq!(session("sum.tgpu", TOUR, 0), session("sum.tk", TOUR, 0));
}

#[test]
fn steps_go_into_over_and_out_in_both_directions() {
    let commands = "n; ; s; n 2; s; bt; finish; reverse-finish; si; rsi; n; rs; rn; rn; barrier; ;
        rb; finish; tbreak twice; rc; reverse-finish; rc";
    assert_snapshot!(session("sum.tk", commands, 0));
}

#[test]
fn steps_back_retrace_the_steps_forward() {
    let lines = |commands: String| -> Vec<String> {
        let text = session("sum.tk", &commands, 0);
        let places = text.lines().filter(|line| line.starts_with("=>"));
        places.map(str::to_owned).collect()
    };
    let forward = lines("s;".repeat(80) + "q");
    let mut backward = lines(format!("goto end;{}q", "rs;".repeat(forward.len())));
    backward[1..].reverse();
    assert!(forward.len() > 30);
    assert_eq!(backward[1..], forward);
}

#[test]
fn watchpoints_stop_at_writes() {
    let commands = "n 2; who total[0]; watch total[0]; c; c; rc; delete; b 11 if round == 1; run;
        d; rb; watch partial[0] if partial[0] > 5; c; c; rc; info watch";
    assert_snapshot!(session("sum.tk", commands, 0));
}

#[test]
fn findings_stop_the_run_in_both_directions() {
    let commands = "info findings; c; across at[t]; c; c; who a[1]; rc; rc";
    assert_snapshot!(session("faulty.tk", commands, 0));
    let allowed = session("faulty.tk --allow data-race", "c", 0);
    assert!(!allowed.contains("data-race") && allowed.contains("out-of-bounds"));
}

#[test]
fn a_bare_program_has_registers_and_memory() {
    let commands = "b 6 if R0 == 4; c; mask; across R0; i r; b done; c; si; x/8x 0; c; p doubled;
        who global[6]";
    assert_snapshot!(session("bare.tgpu", commands, 0));
}

#[test]
fn a_direct_launch_leaves_its_arrays() {
    let text = session("double.tk --threads 3 --arg a=[1,2,3]", "c; p a", 0);
    assert!(text.ends_with("a = [2, 4, 6]\n"), "{text}");
}

#[test]
fn mistakes_name_their_line_and_the_script_goes_on() {
    let commands = "help; brake 3; re; b 99; b add; b 9 if t ==; d 7; p t; b 14 if u > 0; c; p hlf;
        watch t + 1; watch partial; p partial[4]; thread 4; frame 2; n x; mask 1; x 99999; info; p 1";
    assert_snapshot!(session("sum.tk", commands, 2));
}

#[test]
fn a_thread_is_selected_by_its_coordinates() {
    let commands = "b 15; c; thread 2,1; p t; thread (3, 1) of block 0; thread 5; thread 4,0;
        thread 1,1,1,1; thread (0, 0) of block 1; b 1,5";
    assert_snapshot!(session("tiled.tk", commands, 2));
}

#[test]
fn a_finding_selects_the_thread_at_fault() {
    for fault in [
        "a[i + 3] = 1",
        "a[i] = 1 // (i - 5)",
        "assert i != 5",
        "a[i] = 2147483643 + i",
        "a[i] = b[i]",
        "a[min(i, 4)] = i",
    ] {
        let program = format!(
            "@kernel\ndef k(a, b):\n    i = threadIdx.x\n    {fault}\n\
             b = empty(8, int32)\nb[:5] = 0\nk[1, 6](zeros(8, int32), b)\n"
        );
        let folder = Folder::with(&[("k.tk", &program), ("script", "c\n")]);
        let script = File::open(folder.path("script")).unwrap();
        let done = folder.command("debug k.tk").stdin(script).output().unwrap();
        let text = String::from_utf8(done.stdout).unwrap();
        assert!(text.contains("[thread 5] k at k.tk:4"), "{text}");
    }
}

#[test]
fn unwritten_elements_have_no_value_in_either_direction() {
    let commands = "b 15; c; info arrays; thread 1; p own; p tile[2] + 1; x/3 tile; who out[0, 0];
        c; p out[0]; p out[1, 0]; d; b 13; rc; p tile[:2]; d; b 23; b 24; c; p copy[2, :2]; c;
        p copy[2, :2]; rc; p copy[2, :2]";
    assert_snapshot!(session("tiled.tk", commands, 2));
}

#[test]
fn expressions_name_constants_and_use_the_machines_arithmetic() {
    let commands =
        "p TILE * BLOCK[1]; p 1.0 // SCALE; b 15 if t == TILE + 1 and not isnan(tile[0]);
        c; p tile[1] == SCALE; p TILES; d; b 4; c; p TILE; n; p TILE";
    assert_snapshot!(session("tiled.tk", commands, 2));
}

#[test]
fn a_condition_with_a_wrong_name_stops_in_the_thread_that_needs_it() {
    let text = session("tiled.tk", "b 15 if t == 6 and missing > 0; c", 0);
    let stop = "failed: there is no `missing` here\n[thread (2, 1) of block 0]";
    assert!(text.contains(stop), "{text}");
}

#[test]
fn variables_are_watched_and_displayed() {
    let commands = "b 15; c; d; thread 3; watch total; display total * 2; display k; c; c; c; rc;
        undisplay 2; condition 2 total > 10; c; undisplay; display; c";
    assert_snapshot!(session("tiled.tk", commands, 0));
}

#[test]
fn a_watched_loop_variable_stops_once_in_each_round() {
    let text = session("tiled.tk", "b 15; c; d; watch k; c; c; c; c", 0);
    let written = text.split("wrote k = ").skip(1).map(|rest| &rest[..1]);
    assert_eq!(written.collect::<String>(), "012");
}

#[test]
fn a_transposed_array_keeps_its_unwritten_elements() {
    let text = session("turned.tk", "b 4; c; p b", 0);
    assert!(
        text.ends_with("b = [[unwritten, 1], [unwritten, 1], [unwritten, 1]]\n"),
        "{text}"
    );
}
