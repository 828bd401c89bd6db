#include "backends/cpu/radix_sort.hpp"

#include "backends/cpu/locality.hpp"
#include "backends/cpu/steps.hpp"
#include "model/dispatch.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

namespace sprocket::detail::cpu {

namespace {

constexpr int most_on_stack = 2048;
constexpr int most_digit_bits = 11;
constexpr int most_digits = 1 << most_digit_bits;
/// Up to here, comparing every pair in vectors is the fastest sort.
constexpr int most_compared = 48;
constexpr int position_bits = bits_for(most_compared);
/// From here on the buckets lie so far beyond the caches that records are dealt a line at a time.
constexpr int64_t fewest_by_lines = 1 << 24;
constexpr int line_size = 16;
/// The fewest records that a part then has. Each such stretch of the array has a line for each digit.
constexpr int64_t stretch_size = 1 << 19;

/// A key's place is the number of smaller ones. Positions in the low bits make them all differ.
template <class Index>
void place_by_comparing(const Index* keys, int size, Index least, int32_t* places)
{
    using four = int32_t __attribute__((vector_size(16)));
    constexpr int at_once = 12;
    int32_t packed[most_compared + at_once];
    for (int i = 0; i < size; ++i) {
        packed[i] = static_cast<int32_t>(keys[i] - least) << position_bits | i;
    }
    std::fill_n(packed + size, at_once, 0);
    for (int first = 0; first < size; first += at_once) {
        four own[3];
        four smaller[3] = {};
        std::memcpy(own, packed + first, sizeof own);
        for (int other = 0; other < size; ++other) {
            // A comparison that holds gives -1.
            smaller[0] -= own[0] > packed[other];
            smaller[1] -= own[1] > packed[other];
            smaller[2] -= own[2] > packed[other];
        }
        std::memcpy(places + first, smaller, sizeof smaller);
    }
}

constexpr int most_in_bucket = 24;

/// Sorts the places within each bucket that is too full for its keys to be compared with all their neighbours.
template <class Index>
void sort_full_buckets(const Index* keys, int size, const uint16_t* starts, int buckets, int32_t* places)
{
    int32_t order[most_on_stack];
    for (int i = 0; i < size; ++i) {
        order[places[i]] = i;
    }
    for (int d = 0; d < buckets; ++d) {
        if (starts[d + 1] - starts[d] > most_in_bucket) {
            std::sort(order + starts[d], order + starts[d + 1],
                      [=](int a, int b) { return keys[a] != keys[b] ? keys[a] < keys[b] : a < b; });
        }
    }
    for (int place = 0; place < size; ++place) {
        places[order[place]] = place;
    }
}

/// Replaces counts by the sum of those before them. One multiplication adds up the four that share a word.
void to_starts_by_fours(uint16_t* counts, int size)
{
    constexpr uint64_t in_each = 0x0001'0001'0001'0001;
    uint64_t before = 0;
    for (int first = 0; first < size; first += 4) {
        uint64_t own = 0;
        std::memcpy(&own, counts + first, sizeof own);
        const uint64_t through = own * in_each;
        const uint64_t starts = before * in_each + through - own;
        std::memcpy(counts + first, &starts, sizeof starts);
        before += through >> 48;
    }
}

/// Deals the keys into about as many buckets, so that each has only a few neighbours to be compared with.
template <class Index>
void place_by_dealing(const Index* keys, int size, Index least, int bits, int32_t* places)
{
    const int digit_bits = lesser(bits, bits_for(size));
    const int buckets = 1 << digit_bits;
    int32_t digits[most_on_stack];
    for (int i = 0; i < size; ++i) {
        const auto above_least = static_cast<std::make_unsigned_t<Index>>(keys[i] - least);
        digits[i] = static_cast<int32_t>(above_least >> (bits - digit_bits));
    }
    uint16_t starts[most_on_stack + 4];
    std::fill_n(starts, buckets + 4, 0);
    for (int i = 0; i < size; ++i) {
        places[i] = starts[digits[i]]++;
    }
    const int fullest = std::accumulate(starts, starts + buckets, uint16_t{0}, greater<uint16_t>);
    to_starts_by_fours(starts, buckets + 1);
    Index padded[most_on_stack + 2 * most_in_bucket];
    Index* const dealt = padded + most_in_bucket;
    for (int i = 0; i < size; ++i) {
        places[i] += starts[digits[i]];
        dealt[places[i]] = keys[i];
    }
    if (digit_bits == bits) {
        return;
    }
    if (fullest > most_in_bucket) {
        sort_full_buckets(keys, size, starts, buckets, places);
        for (int i = 0; i < size; ++i) {
            dealt[places[i]] = keys[i];
        }
    }
    // A key moves up past each smaller one behind it, and down past each greater one ahead. Those of other buckets are
    // in order already, and so is the padding.
    int32_t moved[most_on_stack];
    std::fill_n(padded, most_in_bucket, std::numeric_limits<Index>::min());
    std::fill_n(dealt + size, most_in_bucket, std::numeric_limits<Index>::max());
    std::iota(moved, moved + size, 0);
    constexpr int at_once = 3;
    static_assert(most_in_bucket % at_once == 0);
    for (int nearest = 1; nearest < lesser(fullest, most_in_bucket); nearest += at_once) {
        for (int i = 0; i < size; ++i) {
#pragma GCC unroll 3
            for (int k = 0; k < at_once; ++k) {
                moved[i] += int{dealt[i + nearest + k] < dealt[i]} - int{dealt[i - nearest - k] > dealt[i]};
            }
        }
    }
    for (int i = 0; i < size; ++i) {
        places[i] = moved[places[i]];
    }
}

/// All of the key if one pass can take it. Otherwise buckets should come out small enough for the stack, or for a
/// second pass to be the last.
int digit_bits_for(int64_t size, int bits)
{
    constexpr int least = 4;
    constexpr int cheap = 8; // so many buckets cost no more than fewer
    const int for_stack = bits_for(size) - bits_for(most_on_stack / 4);
    return bits <= most_digit_bits
               ? bits
               : std::clamp(lesser(for_stack, greater(bits - most_digit_bits, cheap)), least, most_digit_bits);
}

struct digit_field {
    int shift;
    int count;

