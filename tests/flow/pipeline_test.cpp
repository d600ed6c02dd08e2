#include <algorithm>
#include <atomic>
#include <future>
#include <set>
#include <thread>

#include "support/rig.hpp"

namespace yoke::test::pipeline_test {
namespace {

using testing::HasSubstr;
using Word = std::uint32_t;
using Words = std::vector<Word>;

constexpr std::size_t n = 256;
const Range all = Range(n).group(32);

Program stage_kernels(const Runtime& runtime) {
    return runtime.compile(
#include "stages.cl.inc"
    );
}

Words frame(std::size_t index) {
    return iota<Word>(n, static_cast<Word>(1000 * index));
}

Words copy_of(const View<const Word>& view) {
    return {view.begin(), view.end()};
}

/// Stirring stages in a row, the last of which also takes the first's value, and its host model.
class Chain {
public:
    Chain(const Runtime& runtime, const Program& program, std::size_t stages,
          PipelineOptions options)
        : line_(build(runtime, program, stages), options) {
        for (std::size_t s = 0; s < stages; ++s)
            states_.push_back(iota<Word>(n, static_cast<Word>(s)));
    }

    [[nodiscard]] const Pipeline& line() const { return line_; }

    /// Some items leave the frame or the parameter as they were.
    void push() {
        const std::size_t index = expected_.size();
        Pipeline::Item item = line_.item();
        if (index % 3 == 0) item.set(in_, frame_ = frame(index));
        if (index % 3 == 1) std::ranges::copy(frame_ = frame(index), item.overwrite(in_).begin());
        if (index % 4 != 3) item.set(k_, k_value_ = static_cast<Word>(index * index));
        ASSERT_EQ(line_.push(item), index);

        Words value = frame_;
        Words first;
        for (Words& state : states_) {
            for (std::size_t i = 0; i < n; ++i) {
                state[i] = 3 * state[i] + value[i];
                value[i] = value[i] * 5 + state[i] + k_value_;
            }
            if (first.empty()) first = value;
        }
        Words& out = expected_.emplace_back(n);
        for (std::size_t i = 0; i < n; ++i) out[i] = value[std::min(i + 1, n - 1)] ^ (7 * first[i]);
    }

    void check(const Pipeline::Result& result) {
        ASSERT_EQ(result.index(), checked_);
        ASSERT_EQ(copy_of(result.read(out_)), expected_[checked_++]);
    }
    [[nodiscard]] bool is_through() const { return checked_ == expected_.size(); }

private:
    /// Stages take the devices in turn, and every third takes them all.
    std::vector<Stage> build(const Runtime& runtime, const Program& program, std::size_t count) {
        std::vector<Stage> stages;
        std::vector<Argument> values{in_};
        for (std::size_t s = 0; s < count; ++s) {
            const auto state = runtime.array<Word>(n);
            values.emplace_back(Link<Word>("link", n));
            Stage& stage = stages.emplace_back(std::to_string(s));
            stage.initialise(program.kernel("seed"), all, split(state), s)
                .add(program.kernel("stir"), all, split(values[s]), k_, split(state),
                     split(values[s + 1]));
            if (s % 3 != 2) stage.on(runtime.devices()[s % runtime.devices().size()]);
        }
        stages.back().add(program.kernel("join"), all, values.back(), values[1], out_, n);
        return stages;
    }

