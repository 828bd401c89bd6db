// Pruning a CSR or a dense matrix, by threshold and by percentage.
#include "benchmarks/checks.hpp"
#include "benchmarks/families.hpp"
#include "benchmarks/native_api.hpp"
#include "benchmarks/sparse_api.hpp"

#include <limits>

namespace bench {
namespace {

/// What a threshold makes of a matrix.
struct partition {
    fingerprint kept;
    double largest_dropped = 0;
    std::int64_t ties = 0; ///< How many have that magnitude.

    void drop(double magnitude, std::int64_t count)
    {
        if (magnitude >= largest_dropped) {
            ties = magnitude == largest_dropped ? ties + count : count;
            largest_dropped = magnitude;
        }
    }

    void merge(const partition& other)
    {
        kept.merge(other.kept);
        drop(other.largest_dropped, other.ties);
    }
};

template <class Matrix>
partition partition_at(const Matrix& source, double threshold)
{
    return summarise<partition>(source, [&](partition& part, std::int64_t index, int row, int column) {
        const double magnitude = source.values.magnitude(index);
        if (magnitude > threshold) {
            part.kept.add(source.values.hash(index, row, column));
        } else {
            part.drop(magnitude, 1);
        }
    });
}

struct minimum {
    double value = std::numeric_limits<double>::infinity();

    void merge(const minimum& other) { value = std::min(value, other.value); }
};

/// The input's threshold in host memory, in the precision of its values.
class host_threshold {
public:
    explicit host_threshold(const input& input)
        : type_(input.type), double_(threshold_keeping(input.kept_share, type_)), float_(static_cast<float>(double_))
    {
    }

    double value() const { return double_; }
    untyped_pointer get() { return {type_.is_double ? static_cast<void*>(&double_) : &float_}; }

private:
    value_type type_;
    double double_;
    float float_;
};

/// Drops the input's share of `size` magnitudes.
class percentage_rule {
public:
    percentage_rule(const input& input, std::int64_t size)
        : percentage_(std::round(100 * (1 - input.kept_share))), size_(size)
    {
        // The rank is computed in the values' precision, while that can hold every rank.
        const value_type type = size > 1 << 24 ? value_type{true, false} : input.type;
        const double dropped = type.rounded(type.rounded(percentage_ / 100) * type.rounded(static_cast<double>(size)));
        rank_ = std::clamp<std::int64_t>(std::llround(type.rounded(std::ceil(dropped) - 1)), 0, size - 1);
    }

    double percentage() const { return percentage_; }
    std::int64_t kept_without_ties() const { return size_ - rank_ - 1; }

