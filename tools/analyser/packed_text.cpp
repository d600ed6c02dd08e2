// The kernel swaps each packed parameter for a *tagged* pointer, which no memory has: its top byte
// names the buffer, and the rest counts the array's own bytes. So pointer arithmetic is as it was.
// Each access first turns its address into a real one, and every function is handed the buffers.

#include "packed_text.hpp"

#include <bit>
#include <set>
#include <stdexcept>
#include <vector>

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include "builtin.hpp"
#include "frontend.hpp"
#include "pointer_flow.hpp"

namespace yoke::analyser {
namespace {

constexpr std::string_view locate_source =
#include "locate.cl.inc"
    ;

/// No driver's addresses have a top byte from here to twice this.
constexpr unsigned first_tag = 0x40;

/// With more accesses than this, a compiler takes minutes over a search that is inlined in each.
constexpr std::size_t max_inlined_accesses = 24;

/// Parameters that share a buffer share a tag, so that they compare as they did.
std::string tagged_start(unsigned buffer) {
    std::string text;
    llvm::raw_string_ostream out(text);
    for (unsigned b = 0; b <= buffer; ++b) {
        if (b < buffer) out << "yoke_buffer" << buffer << " == yoke_buffer" << b << " ? ";
        out << 2 * (first_tag + b) + 1 << "UL << 55" << (b < buffer ? " : " : "");
    }
    return text;
}

/// Text that goes in at an offset, in place of so many bytes.
struct Insertion {
    unsigned offset = 0;
    /// Among those at one offset: closers come first, the inner before the outer, and then openers,
    /// the outer before the inner.
    std::int64_t order = 0;
    std::string text;
    unsigned replaced = 0;

    // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the comparison with 0 that this implies.
    friend auto operator<=>(const Insertion&, const Insertion&) = default;
};

class PackingRewriter {
public:
    PackingRewriter(clang::ASTContext& context, std::string_view kernel, std::uint64_t parameters)
        : context_(context),
          sources_(context.getSourceManager()),
          buffers_(std::popcount(parameters)) {
        if (context.getLangOpts().CPlusPlus) throw std::runtime_error("it is C++");
        std::vector<const clang::FunctionDecl*> functions;
        for (const clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) {
            const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
            if (!function || !function->doesThisDeclarationHaveABody()) continue;
            functions.push_back(function);
            if (std::string_view(function->getName()) == kernel) kernel_ = function;
        }
        if (!kernel_) throw std::runtime_error("the text lacks the kernel");

        const PointerFlow flow(functions, tag_parameters(parameters));
        for (const clang::FunctionDecl* function : functions) {
            if (function != kernel_) hand_buffers_to(*function);
            visit_statements(function->getBody(),
                             [&](const clang::Stmt& statement) { visit(statement, flow); });
        }
    }

    [[nodiscard]] std::string applied_to(std::string_view text) const {
        std::string result = locating_functions();
        unsigned done = 0;
        for (const Insertion& insertion : insertions_) {
            result.append(text.substr(done, insertion.offset - done)).append(insertion.text);
            done = insertion.offset + insertion.replaced;
        }
        return result.append(text.substr(done));
    }

private:
    /// Such as ", yoke_buffer0, yoke_buffer1".
    [[nodiscard]] std::string buffers(const std::string& type = "") const {
        std::string list;
        for (int b = 0; b < buffers_; ++b) list += ", " + type + "yoke_buffer" + std::to_string(b);
        return list;
    }

    [[nodiscard]] std::string locating_functions() const {
        std::string text(locate_source);
        if (accesses_ > max_inlined_accesses) text += "__attribute__((noinline)) ";
        text += "ulong yoke_locate(ulong address" + buffers("ulong ") + ") {";
        for (int b = 0; b < buffers_; ++b) {
            text += " if (address >> 56 == " + std::to_string(first_tag + b) +
                    ") return yoke_locate_in(yoke_buffer" + std::to_string(b) + ", address);";
        }
        return text + " return address; }\n#line 1\n";
    }

