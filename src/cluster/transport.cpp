#include "cluster/transport.hpp"

#include <algorithm>
#include <utility>

namespace yoke::detail::cluster {
namespace {

using namespace std::chrono_literals;

constexpr int message_tag = 0;

/// A sleep is this part of the idle time before it, so it adds little to any wait.
constexpr int sleep_divisor = 4;
constexpr int stalled_sleep_divisor = 16;
constexpr auto min_sleep = 50us;
constexpr auto max_sleep_in_use = 1ms;
constexpr auto max_sleep = 10ms;
constexpr auto time_to_unused = 1s;
constexpr auto max_message_delay = 200us;
/// A link on which a chunk takes longer has buffers enough to last a sleep.
constexpr auto max_spin = 4ms;

int number(std::uint64_t value) {
    return static_cast<int>(value);
}

template <class Start>
std::future<void> when_done(Start start) {
    const auto promise = std::make_shared<std::promise<void>>();
    std::future<void> future = promise->get_future();
    start([promise] { promise->set_value(); });
    return future;
}

}  // namespace

struct Transport::Stream {
    TransferEnd end;
    std::byte* data;
    MessageChunks chunks;
    Done done;
    std::uint64_t posted = 0;
    std::uint64_t ended = 0;
};

Transport::Transport(MPI_Comm communicator) : communicator_(communicator) {
    int ranks = 0;
    MPI_Comm_size(communicator, &ranks);
    int rank = 0;
    MPI_Comm_rank(communicator, &rank);
    is_rank_0_ = rank == 0;
    outboxes_.resize(ranks);
    sent_.resize(ranks);
    int* max_tag = nullptr;
    int found = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&max_tag), &found);
    tags_ = found != 0 ? *max_tag : 32767;
}

void Transport::post(std::size_t rank, std::string_view message, Urgency urgency) {
    std::unique_lock lock(mutex_);
    if (outboxes_[rank].empty()) destinations_.push_back(rank);
    outboxes_[rank] += message;
    const bool wakes = urgency == Urgency::now || std::exchange(in_long_sleep_, false);
    lock.unlock();
    if (wakes) wake_.notify_one();
}

void Transport::defer(Done step) {
    {
        const std::lock_guard lock(mutex_);
        steps_.push_back(std::move(step));
    }
    wake_.notify_one();
}

void Transport::stop() {
    defer([this] { stopping_ = true; });
}

std::vector<Sent> Transport::sent() {
    const std::lock_guard lock(mutex_);
    return sent_;
}

int Transport::tag_of(const TransferEnd& end) const {
    return number(message_tag + 1 + end.ticket % tags_);
}

MPI_Request* Transport::expect(Done done) {
    callbacks_.push_back(std::move(done));
    return &requests_.emplace_back();
}

void Transport::handshake(TransferEnd end, Done done) {
    defer([this, end, done = std::move(done)] {
        const int peer = number(end.peer);
        if (end.direction == TransferEnd::out) {
            MPI_Issend(nullptr, 0, MPI_BYTE, peer, tag_of(end), communicator_, expect(done));
        } else {
            MPI_Irecv(nullptr, 0, MPI_BYTE, peer, tag_of(end), communicator_, expect(done));
        }
    });
}

void Transport::transfer(TransferEnd end, std::byte* data, const MessageChunks& chunks, Done done) {
    if (end.direction == TransferEnd::out) {
        const std::lock_guard lock(mutex_);
        sent_[end.peer].array_bytes += chunks.box().size();
    }
    defer([this, stream = std::make_shared<Stream>(Stream{end, data, chunks, std::move(done)})] {
        while (stream->posted < stream->chunks.window()) post_chunk(stream);
    });
}

std::future<void> Transport::handshake(TransferEnd end) {
    return when_done([&](Done done) { handshake(end, std::move(done)); });
}

std::future<void> Transport::transfer(TransferEnd end, std::byte* data,
                                      const MessageChunks& chunks) {
    return when_done([&](Done done) { transfer(end, data, chunks, std::move(done)); });
}

void Transport::flush() {
    when_done([&](Done done) { defer(std::move(done)); }).wait();
}

