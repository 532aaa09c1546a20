#include "report/stack_text.hpp"

#include "report/folding.hpp"
#include "report/wording.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace exeunt::report {

namespace {

using Lines = std::vector<std::string>;

// "sleeps in usleep, in main at solver.c:15"
std::string place_text(const ThreadStack &stack) {
    if (stack.frames.empty()) return "runs, and its stack could not be read";
    const std::string call = stack.library_call.empty() ? "" : " in " + stack.library_call + ",";
    return activity_text(stack) + call + " in " + frame_text(stack.frames.front());
}

// The first line lacks its subject.
Lines lines_of(const DescribedRank &rank, std::size_t most_callers) {
    Lines lines;
    for (const ThreadStack &stack : rank.stacks) {
        lines.push_back((lines.empty() ? "" : "another thread ") + place_text(stack));
        if (stack.frames.empty()) continue;
        const std::string callers = folded_frames(std::span(stack.frames).subspan(1), most_callers);
        if (!callers.empty()) lines.push_back("called from " + callers);
    }
    return lines;
}

} // namespace

std::string activity_text(const ThreadStack &stack) {
    constexpr std::array phrases = {"computes",
                                    "sleeps",
                                    "waits for I/O",
                                    "waits for a lock or a thread",
                                    "waits for a child process",
                                    "waits in a system call"};
    return phrases.at(static_cast<std::size_t>(stack.activity)) +
           (stack.file.empty() ? "" : " on " + stack.file);
}

std::vector<std::string> stack_notes(const Job &job, const Group &group, std::size_t most_items) {
    struct Place {
        Lines lines;
        std::vector<int> ranks;
    };
    std::vector<Place> places;
    for (const DescribedRank &rank : job.described) {
        if (rank.stacks.empty() || &job.groups.at(rank.group) != &group) continue;
        const Lines lines = lines_of(rank, most_items);
        auto place = std::ranges::find(places, lines, &Place::lines);
        if (place == places.end()) place = places.insert(place, {lines, {}});
        place->ranks.push_back(rank.rank);
    }

    Lines notes;
    for (Place &place : std::span(places).first(std::min(most_items, places.size()))) {
        std::ranges::sort(place.ranks);
        place.lines.front().insert(0, (place.ranks.size() > 1 ? "each of " : "") +
                                          to_text(RankSet::of(place.ranks)) + " ");
        notes.insert(notes.end(), place.lines.begin(), place.lines.end());
    }
    if (places.size() > most_items)
        notes.push_back("and " + counted(places.size() - most_items, "other place"));
    return notes;
}

} // namespace exeunt::report
