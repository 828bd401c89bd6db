// Times the calls across ranks on the CPU, with one thread and the same work for each rank, and checks their results.
#include "benchmarks/ranks/problem.hpp"
#include "benchmarks/ranks/timing.hpp"
#include "common/counting.hpp"

#include <sprocket/mpi.h>
#include <sprocket/sprocket.hpp>

#include <CLI/CLI.hpp>

#include <cstdio>
#include <random>

namespace bench::ranks {
namespace {

using sprocket::check;
using std::int64_t;

using exchange_handle = std::unique_ptr<sprocket_exchange, decltype(&sprocket_exchange_destroy)>;

template <class T>
own_rows::array<T> allocated(int64_t count)
{
    return {static_cast<T*>(std::malloc((count + 1) * sizeof(T))), std::free};
}

sprocket_matrix view_of(const own_rows& a, int64_t columns)
{
    return sprocket::csr(a.rows, columns, a.entries, a.offsets.get(), a.columns.get(), a.values.get());
}

int64_t bytes_of(const own_rows& a)
{
    return 4 * a.rows + 12 * a.entries;
}

/// A sum over entries that tells where each value lies, whichever rank holds it and however duplicates were added.
class fingerprint {
public:
    void add(int64_t row, int64_t column, double value)
    {
        const std::uint64_t mixed = (row * 0x9e3779b97f4a7c15U + column) * 0xbf58476d1ce4e5b9U;
        sum_ += (mixed ^ mixed >> 29) * static_cast<std::uint64_t>(value);
    }

    std::uint64_t over_all_ranks() const
    {
        std::uint64_t total = 0;
        MPI_Allreduce(&sum_, &total, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
        return total;
    }

private:
    std::uint64_t sum_ = 0;
};

class runner {
public:
    runner(const sprocket_group& world, triples given) : group_(world), given_(std::move(given)) {}

    void run(bool with_petsc)
    {
        const auto entries = static_cast<int64_t>(given_.rows.size());
        const auto source = sprocket::coo(given_.order, given_.order, entries, given_.rows.data(),
                                          given_.columns.data(), given_.values.data());
        own_rows a;
        own_rows t;
        const double assembly = measure("assembly", 24 * entries, a, [&] { convert(source, sprocket::rule(), a); });
        require_right(a, false);
        const double transposition = measure("transposition", bytes_of(a), t, [&] {
            convert(view_of(a, given_.order), sprocket::rule().transpose(), t);
        });
        require_right(t, true);

        measure("refreshable", 24 * entries, a, [&] { convert(source, sprocket::rule().allow_refresh(), a); });
        const exchange_handle kept = convert(source, sprocket::rule().allow_refresh(), a);
        std::fill_n(a.values.get(), a.entries, 0);
        own_rows none;
        measure("refresh", 0, none,
                [&] { check(sprocket_exchange_refresh(kept.get(), given_.values.data(), a.values.get())); });
        require_right(a, false);
        rank_values();
        if (with_petsc) {
            compare_with_petsc(a, t, {assembly, transposition});
        }
    }

private:
    exchange_handle convert(const sprocket_matrix& source, const sprocket::rule& how, own_rows& c)
    {
        c.rows = given_.own_rows;
        sprocket_matrix target = view_of(c, given_.order);
        sprocket_exchange* made = nullptr;
        check(sprocket_exchange_create(context_.get(), &group_, &source, &how, &target, &made, &c.entries));
        exchange_handle exchange(made, sprocket_exchange_destroy);
        c.offsets = allocated<std::int32_t>(c.rows);
        c.columns = allocated<std::int32_t>(c.entries);
        c.values = allocated<double>(c.entries);
        target = view_of(c, given_.order);
        check(sprocket_exchange_fill(made, &target));
        return exchange;
    }

