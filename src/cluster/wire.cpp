#include "cluster/wire.hpp"

#include <algorithm>
#include <utility>

#include "cluster/parcels.hpp"

namespace yoke::detail::cluster {
namespace {

using namespace std::chrono_literals;

constexpr int letter_tag = 0;
constexpr std::uint64_t parcels_in_flight = 2;

/// A nap is this part of the quiet before it, so it adds little to any wait.
constexpr int nap_divisor = 4;
constexpr auto min_nap = 50us;
constexpr auto max_nap_at_work = 1ms;
constexpr auto max_nap = 10ms;
constexpr auto quiet_of_idleness = 1s;
constexpr auto max_letter_delay = 200us;
/// A link on which a parcel takes longer has buffers enough to last a nap.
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

struct Wire::Stream {
    Passage passage;
    std::byte* data;
    Parcels parcels;
    Done done;
    std::uint64_t posted = 0;
    std::uint64_t ended = 0;
};

Wire::Wire(MPI_Comm communicator) : communicator_(communicator) {
    int ranks = 0;
    MPI_Comm_size(communicator, &ranks);
    outboxes_.resize(ranks);
    sent_.resize(ranks);
    int* max_tag = nullptr;
    int found = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&max_tag), &found);
    tags_ = found != 0 ? *max_tag : 32767;
}

void Wire::post(std::size_t rank, std::string_view letter, Haste haste) {
    std::unique_lock lock(mutex_);
    if (outboxes_[rank].empty()) addressed_.push_back(rank);
    outboxes_[rank] += letter;
    const bool wakes = haste == Haste::now || std::exchange(dozing_, false);
    lock.unlock();
    if (wakes) wake_.notify_one();
}

void Wire::defer(Done step) {
    {
        const std::lock_guard lock(mutex_);
        steps_.push_back(std::move(step));
    }
    wake_.notify_one();
}

void Wire::stop() {
    defer([this] { stopping_ = true; });
}

std::vector<Sent> Wire::sent() {
    const std::lock_guard lock(mutex_);
    return sent_;
}

int Wire::tag_of(const Passage& passage) const {
    return number(letter_tag + 1 + passage.ticket % tags_);
}

MPI_Request* Wire::expect(Done done) {
    sequels_.push_back(std::move(done));
    return &requests_.emplace_back();
}

void Wire::greet(Passage passage, Done done) {
    defer([this, passage, done = std::move(done)] {
        const int peer = number(passage.peer);
        if (passage.way == Passage::out) {
            MPI_Issend(nullptr, 0, MPI_BYTE, peer, tag_of(passage), communicator_, expect(done));
        } else {
            MPI_Irecv(nullptr, 0, MPI_BYTE, peer, tag_of(passage), communicator_, expect(done));
        }
    });
}

void Wire::carry(Passage passage, std::byte* data, Box box, Done done) {
    if (passage.way == Passage::out) {
        const std::lock_guard lock(mutex_);
        sent_[passage.peer].array_bytes += box.size();
    }
    box.begin = 0;
    defer([this, stream = std::make_shared<Stream>(
                     Stream{passage, data, Parcels(box), std::move(done)})] {
        while (stream->posted < std::min(parcels_in_flight, stream->parcels.size()))
            post_parcel(stream);
    });
}

std::future<void> Wire::greet(Passage passage) {
    return when_done([&](Done done) { greet(passage, std::move(done)); });
}

std::future<void> Wire::carry(Passage passage, std::byte* data, Box box) {
    return when_done([&](Done done) { carry(passage, data, box, std::move(done)); });
}

