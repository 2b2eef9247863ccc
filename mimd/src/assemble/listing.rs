//! What is in an image? Decodes its words, as the interpreter does, and lays them out for reading.

use tgc_diagnostics::count;

use crate::image::{Image, Kind, Piece, Service};
use crate::instructions::Op;

/// What each word runs, with the operands that the interpreter will see.
pub(super) fn decode(image: &Image) -> Vec<Vec<(Op, Option<i32>)>> {
    let mut prefix = 0;
    let decode_word = |&word: &i32| {
        let ops = &image.opcodes[image.opcode(word)];
        let mut field = (word >> image.opcode_bits) + prefix;
        prefix = if ops[..] == [Op::Prefix] {
            field << image.field_bits()
        } else {
            0
        };
        let mut left = ops.iter().filter(|op| op.has_operand()).count() as u32;
        let width = image.field_bits() / left.max(1);
        let mut next_operand = || {
            left -= 1;
            if left == 0 {
                return field;
            }
            let biased = field & ((1 << width) - 1);
            field >>= width;
            biased - (1 << (width - 1))
        };
        ops.iter()
            .map(|&op| (op, op.has_operand().then(&mut next_operand)))
            .collect()
    };
    image.words.iter().map(decode_word).collect()
}

/// The programs, opcodes, services, data and code of an image.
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
    for (address, parts) in decode(image).into_iter().enumerate() {
        while let Some((name, _)) =
            labels.next_if(|label| image.addresses[label.1] as usize <= address)
        {
            lines.push(format!("{name}:"));
        }
        let parts = parts.into_iter().map(|(op, operand)| match operand {
            Some(operand) => format!("{} {operand}", op.mnemonic()),
            None => op.mnemonic().to_owned(),
        });
        let text = parts.collect::<Vec<_>>().join(" + ");
        let word = image.words[address] as u32 & (u32::MAX >> (32 - image.word_bits));
        let source = image.lines[address];
        let file = &image.linked.files[source.file];
        lines.push(format!(
            "{address:6}  {word:0digits$X}  {text:24} ; {file}:{}",
            source.line
        ));
    }
}

fn describe(service: &Service) -> String {
    let format = |pieces: &[Piece]| -> String {
        let written = pieces.iter().map(|piece| match piece {
            Piece::Text(text) => text.replace('{', "{{").replace('}', "}}"),
            Piece::Value(kind, style) if style.is_empty() => format!("{{{}}}", letter(kind)),
            Piece::Value(kind, style) => format!("{{{}:{style}}}", letter(kind)),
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
            let parameters: String = parameters.iter().map(letter).collect();
            format!("native {function}({parameters}) -> {}", letter(result))
        }
    }
}

fn letter(kind: &Kind) -> char {
    match kind {
        Kind::Int => 'i',
        Kind::Float => 'f',
        Kind::Bool => 'b',
    }
}
