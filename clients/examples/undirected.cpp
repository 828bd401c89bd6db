// Turns a list of edges into an undirected graph without loops, as CSR and as CSC. Each entry learns which edge of the
// list it is, so that features can follow.
#include "common/device.hpp"

#include <sprocket/sprocket.hpp>

#include <iostream>

using clients::device_array;

namespace {

template <class T>
void print(const char* name, const device_array<T>& array)
{
    std::cout << name;
    for (const T element : array.download()) {
        std::cout << ' ' << element;
    }
    std::cout << '\n';
}

} // namespace

int main()
try {
    constexpr int nodes = 4;
    const device_array<int> from({2, 0, 1, 1, 3});
    const device_array<int> to({0, 1, 1, 0, 2});
    const auto edges = sprocket::coo<void>(nodes, nodes, 5, from.data(), to.data());
    const auto rule = sprocket::rule().symmetrise().on_diagonal(SPROCKET_DIAGONAL_DROP).allow_traces();

    const sprocket::context context;
    for (auto graph : {sprocket::csr<void>(nodes, nodes), sprocket::csc<void>(nodes, nodes)}) {
        sprocket::plan plan(context, edges, rule, graph);
        graph.entries = plan.count();
        const device_array<int> offsets(nodes + 1);
        const device_array<int> neighbours(graph.entries);
        const device_array<std::int64_t> edge_ids(graph.entries);
        plan.fill(graph.indexed_by(offsets.data(), neighbours.data(), neighbours.data()).traced_into(edge_ids.data()));
        print(graph.format == SPROCKET_CSR ? "CSR offsets:" : "CSC offsets:", offsets);
        print("neighbours:", neighbours);
        print("edge ids:", edge_ids);
    }
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
