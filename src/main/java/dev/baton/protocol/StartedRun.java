package dev.baton.protocol;

import static java.util.Objects.requireNonNull;

import dev.baton.balance.Weights;
import dev.baton.model.Activity;
import dev.baton.model.Backfill;
import dev.baton.model.KeptJob;
import dev.baton.model.LastMove;
import dev.baton.model.Losses;
import dev.baton.model.Outcome;
import dev.baton.model.Progress;
import dev.baton.model.RunCost;
import dev.baton.model.RunRow;
import dev.baton.model.TaskRow;
import dev.baton.model.TaskState;
import dev.baton.model.Timings;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run that its holder has started.
 *
 * @param task the task as it was then
 * @param row the run as the history shows it while it goes on
 * @param missed a history row for the instants that were let go to get to this one, if there were any
 */
public record StartedRun(DueTask task, NextRun.Kind kind, RunRow row, List<RunRow> missed) implements DueTask.Action {
    /**
     * Whether the start must be committed before the handler is called. Otherwise an {@code at_most_once} run could be
     * repeated after a crash, and a task that kills its node would never be found out. A backfill's runs follow each other so
     * closely that a crash would repeat many.
     */
    public boolean mustRecordFirst() {
        return task.spec().atMostOnce()
                || task.row().lastMove().lapse() == LastMove.Lapse.CRASH
                || kind == NextRun.Kind.BACKFILL;
    }

    /**
     * Whether that first record is in its task's row alone, which is all that keeps a job from being repeated. The history
     * gets the run later, like any other, so a quick one is written there only once.
     */
    public boolean rowRecordsItFirst() {
        return task.spec().atMostOnce() && task.spec().oneOff();
    }

    /** Whether it is an extra run of a standing task, which {@code run} or {@code backfill} asked for. */
    public boolean extra() {
        return kind != NextRun.Kind.SCHEDULED
                && !task.spec().oneOff()
                && !task.spec().service();
    }

    /** The backfill that it is a run of, as that was at its start. */
    public Backfill backfill() {
        return requireNonNull(task.row().activity().backfill());
    }

    /** The task's row with this run on it, unless the row has another holder, or this run's result, by now. */
    public TaskState recordIn(TaskState current) {
        Progress progress = current.progress();
        if (!current.heldBy(row.incarnation(), row.epoch())
                || progress.runCount() > task.progress().runCount()
                || row.startedAt().equals(current.activity().runningSince())) {
            return current;
        }
        TaskState running = current.with(current.activity().running(row.startedAt(), row.scheduledAt()));
        if (kind == NextRun.Kind.BACKFILL) {
            // It may have been cancelled since the holder last read the row.
            Backfill stored = running.activity().backfill();
            if (stored == null || stored.command() != backfill().command()) {
                return running.with(running.activity().cancelled());
            }
            Activity activity = running.activity().withBackfill(stored.started(row.startedAt()));
            return running.with(stored.over() ? activity.cancelled() : activity);
        }
        if (extra() || current.retimedSince(task.row())) {
            return running;
        }
        if (current.activity().cancelsSuspended()) {
            running = running.with(running.activity().cancelled());
        }
        Losses losses = task.progress().losses();
        if (Suspects.needsProbation(task.spec(), losses)) {
            progress = progress.with(losses.withStrikes(losses.strikes() + 1));
        }
        // The instant is noted too, so that after a crash the next holder repeats it, whatever the misfire rule says.
        return running.with(progress.again(progress.nextRunAt(), row.scheduledAt(), row.attempt() - 1));
    }

    /** With its handler's attempts and back-off, where the task sets none. */
    public StartedRun with(RetryDefaults defaults) {
        return new StartedRun(
                new DueTask(task.row(), task.spec().with(defaults), task.progress(), task.node()), kind, row, missed);
    }

    /** With a one-off's payload in its row of the history, if that has at most so many bytes. */
    public StartedRun keepingPayload(int mostBytes) {
        TaskSpec spec = task.spec();
        return spec.oneOff()
                ? new StartedRun(task, kind, row.withJob(KeptJob.of(spec.definition(), mostBytes)), missed)
                : this;
    }

    /** The result if the handler refuses the payload. It uses no attempt, and the instant and any request still stand. */
    public RunResult refused(String why, Instant now) {
        return neverBegan(why, now);
    }

    /** The result if a limit, or a lock on its row, holds the run back at the last moment. It leaves the task as it was, and nothing in the history. */
    public RunResult withdrawn(Instant now) {
        return neverBegan(null, now);
    }

