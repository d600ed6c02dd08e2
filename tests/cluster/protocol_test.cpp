// The parts of a cluster that need no second process.

#include <algorithm>
#include <atomic>
#include <random>
#include <thread>

#include <gmock/gmock.h>

#include <yoke/error.hpp>

#include "cluster/codec.hpp"
#include "cluster/message_chunks.hpp"
#include "cluster/remote_progress.hpp"
#include "cluster/shared_queue_state.hpp"
#include "cluster/sharing.hpp"

namespace yoke::detail::cluster {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Sharing, EachResourceGoesToOneRankThatSeesIt) {
    const std::vector<std::string> four{"a", "b", "c", "d"};
    EXPECT_THAT(distribute({four, four}), ElementsAre(ElementsAre(0, 2), ElementsAre(1, 3)));
    EXPECT_THAT(distribute({{"a"}, {"a"}, {}}), ElementsAre(ElementsAre(0), IsEmpty(), IsEmpty()));
    EXPECT_THAT(distribute({{"a"}, {"b"}}), ElementsAre(ElementsAre(0), ElementsAre(0)));
    EXPECT_THAT(distribute({{"a", "b"}, {"a"}}), ElementsAre(ElementsAre(1), ElementsAre(0)));
}

TEST(Sharing, CardsWithNoUuidAreToldApartByTheirAddresses) {
    const auto sees = [](const char* address) {
        DeviceInfo card;
        card.pci_address = address;
        return card_names({card});
    };
    EXPECT_THAT(distribute({sees("0000:03:00.0"), sees("0000:04:00.0"), sees("0000:03:00.0")}),
                ElementsAre(ElementsAre(0), ElementsAre(0), IsEmpty()));
}

TEST(MessageChunks, CoverABoxOnceInTheSameCutsWhateverItsPitch) {
    std::mt19937_64 random(1);
    for (int round = 0; round < 200; ++round) {
        const std::uint64_t width = 1 + random() % (std::uint64_t{1} << (10 + round % 16));
        const Box box{random() % 100, width, 1 + random() % 40, width + 1 + random() % 100};
        const MessageChunks chunks(box);
        const MessageChunks packed({0, box.width, box.rows, box.width});
        ASSERT_EQ(chunks.size(), packed.size());
        Region left(box);
        std::uint64_t total = 0;
        for (std::uint64_t i = 0; i < chunks.size(); ++i) {
            ASSERT_LE(chunks[i].size(), box.size() < 65536 ? 4000 : 4 << 20);
            ASSERT_EQ(chunks[i].size(), packed[i].size());
            left -= Region(chunks[i]);
            total += chunks[i].size();
        }
        ASSERT_TRUE(left.empty());
        ASSERT_EQ(total, box.size());
    }
}

TEST(Codec, ACommandArrivesAsItWasAndAShortOneIsRefused) {
    const detail::Run run{KernelId{7}, 2, {}, {BufferId{3}, LocalBytes{64}, Bytes(40)}};
    const std::string bytes =
        encode(Request{DeviceId{9}, RemoteCommand{4, run, {{1, 5}}, Tracking::end}});
    std::string_view rest = bytes;
    const auto request = decode<Request>(rest);
    EXPECT_TRUE(rest.empty());
    EXPECT_EQ(request.device, DeviceId{9});
    const auto& remote = std::get<RemoteCommand>(request.what);
    EXPECT_EQ(remote.queue, 4);
    EXPECT_EQ(remote.after.at(0).position, 5);
    EXPECT_TRUE(std::get<detail::Run>(remote.command).arguments == run.arguments);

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
    const Member plain{.offers = {DeviceOffer{}}};
    Member with_double = plain;
    with_double.offers[0].info.has_double = true;
    expect_next_value_refused(plain, with_double);
    Member accelerator = plain;
    accelerator.offers[0].info.kind = DeviceKind::accelerator;
    expect_next_value_refused(plain, accelerator);

    DriverTraits remote;
    remote.traits.is_remote = true;
    expect_next_value_refused<Response>(Reply{.result = DriverTraits{}}, Reply{.result = remote});
    expect_next_value_refused<Response>(Reply{}, Reply{.fault = {Fault::Kind::other}});
    expect_next_value_refused(Request{.what = RemoteCommand{.tracking = Tracking::end}},
                              Request{.what = RemoteCommand{}});
}

TEST(QueueProgress, AKernelWaitsOnlyForSmallSendsThatCanGo) {
    QueueProgress progress;
    progress.note_small_send({1, 1}, {{0, 1}});
    progress.note_small_send({1, 2}, {{0, 1}});
    progress.note_small_send({1, 3}, {{0, 2}});
    progress.note_small_send({2, 2}, {});  // Behind another command.
    EXPECT_FALSE(progress.wait_for_ready_sends());

    progress.note_ended({0, 1});
    std::atomic<std::uint64_t> sent = 0;
    const std::jthread sender([&] {
        while (sent < 2) progress.note_ended({1, ++sent});
    });
    EXPECT_TRUE(progress.wait_for_ready_sends());
    EXPECT_EQ(sent, 2);
    EXPECT_FALSE(progress.wait_for_ready_sends());
}

TEST(RemoteProgress, AReceiveDoesNotEndBeforeItsSendWhicheverIsReportedFirst) {
    constexpr DeviceId sender{1};
    constexpr DeviceId receiver{2};
    RemoteProgress progress;
    progress.open(sender);
    progress.open(receiver);
    const Fence sent = progress.enter(sender, 0, Send{.box = {}, .ticket = 8}, {});
    const Fence received = progress.enter(receiver, 3, Receive{.box = {}, .ticket = 8}, {});
    progress.note({receiver, received});
    EXPECT_FALSE(progress.poll(receiver, received));
    progress.note({sender, sent, {}, {Fault::Kind::device, "spoiled", -5}});
    EXPECT_TRUE(progress.poll(receiver, received));
    EXPECT_EQ(progress.collect(sender, sent).fault.message, "spoiled");
}

}  // namespace
}  // namespace yoke::detail::cluster
