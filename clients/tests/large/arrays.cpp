#include "tests/large/arrays.hpp"

#include "tests/support/sums.hpp"

#include <algorithm>

namespace clients::tests {

using std::int64_t;

namespace {

image image_of(sprocket_value_type type, int64_t first, int64_t count, const formula& element)
{
    number_list numbers(count);
    for (int64_t i = 0; i < count; ++i) {
        numbers[i] = element(first + i);
    }
    return value_image(numbers, type);
}

sprocket_value_type integers(sprocket_index_type type)
{
    return type == SPROCKET_INDEX64 ? SPROCKET_INT64 : SPROCKET_INT32;
}

int64_t offset_count(const sprocket_matrix& a)
{
    const int64_t height = a.format == SPROCKET_BSR          ? a.block_height
                           : a.format == SPROCKET_SLICED_ELL ? a.slice_height
                                                             : 1;
    return a.format == SPROCKET_COO ? 0 : ((a.format == SPROCKET_CSC ? a.columns : a.rows) + height - 1) / height + 1;
}

sprocket_matrix shaped(const form& how, int64_t rows, int64_t columns, int64_t entries)
{
    sprocket_matrix view = static_cast<const sprocket_matrix&>(how);
    view.rows = rows;
    view.columns = columns;
    view.entries = entries;
    return view;
}

double reduce(const void* data, sprocket_value_type type, int64_t count, sprocket_monoid monoid)
{
    sprocket_matrix all = sprocket::dense(1, count, data);
    all.value_type = type;
    image result = value_image({0}, type);
    check_hip(hipDeviceSynchronize());
    sprocket::check(sprocket_reduce(test_context().get(), monoid, &all, result.bytes.data(), nullptr));
    return numbers_in(result)[0].real();
}

} // namespace

huge::huge(sprocket_value_type type, int64_t count, unsigned char content)
    : type_(type), count_(count), width_(format_of(type).bytes()), memory_(count * width_)
{
    if (memory_.size() != 0) {
        check_hip(hipMemset(data(), content, memory_.size()));
    }
}

huge::huge(sprocket_value_type type, int64_t count, int64_t period, const formula& element) : huge(type, count)
{
    const image first = image_of(type, 0, std::min(period, count), element);
    check_hip(hipMemcpy(data(), first.bytes.data(), first.bytes.size(), hipMemcpyHostToDevice));
    for (std::size_t done = first.bytes.size(); done < memory_.size(); done *= 2) {
        check_hip(
            hipMemcpy(memory_.data() + done, data(), std::min(done, memory_.size() - done), hipMemcpyDeviceToDevice));
    }
}

void huge::set(int64_t position, double value) const
{
    check_hip(hipMemcpy(memory_.data() + position * width_, value_image({value}, type_).bytes.data(), width_,
                        hipMemcpyHostToDevice));
}

image huge::download(int64_t first, int64_t count) const
{
    image found{type_, std::vector<unsigned char>(count * width_)};
    check_hip(
        hipMemcpy(found.bytes.data(), memory_.data() + first * width_, found.bytes.size(), hipMemcpyDeviceToHost));
    return found;
}

number_list huge::read(int64_t first, int64_t count) const
{
    return numbers_in(download(first, count));
}

double huge::reduced(sprocket_monoid monoid) const
{
    return reduce(data(), type_, count_, monoid);
}

testing::AssertionResult huge::follows(const formula& element) const
{
    constexpr int64_t window = 2048;
    constexpr int64_t even_windows = 61;
    index_list middles;
    for (int64_t i = 0; i <= even_windows; ++i) {
        middles.push_back(count_ * i / even_windows);
    }
    for (int64_t power = int64_t{1} << 24; power < count_; power *= 2) {
        middles.push_back(power);
    }
    for (const int64_t middle : middles) {
        const int64_t first = std::max<int64_t>(0, middle - window / 2);
        const int64_t size = std::min(count_ - first, window);
        if (testing::AssertionResult same = same_bits(download(first, size), image_of(type_, first, size, element));
            !same) {
            return same << " in the window from " << first;
        }
    }
    // Garbage is negative in any type, and the tests' indices and values are not.
    if (const int64_t words = count_ * width_ / 4;
        width_ != 8 ? reduce(data(), SPROCKET_INT32, words, SPROCKET_MIN) < 0 : reduced(SPROCKET_MIN) < 0) {
        return testing::AssertionFailure() << "some element was not written";
    }
    return testing::AssertionSuccess();
}

huge_matrix::huge_matrix(const form& how, int64_t rows, int64_t columns, int64_t entries)
    : view(shaped(how, rows, columns, entries)), offsets(integers(how.offset_type), offset_count(view)),
      row_indices(integers(how.index_type), how.format == SPROCKET_COO || how.format == SPROCKET_CSC ? entries : 0),
      column_indices(integers(how.index_type), how.format != SPROCKET_CSC ? entries : 0),
      values(how.value_type, entries * (how.format == SPROCKET_BSR ? how.block_height * how.block_width : 1))
{
    view.offsets = offsets.data();
    view.row_indices = row_indices.data();
    view.column_indices = column_indices.data();
    view.values = values.data();
}

testing::AssertionResult huge_matrix::holds(const coo_matrix& expected) const
{
    check_hip(hipDeviceSynchronize());
    if (view.entries != expected.entries()) {
        return testing::AssertionFailure() << view.entries << " entries, not " << expected.entries();
    }
    if (test_context().validate(view).defect != SPROCKET_NO_DEFECT) {
        return testing::AssertionFailure() << sprocket_last_error();
    }
    const bool by_column = view.format == SPROCKET_CSC;
    const coo_matrix lines = by_column ? reference::transpose(expected) : expected;
    const index_list order = reference::sorting_order(lines);
    for (int64_t k = 0; k < view.entries; ++k) {
        const auto at = [&](const huge& array, int64_t i) {
            return static_cast<int64_t>(array.read(i, 1)[0].real()) - view.base;
        };
        const int64_t line = lines.row_indices[order[k]];
        const bool in_line = view.format == SPROCKET_COO ? at(row_indices, k) == line
                                                         : at(offsets, line) <= k && k < at(offsets, line + 1);
        if (!in_line || at(by_column ? row_indices : column_indices, k) != lines.column_indices[order[k]] ||
            values.read(k, 1)[0] != lines.values[order[k]]) {
            return testing::AssertionFailure() << "entry " << k << ", of line " << line << ", is wrong";
        }
    }
    return testing::AssertionSuccess();
}

owned huge_matrix::describe() const
{
    const arguments shape = {view.rows, view.columns, view.entries};
    const arguments types = {index_type(view.index_type), view.base, data_type(view.value_type)};
    if (view.format == SPROCKET_COO) {
        return make(ROUTINE(CreateCoo), shape + arguments{row_indices, column_indices, values} + types,
                    ROUTINE(DestroySpMat));
    }
    const bool by_column = view.format == SPROCKET_CSC;
    return make(by_column ? ROUTINE(CreateCsc) : ROUTINE(CreateCsr),
                shape +
                    arguments{offsets, by_column ? row_indices : column_indices, values, index_type(view.offset_type)} +
                    types,
                ROUTINE(DestroySpMat));
}

owned describe_dense(const sprocket_matrix& a)
{
    const bool by_row = a.order == SPROCKET_ROW_MAJOR;
    return make(ROUTINE(CreateDnMat),
                {a.rows, a.columns, by_row ? a.columns : a.rows, a.values, data_type(a.value_type),
                 by_row ? HIPSPARSE_ORDER_ROW : HIPSPARSE_ORDER_COL},
                ROUTINE(DestroyDnMat));
}

huge_matrix Large::converted(const sprocket_matrix& source, const sprocket::rule& how, const form& to) const
{
    // A context of its own, whose pool gives the workspace back to the device.
    sprocket::plan plan(sprocket::context(), source, how, shaped(to, source.rows, source.columns, 0));
    huge_matrix target(to, source.rows, source.columns, plan.count());
    plan.fill(target.view);
    check_hip(hipDeviceSynchronize());
    return target;
}

void Large::fill(const sprocket_matrix& source, const sprocket::rule& how, const sprocket_matrix& target) const
{
    sprocket::plan(context, source, how, target).fill(target);
}

huge Large::buffer(const routine& query, const arguments& given) const
{
    return {SPROCKET_INT8, static_cast<int64_t>(query.size(arguments{handle} + given))};
}

huge_matrix Large::to_sparse(const owned& dense, const form& to, int64_t rows, int64_t columns, int64_t entries) const
{
    huge_matrix result(to, rows, columns, entries);
    const owned sparse = result.describe();
    const arguments both = {dense, sparse, HIPSPARSE_DENSETOSPARSE_ALG_DEFAULT};
    EXPECT_LE(ROUTINE(DenseToSparse_bufferSize).size(arguments{handle} + both),
              static_cast<std::size_t>(rows * columns / 4 + 16 * (rows + columns) + (1 << 16)));
    const huge scratch = buffer(ROUTINE(DenseToSparse_bufferSize), both);
    run(ROUTINE(DenseToSparse_analysis), both + arguments{scratch});
    int64_t size[3] = {};
    ROUTINE(SpMatGetSize).run({sparse, &size[0], &size[1], &size[2]});
    if (size[2] != entries) {
        throw std::runtime_error("the analysis finds " + std::to_string(size[2]) + " entries");
    }
    run(ROUTINE(DenseToSparse_convert), both + arguments{scratch});
    return result;
}

void Large::to_dense(const owned& sparse, const owned& dense) const
{
    const arguments both = {sparse, dense, HIPSPARSE_SPARSETODENSE_ALG_DEFAULT};
    run(ROUTINE(SparseToDense), both + arguments{buffer(ROUTINE(SparseToDense_bufferSize), both)});
}

void Large::multiply(const owned& a, hipsparseOperation_t operation, const huge& x, int64_t x_size, const huge& y,
                     int64_t y_size) const
{
    const float one = 1;
    const float zero = 0;
    const auto vector = [](const huge& values, int64_t size) {
        return make(ROUTINE(CreateDnVec), {size, values, HIP_R_32F}, ROUTINE(DestroyDnVec));
    };
    run(ROUTINE(SpMV), {operation, &one, a, vector(x, x_size), &zero, vector(y, y_size), HIP_R_32F, 0, nullptr});
}

} // namespace clients::tests
