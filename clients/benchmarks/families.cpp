#include "benchmarks/families.hpp"

#include "benchmarks/checks.hpp"

namespace bench {

void count_and_fill(trial& trial, device_csr& result, const std::function<void(int*)>& count, const trial::step& fill,
                    int values_per_entry)
{
    int total = -1;
    count(&total);
    result.allocate(total, values_per_entry);
    const auto run = [&] {
        total = -1;
        count(&total);
        if (total != result.entries) {
            expect(false, "the count changes from run to run");
        }
        fill();
    };
    trial.time(run, [&] { result.poison(); });
}

std::vector<family> all_families()
{
    std::vector<family> all;
    for (const auto group : {
             prune_families,
             dense_families,
             coordinate_families,
             sort_families,
             block_families,
             native_families,
             assembly_families,
             spmv_families,
             semiring_families,
             layer_families,
             graph_families,
         }) {
        const std::vector<family> members = group();
        all.insert(all.end(), members.begin(), members.end());
    }
    return all;
}

} // namespace bench
