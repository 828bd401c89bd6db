// Loads and stores of every size, in global, flat, scratch and shared memory.
#include "emulator/isa/address.hpp"
#include "emulator/isa/table.hpp"

namespace clients::emulator {
namespace {

/// Moves data between the registers from `first` on and the places where the active lanes point.
using mover = void (*)(wave& w, int first, const lane_pointers& places);

template <int Words>
void load_words(wave& w, int first, const lane_pointers& places)
{
    lane_words* const to = &w.v[first];
    for_each_lane(w.mask(exec), [&](int lane) {
        const u8* const place = places[lane];
        for (int i = 0; i < Words; ++i) {
            to[i][lane] = peek<u32>(place + 4 * i);
        }
    });
}

template <int Words>
void store_words(wave& w, int first, const lane_pointers& places)
{
    const lane_words* const from = &w.v[first];
    for_each_lane(w.mask(exec), [&](int lane) {
        u8* const place = places[lane];
        for (int i = 0; i < Words; ++i) {
            std::memcpy(place + 4 * i, &from[i][lane], 4);
        }
    });
}

template <class T>
u32 extended(const void* place)
{
    return static_cast<u32>(std::conditional_t<std::is_signed_v<T>, i32, u32>{peek<T>(place)});
}

template <class T>
void load_small(wave& w, int first, const lane_pointers& places)
{
    for_each_lane(w.mask(exec), [&](int lane) { w.v[first][lane] = extended<T>(places[lane]); });
}

/// Into half of a register. With error correction on, as it is on CDNA, the other half is cleared.
template <class T, int Shift>
void load_half(wave& w, int first, const lane_pointers& places)
{
    constexpr u32 kept = is_rdna ? 0xffff0000 >> Shift : 0;
    for_each_lane(w.mask(exec), [&](int lane) {
        w.v[first][lane] = (w.v[first][lane] & kept) | (extended<T>(places[lane]) & 0xffff) << Shift;
    });
}

template <class T, int Shift = 0>
void store_small(wave& w, int first, const lane_pointers& places)
{
    for_each_lane(w.mask(exec), [&](int lane) {
        const auto value = static_cast<T>(w.v[first][lane] >> Shift);
        std::memcpy(places[lane], &value, sizeof value);
    });
}

/// The endings of one transfer's mnemonics: after CDNA's global_load_, after its ds_read_, and after any of RDNA's.
struct transfer {
    std::string_view global;
    std::string_view shared;
    std::string_view rdna;
    int bytes;
    mover move;
};

constexpr transfer loads[] = {
    {"ubyte", "u8", "u8", 1, load_small<u8>},
    {"sbyte", "i8", "i8", 1, load_small<i8>},
    {"ushort", "u16", "u16", 2, load_small<u16>},
    {"sshort", "i16", "i16", 2, load_small<i16>},
    {"dword", "b32", "b32", 4, load_words<1>},
    {"dwordx2", "b64", "b64", 8, load_words<2>},
    {"dwordx3", "b96", "b96", 12, load_words<3>},
    {"dwordx4", "b128", "b128", 16, load_words<4>},
    {"ubyte_d16", "u8_d16", "d16_u8", 1, load_half<u8, 0>},
    {"sbyte_d16", "i8_d16", "d16_i8", 1, load_half<i8, 0>},
    {"short_d16", "u16_d16", "d16_b16", 2, load_half<u16, 0>},
    {"ubyte_d16_hi", "u8_d16_hi", "d16_hi_u8", 1, load_half<u8, 16>},
    {"sbyte_d16_hi", "i8_d16_hi", "d16_hi_i8", 1, load_half<i8, 16>},
    {"short_d16_hi", "u16_d16_hi", "d16_hi_b16", 2, load_half<u16, 16>},
};

constexpr transfer stores[] = {
    {"byte", "b8", "b8", 1, store_small<u8>},
    {"short", "b16", "b16", 2, store_small<u16>},
    {"dword", "b32", "b32", 4, store_words<1>},
    {"dwordx2", "b64", "b64", 8, store_words<2>},
    {"dwordx3", "b96", "b96", 12, store_words<3>},
    {"dwordx4", "b128", "b128", 16, store_words<4>},
    {"byte_d16_hi", "b8_d16_hi", "d16_hi_b8", 1, store_small<u8, 16>},
    {"short_d16_hi", "b16_d16_hi", "d16_hi_b16", 2, store_small<u16, 16>},
};

builder one_place(int bytes, mover move, address::use purpose)
{
    return [=](instruction& in) -> step {
        const bool is_load = purpose == address::use::read;
        const address where(in, is_load, bytes, purpose, in.take_number("offset"));
        return [=, data = in.operands.at(is_load ? 0 : 1).first](wave& w) {
            lane_pointers places;
            where.locate(w, places);
            move(w, data, places);
        };
    };
}

/// ds_read2 and ds_write2, whose two offsets count in units of `stride` elements.
builder two_places(int bytes, mover move, address::use purpose, int stride)
{
    return [=](instruction& in) -> step {
        const bool is_load = purpose == address::use::read;
        const address first(in, is_load, bytes, purpose, in.take_number("offset0") * stride * bytes);
        const address second(in, is_load, bytes, purpose, in.take_number("offset1") * stride * bytes);
        const int first_data = in.operands.at(is_load ? 0 : 1).first;
        const int second_data = is_load ? first_data + bytes / 4 : in.operands.at(2).first;
        return [=](wave& w) {
            lane_pointers places[2];
            first.locate(w, places[0]);
            second.locate(w, places[1]);
            move(w, first_data, places[0]);
            move(w, second_data, places[1]);
        };
    };
}

/// load(registers, their number, place), at the sum of a base and two offsets.
template <class Load>
builder scalar_load(u64 alignment, Load load)
{
    return [=](instruction& in) -> step {
        const operand to = in.operands.at(0);
        const scalar_source base(in.operands.at(1));
        const scalar_source offset(in.operands.at(2));
        in.take("th");
        in.take("scope");
        return [=, more = in.take_number("offset")](wave& w) {
            // A chip drops the low bits of each part, not of their sum.
            const u64 at = (base.read(w) & -alignment) + ((offset.read(w) + more) & -alignment);
            load(&w.s[to.first], to.count, std::bit_cast<const u8*>(at));
        };
    };
}

template <class T>
builder small_scalar_load()
{
    return scalar_load(1, [](u32* to, int /*count*/, const u8* place) { *to = extended<T>(place); });
}

void add_transfers(table& to, std::span<const transfer> transfers, address::use purpose)
{
    const bool is_load = purpose == address::use::read;
    const std::string_view verb = is_load ? "load" : "store";
    const std::string_view old_verb = is_load ? "read" : "write";
    const std::string global =
        spell("global_@_", verb) + "@ " + spell("flat_@_", verb) + "@ " + spell("scratch_@_", verb) + "@";
    for (const transfer& each : transfers) {
        const auto shared = [&](std::string_view pattern, std::string_view word) {
            return spell(pattern, word).append(each.shared);
        };
        const builder build = one_place(each.bytes, each.move, purpose);
        to.add({{spell(global, each.global), build},
                {spell(global, each.rdna), build},
                {shared("ds_@_", old_verb), build},
                {shared("ds_@_", verb), build}});
        if (each.bytes == 4 || each.bytes == 8) {
            const builder near = two_places(each.bytes, each.move, purpose, 1);
            const builder far = two_places(each.bytes, each.move, purpose, 64);
            to.add({{shared("ds_@2_", old_verb), near},
                    {shared("ds_@_2addr_", verb), near},
                    {shared("ds_@2st64_", old_verb), far},
                    {shared("ds_@_2addr_stride64_", verb), far}});
        }
    }
}

} // namespace

void add_loads_and_stores(table& to)
{
    add_transfers(to, loads, address::use::read);
    add_transfers(to, stores, address::use::write);

    const builder words =
        scalar_load(4, [](u32* to, int count, const u8* place) { std::memcpy(to, place, 4 * count); });
    to.add({
        {"s_load_dword s_load_dwordx2 s_load_dwordx4 s_load_dwordx8 s_load_dwordx16", words},
        {"s_load_b32 s_load_b64 s_load_b96 s_load_b128 s_load_b256 s_load_b512", words},
        {"s_load_u8", small_scalar_load<u8>()},
        {"s_load_i8", small_scalar_load<i8>()},
        {"s_load_u16", small_scalar_load<u16>()},
        {"s_load_i16", small_scalar_load<i16>()},
    });
}

} // namespace clients::emulator
