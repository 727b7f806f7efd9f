package dev.baton.protocol;

import dev.baton.PutResult;
import dev.baton.model.Contexts;
import dev.baton.model.Definition;
import dev.baton.model.Draft;
import dev.baton.model.UserColumn;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What {@code put} does with a task, given the stored rows of its name in order of shard. Pure. */
public final class PutRule {
    private PutRule() {}

    /** The name under which to look for those rows. */
    public static String name(Draft task) {
        String name = task.name();
        if (name == null) {
            throw new IllegalArgumentException("name: put needs one, to find the task again; enqueue needs none");
        }
        return name;
    }

    public static PutResult result(Draft task, List<Definition> rows) {
        return result(task, rows, rows.size() == task.shards() && areShardsOf(task, rows));
    }

    /** @param whole whether no shard is to be added or removed */
    static PutResult result(Draft task, List<Definition> rows, boolean whole) {
        if (rows.isEmpty()) {
            return PutResult.CREATED;
        }
        Long revision = (Long) task.get(UserColumn.REVISION);
        boolean same = whole;
        for (Definition row : rows) {
            Long stored = (Long) row.get(UserColumn.REVISION);
            if (stored != null && (revision == null || stored > revision)) {
                return PutResult.OUTDATED;
            }
            same &= Objects.equals(stored, revision) && matches(task, row);
        }
        return same ? PutResult.UNCHANGED : PutResult.UPDATED;
    }

    static boolean areShardsOf(Draft task, List<Definition> rows) {
        return rows.stream().allMatch(row -> row.shard() >= 0 && row.shard() < task.shards());
    }

    /** Whether a row needs no edit. A long payload that the row has but that was not read counts as different. */
    public static boolean matches(Draft task, Definition row) {
        return (row.payload() != null || row.payloadBytes() == 0)
                && Objects.equals(context(task, row), row.context())
                && overwritten(task).stream().allMatch(column -> Objects.equals(task.get(column), row.get(column)));
    }

    /**
     * The columns that an edit by {@code put} writes. A pause is the operator's to end. A delay is not counted again, or
     * each start of the application would push the task back. A new revision is stored, but is no edit.
     */
    public static List<UserColumn> overwritten(Draft task) {
        return UserColumn.ALL.stream()
                .filter(column -> switch (column) {
                    case NAME, SHARD, PAUSED, REVISION, CONTEXT -> false;
                    case RUN_AT -> task.get(column) instanceof Instant;
                    default -> true;
                })
                .toList();
    }

    /** The row's context after a {@code put}: the task's entries are set, and no other is a difference or is removed. */
    public static @Nullable String context(Draft task, Definition row) {
        Map<String, String> stated = Contexts.read(task.text(UserColumn.CONTEXT));
        if (stated.isEmpty()) {
            return row.context();
        }
        Map<String, String> stored;
        try {
            stored = Contexts.read(row.context());
        } catch (IllegalArgumentException unreadable) {
            return Contexts.write(stated);
        }
        return stored.entrySet().containsAll(stated.entrySet())
                ? row.context()
                : Contexts.write(Contexts.merge(stored, stated));
    }

    /** The task as an update leaves it: with the rows' pause and context, and their {@code run_at} unless it gives an instant. */
    public static Draft updated(Draft task, List<Definition> rows) {
        Draft updated = task.with(UserColumn.PAUSED, rows.stream().allMatch(Definition::paused))
                .with(UserColumn.CONTEXT, context(task, rows.get(0)));
        return task.get(UserColumn.RUN_AT) instanceof Instant
                ? updated
                : updated.with(UserColumn.RUN_AT, rows.get(0).runAt());
    }
}
