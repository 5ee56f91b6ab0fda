#include "polydom/program/Builder.h"

namespace polydom {
namespace {

constexpr Flags nsw{.nsw = true};

Expr relate(Predicate predicate, const Expr &a, const Expr &b) {
  return Expr::combine(Op::Compare, {a, b}, {}, predicate);
}

} // namespace

Expr operator+(const Expr &a, const Expr &b) { return Expr::combine(Op::Add, {a, b}, nsw); }
Expr operator-(const Expr &a, const Expr &b) { return Expr::combine(Op::Sub, {a, b}, nsw); }
Expr operator-(const Expr &a) { return 0 - a; }
Expr operator*(const Expr &a, const Expr &b) { return Expr::combine(Op::Mul, {a, b}, nsw); }
Expr operator/(const Expr &a, const Expr &b) { return Expr::combine(Op::SDiv, {a, b}); }
Expr operator%(const Expr &a, const Expr &b) { return Expr::combine(Op::SRem, {a, b}); }
Expr operator<<(const Expr &a, const Expr &b) { return Expr::combine(Op::Shl, {a, b}, nsw); }
Expr operator>>(const Expr &a, const Expr &b) { return Expr::combine(Op::AShr, {a, b}); }
Expr operator&(const Expr &a, const Expr &b) { return Expr::combine(Op::And, {a, b}); }
Expr operator|(const Expr &a, const Expr &b) { return Expr::combine(Op::Or, {a, b}); }
Expr operator^(const Expr &a, const Expr &b) { return Expr::combine(Op::Xor, {a, b}); }
Expr operator==(const Expr &a, const Expr &b) { return relate(Predicate::Eq, a, b); }
Expr operator!=(const Expr &a, const Expr &b) { return relate(Predicate::Ne, a, b); }
Expr operator<(const Expr &a, const Expr &b) { return relate(Predicate::Slt, a, b); }
Expr operator<=(const Expr &a, const Expr &b) { return relate(Predicate::Sle, a, b); }
Expr operator>(const Expr &a, const Expr &b) { return relate(Predicate::Sgt, a, b); }
Expr operator>=(const Expr &a, const Expr &b) { return relate(Predicate::Sge, a, b); }
Expr operator&&(const Expr &a, const Expr &b) { return Expr::combine(Op::Select, {a, b, false}); }
Expr operator||(const Expr &a, const Expr &b) { return Expr::combine(Op::Select, {a, true, b}); }
Expr operator!(const Expr &a) { return a ^ true; }

} // namespace polydom
