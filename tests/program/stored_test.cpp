// Signatures and summaries, as they are read back.

#include <string>

#include <gmock/gmock.h>

#include <yoke/error.hpp>

#include "infer/summary.hpp"
#include "program/signature.hpp"

namespace yoke::detail {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string stored(ElementType type, AddressSpace space = AddressSpace::global) {
    return serialise(Signatures{{"k", {{{"x", "real", type, space}}, "", {0}}}});
}

TEST(StoredSignatures, ComeBackAsTheyWere) {
    const Parameter vector{"x", "float3", ElementType::of(Scalar::f32, 3), AddressSpace::local,
                           true};
    const Parameter queue{"y", "queue_t", {}};
    const Parameter image{
        "z",         "image3d_t",
        {.size = 1}, AddressSpace::global,
        false,       ImageParameter{ImageKind::image3d, ImageParameter::Access::write_only}};
    const Parameter sampler{"s", "sampler_t", ElementType::of<Sampler>(), {}, false, {}, true};
    const Signatures signatures{
        {"a", {{vector, image, sampler}, "", {1, 0, 0}, "vec_type_hint(int)"}},
        {"b", {{queue}, "\"[[[[[[[[[[[[[\\", {0}}},
        {"c", {}}};
    EXPECT_EQ(parse_signatures(serialise(signatures)), signatures);
    EXPECT_EQ(parse_signatures(serialise(Signatures{})), Signatures{});
}

TEST(StoredSignatures, OtherTextIsAnError) {
    for (const char* text :
         {"", "{", "[]", R"({"k":1})", R"({"k":{"refusal":"","parameters":2}})"}) {
        EXPECT_THROW((void)parse_signatures(text), Error) << text;
    }
    EXPECT_THAT([] { (void)parse_signatures(std::string(13, '[')); },
                ThrowsMessage<Error>(HasSubstr("12 levels")));
}

TEST(StoredSignatures, ATypeThatNoCompilerGivesIsAnError) {
    for (const ElementType type :
         {ElementType{}, ElementType{Scalar{12}, 1, 4}, ElementType{Scalar::f32, 0, 0},
          ElementType{Scalar::f32, 1, 2}, ElementType{Scalar::opaque, 2, 8}}) {
        EXPECT_THROW((void)parse_signatures(stored(type)), Error) << stored(type);
    }
    EXPECT_THROW((void)parse_signatures(stored(ElementType::of<int>(), AddressSpace{4})), Error);
}

/// A chain of `depth` nodes after the first, and then lone ones.
std::string summary_with(std::size_t nodes, std::size_t depth) {
    Summary summary;
    std::vector<Node>& all = summary.kernels["k"].nodes;
    all.resize(nodes);
    for (NodeId id = 1; id <= depth; ++id) all[id] = {.op = Op::below, .operands = {id - 1}};
    return serialise(summary);
}

TEST(StoredSummaries, AreHeldToTheAnalysersLimits) {
    EXPECT_NO_THROW((void)parse_summary(summary_with(20'000, 500)));
    EXPECT_THAT([] { (void)parse_summary(summary_with(20'001, 1)); },
                ThrowsMessage<Error>(HasSubstr("20000 operations")));
    EXPECT_THAT([] { (void)parse_summary(summary_with(502, 501)); },
                ThrowsMessage<Error>(HasSubstr("500 levels")));
    EXPECT_THAT([] { (void)parse_summary(std::string(13, '[')); },
                ThrowsMessage<Error>(HasSubstr("12 levels")));
}

}  // namespace
}  // namespace yoke::detail