    int64_t of(int64_t key) const { return key >> shift & (count - 1); }
};

/// Leaves in `counts` where each part's records of each digit go, and in `starts` where each bucket does.
template <class Index>
void plan_pass(team crew, int parts, index_array keys, range among, digit_field digit, int64_t* counts, int64_t* starts)
{
    crew.run(parts, [=](int part) {
        int64_t* const own = counts + int64_t{part} * digit.count;
        const range share = among.share(part, parts);
        std::fill_n(own, digit.count, 0);
        for (int64_t i = share.first; i < share.last; ++i) {
            ++own[digit.of(keys.get<Index>(i))];
        }
    });
    int64_t sum = 0;
    for (int d = 0; d < digit.count; ++d) {
        starts[d] = sum;
        for (int64_t part = 0; part < parts; ++part) {
            sum += std::exchange(counts[part * digit.count + d], among.first + sum);
        }
    }
    starts[digit.count] = sum;
}

void copy_records(team crew, const records& from, const records& to, range among)
{
    const auto copy = [&](index_array source, index_array target) {
        if (target && source.data != target.data) {
            copy_indices(crew, source.from(among.first), target.from(among.first), among.size());
        }
    };
    copy(from.keys, to.keys);
    copy(from.companions, to.companions);
    if (const int bytes = to.values.element_bytes(); bytes != 0 && from.values.data != to.values.data) {
        copy_bytes(crew, static_cast<const char*>(from.values.data) + among.first * bytes,
                   static_cast<char*>(to.values.data) + among.first * bytes, among.size() * bytes);
    }
}

/// Where each of up to `most_on_stack` keys goes in a stable sort.
template <class Index>
__attribute__((noinline)) void find_places(const Index* keys, int size, Index least, Index greatest, int32_t* places)
{
    const int bits = 64 - __builtin_clzll((static_cast<uint64_t>(greatest) - static_cast<uint64_t>(least)) | 1);
    if (size > most_compared || bits + position_bits > 31) {
        place_by_dealing(keys, size, least, bits, places);
    } else {
        place_by_comparing(keys, size, least, places);
    }
}

} // namespace

template <class Index, class Word>
class sorter {
public:
    /// The keys differ only in their low `bits`.
    __attribute__((noinline)) static void sort(const radix_sort& room, team crew, const records& from,
                                               const records& to, range among, int bits)
    {
        if (among.size() <= most_on_stack) {
            sort_on_stack(from, to, among.first, static_cast<int>(among.size()));
        } else if (bits == 0) {
            copy_records(crew, from, to, among);
        } else {
            sort_by_digits(room, crew, from, to, among, bits);
        }
    }

private:
    struct line {
        Index keys[line_size];
        Index companions[line_size];
        Word values[line_size];
    };

