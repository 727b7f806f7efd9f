package dev.baton.store.admin;

import static dev.baton.store.schema.Tables.BATON_RESULTS;
import static dev.baton.store.schema.Tables.BATON_TASKS;
import static dev.baton.store.sql.Sql.exact;
import static java.util.Objects.requireNonNull;

import dev.baton.flow.Facts;
import dev.baton.model.Draft;
import dev.baton.model.NodeRow;
import dev.baton.model.QualifiedName;
import dev.baton.model.ResultRow;
import dev.baton.steps.StepStore;
import dev.baton.store.TaskTable;
import dev.baton.store.mysql.Database;
import dev.baton.store.mysql.MySqlMembers;
import dev.baton.store.mysql.MySqlResults;
import dev.baton.store.mysql.MySqlTasks;
import dev.baton.store.mysql.NodeSchema;
import dev.baton.store.mysql.TaskScans;
import dev.baton.store.schema.tables.BatonResults;
import dev.baton.store.schema.tables.BatonTasks;
import dev.baton.store.sql.FlowNames;
import dev.baton.store.sql.Prefixes;
import dev.baton.store.sql.ResultRows;
import dev.baton.store.sql.RowInserter;
import dev.baton.store.sql.Sql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The SQL behind a node's {@link StepStore}, whose methods say what these do. A {@code fence} throws to prevent a commit. */
public record StepSql(Database database, NodeRow node) {
    private static final BatonResults R = BATON_RESULTS;
    private static final BatonTasks T = BATON_TASKS;
    private static final Table<?> RESULTS = R.forceIndex("PRIMARY");

    /** It has failed, is invalid or waits for its needs, and no run of it can be going. */
    private static final Condition RENEWABLE = DSL.condition(
            "(state <> 'active' or waiting_since is not null) and incarnation = 0 and lease_expires_at is null");

    private record Key(String name, int shard) {}

    private <T extends @Nullable Object> T call(Function<DSLContext, T> work) {
        return database.call(sql -> {
            sql.connection(connection -> NodeSchema.check(connection, node));
            return work.apply(sql);
        });
    }

    private static List<QualifiedName> in(String flow, Collection<String> names) {
        return names.stream().map(name -> new QualifiedName(flow, name)).toList();
    }

    private static Condition starting(String flow, String start) {
        return R.FLOW.eq(exact(flow)).and(Prefixes.starts(R.NAME, start));
    }

    public List<ResultRow> read(String flow, Collection<String> names) {
        return read(flow, names, DSL.noCondition());
    }

    public List<ResultRow> read(String flow, Collection<String> names, int shard) {
        return read(flow, names, R.SHARD.eq(DSL.inline(shard)));
    }

    private List<ResultRow> read(String flow, Collection<String> names, Condition shards) {
        return call(sql -> {
            List<ResultRow> rows = new ArrayList<>();
            for (Condition some : FlowNames.ofResults(in(flow, names))) {
                rows.addAll(ResultRows.list(
                        sql.select(R.NAME, R.SHARD, R.SHARDS, R.OUTCOME, R.VALUE, R.TASK_ID)
                                .from(RESULTS)
                                .where(some, shards)
                                .andNot(MySqlResults.TAKEN_BACK),
                        r -> new ResultRow(
                                new QualifiedName(flow, r.text()),
                                r.integer(),
                                r.integer(),
                                r.word(ResultRow.Ending.class),
                                r.textOrNull(),
                                r.numberOrNull())));
            }
            return rows;
        });
    }

    public List<StepStore.Sized> names(String flow, String start, String after, int limit) {
        return call(sql -> ResultRows.list(
                sql.select(R.NAME, DSL.sum(DSL.coalesce(DSL.octetLength(R.VALUE), DSL.inline(0))))
                        .from(RESULTS)
                        .where(starting(flow, start), R.NAME.gt(after))
                        .groupBy(R.FLOW, R.NAME)
                        .orderBy(R.FLOW, R.NAME)
                        .limit(limit),
                r -> new StepStore.Sized(r.text(), r.number())));
    }

    public @Nullable String firstFailed(String flow, String start, String except) {
        return call(sql -> ResultRows.first(
                sql.select(R.NAME)
                        .from(RESULTS)
                        .where(starting(flow, start), R.NAME.ne(except), MySqlResults.STILL_FAILED)
                        .andNot(MySqlResults.TAKEN_BACK)
                        .orderBy(R.FLOW, R.NAME)
                        .limit(1),
                ResultRows::text));
    }

