// What is known of a call that the engine has refused. It is gathered at once, while the arguments
// are valid, and holds no source lines: those are looked up only if it is ever reported.
#pragma once

#include "report/notice.hpp"
#include "util/site.hpp"
#include "watch/schema/senders.hpp"
#include "watch/track/errors/share_log.hpp"
#include "watch/track/wait_record.hpp"

#include <optional>

namespace exeunt::lifecycle {

struct FailedCall {
    // Its text is followed by the call and line of `site`, if there is one.
    struct Detail {
        std::string text;
        Site site = {};
    };

    // One that may have been given too large a message.
    struct Receive {
        Site posted;
        watch::Envelope from;
        std::int64_t capacity = 0;
        std::uint64_t number = 0; // of the message that it takes; 0 with a wildcard
    };

    struct Collective {
        Site begun;
        watch::ObjectId object = watch::no_object;
        std::uint64_t ordinal = 0;
        std::int64_t bytes = 0;
        std::string label = {}; // of the object
        int member = 0;         // this rank's number in it
        watch::Shares expected = {};
    };

    // The other side of a receive or of the collective.
    struct Sender {
        int rank = 0;
        watch::Sent sent;
        std::optional<std::size_t> receive = {};         // an index into `receives`
        std::optional<std::int64_t> expected_share = {}; // if it is the share that differs
    };

    Site site;             // it has no call if Exeunt does not wrap the function
    std::string name = {}; // of the function
    std::string arguments = {};
    std::string error = {}; // "MPI_ERR_RANK"
    std::string cause = {};
    std::vector<Detail> details = {};
    std::vector<std::string> advice = {};

    bool truncated = false;         // by the engine's word
    std::int64_t message_bytes = 0; // likewise; 0 if it does not say
    std::vector<Receive> receives = {};
    std::optional<Collective> collective = {};
    std::optional<Sender> sender = {};
};

report::Notice to_notice(const FailedCall &failed);

// "called from solve at a.c:9, main at a.c:20". Nothing if the first frame is the only one.
std::optional<std::string> callers_line(std::span<const symbolize::SourceFrame> stack);

} // namespace exeunt::lifecycle
