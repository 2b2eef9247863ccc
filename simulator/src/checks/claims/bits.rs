//! Sets of an array's elements, with a bit for each, and the set that one access uses.

use std::ops::Range;

use crate::lanes::transfer::for_each_run;
use crate::lanes::{Form, Mask, Registers, WARP};
use crate::observer::Touch;

/// The elements that one `u64` stands for are a group.
pub(super) const GROUP: usize = u64::BITS as usize;

/// Gives `visit` the number of a group and some bits of it, until it has had the element of each
/// thread in `mask`. Unless the index is uniform, an element comes as often as it is used.
#[inline(always)]
pub(super) fn for_each_group(
    (touch, mask): (&Touch, &Mask),
    registers: &mut Registers,
    mut visit: impl FnMut(usize, u64),
) {
    let index = *registers.summary(touch.index);
    let element = |index: i32| touch.origin.wrapping_add(index) as u32 as usize;
    let geometry = &registers.geometry;
    match (index.form, index.steps) {
        (Form::Uniform, _) => in_run(element(index.start()), 1, &mut visit),
        (Form::Affine, [1, ..]) if mask.is_dense() => for_each_run(
            &index,
            geometry,
            mask,
            #[inline(always)]
            |lanes, first, _| in_run(element(first), lanes.len(), &mut visit),
        ),
        (Form::Affine, [1, ..]) => for_each_run(
            &index,
            geometry,
            mask,
            #[inline(always)]
            |lanes, first, _| {
                let start = lanes.start as i32;
                let element = |lane: usize| element(first.wrapping_add(lane as i32 - start));
                in_run_with_gaps(lanes, mask, element, &mut visit)
            },
        ),
        // A tile whose columns are the array's rows.
        (Form::Affine, [step, 1, plane_step]) if mask.count() == geometry.lanes => {
            let [width, height, depth] = geometry.sizes;
            for (plane, column) in (0..depth).flat_map(|z| (0..width).map(move |x| (z, x))) {
                let offset = plane
                    .wrapping_mul(plane_step)
                    .wrapping_add(column.wrapping_mul(step));
                in_run(
                    element(index.start().wrapping_add(offset)),
                    height as usize,
                    &mut visit,
                );
            }
        }
        _ => {
            registers.spread::<i32>(touch.index);
            let indices = registers.source::<i32>(touch.index);
            mask.for_each(
                #[inline(always)]
                |warp, lane| {
                    let element = element(indices.warp(warp)[lane]);
                    visit(element / GROUP, 1 << (element % GROUP))
                },
            );
        }
    }
}

#[inline(always)]
fn in_run(first: usize, length: usize, visit: &mut impl FnMut(usize, u64)) {
    let last = first + length - 1;
    let mut bits = u64::MAX << (first % GROUP);
    for group in first / GROUP..last / GROUP {
        visit(group, std::mem::replace(&mut bits, u64::MAX));
    }
    visit(last / GROUP, bits & u64::MAX >> (GROUP - 1 - last % GROUP));
}

/// The mask's own bits are those of the elements, a warp at a time.
#[inline(always)]
fn in_run_with_gaps(
    mut lanes: Range<usize>,
    mask: &Mask,
    element: impl Fn(usize) -> usize,
    visit: &mut impl FnMut(usize, u64),
) {
    while !lanes.is_empty() {
        let length = lanes.len().min(WARP - lanes.start % WARP);
        let bits =
            mask.warp(lanes.start / WARP) >> (lanes.start % WARP) & u32::MAX >> (WARP - length);
        if bits != 0 {
            let first = element(lanes.start + bits.trailing_zeros() as usize);
            let both = u128::from(bits >> bits.trailing_zeros()) << (first % GROUP);
            visit(first / GROUP, both as u64);
            if both >> GROUP != 0 {
                visit(first / GROUP + 1, (both >> GROUP) as u64);
            }
        }
        lanes.start += length;
    }
}

/// The elements of a group whose flags are set.
#[inline(always)]
pub(super) fn pack(flags: &[bool], group: usize) -> u64 {
    let flags = &flags[group * GROUP..flags.len().min((group + 1) * GROUP)];
    if flags.iter().fold(true, |all, &flag| all & flag) {
        return u64::MAX;
    }
    (flags.iter().rev()).fold(0, |bits, &flag| bits << 1 | u64::from(flag))
}

/// The stretches of consecutive elements in a set.
pub(super) fn runs(groups: &[u64]) -> impl Iterator<Item = Range<usize>> {
    // The first element from `start` on that is in the set, or that is not.
    let find = |start: usize, flip: u64| {
        let first = groups
            .get(start / GROUP)
            .map(|bits| (bits ^ flip) & u64::MAX << (start % GROUP));
        let later = groups
            .iter()
            .skip(start / GROUP + 1)
            .map(|bits| bits ^ flip);
        let mut all = (start / GROUP..).zip(first.into_iter().chain(later));
        let (group, bits) = all.find(|&(_, bits)| bits != 0)?;
        Some(group * GROUP + bits.trailing_zeros() as usize)
    };
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = find(end, 0)?;
        end = find(start, u64::MAX).unwrap_or(groups.len() * GROUP);
        Some(start..end)
    })
}
