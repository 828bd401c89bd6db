#include "common/files/text_file.hpp"

#include "common/files/files.hpp"
#include "common/files/signature.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace clients::files {
namespace {

constexpr la_ssize_t run_bytes = 1 << 20;
constexpr la_ssize_t block_bytes = run_bytes / 4;

struct compression {
    std::string_view extension;
    int (*add_to_reader)(archive*);
    int (*add_to_writer)(archive*);
};

constexpr std::array<compression, 4> compressions = {
    {{".gz", archive_read_support_filter_gzip, archive_write_add_filter_gzip},
     {".bz2", archive_read_support_filter_bzip2, archive_write_add_filter_bzip2},
     {".xz", archive_read_support_filter_xz, archive_write_add_filter_xz},
     {".zst", archive_read_support_filter_zstd, archive_write_add_filter_zstd}}};

/// Old Macs, and Excel on new ones, end lines in CR. One at the very end may yet be followed by its LF.
void replace_lone_returns(std::string& lines)
{
    for (std::size_t i = lines.find('\r'); i < lines.size() - 1; i = lines.find('\r', i + 1)) {
        if (lines[i + 1] != '\n') {
            lines[i] = '\n';
        }
    }
}

void require_text(std::string& start)
{
    if (const std::string_view contents = describe_contents(start); contents != "text" && !start.empty()) {
        fail("the file holds ", contents, " and not lines of UTF-8 or ASCII");
    }
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    if (start.compare(0, byte_order_mark.size(), byte_order_mark) == 0) {
        start.erase(0, byte_order_mark.size());
    }
}

} // namespace

text_file::text_file(const std::string& path)
    : file_(gzopen(path.c_str(), "rb"), gzclose), block_(block_bytes), reader_(archive_read_new(), archive_read_free)
{
    struct stat status = {};
    require_system(file_ && stat(path.c_str(), &status) == 0);
    file_bytes_ = S_ISREG(status.st_mode) ? static_cast<double>(status.st_size) : INFINITY;
    gzbuffer(file_.get(), 1 << 15); // Far smaller than a block, which zlib then fills with no copy of its own.

    for (const compression& method : compressions) {
        check(method.add_to_reader(reader_.get()));
    }
    // Tar is here only to be recognised.
    for (const auto add_format :
         {archive_read_support_format_raw, archive_read_support_format_empty, archive_read_support_format_tar}) {
        check(add_format(reader_.get()));
    }
    check(archive_read_open(reader_.get(), this, nullptr, read_block, nullptr));
    archive_entry* entry = nullptr;
    at_end_ = check(archive_read_next_header(reader_.get(), &entry)) == ARCHIVE_EOF;
    require_one_stream();
}

// libarchive does not compare gzip's checksum, and would turn a damaged file into wrong numbers. So its input comes
// through zlib, which does compare it, and passes on unchanged whatever is not gzip.
la_ssize_t text_file::read_input(char* to, std::size_t bytes)
{
    const int count = gzread(file_.get(), to, bytes);
    int error = Z_OK;
    gzerror(file_.get(), &error);
    if (error != Z_OK) {
        archive_set_error(reader_.get(), error == Z_ERRNO ? errno : EILSEQ, "gzip: %s", zError(error));
    }
    return error == Z_OK ? count : ARCHIVE_FATAL;
}

la_ssize_t text_file::read_block(archive* /*reader*/, void* self, const void** block)
{
    auto& from = *static_cast<text_file*>(self);
    *block = from.block_.data();
    return from.read_input(from.block_.data(), from.block_.size());
}

la_ssize_t text_file::read_text(char* to, std::size_t bytes)
{
    // If libarchive has nothing to undo, going past it saves a copy. The first run uses up the blocks that it holds.
    const bool direct = !at_start_ && !is_filtered();
    return check(direct ? read_input(to, bytes) : archive_read_data(reader_.get(), to, bytes));
}

bool text_file::is_filtered() const
{
    return archive_filter_code(reader_.get(), 0) != ARCHIVE_FILTER_NONE;
}

la_ssize_t text_file::check(la_ssize_t result) const
{
    return checked(reader_, result, "the compressed data is damaged or cut short");
}

void text_file::require_one_stream() const
{
    if (!at_end_ && archive_format(reader_.get()) != ARCHIVE_FORMAT_RAW) {
        fail("the file is a tar archive; unpack it, and give the file inside");
    }
    std::vector<const char*> layers; // From the inside out. libarchive's last filter is the input itself.
    for (int i = 0; i + 1 < archive_filter_count(reader_.get()); ++i) {
        layers.emplace_back(archive_filter_name(reader_.get(), i));
    }
    if (gzdirect(file_.get()) == 0) {
        layers.emplace_back("gzip");
    }
    if (layers.size() > 1) {
        fail("the file is compressed twice, with ", layers[0], " and then with ", layers[1], "; decompress it once");
    }
}

bool text_file::read(std::string& lines)
{
    if (at_end_) {
        return false;
    }
    const std::size_t kept = unfinished_line_.size();
    lines.resize(kept + run_bytes);
    unfinished_line_.copy(lines.data(), kept);
    const la_ssize_t bytes = read_text(lines.data() + kept, run_bytes);
    lines.resize(kept + bytes);
    at_end_ = bytes < run_bytes;
    if (at_start_) {
        require_text(lines);
        at_start_ = false;
    }
    replace_lone_returns(lines);
    if (at_end_) {
        if (!lines.empty() && lines.back() != '\n') {
            lines += '\n';
        }
        return !lines.empty();
    }
    const std::size_t last_newline = lines.rfind('\n');
    if (last_newline == std::string::npos) {
        fail("a line is longer than ", readable_size(run_bytes));
    }
    unfinished_line_.assign(lines, last_newline + 1);
    lines.resize(last_newline + 1);
    return true;
}

double text_file::most_bytes() const
{
    constexpr double best_deflate_ratio = 1032;
    if (is_filtered()) {
        return INFINITY;
    }
    return gzdirect(file_.get()) != 0 ? file_bytes_ : file_bytes_ * best_deflate_ratio;
}

double text_file::share_read() const
{
    return at_end_ ? 1 : static_cast<double>(gzoffset(file_.get())) / file_bytes_;
}

std::string_view compression_extension(const std::string& name)
{
    const auto* found = std::find_if(compressions.begin(), compressions.end(),
                                     [&](const compression& method) { return has_extension(name, method.extension); });
    return found == compressions.end() ? "" : found->extension;
}

text_writer::text_writer(const std::string& path, const std::string& name)
    : writer_(archive_write_new(), archive_write_free)
{
    for (const compression& method : compressions) {
        if (has_extension(name, method.extension)) {
            check(method.add_to_writer(writer_.get()));
            check(archive_write_set_options(writer_.get(), "compression-level=1"));
        }
    }
    if (has_extension(name, ".gz")) {
        check(archive_write_set_options(writer_.get(), "!timestamp")); // The same matrix gives the same bytes.
    }
    check(archive_write_set_format_raw(writer_.get()));
    check(archive_write_open_filename(writer_.get(), path.c_str()));
    const archive_entry_handle entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    check(archive_write_header(writer_.get(), entry.get()));
}

void text_writer::write(std::string_view lines)
{
    check(archive_write_data(writer_.get(), lines.data(), lines.size()));
}

void text_writer::close()
{
    check(archive_write_close(writer_.get()));
}

la_ssize_t text_writer::check(la_ssize_t result) const
{
    return checked(writer_, result, "the text cannot be written");
}

} // namespace clients::files
