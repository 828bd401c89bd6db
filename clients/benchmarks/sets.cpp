#include "benchmarks/sets.hpp"

#include <regex>
#include <string_view>

namespace bench {
namespace {

bool every(const family&)
{
    return true;
}

/// The conversions that cuSPARSE has too, and SpMV.
bool common(const family& family)
{
    return family.wide_indices != wide_calls::none;
}

bool uncommon(const family& family)
{
    return !common(family);
}

bool moves_values(const family& family)
{
    return common(family) && family.types != value_types::none;
}

bool changes_calls(const family& family)
{
    return family.wide_indices == wide_calls::native;
}

bool transposes(const family& family)
{
    return family.name == std::string_view("csr-to-csc");
}

struct case_set {
    const char* name;
    const char* inputs; ///< The set of its recipes.
    bool (*has)(const family&);
    /// If given, the set repeats some large inputs in another form, without cuSPARSE.
    void (*vary)(input_form&) = nullptr;
};

const case_set case_sets[] = {
    {"large", "large", every},
    {"small", "small", every},
    {"double", "large", moves_values, [](input_form& form) { form.type = {true, false}; }},
    {"complex-float", "large", moves_values, [](input_form& form) { form.type = {false, true}; }},
    {"complex-double", "large", moves_values, [](input_form& form) { form.type = {true, true}; }},
    {"int64", "large", common, [](input_form& form) { form = {form.type, index_width::wide, true}; }},
    {"int32", "large", changes_calls, [](input_form& form) { form.native = true; }},
    {"awkward", "awkward", common},
    {"awkward-others", "awkward", uncommon},
    {"tenfold", "tenfold", common, [](input_form&) {}},
    {"transposed", "transposed", transposes},
    {"cliffs", "cliffs", every},
};

std::regex parse_pattern(const std::string& pattern)
{
    try {
        return std::regex(pattern);
    } catch (const std::regex_error& failure) {
        throw std::runtime_error("'" + pattern + "' is not a regular expression: " + failure.what());
    }
}

/// With no families yet.
std::vector<workload> inputs_of(const case_set& set, const run_settings& settings)
{
    input_form form{settings.inputs.type};
    if (set.vary != nullptr) {
        set.vary(form);
    }
    const std::regex varied_inputs = parse_pattern(settings.varied_inputs);
    const std::string suffix = set.vary == nullptr ? "" : std::string(":") + set.name;
    std::vector<workload> workloads;
    for (const input_recipe& recipe : generated_inputs({form.type, settings.inputs.scale, settings.inputs.draws})) {
        const bool left_out =
            set.vary != nullptr && recipe.set == "large" && !std::regex_search(recipe.name, varied_inputs);
        if (recipe.set == set.inputs && !left_out) {
            workloads.push_back({set.name, suffix, recipe, form, {}, set.vary == nullptr});
        }
    }
    return workloads;
}

} // namespace

std::vector<std::string> set_names()
{
    std::vector<std::string> names;
    for (const case_set& set : case_sets) {
        names.emplace_back(set.name);
    }
    return names;
}

std::vector<std::string> condition_sets()
{
    std::vector<std::string> names = set_names();
    names.erase(std::find(names.begin(), names.end(), "awkward-others"));
    return names;
}

std::vector<workload> choose_workloads(const run_settings& settings)
{
    const std::regex filter = parse_pattern(settings.filter);
    std::vector<workload> workloads;
    const auto add = [&](workload workload, bool (*has)(const family&)) {
        for (const family& family : all_families()) {
            const bool has_type = family.types != value_types::real || !workload.form.type.is_complex;
            if ((workload.recipe.kinds & family.takes) != 0 && has_type && has(family) &&
                std::regex_search(family.name + ("/" + workload.recipe.name) + workload.suffix, filter)) {
                workload.families.push_back(family);
            }
        }
        if (!workload.families.empty()) {
            workloads.push_back(workload);
        }
    };

    for (const std::string& path : settings.files) {
        add({"file", "", file_input(path), {settings.inputs.type}, {}, true}, every);
    }
    for (const case_set& set : case_sets) {
        if (settings.files.empty() && std::count(settings.sets.begin(), settings.sets.end(), set.name) != 0) {
            for (const workload& workload : inputs_of(set, settings)) {
                add(workload, set.has);
            }
        }
    }
    if (workloads.empty()) {
        throw std::runtime_error("no case matches the filter '" + settings.filter + "'; --list shows the cases");
    }
    return workloads;
}

} // namespace bench
