//! A generated program as `.tk` text. Brackets go round every operation.

use crate::tree::*;

/// The program prints each element of its outputs on a line of its own.
pub fn source(program: &Program) -> String {
    let mut printer = Printer {
        program,
        text: String::new(),
    };
    for (id, function) in program.functions.iter().enumerate() {
        printer.function(id, function);
    }
    printer.kernel(&program.kernel);
    printer.host();
    printer.text
}

struct Printer<'a> {
    program: &'a Program,
    text: String,
}

fn list<Item>(items: impl IntoIterator<Item = Item>, show: impl Fn(Item) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

fn type_name(of: Type) -> String {
    format!("{of:?}").to_lowercase()
}

impl Printer<'_> {
    fn line(&mut self, depth: usize, text: impl AsRef<str>) {
        self.text += &format!("{}{}\n", "    ".repeat(depth), text.as_ref());
    }

    fn function(&mut self, id: FunctionId, function: &Function) {
        let (inputs, scalars) = (
            self.arrays(&[Space::Input]),
            self.names(&function.parameters),
        );
        self.line(0, format!("def f{id}({inputs}, {scalars}):"));
        self.declare(1, function.arrays.iter().copied());
        self.statements(1, &function.body);
        self.line(0, "");
    }

    fn kernel(&mut self, kernel: &Kernel) {
        let arrays = self.arrays(&[Space::Input, Space::Output]);
        let scalars = list(&self.program.arguments, |(id, _)| self.names(&[*id]));
        self.line(0, format!("@kernel\ndef work({arrays}, {scalars}):"));
        self.declare(1, kernel.arrays.iter().copied());
        self.statements(1, &kernel.first);
        self.line(1, "syncthreads()");
        let is_loop = kernel.rounds > 1 && !kernel.phases.is_empty();
        if is_loop {
            self.line(1, format!("for turn in range({}):", kernel.rounds));
        }
        for phase in &kernel.phases {
            self.statements(1 + usize::from(is_loop), phase);
            self.line(1 + usize::from(is_loop), "syncthreads()");
        }
        self.statements(1, &kernel.last);
        self.line(0, "");
    }

    fn host(&mut self) {
        let program = self.program;
        let global = [Space::Input, Space::Output];
        self.declare(0, program.arrays_in(&global).map(|(id, _)| id));
        self.statements(0, &program.setup);
        let [blocks, threads] =
            [program.blocks, program.threads].map(|sizes| list(sizes, |size| size.to_string()));
        let arrays = self.arrays(&global);
        let scalars = list(&program.arguments, |(_, value)| self.expression(value));
        self.line(
            0,
            format!("work[({blocks}), ({threads})]({arrays}, {scalars})"),
        );
        for (_, Array { name, element, .. }) in program.arrays_in(&[Space::Output]) {
            let widest = if element.is_float() {
                "float64"
            } else {
                "int64"
            };
            self.line(0, format!("for k in range({name}.size):"));
            self.line(
                1,
                format!("print({widest}({name}.reshape({name}.size)[k]))"),
            );
        }
    }

    fn declare(&mut self, depth: usize, arrays: impl Iterator<Item = ArrayId>) {
        for id in arrays {
            let array = &self.program.arrays[id];
            let create = match array.space {
                Space::Input | Space::Output => "zeros",
                Space::Shared => "shared.array",
                Space::Local => "local.array",
            };
            let (shape, element) = (list(&array.shape, i64::to_string), type_name(array.element));
            self.line(
                depth,
                format!("{} = {create}(({shape},), {element})", array.name),
            );
        }
    }

    fn statements(&mut self, depth: usize, statements: &[Statement]) {
        for statement in statements {
            self.statement(depth, statement);
        }
    }

    fn suite(&mut self, depth: usize, header: String, body: &[Statement]) {
        let pass = if body.is_empty() { " pass" } else { "" };
        self.line(depth, format!("{header}:{pass}"));
        self.statements(depth + 1, body);
    }

    fn statement(&mut self, depth: usize, statement: &Statement) {
        let line = match statement {
            Statement::Assign(targets, values) => {
                format!("{} = {}", self.names(targets), self.expressions(values))
            }
            Statement::Unpack(targets, call) => {
                format!("{} = {}", self.names(targets), self.call(call))
            }
            Statement::Update(target, operator, value) => {
                let (target, value) = (self.names(&[*target]), self.expression(value));
                format!("{target} {}= {value}", symbol(*operator))
            }
            Statement::Store(place, operator, value) => {
                let (place, value) = (self.place(place), self.expression(value));
                format!("{place} {}= {value}", operator.map_or("", symbol))
            }
            Statement::Evaluate(value) => self.expression(value),
            Statement::Break => "break".to_owned(),
            Statement::Continue => "continue".to_owned(),
            Statement::Return(values) => format!("return {}", self.expressions(values)),
            Statement::If(arms, otherwise) => return self.branches(depth, arms, otherwise),
            Statement::Match(subject, cases, otherwise) => {
                self.line(depth, format!("match {}:", self.expression(subject)));
                return self.cases(depth + 1, cases, otherwise);
            }
            Statement::While(condition, body) => {
                return self.suite(depth, format!("while {}", self.expression(condition)), body);
            }
            Statement::For(counter, bounds, body) => {
                let (counter, bounds) = (self.names(&[*counter]), self.expressions(&bounds[..]));
                return self.suite(depth, format!("for {counter} in range({bounds})"), body);
            }
        };
        self.line(depth, line);
    }

    fn branches(
        &mut self,
        depth: usize,
        arms: &[(Expression, Vec<Statement>)],
        otherwise: &[Statement],
    ) {
        for (place, (condition, body)) in arms.iter().enumerate() {
            let keyword = if place == 0 { "if" } else { "elif" };
            self.suite(
                depth,
                format!("{keyword} {}", self.expression(condition)),
                body,
            );
        }
        if !otherwise.is_empty() {
            self.suite(depth, "else".to_owned(), otherwise);
        }
    }

    fn cases(
        &mut self,
        depth: usize,
        cases: &[(Vec<i64>, Vec<Statement>)],
        otherwise: &[Statement],
    ) {
        for (patterns, body) in cases {
            let patterns = list(patterns, i64::to_string).replace(',', " |");
            self.suite(depth, format!("case {patterns}"), body);
        }
        if !otherwise.is_empty() {
            self.suite(depth, "case _".to_owned(), otherwise);
        }
    }

    fn expression(&self, expression: &Expression) -> String {
        let show = |inner| self.expression(inner);
        match &*expression.kind {
            Kind::Literal(value) => literal(expression.of, *value),
            Kind::Variable(id) => self.names(&[*id]),
            Kind::Position(position, axis) => position_name(*position, *axis),
            Kind::Size(array, axis) => {
                format!("{}.shape[{axis}]", self.program.arrays[*array].name)
            }
            Kind::Load(place) => self.place(place),
            Kind::Atomic(atomic, Place { array, indices }, operands) => {
                let (indices, operands) = (self.expressions(indices), self.expressions(operands));
                let array = &self.program.arrays[*array].name;
                format!(
                    "atomic.{}({array}, ({indices}), {operands})",
                    atomic_name(*atomic)
                )
            }
            Kind::Call(call) => self.call(call),
            Kind::Unary(unary, operand) => unary_text(*unary, expression.of, &show(operand)),
            Kind::Binary(operator @ (Operator::Minimum | Operator::Maximum), left, right) => {
                format!("{}({}, {})", symbol(*operator), show(left), show(right))
            }
            Kind::Binary(operator, left, right) => {
                format!("({} {} {})", show(left), symbol(*operator), show(right))
            }
            Kind::Compare(first, links) => {
                let links = links.iter().map(|(comparison, next)| {
                    format!(" {} {}", comparison_symbol(*comparison), show(next))
                });
                format!("({}{})", show(first), links.collect::<String>())
            }
            Kind::Conditional([condition, yes, no]) => {
                format!("({} if {} else {})", show(yes), show(condition), show(no))
            }
        }
    }

    fn expressions(&self, expressions: &[Expression]) -> String {
        list(expressions, |one| self.expression(one))
    }

    fn call(&self, call: &Call) -> String {
        let (inputs, scalars) = (
            self.arrays(&[Space::Input]),
            self.expressions(&call.arguments),
        );
        format!("f{}({inputs}, {scalars})", call.function)
    }

    fn place(&self, place: &Place) -> String {
        let name = &self.program.arrays[place.array].name;
        format!("{name}[{}]", self.expressions(&place.indices))
    }

    fn names(&self, variables: &[VariableId]) -> String {
        list(variables, |&id| self.program.variables[id].name.clone())
    }

    fn arrays(&self, spaces: &[Space]) -> String {
        list(self.program.arrays_in(spaces), |(_, array)| {
            array.name.clone()
        })
    }
}

