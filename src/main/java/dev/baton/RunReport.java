package dev.baton;

import static java.util.Objects.requireNonNull;

import dev.baton.model.RunRow;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How a run ended, as a {@link RunListener} hears it.
 *
 * @param taskId the id of the task's row, which a one-off that succeeded no longer has
 * @param taskName null if the task has none
 * @param shard which shard of its name the task is
 * @param handler the handler's name, in lower case
 * @param node where it ran
 * @param attempt which attempt at its instant it was, from 1; 0 for missed instants
 * @param scheduledAt the instant that it served, or the first that was missed
 * @param startedAt by the database's clock
 * @param finishedAt by the database's clock
 * @param outcome how it ended
 * @param output what it wrote, and why it failed; null if there is neither
 * @param willRunAgain whether its instant gets another run
 */
public record RunReport(
        long taskId,
        @Nullable String taskName,
        int shard,
        String handler,
        String node,
        int attempt,
        Instant scheduledAt,
        Instant startedAt,
        Instant finishedAt,
        Outcome outcome,
        @Nullable String output,
        boolean willRunAgain) {
    /** The ways in which a run ends. */
    public enum Outcome {
        /** The handler returned. */
        SUCCEEDED,
        /** The handler threw. */
        FAILED,
        /** It was stopped at its timeout. */
        TIMED_OUT,
        /** An admin cancelled it. */
        CANCELLED,
        /** Baton stopped it, which uses no attempt. */
        STOPPED,
        /** Its node died. */
        LOST,
        /** There was no run: the misfire rule let one or more instants go. */
        MISSED
    }

    static RunReport of(RunRow run, boolean again) {
        return new RunReport(
                run.taskId(),
                run.taskName(),
                run.shard(),
                run.handler(),
                run.node(),
                run.attempt(),
                run.scheduledAt(),
                run.startedAt(),
                requireNonNull(run.finishedAt()),
                Outcome.valueOf(run.outcome().name()),
                run.output(),
                again);
    }
}
