// The drop-in's dense conversions and prunes, as scripts.
#include "reference/prune.hpp"
#include "tests/robustness/trial.hpp"

namespace clients::tests {
namespace {

constexpr double percentage = 90;

void dense_to_compressed(trial& t)
{
    const guarded_dense from(reference::to_dense(t.a), t.plain);
    const csr_matrix by_row = reference::keep_nonzero(t.a);
    const arguments dense = {from.m, from.n, t.descriptor, from.values, from.ld};
    for (const bool by_column : {false, true}) {
        const csr_matrix expected = by_column ? reference::transpose(by_row) : by_row;
        const guarded_csr to(expected, t.plain, role::output);
        const guarded counts = blank_indices(expected.rows);
        const scalar total = blank_total(t.mode);
        t.run(SDCZ(t.type, nnz), arguments{by_column} + dense + arguments{counts, total}, {{&from.values}});
        EXPECT_TRUE(total.is(to.nnz));
        t.run(by_column ? SDCZ(t.type, dense2csc) : SDCZ(t.type, dense2csr),
              dense + arguments{counts, to.values} +
                  (by_column ? arguments{to.indices, to.offsets} : arguments{to.offsets, to.indices}),
              {{&from.values}, {&counts}});
        EXPECT_TRUE(to.holds(expected));
    }
}

void compressed_to_dense(trial& t)
{
    const dense_matrix expected = reference::to_dense(t.a);
    const guarded_csr csr(t.a, t.plain);
    const guarded_csr csc(reference::transpose(t.a), t.plain);
    const guarded_dense first(expected, t.plain, role::output);
    const guarded_dense second(expected, t.plain, role::output);
    t.run(SDCZ(t.type, csr2dense),
          {csr.m, csr.n, t.descriptor, csr.values, csr.offsets, csr.indices, first.values, first.ld},
          arrays_of(csr, "csrRowPtr", "csrColInd"));
    t.run(SDCZ(t.type, csc2dense),
          {csr.m, csr.n, t.descriptor, csc.values, csc.indices, csc.offsets, second.values, second.ld},
          arrays_of(csc, "cscColPtr", "cscRowInd"));
    EXPECT_TRUE(first.holds(expected));
    EXPECT_TRUE(second.holds(expected));
}

void dense_to_sparse(trial& t)
{
    const guarded_dense from(reference::to_dense(t.a), t.form);
    const csr_matrix expected = reference::keep_nonzero(t.a);
    const guarded_csr csr(expected, t.form, role::output);
    const guarded_csr csc(reference::transpose(expected), t.form, role::output);
    const guarded_coo coo(reference::to_coo(expected), t.form, role::output);
    const owned source = describe_dense(from);
    for (const owned& target : {describe_csr(csr), describe_csc(csc), describe_coo(coo)}) {
        const arguments both = {source, target, HIPSPARSE_DENSETOSPARSE_ALG_DEFAULT};
        const arguments buffer = {t.buffer(ROUTINE(DenseToSparse_bufferSize), both)};
        t.run(ROUTINE(DenseToSparse_analysis), both + buffer, {{&from.values}});
        t.run(ROUTINE(DenseToSparse_convert), both + buffer, {{&from.values}});
    }
    EXPECT_TRUE(csr.holds(expected));
    EXPECT_TRUE(csc.holds(reference::transpose(expected)));
    EXPECT_TRUE(coo.holds(reference::to_coo(expected)));
}

void sparse_to_dense(trial& t)
{
    const dense_matrix expected = reference::to_dense(t.a);
    const auto expand = [&](const owned& source, const inputs& reads) {
        const guarded_dense to(expected, t.form, role::output);
        const owned target = describe_dense(to);
        const arguments both = {source, target, HIPSPARSE_SPARSETODENSE_ALG_DEFAULT};
        t.run(ROUTINE(SparseToDense), both + arguments{t.buffer(ROUTINE(SparseToDense_bufferSize), both)}, reads);
        EXPECT_TRUE(to.holds(expected));
    };
    const guarded_csr csr(t.a, t.form);
    const guarded_csr csc(reference::transpose(t.a), t.form);
    const guarded_coo coo(reference::to_coo(t.a), t.form);
    expand(describe_csr(csr), arrays_of(csr, "matA.csrRowOffsets", "matA.csrColInd"));
    expand(describe_csc(csc), arrays_of(csc, "matA.cscColOffsets", "matA.cscRowInd"));
    expand(describe_coo(coo), arrays_of(coo, "matA.cooRowInd", "matA.cooColInd"));
}

/// The three calls of a prune. `source` ends with the threshold or percentage, and `info` is empty for a threshold.
void prune(trial& t, const std::array<routine, 3>& calls, const arguments& source, const arguments& info,
           const inputs& reads, const csr_matrix& expected, const char* offsets_name)
{
    const guarded_csr to(expected, t.plain, role::output);
    const scalar total = blank_total(t.mode);
    const arguments target = {t.descriptor, to.values, to.offsets, to.indices};
    const arguments buffer = {t.buffer(calls[0], source + target + info)};
    t.run(calls[1], source + arguments{t.descriptor, to.offsets, total} + info + buffer, reads);
    EXPECT_TRUE(total.is(to.nnz));
    t.run(calls[2], source + target + info + buffer, reads + inputs{arrays_of(to, offsets_name, "")[0]});
    EXPECT_TRUE(to.holds(expected));
}

void prune_dense(trial& t)
{
    const dense_matrix dense = reference::to_dense(t.a);
    const guarded_dense from(dense, t.plain);
    const arguments source = {from.m, from.n, from.values, from.ld};
    const scalar threshold(t.mode, value_image({t.threshold}, t.type));
    prune(t, {SD(t.type, pruneDense2csr_bufferSize), SD(t.type, pruneDense2csrNnz), SD(t.type, pruneDense2csr)},
          source + arguments{threshold}, {}, {{&from.values}}, reference::keep_above(t.a, t.threshold, t.type),
          "csrRowPtr");

    const owned info = prune_info();
    const double ranked = reference::percentage_threshold(dense.values, percentage, t.type);
    prune(t,
          {SD(t.type, pruneDense2csrByPercentage_bufferSizeExt), SD(t.type, pruneDense2csrNnzByPercentage),
           SD(t.type, pruneDense2csrByPercentage)},
          source + arguments{percentage}, {info}, {{&from.values}}, reference::keep_above(t.a, ranked, t.type),
          "csrRowPtr");
}

void prune_csr(trial& t)
{
    const guarded_csr from(t.a, t.plain);
    const inputs reads = arrays_of(from, "csrRowPtrA", "csrColIndA");
    const arguments source = {from.m, from.n, from.nnz, t.descriptor, from.values, from.offsets, from.indices};
    const scalar threshold(t.mode, value_image({t.threshold}, t.type));
    prune(t, {SD(t.type, pruneCsr2csr_bufferSizeExt), SD(t.type, pruneCsr2csrNnz), SD(t.type, pruneCsr2csr)},
          source + arguments{threshold}, {}, reads, reference::keep_above(t.a, t.threshold, t.type), "csrRowPtrC");

    const owned info = prune_info();
    const double ranked = reference::percentage_threshold(t.a.values, percentage, t.type);
    prune(t,
          {SD(t.type, pruneCsr2csrByPercentage_bufferSize), SD(t.type, pruneCsr2csrNnzByPercentage),
           SD(t.type, pruneCsr2csrByPercentage)},
          source + arguments{percentage}, {info}, reads, reference::keep_above(t.a, ranked, t.type), "csrRowPtrC");
}

void compress(trial& t)
{
    const csr_matrix expected = reference::keep_above(t.a, t.threshold, t.type);
    const guarded_csr from(t.a, t.plain);
    const guarded_csr to(expected, t.plain, role::output);
    const guarded counts = blank_indices(t.a.rows);
    const scalar total = blank_total(t.mode);
    t.run(SDCZ(t.type, nnz_compress), {from.m, t.descriptor, from.values, from.offsets, counts, total, t.threshold},
          arrays_of(from, "csrRowPtrA", ""));
    EXPECT_TRUE(total.is(to.nnz));
    t.run(SDCZ(t.type, csr2csr_compress),
          {from.m, from.n, t.descriptor, from.values, from.indices, from.offsets, from.nnz, counts, to.values,
           to.indices, to.offsets, t.threshold},
          arrays_of(from, "csrRowPtrA", "csrColIndA") + inputs{{&counts, "nnzPerRow", from.nnz + 1}});
    EXPECT_TRUE(to.holds(expected));
}

} // namespace

std::vector<family> dense_and_prune_families()
{
    return {{"dense2csr", few_elements, dense_to_compressed},
            {"csr2dense", few_elements, compressed_to_dense},
            {"DenseToSparse", few_elements, dense_to_sparse},
            {"SparseToDense", few_elements, sparse_to_dense},
            {"pruneDense2csr", few_elements | real_values, prune_dense},
            {"pruneCsr2csr", real_values, prune_csr},
            {"csr2csr_compress", anything, compress}};
}

} // namespace clients::tests