    private RunResult neverBegan(@Nullable String why, Instant now) {
        Progress before = task.progress();
        // The instants that were let go to get to this one are on record, and must not be let go again.
        Progress after = missed.isEmpty() ? before : before.again(row.scheduledAt(), null, before.attempts());
        return new RunResult(
                new TaskRow(task.row(), task.spec().definition()),
                task.spec().oneOff(),
                NextStep.onTo(after.counted(before.runCount() + 1, before.cost()), null),
                missed,
                null,
                now,
                RunResult.Storage.PENDING,
                row.finished(now, Outcome.STOPPED, why),
                FlowNotes.NONE);
    }

    /** An extra run shows how long a run takes, but not how busy the task is. A run that was stopped shows the reverse. */
    private RunCost costAfter(RunRow ended, @Nullable Instant nextRun) {
        RunCost before = task.progress().cost();
        if (task.spec().oneOff()) {
            return before;
        }
        Duration took = Duration.between(row.startedAt(), requireNonNull(ended.finishedAt()));
        // The cycle is from this instant to the next, even if the task is catching up; or the run, if that is longer.
        Duration cycle =
                nextRun == null ? took : Collections.max(List.of(took, Duration.between(row.scheduledAt(), nextRun)));
        boolean whole = !task.spec().service()
                && ended.outcome() != Outcome.STOPPED
                && ended.outcome() != Outcome.CANCELLED
                && ended.outcome() != Outcome.SUSPENDED;
        return new RunCost(
                nextRun == null || extra() ? before.busy() : Weights.busy(before.busy(), took, cycle),
                whole ? Integer.valueOf(Weights.runMillis(before.millis(), took, cycle)) : before.millis());
    }

    /**
     * Decides what follows the run.
     *
     * @param ended this run's row, finished
     * @param failure counts only if the run has failed
     * @param flow has the suspension, if that is how the run has ended
     * @param began false if it was stopped before its handler was called
     * @param overloaded whether the node has more due tasks than one poll lists
     * @param jitter from 0 to 1, for the back-off
     */
    public RunResult end(
            RunRow ended,
            Failure failure,
            FlowNotes flow,
            boolean began,
            boolean overloaded,
            double jitter,
            InstantSource clock) {
        TaskSpec spec = task.spec();
        Instant end = requireNonNull(ended.finishedAt());
        int used = row.attempt() - 1;
        Progress before = extra() ? task.progress().again(row.startedAt(), row.scheduledAt(), used) : task.progress();
        NextStep own = ended.outcome() == Outcome.SUSPENDED
                ? NextStep.ofSuspended(
                        before, ended, requireNonNull(flow.suspension()).until())
                : NextStep.of(spec, before, ended, failure, began, jitter);
        // The command run gives one attempt, except to a manual task.
        boolean again =
                own.again() && (kind == NextRun.Kind.BACKFILL || own.progress().attempts() == used);
        boolean retried = own.again() && !again && hasRoomForRetries();
        NextStep next = extra() && !retried ? own.beside(task.progress().with(Losses.NONE), again) : own;
        RunCost cost = began
                ? costAfter(ended, next.progress().nextRunAt())
                : task.progress().cost();
        Progress after = next.progress().counted(task.progress().runCount() + 1, cost);
        // Polls list tasks that are flagged as due soon first. If runs are late, that would starve the others.
        if (!spec.oneOff()
                && !overloaded
                && row.startedAt().isBefore(row.scheduledAt().plus(Timings.HORIZON))) {
            after = after.dueSoonBy(end.plus(Timings.HORIZON));
        }
        List<RunRow> history = new ArrayList<>(missed);
        history.addAll(task.missed(next.missed(), clock));
        history.add(ended);
        return task.result(
                        next.with(after).noting(spec, ended, failure),
                        history,
                        requestStep(ended, failure, own, again),
                        end)
                .with(flow);
    }

    /** A manual task has no schedule to keep, so its next run can be the retry of a requested one. */
    private boolean hasRoomForRetries() {
        return task.spec().manual()
                && !task.spec().definition().paused()
                && task.progress().nextRunAt() == null;
    }

    /** @param own what would follow if the run had been the schedule's */
    private @Nullable RequestStep requestStep(RunRow ended, Failure failure, NextStep own, boolean again) {
        if (kind == NextRun.Kind.SCHEDULED) {
            return null;
        }
        if (kind == NextRun.Kind.BACKFILL) {
            Instant end = requireNonNull(ended.finishedAt());
            Duration asked = ended.outcome() == Outcome.FAILED ? failure.retryAfter() : null;
            return RequestStep.ofBackfill(
                    backfill(), task.spec(), ended, own, asked == null ? end : NextStep.later(end, asked));
        }
        Instant request = requireNonNull(task.row().activity().runRequest());
        if (extra() && again) {
            return new RequestStep.Waits(request, requireNonNull(own.progress().nextRunAt()));
        }
        boolean stands = task.spec().oneOff() && ended.outcome() == Outcome.STOPPED && own.again();
        return stands ? null : new RequestStep.Served(request);
    }
}
