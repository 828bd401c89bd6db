// A file that appears whole or not at all.
#pragma once

#include <string>

namespace clients::files {

/// Creates a draft in the file's folder. The draft has no name until it is committed, so it vanishes however the
/// program ends. Where the file system cannot do that, as on NFS, it has a hidden name that the destructor removes.
class output_file {
public:
    explicit output_file(std::string name);
    ~output_file();
    output_file(const output_file&) = delete;
    output_file& operator=(const output_file&) = delete;

    const std::string& name() const { return name_; }

    /// The path to write to.
    const std::string& draft() const { return draft_; }

    /// The draft's name in the folder, whether or not it has it yet.
    const std::string& hidden_name() const { return hidden_name_; }

    /// Puts the draft on the disk, and then in the file's place.
    void commit();

private:
    std::string name_;
    std::string destination_; ///< Where the name's symbolic links lead.
    std::string draft_;
    std::string hidden_name_;
    int descriptor_ = -1;
    unsigned permissions_ = 0;
};

} // namespace clients::files
