// A table is a function `traits_of` that switches over an enum of the public API, with no default: an enumerator
// without a row does not compile, and any other number gets a row with no name.
#pragma once

namespace sprocket::detail {

/// The last enumerator of a table whose rows start at `first`.
template <class Enum>
constexpr Enum last_row(Enum first, const char* (*name_of)(Enum))
{
    int last = first;
    while (name_of(static_cast<Enum>(last + 1)) != nullptr) {
        ++last;
    }
    return static_cast<Enum>(last);
}

} // namespace sprocket::detail
