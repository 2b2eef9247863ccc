//! In these texts, each `$0` is a place to ask at.

use std::fmt::Write;
use std::sync::Arc;

use indoc::indoc;
use insta::assert_snapshot;
use tgc_compiler::{NoImports, Options};
use tgc_diagnostics::{SourceFile, Span};
use tgc_driver::{Input, Job};
use tgc_simulator::{Focus, Monitor};

use super::Assembly;
use crate::answers::{Kind, Symbol};
use crate::run::Run;

const DOT_PRODUCT: &str = include_str!("../../../examples/classic_dot_product.tgpu");
const SORT: &str = include_str!("../../../examples/classic_sort.tgpu");
const EVERY_FORM: &str = include_str!("../../../assembler/tests/fixtures/version_1.tgpu");

const SECTIONS: &str = indoc! {r#"
    .host
        HOST "zeros(int32) -> float32[:]", 4
        RESULT R0, 0
        RESULT R1, 1
        LAUNCH größe, 1, 1, 1, 4, 1, 1, R0, R1

    .kernel größe out: float32[:]   ; 🙂 half
    .shared_array tile float32 2 4
        PARAM R0, 0
        POS R2, threadIdx.x
        BEQ R2, 0x3, 🙂
        I32TO.F32 R3, R2
        CALL half, R3
        RESULT.F32 R3, 0
        STORE.F32 global, R0, R2, R3
    🙂: ADDR r3, tile

    .function half x: float32 -> float32
    half:
        PARAM.F32 R0, 0
        MUL.F32 R0, R0, 0.5
        RET R0
"#};

fn analyse(text: &str) -> Assembly {
    Assembly::analyse(Arc::new(SourceFile::new("a.tgpu", text)))
}

fn run(assembly: &Assembly) -> Option<Run> {
    assembly.run(Focus::default(), &Monitor::default())
}

fn text_of(assembly: &Assembly, span: Span) -> &str {
    assembly.findings().sources().text(span)
}

/// Each marked line, and the answer there.
fn ask(marked: &str, answer: impl Fn(&Assembly, u32) -> String) -> String {
    let assembly = analyse(&marked.replace("$0", ""));
    let marked = marked.replace("\r\n", "\n");
    let mut shown = String::new();
    for (before, (at, _)) in marked.match_indices("$0").enumerate() {
        let offset = at - before * "$0".len();
        let line = &assembly.lines[assembly.line_index(offset)].range;
        let (left, right) = assembly.text.text()[line.clone()].split_at(offset - line.start);
        let answer = answer(&assembly, offset as u32);
        writeln!(shown, "»» {}‸{right}\n{answer}\n", left.trim_start()).unwrap();
    }
    shown
}

/// Puts marks in a text, as they are in some pieces of it.
fn mark(text: &str, pieces: &[&str]) -> String {
    pieces.iter().fold(text.to_owned(), |text, piece| {
        let plain = piece.replace("$0", "");
        assert!(text.contains(&plain), "no `{plain}` in\n{text}");
        text.replacen(&plain, piece, 1)
    })
}

fn hovers(marked: &str) -> String {
    ask(marked, |assembly, offset| {
        let hover = assembly.hover(offset, run(assembly).as_ref());
        hover.map_or("nothing".into(), |hover| hover.markdown)
    })
}

fn compiled(source: &str) -> String {
    let input = Input::Source(Arc::new(SourceFile::new("a.tk", source)));
    let built = Job::new(input, &NoImports, Options::default()).build();
    tgc_assembler::print(&built.ok().unwrap().0)
}

#[test]
fn a_register_has_its_value_in_each_thread() {
    let pieces = [
        "ADD $0R1, R6$0, 8",
        "ADD R$02, R2, R0",
        "ST 16, $0R2",
        "SHST R6, R$00",
    ];
    assert_snapshot!(hovers(&mark(DOT_PRODUCT, &pieces)));
}

#[test]
fn a_listed_value_has_the_type_that_its_receiver_takes() {
    let pieces = [
        "CALL half, $0R3",
        "RET $0R0",
        "PARAM $0R0, 0",
        "1, 1, R0, $0R1",
    ];
    assert_snapshot!(hovers(&mark(SECTIONS, &pieces)));
}

#[test]
fn compiled_registers_are_named_after_their_variables() {
    let text = compiled(indoc! {"
        @kernel
        def scale(out):
            t = threadIdx.x
            half = t * 0.5
            if t > 0:
                out[t] = half * half

        scale[1, 4](zeros(4, float32))
    "});
    let assembly = analyse(&text);
    let run = run(&assembly);
    let mut shown = String::new();
    for line in assembly.section_at(text.find(".kernel").unwrap()) {
        for term in line.arguments.iter().filter(|_| line.is_instruction()) {
            let hover = assembly.hover(term.range.start as u32, run.as_ref());
            if let Some(hover) = hover.filter(|it| it.markdown.contains("It holds")) {
                assert_eq!(text_of(&assembly, hover.span), assembly.word(term));
                let lines = hover
                    .markdown
                    .lines()
                    .filter(|it| !it.is_empty() && *it != "---");
                let lines: Vec<_> = lines
                    .filter(|it| !it.starts_with(['*']) && !it.starts_with("```"))
                    .collect();
                writeln!(
                    shown,
                    "{}\n    {}",
                    assembly.statement(line),
                    lines.join("\n    ")
                )
                .unwrap();
            }
        }
    }
    assert_snapshot!(shown);
}

#[test]
fn a_fault_in_embedded_source_is_placed_at_its_instruction() {
    let assembly = analyse(&compiled(
        "@kernel\ndef k(a):\n    a[0] = threadIdx.x\nk[1, 4](zeros(1, int32))\n",
    ));
    let run = run(&assembly).unwrap();
    let race = run.findings().unwrap().diagnostics()[0].span.unwrap();
    assert_ne!(race.file, assembly.file());
    assert!(text_of(&assembly, assembly.instruction_for(race).unwrap()).starts_with("STORE"));
}

#[test]
fn loads_and_stores_say_how_they_coalesce_or_conflict() {
    assert_snapshot!(hovers(indoc! {"
        ;.threads 32
        L$0D R0, R6
        MUL R1, R6, 8
        S$0T R1, R0
        SH$0ST R1, R0
        SH$0LD R2, 0
        LO$0AD R2, global, 4, R6
    "}));
}

#[test]
fn branches_and_barriers_say_who_goes_where() {
    assert_snapshot!(hovers(indoc! {"
        ;.threads 4
              SY$0NCB
        again: ADD R0, R0, 1
              B$0LT R0, R6, again
              SW$0ITCH R6, one, `two`, one
              E$0XIT
        `two`: NOP
        one:  SY$0NCB
              JMP end
              B$0RZ one
        end:
    "}));
}

#[test]
fn words_have_documentation() {
    let pieces = [
        "M$0UL.F32",
        ".sh$0ared_array",
        "CALL ha$0lf",
        "0x3, $0🙂",
        "r3, ti$0le",
        "; 🙂 ha$0lf",
    ];
    assert_snapshot!(hovers(&mark(SECTIONS, &pieces)));
}

#[test]
fn an_intrinsic_is_an_instruction_like_any_other() {
    let hovers = hovers(";.threads 4\nPO$0PC.I16 R$00, R7\n");
    assert_snapshot!(hovers + &completions("PO$0\npopc.$0\n"));
}

#[test]
fn the_rest_of_a_broken_file_has_values() {
    let marked = indoc! {"
        ;.threads 4   ; é🙂
        ;.blocks many
        é: MUL R0, R6, 3
        é: FROB R1
           ADD $0R1, R0
           BEQ R0, 0, nowhere
           ADD R$01, R0, 1 ; 🙂
    "};
    assert!(run(&analyse(marked)).unwrap().findings().is_none());
    assert_eq!(hovers(marked), hovers(&marked.replace('\n', "\r\n")));
    assert_snapshot!(hovers(marked));
}

fn completions(marked: &str) -> String {
    ask(marked, |assembly, offset| {
        let all = assembly.completions(offset);
        let mut labels: Vec<&str> = all.iter().map(|it| it.label.as_str()).collect();
        if labels.len() > 20 {
            labels.splice(4..labels.len() - 7, ["…"]);
        }
        let replaced = all.first().map_or("", |it| text_of(assembly, it.replaces));
        format!("[{replaced}] {}", labels.join(" "))
            .trim_end()
            .to_owned()
    })
}

#[test]
fn completion_offers_what_the_place_takes() {
    let bare =
        ";.$0\n;.thr$0\n; note.$0\nto$0p: $0\nAD$0.F32\nsqrt.$0\nADD R9, $0\nJMP t$0\nNOP $0\n";
    let sections = indoc! {r#"
        .ker$0
        .kernel work a: $0
        .local_array scratch $0
        here: SET.F64 D$05, D2
        SPILL $0
        LOAD R0, $0
        POS R0, threadIdx.$0
        ADDR R0, $0
        PRINT "a, $0b", $0
        CALL $0
        .function helper
        there: BEQ R3, 0, $0
        .host
        LAUNCH $0
    "#};
    assert_snapshot!(completions(bare) + &completions(sections));
}

#[test]
fn every_snippet_assembles() {
    for start in ["", ".kernel first\n"] {
        let all = analyse(start).completions(start.len() as u32);
        let snippets: Vec<String> = all.into_iter().filter_map(|it| it.snippet).collect();
        assert!(!snippets.is_empty());
        for mut text in snippets {
            while let Some((_, rest)) = text.split_once("${") {
                let (number, default) = rest.split_once('}').unwrap().0.split_once(':').unwrap();
                let filled = text.replace(&format!("${{{number}:{default}}}"), default);
                text = filled.replace(&format!("${number}"), default);
            }
            let text = format!("{start}{}", text.replace("$0", "").replace(r"\\", r"\"));
            assert!(analyse(&text).program().is_some(), "{text}");
        }
    }
}

#[test]
fn signature_help_marks_the_operand() {
    let marked = indoc! {r#"
        ;.data 0 1 2 $0
        .function f x: int32 $0-> int32
        AD$0D.F32 $0R0$0,$0 R1, R2 $0; more $0
        PRINT "a, b$0", R0, R1, $0
        CALL f, $0
        NOP $0
    "#};
    assert_snapshot!(ask(marked, |assembly, offset| {
        let Some(mut signature) = assembly.signature(offset) else {
            return "nothing".into();
        };
        if let Some(range) = signature.active.map(|it| signature.parameters[it].clone()) {
            signature.label.insert(range.end, '›');
            signature.label.insert(range.start, '‹');
        }
        format!("{}\n{}", signature.label, signature.documentation.unwrap())
    }));
}

#[test]
fn navigation_keeps_namespaces_and_sections_apart() {
    let pieces = [
        "CALL $0half",
        "half$0:",
        "LAUNCH grö$0ße",
        "0x3, 🙂$0",
        "ADDR $0r3, $0tile",
        "gl$0obal",
    ];
    let marked = mark(SECTIONS, &pieces).replace('\n', "\r\n") + "oops (";
    assert_snapshot!(ask(&marked, |assembly, offset| {
        let show = |span| {
            let start = assembly.findings().sources().start(span);
            format!(
                "{}@{}:{}",
                text_of(assembly, span),
                start.line,
                start.column
            )
        };
        let references = assembly.references(offset).into_iter();
        let references: Vec<_> = references.map(|it| show(it.span)).collect();
        format!(
            "defined: {:?}; all: {references:?}",
            assembly.definition(offset).map(show)
        )
    }));
}

#[test]
fn a_rename_keeps_the_program_or_is_refused() {
    let assembly = analyse(SECTIONS);
    let rename = |old: &str, new: &str| {
        let offset = (SECTIONS.find(old).unwrap() + old.len()) as u32;
        let mut text = SECTIONS.to_owned();
        for edit in assembly.rename(offset, new)?.iter().rev() {
            text.replace_range(edit.span.range(), &edit.text);
        }
        assert_eq!(
            analyse(&text).program().unwrap().code,
            assembly.program().unwrap().code
        );
        Ok::<_, String>(text.matches(new).count())
    };
    assert_eq!(rename("0x3, 🙂", "fertig"), Ok(2));
    assert_eq!(rename("CALL half", "halbieren"), Ok(2));
    assert_eq!(rename("größe", "tile"), Ok(4));
    assert_eq!(rename("tile", "Kachel"), Ok(2));
    let labels = ["half", "0x3", "R1", "7", "a b", "a:", ""].map(|new| ("0x3, 🙂", new));
    let others = [("größe", "half"), ("größe", "host"), ("POS R2", "x")];
    let refusals = labels
        .iter()
        .chain(&others)
        .map(|(old, new)| rename(old, new).unwrap_err());
    assert_snapshot!(refusals.collect::<Vec<_>>().join("\n"));
}

#[test]
fn symbols_nest_in_their_sections() {
    fn show(assembly: &Assembly, symbols: &[Symbol], margin: &str, shown: &mut String) {
        for Symbol {
            name,
            kind,
            detail,
            span,
            name_span,
            children,
        } in symbols
        {
            assert!(span.contains(*name_span) && children.iter().all(|it| span.contains(it.span)));
            let [start, end] = [span.start, span.end].map(|it| assembly.text.location(it).line);
            writeln!(
                shown,
                "{margin}{kind:?} {name} {detail:?}, lines {start} to {end}"
            )
            .unwrap();
            show(assembly, children, "    ", shown);
        }
    }
    let mut shown = String::new();
    for assembly in [SORT, EVERY_FORM].map(analyse) {
        show(&assembly, &assembly.symbols(), "", &mut shown);
    }
    assert_snapshot!(shown);
}

#[test]
fn tokens_mark_divergent_registers_and_hints_count_threads() {
    let mut shown = String::new();
    for assembly in [SORT, SECTIONS].map(analyse) {
        let run = run(&assembly).unwrap();
        let (tokens, hints) = (assembly.tokens(Some(&run)), assembly.thread_hints(&run));
        for line in assembly
            .lines
            .iter()
            .filter(|it| it.terms().next().is_some())
        {
            let is_here =
                |offset: u32| (line.range.start..=line.range.end).contains(&(offset as usize));
            for token in tokens.iter().filter(|it| is_here(it.span.start)) {
                let word = text_of(&assembly, token.span);
                match token.kind {
                    Kind::Register if token.is_divergent => write!(shown, " ~{word}~"),
                    Kind::Register | Kind::Mnemonic | Kind::Directive => write!(shown, " {word}"),
                    kind => write!(shown, " {word}({kind:?})"),
                }
                .unwrap();
            }
            for hint in hints.iter().filter(|it| is_here(it.offset)) {
                write!(shown, "   ‹{}›", hint.label).unwrap();
            }
            shown.push('\n');
        }
    }
    assert_snapshot!(shown);
}

/// Every answer must come, with spans that can be cut from the text.
fn ask_everything(text: &str) {
    let assembly = analyse(text);
    let (run, text) = (run(&assembly), assembly.text.text());
    let mut spans: Vec<Span> = assembly
        .tokens(run.as_ref())
        .iter()
        .map(|it| it.span)
        .collect();
    assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start));
    for symbol in assembly.symbols() {
        assert!(symbol.span.contains(symbol.name_span) && !symbol.name.is_empty());
        spans.push(symbol.span);
    }
    for hint in run.iter().flat_map(|run| assembly.thread_hints(run)) {
        assert!(text.is_char_boundary(hint.offset as usize));
    }
    for offset in (0..=text.len()).filter(|&it| text.is_char_boundary(it)) {
        let offset = offset as u32;
        spans.extend(assembly.hover(offset, run.as_ref()).map(|it| it.span));
        spans.extend(assembly.definition(offset));
        spans.extend(assembly.renameable(offset));
        spans.extend(assembly.references(offset).iter().map(|it| it.span));
        spans.extend(
            assembly
                .rename(offset, "new")
                .iter()
                .flatten()
                .map(|it| it.span),
        );
        if let Some(first) = assembly.completions(offset).first() {
            assert!(
                (first.replaces.start..=first.replaces.end).contains(&offset),
                "{text}"
            );
            spans.push(first.replaces);
        }
        if let Some(signature) = assembly.signature(offset) {
            assert!(
                signature
                    .parameters
                    .into_iter()
                    .all(|it| signature.label.get(it).is_some())
            );
        }
    }
    for span in spans {
        assert!(
            span.file == assembly.file() && text.get(span.range()).is_some(),
            "{text}"
        );
    }
}

#[test]
fn every_answer_comes_at_every_offset_of_mangled_files() {
    let junk = [
        "", "", "🙂", "é", "\"", ":", ";", ";.", ".", ",", "\r\n", "\n", " ", "@1:", "R", "9", "`",
        "\u{a0}",
    ];
    let mut state = 1_u64;
    let mut random = |below: usize| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 33) as usize % below
    };
    ask_everything("");
    for original in [DOT_PRODUCT, SORT, EVERY_FORM, SECTIONS] {
        for changes in [1, 3, 10, 100] {
            let mut characters: Vec<char> = original.chars().collect();
            for _ in 0..changes {
                let start = random(characters.len());
                let end = characters.len().min(start + random(4));
                characters.splice(start..end, junk[random(junk.len())].chars());
            }
            ask_everything(&String::from_iter(characters));
        }
    }
}
