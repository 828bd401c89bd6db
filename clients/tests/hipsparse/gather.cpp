// gthr, gthrz, sctr, Gather and Scatter.
#include "tests/hipsparse/fixtures.hpp"

namespace clients::tests {
namespace {

/// A dense vector y and a sparse one x, with what each routine makes of them.
struct vectors {
    layout form;
    index_list positions;
    number_list y;
    number_list x;
    guarded indices{index_image(positions, form.base, form.index_type), form.misaligned};
    guarded dense{value_image(y, form.type), form.misaligned};
    guarded sparse{value_image(x, form.type), form.misaligned};

    static vectors random(std::int64_t count, const layout& form)
    {
        const std::int64_t size = 2 * count + 3;
        index_list positions = generate::permutation(size, count);
        positions.resize(count);
        return {form, positions, generate::values(size, form.type, generate::content::special, 1),
                generate::values(count, form.type, generate::content::special, 2)};
    }

    owned describe_y(sprocket_value_type type) const
    {
        return make(ROUTINE(CreateDnVec), {y.size(), dense, data_type(type)}, ROUTINE(DestroyDnVec));
    }

    owned describe_x() const
    {
        return make(ROUTINE(CreateSpVec),
                    {y.size(), x.size(), indices, sparse, index_type(form.index_type), form.base, data_type(form.type)},
                    ROUTINE(DestroySpVec));
    }

    number_list y_with(const number_list& values) const
    {
        number_list changed = y;
        for (std::size_t i = 0; i < positions.size(); ++i) {
            changed[positions[i]] = values[i];
        }
        return changed;
    }

    void expect(const number_list& expected_y, const number_list& expected_x) const
    {
        EXPECT_TRUE(dense.holds(value_image(expected_y, form.type)));
        EXPECT_TRUE(sparse.holds(value_image(expected_x, form.type)));
    }

    void expect_gathered() const { expect(y, reference::gather(y, positions)); }
    void expect_scattered() const { expect(y_with(x), x); }
};

class Gather : public WithHandle {
protected:
    /// Counts around the size of a tile, in each type and base.
    template <class Check>
    static void for_each_case(sprocket_index_type width, Check check)
    {
        for (const std::int64_t count : {0, 1, 1025, 2048, has_gpu() ? 1'000'003 : 4099}) {
            for (int turn = 0; turn < 8; ++turn) {
                layout form{value_types[turn / 2], turn % 2, width, width};
                form.misaligned = turn % 3 == 0;
                check(vectors::random(count, form));
            }
        }
    }
};

TEST_F(Gather, GthrLeavesTheSourceAlone)
{
    for_each_case(SPROCKET_INDEX32, [&](const vectors& v) {
        SDCZ(v.form.type, gthr).run({handle, v.x.size(), v.dense, v.sparse, v.indices, v.form.base});
        v.expect_gathered();
    });
}

TEST_F(Gather, GthrzZeroesWhatItTakes)
{
    for_each_case(SPROCKET_INDEX32, [&](const vectors& v) {
        SDCZ(v.form.type, gthrz).run({handle, v.x.size(), v.dense, v.sparse, v.indices, v.form.base});
        v.expect(v.y_with(number_list(v.x.size())), reference::gather(v.y, v.positions));
    });
}

TEST_F(Gather, SctrLeavesTheRestAlone)
{
    for_each_case(SPROCKET_INDEX32, [&](const vectors& v) {
        SDCZ(v.form.type, sctr).run({handle, v.x.size(), v.sparse, v.indices, v.dense, v.form.base});
        v.expect_scattered();
    });
}

TEST_F(Gather, GenericFormsTakeBothIndexWidths)
{
    for (const sprocket_index_type width : {SPROCKET_INDEX32, SPROCKET_INDEX64}) {
        for_each_case(width, [&](const vectors& v) {
            ROUTINE(Gather).run({handle, v.describe_y(v.form.type), v.describe_x()});
            v.expect_gathered();
        });
        for_each_case(width, [&](const vectors& v) {
            ROUTINE(Scatter).run({handle, v.describe_x(), v.describe_y(v.form.type)});
            v.expect_scattered();
        });
    }
}

TEST_F(Gather, RefusesEachBadArgument)
{
    for (const sprocket_value_type type : value_types) {
        const vectors v{{type, 1}, {3, 0}, {1, 2, 3, 4}, {5, 6}};
        const arguments head{required(handle), extent(2)};
        SDCZ(type, sctr)
            .run_after_refusals(head +
                                arguments{required(v.sparse), required(v.indices), required(v.dense), choice(1)});
        v.expect({6, 2, 3, 5}, {5, 6});
        for (const routine& call : {SDCZ(type, gthr), SDCZ(type, gthrz)}) {
            call.run_after_refusals(head +
                                    arguments{required(v.dense), required(v.sparse), required(v.indices), choice(1)});
        }
        v.expect({0, 2, 3, 0}, {5, 6});

        const owned x = v.describe_x();
        const owned y = v.describe_y(type);
        const owned other = v.describe_y(type == SPROCKET_FLOAT32 ? SPROCKET_FLOAT64 : SPROCKET_FLOAT32);
        const argument dense = required(y).or_bad(other, unsupported);
        ROUTINE(Scatter).run_after_refusals({required(handle), required(x), dense});
        ROUTINE(Gather).run_after_refusals({required(handle), dense, required(x)});
        v.expect({6, 2, 3, 5}, {5, 6});
    }
}

TEST_F(Gather, NeedsNoPointerForNoEntries)
{
    for (const routine& call : {ROUTINE(Sgthr), ROUTINE(Dgthrz), ROUTINE(Zsctr)}) {
        call.run_after_refusals({required(handle), extent(0), nullptr, nullptr, nullptr, choice(0)});
    }
}

} // namespace
} // namespace clients::tests
