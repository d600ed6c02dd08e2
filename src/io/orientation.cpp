#include "io/orientation.hpp"

#include <memory>
#include <new>
#include <string>

#include "io/file_error.hpp"

#ifdef YOKE_HAS_EXIF
#include <libexif/exif-data.h>
#endif

namespace yoke::io {

#ifdef YOKE_HAS_EXIF
Orientation exif_orientation(const std::filesystem::path& /*path*/, std::string_view exif) {
    const std::string block =
        std::string(exif.starts_with(exif_signature) ? "" : exif_signature).append(exif);
    const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
        exif_data_new_from_data(reinterpret_cast<const unsigned char*>(block.data()),
                                static_cast<unsigned>(block.size())),
        exif_data_unref);
    if (!data) throw std::bad_alloc();

    // The second directory is the thumbnail's. libexif has made a tag of another width a short.
    const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return {};
    const ExifShort tag = exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
    if (tag < 1 || tag > 8) return {};
    return {.transposed = tag >= 5,
            .flips_x = tag == 2 || tag == 3 || tag == 6 || tag == 7,
            .flips_y = tag == 3 || tag == 4 || tag == 7 || tag == 8};
}
#else
Orientation exif_orientation(const std::filesystem::path& path, std::string_view /*exif*/) {
    throw FileError(path,
                    "this build of yoke cannot read the EXIF data that says which way is up: save "
                    "the image without it, or install libexif (libexif-dev) and build again");
}
#endif

}  // namespace yoke::io
