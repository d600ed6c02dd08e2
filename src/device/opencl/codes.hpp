#pragma once

// OpenCL's numbers and names, for code that needs only its C header.

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <array>
#include <string>
#include <string_view>

#include "plan/image_shape.hpp"

namespace yoke::detail::opencl {

/// "CL_OUT_OF_RESOURCES (-5)".
[[nodiscard]] std::string error_name(cl_int code);

/// That of yoke's own platform.
inline constexpr std::string_view own_platform_name = "yoke";

/// An extension that adds only queries of a device, and the range of their names.
struct VendorQueries {
    std::string_view extension;
    cl_device_info first;
    cl_device_info last;
};
inline constexpr std::array<VendorQueries, 3> vendor_queries{{
    {"cl_nv_device_attribute_query", 0x4000, 0x400A},
    {"cl_amd_device_attribute_query", 0x4030, 0x404F},
    {"cl_intel_device_attribute_query", 0x4250, 0x4256},
}};

// These are in the order of yoke's own enumerations. The last three orders are of OpenCL 2.0.
inline constexpr std::array<cl_mem_object_type, image_kinds> object_types{
    CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_MEM_OBJECT_IMAGE1D_ARRAY,
    CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY,  CL_MEM_OBJECT_IMAGE3D};
inline constexpr std::array<cl_channel_order, channel_orders> order_codes{
    CL_R,         CL_A,         CL_RG, CL_RA,  CL_RGB,  CL_RGBA, CL_BGRA, CL_ARGB,
    CL_INTENSITY, CL_LUMINANCE, CL_Rx, CL_RGx, CL_RGBx, 0x10C1,  0x10C2,  0x10C3};
inline constexpr std::array<cl_channel_type, channel_types> type_codes{
    CL_SNORM_INT8,      CL_SNORM_INT16,      CL_UNORM_INT8,     CL_UNORM_INT16,  CL_UNORM_SHORT_565,
    CL_UNORM_SHORT_555, CL_UNORM_INT_101010, CL_SIGNED_INT8,    CL_SIGNED_INT16, CL_SIGNED_INT32,
    CL_UNSIGNED_INT8,   CL_UNSIGNED_INT16,   CL_UNSIGNED_INT32, CL_HALF_FLOAT,   CL_FLOAT};
inline constexpr std::array<cl_addressing_mode, 5> addressing_codes{
    CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
    CL_ADDRESS_MIRRORED_REPEAT};

}  // namespace yoke::detail::opencl
