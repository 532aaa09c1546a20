#include "report/folding.hpp"

#include "report/wording.hpp"

#include <algorithm>
#include <limits>
#include <vector>

namespace exeunt::report {

namespace {

using symbolize::Owner;
using symbolize::SourceFrame;
using Frames = std::span<const SourceFrame>;

constexpr std::size_t all = std::numeric_limits<std::size_t>::max();
constexpr auto npos = std::string::npos;

// By its name, it belongs to a template library.
bool is_library_internal(const SourceFrame &frame) {
    const std::string name = "::" + frame.function;
    return (name.find('<') != npos && !frame.module.empty()) || name.find("::detail::") != npos ||
           name.find("::internal::") != npos || name.find("::impl::") != npos;
}

// The innermost frames of the user's own. A library that was compiled with the program looks like
// the user's code, so the frames that are likeliest to be outside it are always among them.
std::vector<bool> choose(Frames frames, std::size_t most) {
    std::vector<std::size_t> own;
    const Owner best = owner_of(frames[symbolize::users_frame(frames)]);
    for (std::size_t index = 0; index < frames.size(); index++)
        if (best != Owner::runtime && owner_of(frames[index]) == best) own.push_back(index);
    std::vector<bool> chosen(frames.size());
    if (own.empty()) return chosen;

    const auto choose_first = [&](auto is_wanted) {
        const auto found = std::ranges::find_if(own, is_wanted);
        if (found != own.end()) chosen[*found] = true;
    };
    const SourceFrame &outermost = frames[own.back()];
    choose_first([&](std::size_t at) {
        return frames[at].module == outermost.module && !is_library_internal(frames[at]);
    });
    choose_first([&](std::size_t at) {
        return frames[at].file == outermost.file && !is_library_internal(frames[at]);
    });
    // The scope whose end ran the destructors.
    const auto destructor =
        std::find_if(frames.rbegin(), frames.rend(),
                     [](const SourceFrame &frame) { return frame.function.find('~') != npos; });
    if (destructor != frames.rend())
        choose_first([&](std::size_t at) { return frames.begin() + at >= destructor.base(); });

    auto count = static_cast<std::size_t>(std::ranges::count(chosen, true));
    for (const std::size_t at : own) {
        if (count >= most) break;
        if (chosen[at] || (own.size() > most && is_library_internal(frames[at]))) continue;
        chosen[at] = true;
        count++;
    }
    return chosen;
}

void append(std::string &text, const std::string &next) {
    text += (text.empty() ? "" : ", ") + next;
}

} // namespace

std::string folded_frames(Frames frames, std::size_t most) {
    if (frames.empty()) return {};
    const std::vector<bool> chosen =
        most == all ? std::vector(frames.size(), true) : choose(frames, most);
    std::string text;
    std::vector<const SourceFrame *> folded;
    for (std::size_t index = 0; index < frames.size(); index++) {
        if (!chosen[index]) {
            if (owner_of(frames[index]) != Owner::runtime) folded.push_back(&frames[index]);
            continue;
        }
        // The last of the folded frames is the function that this one called.
        const bool names_callee = !folded.empty() && !folded.back()->function.empty();
        if (folded.size() > (names_callee ? 1 : 0)) append(text, "...");
        if (names_callee) append(text, folded.back()->function);
        folded.clear();
        append(text, frame_text(frames[index]));
    }
    if (!folded.empty()) append(text, "...");
    return text;
}

std::string library_frames_text(const BlockedCall &call, std::size_t most) {
    constexpr std::size_t most_on_screen = 2;
    std::string text;
    std::size_t count = 0;
    for (const SourceFrame &frame : call.library_frames) {
        if (most != all && (frame.file.empty() || owner_of(frame) == Owner::runtime)) continue;
        if (most != all && count++ == std::min(most, most_on_screen))
            return "through " + text + ", ...";
        append(text, frame_text(frame));
    }
    return text.empty() ? "" : "through " + text;
}

std::string exception_text(const symbolize::Exception &exception) {
    std::string text = exception.type.empty() ? "an exception" : exception.type;
    const std::string message = exception.message.substr(0, exception.message.find('\n'));
    if (!message.empty()) text += " (" + message + ")";
    const std::string where = short_place(exception.at);
    return where.empty() ? text : text + " at " + where;
}

std::string exception_note(const symbolize::Exception &exception) {
    using State = symbolize::Exception::State;
    switch (exception.state) {
    case State::unwinding:
        return "while " + exception_text(exception) + " unwinds the stack";
    case State::handled:
        return "while handling " + exception_text(exception);
    case State::uncaught: // the headline has the message
        return "after an uncaught " +
               exception_text({exception.state, exception.type, "", exception.at});
    case State::none:
        break;
    }
    return {};
}

} // namespace exeunt::report
