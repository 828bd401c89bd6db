// The handle, error texts, and the descriptor and info objects of the legacy calls.
#include "tests/hipsparse/fixtures.hpp"

#include <set>

namespace clients::tests {
namespace {

using Handle = WithHandle;

TEST_F(Handle, StartsOnTheNullStreamInHostModeAndKeepsWhatIsSet)
{
    hipsparseHandle_t fresh = nullptr;
    hipStream_t stream = test_stream();
    hipsparsePointerMode_t mode = HIPSPARSE_POINTER_MODE_DEVICE;
    const auto read = [&] {
        ROUTINE(GetStream).run_after_refusals({required(fresh), required(out(stream))});
        ROUTINE(GetPointerMode).run_after_refusals({required(fresh), required(&mode)});
    };
    ROUTINE(Create).run_after_refusals({required(out(fresh))});
    read();
    EXPECT_EQ(stream, nullptr);
    EXPECT_EQ(mode, HIPSPARSE_POINTER_MODE_HOST);

    ROUTINE(SetStream).run_after_refusals({required(fresh), test_stream()});
    ROUTINE(SetPointerMode).run_after_refusals({required(fresh), choice(HIPSPARSE_POINTER_MODE_DEVICE)});
    read();
    EXPECT_EQ(stream, test_stream());
    EXPECT_EQ(mode, HIPSPARSE_POINTER_MODE_DEVICE);

    ROUTINE(GetPointerMode).run({handle, &mode});
    EXPECT_EQ(mode, HIPSPARSE_POINTER_MODE_HOST) << "another handle changed with it";
    ROUTINE(Destroy).run_after_refusals({required(fresh)});
}

TEST_F(Handle, ReportsTheHeadersVersionAndARevision)
{
    const argument initialised = argument(handle).or_bad(nullptr, HIPSPARSE_STATUS_NOT_INITIALIZED);
    int version = 0;
    ROUTINE(GetVersion).run_after_refusals({initialised, required(&version)});
    EXPECT_EQ(version, hipsparseVersionMajor * 100000 + hipsparseVersionMinor * 100 + hipsparseVersionPatch);

    std::string revision(256, '?');
    ROUTINE(GetGitRevision).run_after_refusals({initialised, required(revision.data())});
    EXPECT_LT(revision.find('\0'), 128U);
    EXPECT_EQ(revision.substr(128), std::string(128, '?'));
}

TEST(Status, HasItsNameAndATextOfItsOwn)
{
    const std::vector<std::string> names = {"SUCCESS",          "NOT_INITIALIZED", "ALLOC_FAILED",
                                            "INVALID_VALUE",    "ARCH_MISMATCH",   "MAPPING_ERROR",
                                            "EXECUTION_FAILED", "INTERNAL_ERROR",  "MATRIX_TYPE_NOT_SUPPORTED",
                                            "ZERO_PIVOT",       "NOT_SUPPORTED",   "INSUFFICIENT_RESOURCES"};
    std::set<std::string> texts;
    for (std::size_t code = 0; code < names.size(); ++code) {
        EXPECT_EQ(hipsparseGetErrorName(static_cast<hipsparseStatus_t>(code)), "HIPSPARSE_STATUS_" + names[code]);
        texts.insert(hipsparseGetErrorString(static_cast<hipsparseStatus_t>(code)));
    }
    EXPECT_EQ(texts.size(), names.size());
    for (const int unknown : {-1, 12, 1000}) {
        EXPECT_NE(hipsparseGetErrorName(static_cast<hipsparseStatus_t>(unknown)), nullptr);
        EXPECT_NE(hipsparseGetErrorString(static_cast<hipsparseStatus_t>(unknown)), nullptr);
    }
}

std::array<int, 4> fields_of(hipsparseMatDescr_t descriptor)
{
    return {hipsparseGetMatType(descriptor), hipsparseGetMatFillMode(descriptor), hipsparseGetMatDiagType(descriptor),
            hipsparseGetMatIndexBase(descriptor)};
}

constexpr std::array<int, 4> default_fields = {HIPSPARSE_MATRIX_TYPE_GENERAL, HIPSPARSE_FILL_MODE_LOWER,
                                               HIPSPARSE_DIAG_TYPE_NON_UNIT, HIPSPARSE_INDEX_BASE_ZERO};

TEST(MatDescr, EachSetterChangesItsOwnFieldAndCopyTakesAll)
{
    const owned original = make(ROUTINE(CreateMatDescr), {}, ROUTINE(DestroyMatDescr));
    std::array<int, 4> expected = default_fields;
    EXPECT_EQ(fields_of(original.get()), expected);
    const std::array<std::pair<routine, int>, 4> setters = {{{ROUTINE(SetMatType), HIPSPARSE_MATRIX_TYPE_TRIANGULAR},
                                                             {ROUTINE(SetMatFillMode), HIPSPARSE_FILL_MODE_UPPER},
                                                             {ROUTINE(SetMatDiagType), HIPSPARSE_DIAG_TYPE_UNIT},
                                                             {ROUTINE(SetMatIndexBase), HIPSPARSE_INDEX_BASE_ONE}}};
    for (std::size_t field = 0; field < setters.size(); ++field) {
        const auto& [set, greatest] = setters[field];
        set.run_after_refusals({required(original), choice(greatest).or_bad(greatest + 1)});
        expected[field] = greatest;
        EXPECT_EQ(fields_of(original.get()), expected);
    }
    const owned copy = matrix_descriptor();
    ROUTINE(CopyMatDescr).run_after_refusals({required(copy).or_bad(original), required(original)});
    EXPECT_EQ(fields_of(copy.get()), expected);
}

TEST(MatDescr, GettersGiveTheDefaultsForNull)
{
    EXPECT_EQ(fields_of(nullptr), default_fields);
}

TEST(Objects, NeedAResultPointerAndMayBeNullWhenDestroyed)
{
    for (const auto& [create, destroy] : {std::pair{ROUTINE(CreateMatDescr), ROUTINE(DestroyMatDescr)},
                                          {ROUTINE(CreatePruneInfo), ROUTINE(DestroyPruneInfo)},
                                          {ROUTINE(CreateCsru2csrInfo), ROUTINE(DestroyCsru2csrInfo)}}) {
        void* object = nullptr;
        create.run_after_refusals({required(out(object))});
        EXPECT_NE(object, nullptr);
        EXPECT_EQ(destroy({object}), ok);
        EXPECT_EQ(destroy({nullptr}), ok);
    }
}

} // namespace
} // namespace clients::tests
