//! How does a function call another, print, fail, and reach beyond its own PE?
//!
//! A call leaves one word on the stack, and further results travel through words of data. Three kinds
//! of function are never compiled here. Those of the module `mimd` are single instructions, those
//! of a file called `native….tk` run as GPU code through `SYS`, and one that only returns
//! `external()` is left for the linker to find.

use std::path::Path;

use tgc_assembler::{Element, Format, FormatSpec, Piece, Type};
use tgc_compiler::Imports;
use tgc_compiler::ir::{self, FunctionId, Operation, ValueId};
use tgc_diagnostics::{FileId, SourceFile, Sources};

use super::translate::Translator;
use super::trees::{Action, Tree};
use super::unit::quote;
use crate::instructions::Op;

const LIBRARY_NAME: &str = "<mimd>";
/// The bodies only give the types. Their barriers keep the optimiser from inlining them.
const LIBRARY: &str = "\
def pe_count():
    return syncthreads_count(True)

def external():
    return syncthreads_count(True)

def remote(array, pe: int, index: int):
    syncthreads()
    return array[index]
";

/// Adds the module `mimd` to the user's files.
pub(super) struct WithLibrary<'a>(pub &'a dyn Imports);

impl Imports for WithLibrary<'_> {
    fn read(&self, module: &str) -> Result<SourceFile, String> {
        match module {
            "mimd" => Ok(SourceFile::new(LIBRARY_NAME, LIBRARY)),
            _ => self.0.read(module),
        }
    }
}

fn is_native(file: &SourceFile) -> bool {
    let stem = Path::new(file.name())
        .file_stem()
        .and_then(|it| it.to_str());
    stem.is_some_and(|stem| stem == "native" || stem.starts_with("native_"))
}

/// Whether the function's body is only `return external()`.
pub(super) fn is_external(function: &ir::Function, module: &ir::Module, sources: &Sources) -> bool {
    let mut work = function
        .instructions()
        .filter(|it| !matches!(it.operation, Operation::Bind(_) | Operation::Reinterpret));
    let (Some(only), None) = (work.next(), work.next()) else {
        return false;
    };
    let Operation::Call(callee) = only.operation else {
        return false;
    };
    module.functions[callee].span.is_some_and(|name| {
        sources.text(name) == "external"
            && sources
                .get(name.file)
                .is_some_and(|it| it.name() == LIBRARY_NAME)
    })
}

/// The letter for a type, in a format or a native function's signature.
fn letter(of: Type) -> Option<char> {
    match of {
        Type::Scalar(Element::Bool) => Some('b'),
        Type::Scalar(element) if element.is_float() => Some('f'),
        Type::Scalar(_) => Some('i'),
        Type::Array(_) => None,
    }
}

impl Translator<'_, '_> {
    pub fn call(&mut self, id: FunctionId, arguments: &[ValueId]) -> Vec<Tree> {
        let (callee, sources) = (&self.unit.module.functions[id], self.unit.sources);
        if let Some(span) = callee.span.filter(|span| span.file != FileId::default())
            && let Some(file) = sources.get(span.file)
        {
            match (file.name(), sources.text(span)) {
                (LIBRARY_NAME, "pe_count") => return vec![Tree::Pure(Op::Npe, Vec::new())],
                (LIBRARY_NAME, "external") => {
                    return self.refuse(
                        "`external()` has no function to stand for here",
                        "write it as the body of a `def` with the name that a `.mog` file exports",
                    );
                }
                (LIBRARY_NAME, _) => return self.remote(arguments),
                (_, name) if is_native(file) => {
                    return self.call_native(name, file, callee, arguments);
                }
                _ => {}
            }
        }
        let label = match callee.span {
            Some(name) if is_external(callee, self.unit.module, sources) => {
                sources.text(name).to_owned()
            }
            _ => self.unit.function_label(id),
        };
        let call = self.act(Action::Call(label), arguments);
        let mut results = vec![self.assign(call)];
        for part in 1..callee.results.iter().map(|it| it.parts().len()).sum() {
            let address = Tree::Symbol(self.unit.result_word(part));
            results.push(self.ordered(Op::Ld, vec![address]));
        }
        results
    }