/// MPI matches messages with one tag in the order in which they were posted.
void Transport::post_chunk(const std::shared_ptr<Stream>& stream) {
    const Box chunk = stream->chunks[stream->posted++];
    const std::size_t large = MessageChunks::is_small(chunk) ? 0 : 1;
    large_chunks_ += large;
    MPI_Request* const request = expect([this, stream, large] {
        large_chunks_ -= large;
        if (stream->posted < stream->chunks.size()) post_chunk(stream);
        if (++stream->ended == stream->chunks.size()) stream->done();
    });

    MPI_Datatype type = MPI_BYTE;
    int count = number(chunk.width);
    if (chunk.rows > 1) {
        MPI_Type_create_hvector(number(chunk.rows), std::exchange(count, 1),
                                static_cast<MPI_Aint>(chunk.pitch), MPI_BYTE, &type);
        MPI_Type_commit(&type);
    }
    const TransferEnd& end = stream->end;
    std::byte* const data = stream->data + (chunk.begin - stream->chunks.box().begin);
    if (end.direction == TransferEnd::out) {
        MPI_Isend(data, count, type, number(end.peer), tag_of(end), communicator_, request);
    } else {
        MPI_Irecv(data, count, type, number(end.peer), tag_of(end), communicator_, request);
    }
    if (chunk.rows > 1) MPI_Type_free(&type);
}

bool Transport::dispatch() {
    std::vector<std::pair<std::size_t, std::shared_ptr<std::string>>> batches;
    std::unique_lock lock(mutex_);
    const std::vector<Done> steps = std::exchange(steps_, {});
    for (const std::size_t rank : destinations_) {
        sent_[rank].command_bytes += outboxes_[rank].size();
        ++sent_[rank].batches;
        batches.emplace_back(rank,
                             std::make_shared<std::string>(std::exchange(outboxes_[rank], {})));
    }
    destinations_.clear();
    lock.unlock();

    for (const auto& [rank, batch] : batches) {
        MPI_Isend(batch->data(), number(batch->size()), MPI_BYTE, number(rank), message_tag,
                  communicator_, expect([kept = batch] {}));
    }
    for (const Done& step : steps) step();
    return !batches.empty() || !steps.empty();
}

bool Transport::receive(const std::function<void(std::string_view)>& deliver) {
    int found = 0;
    MPI_Status status;
    // A probe that makes a message arrive may not report it.
    for (int tries = 0; tries < 2 && found == 0; ++tries)
        MPI_Iprobe(MPI_ANY_SOURCE, message_tag, communicator_, &found, &status);
    if (found == 0) return false;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    std::string messages(size, '\0');
    MPI_Recv(messages.data(), size, MPI_BYTE, status.MPI_SOURCE, message_tag, communicator_,
             MPI_STATUS_IGNORE);
    deliver(messages);
    return true;
}

bool Transport::complete() {
    if (requests_.empty()) return false;
    int count = 0;
    ended_.resize(requests_.size());
    MPI_Testsome(number(requests_.size()), requests_.data(), &count, ended_.data(),
                 MPI_STATUSES_IGNORE);
    if (count == 0) return false;
    std::vector<Done> due;
    due.reserve(count);
    for (int i = 0; i < count; ++i) due.push_back(std::exchange(callbacks_[ended_[i]], nullptr));
    std::erase(requests_, MPI_REQUEST_NULL);
    std::erase(callbacks_, nullptr);
    for (const Done& callback : due) callback();
    return true;
}

Transport::Clock::duration Transport::sleep_after(Clock::duration idle) const {
    if (large_chunks_ > 0) return idle < max_spin ? 0us : min_sleep;
    return std::clamp<Clock::duration>(idle / (stalls_ > 0 ? stalled_sleep_divisor : sleep_divisor),
                                       min_sleep,
                                       idle < time_to_unused ? max_sleep_in_use : max_sleep);
}

void Transport::poll(const std::function<void(std::string_view)>& deliver) {
    for (Clock::time_point active = Clock::now();;) {
        const bool sent = dispatch();
        const bool received = receive(deliver);
        const bool completed = complete();
        // A command is often followed by more, but a report is not. If reports counted, those of
        // many ranks would keep rank 0 polling at its fastest, beside its own device's kernels.
        if (sent || completed || (received && !is_rank_0_)) active = Clock::now();
        if (sent || completed || received) continue;
        const Clock::duration sleep = sleep_after(Clock::now() - active);
        std::unique_lock lock(mutex_);
        if (!steps_.empty() || !destinations_.empty()) continue;
        if (stopping_ && requests_.empty()) return;
        in_long_sleep_ = sleep > max_message_delay;
        if (sleep > 0us) wake_.wait_for(lock, sleep);
        in_long_sleep_ = false;
    }
}

}  // namespace yoke::detail::cluster
