#include "contenders/cuda_graph.hpp"

namespace yoke::bench {

std::unique_ptr<ResidentContender> make_cuda_graph(const std::string&, const std::vector<float>&,
                                                   float, std::size_t) {
    return nullptr;
}

}  // namespace yoke::bench
