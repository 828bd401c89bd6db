#include "cli/spy.hpp"

#include <algorithm>
#include <cmath>

namespace clients::cli {
namespace {

constexpr std::int64_t longest_side = 800;
constexpr std::int64_t shortest_side = 64;

constexpr files::colour frame = {128, 128, 128};
constexpr files::colour empty = {255, 255, 255};
constexpr files::colour sparsest = {140, 190, 235};
constexpr files::colour densest = {5, 20, 70};

std::int64_t divide_up(std::int64_t positive, std::int64_t divisor)
{
    return (positive - 1) / divisor + 1;
}

/// How rows, or columns, map to pixels. Both ratios are whole numbers, since uneven cells would draw false stripes.
struct axis {
    std::int64_t indices_in_cell;
    std::int64_t cells;
    std::int64_t pixels_in_cell;

    /// To the scale of the matrix's `longer` side, but stretched if that would leave a sliver.
    axis(std::int64_t extent, std::int64_t longer)
        : indices_in_cell(std::min(divide_up(longer, longest_side), divide_up(extent, shortest_side))),
          cells(divide_up(extent, indices_in_cell)),
          pixels_in_cell(std::max({longest_side / longer, shortest_side / cells, std::int64_t{1}}))
    {
    }

    int pixels() const { return static_cast<int>(cells * pixels_in_cell); }
};

files::colour shade(std::int64_t count, std::int64_t most)
{
    if (count == 0) {
        return empty;
    }
    const double depth = most == 1 ? 1 : std::log(count) / std::log(most);
    files::colour mixed = {};
    for (std::size_t i = 0; i < mixed.size(); ++i) {
        mixed[i] = static_cast<std::uint8_t>(std::lround(sparsest[i] + depth * (densest[i] - sparsest[i])));
    }
    return mixed;
}

} // namespace

files::picture spy(const files::matrix& a)
{
    const std::int64_t rows = std::max<std::int64_t>(a.rows, 1);
    const std::int64_t columns = std::max<std::int64_t>(a.columns, 1);
    const axis down(rows, std::max(rows, columns));
    const axis across(columns, std::max(rows, columns));

    std::vector<std::int64_t> counts(down.cells * across.cells);
    for_each_entry(a, [&](std::int64_t row, std::int64_t column, std::int64_t) {
        ++counts[row / down.indices_in_cell * across.cells + column / across.indices_in_cell];
    });
    const std::int64_t most = *std::max_element(counts.begin(), counts.end());

    files::picture image = {across.pixels() + 2, down.pixels() + 2};
    image.pixels.assign(image.width * image.height, frame);
    for (int y = 0; y < down.pixels(); ++y) {
        for (int x = 0; x < across.pixels(); ++x) {
            const std::int64_t count = counts[y / down.pixels_in_cell * across.cells + x / across.pixels_in_cell];
            image.pixels[(y + 1) * image.width + x + 1] = shade(count, most);
        }
    }
    return image;
}

} // namespace clients::cli
