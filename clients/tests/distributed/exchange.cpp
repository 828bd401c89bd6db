// Assembly and transposition across ranks, against one device on the joined input.
#include "tests/distributed/world.hpp"

#include <numeric>

namespace clients::tests {
namespace {

using sprocket::rule;
using std::int64_t;

using exchange_handle = std::unique_ptr<sprocket_exchange, decltype(&sprocket_exchange_destroy)>;

coo_matrix entries_between(const coo_matrix& a, int64_t first, int64_t last)
{
    index_list positions(last - first);
    std::iota(positions.begin(), positions.end(), first);
    return reference::gather(a, positions);
}

/// In their order.
coo_matrix rows_between(const coo_matrix& a, int64_t first, int64_t last)
{
    coo_matrix part{last - first, a.columns};
    for (int64_t i = 0; i < a.entries(); ++i) {
        if (a.row_indices[i] >= first && a.row_indices[i] < last) {
            part.row_indices.push_back(a.row_indices[i] - first);
            part.column_indices.push_back(a.column_indices[i]);
            part.values.push_back(a.values[i]);
        }
    }
    return part;
}

/// A whole matrix, and how it and the result are cut among the ranks.
struct spread_case {
    spread_case(coo_matrix whole, const form& from, const form& to, const rule& how, dice& roll)
        : a(std::move(whole)), from(from), to(to), how(how),
          source_cuts(cuts_of(from.format == SPROCKET_COO ? a.entries() : a.rows, roll)),
          target_cuts(cuts_of(how.operation == SPROCKET_NO_TRANSPOSE ? a.rows : a.columns, roll))
    {
    }

    coo_matrix own_source() const
    {
        const auto cut = from.format == SPROCKET_COO ? entries_between : rows_between;
        return cut(a, source_cuts[world().rank], source_cuts[world().rank + 1]);
    }

    int64_t own_rows() const { return target_cuts[world().rank + 1] - target_cuts[world().rank]; }
    int64_t width() const { return how.operation == SPROCKET_NO_TRANSPOSE ? a.columns : a.rows; }

    /// By the serial reference, which one device is held to bit for bit.
    coo_matrix own_result() const
    {
        rule summed = how;
        summed.assembly = how.assembly != SPROCKET_ASSEMBLE_NONE ? how.assembly : SPROCKET_ASSEMBLE_SUM;
        // Transposed first, so that the reference needs no offsets for the source's rows.
        const bool transposes = std::exchange(summed.operation, SPROCKET_NO_TRANSPOSE) != SPROCKET_NO_TRANSPOSE;
        const coo_matrix turned = transposes ? reference::transpose(a) : a;
        coo_matrix whole = expected_result(turned, turned, form(SPROCKET_COO, from.value_type), summed);
        for (number& value : whole.values) {
            value = how.operation == SPROCKET_CONJUGATE_TRANSPOSE ? std::conj(value) : value;
        }
        return rows_between(whole, target_cuts[world().rank], target_cuts[world().rank + 1]);
    }

    coo_matrix a;
    form from;
    form to;
    rule how;
    index_list source_cuts;
    index_list target_cuts;
};

/// One rank's calls, whose arguments a test may spoil first.
struct own_calls {
    explicit own_calls(const spread_case& whole)
        : whole(whole), source(whole.own_source(), whole.from), source_view(source.view), how(whole.how),
          shape(device_matrix(whole.own_rows(), whole.width(), whole.to, 0).view)
    {
    }

    sprocket_status create(sprocket_context* context, const sprocket_group& group = world())
    {
        sprocket_exchange* made = nullptr;
        const sprocket_status status =
            sprocket_exchange_create(context, &group, &source_view, &how, &shape, &made, &entries);
        exchange.reset(made);
        EXPECT_EQ(made != nullptr, status == SPROCKET_SUCCESS);
        return status;
    }

    sprocket_status fill(int64_t lacking = 0)
    {
        target = std::make_unique<device_matrix>(shape.rows, shape.columns, whole.to, entries - lacking);
        return sprocket_exchange_fill(exchange.get(), &target->view);
    }

    sprocket_status refresh(const void* values)
    {
        return sprocket_exchange_refresh(exchange.get(), values, target->view.values);
    }

    sprocket_status run_all(sprocket_context* context)
    {
        sprocket_status status = create(context);
        status = status == SPROCKET_SUCCESS ? fill() : status;
        return status == SPROCKET_SUCCESS && how.refreshable != 0 ? refresh(source.view.values) : status;
    }

