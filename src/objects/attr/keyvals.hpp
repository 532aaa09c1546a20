// Keyvals: a number, a kind of object, and two callbacks in some language.
#pragma once

#include "objects/attr/code_home.hpp"
#include "util/object_kind.hpp"
#include "util/site.hpp"
#include "util/threading.hpp"

#include <array>
#include <vector>

namespace exeunt::attr {

// How a value was set decides how other languages see it (MPI-4.1, 19.3.7).
enum class Flavor : std::uint8_t { pointer, address_kind, integer };

struct Value {
    std::intptr_t number = 0; // as Fortran sees it
    Flavor flavor = Flavor::pointer;
    void *pointer = nullptr; // as C sees it: for Fortran's flavors, the address of the number

    static Value from_c(void *pointer) {
        return {reinterpret_cast<std::intptr_t>(pointer), Flavor::pointer, pointer};
    }
};

struct Keyval;
using Function = void (*)();

struct Callbacks {
    // These call the user's functions in their language, and return the user's error code.
    // Without one, nothing is called.
    int (*copy)(const Keyval &, Handle, const Value &from, Value &to, bool &keep) = nullptr;
    int (*erase)(const Keyval &, Handle, const Value &) = nullptr;
    bool copies_as_is = false; // where `copy` is null

    Function user_copy = nullptr;
    Function user_erase = nullptr;
    Function copy_proxy = nullptr; // of the engine's language binding
    Function erase_proxy = nullptr;
    std::intptr_t extra_state = 0;
    void *owned = nullptr; // from malloc, and freed with the keyval
};

struct Keyval {
    std::atomic<int> references{0}; // the user's, and one for each attribute
    Relaxed<int> number;            // stays, for the history, until the place is used again
    Relaxed<Kind> kind;
    Relaxed<bool> freed; // by the user
    Callbacks callbacks;
    CodeHome copy_home;
    CodeHome erase_home;
    Site made;
    Site freed_at;
    Keyval *next_vacant = nullptr;
};

class Keyvals {
public:
    static constexpr unsigned index_bits = 24;
    static constexpr unsigned capacity = 1U << index_bits;

    // No engine uses these numbers, so theirs can be told from ours.
    static constexpr bool is_ours(int number) { return number >> 28 == 1; }

    // Null when `capacity` are in use.
    Keyval *create(Kind kind, const Callbacks &callbacks, Site site);

    // With a reference for the caller, or null if it is not alive. Takes no lock.
    Keyval *acquire(int number) {
        Keyval *keyval = place_of(number);
        if (keyval == nullptr) return nullptr;
        if (concurrent) [[unlikely]]
            return acquire_concurrently(*keyval, number);
        if (!is_alive(*keyval, number)) return nullptr;
        retain(*keyval);
        return keyval;
    }
    static void retain(Keyval &keyval) { add(keyval.references, 1); }
    void unref(Keyval &keyval) {
        if (add(keyval.references, -1) == 0) [[unlikely]]
            vacate(keyval);
    }

    // Gives up the user's reference; again, it does nothing.
    void free(Keyval &keyval, Site site);

    [[nodiscard]] bool is_alive(int number, Kind kind) const {
        const Keyval *keyval = place_of(number);
        return keyval != nullptr && is_alive(*keyval, number) && keyval->kind == kind;
    }

    // For a number that the caller knows to be alive.
    [[nodiscard]] Keyval &at(int number) const {
        const unsigned index = index_of(number);
        return chunks_[index / chunk_size].load(std::memory_order_acquire)[index % chunk_size];
    }

    struct History {
        int number = 0;
        Kind kind = Kind::comm;
        Site made;
        Site freed_at;
    };
    History history(int number); // empty if the number is unknown, or long gone
    std::vector<History> unfreed();

private:
    static constexpr unsigned chunk_size = 1U << 11;

    static unsigned index_of(int number) { return static_cast<unsigned>(number) % capacity; }
    static bool is_alive(const Keyval &keyval, int number) {
        return keyval.references.load(std::memory_order_acquire) > 0 && keyval.number == number;
    }
    [[nodiscard]] Keyval *place_of(int number) const {
        return is_ours(number) && index_of(number) < used_.load(std::memory_order_acquire)
                   ? &at(number)
                   : nullptr;
    }
    Keyval *acquire_concurrently(Keyval &keyval, int number);
    Keyval *take_place();
    void vacate(Keyval &keyval);

    SpinLock lock_;
    std::atomic<unsigned> used_{0};
    Keyval *oldest_vacant_ = nullptr;
    Keyval *newest_vacant_ = nullptr;
    unsigned vacant_ = 0;
    std::array<std::atomic<Keyval *>, capacity / chunk_size> chunks_{};
};

inline constinit Keyvals keyvals;

} // namespace exeunt::attr
