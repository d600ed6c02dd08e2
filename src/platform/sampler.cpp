#include "platform/sampler.hpp"

#include <algorithm>

#include "platform/answer.hpp"
#include "platform/entry.hpp"

namespace yoke::detail::platform {
namespace {

cl_sampler create_sampler(cl_context handle, cl_bool is_normalised, cl_addressing_mode addressing,
                          cl_filter_mode filter) {
    Context& context = Context::from(handle);
    const auto* const found = std::ranges::find(opencl::addressing_codes, addressing);
    require(found != opencl::addressing_codes.end(), CL_INVALID_VALUE,
            "{:#x} is no addressing mode", addressing);
    require(filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR, CL_INVALID_VALUE,
            "{:#x} is no filter mode", filter);
    const Sampler sampler{static_cast<Addressing>(found - opencl::addressing_codes.begin()),
                          filter == CL_FILTER_LINEAR ? Filter::linear : Filter::nearest,
                          is_normalised != CL_FALSE};
    require(sampler.normalised || sampler.addressing < Addressing::repeat, CL_INVALID_VALUE,
            "a sampler that repeats needs normalised coordinates");
    return std::make_shared<SamplerObject>(context.shared(), sampler)->publish();
}

void get_sampler_info(cl_sampler handle, cl_sampler_info name, std::size_t room, void* value,
                      std::size_t* size) {
    const SamplerObject& sampler = SamplerObject::from(handle);
    const Answer answer(room, value, size);
    switch (name) {
        case CL_SAMPLER_REFERENCE_COUNT:
            return answer.as<cl_uint>(sampler.count());
        case CL_SAMPLER_CONTEXT:
            return answer.as<cl_context>(sampler.context()->handle());
        case CL_SAMPLER_NORMALIZED_COORDS:
            return answer.as<cl_bool>(sampler.value.normalised ? CL_TRUE : CL_FALSE);
        case CL_SAMPLER_ADDRESSING_MODE:
            return answer.as<cl_addressing_mode>(
                opencl::addressing_codes[static_cast<std::size_t>(sampler.value.addressing)]);
        case CL_SAMPLER_FILTER_MODE:
            return answer.as<cl_filter_mode>(
                sampler.value.filter == Filter::linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
        default:
            refuse_query(name);
    }
}

}  // namespace

void add_sampler_entries(cl_icd_dispatch& table) {
    YOKE_ENTRY(table, clCreateSampler, create_sampler);
    YOKE_ENTRY(table, clRetainSampler, SamplerObject::retain_handle);
    YOKE_ENTRY(table, clReleaseSampler, SamplerObject::release_handle);
    YOKE_ENTRY(table, clGetSamplerInfo, get_sampler_info);
}

}  // namespace yoke::detail::platform
