#include "common/generate.hpp"

#include "common/mix.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace clients::generate {
namespace {

using std::int64_t;
using std::uint64_t;

/// SplitMix64. The standard distributions differ between libraries, so none is used.
class random_bits {
public:
    explicit random_bits(uint64_t seed) : state_(seed) {}

    uint64_t next() { return mix(std::exchange(state_, state_ + mix_step)); }
    int64_t below(int64_t limit) { return static_cast<int64_t>(next() % static_cast<uint64_t>(limit)); }

private:
    uint64_t state_;
};

double from_bits(uint64_t bits)
{
    double value = 0;
    std::memcpy(&value, &bits, sizeof value);
    return value;
}

double draw_part(random_bits& random, number_format format, content kind)
{
    const bool is_integer = format.exponent_bits == 0;
    const bool is_flag = format.digits == 1;
    const int64_t range = int64_t{1} << format.digits;
    const int64_t steps = kind == content::ties ? random.below(is_flag ? 2 : 5) : 1 + random.below(range - 1);
    const int64_t unit = is_integer ? 1 : kind == content::ties ? 4 : range;
    return static_cast<double>(format.is_signed && !is_flag && random.below(2) == 0 ? -steps : steps) /
           static_cast<double>(unit);
}

/// Appends `count` different columns in ascending order.
void append_columns(random_bits& random, int64_t count, int64_t columns, index_list& indices)
{
    index_list row(count);
    std::generate(row.begin(), row.end(), [&] { return random.below(columns - count + 1); });
    std::sort(row.begin(), row.end());
    for (int64_t i = 0; i < count; ++i) {
        indices.push_back(row[i] + i);
    }
}

void duplicate_columns(random_bits& random, csr_matrix& a)
{
    for (int64_t row = 0; row < a.rows; ++row) {
        const int64_t first = a.offsets[row];
        for (int64_t entry = first + 1; entry < a.offsets[row + 1]; ++entry) {
            if (random.below(3) == 0) {
                a.indices[entry] = a.indices[first + random.below(entry - first)];
            }
        }
    }
}

shape even(std::string name, int64_t rows, int64_t columns, int64_t length)
{
    return {std::move(name), rows, columns, [=](int64_t) { return length; }};
}

shape listed(std::string name, int64_t columns, const index_list& lengths)
{
    return {std::move(name), static_cast<int64_t>(lengths.size()), columns, [=](int64_t row) { return lengths[row]; }};
}

shape with_entries(std::string name, int64_t rows, int64_t columns, int64_t entries)
{
    return {std::move(name), rows, columns,
            [=](int64_t row) { return entries * (row + 1) / rows - entries * row / rows; }};
}

/// The n-th longest row has `longest` / n entries, and the long ones lie scattered.
shape power_law(std::string name, int64_t rows, int64_t columns, int64_t longest)
{
    return {std::move(name), rows, columns, [=](int64_t row) { return longest / (1 + (row * 7919 + 13) % rows); }};
}

std::vector<shape> degenerate_shapes()
{
    return {even("no_rows_or_columns", 0, 0, 0), even("no_rows", 0, 7, 0),           even("no_columns", 7, 0, 0),
            even("no_entries", 9, 7, 0),         even("one_entry", 1, 1, 1),         even("one_row", 1, 9001, 5000),
            ragged("one_column", 9001, 1, 1),    power_law("sample", 131, 150, 140), even("full", 67, 65, 65)};
}

/// The sizes of the library's tiles, and their neighbours.
index_list tile_edges()
{
    index_list edges;
    for (const int64_t size : {256, 1024, 2048, 4096, 8192}) {
        edges.insert(edges.end(), {size - 1, size, size + 1});
    }
    return edges;
}

std::vector<shape> make_sparse_shapes()
{
    std::vector<shape> all = degenerate_shapes();
    for (const int64_t edge : tile_edges()) {
        all.push_back(with_entries("entries_" + std::to_string(edge), 37, 251, edge));
    }
    // An array of offsets is one longer than the rows that it describes.
    for (const int64_t edge : {1023, 1024, 4095, 4096, 8191, 8192, 8193}) {
        all.push_back(with_entries("rows_" + std::to_string(edge), edge, edge, edge / 3));
    }
    // A radix sort of the columns takes one more pass for each 8 bits.
    for (const int64_t columns : {256, 257, 65536, 65537}) {
        all.push_back(ragged("columns_" + std::to_string(columns), 100, columns, 45));
    }
    all.insert(all.end(), {ragged("columns_16777217", 100, (1 << 24) + 1, 45),
                           ragged("many_tiles", 2003, 3001, 20),
                           power_law("power_law", 1500, 5000, 4500),
                           {"one_huge_row", 300, 30000, [](int64_t row) { return row == 170 ? 20000 : 1; }},
                           {"many_empty_rows", 40000, 300, [](int64_t row) { return row % 13000 == 9000 ? 200 : 0; }},
                           {"rows_end_on_tile_edges", 18, 2000, [](int64_t row) { return row % 2 == 0 ? 1024 : 0; }},
                           {"rows_up_to_32", 330, 1000, [](int64_t row) { return row % 33; }},
                           {"rows_up_to_128", 97, 1000, [](int64_t row) { return 32 + row; }},
                           listed("rows_up_to_4096", 5000,
                                  {129, 255, 256, 257, 0, 512, 513, 1024, 1025, 3, 2048, 2049, 4095, 4096}),
                           listed("rows_above_4096", 70000, {4097, 4352, 4353, 2, 8705, 0, 16384, 17409, 40})});
    return all;
}

std::vector<shape> make_dense_shapes()
{
    std::vector<shape> all = degenerate_shapes();
    for (const int64_t edge : tile_edges()) {
        // The side that lies on the edge takes turns, and with it the direction in which a tile is crossed.
        const std::string size = std::to_string(edge);
        all.push_back(all.size() % 2 == 0 ? even("2_by_" + size, 2, edge, edge / 3)
                                          : ragged(size + "_by_2", edge, 2, 1));
    }
    for (const int64_t side : {31, 32, 33, 63, 64, 65, 128, 129}) {
        all.push_back(ragged("square_" + std::to_string(side), side, side, side / 3));
    }
    all.insert(all.end(), {ragged("many_dense_tiles", 261, 197, 60),
                           ragged("nearly_all_zero", 150, 301, 1),
                           {"one_full_row", 70, 300, [](int64_t row) { return row == 65 ? 300 : 0; }}});
    return all;
}

} // namespace

