package dev.baton.protocol;

import static java.util.Objects.requireNonNull;

import dev.baton.PutResult;
import dev.baton.model.Declarer;
import dev.baton.model.Definition;
import dev.baton.model.Draft;
import dev.baton.model.LimitRow;
import dev.baton.model.Review;
import dev.baton.model.Scope;
import dev.baton.model.SetItem;
import dev.baton.model.TaskRow;
import dev.baton.model.TaskSet;
import dev.baton.model.UserColumn;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What applying sets changes, given what is stored. Pure. */
public final class SetPlan {
    /** What becomes of a task or a limit. */
    public enum Action {
        ADDED,
        CHANGED,
        /** A task that was retired, and is declared again. */
        RESTORED,
        RETIRED,
        /** A limit that its set no longer has. */
        REMOVED,
        UNCHANGED,
        /** Left alone, because its rows have a higher revision. */
        OUTDATED,
        /** A one-off that was added just so before, and has left the table. */
        DONE;

        public boolean writes() {
            return this != UNCHANGED && this != OUTDATED && this != DONE;
        }
    }

    /**
     * What becomes of one task.
     *
     * @param wanted null if the sets no longer have it
     * @param stored in order of shard
     * @param whole whether no shard is to be added or removed
     */
    public record TaskChange(
            String name, Action action, @Nullable Draft wanted, List<TaskRow> stored, boolean whole) {
        /** The columns in which one of its rows differs from what is wanted, with the values to write. */
        public Draft differenceFrom(Definition row) {
            Draft task = requireNonNull(wanted);
            Definition tidy = Spellings.tidy(row);
            Draft difference = Draft.EMPTY;
            for (UserColumn column : PutRule.overwritten(task)) {
                if (!Objects.equals(task.get(column), tidy.get(column))) {
                    difference = difference.with(column, task.get(column));
                }
            }
            String context = PutRule.context(task, row);
            return Objects.equals(context, row.context()) ? difference : difference.with(UserColumn.CONTEXT, context);
        }

        /** Whether it only needs its rows edited: none comes, goes or is restored. */
        public boolean isEdit() {
            return action == Action.CHANGED && whole;
        }
    }

    /** Either row is null if there is none. */
    public record LimitChange(
            Action action,
            @Nullable LimitRow wanted,
            @Nullable LimitRow stored) {}

    /**
     * All that a plan depends on.
     *
     * @param items those of the sets, and those of the tasks and limits that they declare
     * @param tasks by name: the rows of those items, and of the declared tasks
     */
    public record Stored(
            Map<SetItem.Key, SetItem> items, Map<String, List<TaskRow>> tasks, List<LimitRow> limits, Instant now) {}

    private final Stored stored;
    private final Declarer declarer;
    private final List<TaskChange> tasks = new ArrayList<>();
    private final List<LimitChange> limits = new ArrayList<>();
    private final List<SetItem> items = new ArrayList<>();
    private final List<SetItem> dropped = new ArrayList<>();
    private final Map<Scope, LimitRow> storedLimits = new HashMap<>();

    /** The items that these sets own and no longer declare. Another of the sets may take them over. */
    private final Map<SetItem.Key, SetItem> givenUp = new HashMap<>();

    /** Throws an IllegalArgumentException if another set owns a task or limit that these declare. */
    public SetPlan(List<TaskSet> sets, Declarer declarer, Stored stored) {
        this.stored = stored;
        this.declarer = declarer;
        stored.limits().forEach(row -> storedLimits.put(row.scope(), row));
        Map<String, Set<SetItem.Key>> declared = new HashMap<>();
        sets.forEach(set -> declared.put(set.name(), new HashSet<>(SetItem.keysOf(set))));
        for (SetItem item : stored.items().values()) {
            Set<SetItem.Key> keys = declared.get(item.set());
            if (keys != null && item.declarers().contains(declarer.name()) && !keys.contains(item.key())) {
                givenUp.put(item.key(), item);
            }
        }
        for (TaskSet set : sets) {
            set.tasks().forEach(task -> planTask(set.name(), task));
            set.limits().forEach(limit -> planLimit(set.name(), limit));
        }
        boolean outdated = tasks.stream().anyMatch(change -> change.action() == Action.OUTDATED);
        Set<List<@Nullable Object>> joining = joining().stream()
                .map(task -> Renames.timing(requireNonNull(task.wanted())))
                .collect(Collectors.toSet());
        givenUp.values().stream()
                .sorted(Comparator.comparing(item -> item.key().name()))
                .forEach(item -> planGivenUp(item, outdated, joining));
    }

    private void planTask(@Nullable String set, Draft task) {
        String name = PutRule.name(task);
        SetItem.Key key = SetItem.Key.ofTask(name);
        List<TaskRow> rows = rowsOf(name);
        SetItem before = stored.items().get(key);
        long digest = ReplaceRule.isOneOff(task.text(UserColumn.SCHEDULE)) ? EditDigest.of(task::get) : 0;
        own(set, key, !rows.isEmpty(), digest, "the task '" + name + "'");
        boolean addedBefore = digest != 0 && before != null && before.digest() == digest;
        List<Definition> tidy =
                rows.stream().map(row -> Spellings.tidy(row.definition())).toList();
        // The shards that are missing from a one-off of the set have run. Only a change to it adds them again.
        boolean unchanged = addedBefore
                || (digest != 0
                        && before != null
                        && before.digest() != 0
                        && tidy.stream().allMatch(row -> PutRule.matches(task, row)));
        boolean whole = (unchanged || rows.size() == task.shards()) && PutRule.areShardsOf(task, tidy);
        PutResult put = PutRule.result(task, tidy, whole);
        put = put == PutResult.OUTDATED && declarer.overridesRevisions() ? PutResult.UPDATED : put;
        Action action = switch (put) {
            case CREATED -> addedBefore ? Action.DONE : Action.ADDED;
            case OUTDATED -> Action.OUTDATED;
            case UPDATED, UNCHANGED ->
                rows.stream().anyMatch(SetPlan::isRetired)
                        ? Action.RESTORED
                        : put == PutResult.UPDATED ? Action.CHANGED : Action.UNCHANGED;
        };
        tasks.add(new TaskChange(name, action, task, rows, whole));
    }

