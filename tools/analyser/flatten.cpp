#include "flatten.hpp"

#include <map>
#include <set>
#include <vector>

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "ir.hpp"
#include "limits.hpp"

namespace yoke::analyser {
namespace {

/// Checks that a function can be flattened, before any time goes into it.
class InlineCheck {
public:
    /// The function's size once its calls are inlined.
    std::size_t measure(const llvm::Function& function) {
        if (const auto known = sizes_.find(&function); known != sizes_.end()) return known->second;
        callers_.insert(&function);
        std::size_t size = 0;
        for (const llvm::Instruction& instruction : llvm::instructions(function)) {
            size += measure(instruction);
            if (size > limits::instructions) {
                throw Unsupported(place_of(function), "the code is too long to analyse: over " +
                                                          std::to_string(limits::instructions) +
                                                          " instructions");
            }
        }
        callers_.erase(&function);
        return sizes_[&function] = size;
    }

private:
    std::size_t measure(const llvm::Instruction& instruction) {
        const auto refuse = [&](const std::string& why) {
            throw Unsupported(place_of(instruction), why);
        };
        if (llvm::isa<llvm::IndirectBrInst>(instruction)) refuse("a computed goto is not analysed");
        const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        if (!call) return 1;

        if (call->isInlineAsm()) refuse("inline assembly is not analysed");
        const llvm::Function* callee = call->getCalledFunction();
        if (!callee) refuse("an indirect call is not analysed");
        const std::string name = callee->getName().str();
        if (name.starts_with("__enqueue_kernel")) refuse("enqueue_kernel() is not analysed");
        if (callers_.contains(callee)) refuse(name + "() is recursive");
        if (callers_.size() > limits::depth) refuse("calls are nested too deeply to analyse");
        return 1 + measure(*callee);
    }

    std::map<const llvm::Function*, std::size_t> sizes_;
    std::set<const llvm::Function*> callers_;
};

void inline_calls(llvm::Function& function) {
    std::vector<llvm::CallBase*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) calls.push_back(call);
    }
    while (!calls.empty()) {
        llvm::CallBase& call = *calls.back();
        calls.pop_back();
        if (call.getCalledFunction()->isDeclaration()) continue;

        llvm::InlineFunctionInfo info;
        const llvm::InlineResult result =
            llvm::InlineFunction(call, info, /*MergeAttributes=*/false, /*CalleeAAR=*/nullptr,
                                 /*InsertLifetime=*/false);
        if (!result.isSuccess()) {
            throw Unsupported(place_of(call), std::string("the call is not analysed: ") +
                                                  result.getFailureReason());
        }
        calls.insert(calls.end(), info.InlinedCallSites.begin(), info.InlinedCallSites.end());
    }
}

/// Tuned kernels make an index volatile to steer a compiler, but only its item can change it.
void drop_volatile_of_private_integers(llvm::Function& function) {
    const auto is_private = [](const llvm::Value* address, const llvm::Type* type) {
        return !type->isFPOrFPVectorTy() &&
               llvm::isa<llvm::AllocaInst>(address->stripInBoundsOffsets());
    };
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
            if (is_private(load->getPointerOperand(), load->getType())) load->setVolatile(false);
        } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
            if (is_private(store->getPointerOperand(), store->getValueOperand()->getType()))
                store->setVolatile(false);
        }
    }
}

void promote_variables(llvm::Function& function) {
    llvm::FunctionAnalysisManager analyses;
    analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
    analyses.registerPass([] { return llvm::TargetIRAnalysis(); });
    analyses.registerPass([] { return llvm::AssumptionAnalysis(); });
    analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
    llvm::SROAPass(llvm::SROAOptions::PreserveCFG).run(function, analyses);
}

/// Clang leaves `__constant int radius = 3;` in memory.
void fold_constant_loads(llvm::Function& function) {
    const llvm::DataLayout& layout = function.getParent()->getDataLayout();
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
        auto* address = load ? llvm::dyn_cast<llvm::Constant>(load->getPointerOperand()) : nullptr;
        if (!address) continue;
        if (auto* value = llvm::ConstantFoldLoadFromConstPtr(address, load->getType(), layout)) {
            load->replaceAllUsesWith(value);
        }
    }
}

}  // namespace

llvm::Function& flatten(llvm::Function& kernel) {
    InlineCheck().measure(kernel);
    // The original stays as it is, for kernels that call it.
    llvm::ValueToValueMapTy copies;
    llvm::Function& copy = *llvm::CloneFunction(&kernel, copies);
    inline_calls(copy);
    llvm::EliminateUnreachableBlocks(copy);
    drop_volatile_of_private_integers(copy);
    promote_variables(copy);
    fold_constant_loads(copy);
    return copy;
}

}  // namespace yoke::analyser
