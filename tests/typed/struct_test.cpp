#include <yoke/describe.hpp>

#include "support/rig.hpp"

namespace yoke::test {
namespace {

using testing::HasSubstr;

enum class Phase : std::uint16_t { solid, liquid };

struct Bond {
    char kind = 0;
    double strength = 0;
    bool operator==(const Bond&) const = default;
};
YOKE_DESCRIBE(Bond, kind, strength)

struct alignas(64) Atom {
    bool alive = false;
    float3 position;
    int secret = 0;
    std::array<Bond, 2> bonds{};
    short grid[2][3]{};
    Phase phase = Phase::solid;
    int global = 0;
    bool operator==(const Atom&) const = default;
};
YOKE_DESCRIBE(Atom, alive, position, bonds, grid, phase, global)

struct Base {
    int first;
};
struct Derived : Base {
    float second;
};
BOOST_DESCRIBE_STRUCT(Base, (), (first))
BOOST_DESCRIBE_STRUCT(Derived, (Base), (second))

#pragma pack(push, 1)
struct Packed {
    char tag;
    int word;
};
#pragma pack(pop)
YOKE_DESCRIBE(Packed, tag, word)

/// Fields that are not described lie where padding could.
struct Ticket {
    char kind = 'k';
    char seat = 's';
    float price = 2;
    double time = 0;
    float tax = 3;
    int serial = 77;
    bool operator==(const Ticket&) const = default;
};
YOKE_DESCRIBE(Ticket, kind, price, time, tax)

struct Booking {
    std::array<Ticket, 2> tickets{};
    short code = 0;
    bool operator==(const Booking&) const = default;
};
YOKE_DESCRIBE(Booking, tickets)

struct Parcel {
    double mass = 1;
    float charge = 5;
    int id = 9;
    bool operator==(const Parcel&) const = default;
};
YOKE_DESCRIBE(Parcel, mass, charge)

namespace other {
struct Bond {
    int strength;
};
YOKE_DESCRIBE(Bond, strength)
}  // namespace other

std::vector<Atom> atoms() {
    std::vector<Atom> all(500);
    for (int i = 0; Atom & atom : all) {
        const auto f = static_cast<float>(++i);
        atom = {i % 3 > 0,
                {f, 2, 3},
                i,
                {{{'a', f}, {'b', -f}}},
                {{1, 2, 3}, {4, 5, static_cast<short>(i)}},
                Phase::solid,
                i};
    }
    return all;
}

static_assert(sizeof(float3) == 16 && alignof(float3) == 16 && sizeof(uchar3) == 4 &&
              sizeof(double16) == 128);

TEST(Structs, ADeclarationPutsEveryFieldWhereTheHostHasIt) {
    const Runtime runtime = separate({1, 1});
    const Kernel kernel = runtime
                              .compile(R"(
        kernel void age(global Atom* atoms, Bond bond, Derived both) {
            global Atom* a = atoms + get_global_id(0);
            a->position.z += a->alive;
            a->bonds[1] = bond;
            a->grid[1][0] = a->grid[1][2] + a->bonds[0].kind;
            a->phase = 1;
            a->global_ += both.first * (int)both.second;
        })",
                                       {.preamble = struct_source<Atom, Bond, Derived>()})
                              .kernel("age");
    std::vector<Atom> values = atoms();
    std::vector<Atom> expected = values;
    for (Atom& a : expected) {
        a.position.z += a.alive ? 1 : 0;
        a.bonds[1] = {'z', 0.25};
        a.grid[1][0] = static_cast<short>(a.grid[1][2] + 'a');
        a.phase = Phase::liquid;
        a.global += 42;
    }
    for_each(kernel, values, Bond{'z', 0.25}, Derived{{6}, 7});
    EXPECT_TRUE(values == expected);
}

TEST(Structs, ADeviceThatWouldLayOneOutOtherwiseFailsToBuild) {
    const BuildOptions options{.defines = {{"char", "int"}}, .preamble = struct_source<Bond>()};
    EXPECT_THAT([&] { (void)separate({1}).compile("kernel void k(global Bond* b) {}", options); },
                refuses<BuildError>("Bond_strength_is_at_8"));
    EXPECT_THAT(
        [] { (void)separate({1}).compile("\nnonsense", {.preamble = struct_source<Bond>()}); },
        refuses<BuildError>("<source>:2"));
}

TEST(Structs, ThoseThatNoDeviceCouldHoldAreRefused) {
    EXPECT_THAT([] { (void)(struct_source<Bond, other::Bond>()); },
                refuses("two structs", "'Bond'"));
    EXPECT_THAT([] { (void)struct_source<Packed>(); },
                refuses("'word'", "'Packed'", "multiples of 4"));
}

TEST(Structs, SizesAndVectorTypesAreComparedThroughTypedefs) {
    struct Triple {
        float x, y, z;
    };
    const Kernel kernel = separate({1})
                              .compile(R"(
        typedef float3 point;
        kernel void shift(global point* p, point by) { p[get_global_id(0)] += by; })")
                              .kernel("shift");
    std::vector<Triple> triples(4);
    std::vector<int3> ints(4);
    std::vector<float3> points(4, {1, 2, 3});
    EXPECT_THAT([&] { for_each(kernel, triples, float3{}); }, refuses("12 bytes", "16 bytes"));
    EXPECT_THAT([&] { for_each(kernel, points, Triple{}); }, refuses("12 bytes", "16"));
    EXPECT_THAT([&] { for_each(kernel, ints, float3{}); }, refuses("int3", "float3"));
    EXPECT_THAT([&] { for_each(kernel, points, int3{}); }, refuses("int3", "float3"));
    for_each(kernel, points, float3{10, 20, 30});
    EXPECT_TRUE(points.back() == (float3{11, 22, 33}));
}

TEST(Structs, ALambdaReachesNestedFieldsAndArrays) {
    const auto step = [](auto& a, const auto& bond) {
        auto old = a;
        auto first = a.bonds[0];
        a.bonds[0] = a.bonds[1];
        a.bonds[1] = first;
        if_(a.alive && old.global % 2 == 0, [&] {
            a.position += old.position * 0.5F;
            a.phase = Phase::liquid;
            a.bonds[old.global / 2 % 2] = bond;
        });
        a.alive = !old.alive;
        a.grid[0][old.global % 3] = old.grid[1][2];
        old.grid[1][2] = 0;
    };
    std::vector<Atom> values = atoms();
    std::vector<Atom> expected = values;
    for (Atom& atom : expected) step(atom, Bond{'q', 8});
    for_each(separate({2, 1}), values, Bond{'q', 8}, step);
    EXPECT_TRUE(values == expected) << for_each_source(values, Bond{}, step);
}

TEST(Structs, CopiesHaveTheFieldsThatAreNotDescribed) {
    const auto ticket = [](int k) {
        return Ticket{'a', static_cast<char>(k), static_cast<float>(k % 7), 1, 2, k};
    };
    std::vector<Booking> from(100);
    for (int k = 0; Booking & booking : from) {
        booking = {{ticket(k), ticket(k + 1001)}, static_cast<short>(k)};
        ++k;
    }
    const std::vector<Ticket> spares{ticket(5000), ticket(6000)};
    std::vector<Booking> to(from.size());
    std::vector<Parcel> parcels(from.size(), {0, 0, 0});
    const auto step = [](auto& a, auto& b, auto& parcel, auto given, const auto& all) {
        auto old = a;
        std::swap(old.tickets[0], old.tickets[1]);
        b = old;
        if_(
            a.tickets[0].price < 2, [&] { a.tickets[1] = given; },
            [&] { a.tickets[0] = all[cast<int>(a.tickets[0].price) % 2]; });
        parcel = {b.tickets[0].price};
    };
    std::vector<Booking> expected_from = from;
    std::vector<Booking> expected_to = to;
    std::vector<Parcel> expected_parcels = parcels;
    for (std::size_t k = 0; k < from.size(); ++k)
        step(expected_from[k], expected_to[k], expected_parcels[k], ticket(42), spares);
    for_each(separate({1, 1}), from, to, parcels, ticket(42), table(spares), step);
    EXPECT_TRUE(from == expected_from);
    EXPECT_TRUE(to == expected_to);
    EXPECT_TRUE(parcels == expected_parcels);
}

TEST(Structs, BracesThatWouldFillAnUndescribedFieldAreRefused) {
    std::vector<Ticket> tickets(1);
    EXPECT_THAT([&] { (void)for_each_source(tickets, [](auto& t) {
                          t = {'a', 'b'};
                      }); },
                refuses("makes a 'Ticket'", "assign its fields"));
}

TEST(Structs, LambdasTakeTablesOfThemAndNamesakes) {
    const Runtime runtime = separate({1, 1});
    const auto bonds = runtime.array<Bond>({{'a', 3}, {'b', 4}});
    std::vector<other::Bond> weak(100, {1});
    const auto strengthen = [](auto& bond, auto all) {
        bond.strength = all[bond.strength].strength * all[0].strength;
    };
    for_each(runtime, weak, table(bonds), strengthen);
    EXPECT_EQ(weak.back().strength, 12);
    EXPECT_THAT(for_each_source(weak, table(bonds), strengthen),
                HasSubstr("global Bond *arg1, global const Bond_ *arg2"));
}

}  // namespace
}  // namespace yoke::test
