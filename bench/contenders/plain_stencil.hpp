#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <vector>

#include "contenders/plain_device.hpp"
#include "jobs/stencil.hpp"

namespace yoke::bench {

/// The stencil in plain OpenCL, with fixed shares. Margins pass through the host's two grids, on
/// which a CPU works in place. Any other device computes its edges first, and exchanges them while
/// it computes the rest. A device that works alone runs all its steps with no event or wait.
class PlainStencil {
public:
    PlainStencil(const Machine& machine, StencilJob job);

    /// Moving the grid to a new division is not timed.
    double run_divided(const Division& division, Check check);

private:
    /// A device with work to do.
    struct Part {
        PlainDevice* device;
        Interval rows;
        After margins_arrived{};
    };

    void divide(const Division& division);
    void gather();
    void run_steps();
    void step_together();
    cl::Event step_edges_first(Part& part);
    void fetch_margins(Part& part);

    [[nodiscard]] static bool has_neighbour_above(const Part& part) { return part.rows.first > 0; }
    [[nodiscard]] bool has_neighbour_below(const Part& part) const {
        return part.rows.end() < job_.side();
    }
    [[nodiscard]] Interval cells(Interval rows) const { return rows.times(job_.side()); }
    [[nodiscard]] std::size_t next() const { return 1 - current_; }

    StencilJob job_;
    std::array<std::vector<float>, 2> grids_;
    std::size_t current_ = 0;
    std::deque<PlainDevice> devices_;
    Division division_;
    std::vector<Part> parts_;
};

}  // namespace yoke::bench
