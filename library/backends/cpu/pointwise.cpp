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

    template <class Copy>
    void copy_rows(const csr_view& c, pointwise::selected_starts starts, const Copy& copy) const
    {
        for_each_piece(crew, {c.offsets, c.rows, c.entries.get()}, [=](int64_t row, range piece) {
            const uint64_t shift = starts(row) - c.offsets.get(row);
            for (int64_t entry = piece.first; entry < piece.last; ++entry) {
                copy.store(entry, copy.load(static_cast<int64_t>(entry + shift)));
            }
        });
    }

    template <class Test>
    void check_rows(const csr_view& c, pointwise::selected_starts starts, const Test& test, int32_t* doubt) const
    {
        for_each_piece(crew, {c.offsets, c.rows, c.entries.get()}, [=](int64_t row, range piece) {
            const int64_t first = c.offsets.get(row);
            const uint64_t shift = starts(row) - first;
            bool holds = true;
            for (int64_t entry = piece.first; entry < piece.last; ++entry) {
                holds &= test(static_cast<int64_t>(entry + shift), entry == first);
            }
            // Threads that all stored to one word would take turns.
            if (!holds && __atomic_load_n(doubt, __ATOMIC_RELAXED) == 0) {
                raise(doubt, 1);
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
