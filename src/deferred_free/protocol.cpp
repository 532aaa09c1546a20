#include "deferred_free/protocol.hpp"

#include "watch/schema/wire.hpp"

template <>
struct exeunt::watch::wire::Range<exeunt::deferred_free::Phase> {
    static constexpr auto last = deferred_free::Phase::leave;
};

template <>
struct exeunt::watch::wire::Range<exeunt::deferred_free::Vote> {
    static constexpr auto last = deferred_free::Vote::refused;
};

template <>
struct exeunt::watch::wire::Fields<exeunt::deferred_free::Proposal> {
    static void of(auto &io, auto &value) {
        auto &[phase, subject, commit, freed] = value;
        auto &[window, ranks] = subject;
        io(phase, window, ranks, commit, freed);
    }
};

namespace exeunt::deferred_free {
namespace {

std::string encode(const auto &value) {
    watch::wire::Writer writer;
    writer(value);
    return writer.take();
}

template <class Value>
std::optional<Value> decode(std::string_view bytes) {
    watch::wire::Reader reader(bytes);
    Value value{};
    reader(value);
    return reader.finished() ? std::optional(value) : std::nullopt;
}

} // namespace

std::string to_bytes(const Proposal &proposal) {
    return encode(proposal);
}

std::string to_bytes(Vote vote) {
    return encode(vote);
}

std::optional<Proposal> read_proposal(std::string_view bytes) {
    return decode<Proposal>(bytes);
}

std::optional<Vote> read_vote(std::string_view bytes) {
    return decode<Vote>(bytes);
}

} // namespace exeunt::deferred_free
