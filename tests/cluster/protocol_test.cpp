// The parts of a cluster that need no second process.

#include <algorithm>
#include <random>

#include <gmock/gmock.h>

#include <yoke/error.hpp>

#include "cluster/codec.hpp"
#include "cluster/ledger.hpp"
#include "cluster/parcels.hpp"
#include "cluster/sharing.hpp"

namespace yoke::detail::cluster {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Sharing, EachThingGoesToOneWhoSeesIt) {
    const std::vector<std::string> four{"a", "b", "c", "d"};
    EXPECT_THAT(share_out({four, four}), ElementsAre(ElementsAre(0, 2), ElementsAre(1, 3)));
    EXPECT_THAT(share_out({{"a"}, {"a"}, {}}), ElementsAre(ElementsAre(0), IsEmpty(), IsEmpty()));
    EXPECT_THAT(share_out({{"a"}, {"b"}}), ElementsAre(ElementsAre(0), ElementsAre(0)));
    EXPECT_THAT(share_out({{"a", "b"}, {"a"}}), ElementsAre(ElementsAre(1), ElementsAre(0)));
}

TEST(Sharing, CardsWithNoUuidAreToldApartByTheirAddresses) {
    const auto sees = [](const char* address) {
        DeviceInfo card;
        card.pci_address = address;
        return card_names({card});
    };
    EXPECT_THAT(share_out({sees("0000:03:00.0"), sees("0000:04:00.0"), sees("0000:03:00.0")}),
                ElementsAre(ElementsAre(0), ElementsAre(0), IsEmpty()));
}

TEST(Parcels, CoverABoxOnceInTheSameCutsWhateverItsPitch) {
    std::mt19937_64 random(1);
    for (int round = 0; round < 200; ++round) {
        const std::uint64_t width = 1 + random() % (std::uint64_t{1} << (10 + round % 16));
        const Box box{random() % 100, width, 1 + random() % 40, width + 1 + random() % 100};
        const Parcels parcels(box);
        const Parcels packed({0, box.width, box.rows, box.width});
        ASSERT_EQ(parcels.size(), packed.size());
        Region left(box);
        std::uint64_t total = 0;
        for (std::uint64_t i = 0; i < parcels.size(); ++i) {
            ASSERT_LE(parcels[i].size(), Parcels::max_bytes);
            ASSERT_EQ(parcels[i].size(), packed[i].size());
            left -= Region(parcels[i]);
            total += parcels[i].size();
        }
        ASSERT_TRUE(left.empty());
        ASSERT_EQ(total, box.size());
    }
}

TEST(Codec, AnOrderArrivesAsItWasAndAShortOneIsRefused) {
    const detail::Run run{KernelId{7}, 2, {}, {BufferId{3}, LocalBytes{64}, Bytes(40)}};
    const std::string bytes = encode(Request{DeviceId{9}, Order{4, run, {{1, 5}}, Tracking::end}});
    std::string_view rest = bytes;
    const auto request = decode<Request>(rest);
    EXPECT_TRUE(rest.empty());
    EXPECT_EQ(request.device, DeviceId{9});
    const auto& order = std::get<Order>(request.what);
    EXPECT_EQ(order.queue, 4);
    EXPECT_EQ(order.after.at(0).position, 5);
    EXPECT_TRUE(std::get<detail::Run>(order.command).arguments == run.arguments);

    for (std::size_t size = 0; size < bytes.size(); ++size) {
        std::string_view start = std::string_view(bytes).substr(0, size);
        EXPECT_THROW((void)decode<Request>(start), Error) << size;
    }
}

TEST(Codec, AnEmptyAlternativeIsItsIndexAlone) {
    EXPECT_EQ(encode(Request{.what = Close{}}).size(), sizeof(DeviceId) + 1);
}

/// The two messages differ only in one byte, which `last` has at its highest.
template <class Message>
void expect_next_value_refused(const Message& other, const Message& last) {
    std::string bytes = encode(last);
    std::string_view rest = bytes;
    EXPECT_EQ(encode(decode<Message>(rest)), bytes);
    ++*std::ranges::mismatch(bytes, encode(other)).in1;
    rest = bytes;
    EXPECT_THROW((void)decode<Message>(rest), Error);
}

TEST(Codec, AByteThatIsNoValueOfItsBoolOrEnumIsRefused) {
    const Member plain{.offers = {Offer{}}};
    Member with_double = plain;
    with_double.offers[0].info.has_double = true;
    expect_next_value_refused(plain, with_double);
    Member accelerator = plain;
    accelerator.offers[0].info.kind = DeviceKind::accelerator;
    expect_next_value_refused(plain, accelerator);

    DriverTraits remote;
    remote.traits.is_remote = true;
    expect_next_value_refused<Reply>(Answer{.result = DriverTraits{}}, Answer{.result = remote});
    expect_next_value_refused<Reply>(Answer{}, Answer{.fault = {Fault::Kind::other}});
    expect_next_value_refused(Request{.what = Order{.watch = Tracking::end}},
                              Request{.what = Order{}});
}

TEST(Ledger, AReceiveDoesNotEndBeforeItsSendWhicheverIsReportedFirst) {
    constexpr DeviceId giver{1};
    constexpr DeviceId taker{2};
    Ledger ledger;
    ledger.open(giver);
    ledger.open(taker);
    const Fence sent = ledger.enter(giver, 0, Send{.box = {}, .ticket = 8}, {});
    const Fence received = ledger.enter(taker, 3, Receive{.box = {}, .ticket = 8}, {});
    ledger.note({taker, received});
    EXPECT_FALSE(ledger.poll(taker, received));
    ledger.note({giver, sent, {}, {Fault::Kind::device, "spoiled", -5}});
    EXPECT_TRUE(ledger.poll(taker, received));
    EXPECT_EQ(ledger.collect(giver, sent).fault.message, "spoiled");
}

}  // namespace
}  // namespace yoke::detail::cluster