    [[noreturn]] void refuse(clang::SourceLocation place, const std::string& why) const {
        const clang::PresumedLoc presumed = sources_.getPresumedLoc(place);
        throw std::runtime_error(std::string(presumed.getFilename()) + ":" +
                                 std::to_string(presumed.getLine()) + ": " + why);
    }

    /// Where a token is written. Only an argument of one of the compiler's own macros, such as
    /// as_float(), is sure to be used in just one way.
    [[nodiscard]] clang::SourceLocation written_at(clang::SourceLocation token) const {
        clang::SourceLocation place = token;
        while (sources_.isMacroArgExpansion(place) &&
               !sources_.isWrittenInMainFile(
                   sources_.getSpellingLoc(sources_.getImmediateExpansionRange(place).getBegin())))
            place = sources_.getImmediateSpellingLoc(place);
        if (!place.isFileID() || !sources_.isWrittenInMainFile(place))
            refuse(token, "a macro hides an access or a call");
        return place;
    }

    [[nodiscard]] unsigned begin_of(clang::SourceLocation token) const {
        return sources_.getFileOffset(written_at(token));
    }

    [[nodiscard]] unsigned end_of(clang::SourceLocation token) const {
        return begin_of(token) + clang::Lexer::MeasureTokenLength(written_at(token), sources_,
                                                                  context_.getLangOpts());
    }

    void surround(const clang::Expr& expression, std::string before, std::string after,
                  int layer = 0) {
        const unsigned begin = begin_of(expression.getBeginLoc());
        const unsigned end = end_of(expression.getEndLoc());
        // Of two that surround the same text, the one with the higher layer is outside.
        const std::int64_t size = 2 * std::int64_t{end - begin} + layer;
        constexpr std::int64_t closers = -(std::int64_t{1} << 40);
        ++accesses_;
        insertions_.insert({begin, -size, std::move(before)});
        insertions_.insert({end, closers + size, std::move(after)});
    }

    /// A declaration of a pointer, or with no name its type.
    [[nodiscard]] std::string pointer_to(clang::QualType target,
                                         const std::string& name = "") const {
        std::string text;
        llvm::raw_string_ostream out(text);
        context_.getPointerType(target).print(out, context_.getPrintingPolicy(), name);
        return out.str();
    }

    std::set<const clang::VarDecl*> tag_parameters(std::uint64_t bits) {
        std::set<const clang::VarDecl*> tagged;
        std::string prologue;
        for (unsigned b = 0; bits != 0; bits &= bits - 1, ++b) {
            const auto index = static_cast<unsigned>(std::countr_zero(bits));
            if (index >= kernel_->getNumParams()) throw std::runtime_error("no such parameter");
            const clang::ParmVarDecl& parameter = *kernel_->getParamDecl(index);
            if (parameter.getName().empty()) refuse(parameter.getLocation(), "it has no name");
            const clang::QualType target = parameter.getType()->getPointeeType();
            const unsigned begin = begin_of(parameter.getLocation());
            insertions_.insert({begin, 0, "yoke_packed" + std::to_string(b),
                                end_of(parameter.getLocation()) - begin});
            llvm::raw_string_ostream(prologue)
                << " const ulong yoke_buffer" << b << " = (ulong)yoke_packed" << b << "; "
                << pointer_to(target, parameter.getName().str()) << " = (" << pointer_to(target)
                << ")(" << tagged_start(b) << ");";
            tagged.insert(&parameter);
        }
        constexpr std::int64_t first = -(std::int64_t{1} << 41);
        insertions_.insert({end_of(kernel_->getBody()->getBeginLoc()), first, prologue});
        return tagged;
    }

    void hand_buffers_to(const clang::FunctionDecl& function) {
        for (const clang::FunctionDecl* declaration : function.redecls()) {
            const clang::FunctionTypeLoc type = declaration->getFunctionTypeLoc();
            if (!type) refuse(declaration->getLocation(), "a function is declared by its type");
            const unsigned open = end_of(type.getLParenLoc());
            const unsigned close = begin_of(type.getRParenLoc());
            if (declaration->getNumParams() > 0) {
                insertions_.insert({close, 0, buffers("ulong ")});
            } else {
                insertions_.insert({open, 0, buffers("ulong ").substr(1), close - open});
            }
        }
    }

