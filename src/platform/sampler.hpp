#pragma once

#include <yoke/image_format.hpp>

#include "platform/context.hpp"

namespace yoke::detail::platform {

class SamplerObject final : public ObjectOf<SamplerObject, cl_sampler, Kind::sampler> {
public:
    SamplerObject(std::shared_ptr<Context> context, Sampler given)
        : ObjectOf(std::move(context)), value(given) {}

    const Sampler value;
};

}  // namespace yoke::detail::platform
