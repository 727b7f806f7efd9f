package dev.baton.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Where a task is going, and why. With no candidate, why it last changed hands or fell free.
 *
 * @param at when it was marked, or fell free
 */
public record Mark(
        @Nullable String candidate,
        @Nullable Double candidateLoad,
        @Nullable Reason reason,
        @Nullable Instant at) {
    public static final Mark NONE = new Mark(null, null, null, null);

    public static Mark free(@Nullable Reason reason, Instant since) {
        return new Mark(null, null, reason, since);
    }
}
