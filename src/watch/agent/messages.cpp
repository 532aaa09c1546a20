#include "watch/agent/messages.hpp"
#include "watch/schema/senders.hpp"

namespace exeunt::watch::agent {

namespace {

struct Sealed {
    Token token;
    Message message;
};

} // namespace

std::uint32_t protocol_version() {
    return wire::version_of<std::variant<Settings, RankState, RankDetail, SenderQuery, Sent, Sealed,
                                         Fragment, Introduction, CaptureScope>>();
}

FinalState final_state_of_dead(int rank, int node) {
    return {rank, node, encode(RankState{.run_state = RunState::exited, .died = true})};
}

std::string seal(const Token &token, Message message) {
    return encode(Sealed{token, std::move(message)});
}

bool bears(const Token &token, std::string_view bytes) {
    std::uint32_t version = 0;
    Token shown;
    wire::Reader{bytes}(version, shown);
    return ((shown.high ^ token.high) | (shown.low ^ token.low)) == 0;
}

std::optional<Message> unseal(const Token &token, std::string_view bytes) {
    if (bytes.size() > longest_message || !bears(token, bytes)) return std::nullopt;
    std::optional<Sealed> sealed = decode<Sealed>(bytes);
    return sealed ? std::optional(std::move(sealed->message)) : std::nullopt;
}

} // namespace exeunt::watch::agent
