#include "tests/support/whole_rule.hpp"

#include "reference/rules.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace clients::tests {

using std::int64_t;

namespace {

/// Where the value lies that reference::store lists as number i.
int64_t position_in(const sprocket_matrix& view, int64_t i)
{
    const int64_t line = view.order == SPROCKET_ROW_MAJOR ? view.columns : view.rows;
    return view.format == SPROCKET_DENSE && view.leading_dimension != 0 ? i / line * view.leading_dimension + i % line
                                                                        : i;
}

int64_t length_of(const sprocket_matrix& view, std::size_t values)
{
    return values == 0 ? 0 : position_in(view, static_cast<int64_t>(values) - 1) + 1;
}

int64_t cells_of(const sprocket_matrix& view)
{
    return view.format == SPROCKET_BSR || view.format == SPROCKET_BLOCKED_ELL ? view.block_height * view.block_width
                                                                              : 1;
}

coo_matrix draw_matrix(const whole_case& c, dice& roll)
{
    const bool scrambles = c.is_scrambled && c.from.format != SPROCKET_DENSE && c.from.format != SPROCKET_BSR;
    const int rarity = roll.pick({1, 2, 5});
    coo_matrix a{c.rows, c.columns};
    for (int64_t i = 0; i < c.rows * c.columns; ++i) {
        const int64_t at = scrambles ? roll.below(c.rows * c.columns) : i;
        if (at / c.columns % 7 != 5 && roll.one_in(rarity)) {
            a.row_indices.push_back(at / c.columns);
            a.column_indices.push_back(at % c.columns);
        }
    }
    a.values = draw_values(roll, a.entries(), c.from.value_type, c.has_specials);
    return a;
}

class whole_run {
public:
    whole_run(whole_case& c, dice& roll)
        : c_(c), rule_(c.rule), roll_(roll), stored_(reference::store(draw_matrix(c, roll), c.from)),
          source_(c.rows, c.columns, stored_, c.from), length_(length_of(source_.view, stored_.values.size()))
    {
        if (c.from.is_stated) {
            source_.view.known = c.is_scrambled ? SPROCKET_KNOWN_WELL_FORMED : SPROCKET_KNOWN_CANONICAL;
        }
        draw_arrays();
        expected_ = reference::convert(entry_positions(), by_position(), source_.view, rule_, c.to.format);
    }

    bool run()
    {
        const int64_t entries = reference::store(numbered(), c_.to).entries;
        const device_matrix separate(expected_.rows, expected_.columns, c_.to, entries + (c_.converts ? 3 : 0));
        const device_matrix& target = c_.is_in_place ? source_ : separate;
        const guarded cuts(c_.has_cuts ? expected_.cuts.size() * sizeof(double) : 0);
        rule_.cuts = cuts;
        sprocket_plan* created = nullptr;
        const sprocket_status status =
            sprocket_plan_create(test_context().get(), &source_.view, &rule_, &target.view, &created);
        const std::unique_ptr<sprocket_plan, void (*)(sprocket_plan*)> plan(created, sprocket_plan_destroy);
        if (status == SPROCKET_NOT_SUPPORTED) {
            return false;
        }
        sprocket::check(status);
        const char* route = nullptr;
        sprocket::check(sprocket_plan_explain(created, &route));
        SCOPED_TRACE(route);
        check(created, target, entries);
        if (c_.has_cuts) {
            expect_cuts(cuts.download());
        }
        if (c_.converts && entries > 0 && c_.to.format != SPROCKET_DENSE) {
            expect_overflow(created, entries);
        }
        return true;
    }

private:
    void* upload(const image& content) { return arrays_.emplace_back(content, c_.from.misaligned); }

