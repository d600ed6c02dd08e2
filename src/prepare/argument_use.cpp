#include "prepare/argument_use.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "infer/inference.hpp"
#include "infer/violation.hpp"
#include "prepare/declared.hpp"

namespace yoke::detail {
namespace {

using Kind = Declaration::Kind;

/// Sets one variant of the source beside one argument.
class AccessValidator {
public:
    AccessValidator(const PreparedLaunch& launch, const Evaluation& evaluation,
                    const Inference& inference, std::size_t parameter)
        : launch_(launch),
          evaluation_(evaluation),
          summary_(evaluation.kernel),
          bytes_(evaluation.argument_values[parameter].bytes),
          found_(inference.parameters[parameter]),
          index_(parameter),
          parameter_(launch.kernel->parameters[parameter]) {}

    [[nodiscard]] const ParameterInference& found() const { return found_; }

    /// Empty unless an access is sure to be outside the array.
    [[nodiscard]] std::string overrun() const {
        const ImageShape* const image = launch_.image(index_);
        if (image != nullptr && (found_.overrun || found_.always_outside)) {
            const std::size_t at = found_.overrun ? found_.overrun->access : *found_.always_outside;
            return fmt::format(
                "{} writes outside the image, which is {}; pass a larger one, or guard the write",
                place_in_source(summary_.accesses[at]),
                describe_extent(image->kind, image->extent));
        }
        const std::uint64_t length = bytes_.size() / parameter_.type.size;
        if (found_.overrun && found_.overrun->byte < 0)
            return describe(*found_.overrun) + ", before the array; guard the access";
        if (found_.overrun) {
            return fmt::format(
                "{}, but the array has only {}; pass a longer one, or guard the access",
                describe(*found_.overrun), length);
        }
        if (!found_.always_outside) return {};
        const Access& access = summary_.accesses[*found_.always_outside];
        return fmt::format(
            "{} {} outside the array whatever the data, as it {}; pass a longer one, or guard the "
            "access",
            place_in_source(access), access.writes ? "writes" : "reads",
            length == 0 ? "is empty" : fmt::format("has only {}", length));
    }

    void refuse_write() const {
        const Access* write =
            first([](const Access& access) { return access.writes && access.certain; });
        if (write == nullptr) return;
        refuse(
            fmt::format("{} writes it, but the memory is const or a temporary; pass memory that "
                        "can take the results",
                        place_in_source(*write)));
    }

    /// How the source leaves a declared footprint unless data prevents it; or nothing.
    [[nodiscard]] std::string violation_of(const Footprint& declared) const {
        const auto violation = find_violation(evaluation_, index_, declared);
        return violation ? describe({violation->access, violation->byte}) : "";
    }

