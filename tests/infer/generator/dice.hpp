#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

namespace yoke::test {

/// Random choices from a seed.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : engine_(seed) {}

    /// Both ends included.
    std::int64_t between(std::int64_t low, std::int64_t high) {
        return low + static_cast<std::int64_t>(engine_() % (high - low + 1));
    }

    bool percent(std::int64_t chance) { return between(0, 99) < chance; }

    template <class T>
    T one_of(const std::vector<T>& choices) {
        return choices[engine_() % choices.size()];
    }
    template <class T>
    T one_of(std::initializer_list<T> choices) {
        return choices.begin()[engine_() % choices.size()];
    }

private:
    std::mt19937_64 engine_;
};

}  // namespace yoke::test
