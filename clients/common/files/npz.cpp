// The arrays that scipy.sparse.save_npz puts in an archive, and the like ones of pydata/sparse.
#include "common/files/failure.hpp"
#include "common/files/kinds.hpp"
#include "common/files/zip.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>
#include <utility>

namespace clients::files {
namespace {

using members = std::map<std::string, numpy_array>;

numpy_array take(members& archive, const char* name, std::size_t dimensions)
{
    const auto found = archive.find(name);
    if (found == archive.end()) {
        fail("there is no ", name, ".npy inside, so this is not a matrix from scipy.sparse.save_npz");
    }
    numpy_array stored = std::move(found->second);
    if (stored.shape.size() != dimensions) {
        fail(name, ".npy has the shape ", tuple_text(stored.shape), ", but should have ", dimensions, " dimensions");
    }
    if (stored.fortran_order) {
        stored.values = in_c_order(stored.values, stored.shape);
    }
    return stored;
}

array take_integers(members& archive, const char* name, std::size_t dimensions = 1)
{
    array values = take(archive, name, dimensions).values;
    if (!is_integer(values.type())) {
        fail(name, ".npy holds ", name_of(values.type()), " and not integers");
    }
    return values;
}

/// pydata/sparse does not name its format.
std::string take_format(members& archive)
{
    if (archive.count("format") == 0 && archive.count("coords") != 0) {
        return "coo";
    }
    if (archive.count("format") == 0 && archive.count("compressed_axes") != 0) {
        const array axes = take_integers(archive, "compressed_axes");
        return axes.size() == 1 && axes.integer(0) == 1 ? "csc" : "csr";
    }
    std::string name(take(archive, "format", 0).values.view());
    name.erase(std::remove(name.begin(), name.end(), '\0'), name.end());
    return name;
}

/// A single number, which is 0 if the archive lacks it.
std::complex<double> optional_number(members& archive, const char* name)
{
    return archive.count(name) == 0 ? 0 : take(archive, name, 0).values.number(0);
}

void take_shape(members& archive, matrix& a)
{
    const array extents = take_integers(archive, "shape");
    std::vector<std::int64_t> shape(extents.size());
    for (std::int64_t i = 0; i < extents.size(); ++i) {
        shape[i] = extents.integer(i);
    }
    std::tie(a.rows, a.columns) = matrix_shape(shape);
    if (a.rows < 0 || a.columns < 0) {
        fail("the shape ", tuple_text(shape), " is negative");
    }
}

array copy_integers(const array& from, std::int64_t first, std::int64_t count, sprocket_value_type type)
{
    array result(type, count);
    for (std::int64_t i = 0; i < count; ++i) {
        result.set_integer(i, from.integer(first + i));
    }
    return result;
}

void require_length(const array& part, const char* name, std::int64_t length)
{
    if (part.size() != length) {
        fail(name, ".npy has ", part.size(), " elements, but should have ", length);
    }
}

void require_inside(const array& indices, const char* what, std::int64_t count)
{
    for (std::int64_t i = 0; i < indices.size(); ++i) {
        if (indices.integer(i) < 0 || indices.integer(i) >= count) {
            fail("entry ", i, " has ", what, ' ', indices.integer(i), ", outside 0..", count - 1);
        }
    }
}

void take_coordinates(members& archive, matrix& a)
{
    a.values = take(archive, "data", 1).values;
    const std::int64_t entries = a.values.size();
    if (archive.count("coords") != 0) {
        const array both = take_integers(archive, "coords", 2);
        require_length(both, "coords", 2 * entries);
        a.row_indices = copy_integers(both, 0, entries, SPROCKET_INT64);
        a.column_indices = copy_integers(both, entries, entries, SPROCKET_INT64);
    } else {
        a.row_indices = take_integers(archive, "row");
        a.column_indices = take_integers(archive, "col");
        require_length(a.row_indices, "row", entries);
        require_length(a.column_indices, "col", entries);
    }
    require_inside(a.row_indices, "row", a.rows);
    require_inside(a.column_indices, "column", a.columns);
}

/// Checks the offsets of `lines` rows or columns, and gives the last.
std::int64_t checked_end(const array& offsets, std::int64_t lines, std::int64_t entries)
{
    if (offsets.size() - 1 != lines) {
        fail("indptr.npy has ", offsets.size(), " elements, but should have one more than ", lines);
    }
    if (offsets.integer(0) != 0) {
        fail("indptr[0] is ", offsets.integer(0), " and not 0");
    }
    for (std::int64_t i = 1; i <= lines; ++i) {
        if (offsets.integer(i) < offsets.integer(i - 1) || offsets.integer(i) > entries) {
            fail("indptr[", i, "] is ", offsets.integer(i), ", outside ", offsets.integer(i - 1), "..", entries);
        }
    }
    return offsets.integer(lines);
}

void take_compressed(members& archive, matrix& a)
{
    numpy_array data = take(archive, "data", a.format == format::bsr ? 3 : 1);
    a.values = std::move(data.values);
    if (a.format == format::bsr) {
        a.block_rows = data.shape[1];
        a.block_columns = data.shape[2];
        require_whole_blocks(a);
    }
    const bool by_column = a.format == format::csc;
    array& indices = by_column ? a.row_indices : a.column_indices;
    indices = take_integers(archive, "indices");
    require_length(indices, "indices", data.shape[0]);
    a.offsets = take_integers(archive, "indptr");

    // SciPy ignores what lies beyond the last offset.
    indices.truncate(checked_end(a.offsets, by_column ? a.columns : a.rows / a.block_rows, indices.size()));
    a.values.truncate(indices.size() * a.block_rows * a.block_columns);
    const char* what = by_column ? "row" : a.format == format::bsr ? "block column" : "column";
    require_inside(indices, what, by_column ? a.rows : a.columns / a.block_columns);
}

/// Row k of the data holds the diagonal `offsets[k]`, by column. Its zeros are padding, as they are to SciPy's tocsr.
void take_diagonals(members& archive, matrix& a)
{
    const numpy_array data = take(archive, "data", 2);
    const array offsets = take_integers(archive, "offsets");
    require_length(offsets, "offsets", data.shape[0]);
    const std::int64_t length = data.shape[1];
    const int value_bytes = size_of(data.values.type());
    a.stored_as = diagonals_name;
    a.values = array(data.values.type(), data.values.size());
    a.row_indices = array(index_type_of(a), a.values.size());
    a.column_indices = array(index_type_of(a), a.values.size());

    std::int64_t entries = 0;
    for (std::int64_t k = 0; k < offsets.size(); ++k) {
        for (std::int64_t column = 0; column < std::min(length, a.columns); ++column) {
            const __int128 row = __int128{column} - offsets.integer(k);
            const std::int64_t from = k * length + column;
            if (row >= 0 && row < a.rows && data.values.magnitude(from) != 0) {
                a.row_indices.set_integer(entries, static_cast<std::int64_t>(row));
                a.column_indices.set_integer(entries, column);
                std::memcpy(a.values.data() + entries++ * value_bytes, data.values.data() + from * value_bytes,
                            value_bytes);
            }
        }
    }
    a.truncate_entries(entries);
}

struct diagonals {
    array offsets;
    array data;
    std::int64_t length = 0;
};

/// The reverse of take_diagonals, for COO without duplicates.
diagonals diagonals_of(const matrix& a)
{
    diagonals result;
    std::map<std::int64_t, std::int64_t> place_of_offset;
    for_each_entry(a, [&](std::int64_t row, std::int64_t column, std::int64_t) {
        place_of_offset.try_emplace(column - row);
        result.length = std::max(result.length, column + 1);
    });
    result.offsets = array(index_type_of(a), static_cast<std::int64_t>(place_of_offset.size()));
    std::int64_t count = 0;
    for (auto& [offset, place] : place_of_offset) {
        result.offsets.set_integer(count, offset);
        place = count++;
    }

    const int value_bytes = size_of(a.values.type());
    require_memory(static_cast<double>(count) * static_cast<double>(result.length) * value_bytes,
                   text(count, " diagonals of ", result.length, " elements"));
    result.data = array(a.values.type(), count * result.length);
    std::memset(result.data.data(), 0, result.data.bytes());
    for_each_entry(a, [&](std::int64_t row, std::int64_t column, std::int64_t position) {
        std::memcpy(result.data.data() + (place_of_offset[column - row] * result.length + column) * value_bytes,
                    a.values.data() + position * value_bytes, value_bytes);
    });
    return result;
}

zip_member member(const char* name, const array& values, const std::vector<std::int64_t>& shape)
{
    return {name, numpy_header(numpy_descr(values.type()), shape, false), values.view()};
}

zip_member member(const char* name, const array& values)
{
    return member(name, values, {values.size()});
}

} // namespace

matrix read_npz(const std::string& path, const progress& report)
{
    members archive = unzip_arrays(path,
                                   {"format", "shape", "data", "indptr", "indices", "row", "col", "coords", "offsets",
                                    "_is_array", "fill_value", "compressed_axes"},
                                   report);
    matrix a;
    a.is_scipy_array = optional_number(archive, "_is_array") != 0.0 || archive.count("fill_value") != 0;
    if (const std::complex<double> fill = optional_number(archive, "fill_value"); fill != 0.0) {
        fail("fill_value is ", fill.imag() == 0 ? text(fill.real()) : text(fill),
             ", and the elements that a sparse matrix does not store must be 0");
    }
    const std::string name = take_format(archive);
    take_shape(archive, a);
    if (name == "coo") {
        take_coordinates(archive, a);
    } else if (name == "dia") {
        take_diagonals(archive, a);
    } else if (name == "csr" || name == "csc" || name == "bsr") {
        a.format = name == "csr" ? format::csr : name == "csc" ? format::csc : format::bsr;
        take_compressed(archive, a);
    } else {
        fail("the format ", excerpt(name), " is not supported; save the matrix as csr, csc, coo, bsr or dia");
    }
    for (array* part : {&a.offsets, &a.row_indices, &a.column_indices}) {
        if (part->type() != SPROCKET_PATTERN && part->type() != index_type_of(a)) {
            *part = copy_integers(*part, 0, part->size(), index_type_of(a));
        }
    }
    return a;
}

void write_npz(const std::string& path, const matrix& a, bool deflate, const progress& report)
{
    array shape(SPROCKET_INT64, 2);
    shape.set_integer(0, a.rows);
    shape.set_integer(1, a.columns);
    const char* name = a.is_diagonals() ? diagonals_name : name_of(a.format);
    std::vector<zip_member> parts = {{"format", numpy_header("|S3", {}, false), name}, member("shape", shape)};
    diagonals bands;
    if (a.is_diagonals()) {
        bands = diagonals_of(a);
        parts.push_back(member("offsets", bands.offsets));
        parts.push_back(member("data", bands.data, {bands.offsets.size(), bands.length}));
    } else if (a.format == format::coo) {
        parts.push_back(member("row", a.row_indices));
        parts.push_back(member("col", a.column_indices));
        parts.push_back(member("data", a.values));
    } else {
        parts.push_back(member("indptr", a.offsets));
        parts.push_back(member("indices", a.format == format::csc ? a.row_indices : a.column_indices));
        parts.push_back(a.format == format::bsr
                            ? member("data", a.values, {a.column_indices.size(), a.block_rows, a.block_columns})
                            : member("data", a.values));
    }
    if (a.is_scipy_array) {
        parts.push_back({"_is_array", numpy_header("|b1", {}, false), "\1"});
    }
    zip_arrays(path, parts, deflate, report);
}

} // namespace clients::files
