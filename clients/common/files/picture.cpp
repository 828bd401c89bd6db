#include "common/files/picture.hpp"

#include "common/files/failure.hpp"
#include "common/files/output_file.hpp"

#include <png.h>

namespace clients::files {

void write_png(output_file& file, const picture& image)
{
    png_image png = {};
    png.version = PNG_IMAGE_VERSION;
    png.width = image.width;
    png.height = image.height;
    png.format = PNG_FORMAT_RGB;
    if (png_image_write_to_file(&png, file.draft().c_str(), 0, image.pixels.data(), 0, nullptr) == 0) {
        fail(file.name(), ": ", png.message);
    }
    file.commit();
}

} // namespace clients::files
