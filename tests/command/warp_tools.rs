//! Warp operations in the debugger and the profiler.

use std::fs::File;

use assert_cmd::assert::OutputAssertExt;

use crate::folder::Folder;

const TWO_ARMS: &str = "\
@kernel
def k(a):
    t = threadIdx.x
    if t < 8:
        x = shfl_xor_sync(-1, t, 16)
    else:
        x = shfl_xor_sync(-1, 100 + t, 16)
    syncwarp()
    a[t] = x + ballot_sync(-1, t == 0)

k[1, 32](zeros(32, int32))
";

#[test]
fn the_debugger_says_where_lanes_wait_and_goes_both_ways() {
    let commands = "barrier\nbarrier\nmask\ninfo threads\nthread 0\nbarrier\nacross x\nreverse-barrier\nmask\nreverse-barrier\nmask\n";
    let folder = Folder::with(&[("k.tk", TWO_ARMS), ("commands", commands)]);
    let mut session = folder.command("debug k.tk");
    session.stdin(File::open(folder.path("commands")).unwrap());
    let done = session.assert().success();
    insta::assert_snapshot!(String::from_utf8_lossy(&done.get_output().stdout));
}

#[test]
fn the_profiler_counts_each_kind() {
    let folder = Folder::with(&[("k.tk", TWO_ARMS)]);
    let launch = &folder.json("profile k.tk", 0)["launches"][0];
    assert_eq!(
        ["shuffles", "votes", "warp_barriers"].map(|it| &launch[it]),
        [2, 1, 1]
    );
    let report = folder.output("profile k.tk");
    assert!(
        report.contains("warp operations    2 shuffles, 1 vote, 1 warp barrier\n"),
        "{report}"
    );
}
