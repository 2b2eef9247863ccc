//! Small programs for the faults that generated kernels have found.

use indoc::indoc;

use crate::product::{Way, run};

#[track_caller]
fn check(source: &str, printed: &str) {
    for way in Way::ALL {
        assert_eq!(run(source, way).as_deref(), Ok(printed), "{way:?}");
    }
}

#[test]
fn the_address_of_an_array_of_64_bit_elements_is_one_word() {
    let source = indoc! {"
        @kernel
        def work():
            own, common = local.array(3, int64), shared.array(3, float64)
            own[threadIdx.x] = 4
            common[threadIdx.x] = 0.5
            print(own[0], common[0])
        work[1, 1]()
    "};
    check(source, "4 0.5\n");
}
