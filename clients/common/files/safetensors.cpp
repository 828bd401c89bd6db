#include "common/files/safetensors.hpp"

#include "common/files/failure.hpp"
#include "common/files/kinds.hpp"
#include "common/files/numpy_array.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <set>
#include <tuple>

namespace clients::files {
namespace {

using json = nlohmann::json;

constexpr std::uint64_t longest_header = 100'000'000; // As in the safetensors library.
constexpr int most_values_in_a_tensor = 100;
constexpr std::string_view metadata_key = "__metadata__";

struct named_type {
    std::string_view name;
    sprocket_value_type type;
};

/// Tensors of any other type, such as the 4-bit floats, can be listed and copied.
constexpr std::array<named_type, 16> named_types = {{{"F16", SPROCKET_FLOAT16},
                                                     {"BF16", SPROCKET_BFLOAT16},
                                                     {"F32", SPROCKET_FLOAT32},
                                                     {"F64", SPROCKET_FLOAT64},
                                                     {"F8_E4M3", SPROCKET_FLOAT8_E4M3},
                                                     {"F8_E5M2", SPROCKET_FLOAT8_E5M2},
                                                     {"C64", SPROCKET_COMPLEX64},
                                                     {"BOOL", SPROCKET_BOOL},
                                                     {"I8", SPROCKET_INT8},
                                                     {"I16", SPROCKET_INT16},
                                                     {"I32", SPROCKET_INT32},
                                                     {"I64", SPROCKET_INT64},
                                                     {"U8", SPROCKET_UINT8},
                                                     {"U16", SPROCKET_UINT16},
                                                     {"U32", SPROCKET_UINT32},
                                                     {"U64", SPROCKET_UINT64}}};

template <class Field>
const named_type* find_dtype(Field named_type::* field, Field value)
{
    const auto* found =
        std::find_if(named_types.begin(), named_types.end(), [&](const named_type& d) { return d.*field == value; });
    return found == named_types.end() ? nullptr : found;
}

std::string tensor_place(const std::string& name)
{
    return text("the tensor '", printable(name.substr(0, 200)), '\'');
}

std::vector<std::int64_t> sizes_of(const json& entry, const char* key)
{
    const auto is_size = [](const json& n) { return n.is_number_unsigned() && n.get<std::uint64_t>() <= INT64_MAX; };
    const auto list = entry.find(key);
    if (list == entry.end() || !list->is_array() || !std::all_of(list->begin(), list->end(), is_size)) {
        fail("its ", key, " is not a list of whole numbers, 0 or more");
    }
    return *list;
}

tensor parse_tensor(const std::string& name, const json& entry)
{
    const auto type = entry.find("dtype");
    if (type == entry.end() || !type->is_string()) {
        fail("it has no dtype");
    }
    const std::vector<std::int64_t> offsets = sizes_of(entry, "data_offsets");
    if (offsets.size() != 2 || offsets[0] > offsets[1]) {
        fail("its data_offsets ", tuple_text(offsets), " are not a beginning and an end");
    }
    tensor t = {name, *type, sizes_of(entry, "shape"), offsets[0], offsets[1]};
    if (const named_type* known = find_dtype(&named_type::name, std::string_view(t.dtype))) {
        t.type = known->type;
        const std::optional<std::int64_t> bytes = bytes_of(t.shape, size_of(t.type));
        if (bytes != t.bytes()) {
            fail(t.dtype, " of shape ", tuple_text(t.shape), " does not take the ", t.bytes(), " bytes that it has");
        }
    }
    return t;
}

/// Takes each entry of the header as the parser finishes it, so that no large or deep tree is ever built.
class header_parser {
public:
    header_parser(std::vector<tensor>& tensors, std::map<std::string, std::string>& metadata)
        : tensors_(tensors), metadata_(metadata)
    {
    }

    /// Says whether the parser is to keep `parsed`.
    bool operator()(int depth, json::parse_event_t event, json& parsed)
    {
        using happening = json::parse_event_t;
        if (depth == 1 && event == happening::key) {
            name_ = parsed;
            values_ = 0;
            if (!names_.insert(name_).second) {
                fail(tensor_place(name_), " is listed twice");
            }
        } else if (depth == 1 && event != happening::object_start) {
            take(parsed);
            return false;
        } else if (depth > 1 && name_ == metadata_key) {
            if (!parsed.is_string()) {
                fail("the metadata holds something other than strings");
            }
        } else if (depth > 1 && ++values_ > most_values_in_a_tensor) {
            fail(tensor_place(name_), " is described by more than ", most_values_in_a_tensor, " values");
        }
        return true;
    }

private:
    void take(const json& entry)
    {
        if (name_ != metadata_key) {
            tensors_.push_back(naming(tensor_place(name_), [&] { return parse_tensor(name_, entry); }));
        } else if (entry.is_object()) {
            metadata_ = entry;
        } else if (!entry.is_null()) {
            fail("the metadata is not a JSON object");
        }
    }

