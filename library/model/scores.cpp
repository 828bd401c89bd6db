#include "model/scores.hpp"

#include <cmath>

namespace sprocket::detail {

namespace {

bool needs_double(value_type type)
{
    return is_integer(type) ? bytes_of(type) > 2 : traits_of(type).exponent_bits > 8;
}

uint64_t all_bits(value_type type)
{
    return low_bits(8 * bytes_of(type));
}

/// Where zero lies among the keys, before the smallest are favoured.
uint64_t key_of_zero(value_type type, sprocket_score by)
{
    return is_by_value(by) && !is_unsigned(type) ? all_bits(type) / 2 + 1 : 0;
}

} // namespace

value_type scaled_score_type(const conversion& job)
{
    const scoring& scores = job.scores;
    const value_type type = job.score_type();
    const bool is_compared_otherwise = scores.by != SPROCKET_LARGEST_MAGNITUDE || scores.ranked_as != SPROCKET_PATTERN;
    const bool drops_a_sign = job.keep.keeps == criterion::share && is_by_value(scores.by);
    if (!scores.is_scaled() && !drops_a_sign && !(is_complex(type) && is_compared_otherwise)) {
        return SPROCKET_PATTERN;
    }
    const bool is_wide = needs_double(type) || needs_double(scores.row_scale) || needs_double(scores.column_scale);
    return is_wide ? SPROCKET_FLOAT64 : SPROCKET_FLOAT32;
}

value_type final_score_type(const conversion& job)
{
    const value_type scaled = scaled_score_type(job);
    return job.scores.ranked_as != SPROCKET_PATTERN ? job.scores.ranked_as
           : job.scores.has_blocks()                ? SPROCKET_FLOAT64
           : scaled != SPROCKET_PATTERN             ? scaled
                                                    : job.score_type();
}

value_type key_type(value_type type, sprocket_score by)
{
    return by == SPROCKET_LARGEST_MAGNITUDE ? type : unsigned_type(bytes_of(type));
}

long double score_of_key(uint64_t key, value_type type, sprocket_score by)
{
    const uint64_t rising = favours_smallest(by) ? all_bits(type) - key : key;
    const uint64_t zero = key_of_zero(type, by);
    const uint64_t distance = rising < zero ? zero - rising : rising - zero;
    const long double magnitude =
        is_integer(type) ? static_cast<long double>(distance) : static_cast<long double>(magnitude_of(distance, type));
    return rising < zero ? -magnitude : magnitude;
}

key_range keys_beyond(value_type type, sprocket_score by, double threshold)
{
    if (by == SPROCKET_LARGEST_MAGNITUDE) {
        return keys_above(type, threshold);
    }
    const uint64_t zero = key_of_zero(type, by);
    const uint64_t reach = greatest_number_key(type);
    key_range numbers{zero - lesser(reach, zero), zero + lesser(reach, all_bits(type) - zero)};
    if (favours_smallest(by)) {
        numbers = {all_bits(type) - numbers.greatest, all_bits(type) - numbers.least};
    }
    const auto is_beyond = [&](uint64_t key) {
        const long double score = score_of_key(key, type, by);
        return favours_smallest(by) ? score < threshold : score > threshold;
    };
    if (!is_beyond(numbers.greatest)) {
        return key_range::none();
    }
    for (uint64_t high = numbers.greatest; numbers.least < high;) {
        const uint64_t middle = numbers.least + (high - numbers.least) / 2;
        if (is_beyond(middle)) {
            high = middle;
        } else {
            numbers.least = middle + 1;
        }
    }
    return numbers;
}

} // namespace sprocket::detail
