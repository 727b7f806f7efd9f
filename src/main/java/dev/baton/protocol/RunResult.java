package dev.baton.protocol;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.baton.Task;
import dev.baton.balance.Sizes;
import dev.baton.model.Activity;
import dev.baton.model.Backfill;
import dev.baton.model.Definition;
import dev.baton.model.Event;
import dev.baton.model.Lease;
import dev.baton.model.MissedInstants;
import dev.baton.model.NeedsState;
import dev.baton.model.NodeRow;
import dev.baton.model.Notice;
import dev.baton.model.Outcome;
import dev.baton.model.Progress;
import dev.baton.model.Reason;
import dev.baton.model.Review;
import dev.baton.model.RunRow;
import dev.baton.model.TaskBucket;
import dev.baton.model.TaskRow;
import dev.baton.model.TaskState;
import dev.baton.model.Timings;
import dev.baton.model.UserColumn;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The end of a run, or of instants that were let go. However it ends, {@link #applyTo} says what is to be written: for a
 * group commit, for a handler's own transaction, for a run that was lost with its node, and in {@code ManualScheduler}.
 *
 * @param basis the task as it was when the run started, or when it was found lost
 * @param history the rows for {@code baton_runs}
 * @param request what follows for the command that asked for the run
 * @param refused a run that never began. If the handler refused the payload, its output says why; if a limit or a lock held
 *     it back, it has none.
 * @param flow what the run has done that bears on flows
 */
public record RunResult(
        TaskRow basis,
        boolean oneOff,
        NextStep next,
        List<RunRow> history,
        @Nullable RequestStep request,
        Instant at,
        Storage storage,
        @Nullable RunRow refused,
        FlowNotes flow)
        implements DueTask.Action {
    /** The output of a lost run. */
    public static final String LOST = "its node died, or lost its lease";

    /** For a result that is no refusal. */
    public RunResult(
            TaskRow basis,
            boolean oneOff,
            NextStep next,
            List<RunRow> history,
            @Nullable RequestStep request,
            Instant at,
            Storage storage) {
        this(basis, oneOff, next, history, request, at, storage, null, FlowNotes.NONE);
    }

    /** Whether the handler's own transaction has stored the result. */
    public enum Storage {
        PENDING,
        COMMITTED,
        /** That transaction broke off, perhaps after its commit. Only the database can tell. */
        IN_DOUBT
    }

    /** What listeners hear of a row of the history, and whether its instant will be run again. */
    public record Report(RunRow run, boolean again) {}

    /**
     * All that follows from a result.
     *
     * @param row the task's row afterwards; null if it is gone, or is to be deleted
     * @param notice for the webhook, of a run that has no event
     */
    public record Effects(
            @Nullable TaskState row,
            List<RunRow> history,
            List<Report> reports,
            @Nullable Event event,
            @Nullable Notice notice,
            FlowEffects flow) {}

    /**
     * The result of the run that is on record in a task's row, after a node has taken the row from its holder.
     *
     * @param jitter from 0 to 1, for the back-off
     */
    public static RunResult lost(TaskRow task, NodeRow finder, Instant now, double jitter) {
        TaskState row = task.state();
        Activity activity = row.activity();
        String holder = requireNonNullElse(row.lastMove().movedFrom(), "");
        Instant instant = requireNonNullElse(activity.runningFor(), now);
        Backfill backfill = activity.runsBackfill() ? activity.backfill() : null;
        int attempt = 1 + (backfill == null ? row.progress().attempts() : backfill.attempts());
        RunRow run = RunRow.started(task, holder, 0, attempt, instant, requireNonNull(activity.runningSince()), null)
                .finished(now, Outcome.LOST, LOST);
        TaskSpec spec = TaskSpec.ifValid(task.definition());
        if (spec == null || !goesOnAs(row, spec)) {
            // It is invalid or has failed, or an edit has made it another kind of task. Its review decides what
            // follows.
            RequestStep givenUp = backfill != null && saysAtMostOnce(task.definition())
                    ? new RequestStep.Backfilled(backfill.counted(false).onTo(instant.plusNanos(1000), now))
                    : null;
            return new RunResult(task, false, leftToReview(task, spec), List.of(run), givenUp, now, Storage.PENDING);
        }
        boolean extra = !spec.oneOff() && activity.runsRequest();
        Progress before =
                row.review().active() ? row.progress() : row.unparked().progress();
        if (backfill != null) {
            Progress its = before.again(now, instant, backfill.attempts());
            NextStep own = NextStep.ofLost(spec, its, run, false, false, jitter);
            NextStep beside = own.beside(before.with(own.progress().losses()), own.again() && !backfill.over());
            RequestStep step = RequestStep.ofBackfill(backfill, spec, run, own, now);
            return new RunResult(task, false, beside, List.of(run), step, now, Storage.PENDING);
        }
        NextStep next = NextStep.ofLost(spec, before, run, extra, activity.cancelRequest() != null, jitter);
        List<RunRow> history = new ArrayList<>(List.of(run));
        MissedInstants missed = next.missed();
        if (missed != null) {
            history.add(RunRow.started(task, finder.name(), finder.incarnation(), 0, missed.first(), now, null)
                    .missed(missed));
        }
        Instant served = !next.again() && (extra || next.failure() != null) ? activity.runRequest() : null;
        RequestStep step = served == null ? null : new RequestStep.Served(served);
        NextStep flagged = spec.oneOff() ? next.with(next.progress().dueSoonBy(now)) : next;
        return new RunResult(task, spec.oneOff(), flagged, history, step, now, Storage.PENDING);
    }

    /** Whether the row goes on from its progress, as this kind of task: now, or once a node revives it. */
    private static boolean goesOnAs(TaskState row, TaskSpec spec) {
        return switch (row.review().state()) {
            case ACTIVE -> spec.oneOff() == (row.review().bucket() == null);
            case INVALID -> !spec.oneOff() && Reviews.keptPlace(row, spec);
            case FAILED, RETIRED -> false;
        };
    }

    /** A job that an edit has made invalid goes on where it was once it is mended, so one that must not repeat fails now. */
    private static NextStep leftToReview(TaskRow task, @Nullable TaskSpec spec) {
        Progress progress = task.state().progress();
        boolean job = task.state().review().jobDigest() != 0 && (spec == null || spec.oneOff());
        return job && progress.retryOf() != null && saysAtMostOnce(task.definition())
                ? new NextStep(
                        progress.at(null),
                        false,
                        "its run was lost with its node, and it runs at most once",
                        "",
                        false,
                        null)
                : NextStep.onTo(progress, null);
    }

    private static boolean saysAtMostOnce(Definition definition) {
        try {
            return definition.word(UserColumn.DELIVERY, Task.Delivery.class) == Task.Delivery.AT_MOST_ONCE;
        } catch (IllegalArgumentException invalid) {
            return false;
        }
    }

    /** The run itself, for a result of the holder's that has one. */
    public RunRow run() {
        return history.get(history.size() - 1);
    }

    public RunResult with(Storage other) {
        return new RunResult(basis, oneOff, next, history, request, at, other, refused, flow);
    }

    public RunResult with(FlowNotes other) {
        return new RunResult(basis, oneOff, next, history, request, at, storage, refused, other);
    }

    public RunResult with(NextStep other) {
        return new RunResult(basis, oneOff, other, history, request, at, storage, null, flow);
    }

    public RunResult with(RequestStep other) {
        return new RunResult(basis, oneOff, next, history, other, at, storage, null, flow);
    }

    /** For a result in doubt whose transaction turns out to have committed. */
    public RunResult confirmed(Outcome stored) {
        List<RunRow> rows = new ArrayList<>(history);
        rows.set(rows.size() - 1, run().finished(at, stored, null));
        NextStep step = new NextStep(next.progress(), false, null, "", stored == Outcome.SUSPENDED, null);
        return new RunResult(basis, oneOff, step, rows, request, at, storage, null, flow);
    }

    /** Whether others may be waiting for it to be stored, or it waits for them. A run that was withdrawn has no history. */
    public boolean bearsOnFlows() {
        return !history.isEmpty() && (flow.usedOwnFlow() || basis.definition().member());
    }

    /** The epoch guard: the row has had no other holder since the run started. */
    private boolean sameHolder(TaskState row) {
        Lease lease = basis.state().lease();
        return row.heldBy(lease.incarnation(), lease.epoch());
    }

    /** False once the row has this result, so that storing it twice is harmless; and if the row has changed hands. */
    public boolean isNewTo(TaskState row) {
        return sameHolder(row) && row.progress().runCount() < next.progress().runCount();
    }

    /** Whether the task leaves the table: it is a one-off that has succeeded, and no edit has made it another job. */
    public boolean deletes(TaskState row) {
        return next.done() && isNewTo(row) && !overtakenByEdit(row);
    }

    /** The basis of a lost run is its row after that was taken from its holder. */
    private boolean isLost() {
        return basis.state().lease().incarnation() == 0;
    }

    /** Whether a command asked for the run, beside a standing task's schedule. */
    private boolean isExtra() {
        Activity activity = basis.state().activity();
        return !oneOff && (request != null || (isLost() && (activity.runsRequest() || activity.runsBackfill())));
    }

    /** Whether it is the end of a run, and not of an extra one. */
    private boolean endsOwnRun() {
        return (request == null || oneOff)
                && refused == null
                && !history.isEmpty()
                && run().outcome() != Outcome.MISSED;
    }

    /** Whether it ends the work on one of the schedule's own instants. */
    private boolean servesSchedule() {
        return request == null && !next.again() && endsOwnRun();
    }

    private boolean overtakenByEdit(TaskState row) {
        return (row.retimedSince(basis.state()) && !outlastsEdit(row))
                || (oneOff && row.review().edited());
    }

    /**
     * A standing task's run that is suspended must still finish after an edit. And if the edit has kept the place of a suspended
     * run that had just gone on, that run must not be repeated.
     */
    private boolean outlastsEdit(TaskState row) {
        Review review = row.review();
        if (oneOff
                || request != null
                || refused != null
                || history.isEmpty()
                || review.bucket() == null
                || review.service()) {
            return false;
        }
        // A cancel sets the next run too, but with no review.
        return review.count() != basis.state().review().count()
                && (run().outcome() == Outcome.SUSPENDED
                        || (row.resumes()
                                && run().scheduledAt().equals(row.progress().retryOf())));
    }

    /**
     * Applies the result to the task's row as it is now. The history has the run even if the row cannot take it.
     *
     * @param row locked; null if it is gone
     */
    public Effects applyTo(@Nullable TaskState row) {
        boolean lost = isLost();
        if (row == null || !(lost || isNewTo(row))) {
            return effects(row, null, null, FlowEffects.NONE);
        }
        if (deletes(row)) {
            return effects(null, null, null, FlowEffects.of(this, null));
        }
        Activity activity = row.activity();
        if (lost || (activity.runningSince() != null && !activity.runningSince().isAfter(at))) {
            activity = activity.idle();
        }
        if (request instanceof RequestStep.Waits waits
                && run().startedAt().equals(row.activity().cancelRequest())) {
            activity = new RequestStep.Served(waits.instant()).applyTo(activity);
        } else if (request != null) {
            activity = request.applyTo(activity);
        }
        if (!lost && endsOwnRun() && activity.runningSince() == null) {
            // A run that was suspended before it heard of a cancel leaves that for its holder to carry out.
            boolean unheard =
                    run().outcome() == Outcome.SUSPENDED && row.activity().cancelRequest() != null;
            activity = unheard ? activity.cancellingSuspended(at) : activity.idle();
        }
        Progress progress = isExtra() || refused != null ? Wakes.keep(row, next.progress(), at) : next.progress();
        TaskState after = withSuspension(row.with(activity).with(progress)).withFailing(Failings.after(this, row));
        if (servesSchedule() && !overtakenByEdit(row)) {
            after = after.with(row.calendar().served(run().scheduledAt()));
        }
        if (row.isParked() || (row.retimedSince(basis.state()) && row.progress().nextRunAt() == null)) {
            // It was paused or turned invalid during the run, so what follows the run must wait too.
            after = after.parked();
        }
        Event event = null;
        if (!lost && overtakenByEdit(row)) {
            // The edit decides when it runs next. The run is only counted.
            after = after.with(row.review()).with(row.progress().counted(progress.runCount(), progress.cost()));
        } else if (refused != null) {
            // If the row has been edited since, the refusal may be of a payload that it no longer has.
            if (refused.output() != null
                    && !row.review().edited()
                    && row.review().count() == basis.state().review().count()) {
                Reviews.Reviewed invalid = Reviews.refuse(basis.with(after), requireNonNull(refused.output()), at);
                after = invalid.state();
                event = invalid.event();
            }
        } else if (next.failure() != null) {
            // A member that is retried has its needs judged again.
            after = after.with(row.review().failed(next.error()));
            after = row.review().state() == Review.State.RETIRED ? after : after.with(NeedsState.NONE);
            event = Event.ofTask(at, Event.Kind.FAILED, basis.with(row), next.failure(), next.cause());
        }
        return effects(
                lost ? after : afterHoldersRun(after, oneOff && row.review().bucket() == null),
                event,
                event == null ? RunNotices.of(this, row) : null,
                FlowEffects.of(this, after));
    }

    /** Notes that this run is suspended. After any other run the note goes, unless it is about one that still is. */
    private TaskState withSuspension(TaskState row) {
        if (history.isEmpty()) {
            return row;
        }
        FlowNotes.Suspension suspension = flow.suspension();
        if (suspension != null && run().outcome() == Outcome.SUSPENDED) {
            return row.withSuspendedUntil(suspension.until());
        }
        // After an extra run, the schedule's may be one that has been woken, and has not gone on yet.
        return isExtra() && row.resumes() ? row : row.withSuspendedUntil(Wakes.suspendedUntil(row));
    }

    /** Clears the lapse, since the task has run again; and releases a one-off, which is held for one attempt only, unless its holder has yet to cancel it. */
    private TaskState afterHoldersRun(TaskState row, boolean release) {
        TaskState attended = refused != null ? row : row.with(row.lastMove().withLapse(null));
        return release && !(row.activity().cancelsSuspended() && endsOwnRun())
                ? Ownership.release(attended, Reason.UNFIT, at)
                : attended;
    }

    private Effects effects(
            @Nullable TaskState row, @Nullable Event event, @Nullable Notice notice, FlowEffects inFlows) {
        List<Report> reports = new ArrayList<>(history.size());
        history.forEach(run -> reports.add(new Report(run, run.outcome() != Outcome.MISSED && next.again())));
        return new Effects(row, storage == Storage.COMMITTED ? List.of() : history, reports, event, notice, inFlows);
    }

    /**
     * Gives a row that has this result the weight and size that its runs have shown, unless it declares a weight. It is apart from
     * {@link #applyTo} because a weight is part of a node's holdings, which a handler's transaction must not lock.
     */
    public TaskState reweigh(TaskState row) {
        Review review = row.review();
        TaskBucket bucket = review.bucket();
        if (bucket == null
                || !sameHolder(row)
                || review.service()
                || basis.definition().weight() != null
                || review.count() != basis.state().review().count()) {
            return row;
        }
        TaskBucket measured =
                Sizes.measured(bucket.placement(), bucket, row.progress().cost());
        Instant nextRun = row.progress().nextRunAt();
        // One slow run does not make a frequent task a rare and heavy one. If more follow, its weight rises.
        if (bucket.size() == 0 && nextRun != null && nextRun.isBefore(at.plus(Timings.HORIZON))) {
            measured = new TaskBucket(measured.placement(), measured.weight());
        }
        return measured.equals(bucket) ? row : row.with(review.withBucket(measured));
    }
}
