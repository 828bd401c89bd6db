// How a table varies what it does not span, so that a new format adds cases and changes none.
#pragma once

#include "tests/support/conversions.hpp"

#include <iterator>

namespace clients::tests {

inline int identity_of(int number)
{
    return number;
}

/// The format, but for the second dense order and plain ELL, which take numbers that no format has.
inline int identity_of(const form& how)
{
    if (how.format == SPROCKET_DENSE && how.order == SPROCKET_COLUMN_MAJOR) {
        return 0;
    }
    return how.slice_height == 0 ? 23 : how.format;
}

inline int identity_of(const sprocket_rule& how)
{
    return how.keep + how.assembly + static_cast<int>(how.count % 16) + (how.threshold > 0 ? 16 : 0);
}

/// The number from which a case takes its variation, given its types, forms and rules. Unlike a hash, it steps through
/// every remainder of a small divisor as any one part counts up.
template <class... Parts>
int turn_of(const Parts&... parts)
{
    constexpr int radix = 29;
    int turn = 0;
    for (const int identity : {identity_of(parts)...}) {
        turn = turn * radix + identity;
    }
    return turn;
}

/// One in every `period` of `options`. The period stays when the list grows, so that an option added at the end joins
/// the others on its turns and replaces none.
template <class List>
auto picks_of(int turn, const List& options, int period)
{
    std::vector<std::decay_t<decltype(options[0])>> chosen;
    for (std::size_t i = turn % period; i < std::size(options); i += period) {
        chosen.push_back(options[i]);
    }
    return chosen;
}

} // namespace clients::tests
