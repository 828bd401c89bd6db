// Matrices, forms and rules that a seed decides, the same on every machine.
#pragma once

#include "tests/support/conversions.hpp"

#include <random>

namespace clients::tests {

class dice {
public:
    explicit dice(std::uint64_t seed) : bits_(seed) {}

    std::int64_t below(std::int64_t limit)
    {
        return static_cast<std::int64_t>(bits_() % static_cast<std::uint64_t>(limit));
    }
    bool one_in(int n) { return below(n) == 0; }
    /// From 1 to `most`, with each power of two about as likely.
    std::int64_t size_up_to(std::int64_t most);

    template <class T>
    T pick(std::initializer_list<T> options)
    {
        return options.begin()[below(static_cast<std::int64_t>(options.size()))];
    }

private:
    std::mt19937_64 bits_;
};

/// Any 56 seeds in a row have every kind of shape once with 35,000 entries or more, and six times with fewer.
struct random_case {
    /// With `typed`, the value type is S, D, C or Z.
    explicit random_case(std::uint64_t seed, generate::content kind = generate::content::uniform, bool typed = false);

    /// Any but a mask, with parameters that split the entries.
    sprocket::rule any_keep_rule();
    form any_form(sprocket_format format);

    dice roll;
    sprocket_value_type type;
    /// Canonical, and with rows and columns.
    csr_matrix a;
};

/// The value of an environment variable.
std::int64_t setting(const char* name, std::int64_t otherwise);

/// Whether a seed gets all the work that it would on a GPU: there, and wherever it is replayed.
bool is_thorough();

/// Runs `test` so that each failure tells how to replay it.
void with_seed(std::uint64_t seed, const std::function<void()>& test);

/// For SPROCKET_TEST_SEED, or else for SPROCKET_TEST_SEEDS of them: by default 56 on a GPU and 14 without. Each `batch`
/// has other seeds, so that a few tests share the kinds of shape between them.
void for_each_seed(int batch, const std::function<void(std::uint64_t)>& test);

} // namespace clients::tests
