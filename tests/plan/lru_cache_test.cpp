#include "support/lru_cache.hpp"

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

namespace yoke::detail {
namespace {

template <std::size_t Capacity>
void compare_with_list() {
    std::mt19937 random(Capacity);
    LruCache<std::string, int, Capacity> cache;
    std::vector<std::pair<std::string, int>> list;  // Latest used first.
    for (int round = 0; round < 3000; ++round) {
        const std::string key = std::to_string(random() % (2 * Capacity + 1));
        const auto entry = std::ranges::find(list, key, &std::pair<std::string, int>::first);
        const bool is_known = entry != list.end();
        if (is_known) std::rotate(list.begin(), entry, entry + 1);
        if (random() % 2 == 0) {
            const int* found = cache.find(key);
            ASSERT_EQ(found != nullptr ? *found : -1, is_known ? list.front().second : -1);
            continue;
        }
        ASSERT_EQ(cache.put(key, round), round);
        if (!is_known) list.emplace(list.begin(), key, 0);
        list.front().second = round;
        if (list.size() > Capacity) list.pop_back();
    }
}

TEST(LruCache, AgreesWithAListThatMovesEachUseToItsFront) {
    compare_with_list<1>();
    compare_with_list<3>();
    compare_with_list<40>();
}

}  // namespace
}  // namespace yoke::detail
