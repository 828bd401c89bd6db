#include "tests/robustness/chain.hpp"

namespace clients::tests {

using sprocket::rule;
using std::int64_t;

namespace {

std::vector<std::pair<void*, image>> images_of(const csr_matrix& a, const sprocket_matrix& view)
{
    return {{view.offsets, index_image(a.offsets, view.base, view.offset_type)},
            {view.column_indices, index_image(a.indices, view.base, view.index_type)},
            {view.values, value_image(a.values, view.value_type)}};
}

/// The matrix has no zero of its own, but dense and BSR add some.
rule lossless_rule(dice& roll, sprocket_format source, int64_t entries)
{
    const bool has_fill_in = source == SPROCKET_DENSE || source == SPROCKET_BSR;
    switch (roll.below(has_fill_in ? 3 : 12)) {
    case 0: return rule().keep_nonzero();
    case 1: return rule().keep_above(0);
    case 2: return rule().keep_largest(entries);
    case 3: return rule().keep_largest_per_row(entries);
    case 4: return rule().keep_n_of_m(4, 4);
    case 5: return rule().keep_relative(0);
    case 6: return rule().keep_band(INT64_MIN, INT64_MAX);
    default: return {};
    }
}

} // namespace

void chain::slab::lend_to(sprocket_matrix& view) const
{
    view.offsets = offsets.data();
    view.row_indices = row_indices.data();
    view.column_indices = column_indices.data();
    view.values = values.data();
}

int chain::run(std::uint64_t seed, int steps)
{
    random_case given(seed);
    const form first = given.any_form(SPROCKET_CSR);
    start(given.a, first);
    const bool prunes = given.roll.one_in(2);
    if (prunes) {
        const rule how = given.any_keep_rule();
        const coo_matrix entries = reference::to_coo(given.a);
        given.a = reference::to_csr(expected_result(entries, entries, first, how));
        convert(how, given.any_form(given.roll.pick({SPROCKET_CSR, SPROCKET_COO})), given.roll.one_in(2));
        entries_ = given.a.entries();
    }
    for (int step = 0; step < steps; ++step) {
        if (!take_typed_step(given.roll)) {
            take_native_step(given);
        }
    }

    rule back = rule().keep_nonzero();
    back.operation = transposed_ ? SPROCKET_TRANSPOSE : SPROCKET_NO_TRANSPOSE;
    convert(back, first, false);
    for (number& value : given.a.values) {
        value = conjugated_ ? std::conj(value) : value;
    }
    expect_now(given.a);
    return steps + (prunes ? 2 : 1);
}

void chain::start(const csr_matrix& a, const form& how)
{
    view_ = static_cast<const sprocket_matrix&>(how);
    view_.rows = a.rows;
    view_.columns = a.columns;
    view_.entries = entries_ = a.entries();
    current_.lend_to(view_);
    transposed_ = conjugated_ = false;
    history_.clear();
    for (const auto& [array, content] : images_of(a, view_)) {
        check_hip(
            hipMemcpyAsync(array, content.bytes.data(), content.bytes.size(), hipMemcpyHostToDevice, test_stream()));
    }
}

bool chain::convert(const rule& how, const form& to, bool without_wait)
{
    const bool transposes = how.operation != SPROCKET_NO_TRANSPOSE;
    sprocket_matrix target = static_cast<const sprocket_matrix&>(to);
    target.rows = transposes ? view_.columns : view_.rows;
    target.columns = transposes ? view_.rows : view_.columns;
    spare_.lend_to(target);

    const int64_t room = std::min(capacity, 12 * entries_ + 4096);
    if (to.format == SPROCKET_DENSE && target.rows * target.columns > room) {
        return false;
    }
    sprocket::plan plan(with_.context, view_, how, target);
    target.entries = plan.count();
    if (const bool blocks = to.format == SPROCKET_BSR;
        target.entries * (blocks ? to.block_height * to.block_width : 1) > room) {
        return false;
    }
    if (without_wait) {
        plan.convert(target);
    } else {
        plan.fill(target);
    }

    history_ += " > format " + std::to_string(to.format) + " by assembly " + std::to_string(how.assembly) + ", keep " +
                std::to_string(how.keep) + ", operation " + std::to_string(how.operation);
    std::swap(current_, spare_);
    view_ = target;
    transposed_ ^= transposes;
    conjugated_ ^= how.operation == SPROCKET_CONJUGATE_TRANSPOSE;
    return true;
}

void chain::take_native_step(random_case& given)
{
    dice& roll = given.roll;
    const bool may_turn = std::max(view_.rows, view_.columns) <= capacity;
    for (;;) {
        const sprocket_format format =
            roll.pick({SPROCKET_DENSE, SPROCKET_CSR, SPROCKET_CSR, SPROCKET_COO, SPROCKET_BSR, SPROCKET_SLICED_ELL,
                       may_turn ? SPROCKET_CSC : SPROCKET_CSR});
        rule how = lossless_rule(roll, view_.format, entries_);
        if (may_turn && roll.one_in(3)) {
            how.operation = roll.pick({SPROCKET_TRANSPOSE, SPROCKET_CONJUGATE_TRANSPOSE});
        }
        if (roll.one_in(4)) {
            const bool may_only_sort =
                format != SPROCKET_DENSE && format != SPROCKET_BSR && how.keep != SPROCKET_KEEP_N_OF_M;
            how.assembly =
                roll.pick({SPROCKET_ASSEMBLE_SUM, may_only_sort ? SPROCKET_ASSEMBLE_SORT : SPROCKET_ASSEMBLE_LAST});
        }
        how.refreshable = roll.one_in(6) ? 1 : 0;
        const form to = given.any_form(format);
        if (convert(how, to, roll.one_in(2))) {
            return;
        }
    }
}

bool chain::take_typed_step(dice& roll)
{
    const sprocket_matrix a = view_;
    const sprocket_value_type type = a.value_type;
    if (a.format != SPROCKET_CSR || a.offset_type != SPROCKET_INDEX32 || a.index_type != SPROCKET_INDEX32 ||
        type < SPROCKET_FLOAT32 || type > SPROCKET_COMPLEX128 || a.columns > capacity || roll.one_in(4)) {
        return false;
    }
    const owned& descriptor = descriptors_[a.base];
    if (roll.one_in(4)) {
        ROUTINE(Xcsr2coo).run({with_.handle, a.offsets, a.entries, a.rows, a.row_indices, a.base});
        view_.format = SPROCKET_COO;
        history_ += " > csr2coo";
        return true;
    }
    std::swap(current_, spare_);
    current_.lend_to(view_);
    if (roll.one_in(2)) {
        SDCZ(type, csr2csc)
            .run({with_.handle, a.rows, a.columns, a.entries, a.values, a.offsets, a.column_indices, view_.values,
                  view_.row_indices, view_.offsets, HIPSPARSE_ACTION_NUMERIC, a.base});
        view_.format = SPROCKET_CSC;
        history_ += " > csr2csc";
    } else {
        int total = -1;
        void* const counts = a.row_indices;
        SDCZ(type, nnz_compress).run({with_.handle, a.rows, descriptor, a.values, a.offsets, counts, &total, 0});
        EXPECT_EQ(total, entries_) << history_;
        SDCZ(type, csr2csr_compress)
            .run({with_.handle, a.rows, a.columns, descriptor, a.values, a.column_indices, a.offsets, a.entries, counts,
                  view_.values, view_.column_indices, view_.offsets, 0});
        history_ += " > csr2csr_compress";
    }
    return true;
}

void chain::expect_now(const csr_matrix& expected) const
{
    ASSERT_EQ(view_.entries, expected.entries()) << history_;
    for (const auto& [array, content] : images_of(expected, view_)) {
        image found = content;
        check_hip(hipMemcpyAsync(found.bytes.data(), array, found.bytes.size(), hipMemcpyDeviceToHost, test_stream()));
        check_hip(hipStreamSynchronize(test_stream()));
        ASSERT_TRUE(same_bits(found, content)) << history_;
    }
}

} // namespace clients::tests
