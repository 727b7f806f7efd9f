package dev.baton.node.run;

import dev.baton.node.base.FencedException;
import dev.baton.store.DatabaseErrors;
import java.util.function.Supplier;

/** Decides whether a run was cut off by trouble with Baton's database, and so uses no attempt, or failed by itself. */
public final class CutOffs {
    /** What a handler had of Baton's database when it threw. */
    public enum Contact {
        /** It asked for no connection. */
        NONE,
        /** Its connection still leads to a server that takes writes. */
        SOUND,
        /** It could get no connection, or that no longer leads to a primary. */
        LOST
    }

    /** A run's connection may break so many times in a row for no reason that the node can see. */
    private static final int UNEXPLAINED = 2;

    private CutOffs() {}

    /** Whether a failure may be that of a database which is away, or is about to be. */
    public static boolean looksLikeOutage(Throwable failure) {
        return DatabaseErrors.isOutage(failure) || DatabaseErrors.isRefusedByReplication(failure);
    }

    /**
     * Whether a handler threw because Baton's own database was away. An outage of another database is its own failure. A
     * server that says it is no primary counts even on a sound connection, as it may take writes again by the time it is asked.
     *
     * @param contact asked only if it matters, as that takes a round trip
     */
    public static boolean inHandler(Throwable failure, Supplier<Contact> contact) {
        if (failure instanceof CutOffException) {
            return true;
        }
        return looksLikeOutage(failure)
                && switch (contact.get()) {
                    case NONE -> false;
                    case SOUND -> DatabaseErrors.isNoPrimary(failure);
                    case LOST -> true;
                };
    }

    /** Whether a commit failed for a passing reason. Its statements are Baton's, so that is not the handler's fault. */
    static boolean atCommit(Throwable failure) {
        return failure instanceof FencedException || looksLikeOutage(failure) || DatabaseErrors.isContention(failure);
    }

    /**
     * Whether what looks like a cut-off may be the run's own doing. If so, the node's heartbeats decide: if they go on
     * committing, there is no outage, and the run fails. An error that says "no primary" never counts, because after a switch of
     * primary a pool can hand out many connections to the former one.
     *
     * @param ownStatement whether the handler threw while it had its connection, where the application sets the timeout
     * @param stops how often the run has been stopped before
     */
    public static boolean mayBeOwnDoing(Throwable failure, boolean ownStatement, int stops) {
        if (failure instanceof CutOffException
                || DatabaseErrors.isNoPrimary(failure)
                || DatabaseErrors.isContention(failure)) {
            return false;
        }
        return DatabaseErrors.isRefusedByReplication(failure)
                || (ownStatement && DatabaseErrors.isSocketTimeout(failure))
                || stops >= UNEXPLAINED;
    }
}
