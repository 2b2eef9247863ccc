//! One thread's value, and how it is written.

use itertools::Itertools;
use tgc_assembler::{Dtype, Scalar};
use tgc_diagnostics::naming;
use tgc_simulator::Visit;

use crate::run::RecordedBlock;

/// A float that needs more characters than this is rounded in a table.
const LONGEST_FLOAT: usize = 6;
const SIGNIFICANT_DIGITS: i32 = 4;

/// Stands for an element that nothing has written.
pub(super) const UNWRITTEN: &str = "?";

/// A scalar, or a tuple of them. A field that nothing has written has none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Cell(pub Vec<Scalar>);

/// One value across a block, at one moment.
pub(crate) struct Track {
    /// One line with no backtick, so that it is safe as code in Markdown.
    pub name: String,
    /// `None` for a thread that was not there.
    pub cells: Vec<Option<Cell>>,
}

impl Track {
    /// Each of `items` is a type and the position of an operand.
    pub fn read(
        name: &str,
        block: &RecordedBlock<'_>,
        visit: &Visit,
        items: &[(Dtype, usize)],
    ) -> Option<Self> {
        let mut cells = vec![None; block.threads()];
        for &(dtype, operand) in items {
            let imaginary = visit.bits(operand + 1).filter(|_| dtype.is_complex());
            for (at, (&thread, real)) in visit.threads.iter().zip(visit.bits(operand)?).enumerate()
            {
                let cell = cells
                    .get_mut(usize::from(thread))?
                    .get_or_insert(Cell(Vec::new()));
                let imaginary = imaginary.as_ref().map_or(0, |each| each[at]);
                cell.0
                    .push(Scalar::from_registers(dtype, [real, imaginary]));
            }
        }
        Some(Self {
            name: name.to_owned(),
            cells,
        })
    }

    pub fn present(&self) -> impl Iterator<Item = (u16, &Cell)> {
        (0..)
            .zip(&self.cells)
            .filter_map(|(thread, cell)| Some((thread, cell.as_ref()?)))
    }

    pub fn threads(&self) -> Vec<u16> {
        self.present().map(|(thread, _)| thread).collect()
    }

    /// The value, if all the threads that were there agree.
    pub fn uniform(&self) -> Option<&Cell> {
        self.present().map(|(_, cell)| cell).all_equal_value().ok()
    }
}

impl Cell {
    pub fn scalar(number: impl Into<Scalar>) -> Self {
        Self(vec![number.into()])
    }

    pub fn is_true(&self) -> bool {
        self.0.iter().any(|number| number.real().bits() != 0)
    }

    /// As `print` writes it.
    pub fn exact(&self) -> String {
        tuple(self.0.iter().map(Scalar::to_string).collect())
    }

    /// For a table: floats are rounded, a `bool` is a letter, and a tuple has no spaces.
    pub fn short(&self) -> String {
        match self.0[..] {
            [] => UNWRITTEN.to_owned(),
            _ => self.0.iter().copied().map(short).join(","),
        }
    }
}

fn short(number: Scalar) -> String {
    if number.dtype.is_complex() {
        let [real, imaginary] = number.parts().map(short);
        let [real, imaginary] = [&real, &imaginary].map(|it| it.strip_suffix(".0").unwrap_or(it));
        let plus = if imaginary.starts_with('-') { "" } else { "+" };
        return format!("{real}{plus}{imaginary}j");
    }
    match number.to_string() {
        text if number.dtype.is_float() && text.len() > LONGEST_FLOAT => rounded(number.as_f64()),
        text if number.dtype == Dtype::Bool => text[..1].to_owned(),
        text => text,
    }
}

/// One item stands alone.
pub(super) fn tuple(items: Vec<String>) -> String {
    match &items[..] {
        [] => UNWRITTEN.to_owned(),
        [only] => only.clone(),
        _ => naming::shape(&items),
    }
}

fn rounded(float: f64) -> String {
    match float.abs().log10().floor() as i32 {
        exponent @ -2..=5 => {
            let decimals = (SIGNIFICANT_DIGITS - 1 - exponent).clamp(1, SIGNIFICANT_DIGITS);
            format!("{float:.*}", decimals as usize)
        }
        _ => format!("{float:.2e}"),
    }
}
