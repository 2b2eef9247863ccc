//! Property tests: every fast path gives what the general path gives.

use crate::lanes::Cpu;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tgc_assembler::arithmetic::evaluate;
use tgc_assembler::{
    Effect, Element, Intrinsic, Number, Opcode, OperandKind, Specification, Width,
};

use super::atomic::Atomic;
use super::{Arithmetic, Test};
use crate::decode::{Access, AccessKind};
use crate::lanes::transfer::{self, Elements};
use crate::lanes::{Active, FramePlace, Geometry, Interval, Mask, Output, Registers, Summary};
use crate::memory::Buffer;

const INPUTS: [FramePlace; 3] = [FramePlace(0), FramePlace(1), FramePlace(2)];
const RESULT: FramePlace = FramePlace(3);

/// What a register holds, before it is given a type.
#[derive(Clone, Debug)]
enum Content {
    Uniform(i64),
    Affine(i64, [i64; 3]),
    Lanes(Vec<i64>),
}

#[derive(Clone, Debug)]
struct Case {
    threads: [u32; 3],
    /// The lanes in this range are active, but for those whose bit of `gaps` is set.
    active: (usize, usize),
    gaps: u32,
    contents: [Content; 3],
    keeps_others: bool,
    portable: bool,
    /// What the output holds beforehand.
    before: i64,
}

fn value() -> impl Strategy<Value = i64> {
    let edges = [
        i32::MIN.into(),
        i32::MAX.into(),
        46_341,
        65_536,
        1 << 31,
        -(1 << 31) - 1,
        i64::MAX,
        i64::MIN,
    ];
    prop_oneof![4 => -9i64..70, 1 => any::<i32>().prop_map(i64::from), 1 => proptest::sample::select(edges.to_vec())]
}

fn case() -> impl Strategy<Value = Case> {
    let content = || {
        prop_oneof![
            value().prop_map(Content::Uniform),
            (value(), [-2i64..3, -9i64..20, -1i64..41])
                .prop_map(|(start, steps)| Content::Affine(start, steps)),
            (value(), -2i64..3).prop_map(|(start, step)| Content::Affine(start, [step, 0, 0])),
            proptest::collection::vec(value(), 1..6).prop_map(Content::Lanes),
        ]
    };
    let threads = proptest::sample::select(vec![
        [1, 1, 1],
        [7, 1, 1],
        [70, 1, 1],
        [1, 33, 1],
        [8, 5, 1],
        [4, 2, 5],
        [8, 4, 3],
        [300, 1, 1],
    ]);
    let active = prop_oneof![Just((0, 299)), (0usize..20, 20usize..70)];
    let gaps = prop_oneof![Just(0), any::<u32>()];
    (
        threads,
        active,
        gaps,
        [content(), content(), content()],
        any::<[bool; 2]>(),
        value(),
    )
        .prop_map(
            |(threads, active, gaps, contents, [keeps_others, portable], before)| Case {
                before,
                threads,
                active,
                gaps,
                contents,
                keeps_others,
                portable,
            },
        )
}

impl Case {
    fn mask(&self) -> Mask {
        let all = Mask::all(self.threads.iter().product::<u32>() as usize);
        let some = all.filter(|lane| {
            (self.active.0..self.active.1).contains(&lane) && self.gaps >> (lane % 32) & 1 == 0
        });
        if some.is_empty() { all } else { some }
    }

    fn registers(&self, types: [Element; 3]) -> Registers {
        let cpu = if self.portable {
            Cpu::PORTABLE
        } else {
            Cpu::detect()
        };
        let mut registers = Registers::new(Geometry::new(self.threads), cpu);
        registers.add_frame(&[0, 0, 0, self.before as u64]);
        let all = Mask::all(registers.geometry.lanes);
        let everyone = Active {
            mask: &all,
            needed: 0,
        };
        for ((content, place), element) in self.contents.iter().zip(INPUTS).zip(types) {
            let output = output(place, element.width());
            let bits = |value: i64| match element.is_float() {
                true => Number::Float64(value as f64 / 4.0).cast(element).bits(),
                false => Number::Int64(value).cast(element).bits(),
            };
            match content {
                Content::Uniform(value) => {
                    registers.set(output, Summary::uniform(bits(*value)), everyone)
                }
                Content::Affine(start, steps) => {
                    let steps = std::array::from_fn(|axis| {
                        if registers.geometry.sizes[axis] > 1 {
                            steps[axis]
                        } else {
                            0
                        }
                    });
                    let summary = Summary::affine(*start, steps, &registers.geometry)
                        .filter(|_| matches!(element, Element::Int32 | Element::Int64));
                    registers.set(
                        output,
                        summary.unwrap_or(Summary::uniform(bits(*start))),
                        everyone,
                    );
                }
                Content::Lanes(values) => registers.set_each(output, everyone, |_, lane| {
                    bits(values[lane % values.len()])
                }),
            }
        }
        registers
    }
}

