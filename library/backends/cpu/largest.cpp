// The largest magnitudes of a matrix, of each row or of each group, with ties going to the earlier entry.
//
// Histograms narrow a window of keys, a digit at a time, until the keys in it fit on the stack. Bisection finishes.
#include "backends/cpu/elements.hpp"
#include "backends/cpu/mask.hpp"
#include "model/dispatch.hpp"
#include "model/numbers.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace sprocket::detail::cpu {

namespace {

constexpr int most_held = 4096;
constexpr int digit_bits = 12;
/// Up to here, comparing every pair is faster than selecting.
constexpr int most_compared = 16;

/// The least key that is kept.
template <class Key>
struct cut {
    Key key;
    int64_t kept_ties;
    int64_t ties;
};

/// Halves the range of keys until it holds the cut. Each try only counts, which a vector does for several keys at once.
template <class Key>
cut<Key> bisect(const Key* keys, int size, int64_t count)
{
    const auto count_from = [=](Key least) {
        Key found = 0;
#pragma GCC unroll 4
        for (int i = 0; i < size; ++i) {
            found += keys[i] >= least ? 1 : 0;
        }
        return static_cast<int64_t>(found);
    };
    const auto least_from = [=](Key least) {
        Key distance = std::numeric_limits<Key>::max();
        for (int i = 0; i < size; ++i) {
            distance = lesser<Key>(distance, keys[i] - least); // a smaller key wraps around
        }
        return static_cast<Key>(least + distance);
    };
    Key low = least_from(0);
    Key high = std::accumulate(keys, keys + size, low, greater<Key>);
    int64_t from_low = size;
    int64_t above_high = 0;
    while (low < high && from_low != count) {
        const Key middle = high - (high - low) / 2;
        const int64_t found = count_from(middle);
        const bool is_enough = found >= count;
        low = is_enough ? middle : low;
        high = is_enough ? high : middle - 1;
        from_low = is_enough ? found : from_low;
        above_high = is_enough ? above_high : found;
    }
    const Key key = least_from(low);
    const int64_t above = key == high ? above_high : count_from(key + 1);
    return {key, count - above, from_low - above};
}

/// Only the making of keys knows the size of a value, so the rest is built twice and not five times.
template <class Key>
class selector {
public:
    template <class Word>
    selector(const matrix_view& a, Word /*word*/, score_scales scales = {})
        : values_(a), keys_(a.type), bits_(key_bits(a.type)), scales_(scales), columns_(a.columns), read_(read_as<Word>)
    {
        if constexpr (sizeof(Word) == 2 || sizeof(Word) == 4) {
            if (scales.rows != nullptr || scales.columns != nullptr) {
                keys_ = rank_keys(SPROCKET_FLOAT32);
                bits_ = key_bits(SPROCKET_FLOAT32);
                read_ = read_scaled<Word>;
            }
        }
    }

    /// `count` is from 1 to the size of the range.
    cut<Key> find_cut(team crew, range among, int64_t count) const
    {
        Key held[most_held];
        if (among.size() <= most_held) {
            const int size = static_cast<int>(among.size());
            for (int k = 0; k < size; k += elements::block) {
                read_(*this, among.first + k, lesser(size - k, elements::block), held + k);
            }
            return bisect(held, size, count);
        }
        window found{0, bits_, among.size(), count};
        while (found.size > most_held && found.bits > 0) {
            found = narrowed(crew, among, found);
        }
        if (found.bits == 0) {
            return {found.least, found.count, found.size};
        }
        std::atomic<int> size = 0;
        crew.split(among, [=, &held, &size](range share) {
            for_each_block_in(share, found, [&](const Key* keys, int inside) {
                std::copy_n(keys, inside, held + size.fetch_add(inside, std::memory_order_relaxed));
            });
        });
        return bisect(held, size.load(), found.count);
    }

    __attribute__((noinline)) void mark(team crew, range among, int64_t count, bit_mask mask) const
    {
        if (count == 0) {
            return;
        }
        if (among.size() <= count) {
            return crew.split(among, [=](range share) { mask.mark(share, [](int64_t /*i*/) { return true; }); });
        }
        if (among.size() <= most_compared) {
            return mark_by_comparing(among, count, mask);
        }
        const cut<Key> least = find_cut(crew, among, count);
        const int64_t ties_end = least.kept_ties == least.ties ? among.last : end_of_kept_ties(crew, among, least);
        crew.split(among, [=](range share) {
            for_each_block(share, [&](int64_t first, int size, const Key* keys) {
                const int64_t middle = first + count_before(ties_end, first, size);
                mask.mark({first, middle}, [=](int64_t i) { return keys[i - first] >= least.key; });
                mask.mark({middle, first + size}, [=](int64_t i) { return keys[i - first] > least.key; });
            });
        });
    }