    void draw_arrays()
    {
        const auto draw_list = [&](int64_t length, int64_t among, std::optional<index_list>& list) -> void* {
            if (length < 0) {
                return nullptr;
            }
            std::generate_n(std::back_inserter(list.emplace()), length, [&] { return roll_.below(among); });
            if (c_.lists_rise && length <= among) {
                list->clear();
                for (int64_t i = 0; i < among; ++i) {
                    if (roll_.below(among - i) < length - static_cast<int64_t>(list->size())) {
                        list->push_back(i);
                    }
                }
            }
            index_list padded = *list;
            padded.push_back(-7); // so that an empty list has an address
            return upload(
                index_image(padded, c_.from.format == SPROCKET_DENSE ? 0 : c_.from.base, rule_.selection_type));
        };
        const auto draw_factors = [&](bool is_wanted, int64_t length, number_list& factors) {
            std::generate_n(std::back_inserter(factors), is_wanted ? length : 0,
                            [&] { return roll_.pick({0.0, 1.0, 1.0, 2.0, 3.0, 6.0}); });
            return upload(value_image(factors, rule_.scale_type));
        };
        rule_.selected_rows = draw_list(c_.selected_rows, c_.rows, rule_.row_list);
        rule_.selected_columns = draw_list(c_.selected_columns, c_.columns, rule_.column_list);
        rule_.row_scale = draw_factors(c_.scales_rows, rule_.row_list ? c_.selected_rows : c_.rows, rule_.row_factors);
        rule_.column_scale =
            draw_factors(c_.scales_columns, rule_.column_list ? c_.selected_columns : c_.columns, rule_.column_factors);
        if (rule_.keep == SPROCKET_KEEP_MASK || rule_.mask_side != SPROCKET_BOTH_SIDES) {
            std::generate_n(std::back_inserter(rule_.mask_bytes), length_,
                            [&] { return roll_.pick({0.0, 0.0, 1.0, 128.0}); });
            rule_.mask = upload(value_image(rule_.mask_bytes, SPROCKET_UINT8));
        }
        rule_.own_scores = draw_values(roll_, length_, rule_.score_type, c_.has_specials);
        rule_.scores = upload(value_image(rule_.own_scores, rule_.score_type));
    }

    coo_matrix entry_positions() const
    {
        if (c_.from.format != SPROCKET_DENSE) {
            return reference::entry_positions(stored_, source_.view);
        }
        coo_matrix all{c_.rows, c_.columns};
        for (int64_t i = 0; i < c_.rows * c_.columns; ++i) {
            all.row_indices.push_back(i / c_.columns);
            all.column_indices.push_back(i % c_.columns);
            const int64_t listed = c_.from.order == SPROCKET_ROW_MAJOR ? i : i % c_.columns * c_.rows + i / c_.columns;
            all.values.emplace_back(static_cast<double>(position_in(source_.view, listed)));
        }
        return all;
    }

    number_list by_position() const
    {
        number_list values(length_);
        for (std::size_t i = 0; i < stored_.values.size(); ++i) {
            values[position_in(source_.view, static_cast<int64_t>(i))] = stored_.values[i];
        }
        return values;
    }

    /// The expected entries, with their numbers from 1 for values.
    coo_matrix numbered() const
    {
        coo_matrix a{expected_.rows, expected_.columns};
        for (const reference::traced_entry& e : expected_.entries) {
            a.row_indices.push_back(e.row);
            a.column_indices.push_back(e.column);
            a.values.emplace_back(static_cast<double>(a.entries()));
        }
        return a;
    }

    coo_matrix with_values() const
    {
        coo_matrix a = numbered();
        const bool conjugates =
            rule_.operation == SPROCKET_CONJUGATE_TRANSPOSE && format_of(c_.from.value_type).parts == 2;
        std::transform(expected_.entries.begin(), expected_.entries.end(), a.values.begin(), [&](const auto& e) {
            const number value = conjugates ? std::conj(e.value) : e.value;
            return rule_.ones != 0                          ? 1
                   : c_.to.value_type == c_.from.value_type ? value
                                                            : reference::cast(value, c_.to.value_type);
        });
        return a;
    }

    /// The origins and the destinations.
    std::pair<image, image> traces(const sprocket_matrix& target) const
    {
        const number_list numbers = reference::store(numbered(), target).values;
        image origins = blank(index_image(index_list(length_of(target, numbers.size())), 0, SPROCKET_INDEX64));
        index_list destinations(length_, -1);
        for (auto i = static_cast<int64_t>(numbers.size()) - 1; i >= 0; --i) {
            const auto entry = static_cast<int64_t>(numbers[i].real()) - 1;
            const index_list sources = entry >= 0 ? expected_.entries[entry].sources : index_list();
            const int64_t origin = entry < 0                                   ? -1
                                   : expected_.merge == SPROCKET_ASSEMBLE_LAST ? sources.back()
                                                                               : sources.front();
            std::memcpy(&origins.bytes[position_in(target, i) * sizeof origin], &origin, sizeof origin);
            std::for_each(sources.begin(), sources.end(), [&](int64_t p) { destinations[p] = position_in(target, i); });
        }
        origins.bytes.resize(target.format == SPROCKET_DENSE ? origins.bytes.size()
                                                             : target.entries * cells_of(target) * sizeof(int64_t),
                             garbage);
        return {origins, index_image(destinations, 0, SPROCKET_INDEX64)};
    }

