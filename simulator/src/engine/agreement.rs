//! Property tests: every fast path gives what the general path gives.

use crate::lanes::Cpu;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tgc_assembler::arithmetic::evaluate;
use tgc_assembler::{Effect, Element, Number, Opcode, OperandKind, Width};

use super::{Arithmetic, Test};
use crate::lanes::transfer::{self, Elements};
use crate::lanes::{Active, Geometry, Interval, Mask, Output, Place, Registers, Summary};
use crate::memory::Buffer;

const INPUTS: [Place; 3] = [Place(0), Place(1), Place(2)];
const RESULT: Place = Place(3);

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
}

fn value() -> impl Strategy<Value = i64> {
    let edges = [
        i32::MIN.into(),
        i32::MAX.into(),
        46_341,
        65_536,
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
    ]);
    let active = prop_oneof![Just((0, 99)), (0usize..20, 20usize..70)];
    let gaps = prop_oneof![Just(0), any::<u32>()];
    (
        threads,
        active,
        gaps,
        [content(), content(), content()],
        any::<[bool; 2]>(),
    )
        .prop_map(
            |(threads, active, gaps, contents, [keeps_others, portable])| Case {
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
        registers.add_frame(&[0, 0, 0, 77]);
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
                        .filter(|_| element == Element::Int32);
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

fn output(place: Place, width: Width) -> Output {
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

fn check_arithmetic(case: &Case, opcode: Opcode, element: Element, watch_overflow: bool) {
    let kinds = opcode.specification().operands;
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
    let step = Arithmetic::new(
        opcode,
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
    let what = format!("{opcode:?} on {element}");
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
    if result == Element::Int32 {
        let Interval { low, high } = fast.summary(RESULT).interval;
        assert!(
            compared
                .lanes()
                .all(|lane| (low..=high).contains(&fast.integer(RESULT, lane))),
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
                    check_arithmetic(&case, specification.opcode, element, watch_overflow);
                }
            }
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

    #[test]
    fn loads_and_stores_agree(case in case(), origin in 0..50i32) {
        const SIZE: i32 = 200;
        let mut registers = case.registers([Element::Int32; 3]);
        let position = |registers: &Registers, lane| i64::from(origin) + i64::from(registers.integer(INPUTS[0], lane));
        let mask = case.mask().filter(|lane| (0..SIZE.into()).contains(&position(&registers, lane)));
        let allowed = Interval { low: -origin, high: SIZE - 1 - origin };
        prop_assert_eq!(registers.is_within(INPUTS[0], allowed, &case.mask()), mask == case.mask());
        if mask.is_empty() {
            return Ok(());
        }
        let mut buffer = Buffer::zeroed(SIZE as usize).unwrap();
        let mut expected: Vec<u32> = (1000..).take(SIZE as usize).collect();
        buffer.words().copy_from_slice(&expected);
        let elements = Elements::<i32> { cells: buffer.cells(), origin, index: INPUTS[0] };
        transfer::load(&mut registers, elements, output(RESULT, Width::Word), Active::only(&mask));
        transfer::store(&mut registers, elements, INPUTS[1], &mask);
        for lane in mask.lanes() {
            prop_assert_eq!(i64::from(registers.integer(RESULT, lane)), 1000 + position(&registers, lane));
            expected[position(&registers, lane) as usize] = registers.integer(INPUTS[1], lane) as u32;
        }
        prop_assert_eq!(&*buffer.words(), &expected[..]);
    }
}
