// Summing COO into CSR. Duplicates have the value zero, which leaves the sum's bits as they were.
#include "benchmarks/checks.hpp"
#include "benchmarks/families.hpp"
#include "benchmarks/native_api.hpp"

namespace bench {
namespace {

/// Each of `sources` is the number of an entry of the input or, for a duplicate of it, that number's complement.
void assemble(const input& input, contest& contest, const host_array<int>& sources, const fingerprint& expected,
              sprocket_known known = SPROCKET_KNOWN_WELL_FORMED)
{
    const host_csr& a = input.host;
    const host_array<int> sorted_rows = row_indices(a);
    const host_array<int> rows(sources.size());
    const host_array<int> columns(sources.size());
    const host_values values = host_values::zeros(input.type, sources.size());
    parallel_for(sources.size(), [&](std::int64_t i) {
        const int entry = std::max(sources[i], ~sources[i]);
        rows[i] = sorted_rows[entry];
        columns[i] = a.indices[entry];
        if (sources[i] >= 0) {
            values.draw(i, rows[i], columns[i]);
        }
    });
    const device_buffer coo[] = {device_buffer(rows), device_buffer(columns), device_buffer(values.words)};
    contest.set_bytes(2 * rows.bytes() + values.words.bytes() + input.device.bytes_with(expected.entries));
    contest.run_sprocket([&](trial& trial) {
        const auto source =
            typed(sprocket::coo<void, int>(a.rows, a.columns, sources.size(), coo[0].get(), coo[1].get()),
                  native_type(input.type), coo[2]);
        device_csr c(a.rows, a.columns, input.type);
        sprocket::plan plan(sprocket::context(), stated(trial, source, known),
                            sprocket::rule().assemble(SPROCKET_ASSEMBLE_SUM), view_of(c));
        plan.set_workspace(trial.workspace(plan.workspace_size()), plan.workspace_size());
        count_and_fill(
            trial, c, [&](int* total) { *total = static_cast<int>(plan.count()); }, [&] { plan.fill(view_of(c)); });
        expect_entries(c, expected);
    });
}

/// One entry in eight has a duplicate.
void shuffled(const input& input, contest& contest)
{
    const std::int64_t unique = input.host.size();
    const host_array<int> sources(unique + unique / 8);
    const random_permutation shuffle(sources.size());
    parallel_for(sources.size(), [&](std::int64_t i) {
        const std::int64_t drawn = shuffle(i);
        sources[i] = static_cast<int>(drawn < unique ? drawn : ~((drawn - unique) * 8));
    });
    assemble(input, contest, sources, fingerprint_of(input.host));
}

/// The same, shuffled within each row only. No statement says that, so the library always has to find it out.
void grouped(const input& input, contest& contest)
{
    const host_csr& a = input.host;
    const auto with_duplicates = [](std::int64_t entries) { return entries + (entries + 7) / 8; };
    const host_array<int> sources(with_duplicates(a.size()));
    parallel_rows(a.rows, [&](std::int64_t row) {
        int* const first = sources.data() + with_duplicates(a.offsets[row]);
        random_sequence random(random_purpose::shuffle, row);
        int length = 0;
        const auto insert = [&](int source) {
            first[length] = source;
            std::swap(first[length], first[random.below(length + 1)]);
            ++length;
        };
        for (int entry = a.offsets[row]; entry < a.offsets[row + 1]; ++entry) {
            insert(entry);
            if (entry % 8 == 0) {
                insert(~entry);
            }
        }
    });
    assemble(input, contest, sources, fingerprint_of(a), SPROCKET_KNOWN_NOTHING);
}

/// Shuffled, with so many of the entries turned into duplicates of the first.
template <int Percent>
void crowded(const input& input, contest& contest)
{
    const host_csr& a = input.host;
    const auto stays = [](std::int64_t entry) { return entry == 0 || static_cast<int>(mix(entry) % 100) >= Percent; };
    const host_array<int> sources(a.size());
    const random_permutation shuffle(a.size());
    parallel_for(a.size(), [&](std::int64_t i) {
        const std::int64_t drawn = shuffle(i);
        sources[i] = stays(drawn) ? static_cast<int>(drawn) : ~0;
    });
    assemble(input, contest, sources,
             summarise<fingerprint>(a, [&](fingerprint& sum, std::int64_t entry, int row, int column) {
                 if (stays(entry)) {
                     sum.add(a.values.hash(entry, row, column));
                 }
             }));
}

} // namespace

std::vector<family> assembly_families()
{
    return {{"native-assembly", sparse_input, shuffled},
            {"native-assembly-grouped", sparse_input, grouped},
            {"sum-0-percent-together", summed_input, crowded<0>},
            {"sum-6-percent-together", summed_input, crowded<6>},
            {"sum-all-together", summed_input, crowded<100>}};
}

} // namespace bench
