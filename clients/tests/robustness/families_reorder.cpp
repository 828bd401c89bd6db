// The drop-in's transpositions, sorts and block conversions, as scripts.
#include "reference/block.hpp"
#include "tests/robustness/trial.hpp"

namespace clients::tests {
namespace {

using reference::block_matrix;

inputs csr_arrays(const guarded_csr& a)
{
    return arrays_of(a, "csrRowPtr", "csrColInd");
}

void transpose(trial& t)
{
    const csr_matrix expected = reference::transpose(t.a);
    const guarded_csr from(t.a, t.plain);
    const guarded_csr first(expected, t.plain, role::output);
    const guarded_csr second(expected, t.plain, role::output);
    const arguments source = {from.m, from.n, from.nnz, from.values, from.offsets, from.indices};
    const arguments how = {HIPSPARSE_ACTION_NUMERIC, t.form.base};
    t.run(SDCZ(t.type, csr2csc), source + arguments{first.values, first.indices, first.offsets} + how,
          csr_arrays(from));
    const arguments all = source + arguments{second.values, second.offsets, second.indices, data_type(t.type)} + how +
                          arguments{HIPSPARSE_CSR2CSC_ALG1};
    t.run(ROUTINE(Csr2cscEx2), all + arguments{t.buffer(ROUTINE(Csr2cscEx2_bufferSize), all)}, csr_arrays(from));
    EXPECT_TRUE(first.holds(expected));
    EXPECT_TRUE(second.holds(expected));
}

void expand_and_compress_rows(trial& t)
{
    const guarded_csr csr(t.a, t.plain);
    const guarded rows = blank_indices(csr.nnz);
    const guarded offsets = blank_indices(t.a.rows + 1);
    t.run(ROUTINE(Xcsr2coo), {csr.offsets, csr.nnz, csr.m, rows, t.form.base}, {csr_arrays(csr)[0]});
    t.run(ROUTINE(Xcoo2csr), {rows, csr.nnz, csr.m, offsets, t.form.base},
          {{&rows, "cooRowInd", t.a.rows + t.form.base}});
    EXPECT_TRUE(rows.holds(index_image(reference::to_coo(t.a).row_indices, t.form.base)));
    EXPECT_TRUE(offsets.holds(index_image(t.a.offsets, t.form.base)));
}

void sort_compressed(trial& t)
{
    const csr_matrix shuffled = generate::shuffle_rows(t.a, 1);
    for (const bool as_csc : {false, true}) {
        const guarded_csr a(shuffled, t.plain);
        const guarded order = blank_indices(a.nnz);
        const arguments shape = {as_csc ? a.n : a.m, as_csc ? a.m : a.n, a.nnz};
        const inputs reads = as_csc ? arrays_of(a, "cscColPtr", "cscRowInd") : csr_arrays(a);
        void* const buffer = t.buffer(as_csc ? ROUTINE(Xcscsort_bufferSizeExt) : ROUTINE(Xcsrsort_bufferSizeExt),
                                      shape + arguments{a.offsets, a.indices});
        t.run(ROUTINE(CreateIdentityPermutation), {a.nnz, order}, {});
        t.run(as_csc ? ROUTINE(Xcscsort) : ROUTINE(Xcsrsort),
              shape + arguments{t.descriptor, a.offsets, a.indices, order, buffer},
              inputs{reads[0]} + in_place({reads[1], {&order}}));
        EXPECT_TRUE(a.indices.holds(index_image(t.a.indices, t.form.base)));
        EXPECT_TRUE(order.holds(index_image(reference::sorting_order(reference::to_coo(shuffled)))));
    }
}

void sort_coordinates(trial& t)
{
    const coo_matrix shuffled = reference::gather(reference::to_coo(t.a), generate::permutation(t.a.entries(), 1));
    for (const bool by_column : {false, true}) {
        const guarded_coo a(shuffled, t.plain);
        const guarded order(index_image(reference::identity(a.nnz)));
        const arguments coo = {a.m, a.n, a.nnz, a.rows, a.columns};
        t.run(by_column ? ROUTINE(XcoosortByColumn) : ROUTINE(XcoosortByRow),
              coo + arguments{order, t.buffer(ROUTINE(Xcoosort_bufferSizeExt), coo)},
              in_place({{&a.rows, "cooRows", t.a.rows + 1}, {&a.columns, "cooCols", t.a.columns + 1}, {&order}}));
        const index_list expected = reference::sorting_order(by_column ? reference::transpose(shuffled) : shuffled);
        coo_matrix sorted = reference::gather(shuffled, expected);
        sorted.values = shuffled.values;
        EXPECT_TRUE(a.holds(sorted));
        EXPECT_TRUE(order.holds(index_image(expected)));
    }
}

void sort_and_undo(trial& t)
{
    const csr_matrix shuffled = generate::shuffle_rows(t.a, 1);
    const guarded_csr a(shuffled, t.plain);
    const owned info = sort_info();
    const arguments shape = {a.m, a.n, a.nnz};
    const arguments arrays = {a.values, a.offsets, a.indices, info};
    const arguments all = shape + arguments{t.descriptor} + arrays +
                          arguments{t.buffer(SDCZ(t.type, csru2csr_bufferSizeExt), shape + arrays)};
    inputs reads = in_place(csr_arrays(a));
    reads[0].in_place = false;
    t.run(SDCZ(t.type, csru2csr), all, reads);
    EXPECT_TRUE(a.holds(t.a));
    t.run(SDCZ(t.type, csr2csru), all, reads);
    EXPECT_TRUE(a.holds(shuffled));
}

/// Blocks of 3 columns may reach past INT_MAX, and then have no CSR form.
void expand(trial& t, const routine& function, const block_matrix& blocks, const arguments& block_size)
{
    if (blocks.blocks.columns * blocks.shape.columns > INT32_MAX) {
        return;
    }
    const csr_matrix expected = reference::expand(blocks);
    const guarded_csr from(blocks.blocks, t.plain);
    const guarded_csr to(expected, t.plain, role::output);
    t.run(function,
          arguments{blocks.shape.column_major, from.m, from.n, t.descriptor, from.values, from.offsets, from.indices} +
              block_size + arguments{t.descriptor, to.values, to.offsets, to.indices},
          arrays_of(from, "bsrRowPtr", "bsrColInd"));
    EXPECT_TRUE(to.holds(expected));
}

void square_blocks(trial& t)
{
    constexpr int side = 2;
    const block_matrix expected = reference::to_blocks(t.a, {side, side, false});
    const guarded_csr from(t.a, t.plain);
    const guarded_csr to(expected.blocks, t.plain, role::output);
    const scalar total = blank_total(t.mode);
    const arguments shape = {HIPSPARSE_DIRECTION_ROW, from.m, from.n, t.descriptor};
    const arguments pattern = {from.offsets, from.indices, side, t.descriptor};
    t.run(ROUTINE(Xcsr2bsrNnz), shape + pattern + arguments{to.offsets, total}, csr_arrays(from));
    EXPECT_TRUE(total.is(to.nnz));
    t.run(SDCZ(t.type, csr2bsr),
          shape + arguments{from.values} + pattern + arguments{to.values, to.offsets, to.indices},
          csr_arrays(from) + inputs{arrays_of(to, "bsrRowPtr", "")[0]});
    EXPECT_TRUE(to.holds(expected.blocks));
    expand(t, SDCZ(t.type, bsr2csr), expected, {side});
}

constexpr reference::block_shape oblong{2, 3, true};

void oblong_blocks(trial& t)
{
    const block_matrix expected = reference::to_blocks(t.a, oblong);
    const guarded_csr from(t.a, t.plain);
    const guarded_csr to(expected.blocks, t.plain, role::output);
    const scalar total = blank_total(t.mode);
    const arguments shape = {HIPSPARSE_DIRECTION_COLUMN, from.m, from.n, t.descriptor};
    const arguments source = shape + arguments{from.values, from.offsets, from.indices};
    const arguments size = {oblong.rows, oblong.columns};
    const arguments buffer = {t.buffer(SDCZ(t.type, csr2gebsr_bufferSize), source + size)};
    t.run(ROUTINE(Xcsr2gebsrNnz),
          shape + arguments{from.offsets, from.indices, t.descriptor, to.offsets} + size + arguments{total} + buffer,
          csr_arrays(from));
    EXPECT_TRUE(total.is(to.nnz));
    t.run(SDCZ(t.type, csr2gebsr), source + arguments{t.descriptor, to.values, to.offsets, to.indices} + size + buffer,
          csr_arrays(from) + inputs{arrays_of(to, "bsrRowPtr", "")[0]});
    EXPECT_TRUE(to.holds(expected.blocks));
    expand(t, SDCZ(t.type, gebsr2csr), expected, size);
}

void transpose_blocks(trial& t)
{
    const block_matrix blocks = reference::to_blocks(t.a, oblong);
    const csr_matrix expected = reference::transpose_blocks(blocks);
    const guarded_csr from(blocks.blocks, t.plain);
    const guarded_csr to(expected, t.plain, role::output);
    const arguments source = {from.m,       from.n,       from.nnz,    from.values,
                              from.offsets, from.indices, oblong.rows, oblong.columns};
    t.run(SDCZ(t.type, gebsr2gebsc),
          source + arguments{to.values, to.indices, to.offsets, HIPSPARSE_ACTION_NUMERIC, t.form.base,
                             t.buffer(SDCZ(t.type, gebsr2gebsc_bufferSize), source)},
          arrays_of(from, "bsrRowPtr", "bsrColInd"));
    EXPECT_TRUE(to.holds(expected));
}

void reshape_blocks(trial& t)
{
    constexpr reference::block_shape other{3, 2, true};
    const block_matrix blocks = reference::to_blocks(t.a, oblong);
    const csr_matrix expected = reference::to_blocks(reference::expand(blocks), other).blocks;
    const guarded_csr from(blocks.blocks, t.plain);
    const guarded_csr to(expected, t.plain, role::output);
    const scalar total = blank_total(t.mode);
    const inputs reads = arrays_of(from, "bsrRowPtrA", "bsrColIndA");
    const arguments shape = {HIPSPARSE_DIRECTION_COLUMN, from.m, from.n, from.nnz, t.descriptor};
    const arguments pattern = {from.offsets, from.indices, oblong.rows, oblong.columns};
    const arguments source = shape + arguments{from.values} + pattern;
    const arguments size = {other.rows, other.columns};
    int bytes = -1;
    t.run(SDCZ(t.type, gebsr2gebsr_bufferSize), source + size + arguments{&bytes}, {});
    const arguments buffer = {t.buffer(bytes)};
    t.run(ROUTINE(Xgebsr2gebsrNnz),
          shape + pattern + arguments{t.descriptor, to.offsets} + size + arguments{total} + buffer, reads);
    EXPECT_TRUE(total.is(to.nnz));
    t.run(SDCZ(t.type, gebsr2gebsr),
          source + arguments{t.descriptor, to.values, to.offsets, to.indices} + size + buffer,
          reads + inputs{arrays_of(to, "bsrRowPtrC", "")[0]});
    EXPECT_TRUE(to.holds(expected));
}

void through_hyb(trial& t)
{
    const guarded_csr from(t.a, t.plain);
    const guarded_csr back(t.a, t.plain, role::output);
    const owned hyb = make(ROUTINE(CreateHybMat), {}, ROUTINE(DestroyHybMat));
    t.run(SDCZ(t.type, csr2hyb),
          {from.m, from.n, t.descriptor, from.values, from.offsets, from.indices, hyb, 0, HIPSPARSE_HYB_PARTITION_AUTO},
          csr_arrays(from));
    t.run(SDCZ(t.type, hyb2csr), {t.descriptor, hyb, back.values, back.offsets, back.indices}, {});
    EXPECT_TRUE(back.holds(t.a));
}

} // namespace

std::vector<family> reorder_and_block_families()
{
    return {{"csr2csc", few_columns, transpose},       {"csr2coo", anything, expand_and_compress_rows},
            {"csrsort", anything, sort_compressed},    {"coosort", anything, sort_coordinates},
            {"csru2csr", anything, sort_and_undo},     {"csr2bsr", anything, square_blocks},
            {"csr2gebsr", anything, oblong_blocks},    {"gebsr2gebsc", few_columns, transpose_blocks},
            {"gebsr2gebsr", anything, reshape_blocks}, {"csr2hyb", anything, through_hyb}};
}

} // namespace clients::tests
