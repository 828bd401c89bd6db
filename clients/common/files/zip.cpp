#include "common/files/zip.hpp"

#include "common/files/binary_file.hpp"
#include "common/files/libarchive.hpp"

#include <algorithm>
#include <array>

namespace clients::files {
namespace {

constexpr std::string_view member_extension = ".npy";

la_ssize_t checked(const archive_handle& zip, la_ssize_t result)
{
    return files::checked(zip, result, "not a zip archive, or a damaged one");
}

} // namespace

std::map<std::string, numpy_array> unzip_arrays(const std::string& path, const std::set<std::string>& wanted,
                                                const progress& report)
{
    binary_reader file(path);
    const auto file_bytes = static_cast<double>(file.size());
    const archive_handle zip(archive_read_new(), archive_read_free);
    checked(zip, archive_read_support_format_zip_seekable(zip.get()));
    files::checked(zip, archive_read_open_filename(zip.get(), path.c_str(), 1 << 18),
                   text("not a zip archive, or a damaged one: it starts like ", file.describe()).c_str());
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
                for (std::array<char, 4096> surplus; source(surplus.data(), surplus.size()) != 0;) {
                }
            });
        }
    }
    return arrays;
}

void zip_arrays(const std::string& path, const std::vector<zip_member>& members, bool deflate, const progress& report)
{
    double all_bytes = 0;
    for (const zip_member& member : members) {
        all_bytes += static_cast<double>(member.header.size() + member.elements.size());
    }
    double done = 0;
    const archive_handle zip(archive_write_new(), archive_write_free);
    checked(zip, archive_write_set_format_zip(zip.get()));
    checked(zip, archive_write_set_options(zip.get(), deflate ? "compression-level=1" : "compression=store"));
    checked(zip, archive_write_open_filename(zip.get(), path.c_str()));
    for (const zip_member& member : members) {
        const archive_entry_handle entry(archive_entry_new(), archive_entry_free);
        archive_entry_set_pathname(entry.get(), text(member.name, member_extension).c_str());
        archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
        archive_entry_set_size(entry.get(), static_cast<la_int64_t>(member.header.size() + member.elements.size()));
        checked(zip, archive_write_header(zip.get(), entry.get()));
        for (std::string_view rest : {std::string_view(member.header), member.elements}) {
            while (!rest.empty()) {
                const la_ssize_t bytes =
                    checked(zip, archive_write_data(zip.get(), rest.data(), std::min(rest.size(), step_bytes)));
                rest.remove_prefix(bytes);
                done += static_cast<double>(bytes);
                report(done / all_bytes);
            }
        }
    }
    checked(zip, archive_write_close(zip.get()));
}

} // namespace clients::files