    static bool is_global(clang::QualType type) {
        return type.getAddressSpace() == clang::LangAS::opencl_global;
    }

    static bool points_to_global(const clang::Expr& pointer) {
        return pointer.getType()->isPointerType() && is_global(pointer.getType()->getPointeeType());
    }

    void locate_pointer(const clang::Expr& pointer, const PointerFlow& flow) {
        if (!points_to_global(pointer) || !flow.may_come_from_them(pointer)) return;
        surround(pointer,
                 "((" + pointer_to(pointer.getType()->getPointeeType()) + ")yoke_locate((ulong)(",
                 ")" + buffers() + "))", 1);
    }

    /// Whether it lies in a field that has less than its type's alignment, as a packed one has.
    [[nodiscard]] bool is_misaligned_member(const clang::Expr& lvalue) const {
        const clang::Expr* const part = lvalue.IgnoreParens();
        if (const auto* element = llvm::dyn_cast<clang::ArraySubscriptExpr>(part)) {
            const clang::Expr& array = *element->getBase()->IgnoreParenImpCasts();
            return array.getType()->isArrayType() && is_misaligned_member(array);
        }
        const auto* member = llvm::dyn_cast<clang::MemberExpr>(part);
        if (!member) return false;
        const clang::ValueDecl* const field = member->getMemberDecl();
        return context_.getDeclAlign(field) < context_.getTypeAlignInChars(field->getType()) ||
               (!member->isArrow() && is_misaligned_member(*member->getBase()));
    }

    /// For one that is read or written. A vector's lanes have no addresses of their own.
    void locate_lvalue(const clang::Expr& accessed, const PointerFlow& flow) {
        const clang::Expr& lvalue = *accessed.IgnoreParens();
        if (const auto* lanes = llvm::dyn_cast<clang::ExtVectorElementExpr>(&lvalue)) {
            return lanes->isArrow() ? locate_pointer(*lanes->getBase(), flow)
                                    : locate_lvalue(*lanes->getBase(), flow);
        }
        if (const auto* lane = llvm::dyn_cast<clang::ArraySubscriptExpr>(&lvalue);
            lane && lane->getBase()->getType()->isVectorType())
            return locate_lvalue(*lane->getBase(), flow);
        if (!lvalue.isLValue() || !is_global(lvalue.getType()) || !flow.may_come_from_them(lvalue))
            return;
        const std::string close = ")" + buffers() + ")";
        if (!is_misaligned_member(lvalue)) {
            return surround(lvalue, "(*(" + pointer_to(lvalue.getType()) + ")yoke_locate((ulong)&(",
                            close + ")");
        }
        const std::string type =
            lvalue.getType().getUnqualifiedType().getAsString(context_.getPrintingPolicy());
        surround(lvalue,
                 "(((__global struct __attribute__((packed)) { " + type +
                     " yoke_value; }*)yoke_locate((ulong)&(",
                 close + ")->yoke_value)");
    }

    /// vloadN(index, p) becomes vloadN(0, index * N + p), located.
    void locate_vector(const clang::CallExpr& call, std::string_view name,
                       const PointerFlow& flow) {
        const clang::Expr& pointer = *call.getArg(call.getNumArgs() - 1)->IgnoreImpCasts();
        const clang::Expr& converted = global_operand(call.getArg(call.getNumArgs() - 1));
        if (!points_to_global(converted) || !flow.may_come_from_them(converted)) return;
        const bool is_padded = take(name, "a");
        take(name, "_half");
        unsigned lanes = take_number(name).value_or(1);
        if (is_padded && lanes == 3) lanes = 4;

        const clang::Expr& index = *call.getArg(call.getNumArgs() - 2);
        const unsigned begin = begin_of(index.getBeginLoc());
        const unsigned comma = end_of(index.getEndLoc());
        const unsigned end = end_of(pointer.getEndLoc());
        const std::string type = pointer_to(converted.getType()->getPointeeType());
        ++accesses_;
        constexpr std::int64_t outside = std::int64_t{1} << 39;
        insertions_.insert({begin, -outside, "0, (" + type + ")yoke_locate((ulong)((size_t)("});
        insertions_.insert({comma, -outside, ") * " + std::to_string(lanes) + " + (" + type + ")(",
                            begin_of(pointer.getBeginLoc()) - comma});
        insertions_.insert({end, -outside, "))" + buffers() + ")"});
    }

