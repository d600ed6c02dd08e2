#include "frontend.hpp"

#include <array>
#include <exception>
#include <optional>
#include <string_view>
#include <vector>

#include <clang/Basic/LangStandard.h>
#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <clang/Frontend/FrontendActions.h>
#include <yoke/error.hpp>

namespace yoke::analyser {
namespace {

constexpr const char* base_header =
#include "opencl-c-base.h.inc"
    ;

constexpr const char* header_path = "/opencl-c-base.h";
constexpr const char* device_header_path = "/device-values.h";
constexpr const char* source_path = "<source>";

constexpr auto fixed_arguments = std::to_array<const char*>({
    "-triple=spir64",
    "-O0",
    "-disable-O0-optnone",
    "-disable-llvm-passes",
    "-discard-value-names",
    "-debug-info-kind=line-tables-only",
    "-fdebug-compilation-dir=/",  // Any other folder would be cut off the front of paths.
    "-fdeclare-opencl-builtins",
    "-fgnu-keywords",  // Drivers accept `asm`.
    "-fno-caret-diagnostics",
    "-Wno-everything",
    "-include",
    header_path,
    "-include",
    device_header_path,
});

/// Those that are an `int` wherever they are defined.
constexpr auto device_value_macros = std::to_array<std::string_view>({
    "__OPENCL_VERSION__",
    "__OPENCL_C_VERSION__",
    "__OPENCL_CPP_VERSION__",
    "__IMAGE_SUPPORT__",
    "__NV_CL_C_VERSION",
    "__AMDGCN_WAVEFRONT_SIZE",
    "__AMDGCN_WAVEFRONT_SIZE__",
    "__clang_major__",
    "__clang_minor__",
    "__clang_patchlevel__",
});

/// Makes values that nothing is known of from those that the text has. Code that needs a constant
/// there, or that tests one in an #if, does not compile.
std::string device_header_for(std::string_view text) {
    const std::string function(device_value_function);
    std::string header;
    for (const std::string_view macro : device_value_macros) {
        if (text.find(macro) == std::string_view::npos) continue;
        header.append("#undef ").append(macro).append("\n#define ").append(macro);
        header.append(" ").append(function).append("()\n");
    }
    if (header.empty()) return header;
    return header + "#ifdef __cplusplus\nextern \"C\"\n#endif\n__attribute__((const)) int " +
           function + "(void);\n";
}

class FirstError : public clang::DiagnosticConsumer {
public:
    void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                          const clang::Diagnostic& diagnostic) override {
        DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
        if (level < clang::DiagnosticsEngine::Error || !message.empty()) return;
        if (diagnostic.hasSourceManager()) {
            const clang::PresumedLoc place =
                diagnostic.getSourceManager().getPresumedLoc(diagnostic.getLocation());
            if (place.isValid()) {
                message = place.getFilename();
                message.append(":").append(std::to_string(place.getLine())).append(": ");
            }
        }
        llvm::SmallString<128> text;
        diagnostic.FormatDiagnostic(text);
        message += text.str();
    }

    std::string message;
};

/// Reports an error where the user's code expands a macro that another compiler may define
/// differently. The library has already settled the conditions of #if.
class DeviceMacroWatch : public clang::PPCallbacks {
public:
    explicit DeviceMacroWatch(clang::Preprocessor& preprocessor)
        : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()) {}

    void MacroExpands(const clang::Token& token, const clang::MacroDefinition& definition,
                      clang::SourceRange /*range*/, const clang::MacroArgs* /*args*/) override {
        if (preprocessor_.isParsingIfOrElifDirective() || in_header(token.getLocation())) return;
        const llvm::StringRef name = token.getIdentifierInfo()->getName();
        if (!depends_on_device(name, definition.getMacroInfo()->getDefinitionLoc())) return;

        clang::DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
        const unsigned id = diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                        "the macro %0 can differ between devices");
        diagnostics.Report(token.getLocation(), id) << name;
    }

    /// A name or a string that was made of a stand-in is not the one that a device would make.
    static void check_token(clang::Preprocessor& preprocessor, const clang::Token& token) {
        if (!token.is(clang::tok::identifier) && !token.isLiteral()) return;
        llvm::SmallString<64> buffer;
        const std::string_view word = preprocessor.getSpelling(token, buffer);
        if (word == device_value_function ||
            word.find(device_value_function) == std::string_view::npos)
            return;
        clang::DiagnosticsEngine& diagnostics = preprocessor.getDiagnostics();
        diagnostics.Report(token.getLocation(),
                           diagnostics.getCustomDiagID(
                               clang::DiagnosticsEngine::Error,
                               "a macro that can differ between devices is pasted or quoted"));
    }

private:
    bool in_header(clang::SourceLocation location) const {
        return sources_.getFilename(sources_.getSpellingLoc(location)) == header_path;
    }

    bool depends_on_device(std::string_view name, clang::SourceLocation definition) const {
        if (definition.isValid()) {
            if (sources_.isWrittenInMainFile(definition) ||
                sources_.getFilename(definition) == device_header_path)
                return false;
            if (in_header(definition)) {
                return name.starts_with("cl_") || name.starts_with("__opencl_");
            }
        }
        return !name.starts_with("CL_VERSION_") && name != "__LINE__" && name != "__FILE__" &&
               name != "__COUNTER__" && name != "_Pragma";
    }

    clang::Preprocessor& preprocessor_;
    const clang::SourceManager& sources_;
};