    /// The result must be all of `source` above some magnitude, and that magnitude must have the rule's rank.
    template <class Matrix>
    void check(const device_csr& result, const Matrix& source, bool is_vendor) const
    {
        const host_csr found = download_well_formed(result);
        const auto least_kept = summarise<minimum>(
            found, [&](minimum& least, std::int64_t index, int, int) { least.merge({found.values.magnitude(index)}); });
        const partition expected = partition_at(source, std::nextafter(least_kept.value, 0.0));
        expect_entries(found, expected.kept);

        // The vendor does not say in which precision it computes the rank.
        const std::int64_t slack = is_vendor ? 1 + size_ / (1 << 22) : 0;
        const std::int64_t dropped = size_ - found.entries();
        expect(dropped - expected.ties <= rank_ + slack && rank_ - slack < dropped, "the threshold has the wrong rank");
    }

private:
    double percentage_;
    std::int64_t size_;
    std::int64_t rank_;
};

host_dense unpruned(const input& input)
{
    host_dense full{input.host.rows, input.host.columns, dense_order::column_major, {}};
    full.values = host_values::uninitialised(input.type, full.size());
    parallel_entries(full, [&](std::int64_t index, int row, int column) { full.values.draw(index, row, column); });
    return full;
}

/// By threshold, or by count: the count of those above the threshold, so that both keep the same entries.
void prune_natively(const input& input, contest& contest, const sprocket_matrix& source, const fingerprint& expected,
                    bool by_count)
{
    sprocket::rule how;
    by_count ? how.keep_largest(expected.entries) : how.keep_above(host_threshold(input).value());
    contest.run_sprocket([&](trial& trial) {
        device_csr c = input.target(input.host.rows, input.host.columns);
        time_conversion(trial, source, how, c);
        expect_entries(c, expected);
    });
}

void prune_csr_natively(const input& input, contest& contest, bool by_count)
{
    const fingerprint expected = partition_at(input.host, host_threshold(input).value()).kept;
    contest.set_bytes(input.device.bytes() + input.device.bytes_with(expected.entries));
    prune_natively(input, contest, view_of(input.device), expected, by_count);
}

void prune_dense_natively(const input& input, contest& contest, bool by_count)
{
    const host_dense full = unpruned(input);
    const device_buffer a(full.values.words);
    contest.set_bytes(a.bytes() + input.device.bytes());
    prune_natively(input, contest, view_of(full, a), fingerprint_of(input.host), by_count);
}

void prune_csr(const input& input, contest& contest)
{
    if (input.native) {
        return prune_csr_natively(input, contest, false);
    }
    const device_csr& a = input.device;
    host_threshold threshold(input);
    const fingerprint expected = partition_at(input.host, threshold.value()).kept;
    contest.set_bytes(a.bytes() + a.bytes_with(expected.entries));

    run_both(contest, [&](auto& library, trial& trial) {
        const auto handle = SPARSE_NEW(Create, Destroy)();
        const auto general = SPARSE_NEW(CreateMatDescr, DestroyMatDescr)();
        device_csr c(a.rows, a.columns, a.type);
        const auto call = [&](auto function, auto... rest) {
            function(handle, a.rows, a.columns, a.entries, general, a.values.get(), a.offsets.get(), a.indices.get(),
                     threshold.get(), general, rest...);
        };
        std::size_t bytes = 0;
        call(SPARSE_REAL(a.type, pruneCsr2csr_bufferSizeExt), nullptr, c.offsets.get(), nullptr, &bytes);
        const auto buffer = trial.workspace(bytes);
        count_and_fill(
            trial, c, [&](int* total) { call(SPARSE_REAL(a.type, pruneCsr2csrNnz), c.offsets.get(), total, buffer); },
            [&] { call(SPARSE_REAL(a.type, pruneCsr2csr), c.values.get(), c.offsets.get(), c.indices.get(), buffer); });
        expect_entries(c, expected);
    });
}

void prune_csr_by_percentage(const input& input, contest& contest)
{
    if (input.native) {
        return prune_csr_natively(input, contest, true);
    }
    const device_csr& a = input.device;
    const percentage_rule rule(input, a.entries);
    contest.set_bytes(a.bytes() + a.bytes_with(rule.kept_without_ties()));

    run_both(contest, [&](auto& library, trial& trial) {
        const auto handle = SPARSE_NEW(Create, Destroy)();
        const auto general = SPARSE_NEW(CreateMatDescr, DestroyMatDescr)();
        const auto info = SPARSE_NEW(CreatePruneInfo, DestroyPruneInfo)();
        device_csr c(a.rows, a.columns, a.type);
        const auto call = [&](auto function, auto... rest) {
            function(handle, a.rows, a.columns, a.entries, general, a.values.get(), a.offsets.get(), a.indices.get(),
                     rule.percentage(), general, rest...);
        };
        std::size_t bytes = 0;
        call(SPARSE_REAL(a.type, pruneCsr2csrByPercentage_bufferSizeExt), nullptr, c.offsets.get(), nullptr, info,
             &bytes);
        const auto buffer = trial.workspace(bytes);
        const auto count = SPARSE_REAL(a.type, pruneCsr2csrNnzByPercentage);
        const auto fill = SPARSE_REAL(a.type, pruneCsr2csrByPercentage);
        count_and_fill(
            trial, c, [&](int* total) { call(count, c.offsets.get(), total, info, buffer); },
            [&] { call(fill, c.values.get(), c.offsets.get(), c.indices.get(), info, buffer); });
        rule.check(c, input.host, library.is_vendor);
    });
}

void prune_dense(const input& input, contest& contest)
{
    if (input.native) {
        return prune_dense_natively(input, contest, false);
    }
    const device_buffer a(unpruned(input).values.words);
    host_threshold threshold(input);
    const fingerprint expected = fingerprint_of(input.host);
    contest.set_bytes(a.bytes() + input.device.bytes());

    run_both(contest, [&](auto& library, trial& trial) {
        const auto handle = SPARSE_NEW(Create, Destroy)();
        const auto general = SPARSE_NEW(CreateMatDescr, DestroyMatDescr)();
        device_csr c(input.host.rows, input.host.columns, input.type);
        const auto call = [&](auto function, auto... rest) {
            function(handle, c.rows, c.columns, a.get(), c.rows, threshold.get(), general, rest...);
        };
        std::size_t bytes = 0;
        call(SPARSE_REAL(c.type, pruneDense2csr_bufferSizeExt), nullptr, c.offsets.get(), nullptr, &bytes);
        const auto buffer = trial.workspace(bytes);
        const auto count = SPARSE_REAL(c.type, pruneDense2csrNnz);
        const auto fill = SPARSE_REAL(c.type, pruneDense2csr);
        count_and_fill(
            trial, c, [&](int* total) { call(count, c.offsets.get(), total, buffer); },
            [&] { call(fill, c.values.get(), c.offsets.get(), c.indices.get(), buffer); });
        expect_entries(c, expected);
    });
}

void prune_dense_by_percentage(const input& input, contest& contest)
{
    if (input.native) {
        return prune_dense_natively(input, contest, true);
    }
    const host_dense full = unpruned(input);
    const device_buffer a(full.values.words);
    const percentage_rule rule(input, full.size());
    contest.set_bytes(a.bytes() + input.device.bytes_with(rule.kept_without_ties()));
    // cuSPARSE 12.6 is known to work up to 8192 x 8192 floats. At 16384 x 16384 it takes the process down with it.
    if (a.bytes() > sizeof(float) * 8192 * 8192) {
        contest.excuse_vendor("not run: illegal memory access on large inputs");
    } else if (full.columns >= 1 << 20) {
        contest.excuse_vendor("not run: fails with this many columns");
    }

    run_both(contest, [&](auto& library, trial& trial) {
        const auto handle = SPARSE_NEW(Create, Destroy)();
        const auto general = SPARSE_NEW(CreateMatDescr, DestroyMatDescr)();
        const auto info = SPARSE_NEW(CreatePruneInfo, DestroyPruneInfo)();
        device_csr c(full.rows, full.columns, input.type);
        const auto call = [&](auto function, auto... rest) {
            function(handle, c.rows, c.columns, a.get(), c.rows, rule.percentage(), general, rest...);
        };
        std::size_t bytes = 0;
        call(SPARSE_REAL(c.type, pruneDense2csrByPercentage_bufferSizeExt), nullptr, c.offsets.get(), nullptr, info,
             &bytes);
        const auto buffer = trial.workspace(bytes);
        const auto count = SPARSE_REAL(c.type, pruneDense2csrNnzByPercentage);
        const auto fill = SPARSE_REAL(c.type, pruneDense2csrByPercentage);
        count_and_fill(
            trial, c, [&](int* total) { call(count, c.offsets.get(), total, info, buffer); },
            [&] { call(fill, c.values.get(), c.offsets.get(), c.indices.get(), info, buffer); });
        rule.check(c, full, library.is_vendor);
    });
}

} // namespace

std::vector<family> prune_families()
{
    return {{"prune-csr", sparse_input, prune_csr, value_types::real, wide_calls::native},
            {"prune-csr-percent", sparse_input, prune_csr_by_percentage, value_types::real, wide_calls::native},
            {"prune-dense", full_input, prune_dense, value_types::real, wide_calls::native},
            {"prune-dense-percent", full_input, prune_dense_by_percentage, value_types::real, wide_calls::native}};
}

} // namespace bench
