// Atomics on global, flat and shared memory. Each row gives the new value, from the old one and the lane's data.
#include "emulator/isa/address.hpp"
#include "emulator/isa/table.hpp"

#include <cmath>

namespace clients::emulator {
namespace {

/// The first registers of the data, and of the value that a compare-and-swap expects.
std::pair<int, int> data_of(const instruction& in, bool returns, int words)
{
    const std::size_t first = returns ? 2 : 1;
    const int data = in.operands.at(first).first;
    if (in.name.starts_with("ds_cmpst")) {
        const int second = in.operands.at(first + 1).first;
        return is_rdna ? std::pair(data, second) : std::pair(second, data);
    }
    return {data, in.operands[first].count > words ? data + words : data};
}

builder atomic(const operation& update)
{
    return [update](instruction& in) -> step {
        const int bytes = update.result.width / 8;
        const bool returns = in.name.starts_with("ds_") ? in.name.find("_rtn_") != std::string::npos
                                                        : in.operands.size() == (in.name.starts_with("flat_") ? 3 : 4);
        const address where(in, returns, bytes, address::use::write, in.take_number("offset"));
        const std::pair<int, int> data = data_of(in, returns, bytes / 4);
        return [=, once = update.once, to = returns ? in.operands[0].first : int{staging}](wave& w) {
            lane_pointers places;
            where.locate(w, places);
            for_each_lane(w.mask(exec), [&](int lane) {
                if ((std::bit_cast<u64>(places[lane]) & (bytes - 1)) != 0) {
                    throw fault("a misaligned atomic");
                }
                const auto value_in = [&](int first) { return w.v[first][lane] | u64{w.v[first + 1][lane]} << 32; };
                const u64 old = bytes == 8 ? peek<u64>(places[lane]) : peek<u32>(places[lane]);
                const u64 updated = once(old, value_in(data.first), value_in(data.second)).value;
                w.v[to][lane] = static_cast<u32>(old);
                if (bytes == 8) {
                    w.v[to + 1][lane] = old >> 32;
                    std::memcpy(places[lane], &updated, 8);
                } else {
                    std::memcpy(places[lane], &updated, 4);
                }
            });
        };
    };
}

/// `global` are the endings after global_atomic_ and flat_atomic_, and `shared` the words between ds_ and the type.
void add_forms(table& to, std::string_view global, std::string_view shared, std::string_view type,
               const operation& update)
{
    for (const std::string& name : words_of(global)) {
        to.add({{spell("global_atomic_@ flat_atomic_@", name), atomic(update)}});
    }
    for (const std::string& name : words_of(shared)) {
        to.add({{spell("ds_@_", name).append(type), atomic(update)},
                {spell("ds_@_rtn_", name).append(type), atomic(update)}});
    }
}

template <class Unsigned, class Signed, class Real>
void add_width(table& to)
{
    const std::string width = std::to_string(width_of<Unsigned>);
    const std::string cdna_ending = sizeof(Unsigned) == 8 ? "_x2 " : " ";
    // CDNA's name for global memory, RDNA's, the names for shared memory, and the letter of the type.
    const auto add = [&](std::string_view cdna, std::string_view rdna, std::string_view shared, char letter,
                         auto lambda) {
        const std::string type = letter + width;
        const std::string global = std::string(cdna).append(cdna_ending).append(rdna).append("_").append(type);
        add_forms(to, global, shared, type, operation_of(lambda));
    };
    using U = Unsigned;
    add("add", "add", "add", 'u', [](U old, U a) { return old + a; });
    add("sub", "sub", "sub", 'u', [](U old, U a) { return old - a; });
    add("inc", "inc", "inc", 'u', [](U old, U last) { return old >= last ? 0 : old + 1; });
    add("dec", "dec", "dec", 'u', [](U old, U last) { return old == 0 || old > last ? last : old - 1; });
    add("umin", "min", "min", 'u', [](U old, U a) { return std::min(old, a); });
    add("umax", "max", "max", 'u', [](U old, U a) { return std::max(old, a); });
    add("smin", "min", "min", 'i', [](Signed old, Signed a) { return std::min(old, a); });
    add("smax", "max", "max", 'i', [](Signed old, Signed a) { return std::max(old, a); });
    add("and", "and", "and", 'b', [](U old, U a) { return old & a; });
    add("or", "or", "or", 'b', [](U old, U a) { return old | a; });
    add("xor", "xor", "xor", 'b', [](U old, U a) { return old ^ a; });
    add("swap", "swap", "wrxchg storexchg", 'b', [](U /*old*/, U a) { return a; });
    add("cmpswap", "cmpswap", "cmpst cmpstore", 'b', [](U old, U a, U expected) { return old == expected ? a : old; });

    const auto add_real = [&](std::string_view names, auto lambda) {
        for (const std::string& name : words_of(names)) {
            add_forms(to, name + spell("_f@", width), name, "f" + width, operation_of(lambda));
        }
    };
    add_real("add", [](Real old, Real a) { return old + a; });
    add_real("min min_num", [](Real old, Real a) { return std::fmin(old, a); });
    add_real("max max_num", [](Real old, Real a) { return std::fmax(old, a); });
}

} // namespace

void add_atomics(table& to)
{
    add_width<u32, i32, f32>(to);
    add_width<u64, i64, f64>(to);
}

} // namespace clients::emulator
