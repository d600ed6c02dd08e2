#pragma once

#include <cstdint>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include <yoke/fl/image.hpp>

namespace yoke::fl::reference {

/// Draws that are the same with every standard library.
class Dice {
public:
    explicit Dice(std::uint32_t seed) : engine_(seed) {}

    std::size_t below(std::size_t bound) { return engine_() % bound; }
    bool one_in(std::size_t count) { return below(count) == 0; }
    std::string pick(const std::vector<std::string>& words) { return words[below(words.size())]; }

    /// A literal for that letter of a built-in's signature. Most are ordinary, and some extreme.
    std::string literal(char letter);

    Image image(Size size);

private:
    std::mt19937 engine_;
};

/// What scripts are made of. Unfused, each built-in under each mask is a kernel to build.
struct KernelTable {
    std::vector<std::string> builtins;
    std::vector<std::string> masks;
    std::vector<std::string> arrangements;

    [[nodiscard]] static KernelTable whole();
    [[nodiscard]] static KernelTable small();
};

/// Scripts of one shape differ only in the literals that kernels take, so they share kernels.
struct Recipe {
    std::uint32_t shape = 0;
    std::uint32_t literals = 0;
    Size size;
};

/// A valid script that ends. An external script that it names is written into `folder`.
[[nodiscard]] std::string random_script(const KernelTable& kernel_table, const Recipe& recipe,
                                        const std::filesystem::path& folder);

}  // namespace yoke::fl::reference