    void convert(sprocket_plan* plan, const sprocket_matrix& target, int64_t entries) const
    {
        // Only a count can make room for the repeats of a selection that then drops entries.
        if (!c_.converts || rule_.row_list || rule_.column_list) {
            int64_t counted = -1;
            sprocket::check(sprocket_count(plan, &counted));
            ASSERT_EQ(counted, entries);
        }
        if (!c_.converts) {
            return sprocket::check(sprocket_fill(plan, &target));
        }
        std::size_t bytes = 0;
        sprocket::check(sprocket_plan_workspace_size(plan, &bytes));
        sprocket::check(sprocket_plan_set_workspace(plan, workspace_.emplace(bytes), bytes));
        const guarded outcome(sizeof(sprocket_outcome));
        sprocket::check(sprocket_convert(plan, &target, outcome));
        ASSERT_EQ(download(outcome).entries, entries);
        ASSERT_EQ(download(outcome).overflow, 0);
    }

    void check(sprocket_plan* plan, const device_matrix& target, int64_t entries)
    {
        const auto [origins, destinations] = rule_.traces != 0 ? traces(target.view) : std::pair<image, image>();
        const guarded found_origins(blank(origins));
        const guarded found_destinations(blank(destinations));
        sprocket_matrix view = target.view;
        view.origins = found_origins;
        view.destinations = found_destinations;
        ASSERT_NO_FATAL_FAILURE(convert(plan, view, entries));
        ASSERT_TRUE(target.holds(with_values()));
        ASSERT_TRUE(found_origins.holds(origins));
        ASSERT_TRUE(found_destinations.holds(destinations));
        if (rule_.refreshable != 0 && !c_.is_in_place) {
            const number_list later = draw_values(roll_, length_, c_.from.value_type);
            for (reference::traced_entry& e : expected_.entries) {
                e.value = reference::merged_value(e, later, expected_.merge, c_.from.value_type);
            }
            sprocket::check(sprocket_refresh(plan, upload(value_image(later, c_.from.value_type)), view.values));
            ASSERT_TRUE(target.holds(with_values())) << " after the refresh";
        }
    }

    /// The guards around the arrays see a write past the capacity.
    void expect_overflow(sprocket_plan* plan, int64_t entries)
    {
        const device_matrix small(expected_.rows, expected_.columns, c_.to, roll_.below(entries));
        const guarded origins(rule_.traces != 0 ? small.view.entries * cells_of(small.view) * sizeof(int64_t) : 0);
        sprocket_matrix view = small.view;
        view.origins = origins;
        const guarded outcome(sizeof(sprocket_outcome));
        sprocket::check(sprocket_convert(plan, &view, outcome));
        EXPECT_EQ(download(outcome).entries, entries);
        EXPECT_EQ(download(outcome).overflow, 1);
    }

    void expect_cuts(const image& found) const
    {
        for (std::size_t i = 0; i < expected_.cuts.size(); ++i) {
            double cut = 0;
            std::memcpy(&cut, &found.bytes[i * sizeof cut], sizeof cut);
            const double wanted = expected_.cuts[i];
            // The modulus of a complex number may differ in its last place.
            ASSERT_TRUE(std::isnan(wanted) ? std::isnan(cut) : cut == wanted || std::fabs(cut / wanted - 1) < 1e-15)
                << "cut " << i << " is " << cut << ", not " << wanted;
        }
    }

    const whole_case& c_;
    reference::whole_rule& rule_;
    dice& roll_;
    reference::stored_matrix stored_;
    device_matrix source_;
    int64_t length_; ///< of the source's values
    std::vector<guarded> arrays_;
    mutable std::optional<guarded> workspace_;
    reference::whole_result expected_ = {};
};

} // namespace

number_list draw_values(dice& roll, int64_t count, sprocket_value_type type, bool has_specials)
{
    const number_format format = format_of(type);
    const auto part = [&]() -> double {
        const auto size = static_cast<double>(roll.below(type == SPROCKET_BOOL ? 2 : 7));
        const double value = format.is_signed && roll.one_in(2) ? -size : size;
        if (has_specials && format.exponent_bits != 0 && format.parts == 1 && roll.one_in(12)) {
            return roll.one_in(2) || type == SPROCKET_FLOAT8_E4M3 ? NAN : std::copysign(INFINITY, value);
        }
        return format.exponent_bits != 0 ? value / 4 : value + 0.0;
    };
    number_list values(count);
    for (number& value : values) {
        value = {part(), format.parts == 2 ? part() : 0};
    }
    return values;
}

bool expect_whole_conversion(whole_case c, dice& roll)
{
    const sprocket_rule& r = c.rule;
    SCOPED_TRACE(testing::Message() << c.rows << " x " << c.columns << ' ' << c.from.name() << " to " << c.to.name()
                                    << ", keep " << r.keep << ", by " << r.by << ", assembly " << r.assembly
                                    << ", diagonal " << r.diagonal << (c.converts ? ", convert" : ", fill"));
    return whole_run(c, roll).run();
}

} // namespace clients::tests
