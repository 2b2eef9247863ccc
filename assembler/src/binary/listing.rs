//! How do a program's bits line up with its text?

use super::encode::instruction_words;
use crate::text::{Line, lines, section_header};
use crate::{Program, print_instruction};

/// Enough for most instructions. A longer one goes on in further rows.
const WORDS_PER_ROW: usize = 5;
const BITS_WIDTH: usize = 9 * WORDS_PER_ROW - 1;

/// Each instruction of a valid program with its address and its words, in hexadecimal.
pub fn print_listing(program: &Program) -> String {
    let words = instruction_words(program);
    let mut listing = String::new();
    let mut row = |address: &str, bits: &str, text: &str| {
        listing += format!("{address:>7}  {bits:BITS_WIDTH$}  {text}").trim_end();
        listing.push('\n');
    };
    row("address", "bits", "text");
    for line in lines(program) {
        match line {
            Line::Section(function) => row("", "", &format!(".{}", section_header(function))),
            Line::Label(label) => row("", "", &format!("{}:", label.name)),
            Line::Instruction(address) => {
                let mut rows = words[address as usize]
                    .chunks(WORDS_PER_ROW)
                    .map(hexadecimal);
                let text = format!("    {}", print_instruction(program, address));
                row(
                    &address.to_string(),
                    &rows.next().unwrap_or_default(),
                    &text,
                );
                rows.for_each(|bits| row("", &bits, ""));
            }
        }
    }
    listing
}

fn hexadecimal(words: &[u32]) -> String {
    let words: Vec<String> = words.iter().map(|word| format!("{word:08X}")).collect();
    words.join(" ")
}
