#include "fl/language/loader.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "fl/language/limits.hpp"
#include "fl/language/parser.hpp"
#include "program/text_file.hpp"

namespace yoke::fl::detail {
namespace {

namespace fs = std::filesystem;

class Loader {
public:
    explicit Loader(const ParseOptions& options) : options_(options) {}

    /// Reads the file if there is no text.
    std::shared_ptr<const Program> entry(const fs::path& path,
                                         std::optional<std::string_view> text) {
        Symbols symbols(options_.symbols.begin(), options_.symbols.end());
        symbols.emplace("ENTRY");
        const auto program = std::make_shared<Program>();
        program->file = path.string();
        program->is_whole = false;
        try {
            const std::string bytes = text ? std::string() : yoke::detail::read_file(path);
            const ImportRules rules = parse(text.value_or(bytes), std::move(symbols), *program);
            if (rules.only_as_import) {
                diagnostics_.error(*rules.only_as_import,
                                   "this option forbids running the file as the entry script; use "
                                   "it through '--define script'");
            }
            program->is_whole = true;
        } catch (const ScriptError& limit) {
            for (const Diagnostic& diagnostic : limit.diagnostics()) diagnostics_.add(diagnostic);
        } catch (const BuildError& error) {
            diagnostics_.error({program->file, 0, 0, {}}, error.what());
        }
        program->diagnostics = diagnostics_.as_found();
        return program;
    }

private:
    struct External {
        std::shared_ptr<const Program> program;  ///< Null if it cannot be read.
        std::string refusal;                     ///< Why it cannot be used, or empty.
    };

    struct Open {
        std::string identity;
        std::string name;
    };

    ImportRules parse(std::string_view bytes, Symbols symbols, Program& program) {
        ImportRules rules =
            parse_lines(preprocess(bytes, program.file, std::move(symbols), budget_, diagnostics_),
                        program, diagnostics_);
        program.dialect = options_.dialect.value_or(program.dialect);
        for (Define& define : program.defines) {
            if (diagnostics_.has_enough_errors()) break;
            if (define.kind == Define::Kind::script && !define.path.empty()) attach_script(define);
        }
        return rules;
    }

    void attach_script(Define& define) {
        const std::string identity = identity_of(define.path);
        if (auto first = std::ranges::find(open_, identity, &Open::identity);
            first != open_.end()) {
            std::string cycle;
            for (; first != open_.end(); ++first) cycle += first->name + " -> ";
            return diagnostics_.error(
                define.place,
                fmt::format("the script defines form a cycle: {}{}", cycle, define.path.string()));
        }
        auto found = externals_.find(identity);
        if (found == externals_.end()) {
            open_.push_back({identity, define.path.string()});
            found = externals_.emplace(identity, read_external(define)).first;
            open_.pop_back();
        }
        define.script = found->second.program;
        if (!found->second.refusal.empty()) diagnostics_.error(define.place, found->second.refusal);
    }

    External read_external(const Define& define) {
        const auto program = std::make_shared<Program>();
        program->file = define.path.string();
        try {
            if (open_.size() > limits::script_depth) {
                throw OverLimit(
                    fmt::format("external scripts nest deeper than the limit of {} levels",
                                limits::script_depth));
            }
            const ImportRules rules =
                parse(yoke::detail::read_file(define.path), {"IMPORTED"}, *program);
            return {program, why_not_importable(*program, rules)};
        } catch (const OverLimit& limit) {
            throw ScriptError({{define.place, limit.what()}});
        } catch (const BuildError& error) {
            return {nullptr, error.what()};
        }
    }

    static std::string why_not_importable(const Program& program, const ImportRules& rules) {
        if (const std::optional<Place>& rule = rules.never_as_import) {
            return fmt::format("{} cannot be an external script, since {}:{} sets Import.NoImport",
                               cited(program.file), rule->file, rule->line);
        }
        if (program.main) return {};
        return fmt::format("the external script {} has no function 'Main'", cited(program.file));
    }

    const ParseOptions& options_;
    ReadingBudget budget_;
    Diagnostics diagnostics_;
    std::map<std::string, External> externals_;
    /// The entry is not among them: under `if ENTRY`, a script can use itself without a cycle.
    std::vector<Open> open_;
};

}  // namespace

std::shared_ptr<const Program> load_program(const fs::path& path, const ParseOptions& options) {
    return Loader(options).entry(path, std::nullopt);
}

std::shared_ptr<const Program> parse_program(std::string_view text, const fs::path& name,
                                             const ParseOptions& options) {
    return Loader(options).entry(name, text);
}

std::vector<const Program*> programs_of(const Program& entry) {
    std::vector<const Program*> programs{&entry};
    std::set<const Program*> seen;
    for (std::size_t next = 0; next < programs.size(); ++next) {
        for (const Define& define : programs[next]->defines) {
            const Program* script = define.script.get();
            if (script != nullptr && seen.insert(script).second) programs.push_back(script);
        }
    }
    return programs;
}

}  // namespace yoke::fl::detail
