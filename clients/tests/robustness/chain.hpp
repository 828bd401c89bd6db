// A matrix that goes through many conversions on the device, and must come back as it left.
#pragma once

#include "tests/robustness/trial.hpp"
#include "tests/support/random_case.hpp"

namespace clients::tests {

class chain {
public:
    /// Takes all its memory here, so that a step costs little more than its conversion.
    explicit chain(const session& with) : with_(with) {}

    /// Perhaps a prune, then `steps` conversions of either API that lose nothing, and the way back to CSR. Returns how
    /// many conversions those were.
    int run(std::uint64_t seed, int steps);

private:
    static constexpr std::int64_t capacity = 1 << 19;

    /// Room for any matrix of the chain.
    struct slab {
        device_array<std::int64_t> offsets{capacity + 1};
        device_array<std::int64_t> row_indices{capacity};
        device_array<std::int64_t> column_indices{capacity};
        device_array<number> values{capacity};

        void lend_to(sprocket_matrix& view) const;
    };

    void start(const csr_matrix& a, const form& how);
    /// False if the result would be out of proportion.
    bool convert(const sprocket::rule& how, const form& to, bool without_wait);
    void take_native_step(random_case& given);
    bool take_typed_step(dice& roll);
    void expect_now(const csr_matrix& expected) const;

    const session& with_;
    const std::array<owned, 2> descriptors_{matrix_descriptor(0), matrix_descriptor(1)};
    slab current_;
    slab spare_;
    sprocket_matrix view_{};
    std::int64_t entries_ = 0;
    bool transposed_ = false;
    bool conjugated_ = false;
    std::string history_;
};

} // namespace clients::tests
