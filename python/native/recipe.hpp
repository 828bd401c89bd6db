// The three structs of a conversion, and how the arrays of a later call get into them.
//
// Those arrays stay the framework's own objects, and come with a function that gives their addresses. That is several
// times as quick as DLPack, but leaves it to the caller to keep them alive.
#pragma once

#include "structs.hpp"

#include <algorithm>

namespace sprocket::python {

struct conversion {
    sprocket_matrix source;
    sprocket_rule rule;
    sprocket_matrix target;

    conversion(const nb::dict& from, const nb::dict& by, const nb::dict& to, arrays& kept)
        : source(updated(sprocket_matrix{}, from, kept)), rule(updated(sprocket_rule{}, by, kept)),
          target(updated(sprocket_matrix{}, to, kept))
    {
    }
};

/// `outputs` has the offsets, rows, columns, values, origins and destinations, or None for each.
inline sprocket_matrix with_outputs(sprocket_matrix target, int64_t entries, nb::handle address,
                                    const nb::tuple& outputs)
{
    const auto at = [&](size_t i) { return outputs[i].is_none() ? nullptr : as_address(address(outputs[i])); };
    target.entries = entries;
    target.offsets = at(0);
    target.row_indices = at(1);
    target.column_indices = at(2);
    target.values = at(3);
    target.origins = static_cast<int64_t*>(at(4));
    target.destinations = static_cast<int64_t*>(at(5));
    return target;
}

/// A conversion that is read from its dicts once. It keeps none of their arrays.
class recipe {
public:
    /// `addresses` are those of the arrays in the dicts, in the order in which later calls give theirs.
    recipe(const nb::dict& source, const nb::dict& rule, const nb::dict& target,
           const std::vector<uintptr_t>& addresses, arrays passing = {})
        : structs_(source, rule, target, passing), in_source_(places_in(structs_.source, source, addresses)),
          in_rule_(places_in(structs_.rule, rule, addresses))
    {
    }

    conversion with(nb::handle address, const nb::list& inputs) const
    {
        conversion own = structs_;
        arrays none;
        for (const auto& [set, input] : in_source_) {
            set(own.source, address(inputs[input]), none);
        }
        for (const auto& [set, input] : in_rule_) {
            set(own.rule, address(inputs[input]), none);
        }
        return own;
    }

private:
    /// For each array, its field and its number among the inputs.
    template <class Struct>
    using places = std::vector<std::pair<setter<Struct>, size_t>>;

    template <class Struct>
    static places<Struct> places_in(const Struct& own, const nb::dict& fields, const std::vector<uintptr_t>& addresses)
    {
        places<Struct> found;
        for (const auto [name, value] : fields) {
            if (nb::isinstance<array>(value)) {
                const auto wanted = reinterpret_cast<uintptr_t>(nb::cast<const array&>(value).address());
                found.emplace_back(fields_of(own).at(nb::cast<std::string_view>(name)),
                                   std::find(addresses.begin(), addresses.end(), wanted) - addresses.begin());
            }
        }
        return found;
    }

    conversion structs_;
    places<sprocket_matrix> in_source_;
    places<sprocket_rule> in_rule_;
};

} // namespace sprocket::python
