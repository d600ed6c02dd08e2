#include "infer/generator/generator.hpp"

#include <algorithm>
#include <utility>

#include "infer/generator/kernel_generator.hpp"

namespace yoke::test {
namespace {

detail::Grid random_grid(const RandomKernel& kernel, Dice& dice) {
    detail::Grid grid{.dimensions = kernel.dimensions};
    const bool has_offset = dice.percent(25);
    for (std::size_t d = 0; d < grid.dimensions; ++d) {
        const bool is_line = grid.dimensions == 1;
        grid.group[d] =
            is_line ? dice.one_of({1, 2, 3, 4, 8, 16, 32, 64}) : dice.one_of({1, 2, 2, 3, 4});
        grid.size[d] = grid.group[d] * dice.between(1, grid.dimensions == 3 ? 3 : 6);
        if (!kernel.sees_groups && dice.percent(30)) grid.size[d] += dice.between(0, 3);
        if (!has_offset) continue;
        grid.offset[d] = dice.percent(85)
                             ? dice.between(0, 9)
                             : dice.one_of<std::int64_t>({250, 32760, 0x7ffffff8, 0xfffffff8});
    }
    return grid;
}

}  // namespace

RandomKernel random_kernel(std::string name, Dice& dice) {
    return generator::Generator(std::move(name), dice).generate();
}

RandomLaunch random_launch(const RandomKernel& kernel, Dice& dice) {
    using enum generator::ScalarParameter;
    RandomLaunch launch{
        random_grid(kernel, dice), std::vector<Integer>(scalar_count),
        static_cast<TableKind>(dice.between(0, static_cast<int>(TableKind::padded)))};
    const auto about = [&](Integer size) {
        return dice.percent(70) ? size : std::max<Integer>(1, size + dice.between(-3, 3));
    };
    Integer items = 1;
    for (std::size_t d = 0; d < 3; ++d) {
        const std::uint64_t skipped = launch.grid.offset[d] < 1000 ? launch.grid.offset[d] : 0;
        launch.scalars[width + d] =
            d < kernel.dimensions ? about(skipped + launch.grid.size[d]) : 1;
        items *= launch.scalars[width + d];
    }
    launch.scalars[count] = about(items);
    launch.scalars[few] = dice.between(0, 5);
    launch.scalars[wild] = kernel.variables[wild].type.wrap(
        dice.percent(60)
            ? dice.between(-8, 40)
            : dice.one_of<std::int64_t>({200, 255, 32767, 65536, 1 << 23, 1 << 24, 0x7ffffff0,
                                         0x80000000, 0xfffffff0, 0x100000001}));
    return launch;
}

}  // namespace yoke::test
