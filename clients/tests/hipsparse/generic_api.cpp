#include "tests/hipsparse/generic_api.hpp"

#include "tests/support/sums.hpp"

#include <cmath>

namespace clients::tests {
namespace {

coo_matrix in_whole_blocks(const csr_matrix& a, storage as)
{
    coo_matrix entries = reference::to_coo(a);
    if (as.format == SPROCKET_BSR) {
        entries.rows += (as.size - a.rows % as.size) % as.size;
        entries.columns += (as.size - a.columns % as.size) % as.size;
    }
    return entries;
}

reference::stored_matrix store(const coo_matrix& a, storage as, const layout& form)
{
    sprocket_matrix target = {};
    target.format = as.format;
    target.order = form.order;
    target.block_height = target.block_width = as.size;
    target.slice_height = as.size;
    reference::stored_matrix stored = reference::store(a, target);
    for (std::size_t i = 0; i < stored.column_indices.size(); ++i) {
        if (stored.column_indices[i] == reference::padding) {
            stored.column_indices[i] -= form.base;
            stored.values[i] = form.type == SPROCKET_INT8 ? 99 : NAN;
        }
    }
    return stored;
}

std::string library_name(const testing::TestParamInfo<bool>& is_vendor)
{
    return is_vendor.param ? "cusparse" : "sprocket";
}

} // namespace

#ifdef SPROCKET_TEST_CUSPARSE
static_assert(int{HIPSPARSE_FORMAT_BSR} == CUSPARSE_FORMAT_SLICED_ELLPACK &&
              int{HIPSPARSE_FORMAT_SLICED_ELL} == CUSPARSE_FORMAT_BSR);
INSTANTIATE_TEST_SUITE_P(Vendor, EitherLibrary, testing::Values(true), library_name);
#endif
INSTANTIATE_TEST_SUITE_P(Sample, EitherLibrary, testing::Values(false), library_name);

bool generic_api::offers(const routine& call, const arguments& given) const
{
    const hipsparseStatus_t status = call(given);
    EXPECT_TRUE(status == ok || (is_vendor && status == unsupported))
        << call.name() << " gave " << hipsparseGetErrorName(status) << ": " << sprocket_last_error();
    return status == ok;
}

std::optional<guarded> generic_api::buffer_for(const routine& query, const arguments& given) const
{
    std::size_t bytes = 0;
    return offers(query, given + arguments{&bytes}) ? std::make_optional<guarded>(bytes) : std::nullopt;
}

owned generic_api::dense_vector(const guarded& values, std::int64_t size, sprocket_value_type type) const
{
    return make(CALL(*this, CreateDnVec), {size, values, data_type(type)}, CALL(*this, DestroyDnVec));
}

EitherLibrary::EitherLibrary() : api{GetParam(), handle}
{
    if (api.is_vendor) {
        vendor_handle_ = make(CALL(api, Create), {}, CALL(api, Destroy));
        api.handle = vendor_handle_.get();
        CALL(api, SetStream).run({api.handle, test_stream()});
    }
}

void EitherLibrary::TearDown()
{
    EXPECT_GT(cases_run, 0);
    RecordProperty("cases", cases_run);
}

described_matrix::described_matrix(const generic_api& api, const csr_matrix& a, storage as, const layout& form)
    : entries(in_whole_blocks(a, as)), stored(store(entries, as, form)),
      outer(as.format == SPROCKET_COO ? index_image(stored.row_indices, form.base, form.index_type)
                                      : index_image(stored.offsets, form.base, form.offset_type),
            form.misaligned),
      inner(index_image(as.format == SPROCKET_CSC ? stored.row_indices : stored.column_indices, form.base,
                        form.index_type),
            form.misaligned),
      values(value_image(stored.values, form.type), form.misaligned)
{
    const arguments shape = {a.rows, a.columns, a.entries()};
    const arguments coo_rest = {outer, inner, values, index_type(form.index_type), form.base, data_type(form.type)};
    arguments rest = coo_rest;
    rest.insert(rest.begin() + 3, index_type(form.offset_type));
    const auto create = [&](const routine& call, const arguments& given) {
        descriptor = make(call, given, CALL(api, DestroySpMat));
    };
    switch (as.format) {
    case SPROCKET_COO: create(CALL(api, CreateCoo), shape + coo_rest); break;
    case SPROCKET_CSR: create(CALL(api, CreateCsr), shape + rest); break;
    case SPROCKET_CSC: create(CALL(api, CreateCsc), shape + rest); break;
    case SPROCKET_BSR:
        create(CALL(api, CreateBsr),
               arguments{entries.rows / as.size, entries.columns / as.size, stored.entries, as.size, as.size} + rest +
                   arguments{form.order == SPROCKET_ROW_MAJOR ? HIPSPARSE_ORDER_ROW : HIPSPARSE_ORDER_COL});
        break;
    default: create(CALL(api, CreateSlicedEll), shape + arguments{stored.entries, as.size} + rest);
    }
}

std::optional<image> checked_spmv(const generic_api& api, csr_matrix a, const product_settings& settings)
{
    const auto& [as, operation, form, computed, content, mode, overwrites, with_buffer] = settings;
    SCOPED_TRACE(testing::Message() << "format " << as.format << " of " << as.size << ", operation " << operation
                                    << ", base " << form.base << ", order " << form.order << ", "
                                    << format_of(form.type).name << " in " << format_of(computed).name);
    a.values = generate::values(a.entries(), form.type, content, 1);
    const described_matrix matrix(api, a, as, form);
    const coo_matrix op = reference::operated(matrix.entries, operation);

    const sprocket_value_type x_type = format_of(form.type).bytes() < 4 ? form.type : computed;
    const double imaginary = format_of(computed).parts - 1;
    const number alpha(-2, imaginary);
    const number beta = overwrites ? 0 : number(3, -imaginary);
    const number_list host_x = generate::values(op.columns, x_type, content, 2);
    const number_list host_y = generate::values(op.rows, computed, generate::content::ties, 3);
    const image old_y = value_image(host_y, computed);
    const guarded x(value_image(host_x, x_type), form.misaligned);
    const guarded y(overwrites ? blank(old_y) : old_y, form.misaligned);
    const scalar device_alpha(mode, value_image({alpha}, computed));
    const scalar device_beta(mode, value_image({beta}, computed));
    const owned in = api.dense_vector(x, op.columns, x_type);
    const owned out = api.dense_vector(y, op.rows, computed);

    CALL(api, SetPointerMode).run({api.handle, mode});
    // cuSPARSE refuses to conjugate real numbers.
    const bool only_transposes = api.is_vendor && imaginary == 0 && operation == SPROCKET_CONJUGATE_TRANSPOSE;
    const arguments given = {api.handle,
                             only_transposes ? SPROCKET_TRANSPOSE : operation,
                             device_alpha,
                             matrix.descriptor,
                             in,
                             device_beta,
                             out,
                             data_type(computed),
                             HIPSPARSE_SPMV_ALG_DEFAULT};
    const std::optional<guarded> buffer = api.buffer_for(CALL(api, SpMV_bufferSize), given);
    if (!buffer) {
        return std::nullopt;
    }
    const arguments all = given + arguments{with_buffer ? buffer->data() : nullptr};
    if (!api.is_vendor) {
        ROUTINE(SpMV_preprocess).run(all);
    }
    if (!api.offers(CALL(api, SpMV), all)) {
        return std::nullopt;
    }
    image result = y.download();
    EXPECT_TRUE(within_rounding(result, reference::multiply(alpha, op, host_x, beta, host_y),
                                content == generate::content::ties));
    return result;
}

} // namespace clients::tests
