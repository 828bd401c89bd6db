// Counts the triangles of an undirected graph, given as a symmetric matrix in a file.
//
// Row i of the lower triangle L lists the neighbours of i that come before it. For an edge (i, j), the indices that
// rows i and j share each close a triangle, so the count is the sum of C<L> = L L^T under plus-pair.
#include "common/device.hpp"
#include "common/files/files.hpp"

#include <sprocket/sprocket.hpp>

#include <iostream>

using integers = clients::device_array<std::int64_t>;

int main(int argc, char** argv)
try {
    if (argc != 2) {
        throw std::runtime_error("usage: example-triangles GRAPH.mtx");
    }
    const auto file = clients::files::read_csr<double>(argv[1]);
    const std::int64_t nodes = file.rows;
    if (file.columns != nodes) {
        throw std::runtime_error("the matrix of a graph must be square");
    }
    const integers offsets(file.offsets);
    const integers neighbours(file.indices);
    const auto graph = sprocket::csr<void>(nodes, nodes, file.entries(), offsets.data(), neighbours.data());

    const sprocket::context context;
    sprocket::plan below_diagonal(context, graph, sprocket::rule().keep_band(INT64_MIN, -1), graph);
    const std::int64_t edges = below_diagonal.count();
    const integers lower_offsets(nodes + 1);
    const integers lower_neighbours(edges);
    const auto lower = sprocket::csr<void>(nodes, nodes, edges, lower_offsets.data(), lower_neighbours.data());
    below_diagonal.fill(lower);

    const integers count_offsets(nodes + 1);
    const integers count_columns(edges);
    const integers count_values(edges);
    auto counts = sprocket::csr(nodes, nodes, edges, count_offsets.data(), count_columns.data(), count_values.data());
    sprocket::check(sprocket_masked_product(context.get(), SPROCKET_PLUS_PAIR, &lower, SPROCKET_STRUCTURAL_MASK, &lower,
                                            &lower, &counts, &counts.entries, nullptr));

    std::int64_t triangles = 0;
    sprocket::check(sprocket_reduce(context.get(), SPROCKET_PLUS, &counts, &triangles, nullptr));
    std::cout << triangles << " triangles\n";
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
