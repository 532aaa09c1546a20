#include "objects/attr/keyvals.hpp"

#include <cstdlib>
#include <mutex>
#include <new>

namespace exeunt::attr {
namespace {

// A keyval's number is a fixed prefix, a generation and an index. A freed entry is reused only
// later and with a new generation, so a stale copy of a keyval seldom names a new one.
constexpr unsigned mark = 1U << 28;
constexpr unsigned resting_places = 64;

int next_generation(int number) {
    return static_cast<int>(mark | ((static_cast<unsigned>(number) + Keyvals::capacity) % mark));
}

} // namespace

Keyval *Keyvals::take_place() {
    const unsigned index = used_.load(std::memory_order_relaxed);
    if (vacant_ > resting_places || (index == capacity && vacant_ > 0)) {
        Keyval *keyval = oldest_vacant_;
        oldest_vacant_ = keyval->next_vacant;
        vacant_--;
        keyval->number = next_generation(keyval->number);
        return keyval;
    }
    if (index == capacity) return nullptr;
    auto &chunk = chunks_.at(index / chunk_size);
    // Built one at a time, so that only the pages in use are touched.
    if (chunk == nullptr) chunk = static_cast<Keyval *>(operator new(chunk_size * sizeof(Keyval)));
    auto *keyval = new (chunk + index % chunk_size) Keyval();
    keyval->number = static_cast<int>(mark | index);
    used_.store(index + 1, std::memory_order_release);
    return keyval;
}

Keyval *Keyvals::create(Kind kind, const Callbacks &callbacks, Site site) {
    const CodeHome copy_home(callbacks.copy == nullptr ? nullptr : callbacks.user_copy);
    const CodeHome erase_home(callbacks.erase == nullptr ? nullptr : callbacks.user_erase);
    const std::lock_guard guard(lock_);
    Keyval *keyval = take_place();
    if (keyval == nullptr) return nullptr;
    keyval->kind = kind;
    keyval->freed = false;
    keyval->callbacks = callbacks;
    keyval->copy_home = copy_home;
    keyval->erase_home = erase_home;
    keyval->made = site;
    keyval->freed_at = {};
    keyval->references.store(1, std::memory_order_release);
    return keyval;
}

Keyval *Keyvals::acquire_concurrently(Keyval &keyval, int number) {
    int references = keyval.references.load(std::memory_order_relaxed);
    do {
        if (references == 0) return nullptr;
    } while (!keyval.references.compare_exchange_weak(references, references + 1));
    if (keyval.number == number) return &keyval;
    unref(keyval);
    return nullptr;
}

void Keyvals::free(Keyval &keyval, Site site) {
    {
        const std::lock_guard guard(lock_);
        if (keyval.freed) return;
        keyval.freed = true;
        keyval.freed_at = site;
    }
    unref(keyval);
}

[[gnu::noinline]] void Keyvals::vacate(Keyval &keyval) {
    const std::lock_guard guard(lock_);
    std::free(keyval.callbacks.owned); // NOLINT(cppcoreguidelines-no-malloc)
    keyval.callbacks = {};
    (vacant_++ == 0 ? oldest_vacant_ : newest_vacant_->next_vacant) = &keyval;
    newest_vacant_ = &keyval;
}

Keyvals::History Keyvals::history(int number) {
    const std::lock_guard guard(lock_);
    const Keyval *keyval = place_of(number);
    if (keyval == nullptr || keyval->number != number) return {};
    return {number, keyval->kind, keyval->made, keyval->freed_at};
}

std::vector<Keyvals::History> Keyvals::unfreed() {
    const std::lock_guard guard(lock_);
    std::vector<History> found;
    for (unsigned index = 0; index < used_; index++) {
        const Keyval &keyval = at(static_cast<int>(index));
        if (!keyval.freed) found.push_back({keyval.number, keyval.kind, keyval.made, {}});
    }
    return found;
}

} // namespace exeunt::attr
