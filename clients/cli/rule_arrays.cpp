#include "cli/rule_arrays.hpp"

#include "cli/commands.hpp"
#include "cli/device_matrix.hpp"
#include "common/files/failure.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace clients::cli {
namespace {

using files::format;
using files::text;

/// The elements of `given` at the places of the values of `a`.
files::array laid_out_as(const files::matrix& a, files::matrix given)
{
    const bool is_dense = a.format == format::dense;
    if (is_dense && given.format == format::dense && given.column_major == a.column_major) {
        return std::move(given.values);
    }
    if (given.values.type() == SPROCKET_PATTERN) {
        given.values = files::ones(given.values.size());
    }
    if (given.format != format::dense) {
        given = device_matrix::canonical(std::move(given), SPROCKET_ASSEMBLE_SUM).download();
    }
    std::vector<std::pair<std::int64_t, std::int64_t>> places;
    if (!is_dense) {
        places.reserve(a.values.size());
        for_each_entry(a,
                       [&](std::int64_t row, std::int64_t column, std::int64_t) { places.emplace_back(row, column); });
    }

    files::array result(given.values.type(), a.values.size());
    std::memset(result.data(), 0, result.bytes());
    const int size = files::size_of(result.type());
    for_each_entry(given, [&](std::int64_t row, std::int64_t column, std::int64_t from) {
        const auto copy_to = [&](std::int64_t to) {
            std::memcpy(result.data() + to * size, given.values.data() + from * size, size);
        };
        const auto found = std::lower_bound(places.begin(), places.end(), std::pair(row, column));
        if (is_dense) {
            copy_to(a.column_major ? column * a.rows + row : row * a.columns + column);
        } else if (found != places.end() && *found == std::pair(row, column)) {
            copy_to(found - places.begin());
        }
    });
    return result;
}

/// The file of a flag, or a tensor of it, as a message names it.
std::string place_of(const std::string& path, const files::file_options& options)
{
    const bool is_model = files::kind_of(path) == files::file_kind::safetensors;
    return options.tensor && is_model ? text(path, ": ", files::printable(*options.tensor)) : path;
}

files::array read_like(const files::matrix& a, const char* flag, const std::string& path,
                       const files::file_options& options)
{
    files::matrix given = files::read_matrix(path, options);
    return files::naming(place_of(path, options), [&] {
        if (given.rows != a.rows || given.columns != a.columns) {
            files::fail(flag, " takes the matrix's shape, ", a.rows, " x ", a.columns, ", and not ", given.rows, " x ",
                        given.columns);
        }
        return laid_out_as(a, std::move(given));
    });
}

files::array read_scale(std::int64_t length, const char* flag, const std::string& path, files::file_options options)
{
    options.takes_vector = true;
    files::matrix given = files::read_matrix(path, options);
    return files::naming(place_of(path, options), [&] {
        if (given.format != format::dense) {
            files::fail(flag, " takes a dense vector, and not a sparse matrix");
        }
        if ((given.rows != 1 && given.columns != 1) || given.values.size() != length) {
            files::fail(flag, " takes a vector of ", length, " factors, and not ", given.rows, " x ", given.columns);
        }
        if (files::is_complex(given.values.type())) {
            files::fail(flag, " takes real factors");
        }
        for (std::int64_t i = 0; i < length; ++i) {
            if (const double factor = given.values.number(i).real(); !(factor >= 0) || std::isinf(factor)) {
                files::fail(flag, " takes finite factors of 0 or more, and factor ", i + 1, " (counted from 1) is ",
                            factor);
            }
        }
        return std::move(given.values);
    });
}

/// Leaves an array that is not given as it is.
template <class T>
void convert_to(sprocket_value_type type, files::array& values)
{
    if (values.type() == SPROCKET_PATTERN || values.type() == type) {
        return;
    }
    files::array result(type, values.size());
    for (std::int64_t i = 0; i < values.size(); ++i) {
        result.data<T>()[i] = static_cast<T>(values.magnitude(i));
    }
    values = std::move(result);
}

} // namespace

void rule_paths::check_kinds(bool whole_model) const
{
    for (const auto& [flag, path] : {std::pair("--scores", scores), std::pair("--mask", mask),
                                     std::pair("--row-scale", row_scale), std::pair("--column-scale", column_scale)}) {
        if (path && whole_model && !files::has_extension(*path, ".safetensors")) {
            throw usage_error(
                text("for a whole model, ", flag, " takes a .safetensors file with the same tensor names"));
        }
        if (path && files::kind_of(*path) == files::file_kind::edges) {
            throw usage_error(text(flag, " cannot tell the base and shape of an edge list; convert it to .npz first"));
        }
    }
}

rule_arrays rule_paths::read(const files::matrix& a, const std::optional<std::string>& tensor) const
{
    const files::file_options options = {{}, tensor};
    rule_arrays arrays;
    if (mask) {
        arrays.mask = read_like(a, "--mask", *mask, options);
        convert_to<bool>(SPROCKET_BOOL, arrays.mask);
    }
    if (scores) {
        arrays.scores = read_like(a, "--scores", *scores, options);
    }
    if (row_scale) {
        arrays.row_scale = read_scale(a.rows, "--row-scale", *row_scale, options);
    }
    if (column_scale) {
        arrays.column_scale = read_scale(a.columns, "--column-scale", *column_scale, options);
    }
    // The library takes one type for both scales.
    const bool are_narrow = fits_float32(arrays.row_scale.type()) && fits_float32(arrays.column_scale.type());
    for (files::array* scale : {&arrays.row_scale, &arrays.column_scale}) {
        are_narrow ? convert_to<float>(SPROCKET_FLOAT32, *scale) : convert_to<double>(SPROCKET_FLOAT64, *scale);
    }
    return arrays;
}

device_rule::device_rule(const device& owner, const sprocket_rule& rule, const rule_arrays& arrays) : native(rule)
{
    const auto borrow = [&](const files::array& values) {
        return memory_.emplace_back(owner.borrow(values.data(), values.bytes())).get();
    };
    native.struct_size = sizeof native;
    native.scores = borrow(arrays.scores);
    native.score_type = arrays.scores.type();
    native.row_scale = borrow(arrays.row_scale);
    native.column_scale = borrow(arrays.column_scale);
    native.scale_type =
        arrays.row_scale.type() != SPROCKET_PATTERN ? arrays.row_scale.type() : arrays.column_scale.type();
    native.mask = borrow(arrays.mask);
    native.mask_side = arrays.mask.type() != SPROCKET_PATTERN ? SPROCKET_INSIDE : SPROCKET_BOTH_SIDES;
}

} // namespace clients::cli
