//! Which variables of a function are assigned and never read?
//!
//! This goes by the text, so each variable gets one note however many versions its function has.
//! A use anywhere counts, even in code that never runs. Names outside functions are left alone,
//! because another file may import them.

use cranelift_entity::{EntityRef, EntitySet};
use tgc_diagnostics::{Code, Diagnostic};

use super::{Local, Names, ScopeId, Variable, for_each_statement};
use crate::syntax::ast::{ExprId, ExprKind, StmtKind};

pub(crate) fn unused_variables(names: &Names<'_>) -> Vec<Diagnostic> {
    let mut notes = Vec::new();
    for (scope, function) in names.functions() {
        let mut uses = Uses {
            names,
            scope,
            needed: EntitySet::new(),
            unpackings: Vec::new(),
        };
        for_each_statement(&function.body, &mut |it| uses.statement(&it.kind));
        let needed = uses.finish();
        for (local, variable) in &names.scopes[scope].variables {
            let is_parameter = local.index() < function.parameters.len();
            let is_exempt = is_parameter || variable.captured || variable.name.starts_with('_');
            if !is_exempt && !needed.contains(local) {
                notes.push(note(variable));
            }
        }
    }
    notes
}

fn note(variable: &Variable<'_>) -> Diagnostic {
    let name = variable.name;
    let message = format!("`{name}` is given a value that is never used");
    Diagnostic::new(Code::Unused, variable.assignments[0], message)
        .caption("nothing reads this variable")
        .help(format!(
            "use it or remove it; if it is meant to be unused, call it `_{name}`"
        ))
}

struct Uses<'a> {
    names: &'a Names<'a>,
    scope: ScopeId,
    /// The variables that are read, and loop counters.
    needed: EntitySet<Local>,
    /// The targets of assignments such as `x, y = …`.
    unpackings: Vec<Unpacking>,
}

#[derive(Default)]
struct Unpacking {
    variables: Vec<Local>,
    stores_element: bool,
}

impl Uses<'_> {
    fn statement(&mut self, statement: &StmtKind) {
        match statement {
            StmtKind::Assign { targets, value } => {
                targets.iter().for_each(|&target| self.assign(target));
                self.read(*value);
            }
            StmtKind::AnnotatedAssign {
                target,
                annotation,
                value,
            } => {
                self.assign(*target);
                self.read(*annotation);
                value.iter().for_each(|&value| self.read(value));
            }
            // `x += 1` reads `x`, and a loop needs a counter whether or not its body does.
            _ => statement.for_each_expr(|expr| self.read(expr)),
        }
    }

    fn read(&mut self, expr: ExprId) {
        if let Some(local) = self.names.local(self.scope, expr) {
            self.needed.insert(local);
        }
        let kind = &self.names.tree(self.scope)[expr].kind;
        kind.for_each_child(|child| self.read(child));
    }

    fn assign(&mut self, target: ExprId) {
        let mut unpacking = Unpacking::default();
        self.unpack(target, &mut unpacking);
        if unpacking.variables.len() > 1 || unpacking.stores_element {
            self.unpackings.push(unpacking);
        }
    }

    fn unpack(&mut self, target: ExprId, unpacking: &mut Unpacking) {
        match &self.names.tree(self.scope)[target].kind {
            ExprKind::Name(_) => {
                let local = self.names.local(self.scope, target);
                unpacking.variables.extend(local);
            }
            ExprKind::Tuple(parts) | ExprKind::List(parts) => {
                parts.iter().for_each(|&part| self.unpack(part, unpacking));
            }
            _ => {
                unpacking.stores_element = true;
                self.read(target);
            }
        }
    }

    /// To get one part of a tuple, the others have to be named too.
    fn finish(self) -> EntitySet<Local> {
        let mut needed = self.needed.clone();
        for unpacking in self.unpackings {
            let is_read = |&local: &Local| self.needed.contains(local);
            if unpacking.stores_element || unpacking.variables.iter().any(is_read) {
                for local in unpacking.variables {
                    needed.insert(local);
                }
            }
        }
        needed
    }
}