    /// Tries the items at the edges of a unit, where a footprint that is too small shows.
    void refuse_disproved(const Declaration& declaration, const Footprint& declared) const {
        const Grid& grid = launch_.grid;
        const std::size_t cut = declaration.stride.dimension.value_or(grid.dimensions - 1);
        for (const std::uint64_t unit :
             {grid.units(cut) / 2, std::uint64_t{0}, grid.units(cut) - 1}) {
            const Piece piece = grid.piece(cut, {unit, unit + 1});
            const AccessRegions touch = declared.touch(piece);
            for (const std::uint64_t id : {piece[cut].begin, piece[cut].end - 1}) {
                Sizes item;
                for (std::size_t d = 0; d < 3; ++d)
                    item[d] = d == cut ? id : piece[d].begin + piece[d].size() / 2;
                for (const SureAccess& sure : sure_accesses(evaluation_, index_, item)) {
                    const std::uint64_t byte = bytes_.begin + static_cast<std::uint64_t>(sure.byte);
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
            !launch_.kernel->features.groups) {
            refuse(fmt::format("it is declared as overwritten, but {} reads its old contents",
                               place_in_source(*read)));
        }
        return true;
    }

    /// The one reduction that all of its accesses are.
    [[nodiscard]] std::optional<MergeByReduction> reduction() const {
        const Access* any = first([](const Access&) { return true; });
        if (any == nullptr || !any->reduction || bytes_.size() % any->size != 0)
            return std::nullopt;
        const Access* unlike = first([&](const Access& access) {
            return access.reduction != any->reduction || access.scalar != any->scalar ||
                   !access.certain;
        });
        return unlike == nullptr ? std::optional(MergeByReduction{*any->reduction, any->scalar})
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

    const PreparedLaunch& launch_;
    Evaluation evaluation_;
    const KernelSummary& summary_;
    Interval bytes_;
    const ParameterInference& found_;
    std::size_t index_;
    const Parameter& parameter_;
};

/// Holds a declared use to one variant of the source.
void verify(ArgumentUse& use, const AccessValidator& validator) {
    const Kind kind = use.declaration.kind;
    if (kind != Kind::whole && kind != Kind::reduce) {
        validator.refuse_disproved(use.declaration, use.by_cut[0]);
        if (use.violation.empty()) use.violation = validator.violation_of(use.by_cut[0]);
    }
    // The atomics say how their results combine, whatever was declared.
    if (kind == Kind::reduce && validator.reduction()) use.reduce = validator.reduction();
    if (!use.declaration.overwrite || !validator.may_read_overwritten()) return;
    for (Footprint& footprint : use.by_cut) footprint.overwrites.clear();
}

/// Throws unless the launch is lenient.
void note_overrun(ArgumentUse& use, const PreparedLaunch& launch, std::string_view why) {
    KernelState& kernel = *launch.kernel;
    if (!launch.is_lenient) refuse(kernel, use.parameter, why);
    use.surely_overruns = true;
    if (kernel.has_overrun.exchange(true)) return;
    kernel.program.compiler().log()(LogLevel::error, "{}: {}. It runs all the same, on one device",
                                    describe_argument(kernel, use.parameter), why);
}

/// What leaves a part of an array may land in the rest of it.
void widen_to_array(ArgumentUse& use, const PreparedLaunch& launch) {
    Footprint all;
    all.reads = {Pattern::fixed(launch.uses[use.pointer.use].all())};
    if (use.writable) all.writes = all.reads;
    use.by_cut.fill(all);
    use.reduce.reset();
    use.inferred = false;
    use.may_overrun = true;
}

/// Adds one variant of the source to an inferred use.
void learn(ArgumentUse& use, const PreparedLaunch& launch, const AccessValidator& validator,
           bool is_first) {
    const ParameterInference& found = validator.found();
    const bool is_only = launch.kernel->analysis.variants.size() == 1;
    for (std::size_t cut = 0; cut < 3; ++cut) {
        Footprint& footprint = use.by_cut[cut];
        if (is_first) footprint = {};
        footprint.add(found.by_cut[cut]);
        if (!is_only) footprint.overwrites.clear();
        // A write that is only feared cannot be made to memory that must not change.
        if (!use.writable) footprint.writes.clear();
    }
    use.reduce =
        is_first || use.reduce == validator.reduction() ? validator.reduction() : std::nullopt;
    use.inferred = true;
    use.over_budget = use.over_budget || found.over_budget;
    use.may_overrun = use.may_overrun || found.may_overrun;
}

}  // namespace

std::vector<ArgumentValue> argument_values_of(const PreparedLaunch& launch,
                                              std::span<const std::size_t> unknown) {
    std::vector<ArgumentValue> argument_values(launch.slots.size());
    for (std::size_t i = 0; i < argument_values.size(); ++i) {
        if (const ImageShape* const image = launch.image(i)) {
            argument_values[i] = ArgumentValue::of(*image);
        } else if (const auto* pointer = launch.pointer(i)) {
            argument_values[i].bytes = pointer->bytes;
        } else if (launch.kernel->splits.matters(i) && std::ranges::count(unknown, i) == 0) {
            argument_values[i].value.assign(launch.value(i)->begin(), launch.value(i)->end());
        }
    }
    return argument_values;
}

std::vector<ArgumentUse> argument_uses(const PreparedLaunch& launch,
                                       std::span<const ArgumentValue> argument_values) {
    std::vector<ArgumentUse> uses;
    for (std::size_t i = 0; i < launch.slots.size(); ++i) {
        if (launch.pointer(i) == nullptr) continue;
        ArgumentUse use{i, *launch.pointer(i), launch.declaration(i)};
        use.writable = launch.is_writable(i);
        use.by_cut.fill(declared_footprint(launch, i, use.declaration, use.writable));
        if (use.declaration.kind == Kind::reduce) {
            use.reduce = {use.declaration.reduction, launch.kernel->parameters[i].type.scalar};
        }
        uses.push_back(std::move(use));
    }
    if (product(launch.grid.size) == 0) return uses;

    const std::vector<KernelSummary>& variants = launch.kernel->analysis.variants;
    std::vector<Inference> inferences;
    inferences.reserve(variants.size());
    for (const KernelSummary& variant : variants)
        inferences.push_back(infer(variant, launch.grid, argument_values));
    Budget budget;
    for (ArgumentUse& use : uses) {
        const auto validator_of = [&](std::size_t r) {
            return AccessValidator(launch, {variants[r], launch.grid, argument_values, budget},
                                   inferences[r], use.parameter);
        };
        for (std::size_t r = 0; r < variants.size(); ++r) {
            const AccessValidator validator = validator_of(r);
            if (!use.writable) validator.refuse_write();
            if (const std::string why = validator.overrun(); !why.empty())
                note_overrun(use, launch, why);
            if (use.declaration.kind != Kind::none) verify(use, validator);
        }
        if (!use.violation.empty()) use.declaration = {};
        for (std::size_t r = 0; r < variants.size() && use.declaration.kind == Kind::none; ++r)
            learn(use, launch, validator_of(r), r == 0);
        if (use.surely_overruns) widen_to_array(use, launch);
    }
    return uses;
}

std::optional<std::uint64_t> supported_split(const PreparedLaunch& launch,
                                             std::span<const ArgumentValue> argument_values,
                                             const ArgumentUse& use) {
    const std::size_t last = launch.grid.dimensions - 1;
    const std::uint64_t ids = launch.grid.offset[last] + launch.range.sizes()[last];
    const std::uint64_t length =
        use.pointer.bytes.size() / launch.kernel->parameters[use.parameter].type.size;
    if (length == 0 || length % ids != 0 || launch.image(use.parameter) != nullptr)
        return std::nullopt;
    const Declaration split{.kind = Kind::split, .elements = length / ids};
    const Footprint footprint = declared_footprint(launch, use.parameter, split, true);
    Budget budget;
    const auto supports = [&](const KernelSummary& variant) {
        // With one element each, items would have no use for an index from data.
        return (length > ids || !scatters(variant, use.parameter)) &&
               is_supported({variant, launch.grid, argument_values, budget}, use.parameter,
                            footprint);
    };
    return std::ranges::all_of(launch.kernel->analysis.variants, supports) ? split.elements
                                                                           : std::nullopt;
}

const Access* source_of(const KernelState& kernel, const Pattern& pattern) {
    const auto& variants = kernel.analysis.variants;
    return variants.size() == 1 && pattern.source > 0 ? &variants[0].accesses[pattern.source - 1]
                                                      : nullptr;
}

std::string place_in_source(const Access& access) {
    return fmt::format("{}:{}", access.file, access.line);
}

}  // namespace yoke::detail
