#include "tests/hipsparse/fixtures.hpp"

#include "common/files/files.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

namespace clients::tests {
namespace {

using type_list = std::vector<sprocket_value_type>;
using shape_list = std::vector<generate::shape>;

/// Any twelve turns in a row pair each base with each mode and order, and each order with each index width.
constexpr int turns = 12;

scenario on_turn(int turn, const std::string& name, sprocket_value_type type)
{
    scenario made{name + "_" + format_of(type).name + "_" + std::to_string(turn), turn};
    made.form.type = type;
    made.form.base = turn % 2;
    made.form.offset_type = turn % 3 >= 1 ? SPROCKET_INDEX64 : SPROCKET_INDEX32;
    made.form.index_type = turn % 3 == 2 ? SPROCKET_INDEX64 : SPROCKET_INDEX32;
    made.form.order = turn / 6 % 2 == 0 ? SPROCKET_COLUMN_MAJOR : SPROCKET_ROW_MAJOR;
    made.form.gap = std::array{0, 1, 0, 4, 0, 3, 0}[turn % 7];
    made.form.misaligned = turn % 11 % 3 == 2;
    made.content = static_cast<generate::content>(turn / 4 % 3);
    made.mode = pointer_modes[turn / 2 % 2];
    made.on_null_stream = turn % 7 == 3 || turn % 7 == 6;
    return made;
}

scenario on_turn(int turn, const generate::shape& shape, sprocket_value_type type)
{
    scenario made = on_turn(turn, shape.name, type);
    made.shape = &shape;
    return made;
}

bool is_sampled(const scenario& given)
{
    static const std::set<std::string> shapes = {"rows_8193", "rows_above_4096", "8193_by_2", "2_by_8193"};
    // These turns have the narrowest and the widest indices, in both orders.
    return given.shape->name == "sample" ? given.turn % 6 == 0 || given.turn % 6 == 5
                                         : shapes.count(given.shape->name) != 0;
}

std::vector<scenario> from_shapes(const shape_list& shapes, const type_list& types, bool sampled)
{
    std::vector<scenario> all;
    int first_turn = 0;
    for (const generate::shape& shape : shapes) {
        // A prime step that is no setting's period lets each type meet every setting.
        first_turn += 13;
        const int type_count = static_cast<int>(types.size());
        const int repeats = shape.name == "sample" ? turns : type_count == 1 ? 2 : 1;
        // Millions of column offsets are slow on the host back end, and the same for every type.
        const int count = shape.columns > 1 << 20 ? 1 : repeats * type_count;
        for (int i = 0; i < count; ++i) {
            scenario made = on_turn(first_turn + i, shape, types[i / repeats]);
            if (is_sampled(made) == sampled) {
                all.push_back(std::move(made));
            }
        }
    }
    return all;
}

/// One scenario for each shape, in the narrowest and the widest type by turns.
std::vector<scenario> from_large(const shape_list& shapes, const type_list& types)
{
    std::vector<scenario> all;
    for (const generate::shape& shape : shapes) {
        const int position = static_cast<int>(all.size());
        all.push_back(on_turn(position * 11, shape, position % 2 == 0 ? types.front() : types.back()));
        all.back().needs_gpu = true;
    }
    return all;
}

/// Files hold doubles, so they run in the widest type.
std::vector<scenario> from_files(const type_list& types)
{
    std::set<std::filesystem::path> files;
    if (const char* const folder = std::getenv("SPROCKET_TEST_MATRICES"); folder != nullptr && *folder != '\0') {
        for (const auto& entry : std::filesystem::directory_iterator(folder)) {
            if (entry.path().extension() == ".mtx") {
                files.insert(entry.path());
            }
        }
    }
    std::vector<scenario> all;
    for (const std::filesystem::path& file : files) {
        std::string name = file.stem();
        std::replace_if(name.begin(), name.end(), [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
        all.push_back(on_turn(static_cast<int>(all.size()), name, types.back()));
        all.back().file = file;
    }
    return all;
}

csr_matrix read_file(const std::string& path, sprocket_value_type type)
{
    csr_matrix a = files::read_csr<number>(path);
    if (format_of(type).parts == 1) {
        for (number& value : a.values) {
            value = value.real();
        }
    }
    return a;
}

csr_matrix leading_corner(const csr_matrix& a)
{
    constexpr std::int64_t side = 300;
    csr_matrix corner = reference::keep_if(a, [&](std::int64_t entry) { return a.indices[entry] < side; });
    corner.rows = std::min(a.rows, side);
    corner.columns = std::min(a.columns, side);
    corner.offsets.resize(corner.rows + 1);
    corner.indices.resize(corner.entries());
    corner.values.resize(corner.entries());
    return corner;
}

hipsparseHandle_t shared_handle()
{
    static const auto handle = [] {
        hipsparseHandle_t created = nullptr;
        ROUTINE(Create).run({out(created)});
        return created;
    }();
    return handle;
}

std::string name_of(const testing::TestParamInfo<scenario>& info)
{
    return info.param.name;
}

} // namespace

WithHandle::WithHandle() : handle(shared_handle())
{
    ROUTINE(SetStream).run({handle, test_stream()});
    set_mode(HIPSPARSE_POINTER_MODE_HOST);
}

void WithHandle::set_mode(hipsparsePointerMode_t mode) const
{
    ROUTINE(SetPointerMode).run({handle, mode});
}

std::ostream& operator<<(std::ostream& out, const scenario& given)
{
    const layout& form = given.form;
    return out << "base " << form.base << ", indices " << (32 << form.offset_type) << "/" << (32 << form.index_type)
               << (form.order == SPROCKET_ROW_MAJOR ? ", row-major" : ", column-major") << ", gap " << form.gap
               << (form.misaligned ? ", misaligned" : "") << ", "
               << std::array{"uniform", "tied", "special"}[static_cast<int>(given.content)] << " values"
               << (given.mode == HIPSPARSE_POINTER_MODE_DEVICE ? ", device pointers" : "")
               << (given.on_null_stream ? ", null stream" : "");
}

WithScenario::WithScenario()
{
    form.offset_type = form.index_type = SPROCKET_INDEX32;
    form.order = SPROCKET_COLUMN_MAJOR;
    set_mode(mode);
    if (GetParam().on_null_stream) {
        ROUTINE(SetStream).run({handle, nullptr});
    }
}

void WithScenario::SetUp()
{
    if (GetParam().needs_gpu && !has_gpu()) {
        GTEST_SKIP() << "too large for the host back end";
    }
}

csr_matrix WithScenario::sparse(generate::columns order) const
{
    const scenario& given = GetParam();
    if (given.shape != nullptr) {
        return generate::sparse(*given.shape, type, order, given.content, given.turn);
    }
    const csr_matrix a = read_file(given.file, type);
    return order == generate::columns::sorted ? a : generate::shuffle_rows(a, 1);
}

csr_matrix WithScenario::stored() const
{
    return GetParam().shape != nullptr ? sparse() : leading_corner(sparse());
}

csr_matrix small_matrix()
{
    return {4, 5, {0, 2, 3, 6, 7}, {0, 3, 1, 0, 2, 4, 3}, {1, -2, 3, 4, -5, 6, 7}};
}

#define INSTANTIATE(Fixture, shapes, large_shapes, ...)                                                                \
    INSTANTIATE_TEST_SUITE_P(Sample, Fixture, testing::ValuesIn(from_shapes(shapes, {__VA_ARGS__}, true)), name_of);   \
    INSTANTIATE_TEST_SUITE_P(Shapes, Fixture, testing::ValuesIn(from_shapes(shapes, {__VA_ARGS__}, false)), name_of);  \
    INSTANTIATE_TEST_SUITE_P(Large, Fixture, testing::ValuesIn(from_large(large_shapes, {__VA_ARGS__})), name_of);     \
    INSTANTIATE_TEST_SUITE_P(Files, Fixture, testing::ValuesIn(from_files({__VA_ARGS__})), name_of)

INSTANTIATE(Sparse, generate::sparse_shapes(), generate::large_sparse_shapes(), value_types.begin(), value_types.end());
INSTANTIATE(Dense, generate::dense_shapes(), generate::large_dense_shapes(), value_types.begin(), value_types.end());
INSTANTIATE(RealSparse, generate::sparse_shapes(), generate::large_sparse_shapes(), SPROCKET_FLOAT32, SPROCKET_FLOAT64);
INSTANTIATE(RealDense, generate::dense_shapes(), generate::large_dense_shapes(), SPROCKET_FLOAT32, SPROCKET_FLOAT64);
INSTANTIATE(Pattern, generate::sparse_shapes(), generate::large_sparse_shapes(), SPROCKET_FLOAT32);

} // namespace clients::tests
