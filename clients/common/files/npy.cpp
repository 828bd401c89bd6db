#include "common/files/binary_file.hpp"
#include "common/files/failure.hpp"
#include "common/files/kinds.hpp"
#include "common/files/numpy_array.hpp"

#include <utility>

namespace clients::files {

matrix read_npy(const std::string& path, const file_options& options, const progress& report)
{
    binary_reader file(path);
    const auto source = [&](char* to, std::size_t bytes) {
        report(file.share_read());
        return file.read(to, bytes);
    };
    numpy_array stored = read_numpy_array(source, file.size());
    const auto [rows, columns] = matrix_shape(stored.shape, options.takes_vector);
    matrix a = {format::dense, rows, columns, stored.fortran_order};
    a.values = std::move(stored.values);
    return a;
}

void write_npy(const std::string& path, const matrix& a, const progress& report)
{
    binary_writer file(path);
    file.write(numpy_header(numpy_descr(a.values.type()), {a.rows, a.columns}, a.column_major));
    file.write(a.values.view(), report);
}

} // namespace clients::files
