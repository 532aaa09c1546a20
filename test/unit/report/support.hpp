// What the tests of reports share.
#pragma once

#include "report/report.hpp"

#include <string>
#include <string_view>
#include <vector>

#include "unit.hpp"

#define ASSERT_HOLDS(text, part) exeunt::unit::assert_part(text, part, true, __FILE__, __LINE__)
#define ASSERT_LACKS(text, part) exeunt::unit::assert_part(text, part, false, __FILE__, __LINE__)
#define ASSERT_TEXT(text, expected) exeunt::unit::assert_text(text, expected, __FILE__, __LINE__)

namespace exeunt::unit {

void assert_part(std::string_view text, std::string_view part, bool wanted, const char *file,
                 int line);
void assert_text(std::string_view text, std::string_view expected, const char *file, int line);

// Markup, an escape sequence, a line end, invalid UTF-8 and a right-to-left override.
// NOLINTNEXTLINE(misc-misleading-bidirectional)
constexpr std::string_view awkward_text = "<b a=\"'>&\x1b[2J\n\xff\xe2\x80\xae";

// No field is left at its default. `text` is added to every string.
report::Report full_report(std::string_view text = {});

std::vector<std::string> lines_of(std::string_view text);

// 24 lines of 100 columns, each with the prefix. The headline may be longer.
void assert_fits_a_screen(const std::string &text);

std::string read_file(const std::string &path);
void write_file(const std::string &path, std::string_view bytes);

// A new folder, removed with all that it holds.
class ScratchFolder {
public:
    ScratchFolder();
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder &) = delete;
    ScratchFolder &operator=(const ScratchFolder &) = delete;

    std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }
    [[nodiscard]] std::vector<std::string> paths_in(std::string_view folder) const;

private:
    std::string path_;
};

} // namespace exeunt::unit
