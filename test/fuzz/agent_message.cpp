// What an agent does with bytes from the network: fragments, messages and answers.
// The first byte picks the layer, since the fuzzer would rarely get through all of them.
#include "watch/agent/channel/fragments.hpp"
#include "watch/agent/tree/relay.hpp"

#include <cstdlib>

namespace {

using namespace exeunt::watch;
using namespace exeunt::watch::agent;

constexpr Token fuzz_token{0, 0}; // two bytes, which the fuzzer soon finds

struct NoRanks final : LocalRanks {
    void pose(const Question & /*question*/) override {}
    bool all_answered() override { return true; }
    std::vector<Answer> collect() override { return {}; }
};

// The fuzzer would rarely find the version, so it is put in front of the input.
std::string with_version_of(const std::string &sample, std::string_view bytes) {
    std::uint32_t version = 0;
    wire::Reader{sample}(version);
    wire::Writer writer;
    writer(version);
    return writer.take().append(bytes);
}

void relay_message(int node, std::string_view body) {
    const std::string bytes = with_version_of(seal(fuzz_token, {}), body);
    std::optional<Message> message = unseal(fuzz_token, bytes);
    if (!message) return;
    if (unseal({0, 1}, bytes)) std::abort();
    NoRanks ranks;
    Relay relay({.nodes = 8, .fan_out = 2}, node, ranks, [node](int /*to*/, Body sent) {
        if (!unseal(fuzz_token, seal(fuzz_token, {node, std::move(sent)}))) std::abort();
    });
    relay.ask({}, Time(0));
    relay.receive(std::move(*message), Time(0));
    relay.advance(std::chrono::hours(1));
    relay.reply_status("{}");
}

template <class Value>
void round_trip(std::string_view body) {
    const std::string bytes = with_version_of(encode(Value{}), body);
    if (const auto value = decode<Value>(bytes); value && !decode<Value>(encode(*value)))
        std::abort();
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data, std::size_t size) {
    if (size == 0) return 0;
    const std::string_view bytes(reinterpret_cast<const char *>(data) + 1, size - 1);
    switch (data[0] % 8) {
    case 0:
        round_trip<RankState>(bytes);
        break;
    case 1:
        round_trip<RankDetail>(bytes);
        break;
    case 2:
        round_trip<Introduction>(bytes);
        break;
    case 3: {
        Assembler assembler(fuzz_token);
        const std::string sample = encode(Fragment{});
        assembler.add(with_version_of(sample, bytes.substr(0, bytes.size() / 2)));
        assembler.add(with_version_of(sample, bytes.substr(bytes.size() / 2)));
        break;
    }
    default:
        relay_message(data[0] % 4, bytes);
    }
    return 0;
}