    public Facts.Batch batch(String flow, List<String> starts, @Nullable String except) {
        return call(sql -> new MySqlMembers(sql).batch(flow, starts, except));
    }

    public int forget(String flow, String start, String except, int limit, Consumer<TaskTable> fence) {
        return database.transaction(sql -> {
            List<String> found = ResultRows.list(
                    sql.select(R.NAME)
                            .from(RESULTS)
                            .where(starting(flow, start), R.NAME.ne(except))
                            .orderBy(R.FLOW, R.NAME)
                            .limit(limit),
                    ResultRows::text);
            FlowNames.ofResults(in(flow, found)).forEach(some -> Sql.deleteByKey(sql, R, some));
            fence.accept(new MySqlTasks(sql));
            return found.size();
        });
    }

    public void markSucceeded(String flow, String name, Consumer<TaskTable> fence) {
        database.transaction(sql -> {
            sql.update(R)
                    .set(R.OUTCOME, "succeeded")
                    .where(R.FLOW.eq(flow), R.NAME.eq(name), R.SHARD.eq(0))
                    .execute();
            fence.accept(new MySqlTasks(sql));
            return true;
        });
    }

    public void record(List<ResultRow> results, boolean mayExist) {
        RowInserter<ResultRow> rows = new RowInserter<ResultRow>(R)
                .column(R.FLOW, row -> row.key().flow())
                .column(R.NAME, row -> row.key().name())
                .column(R.SHARD, ResultRow::shard)
                .column(R.VALUE, ResultRow::value)
                .column(R.TASK_ID, ResultRow::taskId)
                .nullColumn(R.EDITED_AT);
        database.call(sql -> {
            rows.insert(sql, results, mayExist ? "on duplicate key update shard = shard" : "");
            return true;
        });
    }

    /**
     * The transaction may be under REPEATABLE READ, where writing a key that is absent, or inserting one that is there,
     * locks a gap. So plain reads come first.
     */
    public void spawn(String flow, List<Draft> members) {
        // In order of name, so that two runs that spawn the same names wait for each other and do not deadlock.
        Map<Key, Draft> named = new TreeMap<>(Comparator.comparing(Key::name).thenComparingInt(Key::shard));
        List<Draft> rows = new ArrayList<>();
        for (Draft member : members) {
            String name = member.name();
            if (name == null) {
                rows.addAll(member.rows());
            } else {
                member.rows().forEach(row -> named.putIfAbsent(new Key(name, row.shard()), row));
            }
        }
        database.call(sql -> {
            named.keySet().removeAll(makeRoom(sql, flow, named.keySet()));
            MySqlResults results = new MySqlResults(sql);
            results.withdraw(results.read(names(flow, named.keySet())).stream()
                    .filter(result -> result.outcome() != ResultRow.Ending.SUCCEEDED
                            && named.containsKey(new Key(result.key().name().strip(), result.shard())))
                    .toList());
            rows.addAll(named.values());
            return DraftSql.inUtc(sql, rows, () -> {
                DraftSql.statements(rows).forEach(some -> DraftSql.insertAbsent(sql, some));
                return true;
            });
        });
    }

    private static List<QualifiedName> names(String flow, Set<Key> keys) {
        return in(flow, keys.stream().map(Key::name).toList());
    }

    /** Deletes the rows that are to be renewed, and returns the keys of those that stay. */
    private static Set<Key> makeRoom(DSLContext sql, String flow, Set<Key> keys) {
        Set<Key> staying = new HashSet<>();
        Set<Key> renewed = new HashSet<>();
        for (Condition some : FlowNames.ofTasks(names(flow, keys))) {
            ResultRows.each(
                    sql.select(T.NAME, T.SHARD, DSL.field(RENEWABLE))
                            .from(TaskScans.BY_NAME)
                            .where(some),
                    r -> {
                        Key key = new Key(requireNonNull(r.text()).strip(), r.integer());
                        (r.integer() != 0 && keys.contains(key) ? renewed : staying).add(key);
                    });
        }
        List<Long> ids = new ArrayList<>();
        for (Condition some : FlowNames.ofTasks(names(flow, renewed))) {
            ResultRows.each(
                    sql.select(T.ID, T.NAME, T.SHARD)
                            .from(TaskScans.BY_NAME)
                            .where(some, RENEWABLE)
                            .forUpdate(),
                    r -> {
                        long id = r.number();
                        if (renewed.remove(new Key(r.text().strip(), r.integer()))) {
                            ids.add(id);
                        }
                    });
        }
        new MySqlTasks(sql).delete(ids);
        // Those that are left have started since the first read.
        staying.addAll(renewed);
        return staying;
    }
}
