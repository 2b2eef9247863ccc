//! What is in an image? Decodes its words, as the interpreter does, and lays them out for reading.

use tgc_diagnostics::count;

use crate::image::{Image, Piece, Service};
use crate::instructions::Op;

/// What each word runs, with the operand that the interpreter will see.
pub(super) fn decode(image: &Image) -> impl Iterator<Item = (&[Op], i32)> {
    let mut prefix = 0;
    image.words.iter().map(move |&word| {
        let ops = &image.opcodes[image.opcode(word)][..];
        let operand = (word >> image.opcode_bits) + prefix;
        prefix = if ops == [Op::Prefix] {
            operand << image.field_bits()
        } else {
            0
        };
        (ops, operand)
    })
}

/// The programs, services, data and code of an image.
pub fn listing(image: &Image) -> String {
    let linked = &image.linked;
    let mut lines = vec![format!(
        "{} of {} bits; {} in the low {}",
        count(image.words.len(), "word"),
        image.word_bits,
        count(image.opcodes.len(), "opcode"),
        count(image.opcode_bits as usize, "bit"),
    )];
    lines.push(match linked.headroom {
        Some(words) => format!("stack: checked once a call, for {words} words beyond the frame"),
        None => "stack: checked at each push and pop".to_owned(),
    });
    for program in &linked.programs {
        let (pes, entry) = (&program.pes, image.addresses[program.entry]);
        lines.push(format!(
            "program {}: {} from PE {}, starting at {entry}",
            program.name,
            count(pes.len(), "PE"),
            pes.start
        ));
    }
    for (number, service) in linked.services.iter().enumerate() {
        lines.push(format!("service {number}: {}", describe(service)));
    }
    for (name, words) in [("data", &linked.data), ("pool", &image.pool)] {
        let rows = words
            .chunks(8)
            .enumerate()
            .filter(|(_, row)| row.iter().any(|&word| word != 0));
        lines.extend(rows.map(|(row, words)| format!("{name} {}: {words:?}", row * 8)));
    }
    lines.push(String::new());
    list_code(image, &mut lines);
    lines.join("\n") + "\n"
}

fn list_code(image: &Image, lines: &mut Vec<String>) {
    let mut labels = image.linked.labels.iter().peekable();
    let digits = image.word_bits as usize / 4;
    for (address, (ops, operand)) in decode(image).enumerate() {
        while let Some((name, _)) =
            labels.next_if(|label| image.addresses[label.1] as usize <= address)
        {
            lines.push(format!("{name}:"));
        }
        let text = match ops {
            [op] => spell(*op, operand),
            _ => spell_fused(image, address),
        };
        let word = image.words[address] as u32 & (u32::MAX >> (32 - image.word_bits));
        let source = image.lines[address];
        let file = &image.linked.files[source.file];
        lines.push(format!(
            "{address:6}  {word:0digits$X}  {text:24} ; {file}:{}",
            source.line
        ));
    }
}

fn spell(op: Op, operand: i32) -> String {
    match op.has_operand() {
        true => format!("{} {operand}", op.mnemonic()),
        false => op.mnemonic().to_owned(),
    }
}

/// A fused word does not hold all its operands, so they come from the code that it stands for.
fn spell_fused(image: &Image, address: usize) -> String {
    let end = image
        .addresses
        .partition_point(|&start| start as usize <= address);
    let start = image
        .addresses
        .partition_point(|&start| start < image.addresses[end - 1]);
    let parts = image.linked.code[start..end].iter();
    let parts: Vec<_> = parts
        .map(|&part| spell(part.op, image.operand(part)))
        .collect();
    parts.join(" + ")
}

fn describe(service: &Service) -> String {
    let format = |pieces: &[Piece]| -> String {
        let written = pieces.iter().map(|piece| match piece {
            Piece::Text(text) => text.replace('{', "{{").replace('}', "}}"),
            Piece::Value(kind, style) if style.is_empty() => format!("{{{}}}", kind.letter()),
            Piece::Value(kind, style) => format!("{{{}:{style}}}", kind.letter()),
        });
        written.collect()
    };
    match service {
        Service::Exit => "exit".to_owned(),
        Service::Print(pieces) => format!("print {:?}", format(pieces)),
        Service::Fail(pieces) => format!("fail {:?}", format(pieces)),
        Service::Native {
            function,
            parameters,
            result,
        } => {
            let parameters: String = parameters.iter().map(|kind| kind.letter()).collect();
            format!("native {function}({parameters}) -> {}", result.letter())
        }
    }
}
