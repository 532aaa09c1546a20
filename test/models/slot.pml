/* The slot protocol of src/watch/track/slot.hpp and src/watch/capture/capture.cpp, for two threads, in
 * one rank or in two. A thread's stores reach memory late and in any order, unless a
 * release holds them back. The reader's loads are in order, as its acquires make them.
 *
 * Planted faults: NO_RELEASE, NO_FENCE, NO_SECOND_LOOK, NO_ACTIVITY. */
#define SLOTS 2
#define CALLS 2

/* The cells of a slot. WAIT stands for any field of a wait, and holds the number of the thread's
 * call. A wait is torn if one of its fields is from another call than the beat. */
#define BEAT 0
#define WAIT 1
#define CELLS 2

typedef Slot {
    byte memory[CELLS];
    byte on_its_way[CELLS]; /* 0 for no store */
    byte blocked_in         /* the truth, which only assertions read */
};
Slot slot[SLOTS];

#define drained(s) (slot[s].on_its_way[BEAT] + slot[s].on_its_way[WAIT] == 0)

inline arrive(s, cell) {
    d_step {
        slot[s].on_its_way[cell] > 0;
        slot[s].memory[cell] = slot[s].on_its_way[cell];
        slot[s].on_its_way[cell] = 0
    }
}

proctype Memory(byte s) {
end:
    do
    :: arrive(s, BEAT)
    :: arrive(s, WAIT)
    od
}

proctype Thread(byte s) {
    byte call = 1;
    do
    :: d_step {
           call <= CALLS;
           slot[s].blocked_in = 0;
           slot[s].on_its_way[WAIT] = call
       }
       d_step { /* Slot::block */
#ifndef NO_RELEASE
           drained(s);
#endif
           slot[s].blocked_in = call;
           slot[s].on_its_way[BEAT] = 2 * call - 1
       }
       d_step { /* Slot::unblock */
           slot[s].on_its_way[BEAT] = 2 * call;
           call++
       }
#ifndef NO_FENCE
       drained(s)
#endif
    :: call > CALLS -> break
    od
}

typedef RankState {
    bool blocked;
    byte activity;
    byte wait[2] /* of each thread; 0 if it is not blocked */
};
RankState state[4]; /* ranks 0 and 1 in the first snapshot, then in the second */

byte beat[2], field[2], i;

/* capture_state, of the `count` slots from `first`. Each statement is one load. */
inline capture(into, first, count) {
    beat[0] = slot[first].memory[BEAT];
    beat[1] = (count == 2 -> slot[1].memory[BEAT] : 0);
    field[0] = (beat[0] % 2 == 1 -> slot[first].memory[WAIT] : 0);
    d_step {
        field[1] = (beat[1] % 2 == 1 -> slot[1].memory[WAIT] : 0);
        state[into].blocked = beat[0] % 2 == 1 || beat[1] % 2 == 1
    }
#ifndef NO_SECOND_LOOK
    state[into].blocked = state[into].blocked && beat[0] == slot[first].memory[BEAT];
    state[into].blocked = state[into].blocked && (count == 1 || beat[1] == slot[1].memory[BEAT]);
#endif
    atomic {
        for (i : 0 .. 1) {
            if
            :: state[into].blocked ->
               /* No torn wait is accepted. */
               assert(beat[i] % 2 == 0 || 2 * field[i] - 1 == beat[i]);
               state[into].activity = state[into].activity + beat[i];
               state[into].wait[i] = field[i]
            :: else
            fi;
            beat[i] = 0; field[i] = 0
        }
        i = 0
    }
}

#ifdef NO_ACTIVITY
#define unchanged(rank) (state[rank].blocked && state[2 + rank].blocked)
#else
#define unchanged(rank) (state[rank].blocked && state[2 + rank].blocked && \
                         state[rank].activity == state[2 + rank].activity)
#endif
#define was_true(rank, thread, s) \
    (!unchanged(rank) || state[2 + rank].wait[thread] == 0 || state[2 + rank].wait[thread] == moment[s])

inline snapshot(into) {
    if
    :: one_rank -> capture(into, 0, 2)
    :: else -> capture(into, 0, 1); capture(into + 1, 1, 1)
    fi
}

init {
    byte moment[SLOTS];
    bool one_rank;
    atomic {
        if
        :: one_rank = true
        :: skip
        fi;
        for (i : 0 .. SLOTS - 1) { run Thread(i); run Memory(i) }
    }
    snapshot(0);
    atomic { moment[0] = slot[0].blocked_in; moment[1] = slot[1].blocked_in }
    snapshot(2);
    /* The waits of all unchanged ranks held at one moment. */
    assert(was_true(0, 0, 0) && was_true(0, 1, 1) && was_true(1, 0, 1))
}
