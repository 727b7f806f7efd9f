package dev.baton.model;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How often a node acts, and how long it waits. What depends on the cluster's lease is asked of an instance.
 * The constants fit the shortest lease, so that a longer one slows only the detection of failures.
 */
public record Timings(Duration lease) {
    public static final Duration SHORTEST_LEASE = Duration.ofSeconds(3);
    /** No run starts in this last part of a lease, and runs are asked to stop as it begins. */
    public static final Duration FENCE_MARGIN = Duration.ofSeconds(1);

    // How soon a duty wants the next round of the work loop.

    /** A full batch is done and more is waiting. */
    public static final Duration NOW = Duration.ZERO;
    /** Runs have just begun to wait for a thread. */
    public static final Duration QUICK = Duration.ofMillis(20);

    /** A handover or a failover is under way. */
    public static final Duration SOON = Duration.ofMillis(50);
    /** Work is trickling in. */
    public static final Duration BRISK = Duration.ofMillis(250);
    /** Nothing is waiting. */
    public static final Duration IDLE = Duration.ofMillis(500);
    /** A nudge brings a round no nearer than this to the last. */
    public static final Duration LEAST_PAUSE = Duration.ofMillis(10);
    /** Between looks for a job that was enqueued in this JVM, in a transaction that has yet to commit. */
    public static final Duration COMMIT_WATCH = Duration.ofMillis(3);

    /** After so long that transaction has most likely been rolled back. If not, an ordinary round finds the job. */
    public static final Duration LONGEST_COMMIT_WATCH = Duration.ofSeconds(30);

    /** Before a loop tries again what has failed. */
    public static final Duration RETRY = Duration.ofMillis(200);

    /** The longest that a duty rests after it has failed many times, besides the time that its try took. */
    public static final Duration LONGEST_BACKOFF = Duration.ofSeconds(4);

    /** Between warnings of a duty that keeps failing. */
    public static final Duration REMINDER = Duration.ofMinutes(1);

    /** The pause of a loop that has nothing to do until the node has joined. */
    public static final Duration NOT_JOINED = Duration.ofSeconds(1);

    // Runs.

    /** Runs that are due closer together than this start in one go: a wake-up for each would cost more than the run. */
    public static final Duration TICK = Duration.ofMillis(1);
    /** The longest between two checks of the runs' leases and timeouts. */
    public static final Duration RUN_CHECK = Duration.ofMillis(500);

    /** How far ahead a poll looks. Nothing starts on an older read, so no edit or delete is ignored for longer. */
    public static final Duration HORIZON = Duration.ofSeconds(2);
    /** Between polls. One can fail before the horizon is reached. */
    public static final Duration POLL = Duration.ofMillis(900);
    /** How long a result waits for others to be committed with. */
    public static final Duration GROUP_COMMIT = Duration.ofMillis(180);

    /** A group commit leaves the start of a younger run to the next, by when most such runs have ended. */
    public static final Duration YOUNG_RUN = GROUP_COMMIT.dividedBy(2);
    /** A node takes as many one-offs ahead as its threads will get through in this time. A longer run counts as slow. */
    public static final Duration WORK_AHEAD = Duration.ofMillis(250);
    /** A run that waits this long for a thread counts towards pressure, and a one-off is then given back. */
    public static final Duration LONG_WAIT = Duration.ofSeconds(1);
    /** One-offs that recurring tasks have passed over for this long compete with them for a thread. */
    public static final Duration PASSED_OVER = Duration.ofMillis(500);

    /** Once their run on that thread has lasted this long, they compete for another. */
    public static final Duration LONG_RUN = Duration.ofSeconds(3);

    /** For this long after other work has run on a node, even a short backlog leaves a thread free for it. */
    public static final Duration COMPANY = Duration.ofMinutes(2);

    /** Until one of a burst of recurring runs has ended, they are taken to last this long. */
    public static final Duration UNMEASURED_RUN = Duration.ofSeconds(10);

    /** If a result waits longer than this to be stored, its node lets fewer wait, so that the history keeps up. */
    public static final Duration PROMPT_RESULT = Duration.ofMillis(500);

    /** A group commit that takes longer was too large, however distant the database is. */
    public static final Duration SLOW_COMMIT = Duration.ofSeconds(1);

    /** How long a run has to end once it is asked to. */
    public static final Duration STOP_DEADLINE = Duration.ofSeconds(10);