    /// A built-in's argument as it was before any conversion to the generic address space.
    const clang::Expr& global_operand(const clang::Expr* argument) {
        const auto* cast = llvm::dyn_cast<clang::ImplicitCastExpr>(argument);
        if (!cast || cast->getCastKind() != clang::CK_AddressSpaceConversion) return *argument;
        located_conversions_.insert(cast);
        return *cast->getSubExpr();
    }

    void visit_call(const clang::CallExpr& call, const PointerFlow& flow) {
        const clang::FunctionDecl* const callee = call.getDirectCallee();
        if (!callee) refuse(call.getBeginLoc(), "the call is indirect");
        if (callee->getDefinition() == kernel_) return;
        if (callee->getDefinition()) {
            insertions_.insert({begin_of(call.getRParenLoc()), 0,
                                buffers().substr(call.getNumArgs() > 0 ? 0 : 1)});
            return;
        }
        std::string_view name = callee->getName();
        if (call.getNumArgs() >= 2 && (take(name, "vload") || take(name, "vstore")))
            return locate_vector(call, name, flow);
        for (const clang::Expr* argument : call.arguments()) {
            const clang::Expr& pointer = global_operand(argument);
            if (name == "async_work_group_strided_copy" && points_to_global(pointer) &&
                flow.may_come_from_them(pointer))
                refuse(call.getBeginLoc(), "a strided copy spans the gaps");
            locate_pointer(pointer, flow);
        }
    }

    /// Whether it makes another address or a size of an operand, which it neither reads nor writes.
    static bool takes_only_addresses(const clang::Stmt& statement) {
        if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&statement))
            return unary->getOpcode() == clang::UO_AddrOf || unary->isLValue();
        if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(&statement))
            return cast->getCastKind() == clang::CK_ArrayToPointerDecay || cast->isLValue();
        const auto* expression = llvm::dyn_cast<clang::Expr>(&statement);
        return expression &&
               (expression->isLValue() || llvm::isa<clang::UnaryExprOrTypeTraitExpr>(expression));
    }

    void visit(const clang::Stmt& statement, const PointerFlow& flow) {
        // Not every read has a conversion in the tree: that of as_float(*p) has none.
        if (!takes_only_addresses(statement)) {
            for (const clang::Stmt* child : statement.children()) {
                const auto* operand = llvm::dyn_cast_or_null<clang::Expr>(child);
                if (operand && operand->isLValue()) locate_lvalue(*operand, flow);
            }
        }
        if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(&statement)) {
            const clang::Expr& from = *cast->getSubExpr();
            if (cast->getCastKind() == clang::CK_AddressSpaceConversion && points_to_global(from) &&
                !located_conversions_.contains(cast) && flow.may_come_from_them(from))
                refuse(cast->getBeginLoc(), "the pointer becomes a generic one");
        } else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&statement)) {
            visit_call(*call, flow);
        } else if (llvm::isa<clang::BlockExpr, clang::AtomicExpr>(statement)) {
            refuse(statement.getBeginLoc(), "a block or a compiler's own atomic is not rewritten");
        }
    }

    clang::ASTContext& context_;
    const clang::SourceManager& sources_;
    const clang::FunctionDecl* kernel_ = nullptr;
    int buffers_;
    std::size_t accesses_ = 0;
    std::set<Insertion> insertions_;
    std::set<const clang::CastExpr*> located_conversions_;
};

}  // namespace

std::string with_packed_parameters(const std::string& text, std::span<const std::string> flags,
                                   std::string_view kernel, std::uint64_t parameters) {
    std::string rewritten;
    parse(text, flags, [&](clang::ASTContext& context) {
        rewritten = PackingRewriter(context, kernel, parameters).applied_to(text);
    });
    // A type may have no name where it is used.
    parse(rewritten, flags, [](clang::ASTContext&) {});
    return rewritten;
}

}  // namespace yoke::analyser
