#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "contenders/plain_device.hpp"
#include "contenders/row_contender.hpp"

namespace yoke::bench {

/// The counts of chunks that are worth trying for a stream_job().
[[nodiscard]] inline std::vector<std::size_t> stream_chunk_counts() {
    return {16, 24, 32, 40, 64};
}

/// A RowJob in plain OpenCL, with fixed shares. A CPU works in place, in one launch. Any other
/// device takes its share in chunks on three queues, so that uploads, kernels and downloads
/// overlap.
class PlainRows final : public RowContender {
public:
    /// Times the lead device with each count of chunks and each use of the queues, and keeps the
    /// best. The whole job stays on that device until another division is run.
    PlainRows(const Machine& machine, const RowJob& job,
              const std::vector<std::size_t>& chunk_counts);

    double run_divided(const Division& division, Check check);

    /// The pipeline that was kept, in words.
    [[nodiscard]] std::string describe_pipeline() const;

private:
    /// Whether a queue carries one stage of every chunk, or every stage of some chunks.
    enum class QueueUse : std::uint8_t { by_stage, by_chunk };
    enum class Stage : std::uint8_t { upload, kernel, download };

    struct Pipeline {
        std::size_t chunks = 1;
        QueueUse queue_use = QueueUse::by_chunk;
    };

    void tune(const std::vector<std::size_t>& chunk_counts);
    void compute() override;
    void enqueue_pipeline(PlainDevice& device, Interval bands);
    [[nodiscard]] std::size_t queue_for(Stage stage, std::size_t chunk) const;

    std::deque<PlainDevice> devices_;
    Division division_;
    Pipeline pipeline_;
};

}  // namespace yoke::bench