    /// For whole groups of up to `most_compared`. The keys at each place of a group are laid side by side, so that a
    /// vector compares two places in several groups at once.
    __attribute__((noinline)) void mark_short_groups(range among, int group, int64_t count, bit_mask mask) const
    {
        const int most_groups = elements::block / group;
        for (int64_t first = among.first; first < among.last; first += int64_t{most_groups} * group) {
            const int groups = count_before(among.last, first, most_groups * group) / group;
            Key keys[elements::block];
            Key by_place[elements::block];
            Key ahead[elements::block];
            read_(*this, first, groups * group, keys);
            for (int place = 0; place < group; ++place) {
                for (int g = 0; g < groups; ++g) {
                    by_place[place * groups + g] = keys[g * group + place];
                }
                std::fill_n(ahead + place * groups, groups, place);
                for (int earlier = 0; earlier < place; ++earlier) {
                    for (int g = 0; g < groups; ++g) {
                        const Key overtakes = by_place[place * groups + g] > by_place[earlier * groups + g] ? 1 : 0;
                        ahead[earlier * groups + g] += overtakes;
                        ahead[place * groups + g] -= overtakes;
                    }
                }
            }
            bool is_kept[elements::block];
            for (int place = 0; place < group; ++place) {
                for (int g = 0; g < groups; ++g) {
                    is_kept[g * group + place] = static_cast<int64_t>(ahead[place * groups + g]) < count;
                }
            }
            mask.mark({first, first + int64_t{groups} * group}, [&](int64_t i) { return is_kept[i - first]; });
        }
    }

private:
    /// The 2^bits keys from `least`. So many elements have one, and the largest `count` of those are kept.
    struct window {
        Key least;
        int bits;
        int64_t size;
        int64_t count;
    };

    template <class Word>
    static void read_as(const selector& self, int64_t first, int size, Key* keys)
    {
        Word gathered[elements::block];
        const Word* const values = self.values_.read(first, size, gathered);
        std::transform(values, values + size, keys, self.keys_);
    }

    /// Within one row of a dense matrix.
    template <class Word>
    static void read_scaled(const selector& self, int64_t first, int size, Key* keys)
    {
        Word gathered[elements::block];
        const Word* const values = self.values_.read(first, size, gathered);
        const int64_t row = first / self.columns_;
        const int64_t column = first % self.columns_;
        const selector own = self; // which the keys cannot alias
        for (int k = 0; k < size; ++k) {
            const float score = own.scales_.apply(real_value(values[k], own.values_.type()), row, column + k);
            keys[k] = own.keys_(bit_cast<uint32_t>(score));
        }
    }

    template <class Visit>
    void for_each_block(range among, Visit visit) const
    {
        Key keys[elements::block];
        for (int64_t first = among.first; first < among.last;) {
            const int size = count_before(among.last, first, elements::block - static_cast<int>(first % 64));
            read_(*this, first, size, keys);
            visit(first, size, keys);
            first += size;
        }
    }

    /// visit(keys, size), with only those that lie in a window.
    template <class Visit>
    void for_each_block_in(range among, window wanted, Visit visit) const
    {
        const auto span = static_cast<Key>(low_bits(wanted.bits));
        for_each_block(among, [&](int64_t /*first*/, int size, Key* keys) {
            int inside = wanted.bits == bits_ ? size : 0;
            for (int k = inside; k < size; ++k) {
                const Key key = keys[inside] = keys[k];
                inside += static_cast<Key>(key - wanted.least) <= span ? 1 : 0;
            }
            visit(keys, inside);
        });
    }

    window narrowed(team crew, range among, window wide) const
    {
        constexpr int digits = 1 << digit_bits;
        const int shift = greater(wide.bits - digit_bits, 0);
        int64_t totals[digits] = {};
        crew.split(among, [=, &totals](range share) {
            int64_t counts[digits] = {};
            for_each_block_in(share, wide, [&](const Key* keys, int size) {
                for (int k = 0; k < size; ++k) {
                    ++counts[(keys[k] - wide.least) >> shift];
                }
            });
            for (int digit = 0; digit < digits; ++digit) {
                if (counts[digit] != 0) {
                    __atomic_fetch_add(&totals[digit], counts[digit], __ATOMIC_RELAXED);
                }
            }
        });
        int digit = digits - 1;
        for (; wide.count > totals[digit]; --digit) {
            wide.count -= totals[digit];
        }
        return {wide.least + (static_cast<Key>(digit) << shift), shift, totals[digit], wide.count};
    }