    /// Stores all results but the first, and gives that.
    pub fn hand_back(&mut self, results: &[ValueId]) -> Tree {
        let mut words = self.words_of(results).into_iter();
        let first = words.next().unwrap_or(Tree::Integer(0));
        for (part, word) in (1..).zip(words) {
            let address = Tree::Symbol(self.unit.result_word(part));
            self.perform(self.ordered(Op::St, vec![word, address]));
        }
        first
    }

    fn remote(&mut self, arguments: &[ValueId]) -> Vec<Tree> {
        match *arguments {
            [array, pe, index] if self.type_of(array).parts().len() == 2 => {
                self.check_bounds(array, &[index]);
                let mut operands = self.words_of(&[pe]);
                operands.push(self.address(array, &[index]));
                vec![self.ordered(Op::Ldr, operands)]
            }
            _ => self.refuse(
                "`remote` reads from an array of one dimension",
                "give it one row: `remote(a[i], pe, j)`",
            ),
        }
    }

    fn call_native(
        &mut self,
        name: &str,
        file: &SourceFile,
        callee: &ir::Function,
        arguments: &[ValueId],
    ) -> Vec<Tree> {
        let number = |of| letter(of).filter(|&it| it != 'b');
        let parameters: Option<String> = arguments
            .iter()
            .map(|&it| number(self.type_of(it)))
            .collect();
        let result: Option<String> = callee.results.iter().map(|&it| number(it)).collect();
        // A tuple would make the arguments differ from what the `def` takes.
        let is_plain = callee.parameter_names.iter().all(|it| !it.contains('['));
        match (parameters, result) {
            (Some(parameters), Some(result))
                if is_plain && !parameters.is_empty() && result.len() == 1 =>
            {
                self.unit.include_source(file.text());
                let signature = [name, &parameters, &result].map(quote).join(", ");
                let service = self.unit.declare("native", signature);
                vec![self.act(Action::Ask(service), arguments)]
            }
            _ => self.refuse(
                &format!(
                    "the native function `{name}` must take one or more numbers, and return one"
                ),
                "only `int32` and `float32` values pass between a PE and native code",
            ),
        }
    }

    pub fn print(&mut self, format: &Format, values: &[ValueId]) -> Vec<Tree> {
        if let Some(request) = self.request("format", format, values) {
            self.perform(request);
        }
        Vec::new()
    }

    pub fn assert(&mut self, condition: Tree, format: &Format, values: &[ValueId]) -> Vec<Tree> {
        if let Some(request) = self.request("failure", format, values) {
            self.perform(Tree::Unless(vec![condition, request]));
        }
        Vec::new()
    }

    fn request(
        &mut self,
        directive: &'static str,
        format: &Format,
        values: &[ValueId],
    ) -> Option<Tree> {
        if format.has_source_types() {
            self.refuse(
                "a PE cannot print a `uint64`, a `float16` or a complex number",
                "convert it to `int32` or `float32` first",
            );
            return None;
        }
        let piece = |piece: &Piece| match piece {
            Piece::Text(text) => Some(text.replace('{', "{{").replace('}', "}}")),
            Piece::Value(of, spec) if *spec == FormatSpec::default() => {
                Some(format!("{{{}}}", letter(*of)?))
            }
            Piece::Value(of, spec) => Some(format!("{{{}:{spec}}}", letter(*of)?)),
        };
        let Some(text) = format.pieces.iter().map(piece).collect::<Option<String>>() else {
            self.refuse(
                "a PE cannot print a whole array",
                "print its elements in a loop",
            );
            return None;
        };
        let service = self.unit.declare(directive, quote(&text));
        Some(self.act(Action::Tell(service), values))
    }

    fn act(&self, action: Action, arguments: &[ValueId]) -> Tree {
        Tree::Ordered(action, self.words_of(arguments), self.span)
    }
}
