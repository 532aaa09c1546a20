#include "pmpi/errors/error_text.hpp"

#include "lifecycle/finalize/leftovers.hpp"
#include "lifecycle/state.hpp"
#include "util/job.hpp"

#include <charconv>

namespace exeunt::pmpi {

namespace {

using namespace lifecycle;
using objects::Facts;
using objects::Life;
using objects::registry;
using report::Notice;
using report::Severity;

constexpr std::size_t most_sites_shown = 5;

Notice error(std::string topic, std::string headline, std::vector<std::string> details = {},
             std::vector<std::string> advice = {}) {
    return make_notice(Severity::error, std::move(topic), std::move(headline), std::move(details),
                       std::move(advice));
}

std::string given(Site call) {
    return call_at(call) + " was given ";
}

std::vector<std::string> history_lines(const Facts &facts) {
    std::vector<std::string> lines = origin(facts);
    if (facts.freed.call != nullptr)
        lines.push_back(
            (facts.life == Life::released ? "it was given up by " : "it was freed by ") +
            call_at(facts.freed));
    return lines;
}

std::optional<Facts> living_under(Handle value) {
    for (std::size_t index = 0; index < kind_count; index++) {
        const objects::Object *object = registry.find(static_cast<Kind>(index), value);
        if (object != nullptr && object->is_live()) return registry.facts(*object);
    }
    return std::nullopt;
}

} // namespace

std::string error_text::hexadecimal(Handle value) {
    std::array<char, 2 * sizeof value> digits{};
    return "0x" +
           std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), value, 16).ptr);
}

Notice error_text::null_handle(Site call, Kind kind, std::string_view constant) {
    return error("null-handle", given(call) + std::string(constant), {},
                 {"No " + std::string(noun(kind)) +
                  " was made, or it was freed already: a free sets the handle to null."});
}

Notice error_text::predefined(Site call, const objects::Object &object) {
    return error("predefined-handle",
                 given(call) + registry.facts(object).label + ", which is predefined", {},
                 {"Free only what the program made."});
}

Notice error_text::made_up(Site call, Kind kind, Handle value, std::string_view constant) {
    const std::string what = constant.empty() ? hexadecimal(value) : std::string(constant);
    const std::string headline = given(call) + what + ", which is not " + a_noun(kind);
    if (const auto other = living_under(value)) {
        std::vector<std::string> details = origin(*other);
        details.insert(details.begin(), "it is the handle of " + other->label);
        return error("unknown-handle", headline, details);
    }
    return error("unknown-handle", headline, {},
                 {constant.empty()
                      ? "The variable was never set, was overwritten, or was freed long ago."
                      : "Mark a handle that is not set with the null handle of its kind."});
}

Notice error_text::stale(Site call, const objects::Object &object) {
    const Facts facts = registry.facts(object);
    // MPI-4.1, 11.3.1 lets a datatype outlast all sessions, but no engine does.
    const char *advice =
        facts.life != objects::Life::finalized
            ? "A free nulls only the handle that it is given. This call used another copy."
        : facts.instance == objects::no_instance
            ? "The engine lost it while no session was open. Keep one open, or make it again."
            : "It ended with the session, or the world model, that it came from.";
    return error("stale-handle", given(call) + facts.label + ", which was freed earlier",
                 history_lines(facts), {advice});
}

Notice error_text::null_pointer(Site call, std::string_view argument) {
    return error("null-pointer", given(call) + "a null pointer for " + std::string(argument));
}

Notice error_text::bad_keyval(Site call, Kind wanted, int number, std::string_view constant) {
    const auto history = attr::keyvals.history(number);
    if (history.made.call == nullptr)
        return error("bad-keyval",
                     given(call) +
                         (constant.empty() ? std::to_string(number) : std::string(constant)) +
                         ", which is not a keyval that the program made and still has");
    std::vector<std::string> details = {"the keyval was made by " + call_at(history.made)};
    if (history.kind != wanted)
        return error("bad-keyval",
                     given(call) + "a keyval for " + a_noun(history.kind) + ", not for " +
                         a_noun(wanted),
                     details);
    details.push_back("it was freed by " + call_at(history.freed_at));
    return error("bad-keyval", given(call) + "a keyval that was freed earlier", details);
}

