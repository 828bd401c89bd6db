// Text files, plain or compressed with gzip, bzip2, xz or zstd.
#pragma once

#include "common/files/libarchive.hpp"

#include <zlib.h>

#include <string>
#include <string_view>
#include <vector>

namespace clients::files {

/// Reads in runs of whole lines. The contents tell the compression, whatever the name says.
class text_file {
public:
    explicit text_file(const std::string& path);
    text_file(const text_file&) = delete;
    text_file& operator=(const text_file&) = delete;

    /// Replaces `lines` with about a megabyte of lines, each ending in LF or CRLF; false when none are left.
    bool read(std::string& lines);

    bool at_end() const { return at_end_; }

    /// A bound on the length of the text.
    double most_bytes() const;

    double share_read() const;

private:
    la_ssize_t read_input(char* to, std::size_t bytes);
    static la_ssize_t read_block(archive* reader, void* self, const void** block);
    la_ssize_t read_text(char* to, std::size_t bytes);
    bool is_filtered() const;
    la_ssize_t check(la_ssize_t result) const;
    void require_one_stream() const;

    std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
    std::vector<char> block_;
    archive_handle reader_;
    double file_bytes_ = 0; ///< Infinite for a pipe.
    std::string unfinished_line_;
    bool at_start_ = true;
    bool at_end_ = false;
};

/// The extension of `name` that calls for compression, such as ".gz", or nothing.
std::string_view compression_extension(const std::string& name);

class text_writer {
public:
    /// Writes to `path`, compressed as a file of that `name` would be.
    text_writer(const std::string& path, const std::string& name);

    void write(std::string_view lines);
    void close();

private:
    la_ssize_t check(la_ssize_t result) const;

    archive_handle writer_;
};

} // namespace clients::files
