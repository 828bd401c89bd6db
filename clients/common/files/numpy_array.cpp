#include "common/files/numpy_array.hpp"

#include "common/files/failure.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <iomanip>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

namespace clients::files {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

template <class Stored, class Wide>
void widen(const array& stored, array& wide)
{
    std::copy_n(stored.data<Stored>(), wide.size(), wide.data<Wide>());
}

struct dtype {
    std::string_view code;
    int size;
    sprocket_value_type type;
    void (*widen)(const array&, array&) = nullptr;
};

constexpr std::array<dtype, 16> dtypes = {{{"f2", 2, SPROCKET_FLOAT16},
                                           {"f4", 4, SPROCKET_FLOAT32},
                                           {"f8", 8, SPROCKET_FLOAT64},
                                           {"c8", 8, SPROCKET_COMPLEX64},
                                           {"c16", 16, SPROCKET_COMPLEX128},
                                           {"b1", 1, SPROCKET_BOOL},
                                           {"i1", 1, SPROCKET_INT8},
                                           {"i4", 4, SPROCKET_INT32},
                                           {"i8", 8, SPROCKET_INT64},
                                           {"u1", 1, SPROCKET_INT32, widen<std::uint8_t, std::int32_t>},
                                           {"i2", 2, SPROCKET_INT32, widen<std::int16_t, std::int32_t>},
                                           {"u2", 2, SPROCKET_INT32, widen<std::uint16_t, std::int32_t>},
                                           {"u4", 4, SPROCKET_INT64, widen<std::uint32_t, std::int64_t>},
                                           {"u8", 8, SPROCKET_INT64},
                                           // The three letters that name the format of a .npz, as bytes or as UTF-32.
                                           {"S3", 3, SPROCKET_INT8},
                                           {"U3", 12, SPROCKET_INT8}}};

void read_exactly(const byte_source& source, char* to, std::size_t bytes)
{
    constexpr std::size_t step = 4 << 20; // Often enough for a progress bar.
    for (std::size_t done = 0; done < bytes;) {
        const std::size_t count = source(to + done, std::min(bytes - done, step));
        if (count == 0) {
            fail("the file is cut short");
        }
        done += count;
    }
}

/// The Python dictionary that describes the array. Takes what it reads off `bytes`.
std::string read_dictionary(const byte_source& source, std::int64_t& bytes)
{
    std::string start(magic.size() + 2, '\0');
    read_exactly(source, start.data(), std::min<std::size_t>(start.size(), bytes));
    if (start.compare(0, magic.size(), magic) != 0) {
        fail("not a NumPy array: it starts with ", excerpt(start.substr(0, bytes)));
    }
    const int version = static_cast<unsigned char>(start[magic.size()]);
    if (version < 1 || version > 3) {
        fail("version ", version, " of the .npy format is not supported");
    }
    std::uint32_t length = 0;
    const int length_bytes = version == 1 ? 2 : 4;
    read_exactly(source, reinterpret_cast<char*>(&length), length_bytes);
    // The size that an archive claims for a member is no bound. NumPy itself stops at 10,000.
    if (length > 1 << 20) {
        fail("a header of ", readable_size(length), " is longer than that of any array");
    }
    bytes -= static_cast<std::int64_t>(start.size()) + length_bytes + length;
    if (bytes < 0) {
        fail("the file is cut short inside its header");
    }
    std::string dictionary(length, '\0');
    read_exactly(source, dictionary.data(), length);
    dictionary.erase(std::remove_if(dictionary.begin(), dictionary.end(), [](char c) { return c == ' '; }),
                     dictionary.end());
    std::replace(dictionary.begin(), dictionary.end(), '"', '\'');
    return dictionary;
}

/// The text from the value of `key` to the first of `terminators`.
std::string_view value_of(std::string_view dictionary, const char* key, const char* terminators)
{
    const std::string label = text('\'', key, "':");
    const std::size_t first = dictionary.find(label);
    if (first == std::string_view::npos) {
        fail("the header has no '", key, '\'');
    }
    dictionary.remove_prefix(first + label.size());
    return dictionary.substr(0, dictionary.find_first_of(terminators));
}

std::vector<std::int64_t> parse_shape(std::string_view tuple)
{
    std::vector<std::int64_t> shape;
    const char* const end = tuple.data() + tuple.size();
    for (const char* next = tuple.data(); end - next > 1;) {
        const bool separated = *next == (shape.empty() ? '(' : ',');
        const auto [stop, error] = std::from_chars(next + 1, end, shape.emplace_back());
        if (!separated || error != std::errc() || shape.back() < 0) {
            fail("the shape ", excerpt(text(tuple, ')')), " is not a tuple of sizes");
        }
        next = stop != end && *stop == 'L' ? stop + 1 : stop; // Python 2 marked long integers.
    }
    return shape;
}

/// `descr` is a byte order and a code, in quotes.
const dtype& parse_dtype(std::string_view descr)
{
    const bool plain = descr.size() > 3 && descr.front() == '\'';
    const std::string_view code = plain ? descr.substr(2, descr.size() - 3) : descr;
    const auto* found = std::find_if(dtypes.begin(), dtypes.end(), [&](const dtype& d) { return d.code == code; });
    if (!plain || found == dtypes.end()) {
        fail("the dtype ", excerpt(code),
             " is none of bool, the integers, float16 to float64, complex64 and complex128");
    }
    return *found;
}

void swap_bytes(const array& values, int word)
{
    for (std::size_t i = 0; i + word <= values.bytes(); i += word) {
        std::reverse(values.data() + i, values.data() + i + word);
    }
}

} // namespace