/// MPI matches messages with one tag in the order in which they were posted.
void Wire::post_parcel(const std::shared_ptr<Stream>& stream) {
    const Box parcel = stream->parcels[stream->posted++];
    const std::size_t flows = parcel.size() >= min_greeted_bytes ? 1 : 0;
    flowing_ += flows;
    MPI_Request* const request = expect([this, stream, flows] {
        flowing_ -= flows;
        if (stream->posted < stream->parcels.size()) post_parcel(stream);
        if (++stream->ended == stream->parcels.size()) stream->done();
    });

    MPI_Datatype type = MPI_BYTE;
    int count = number(parcel.width);
    if (parcel.rows > 1) {
        MPI_Type_create_hvector(number(parcel.rows), std::exchange(count, 1),
                                static_cast<MPI_Aint>(parcel.pitch), MPI_BYTE, &type);
        MPI_Type_commit(&type);
    }
    const Passage& passage = stream->passage;
    std::byte* const data = stream->data + parcel.begin;
    if (passage.way == Passage::out) {
        MPI_Isend(data, count, type, number(passage.peer), tag_of(passage), communicator_, request);
    } else {
        MPI_Irecv(data, count, type, number(passage.peer), tag_of(passage), communicator_, request);
    }
    if (parcel.rows > 1) MPI_Type_free(&type);
}

bool Wire::dispatch() {
    std::vector<std::pair<std::size_t, std::shared_ptr<std::string>>> batches;
    std::unique_lock lock(mutex_);
    const std::vector<Done> steps = std::exchange(steps_, {});
    for (const std::size_t rank : addressed_) {
        sent_[rank].command_bytes += outboxes_[rank].size();
        ++sent_[rank].batches;
        batches.emplace_back(rank,
                             std::make_shared<std::string>(std::exchange(outboxes_[rank], {})));
    }
    addressed_.clear();
    lock.unlock();

    for (const auto& [rank, batch] : batches) {
        MPI_Isend(batch->data(), number(batch->size()), MPI_BYTE, number(rank), letter_tag,
                  communicator_, expect([kept = batch] {}));
    }
    for (const Done& step : steps) step();
    return !batches.empty() || !steps.empty();
}

bool Wire::receive(const std::function<void(std::string_view)>& deliver) {
    int found = 0;
    MPI_Status status;
    // A probe that makes a message arrive may not report it.
    for (int tries = 0; tries < 2 && found == 0; ++tries)
        MPI_Iprobe(MPI_ANY_SOURCE, letter_tag, communicator_, &found, &status);
    if (found == 0) return false;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    std::string letters(size, '\0');
    MPI_Recv(letters.data(), size, MPI_BYTE, status.MPI_SOURCE, letter_tag, communicator_,
             MPI_STATUS_IGNORE);
    deliver(letters);
    return true;
}

bool Wire::complete() {
    if (requests_.empty()) return false;
    int count = 0;
    ended_.resize(requests_.size());
    MPI_Testsome(number(requests_.size()), requests_.data(), &count, ended_.data(),
                 MPI_STATUSES_IGNORE);
    if (count == 0) return false;
    std::vector<Done> due;
    due.reserve(count);
    for (int i = 0; i < count; ++i) due.push_back(std::exchange(sequels_[ended_[i]], nullptr));
    std::erase(requests_, MPI_REQUEST_NULL);
    std::erase(sequels_, nullptr);
    for (const Done& sequel : due) sequel();
    return true;
}

Wire::Clock::duration Wire::nap_after(Clock::duration quiet) const {
    if (flowing_ > 0) return quiet < max_spin ? 0us : min_nap;
    return std::clamp<Clock::duration>(quiet / nap_divisor, min_nap,
                                       quiet < quiet_of_idleness ? max_nap_at_work : max_nap);
}

void Wire::pump(const std::function<void(std::string_view)>& deliver) {
    for (Clock::time_point stirred = Clock::now();;) {
        const bool sent = dispatch();
        const bool received = receive(deliver);
        if (complete() || received || sent) {
            stirred = Clock::now();
            continue;
        }
        const Clock::duration nap = nap_after(Clock::now() - stirred);
        std::unique_lock lock(mutex_);
        if (!steps_.empty() || !addressed_.empty()) continue;
        if (stopping_ && requests_.empty()) return;
        dozing_ = nap > max_letter_delay;
        if (nap > 0us) wake_.wait_for(lock, nap);
        dozing_ = false;
    }
}

}  // namespace yoke::detail::cluster