    private void planLimit(@Nullable String set, LimitRow wanted) {
        LimitRow row = storedLimits.get(wanted.scope());
        SetItem before = stored.items().get(SetItem.Key.ofLimit(wanted.scope()));
        // The row of a limit that only pauses goes when an operator resumes.
        boolean resumed = row == null
                && wanted.paused()
                && wanted.setsNothing()
                && before != null
                && before.set().equals(set);
        own(
                set,
                SetItem.Key.ofLimit(wanted.scope()),
                row != null,
                0,
                "the limit on " + wanted.scope().text());
        boolean same = row != null
                && Objects.equals(row.concurrency(), wanted.concurrency())
                && Objects.equals(row.rate(), wanted.rate())
                && row.ordered() == wanted.ordered();
        limits.add(new LimitChange(
                same || resumed ? Action.UNCHANGED : row == null ? Action.ADDED : Action.CHANGED, wanted, row));
    }

    /** What exists and has no owner joins the set. What a user has deleted is free for any set. */
    private void own(@Nullable String set, SetItem.Key key, boolean exists, long digest, String what) {
        SetItem before = stored.items().get(key);
        boolean free = givenUp.remove(key) != null || !exists;
        if (before != null && !before.set().equals(set) && !free) {
            throw new IllegalArgumentException(what + " belongs to the set '" + before.set()
                    + "'; give this one another name, or first take it out of that set");
        }
        if (set == null) {
            if (before != null) {
                dropped.add(before);
            }
            return;
        }
        Set<String> earlier = before != null && before.set().equals(set) ? before.declarers() : Set.of();
        Set<String> declarers = new HashSet<>(stillRunning(earlier));
        declarers.add(declarer.name());
        // A file that was exported from an application's set does not take its tasks from it.
        boolean stays = declarer.equals(Declarer.FILE) && !earlier.isEmpty();
        SetItem after = new SetItem(key, set, stays ? earlier : declarers, digest);
        if (!after.equals(before)) {
            items.add(after);
        }
    }

    private Set<String> stillRunning(Set<String> declarers) {
        return declarers.stream().filter(declarer.othersRunning()::contains).collect(Collectors.toSet());
    }

    /**
     * @param outdated whether the sets are older than the rows, so that they cannot know of a newer revision's tasks
     * @param joining the {@linkplain Renames#timing timings} of the tasks that may be new names
     */
    private void planGivenUp(SetItem item, boolean outdated, Set<List<@Nullable Object>> joining) {
        String name = item.key().name();
        if (item.key().kind() == SetItem.Kind.LIMIT) {
            LimitRow row = storedLimits.get(Scope.parse(name));
            if (row != null) {
                limits.add(new LimitChange(Action.REMOVED, null, row));
            }
            dropped.add(item);
            return;
        }
        List<TaskRow> rows = rowsOf(name);
        Set<String> others = stillRunning(item.declarers());
        if (rows.stream().allMatch(SetPlan::isRetired)) {
            // A one-off that has run is remembered, or it would run again when an older or newer file is applied.
            if (item.digest() == 0 || !rows.isEmpty()) {
                dropped.add(item);
            }
        } else if (outdated && rows.get(0).definition().get(UserColumn.REVISION) != null) {
            tasks.add(new TaskChange(name, Action.OUTDATED, null, rows, true));
        } else if (!others.isEmpty()
                && !joining.contains(Renames.timing(Draft.of(rows.get(0).definition())))) {
            items.add(new SetItem(item.key(), item.set(), others, item.digest()));
        } else {
            tasks.add(new TaskChange(name, Action.RETIRED, null, rows, true));
            dropped.add(item);
        }
    }

    private List<TaskRow> rowsOf(String name) {
        return stored.tasks().getOrDefault(name, List.of());
    }

    private static boolean isRetired(TaskRow row) {
        return row.state().review().state() == Review.State.RETIRED;
    }

    public boolean writesNothing() {
        return items.isEmpty()
                && dropped.isEmpty()
                && tasks.stream().noneMatch(task -> task.action().writes())
                && limits.stream().noneMatch(limit -> limit.action().writes());
    }

    /** The declared tasks in their order, and then those to retire. */
    public List<TaskChange> tasks() {
        return tasks;
    }

    public List<TaskChange> tasks(Action action) {
        return tasks.stream().filter(change -> change.action() == action).toList();
    }

    /** The tasks that are added or restored. */
    public List<TaskChange> joining() {
        return tasks.stream()
                .filter(task -> task.action() == Action.ADDED || task.action() == Action.RESTORED)
                .toList();
    }

    public List<LimitChange> limits() {
        return limits;
    }

    /** The items that are new or have changed. */
    public List<SetItem> items() {
        return items;
    }

    public List<SetItem> dropped() {
        return dropped;
    }

    public Stored stored() {
        return stored;
    }
}