    std::vector<tensor>& tensors_;
    std::map<std::string, std::string>& metadata_;
    std::set<std::string> names_;
    std::string name_;
    int values_ = 0;
};

std::string read_header(binary_reader& file)
{
    std::uint64_t length = 0;
    std::string header(sizeof length + 1, '\0');
    if (file.read(header.data(), header.size()) != header.size() || header.back() != '{') {
        fail("not a safetensors file: it holds ", file.describe());
    }
    std::memcpy(&length, header.data(), sizeof length);
    if (length > longest_header) {
        fail("the header takes ", length, " bytes, and the limit is ", longest_header);
    }
    header.resize(std::min<std::uint64_t>(sizeof length + length, file.size()));
    file.seek(0);
    if (file.read(header.data(), header.size()) != sizeof length + length) {
        fail("the file is cut short inside its header");
    }
    return header;
}

} // namespace

bool tensor::is_floating_matrix() const
{
    return shape.size() == 2 && (dtype == "F16" || dtype == "BF16" || dtype == "F32" || dtype == "F64");
}

model_file::model_file(const std::string& path) : file_(path), header_(read_header(file_))
{
    try {
        std::ignore =
            json::parse(header_.begin() + sizeof(std::uint64_t), header_.end(), header_parser(tensors_, metadata_));
    } catch (const json::exception& failure) {
        const std::string_view cause = failure.what();
        fail("the header is not valid JSON: ", printable(cause.substr(cause.find(' ') + 1, 120)));
    }
    std::sort(tensors_.begin(), tensors_.end(), [](const tensor& a, const tensor& b) {
        return std::tie(a.begin, a.end, a.name) < std::tie(b.begin, b.end, b.name);
    });
    std::int64_t end = 0;
    for (const tensor& t : tensors_) {
        if (t.begin != end) {
            fail(tensor_place(t.name), " begins at byte ", t.begin, " of the data, and the one before ends at ", end);
        }
        end = t.end;
    }
    if (const std::int64_t held = size() - static_cast<std::int64_t>(header_.size()); held != end) {
        fail(held < end ? "the file is cut short: " : "", "the tensors take ", end, " bytes, but the file holds ",
             held);
    }
}

const tensor& model_file::find(const std::string& name) const
{
    const auto found = std::find_if(tensors_.begin(), tensors_.end(), [&](const tensor& t) { return t.name == name; });
    if (found == tensors_.end()) {
        fail(tensor_place(name), " is not in the file; sprocket info lists those that are");
    }
    return *found;
}

matrix model_file::read(const tensor& t, bool takes_vector, const progress& report)
{
    return naming(tensor_place(t.name), [&] {
        matrix a = {format::dense};
        std::tie(a.rows, a.columns) = matrix_shape(t.shape, takes_vector);
        if (t.type == SPROCKET_PATTERN) {
            fail("the library has no type for the dtype ", excerpt(t.dtype));
        }
        file_.seek(static_cast<std::int64_t>(header_.size()) + t.begin);
        double done = 0;
        const auto source = [&](char* to, std::size_t bytes) {
            report(done / static_cast<double>(t.bytes()));
            done += static_cast<double>(bytes);
            return file_.read(to, bytes);
        };
        a.values = read_elements(source, t.type, t.bytes());
        return a;
    });
}

void model_file::copy(const tensor& t, binary_writer& to)
{
    file_.seek(static_cast<std::int64_t>(header_.size()) + t.begin);
    std::string step;
    for (std::size_t left = t.bytes(); left > 0; left -= step.size()) {
        step.resize(std::min(left, step_bytes));
        if (file_.read(step.data(), step.size()) != step.size()) {
            fail("the input was cut short while it was read");
        }
        to.write(step);
    }
}

tensor make_tensor(const std::string& name, const std::vector<std::int64_t>& shape, sprocket_value_type type)
{
    const named_type* known = find_dtype(&named_type::type, type);
    if (known == nullptr || name == metadata_key) {
        fail("safetensors has no tensor of ", known == nullptr ? name_of(type) : "that name");
    }
    return {name, std::string(known->name), shape, 0, bytes_of(shape, size_of(type)).value_or(0), type};
}

void write_header(binary_writer& to, const std::vector<tensor>& tensors,
                  const std::map<std::string, std::string>& metadata)
{
    json entries = json::object();
    if (!metadata.empty()) {
        entries[std::string(metadata_key)] = metadata;
    }
    std::int64_t begin = 0;
    for (const tensor& t : tensors) {
        entries[t.name] = {{"dtype", t.dtype}, {"shape", t.shape}, {"data_offsets", {begin, begin + t.bytes()}}};
        begin += t.bytes();
    }
    std::string header = entries.dump();
    header.resize((header.size() + 7) / 8 * 8, ' '); // Aligns the elements.
    const std::uint64_t length = header.size();
    to.write({reinterpret_cast<const char*>(&length), sizeof length});
    to.write(header);
}

matrix read_safetensors(const std::string& path, const file_options& options, const progress& report)
{
    model_file model(path);
    const std::vector<tensor>& tensors = model.tensors();
    if (!options.tensor && tensors.size() != 1) {
        fail("the file holds ", tensors.size(), " tensors; name one with --tensor, as sprocket info lists them");
    }
    return model.read(options.tensor ? model.find(*options.tensor) : tensors.front(), options.takes_vector, report);
}

void write_safetensors(const std::string& path, const matrix& a, const std::string& name, const progress& report)
{
    binary_writer file(path);
    write_header(file, {make_tensor(name, {a.rows, a.columns}, a.values.type())}, {});
    if (a.column_major) {
        file.write(in_c_order(a.values, {a.rows, a.columns}).view(), report);
    } else {
        file.write(a.values.view(), report);
    }
}

} // namespace clients::files
