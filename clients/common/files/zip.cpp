#include "common/files/zip.hpp"

#include "common/files/failure.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace clients::files {
namespace {

using archive_handle = std::unique_ptr<archive, int (*)(archive*)>;

constexpr std::string_view member_extension = ".npy";

/// Passes on a status or a count, unless it stands for a failure.
la_ssize_t checked(const archive_handle& zip, la_ssize_t result)
{
    if (result < 0) {
        const int error = archive_errno(zip.get());
        const char* cause = archive_error_string(zip.get());
        // EILSEQ is libarchive's number for a fault in the archive itself.
        if (error > 0 && error != EILSEQ) {
            fail(std::strerror(error));
        }
        fail("not a zip archive, or a damaged one",
             cause != nullptr ? text(" (", printable({cause, std::strcspn(cause, "\n")}), ')') : "");
    }
    return result;
}

} // namespace

std::map<std::string, numpy_array> unzip_arrays(const std::string& path, const std::set<std::string>& wanted,
                                                const progress& report)
{
    const auto file_bytes = static_cast<double>(regular_file_size(path));
    const archive_handle zip(archive_read_new(), archive_read_free);
    checked(zip, archive_read_support_format_zip_seekable(zip.get()));
    checked(zip, archive_read_open_filename(zip.get(), path.c_str(), 1 << 18));
    const auto source = [&](char* to, std::size_t bytes) -> std::size_t {
        const la_ssize_t count = checked(zip, archive_read_data(zip.get(), to, bytes));
        report(static_cast<double>(archive_filter_bytes(zip.get(), 0)) / file_bytes);
        return count;
    };

    std::map<std::string, numpy_array> arrays;
    for (archive_entry* entry = nullptr; checked(zip, archive_read_next_header(zip.get(), &entry)) != ARCHIVE_EOF;) {
        const char* stored_name = archive_entry_pathname(entry);
        const std::string member = stored_name != nullptr ? stored_name : "";
        const std::string name = member.substr(0, member.rfind(member_extension));
        if (wanted.count(name) != 0 && (member == name || member == text(name, member_extension))) {
            naming(member, [&] {
                arrays[name] = read_numpy_array(source, archive_entry_size(entry));
                // The checksum is compared only by the read that meets the end.
                if (char surplus = 0; source(&surplus, 1) != 0) {
                    fail("the member is longer than the archive says");
                }
            });
        }
    }
    return arrays;
}

void zip_arrays(const std::string& path, const std::vector<zip_member>& members, bool deflate)
{
    const archive_handle zip(archive_write_new(), archive_write_free);
    checked(zip, archive_write_set_format_zip(zip.get()));
    checked(zip, archive_write_set_options(zip.get(), deflate ? "compression-level=1" : "compression=store"));
    checked(zip, archive_write_open_filename(zip.get(), path.c_str()));
    for (const zip_member& member : members) {
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
        archive_entry_set_pathname(entry.get(), text(member.name, member_extension).c_str());
        archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
        archive_entry_set_size(entry.get(), static_cast<la_int64_t>(member.header.size() + member.elements.size()));
        checked(zip, archive_write_header(zip.get(), entry.get()));
        for (std::string_view rest : {std::string_view(member.header), member.elements}) {
            while (!rest.empty()) {
                const std::size_t bytes = std::min<std::size_t>(rest.size(), 1 << 30); // zlib counts in 32 bits.
                rest.remove_prefix(checked(zip, archive_write_data(zip.get(), rest.data(), bytes)));
            }
        }
    }
    checked(zip, archive_write_close(zip.get()));
}

} // namespace clients::files
