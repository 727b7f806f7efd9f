package dev.baton.node.coordinator;

import static java.util.Objects.requireNonNullElse;

import dev.baton.model.Backfill;
import dev.baton.model.CommandRow;
import dev.baton.model.Review;
import dev.baton.model.TaskRow;
import dev.baton.model.TaskState;
import dev.baton.model.WaitRow;
import dev.baton.model.Words;
import dev.baton.node.write.WriteBatch;
import dev.baton.protocol.BackfillRange;
import dev.baton.protocol.Cancellation;
import dev.baton.protocol.CommandRules;
import dev.baton.protocol.Parts;
import dev.baton.protocol.ReplaceRule;
import dev.baton.protocol.RequestedInstants;
import dev.baton.protocol.Reviews;
import dev.baton.protocol.TaskSpec;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What run, cancel, retry or backfill does to a task's rows.
 *
 * @param claimed whether a node holds one of the rows by its claim
 * @param openBackfills the ids of the backfills in the rows whose commands have not ended
 * @param awaits by task, the waits of the rows that a {@code cancel} names
 */
record TaskRequest(
        CommandRow command,
        CommandRow.Action action,
        boolean claimed,
        Set<Long> openBackfills,
        Map<Long, List<WaitRow>> awaits,
        Instant now) {
    private static final int MOST_CLAUSES = 5;
    private static final String BEHIND = "it waits for an earlier backfill of the task to end";

    /**
     * Whether it has to wait. A task takes one run request and one backfill at a time; a claimed job is on record, or over, in
     * a moment.
     */
    boolean waits(List<TaskRow> rows) {
        return switch (action) {
            case RUN ->
                rows.stream().anyMatch(row -> row.state().activity().runRequest() != null && queuesRequests(row));
            case CANCEL -> claimed && !anyRunning(rows);
            case BACKFILL -> backfills(rows).stream().anyMatch(id -> id != command.id() && openBackfills.contains(id));
            default -> false;
        };
    }

    /** A standing task does, also before its review. A template never runs, so a request in its row holds up nothing. */
    private static boolean queuesRequests(TaskRow row) {
        Review review = row.state().review();
        boolean standing = review.bucket() != null
                || (review.active()
                        && review.edited()
                        && !ReplaceRule.isOneOff(row.definition().schedule()));
        return standing && !row.definition().onEveryNode();
    }

    /** The command while it waits; null if it stays as it is. */
    CommandRow.@Nullable Progress waiting() {
        CommandRow.Progress before = command.progress();
        return action != CommandRow.Action.BACKFILL || BEHIND.equals(before.result())
                ? null
                : new CommandRow.Progress(
                        before.status(), BEHIND, Set.of(), before.marked(), before.limit(), null, null);
    }

    /**
     * Throws an IllegalArgumentException if the task, with all these rows, cannot take it.
     *
     * @param hasFlow whether a row's run for an instant has left its own flow. It may go on with that even if the instant is not in
     *     its schedule, as that of a run by hand is not.
     */
    void check(List<TaskRow> rows, BiPredicate<TaskRow, Instant> hasFlow) {
        require(
                action == CommandRow.Action.CANCEL
                        || rows.stream().noneMatch(row -> row.state().review().state() == Review.State.RETIRED),
                CommandRules.RETIRED);
        switch (action) {
            case RUN -> {
                require(!instant().isAfter(now), "instant: " + instant() + " has not come yet");
                require(!claimed, CommandRules.RUNNING);
                rows.forEach(this::checkRun);
                if (command.instant() != null) {
                    rows.forEach(row -> checkInstant(row, hasFlow));
                }
            }
            case CANCEL -> require(!cancelled(rows).isEmpty(), "it is not running; to drop it, remove it");
            case BACKFILL -> rows.forEach(this::checkBackfill);
            default ->
                require(
                        rows.stream().anyMatch(CommandRules::hasFailed),
                        "it is " + Words.of(rows.get(0).state().review().state())
                                + ", and only a failed task can be retried");
        }
    }

    private void checkInstant(TaskRow row, BiPredicate<TaskRow, Instant> hasFlow) {
        try {
            RequestedInstants.check(row, instant());
        } catch (IllegalArgumentException noInstant) {
            if (row.state().review().bucket() == null || !hasFlow.test(row, instant())) {
                throw noInstant;
            }
        }
    }

    private void checkBackfill(TaskRow row) {
        Review review = row.state().review();
        require(review.edited() || review.state() != Review.State.INVALID, "it is invalid: " + review.error());
        range().begin(command.id(), row.definition(), now);
    }

    private void checkRun(TaskRow row) {
        String refusal = CommandRules.whyNotRun(row);
        if (refusal != null) {
            throw new IllegalArgumentException(refusal);
        }
    }

    /** One of the task's rows once it has taken the command. */
    TaskRow applyTo(TaskRow task, boolean taskHasParts) {
        TaskState row = task.state();
        return task.with(
                switch (action) {
                    case RUN -> {
                        checkRun(task);
                        yield row.with(row.activity().withRunRequest(instant()));
                    }
                    case CANCEL -> cancellation(task).after().state();
                    case BACKFILL ->
                        row.with(row.activity().withBackfill(range().begin(command.id(), task.definition(), now)));
                    default -> CommandRules.hasFailed(task) ? retried(task, taskHasParts) : row;
                });
    }

    /**
     * A one-off that has been dealt out goes on with the parts that are left, so no node runs it a second time. If
     * their nodes have all gone, as in the deploy that has mended it, it is dealt out anew.
     */
    private TaskState retried(TaskRow task, boolean taskHasParts) {
        TaskState row = task.state();
        if (!Parts.isDealt(task) || !taskHasParts) {
            return Reviews.activate(row, TaskSpec.of(task.definition()), now);
        }
        Review active = row.review().next(Review.State.ACTIVE, null);
        return row.with(row.review().edited() ? active.outdated() : active);
    }

    /**
     * The command once it has been applied to all its rows.
     *
     * @param rows the last of those, as they were before
     * @param left how many it had yet to see to
     */
    CommandRow.Progress outcome(List<TaskRow> rows, int left) {
        if (action == CommandRow.Action.BACKFILL) {
            int instants = rows.isEmpty()
                    ? 0
                    : range().instants(rows.get(0).definition(), now).size();
            return new CommandRow.Progress(
                    CommandRow.Status.RUNNING,
                    "0 of " + Words.count(instants, "instant") + " finished",
                    Set.of(),
                    0,
                    new CommandRow.Limit(instants, (int) command.progress().marked() + left),
                    now,
                    null);
        }
        String result = switch (action) {
            case RUN -> "a run for " + instant() + " starts as soon as the task is not running and its queue allows";
            case CANCEL -> cancelled(rows).isEmpty() ? "its run has been asked to stop" : cancelled(rows);
            default -> "it is active again, with all its attempts";
        };
        return CoordinatorTerm.finished(command, CommandRow.Status.DONE, result, now);
    }

    /** Whether it would write to a flow whose results somebody has locked. */
    boolean meetsLockedFlow(WriteBatch batch, List<TaskRow> rows) {
        return action == CommandRow.Action.CANCEL
                && rows.stream().map(this::cancellation).anyMatch(batch::mustLeaveOut);
    }

    /** Adds what it writes for a row besides that row itself. */
    void addEffects(WriteBatch batch, TaskRow task) {
        if (action == CommandRow.Action.CANCEL) {
            batch.add(cancellation(task));
        }
    }

    private Cancellation cancellation(TaskRow task) {
        return new Cancellation(task, openBackfills, awaits.getOrDefault(task.id(), List.of()), now);
    }

    /** Empty if the rows have nothing to cancel. */
    private String cancelled(List<TaskRow> rows) {
        return rows.stream()
                .flatMap(row -> cancellation(row).clauses.stream())
                .distinct()
                .limit(MOST_CLAUSES)
                .collect(Collectors.joining(", and "));
    }

    /** The ids of the commands whose backfills are in these rows. */
    static List<Long> backfills(List<TaskRow> rows) {
        return rows.stream()
                .map(row -> row.state().activity().backfill())
                .filter(Objects::nonNull)
                .map(Backfill::command)
                .distinct()
                .toList();
    }

    private BackfillRange range() {
        if (command.instant() == null || command.until() == null) {
            throw new IllegalArgumentException("backfill needs an instant and an until: the ends of its range, in UTC");
        }
        return new BackfillRange(command.instant(), command.until());
    }

    private Instant instant() {
        return requireNonNullElse(command.instant(), now);
    }

    private static boolean anyRunning(List<TaskRow> rows) {
        return rows.stream().anyMatch(row -> row.state().activity().runningSince() != null);
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
