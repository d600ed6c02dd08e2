#pragma once

#include <functional>
#include <set>
#include <span>

namespace clang {
class Expr;
class FunctionDecl;
class Stmt;
class VarDecl;
}  // namespace clang

namespace yoke::analyser {

/// Calls `visitor` with a statement and all that it holds, each before its parts.
void visit_statements(const clang::Stmt* root,
                      const std::function<void(const clang::Stmt&)>& visitor);

/// Tells from a syntax tree which pointers may come from some parameters.
class PointerFlow {
public:
    PointerFlow(std::span<const clang::FunctionDecl* const> functions,
                std::set<const clang::VarDecl*> parameters);

    /// For a pointer, or for an lvalue that one leads to. It errs on the side of "may".
    [[nodiscard]] bool may_come_from_them(const clang::Expr& expression) const;

private:
    std::set<const clang::VarDecl*> variables_;  ///< Those that may hold such a pointer.
};

}  // namespace yoke::analyser