    int64_t end_of_kept_ties(team crew, range among, cut<Key> least) const
    {
        const int parts = crew.parts_for(among.size());
        int part = 0;
        if (parts > 1) {
            team::for_each_part<int64_t> ties{};
            crew.run(parts, [=, &ties](int own) {
                for_each_block(among.share(own, parts), [&](int64_t /*first*/, int size, const Key* keys) {
                    ties[own] += std::count(keys, keys + size, least.key);
                });
            });
            for (; least.kept_ties > ties[part]; ++part) {
                least.kept_ties -= ties[part];
            }
        }
        int64_t end = 0;
        for_each_block(among.share(part, parts), [&](int64_t first, int size, const Key* keys) {
            if (const int64_t ties = std::count(keys, keys + size, least.key); ties < least.kept_ties) {
                least.kept_ties -= ties;
                return;
            }
            for (int k = 0; least.kept_ties > 0; ++k) {
                least.kept_ties -= keys[k] == least.key ? 1 : 0;
                end = first + k + 1;
            }
        });
        return end;
    }

    void mark_by_comparing(range among, int64_t count, bit_mask mask) const
    {
        Key keys[most_compared] = {};
        int ahead[most_compared] = {};
        const int size = static_cast<int>(among.size());
        read_(*this, among.first, size, keys);
        for (int other = 0; other < size; ++other) {
            const Key rival = keys[other];
#pragma GCC unroll 1
            for (int k = 0; k < most_compared; ++k) {
                ahead[k] += int{rival > keys[k]} | (int{rival == keys[k]} & int{other < k});
            }
        }
        mask.mark(among, [&](int64_t i) { return ahead[i - among.first] < count; });
    }

    elements values_;
    rank_keys keys_;
    int bits_;
    score_scales scales_;
    int64_t columns_;
    void (*read_)(const selector&, int64_t first, int size, Key* keys);
};

/// Columns ascend. A thread takes the groups that start in its share.
template <class Key>
void mark_groups(team crew, const selector<Key>& select, const matrix_view& a, const selection& keep, bit_mask mask)
{
    if (a.is_dense() && keep.group <= most_compared && a.columns % keep.group == 0) {
        const auto mark = [&, group = static_cast<int>(keep.group)](range share) {
            select.mark_short_groups({share.first * group, share.last * group}, group, keep.count, mask);
        };
        return crew.split({0, count_of(a) / keep.group}, mark, keep.group);
    }
    const row_starts rows = row_starts::of(a);
    for_each_piece(crew, rows, [&, columns = a.column_indices, group = keep.group](int64_t row, range piece) {
        const range whole = rows.entries_of(row);
        const auto end_of_group = [&](int64_t i) {
            const int64_t column = columns ? columns.get(i) : i - whole.first;
            const range reach{i + 1, i + lesser(group - column % group, whole.last - i)};
            return !columns ? reach.last
                            : first_where(reach, [&](int64_t j) { return columns.get(j) / group != column / group; });
        };
        for (int64_t first = piece.first == whole.first ? piece.first : end_of_group(piece.first - 1);
             first < piece.last;) {
            const int64_t last = end_of_group(first);
            select.mark(team(), {first, last}, keep.count, mask);
            first = last;
        }
    });
}

template <class Key>
void mark_with(team crew, const selector<Key>& select, const matrix_view& a, const selection& keep, bit_mask mask)
{
    switch (keep.within) {
    case scope::entry:
    case scope::column: return; // which get no such step
    case scope::group: return mark_groups(crew, select, a, keep, mask);
    case scope::matrix: return select.mark(crew, {0, count_of(a)}, keep.kept().of(count_of(a)), mask);
    case scope::row:
        return for_each_row(crew, row_starts::of(a), [&](team own, int64_t /*row*/, range entries) {
            select.mark(own, entries, keep.kept().of(entries.size()), mask);
        });
    }
}

} // namespace

void mark_largest(team crew, const matrix_view& a, const selection& keep, score_scales scales, bit_mask mask)
{
    with_word(a.type,
              [&](auto word) { mark_with(crew, selector<key_of<decltype(word)>>(a, word, scales), a, keep, mask); });
}

uint64_t key_of_rank(team crew, const matrix_view& a, int64_t rank)
{
    const int64_t entries = count_of(a);
    uint64_t key = 0;
    if (rank < entries) {
        with_word(a.type, [&](auto word) {
            key = selector<key_of<decltype(word)>>(a, word).find_cut(crew, {0, entries}, entries - rank).key;
        });
    }
    return key;
}

} // namespace sprocket::detail::cpu
