#include "program/image_windows.hpp"

#include <map>
#include <set>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "program/image_types.hpp"
#include "program/range_prelude.hpp"
#include "program/text_edit.hpp"

namespace yoke::detail {
namespace {

constexpr std::string_view window_prefix = "yoke_window_";

// A window's lanes are its first pixel, a one, the whole image's extent, and the bits of the
// normalising sampler or zero.
//
// Subtracting the first pixel is exact. The fma() keeps a compiler from fusing that with an earlier
// product, which would then not be rounded as the whole image's coordinate is.
constexpr std::string_view window_helpers = R"(
YOKE_HELPER float4 yoke_window_place(float4 c, int8 w, int4 is_side) {
    const float4 folded = (w.s7 & 14) == 8 ? fabs(c - 2.0f * rint(0.5f * c)) : c;
    const float4 scaled = w.s7 != 0 ? folded * convert_float4(w.s4567) : c;
    return fma(select(rint(c), scaled, is_side), (float4)(w.s3), -convert_float4(w.s0123));
}
#define YOKE_WINDOW_SAMPLER(name, how) \
    __constant sampler_t yoke_window_##name = CLK_NORMALIZED_COORDS_FALSE | how;
YOKE_WINDOW_SAMPLER(nearest_edge, CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP_TO_EDGE)
YOKE_WINDOW_SAMPLER(nearest_border, CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP)
YOKE_WINDOW_SAMPLER(linear_edge, CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE)
YOKE_WINDOW_SAMPLER(linear_border, CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP)
)";

constexpr std::string_view sampled_read = R"(
YOKE_HELPER __attribute__((overloadable))
{result} {name}(__read_only {kind} image, int8 w, sampler_t s, int{lanes} at) {{
    return {read}(image, s, sub_sat(at, w.{first}));
}}
YOKE_HELPER __attribute__((overloadable))
{result} {name}(__read_only {kind} image, int8 w, sampler_t s, float{lanes} given) {{
    const float{lanes} at = yoke_window_place((float4)(given{padding}), w, (int4)({sides})).{first};
    const bool has_border = (w.s7 & 14) == 4;
    if (w.s7 == 0) return {read}(image, s, at);
    if ({filters} && (w.s7 & 32) != 0) {{
        return has_border ? {read}(image, yoke_window_linear_border, at)
                          : {read}(image, yoke_window_linear_edge, at);
    }}
    return has_border ? {read}(image, yoke_window_nearest_border, at)
                      : {read}(image, yoke_window_nearest_edge, at);
}}
)";

/// How a kind's coordinates are spelt.
struct CoordinateText {
    std::string_view lanes;
    std::string_view first;    ///< The window's lanes for them.
    std::string_view padding;  ///< Makes four lanes of them.
};

CoordinateText coordinate_text(ImageKind kind) {
    constexpr std::array<CoordinateText, 3> by_axes{
        {{"", "s0", ""}, {"2", "s01", ", 0.0f, 0.0f"}, {"4", "s0123", ""}}};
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
    const std::size_t sides = axes_of(kind) - (has_layers(kind) ? 1 : 0);
    const CoordinateText at = coordinate_text(kind);
    const std::string_view extension =
        read == "read_imageh" ? "\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable" : "";
    return std::string(extension) +
           fmt::format(
               sampled_read, fmt::arg("result", results.at(read)),
               fmt::arg("name", sampled_read_name(read, kind)), fmt::arg("kind", to_string(kind)),
               fmt::arg("read", read), fmt::arg("lanes", at.lanes), fmt::arg("first", at.first),
               fmt::arg("padding", at.padding),
               fmt::arg("sides",
                        fmt::format("-1, {}, {}, 0", sides > 1 ? -1 : 0, sides > 2 ? -1 : 0)),
               fmt::arg("filters", !read.ends_with('i')));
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
    explicit WindowRewriter(const ParsedText& text)
        : text_(text), outline_(text.outline), types_(text.outline) {}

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
        if (!sampled_reads_.empty()) prelude += window_helpers;
        for (const auto& [read, kind] : sampled_reads_) prelude += sampled_read_text(read, kind);
        return prelude + "#undef YOKE_HELPER\n" + apply_edits(text_.text, std::move(edits_));
    }

private:
    using Images = std::map<std::string_view, ImageKind>;  ///< A function's, by name.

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
            std::optional<ImageParameter> type;
            std::string_view name;
            for (std::size_t at = outline_.skip_attributes(ends[p - 1] + 1); at < ends[p];
                 at = outline_.skip_attributes(outline_.after(at))) {
                const std::string_view word = outline_.word(at);
                if (!type) {
                    type = types_.image(word);
                } else if (word != "const" && !image_access_of(word)) {
                    name = word;
                }
            }
            if (!type) continue;
            takes_images_.insert(outline_.word(open - 1));
            images.emplace(name, type->kind);
            insert_before(ends[p], name.empty() ? ", int8" : ", int8 " + window_of(name));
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
    bool edit_call(std::size_t open, std::size_t after, std::string_view image, ImageKind kind) {
        const std::string_view callee = outline_.word(open - 1);
        const std::string window = window_of(image);
        if (takes_images_.contains(callee)) return insert_before(after, ", " + window), true;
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
            return insert_before(after, ", " + window), true;
        }
        if (!(reads && count == 2) && !(callee.starts_with("write_image") && count == 3))
            return false;
        const CoordinateText at = coordinate_text(kind);
        replace(ends[1], fmt::format(", sub_sat((int{})(", at.lanes));
        insert_before(ends[2], fmt::format("), {}.{})", window, at.first));
        return true;
    }

    static std::string window_of(std::string_view image) {
        return fmt::format("{}of_{}", window_prefix, image);
    }
    void replace(std::size_t index, std::string text) {
        edits_.push_back({outline_.code[index].begin, outline_.code[index].end, std::move(text)});
    }
    void insert_before(std::size_t index, const std::string& text) {
        replace(index, text + outline_.code[index].text);
    }

    const ParsedText& text_;
    const Outline& outline_;
    ImageTypes types_;
    std::set<std::string_view> takes_images_;  ///< The program's own functions.
    std::set<std::pair<std::string_view, ImageKind>> sampled_reads_;
    std::vector<TextEdit> edits_;
};

}  // namespace

WindowArgument window_argument(const ImageShape& image, const PixelBox& window,
                               std::optional<Sampler> normalising) {
    WindowArgument argument{0, 0, 0, 1};
    const std::size_t sides = axes_of(image.kind) - (has_layers(image.kind) ? 1 : 0);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        argument[axis] = static_cast<std::int32_t>(window[axis].begin);
        argument[4 + axis] = static_cast<std::int32_t>(image.extent[axis]);
        // The kernel's own sampler serves for a window that has all of each side.
        if (normalising && axis < sides && window[axis].size() < image.extent[axis])
            argument[7] = static_cast<std::int32_t>(sampler_bits(*normalising));
    }
    return argument;
}

std::optional<std::string> add_image_windows(const ParsedText& text) {
    return WindowRewriter(text).rewrite();
}

}  // namespace yoke::detail