    __attribute__((noinline)) static void sort_on_stack(records from, records to, int64_t first, int size)
    {
        Index keys[most_on_stack];
        Index companions[most_on_stack];
        Word values[most_on_stack];
        int32_t places[most_on_stack];
        Index least = std::numeric_limits<Index>::max();
        Index greatest = std::numeric_limits<Index>::min();
        for (int i = 0; i < size; ++i) {
            keys[i] = from.keys.get<Index>(first + i);
            companions[i] = to.companions ? from.companions.get<Index>(first + i) : 0;
            values[i] = from.values.get<Word>(first + i);
            least = lesser(least, keys[i]);
            greatest = greater(greatest, keys[i]);
        }
        places[0] = 0;
        if (size > 1) {
            find_places(keys, size, least, greatest, places);
        }
        for (int i = 0; i < size; ++i) {
            store(to, first + places[i], keys[i], companions[i], values[i]);
        }
    }

    static void store(const records& to, int64_t place, Index key, Index companion, Word value)
    {
        to.keys.set<Index>(place, key);
        if (to.companions) {
            to.companions.set<Index>(place, companion);
        }
        to.values.set(place, value);
    }

    __attribute__((noinline)) static void sort_by_digits(const radix_sort& room, team crew, const records& from,
                                                         const records& to, range among, int bits)
    {
        const int digit_bits = digit_bits_for(among.size(), bits);
        const digit_field digit{bits - digit_bits, 1 << digit_bits};
        const bool fills_spare = from.keys.data != room.spare_.keys.data;
        const bool by_lines = fills_spare && among.size() >= fewest_by_lines;
        const auto parts = static_cast<int>(lesser<int64_t>(lesser(crew.parts_for(among.size()), room.most_parts_),
                                                            by_lines ? among.size() / stretch_size : INT32_MAX));
        int64_t own_counts[most_digits];
        int64_t starts[most_digits + 1];
        int64_t* const counts = parts == 1 ? own_counts : room.counts_;
        plan_pass<Index>(crew, parts, from.keys, among, digit, counts, starts);
        if (const int64_t d = digit.of(from.keys.get(among.first)); starts[d + 1] - starts[d] == among.size()) {
            return sort(room, crew, from, to, among, digit.shift);
        }

        records next = fills_spare ? room.spare_ : to;
        next.companions = to.companions ? next.companions : index_array();
        crew.run(parts, [=, lines = static_cast<line*>(room.lines_)](int part) {
            const range share = among.share(part, parts);
            int64_t* const places = counts + int64_t{part} * digit.count;
            by_lines ? deal_by_lines(from, next, share, digit, places, lines + share.first / stretch_size * most_digits)
                     : deal(from, next, share, digit, places);
        });
        if (digit.shift == 0) {
            return copy_records(crew, next, to, among);
        }
        for_each_row(crew, {index_array(starts), digit.count, among.size()}, [&](team own, int64_t, range bucket) {
            sort(room, own, next, to, {among.first + bucket.first, among.first + bucket.last}, digit.shift);
        });
    }

