package dev.baton.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A row of {@code baton_runs}. Task, start and epoch identify it. */
public record RunRow(
        long taskId,
        @Nullable String taskName,
        int shard,
        String handler,
        String node,
        long incarnation,
        long epoch,
        int attempt,
        Instant scheduledAt,
        Instant startedAt,
        @Nullable Instant finishedAt,
        Outcome outcome,
        @Nullable String output,
        @Nullable Integer graceSeconds) {
    public RunRow finished(Instant at, Outcome how, @Nullable String text) {
        return new RunRow(
                taskId,
                taskName,
                shard,
                handler,
                node,
                incarnation,
                epoch,
                attempt,
                scheduledAt,
                startedAt,
                at,
                how,
                text,
                graceSeconds);
    }
}