fn literal(of: Type, value: Value) -> String {
    let text = match (of, value) {
        (Type::Bool, Value::Integer(0)) => "False".to_owned(),
        (Type::Bool, _) => "True".to_owned(),
        (_, Value::Integer(value)) => value.to_string(),
        (_, Value::Float(value)) => format!("{value:?}"),
    };
    if text.starts_with('-') {
        format!("({text})")
    } else {
        text
    }
}

fn position_name(position: Position, axis: usize) -> String {
    let name = match position {
        Position::ThreadIndex => "threadIdx",
        Position::BlockIndex => "blockIdx",
        Position::BlockSize => "blockDim",
        Position::GridSize => "gridDim",
        Position::Grid => return "grid(1)".to_owned(),
    };
    format!("{name}.{}", ["x", "y", "z"][axis])
}

fn unary_text(unary: Unary, result: Type, operand: &str) -> String {
    match unary {
        Unary::Cast => format!("{}({operand})", type_name(result)),
        Unary::Negate => format!("(-{operand})"),
        Unary::Invert => format!("(~{operand})"),
        Unary::Not => format!("(not {operand})"),
        Unary::Absolute => format!("abs({operand})"),
        Unary::SquareRoot => format!("sqrt({operand})"),
        Unary::Floor => format!("floor({operand})"),
        Unary::Round => format!("round({operand})"),
    }
}

