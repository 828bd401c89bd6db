#include "common/files/failure.hpp"
#include "common/files/kinds.hpp"
#include "common/files/numpy_array.hpp"

#include <cstdio>
#include <utility>

namespace clients::files {
namespace {

using stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

stream open(const std::string& path, const char* mode)
{
    stream file(std::fopen(path.c_str(), mode), std::fclose);
    require_system(file != nullptr);
    return file;
}

} // namespace

matrix read_npy(const std::string& path, const progress& report)
{
    const std::int64_t size = regular_file_size(path);
    const stream file = open(path, "rb");
    const auto source = [&](char* to, std::size_t bytes) {
        const std::size_t count = std::fread(to, 1, bytes, file.get());
        require_system(std::ferror(file.get()) == 0);
        report(static_cast<double>(std::ftell(file.get())) / static_cast<double>(size));
        return count;
    };
    numpy_array stored = read_numpy_array(source, size);
    require_two_dimensions(stored.shape);
    matrix a = {format::dense, stored.shape[0], stored.shape[1], stored.fortran_order};
    a.values = std::move(stored.values);
    return a;
}

void write_npy(const std::string& path, const matrix& a)
{
    const stream file = open(path, "wb");
    const std::string header = numpy_header(numpy_descr(a.values.type()), {a.rows, a.columns}, a.column_major);
    require_system(std::fwrite(header.data(), 1, header.size(), file.get()) == header.size() &&
                   std::fwrite(a.values.data(), 1, a.values.bytes(), file.get()) == a.values.bytes() &&
                   std::fflush(file.get()) == 0);
}

} // namespace clients::files
