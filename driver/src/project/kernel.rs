//! A kernel of the corpus as a student gets it: unoptimised IR, with no host code or debug information.

use std::sync::Arc;

use serde_json::Value;
use tgc_compiler::{Entry, NoImports, Options, Stage, Style, ir};
use tgc_diagnostics::{Diagnostic, SourceFile, Sources};

use crate::{Failure, Findings, Input, Job, Refusal, on_big_stack};

const SIGNATURE: &str = "run(a: int32[:], out: int32[:], n: int32)";

pub(super) struct Kernel {
    pub module: ir::Module,
    /// What analysis finds, for any launch.
    pub findings: Vec<Diagnostic>,
    name: String,
}

impl Kernel {
    pub fn lower(source: &Arc<SourceFile>) -> Result<Self, Failure> {
        let unfit = || {
            Refusal::new(format!("{} does not fit the corpus", source.name())).help(format!(
                "write one kernel, `{SIGNATURE}`, that calls no function"
            ))
        };
        let kernels = unoptimised(Input::Source(source.clone())).kernels(source)?;
        let [kernel] = &kernels[..] else {
            return Err(unfit().into());
        };
        let declared = kernel.parameters.iter();
        let parameters: Vec<_> = declared.clone().filter_map(|it| it.annotation).collect();
        let spelt = declared.zip(&parameters);
        let spelt = Vec::from_iter(spelt.map(|(it, of)| format!("{}: {of}", it.name)));
        if format!("{}({})", kernel.name, spelt.join(", ")) != SIGNATURE {
            return Err(unfit().into());
        }

        let (name, mut options) = (kernel.name.clone(), Options::default());
        options.optimise = false;
        options.entry = Entry::Kernel { name, parameters };
        let lowered = on_big_stack(|| tgc_compiler::lower(source.clone(), &NoImports, &options));
        match lowered.module {
            Some(module) if module.functions.len() == 1 => Ok(Self {
                module,
                findings: lowered.diagnostics,
                name: source.name().to_owned(),
            }),
            Some(_) => Err(unfit().into()),
            None => {
                let findings = Findings::new(lowered.sources, lowered.diagnostics);
                Err(Failure::Rejected(findings))
            }
        }
    }

    pub fn in_ssa(&self) -> Result<Listing, Refusal> {
        self.listing(false)
    }

    pub fn before_ssa(&self) -> Result<Listing, Refusal> {
        self.listing(true)
    }

    /// Each `bind` is dropped only after printing, since values are named after them.
    fn listing(&self, before_ssa: bool) -> Result<Listing, Refusal> {
        let print = |mut style: Style| {
            style.before_ssa = before_ssa;
            ir::print_as(&self.module, &Sources::default(), style)
        };
        let mut json = own_json(&print(as_json()))?;
        for instructions in instruction_lists(&mut json) {
            instructions.retain(|it| it["op"] != "bind");
        }
        if let Some(operation) = unlisted_operation(&mut json) {
            let message = format!(
                "{} needs `{operation}`, which the handout does not list",
                self.name
            );
            let help = format!(
                "`tgc build {} -O0 --emit ir` shows the line; write it in another way",
                self.name
            );
            return Err(Refusal::new(message).help(help));
        }
        let text = print(Style::default());
        let lines = text.split_inclusive('\n');
        Ok(Listing {
            json,
            text: lines.filter(|it| !it.starts_with("    bind ")).collect(),
            name: self.name.clone(),
        })
    }
}

/// A student's program need handle only those in the handout's table.
fn unlisted_operation(ir: &mut Value) -> Option<String> {
    let rows = include_str!("../../../projects/handouts/ir.md").lines();
    let listed: String = rows.filter_map(|row| row.split('|').nth(1)).collect();
    let operations = instruction_lists(ir).flatten();
    (operations.filter_map(|it| it["op"].as_str()))
        .find(|operation| !listed.contains(&format!("`{operation}`")))
        .map(str::to_owned)
}

/// IR in both its forms.
pub(super) struct Listing {
    pub json: Value,
    pub text: String,
    name: String,
}

impl Listing {
    pub fn file(&self) -> Arc<SourceFile> {
        let text = format!("{:#}\n", self.json);
        Arc::new(SourceFile::new(format!("the IR of {}", self.name), &text))
    }

    pub fn blocks(&self) -> &[Value] {
        items(&self.json["functions"][0]["blocks"])
    }

    pub fn uniformity(&self) -> Result<Value, Failure> {
        let job = unoptimised(Input::Ir(self.file()));
        Ok(own_json(
            &job.print_stage_as(Stage::Uniformity, as_json())?.0,
        )?)
    }
}

/// Those of each block of the kernel.
pub(super) fn instruction_lists(ir: &mut Value) -> impl Iterator<Item = &mut Vec<Value>> {
    let blocks = ir["functions"][0]["blocks"].as_array_mut().into_iter();
    (blocks.flatten()).filter_map(|block| block["instructions"].as_array_mut())
}

pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn name_of(item: &Value) -> &str {
    item["name"].as_str().unwrap_or_default()
}

/// No pass of ours may help a student's code.
pub(super) fn unoptimised(input: Input) -> Job<'static> {
    let mut options = Options::default();
    options.optimise = false;
    Job::new(input, &NoImports, options)
}

pub(super) fn as_json() -> Style {
    let mut style = Style::default();
    style.json = true;
    style
}

/// Only a tree can be nested too deeply to read.
pub(super) fn own_json(text: &str) -> Result<Value, Refusal> {
    serde_json::from_str(text)
        .map_err(|error| Refusal::new(format!("a source is too deep for the corpus: {error}")))
}