fn output(place: FramePlace, width: Width) -> Output {
    Output {
        place,
        width,
        live_bit: 1,
    }
}

/// Any two `nan` count as the same, since CPUs differ in which they give.
fn lanes(registers: &Registers, element: Element, mask: &Mask) -> Vec<Option<Number>> {
    let number = |lane| {
        Some(registers.number(RESULT, element, lane)).filter(|number| !number.as_f64().is_nan())
    };
    mask.lanes().map(number).collect()
}

fn check_arithmetic(case: &Case, row: &Specification, element: Element, watch_overflow: bool) {
    let kinds = row.operands;
    let number = |number: usize| number.min(kinds.len() - 2);
    let types = std::array::from_fn(|input| match kinds[1 + number(input)].1 {
        OperandKind::InputOf(fixed) => fixed,
        _ => element,
    });
    let result = if kinds[0].1 == OperandKind::WordOutput {
        Element::Int32
    } else {
        element.read_as()
    };
    let step = Arithmetic::of_row(
        row,
        element,
        std::array::from_fn(|input| INPUTS[number(input)]),
        output(RESULT, result.width()),
    );
    let (mask, mut fast, mut general) = (case.mask(), case.registers(types), case.registers(types));
    let active = Active {
        mask: &mask,
        needed: case.keeps_others.into(),
    };
    if !step.quickly(&mut fast, active, watch_overflow) {
        return;
    }
    let what = row.spelling(element);
    let wrapped = step
        .lane_by_lane(&mut general, active)
        .unwrap_or_else(|_| panic!("{what} missed a fault"));
    assert!(
        !(watch_overflow && wrapped.is_some()),
        "{what} missed an overflow"
    );
    let compared = if case.keeps_others {
        Mask::all(fast.geometry.lanes)
    } else {
        mask
    };
    assert_eq!(
        lanes(&fast, result, &compared),
        lanes(&general, result, &compared),
        "{what}"
    );
    if result == Element::Int32 || (result == Element::Int64 && fast.summary(RESULT).is_narrow()) {
        let Interval { low, high } = fast.summary(RESULT).interval;
        assert!(
            compared.lanes().all(|lane| (low.into()..=high.into())
                .contains(&general.number(RESULT, result, lane).as_i64())),
            "the interval of {what}"
        );
    }
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn arithmetic_agrees(case in case(), watch_overflow: bool) {
        for specification in Opcode::ALL.iter().map(|opcode| opcode.specification()) {
            if specification.effect == Effect::Arithmetic {
                for &element in specification.types {
                    check_arithmetic(&case, specification, element, watch_overflow);
                }
            }
        }
    }

    #[test]
    fn wrapping_an_index_agrees(case in case(), watch_wrapping: bool) {
        let row = Intrinsic::WrapIndex.specification();
        for &element in row.types {
            check_arithmetic(&case, row, element, watch_wrapping);
        }
    }

    /// A register goes from narrow to wide and back, and from one layout to the other, while a plain list follows it.
    #[test]
    fn a_chain_of_int64_instructions_agrees(case in case(), chain in proptest::collection::vec((proptest::sample::select(&[
        Opcode::Add, Opcode::SubtractWrapping, Opcode::Multiply, Opcode::Xor, Opcode::Minimum, Opcode::Modulo, Opcode::ShiftLeft,
    ][..]), [0..3usize, 0..3, 0..3], any::<bool>()), 1..12)) {
        let mut registers = case.registers([Element::Int64; 3]);
        let all = Mask::all(registers.geometry.lanes);
        let read = |registers: &Registers| INPUTS.map(|place| Vec::from_iter(all.lanes().map(|lane| registers.number(place, Element::Int64, lane))));
        let mut expected = read(&registers);
        for (opcode, [to, a, b], everyone) in chain {
            let mask = if everyone { all.clone() } else { case.mask() };
            let active = Active { mask: &mask, needed: (!everyone).into() };
            let step = Arithmetic::new(opcode, Element::Int64, [INPUTS[a], INPUTS[b], INPUTS[b]], output(INPUTS[to], Width::Double));
            if step.quickly(&mut registers, active, false) {
                for lane in mask.lanes() {
                    expected[to][lane] = evaluate(opcode, Element::Int64, &[expected[a][lane], expected[b][lane]]).unwrap().value;
                }
            }
            prop_assert_eq!(&read(&registers), &expected);
        }
    }

    #[test]
    fn a_counter_that_is_updated_in_place_agrees(case in case(), watch_overflow: bool, element in proptest::sample::select(vec![Element::Int32, Element::Int64])) {
        let step = Arithmetic::new(Opcode::Add, element, [INPUTS[0], INPUTS[1], INPUTS[1]], output(INPUTS[0], element.width()));
        let (mask, mut fast, mut general) = (case.mask(), case.registers([element; 3]), case.registers([element; 3]));
        if step.quickly(&mut fast, Active::only(&mask), watch_overflow) {
            let wrapped = step.lane_by_lane(&mut general, Active::only(&mask));
            prop_assert!(wrapped.is_ok_and(|culprit| culprit.is_none() || !watch_overflow));
        }
        for lane in 0..fast.geometry.lanes {
            prop_assert_eq!(fast.number(INPUTS[0], element, lane), general.number(INPUTS[0], element, lane));
        }
    }

    #[test]
    fn a_fused_multiplication_and_addition_agree(case in case(), element in proptest::sample::select(vec![Element::Float32, Element::Float64])) {
        let (mask, mut fast, mut general) = (case.mask(), case.registers([element; 3]), case.registers([element; 3]));
        let (result, active) = (output(RESULT, element.width()), Active::only(&mask));
        prop_assert!(Arithmetic::fused(element, INPUTS, result).quickly(&mut fast, active, true));
        for (opcode, [a, b]) in [(Opcode::Multiply, [INPUTS[0], INPUTS[1]]), (Opcode::Add, [RESULT, INPUTS[2]])] {
            prop_assert!(Arithmetic::new(opcode, element, [a, b, b], result).lane_by_lane(&mut general, active).is_ok());
        }
        prop_assert_eq!(lanes(&fast, element, &mask), lanes(&general, element, &mask));
    }

    #[test]
    fn truncation_agrees(value in proptest::num::f32::ANY, near_the_edge in 2.1e9f32..2.2e9) {
        for value in [value, near_the_edge, -near_the_edge, i32::MIN as f32, i32::MAX as f32] {
            prop_assert_eq!(crate::lanes::truncate(value), value as i32);
        }
    }

    #[test]
    fn branch_tests_agree(case in case()) {
        for &comparison in Opcode::ALL.iter().filter(|opcode| opcode.as_branch().is_some()) {
            for &element in comparison.specification().types {
                let (mask, mut registers) = (case.mask(), case.registers([element; 3]));
                let expected = mask.filter(|lane| {
                    let inputs = INPUTS.map(|place| registers.number(place, element, lane));
                    evaluate(comparison, element, &inputs).unwrap().value.bits() != 0
                });
                let mut holding = Mask::default();
                match Test::new(comparison, element, [INPUTS[0], INPUTS[1]]).decide(&mut registers, &mask, &mut holding) {
                    Some(true) => holding = mask,
                    Some(false) => holding = Mask::default(),
                    None => {}
                }
                prop_assert_eq!(holding, expected);
            }
        }
    }
}

