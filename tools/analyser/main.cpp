// yoke-analyser [FLAG]... < PROGRAM > SUMMARY
//
// Tells which bytes each kernel of an OpenCL C program may touch: see src/infer/summary.hpp. The
// flags are the program's own. A program that cannot be analysed still has a summary, which says
// why. With `packing_flag` last, it rewrites the program instead.
//
// It is a process of its own because a second LLVM beside a driver's crashes the process.

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <yoke/error.hpp>

#include "assembly.hpp"
#include "code_digest.hpp"
#include "frontend.hpp"
#include "infer/summary.hpp"
#include "kernel.hpp"
#include "packed_text.hpp"
#include "uses.hpp"

namespace yoke::analyser {
namespace {

detail::Summary analyse(const std::string& text, const std::vector<std::string>& flags) {
    detail::Summary summary;
    llvm::LLVMContext context;
    try {
        const auto module = compile(context, text, flags);
        replace_register_assembly(*module);
        // Listed first, because summarising adds functions to the module.
        std::vector<llvm::Function*> kernels;
        for (llvm::Function& function : *module) {
            if (function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL &&
                !function.isDeclaration()) {
                kernels.push_back(&function);
            }
        }
        const bool wants_digests = std::ranges::count(flags, detail::code_digest_flag) > 0;
        std::vector<detail::KernelUses> uses;
        for (llvm::Function* kernel : kernels) {
            uses.push_back(uses_of(*kernel));
            if (wants_digests) uses.back().code_digest = code_digest_of(*kernel);
        }
        for (std::size_t k = 0; k < kernels.size(); ++k) {
            detail::KernelSummary kernel = summarise(*kernels[k]);
            kernel.uses = std::move(uses[k]);
            summary.kernels.emplace(kernels[k]->getName().str(), std::move(kernel));
        }
    } catch (const BuildError& error) {
        summary.failure = error.what();
    }
    return summary;
}

std::string answer(const std::string& text, const std::vector<std::string>& flags) {
    if (flags.empty() || !flags.back().starts_with(detail::packing_flag))
        return detail::serialise(analyse(text, flags));
    const std::string request = flags.back().substr(detail::packing_flag.size());
    const std::size_t colon = request.find(':');
    try {
        return with_packed_parameters(text, flags, request.substr(0, colon),
                                      std::stoull(request.substr(colon + 1)));
    } catch (const std::runtime_error& error) {
        return std::string(detail::packing_refusal) + error.what();
    }
}

}  // namespace
}  // namespace yoke::analyser

int main(int argc, char** argv) {
    try {
        std::ios::sync_with_stdio(false);
        const std::string text(std::istreambuf_iterator<char>(std::cin), {});
        const std::vector<std::string> flags(argv + 1, argv + argc);
        std::cout << yoke::analyser::answer(text, flags) << std::endl;
        return std::cout ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::exception& error) {
        std::cerr << "yoke-analyser: " << error.what() << '\n';
        return EXIT_FAILURE;
    }
}
