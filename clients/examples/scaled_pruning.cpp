// Drops half of each row of a layer, judging each weight by its magnitude times the norm of the input that it meets.
#include "common/device.hpp"

#include <sprocket/sprocket.hpp>

#include <iostream>

using clients::device_array;

int main()
try {
    constexpr int outputs = 2;
    constexpr int inputs = 4;
    const device_array<float> weights({4, -1, 2, 3, //
                                       1, 2, -3, 4});
    const device_array<float> input_norms({1, 10, 2, 0.5});

    // The layer is its own target, so it is pruned in place.
    const auto layer = sprocket::dense(outputs, inputs, weights.data());
    const auto rule = sprocket::rule().drop_share_per_row(0.5).scale_by<float>(nullptr, input_norms.data());
    sprocket::plan(sprocket::context(), layer, rule, layer).convert(layer);

    const std::vector<float> pruned = weights.download();
    for (int i = 0; i < outputs * inputs; ++i) {
        std::cout << pruned[i] << (i % inputs == inputs - 1 ? '\n' : ' ');
    }
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
