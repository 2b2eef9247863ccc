//! Writes the IR as JSON, with the names that its text has.

use tgc_assembler::DebugType;
use tgc_diagnostics::{FileId, Sources, Span};

use super::FORMAT;
use crate::ir::text::{Detail, Printer, keyword};
use crate::ir::{ArrayId, BlockId, Function, Instruction, Module, Terminator, ValueId};
use crate::json::{self, Fields, Json};

pub(in crate::ir) fn print(module: &Module, sources: &Sources) -> String {
    let mut writer = Writer {
        module,
        sources,
        names: Printer::new(module),
    };
    let arrays = Json::list(module.arrays.keys().map(|id| writer.array(id)));
    let functions = Json::list(module.functions.values().map(|it| writer.function(it)));
    json::document(FORMAT, vec![("arrays", arrays), ("functions", functions)])
}

struct Writer<'a> {
    module: &'a Module,
    sources: &'a Sources,
    names: Printer<'a>,
}

impl Writer<'_> {
    fn array(&self, id: ArrayId) -> Json {
        let array = &self.module.arrays[id];
        let mut fields = vec![
            ("name", self.names.array(id).into()),
            ("space", array.space.name().into()),
            ("element", array.element.to_string().into()),
            ("shape", Json::list(array.shape.iter().copied())),
        ];
        if let Some((of, shape)) = self.module.array_types.get(&id) {
            fields.extend(source_type(Some(of)));
            fields.push(("source_shape", Json::list(shape.iter().copied())));
        }
        fields.extend(self.place(array.span));
        Json::object(fields)
    }

    fn function(&mut self, function: &Function) -> Json {
        self.names.name_everything_in(function);
        let parameters = function.parameters().iter().enumerate();
        let parameters = parameters.map(|(position, &value)| {
            let mut fields = self.definition(function, value);
            fields.extend(source_type(function.parameter_types.get(&position)));
            Json::object(fields)
        });
        let returns = function.results.iter().map(ToString::to_string);
        let blocks = function.layout.iter().map(|&id| self.block(function, id));
        let mut fields = vec![
            ("kind", keyword(function.kind).into()),
            ("name", function.name.as_str().into()),
        ];
        fields.extend(self.place(function.span));
        fields.extend([
            ("parameters", Json::list(parameters)),
            ("returns", Json::list(returns)),
            ("blocks", Json::list(blocks)),
        ]);
        Json::object(fields)
    }

    fn block(&self, function: &Function, id: BlockId) -> Json {
        let block = &function.blocks[id];
        let parameters: &[ValueId] = if id == function.entry() {
            &[]
        } else {
            &block.parameters
        };
        let instructions = block.instructions.iter();
        let instructions = instructions.map(|it| self.instruction(function, it));
        let mut terminator = self.terminator(&block.terminator);
        terminator.extend(self.place(block.terminator_span));
        Json::object([
            ("name", self.names.block(id).into()),
            ("parameters", self.definitions(function, parameters)),
            ("instructions", Json::list(instructions)),
            ("terminator", Json::object(terminator)),
        ])
    }

    fn instruction(&self, function: &Function, instruction: &Instruction) -> Json {
        let mut fields = vec![("op", instruction.operation.name().into())];
        for (key, detail) in self.names.details(function, &instruction.operation) {
            match detail {
                Detail::Number(digits) => fields.push((key, Json::number(digits))),
                Detail::Word(text) | Detail::Text(text) => fields.push((key, text.into())),
                Detail::Variable(name, of) => {
                    fields.push((key, name.into()));
                    fields.extend(source_type(of.as_ref()));
                }
            }
        }
        fields.push(("operands", self.uses(&instruction.operands)));
        fields.push(("results", self.definitions(function, &instruction.results)));
        fields.extend(self.place(instruction.span));
        Json::object(fields)
    }

    fn terminator(&self, terminator: &Terminator) -> Fields {
        let mut fields = vec![
            ("op", terminator.name().into()),
            ("operands", self.uses(terminator.operands())),
        ];
        if let Terminator::Switch { cases, .. } = terminator {
            let cases = cases.iter().map(|(case, _)| Json::number(case.to_string()));
            fields.push(("cases", Json::list(cases)));
        }
        let targets = terminator.edges().map(|edge| {
            Json::object([
                ("block", self.names.block(edge.target).into()),
                ("arguments", self.uses(&edge.arguments)),
            ])
        });
        fields.push(("targets", Json::list(targets)));
        fields
    }

    fn uses(&self, values: &[ValueId]) -> Json {
        Json::list(values.iter().map(|&value| self.names.value(value)))
    }

    fn definitions(&self, function: &Function, values: &[ValueId]) -> Json {
        let values = values.iter();
        Json::list(values.map(|&value| Json::object(self.definition(function, value))))
    }

    fn definition(&self, function: &Function, value: ValueId) -> Fields {
        vec![
            ("name", self.names.value(value).into()),
            ("type", function.values[value].to_string().into()),
        ]
    }

    fn place(&self, span: Option<Span>) -> Fields {
        let Some((span, file)) = span.and_then(|it| Some((it, self.sources.get(it.file)?))) else {
            return Vec::new();
        };
        let mut fields = json::place(file.location(span.start));
        if span.file != FileId::default() {
            fields.push(("file", file.name().into()));
        }
        fields
    }
}

fn source_type(of: Option<&DebugType>) -> Option<(&'static str, Json)> {
    of.map(|of| ("source_type", of.to_string().into()))
}
