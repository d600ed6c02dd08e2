#include "image/plain_opencl.hpp"

#include <map>
#include <stdexcept>

namespace yoke::test {
namespace {

void succeed(cl_int code) {
    if (code != CL_SUCCESS) throw std::runtime_error("OpenCL gave " + std::to_string(code));
}

cl::Device device_like(const DeviceInfo& wanted) {
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    for (const cl::Platform& platform : platforms) {
        std::vector<cl::Device> devices;
        platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
        for (const cl::Device& device : devices) {
            if (device.getInfo<CL_DEVICE_NAME>().find(wanted.name) != std::string::npos)
                return device;
        }
    }
    throw std::runtime_error("OpenCL does not list " + wanted.name);
}

cl::NDRange nd_range(const Range::Sizes& sizes) {
    return {sizes[0], sizes[1], sizes[2]};
}

}  // namespace

PlainOpencl::PlainOpencl(const DeviceInfo& device, const std::string& source)
    : context_(device_like(device)), queue_(context_), program_(context_, source) {
    succeed(program_.build());
}

cl::Memory PlainOpencl::image_of(Picture& picture) const {
    const auto [x, y, z] = picture.size.extent();
    const std::map<ImageKind, cl_image_desc> descriptions{
        {ImageKind::image1d, {CL_MEM_OBJECT_IMAGE1D, x, 0, 0, 0, 0, 0, 0, 0, {}}},
        {ImageKind::image1d_array, {CL_MEM_OBJECT_IMAGE1D_ARRAY, x, 0, 0, y, 0, 0, 0, 0, {}}},
        {ImageKind::image2d, {CL_MEM_OBJECT_IMAGE2D, x, y, 0, 0, 0, 0, 0, 0, {}}},
        {ImageKind::image2d_array, {CL_MEM_OBJECT_IMAGE2D_ARRAY, x, y, 0, z, 0, 0, 0, 0, {}}},
        {ImageKind::image3d, {CL_MEM_OBJECT_IMAGE3D, x, y, z, 0, 0, 0, 0, 0, {}}}};
    cl_int code = CL_SUCCESS;
    cl::Memory image(
        clCreateImage(context_(), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, &picture.format,
                      &descriptions.at(picture.size.kind()), picture.pixels.data(), &code),
        false);
    succeed(code);
    return image;
}

void PlainOpencl::run(const std::string& kernel, Picture in, Sampler sampler, Picture& out,
                      std::span<const std::byte> value, const Range& range) {
    const std::map<Addressing, cl_addressing_mode> modes{
        {Addressing::none, CL_ADDRESS_NONE},
        {Addressing::clamp_to_edge, CL_ADDRESS_CLAMP_TO_EDGE},
        {Addressing::clamp, CL_ADDRESS_CLAMP},
        {Addressing::repeat, CL_ADDRESS_REPEAT},
        {Addressing::mirrored_repeat, CL_ADDRESS_MIRRORED_REPEAT}};
    const cl::Sampler object(
        context_, static_cast<cl_bool>(sampler.normalised), modes.at(sampler.addressing),
        sampler.filter == Filter::linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
    const cl::Memory source = image_of(in);
    const cl::Memory target = image_of(out);
    cl::Kernel launched(program_, kernel.c_str());
    succeed(launched.setArg(0, source));
    succeed(launched.setArg(1, object));
    succeed(launched.setArg(2, target));
    succeed(launched.setArg(3, value.size(), value.data()));
    succeed(queue_.enqueueNDRangeKernel(launched, cl::NullRange, nd_range(range.sizes()),
                                        nd_range(range.group_sizes())));
    const std::array<std::size_t, 3> origin{};
    const auto [x, y, z] = out.size.extent();
    const std::array<std::size_t, 3> region{x, y, z};
    succeed(clEnqueueReadImage(queue_(), target(), CL_TRUE, origin.data(), region.data(), 0, 0,
                               out.pixels.data(), 0, nullptr, nullptr));
}

}  // namespace yoke::test
