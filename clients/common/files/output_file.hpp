// A file that appears whole or not at all.
#pragma once

#include <string>

namespace clients::files {

/// Creates a draft beside the file, and removes it unless it is committed.
class output_file {
public:
    explicit output_file(std::string name);
    ~output_file();
    output_file(const output_file&) = delete;
    output_file& operator=(const output_file&) = delete;

    const std::string& name() const { return name_; }

    /// The path to write to.
    const std::string& draft() const { return draft_; }

    /// Puts the draft on the disk, and then in the file's place.
    void commit();

private:
    std::string name_;
    std::string destination_; ///< Where the name's symbolic links lead.
    std::string draft_;
    int descriptor_ = -1;
    unsigned permissions_ = 0;
    bool committed_ = false;
};

} // namespace clients::files