/// A use of memory whose index, in the first input, often leaves the array at either end.
#[derive(Clone, Debug)]
struct MemoryCase {
    case: Case,
    size: i32,
    origin: i32,
    contended: bool,
}

fn memory_case() -> impl Strategy<Value = MemoryCase> {
    let threads = proptest::sample::select(vec![
        [5, 1, 1],
        [64, 1, 1],
        [100, 1, 1],
        [8, 5, 1],
        [8, 8, 1],
        [16, 6, 1],
        [32, 3, 1],
        [64, 2, 1],
        [64, 1, 3],
        [96, 2, 2],
        [5, 7, 1],
        [8, 2, 4],
        [8, 8, 2],
        [16, 8, 1],
        [32, 4, 1],
    ]);
    let steps = prop_oneof![
        3 => (-1i64..4, -20i64..70),
        1 => (-12i64..20, Just(1)),
    ];
    let affine = (
        -70i64..70,
        steps,
        proptest::option::of(-9i64..70),
        any::<bool>(),
    );
    let nearby = proptest::option::of((-9i64..70, proptest::collection::vec(0i64..9, 1..20)));
    let index = (proptest::option::weighted(0.7, affine), nearby);
    (
        case(),
        threads,
        index,
        prop_oneof![1..300i32, 300..900i32],
        0..50i32,
        any::<[bool; 2]>(),
    )
        .prop_map(
            |(mut case, threads, (index, nearby), size, origin, [contended, everyone])| {
                case.threads = threads;
                if let Some((start, (step, row_step), plane_step, is_linear)) = index {
                    let [width, height, _] = threads.map(i64::from);
                    let row_step = if is_linear { step * width } else { row_step };
                    let plane_step = plane_step.unwrap_or(row_step * height);
                    case.contents[0] = Content::Affine(start, [step, row_step, plane_step]);
                } else if let Some((start, offsets)) = nearby {
                    case.contents[0] =
                        Content::Lanes(offsets.iter().map(|it| start + it).collect());
                }
                if everyone {
                    (case.active, case.gaps) = ((0, usize::MAX), 0);
                }
                MemoryCase {
                    case,
                    size,
                    origin,
                    contended,
                }
            },
        )
}

