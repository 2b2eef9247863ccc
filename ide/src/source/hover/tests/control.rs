use indoc::indoc;
use insta::assert_snapshot;
use tgc_simulator::Focus;

use super::{hovers, run};

#[test]
fn choices() {
    assert_snapshot!(hovers(indoc! {"
        @kernel
        def sort_out(a):
            t = threadIdx.x
            $0if t < 3:
                a[t] = 1
            $0elif t % 2 == 0:
                $0return
            $0else:
                a[t] = 2
            $0if a.size > 100:
                a[t] = $0t
            $0match t % 3:
                $0case 0:
                    a[t] = 3
                case 1 | 2:
                    a[t] = 4

        @kernel
        def wide(a):
            for step in range(1, 6):
                $0if threadIdx.x % (1 << step) == 0:
                    a[threadIdx.x] += 1

        a = zeros(64, int32)
        sort_out[1, 8](a)
        wide[1, 64](a)
        $0if a[0] > 0:
            print(a)
    "}));
}

#[test]
fn loops() {
    assert_snapshot!(hovers(indoc! {"
        @kernel
        def count(a):
            t = threadIdx.x
            $0for k in range(t):
                $0if k == 4:
                    $0break
                a[t] += 1
            half = 4
            $0while $0half > 0:
                $0if t < half:
                    $0for k in range(3):
                        a[t] += k
                half //= 2

        $0for launch in range(2):
            count[1, 8](zeros(8, int32))
    "}));
}

#[test]
fn barriers() {
    assert_snapshot!(hovers(indoc! {"
        @kernel
        def wait(a):
            t = threadIdx.x
            for k in range(3):
                cuda.$0syncthreads()
            a[t] = $0syncthreads_count(t < 3)
            if t < 6:
                $0syncthreads()

        wait[1, 8](zeros(8, int32))
    "}));
}

#[test]
fn hints_stand_where_the_count_changes() {
    let text = indoc! {"
        def clamp(x):
            if x > 5:
                return 5
            return x

        @kernel
        def add_up(a):
            t = threadIdx.x
            a[t] = clamp(t)
            half = 8
            while half > 0:
                syncthreads()
                if t < half:
                    a[t] += a[t + half]
                half //= 2
            if t > 99:
                a[t] = 0
            if t > 0:
                return
            for k in range(2):
                a[0] += k
            print(a[0])

        for launch in range(2):
            add_up[1, 16](zeros(16, int32))
    "};
    let (source, run) = run(text, Focus::default());
    let mut shown = text.to_owned();
    for hint in source.thread_hints(&run).iter().rev() {
        shown.insert_str(hint.offset as usize, &format!("  «{}»", hint.label));
    }
    assert_snapshot!(shown);
}
