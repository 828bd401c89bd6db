// A .safetensors file: the length of a JSON header, the header, and then the bytes of each tensor that it lists.
#pragma once

#include "common/files/binary_file.hpp"
#include "common/files/matrix.hpp"

#include <map>
#include <string>
#include <vector>

namespace clients::files {

struct tensor {
    std::string name;
    std::string dtype; ///< As the file spells it, such as "BF16".
    std::vector<std::int64_t> shape;
    std::int64_t begin = 0; ///< In bytes, from the end of the header.
    std::int64_t end = 0;
    sprocket_value_type type = SPROCKET_PATTERN; ///< Stays so if the library lacks the dtype.

    std::int64_t bytes() const { return end - begin; }

    /// Whether it has two dimensions, and a real floating type of 16 bits or more.
    bool is_floating_matrix() const;
};

/// Holds only the header in memory.
class model_file {
public:
    /// Fails unless the tensors fill the file exactly.
    explicit model_file(const std::string& path);

    /// In the order of their bytes.
    const std::vector<tensor>& tensors() const { return tensors_; }
    const std::map<std::string, std::string>& metadata() const { return metadata_; }
    std::int64_t size() const { return file_.size(); }

    /// Fails if there is none of this name.
    const tensor& find(const std::string& name) const;

    /// As a dense row-major matrix. A vector, if it is taken, is a single row.
    matrix read(const tensor& t, bool takes_vector = false, const progress& report = ignore_progress);

    void copy_header(binary_writer& to) const { to.write(header_); }
    void copy(const tensor& t, binary_writer& to);

private:
    binary_reader file_;
    std::string header_; ///< With its length.
    std::vector<tensor> tensors_;
    std::map<std::string, std::string> metadata_;
};

/// Fails if the format has no such type, or reserves the name.
tensor make_tensor(const std::string& name, const std::vector<std::int64_t>& shape, sprocket_value_type type);

/// For `tensors` whose bytes will follow in this order, wherever they begin now.
void write_header(binary_writer& to, const std::vector<tensor>& tensors,
                  const std::map<std::string, std::string>& metadata);

} // namespace clients::files
