// The same two jobs in PETSc.
#include "benchmarks/ranks/problem.hpp"
#include "benchmarks/ranks/timing.hpp"

#include <petscmat.h>

#include <stdexcept>

namespace bench::ranks {

namespace {

void check(PetscErrorCode result)
{
    if (result != 0) {
        throw std::runtime_error("a call of PETSc failed");
    }
}

void require_equal(Mat theirs, const own_rows& ours)
{
    PetscInt top = 0;
    check(MatGetOwnershipRange(theirs, &top, nullptr));
    for (PetscInt row = 0; row < ours.rows; ++row) {
        PetscInt size = 0;
        const PetscInt* columns = nullptr;
        const PetscScalar* values = nullptr;
        check(MatGetRow(theirs, top + row, &size, &columns, &values));
        const std::int32_t first = ours.offsets.get()[row];
        if (size != ours.offsets.get()[row + 1] - first ||
            !std::equal(columns, columns + size, ours.columns.get() + first) ||
            !std::equal(values, values + size, ours.values.get() + first)) {
            throw std::runtime_error("PETSc's result differs in row " + std::to_string(top + row));
        }
        check(MatRestoreRow(theirs, top + row, &size, &columns, &values));
    }
}

} // namespace

petsc_seconds time_petsc(const triples& given, const own_rows& assembled, const own_rows& transposed)
{
    check(PetscInitializeNoArguments());
    const auto own = static_cast<PetscInt>(given.own_rows);
    std::vector<PetscInt> rows;
    std::vector<PetscInt> columns;
    Mat a = nullptr;
    Mat t = nullptr;
    petsc_seconds taken{};
    taken.assembly = seconds_of(
        [&] {
            // It may overwrite the indices.
            rows.assign(given.rows.begin(), given.rows.end());
            columns.assign(given.columns.begin(), given.columns.end());
            check(MatDestroy(&a));
            check(MatCreate(PETSC_COMM_WORLD, &a));
            check(MatSetSizes(a, own, own, PETSC_DETERMINE, PETSC_DETERMINE));
            check(MatSetType(a, MATAIJ));
        },
        [&] {
            check(MatSetPreallocationCOO(a, static_cast<PetscCount>(rows.size()), rows.data(), columns.data()));
            check(MatSetValuesCOO(a, given.values.data(), INSERT_VALUES));
        });
    taken.transposition =
        seconds_of([&] { check(MatDestroy(&t)); }, [&] { check(MatTranspose(a, MAT_INITIAL_MATRIX, &t)); });
    require_equal(a, assembled);
    require_equal(t, transposed);
    check(MatDestroy(&a));
    check(MatDestroy(&t));
    check(PetscFinalize());
    return taken;
}

} // namespace bench::ranks
