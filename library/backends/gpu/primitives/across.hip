#include "backends/gpu/primitives/across.hpp"

#include "backends/gpu/primitives/across_tile.hpp"
#include "backends/gpu/primitives/divisor.hpp"
#include "backends/gpu/select/select.hpp"
#include "model/dispatch.hpp"

namespace sprocket::detail {

using namespace across;

namespace {

/// A bit for each element of a run.
template <class Word>
using run_bits =
    std::conditional_t<run_length<Word> == 32, uint32_t, std::conditional_t<run_length<Word> == 16, uint16_t, uint8_t>>;

/// Null for a run beyond the mask.
template <class Word>
SPROCKET_DEVICE run_bits<Word>* bits_in(const mask_view& mask, const dense_view& a, run_place at)
{
    const int64_t runs = mask.row_bits / run_length<Word>;
    return at.row < a.rows && at.run < runs ? mask.words<run_bits<Word>>() + at.row * runs + at.run : nullptr;
}

/// Tiles go down the columns, as memory does, and backwards, so that the mover finds its start still in the cache.
template <class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(threads, tuning::mark_across_resident<Word>)
    mark_across_kernel(dense_view a, key_range rule, run_tiling tiling, divisor strips, mask_view mask, tie_marks ties)
{
    struct storage {
        uint32_t kept[threads];
        uint32_t tied[threads];
    };
    auto& shared = block_shared<storage>();
    const auto [piece, strip] = strips.divide(block_count() - 1 - block_index());
    const run_tile tile(tiling, strip, piece);
    Word values[run_length<Word>];
    const keep_test<Word> keep(rule, a.values.type);
    const uint32_t inside = bits_inside<Word>(a, tile.loaded());
    load_run(a, tile.loaded(), inside, values);
    if (ties.window != nullptr) {
        const key_test<Word> is_tie(ties.window->least, ties.window->greatest, a.values.type);
        shared.tied[thread_index()] = bits_where(is_tie, values) & inside;
    }
    shared.kept[thread_index()] = bits_where(keep, values) & inside;
    __syncthreads();

    const auto write = [&](const mask_view& to, const uint32_t* by_loader) {
        if (auto* const bits = bits_in<Word>(to, a, tile.listed())) {
            *bits = static_cast<run_bits<Word>>(by_loader[tile.loader()]);
        }
        if (const int64_t word = to.bits / 64 + thread_index(); block_index() == 0 && word < to.padded_bits() / 64) {
            to.words<uint64_t>()[word] = 0;
        }
    };
    write(mask, shared.kept);
    if (ties.window != nullptr) {
        write(ties.mask, shared.tied);
    }
}

/// Tiles go along the rows, so that those which share a sector of the target write it at about the same time.
template <class Index, class Word>
__global__ void SPROCKET_LAUNCH_BOUNDS(threads, tuning::across<Word>::resident)
    move_across_kernel(mask_view mask, dense_view a, run_tiling tiling, divisor pieces, coo_view c, offsets_share share)
{
    auto& shared = launch_shared<turned_tile<Word>>();
    const auto [strip, piece] = pieces.divide(block_index());
    const run_tile tile(tiling, strip, piece);
    const run_place own = tile.listed();
    const auto* const own_bits = bits_in<Word>(mask, a, own);
    const uint32_t bits = own_bits != nullptr ? *own_bits : 0;
    const bool starts_row = own_bits != nullptr && tile.listed_run() == 0;
    const int64_t rank = starts_row ? mask.rank(own.row * mask.row_bits + own.run * run_length<Word>) : 0;
    shared.bits[tile.loader()] = bits;
    const partial_sum<int> kept = block_exclusive_sum<threads>(popcount(bits));
    const auto list = [&] {
        shared.list(tile, bits, kept.before);
        if (starts_row) {
            shared.list_to_target[tile.listed_row()] = rank - kept.before;
        }
    };

    if (kept.total <= tuning::most_moved_unturned || c.values.type == SPROCKET_PATTERN) {
        list();
        __syncthreads();
        shared.template write<Index>(tile, kept.total, c, &a);
    } else {
        Word values[run_length<Word>];
        load_run(a, tile.loaded(), shared.bits[thread_index()], values);
        list();
        shared.put(values);
        __syncthreads();
        shared.template write<Index>(tile, kept.total, c);
    }
    mask.write_share(share, c.entries.bound);
}

} // namespace

void mark_across(context& ctx, const dense_view& a, key_range rule, const mask_view& mask, const tie_marks& ties)
{
    const run_tiling tiling(a);
    with_word(a.values.type, [&](auto word) {
        launch(ctx, mark_across_kernel<decltype(word)>, {tiling.tiles(), threads}, a, rule, tiling,
               divisor(tiling.strips), mask, ties);
    });
}

void move_marked_across(context& ctx, const mask_view& mask, const dense_view& a, const coo_view& c,
                        index_array offsets)
{
    const run_tiling tiling(a);
    with_index(c.row_indices.wide || c.column_indices.wide, [&](auto index) {
        with_word(a.values.type, [&](auto word) {
            using Word = decltype(word);
            launch(ctx, move_across_kernel<decltype(index), Word>, {tiling.tiles(), threads, sizeof(turned_tile<Word>)},
                   mask, a, tiling, divisor(tiling.pieces), c, offsets_share::among(tiling.tiles(), offsets, a.rows));
        });
    });
}

} // namespace sprocket::detail