    /** The most that a back-off or a handler may put between two attempts. */
    public static final Duration LONGEST_RETRY_WAIT = Duration.ofDays(365);
    /** After a node's stop timeout, its runs have this long to end, and their results as long again to be stored. */
    public static final Duration LAST_CALL = Duration.ofSeconds(2);

    // Limits.

    /** A node takes the jobs that a rate lets start within this time. */
    public static final Duration RATE_AHEAD = Duration.ofMillis(400);

    /** It reserves start times up to this far ahead. That is further, so that jobs which are taken already come first. */
    public static final Duration STARTS_AHEAD = Duration.ofMillis(750);

    /** In its own turn it reaches further by this much. That is two rounds, so no peer can be quicker. */
    public static final Duration HEAD_START = BRISK.multipliedBy(2);

    /** Between rounds while a rate holds back a backlog, so that the reserved start times do not run out. */
    public static final Duration RATE_REFILL = Duration.ofMillis(100);

    /** A node that has got a permit and has work for it keeps it this long, since each handover leaves it unused a while. */
    public static final Duration PERMIT_TURN = Duration.ofSeconds(1);

    /** About how long it takes to store a result, which the next job of an ordered key waits for. */
    public static final Duration ONE_COMMIT = Duration.ofMillis(3);

    /** The shortest and the longest that a recurring task is put off, when a crowd of them waits for a limit. */
    public static final Duration SHORTEST_PUT_OFF = Duration.ofSeconds(4);

    public static final Duration LONGEST_PUT_OFF = Duration.ofMinutes(1);

    // Ownership.

    /** Between readings of the limits' errors while nothing changes. A node that has just lost that duty may write a stale one. */
    public static final Duration LIMIT_ERRORS = Duration.ofSeconds(5);

    /** Between checks of a wait that only a result can end. They drop the waits of tasks that have been deleted. */
    public static final Duration WAIT_CHECK = Duration.ofDays(7);

    /** How long a flow is left aside when somebody has locked its results. Each new try can hold up the loop for a second. */
    public static final Duration LOCKED_FLOW = Duration.ofSeconds(5);

    /** By this age a mark has been seen by its candidate, which then looks often enough to take up a release at once. */
    public static final Duration MARK_SEEN = IDLE.plusMillis(100);
    /** A task that is not due for this long can be released before its candidate has seen the mark. */
    public static final Duration HANDOVER_SLACK = Duration.ofMillis(1500);
    /** A handover is followed closely for this long. One that takes longer is waiting for a run to end. */
    public static final Duration YOUNG_MARK = Duration.ofSeconds(2);
    /** A balance mark that has waited this long is judged again, on the loads of now. */
    public static final Duration OLD_MARK = Duration.ofSeconds(10);
    /** When the head of a queue has not moved for this long, any node takes from it, whoever's share it is. */
    public static final Duration STALLED_QUEUE = Duration.ofMillis(1500);
    /** Between searches for leases that have run out. */
    public static final Duration EXPIRY_SEARCH = Duration.ofMillis(1900);

    /** Between searches for runs that a dead node has left open, once no node has come or gone for a lease. */
    public static final Duration ORPHAN_SEARCH = Duration.ofSeconds(30);

    /** How long balance leaves a bucket alone that had fewer tasks to give than it asked for. */
    public static final Duration SHORT_BUCKET = Duration.ofSeconds(3);
    /** How long rare, heavy tasks must have been spread unevenly before balance moves them. */
    public static final Duration UNEVEN_SIZES = Duration.ofSeconds(2);

    /** More than two nodes' readings of the database's clock differ by. */
    public static final Duration CLOCK_SLACK = Duration.ofMillis(100);

    // The cluster.

    /** When a peer's lease has this little left, its heartbeat is watched closely. */
    public static final Duration DEATH_NEAR = IDLE.multipliedBy(2);
    /** A node that joins again this soon after its last join has flapped, and waits longer before it takes tasks. */
    public static final Duration FLAP = Duration.ofMinutes(10);
    /** A survey shows a stopped node for this long, as a sign of a rolling restart. */
    public static final Duration RECENT_STOP = Duration.ofMinutes(5);
    /** The least time between two updates of a backfill's progress in its command. */
    public static final Duration FOLLOW_BACKFILLS = Duration.ofMillis(200);

