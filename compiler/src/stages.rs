//! Shows a file as one stage of the compiler sees it, for `--emit`.

use std::sync::Arc;

use tgc_diagnostics::{Code, Diagnostic, SourceFile, Sources};

use crate::interface::{Imports, Lowering, Options, Printed, Stage};
use crate::ir::{self, Style};
use crate::lower::specialise;
use crate::pipeline::{front_end, lower, lower_ir, tidy};
use crate::{analysis, syntax};

/// Shows a stage as text.
pub fn print_stage(
    file: Arc<SourceFile>,
    imports: &dyn Imports,
    options: &Options,
    stage: Stage,
) -> Printed {
    print_stage_as(file, imports, options, stage, Style::default())
}

/// [`Stage::Cfg`] has just one style.
pub fn print_stage_as(
    file: Arc<SourceFile>,
    imports: &dyn Imports,
    options: &Options,
    stage: Stage,
    style: Style,
) -> Printed {
    let parsed = |print: fn(&syntax::ast::Module, &SourceFile) -> String| {
        let mut sources = Sources::default();
        let (tree, errors) = syntax::parse(sources.add(file.clone()), file.text());
        Printed {
            sources,
            diagnostics: tidy(errors),
            text: Some(print(&tree, &file)),
        }
    };
    let lowered = |options: &Options| lower(file.clone(), imports, options);
    match stage {
        Stage::Tokens if style.json => parsed(|_, file| syntax::tokens_json(file)),
        Stage::Tokens => parsed(|_, file| syntax::dump_tokens(file)),
        Stage::Ast if style.json => parsed(syntax::tree_json),
        Stage::Ast => parsed(syntax::dump_tree),
        Stage::Types => {
            let list = if style.json {
                specialise::types_json
            } else {
                specialise::listing
            };
            let (text, sources, diagnostics) = front_end(file.clone(), imports, options, list);
            Printed {
                sources,
                diagnostics,
                text: Some(text),
            }
        }
        Stage::Ir => printed(lowered(options), |module, sources| {
            ir::print_as(module, sources, style)
        }),
        Stage::Uniformity if style.json => {
            printed(lowered(options), |module, _| analysis::classes_json(module))
        }
        // The optimiser would move assignments away from their lines.
        Stage::Uniformity => printed(lowered(&unoptimised(options)), analysis::listing),
        Stage::Cfg => printed(lowered(options), analysis::graphviz),
    }
}

/// The same for IR, which has only the stages from [`Stage::Ir`] on.
pub fn print_ir_stage(
    file: Arc<SourceFile>,
    options: &Options,
    stage: Stage,
    style: Style,
) -> Printed {
    let lowered = |options: &Options| lower_ir(file.clone(), options);
    // Positions in the old text would only be noise in the new.
    let nowhere = &Sources::default();
    match stage {
        Stage::Ir => printed(lowered(options), |module, _| {
            ir::print_as(module, nowhere, style)
        }),
        Stage::Uniformity if style.json => {
            printed(lowered(options), |module, _| analysis::classes_json(module))
        }
        Stage::Uniformity => printed(lowered(&unoptimised(options)), |module, _| {
            analysis::classes_listing(module)
        }),
        Stage::Cfg => printed(lowered(options), |module, _| {
            analysis::graphviz(module, nowhere)
        }),
        Stage::Tokens | Stage::Ast | Stage::Types => {
            let message = format!("{} is IR, so it has no such stage", file.name());
            Printed {
                sources: Sources::default(),
                diagnostics: vec![Diagnostic::new(Code::Unsupported, None, message)],
                text: None,
            }
        }
    }
}

fn unoptimised(options: &Options) -> Options {
    Options {
        optimise: false,
        ..options.clone()
    }
}

fn printed(lowered: Lowering, print: impl FnOnce(&ir::Module, &Sources) -> String) -> Printed {
    Printed {
        text: lowered
            .module
            .map(|module| print(&module, &lowered.sources)),
        sources: lowered.sources,
        diagnostics: lowered.diagnostics,
    }
}
