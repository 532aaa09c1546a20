#include "check/pt2pt/matching.hpp"

#include "report/debug_log.hpp"
#include "util/job.hpp"

#include <chrono>
#include <list>
#include <set>

namespace exeunt::check::matching {

namespace {

struct Arrival {
    Note note;
    int world_rank = 0;
};

struct Line {
    std::list<Arrival> arrivals;
    std::map<std::uint64_t, std::optional<Receipt>> receives; // empty until complete
};

struct Tables {
    std::map<Envelope, Line> lines;
    std::set<std::pair<Envelope, std::uint64_t>> wildcards; // that are pending
    std::set<Envelope> behind_wildcards;
    std::set<std::uint64_t> doubted;
    std::uint64_t posted = 0;
    bool has_suspect = false; // a mismatch is about to be raised
};

Tables &tables() {
    return immortal<Tables>();
}

bool has_wildcard_before(const Envelope &exact, std::uint64_t number) {
    const auto &wildcards = tables().wildcards;
    const auto has_one = [&](int source, int tag) {
        const Envelope pattern{exact.comm, source, tag};
        const auto first = wildcards.lower_bound({pattern, 0});
        return first != wildcards.end() && first->first == pattern && first->second < number;
    };
    return !wildcards.empty() &&
           (has_one(MPI_ANY_SOURCE, exact.tag) || has_one(exact.source, MPI_ANY_TAG) ||
            has_one(MPI_ANY_SOURCE, MPI_ANY_TAG));
}

// MPI-4.1, 7.4.4. The hint of a communicator that has been freed is no longer known.
bool may_overtake(const Object *comm) {
    MPI_Info info = MPI_INFO_NULL;
    if (comm == nullptr) return false;
    api.Comm_get_info(from_handle<MPI_Comm>(comm->handle), &info);
    std::array<char, sizeof "false"> value{};
    int found = 0;
    api.Info_get(info, "mpi_assert_allow_overtaking", value.size() - 1, value.data(), &found);
    api.Info_free(&info);
    return found != 0 && std::string_view(value.data()) == "true";
}

// If a send was cancelled, failed or raced with another, its rank said so before it sent again.
// That note travels apart from the messages, so it gets some time.
bool comes_into_doubt(std::uint64_t id, const Object *comm) {
    using namespace std::chrono_literals;
    if (may_overtake(comm)) doubt(id);
    const auto end = std::chrono::steady_clock::now() + 100ms;
    while (!tables().doubted.contains(id) &&
           (channel::poll() || std::chrono::steady_clock::now() < end)) {
    }
    return tables().doubted.contains(id);
}

void compare(const Arrival &arrival, const Receipt &receipt) {
    const Note &note = arrival.note;
    if (receipt.bytes && *receipt.bytes != note.contents.bytes) return doubt(note.object);
    if (receipt.hazard != nullptr && note.clock <= receipt.hazard->clock)
        raise(receipt.hazard->finding);
    if (!receipt.data.is_valid() || !receipt.data.type().signature->refuses(note.contents)) return;
    const Contents own = receipt.data.contents();
    const Finding finding{
        mismatch_topic(own, note.contents),
        text(receipt.site) + " got a message of another type than it names",
        {rank_text(arrival.world_rank) + " sent " + note.contents.text() + " by " +
             text(*note.place),
         rank_text(job().rank) + " receives up to " + own.text() + " by " + text(receipt.site),
         "the message has tag " + std::to_string(note.tag_or_root) + ", on " +
             label(receipt.comm.get())},
        "The type signature of a message must be that of its receive, or the start of it (MPI-4.1, "
        "3.3.1 and 5.1.11).",
        {located(receipt.site), *note.place}};
    // The notes that come meanwhile may hold the same fault many times over.
    if (is_suppressed(finding) || std::exchange(tables().has_suspect, true)) return;
    if (!comes_into_doubt(note.object, receipt.comm.get())) raise(finding);
    tables().has_suspect = false;
}

// A comparison may pass on further notes, so the line is looked up anew for each.
void settle(const Envelope &envelope) {
    auto &lines = tables().lines;
    for (auto found = lines.find(envelope); found != lines.end(); found = lines.find(envelope)) {
        auto &[arrivals, receives] = found->second;
        if (arrivals.empty() && receives.empty())
            lines.erase(found);
        else if (!arrivals.empty() && !receives.empty() && receives.begin()->second) {
            if (has_wildcard_before(envelope, receives.begin()->first)) {
                tables().behind_wildcards.insert(envelope);
                return;
            }
            const Arrival arrival = arrivals.front();
            const auto receive = receives.extract(receives.begin());
            arrivals.pop_front();
            compare(arrival, *receive.mapped());
            continue;
        }
        return;
    }
}

void settle_behind_wildcards() {
    for (const Envelope &envelope : std::exchange(tables().behind_wildcards, {})) settle(envelope);
}

bool lacks_note(const Envelope &envelope) {
    const auto found = tables().lines.find(envelope);
    return found != tables().lines.end() &&
           found->second.arrivals.size() < found->second.receives.size();
}

std::string comm_label(std::uint64_t id) {
    const Object *found = nullptr;
    objects::registry.visit_living(Kind::comm, [&](const Object &comm) {
        if (comm.comm_state->id == id) found = &comm;
    });
    return label(found);
}

} // namespace

bool Envelope::overlaps(const Envelope &other) const {
    return comm == other.comm &&
           (source == other.source || source == MPI_ANY_SOURCE || other.source == MPI_ANY_SOURCE) &&
           (tag == other.tag || tag == MPI_ANY_TAG || other.tag == MPI_ANY_TAG);
}

Ticket post(const Envelope &pattern) {
    const Ticket ticket{pattern, ++tables().posted};
    if (tables().doubted.contains(pattern.comm)) return ticket;
    if (pattern.is_exact())
        tables().lines[pattern].receives[ticket.number];
    else
        tables().wildcards.insert({pattern, ticket.number});
    return ticket;
}

void withdraw(const Ticket &ticket) {
    if (tables().wildcards.erase({ticket.pattern, ticket.number}) > 0)
        return settle_behind_wildcards();
    if (const auto found = tables().lines.find(ticket.pattern); found != tables().lines.end())
        found->second.receives.erase(ticket.number);
    settle(ticket.pattern);
}

void complete(const Ticket &ticket, const Envelope &got, Receipt receipt) {
    const bool is_doubted = tables().doubted.contains(got.comm);
    if (!is_doubted) tables().lines[got].receives[ticket.number] = std::move(receipt);
    if (tables().wildcards.erase({ticket.pattern, ticket.number}) > 0) settle_behind_wildcards();
    settle(got);
    while ((is_doubted || lacks_note(got)) && channel::poll()) {
    }
}

void doubt(std::uint64_t comm) {
    if (!tables().doubted.insert(comm).second) return;
    report::debug_log("messages on ", comm_label(comm),
                      " are no longer checked: their order is not known");
    std::erase_if(tables().lines, [&](const auto &line) { return line.first.comm == comm; });
    std::erase_if(tables().wildcards,
                  [&](const auto &wildcard) { return wildcard.first.comm == comm; });
}

void receive_note(const Note &note, int source) {
    if (note.kind == Note::Kind::doubt) doubt(note.object);
    if (tables().doubted.contains(note.object)) return;
    const Envelope envelope{note.object, note.sender, note.tag_or_root};
    tables().lines[envelope].arrivals.push_back({note, source});
    settle(envelope);
}

bool raise_unreceived(Site finalize) {
    bool any = false;
    for (const auto &[envelope, line] : tables().lines) {
        // A receive that is still pending may have taken one, and has a finding of its own.
        if (line.arrivals.size() <= line.receives.size() ||
            has_wildcard_before(envelope, UINT64_MAX))
            continue;
        any = true;
        std::for_each(
            std::next(line.arrivals.begin(), std::ssize(line.receives)), line.arrivals.end(),
            [&](const Arrival &arrival) {
                const Note &note = arrival.note;
                raise({"unreceived-message",
                       "the message of " + text(*note.place) + " was never received",
                       {rank_text(arrival.world_rank) + " sent " + note.contents.text() + " to " +
                            rank_text(job().rank) + " with tag " +
                            std::to_string(note.tag_or_root) + ", on " + comm_label(note.object),
                        rank_text(job().rank) + " has called " + text(finalize)},
                       "Every message must be received before MPI_Finalize (MPI-4.1, 11.2.2).",
                       {*note.place, located(finalize)}});
            });
    }
    return any;
}

} // namespace exeunt::check::matching
