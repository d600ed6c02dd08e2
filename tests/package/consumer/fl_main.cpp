#include <cstdint>
#include <vector>

#include <yoke/fl/runner.hpp>

int main(int argc, char** argv) {
    if (argc != 2) return 2;
    const yoke::Runtime rt;
    const yoke::fl::Runner runner(rt);
    const yoke::fl::Script script = yoke::fl::Script::parse("Main:\n    Set_v 1\n");
    runner.run(script, yoke::fl::Size{2, 2}).image().save(argv[1]);
    return yoke::fl::Image::load(argv[1]).rgba == std::vector<std::uint8_t>(16, 255) ? 0 : 1;
}