    /** After so long, a round takes up no more commands of one sort. */
    public static final Duration COMMANDS_IN_A_ROUND = Duration.ofMillis(100);
    /** One try of a heartbeat that lasts this long is stuck. It is well over the time that connecting may take. */
    public static final Duration STUCK_HEARTBEAT = Duration.ofMinutes(15);
    /** Between sweeps of the history, while few rows are added. */
    public static final Duration PRUNE = Duration.ofSeconds(10);

    /** Between sweeps of the results, on a node that has neither written one nor found one that had expired. */
    public static final Duration PRUNE_UNUSED = Duration.ofMinutes(1);

    /** The most of one step of pruning that goes to counting rows, and to passing over those of other nodes. */
    public static final Duration PRUNE_SEARCH = Duration.ofMillis(50);

    /** Between the coordinator's prunings of everything, which make up for a node that does not prune its own rows. */
    public static final Duration PRUNE_EVERYTHING = Duration.ofMinutes(10);

    /** A DELETE leaves no trace, so a node recounts its tasks: every 2 s, or a second for each 5,000 if that is longer. */
    public static Duration recount(long held) {
        return Duration.ofMillis(Math.max(2000, held / 5));
    }

    /**
     * How far a node works ahead, which on a distant database is further than {@link #WORK_AHEAD}: its jobs must last until it
     * has stored their results and taken more. They must also start within the {@link #HORIZON}.
     */
    public static Duration workAhead(Duration roundTrip) {
        return Collections.max(List.of(WORK_AHEAD, sooner(roundTrip.multipliedBy(40), Duration.ofMillis(1500))));
    }

    public Duration heartbeat() {
        return sooner(Duration.ofSeconds(1), lease.dividedBy(6));
    }

    /** A heartbeat that has had no reply for this long has failed, which leaves time for another. */
    public Duration heartbeatReply() {
        return lease.dividedBy(2);
    }

    /** A node whose last heartbeat is older gets no work and no vote. */
    public Duration overdue() {
        return Duration.ofMillis(lease.toMillis() * 2 / 5);
    }

    /** How long any statement but a heartbeat may take. */
    public Duration reply() {
        return lease.multipliedBy(2);
    }

    /** A loop that has not moved for this long is stuck. It is well over the time that a statement may take. */
    public Duration stuck() {
        return lease.multipliedBy(5);
    }

    /** The server ends a session that is silent for this long, so its locks are gone before peers give up on its node. */
    public Duration silence() {
        return lease.minus(FENCE_MARGIN);
    }

    /** A frozen peer can keep a row locked for a lease, and the holder must have time to renew the row after that. */
    public Duration shortestTaskLease() {
        return lease.multipliedBy(3);
    }

    /**
     * A task must not be due for this long to be taken with no release. The taker may spend a lease on its writes and
     * freeze for another before it commits. The rest is for the commit to land, and the holder's poll to see it.
     */
    public Duration dormancy() {
        return lease.multipliedBy(2).plusSeconds(30);
    }

    public static Duration sooner(Duration one, Duration other) {
        return one.compareTo(other) <= 0 ? one : other;
    }

    /**
     * The pace of every node while one is short of threads from a time on. It is quickest as the shortage begins, when a
     * delay counts most, and slower in a large cluster, where each round costs the database more.
     */
    public static Duration whileShort(Instant since, Instant now, int nodes) {
        Duration quickest = QUICK.multipliedBy(Math.max(1, nodes / 8));
        return since.isAfter(now)
                ? until(since.plus(LEAST_PAUSE), now)
                : sooner(
                        BRISK,
                        Collections.max(
                                List.of(quickest, Duration.between(since, now).dividedBy(100))));
    }

    /** The pace of a duty that has work at a time, if it has any. */
    public static Duration until(@Nullable Instant time, Instant now) {
        if (time == null || time.isAfter(now.plus(IDLE))) {
            return IDLE;
        }
        return time.isAfter(now) ? Duration.between(now, time) : SOON;
    }

    /** Between checks of a wait that a DELETE can end too, which leaves no result: a tenth of its age, from 1 s to 10 minutes. */
    public static Duration checkAfter(Duration waited) {
        return Collections.min(
                List.of(Duration.ofMinutes(10), Collections.max(List.of(Duration.ofSeconds(1), waited.dividedBy(10)))));
    }
}
