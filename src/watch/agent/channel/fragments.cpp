#include "watch/agent/channel/fragments.hpp"

namespace exeunt::watch::agent {

std::string cut_fragment(const Token &token, int from, std::string_view message,
                         std::size_t offset) {
    return encode(Fragment{token, from, offset, offset + fragment_payload >= message.size(),
                           std::string(message.substr(offset, fragment_payload))});
}

std::optional<std::string> Assembler::add(std::string_view piece) {
    const auto fragment = bears(token_, piece) ? decode<Fragment>(piece) : std::nullopt;
    if (!fragment) return std::nullopt;
    auto earlier = begun_.extract(fragment->from);
    std::string message = earlier && fragment->offset > 0 ? std::move(earlier.mapped()) : "";
    if (message.size() != fragment->offset ||
        message.size() + fragment->bytes.size() > longest_message)
        return std::nullopt;
    message += fragment->bytes;
    if (fragment->last) return message;
    if (begun_.size() < most_senders) begun_[fragment->from] = std::move(message);
    return std::nullopt;
}

} // namespace exeunt::watch::agent
