// The shape of every tuned kernel, measured on an H100.
#pragma once

#include "backends/gpu/platform/grid.hpp"
#include "model/arrays.hpp"

#include <type_traits>

namespace sprocket::detail::tuning {

/// A block of `Threads` with `Items` each. `Resident` such blocks should fit on a multiprocessor; 0 sets no aim.
template <int Threads, int Items, int Resident = 0>
struct tile {
    static constexpr int threads = Threads;
    static constexpr int items = Items;
    static constexpr int size = Threads * Items;
    static constexpr int resident = Resident;
};

/// Items for each thread: `narrow` if they take up to 4 bytes, and fewer in proportion if any `Item` is wider.
template <class... Item>
SPROCKET_HOST_DEVICE constexpr int items_of(int narrow)
{
    std::size_t widest = 4;
    ((widest = greater(widest, sizeof(Item))), ...);
    return narrow * 4 / static_cast<int>(widest);
}

/// `items`, or as many as fit the budget if each of 256 threads keeps them in shared memory beside `other_bytes`.
SPROCKET_HOST_DEVICE constexpr int fitting(int items, std::size_t item_bytes, std::size_t other_bytes = 256)
{
    return lesser(items, static_cast<int>((shared_bytes_budget - other_bytes) / (256 * item_bytes)));
}

using for_each = tile<256, 4>;
/// Scans up to this size take one launch instead of the vendor's two.
using short_scan = tile<1024, 8>;

template <class Word>
using mark = tile<256, items_of<Word>(16), sizeof(Word) <= 4 ? 8 : 0>;
/// The marker leaves this much of the source's start in the cache, for the mover to read again.
constexpr std::size_t bytes_left_for_mover = 20 << 20;
using mark_coordinates = tile<256, 8>;
/// Each thread owns a 32-bit word of the mask.
using move_marked = tile<256, 32, 8>;
/// Resident blocks for a mover that holds more bytes for each element.
constexpr int move_marked_wide_resident = 6;
/// Its items are groups of 256 bits.
using rank_groups = tile<256, 4>;
/// For column-major matrices that are read by row. A thread's items, and a tile's rows: one cache line of each column.
SPROCKET_HOST_DEVICE constexpr int across_items(std::size_t value_bytes)
{
    return 128 / static_cast<int>(greater<std::size_t>(value_bytes, 4));
}
template <class Word>
using across = tile<256, across_items(sizeof(Word)), 4>;
template <class Word>
constexpr int mark_across_resident = sizeof(Word) <= 4 ? 5 : 4;
/// Fewer, since this kernel holds one tile in registers while it writes another.
constexpr int compact_across_resident = 3;
/// A tile that keeps at most this many elements reads them directly, and is not transposed in shared memory.
constexpr int most_moved_unturned = 256;
/// Loads that a thread has in flight in loops of unknown length.
constexpr int batch = 4;

template <class Word, class Tag>
using compact = tile<256, fitting(items_of<Word, Tag>(sizeof(Tag) < 4 ? 28 : 16), sizeof(Word) + sizeof(Tag)), 4>;

template <class Word>
using select = tile<512, items_of<Word>(16), 2>;
constexpr int select_digit_bits = 12;
constexpr int64_t fewest_to_sample = 1 << 21;
using select_sample = tile<512, 16>;
/// A sample brackets the k-th key within this many standard deviations each way, with ends of this many bits.
constexpr float select_deviations = 4;
constexpr int select_guessed_bits = 20;
/// Up to here one block finds the largest sooner than the whole GPU's passes can be launched.
constexpr int64_t most_to_select_in_block = 32768;
template <class Word>
using select_in_block = tile<1024, items_of<Word>(4)>;
/// For several matrices in a launch. Items are 16 bytes. The count has so many times as many blocks as run at once.
using count_chunks = tile<512, 4, 3>;
constexpr int count_turns = 2;
/// A threshold is faster the less each block takes, down to this. Its items are 16 bytes, or else single elements.
using zero_chunks = tile<128, 2>;
template <class Word>
using zero_singly = tile<zero_chunks::threads, items_of<Word>(8)>;

/// A row of up to `items` << largest_team_bits entries is ranked by some lanes of a wave. A longer one is ranked by a
/// block, and the longest are cut into pieces for the whole GPU.
using select_by_team = tile<256, 16>;
constexpr int largest_team_bits = 5;
/// A team whose bisection has not ended by then probably has ties at its cut.
constexpr int turns_before_tightening = 12;
using select_by_block = tile<256, 8>;
constexpr int64_t longest_row_for_block = 32768;
constexpr int64_t select_piece = 8192;
/// For dense rows: the threads of a block of teams, and the most in a block that gets less shared memory.
constexpr int keep_largest_team_threads = 128;
constexpr int keep_largest_small_block = 256;
/// A dense row that no block holds is cut into pieces, for blocks of so many threads. More resident ones would spill.
constexpr int dense_piece_threads = 256;
constexpr int dense_piece_resident = 3;
constexpr int shortest_dense_piece = 16384;
/// N:M compares all pairs in a group up to this size. It ranks larger groups as rows, if they average so many entries.
constexpr int largest_compared_group = 6;
constexpr int fewest_entries_to_rank_groups = 4;
/// Its items are groups of four.
template <class Word>
using two_of_four = tile<256, items_of<Word>(4)>;
template <class Word>
constexpr int n_of_m_threads = sizeof(Word) <= 4 ? 128 : 64;
/// As many as the registers for a group of keys allow.
template <class Word, class Key>
constexpr int n_of_m_resident = sizeof(Word) <= 4  ? 0
                                : sizeof(Key) == 4 ? 10
                                                   : 8;
/// How many of the widest groups a wave takes, if each needs so much shared memory. An even number, so
/// that their elements fill whole waves of 64.
SPROCKET_HOST_DEVICE constexpr int n_of_m_groups(std::size_t group_bytes)
{
    const std::size_t fit = shared_bytes_budget / 4 / group_bytes;
    return fit >= 32 ? 32 : fit >= 16 ? 16 : 12;
}

template <class Entry>
using inspect = tile<512, items_of<Entry>(16), 2>;
/// The most blocks that an inspection uses. Each writes a tally, and the host or one more block adds those up.
constexpr int most_tallies = 400;

template <class Word>
using route_values = tile<256, sizeof(Word) <= 8 ? 8 : 4>;
using merge_values = tile<256, 1>;
using mark_changes = tile<256, 16>;
template <class Word>
using merge_marked = tile<256, sizeof(Word) <= 8 ? 8 : 4>;
/// A thread merges a run of up to so many duplicates on its own.
constexpr int longest_serial_run = 2048;
/// Among so few entries one block merges any run soon enough, which spares the three launches of a list.
constexpr int64_t most_entries_to_merge_unlisted = 200000;

/// A smaller source is never staged (see staging.hpp), as the cache serves it well enough.
constexpr int64_t fewest_bytes_to_stage = 96 << 20;
/// A value counts as cached if the gather read its sector within about the last 2^this reads.
constexpr int gather_window_bits = 19;
/// Staging pays if, of so many reads in the middle of a gather, this share misses the cache.
constexpr int64_t watched_reads = 1 << 23;
constexpr int missed_percent_to_stage = 60;
constexpr int staged_tile_bytes = 32 << 10;
constexpr int staging_blocks = 4;

template <class Index>
using entry_walk = tile<256, items_of<Index>(16)>;
/// Many items, since a tile writes little for each search. Small blocks too, if the chip has the shared memory for
/// many.
using write_rows = std::conditional_t<(shared_bytes_budget > 32 << 10), tile<128, 32, 10>, tile<256, 24>>;
/// A search for a tile's rows stops within this many rows: reading their offsets costs less than two more probes.
constexpr int row_search_slack = 200;
constexpr int most_rows_to_prefetch = 1 << 16;
template <class Index>
using find_offsets = tile<256, items_of<Index>(16), 8>;

template <class Word>
using gather = tile<256, sizeof(Word) <= 8 ? 8 : 4, 4>;

using block_merge = tile<256, 1, 4>;
/// Long block rows are cut into pieces that hold at least this many blocks, and at most this many cuts are made.
constexpr int blocks_in_piece = 64;
constexpr int most_cuts = 1 << 16;
/// Wider blocks count as this wide for the size of a piece, or a piece of nearly empty blocks would be very long.
constexpr int widest_block_in_piece = 8;
/// A row with at least this many blocks is worth testing for whether all of them are full.
constexpr int fewest_blocks_to_test = 6;
/// A tile of blocks has about this many cells, and the grid that loops over them at most this many blocks.
constexpr int cells_in_tile = 8192;
constexpr int most_cell_tiles = 8192;
template <class Index>
using block_corners = tile<256, items_of<Index>(4)>;
/// A fetch that `Checks` also reads each cell's column.
template <class Word, bool Checks>
using fetch_cells = std::conditional_t<Checks && sizeof(Word) <= 4, tile<256, 6, 6>, tile<256, items_of<Word>(8)>>;
constexpr int tallest_merged_block = 256;
/// Taller blocks are found with a bit for each possible block, if that takes at most so many bits, or so many an entry.
constexpr int64_t free_block_bits = 1 << 23;
constexpr int block_bits_per_entry = 32;

template <class Word>
using dense_tile = tile<256, items_of<Word>(32), 4>;
/// With fewer entries than one in this many elements, it is faster to clear the dense matrix and scatter them.
constexpr int elements_per_scattered_entry = 128;
/// The least height of a tile of a column-major target, so that each column of it is a long enough write.
constexpr int dense_tile_rows_across = 64;

/// About the most that 64 KiB of shared memory holds at 4 bytes an entry. It takes all of a multiprocessor's registers.
using bucket_tile = tile<512, 30, 1>;
/// A bucket gets as many columns as hold this many entries on average, which leaves room in the tile for uneven ones.
constexpr int bucket_entries = 14500;
constexpr int most_buckets = 8192;
/// With more entries than those buckets hold, each gets up to 1024 columns, as long as there are 256 buckets.
constexpr int fewest_cut_buckets = 256;
constexpr int widest_cut_bucket = 1024;
/// If values have over 4 bytes, or there would be more buckets than this, long columns get wider buckets.
constexpr int most_buckets_with_long_runs = 4096;
constexpr int shortest_column_to_cut = 2000; ///< the mean length from which columns are long
constexpr int long_columns_in_bucket = 64;   ///< the most in such a wider bucket
constexpr int most_counting_teams = 5;
/// Digits of so few bits are ranked by ballots.
constexpr int most_balloted_bits = 3;
constexpr int bands_in_flight = 5;
template <class Word>
constexpr int values_in_flight = sizeof(Word) == 8 ? 15 : 10;
using transpose_runs = tile<256, 16, 8>;
constexpr int count_columns_resident = 2;
using sum_pieces = tile<512, 16>;
/// A prime, so that crowded buckets at a regular distance fall to different blocks.
constexpr int sum_pieces_blocks = 1021;
/// With fewer entries, radix passes are faster than buckets.
constexpr int64_t fewest_entries_to_transpose_in_buckets = 300000;
constexpr int64_t fewest_entries_to_sort_in_buckets = 1000000;
/// Where rows are longer on average, a second bucket sort is faster than sorting each row.
constexpr int64_t longest_mean_row_to_sort = 4096;
/// For fewer entries, the launches that save scratch would weigh too much.
constexpr int64_t most_entries_with_ample_scratch = 1 << 24;
/// Of 16 tiles, so many may then wait in the target's indices. They should cover clearly under half of those.
constexpr int overflowing_sixteenths = 3;

constexpr int patch_side = 256;
template <class Word>
using patch = tile<patch_side, fitting(16, sizeof(Word) + 2, 2304), 3>;
/// Evenly spread entries fill this share of the tile.
constexpr int patch_percent = 93;
using count_patches = tile<2 * patch_side, 8, 4>;
constexpr int bands_moved_together = 64;
/// Buckets are as fast with fewer entries, with shorter rows, or if a band has fewer entries in each column.
constexpr int64_t fewest_entries_for_patches = 6000000;
constexpr int shortest_mean_row_for_patches = 128;
constexpr int shortest_run_in_patches = 12;

constexpr int radix_threads = 256;
/// Blocks take tiles in groups of neighbours, from several regions of the source in turn, to use all memory channels.
constexpr int radix_neighbours = 8;
constexpr int radix_regions = 5;
template <class Index, class Word>
using radix_pass = tile<radix_threads, items_of<Index, Word>(28), 2>;
constexpr int radix_bits = 8;

/// Few entries are sorted in tiles, which are then merged by searches.
using small_sort = tile<512, 8, 1>;
/// Its items are the tiles that a thread searches at once.
using small_merge = tile<256, 8, 3>;
/// The most entries and offsets, together, that this sort takes.
constexpr int64_t largest_small_sort = 200000;

/// Short rows are sorted by counting, medium ones by a wave each, and longer ones in chunks of a tile.
constexpr int longest_short_row = 40;
constexpr int short_row_bits = bits_for(longest_short_row);
constexpr int medium_row_bits = 10;
using list_rows = tile<256, 4>;
using medium_rows = tile<128, 1>;
constexpr int medium_row_blocks = 24;
/// Each of the two types that has 64 bits costs one resident block.
template <class Index, class Unique>
using short_rows = tile<256, 8, 6 - (sizeof(Index) == 8) - (sizeof(Unique) == 8)>;
/// Keys and a word for each share memory with the counts of digits.
template <class Index>
using row_chunk = tile<256, (fitting(items_of<Index>(16) + 1, sizeof(Index) + 4, 8448) - 1) | 1, 3>;
/// Blocks for each multiprocessor: several times what it holds at once, since chunks differ in length.
constexpr int chunk_blocks = 12;
/// The same tile. Its odd number of items keeps threads that merge side by side on different banks.
template <class Index>
using merge_chunks = tile<256, row_chunk<Index>::items, 4>;
/// A row that would take more merges of its chunks is radix-sorted.
constexpr int most_merge_passes = 3;
using sum_tiles = tile<256, 8>;
using merge_cut_row = tile<256, 8>;

template <class Number>
using multiply_rows = std::conditional_t<sizeof(Number) == 16, tile<256, fitting(10, sizeof(Number)), 2>,
                                         tile<256, items_of<Number>(8), 5>>;
/// A generation is the blocks that a GPU runs at once. SpMV sizes its blocks so that the work fills this many of them.
constexpr int multiply_rows_generation = 660;
constexpr int multiply_rows_generations = 2;
constexpr int multiply_rows_most_steps = 1 << 20;
constexpr int multiply_rows_most_halvings = 3;
/// The share of the on-chip memory that is shared memory. The rest is first-level cache, for x.
constexpr int multiply_rows_shared_percent = 25;
constexpr int multiply_hot_rows_threads = 1024;
/// For power-law graphs, the most used (*hot*) entries of x are cached in a table in shared memory, of this size.
constexpr int hot_table_bytes = 160 << 10;
constexpr int columns_per_slot = 12;
constexpr int entries_per_slot = 512;
/// With fewer entries a table does not repay its filling, and with fewer columns the cache holds much of x.
constexpr int64_t fewest_entries_for_table = 12 << 20;
constexpr int64_t fewest_columns_for_table = 1 << 18;
constexpr int64_t hot_column_samples = 1 << 21;
/// This many columns compete for each slot of the table.
constexpr int hot_column_rivals = 32;
/// A table must save this share of all reads of x, not counting columns so common that the cache keeps them anyway.
constexpr int least_spared_percent = 15;
constexpr int cached_lines = 1024;
constexpr int columns_in_line = 32;
using multiply_entries = tile<256, 4>;
/// If a wave has more than this many terms of one row, it sums them before its atomic add to y.
constexpr int frequent_row_terms = 5;
/// The slots of an ELL row that one thread multiplies.
constexpr int ell_piece = 32;

// The rest fix the order of floating-point sums, so they can change a result's rounding.

template <class Number>
using reduce = tile<256, items_of<Number>(16)>;
constexpr int reduce_blocks = 4096;

using masked_dots = tile<256, 1>;
constexpr int strided_dots_resident = 6;
/// Two sparse vectors with at most this many entries between them are merged by one thread.
constexpr int longest_serial_merge = 24;
/// Beyond that, each entry of the shorter is searched for in the longer, if it is this short or so many times shorter.
constexpr int longest_always_searched = 48;
constexpr int search_ratio = 6;
/// A dot product gets the next larger team of lanes when each lane would have more terms than this.
constexpr int terms_per_lane = 8;

} // namespace sprocket::detail::tuning
