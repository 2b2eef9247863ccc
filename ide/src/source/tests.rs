use indoc::indoc;

use super::Source;
use crate::fixture::Fixture;

const PROGRAM: &str = indoc! {r#"
    from lib import twice
    N = 8
    @kernel
    def k(a, n):
        """Fills *all* of <a>."""
        größe = threadIdx.x
        j = 0
        if größe < n:
            j = twice(n)
        a[größe] = j
    data = zeros(N, int32)
    print("😀", data.size); k[1, N](data, 4)
    #- lib
    def twice(x):
        return 2 * x
"#};

const STATEMENTS: &str = indoc! {"
    class C(Enum):
        A = 1
    T = arange(4)
    @kernel
    def k(a):
        for i, x in enumerate(T):
            f = lambda y, z=C.A: y + x if y is not None else z.value
            a[i] = f(i) in (1, 2j)
        else:
            raise ValueError(i)
    k.forall(1)(zeros(4))
"};

/// The program with one piece replaced. A `$0` in the new piece is the cursor.
fn edited(piece: &str, new: &str) -> (Source, u32) {
    assert!(PROGRAM.contains(piece));
    let fixture = Fixture::new(&PROGRAM.replacen(piece, new, 1));
    (fixture.source(), fixture.cursor)
}

fn at(marked: &str) -> (Source, u32) {
    edited(&marked.replace("$0", ""), marked)
}

fn hover((source, cursor): (Source, u32)) -> String {
    source.describe(cursor).unwrap().markdown
}

fn labels((source, cursor): (Source, u32)) -> Vec<String> {
    source
        .completions(cursor)
        .into_iter()
        .map(|it| it.label)
        .collect()
}

#[test]
fn hovers() {
    let places = [
        "] = $0j",
        "$0a[größe]",
        "threadIdx.$0x",
        "$0if",
        "$0zeros",
        "$0k[1",
        "$0N,",
        "$0twice(n",
    ];
    insta::assert_snapshot!(
        places
            .map(|it| format!("=== {it}\n{}\n", hover(at(it))))
            .concat()
    );
}

#[test]
fn a_broken_line_leaves_types_and_uniformity_on_the_rest() {
    for broken in [
        "a[größe] = $0j\n    a[j +",
        "a[größe] = $0j\n    a[0] = unknown",
    ] {
        assert_eq!(hover(edited("a[größe] = j", broken)), hover(at("] = $0j")));
    }
}

#[test]
fn completion_fits_its_place() {
    let in_kernel = |line: &str| labels(edited("a[größe] = j", line));
    let has = |labels: &[String], names: [&str; 3]| names.map(|it| labels.contains(&it.to_owned()));
    assert_eq!(in_kernel("a[threadIdx.$0"), ["x", "y", "z"]);
    assert_eq!(
        has(&in_kernel("a[0] = a.$0"), ["size", "reshape", "astype"]),
        [true, true, false]
    );
    assert_eq!(
        has(&in_kernel("a[0] = gr$0 +"), ["größe", "grid", "zeros"]),
        [true, true, false]
    );
    assert_eq!(
        has(&in_kernel("$0"), ["j", "while", "for stride"]),
        [true; 3]
    );
    assert_eq!(
        has(&in_kernel("print(f'{gr$0}')"), ["größe", "N", "while"]),
        [true, true, false]
    );
    for nothing in ["j.$0", "pass # gr$0", "print('gr$0')"] {
        assert!(in_kernel(nothing).is_empty(), "{nothing}");
    }
}

#[test]
fn signature_help_marks_the_parameter() {
    let marked = |line: &str| {
        let (source, cursor) = edited("data, 4)", &format!("data, 4)\n{line}"));
        let help = source.signature(cursor)?;
        Some(help.label[help.parameters[help.active?].clone()].to_owned())
    };
    assert_eq!(marked("zeros((2, 3), $0").unwrap(), "dtype=float64");
    assert_eq!(marked("k[1, $0").unwrap(), "threads");
    assert_eq!(marked("k[1, 2](data, $0").unwrap(), "n");
    assert_eq!(marked("data.astype($0").unwrap(), "dtype");
    assert_eq!(marked("print(1, end=$0)").unwrap(), "end='\\n'");
    assert_eq!(marked("print(1)$0"), None);
}

#[test]
fn navigation_crosses_imports() {
    let (source, cursor) = at("$0twice(n");
    let sources = &source.outline.sources;
    let definition = source.definition(cursor).unwrap();
    assert_eq!(
        (sources[definition.file].name(), sources.text(definition)),
        ("lib.tk", "twice")
    );
    let references = source.references(cursor).into_iter();
    let lines: Vec<_> = references
        .map(|it| (sources.start(it.span).line, it.is_definition))
        .collect();
    assert_eq!(lines, [(1, false), (9, false), (1, true)]);
}

#[test]
fn rename_refuses_what_would_change_the_meaning() {
    let (source, cursor) = at("$0größe");
    assert_eq!(source.rename(cursor, "t").unwrap().len(), 3);
    for refused in ["", "1a", "a b", "if", "class", "j", "twice", "threadIdx"] {
        assert!(source.rename(cursor, refused).is_err(), "{refused}");
    }
    let (source, cursor) = at("$0zeros");
    assert_eq!(
        source.renameable(cursor).unwrap_err(),
        "`zeros` is built in"
    );
}

#[test]
fn a_lambda_has_a_scope_but_no_name() {
    let inside = "j = (lambda step: st$0ep + größe)(n)";
    let (source, cursor) = edited("j = twice(n)", inside);
    assert_eq!(source.rename(cursor, "stride").unwrap().len(), 2);
    assert!(hover(edited("j = twice(n)", inside)).contains("int32"));
    let has_step = |line| labels(edited("j = twice(n)", line)).contains(&"step".to_owned());
    assert!(has_step(inside) && !has_step("j = (lambda step: step)(n$0)"));
    let symbols = source.symbols();
    let mut names = symbols.iter().flat_map(|it| &it.children);
    assert!(names.all(|it| it.name != "lambda"));
}

#[test]
fn symbols_tokens_and_hints_with_either_line_ending() {
    let listing = |source: Source| {
        let text = source.file.text();
        let symbols: Vec<_> = source
            .symbols()
            .into_iter()
            .map(|it| (it.name, it.kind, it.children.len()))
            .collect();
        let divergent = source.tokens().into_iter().filter(|it| it.is_divergent);
        let divergent: Vec<_> = divergent.map(|it| &text[it.span.range()]).collect();
        let mut hinted = text.to_owned();
        for hint in source.type_hints().iter().rev() {
            hinted.insert_str(hint.offset as usize, &hint.label);
        }
        format!("{symbols:?}\ndivergent: {divergent:?}\n{hinted}")
    };
    let with_crlf = PROGRAM.replace('\n', "\r\n").replace("#- lib\r", "#- lib");
    let expected = listing(Fixture::new(PROGRAM).source());
    assert_eq!(listing(Fixture::new(&with_crlf).source()), expected);
    insta::assert_snapshot!(expected);
}

#[test]
fn every_offset_of_a_mangled_program_gets_answers_inside_it() {
    for example in [
        PROGRAM,
        STATEMENTS,
        include_str!("../../../examples/vector_add.tk"),
    ] {
        let characters: Vec<char> = example.chars().collect();
        for (round, junk) in ["", "(", "😀.", "\"", "\n  ]", "f'{"]
            .into_iter()
            .enumerate()
        {
            let (before, after) = characters.split_at(characters.len() * (round + 2) / 9);
            let text = String::from_iter(before) + junk + &String::from_iter(&after[3..]);
            let source = Fixture::new(&text).source();
            let mut spans: Vec<_> = source.tokens().iter().map(|it| it.span).collect();
            spans.extend(source.symbols().iter().map(|it| it.span));
            source.type_hints();
            for offset in 0..source.file.text().len() as u32 + 2 {
                spans.extend(source.describe(offset).map(|it| it.span));
                spans.extend(source.completions(offset).first().map(|it| it.replaces));
                spans.extend(source.definition(offset));
                spans.extend(source.references(offset).iter().map(|it| it.span));
                spans.extend(
                    source
                        .rename(offset, "fresh")
                        .iter()
                        .flatten()
                        .map(|it| it.span),
                );
                source.signature(offset);
            }
            for span in spans {
                assert!(
                    source.outline.sources[span.file]
                        .text()
                        .get(span.range())
                        .is_some()
                );
            }
        }
    }
}
