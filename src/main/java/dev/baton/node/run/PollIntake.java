package dev.baton.node.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.baton.model.Activity;
import dev.baton.model.Bottleneck;
import dev.baton.model.NodeVitals;
import dev.baton.model.TaskRow;
import dev.baton.model.Timings;
import dev.baton.node.base.DbClock;
import dev.baton.node.write.ClaimKeeper;
import dev.baton.protocol.ClaimedJob;
import dev.baton.store.TaskTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a poll means for the {@link Slots} as a whole: which rows it should read and take in, and which slots go after it. */
public record PollIntake(Dispatcher dispatcher, Slots slots, DbClock clock, ClaimKeeper claims) {
    /**
     * Returns those of the listed rows that must be read whole. A marked or edited row with no slot is not about to run,
     * so it is only disarmed: it will be read when it is locked for its release or review.
     */
    public List<Long> toRead(List<TaskTable.Listed> listed) {
        List<Long> ids = new ArrayList<>();
        Instant soon = clock.now().plus(Timings.SHORTEST_LEASE).plus(Timings.HORIZON);
        synchronized (dispatcher) {
            for (TaskTable.Listed row : listed) {
                Slot slot = dispatcher.slots.get(row.id());
                if (slot == null && row.changing()) {
                    slots.disarm(row.id());
                } else if (slot == null || !row.plain() || !upToDate(slot, soon)) {
                    ids.add(row.id());
                }
            }
        }
        return ids;
    }

    /**
     * Whether a plain row can have nothing to tell its slot. An overloaded node has thousands of slots that only wait, and
     * cannot afford to read them at every poll. But the reply to a renewal may have been lost, so it does if a lease ends soon.
     */
    @GuardedBy("dispatcher")
    private boolean upToDate(Slot slot, Instant soon) {
        return (slot.fresh && !slot.outdated() && !slot.gone())
                || (dispatcher.overloaded
                        && slot.due() != null
                        && slot.row.activity().equals(Activity.NONE)
                        && requireNonNullElse(slot.row.lease().expiresAt(), soon)
                                .isAfter(soon));
    }

    /** Those of a poll's new rows that the payload budget has room for. A later poll takes the rest. */
    public List<TaskRow> fitting(List<TaskRow> rows) {
        synchronized (dispatcher) {
            PayloadBudget.Selection selection = dispatcher.payloads.select(rows, clock.now());
            if (selection.firstLeftOut() != null && dispatcher.queue.waitingForThreads() == 0) {
                dispatcher.slowdown.held(Bottleneck.MEMORY, selection.firstLeftOut());
            }
            for (Slot slot : selection.outranked()) {
                dispatcher.slots.remove(slot.id);
                dispatcher.drop(slot);
                dispatcher.turnover++;
            }
            return selection.rows();
        }
    }

    /**
     * Rises when a standing task gets a slot, or a stored result makes room for one that a poll has left behind. While it
     * stands still, another poll would only leave the same rows behind.
     */
    public long turnover() {
        synchronized (dispatcher) {
            return dispatcher.turnover;
        }
    }

    /** The standing tasks that it remembers as due by a time, of the lines that have fewest, up to a limit. */
    public List<Long> rememberedDue(Instant time, int limit) {
        synchronized (dispatcher) {
            return dispatcher.nextRuns.dueBy(time, limit);
        }
    }

    /** The one-offs that have slots, and are held by their rows and not by a claim. */
    public List<Long> heldJobs() {
        synchronized (dispatcher) {
            return dispatcher.slots.values().stream()
                    .filter(slot -> slot.spec.oneOff() && !slot.gone() && claims.get(slot.id) == null)
                    .map(slot -> slot.id)
                    .toList();
        }
    }

    /** These remembered tasks have turned out not to be this node's. */
    public void forget(List<Long> ids) {
        synchronized (dispatcher) {
            for (long id : ids) {
                dispatcher.nextRuns.forget(id);
            }
        }
    }

    /** Says whether a poll has found more due rows than it could take. */
    public void overloaded(boolean overloaded) {
        synchronized (dispatcher) {
            dispatcher.overloaded = overloaded;
        }
    }

    /**
     * Lets runs start up to a poll's horizon. Of the slots that the poll did not see, it drops the idle ones, and
     * returns the busy ones, whose rows may be gone.
     */
    public List<Long> polled(Instant horizon, Set<Long> seen) {
        List<Long> unseen = new ArrayList<>();
        synchronized (dispatcher) {
            dispatcher.horizon = horizon;
            dispatcher.queue.forgetUnusedLines(clock.nanos());
            // A job has no slot if something failed just after its claim had committed.
            for (long id : claims.ownIds()) {
                if (!dispatcher.slots.containsKey(id)) {
                    claims.drop(id);
                }
            }
            for (Iterator<Slot> each = dispatcher.slots.values().iterator(); each.hasNext(); ) {
                Slot slot = each.next();
                slot.fresh = false;
                if (seen.contains(slot.id) || slot.gone() || claims.get(slot.id) != null) {
                    dispatcher.arm(slot);
                    if (slot.spec.oneOff()
                            && !(slot.kept && !dispatcher.queue.gates.bars(slot, clock.now()))
                            && !slot.busy()
                            && hasWaitedLong(slot)
                            && !dispatcher.probations.hasTurn(slot)
                            && !(dispatcher.queue.gates.keeps(slot) && claims.get(slot.id) == null)) {
                        // It could not start in time, so it is given back.
                        slots.disarm(slot.id);
                    }
                } else if (slot.busy()) {
                    dispatcher.outdate(slot);
                    unseen.add(slot.id);
                } else {
                    dispatcher.drop(slot);
                    each.remove();
                }
            }
        }
        return unseen;
    }

    /** A job may have been taken for a start time that was over a second away. */
    @GuardedBy("dispatcher")
    private boolean hasWaitedLong(Slot slot) {
        boolean timed = dispatcher.queue.gates.hasStartTimes(slot, clock.now());
        Duration wait = Timings.LONG_WAIT.plus(clock.distance());
        return clock.passed(slot.createdNanos, timed ? wait.plus(Timings.HEAD_START) : wait);
    }

    /**
     * The {@linkplain NodeVitals#syncedAt time up to which} this node has noticed every delete, after a poll. Null while
     * the history does not show a run whose row is gone.
     */
    public @Nullable Instant syncedAt(Instant polledAt) {
        Instant synced = polledAt;
        synchronized (dispatcher) {
            for (Slot slot : dispatcher.slots.values()) {
                Execution run = slot.execution();
                boolean unrecorded = run != null && run.recorded() == Execution.Recorded.NOWHERE;
                if (unrecorded && slot.gone()) {
                    return null;
                }
                // No poll lists a claimed job, so a delete since its claim may have gone unnoticed.
                ClaimedJob claim = claims.get(slot.id);
                boolean unseen =
                        !slot.busy() || (unrecorded && requireNonNull(run).launched());
                if (claim != null && unseen && claim.readAt().isBefore(synced)) {
                    synced = claim.readAt();
                }
            }
        }
        return synced;
    }

    /** Of the standing tasks that have slots. */
    public OptionalInt lowestPriority() {
        synchronized (dispatcher) {
            return dispatcher.slots.values().stream()
                    .filter(slot -> !slot.spec.oneOff())
                    .mapToInt(slot -> slot.spec.definition().priority())
                    .min();
        }
    }

    /** Of all the standing tasks that it has taken in so far, with a slot or without. */
    public int highestPriorityMet() {
        synchronized (dispatcher) {
            return dispatcher.nextRuns.highestPriorityMet();
        }
    }
}
