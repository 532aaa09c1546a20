#include "objects/support.hpp"

#include <algorithm>
#include <random>
#include <set>

namespace exeunt::unit::attr_test {

using attr::Keyval;
using attr::keyvals;
using OnFailure = attr::Store::OnFailure;
using Numbers = std::vector<std::intptr_t>;

struct Store : attr::Store {
    ~Store() {
        discard_all();
        free_storage();
    }
};

UNIT_TEST(attr, a_freed_keyval_lasts_as_long_as_its_attributes) {
    Store store;
    Keyval &keyval = new_keyval();
    const int key = keyval.number;
    EXPECT(keyvals.is_alive(key, Kind::comm) && !keyvals.is_alive(key, Kind::window));
    store.set(0, keyval, value_of(5));
    keyvals.free(keyval, freed_here);
    keyvals.free(keyval, made_here);
    EXPECT(keyvals.is_alive(key, Kind::comm) && keyvals.unfreed().empty());
    store.erase(0, keyval);
    EXPECT(keyvals.acquire(key) == nullptr);
    EXPECT(keyvals.history(key).freed_at.call == &freeing_call);
    for (const int made_up : {0, -1, key + 1, INT32_MAX})
        EXPECT(keyvals.acquire(made_up) == nullptr);
}

UNIT_TEST(attr, places_are_reused_but_recent_numbers_are_not) {
    std::set<int> numbers;
    std::set<Keyval *> places;
    for (int round = 0; round < 1000; round++) {
        Keyval &keyval = new_keyval();
        if (round > 0) EXPECT(keyvals.acquire(*numbers.begin()) == nullptr);
        EXPECT(numbers.insert(keyval.number).second);
        places.insert(&keyval);
        keyvals.free(keyval, freed_here);
    }
    EXPECT(places.size() < 100);
}

UNIT_TEST(attr, c_sees_a_fortran_value_by_address) {
    Store store;
    Store copy;
    Keyval &integer = new_keyval({.copies_as_is = true});
    Keyval &address = new_keyval();
    store.set(0, integer, {-7, attr::Flavor::integer});
    store.set(0, address, {INTPTR_MIN, attr::Flavor::address_kind});
    EXPECT(*static_cast<int *>(store.get_value(integer.number)->pointer) == -7);
    EXPECT(*reinterpret_cast<std::intptr_t *>(number_in(store, address.number)) == INTPTR_MIN);
    EXPECT(!store.try_replace(integer.number, nullptr));

    store.copy_to(0, copy);
    store.set(0, integer, value_of(3));
    EXPECT(store.get_value(integer.number)->flavor == attr::Flavor::pointer);
    EXPECT(copy.get_value(integer.number)->number == -7 && !copy.get_value(address.number));
}

UNIT_TEST(attr, plain_values_are_copied_and_erased_in_bulk) {
    Store store;
    Store copy;
    constexpr int count = 40;
    for (int index = 0; index < count; index++)
        store.set(0, new_keyval({.copies_as_is = true}), value_of(index + 1));
    for (int index = 0; index < count; index += 3) store.erase(0, keyvals.at(index));
    EXPECT(store.copy_to(0, copy) == 0 && store.erase_all(0, OnFailure::stop) == 0);
    for (int index = 0; index < count; index++) {
        Keyval &keyval = keyvals.at(index);
        const bool copied = index % 3 != 0;
        EXPECT(number_in(copy, keyval.number) == (copied ? index + 1 : 0));
        EXPECT(number_in(store, keyval.number) == 0 && keyval.references == 1 + copied);
        for (Store *both : {&store, &copy}) both->set(0, keyval, value_of(-1));
        EXPECT(number_in(store, keyval.number) == -1 && number_in(copy, keyval.number) == -1);
    }
}

UNIT_TEST(attr, a_copy_callback_may_delete_a_later_value_or_fail) {
    Store store;
    Store copy;
    const OnDelete on_copy = [&](std::intptr_t value) {
        if (value == 1) store.erase(0, keyvals.at(1));
        return value == 4 ? 44 : 0;
    };
    attr::Callbacks callbacks = calling(on_copy);
    callbacks.erase = nullptr;
    callbacks.copy = [](const Keyval &keyval, Handle, const attr::Value &from, attr::Value &to,
                        bool &keep) {
        to = value_of(from.number * 10);
        keep = true;
        return (*reinterpret_cast<const OnDelete *>(keyval.callbacks.extra_state))(from.number);
    };
    for (int value = 1; value <= 5; value++) store.set(0, new_keyval(callbacks), value_of(value));
    EXPECT(store.copy_to(0, copy) == 44);
    Numbers copied;
    for (int index = 0; index < 5; index++)
        copied.push_back(number_in(copy, keyvals.at(index).number));
    EXPECT(copied == Numbers{10, 0, 30, 0, 0});
}

UNIT_TEST(attr, a_callback_that_always_sets_again_is_cut_short) {
    Store store;
    const OnDelete set_again = [&](std::intptr_t) {
        return store.set(0, keyvals.at(0), value_of(1));
    };
    Keyval &keyval = new_keyval(calling(set_again));
    store.set(0, keyval, value_of(1));
    EXPECT(store.set(0, keyval, value_of(2)) == 0 && number_in(store, keyval.number) == 2);
    EXPECT(store.erase_all(0, OnFailure::stop) == 0 && store.empty());
}

// The rules of a Store, on a plain list.
class Model {
public:
    OnDelete on_delete;

