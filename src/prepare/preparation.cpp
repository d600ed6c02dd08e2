#include "prepare/preparation.hpp"

#include <yoke/error.hpp>

#include "prepare/declared.hpp"
#include "prepare/footprints.hpp"
#include "prepare/geometry.hpp"
#include "prepare/image_fit.hpp"
#include "prepare/loop_bounds.hpp"

namespace yoke::detail {
namespace {

/// Whether a pointer is given a whole array, in which analyse() could fault only its accesses.
bool is_plain(const PreparedLaunch& launch, std::size_t parameter) {
    const LaunchArguments::Pointer& pointer = *launch.pointer(parameter);
    const LaunchArguments::Use& use = launch.uses[pointer.use];
    const std::uint64_t size = launch.kernel->parameters[parameter].type.size;
    return pointer.bytes == use.all() &&
           !(pointer.read_only && launch.kernel->may_write[parameter]) &&
           (size == use.type.size || launch.is_lenient || use.size % size == 0);
}

/// Sets the launch's active ids. True if analyse() would be sure to accept it.
bool passes_by_bounds(PreparedLaunch& launch) {
    bool is_all_plain = true;
    InlineVector<DeclaredBounds, 8> declared(launch.declarations.size());
    InlineVector<ArgumentBounds, 16> arguments;
    for (std::size_t i = 0; i < launch.slots.size(); ++i) {
        ArgumentBounds& argument = arguments.emplace_back();
        if (const ImageShape* const image = launch.image(i)) {
            const auto extent = std::as_bytes(std::span(image->extent));
            argument = {extent.data(), extent.size()};
        } else if (const auto* pointer = launch.pointer(i)) {
            argument.size = pointer->bytes.size();
            is_all_plain = is_all_plain && is_plain(launch, i);
            if (declared.empty() || launch.declarations[i].kind == Declaration::Kind::none)
                continue;
            const auto bounds = declared_bounds(launch, i, launch.is_writable(i));
            is_all_plain = is_all_plain && bounds;
            if (bounds) argument.declared = &(declared[i] = *bounds);
        } else if (const Bytes* value = launch.value(i)) {
            argument = {value->data(), value->size()};
        }
    }
    const LaunchBounds::Result result = launch.kernel->bounds.evaluate(launch.grid, arguments);
    launch.active = result.active;
    return is_all_plain && !result.may_be_refused;
}

/// Whether some device that may run it cannot hold all that it touches.
bool must_be_cut(const DeviceTable& table, const PreparedLaunch& launch,
                 const InPlaceTest& in_place) {
    for (std::size_t d = 0; d < table.size(); ++d) {
        if (launch.devices->eligible[d] && !fits_whole(table, launch, d, in_place)) return true;
    }
    return false;
}

}  // namespace

void prepare(const DeviceTable& table, const std::vector<bool>& chosen, Scrutiny scrutiny,
             const InPlaceTest& in_place, PreparedLaunch& launch) {
    const bool fits = choose_geometry(table, chosen, launch);
    launch.may_not_fit = !fits;
    if (scrutiny == Scrutiny::range) return;
    for (const std::size_t i : launch.kernel->loop_bounds)
        launch.loop_magnitude +=
            magnitude_of_bound(launch.kernel->parameters[i].type.scalar, *launch.value(i));
    const bool passes = launch.items() > 0 && passes_by_bounds(launch);
    if (passes && fits && scrutiny == Scrutiny::usual) return;

    if (!fits) note_image_limits(table, launch);
    launch.analysis = analyse(launch);
    if (fits || !launch.analysis) return;
    if (launch.analysis->may_be_splittable) launch.analysis = refine(launch);
    launch.awaits_tables = launch.analysis->has_tables() && must_be_cut(table, launch, in_place);
    if (!launch.awaits_tables) return fit_devices(table, in_place, launch);
    const auto devices = std::make_shared<DeviceSet>(*launch.devices);
    devices->capacities.resize(table.size());
    launch.devices = devices;
}

void fit_devices(const DeviceTable& table, const InPlaceTest& in_place, PreparedLaunch& launch) {
    const auto devices = std::make_shared<DeviceSet>(*launch.devices);
    fit_to_memory(table, launch, *devices, in_place);
    launch.devices = devices;
}

std::shared_ptr<PreparedLaunch> confine(const DeviceTable& table, const PreparedLaunch& launch,
                                        std::span<const std::size_t> devices,
                                        const InPlaceTest& in_place) {
    auto confined = std::make_shared<PreparedLaunch>(launch);
    if (!confined->analysis) confined->analysis = analyse(launch);
    const auto only = std::make_shared<DeviceSet>(*launch.devices);
    confined->devices = only;
    for (const std::size_t device : devices) {
        only->eligible.assign(table.size(), false);
        only->eligible[device] = true;
        try {
            keep_able_devices(table, *confined, *only);
            fit_to_memory(table, *confined, *only, in_place);
            return confined;
        } catch (const ArgumentError&) {
            continue;
        }
    }
    return nullptr;
}

}  // namespace yoke::detail
