#include "program/image_windows.hpp"

#include <array>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "program/image_types.hpp"
#include "program/parsed_text.hpp"
#include "program/range_prelude.hpp"
#include "program/text_edit.hpp"
#include "support/scalar.hpp"

namespace yoke::detail {
namespace {

constexpr std::string_view window_prefix = "yoke_window_";

// A window's lanes are its first pixel, a one, the whole image's extent, and three bytes: a
// WindowScaling, and the device's coordinate bits for the whole image and for the window.
//
// Subtracting the first pixel is exact. The fma() keeps a compiler from fusing that with an earlier
// product, which would then not be rounded as the whole image's coordinate is.
//
// A sampler that truncates a normalised coordinate scales it exactly, and rounds the result to
// 1/256 of a pixel. So the same is done here, in 512ths, which are enough to round alike.
constexpr std::string_view sampled_read = R"(
YOKE_HELPER __attribute__((overloadable))
{result} {name}(__read_only {kind} image, int8 w, sampler_t in_pixels, sampler_t s, int{lanes} at) {{
    return {read}(image, s, sub_sat(at, w.{first}));
}}
YOKE_HELPER __attribute__((overloadable))
{result} {name}(__read_only {kind} image, int8 w, sampler_t in_pixels, sampler_t s, float{lanes} at) {{
    const int scaling = w.s7 & 255, bits = w.s7 >> 8 & 255;
    if (scaling >= 2) at -= 2.0f * rint(0.5f * at);
    if (bits != 0) {{
        const int{lanes} first = w.{first} << 9;
        int{lanes} x = convert_int{lanes}_rtn(clamp(at, -2.0f, 2.0f) * 0x1p29f) & -(1 << (29 - bits));
        x = mul_hi(x, w.{size} << 12);{mirrored_blend}
        if (scaling >= 2) x = max(x, ~x);
        return {read}(image, in_pixels, convert_float{lanes}(x - first) * 0x1p-9f);
    }}
    if (scaling >= 2) at = fabs(at);
    if (scaling != 0) at *= convert_float{lanes}(w.{size});
    at = fma(at, (float{lanes})((float)w.s3), -convert_float{lanes}(w.{first}));
    return scaling != 0 ? {read}(image, in_pixels, at) : {read}(image, s, at);
}}
)";

// Such a sampler rounds the weights of four or eight pixels by their order, which a mirror turns
// round. So the window is mirrored too, at its least coordinate that rounds to the same 256th.
constexpr std::string_view mirrored_blend = R"(
        if (scaling == 3) {{
            const int own_bits = w.s7 >> 16;
            const long{lanes} size = convert_long{lanes}(max(get_image_dim(image), 1));
            x = (select(x - first, x + first, x < 0) - 1) | 1;
            const long{lanes} least = (convert_long{lanes}(x) + 1024 * size) << (own_bits - 9);
            const long{lanes} steps = (least + size - 1) / size - (2 << own_bits);
            return {read}(image, s, ldexp(convert_float{lanes}(steps), -own_bits));
        }})";

enum WindowScaling : std::int8_t { unscaled, scaled, mirrored, mirrored_and_blended };

/// Such an image is followed by a sampler for its window's pixels, as well as by its window.
bool has_window_sampler(ImageParameter image) {
    return image.access == ImageParameter::Access::read_only &&
           image.kind != ImageKind::image1d_buffer;
}

/// How a kind's coordinates are spelt.
struct CoordinateText {
    std::string_view lanes;
    std::string_view first;  ///< This and the next are lanes of the window.
    std::string_view size;
};

CoordinateText coordinate_text(ImageKind kind) {
    constexpr std::array<CoordinateText, 3> by_axes{
        {{"", "s0", "s4"}, {"2", "s01", "s45"}, {"4", "s0123", "s4567"}}};
    return by_axes.at(axes_of(kind) - 1);
}

std::string sampled_read_name(std::string_view read, ImageKind kind) {
    return fmt::format("{}{}_{}", window_prefix, read, to_string(kind));
}