Notice error_text::out_of_keyvals(Site call) {
    return error("out-of-keyvals", call_at(call) + " failed: all " +
                                       std::to_string(attr::Keyvals::capacity) +
                                       " keyvals are in use");
}

Notice error_text::callback_failed(Site call, const Facts &object, std::string_view which,
                                   int code) {
    return error("callback-failed",
                 call_at(call) + " failed: a " + std::string(which) + " callback on " +
                     object.label + " returned " + std::to_string(code),
                 origin(object));
}

Notice error_text::open_epoch(Site call, const objects::Object &window, Site opened) {
    const Facts facts = registry.facts(window);
    std::vector<std::string> details = origin(facts);
    details.insert(details.begin(), "the epoch was opened by " + call_at(opened));
    return error("open-epoch", given(call) + facts.label + ", which has an epoch open", details,
                 {"Close the epoch before the window is freed."});
}

Notice error_text::departed(Site call, const objects::Object &window, int rank,
                            const std::string &freed) {
    const Facts facts = registry.facts(window);
    std::vector<std::string> details = origin(facts);
    details.insert(details.begin(), "rank " + std::to_string(rank) + " called MPI_Win_free" +
                                        (freed.empty() ? "" : " at " + freed));
    return error(
        "access-after-free",
        call_at(call) + " needs rank " + std::to_string(rank) + ", which has freed " + facts.label,
        details, {"EXEUNT_ON_DEADLOCK=defer let that free return, so its memory may be gone."});
}

Notice error_text::intercommunicator(Site call) {
    return error("intercommunicator",
                 given(call) + "an intercommunicator, or one that is shared with another job");
}

Notice error_text::out_of_communicators(Site call) {
    std::vector<std::string> details;
    std::uint64_t alive = 0;
    for (const objects::LeakGroup &group :
         objects::leak_groups({Kind::comm, Kind::window, Kind::file})) {
        alive += group.count;
        if (details.size() < most_sites_shown)
            details.push_back(describe(group) + ", never given to " +
                              std::string(freeing_call(group.kind)));
    }
    return error("out-of-communicators",
                 call_at(call) + " failed, with " + std::to_string(alive) +
                     " communicators, windows and files alive",
                 details, {"The engine has a fixed number of them. Free each one after its use."});
}

Notice error_text::outside_mpi(Site call) {
    const Site ended =
        state.phase() == Phase::finalizing ? job().world_ended.get() : job().ended.get();
    if (ended.call == nullptr)
        return error("before-init", call_at(call) + " was called before MPI_Init", {},
                     {"Initialize MPI first. A global object's constructor often runs too early."});
    return error("after-finalize", call_at(call) + " was called after " + call_at(ended), {},
                 {"A destructor or an exit handler often runs too late: ask MPI_Finalized there."});
}

Notice error_text::repeated_init(Site call) {
    if (state.phase() > Phase::initialized)
        return error("init-after-finalize",
                     call_at(call) + " was called after " + call_at(job().world_ended.get()), {},
                     {"The world model cannot start again."});
    return error("repeated-init",
                 call_at(call) + " was called after " + call_at(job().world_began.get()), {},
                 {"Initialize MPI once: ask MPI_Initialized first."});
}

Notice error_text::cannot_restart(Site call) {
    return error("cannot-restart",
                 call_at(call) + " was called after " + call_at(job().ended.get()) +
                     ", and this engine cannot start again",
                 {}, {"Keep one session open throughout, or use a later engine, such as MPICH 5."});
}

Notice error_text::finalize_under_way(Site call) {
    return error("nested-finalize",
                 call_at(call) + " was called during " + call_at(job().world_ended.get()), {},
                 {"MPI_Finalized is false until finalize ends, so it cannot guard this call in a "
                  "callback or another thread."});
}

} // namespace exeunt::pmpi
