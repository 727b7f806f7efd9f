package dev.baton.admin;

import dev.baton.BatonException;
import dev.baton.limits.Limits;
import dev.baton.limits.ScopeLimit;
import dev.baton.model.LimitRow;
import dev.baton.model.Scope;
import dev.baton.model.UserColumn;
import dev.baton.protocol.DraftValidator;
import dev.baton.store.admin.LimitStore;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sets and removes limits, and pauses and resumes queues. A key is null or empty for the whole queue, {@code *} for each
 * key, or one key. Each edit returns whether it changed anything, and writes nothing if not.
 *
 * <p>Only {@link #resume} ends a pause. A row that is there only to pause goes when the pause ends, so that a key comes
 * under {@code *} again. A key's row that sets nothing is different: it frees the key from {@code *}, and must outlast a
 * pause. While such a row is paused, its rate is empty in place of NULL, which tells the two apart.
 */
public record LimitEdits(LimitStore store) {
    private static final int LONGEST_RATE = 64;
    private static final LimitChange CLEAR =
            LimitChange.NOTHING.concurrency(null).rate(null).ordered(false);

    /** Every row, by queue and key. One that cannot be read says why, whether or not a node has written its error. */
    public List<LimitRow> list() {
        return withErrors(store.all());
    }

    /** As {@link #list()}, for one queue and its keys. */
    public List<LimitRow> list(String queue) {
        return withErrors(store.ofQueue(queue));
    }

    /** The rows of the whole queue, of each key and of this key; and those that cannot be read, which pause them all. */
    public List<LimitRow> bearingOn(String queue, @Nullable String key) {
        Scope scope = blank(queue, key).scope();
        return list(queue).stream()
                .filter(row -> !isOneKey(row) || row.scope().equals(scope) || row.error() != null)
                .toList();
    }

    private static List<LimitRow> withErrors(List<LimitRow> rows) {
        Limits limits = new Limits(rows);
        return rows.stream()
                .sorted(Comparator.comparing(LimitRow::scope))
                .map(row -> limits.error(row) == null ? row : row.withError(limits.error(row)))
                .toList();
    }

    /** The limit with just these values. Throws an IllegalArgumentException if {@link #set} would refuse them. */
    public static LimitRow check(String queue, @Nullable String key, LimitChange change) {
        return checked(change.applyTo(blank(queue, key)));
    }

    /** Writes the values that are given, and keeps the others. */
    public boolean set(String queue, @Nullable String key, LimitChange change) {
        check(queue, key, change);
        LimitRow blank = blank(queue, key);
        // A key's first row takes the place of the row for each key, which must not let it out of a pause.
        LimitRow first = blank.withPaused(isOneKey(blank) && isEachKeyPaused(queue));
        return store.edit(blank.scope(), rows -> {
            // An operator's typo must not keep an application from starting with the limits that it has always had.
            if (rows.stream()
                    .anyMatch(row -> new Limits(rows).error(row) != null
                            && change.applyTo(row).equals(row))) {
                return rows;
            } else if (rows.size() > 1) {
                throw new BatonException(rows.size() + " rows set the limit of " + describe(queue, key)
                        + ", and differ only in letter case or spaces; remove the limit, and then set it");
            }
            LimitRow row = checked(change.applyTo(rows.isEmpty() ? first : rows.get(0)));
            return toStore(row, isOneKey(row)).toList();
        });
    }

    /** Removes the limit, also if it cannot be read. A pause stays. */
    public boolean remove(String queue, @Nullable String key) {
        return store.edit(
                blank(queue, key).scope(),
                rows -> rows.stream()
                        .filter(LimitRow::paused)
                        .limit(1)
                        .map(CLEAR::applyTo)
                        .toList());
    }

    public boolean pause(String queue, @Nullable String key) {
        LimitRow first = checked(blank(queue, key).withPaused(true));
        return store.edit(first.scope(), rows -> rows.isEmpty() ? List.of(first) : setPaused(rows, true));
    }

    /**
     * Ends a pause. The pause of a queue and those of its keys are apart: each needs its own resume.
     *
     * @throws BatonException having changed nothing, if the cause of the pause is one that this cannot end
     */
    public boolean resume(String queue, @Nullable String key) {
        LimitRow blank = checked(blank(queue, key));
        Limits limits = new Limits(store.ofQueue(queue));
        String refusal = whyNotResume(limits, limits.rows(), queue, key);
        if (refusal != null) {
            throw new BatonException(refusal);
        }
        return store.edit(blank.scope(), rows -> setPaused(rows, false));
    }

    /** Null if {@link #resume} would not refuse. The rows are all those of the queue. */
    static @Nullable String whyNotResume(Limits limits, List<LimitRow> rows, String queue, @Nullable String key) {
        for (LimitRow row : rows) {
            if (limits.error(row) != null) {
                return describe(queue, null) + " stays paused, because the limit of " + describe(row.queue(), row.key())
                        + " cannot be read; set or remove that limit first: " + limits.error(row);
            }
        }
        LimitRow blank = blank(queue, key);
        boolean underEachKey = isOneKey(blank)
                && rows.stream()
                        .filter(row -> row.scope().equals(blank.scope()))
                        .allMatch(LimitEdits::onlyPauses);
        return underEachKey
                        && limits.of(blank(queue, LimitRow.EACH_KEY).scope()).paused()
                ? describe(queue, key) + " stays paused, because the key * is; resume that first"
                : null;
    }

    /** As in {@code queue 'mail'}, {@code each key of queue 'mail'} and {@code key 'acme' of queue 'mail'}. */
    public static String describe(String queue, @Nullable String key) {
        LimitRow row = blank(queue, key);
        String part = isOneKey(row) ? "key '" + row.key() + "' of " : row.key().isEmpty() ? "" : "each key of ";
        return part + "queue '" + row.queue() + "'";
    }

    private boolean isEachKeyPaused(String queue) {
        return store.of(blank(queue, LimitRow.EACH_KEY).scope()).stream().anyMatch(LimitRow::paused);
    }

    private static List<LimitRow> setPaused(List<LimitRow> rows, boolean paused) {
        return rows.stream()
                .flatMap(row -> row.paused() == paused
                        ? Stream.of(row)
                        : toStore(row.withPaused(paused), isOneKey(row) && !onlyPauses(row)))
                .toList();
    }

    /**
     * The row as it is to be stored, or none if it would say nothing.
     *
     * @param replacesEachKey whether it is meant to take the place of the row for each key, even if it sets nothing
     */
    private static Stream<LimitRow> toStore(LimitRow row, boolean replacesEachKey) {
        if (!row.setsNothing()) {
            return Stream.of(row);
        }
        String rate = replacesEachKey && row.paused() ? "" : null;
        return replacesEachKey || row.paused()
                ? Stream.of(new LimitRow(
                        row.queue(), row.key(), null, rate, false, row.paused(), row.error(), row.editedAt()))
                : Stream.empty();
    }

    private static boolean onlyPauses(LimitRow row) {
        return row.paused() && row.setsNothing() && row.rate() == null;
    }

    public static boolean isOneKey(LimitRow row) {
        String key = row.scope().key();
        return key != null && !key.equals(LimitRow.EACH_KEY);
    }

    private static LimitRow checked(LimitRow row) {
        ScopeLimit.of(row);
        DraftValidator.checkText(UserColumn.QUEUE_KEY, row.key());
        if (row.rate() != null && row.rate().length() > LONGEST_RATE) {
            throw new IllegalArgumentException("rate: it is longer than " + LONGEST_RATE + " characters");
        }
        return row;
    }

    private static LimitRow blank(String queue, @Nullable String key) {
        return new LimitRow(
                queue.strip(), key == null ? "" : Scope.tidy(key), null, null, false, false, null, Instant.EPOCH);
    }
}
