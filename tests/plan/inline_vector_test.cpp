#include <memory>
#include <random>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <yoke/detail/inline_vector.hpp>

namespace yoke::detail {
namespace {

using Value = std::shared_ptr<std::size_t>;
using List = InlineVector<Value, 3>;

/// A list, and a std::vector that the same is done to.
struct Twins {
    List list;
    std::vector<Value> model;
};

void change(Twins& one, Twins& other, const Value& value, std::mt19937& random) {
    const auto is_lower = [&](const Value& each) { return *each < *value; };
    switch (random() % 12) {
        case 0:
            one = other;
            break;
        case 1:
            one = std::exchange(other, {});
            break;
        case 2:
            std::swap(one, other);
            break;
        case 3:
            one.list.erase_if(is_lower);
            std::erase_if(one.model, is_lower);
            break;
        case 4:
            if (one.model.empty()) break;
            one.list.pop_back();
            one.model.pop_back();
            break;
        case 5:
            if (one.model.empty()) break;
            one.list.push_back(one.list.front());
            one.model.push_back(one.model.front());
            break;
        case 6:
            one = {{value, value}, {value, value}};
            break;
        default:
            const auto at = static_cast<std::ptrdiff_t>(random() % (one.model.size() + 1));
            EXPECT_EQ(*one.list.insert(one.list.begin() + at, value), value);
            one.model.insert(one.model.begin() + at, value);
    }
}

TEST(InlineVector, AgreesWithVectorAndEndsEachValueOnce) {
    std::vector<Value> values(8);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::make_shared<std::size_t>(i);
    std::mt19937 random(1);
    std::vector<Twins> all(3);
    for (int step = 0; step < 20'000; ++step) {
        Twins& one = all[random() % all.size()];
        Twins& other = all[random() % all.size()];
        change(one, other, values[random() % values.size()], random);
        ASSERT_EQ(std::vector(one.list.begin(), one.list.end()), one.model) << step;
        ASSERT_EQ(List(other.list) == one.list, other.model == one.model) << step;
    }
    all.clear();
    for (const Value& value : values) EXPECT_EQ(value.use_count(), 1);
}

}  // namespace
}  // namespace yoke::detail
