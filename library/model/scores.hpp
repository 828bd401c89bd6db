// The selections know only the largest magnitudes. Any other order of scores becomes that, as unsigned integer keys.
#pragma once

#include "model/conversion.hpp"
#include "model/numbers.hpp"

namespace sprocket::detail {

SPROCKET_HOST_DEVICE constexpr bool is_by_value(sprocket_score by)
{
    return by == SPROCKET_LARGEST_VALUE || by == SPROCKET_SMALLEST_VALUE;
}

SPROCKET_HOST_DEVICE constexpr bool favours_smallest(sprocket_score by)
{
    return by == SPROCKET_SMALLEST_MAGNITUDE || by == SPROCKET_SMALLEST_VALUE;
}

/// Keys of the size of the scores, which are real. The more a score is favoured, the greater its key.
class score_order {
public:
    score_order(value_type type, sprocket_score by) : magnitudes_(type), type_(type), by_(by) {}

    template <class Word>
    SPROCKET_DEVICE Word operator()(Word score) const
    {
        constexpr auto middle = static_cast<Word>(Word{1} << (8 * sizeof(Word) - 1));
        auto key = static_cast<Word>(magnitudes_(score));
        if (is_by_value(by_) && !is_unsigned(type_)) {
            const bool is_negative = score >= middle && !magnitudes_.is_nan(key);
            key = static_cast<Word>(is_negative ? middle - key : middle + key);
        }
        return favours_smallest(by_) ? static_cast<Word>(~key) : key;
    }

private:
    rank_keys magnitudes_;
    value_type type_;
    sprocket_score by_;
};

/// The factors of scores, in float or double. Either array may be null.
struct score_scales {
    const void* rows;
    const void* columns;

    template <class Real>
    SPROCKET_DEVICE Real apply(Real score, int64_t row, int64_t column) const
    {
        score = columns != nullptr ? score * static_cast<const Real*>(columns)[column] : score;
        return rows != nullptr ? score * static_cast<const Real*>(rows)[row] : score;
    }
};

/// The type in which a conversion's scores are scaled. PATTERN if they are ranked as they are.
value_type scaled_score_type(const conversion& job);
/// The type that they have in the end, before they become keys.
value_type final_score_type(const conversion& job);

/// The type of the keys that a selection ranks. For the largest magnitudes, the scores serve.
value_type key_type(value_type type, sprocket_score by);
/// The score that has a key, exactly.
long double score_of_key(uint64_t key, value_type type, sprocket_score by);
/// The keys of the scores that are favoured over `threshold`. NaN is not.
key_range keys_beyond(value_type type, sprocket_score by, double threshold);

} // namespace sprocket::detail