    static void deal(records from, records to, range among, digit_field digit, int64_t* places)
    {
        // The processor follows a few streams of writes by itself, but not hundreds.
        constexpr int ahead = 16;
        if constexpr (sizeof(Index) == 4) {
            to.keys.wide = to.companions.wide = false; // as they are already, but now the compiler knows
        }
        for (int64_t i = among.first; i < among.last; ++i) {
            const auto key = from.keys.get<Index>(i);
            const int64_t place = places[digit.of(key)]++;
            __builtin_prefetch(to.keys.from(place + ahead).data, 1);
            if (to.companions) {
                __builtin_prefetch(to.companions.from(place + ahead).data, 1);
            }
            if constexpr (has_values<Word>) {
                __builtin_prefetch(static_cast<Word*>(to.values.data) + place + ahead, 1);
            }
            store(to, place, key, to.companions ? from.companions.get<Index>(i) : 0, from.values.get<Word>(i));
        }
    }

    /// As `deal`, into the spare arrays. A record waits until its line of the target is complete.
    __attribute__((noinline)) static void deal_by_lines(records from, records to, range among, digit_field digit,
                                                        int64_t* places, line* lines)
    {
        int64_t starts[most_digits];
        std::copy_n(places, digit.count, starts);
        // A line that is shared with another bucket or part.
        const auto store_part = [&](const line& own, range held) {
            for (int64_t place = held.first; place < held.last; ++place) {
                const int64_t k = place % line_size;
                store(to, place, own.keys[k], own.companions[k], own.values[k]);
            }
        };
        for (int64_t i = among.first; i < among.last; ++i) {
            const auto key = from.keys.get<Index>(i);
            const int64_t d = digit.of(key);
            const int64_t k = places[d]++ & (line_size - 1);
            line& own = lines[d];
            own.keys[k] = key;
            own.companions[k] = to.companions ? from.companions.get<Index>(i) : 0;
            own.values[k] = from.values.get<Word>(i);
            if (k != line_size - 1) {
                continue;
            }
            const int64_t first = places[d] - line_size;
            if (first < starts[d]) {
                store_part(own, {starts[d], places[d]});
                continue;
            }
            stream<sizeof own.keys>(to.keys.from(first).data, own.keys);
            if (to.companions) {
                stream<sizeof own.companions>(to.companions.from(first).data, own.companions);
            }
            if constexpr (has_values<Word>) {
                stream<sizeof own.values>(static_cast<Word*>(to.values.data) + first, own.values);
            }
        }
        for (int d = 0; d < digit.count; ++d) {
            store_part(lines[d], {greater(starts[d], places[d] - places[d] % line_size), places[d]});
        }
        end_streaming();
    }
};

radix_sort::radix_sort(workspace& memory, int64_t count, bool wide, bool has_companions, value_type type)
    : spare_{memory.take_indices(count, wide), memory.take_indices(has_companions ? count : 0, wide),
             memory.take_values(count, type)},
      // The table of counts takes about a byte for each record.
      most_parts_(static_cast<int>(lesser<int64_t>(count / (8 * most_digits) + 2, team::most_parts))),
      counts_(memory.take<int64_t>(count > most_on_stack ? int64_t{most_parts_} * most_digits : 0)),
      lines_(memory.take_bytes(count >= fewest_by_lines ? count / stretch_size * most_digits * line_size : 0,
                               2 * spare_.keys.element_bytes() + greater(bytes_of(type), 1)))
{
    with_index(wide, [&](auto index) {
        with_word_or_none(type, [&](auto word) { sort_ = sorter<decltype(index), decltype(word)>::sort; });
    });
}

void radix_sort::operator()(team crew, const records& from, const records& to, range among, int64_t limit) const
{
    sort_(*this, crew, from, to, among, lesser(bits_for(limit), 8 * spare_.keys.element_bytes() - 1));
}

} // namespace sprocket::detail::cpu
