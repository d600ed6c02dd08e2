#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace clang {
class ASTContext;
}

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace yoke::analyser {

/// A call of it stands for a macro that each driver defines as some `int`.
inline constexpr std::string_view device_value_function = "__yoke_device_value";

/// Compiles OpenCL C to unoptimised spir64 IR with line tables, and opens no file to do so. Of the
/// user's `flags`, only those that change the text's meaning are used.
///
/// Throws BuildError with the first error, as "file:line: message". It is an error to expand a
/// macro whose value depends on the device, unless `device_value_function` can stand for it.
[[nodiscard]] std::unique_ptr<llvm::Module> compile(llvm::LLVMContext& context,
                                                    const std::string& text,
                                                    std::span<const std::string> flags);

/// Parses it in the same way, and gives `use` its syntax tree. Throws as compile() does, and what
/// `use` throws.
void parse(const std::string& text, std::span<const std::string> flags,
           const std::function<void(clang::ASTContext&)>& use);

}  // namespace yoke::analyser
