package dev.baton;

import dev.baton.admin.TaskSummary;
import dev.baton.model.Words;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A stored task, or one shard of it, as it was when it was read.
 *
 * @param id its row's id
 * @param name null if it has none
 * @param shard from 0
 * @param shards how many there are
 * @param handler the name of the handler that runs it
 * @param schedule as it was written; null for a one-off
 * @param state whether it can run
 * @param paused whether it is paused; the cluster's pause is not shown here
 * @param error why it is invalid or has failed
 * @param nextRunAt null until a node has looked at it, and if no run is planned
 * @param runningSince the start of the run under way; a very short run never shows
 * @param attempts failed attempts at the instant that comes next
 * @param holder the node that holds it, if one does
 */
public record TaskInfo(
        long id,
        @Nullable String name,
        int shard,
        int shards,
        String handler,
        @Nullable String schedule,
        State state,
        boolean paused,
        @Nullable String error,
        @Nullable Instant nextRunAt,
        @Nullable Instant runningSince,
        int attempts,
        @Nullable String holder) {

    /** The {@code state} column. */
    public enum State {
        /** It runs when it is due, unless it is paused. */
        ACTIVE,
        /** A column has a bad value. It becomes active when that is mended. */
        INVALID,
        /** It ran out of attempts, and stays until it is retried or removed. */
        FAILED
    }

    static TaskInfo of(TaskSummary task) {
        return new TaskInfo(
                task.id(),
                task.name(),
                task.shard(),
                task.shards(),
                task.handler(),
                task.schedule(),
                Words.parse("state", task.state(), State.class),
                task.paused(),
                task.error(),
                task.nextRunAt(),
                task.runningSince(),
                task.attempts(),
                task.holder());
    }
}
