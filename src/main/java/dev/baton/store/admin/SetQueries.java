package dev.baton.store.admin;

import static dev.baton.store.schema.Tables.BATON_SET_ITEMS;
import static dev.baton.store.schema.Tables.BATON_TASKS;
import static java.util.Objects.requireNonNull;

import dev.baton.BatonException;
import dev.baton.model.Definition;
import dev.baton.model.Names;
import dev.baton.model.SetItem;
import dev.baton.model.TaskRow;
import dev.baton.model.TaskSet;
import dev.baton.model.Words;
import dev.baton.protocol.SetPlan;
import dev.baton.store.DatabaseErrors;
import dev.baton.store.mysql.Database;
import dev.baton.store.mysql.MySqlLimits;
import dev.baton.store.mysql.TaskColumns;
import dev.baton.store.mysql.TaskScans;
import dev.baton.store.schema.tables.BatonSetItems;
import dev.baton.store.schema.tables.BatonTasks;
import dev.baton.store.sql.ResultRows;
import dev.baton.store.sql.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Reads what sets own. */
public record SetQueries(Database database) {
    private static final BatonSetItems I = BATON_SET_ITEMS;
    private static final BatonTasks T = BATON_TASKS;

    /** What applying these sets depends on. In a transaction, it locks the items. */
    public SetPlan.Stored storedFor(List<TaskSet> sets) {
        List<String> names =
                sets.stream().map(TaskSet::name).filter(Objects::nonNull).toList();
        List<SetItem.Key> keys =
                sets.stream().flatMap(set -> SetItem.keysOf(set).stream()).toList();
        return database.call(sql -> {
            Map<SetItem.Key, SetItem> items = new HashMap<>();
            items(sql, I.TASK_SET.in(names)).forEach(item -> items.put(item.key(), item));
            List<String> others = keys.stream()
                    .filter(key -> !items.containsKey(key))
                    .map(SetItem.Key::name)
                    .toList();
            for (List<String> some : Sql.lists(others)) {
                items(sql, I.NAME.in(some)).forEach(item -> items.put(item.key(), item));
            }
            Set<String> tasks = new TreeSet<>();
            for (var group : List.of(keys, items.keySet())) {
                group.stream().filter(key -> key.kind() == SetItem.Kind.TASK).forEach(key -> tasks.add(key.name()));
            }
            return new SetPlan.Stored(
                    items, rows(sql, tasks), new MySqlLimits(sql).all(), requireNonNull(sql.fetchValue(Sql.NOW)));
        });
    }

    private List<SetItem> items(DSLContext sql, Condition which) {
        var select = sql.select(I.KIND, I.NAME, I.TASK_SET, I.DECLARERS, I.DIGEST)
                .from(I)
                .where(which);
        return ResultRows.list(
                database.isJoined() ? select.forUpdate() : select,
                r -> new SetItem(
                        new SetItem.Key(r.word(SetItem.Kind.class), r.text()),
                        r.text(),
                        Set.of(r.text().split(",", -1)),
                        r.number()));
    }

    private static Map<String, List<TaskRow>> rows(DSLContext sql, Set<String> names) {
        Map<String, List<TaskRow>> byName = new HashMap<>();
        for (List<String> some : Sql.lists(names)) {
            var select = sql.select(TaskColumns.ROW)
                    .from(TaskScans.BY_NAME)
                    .where(T.NAME.in(some), T.FLOW.eq(""))
                    .orderBy(T.NAME, T.SHARD);
            for (TaskRow row : ResultRows.list(select, TaskColumns::row)) {
                Definition whole = row.definition().lacksPayload() ? TaskQueries.definition(sql, row.id()) : null;
                // The server takes a name with spaces at its end for the name without.
                byName.computeIfAbsent(
                                requireNonNull(row.definition().name()).stripTrailing(), name -> new ArrayList<>())
                        .add(whole == null ? row : row.withPayload(whole.payloadOrEmpty()));
            }
        }
        return byName;
    }

    /** The set that owns a task; null if none does, or if the account may not read that. */
    public @Nullable String ownerOf(Definition task) {
        String name = task.name();
        if (name == null || task.member()) {
            return null;
        }
        try {
            return database
                    .call(sql -> items(sql, I.NAME.eq(name).and(I.KIND.eq(Words.of(SetItem.Kind.TASK)))))
                    .stream()
                    .map(SetItem::set)
                    .findFirst()
                    .orElse(null);
        } catch (BatonException e) {
            if (DatabaseErrors.isTableDenied(e)) {
                return null;
            }
            throw e;
        }
    }

    public List<SetItem> items() {
        return database.call(sql -> items(sql, DSL.noCondition()));
    }

    /**
     * The first shard that is left of each task that a file can stand for, by name: those that a set owns, and those that have a
     * schedule other than {@code @at}. It leaves out the retired ones, and reads the whole table.
     *
     * @param set null for all
     */
    public List<Definition> declarable(@Nullable String set, int most) {
        Condition standing = DSL.condition("trim({0}) <> '' and lower(trim({0})) not like '@at%'", T.SCHEDULE);
        Condition owned = DSL.exists(DSL.selectOne()
                .from(I)
                .where(
                        I.NAME.eq(T.NAME),
                        I.KIND.eq(Words.of(SetItem.Kind.TASK)),
                        set == null ? DSL.noCondition() : I.TASK_SET.eq(Names.key(set))));
        return database.call(sql -> ResultRows.list(
                sql.select(TaskColumns.WHOLE_DEFINITION)
                        .from(T)
                        .where(
                                T.FLOW.eq(""),
                                DSL.condition("""
        not exists (select 1 from baton_tasks earlier
            where earlier.name = baton_tasks.name and earlier.flow = '' and earlier.shard < baton_tasks.shard)"""),
                                T.SHARD.eq(0).or(T.NAME.isNotNull()),
                                TaskQueries.RETIRED.not(),
                                set == null ? standing.or(owned) : owned)
                        .orderBy(T.NAME)
                        .limit(most),
                TaskColumns::definition));
    }
}
