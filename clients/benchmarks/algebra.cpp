#include "benchmarks/algebra.hpp"

#include <cstdio>

namespace bench {
namespace {

void print_side(const char* library, const input& input, std::size_t bytes, const outcome& side, double error)
{
    if (!side.measured) {
        if (!side.problem.empty()) {
            std::printf("%-9s FAILED: %s\n", library, side.problem.c_str());
        }
        return;
    }
    const host_csr& a = input.host;
    const double seconds = side.measured->seconds;
    const double megabytes = static_cast<double>(bytes) / 1e6;
    const double operations = (input.type.is_complex ? 8.0 : 2.0) * a.entries();
    std::printf("%-9s %11d %10d %10d %9.2f %8.2f %8.2f %9.4f %9.2e\n", library, a.entries(), a.rows, a.columns,
                megabytes, megabytes / 1e3 / seconds, operations / 1e9 / seconds, seconds * 1e3, error);
}

} // namespace

host_values drawn_vector(value_type type, std::int64_t count, int column)
{
    host_values values = host_values::uninitialised(type, count);
    parallel_for(count, [&](std::int64_t i) { values.draw(i, static_cast<int>(i), column); });
    return values;
}

std::complex<double> value_at(const host_values& values, std::int64_t index)
{
    const auto read = [&](auto real) {
        decltype(real) parts[2] = {};
        const std::uint32_t* const words = &values.words[index * values.type.words()];
        std::memcpy(&parts[0], words, sizeof real);
        if (values.type.is_complex) {
            std::memcpy(&parts[1], words + values.type.words() / 2, sizeof real);
        }
        return std::complex<double>(parts[0], parts[1]);
    };
    return values.type.is_double ? read(0.0) : read(0.0F);
}

const void* one(value_type type)
{
    static constexpr std::complex<float> in_single = 1;
    static constexpr std::complex<double> in_double = 1;
    return type.is_double ? static_cast<const void*>(&in_double) : &in_single;
}

const void* zero()
{
    static constexpr std::complex<double> in_any_type;
    return &in_any_type;
}

bool report_spmv(const run_settings& settings, const band_settings& band)
{
    std::vector<input_recipe> recipes;
    std::transform(settings.files.begin(), settings.files.end(), std::back_inserter(recipes), file_input);
    if (recipes.empty()) {
        recipes.push_back(band_input(band));
    }
    bool passed = true;
    for (const input_recipe& recipe : recipes) {
        const input input(recipe, {settings.inputs.type});
        contest contest(settings.contests);
        const spmv_errors errors = run_spmv(input, contest);
        std::printf("y = A x for %s, in CSR with %s values\n", recipe.name.c_str(), settings.type_name.c_str());
        std::printf("%-9s %11s %10s %10s %9s %8s %8s %9s %9s\n", "", "entries", "rows", "columns", "MB", "GB/s",
                    "GFlop/s", "ms", "error");
        print_side("Sprocket", input, contest.bytes(), contest.sprocket(), errors.sprocket);
        print_side("cuSPARSE", input, contest.bytes(), contest.vendor(), errors.vendor);
        passed = passed && contest.sprocket().measured;
    }
    return passed;
}

} // namespace bench
