#include "benchmarks/inputs.hpp"

#include <limits>
#include <stdexcept>

namespace bench {
namespace {

int as_size(double size)
{
    if (size > std::numeric_limits<int>::max()) {
        throw std::runtime_error("at this scale an input does not fit 32-bit indices");
    }
    return std::max(1, static_cast<int>(std::lround(size)));
}

/// `for_each_column(row, visit)` calls `visit(column)` on each entry of a row.
template <class ForEachColumn>
host_pattern pattern_from_visitor(int rows, int columns, const ForEachColumn& for_each_column)
{
    const auto length = [&](int row) {
        int count = 0;
        for_each_column(row, [&](int) { ++count; });
        return count;
    };
    return pattern_from_rows(rows, columns, length, [&](int row, int* out, int) {
        for_each_column(row, [&](int column) { *out++ = column; });
    });
}

/// The 27-point stencil on a cube of `side` nodes each way, with a full `block` x `block` matrix for each coupling.
host_pattern stencil(int side, int block)
{
    const auto for_each_column = [=](int row, const auto& visit) {
        const int node = row / block;
        const int at_x = node % side;
        const int at_y = node / side % side;
        const int at_z = node / side / side;
        for (int z = std::max(at_z - 1, 0); z < std::min(at_z + 2, side); ++z) {
            for (int y = std::max(at_y - 1, 0); y < std::min(at_y + 2, side); ++y) {
                for (int x = std::max(at_x - 1, 0) * block; x < std::min(at_x + 2, side) * block; ++x) {
                    visit((z * side + y) * side * block + x);
                }
            }
        }
    };
    const int size = as_size(std::pow(side, 3) * block);
    return pattern_from_visitor(size, size, for_each_column);
}

/// The positions whose drawn value exceeds the threshold.
host_pattern pruned(int rows, int columns, double threshold, value_type type)
{
    return pattern_from_visitor(rows, columns, [=](int row, const auto& visit) {
        for (int column = 0; column < columns; ++column) {
            if (drawn_magnitude(type, row, column) > threshold) {
                visit(column);
            }
        }
    });
}

/// Row r draws `draws(r)` columns, all equally likely.
host_pattern uniform(int rows, int columns, const std::function<int(int)>& draws)
{
    return pattern_from_rows(rows, columns, draws, [=](int row, int* out, int count) {
        random_sequence random(random_purpose::columns, row);
        std::generate_n(out, count, [&] { return random.below(columns); });
    });
}

/// As `uniform`, but a row's draws fall in equal strata, so that a row of millions needs no sort. They lie among the
/// `width` columns that are nearest to the diagonal.
host_pattern stratified(int rows, int columns, const std::function<int(int)>& draws,
                        int width = std::numeric_limits<int>::max())
{
    width = std::min(width, columns);
    const auto length = [&](int row) { return std::min(draws(row), width); };
    return pattern_from_rows(rows, columns, length, [=](int row, int* out, int count) {
        random_sequence random(random_purpose::columns, row);
        const int first = std::clamp(row - width / 2, 0, columns - width);
        const auto start = [&](std::int64_t stratum) { return first + static_cast<int>(stratum * width / count); };
        for (int draw = 0; draw < count; ++draw) {
            out[draw] = start(draw) + random.below(start(draw + 1) - start(draw));
        }
    });
}

/// R-MAT, drawn row by row: a row's share of the draws is Poisson, and each bit of a column depends on the row's.
host_pattern rmat(int levels, int draws_per_row)
{
    constexpr double top_left = 0.57, top_right = 0.19, bottom_left = 0.19, bottom_right = 0.05;
    constexpr double top = top_left + top_right, bottom = bottom_left + bottom_right;
    const int size = as_size(std::exp2(levels));

    const auto length = [=](int row) {
        double expected = static_cast<double>(size) * draws_per_row;
        for (int level = 0; level < levels; ++level) {
            expected *= (row >> level & 1) != 0 ? bottom : top;
        }
        random_sequence random(random_purpose::length, row);
        int arrivals = -1;
        for (; expected > 0; ++arrivals) {
            expected += std::log(unit_interval(random.next()));
        }
        return arrivals;
    };
    return pattern_from_rows(size, size, length, [=](int row, int* out, int count) {
        // Each level takes 16 bits of a random word.
        constexpr std::uint16_t right_below[] = {static_cast<std::uint16_t>(0x10000 * top_right / top),
                                                 static_cast<std::uint16_t>(0x10000 * bottom_right / bottom)};
        random_sequence random(random_purpose::columns, row);
        std::generate_n(out, count, [&] {
            int column = 0;
            std::uint64_t bits = 0;
            for (int level = 0; level < levels; ++level) {
                bits = level % 4 == 0 ? random.next() : bits >> 16;
                column |= int{static_cast<std::uint16_t>(bits) < right_below[row >> level & 1]} << level;
            }
            return column;
        });
    });
}

/// Each row has the first column, and one at random.
host_pattern with_full_column(int rows, int columns)
{
    return pattern_from_visitor(rows, columns, [=](int row, const auto& visit) {
        visit(0);
        visit(1 + random_sequence(random_purpose::columns, row).below(columns - 1));
    });
}

/// Each entry becomes a full 3 x 3 block.
host_pattern in_full_blocks(const host_pattern& blocks)
{
    return pattern_from_visitor(3 * blocks.rows, 3 * blocks.columns, [&](int row, const auto& visit) {
        for (int block = blocks.offsets[row / 3]; block < blocks.offsets[row / 3 + 1]; ++block) {
            for (int cell = 0; cell < 3; ++cell) {
                visit(3 * blocks.indices[block] + cell);
            }
        }
    });
}

std::vector<input_recipe> awkward_shapes(double scale, double more_draws)
{
    const auto extent = [=](int full) { return std::max(2, as_size(full * scale)); };
    const auto draws = [=](int full) { return as_size(full * more_draws); };
    const auto every_row = [=](int full) { return [count = draws(full)](int) { return count; }; };
    const int nodes = extent(1 << 22);
    const int many = extent(1 << 25);
    const auto long_middle_row = [=](int row) {
        return row == nodes / 2 ? as_size(0.5 * nodes * draws(10)) : draws(10);
    };
    const auto one_row_in_64 = [=](int row) { return mix(row) % 64 == 0 ? draws(128) : 0; };
    return {
        {"one-long-row", "awkward", sparse_input, [=] { return stratified(nodes, many, long_middle_row); }},
        {"two-per-row", "awkward", sparse_input, [=] { return uniform(many, many, every_row(2)); }},
        {"mostly-empty", "awkward", sparse_input, [=] { return uniform(many, nodes, one_row_in_64); }},
        {"hundred-rows", "awkward", sparse_input, [=] { return stratified(100, nodes, every_row(extent(640000))); }},
        {"few-columns", "awkward", sparse_input, [=] { return uniform(nodes, 300, every_row(16)); }},
    };
}

/// Those that fit in memory with their zeros. The large set has a few long rows, and a few columns.
std::vector<input_recipe> awkward_dense_shapes(int side)
{
    const auto square = [=](const char* name, const std::function<int(int)>& draws) {
        return input_recipe{name, "awkward", dense_input, [=] { return stratified(side, side, draws); }};
    };
    return {square("dense-one-long-row", [=](int row) { return row == side / 2 ? side : 2; }),
            square("dense-mostly-empty", [=](int row) { return row % 64 == 0 ? side / 2 : 0; })};
}

} // namespace

input_recipe band_input(const band_settings& band)
{
    if (band.entries_per_row > std::min(band.width, band.rows)) {
        throw std::runtime_error("a row cannot have more entries than the band or the matrix is wide");
    }
    const auto length = [=](int) { return band.entries_per_row; };
    return {"band", "band", sparse_input, [=] { return stratified(band.rows, band.rows, length, band.width); }};
}

std::vector<input_recipe> generated_inputs(const input_settings& settings)
{
    // One of `dimensions` extents that share the scale between them.
    const auto extent = [=](int full, int dimensions = 1) {
        return std::max(2, as_size(full * std::pow(settings.scale, 1.0 / dimensions)));
    };
    const auto draws = [=](int full) { return as_size(full * settings.draws); };
    const auto every_row = [=](int full) { return [count = draws(full)](int) { return count; }; };
    const auto dense = [=](const char* name, const char* set, int rows, int columns, double density) {
        const double threshold = threshold_keeping(density, settings.type);
        return input_recipe{name, set, dense_input | full_input,
                            [=] { return pruned(rows, columns, threshold, settings.type); }, density};
    };

    const int nodes = extent(1 << 22);
    const int layer = extent(16384, 2);
    std::vector<input_recipe> recipes = {
        {"stencil", "large", sparse_input, [=] { return stencil(extent(128, 3), 1); }},
        {"fem", "large", sparse_input | blocked_input, [=] { return stencil(extent(64, 3), 3); }},
        {"uniform", "large", sparse_input, [=] { return uniform(nodes, nodes, every_row(16)); }},
        {"rmat", "large", sparse_input, [=] { return rmat(as_size(std::log2(nodes)), draws(16)); }},
        {"weights", "large", sparse_input, [=] { return uniform(layer, layer, every_row(extent(4096, 2))); }},
        {"rmat-18", "large", graph_input, [=] { return rmat(as_size(std::log2(extent(1 << 18))), draws(16)); }},
        dense("dense-1", "large", layer, layer, 0.01),
        dense("dense-20", "large", layer, layer, 0.2),
        dense("dense-50", "large", extent(8192, 2), extent(8192, 2), 0.5),
        dense("dense-tall", "large", extent(1 << 20), 64, 0.1),
        dense("dense-wide", "large", 64, extent(1 << 20), 0.1),

        {"small-stencil", "small", sparse_input, [=] { return stencil(extent(16, 3), 1); }},
        dense("small-dense", "small", extent(100, 2), extent(100, 2), 0.2),

        {"uniform", "tenfold", sparse_input, [=] { return uniform(nodes, nodes, every_row(160)); }},

        {"97-rows", "transposed", sparse_input,
         [=] { return stratified(97, extent(50000000), every_row(extent(640000))); }},
        {"two-million", "transposed", sparse_input,
         [=] { return uniform(extent(1 << 17), extent(1 << 17), every_row(16)); }},

        {"spread", "cliffs", summed_input, [=] { return uniform(extent(1 << 20), extent(1 << 20), every_row(16)); }},
        {"no-full-column", "cliffs", scattered_input,
         [=] { return uniform(extent(1 << 23), extent(1 << 20), every_row(2)); }},
        {"full-column", "cliffs", scattered_input, [=] { return with_full_column(extent(1 << 23), extent(1 << 20)); }},
        {"narrow", "cliffs", tall_input, [=] { return uniform(extent(1 << 20), 256, every_row(16)); }},
        {"full", "cliffs", tall_input,
         [=] { return stratified(extent(4096, 2), extent(4096, 2), [=](int) { return layer; }); }},
    };
    for (const auto& shapes : {awkward_shapes(settings.scale, settings.draws), awkward_dense_shapes(extent(8192, 2))}) {
        recipes.insert(recipes.end(), shapes.begin(), shapes.end());
    }
    for (const input_recipe& shape : awkward_shapes(settings.scale / 9, settings.draws)) {
        recipes.push_back(
            {"blocks-" + shape.name, shape.set, blocked_input, [=] { return in_full_blocks(shape.make_pattern()); }});
    }
    return recipes;
}

} // namespace bench
