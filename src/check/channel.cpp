#include "check/channel.hpp"

#include "pmpi/init/engine_ops.hpp"
#include "util/job.hpp"
#include "watch/schema/wire.hpp"

#include <cstring>
#include <list>
#include <set>

namespace exeunt::check::channel {

namespace {

constexpr int tag = 1; // the lifecycle has tag 0
constexpr std::size_t longest_name = 1000;
constexpr std::size_t longest_note = 5 * longest_name;

using RankAndPlace = std::pair<int, const CallSite *>;

struct Channel {
    struct Outgoing {
        MPI_Request request = {};
        std::string bytes;
    };

    Receiver receiver = nullptr;
    MPI_Request incoming = {};
    std::array<char, longest_note> inbox{};
    bool is_testing = false;
    std::list<Outgoing> outbox;
    std::list<Outgoing> spare;
    std::set<RankAndPlace> told;
    std::map<RankAndPlace, CallSite> heard;
    std::unordered_map<int, std::uint64_t> sent;
    std::uint64_t received = 0;
    std::uint64_t clock = 0;
};

void listen(Channel &channel) {
    api.Irecv(channel.inbox.data(), longest_note, MPI_BYTE, MPI_ANY_SOURCE, tag, whole_job(),
              &channel.incoming);
}

// The engine may run the program's code in a test, which must not test the same request again.
bool test(Channel &channel, MPI_Request &request, MPI_Status *status) {
    if (engine::is_shared_request(to_handle(request)) && status == MPI_STATUS_IGNORE) return true;
    if (std::exchange(channel.is_testing, true)) return false;
    const ScopeExit done([&] { channel.is_testing = false; });
    int flag = 0;
    api.Test(&request, &flag, status);
    return flag != 0;
}

void transmit(Channel &channel, int world_rank, const Note &note, std::string_view tail) {
    if (channel.spare.empty()) channel.spare.emplace_back();
    channel.outbox.splice(channel.outbox.end(), channel.spare, channel.spare.begin());
    Channel::Outgoing &outgoing = channel.outbox.back();
    outgoing.bytes.assign(reinterpret_cast<const char *>(&note), sizeof note).append(tail);
    api.Isend(outgoing.bytes.data(), static_cast<int>(outgoing.bytes.size()), MPI_BYTE, world_rank,
              tag, whole_job(), &outgoing.request);
    channel.sent[world_rank]++;
    while (!channel.outbox.empty() &&
           test(channel, channel.outbox.front().request, MPI_STATUS_IGNORE))
        channel.spare.splice(channel.spare.begin(), channel.outbox, channel.outbox.begin());
}

std::string encoded(CallSite place) {
    for (std::string *name : {&place.at.function, &place.at.file, &place.at.module, &place.at.via})
        if (name->size() > longest_name) name->erase(0, name->size() - longest_name);
    return watch::wire::encode(place);
}

} // namespace

MPI_Comm whole_job() {
    return from_handle<MPI_Comm>(pmpi::job_comm);
}

void open(Receiver receiver) {
    auto &channel = immortal<Channel>();
    channel.receiver = receiver;
    listen(channel);
}

std::uint64_t next_clock() {
    return immortal<Channel>().clock + 1;
}

void send(int world_rank, Note note) {
    auto &channel = immortal<Channel>();
    if (channel.receiver == nullptr) return;
    note.clock = ++channel.clock;
    if (channel.told.insert({world_rank, note.place}).second)
        transmit(channel, world_rank, {.place = note.place}, encoded(*note.place));
    transmit(channel, world_rank, note, {});
}

bool poll() {
    auto &channel = immortal<Channel>();
    MPI_Status status;
    if (channel.receiver == nullptr || !test(channel, channel.incoming, &status)) return false;
    channel.received++;
    Note note;
    std::memcpy(&note, channel.inbox.data(), sizeof note);
    channel.clock = std::max(channel.clock, note.clock);
    CallSite &place = channel.heard[{status.MPI_SOURCE, note.place}];
    if (note.kind == Note::Kind::place) {
        int size = 0;
        api.Get_count(&status, MPI_BYTE, &size);
        place =
            watch::wire::decode<CallSite>({channel.inbox.data() + sizeof note, size - sizeof note})
                .value_or(CallSite{});
    }
    listen(channel);
    note.place = &place;
    if (note.kind != Note::Kind::place) channel.receiver(note, status.MPI_SOURCE);
    return true;
}

void drain() {
    auto &channel = immortal<Channel>();
    std::vector<std::uint64_t> sent(job().ranks);
    for (const auto &[rank, count] : channel.sent) sent.at(rank) = count;
    std::uint64_t due = 0;
    api.Reduce_scatter_block(sent.data(), &due, 1, MPI_UINT64_T, MPI_SUM, whole_job());
    const Locked locked;
    while (channel.received < due) poll();
}

void close() {
    auto &channel = immortal<Channel>();
    channel.receiver = nullptr;
    for (Channel::Outgoing &outgoing : channel.outbox)
        api.Wait(&outgoing.request, MPI_STATUS_IGNORE);
    api.Cancel(&channel.incoming);
    api.Wait(&channel.incoming, MPI_STATUS_IGNORE);
}

} // namespace exeunt::check::channel
