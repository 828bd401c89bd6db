// The second pass of the bucket sort: from the runs of each bucket to its columns.
#include "backends/gpu/sort/bucket_tables.hpp"

#include "model/dispatch.hpp"

namespace sprocket::detail {

namespace {

/// Keeps the marks of runs positive: a piece's lead can put an entry's place beyond its position.
constexpr int mark_bias = narrowest_wave;

/// Marks the place where each run of a piece starts with the way from there to its position among the grouped tiles.
/// By the whole block.
SPROCKET_DEVICE void mark_runs(tile_memory& shared, const bucket_tables& tables, const bucket_piece& piece)
{
    constexpr int lane_tiles = band_tiles / wave_size;
    struct alignas(2 * lane_tiles) run_starts {
        uint16_t in[lane_tiles];
    };
    struct band_runs {
        int start;
        run_starts firsts;
        run_starts ends;
    };
    const auto* const firsts = reinterpret_cast<const run_starts*>(tables.runs_of(piece.bucket)) + lane_index();
    const auto* const ends = reinterpret_cast<const run_starts*>(tables.runs_of(piece.bucket + 1)) + lane_index();
    const int32_t* const starts = tables.bands_of(piece.bucket);
    const int lead = piece.lead();
    const int places = lead + piece.count;
    __syncthreads();
    SPROCKET_KEEP_ROLLED
    for (int quad = thread_index(); quad * 4 < places; quad += bucket_tile::threads) {
        shared.quads[quad] = {};
    }
    __syncthreads();
    batched<tuning::bands_in_flight>(
        piece.first_band + wave_uniform(wave_index()), piece.end_band, bucket_tile::threads / wave_size,
        [&](int band) { return band_runs{starts[band], firsts[band * wave_size], ends[band * wave_size]}; },
        [&](int band, const band_runs& runs) {
            int own = 0;
            SPROCKET_UNROLL
            for (int k = 0; k < lane_tiles; ++k) {
                own += runs.ends.in[k] - runs.firsts.in[k];
            }
            int place = runs.start - piece.first + lead + wave_inclusive_scan(own) - own;
            SPROCKET_UNROLL
            for (int k = 0; k < lane_tiles; ++k) {
                const uint32_t tile = band * band_tiles + lane_index() * lane_tiles + k;
                const int end = place + runs.ends.in[k] - runs.firsts.in[k];
                if (const int first = greater(place, lead); first < lesser(end, places)) {
                    shared.words[first] = tile * bucket_tile::size + runs.firsts.in[k] - place + mark_bias;
                }
                place = end;
            }
        });
    __syncthreads();
}

/// The places of a piece's tile that fall to this wave, and which of this lane's hold an entry.
struct piece_slice : tile_slice {
    bool leads;

    SPROCKET_DEVICE explicit piece_slice(const bucket_piece& piece)
        : tile_slice(0, piece.lead() + piece.count), leads(thread_index() < piece.lead())
    {
    }

