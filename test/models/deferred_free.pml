/* The deferred free of one window with three members: src/deferred_free and
 * src/pmpi/rma/one_sided.cpp. A d_step is a section under the lock of Window or of Epochs.
 *
 * Each rank may work in an epoch of any kind on any other, and then frees the window. The agent may
 * start a departure at any moment, deadlock or not. Any question or answer may be lost, and any vote
 * may lapse. The agent can do nothing until a rank is in the barrier. Call the first one there rank 0:
 * its epoch is over by then, and is left out.
 *
 * Planted faults: CHECK_BEFORE_NOTING, NOBODY_AGREED, NO_ACKNOWLEDGEMENT. */
#define RANKS 3
#define ALL 7 /* sets of ranks are bit masks */

/* Of each rank's Epochs and Responder. */
byte open_on[RANKS]; /* by a lock or a pairing */
byte departing[RANKS], departed[RANKS];
byte in_fence, unfenced, joined, asked, may_leave, prepared;
bool parks; /* the barrier's reduction */

/* The truth. */
byte touching[RANKS]; /* operations that have been issued and not completed */
byte returned;        /* from MPI_Win_free without the engine's free; their memory is gone */
byte in_engine_free;
bool job_ended;

#define only(rank) (1 << (rank))
#define has(set, rank) (((set) & only(rank)) != 0)

inline check_safety() {
    assert(((touching[0] | touching[1] | touching[2]) & (returned | in_engine_free)) == 0);
    assert(returned == 0 || in_engine_free == 0)
}

/* Epochs::departed_among. It may stop waiting for the decision at any time, and then refuses. */
#define refused(ranks) (((departed[me] | departing[me]) & (ranks)) != 0)

/* access_window, once the epoch or the operation is noted. */
inline access() {
    if
    :: refused(target)
    :: else ->
#ifdef CHECK_BEFORE_NOTING
       open_on[me] = target;
#endif
       d_step { touching[me] = target; check_safety() }
    fi
}

inline choose_target() {
    if
    :: target = only((me + 1) % RANKS)
    :: target = only((me + 2) % RANKS)
    fi
}

proctype Rank(byte me) {
    byte target;
    if
    :: skip
    :: atomic { /* a lock, or MPI_Win_start */
           me != 0;
           choose_target();
#ifndef CHECK_BEFORE_NOTING
           open_on[me] = target
#endif
       }
       access();
       d_step { touching[me] = 0; open_on[me] = 0; target = 0 }
    :: atomic { /* an operation after a fence, and the fence that completes it */
           me != 0;
           choose_target();
           unfenced = unfenced | only(me)
       }
       access();
       d_step { in_fence = in_fence | only(me); target = 0 }
       if
       :: refused(ALL) -> job_ended = true; goto done
       :: else
       fi;
       d_step {
           touching[me] = 0;
           in_fence = in_fence & ~only(me);
           unfenced = unfenced & ~only(me)
       }
    fi;

    d_step { /* join_gate */
        joined = joined | only(me);
        parks = parks || has(asked, me);
        asked = asked & ~only(me); /* these are not read again */
        departing[me] = 0;
        departed[me] = 0
    }
    if
    :: d_step { joined == ALL && !parks; in_engine_free = in_engine_free | only(me); check_safety() }
    :: d_step {
           joined == ALL && parks || has(may_leave, me);
           returned = returned | only(me);
           check_safety()
       }
    :: job_ended
    fi;
done:
    skip
}

inline settle(rank, committed) {
    departed[rank] = departed[rank] | (committed -> departing[rank] : 0);
    departing[rank] = 0;
    prepared = prepared & ~only(rank)
}

#define reaches(rank, ranks) (has(in_fence | unfenced, rank) || (open_on[rank] & (ranks)) != 0)

proctype Lapse() {
end:
    do
    :: d_step { has(prepared, 0); settle(0, false) }
    :: d_step { has(prepared, 1); settle(1, false) }
    :: d_step { has(prepared, 2); settle(2, false) }
    od
}

/* Of the agent. */
byte leavers;
byte voted, settled;
bool some_agreed;

/* Epochs::prepare_departure. */
inline prepare(rank) {
    d_step {
        leavers != 0 && !has(voted, rank) && !reaches(rank, leavers);
        settle(rank, false);
        prepared = prepared | only(rank);
        voted = voted | only(rank);
        if
        :: has(joined, rank)
        :: else ->
           asked = asked | only(rank);
           departing[rank] = leavers;
           some_agreed = true
        fi
    }
}

#ifdef NOBODY_AGREED
#define commits (voted == ALL)
#else
#define commits (voted == ALL && some_agreed)
#endif
#ifdef NO_ACKNOWLEDGEMENT
#define all_settled commits
#else
#define all_settled (settled == ALL)
#endif

inline commit(rank) {
    d_step { commits && has(prepared, rank); settle(rank, true); settled = settled | only(rank) }
}

/* A refusal, or a lost question or answer, makes the agent give up, as it may at any time. To be
 * told of that is the same to a rank as a lapse of its vote. */
proctype Agent() {
    do
    :: atomic { /* any ranks that a snapshot could have seen in the barrier */
           leavers == 0 && joined != 0;
           select (leavers : 1 .. ALL);
           leavers = leavers & joined
       }
    :: prepare(0) :: prepare(1) :: prepare(2)
    :: commit(0) :: commit(1) :: commit(2)
    :: d_step { all_settled; may_leave = may_leave | leavers }
    :: d_step { leavers = 0; voted = 0; settled = 0; some_agreed = false }
    :: leavers == 0 -> break
    od
}

/* With check_safety, that no rank is left waiting at the end means: all enter the engine's free,
 * or none does. */
init {
    byte rank;
    atomic {
        for (rank : 0 .. RANKS - 1) { run Rank(rank) }
        run Lapse();
        run Agent()
    }
}
