#include "fl/run/instance.hpp"

#include <utility>

#include "fl/assets/assets.hpp"

namespace yoke::fl::detail {
namespace {

using Source = Define::Source;

Texture fill_texture(const Define& define, Stream stream, GraphBuilder& builder) {
    KernelRunner& kernel_runner = builder.kernel_runner();
    if (define.source == Source::image)
        return texture_on(kernel_runner.picture(define.path, builder.size()), rgba);
    if (define.source == Source::wave) {
        const Image image =
            resized(collapse_wave(Image::load(define.path), define.wave, stream), builder.size());
        return texture_on(kernel_runner.upload(image.rgba), rgba);
    }
    Texture texture = blank_texture();
    if (define.source != Source::empty)
        builder.fill_randomly(texture, Mask().set(), define.source == Source::urnd, stream.key);
    return texture;
}

bool is_file(const Define& array) {
    return array.source == Source::csv || array.source == Source::image;
}

ByteString load_array(const Define& define) {
    if (define.source == Source::csv) return load_csv(define.path);
    ByteString bytes = Image::load(define.path).rgba;
    for (std::size_t i = 0; i < bytes.size(); i += 4) std::swap(bytes[i], bytes[i + 2]);
    return bytes;
}

ByteString generate_array(const Define& define, Stream stream) {
    ByteString bytes(define.length);
    for (std::uint32_t i = 0; i < bytes.size() && define.source != Source::empty; ++i)
        bytes[i] =
            static_cast<std::uint8_t>(stream.word(define.source == Source::urnd ? i / 4 : i) >> 24);
    return bytes;
}

template <class Fill>
auto at_place_of(const Define& define, Fill fill) {
    try {
        return fill();
    } catch (const DeviceError&) {
        throw;
    } catch (const Error& error) {
        fail_at(define.place, error.what());
    }
}

}  // namespace

void fail_at(Place place, std::string message) {
    throw ScriptError({Diagnostic{std::move(place), std::move(message)}});
}

Instance::Instance(const Program& program, TexturePtr input, Streams& streams,
                   std::shared_ptr<ArrayFiles> files)
    : program_(&program),
      files_(std::move(files)),
      input_(std::move(input)),
      functions_(program.functions.size()) {
    defines_.reserve(program.defines.size());
    for (const Define& define : program.defines) {
        const bool is_random = define.source == Source::rnd || define.source == Source::urnd ||
                               define.source == Source::wave;
        defines_.push_back({is_random ? streams.next() : Stream()});
    }
}

std::vector<TexturePtr> Instance::textures() const {
    std::vector<TexturePtr> all{input_};
    for (const DefineState& state : defines_) {
        if (state.texture) all.push_back(state.texture);
    }
    return all;
}

const TexturePtr& Instance::texture(std::size_t define, GraphBuilder* builder) {
    const Define& what = program_->defines[define];
    DefineState& state = defines_[define];
    if (!state.texture) {
        state.texture = std::make_shared<Texture>(at_place_of(what, [&] {
            return builder != nullptr ? fill_texture(what, state.stream, *builder) : Texture();
        }));
    }
    return state.texture;
}

const ByteString& Instance::file_of(const Define& define) {
    if (!files_->contains(&define))
        files_->emplace(&define, at_place_of(define, [&] { return load_array(define); }));
    return files_->at(&define);
}

const ByteString& Instance::array(std::size_t define) {
    const Define& what = program_->defines[define];
    return is_file(what) && !defines_[define].array ? file_of(what) : own_array(define);
}

ByteString& Instance::own_array(std::size_t define) {
    const Define& what = program_->defines[define];
    DefineState& state = defines_[define];
    if (!state.array)
        state.array =
            is_file(what) ? ByteString(file_of(what)) : generate_array(what, state.stream);
    return *state.array;
}

std::size_t Instance::length(std::size_t define) {
    const Define& what = program_->defines[define];
    return is_file(what) ? file_of(what).size() : what.length;
}

TexturePtr& Instance::kept_result(const Operand& callable) {
    return callable.kind == Operand::Kind::function ? functions_[callable.index].kept_result
                                                    : defines_[callable.index].texture;
}

Decimal* Instance::variable(std::size_t function, std::string_view name) {
    for (Variables* scope : {&functions_[function].locals, &globals_}) {
        if (const auto found = scope->find(name); found != scope->end()) return &found->second;
    }
    return nullptr;
}

}  // namespace yoke::fl::detail
