#include "backends/cpu/steps.hpp"
#include "backends/pointwise/run.hpp"

namespace sprocket::detail::cpu {

namespace {

struct machine {
    team crew;

    template <class Visit>
    void for_each(extent count, const Visit& visit) const
    {
        crew.for_each(count.get(), visit);
    }

    template <class Visit>
    void for_each_entry(const csr_view& a, const Visit& visit) const
    {
        for_each_piece(crew, {a.offsets, a.rows, a.entries.get()}, [=](int64_t row, range piece) {
            for (int64_t entry = piece.first; entry < piece.last; ++entry) {
                visit(entry, row);
            }
        });
    }

    // NOLINTNEXTLINE(readability-non-const-parameter): the built-in writes it
    static void lower(uint64_t* word, uint64_t value)
    {
        for (uint64_t seen = __atomic_load_n(word, __ATOMIC_RELAXED); value < seen;) {
            if (__atomic_compare_exchange_n(word, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
                return;
            }
        }
    }

    static void raise(int32_t* flag, int32_t defect) { cpu::raise(flag, defect); }
};

} // namespace

void run_pointwise(team crew, const step& work)
{
    pointwise::run(machine{crew}, work);
}

} // namespace sprocket::detail::cpu
