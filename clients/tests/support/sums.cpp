#include "tests/support/sums.hpp"

#include <cmath>
#include <cstring>

namespace clients::tests {
namespace {

template <class Part>
number_list decode(const image& array)
{
    const number_format format = format_of(array.type);
    number_list numbers(array.bytes.size() / format.bytes());
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        Part parts[2] = {};
        std::memcpy(parts, &array.bytes[i * format.bytes()], format.bytes());
        numbers[i] = {static_cast<double>(parts[0]), static_cast<double>(parts[1])};
    }
    return numbers;
}

} // namespace

number_list numbers_in(const image& array)
{
    switch (array.type) {
    case SPROCKET_INT32: return decode<std::int32_t>(array);
    case SPROCKET_INT64: return decode<std::int64_t>(array);
    case SPROCKET_FLOAT32:
    case SPROCKET_COMPLEX64: return decode<float>(array);
    default: return decode<double>(array);
    }
}

testing::AssertionResult within_rounding(const image& actual, const std::vector<reference::sum>& expected, bool exact)
{
    const number_format format = format_of(actual.type);
    const double epsilon = exact || format.exponent_bits == 0 ? 0 : std::ldexp(1.0, 1 - format.digits);
    const number_list found = numbers_in(actual);
    if (found.size() != expected.size()) {
        return testing::AssertionFailure() << "there are " << found.size() << " values, not " << expected.size();
    }
    for (std::size_t i = 0; i < found.size(); ++i) {
        const reference::sum& sum = expected[i];
        const double bound = static_cast<double>(sum.terms + 4) * epsilon * sum.magnitudes;
        if (found[i] != sum.value && !(std::abs(found[i] - sum.value) <= bound)) {
            return testing::AssertionFailure() << "[" << i << "] is " << found[i] << ", not within " << bound << " of "
                                               << sum.value << ", the sum of " << sum.terms << " terms";
        }
    }
    return testing::AssertionSuccess();
}

} // namespace clients::tests
