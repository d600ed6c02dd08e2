#include <random>

#include "client.hpp"

namespace yoke::test {
namespace {

using Triple = std::array<std::size_t, 3>;

class Images : public Client {
protected:
    /// A pixel has four bytes, unless a format is given.
    cl_mem make_image(cl_image_desc description, cl_mem_flags flags = 0, void* host = nullptr,
                      cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8}) {
        return keep(clCreateImage(context, flags, &format, &description, host, nullptr),
                    clReleaseMemObject);
    }

    static cl_image_desc flat(std::size_t width, std::size_t height, std::size_t row_pitch = 0) {
        return {CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch, 0, 0, 0, {}};
    }

    Ints read_pixels(cl_mem image, const Triple& size, std::size_t ints_in_pixel = 1) {
        Ints pixels(size[0] * size[1] * size[2] * ints_in_pixel);
        EXPECT_CL(clEnqueueReadImage(queue, image, CL_TRUE, Triple().data(), size.data(), 0, 0,
                                     pixels.data(), 0, nullptr, nullptr));
        return pixels;
    }

    /// Gives the devices its only copy, one pixel to the left.
    cl_mem shifted(cl_mem in, const Triple& size, cl_mem out) {
        cl_sampler sampler = keep(clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE,
                                                  CL_FILTER_NEAREST, nullptr),
                                  clReleaseSampler);
        EXPECT_CL(clEnqueueNDRangeKernel(queue,
                                         make_kernel(program, "shift_left", in, sampler, out), 2,
                                         nullptr, size.data(), nullptr, 0, nullptr, nullptr));
        return out;
    }
};

TEST_F(Images, OnTheClientsMemoryKeepItsPitchAndItsGaps) {
    constexpr Triple size{20, 12, 1};
    for (const std::size_t pitch : {size[0], size[0] + 5}) {
        Ints source = count_from(0, pitch * size[1]);
        Ints target(source.size(), -1);
        cl_mem out = shifted(
            make_image(flat(size[0], size[1], 4 * pitch), CL_MEM_USE_HOST_PTR, source.data()), size,
            make_image(flat(size[0], size[1], 4 * pitch), CL_MEM_USE_HOST_PTR, target.data()));
        std::size_t row_pitch = 0;
        void* const mapped =
            clEnqueueMapImage(queue, out, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, Triple().data(),
                              size.data(), &row_pitch, nullptr, 0, nullptr, nullptr, nullptr);
        EXPECT_EQ(mapped, target.data());
        EXPECT_EQ(row_pitch, 4 * pitch);
        for (std::size_t i = 0; i < target.size(); ++i)
            ASSERT_EQ(target[i],
                      i % pitch < size[0] ? source[i % pitch + 1 < size[0] ? i + 1 : i] : -1)
                << i;
        target[pitch] = 777;
        ASSERT_CL(clEnqueueUnmapMemObject(queue, out, mapped, 0, nullptr, nullptr));
        EXPECT_EQ(read_pixels(out, size)[size[0]], 777);
    }
}

TEST_F(Images, RegionsAreCopiedAsPlainLoopsWould) {
    constexpr Triple size{24, 16, 1};
    constexpr std::size_t pixels = size[0] * size[1];
    std::mt19937 random(1);
    Ints source = count_from(0, pixels);
    cl_mem from = shifted(make_image(flat(size[0], size[1]), CL_MEM_COPY_HOST_PTR, source.data()),
                          size, make_image(flat(size[0], size[1])));
    for (std::size_t i = 0; i < pixels; ++i) source[i] += i % size[0] + 1 < size[0] ? 1 : 0;
    Ints model(pixels, 0);
    cl_mem to = make_image(flat(size[0], size[1]), CL_MEM_COPY_HOST_PTR, model.data());
    cl_mem between = make_buffer(4 * pixels + 8);
    for (int round = 0; round < 30; ++round) {
        const Triple region{1 + random() % size[0], 1 + random() % size[1], 1};
        const auto origin = [&] {
            return Triple{random() % (size[0] - region[0] + 1),
                          random() % (size[1] - region[1] + 1), 0};
        };
        const Triple a = origin();
        const Triple b = origin();
        if (round % 2 == 0) {
            ASSERT_CL(clEnqueueCopyImage(queue, from, to, a.data(), b.data(), region.data(), 0,
                                         nullptr, nullptr));
        } else {
            ASSERT_CL(clEnqueueCopyImageToBuffer(queue, from, between, a.data(), region.data(), 8,
                                                 0, nullptr, nullptr));
            ASSERT_CL(clEnqueueCopyBufferToImage(queue, between, to, 8, b.data(), region.data(), 0,
                                                 nullptr, nullptr));
        }
        for (std::size_t y = 0; y < region[1]; ++y)
            std::copy_n(&source[(a[1] + y) * size[0] + a[0]], region[0],
                        &model[(b[1] + y) * size[0] + b[0]]);
        ASSERT_EQ(read_pixels(to, size), model) << round;
    }
}

TEST_F(Images, AFillStoresWhatAKernelWould) {
    constexpr Triple one{1, 1, 1};
    for (const cl_image_format format : std::vector<cl_image_format>{{CL_BGRA, CL_UNORM_INT8},
                                                                     {CL_RGBA, CL_UNORM_INT16},

                                                                     {CL_RGBA, CL_HALF_FLOAT},
                                                                     {CL_RGBA, CL_FLOAT}}) {
        for (const std::array<float, 4> colour :
             {std::array{0.25F, -0.75F, 1.5F, 0.125F}, {0x1p-20F, 1024, 0, 0.875F}}) {
            cl_mem filled = make_image(flat(1, 1), 0, nullptr, format);
            cl_mem painted = make_image(flat(1, 1), 0, nullptr, format);
            ASSERT_CL(clEnqueueFillImage(queue, filled, colour.data(), Triple().data(), one.data(),
                                         0, nullptr, nullptr));
            ASSERT_CL(launch(make_kernel(program, "paint", painted, colour), 1));
            EXPECT_EQ(read_pixels(filled, one, 4), read_pixels(painted, one, 4))
                << format.image_channel_data_type;
        }
    }
}

TEST_F(Images, OnABufferShareItsBytes) {
    cl_mem buffer = make_buffer(Ints(512, 0x01020304));
    const auto on = [&](std::size_t origin) {
        cl_image_desc description{CL_MEM_OBJECT_IMAGE1D_BUFFER, 200, 0, 0, 0, 0, 0, 0, 0, {}};
        description.buffer = make_part(buffer, origin, 1024);
        return make_image(description);
    };
    ASSERT_CL(launch(make_kernel(program, "double_line", on(0), on(1024)), 200));
    Ints expected(512, 0x01020304);
    std::fill_n(&expected[256], 200, 0x02040608);
    EXPECT_EQ(read(buffer), expected);
}

}  // namespace
}  // namespace yoke::test
