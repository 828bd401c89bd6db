// Reads a text file, plain or compressed with gzip, in runs of whole lines.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <memory>
#include <string>

namespace clients::files {

class text_file {
public:
    explicit text_file(const std::string& path);

    /// Replaces `lines` with about a megabyte of lines, each ending in a newline; false when none are left.
    bool read(std::string& lines);

    bool at_end() const { return at_end_; }

    /// A bound on the length of the text.
    double most_bytes() const;

    double share_read() const;

private:
    std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
    double file_bytes_ = 0; ///< Infinite for a pipe.
    std::string unfinished_line_;
    bool at_end_ = false;
};

} // namespace clients::files