numpy_array read_numpy_array(const byte_source& source, std::int64_t bytes)
{
    const std::string dictionary = read_dictionary(source, bytes);
    const std::string_view descr = value_of(dictionary, "descr", ",}");
    const dtype& stored = parse_dtype(descr);
    const std::string_view order = value_of(dictionary, "fortran_order", ",}");
    if (order != "True" && order != "False") {
        fail("fortran_order is ", excerpt(order), " and not True or False");
    }
    numpy_array result = {parse_shape(value_of(dictionary, "shape", ")")), order == "True", {}};

    double promised = stored.size;
    for (const std::int64_t extent : result.shape) {
        promised *= static_cast<double>(extent);
    }
    if (promised != static_cast<double>(bytes)) {
        fail("the shape ", tuple_text(result.shape), " takes ", std::fixed, std::setprecision(0), promised,
             " bytes, but the file holds ", bytes);
    }
    if ((stored.code == "S3" || stored.code == "U3") && !result.shape.empty()) {
        fail("the array holds text and not numbers");
    }

    result.values =
        stored.widen != nullptr ? array(SPROCKET_INT8, bytes) : array(stored.type, bytes / size_of(stored.type));
    read_exactly(source, result.values.data(), bytes);
    if (descr[1] == '>') {
        swap_bytes(result.values, is_complex(stored.type) ? stored.size / 2 : stored.size);
    }
    if (stored.widen != nullptr) {
        array wide(stored.type, bytes / stored.size);
        stored.widen(result.values, wide);
        result.values = std::move(wide);
    }
    for (std::int64_t i = 0; stored.code == "u8" && i < result.values.size(); ++i) {
        if (result.values.integer(i) < 0) {
            fail("the value ", result.values.data<std::uint64_t>()[i], " does not fit a signed 64-bit integer");
        }
    }
    return result;
}

std::string numpy_header(const std::string& descr, const std::vector<std::int64_t>& shape, bool fortran_order)
{
    std::string dictionary = text("{'descr': '", descr, "', 'fortran_order': ", fortran_order ? "True" : "False",
                                  ", 'shape': ", tuple_text(shape), ", }");
    // With the ten bytes before it and its newline, the dictionary ends on a multiple of 64.
    dictionary.append(63 - (dictionary.size() + 10) % 64, ' ') += '\n';
    const std::size_t length = dictionary.size();
    return text(magic, '\1', '\0', static_cast<char>(length % 256), static_cast<char>(length / 256), dictionary);
}

std::string numpy_descr(sprocket_value_type type)
{
    const auto* found = std::find_if(dtypes.begin(), dtypes.end(), [&](const dtype& d) { return d.type == type; });
    if (found == dtypes.end()) {
        fail("NumPy has no type for ", name_of(type));
    }
    return text(found->size == 1 ? '|' : '<', found->code);
}

std::string tuple_text(const std::vector<std::int64_t>& shape)
{
    std::string extents;
    for (const std::int64_t extent : shape) {
        extents += text(extents.empty() ? "" : ", ", extent);
    }
    return text('(', extents, shape.size() == 1 ? ",)" : ")");
}

void require_two_dimensions(const std::vector<std::int64_t>& shape)
{
    if (shape.size() != 2) {
        fail("only two dimensions are supported, and the shape is ", tuple_text(shape));
    }
}

} // namespace clients::files