std::string sampled_read_text(std::string_view read, ImageKind kind) {
    static const std::map<std::string_view, std::string_view> results{{"read_imagef", "float4"},
                                                                      {"read_imageh", "half4"},
                                                                      {"read_imagei", "int4"},
                                                                      {"read_imageui", "uint4"}};
    const CoordinateText at = coordinate_text(kind);
    const std::string_view extension =
        read == "read_imageh" ? "\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable" : "";
    const auto spelt = [&](std::string_view text, std::string_view blend) {
        return fmt::format(fmt::runtime(text), fmt::arg("result", results.at(read)),
                           fmt::arg("name", sampled_read_name(read, kind)),
                           fmt::arg("kind", to_string(kind)), fmt::arg("read", read),
                           fmt::arg("lanes", at.lanes), fmt::arg("first", at.first),
                           fmt::arg("size", at.size), fmt::arg("mirrored_blend", blend));
    };
    const bool blends_axes = kind == ImageKind::image2d || kind == ImageKind::image3d;
    return std::string(extension) +
           spelt(sampled_read, blends_axes ? spelt(mirrored_blend, "") : "");
}

/// What a call such as get_image_width() gives, from the window's lanes.
std::optional<std::string> whole_size(std::string_view query, ImageKind kind,
                                      const std::string& window) {
    if (query == "get_image_width") return window + ".s4";
    if (query == "get_image_height") return window + ".s5";
    if (query == "get_image_depth") return window + ".s6";
    if (query == "get_image_array_size")
        return fmt::format("(size_t){}.s{}", window, 3 + axes_of(kind));
    if (query != "get_image_dim") return std::nullopt;
    return kind == ImageKind::image3d ? fmt::format("(int4)({}.s456, 0)", window) : window + ".s45";
}

class WindowRewriter {
public:
    explicit WindowRewriter(const ParsedText& text) : text_(text), outline_(text.outline) {}

    std::optional<std::string> rewrite() && {
        if (!outline_.balanced || text_.uses_macros() || text_.has_name_from(window_prefix))
            return std::nullopt;
        for (std::size_t at = 1; at < outline_.code.size(); at = outline_.after(at)) {
            if (outline_.word(at) != "(" || is_attribute(outline_.word(at - 1))) continue;
            const Images images = edit_parameters(at);
            const std::size_t body = outline_.skip_attributes(outline_.after(at));
            if (outline_.word(body) == "{" && !edit_body(body, images)) return std::nullopt;
        }
        std::string prelude(helper_qualifiers);
        for (const auto& [read, kind] : sampled_reads_) prelude += sampled_read_text(read, kind);
        return prelude + "#undef YOKE_HELPER\n" + apply_edits(text_.text, std::move(edits_));
    }

private:
    using Images = std::map<std::string_view, ImageParameter>;  ///< A function's, by name.

    /// The opening bracket of a list, each comma, and the closing bracket.
    [[nodiscard]] std::vector<std::size_t> separators(std::size_t open) const {
        std::vector<std::size_t> found{open};
        for (std::size_t at = open + 1; at < outline_.partners[open]; at = outline_.after(at)) {
            if (outline_.word(at) == ",") found.push_back(at);
        }
        found.push_back(outline_.partners[open]);
        return found;
    }

    Images edit_parameters(std::size_t open) {
        Images images;
        const std::vector<std::size_t> ends = separators(open);
        for (std::size_t p = 1; p < ends.size(); ++p) {
            std::optional<ImageKind> kind;
            ImageParameter type;
            std::string_view name;
            for (std::size_t at = outline_.skip_attributes(ends[p - 1] + 1); at < ends[p];
                 at = outline_.skip_attributes(outline_.after(at))) {
                const std::string_view word = outline_.word(at);
                if (const auto access = image_access_of(word)) {
                    type.access = *access;
                } else if (!kind) {
                    kind = image_kind_of(word);
                } else if (word != "const") {
                    name = word;
                }
            }
            if (!kind) continue;
            takes_images_.insert(outline_.word(open - 1));
            type.kind = *kind;
            images.emplace(name, type);
            std::string added = ", int8 " + added_name("of", name);
            if (has_window_sampler(type)) added += ", sampler_t " + added_name("sampler", name);
            insert_before(ends[p], added);
        }
        return images;
    }

    bool edit_body(std::size_t body, const Images& images) {
        std::vector<std::size_t> open;
        for (std::size_t at = body; at < outline_.partners[body] && !images.empty(); ++at) {
            const std::string_view word = outline_.word(at);
            if (is_opener(word)) open.push_back(at);
            if (is_closer(word)) open.pop_back();
            const auto image = images.find(word);
            if (image == images.end()) continue;

            // A macro may have left brackets around it.
            std::size_t brackets = 0;
            while (outline_.word(at - brackets - 1) == "(" &&
                   outline_.word(at + brackets + 1) == ")" &&
                   !outline_.code[at - brackets - 2].is_identifier())
                ++brackets;
            const std::size_t list = open[open.size() - 1 - brackets];
            const std::size_t before = at - brackets - 1;
            const std::size_t after = at + brackets + 1;
            const bool is_argument =
                outline_.word(list) == "(" && (before == list || outline_.word(before) == ",") &&
                (after == outline_.partners[list] || outline_.word(after) == ",");
            if (is_argument && !edit_call(list, after, word, image->second)) return false;
        }
        return true;
    }

