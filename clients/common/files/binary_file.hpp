// Plain files of bytes.
#pragma once

#include "common/files/progress.hpp"

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace clients::files {

using file_handle = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

class binary_reader {
public:
    /// Fails for a folder or a pipe.
    explicit binary_reader(const std::string& path);

    std::int64_t size() const { return size_; }
    double share_read() const;

    /// Says how many bytes it read, which is fewer only at the end.
    std::size_t read(char* to, std::size_t bytes);
    void seek(std::int64_t position);

    /// What describe_contents() makes of the file. Moves the position.
    std::string_view describe();

private:
    std::int64_t size_;
    file_handle file_;
};

class binary_writer {
public:
    explicit binary_writer(const std::string& path);

    /// The bytes have reached the system on return.
    void write(std::string_view bytes, const progress& report = ignore_progress);

private:
    file_handle file_;
};

} // namespace clients::files
