// The strong connections of algebraic multigrid: those with -a(i,j) at least a quarter of the row's largest such.
// The weak ones are added to the diagonal, so each row keeps its sum.
#include "common/device.hpp"

#include <sprocket/sprocket.hpp>

#include <iostream>

using clients::device_array;

int main()
try {
    constexpr int n = 3;
    const device_array<int> offsets({0, 3, 6, 9});
    const device_array<int> columns({0, 1, 2, 0, 1, 2, 0, 1, 2});
    const device_array<double> values({9, -8, -1, //
                                       -8, 6, 2,  //
                                       -1, 2, 5});
    const auto a = sprocket::csr(n, n, 9, offsets.data(), columns.data(), values.data());
    const auto rule =
        sprocket::rule().keep_relative(0.25).favour(SPROCKET_SMALLEST_VALUE).on_diagonal(SPROCKET_DIAGONAL_LUMP);

    sprocket::plan plan(sprocket::context(), a, rule, sprocket::csr<double>(n, n));
    const std::int64_t entries = plan.count();
    const device_array<int> strong_offsets(n + 1);
    const device_array<int> strong_columns(entries);
    const device_array<double> strong_values(entries);
    plan.fill(sprocket::csr(n, n, entries, strong_offsets.data(), strong_columns.data(), strong_values.data()));

    const std::vector<int> starts = strong_offsets.download();
    const std::vector<int> kept_columns = strong_columns.download();
    const std::vector<double> kept_values = strong_values.download();
    for (int row = 0; row < n; ++row) {
        std::cout << "row " << row << ':';
        for (int i = starts[row]; i < starts[row + 1]; ++i) {
            std::cout << ' ' << kept_values[i] << " at " << kept_columns[i];
        }
        std::cout << '\n';
    }
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
