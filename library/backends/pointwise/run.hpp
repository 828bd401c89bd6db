// Runs a pointwise step on a back end's `Machine`, which has
//
//   for_each(extent, visit)        visit(i) for each i below a count, in any order
//   static lower(word, value)      an atomic minimum
//   static raise(flag, defect)     a store that several threads may make at once
//
// and two walks over the entries of CSR whose rows lie in another matrix, each from starts(row) on:
//
//   copy_rows(csr_view, starts, copy)            copy.store(entry, copy.load(its position there))
//   check_rows(csr_view, starts, test, doubt)    raises the doubt unless all pass test(that position, is a row's first)
//
// `work.defect` is not null.
#pragma once

#include "backends/pointwise/packed.hpp"
#include "backends/pointwise/remap.hpp"
#include "backends/pointwise/scores.hpp"
#include "backends/pointwise/values.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail::pointwise {

template <template <class> class Visit, class Machine>
void for_each_group(const Machine& machine, const step& work)
{
    const auto run = [&](const auto& visit) { machine.for_each(visit.count(), visit); };
    bytes_of(work.in.type) == 1 ? run(Visit<uint8_t>(work)) : run(Visit<uint16_t>(work));
}

template <class Machine>
void run(const Machine& machine, const step& work)
{
    const matrix_view& a = work.in;
    const matrix_view& c = work.out;
    auto* const defect = static_cast<int32_t*>(work.defect);
    auto* const doubt = static_cast<int32_t*>(work.doubt);
    const choices<Machine> rows{work.row_list, a.rows, defect};
    const selected_starts starts{work.row_list, a.offsets, a.rows};
    switch (work.does) {
    case task::none: return;

    case task::fill_ones:
        return machine.for_each(value_span(c).to_visit(),
                                fill_one{work.route.sources, value_span(c), values_of(c), bits_of_one(c.type)});
    case task::cast_values:
        return with_word(
            a.type, [&](auto word) { machine.for_each(value_span(c).to_visit(), cast_value<decltype(word)>(work)); });
    case task::trace: return trace(machine, work);

    case task::scale_scores: return machine.for_each(extent_of(a), scale_score(work));
    case task::order_scores:
        return with_word(a.type, [&](auto word) {
            if constexpr (sizeof word <= 8) {
                machine.for_each(value_span(a).to_visit(), order_score<decltype(word)>(work));
            }
        });
    case task::judge: return machine.for_each(extent_of(a), judge_entry(work));
    case task::fold: return machine.for_each(extent_of(a), fold_entry{coo_of(a), c.column_indices, work.sees.height});
    case task::coarsen: return machine.for_each(extent_of(a), coarsen_entry{coo_of(a), coo_of(c), work.block});
    case task::sum_squares:
    case task::count_nonzeros:
    case task::sum_blocks:
        return machine.for_each(
            c.entries, sum_block{dense_of(a), static_cast<double*>(c.values), c.columns, work.block, work.does});
    case task::take_roots:
        return machine.for_each(extent_of(a),
                                take_root{static_cast<double*>(a.values), static_cast<double*>(c.values)});
    case task::join_rows: return machine.for_each(c.rows + 1, join_row{a.offsets, c.offsets, a.rows / c.rows});
    case task::note_cuts: return note_cuts(machine, work);

    case task::list_as_matrix:
        return machine.for_each(c.rows + 1, list_entry<Machine>{{work.row_list, c.columns - 1, defect}, csr_of(c)});
    case task::select_dense:
        return machine.for_each(
            c.entries, select_element<Machine>{rows, {work.column_list, a.columns, defect}, dense_of(a), dense_of(c)});
    case task::count_selected_rows:
        return machine.for_each(c.rows, count_selected_row<Machine>{rows, csr_of(a), c.offsets, doubt});
    case task::check_selected_rows:
        return machine.check_rows(csr_of(c), starts, is_entry_sound{a.column_indices, static_cast<uint64_t>(a.columns)},
                                  doubt);
    case task::copy_selected_rows:
        return with_word_or_none(c.type, [&](auto word) {
            machine.copy_rows(csr_of(c), starts, copy_entry<decltype(word)>{csr_of(a), csr_of(c)});
        });
    case task::count_copies: {
        const column_copies copies(work, c.offsets);
        machine.for_each(runs_of(a.columns), flag_columns{copies});
        return machine.for_each(c.rows, count_run{copies});
    }
    case task::write_copies: {
        const int64_t runs = divide_up(a.entries, entries_in_run);
        return machine.for_each(runs + c.rows + 1,
                                write_copies{column_copies(work, work.route.starts), csr_of(c), runs});
    }
    case task::count_mirrored:
        return machine.for_each(c.rows, count_mirrored_run<Machine>{mirror_images(work, c.offsets), doubt});
    case task::write_mirrored:
        return machine.for_each(extent_of(a), write_mirrored_entry{mirror_images(work, work.route.starts), coo_of(c)});
    case task::note_demand:
        return machine.for_each(
            1, note_greater{a.offsets.from(a.rows), work.other.offsets.from(work.other.rows), c.count});
    case task::report_excess:
        return machine.for_each(1, report_if_over{extent_of(a), static_cast<sprocket_outcome*>(work.outcome), defect});

    case task::pack_2_4: return for_each_group<pack_groups>(machine, work);
    case task::unpack_2_4: return for_each_group<unpack_group>(machine, work);
    case task::count_ell_slots: return count_ell_slots(machine, work);
    case task::pack_ell: return machine.for_each(c.value_count(), pack_ell_value(work));
    }
}

} // namespace sprocket::detail::pointwise