impl MemoryCase {
    fn position(&self, registers: &Registers, lane: usize) -> i64 {
        i64::from(self.origin) + i64::from(registers.integer(INPUTS[0], lane))
    }

    /// The registers, the active lanes that are inside the array, and the array.
    fn prepare(&self, element: Element) -> (Registers, Mask, Buffer) {
        let registers = self.case.registers([Element::Int32, element, element]);
        let inside = |lane| (0..self.size.into()).contains(&self.position(&registers, lane));
        let mask = self.case.mask().filter(inside);
        let mut buffer = Buffer::zeroed(self.size as usize * element.words() as usize).unwrap();
        for (word, number) in buffer.words().iter_mut().zip(1u32..) {
            // With a bit of the exponent clear, no float is a `nan`.
            *word = number.wrapping_mul(0x9e37_79b9) & !(1 << 23);
        }
        (registers, mask, buffer)
    }

    fn elements<'a>(&self, buffer: &'a Buffer) -> Elements<'a> {
        Elements {
            buffer,
            origin: self.origin,
            index: INPUTS[0],
        }
    }

    fn check_transfers<T: transfer::Moved>(&self) {
        let (mut registers, mask, buffer) = self.prepare(T::ELEMENT);
        let allowed = Interval {
            low: -self.origin,
            high: self.size - 1 - self.origin,
        };
        let wanted = self.case.mask();
        assert_eq!(
            registers.is_within(INPUTS[0], allowed, &wanted),
            mask == wanted
        );
        if mask.is_empty() {
            return;
        }
        let contents =
            || Vec::from_iter(buffer.cells::<T>().iter().map(|cell| cell.get().number()));
        let (before, elements) = (contents(), self.elements(&buffer));
        let result = output(RESULT, T::ELEMENT.width());
        let cpu = registers.cpu;
        transfer::load::<T>(cpu, &mut registers, &elements, &result, Active::only(&mask));
        transfer::store::<T>(
            cpu,
            &mut registers,
            &elements,
            INPUTS[1],
            &mask,
            self.contended,
        );
        let mut expected = before.clone();
        for lane in mask.lanes() {
            let position = self.position(&registers, lane) as usize;
            assert_eq!(registers.number(RESULT, T::ELEMENT, lane), before[position]);
            expected[position] = registers.number(INPUTS[1], T::ELEMENT, lane);
        }
        assert_eq!(contents(), expected);
    }

    fn check_atomic(&self, opcode: Opcode, element: Element) {
        let access = Access {
            space: tgc_assembler::Space::Global,
            element,
            base: INPUTS[0],
            index: INPUTS[0],
            kind: AccessKind::Atomic {
                row: opcode.specification(),
                output: output(RESULT, element.width()),
                expected: INPUTS[2],
                value: INPUTS[1],
            },
            forgiving: false,
        };
        let [fast, general] = [true, false].map(|is_fast| {
            let (mut registers, mask, mut buffer) = self.prepare(element);
            if mask.is_empty() {
                return None;
            }
            let elements = self.elements(&buffer);
            let atomic = Atomic::new(&access, &elements, Active::only(&mask), self.contended);
            let wrapped = match element.words() {
                _ if is_fast => atomic.update(&mut registers),
                1 => atomic.lane_by_lane::<i32>(&mut registers),
                _ => atomic.lane_by_lane::<i64>(&mut registers),
            };
            Some((
                wrapped,
                lanes(&registers, element, &mask),
                buffer.words().to_vec(),
            ))
        });
        assert_eq!(fast, general, "{opcode:?} on {element}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn loads_and_stores_agree(case in memory_case()) {
        case.check_transfers::<i32>();
        case.check_transfers::<i64>();
    }

    #[test]
    fn atomics_agree(case in memory_case(), opcode in proptest::sample::select(&[
        Opcode::AtomicAdd, Opcode::AtomicSubtract, Opcode::AtomicMinimum, Opcode::AtomicMaximum,
        Opcode::AtomicAnd, Opcode::AtomicOr, Opcode::AtomicXor,
    ][..])) {
        for &element in opcode.specification().types {
            case.check_atomic(opcode, element);
        }
    }
}
