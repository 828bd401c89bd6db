#include "model/checks.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>

namespace sprocket::detail {

namespace {

/// Leaves room to multiply any count by an element's size, or to add two.
constexpr int64_t largest_count = int64_t{1} << 58;

void require_of(bool holds, const std::string& name, const char* rest,
                sprocket_status otherwise = SPROCKET_INVALID_ARGUMENT)
{
    if (!holds) {
        throw error(otherwise, name + rest);
    }
}

void require_count(int64_t count, const std::string& name, int64_t times = 1)
{
    require_of(count >= 0, name, " is negative");
    require_of(count <= largest_count / greater<int64_t>(times, 1), name, " is too large to address",
               SPROCKET_OVERFLOW);
}

void require_array(const void* array, int64_t count, int element_bytes, const std::string& name)
{
    require_of(array != nullptr || count == 0, name, " is null");
    require_of(reinterpret_cast<std::uintptr_t>(array) % element_bytes == 0, name,
               " is not aligned to the size of its elements");
}

void attach(index_array& indices, void* array, int64_t count, const std::string& name)
{
    require_array(array, count, indices.element_bytes(), name);
    indices.data = array;
}

void describe_dense(const sprocket_matrix& matrix, const std::string& name, matrix_view& view)
{
    const int64_t line = view.column_major ? matrix.rows : matrix.columns;
    require_of(matrix.value_type != SPROCKET_PATTERN, name, " is dense, so it needs values", SPROCKET_NOT_SUPPORTED);
    view.leading_dimension = matrix.leading_dimension == 0 ? line : matrix.leading_dimension;
    require_of(view.leading_dimension >= line, name,
               view.column_major ? ".leading_dimension is less than a column"
                                 : ".leading_dimension is less than a row");
    require_count(view.leading_dimension, name, view.column_major ? matrix.columns : matrix.rows);
    view.entries = matrix.rows * matrix.columns;
    view.known = form::canonical;
}

void describe_packed(const sprocket_matrix& matrix, const std::string& name, matrix_view& view)
{
    view.known = form::canonical;
    const int bytes = bytes_of(matrix.value_type);
    require_of(bytes == 1 || bytes == 2, name, " is packed 2:4, which takes values of one or two bytes",
               SPROCKET_NOT_SUPPORTED);
    require_of(matrix.rows % (16 * int64_t{bytes}) == 0 && matrix.columns % (64 / bytes) == 0, name,
               bytes == 1 ? " is packed 2:4, so its rows must be a multiple of 16 and its columns of 64"
                          : " is packed 2:4, so its rows and columns must be multiples of 32",
               SPROCKET_NOT_SUPPORTED);
    require_count(matrix.columns, name, matrix.rows);
}

void describe_sparse(const sprocket_matrix& matrix, const std::string& name, matrix_view& view)
{
    require_between(matrix.index_type, SPROCKET_INDEX32, SPROCKET_INDEX64, name + ".index_type");
    require_of(matrix.base == 0 || matrix.base == 1, name, ".base is neither 0 nor 1");
    view.column_indices = {nullptr, matrix.index_type == SPROCKET_INDEX64, matrix.base};
    if (view.has_offsets()) {
        require_between(matrix.offset_type, SPROCKET_INDEX32, SPROCKET_INDEX64, name + ".offset_type");
        view.offsets = {nullptr, matrix.offset_type == SPROCKET_INDEX64, matrix.base};
    }
    switch (view.kind) {
    case structure::dense:
    case structure::packed_2_4:
    case structure::compressed: break;
    case structure::coordinates: view.row_indices = view.column_indices; break;
    case structure::blocks:
    case structure::blocked_ell:
        require_of(matrix.block_height > 0 && matrix.block_width > 0, name,
                   ".block_height and block_width must be positive");
        view.block_height = matrix.block_height;
        view.block_width = matrix.block_width;
        break;
    case structure::slices:
        require_count(matrix.slice_height, name + ".slice_height");
        view.slice_height = matrix.slice_height != 0 ? matrix.slice_height : greater<int64_t>(matrix.rows, 1);
        break;
    }
    const int64_t indexed =
        greater(divide_up(view.columns, view.block_width), view.kind == structure::coordinates ? view.rows : 0);
    // Not 2^31 in base 0 either: kernels count such lines, and go one past an index, in 32 bits.
    require_of(view.column_indices.wide || indexed <= INT32_MAX, name,
               ".index_type is too narrow for the matrix's shape", SPROCKET_OVERFLOW);
}

form stated_form(sprocket_known known, const matrix_type& a)
{
    switch (known) {
    case SPROCKET_KNOWN_NOTHING: break;
    case SPROCKET_KNOWN_WELL_FORMED: return a.has_offsets() ? form::grouped : form::in_range;
    case SPROCKET_KNOWN_SORTED: return traits_of(a.kind).if_sorted;
    case SPROCKET_KNOWN_CANONICAL: return form::canonical;
    }
    return form::unknown;
}

} // namespace

void read_struct(const void* given, void* copy, std::size_t least_bytes, std::size_t known_bytes,
                 const std::string& name)
{
    constexpr std::size_t largest_struct = 4096;
    require_of(given != nullptr, name, " is null");
    const std::size_t size = *static_cast<const std::size_t*>(given);
    require_of(size >= least_bytes && size <= largest_struct && size % sizeof size == 0, name,
               ".struct_size is not the size of the struct");
    const auto* const bytes = static_cast<const char*>(given);
    const std::size_t shared = lesser(size, known_bytes);
    require_of(std::all_of(bytes + shared, bytes + size, [](char byte) { return byte == 0; }), name,
               " sets a field that this release does not know", SPROCKET_NOT_SUPPORTED);
    std::memcpy(copy, given, shared);
}

matrix_view checked_shape(const sprocket_matrix& matrix, const std::string& name)
{
    require_between(matrix.format, SPROCKET_DENSE, last_format, name + ".format");
    require_between(matrix.value_type, SPROCKET_PATTERN, last_value_type, name + ".value_type");
    require_of(matrix.reserved == 0, name, " sets a field that this release does not know", SPROCKET_NOT_SUPPORTED);
    require_count(matrix.rows, name + ".rows");
    require_count(matrix.columns, name + ".columns");
    const format_traits format = traits_of(matrix.format);
    matrix_view view{{format.kind, matrix.rows, matrix.columns, 0, matrix.value_type}};
    if (format.is_transposed) {
        std::swap(view.rows, view.columns);
    }
    if (traits_of(view.kind).has_order) {
        require_between(matrix.order, SPROCKET_ROW_MAJOR, SPROCKET_COLUMN_MAJOR, name + ".order");
        view.column_major = matrix.order == SPROCKET_COLUMN_MAJOR;
    }
    (view.is_dense()                      ? describe_dense
     : view.kind == structure::packed_2_4 ? describe_packed
                                          : describe_sparse)(matrix, name, view);
    return view;
}

value_array checked_values(const void* values, value_type type, int64_t count, const std::string& name)
{
    const int bytes = bytes_of(type);
    if (bytes == 0) {
        return {};
    }
    require_array(values, count, bytes, name);
    return {values, type};
}

matrix_view checked_any_format(const sprocket_matrix& matrix, const std::string& name, bool with_values)
{
    matrix_view view = checked_shape(matrix, name);
    if (!view.is_dense()) {
        require_count(matrix.entries, name + ".entries", view.values_per_entry());
        view.entries = matrix.entries;
        if (view.has_offsets()) {
            attach(view.offsets, matrix.offsets, view.entries, name + ".offsets");
        } else if (view.kind == structure::coordinates) {
            attach(view.row_indices, matrix.row_indices, view.entries, name + ".row_indices");
        }
        if (traits_of(matrix.format).is_transposed) {
            attach(view.column_indices, matrix.row_indices, view.entries, name + ".row_indices");
        } else {
            attach(view.column_indices, matrix.column_indices, view.entries, name + ".column_indices");
        }
    }
    if (!with_values) {
        return view.pattern();
    }
    view.values = checked_values(matrix.values, view.type, view.value_count(), name + ".values").data;
    return view;
}

matrix_view checked_matrix(const sprocket_matrix& matrix, const std::string& name, bool with_values)
{
    const matrix_view view = checked_any_format(matrix, name, with_values);
    require_of(view.kind != structure::packed_2_4, name, " is packed 2:4, which only a conversion takes",
               SPROCKET_NOT_SUPPORTED);
    require_of(view.kind != structure::blocked_ell, name, " is Blocked-ELL, which is only the target of a conversion",
               SPROCKET_NOT_SUPPORTED);
    return view;
}

matrix_view checked_source(const sprocket_matrix& matrix, const std::string& name, bool with_values)
{
    matrix_view view = checked_matrix(matrix, name, with_values);
    if (view.is_dense()) {
        return view;
    }
    require_of(!view.has_offsets() || view.entries <= view.offsets.limit(), name,
               (".entries does not fit " + name + ".offset_type").c_str(), SPROCKET_OVERFLOW);
    require_between(matrix.known, SPROCKET_KNOWN_NOTHING, SPROCKET_KNOWN_CANONICAL, name + ".known");
    // Offsets are inspected even so, since they may show the entries that the caller forgot to state.
    const bool has_nothing_to_inspect = view.entries == 0 && !view.offsets;
    view.known = has_nothing_to_inspect ? form::canonical : stated_form(matrix.known, view);
    return view;
}

matrix_view checked_conversion_source(const sprocket_matrix& matrix, const std::string& name)
{
    require_between(matrix.format, SPROCKET_DENSE, last_format, name + ".format");
    if (matrix.format != SPROCKET_PACKED_2_4) {
        return checked_source(matrix, name);
    }
    const matrix_view view = checked_any_format(matrix, name);
    require_of(matrix.entries == matrix.rows * matrix.columns / 2, name, ".entries is not rows x columns / 2");
    return view;
}

bool is_described_alike(const matrix_view& a, const matrix_view& b)
{
    const auto description = [](const matrix_view& m) {
        return std::tuple(m.kind, m.rows, m.columns, m.type, m.offsets.wide, m.column_indices.wide,
                          m.column_indices.base, m.column_major, m.leading_dimension, m.block_height, m.block_width,
                          m.slice_height);
    };
    return description(a) == description(b);
}

} // namespace sprocket::detail
