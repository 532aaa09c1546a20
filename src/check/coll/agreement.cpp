#include "check/coll/agreement.hpp"

#include "lifecycle/notices.hpp"
#include "util/job.hpp"

namespace exeunt::check::agreement {

namespace {

constexpr std::string_view same_signature =
    "What one member sends in a collective must have the very type signature that another "
    "receives, so the amounts must be equal too (MPI-4.1, 6.1).";

using Key = std::tuple<std::uint64_t, std::uint64_t, int, Note::Kind>;

struct Tables {
    std::map<Key, Note> early_notes;
    std::map<Key, Expectation> expectations;
};

Key key_of(const Note &note, int source) {
    return {note.object, note.ordinal, source, note.kind};
}

std::string operator_name(std::uint8_t code) {
    return code == objects::user_op_code ? "an operator of its own"
                                         : objects::predefined_op_names.at(code).get();
}

// Equal types in unequal numbers are a matter of counts.
std::string_view topic_for(const Contents &one, const Contents &other) {
    const bool same_type = one.outline.types == other.outline.types && one.outline.counts[1] == 0;
    return same_type ? "collective-mismatch" : mismatch_topic(one, other);
}

void compare(const Note &theirs, int source, const Expectation &expectation) {
    const Note &own = expectation.own;
    const auto differ = [&](std::string_view topic, const std::string &what,
                            const std::string &their_part, const std::string &own_part,
                            std::string_view rule) {
        std::vector<std::string> sides = {
            rank_text(source) + " " + their_part + text(*theirs.place),
            rank_text(job().rank) + " " + own_part + text(*own.place)};
        if (source > job().rank && own.kind == Note::Kind::collective)
            std::swap(sides[0], sides[1]);
        raise({topic,
               "ranks disagree on " + what + " on " + label(expectation.comm.get()),
               sides,
               rule,
               {*own.place, *theirs.place}});
    };
    const auto of_call = [&](const char *what) { return what + own.place->call; };
    if (theirs.family != own.family)
        return differ(
            "collective-mismatch", "which collective comes next", "calls ", "calls ",
            "All members must call the same collectives in the same order (MPI-4.1, 6.14).");
    if (theirs.tag_or_root != own.tag_or_root && theirs.tag_or_root != unknown_root &&
        own.tag_or_root != unknown_root)
        return differ("collective-mismatch", of_call("the root of "),
                      "has root " + std::to_string(theirs.tag_or_root) + " in ",
                      "has root " + std::to_string(own.tag_or_root) + " in ",
                      "All members must name the same root (MPI-4.1, 6.1).");
    if (theirs.op != own.op && theirs.op != 0 && own.op != 0)
        return differ("collective-mismatch", of_call("the operator of "),
                      "passes " + operator_name(theirs.op) + " to ",
                      "passes " + operator_name(own.op) + " to ",
                      "All members must pass the same operator (MPI-4.1, 6.9.1).");
    if (theirs.contents.differs_from(own.contents)) {
        const std::string_view topic = topic_for(theirs.contents, own.contents);
        const bool is_part = own.kind == Note::Kind::part;
        return differ(
            topic,
            of_call(topic == "collective-mismatch" ? "the count of " : "the type signature of "),
            is_part ? "sends " + theirs.contents.text() + " to " + rank_text(job().rank) + " by "
                    : "passes " + theirs.contents.text() + " to ",
            is_part ? "expects " + own.contents.text() + " from " + rank_text(source) + " in "
                    : "passes " + own.contents.text() + " to ",
            same_signature);
    }
    const auto passes = [](const Note &note) {
        return note.in_place ? "passes MPI_IN_PLACE to " : "passes a send buffer to ";
    };
    if (theirs.in_place != own.in_place)
        differ("collective-mismatch", of_call("MPI_IN_PLACE in "), passes(theirs), passes(own),
               "In this collective all members pass MPI_IN_PLACE, or none does (MPI-4.1, 6.7, 6.8 "
               "and 6.9.6).");
}

} // namespace

void expect(int source, Expectation expectation) {
    auto &tables = immortal<Tables>();
    const Key key = key_of(expectation.own, source);
    if (const auto early = tables.early_notes.extract(key))
        return compare(early.mapped(), source, expectation);
    if (expectation.outstanding != nullptr) ++*expectation.outstanding;
    tables.expectations.emplace(key, std::move(expectation));
}

void receive_note(const Note &note, int source) {
    auto &tables = immortal<Tables>();
    const auto expected = tables.expectations.extract(key_of(note, source));
    if (!expected) {
        tables.early_notes.emplace(key_of(note, source), note);
        return;
    }
    compare(note, source, expected.mapped());
    if (expected.mapped().outstanding != nullptr) --*expected.mapped().outstanding;
}

Fault own_sides_differ(Site site, const Contents &sent, const Contents &received) {
    if (!sent.differs_from(received)) return std::nullopt;
    return Finding{
        topic_for(sent, received),
        "the send and receive sides of " + text(site) + " differ",
        {"this rank sends " + sent.text() + " to itself, and expects " + received.text()},
        same_signature,
        {located(site)}};
}

void raise_unmet(Site finalize) {
    for (const auto &[key, expectation] : immortal<Tables>().expectations) {
        if (expectation.outstanding == nullptr) continue;
        raise({"collective-mismatch",
               rank_text(std::get<2>(key)) + " never joined " + text(*expectation.own.place) +
                   " on " + label(expectation.comm.get()),
               {"all ranks have called MPI_Finalize, this one at " +
                symbolize::place(located(finalize).at)},
               "All members must call the same collectives in the same order (MPI-4.1, 6.14).",
               {*expectation.own.place}});
    }
}

} // namespace exeunt::check::agreement
