#include "pmpi/errors/diagnosis.hpp"

#include "lifecycle/errors/inquiry.hpp"
#include "pmpi/errors/causes.hpp"
#include "pmpi/errors/error_classes.hpp"
#include "pmpi/pt2pt/messages.hpp"
#include "util/process/proc.hpp"

#include <algorithm>
#include <map>

namespace exeunt::pmpi {
namespace {

using lifecycle::FailedCall;
using watch::Request;

constexpr std::size_t most_receives = 1024;
constexpr std::size_t most_requests_shown = 3;

void add_origins(const Arguments &arguments, FailedCall &failed) {
    std::vector<const Object *> told;
    for (const Argument &argument : arguments.significant()) {
        const Object *record = argument.record();
        if (record == nullptr || record->predefined || std::ranges::count(told, record) > 0)
            continue;
        told.push_back(record);
        const objects::Facts facts = registry.facts(*record);
        if (facts.made.call != nullptr)
            failed.details.push_back({facts.label + " was made by ", facts.made});
    }
}

void add_collective(watch::ObjectId id, std::optional<std::uint64_t> ordinal, Site begun,
                    FailedCall &failed) {
    registry.visit_comm_states([&](const Object &object) {
        if (object.comm_state->id != id || object.comm_state->foreign) return;
        const watch::CollectiveLog &log = object.comm_state->log;
        const std::uint64_t number = ordinal ? *ordinal : log.view().entered;
        const auto entry = log.find(number);
        if (entry && entry->args.call == begun.call)
            failed.collective = {begun,
                                 id,
                                 number,
                                 entry->args.bytes,
                                 objects::Registry::facts_while_visiting(object).label,
                                 object.comm_state->rank};
    });
    if (!failed.collective) return;
    FailedCall::Collective &own = *failed.collective;
    if (auto shares = tracker.slots.shares_of(own.object, own.ordinal))
        own.expected = std::move(shares->expected);
    else if (own.bytes > 0)
        own.expected = {{own.bytes}};
}

// Oldest first. The engine has not told us which of them failed.
std::vector<const Request *> requests_of_call(const Slot &slot) {
    std::vector<const Request *> all = watch::awaited_requests(tracker, slot);
    std::erase_if(all, [](const Request *request) {
        return request == nullptr || request->state != Request::State::active;
    });
    std::ranges::sort(all, {}, [](const Request *request) { return request->sequence.get(); });
    return all;
}

void add_requests(const Slot &slot, FailedCall &failed) {
    std::map<std::tuple<watch::ObjectId, int, int>, std::uint64_t> ahead;
    const std::vector<const Request *> requests = requests_of_call(slot);
    for (const Request *request : requests) {
        const watch::WaitRecord &wait = request->wait;
        if (request->is_receive() && failed.receives.size() < most_receives) {
            const Envelope from = wait.envelope();
            failed.receives.push_back({request->begun.get(), from, wait.bytes,
                                       lifecycle::number_of_next_message(
                                           from, ahead[{from.object, from.peer, from.tag}]++)});
        } else if (wait.kind() == DependencyKind::collective && !failed.collective) {
            add_collective(wait.object, wait.ordinal, request->begun.get(), failed);
        }
    }
    if (failed.truncated || requests.size() > most_requests_shown) return;
    for (const Request *request : requests)
        failed.details.push_back({"a request was begun by ", request->begun.get()});
}

void add_own_receive(const Arguments &arguments, FailedCall &failed) {
    const Argument *count = arguments.find({"recvcount"}) ?: arguments.find({"count"});
    const Argument *type = arguments.find({"recvtype", "datatype"});
    const Argument *source = arguments.find({"source"});
    const Argument *tag = arguments.find({"recvtag", "tag"});
    if (count == nullptr || type == nullptr) return;
    Envelope from; // that of a matched message is not known
    if (source != nullptr && tag != nullptr)
        from = envelope(arguments.object(), static_cast<int>(source->number),
                        static_cast<int>(tag->number));
    else if (arguments.find({"message"}) == nullptr)
        return;
    failed.receives.push_back({failed.site, from, bytes(count->number, type->record()),
                               lifecycle::number_of_next_message(from, 0)});
}

// Open MPI leaves the size of the whole message in the status, and MPICH may name it in its text.
std::int64_t size_by_engine(const Arguments &arguments, int code) {
    if constexpr (engine::error_codes_are_classes) {
        const Argument *status = arguments.find({"status"});
        MPI_Count size = 0;
        if (status != nullptr && status->pointer != MPI_STATUS_IGNORE)
            api.Get_elements_x(static_cast<const MPI_Status *>(status->pointer), MPI_BYTE, &size);
        return size;
    }
    std::string text(MPI_MAX_ERROR_STRING, '\0');
    int length = 0;
    api.Error_string(code, text.data(), &length);
    const std::size_t end = text.rfind(" bytes received");
    return end == std::string::npos
               ? 0
               : proc::leading_number(text.substr(text.rfind(' ', end - 1) + 1));
}

void add_other_side(const Slot &slot, const Arguments &arguments, int code, FailedCall &failed) {
    const Object *object = arguments.object();
    if (failed.site.call->is(CallClass::completes))
        add_requests(slot, failed);
    else if (failed.truncated)
        add_own_receive(arguments, failed);
    if (object != nullptr && object->kind == Kind::comm)
        add_collective(object->comm_state->id, std::nullopt, failed.site, failed);
    if (!failed.truncated || (failed.receives.empty() && !failed.collective)) return;
    // The status of a call that was given several requests may be that of none of them.
    const std::int64_t size = failed.receives.size() == 1 ? size_by_engine(arguments, code) : 0;
    if (size > 0 && size > failed.receives[0].capacity) failed.message_bytes = size;
}

} // namespace

FailedCall diagnose(const Slot &slot, Site site, int code) {
    const ErrorClass error = class_of(code);
    const Arguments arguments(slot, site.call);
    FailedCall failed{
        site, site.call == nullptr ? "an MPI call" : std::string(site.call->name), arguments.text(),
        error.name.empty() ? "error code " + std::to_string(code) : std::string(error.name),
        std::string(error.meaning)};
    std::string_view advice = error.advice;
    if (site.call != nullptr && site.call->is(CallClass::raises)) {
        failed.cause = "the program raised this error itself";
        advice = {};
    } else if (std::optional<Cause> cause = find_cause(arguments, site, error.value)) {
        failed.cause = std::move(cause->text);
        failed.details = std::move(cause->details);
        advice = cause->advice.empty() ? class_of(cause->error_class).advice : cause->advice;
    } else if (site.call != nullptr) {
        // MPICH gives a collective whose sizes differ the class MPI_ERR_OTHER.
        failed.truncated = error.value == MPI_ERR_TRUNCATE;
        if (failed.truncated || error.value == MPI_ERR_IN_STATUS || error.value == MPI_ERR_OTHER)
            add_other_side(slot, arguments, code, failed);
    }
    if (!advice.empty()) failed.advice = {std::string(advice)};
    add_origins(arguments, failed);
    return failed;
}

} // namespace exeunt::pmpi
