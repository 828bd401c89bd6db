#include "common/files/numpy_array.hpp"

#include "common/files/failure.hpp"
#include "common/files/progress.hpp"
#include "common/files/signature.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

namespace clients::files {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

struct dtype {
    std::string_view code; ///< What NumPy writes. Other writers use the letter or the name, which NumPy reads too.
    std::string_view letter;
    std::string_view name;
    int size;
    sprocket_value_type type;
};

constexpr std::array<dtype, 16> dtypes = {{{"f2", "e", "float16", 2, SPROCKET_FLOAT16},
                                           {"f4", "f", "float32", 4, SPROCKET_FLOAT32},
                                           {"f8", "d", "float64", 8, SPROCKET_FLOAT64},
                                           {"c8", "F", "complex64", 8, SPROCKET_COMPLEX64},
                                           {"c16", "D", "complex128", 16, SPROCKET_COMPLEX128},
                                           {"b1", "?", "bool", 1, SPROCKET_BOOL},
                                           {"i1", "b", "int8", 1, SPROCKET_INT8},
                                           {"i4", "i", "int32", 4, SPROCKET_INT32},
                                           {"i8", "q", "int64", 8, SPROCKET_INT64},
                                           {"u1", "B", "uint8", 1, SPROCKET_UINT8},
                                           {"i2", "h", "int16", 2, SPROCKET_INT16},
                                           {"u2", "H", "uint16", 2, SPROCKET_UINT16},
                                           {"u4", "I", "uint32", 4, SPROCKET_UINT32},
                                           {"u8", "Q", "uint64", 8, SPROCKET_UINT64},
                                           // The three letters that name the format of a .npz, as bytes or as UTF-32.
                                           {"S3", "", "", 3, SPROCKET_INT8},
                                           {"U3", "", "", 12, SPROCKET_INT8}}};

const dtype& dtype_called(std::string_view word)
{
    const auto* found = std::find_if(dtypes.begin(), dtypes.end(), [&](const dtype& d) {
        return d.code == word || d.letter == word || d.name == word;
    });
    if (word == "f16" || word == "c32") { // NumPy counts bytes, so this is not float16.
        fail("the values are long doubles, which Sprocket lacks; save them as float64 or complex128");
    }
    if (word.empty() || found == dtypes.end()) {
        fail("the dtype ", excerpt(word),
             " is none of bool, the integers, float16 to float64, complex64 and complex128");
    }
    return *found;
}

void read_exactly(const byte_source& source, char* to, std::size_t bytes)
{
    for (std::size_t done = 0; done < bytes;) {
        const std::size_t count = source(to + done, std::min(bytes - done, step_bytes));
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
        start.resize(std::min<std::size_t>(32, bytes));
        if (start.size() > magic.size() + 2) {
            read_exactly(source, start.data() + magic.size() + 2, start.size() - magic.size() - 2);
        }
        fail("not a NumPy array: it holds ", describe_contents(start));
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
    dictionary.erase(std::remove_if(dictionary.begin(), dictionary.end(), [](unsigned char c) { return c <= ' '; }),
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

void swap_bytes(const array& values, int word)
{
    for (std::size_t i = 0; i + word <= values.bytes(); i += word) {
        std::reverse(values.data() + i, values.data() + i + word);
    }
}

} // namespace

array read_elements(const byte_source& source, sprocket_value_type type, std::int64_t bytes)
{
    array values(type, bytes / size_of(type));
    read_exactly(source, values.data(), bytes);
    return values;
}

numpy_array read_numpy_array(const byte_source& source, std::int64_t bytes)
{
    const std::string dictionary = read_dictionary(source, bytes);
    const std::string_view descr = value_of(dictionary, "descr", ",}");
    // In quotes, and perhaps after a byte order. A list of fields is neither, and is refused whole.
    const std::size_t first = std::min(descr.find_first_not_of("'<>|="), descr.size());
    const dtype& stored = dtype_called(first == 0 ? descr : descr.substr(first, descr.size() - first - 1));
    const std::string_view order = value_of(dictionary, "fortran_order", ",}");
    if (order != "True" && order != "False") {
        fail("fortran_order is ", excerpt(order), " and not True or False");
    }
    numpy_array result = {parse_shape(value_of(dictionary, "shape", ")")), order == "True", {}};

    // Like numpy.load, this ignores what follows the array.
    const std::optional<std::int64_t> promised = bytes_of(result.shape, stored.size);
    if (!promised || *promised > bytes) {
        fail("the shape ", tuple_text(result.shape), " takes ", promised ? text(*promised) : "over 2^63",
             " bytes, but the file holds ", bytes);
    }
    if (stored.name.empty() && !result.shape.empty()) {
        fail("the array holds text and not numbers");
    }
    result.values = read_elements(source, stored.type, *promised);
    if (descr.substr(0, 2) == "'>") {
        swap_bytes(result.values, is_complex(stored.type) ? stored.size / 2 : stored.size);
    }
    return result;
}

std::optional<std::int64_t> bytes_of(const std::vector<std::int64_t>& shape, int element_bytes)
{
    std::int64_t bytes = std::count(shape.begin(), shape.end(), 0) == 0 ? element_bytes : 0;
    for (const std::int64_t extent : shape) {
        if (__builtin_mul_overflow(bytes, extent, &bytes)) {
            return std::nullopt;
        }
    }
    return bytes;
}

array in_c_order(const array& values, const std::vector<std::int64_t>& shape)
{
    array result(values.type(), values.size());
    const int size = size_of(result.type());
    for (std::int64_t from = 0; from < result.size(); ++from) {
        std::int64_t to = 0;
        std::int64_t rest = from;
        for (const std::int64_t extent : shape) {
            to = to * extent + rest % extent;
            rest /= extent;
        }
        std::memcpy(result.data() + to * size, values.data() + from * size, size);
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

std::pair<std::int64_t, std::int64_t> matrix_shape(const std::vector<std::int64_t>& shape, bool takes_vector)
{
    if (takes_vector && shape.size() == 1) {
        return {1, shape[0]};
    }
    if (shape.size() != 2) {
        fail("only two dimensions are supported, and the shape is ", tuple_text(shape));
    }
    return {shape[0], shape[1]};
}

} // namespace clients::files
