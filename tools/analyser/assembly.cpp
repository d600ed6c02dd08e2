#include "assembly.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <vector>

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace yoke::analyser {
namespace {

/// None touches memory, jumps, or involves another work-item.
constexpr auto arithmetic_opcodes = std::to_array<std::string_view>({
    "abs",  "add",  "addc",  "and",  "bfe",  "bfi",   "bfind", "brev", "clz",  "cnot", "copysign",
    "cos",  "cvt",  "div",   "dp2a", "dp4a", "ex2",   "fma",   "lg2",  "lop3", "mad",  "mad24",
    "madc", "max",  "min",   "mov",  "mul",  "mul24", "neg",   "not",  "or",   "popc", "prmt",
    "rcp",  "rem",  "rsqrt", "sad",  "selp", "set",   "setp",  "shf",  "shl",  "shr",  "sin",
    "slct", "sqrt", "sub",   "subc", "tanh", "testp", "xor",
});

struct Equivalent {
    std::string_view statement;
    std::string_view symbol;
    unsigned bits = 32;  ///< Of the result and of each operand.
    unsigned operands = 1;
};

constexpr auto equivalent_builtins = std::to_array<Equivalent>({
    {"popc.b32 $0 $1", "_Z8popcountj"},
    {"clz.b32 $0 $1", "_Z3clzj"},
    {"mul.hi.u32 $0 $1 $2", "_Z6mul_hijj", 32, 2},
    {"mul.hi.s32 $0 $1 $2", "_Z6mul_hiii", 32, 2},
    {"mul.hi.u64 $0 $1 $2", "_Z6mul_himm", 64, 2},
    {"mul.hi.s64 $0 $1 $2", "_Z6mul_hill", 64, 2},
});

using AssemblyWords = llvm::SmallVector<llvm::StringRef>;

AssemblyWords split_at(llvm::StringRef text, llvm::StringRef delimiters) {
    AssemblyWords parts;
    llvm::SplitString(text, parts, delimiters);
    return parts;
}

/// A special register, such as `%ctaid`, and a variable are names that it has not declared.
bool is_arithmetic(llvm::StringRef text) {
    if (text.find_first_of("%[/\"") != llvm::StringRef::npos) return false;
    std::set<llvm::StringRef> registers;
    const auto is_operand = [&](llvm::StringRef word) {
        return registers.contains(word) ||
               llvm::isDigit(word.size() > 1 && word[0] == '$' ? word[1] : word[0]);
    };
    for (const llvm::StringRef statement : split_at(text, ";")) {
        const AssemblyWords all = split_at(statement, " \t\r\n,{}|!@-");
        llvm::ArrayRef<llvm::StringRef> words = all;
        if (!words.empty() && registers.contains(words.front())) words = words.drop_front();
        if (words.empty()) continue;
        if (words.front() == ".reg") {
            registers.insert(words.begin(), words.end());
            continue;
        }
        const auto [opcode, type] = words.front().split('.');
        if (type.empty() || std::ranges::count(arithmetic_opcodes, std::string_view(opcode)) == 0 ||
            !llvm::all_of(words.drop_front(), is_operand))
            return false;
    }
    return true;
}

bool holds_numbers(const llvm::Type* type) {
    if (type->isStructTy()) return llvm::all_of(type->subtypes(), holds_numbers);
    return type->isVoidTy() || type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy();
}

/// An operand in memory is a pointer.
bool stays_in_registers(const llvm::InlineAsm& assembly) {
    return llvm::all_of(assembly.getFunctionType()->subtypes(), holds_numbers) &&
           assembly.getConstraintString().find('~') == std::string::npos &&
           is_arithmetic(assembly.getAsmString());
}

llvm::Function* equivalent_of(const llvm::InlineAsm& assembly, llvm::Module& module) {
    const std::string statement = llvm::join(split_at(assembly.getAsmString(), " \t\r\n,;"), " ");
    const auto found = std::ranges::find(equivalent_builtins, statement, &Equivalent::statement);
    if (found == equivalent_builtins.end()) return nullptr;
    llvm::Type* const number = llvm::Type::getIntNTy(module.getContext(), found->bits);
    llvm::FunctionType* const type =
        llvm::FunctionType::get(number, std::vector(found->operands, number), /*isVarArg=*/false);
    // A tied operand would renumber the others.
    if (type != assembly.getFunctionType() ||
        llvm::any_of(assembly.getConstraintString(), llvm::isDigit))
        return nullptr;
    auto* const builtin =
        llvm::dyn_cast<llvm::Function>(module.getOrInsertFunction(found->symbol, type).getCallee());
    return builtin != nullptr && builtin->isDeclaration() && builtin->getFunctionType() == type
               ? builtin
               : nullptr;
}

llvm::Function* stand_in_for(const llvm::InlineAsm& assembly, llvm::Module& module) {
    llvm::Function* const function = llvm::Function::Create(
        assembly.getFunctionType(), llvm::GlobalValue::ExternalLinkage, "asm", module);
    function->addFnAttr(assembly_attribute,
                        llvm::StringRef(assembly.getAsmString()).str() + ':' +
                            llvm::StringRef(assembly.getConstraintString()).str());
    return function;
}

}  // namespace

void replace_register_assembly(llvm::Module& module) {
    std::vector<llvm::CallInst*> calls;
    for (llvm::Function& function : module) {
        for (llvm::Instruction& instruction : llvm::instructions(function)) {
            auto* const call = llvm::dyn_cast<llvm::CallInst>(&instruction);
            if (call != nullptr && call->isInlineAsm()) calls.push_back(call);
        }
    }
    for (llvm::CallInst* const call : calls) {
        const auto& assembly = *llvm::cast<llvm::InlineAsm>(call->getCalledOperand());
        if (!stays_in_registers(assembly)) continue;
        llvm::Function* callee = equivalent_of(assembly, module);
        if (callee == nullptr) callee = stand_in_for(assembly, module);
        callee->setCallingConv(llvm::CallingConv::SPIR_FUNC);
        call->setCalledFunction(callee);
        call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
        call->setDoesNotAccessMemory();
    }
}

}  // namespace yoke::analyser
