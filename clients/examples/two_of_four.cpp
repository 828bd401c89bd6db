// Prunes half-precision weights to the 2:4 pattern of sparse tensor cores, with no wait for the device.
#include "common/device.hpp"

#include <sprocket/sprocket.hpp>

#include <cmath>
#include <iostream>

using sprocket::float16;

namespace {

/// For finite halves.
double to_double(float16 half)
{
    const auto bits = static_cast<int>(half);
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

} // namespace

int main()
try {
    constexpr int rows = 2;
    constexpr int columns = 8;
    // 1  -2  0.5  4    3  1  2    -3
    // 1   1  1    1    0  0  0.5  -4
    std::vector<float16> host;
    for (const int bits : {0x3c00, 0xc000, 0x3800, 0x4400, 0x4200, 0x3c00, 0x4000, 0xc200, //
                           0x3c00, 0x3c00, 0x3c00, 0x3c00, 0x0000, 0x0000, 0x3800, 0xc400}) {
        host.push_back(static_cast<float16>(bits));
    }
    const clients::device_array<float16> weights(host);
    const clients::device_array<float16> pruned(host.size());

    const auto target = sprocket::dense(rows, columns, pruned.data());
    sprocket::plan plan(sprocket::context(), sprocket::dense(rows, columns, weights.data()),
                        sprocket::rule().keep_n_of_m(2, 4), target);
    plan.convert(target);

    host = pruned.download();
    for (int i = 0; i < rows * columns; ++i) {
        std::cout << to_double(host[i]) << (i % columns == columns - 1 ? '\n' : ' ');
    }
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
