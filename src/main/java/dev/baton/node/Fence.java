package dev.baton.node;

import java.time.Duration;
import java.time.Instant;

/** A node's own count of its lease, on the monotonic clock and from before each heartbeat was sent. */
final class Fence {
    /** Runs are asked to stop this long before a lease ends, and none starts later. */
    static final Duration MARGIN = Duration.ofSeconds(1);

    private final DbClock clock;
    private long endsAt;
    private long sentAt;
    private Instant beatAt;
    private Duration lease;
    private long steadyFrom;
    private boolean broken;
    private Instant downUntil = Instant.EPOCH;

    Fence(DbClock clock, long sentAt, Instant beatAt, Duration lease) {
        this.clock = clock;
        this.endsAt = sentAt + lease.toNanos();
        this.sentAt = sentAt;
        this.beatAt = beatAt;
        this.lease = lease;
        this.steadyFrom = sentAt;
    }

    /** A heartbeat that carries a shorter lease binds from when it is sent, since its reply may never come. */
    synchronized void sending(long at, Duration newLease) {
        if (at + newLease.toNanos() - endsAt < 0) {
            endsAt = at + newLease.toNanos();
        }
    }

    synchronized void committed(long at, Instant time, Duration newLease) {
        if (!open()) {
            downUntil = clock.now();
        }
        if (broken || clock.nanos() - sentAt > lease.toNanos() / 2) {
            // Peers may be slower to reconnect after an outage, so they get a lease more to show that they live.
            steadyFrom = clock.nanos() + newLease.toNanos();
        }
        broken = false;
        sentAt = at;
        beatAt = time;
        lease = newLease;
        endsAt = at + newLease.toNanos();
    }

    synchronized void failed() {
        broken = true;
    }

    synchronized long leftNanos() {
        return endsAt - clock.nanos();
    }

    /** Self-fencing: whether enough of the lease is left to start a run or to write. */
    synchronized boolean open() {
        return leftNanos() > MARGIN.toNanos();
    }

    /** Whether the last heartbeat committed, and the next is not overdue. */
    synchronized boolean beating() {
        return !broken && clock.nanos() - sentAt < lease.toNanos() / 2;
    }

    /** Whether this node's heartbeats have all committed for the last {@code span}. */
    synchronized boolean steadyFor(Duration span) {
        return beating() && clock.nanos() - steadyFrom >= span.toNanos();
    }

    synchronized Instant lastBeat() {
        return beatAt;
    }

    /** When the fence last opened again. */
    synchronized Instant downUntil() {
        return downUntil;
    }
}
