package dev.baton.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Who holds a task. With no holder, an expiry is a reservation or a run's grace.
 *
 * @param incarnation the holder's; 0 if there is none
 */
public record Lease(
        @Nullable String holder,
        long incarnation,
        @Nullable Double holderLoad,
        @Nullable Instant expiresAt,
        long version,
        long epoch) {
    /** The next version, with the same holder. */
    public Lease kept(@Nullable Double load, @Nullable Instant until) {
        return new Lease(holder, incarnation, load, until, version + 1, epoch);
    }

    /** The next version, with no holder. */
    public Lease ended(@Nullable Instant until) {
        return new Lease(null, 0, until == null ? null : holderLoad, until, version + 1, epoch);
    }
}