    Input<Word> in_{"in", n};
    InputValue<Word> k_{"k"};
    Output<Word> out_{"out", n};
    Pipeline line_;
    std::vector<Words> states_;
    Words frame_;
    Word k_value_ = 0;
    std::vector<Words> expected_;
    std::size_t checked_ = 0;
};

class PipelineSweep : public testing::TestWithParam<std::tuple<std::size_t, std::size_t>> {};

TEST_P(PipelineSweep, MatchesTheHostForEveryNumberOfItemsAndStages) {
    const auto [devices, queues] = GetParam();
    const Runtime runtime(
        some_devices(devices),
        {.shares = iota<double>(devices, 1), .zero_copy = false, .queues = queues});
    const Program program = stage_kernels(runtime);
    for (std::size_t stages = 1; stages <= 6; ++stages) {
        const std::size_t depth = 1 + (stages + queues) % 3;
        for (std::size_t items = 0; items <= 3 * depth; ++items) {
            SCOPED_TRACE(testing::Message() << stages << " stages, " << items << " items");
            Chain chain(runtime, program, stages, {.depth = depth});
            for (std::size_t i = 0; i < items; ++i) {
                chain.push();
                // With an even count nothing is popped until the end.
                if (items % 2 == 0) continue;
                if (const auto result = i % 3 == 2 ? chain.line().pop() : chain.line().try_pop())
                    chain.check(*result);
            }
            for (const auto& result : chain.line().drain()) chain.check(result);
            ASSERT_TRUE(chain.is_through());
            ASSERT_FALSE(chain.line().pop());
        }
    }
    runtime.wait();
}

INSTANTIATE_TEST_SUITE_P(DevicesAndQueues, PipelineSweep,
                         testing::Combine(testing::Values(1, 2, 3), testing::Values(1, 2, 16)));

class Pipelines : public testing::Test {
protected:
    [[nodiscard]] Stage adder(const char* name, const Argument& from, const Argument& to) const {
        return Stage(name).add(plus, all, from, k, to);
    }
    [[nodiscard]] static Words plus_k(Words words, Word amount) {
        for (Word& word : words) word += amount;
        return words;
    }

