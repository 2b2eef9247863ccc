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
        /// What `a += b` makes of a number.
        "operator.iadd(a, b)" = "operator.iadd", Operator(Augmented(BinaryOp::Add));
        /// What `a -= b` makes of a number.
        "operator.isub(a, b)" = "operator.isub", Operator(Augmented(BinaryOp::Subtract));
        /// What `a *= b` makes of a number.
        "operator.imul(a, b)" = "operator.imul", Operator(Augmented(BinaryOp::Multiply));
        /// What `a /= b` makes of a number.
        "operator.itruediv(a, b)" = "operator.itruediv", Operator(Augmented(BinaryOp::Divide));
        /// What `a //= b` makes of a number.
        "operator.ifloordiv(a, b)" = "operator.ifloordiv", Operator(Augmented(BinaryOp::FloorDivide));
        /// What `a %= b` makes of a number.
        "operator.imod(a, b)" = "operator.imod", Operator(Augmented(BinaryOp::Modulo));
        /// What `a **= b` makes of a number.
        "operator.ipow(a, b)" = "operator.ipow", Operator(Augmented(BinaryOp::Power));
        /// What `a <<= b` makes of a number.
        "operator.ilshift(a, b)" = "operator.ilshift", Operator(Augmented(BinaryOp::ShiftLeft));
        /// What `a >>= b` makes of a number.
        "operator.irshift(a, b)" = "operator.irshift", Operator(Augmented(BinaryOp::ShiftRight));
        /// What `a &= b` makes of a number.
        "operator.iand(a, b)" = "operator.iand", Operator(Augmented(BinaryOp::BitAnd));
        /// What `a |= b` makes of a number.
        "operator.ior(a, b)" = "operator.ior", Operator(Augmented(BinaryOp::BitOr));
        /// What `a ^= b` makes of a number.
        "operator.ixor(a, b)" = "operator.ixor", Operator(Augmented(BinaryOp::BitXor));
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
        /// `a is b`.
        "operator.is_(a, b)" = "operator.is_", Operator(Compare(CompareOp::Is));
        /// `a is not b`.
        "operator.is_not(a, b)" = "operator.is_not", Operator(Compare(CompareOp::IsNot));
        /// `b in a`.
        "operator.contains(a, b)" = "operator.contains", Operator(Contains);
        /// `a[b]`.
        "operator.getitem(a, b)" = "operator.getitem", Operator(GetItem);
        /// `a[b] = c`.
        "operator.setitem(a, b, c)" = "operator.setitem", Operator(SetItem);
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
