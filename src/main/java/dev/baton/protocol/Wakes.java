package dev.baton.protocol;

import dev.baton.model.Progress;
import dev.baton.model.TaskState;
import dev.baton.model.Timings;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Lets a suspended run go on before its time. */
public final class Wakes {
    private Wakes() {}

    /** Whether the task still has the run that was suspended until then. An edit or the run's own timeout ends that. */
    public static boolean isSuspended(TaskState row, Instant until) {
        return isNextRun(row, until) || row.activity().waitsUntil(until);
    }

    /** When the task's last suspended run goes on by itself; null if it has been woken, or is suspended no more. */
    public static @Nullable Instant suspendedUntil(TaskState row) {
        Instant until = row.suspendedUntil();
        return until != null && isSuspended(row, until) ? until : null;
    }

    /** Makes that run due, be it the schedule's, a requested one or a backfill's. A task that is paused or invalid stays so. */
    public static TaskState wake(TaskState row, Instant until, Instant now) {
        if (!until.isAfter(now)) {
            return row;
        }
        TaskState woken = row.with(row.activity().woken(until, now));
        if (!isNextRun(row, until)) {
            return woken;
        }
        TaskState active = woken.unparked();
        Progress before = active.progress();
        TaskState due = active.with(
                before.again(now, before.retryOf(), before.attempts()).dueSoonBy(now));
        return row.isParked() ? due.parked() : due;
    }

    /**
     * What an extra run leaves of its task's progress. The holder has that from before the run, and another node may since have
     * woken the schedule's run, which must stay so.
     */
    static Progress keep(TaskState row, Progress left, Instant now) {
        Progress stored = row.unparked().progress();
        Instant due = stored.nextRunAt();
        // A run's own transaction can overtake the result before it, whose back-off must stand.
        boolean woken = row.resumes()
                && stored.runCount() + 1 == left.runCount()
                && Objects.equals(stored.retryOf(), left.retryOf())
                && due != null
                && left.nextRunAt() != null
                && due.isBefore(left.nextRunAt());
        return woken ? left.again(due, left.retryOf(), left.attempts()).dueSoonBy(now.plus(Timings.HORIZON)) : left;
    }

    private static boolean isNextRun(TaskState row, Instant time) {
        return time.equals(row.unparked().progress().nextRunAt());
    }
}