    int set(int key, std::intptr_t value) {
        while (needs_callback(key))
            if (const int error = call_back(key, OnFailure::stop)) return error;
        drop(key);
        entries_.push_back({key, value});
        return 0;
    }
    int erase(int key, OnFailure on_failure = OnFailure::stop) {
        return needs_callback(key) ? call_back(key, on_failure) : (drop(key), 0);
    }
    int erase_all(OnFailure on_failure) {
        int first = 0;
        while (!entries_.empty() && (first == 0 || on_failure == OnFailure::go_on))
            if (const int error = erase(entries_.back().key, on_failure); first == 0) first = error;
        return first;
    }
    std::intptr_t get(int key) { return find(key) == nullptr ? 0 : find(key)->value; }

    static bool has_callback(int key) { return key % 4 != 0; }

private:
    struct Entry {
        int key = 0;
        std::intptr_t value = 0; // never set twice
        bool dying = false;
    };

    Entry *find(int key) {
        for (Entry &entry : entries_)
            if (entry.key == key) return &entry;
        return nullptr;
    }
    bool needs_callback(int key) { return has_callback(key) && get(key) != 0 && !find(key)->dying; }
    void drop(int key) {
        if (const Entry *entry = find(key))
            entries_.erase(entries_.begin() + (entry - entries_.data()));
    }
    int call_back(int key, OnFailure on_failure) {
        const std::intptr_t value = get(key);
        find(key)->dying = true;
        int error = 0;
        const bool threw = throws([&] { error = on_delete(value); });
        if (get(key) == value) {
            find(key)->dying = false;
            if (on_failure == OnFailure::go_on || (!threw && error == 0)) drop(key);
        }
        if (threw) throw Thrown();
        return error;
    }

    std::vector<Entry> entries_;
};

constexpr int key_count = 24;

// A Store, with the Model's interface.
class Real {
public:
    OnDelete on_delete;

    Real() {
        for (int key = 0; key < key_count; key++)
            keys_.push_back(
                &new_keyval(Model::has_callback(key) ? calling(on_delete) : attr::Callbacks{}));
    }
    ~Real() {
        store_.discard_all();
        for (Keyval *keyval : keys_) {
            EXPECT(keyval->references == 1);
            keyvals.free(*keyval, freed_here);
        }
    }
    int set(int key, std::intptr_t value) {
        if (store_.try_replace(keys_[key]->number, value_of(value).pointer)) return 0;
        return store_.set(0, *keys_[key], value_of(value));
    }
    int erase(int key) { return store_.erase(0, *keys_[key]); }
    int erase_all(OnFailure on_failure) { return store_.erase_all(0, on_failure); }
    std::intptr_t get(int key) { return number_in(store_, keys_[key]->number); }

private:
    Store store_;
    std::vector<Keyval *> keys_;
};

// Every result, callback and value that a random program sees.
template <class Subject>
Numbers transcript(unsigned seed) {
    Subject subject;
    std::minstd_rand random(seed);
    Numbers seen;
    std::intptr_t last_value = 0;
    const auto edit = [&] {
        const int key = static_cast<int>(random() % key_count);
        seen.push_back(random() % 3 == 0 ? subject.erase(key) : subject.set(key, ++last_value));
    };
    subject.on_delete = [&](std::intptr_t value) {
        seen.push_back(value);
        const auto choice = random() % 16;
        if (choice < 6) edit();
        if (choice == 0 || choice == 6) throw Thrown();
        return choice == 1 || choice == 7 ? static_cast<int>(value) : 0;
    };
    for (int step = 0; step < 300; step++) {
        seen.push_back(throws([&] {
            if (random() % 40 != 0) return edit();
            seen.push_back(
                subject.erase_all(random() % 2 == 0 ? OnFailure::stop : OnFailure::go_on));
        }));
        for (int key = 0; key < key_count; key++) seen.push_back(subject.get(key));
    }
    return seen;
}

UNIT_TEST(attr, the_store_follows_its_model) {
    for (unsigned seed = 1; seed <= 30; seed++) {
        concurrent = seed % 2 == 0;
        ck_assert_msg(transcript<Real>(seed) == transcript<Model>(seed), "seed %u", seed);
    }
}

UNIT_TEST(attr, threads_share_a_store_and_its_keyvals) {
    concurrent = true;
    constexpr int threads = 4;
    constexpr int rounds = 4000;
    Store store;
    std::vector<std::atomic<int>> deletions(threads * rounds + 1);
    const OnDelete count = [&](std::intptr_t value) { return deletions.at(value)++, 0; };
    Keyval &steady = new_keyval();
    store.set(0, steady, value_of(-1));

    std::array<std::atomic<int>, 16> keys{};
    in_threads(threads, [&](int thread) {
        std::minstd_rand random(thread + 1);
        for (int round = 1; round <= rounds; round++) {
            std::atomic<int> &key = keys.at(random() % keys.size());
            if (Keyval *keyval = keyvals.acquire(key)) {
                if (random() % 4 == 0) keyvals.free(*keyval, freed_here);
                if (keyval->freed || random() % 4 == 0)
                    store.erase(0, *keyval);
                else
                    store.set(0, *keyval, value_of(thread * rounds + round));
                keyvals.unref(*keyval);
            } else {
                key = new_keyval(calling(count)).number;
            }
            EXPECT(number_in(store, key) >= 0 && number_in(store, steady.number) == -1);
        }
    });
    store.erase_all(0, OnFailure::stop);
    EXPECT(std::count(deletions.begin(), deletions.end(), 1) > rounds);
    EXPECT(std::ranges::all_of(deletions, [](const auto &times) { return times <= 1; }));
    for (const auto &left : keyvals.unfreed()) EXPECT(keyvals.at(left.number).references == 1);
}

} // namespace exeunt::unit::attr_test
