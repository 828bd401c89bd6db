// Assembles the stiffness matrix of a rod once, and refreshes its values at each time step.
#include "common/device.hpp"

#include <sprocket/sprocket.hpp>

#include <iostream>

using clients::device_array;

namespace {

constexpr int elements = 4;
constexpr int nodes = elements + 1;

/// The 2 x 2 matrix of each element, one after another.
std::vector<double> element_matrices(double stiffness)
{
    std::vector<double> values;
    for (int element = 0; element < elements; ++element) {
        values.insert(values.end(), {stiffness, -stiffness, -stiffness, stiffness});
    }
    return values;
}

} // namespace

int main()
try {
    std::vector<int> host_rows;
    std::vector<int> host_columns;
    for (int left = 0; left < elements; ++left) {
        host_rows.insert(host_rows.end(), {left, left, left + 1, left + 1});
        host_columns.insert(host_columns.end(), {left, left + 1, left, left + 1});
    }
    const device_array<int> rows(host_rows);
    const device_array<int> columns(host_columns);
    const device_array<double> parts(element_matrices(1));

    const sprocket::context context;
    const auto source =
        sprocket::coo(nodes, nodes, std::int64_t{4} * elements, rows.data(), columns.data(), parts.data());
    sprocket::plan plan(context, source, sprocket::rule().assemble(SPROCKET_ASSEMBLE_SUM).allow_refresh(),
                        sprocket::csr<double>(nodes, nodes));
    const std::int64_t entries = plan.count();
    const device_array<int> offsets(nodes + 1);
    const device_array<int> indices(entries);
    const device_array<double> values(entries);
    plan.fill(sprocket::csr(nodes, nodes, entries, offsets.data(), indices.data(), values.data()));
    std::cout << source.entries << " contributions, " << entries << " entries\n";

    const int middle = offsets.download()[2];
    for (int step = 1; step <= 3; ++step) {
        parts.upload(element_matrices(step * step));
        plan.refresh(parts.data(), values.data());
        const std::vector<double> summed = values.download();
        std::cout << "row 2: " << summed[middle] << ' ' << summed[middle + 1] << ' ' << summed[middle + 2] << '\n';
    }
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