class WatchedCompilation : public clang::EmitLLVMOnlyAction {
public:
    using EmitLLVMOnlyAction::EmitLLVMOnlyAction;

protected:
    bool BeginSourceFileAction(clang::CompilerInstance& compiler) override {
        clang::Preprocessor& preprocessor = compiler.getPreprocessor();
        preprocessor.addPPCallbacks(std::make_unique<DeviceMacroWatch>(preprocessor));
        preprocessor.setTokenWatcher([&preprocessor](const clang::Token& token) {
            DeviceMacroWatch::check_token(preprocessor, token);
        });
        return EmitLLVMOnlyAction::BeginSourceFileAction(compiler);
    }
};

class Parsing : public clang::SyntaxOnlyAction {
public:
    explicit Parsing(const std::function<void(clang::ASTContext&)>& use) : use_(use) {}

    std::exception_ptr error;  ///< Clang's own frames cannot pass one on.

protected:
    void EndSourceFileAction() override {
        try {
            if (!getCompilerInstance().getDiagnostics().hasErrorOccurred())
                use_(getCompilerInstance().getASTContext());
        } catch (const std::exception&) {
            error = std::current_exception();
        }
    }

private:
    const std::function<void(clang::ASTContext&)>& use_;
};

bool is_cpp(std::string_view version) {
    return version.find("++") != std::string_view::npos;
}

/// A version that is later than clang's is read as the latest that it knows.
std::string known_version(const std::string& version) {
    if (clang::LangStandard::getLangKind(version) != clang::LangStandard::lang_unspecified)
        return version;
    return is_cpp(version) ? "CLC++2021" : "CL3.0";
}

/// Runs an action on a compiler that has its input, and says whether that succeeded.
using Action = std::function<bool(clang::CompilerInstance&)>;

bool run_clang(const Action& action, const std::string& text,
               const std::vector<const char*>& arguments, FirstError& errors) {
    clang::CompilerInstance compiler;
    clang::DiagnosticsEngine argument_errors(new clang::DiagnosticIDs, new clang::DiagnosticOptions,
                                             &errors, /*ShouldOwnClient=*/false);
    if (!clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), arguments,
                                                   argument_errors)) {
        return false;
    }
    compiler.createDiagnostics(&errors, /*ShouldOwnClient=*/false);

    const auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    if (files->setCurrentWorkingDirectory("/")) return false;
    files->addFile(header_path, 0, llvm::MemoryBuffer::getMemBuffer(base_header));
    files->addFile(device_header_path, 0,
                   llvm::MemoryBuffer::getMemBufferCopy(device_header_for(text)));
    files->addFile(source_path, 0, llvm::MemoryBuffer::getMemBuffer(text));
    compiler.createFileManager(files);
    return action(compiler);
}

void run_in_some_version(const Action& action, const std::string& text,
                         std::span<const std::string> flags) {
    std::vector<const char*> arguments(fixed_arguments.begin(), fixed_arguments.end());
    // Drivers differ in the version that they assume.
    std::vector<std::string> versions{"CL1.2", "CL2.0", "CL3.0"};
    for (const std::string& flag : flags) {
        if (flag.starts_with("-cl-std="))
            versions = {known_version(flag.substr(flag.find('=') + 1))};
        // The second defines a macro that #if may test.
        if (flag == "-cl-single-precision-constant" || flag == "-cl-fast-relaxed-math") {
            arguments.push_back(flag.c_str());
        }
    }

    std::optional<std::string> first_error;
    for (const std::string& version : versions) {
        const std::string standard = "-cl-std=" + version;
        std::vector<const char*> all = arguments;
        all.push_back(standard.c_str());
        // By C99's rules, a plain `inline` function gets no body at -O0.
        if (!is_cpp(version)) all.push_back("-fgnu89-inline");
        all.insert(all.end(), {is_cpp(version) ? "-xclcpp" : "-xcl", source_path});
        FirstError errors;
        if (run_clang(action, text, all, errors)) return;
        if (!first_error) first_error = errors.message;
    }
    throw BuildError(first_error->empty() ? "clang failed and gave no reason" : *first_error);
}

}  // namespace

std::unique_ptr<llvm::Module> compile(llvm::LLVMContext& context, const std::string& text,
                                      std::span<const std::string> flags) {
    std::unique_ptr<llvm::Module> module;
    const auto emit = [&](clang::CompilerInstance& compiler) {
        WatchedCompilation compilation(&context);
        if (compiler.ExecuteAction(compilation)) module = compilation.takeModule();
        return module != nullptr;
    };
    run_in_some_version(emit, text, flags);
    return module;
}

void parse(const std::string& text, std::span<const std::string> flags,
           const std::function<void(clang::ASTContext&)>& use) {
    Parsing parsing(use);
    run_in_some_version(
        [&](clang::CompilerInstance& compiler) { return compiler.ExecuteAction(parsing); }, text,
        flags);
    if (parsing.error) std::rethrow_exception(parsing.error);
}

}  // namespace yoke::analyser
