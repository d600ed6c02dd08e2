#include "code_digest.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/Support/SHA256.h>
#include <llvm/Support/raw_ostream.h>

#include "assembly.hpp"
#include "flatten.hpp"
#include "ir.hpp"
#include "uses.hpp"

namespace yoke::analyser {
namespace {

/// Attributes and metadata are hints, and are printed as numbers that the rest of the module sets.
void strip_hints(llvm::Function& function) {
    llvm::stripDebugInfo(function);
    for (llvm::Argument& argument : function.args()) argument.setName("");
    for (llvm::BasicBlock& block : function) block.setName("");
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        instruction.setName("");
        instruction.dropUnknownNonDebugMetadata();
        if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) call->setAttributes({});
    }
}

std::string operations_of(const llvm::Function& function) {
    std::string text;
    llvm::raw_string_ostream out(text);
    llvm::ModuleSlotTracker slots(function.getParent(), /*ShouldInitializeAllMetadata=*/false);
    out << *function.getFunctionType() << '\n';
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
        instruction.print(out, slots);
        out << '\n';
    }
    for (const llvm::GlobalObject* const object : reached_from(function)) {
        if (const auto* callee = llvm::dyn_cast<llvm::Function>(object)) {
            out << callee->getFnAttribute(assembly_attribute).getValueAsString();
        } else {
            object->print(out, slots);
        }
        out << '\n';
    }
    // The instructions give only these types' names.
    for (const llvm::StructType* const type : function.getParent()->getIdentifiedStructTypes())
        out << *type << '\n';
    return text;
}

}  // namespace

std::string code_digest_of(llvm::Function& kernel) {
    try {
        llvm::Function& copy = flatten(kernel);
        strip_hints(copy);
        const std::string text = operations_of(copy);
        copy.eraseFromParent();
        return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(text)));
    } catch (const Unsupported&) {
        return {};
    }
}

}  // namespace yoke::analyser