    const spread_case& whole;
    device_matrix source;
    sprocket_matrix source_view;
    rule how;
    sprocket_matrix shape;
    int64_t entries = -1;
    std::unique_ptr<device_matrix> target;
    exchange_handle exchange{nullptr, sprocket_exchange_destroy};
};

void expect_result(spread_case whole)
{
    own_calls own(whole);
    EXPECT_EQ(own.create(test_context().get()), SPROCKET_SUCCESS) << sprocket_last_error();
    EXPECT_EQ(own.entries, whole.own_result().entries());
    EXPECT_EQ(own.fill(), SPROCKET_SUCCESS) << sprocket_last_error();
    EXPECT_TRUE(own.target->holds(whole.own_result()));
    if (whole.how.refreshable != 0) {
        whole.a = with_values(whole.a, whole.from.value_type, generate::content::ties, 77);
        const device_matrix later(whole.own_source(), whole.from);
        EXPECT_EQ(own.refresh(later.view.values), SPROCKET_SUCCESS) << sprocket_last_error();
        EXPECT_TRUE(own.target->holds(whole.own_result())) << " after the refresh";
    }
}

TEST(Exchange, GivesWhatOneDeviceGivesForTheJoinedInput)
{
    for (std::uint64_t seed = 1; seed <= 60; ++seed) {
        SCOPED_TRACE(seed);
        dice roll(seed);
        const auto type = roll.pick({SPROCKET_FLOAT32, SPROCKET_FLOAT64, SPROCKET_BFLOAT16, SPROCKET_COMPLEX128,
                                     SPROCKET_INT8, SPROCKET_PATTERN});
        // With few positions, runs of duplicates are long enough for the tree of sums.
        const int64_t rows = roll.pick<int64_t>({1, 3, 200, 1500});
        const generate::shape shape = generate::ragged("", rows, roll.pick<int64_t>({2, 40, 3000}), 2);
        coo_matrix a = scrambled_matrix(shape, type, generate::content::uniform, seed);
        if (roll.one_in(4)) {
            std::fill_n(a.row_indices.begin(), a.entries() / 2, 0);
            std::fill_n(a.column_indices.begin(), a.entries() / 2, 1);
        }
        const form from =
            form(roll.pick({SPROCKET_COO, SPROCKET_CSR}), type).varied(static_cast<int>(roll.below(1 << 30)));
        a = from.format == SPROCKET_CSR ? reference::to_coo(reference::to_csr(a)) : a;
        rule how = rule().assemble(
            roll.pick({SPROCKET_ASSEMBLE_NONE, SPROCKET_ASSEMBLE_SUM, SPROCKET_ASSEMBLE_SORT, SPROCKET_ASSEMBLE_LAST}));
        how.operation = roll.pick({SPROCKET_NO_TRANSPOSE, SPROCKET_TRANSPOSE, SPROCKET_CONJUGATE_TRANSPOSE});
        how.refreshable = type != SPROCKET_PATTERN && roll.one_in(2) ? 1 : 0;
        expect_result({a, from, form(SPROCKET_CSR, type).varied(static_cast<int>(roll.below(1 << 30))), how, roll});
    }
}

TEST(Exchange, TakesIndicesBeyond32BitsAndNoEntries)
{
    dice roll(1);
    form from(SPROCKET_COO);
    form to(SPROCKET_CSR);
    from.index_type = to.index_type = SPROCKET_INDEX64;
    constexpr int64_t far = int64_t{1} << 40;
    expect_result({{4, far, {3, 0, 3, 1}, {far - 1, 5, far - 1, far / 2}, {1, 2, 3, 4}}, from, to, rule(), roll});
    expect_result(
        {{far, 4, {far - 1, 5, far - 1, far / 2}, {3, 0, 3, 1}, {1, 2, 3, 4}}, from, to, rule().transpose(), roll});
    expect_result({{7, 9}, from, to, rule().allow_refresh(), roll});
    expect_result({{0, 0}, form(SPROCKET_CSR), to, rule().transpose(), roll});
}

/// Each rank has `share` entries at random, and owns equally many rows.
spread_case even_case(int64_t share)
{
    const int64_t ranks = world().size;
    dice roll(share);
    coo_matrix a{share / 8 * ranks, share / 8 * ranks};
    for (int64_t i = 0; i < share * ranks; ++i) {
        a.row_indices.push_back(roll.below(a.rows));
        a.column_indices.push_back(roll.below(a.columns));
        a.values.emplace_back(static_cast<double>(i % 100));
    }
    form from(SPROCKET_COO);
    from.index_type = SPROCKET_INDEX64;
    spread_case whole(a, from, form(SPROCKET_CSR), rule().allow_refresh(), roll);
    for (int rank = 0; rank <= ranks; ++rank) {
        whole.source_cuts[rank] = rank * share;
        whole.target_cuts[rank] = rank * (share / 8);
    }
    return whole;
}

/// A band whose rows are cut evenly, so that most entries stay on their ranks. Each comes `copies` times.
spread_case band_case(int64_t own_rows, int copies, const form& from, const form& to, const rule& how)
{
    const int64_t order = own_rows * world().size;
    coo_matrix a{order, order};
    index_list entries_before{0};
    for (int64_t row = 0; row < order; ++row) {
        for (int copy = 0; copy < copies; ++copy) {
            for (const int64_t column : {row - 7, row - 1, row, row + 2, row + 5}) {
                if (column >= 0 && column < order) {
                    // In COO, some copies come from the ranks of other rows.
                    a.row_indices.push_back(from.format == SPROCKET_COO ? (row + order + copy % 3 - 1) % order : row);
                    a.column_indices.push_back(column);
                    a.values.emplace_back(1);
                }
            }
        }
        entries_before.push_back(a.entries());
    }
    dice roll(1);
    spread_case whole(with_values(a, from.value_type, generate::content::uniform, 5), from, to, how, roll);
    for (int rank = 0; rank <= world().size; ++rank) {
        whole.target_cuts[rank] = rank * own_rows;
        whole.source_cuts[rank] = from.format == SPROCKET_COO ? entries_before[rank * own_rows] : rank * own_rows;
    }
    return whole;
}

TEST(Exchange, PutsTheEntriesThatStayBetweenThoseOfEarlierAndLaterRanks)
{
    dice roll(1);
    for (const auto format : {SPROCKET_COO, SPROCKET_CSR}) {
        for (const auto type : {SPROCKET_FLOAT32, SPROCKET_COMPLEX128, SPROCKET_INT8, SPROCKET_PATTERN}) {
            for (const auto operation : {SPROCKET_NO_TRANSPOSE, SPROCKET_TRANSPOSE, SPROCKET_CONJUGATE_TRANSPOSE}) {
                for (const int copies : {1, 1, 4}) {
                    SCOPED_TRACE(testing::Message() << format << " " << type << " " << operation << " " << copies);
                    rule how = rule().assemble(roll.pick({SPROCKET_ASSEMBLE_NONE, SPROCKET_ASSEMBLE_SORT}));
                    how.operation = operation;
                    expect_result(
                        band_case(40, copies, form(format, type).varied(static_cast<int>(roll.below(1 << 30))),
                                  form(SPROCKET_CSR, type).varied(static_cast<int>(roll.below(1 << 30))), how));
                }
            }
        }
    }
}

spread_case transposed_band()
{
    return band_case(40, 1, form(SPROCKET_CSR), form(SPROCKET_CSR), rule().transpose());
}

TEST(Exchange, SortsAfterAllIfOneRanksSourceHasADuplicate)
{
    for (int culprit = 0; culprit < world().size; ++culprit) {
        spread_case whole = transposed_band();
        const index_list& rows = whole.a.row_indices;
        const auto first = std::lower_bound(rows.begin(), rows.end(), whole.source_cuts[culprit]) - rows.begin();
        whole.a.column_indices[first + 1] = whole.a.column_indices[first];
        expect_result(whole);
    }
}

TEST(Exchange, SendsEachEntryOnceAndThenOnlyItsValue)
{
    constexpr int64_t share = 20'000;
    constexpr int64_t agreements = 1000;
    const spread_case whole = even_case(share);
    const int64_t leaving =
        share - rows_between(whole.own_source(), whole.target_cuts[world().rank], whole.target_cuts[world().rank + 1])
                    .entries();
    counting_group group(world());
    own_calls own(whole);
    EXPECT_EQ(own.create(test_context().get(), group), SPROCKET_SUCCESS);
    EXPECT_EQ(own.fill(), SPROCKET_SUCCESS);
    EXPECT_NEAR(std::exchange(group.sent_bytes, 0), 12 * leaving, agreements);
    EXPECT_EQ(own.refresh(own.source.view.values), SPROCKET_SUCCESS);
    EXPECT_NEAR(group.sent_bytes, 4 * leaving, agreements);
}

TEST(ExchangeFailure, ABadArgumentOfOneRankIsReportedByAll)
{
    const spread_case whole = even_case(80);
    with_each_culprit([&](bool is_culprit, const std::string& named) {
        const auto expect_refusal = [&](auto spoil, sprocket_status status, const std::string& words) {
            own_calls own(whole);
            if (is_culprit) {
                spoil(own);
            }
            EXPECT_TRUE(fails(own.create(test_context().get()), status, words));
        };
        coo_matrix damaged = whole.own_source();
        damaged.row_indices[17] = damaged.rows;
        expect_refusal([&](own_calls& own) { own.source.assign(damaged); }, SPROCKET_INVALID_MATRIX,
                       named + "source.row_indices at position 17");
        expect_refusal([](own_calls& own) { own.source_view.values = nullptr; }, SPROCKET_INVALID_ARGUMENT,
                       named + "source.values");
        expect_refusal([](own_calls& own) { own.how.keep_above(1); }, SPROCKET_NOT_SUPPORTED, named + "across ranks");
        expect_refusal([](own_calls& own) { ++own.shape.rows; }, SPROCKET_INVALID_ARGUMENT, "the ranks' targets make");
        expect_refusal([](own_calls& own) { ++own.shape.columns; }, SPROCKET_INVALID_ARGUMENT,
                       named + "the ranks' targets make");
        if (world().size > 1) {
            expect_refusal([](own_calls& own) { ++own.source_view.columns; }, SPROCKET_INVALID_ARGUMENT,
                           "source.columns differs");
            expect_refusal([](own_calls& own) { own.how.transpose(); }, SPROCKET_INVALID_ARGUMENT,
                           "rule.operation differs");
        }

        own_calls own(whole);
        EXPECT_TRUE(fails(own.create(is_culprit ? nullptr : test_context().get()), SPROCKET_INVALID_ARGUMENT,
                          named + "context"));
        EXPECT_EQ(own.create(test_context().get()), SPROCKET_SUCCESS);
        EXPECT_TRUE(fails(is_culprit ? sprocket_group_agree(&world(), SPROCKET_OUT_OF_MEMORY, "no room") : own.fill(),
                          SPROCKET_OUT_OF_MEMORY, named + "no room"));
        EXPECT_TRUE(fails(own.fill(is_culprit ? 1 : 0), SPROCKET_OVERFLOW, named));
        EXPECT_EQ(own.fill(), SPROCKET_SUCCESS);
        EXPECT_TRUE(fails(own.refresh(is_culprit ? nullptr : own.source.view.values), SPROCKET_INVALID_ARGUMENT,
                          named + "source_values"));
        EXPECT_EQ(own.refresh(own.source.view.values), SPROCKET_SUCCESS);
        EXPECT_TRUE(own.target->holds(whole.own_result()));
    });
}

TEST(ExchangeFailure, AFillThatReadsTheSourceCanBeRepeated)
{
    const spread_case whole = transposed_band();
    with_each_culprit([&](bool is_culprit, const std::string& named) {
        own_calls own(whole);
        EXPECT_EQ(own.create(test_context().get()), SPROCKET_SUCCESS);
        EXPECT_TRUE(fails(own.fill(is_culprit ? 1 : 0), SPROCKET_OVERFLOW, named));
        sprocket_matrix spoilt = own.target->view;
        spoilt.rows += is_culprit ? 1 : 0;
        EXPECT_TRUE(fails(sprocket_exchange_fill(own.exchange.get(), &spoilt), SPROCKET_INVALID_ARGUMENT, named));
        const device_matrix roomy(own.shape.rows, own.shape.columns, whole.to, own.entries);
        spoilt = roomy.view;
        spoilt.offsets = is_culprit ? own.source.view.offsets : spoilt.offsets;
        EXPECT_TRUE(fails(sprocket_exchange_fill(own.exchange.get(), &spoilt), SPROCKET_INVALID_ARGUMENT,
                          named + "target.offsets overlaps source.offsets"));
        EXPECT_EQ(own.fill(), SPROCKET_SUCCESS);
        EXPECT_TRUE(own.target->holds(whole.own_result()));
    });
}

void expect_each_allocation_to_be_able_to_fail(const spread_case& whole)
{
    with_each_culprit([&](bool is_culprit, const std::string& named) {
        sprocket_status status = SPROCKET_OUT_OF_MEMORY;
        int request = 0;
        for (; status == SPROCKET_OUT_OF_MEMORY; ++request) {
            watched_context watched;
            watched.refused_request = is_culprit ? request : -1;
            status = own_calls(whole).run_all(watched.context.get());
            EXPECT_TRUE(status == SPROCKET_SUCCESS || fails(status, SPROCKET_OUT_OF_MEMORY, named));
            EXPECT_EQ(watched.memory.held_bytes, 0U);
        }
        EXPECT_GT(request, 8);
    });
}

TEST(ExchangeFailure, EachAllocationOfOneRankMayFail)
{
    expect_each_allocation_to_be_able_to_fail(even_case(80));
    expect_each_allocation_to_be_able_to_fail(transposed_band());
    expect_each_allocation_to_be_able_to_fail(band_case(40, 4, form(SPROCKET_COO), form(SPROCKET_CSR), rule()));
}

} // namespace
} // namespace clients::tests
