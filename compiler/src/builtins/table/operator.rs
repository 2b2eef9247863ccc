//! Operators that are written as calls: Python's `operator`, and `divmod`.

use crate::builtins::{Action::Operator, Operator::*};
use crate::syntax::ast::{BinaryOp, CompareOp, UnaryOp};

builtins! {
    Anywhere {
        /// `a + b`.
        "operator.add(a, b)" = "operator.add", Operator(Binary(BinaryOp::Add));
        /// `a - b`.
        "operator.sub(a, b)" = "operator.sub", Operator(Binary(BinaryOp::Subtract));
        /// `a * b`.
        "operator.mul(a, b)" = "operator.mul", Operator(Binary(BinaryOp::Multiply));
        /// `a / b`.
        "operator.truediv(a, b)" = "operator.truediv", Operator(Binary(BinaryOp::Divide));
        /// `a // b`.
        "operator.floordiv(a, b)" = "operator.floordiv", Operator(Binary(BinaryOp::FloorDivide));
        /// `a % b`.
        "operator.mod(a, b)" = "operator.mod", Operator(Binary(BinaryOp::Modulo));
        /// `a ** b`.
        "operator.pow(a, b)" = "operator.pow", Operator(Binary(BinaryOp::Power));
        /// `a @ b`.
        "operator.matmul(a, b)" = "operator.matmul", Operator(Binary(BinaryOp::MatrixMultiply));
        /// `a << b`.
        "operator.lshift(a, b)" = "operator.lshift", Operator(Binary(BinaryOp::ShiftLeft));
        /// `a >> b`.
        "operator.rshift(a, b)" = "operator.rshift", Operator(Binary(BinaryOp::ShiftRight));
        /// `a & b`.
        "operator.and_(a, b)" = "operator.and_", Operator(Binary(BinaryOp::BitAnd));
        /// `a | b`.
        "operator.or_(a, b)" = "operator.or_", Operator(Binary(BinaryOp::BitOr));
        /// `a ^ b`.
        "operator.xor(a, b)" = "operator.xor", Operator(Binary(BinaryOp::BitXor));
        /// `a < b`.
        "operator.lt(a, b)" = "operator.lt", Operator(Compare(CompareOp::Less));
        /// `a <= b`.
        "operator.le(a, b)" = "operator.le", Operator(Compare(CompareOp::LessEqual));
        /// `a > b`.
        "operator.gt(a, b)" = "operator.gt", Operator(Compare(CompareOp::Greater));
        /// `a >= b`.
        "operator.ge(a, b)" = "operator.ge", Operator(Compare(CompareOp::GreaterEqual));
        /// `a == b`.
        "operator.eq(a, b)" = "operator.eq", Operator(Compare(CompareOp::Equal));
        /// `a != b`.
        "operator.ne(a, b)" = "operator.ne", Operator(Compare(CompareOp::NotEqual));
        /// `-a`.
        "operator.neg(a)" = "operator.neg", Operator(Unary(UnaryOp::Negate));
        /// `+a`.
        "operator.pos(a)" = "operator.pos", Operator(Unary(UnaryOp::Plus));
        /// `~a`.
        "operator.invert(a)" = "operator.invert operator.inv", Operator(Unary(UnaryOp::Invert));
        /// `not a`.
        "operator.not_(a)" = "operator.not_", Operator(Unary(UnaryOp::Not));
        /// `a // b, a % b`.
        "divmod(a, b)" = "divmod", Operator(QuotientAndRemainder);
    }
}
