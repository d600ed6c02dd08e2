#include "launch/argument_use.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "infer/inference.hpp"
#include "launch/declared.hpp"

namespace yoke::detail {
namespace {

using Kind = Declaration::Kind;

/// Sets one reading of the source beside one argument.
class Evidence {
public:
    Evidence(const Launch& launch, const KernelSummary& summary, std::span<const Actual> actuals,
             const ParameterInference& found, std::size_t parameter)
        : launch_(launch),
          summary_(summary),
          actuals_(actuals),
          found_(found),
          index_(parameter),
          parameter_(launch.kernel->parameters[parameter]) {}

    void refuse_overrun() const {
        if (!found_.overrun) return;
        if (found_.overrun->byte < 0)
            refuse(describe(*found_.overrun) + ", before the array; guard the access");
        refuse(fmt::format("{}, but the array has only {}; pass a longer one, or guard the access",
                           describe(*found_.overrun),
                           actuals_[index_].bytes.size() / parameter_.type.size));
    }

    void refuse_write_through_const() const {
        const Access* write =
            first([](const Access& access) { return access.writes && access.certain; });
        if (write == nullptr || !parameter_.is_const) return;
        refuse(fmt::format("the pointer is const, but {} writes through it; take the const away",
                           place_in_source(*write)));
    }

    /// Tries the items at the edges of a unit, where a footprint that is too small shows.
    void refuse_disproved(const Declaration& declaration, const Footprint& declared) const {
        const Grid& grid = launch_.grid;
        const std::size_t cut = declaration.stride.dimension.value_or(grid.dimensions - 1);
        for (const std::uint64_t unit :
             {grid.units(cut) / 2, std::uint64_t{0}, grid.units(cut) - 1}) {
            const Piece piece = grid.piece(cut, {unit, unit + 1});
            const Touch touch = declared.touch(piece);
            for (const std::uint64_t id : {piece[cut].begin, piece[cut].end - 1}) {
                Sizes item;
                for (std::size_t d = 0; d < 3; ++d)
                    item[d] = d == cut ? id : piece[d].begin + piece[d].size() / 2;
                for (const SureAccess& sure :
                     sure_accesses(summary_, grid, actuals_, index_, item)) {
                    const std::uint64_t byte =
                        actuals_[index_].bytes.begin + static_cast<std::uint64_t>(sure.byte);
                    const Region allowed =
                        summary_.accesses[sure.access].writes ? touch.written : touch.all();
                    if (!(allowed & Interval{byte, byte + 1}).empty()) continue;
                    refuse(
                        fmt::format("for id {}, {}, outside the declared footprint; correct it, or "
                                    "leave it out",
                                    id, describe(sure)));
                }
            }
        }
    }

    /// Whether the kernel may read what it is declared to overwrite. Throws if it plainly does.
    [[nodiscard]] bool may_read_overwritten() const {
        const Access* read =
            first([](const Access& access) { return access.reads && access.certain; });
        if (read == nullptr) return false;
        // A read that follows a store in its own block is not in the summary.
        const Access* other_write = first([&](const Access& access) {
            return access.writes && (access.offset != read->offset || access.guard != read->guard);
        });
        if (other_write == nullptr && read->exact && summary_.loops.empty() &&
            !launch_.kernel->usage.groups) {
            refuse(fmt::format("it is declared as overwritten, but {} reads its old contents",
                               place_in_source(*read)));
        }
        return true;
    }

    /// The one reduction that all of its accesses are.
    [[nodiscard]] std::optional<Division::Reduce> reduction() const {
        const Access* any = first([](const Access&) { return true; });
        if (any == nullptr || !any->reduction || actuals_[index_].bytes.size() % any->size != 0)
            return std::nullopt;
        const Access* unlike = first([&](const Access& access) {
            return access.reduction != any->reduction || access.scalar != any->scalar ||
                   !access.certain;
        });
        return unlike == nullptr ? std::optional(Division::Reduce{*any->reduction, any->scalar})
                                 : std::nullopt;
    }

private:
    [[noreturn]] void refuse(std::string_view why) const {
        detail::refuse(*launch_.kernel, index_, why);
    }

    template <class Test>
    [[nodiscard]] const Access* first(Test test) const {
        const auto found = std::ranges::find_if(
            found_.accesses, [&](std::size_t a) { return test(summary_.accesses[a]); });
        return found != found_.accesses.end() ? &summary_.accesses[*found] : nullptr;
    }

