package dev.baton.model;

import java.time.Instant;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * A row of {@code baton_limits} as it is stored, readable or not.
 *
 * @param key empty for the whole queue, {@link #EACH_KEY}, or one key
 * @param editedAt when a user last wrote it
 */
public record LimitRow(
        String queue,
        String key,
        @Nullable Integer concurrency,
        @Nullable String rate,
        boolean ordered,
        boolean paused,
        @Nullable String error,
        Instant editedAt) {
    public static final String EACH_KEY = "*";

    /** The stamps of many rows add up without overflow if each is taken modulo this many microseconds. */
    public static final long STAMP_MODULUS = 1_000_000_000_000L;

    /** Changes with every insert, edit and delete. It is 0 for no rows. */
    public static long digest(Collection<LimitRow> rows) {
        return rows.stream()
                .mapToLong(row ->
                        1 + (row.editedAt.getEpochSecond() * 1_000_000 + row.editedAt.getNano() / 1000) % STAMP_MODULUS)
                .sum();
    }

    /** What it covers. For the row of each key, the scope's key is {@link #EACH_KEY}. */
    public Scope scope() {
        String tidy = Scope.tidy(key);
        return new Scope(Names.key(queue), tidy.isEmpty() ? null : tidy);
    }

    public LimitRow withPaused(boolean other) {
        return new LimitRow(queue, key, concurrency, rate, ordered, other, error, editedAt);
    }

    public LimitRow withError(@Nullable String other) {
        return new LimitRow(queue, key, concurrency, rate, ordered, paused, other, editedAt);
    }

    /** Whether it has no concurrency, rate or order. */
    public boolean setsNothing() {
        return concurrency == null && (rate == null || rate.isBlank()) && !ordered;
    }
}