    std::shared_ptr<Spy> spy = std::make_shared<Spy>();
    Runtime runtime{{spied(strongest(), spy), spied(cpu(), spy)},
                    {.shares = std::vector<double>(), .zero_copy = false}};
    Program program = stage_kernels(runtime);
    Kernel plus = program.kernel("plus");
    Input<Word> in{"in", n};
    InputValue<int> k{"k", 1};
    Link<Word> link{"link", n};
    Output<Word> out{"out", n};
};

TEST_F(Pipelines, SerialModeAndDevicesInPlaceGiveTheSameBytes) {
    const Runtime in_place = balanced(2, true);
    for (const bool serial : {true, false}) {
        Chain chain(serial ? runtime : in_place, serial ? program : stage_kernels(in_place), 4,
                    {.serial = serial});
        for (int i = 0; i < 12; ++i) {
            chain.push();
            if (!serial) continue;
            ASSERT_EQ(runtime.pending(), 0);
            for (const auto& result : chain.line().drain()) chain.check(result);
        }
        for (const auto& result : chain.line().drain()) chain.check(result);
        EXPECT_TRUE(chain.is_through());
    }
}

TEST_F(Pipelines, MoveOnlyChangedInputsAndOutputs) {
    const Link<Word> second("second", n);
    const Pipeline line({adder("a", in, link).on("0"), adder("b", link, second).on("0"),
                         adder("c", second, out).on("0")});
    line.push(line.item().set(in, frame(1)));
    line.push(line.item());
    line.push(line.item().set(in, frame(1)));
    line.push(line.item().set(in, frame(2)));
    EXPECT_EQ(copy_of(line.drain().back().read(out)), plus_k(frame(2), 3));

    const PipelineReport report = line.report();
    EXPECT_EQ(report.items, 4);
    std::vector<std::array<std::uint64_t, 3>> figures;
    for (const auto& stage : report.stages) {
        const DeviceReport& did = stage.devices[0];
        figures.push_back({did.items, did.uploaded, did.downloaded});
    }
    constexpr std::uint64_t bytes = n * sizeof(Word);
    EXPECT_EQ(figures,
              (decltype(figures){{4 * n, 2 * bytes, 0}, {4 * n, 0, 0}, {4 * n, 0, 4 * bytes}}));
    EXPECT_EQ(total(runtime.report(), &DeviceReport::downloaded), 4 * bytes);
}

TEST_F(Pipelines, AValueSkipsTheDevicesBetween) {
    const Output<Word> aside("aside", n);
    const Input<Word> other("other", n);
    const Pipeline line({adder("a", in, link).on("0"), adder("b", other, aside).on("1"),
                         adder("c", link, out).on("0")});
    line.push(line.item().set(in, frame(1)).set(other, frame(2)));
    const auto results = line.drain();
    EXPECT_EQ(copy_of(results[0].read(out)), plus_k(frame(1), 2));
    EXPECT_EQ(copy_of(results[0].read(aside)), plus_k(frame(2), 1));
    EXPECT_EQ(total(runtime.report(), &DeviceReport::uploaded), 2 * n * sizeof(Word));
}

TEST_F(Pipelines, TheReportNamesTheBottleneck) {
    spy->seconds = 100;
    const Link<Word> second("second", n);
    const Pipeline line({adder("light", in, link).on("0"),
                         adder("heavy", link, second).add(plus, all, second, k, out).on("1")});
    EXPECT_THAT(line.report().bottleneck, HasSubstr("no item"));
    for (std::size_t i = 0; i < 3; ++i) line.push(line.item().set(in, frame(i)));
    line.drain();
    const PipelineReport report = line.report();
    EXPECT_THAT(report.bottleneck, testing::AllOf(HasSubstr("kernels on"), HasSubstr("'heavy'")));
    EXPECT_EQ(report.stages[1].devices[1].kernel_seconds, 600);
    EXPECT_GT(report.overlap, 0.9);
    EXPECT_EQ(report.stages[0].hidden, 1);
    EXPECT_THAT(to_string(report), HasSubstr("3 items"));
}

TEST_F(Pipelines, NoItemSeesAnEarlierOnesLeavings) {
    const Output<Word> sums("sums", n, 21);
    const Pipeline line({Stage("odd")
                             .add(program.kernel("keep_odd"), all, in, out)
                             .add(program.kernel("double_up"), all, sums)},
                        {.depth = 1});
    for (Word i = 0; i < 6; ++i) {
        line.push(line.item().set(in, Words(n, i)));
        const auto results = line.drain();
        EXPECT_EQ(copy_of(results[0].read(out)), Words(n, i % 2 == 1 ? i : 0));
        EXPECT_EQ(copy_of(results[0].read(sums)), Words(n, 42));
    }
}

TEST_F(Pipelines, SlotsAreUsedAgainButNeverUnderAView) {
    const Pipeline line({adder("a", in, link).on("0"), adder("b", link, out).on("0")},
                        {.depth = 2});
    line.push(line.item().set(in, frame(7)));
    const View<const Word> kept = line.drain()[0].read(out);
    std::set<const Word*> slots;
    for (std::size_t i = 0; i < 100; ++i) {
        line.push(line.item().set(in, frame(i)));
        while (const auto result = line.try_pop()) slots.insert(result->read(out).data());
    }
    EXPECT_EQ(copy_of(kept), plus_k(frame(7), 2));
    EXPECT_LE(slots.size(), 3);
    EXPECT_LE(spy->live_buffers, 3 * 4);
}

TEST_F(Pipelines, LentSlotsArePinnedForTheirFirstTrip) {
    const auto discrete = std::make_shared<Spy>();
    discrete->disguise = [](DeviceInfo&, detail::DriverTraits& driver) {
        driver.wants_pinning = true;
    };
    const Runtime own(spied(cpu(), discrete),
                      {.shares = std::vector<double>(), .zero_copy = false});
    constexpr std::size_t large = 1 << 17;
    const Input<Word> from("from", large);
    const Output<Word> to("to", large);
    const Pipeline line(
        {Stage("s").add(stage_kernels(own).kernel("plus"), Range(large), from, 1, to)});
    std::atomic<const void*> source = nullptr;
    discrete->before_submit = [&](const detail::Command& command) {
        if (const auto* upload = std::get_if<detail::Upload>(&command)) source = upload->from;
    };
    Pipeline::Item item = line.item();
    const Word* slot = nullptr;
    {
        const View<Word> view = item.overwrite(from);
        std::ranges::fill(view, 5U);
        slot = view.data();
    }
    line.push(item);
    EXPECT_EQ(copy_of(line.drain()[0].read(to)), Words(large, 6));
    EXPECT_EQ(source, slot);
    EXPECT_EQ(discrete->pinned_bytes, 2 * large * sizeof(Word));
}

TEST_F(Pipelines, NoMoreThanTheDepthAreInFlight) {
    std::uint64_t most = 0;
    const Pipeline line({adder("a", in, out).on("0")}, {.depth = 3});
    for (std::size_t i = 0; i < 30; ++i) {
        line.push(line.item().set(in, frame(i)));
        most = std::max(most, i + 1 - line.report().items);
    }
    EXPECT_LE(most, 3);
    EXPECT_EQ(line.unpopped(), 30);
    EXPECT_EQ(copy_of(line.drain()[0].read(out)), plus_k(frame(0), 1));
}

TEST_F(Pipelines, AProducerAndAConsumerWaitForEachOther) {
    const Pipeline line({adder("a", in, link).on("0"), adder("b", link, out).on("1")},
                        {.depth = 2, .threaded = true});
    auto producer = std::async(std::launch::async, [&] {
        std::size_t most = 0;
        for (std::size_t i = 0; i < 60; ++i) {
            line.push(line.item().set(in, frame(i)));
            most = std::max(most, line.unpopped());
        }
        line.close();
        return most;
    });
    std::size_t popped = 0;
    while (const auto result = line.pop())
        EXPECT_EQ(copy_of(result->read(out)), plus_k(frame(popped++), 2));
    EXPECT_EQ(popped, 60);
    EXPECT_LE(producer.get(), 2);
    EXPECT_THAT([&] { line.push(line.item()); }, refuses("closed"));
}

TEST_F(Pipelines, AFailedItemReportsInItsPlace) {
    spy->seconds = 1e-6;
    spy->fails_late = [](const detail::Command& command) {
        const auto* run = std::get_if<detail::Run>(&command);
        return run != nullptr && std::get<detail::Bytes>(run->arguments[1])[0] == std::byte{13};
    };
    const Pipeline line(
        {adder("a", in, link).on("0"), Stage("b").add(plus, all, link, 1, out).on("0")});
    const std::vector<int> values{1, 2, 3, 4, 5, 13, 6, 300, 7, 8, 9, 10};
    for (const int value : values) line.push(line.item().set(in, frame(1)).set(k, value));
    for (const Pipeline::Result& result : line.drain()) {
        const int value = values[result.index()];
        const auto read = [&] { return copy_of(result.read(out)); };
        EXPECT_EQ(result.error() != nullptr, value > 10) << value;
        if (value == 13) {
            EXPECT_THAT(read, refuses<DeviceError>("kernel 'plus'"));
        } else if (value == 300) {
            EXPECT_THAT(read, refuses("stage 'a'", "300 is out of range"));
        } else {
            EXPECT_EQ(read(), plus_k(frame(1), value + 1));
        }
    }
    runtime.wait();

    line.push(line.item().set(k, -1));
    line.drain();
    EXPECT_THAT([&] { runtime.wait(); }, refuses("-1 is out of range"));
}

TEST_F(Pipelines, WiringMistakesAreRefusedWhenItIsBuilt) {
    const auto building = [](const std::vector<Stage>& stages,
                             const PipelineOptions& options = {}) {
        return [=] { Pipeline{stages, options}; };
    };
    EXPECT_THAT([&] { (void)adder("a", Input<float>("f", n), out); },
                refuses("'in'", "uint", "float"));
    EXPECT_THAT([&] { Stage("a").add(plus, all, in, InputValue<float>("f"), out); },
                refuses("input value 'f'", "float"));
    EXPECT_THAT([&] { Stage("a").add(plus, all, in, in, out); },
                refuses("takes a value", "input 'in'"));
    EXPECT_THAT([&] { (void)adder("a", frame(1), out); }, refuses("cannot be kept"));
    EXPECT_THAT(building({adder("a", in, link), adder("b", split(link, 2), out)}),
                refuses("stage 'b'", "512"));
    EXPECT_THAT(building({adder("a", link, out), adder("b", in, link)}),
                refuses("stage 'a'", "link 'link'", "no source"));
    EXPECT_THAT(building({adder("a", in, in)}), refuses("may write input 'in'"));
    EXPECT_THAT(building({adder("a", Output<Word>("o", n, 1), link)}),
                refuses("no launch", "output 'o'"));
    EXPECT_THAT(building({Stage("a").add(plus, all, in, 1)}),
                refuses("stage 'a'", "none for 'out'"));
    EXPECT_THAT(building({adder("a", in, out).initialise(plus, all, in, 1, out)}),
                refuses("input 'in'"));
    EXPECT_THAT(building({adder("a", in, out).on("7")}), refuses("stage 'a'"));
    EXPECT_THAT(building({adder("a", in, out), Stage("b")}), refuses("stage 'b'", "no launch"));
    EXPECT_THAT(building({}), refuses("at least one stage"));
    EXPECT_THAT(building({adder("a", in, out)}, {.depth = 0}), refuses("depth is 0"));
    EXPECT_THAT(
        building({adder("a", in, link),
                  Stage("b").add(stage_kernels(separate({1})).kernel("plus"), all, link, 1, out)}),
        refuses("stage 'b'", "another runtime"));
    EXPECT_THAT([] { Input<int>("none", 0); }, refuses("input 'none'", "no elements"));
    EXPECT_THAT([&] { plus(all, in, 1, out); }, refuses("input 'in'", "pipeline"));
    EXPECT_EQ(total(runtime.report(), &DeviceReport::items), 0);
}

#ifdef YOKE_HAS_ANALYSER
TEST_F(Pipelines, TheAnalyserFindsShortLinksAndUpdatesOfNothing) {
    const Link<Word> brief("brief", n - 1);
    EXPECT_THAT([&] { Pipeline({adder("a", in, brief)}); }, refuses("stage 'a'", "only 255"));
    EXPECT_THAT([&] { Pipeline({Stage("a").add(program.kernel("double_up"), all, out)}); },
                refuses("output 'out'", "no source"));

    // A value that affects addresses leaves only lengths to be checked with its item.
    EXPECT_THAT([&] { Pipeline({Stage("a").add(program.kernel("shifted"), all, link, k, out)}); },
                refuses("link 'link'", "no source"));
    const Input<Word> longer("longer", n + 1);
    const Pipeline line({Stage("a").add(program.kernel("shifted"), all, longer, k, out)});
    line.push(line.item().set(longer, iota<Word>(n + 1)).set(k, 2));
    line.push(line.item().set(k, 1));
    const auto results = line.drain();
    EXPECT_THAT([&] { (void)results[0].read(out); }, refuses("only 257"));
    EXPECT_EQ(copy_of(results[1].read(out)), iota<Word>(n, 1));
}
#endif

TEST_F(Pipelines, ABadItemIsRefusedAndQueuesNothing) {
    const Pipeline line({adder("a", in, out)});
    const Pipeline other({adder("a", in, out)});
    EXPECT_THAT([&] { line.push(line.item()); }, refuses("input 'in'", "never been set"));
    EXPECT_THAT([&] { line.item().set(in, Words(3)); }, refuses("256 elements", "given 3"));
    EXPECT_THAT([&] { line.item().set(Input<Word>("stray", 3), Words(3)); },
                refuses("no stage", "'stray'"));
    EXPECT_THAT([&] { line.push(other.item()); }, refuses("another pipeline"));
    Pipeline::Item item = line.item();
    {
        const View<Word> view = item.overwrite(in);
        std::ranges::fill(view, 4U);
        EXPECT_THAT([&] { line.push(item); }, refuses("view of input 'in'"));
    }
    EXPECT_EQ(line.push(item), 0);
    const auto results = line.drain();
    EXPECT_EQ(copy_of(results[0].read(out)), Words(n, 5));
    EXPECT_THAT([&] { (void)results[0].read(Output<Word>("stray", n)); },
                refuses("output 'stray'"));
}

TEST_F(Pipelines, AnItemWithABadValueChangesNoState) {
    const auto state = runtime.array(Words(n, 1));
    const Pipeline line{Stage("a").add(program.kernel("stir"), all, in, 0, state, link),
                        adder("b", link, out)};
    line.push(line.item().set(in, Words(n, 2)).set(k, 300));
    EXPECT_NE(line.drain()[0].error(), nullptr);
    EXPECT_EQ(state.to_vector(), Words(n, 1));
}

TEST_F(Pipelines, ASlotIsFilledInPartsAndAnOutputIsWithheld) {
    const Pipeline line{adder("a", in, out)};
    Pipeline::Item item = line.item().withhold(out);
    std::ranges::fill(item.overwrite(in), 7U);
    item.overwrite(in)[0] = 9;
    line.push(item);
    std::ranges::fill(item.overwrite(in), 1U);
    line.push(item);
    const auto results = line.drain();
    EXPECT_EQ(total(runtime.report(), &DeviceReport::downloaded), 0);
    EXPECT_THAT(
        std::vector({results[0].read(out)[0], results[0].read(out)[1], results[1].read(out)[0]}),
        testing::ElementsAre(10, 8, 2));
}

TEST_F(Pipelines, ACopyOfAnItemIsChangedApartFromIt) {
    const Pipeline line({adder("a", in, out)});
    Pipeline::Item first = line.item().set(in, frame(1));
    Pipeline::Item second = first;
    Pipeline::Item third = line.item();
    third = first;
    second.overwrite(in)[0] = 50;
    first.overwrite(in)[1] = 60;
    line.push(first);
    third.overwrite(in)[2] = 70;
    line.push(second);
    line.push(third);
    const auto results = line.drain();
    const std::array<std::pair<std::size_t, Word>, 3> changes{{{1, 60}, {0, 50}, {2, 70}}};
    for (std::size_t item = 0; item < changes.size(); ++item) {
        Words expected = frame(1);
        expected[changes[item].first] = changes[item].second;
        EXPECT_EQ(copy_of(results.at(item).read(out)), plus_k(expected, 1)) << item;
    }
    const View<Word> view = first.overwrite(in);
    EXPECT_THAT([&] { second = first; }, refuses("still live", "copied"));
}

TEST_F(Pipelines, AWriteThroughAConstPointerReachesNoOtherItem) {
    for (const Runtime& rt : {runtime, Runtime(cpu(), {.analyser = "off"})}) {
        const Pipeline line({Stage("spoil").add(stage_kernels(rt).kernel("spoil"), all, in, out)});
        const Pipeline::Item item = line.item().set(in, frame(1));
        for (const Pipeline::Item& each : {item, item, line.item()}) line.push(each);
        for (const auto& result : line.drain())
            EXPECT_EQ(copy_of(result.read(out)), plus_k(frame(1), 1));
    }
}

TEST_F(Pipelines, StateOutlivesThePipeline) {
    const auto state = runtime.array(Words(n, 1));
    {
        const Pipeline line({Stage("a").add(program.kernel("stir"), all, in, 0, state, link)});
        for (int i = 0; i < 2; ++i) line.push(line.item().set(in, Words(n, 2)));
    }
    EXPECT_EQ(state.to_vector(), Words(n, 17));
}

}  // namespace
}  // namespace yoke::test::pipeline_test