    [[nodiscard]] std::string describe(const SureAccess& sure) const {
        const Access& access = summary_.accesses[sure.access];
        return fmt::format("{} {} index {}", place_in_source(access),
                           access.writes ? "writes" : "reads",
                           floor_divide(sure.byte, parameter_.type.size));
    }

    const Launch& launch_;
    const KernelSummary& summary_;
    std::span<const Actual> actuals_;
    const ParameterInference& found_;
    std::size_t index_;
    const Parameter& parameter_;
};

/// Holds a declared use to one reading of the source.
void verify(ArgumentUse& use, const Evidence& evidence) {
    const Kind kind = use.declaration.kind;
    if (kind != Kind::whole && kind != Kind::reduce)
        evidence.refuse_disproved(use.declaration, use.by_cut[0]);
    if (!use.declaration.overwrite || !evidence.may_read_overwritten()) return;
    for (Footprint& footprint : use.by_cut) footprint.overwrites.clear();
}

/// Adds one reading of the source to an inferred use.
void learn(ArgumentUse& use, const Launch& launch, const ParameterInference& found,
           const Evidence& evidence, bool is_first) {
    const bool is_only = launch.kernel->analysis.readings.size() == 1;
    for (std::size_t cut = 0; cut < 3; ++cut) {
        Footprint& footprint = use.by_cut[cut];
        if (is_first) footprint = {};
        footprint.add(found.by_cut[cut]);
        if (!is_only) footprint.overwrites.clear();
        // A write that is only feared cannot be made to memory that must not change.
        if (!use.writable) footprint.writes.clear();
    }
    use.reduce =
        is_first || use.reduce == evidence.reduction() ? evidence.reduction() : std::nullopt;
    use.inferred = true;
    use.may_overrun = use.may_overrun || found.may_overrun;
}

}  // namespace

std::vector<ArgumentUse> argument_uses(const Launch& launch, const Range& range,
                                       const std::vector<Binding>& bindings,
                                       std::span<const Actual> actuals) {
    std::vector<ArgumentUse> uses;
    for (std::size_t i = 0; i < bindings.size(); ++i) {
        const auto* argument = std::get_if<ArrayArgument>(&bindings[i]);
        if (argument == nullptr) continue;
        ArgumentUse use{i, std::get<Launch::Pointer>(launch.slots[i]), argument->declaration};
        use.by_cut.fill(declared_footprint(launch, range, i, use.declaration));
        if (use.declaration.kind == Kind::reduce) {
            use.reduce = {use.declaration.reduction, launch.kernel->parameters[i].type.scalar};
        }
        use.writable = !is_read_only(launch, *argument, use.pointer) &&
                       launch.kernel->parameters[i].space == AddressSpace::global;
        uses.push_back(std::move(use));
    }
    if (product(launch.grid.size) == 0) return uses;

    const std::vector<KernelSummary>& readings = launch.kernel->analysis.readings;
    for (const KernelSummary& reading : readings) {
        const Inference inference = infer(reading, launch.grid, actuals);
        for (ArgumentUse& use : uses) {
            const ParameterInference& found = inference.parameters[use.parameter];
            const Evidence evidence(launch, reading, actuals, found, use.parameter);
            evidence.refuse_write_through_const();
            evidence.refuse_overrun();
            if (use.declaration.kind == Kind::none) {
                learn(use, launch, found, evidence, &reading == &readings.front());
            } else {
                verify(use, evidence);
            }
        }
    }
    return uses;
}

bool is_read_only(const Launch& launch, const ArrayArgument& argument,
                  const Launch::Pointer& pointer) {
    const auto* memory = std::get_if<HostMemory>(&argument.memory);
    return launch.uses[pointer.use].array->read_only || (memory != nullptr && memory->read_only);
}

const Access* source_of(const KernelState& kernel, const Pattern& pattern) {
    const auto& readings = kernel.analysis.readings;
    return readings.size() == 1 && pattern.source > 0 ? &readings[0].accesses[pattern.source - 1]
                                                      : nullptr;
}

std::string place_in_source(const Access& access) {
    return fmt::format("{}:{}", access.file, access.line);
}

}  // namespace yoke::detail