fn symbol(operator: Operator) -> &'static str {
    match operator {
        Operator::Add => "+",
        Operator::Subtract => "-",
        Operator::Multiply => "*",
        Operator::Divide => "/",
        Operator::FloorDivide => "//",
        Operator::Modulo => "%",
        Operator::Power => "**",
        Operator::ShiftLeft => "<<",
        Operator::ShiftRight => ">>",
        Operator::BitAnd => "&",
        Operator::BitOr => "|",
        Operator::BitXor => "^",
        Operator::Minimum => "min",
        Operator::Maximum => "max",
        Operator::And => "and",
        Operator::Or => "or",
    }
}

fn comparison_symbol(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Equal => "==",
        Comparison::NotEqual => "!=",
        Comparison::Less => "<",
        Comparison::LessEqual => "<=",
        Comparison::Greater => ">",
        Comparison::GreaterEqual => ">=",
    }
}

fn atomic_name(atomic: Atomic) -> &'static str {
    match atomic {
        Atomic::Combine(Operator::Add) => "add",
        Atomic::Combine(Operator::Subtract) => "sub",
        Atomic::Combine(Operator::BitAnd) => "and_",
        Atomic::Combine(Operator::BitOr) => "or_",
        Atomic::Combine(Operator::BitXor) => "xor",
        Atomic::Combine(other) => symbol(other),
        Atomic::Exchange => "exch",
        Atomic::CompareAndSwap => "cas",
    }
}
