// What the ranks' ledgers say of a send or a receive. The answers are good only while both ends
// stand still; a need whose peer can move is satisfiable anyway.
#pragma once

#include "watch/analysis/objects.hpp"

#include <tuple>

namespace exeunt::watch::analysis {

enum class Match : std::uint8_t { found, lacking, unclear };

using MessageKey = std::tuple<int, ObjectId, int>; // peer, object, tag

// Is there a message under way for a receive? Ask about one rank's needs together.
class Inbox {
public:
    Inbox(const Snapshot &snapshot, const Objects &objects);

    Match match(int rank, const Dependency &receive);

private:
    struct Sent {
        int sender = 0;
        const LedgerLine *line = nullptr;
    };

    // One key, as both ends have counted it.
    struct Flow {
        MessageKey key;
        std::uint64_t sent = 0;
        std::uint64_t received = 0;
        bool at_sender = false; // it has its own line there
        bool at_receiver = false;
        bool exact = false;
    };

    // The keys of one sender that are not exact at both ends.
    struct Residue {
        int sender = 0;
        std::int64_t most = 0;     // under way, of all of them together
        bool has_unlisted = false; // keys with no line at either end are among them
        bool has_catch_all = false;
    };

    struct Surplus {
        MessageKey pattern;
        std::int64_t count = 0;
    };

    void open(int rank);
    Residue weigh(std::span<Flow> flows) const;
    [[nodiscard]] Residue residue_of(int sender) const;
    std::int64_t residue_of_members(ObjectId id);
    std::int64_t surplus_matching(const MessageKey &pattern);

    const Snapshot &snapshot_;
    const Objects &objects_;
    Buckets<Sent> sent_to_;
    int rank_ = -1;
    std::vector<Flow> flows_;
    std::vector<Residue> residues_;
    std::vector<Surplus> by_wildcard_; // made on demand
    bool has_wildcards_ = false;
    std::pair<ObjectId, std::int64_t> last_members_residue_;
};

// Has the receiver taken a sent message, or posted a receive that could?
class Receivers {
public:
    explicit Receivers(const Snapshot &snapshot) : snapshot_(snapshot) {}

    Match match(int rank, const Dependency &send);
    // The messages that all ranks have begun to it, and it has not received.
    std::int64_t backlog(int rank);

private:
    [[nodiscard]] bool is_exact(int rank, const MessageKey &key,
                                std::uint64_t LedgerLine::*direction) const;

    const Snapshot &snapshot_;
    Buckets<const LedgerLine *> lines_; // by rank, then by key
    Buckets<const PostedReceive *> posted_;
    std::vector<std::int64_t> backlogs_; // by rank
};

} // namespace exeunt::watch::analysis
