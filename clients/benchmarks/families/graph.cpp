// What a graph library asks for, with the 64-bit indices that it uses: an undirected graph, and parts of one.
#include "benchmarks/checks.hpp"
#include "benchmarks/families.hpp"
#include "benchmarks/native_api.hpp"

#include <vector>

namespace bench {
namespace {

using sprocket::rule;
using std::int64_t;

constexpr index_width wide = index_width::wide;

/// From a shuffled list of edges, whose weight is the same both ways. Edges outside the leading square are loops.
void undirected(const input& input, contest& contest)
{
    const host_csr& a = input.host;
    const int nodes = std::min(a.rows, a.columns);
    const host_array<int> rows(a.size());
    const host_array<int> columns(a.size());
    const host_values weights = host_values::uninitialised(input.type, a.size());
    const random_permutation shuffle(a.size());
    const auto expected = summarise<fingerprint>(a, [&](fingerprint& sum, int64_t entry, int i, int j) {
        const int at = shuffle(entry);
        const bool is_edge = i != j && std::max(i, j) < nodes;
        rows[at] = is_edge ? i : 0;
        columns[at] = is_edge ? j : 0;
        weights.draw(at, std::min(i, j), std::max(i, j));
        if (is_edge) {
            sum.add(weights.hash(at, i, j));
            if (!std::binary_search(&a.indices[a.offsets[j]], &a.indices[a.offsets[j + 1]], i)) {
                sum.add(weights.hash(at, j, i));
            }
        }
    });
    const device_buffer coo[] = {upload_indices(rows, wide), upload_indices(columns, wide),
                                 device_buffer(weights.words)};
    device_csr c(nodes, nodes, input.type, wide);
    contest.set_bytes(2 * coo[0].bytes() + coo[2].bytes() + c.bytes_with(expected.entries));
    contest.run_sprocket([&](trial& trial) {
        const auto source = typed(sprocket::coo<void, int64_t>(nodes, nodes, a.size(), coo[0].get(), coo[1].get()),
                                  native_type(input.type), coo[2]);
        time_conversion(trial, source,
                        rule().symmetrise().assemble(SPROCKET_ASSEMBLE_FIRST).on_diagonal(SPROCKET_DIAGONAL_DROP), c);
        expect_entries(c, expected);
    });
}

/// A tenth of them, in no order. The floor of selecting columns includes reading every index.
template <bool OfRows>
void select_tenth(const input& input, contest& contest)
{
    const host_csr& a = input.host;
    const int among = OfRows ? a.rows : a.columns;
    const host_array<int> list((int64_t{among} + 9) / 10);
    const host_array<int> places(among);
    const random_permutation shuffle(among);
    parallel_for(among, [&](int64_t place) {
        places[shuffle(place)] = static_cast<int>(place);
        if (place < list.size()) {
            list[place] = shuffle(place);
        }
    });
    const auto expected = summarise<fingerprint>(a, [&](fingerprint& sum, int64_t entry, int i, int j) {
        if (const int place = places[OfRows ? i : j]; place < list.size()) {
            sum.add(a.values.hash(entry, OfRows ? place : i, OfRows ? j : place));
        }
    });
    const device_csr source(a, wide);
    const device_buffer chosen = upload_indices(list, wide);
    const auto length = static_cast<int>(list.size());
    device_csr c(OfRows ? length : a.rows, OfRows ? a.columns : length, input.type, wide);
    contest.set_bytes(chosen.bytes() + 2 * c.bytes_with(expected.entries) +
                      (OfRows ? 0 : index_bytes(a.size() - expected.entries, wide)));
    contest.run_sprocket([&](trial& trial) {
        const int64_t* const indices = chosen.get();
        time_conversion(trial, view_of(source), rule().select(OfRows ? indices : nullptr, OfRows ? nullptr : indices),
                        c);
        expect_entries(c, expected);
    });
}

} // namespace

std::vector<family> graph_families()
{
    return {{"native-undirected", sparse_input, undirected},
            {"native-select-rows", sparse_input, select_tenth<true>},
            {"native-select-columns", sparse_input, select_tenth<false>}};
}

} // namespace bench
