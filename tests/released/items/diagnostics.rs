//! The public items of `tgc_diagnostics`.

use std::ops::Range;
use std::sync::Arc;

use tgc_diagnostics::*;

use super::any;

#[rustfmt::skip]
fn items() {
    let _ = BadIndex { array: any::<&str>(), indices: any::<&[i64]>(), axis: any::<usize>(), shape: any::<Option<&[i32]>>() };
    implements!(BadIndex: Copy, Debug, Send, Sync);
    let _: String = BadIndex::message(any::<&BadIndex>(), any::<&str>());
    let _: String = BadIndex::caption(any::<&BadIndex>());
    let _: String = BadIndex::help(any::<&BadIndex>());

    variants!(Code {
        Syntax, Unsupported, UnknownName, TypeMismatch, NotConstant, BadLaunch, Limit,
        DivergentBarrier, DataRace, OutOfBounds, UninitializedRead, DivisionByZero,
        AssertionFailed, Timeout, BarrierAfterReturn, IntegerOverflow, NarrowedType,
        RedundantBarrier, Unused
    });
    implements!(Code: Copy, Debug, Display, Hash, Ord, Send, Sync);
    let _: &[Code] = Code::ALL;
    let _: &str = Code::name(any::<Code>());
    let _: Severity = Code::severity(any::<Code>());
    let _: &str = Code::summary(any::<Code>());
    let _: &str = Code::page(any::<Code>());
    let _: Option<Code> = Code::from_name(any::<&str>());
    let _: Option<&str> = Code::why_never_allowed(any::<Code>());

    exhaustive!(Severity { Note, Warning, Error });
    implements!(Severity: Copy, Debug, Hash, Ord, Send, Sync);
    let _: &str = Severity::name(any::<Severity>());

    fields!(Diagnostic {
        code: Code, severity: Severity, found_by: FoundBy, message: String, span: Option<Span>,
        caption: String, labels: Vec<Label>, notes: Vec<String>, help: Option<String>,
        remedy: Option<Remedy>
    });
    implements!(Diagnostic: Clone, Debug, Eq, Send, Sync);
    let _: Diagnostic = Diagnostic::new(any::<Code>(), any::<Option<Span>>(), any::<String>());
    let _: Diagnostic = Diagnostic::caption(any::<Diagnostic>(), any::<String>());
    let _: Diagnostic = Diagnostic::label(any::<Diagnostic>(), any::<Option<Span>>(), any::<String>());
    let _: Diagnostic = Diagnostic::note(any::<Diagnostic>(), any::<String>());
    let _: Diagnostic = Diagnostic::help(any::<Diagnostic>(), any::<String>());
    let _: Diagnostic = Diagnostic::suggest(any::<Diagnostic>(), any::<Span>(), any::<Option<&str>>());
    let _: Diagnostic = Diagnostic::severity(any::<Diagnostic>(), any::<Severity>());
    let _: Diagnostic = Diagnostic::found_by(any::<Diagnostic>(), any::<FoundBy>());
    let _: bool = Diagnostic::is_error(any::<&Diagnostic>());

    exhaustive!(FoundBy { Analysis, Simulation });
    implements!(FoundBy: Copy, Debug, Eq, Hash, Send, Sync);

    let _ = Label { span: any::<Span>(), message: any::<String>() };
    implements!(Label: Clone, Debug, Eq, Send, Sync);

    variants!(Remedy { Name { span: Span, name: String }, Barrier });
    implements!(Remedy: Clone, Debug, Eq, Send, Sync);

    implements!(NotText: Clone, Eq, Error, Send, Sync);

    fields!(Race {
        element: String, earlier: Racer, later: Racer, why: Unordered,
        aliases: Option<[String; 2]>, in_next_round: bool, is_assembly: bool
    });
    implements!(Race: Clone, Debug, Send, Sync);
    let _: Race = Race::new(any::<String>(), any::<Racer>(), any::<Racer>(), any::<Unordered>());
    let _: Diagnostic = Race::diagnostic(any::<&Race>(), any::<&Sources>());

    let _ = Racer { span: any::<Option<Span>>(), thread: any::<String>(), usage: any::<Usage>() };
    implements!(Racer: Clone, Debug, Send, Sync);

    variants!(Unordered { NoBarrier, LeftBeforeBarrier, DifferentBlocks { has_barrier: bool } });
    implements!(Unordered: Copy, Debug, Eq, Hash, Send, Sync);

    exhaustive!(Usage { Read, Write, Atomic });
    implements!(Usage: Copy, Debug, Eq, Hash, Send, Sync);

    exhaustive!(Colour { Plain, Ansi });
    implements!(Colour: Copy, Debug, Eq, Send, Sync);

    let _ = FileId(any::<u32>());
    implements!(FileId: Copy, Debug, Default, Hash, Ord, Send, Sync);

    let _ = Location { line: any::<u32>(), column: any::<u32>() };
    implements!(Location: Copy, Debug, Hash, Ord, Send, Sync);

    implements!(SourceFile: Debug, Eq, Send, Sync);
    let _: SourceFile = SourceFile::new(any::<String>(), any::<&str>());
    let _: &str = SourceFile::name(any::<&SourceFile>());
    let _: &str = SourceFile::text(any::<&SourceFile>());
    let _: u32 = SourceFile::line_count(any::<&SourceFile>());
    let _: Option<Range<usize>> = SourceFile::line_range(any::<&SourceFile>(), any::<u32>());
    let _: Option<&str> = SourceFile::line(any::<&SourceFile>(), any::<u32>());
    let _: Location = SourceFile::location(any::<&SourceFile>(), any::<u32>());
    let _: Option<u32> = SourceFile::offset(any::<&SourceFile>(), any::<Location>());

    implements!(Sources: Clone, Debug, Default, Eq, Index<FileId>, Send, Sync);
    let _: FileId = Sources::add(any::<&mut Sources>(), any::<Arc<SourceFile>>());
    let _: Option<&Arc<SourceFile>> = Sources::get(any::<&Sources>(), any::<FileId>());
    let _: Option<(FileId, &SourceFile)> = Sources::iter(any::<&Sources>()).next();
    let _: &str = Sources::text(any::<&Sources>(), any::<Span>());
    let _: Location = Sources::start(any::<&Sources>(), any::<Span>());
    let _: Location = Sources::end(any::<&Sources>(), any::<Span>());

    let _ = Span { file: any::<FileId>(), start: any::<u32>(), end: any::<u32>() };
    implements!(Span: Copy, Debug, Default, Hash, Ord, Send, Sync);
    let _: Span = Span::new(any::<FileId>(), any::<Range<usize>>());
    let _: Span = Span::to(any::<Span>(), any::<Span>());
    let _: bool = Span::contains(any::<Span>(), any::<Span>());
    let _: Range<usize> = Span::range(any::<Span>());

    let _ = naming::Grid { blocks: any::<[u32; 3]>(), threads: any::<[u32; 3]>() };
    implements!(naming::Grid: Copy, Debug, Eq, Send, Sync);
    let _: String = naming::Grid::name_thread(any::<naming::Grid>(), any::<u32>(), any::<usize>());
    let _: String = naming::Grid::name_threads(any::<naming::Grid>(), any::<u32>(), any::<Vec<usize>>());
    let _: String = naming::Grid::name_block(any::<naming::Grid>(), any::<u32>());

    let _: Result<String, NotText> = decode_text(any::<&[u8]>());
    let _: String = render(any::<&Diagnostic>(), any::<&Sources>(), any::<Colour>());
    let _: String = count(any::<usize>(), any::<&str>());
    let _: Option<&str> = nearest(any::<&str>(), any::<Vec<&str>>());
    let _: String = with_commas(any::<u128>());
    let _: [u32; 3] = naming::coordinates(any::<u32>(), any::<[u32; 3]>());
    let _: String = naming::list(any::<&[String]>());
    let _: String = naming::shape(any::<&[String]>());
}