    /// Finds the larger half of as many random floats as there are entries.
    void rank_values()
    {
        std::vector<float> values(given_.values.size());
        std::mt19937 random(group_.rank);
        std::generate(values.begin(), values.end(), [&] { return std::normal_distribution<float>()(random); });
        const sprocket_matrix shard = sprocket::dense(1, static_cast<int64_t>(values.size()), values.data());
        const sprocket_member member{&shard, nullptr};
        sprocket::rule half;
        half.keep = SPROCKET_KEEP_SPARSITY;
        half.sparsity = 0.5;
        sprocket_ranking_state state{};
        own_rows none;
        measure("ranking", 0, none, [&] {
            sprocket_ranking* made = nullptr;
            check(sprocket_ranking_create_across(context_.get(), &group_, &half, SPROCKET_FLOAT32, &member, 1, &made,
                                                 &state));
            sprocket_ranking_destroy(made);
        });
        int64_t counts[] = {0, 0};
        for (const float value : values) {
            counts[0] += std::abs(value) > state.cut ? 1 : 0;
            counts[1] += std::abs(value) >= state.cut ? 1 : 0;
        }
        MPI_Allreduce(MPI_IN_PLACE, counts, 2, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
        if (std::abs(2 * state.kept - state.entries) > 1 || counts[0] >= state.kept || counts[1] < state.kept) {
            throw std::runtime_error("the ranking is wrong");
        }
    }

    /// The peak counts the source, the result and all that the library takes, over the source's bytes.
    template <class Work>
    double measure(const char* name, int64_t source_bytes, own_rows& result, Work work)
    {
        const double seconds = seconds_of([&] { result = {}; }, work);
        clients::counting_allocator memory([](std::size_t bytes) { return std::malloc(bytes); }, std::free);
        group_.sent_bytes = 0;
        context_.set_allocator(&memory);
        work();
        context_.set_allocator(nullptr);
        const auto held = static_cast<double>(source_bytes + bytes_of(result) + memory.peak_bytes);
        double most[] = {static_cast<double>(group_.sent_bytes) / 1e6,
                         source_bytes != 0 ? held / static_cast<double>(source_bytes) : 0};
        MPI_Allreduce(MPI_IN_PLACE, most, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        if (group_.rank == 0) {
            std::printf("%2d ranks  %-14s %8.1f ms %8.3f MB sent", group_.size, name, 1e3 * seconds, most[0]);
            std::printf(source_bytes != 0 ? "   peak %.2f shares\n" : "\n", most[1]);
        }
        return seconds;
    }

    void require_right(const own_rows& c, bool is_transposed) const
    {
        fingerprint expected;
        fingerprint found;
        for (std::size_t i = 0; i < given_.rows.size(); ++i) {
            const auto [row, column] = is_transposed ? std::pair(given_.columns[i], given_.rows[i])
                                                     : std::pair(given_.rows[i], given_.columns[i]);
            expected.add(row, column, given_.values[i]);
        }
        const sprocket_matrix view = view_of(c, given_.order);
        check(sprocket_validate(context_.get(), &view, SPROCKET_CANONICAL, nullptr));
        for (int64_t row = 0; row < c.rows; ++row) {
            for (int64_t i = c.offsets.get()[row]; i < c.offsets.get()[row + 1]; ++i) {
                found.add(group_.rank * c.rows + row, c.columns.get()[i], c.values.get()[i]);
            }
        }
        if (expected.over_all_ranks() != found.over_all_ranks()) {
            throw std::runtime_error("the result is wrong");
        }
    }

    void compare_with_petsc([[maybe_unused]] const own_rows& a, [[maybe_unused]] const own_rows& t,
                            [[maybe_unused]] petsc_seconds ours) const
    {
#ifdef SPROCKET_BENCH_PETSC
        const petsc_seconds theirs = time_petsc(given_, a, t);
        if (group_.rank == 0) {
            std::printf("PETSc: assembly %.1f ms, %.2f times as long; transposition %.1f ms, %.2f times as long\n",
                        1e3 * theirs.assembly, theirs.assembly / ours.assembly, 1e3 * theirs.transposition,
                        theirs.transposition / ours.transposition);
        }
#else
        throw std::runtime_error("this was built without PETSc");
#endif
    }

    clients::counting_group group_;
    triples given_;
    sprocket::context context_ = sprocket::context::on_cpu(1);
};

int parse_and_run(int argc, char** argv)
{
    std::string input = "scattered";
    int64_t entries = 4'000'000;
    bool with_petsc = false;
    CLI::App app("Times assembly, transposition and ranking across the ranks of mpirun.", "sprocket-bench-ranks");
    app.add_option("input", input)->check(CLI::IsMember({"scattered", "mesh"}))->capture_default_str();
    app.add_option("--entries", entries, "For each rank")->check(CLI::Range(64, 100'000'000))->capture_default_str();
    app.add_flag("--petsc", with_petsc, "Time PETSc too, and compare its results");
    CLI11_PARSE(app, argc, argv);

    sprocket_group world{};
    check(sprocket_group_from_mpi(MPI_COMM_WORLD, &world));
    runner(world, (input == "mesh" ? mesh : scattered)(entries, world.rank, world.size)).run(with_petsc);
    return 0;
}

} // namespace
} // namespace bench::ranks

int main(int argc, char** argv)
{
    MPI_Init(&argc, &argv);
    try {
        const int result = bench::ranks::parse_and_run(argc, argv);
        MPI_Finalize();
        return result;
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "sprocket-bench-ranks: %s\n", failure.what());
        return MPI_Abort(MPI_COMM_WORLD, 1);
    }
}
