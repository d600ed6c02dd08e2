#include "pointer_flow.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>

namespace yoke::analyser {
namespace {

/// Null unless the expression just names one.
const clang::VarDecl* named_variable(const clang::Expr& expression) {
    const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(expression.IgnoreParens());
    return name ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
}

/// The pointer or lvalue that an expression's address is worked out from, or null.
const clang::Expr* base_of(const clang::Expr& expression) {
    if (const auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(&expression))
        return element->getBase();
    if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(&expression))
        return member->getBase();
    if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&expression)) {
        const bool changes_memory =
            unary->isIncrementDecrementOp() && !named_variable(*unary->getSubExpr());
        return changes_memory ? nullptr : unary->getSubExpr();
    }
    if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(&expression)) {
        const clang::Expr* const from = cast->getSubExpr();
        if (cast->getCastKind() == clang::CK_LValueToRValue)
            return named_variable(*from) ? from : nullptr;
        return from->getType()->isPointerType() || from->getType()->isArrayType() ? from : nullptr;
    }
    if (const auto* sum = llvm::dyn_cast<clang::BinaryOperator>(&expression);
        sum && sum->isAdditiveOp())
        return sum->getLHS()->getType()->isPointerType() ? sum->getLHS() : sum->getRHS();
    return nullptr;
}

}  // namespace

void visit_statements(const clang::Stmt* root,
                      const std::function<void(const clang::Stmt&)>& visitor) {
    for (std::vector pending{root}; !pending.empty();) {
        const clang::Stmt* const statement = pending.back();
        pending.pop_back();
        if (!statement) continue;
        visitor(*statement);
        pending.insert(pending.end(), statement->child_begin(), statement->child_end());
    }
}

PointerFlow::PointerFlow(std::span<const clang::FunctionDecl* const> functions,
                         std::set<const clang::VarDecl*> parameters)
    : variables_(std::move(parameters)) {
    std::vector<std::pair<const clang::VarDecl*, const clang::Expr*>> assignments;
    const auto assign = [&](const clang::VarDecl* variable, const clang::Expr* value) {
        if (variable && value && variable->getType()->isPointerType())
            assignments.emplace_back(variable, value);
    };
    const auto note = [&](const clang::Stmt& statement) {
        if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(&statement)) {
            for (const clang::Decl* declaration : declarations->decls()) {
                if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration))
                    assign(variable, variable->getInit());
            }
        } else if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&statement)) {
            if (binary->getOpcode() == clang::BO_Assign)
                assign(named_variable(*binary->getLHS()), binary->getRHS());
        } else if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&statement)) {
            // Anything may be stored through a variable's address.
            const clang::VarDecl* const variable = named_variable(*unary->getSubExpr());
            if (unary->getOpcode() == clang::UO_AddrOf && variable) variables_.insert(variable);
        } else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&statement)) {
            const clang::FunctionDecl* const declared = call->getDirectCallee();
            const clang::FunctionDecl* const callee =
                declared ? declared->getDefinition() : nullptr;
            for (unsigned i = 0; callee && i < std::min(callee->getNumParams(), call->getNumArgs());
                 ++i)
                assign(callee->getParamDecl(i), call->getArg(i));
        }
    };
    for (const clang::FunctionDecl* function : functions)
        visit_statements(function->getBody(), note);

    for (bool has_grown = true; std::exchange(has_grown, false);) {
        for (const auto& [variable, value] : assignments) {
            if (may_come_from_them(*value)) has_grown |= variables_.insert(variable).second;
        }
    }
}

bool PointerFlow::may_come_from_them(const clang::Expr& expression) const {
    for (const clang::Expr* part = &expression; part; part = base_of(*part->IgnoreParens())) {
        if (const clang::VarDecl* const variable = named_variable(*part))
            return variables_.contains(variable);
    }
    return true;
}

}  // namespace yoke::analyser