    /// `after` is the comma or bracket that follows the image.
    bool edit_call(std::size_t open, std::size_t after, std::string_view image,
                   ImageParameter type) {
        const std::string_view callee = outline_.word(open - 1);
        const ImageKind kind = type.kind;
        const std::string window = added_name("of", image);
        std::string added = ", " + window;
        if (has_window_sampler(type)) added += ", " + added_name("sampler", image);
        if (takes_images_.contains(callee)) return insert_before(after, added), true;
        if (callee.starts_with("get_image_channel_")) return true;
        const std::vector<std::size_t> ends = separators(open);
        if (const auto size = whole_size(callee, kind, window)) {
            edits_.push_back({outline_.code[open - 1].begin, outline_.code[ends.back()].end,
                              fmt::format("({})", *size)});
            return true;
        }
        const std::size_t count = ends.size() - 1;
        const bool reads = callee == "read_imagef" || callee == "read_imageh" ||
                           callee == "read_imagei" || callee == "read_imageui";
        if (reads && count == 3) {
            sampled_reads_.emplace(callee, kind);
            replace(open - 1, sampled_read_name(callee, kind));
            return insert_before(after, added), true;
        }
        const bool takes_pixel =
            (reads && count == 2) || (callee.starts_with("write_image") && count == 3);
        if (!takes_pixel) return false;
        const CoordinateText at = coordinate_text(kind);
        replace(ends[1], fmt::format(", sub_sat((int{})(", at.lanes));
        insert_before(ends[2], fmt::format("), {}.{})", window, at.first));
        return true;
    }

    /// A prototype's image may have no name.
    static std::string added_name(std::string_view role, std::string_view image) {
        return image.empty() ? "" : fmt::format("{}{}_{}", window_prefix, role, image);
    }
    void replace(std::size_t index, std::string text) {
        edits_.push_back({outline_.code[index].begin, outline_.code[index].end, std::move(text)});
    }
    void insert_before(std::size_t index, const std::string& text) {
        replace(index, text + outline_.code[index].text);
    }

    const ParsedText& text_;
    const Outline& outline_;
    std::set<std::string_view> takes_images_;  ///< The program's own functions.
    std::set<std::pair<std::string_view, ImageKind>> sampled_reads_;
    std::vector<TextEdit> edits_;
};

WindowScaling scaling_for(Sampler normalising) {
    if (normalising.addressing != Addressing::mirrored_repeat) return scaled;
    return normalising.filter == Filter::linear ? mirrored_and_blended : mirrored;
}

}  // namespace

void add_window_arguments(ImageParameter parameter, const ImageShape& image, const PixelBox& window,
                          std::optional<Sampler> normalising, const ImageSupport& support,
                          std::vector<KernelArgument>& arguments) {
    std::array<std::int32_t, 8> lanes{0, 0, 0, 1, 0, 0, 0, unscaled};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        lanes[axis] = static_cast<std::int32_t>(window[axis].begin);
        lanes[4 + axis] = static_cast<std::int32_t>(image.extent[axis]);
    }
    Sampler in_pixels;
    if (normalising && window != image.all()) {
        lanes[7] = scaling_for(*normalising) | support.coordinate_bits(image) << 8 |
                   support.coordinate_bits(image.cropped(window)) << 16;
        in_pixels.filter = normalising->filter;
        if (normalising->addressing == Addressing::clamp) in_pixels.addressing = Addressing::clamp;
    }
    arguments.emplace_back(bytes_of(lanes));
    if (has_window_sampler(parameter)) arguments.emplace_back(SamplerBits{sampler_bits(in_pixels)});
}

std::size_t count_window_parameters(std::span<const Parameter> parameters) {
    std::size_t count = 0;
    for (const Parameter& parameter : parameters) {
        if (parameter.image) count += has_window_sampler(*parameter.image) ? 2 : 1;
    }
    return count;
}

std::optional<std::string> add_image_windows(std::string_view text) {
    const std::string plain = with_plain_image_types(text);
    return WindowRewriter(ParsedText(plain)).rewrite();
}

}  // namespace yoke::detail
