//! `lossy-store`: did a value change on its way into an integer array?
//!
//! The compiler has chosen the conversions for which that would be a surprise, in
//! `lower/specialise/lossy_stores.rs`. Here their inputs are tested.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use tgc_assembler::{Element, Number};
use tgc_diagnostics::{Code, Diagnostic};

use crate::engine::{Arithmetic, Block, Launch};
use crate::findings::Findings;
use crate::lanes::{FramePlace, Interval};

/// Pixels may lose their fractions, unless those are all that they have.
#[derive(Clone, Default)]
pub(super) struct Fractions(BTreeMap<u32, Pixels>);

#[derive(Clone)]
enum Pixels {
    /// Every value so far has been between -1 and 1.
    Dark(Box<Diagnostic>),
    Bright,
}

impl Fractions {
    pub fn join(&mut self, other: Self) {
        for (address, pixels) in other.0 {
            if matches!(pixels, Pixels::Bright) || !self.0.contains_key(&address) {
                self.0.insert(address, pixels);
            }
        }
    }

    pub fn has_news_since(&self, earlier: &Self) -> bool {
        let mut dark = self
            .0
            .iter()
            .filter(|(_, it)| matches!(it, Pixels::Dark(_)));
        dark.any(|(address, _)| !earlier.0.contains_key(address))
    }

    pub fn finish(self) -> impl Iterator<Item = Diagnostic> {
        self.0.into_values().filter_map(|pixels| match pixels {
            Pixels::Dark(note) => Some(*note),
            Pixels::Bright => None,
        })
    }
}

#[derive(Clone, Copy)]
enum Loss {
    Range,
    Fraction,
    AllButZero,
}

impl Block {
    #[inline(never)]
    pub(super) fn watch_conversion(
        &mut self,
        step: &Arithmetic,
        store: u32,
        launch: &Launch,
        findings: &mut Findings,
    ) {
        let (address, input, from) = (self.address(), step.inputs[0], step.input_types()[0]);
        let range = range_of(step.element);
        let (low, high) = (*range.start() as f64, *range.end() as f64);
        let has_fraction = |value: f64| value.fract().abs() > 0.0;
        let is_pixel = step.element.bytes() <= 2;
        let outside = match from.is_float() {
            true => self.first_float((input, from), |it| (it <= low - 1.0) | (it >= high + 1.0)),
            false => self.first_wrapping((input, from), step.element),
        };
        let loss = match outside {
            Some(lane) => Some((Loss::Range, lane)),
            None if is_pixel || !from.is_float() => None,
            None => (self.first_float((input, from), has_fraction)).map(|it| (Loss::Fraction, it)),
        };
        let pixels = &mut findings.notes.fractions.0;
        if let Some(loss) = loss {
            pixels.remove(&address);
            findings.report(address, self.lossy_store(step, store, loss, launch));
            findings.notes.retire(address);
        } else if is_pixel
            && from.is_float()
            && !matches!(pixels.get(&address), Some(Pixels::Bright))
        {
            if (self.first_float((input, from), |it| it.abs() > 1.0)).is_some() {
                pixels.insert(address, Pixels::Bright);
            } else if !pixels.contains_key(&address)
                && let Some(lane) = self.first_float((input, from), has_fraction)
            {
                let note = self.lossy_store(step, store, (Loss::AllButZero, lane), launch);
                pixels.insert(address, Pixels::Dark(Box::new(note)));
            }
        }
    }

    #[inline(always)]
    fn first_float(
        &mut self,
        (place, element): (FramePlace, Element),
        holds: impl Fn(f64) -> bool,
    ) -> Option<usize> {
        match element {
            Element::Float32 => self.threads_where(place, |it: f32| holds(it.into())),
            _ => self.threads_where(place, holds),
        }
        .first()
    }

    fn first_wrapping(
        &mut self,
        (place, from): (FramePlace, Element),
        to: Element,
    ) -> Option<usize> {
        let (low, high) = range_of(to).into_inner();
        if from == Element::Int64 && !self.registers.summary(place).is_narrow() {
            // A `uint32` is the usual type for arithmetic that is meant to wrap, so there only a
            // negative number of everyday size is suspect.
            let wraps = |value: i64| match to {
                Element::Uint32 => (i64::from(i32::MIN)..0).contains(&value),
                _ => (value < low) | (value > high),
            };
            return self.threads_where(place, wraps).first();
        }
        let (allowed, mask) = (Interval::clamped(low, high), &self.schedule.running.mask);
        if self.registers.is_within(place, allowed, mask) {
            return None;
        }
        let wraps = |value: i32| !(low..=high).contains(&i64::from(value));
        self.threads_where(place, wraps).first()
    }

    #[cold]
    fn lossy_store(
        &self,
        step: &Arithmetic,
        store: u32,
        (loss, lane): (Loss, usize),
        launch: &Launch,
    ) -> Diagnostic {
        let (program, to) = (launch.prepared.program, step.element);
        let value: Number = (self.registers).number(step.inputs[0], step.input_types()[0], lane);
        let target = program
            .span(store)
            .map_or("", |it| program.sources.text(it));
        let (thread, stored) = (self.name_thread(lane, launch), value.cast(to));
        let message = format!("{thread} stores {value} in `{target}`, which keeps it as {stored}");
        let (low, high) = range_of(to).into_inner();
        let (caption, help) = match loss {
            Loss::Range if to.bytes() <= 2 => (
                format!("an element of type `{to}` holds {low} to {high}"),
                format!(
                    "clamp it, as in `min(max(x, {low}), {high})`, or use a wider array; \
                     to wrap round on purpose, write `{to}(x)`"
                ),
            ),
            Loss::Range => (
                format!("an element of type `{to}` holds {low} to {high}"),
                format!(
                    "give the array a type that holds it; to cut it on purpose, write `{to}(x)`"
                ),
            ),
            Loss::Fraction => (
                format!("this array is `{to}`, like the input, so the fraction is lost"),
                "give the array a float type, as in `zeros(a.shape, float32)`; \
                 to drop the fraction on purpose, write `//` or `int(x)`"
                    .to_owned(),
            ),
            Loss::AllButZero => (
                format!("this array is `{to}`, and no value stored here is above 1"),
                format!(
                    "give the array a float type, or scale the values up; \
                     to drop the fraction on purpose, write `{to}(x)`"
                ),
            ),
        };
        self.diagnostic(Code::LossyStore, message, launch)
            .in_thread(lane)
            .caption(caption)
            .help(help)
    }
}

fn range_of(element: Element) -> RangeInclusive<i64> {
    let unused_bits = 64 - 8 * element.bytes();
    match element {
        Element::Uint8 | Element::Uint16 | Element::Uint32 => 0..=(u64::MAX >> unused_bits) as i64,
        _ => i64::MIN >> unused_bits..=i64::MAX >> unused_bits,
    }
}
