#include "report/printable.hpp"
#include "report/viewer/html.hpp"
#include "report/viewer/load.hpp"
#include "tools/exeunt/commands.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>
#include <utility>

namespace exeunt::tool {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view standard_stream = "-";

[[noreturn]] void fail_with_errno(const std::string &action) {
    throw std::system_error(errno, std::generic_category(), action);
}

report::Report load(const std::string &path) {
    try {
        return report::from_json(read_bounded(path));
    } catch (const report::BadReport &error) {
        throw std::runtime_error("cannot open " + path + ": " + error.what());
    }
}

void write_page(const std::string &page, const std::string &source, std::string target) {
    if (target.empty())
        target = source == standard_stream ? source
                                           : fs::path(source).replace_extension(".html").string();
    if (target == standard_stream) return print(page);
    if (std::error_code absent; fs::equivalent(source, target, absent))
        throw std::runtime_error("the page would overwrite the report " + source);
    std::FILE *file = std::fopen(target.c_str(), "wb");
    if (file == nullptr) fail_with_errno("cannot write " + target);
    const bool written = std::fwrite(page.data(), 1, page.size(), file) == page.size();
    if (std::fclose(file) != 0 || !written) fail_with_errno("cannot write " + target);
    print(report::printable(target) + "\n");
}

} // namespace

std::string read_bounded(const std::string &path) {
    const std::unique_ptr<std::FILE, void (*)(std::FILE *)> file(
        path == standard_stream ? stdin : std::fopen(path.c_str(), "rb"), [](std::FILE *opened) {
            if (opened != stdin) std::fclose(opened);
        });
    if (!file) fail_with_errno("cannot read " + path);
    std::string bytes;
    std::array<char, BUFSIZ> block{};
    while (bytes.size() <= report::limit::bytes && std::feof(file.get()) == 0) {
        const std::size_t size = std::fread(block.data(), 1, block.size(), file.get());
        if (std::ferror(file.get()) != 0) fail_with_errno("cannot read " + path);
        bytes.append(block.data(), size);
    }
    return bytes;
}

void report(ReportOptions options) {
    // In "--html saved.json", the word is the report to read, and never a file to overwrite.
    if (options.html && !options.html->empty() &&
        (options.files.empty() || options.html->ends_with(".json")))
        options.files.insert(options.files.begin(), std::exchange(*options.html, ""));
    if (options.files.empty()) throw UsageError("report needs a file: exeunt report FILE");
    if (options.html && !options.html->empty() && options.files.size() > 1)
        throw UsageError("--html " + *options.html + " can hold only one report");
    for (const std::string &path : options.files) {
        const report::Report saved = load(path);
        if (options.html)
            write_page(to_html(saved), path, *options.html);
        else
            print(to_text(saved, report::Length::whole));
    }
}

} // namespace exeunt::tool
