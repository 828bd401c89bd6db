// Comparisons: every relation, for every type, as v_cmp, v_cmpx, s_cmp and s_cmpk.
#include "emulator/isa/table.hpp"

#include <cmath>

namespace clients::emulator {
namespace {

void add_forms(table& to, std::string_view relations, std::string_view type, const operation& test)
{
    for (const std::string& relation : words_of(relations)) {
        const std::string ending = relation + spell("_@", type);
        to.add({{spell("v_cmp_@ s_cmp_@", ending), alu(test)}, {spell("v_cmpx_@", ending), narrow_exec(test)}});
    }
}

template <class T, class Relation>
void add_relation(table& to, std::string_view names, std::string_view type, Relation /*lambda*/)
{
    add_forms(to, names, type, operation_of([](T a, T b) { return Relation{}(a, b); }));
    if constexpr (is_real<T>) {
        // The negation holds for a NaN too.
        const std::string negated = "n" + words_of(names).front();
        add_forms(to, negated, type, operation_of([](T a, T b) { return !Relation{}(a, b); }));
    } else if constexpr (sizeof(T) == 4) {
        using constant = std::conditional_t<std::is_signed_v<T>, i16, u16>;
        const std::string name = "s_cmpk_" + words_of(names).front() + spell("_@", type);
        to.add({{name, [](T a, constant k) { return Relation{}(a, T{k}); }}});
    }
}

/// The bit that v_cmp_class tests: signalling and quiet NaN, then from minus infinity up to plus infinity.
template <class T>
int class_of(T a)
{
    constexpr int fraction_bits = sizeof(T) == 2 ? 10 : sizeof(T) == 4 ? 23 : 52;
    const u64 magnitude = to_bits(a) & low_bits(width_of<T> - 1);
    const u64 infinity = low_bits(width_of<T> - 1) & ~low_bits(fraction_bits);
    if (magnitude > infinity) {
        return static_cast<int>(magnitude >> (fraction_bits - 1) & 1);
    }
    const int size = magnitude == 0 ? 0 : magnitude >> fraction_bits == 0 ? 1 : magnitude < infinity ? 2 : 3;
    return magnitude == to_bits(a) ? 6 + size : 5 - size;
}

template <class T>
void add_type(table& to, std::string_view type)
{
    add_relation<T>(to, "lt", type, [](T a, T b) { return a < b; });
    add_relation<T>(to, "le", type, [](T a, T b) { return a <= b; });
    add_relation<T>(to, "eq", type, [](T a, T b) { return a == b; });
    add_relation<T>(to, "ge", type, [](T a, T b) { return a >= b; });
    add_relation<T>(to, "gt", type, [](T a, T b) { return a > b; });
    if constexpr (is_real<T>) {
        add_relation<T>(to, "lg", type, [](T a, T b) { return std::islessgreater(f64{a}, f64{b}); });
        add_forms(to, "o", type, operation_of([](T a, T b) { return !std::isunordered(f64{a}, f64{b}); }));
        add_forms(to, "u", type, operation_of([](T a, T b) { return std::isunordered(f64{a}, f64{b}); }));
        add_forms(to, "class", type, operation_of([](T a, u16 classes) { return (classes >> class_of(a) & 1) != 0; }));
    } else {
        add_relation<T>(to, "lg ne", type, [](T a, T b) { return a != b; });
    }
}

} // namespace

void add_comparisons(table& to)
{
    add_type<u16>(to, "u16");
    add_type<i16>(to, "i16");
    add_type<f16>(to, "f16");
    add_type<u32>(to, "u32");
    add_type<i32>(to, "i32");
    add_type<f32>(to, "f32");
    add_type<u64>(to, "u64");
    add_type<i64>(to, "i64");
    add_type<f64>(to, "f64");
}

} // namespace clients::emulator