    SPROCKET_DEVICE bool has_entry(int round) const { return has(round) && (round > 0 || !leads); }
};

/// After mark_runs: where the slice's entries lie. Empty places get position 0, so that loads need no test.
SPROCKET_DEVICE void find_positions(tile_memory& shared, piece_slice slice, tile_words& positions)
{
    spread_marks<true>(shared, slice, positions);
    const int own_place = slice.start + lane_index() - mark_bias;
    for_each_round([&](int round) { positions[round] += own_place + round * wave_size; });
    if (slice.count < bucket_tile::items * wave_size) {
        for_each_round([&](int round) { positions[round] = slice.has(round) ? positions[round] : 0; });
    }
    positions[0] = slice.leads ? 0 : positions[0];
}

/// As far as one request by each thread goes.
SPROCKET_DEVICE void prefetch_runs(const bucket_tables& tables, const bucket_piece& piece)
{
    constexpr int step = prefetch_bytes / sizeof(uint16_t);
    if (const int tile = piece.first_band * band_tiles + thread_index() / 2 * step;
        tile < piece.end_band * band_tiles) {
        prefetch(tables.runs_of(piece.bucket + thread_index() % 2) + tile);
    }
}

/// Writes the piece's row of column_counts, by the whole block.
SPROCKET_DEVICE void count_columns(tile_memory& shared, const bucket_tables& tables, const grouped_tiles& from,
                                   const bucket_piece& piece)
{
    const int width = tables.shape.width;
    mark_runs(shared, tables, piece);
    const piece_slice slice(piece);
    tile_words words;
    find_positions(shared, slice, words);
    if (from.remainders != nullptr) {
        for_each_round([&](int round) { words[round] = from.remainders[words[round]]; });
    } else if (from.overflow != nullptr) {
        for_each_round([&](int round) { words[round] = load_ahead(&from.pair_at(words[round])->row); });
    } else if (from.pairs != nullptr) {
        for_each_round([&](int round) { words[round] = load_ahead(&from.pairs[words[round]].row); });
    } else {
        for_each_round([&](int round) { words[round] = load_ahead(from.rows + words[round]); });
    }
    __syncthreads();
    SPROCKET_KEEP_ROLLED
    for (int remainder = thread_index(); remainder < width + wave_size; remainder += bucket_tile::threads) {
        shared.words[remainder] = 0;
    }
    __syncthreads();
    if (slice.count > 0) {
        for_each_round([&](int round) {
            const uint32_t remainder = tables.shape.unpack(words[round]).remainder;
            atomicAdd(&shared.words[slice.has_entry(round) ? remainder : width + lane_index()], 1U);
        });
    }
    __syncthreads();
    SPROCKET_KEEP_ROLLED
    for (int remainder = thread_index(); remainder < width; remainder += bucket_tile::threads) {
        tables.counts_in(piece.counts_row)[remainder] = static_cast<int32_t>(shared.words[remainder]);
    }
}

/// Blocks take pieces in order, as in the gather. If no bucket is cut, there are none to take.
__global__ void SPROCKET_LAUNCH_BOUNDS(bucket_tile::threads, tuning::count_columns_resident)
    count_columns_kernel(bucket_tables tables, grouped_tiles from)
{
    struct storage {
        int32_t number;
    };
    const auto take_number = [&] { return thread_index() == 0 ? atomic_add(tables.next_piece, 1) : 0; };
    await_previous_kernel();
    for (int next = take_number();;) {
        __syncthreads();
        if (thread_index() == 0) {
            block_shared<storage>().number = next;
        }
        __syncthreads();
        const int number = wave_uniform(block_shared<storage>().number);
        if (number >= tables.most_pieces) {
            return;
        }
        next = take_number();
        if (const bucket_piece piece = tables.pieces[number]; wave_uniform(piece.counts_row) >= 0) {
            count_columns(launch_shared<tile_memory>(), tables, from, piece);
        }
    }
}

/// Writes a bucket's offsets, by the whole block. Each count of a piece becomes the number of that column's entries in
/// earlier pieces.
SPROCKET_DEVICE void sum_pieces(const bucket_tables& tables, int bucket, index_array offsets)
{
    using tile = tuning::sum_pieces;
    const bucket_shape& shape = tables.shape;
    int start = tables.bucket_starts[bucket];
    const int end = tables.bucket_starts[bucket + 1];
    const int pieces = shape.width > 1 ? (end - start + piece_size - 1) / piece_size : 0;
    const int width = lesser(shape.width, shape.columns - bucket * shape.width);
    const auto first_row = static_cast<uint32_t>(bucket_tables::first_counts_row(start));
    for (int first = 0; first < width; first += tile::threads) {
        const int remainder = first + thread_index();
        const auto count_in = [&](int piece) {
            return &tables.column_counts[(first_row + piece) * shape.width + remainder];
        };
        int total = 0;
        batched<tile::items>(
            0, remainder < width ? pieces : 0, 1, [&](int piece) { return *count_in(piece); },
            [&](int piece, int count) {
                *count_in(piece) = total;
                total += count;
            });
        const partial_sum<int> sum = block_exclusive_sum<tile::threads>(total);
        if (remainder < width) {
            offsets.set(bucket * shape.width + remainder, start + sum.before);
        }
        start += sum.total;
        __syncthreads();
    }
}

/// Most buckets are one piece, whose sort finds the offsets. So a block looks at several, with a lane for each.
__global__ void SPROCKET_LAUNCH_BOUNDS(tuning::sum_pieces::threads, 0)
    sum_pieces_kernel(bucket_tables tables, index_array offsets)
{
    const bucket_shape& shape = tables.shape;
    static_assert(tuning::sum_pieces_blocks * narrowest_wave >= tuning::most_buckets);
    const auto bucket_of = [&](int lane) { return static_cast<int>(block_index() + lane * block_count()); };
    await_previous_kernel();
    if (block_index() == 0 && thread_index() == 0) {
        offsets.set(shape.columns, tables.bucket_starts[shape.buckets]);
    }
    const int own = bucket_of(lane_index());
    const int count = own < shape.buckets ? tables.bucket_starts[own + 1] - tables.bucket_starts[own] : 0;
    const bool is_sorted_whole = shape.width > 1 && count > 0 && count <= piece_size;
    for (lane_mask left = ballot(own < shape.buckets && !is_sorted_whole); left != 0; left &= left - 1) {
        sum_pieces(tables, bucket_of(lowest_bit(left)), offsets);
    }
}

/// A thread's share of a piece.
struct held_entries {
    tile_words rows;
    tile_words values; ///< their positions until they are fetched, which wide ones are last
    tile_words remainders;
};

/// With an overflow, one of the two late turns has work: the last if the refuges are crowded.
enum class gather_turn { only, first, late, late_rows };

template <class Word, gather_turn Which>
SPROCKET_DEVICE void fetch_entries(const bucket_shape& shape, const grouped_tiles& from, piece_slice slice,
                                   held_entries& held)
{
    const auto pair_at = [&](uint32_t position) {
        if constexpr (Which >= gather_turn::late) {
            return from.pairs + lesser(position, 2 * from.held - 1 - position);
        }
        return Which == gather_turn::first ? from.pair_at(position) : from.pairs + position;
    };
    const auto fetch_rows = [&] {
        for_each_round([&](int round) {
            if constexpr (Which == gather_turn::late_rows) {
                const row_and_value* const pair = pair_at(held.values[round]);
                held.rows[round] = load_ahead(held.values[round] < from.held ? &pair->row : &pair->value);
            } else if constexpr (is_paired<Word>) {
                const row_and_value pair = load_ahead(pair_at(held.values[round]));
                held.rows[round] = pair.row;
                held.values[round] = pair.value;
            } else {
                held.rows[round] = load_ahead(from.rows + held.values[round]);
            }
        });
    };
    if (slice.count == 0) {
        held = {};
    } else if (Which == gather_turn::only && from.remainders != nullptr) {
        for_each_round([&](int round) { held.remainders[round] = from.remainders[held.values[round]]; });
        fetch_rows();
    } else {
        fetch_rows();
        for_each_round([&](int round) {
            const auto [row, remainder] = shape.unpack(held.rows[round]);
            held.rows[round] = row;
            held.remainders[round] = remainder;
        });
    }
    held.remainders[0] = slice.leads ? 0 : held.remainders[0];
}

/// Sorts by column. A whole bucket then knows its offsets. In a piece of a cut one, each column's entries go elsewhere:
/// the remainders give way to the distance from each slot to its target. Its counts keep that, for a piece that is
/// sorted `again`.
template <class Word>
SPROCKET_DEVICE void sort_piece(tile_memory& shared, const bucket_tables& tables, const bucket_piece& piece,
                                piece_slice slice, index_array offsets, bool again, held_entries& held)
{
    const bucket_shape& shape = tables.shape;
    const int first_column = piece.bucket * shape.width;
    const int width = lesser(shape.width, shape.columns - first_column);
    const sorted_tile order(shared, slice, held.remainders, shape.by_remainder, [&](int remainder, int first_slot) {
        const int slot = greater(first_slot, piece.lead());
        if (again) {
            return;
        }
        if (remainder < width && piece.counts_row >= 0) {
            atomic_add(&tables.counts_in(piece.counts_row)[remainder], -slot); // so as not to wait for a load
        } else if (remainder < width) {
            offsets.set(first_column + remainder, piece.first - piece.lead() + slot);
        }
    });
    order.permute(held.rows);
    if constexpr (has_values<Word>) {
        order.permute_next(held.values);
    }
    if (wave_uniform(piece.counts_row) >= 0) {
        const int32_t* const counts = tables.counts_in(piece.counts_row);
        __syncthreads();
        batched<2>(
            thread_index(), width, bucket_tile::threads,
            [&](int remainder) {
                return counts[remainder] + static_cast<uint32_t>(offsets.get(first_column + remainder));
            },
            [&](int remainder, uint32_t shift) { shared.words[remainder] = shift; });
        __syncthreads();
        for_each_round([&](int round) { held.remainders[round] = shared.words[order.digit(round)]; });
    } else {
        for_each_round([&](int round) { held.remainders[round] = 0; }); // frees their registers during the sort
    }
}

/// Each entry goes to its slot plus shift_of(round).
template <class Word, class ShiftOf>
SPROCKET_DEVICE void write_piece(piece_slice slice, const held_entries& held, value_array wide_values,
                                 const csr_view& t, bool writes_rows, ShiftOf shift_of)
{
    if (slice.count == 0) {
        return;
    }
    const auto own_slot = static_cast<uint32_t>(slice.position(0));
    const auto store = [&](auto* array, int round, auto element) {
        if (slice.has_entry(round)) {
            (array + static_cast<int32_t>(own_slot + shift_of(round)))[round * wave_size] = element;
        }
    };
    const auto store_rows = [&](auto* indices) {
        for_each_round([&](int round) { store(indices, round, held.rows[round] + t.indices.base); });
    };
    if (writes_rows) {
        t.indices.wide ? store_rows(static_cast<uint64_t*>(t.indices.data))
                       : store_rows(static_cast<uint32_t*>(t.indices.data));
    }
    auto* const values = static_cast<Word*>(t.values.data);
    if constexpr (is_paired<Word>) {
        for_each_round([&](int round) { store(values, round, static_cast<Word>(held.values[round])); });
    } else if constexpr (has_values<Word>) {
        fetch_values<Word>(wide_values, held.values, [&](int round, Word value) { store(values, round, value); });
    }
}

struct gather_memory {
    tile_memory tile;
    bucket_piece pieces[2]; ///< the present one and the next, in turns
    late_buckets late;
};

/// Blocks take pieces in order, so that neighbouring buckets, whose runs share sectors, are read at about one time.
template <class Word, gather_turn Which>
__global__ void SPROCKET_LAUNCH_BOUNDS(bucket_tile::threads, bucket_tile::resident)
    gather_pieces_kernel(bucket_tables tables, grouped_tiles from, csr_view t)
{
    auto& shared = launch_shared<gather_memory>();
    // One thread claims the next piece in two steps, each of which has a phase's time to come back from memory.
    const bool claims = thread_index() == 0;
    const auto take_number = [&] {
        return claims ? atomic_add(tables.next_piece + (Which >= gather_turn::late ? 2 : 1), 1) : tables.most_pieces;
    };
    const auto piece_at = [&](int number) {
        const bool exists = number < tables.most_pieces && (Which < gather_turn::late || number < shared.late.pieces);
        return exists ? tables.pieces[number] : bucket_piece::none();
    };
    await_previous_kernel();
    if (Which >= gather_turn::late &&
        (wave_uniform(tables.late->is_crowded) != 0) != (Which == gather_turn::late_rows)) {
        return;
    }
    if (claims) {
        shared.late = Which == gather_turn::only ? late_buckets{} : *tables.late;
        shared.pieces[0] = piece_at(take_number());
    }
    __syncthreads();
    for (int turn = 0; wave_uniform(shared.pieces[turn].count) != 0; turn = 1 - turn) {
        const bucket_piece& piece = shared.pieces[turn];
        const int number = take_number();
        mark_runs(shared.tile, tables, piece);
        const bucket_piece next = piece_at(number);
        const piece_slice slice(piece);
        held_entries held;
        find_positions(shared.tile, slice, held.values);
        if (claims) {
            shared.pieces[1 - turn] = next;
        }
        fetch_entries<Word, Which>(tables.shape, from, slice, held);
        __syncthreads();
        prefetch_runs(tables, shared.pieces[1 - turn]);
        if (tables.shape.width > 1) {
            sort_piece<Word>(shared.tile, tables, piece, slice, t.offsets, Which == gather_turn::late_rows, held);
        }
        const bool writes_rows = Which != gather_turn::first || piece.bucket >= shared.late.buckets;
        if (wave_uniform(piece.counts_row) >= 0) {
            write_piece<Word>(slice, held, from.values, t, writes_rows,
                              [&](int round) { return held.remainders[round]; });
        } else {
            const int shift = piece.first - piece.lead();
            write_piece<Word>(slice, held, from.values, t, writes_rows, [&](int /*round*/) { return shift; });
        }
    }
}

} // namespace

void gather_pieces(context& ctx, const bucket_tables& tables, const grouped_tiles& from, const csr_view& t)
{
    launch(ctx, count_columns_kernel, staying_blocks(ctx, tables.most_pieces, tuning::count_columns_resident), tables,
           from);
    const int summers = lesser(tables.shape.buckets, tuning::sum_pieces_blocks);
    launch(ctx, sum_pieces_kernel, grid{summers, tuning::sum_pieces::threads}.early(), tables, t.offsets);
    const auto run = [&](auto* kernel) {
        launch(ctx, kernel, staying_blocks<gather_memory>(ctx, tables.most_pieces), tables, from, t);
    };
    if (from.overflow == nullptr) {
        with_word_or_none(t.values.type,
                          [&](auto word) { run(&gather_pieces_kernel<decltype(word), gather_turn::only>); });
        return;
    }
    find_late_buckets(ctx, tables, from, t);
    run(&gather_pieces_kernel<uint32_t, gather_turn::first>);
    clear_overflow(ctx, tables, from, t.entries);
    run(&gather_pieces_kernel<uint32_t, gather_turn::late>);
    run(&gather_pieces_kernel<no_word, gather_turn::late_rows>);
}

} // namespace sprocket::detail