shape ragged(std::string name, int64_t rows, int64_t columns, int64_t mean)
{
    return {std::move(name), rows, columns,
            [=](int64_t row) { return std::min(columns, random_bits(row).below(2 * mean + 1)); }};
}

const std::vector<shape>& sparse_shapes()
{
    static const std::vector<shape> all = make_sparse_shapes();
    return all;
}

const std::vector<shape>& dense_shapes()
{
    static const std::vector<shape> all = make_dense_shapes();
    return all;
}

const std::vector<shape>& large_sparse_shapes()
{
    static const std::vector<shape> all = {
        {"large_power_law", 200'003, 400'009,
         [](int64_t row) { return 150'000 / (1 + row * 7919 % 200'003) + row % 21; }},
        {"large_arrow", 1'000'000, 1'000'000, [](int64_t row) { return row == 0 ? 1'000'000 : 1; }}};
    return all;
}

const std::vector<shape>& large_dense_shapes()
{
    static const std::vector<shape> all = {ragged("large_square", 2051, 2309, 500),
                                           ragged("large_flat", 5, 700'001, 200'000)};
    return all;
}

const shape& shape_named(const std::string& name)
{
    for (const auto* list : {&sparse_shapes(), &dense_shapes(), &large_sparse_shapes(), &large_dense_shapes()}) {
        for (const shape& candidate : *list) {
            if (candidate.name == name) {
                return candidate;
            }
        }
    }
    throw std::invalid_argument("no shape is named " + name);
}

std::vector<double> special_values(sprocket_value_type type)
{
    const number_format format = format_of(type);
    if (format.exponent_bits == 0) {
        const double range = std::ldexp(1.0, format.digits);
        const double far = format.is_signed ? -range : range / 2;
        return format.digits == 1 ? std::vector<double>{0} : std::vector<double>{0, range - 1, far};
    }
    const double epsilon = std::ldexp(1.0, 1 - format.digits);
    const double least_normal = std::ldexp(1.0, format.least_exponent());
    std::vector<double> all = {from_bits(0x7ffd'4000'0000'0000),
                               from_bits(0xfffa'8000'0000'0000),
                               HUGE_VAL,
                               -HUGE_VAL,
                               0.0,
                               -0.0,
                               least_normal * epsilon,
                               -least_normal / 2,
                               least_normal,
                               -std::ldexp(2 - epsilon, format.greatest_exponent())};
    if (least_normal <= FLT_MIN) {
        all.insert(all.end(), {-FLT_MIN, FLT_MIN * (1 + epsilon), FLT_MIN * (1 - epsilon)});
    }
    return all;
}

number_list values(int64_t count, sprocket_value_type type, content kind, uint64_t seed)
{
    const number_format format = format_of(type);
    const std::vector<double> specials = special_values(type);
    random_bits random(~seed);
    number_list all(count);
    for (number& value : all) {
        const bool is_special = kind == content::special && random.below(4) == 0;
        const auto part = [&] {
            return is_special ? specials[random.next() % specials.size()] : draw_part(random, format, kind);
        };
        value = {part(), format.parts == 2 ? part() : 0};
    }
    return all;
}

csr_matrix sparse(const shape& form, sprocket_value_type type, columns order, content kind, uint64_t seed)
{
    random_bits random(seed);
    csr_matrix a{form.rows, form.columns};
    for (int64_t row = 0; row < form.rows; ++row) {
        append_columns(random, form.row_length(row), form.columns, a.indices);
        a.offsets.push_back(static_cast<int64_t>(a.indices.size()));
    }
    if (a.entries() != 0) {
        a.indices.back() = form.columns - 1;
    }
    a.values = values(a.entries(), type, kind, seed);
    if (order != columns::sorted) {
        a = shuffle_rows(std::move(a), seed);
    }
    if (order == columns::duplicated) {
        duplicate_columns(random, a);
    }
    return a;
}

index_list permutation(int64_t count, uint64_t seed)
{
    random_bits random(seed);
    index_list order(count);
    std::iota(order.begin(), order.end(), 0);
    for (int64_t i = 1; i < count; ++i) {
        std::swap(order[i], order[random.below(i + 1)]);
    }
    return order;
}

csr_matrix shuffle_rows(csr_matrix a, uint64_t seed)
{
    random_bits random(seed);
    for (int64_t row = 0; row < a.rows; ++row) {
        const int64_t first = a.offsets[row];
        for (int64_t entry = first + 1; entry < a.offsets[row + 1]; ++entry) {
            const int64_t other = first + random.below(entry - first + 1);
            std::swap(a.indices[entry], a.indices[other]);
            std::swap(a.values[entry], a.values[other]);
        }
    }
    return a;
}

} // namespace clients::generate
