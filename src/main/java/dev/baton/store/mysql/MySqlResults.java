package dev.baton.store.mysql;

import static dev.baton.store.schema.Tables.BATON_RESULTS;
import static java.util.Objects.requireNonNull;

import dev.baton.model.QualifiedName;
import dev.baton.model.ResultRow;
import dev.baton.store.ResultTable;
import dev.baton.store.schema.tables.BatonResults;
import dev.baton.store.sql.FlowNames;
import dev.baton.store.sql.InlineSql;
import dev.baton.store.sql.ResultRows;
import dev.baton.store.sql.RowInserter;
import dev.baton.store.sql.Sql;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** {@code baton_results} in MySQL. */
public record MySqlResults(DSLContext sql) implements ResultTable {
    private static final BatonResults R = BATON_RESULTS;
    private static final Table<?> BY_NAME = R.forceIndex("PRIMARY");
    private static final Table<?> BY_EDIT = R.forceIndex("baton_results_edited");

    static final Field<?> ANY_FRESH = DSL.field(DSL.field(DSL.select(R.EDITED_AT)
                    .from(BY_EDIT)
                    .orderBy(R.EDITED_AT.desc())
                    .limit(DSL.inline(1)))
            .isNotNull());

    /** What {@link #result} reads. */
    public static final List<Field<?>> COLUMNS = List.of(R.FLOW, R.NAME, R.SHARD, R.SHARDS, R.OUTCOME, R.TASK_ID);

    private static final List<Field<?>> DATED = Sql.fields(
            COLUMNS,
            List.of(
                    R.CREATED_AT,
                    DSL.field(R.EDITED_AT.isNotNull()),
                    DSL.coalesce(DSL.octetLength(R.VALUE), DSL.inline(0))
                            .plus(DSL.coalesce(DSL.octetLength(R.NEEDS), DSL.inline(0)))));

    private static final RowInserter<ResultRow> ROWS = new RowInserter<ResultRow>(R)
            .column(R.FLOW, row -> row.key().flow())
            .column(R.NAME, row -> row.key().name())
            .column(R.SHARD, ResultRow::shard)
            .column(R.SHARDS, ResultRow::shards)
            .column(R.OUTCOME, ResultRow::outcome)
            .column(R.VALUE, ResultRow::value)
            .column(R.TASK_ID, ResultRow::taskId)
            .column(R.NEEDS, ResultRow::needs);

    private static final Field<Long> STAMP = Sql.micros(R.EDITED_AT);

    private static final String SUCCEEDED = "lower(trim(outcome)) = 'succeeded'";

    /** A failure, unless a signal has marked its member as done. That stands for all shards. */
    public static final Condition STILL_FAILED = DSL.condition("""
            lower(trim(outcome)) = 'failed' and not exists (
                select 1 from baton_results whole
                where whole.flow = baton_results.flow and whole.name = baton_results.name
                    and whole.shards = 1 and lower(trim(whole.outcome)) = 'succeeded')""");

    /** See {@link Found#takenBack} and {@code Members.startsAnew}. The member is looked up only for a result that has not succeeded. */
    public static final Condition TAKEN_BACK = DSL.condition("""
            case when lower(trim(baton_results.outcome)) = 'succeeded' then false else exists (
                select 1 from baton_tasks t force index (baton_tasks_name)
                where t.name = baton_results.name and t.flow = baton_results.flow and t.shard = baton_results.shard
                    and t.state <> 'failed' and t.needs_met = 0 and t.waiting_since is null) end""");

    /** Assignments apply from left to right, so the outcome comes last. */
    private static final String REPLACE = """
            on duplicate key update edited_at = now(6), created_at = utc_timestamp(6),
              value = if(KEPT, value, values(value)),
              shards = if(KEPT, shards, values(shards)),
              task_id = if(KEPT, task_id, values(task_id)),
              needs = if(KEPT, coalesce(needs, values(needs)), values(needs)),
              outcome = if(KEPT, outcome, values(outcome))""".replace("KEPT", SUCCEEDED);

    public static ResultRow result(ResultRows r) throws SQLException {
        return new ResultRow(
                new QualifiedName(r.text(), r.text()),
                r.integer(),
                r.integer(),
                r.word(ResultRow.Ending.class),
                null,
                r.numberOrNull());
    }

    @Override
    public List<ResultRow> read(Collection<QualifiedName> names) {
        List<ResultRow> rows = new ArrayList<>();
        for (Condition some : FlowNames.ofResults(names)) {
            rows.addAll(ResultRows.list(sql.select(COLUMNS).from(BY_NAME).where(some), MySqlResults::result));
        }
        return rows;
    }

    @Override
    public List<Found> find(Collection<QualifiedName> names) {
        List<Found> rows = new ArrayList<>();
        for (Condition some : FlowNames.ofResults(names)) {
            rows.addAll(ResultRows.list(
                    sql.select(Sql.fields(COLUMNS, List.of(DSL.field(TAKEN_BACK))))
                            .from(BY_NAME)
                            .where(some),
                    r -> new Found(result(r), r.flag())));
        }
        return rows;
    }

    /** A user's write locks the row and then its index entry. So this finds the rows without locks, and locks them by their keys. */
    @Override
    public List<Fresh> lockFresh(Instant from, int limit) {
        List<Fresh> locked = new ArrayList<>();
        Set<ResultRow> tried = new HashSet<>();
        for (int reach = limit; locked.size() < limit && reach <= FRESH_REACH * limit; reach *= 2) {
            List<ResultRow> found = findFresh(from, reach);
            List<ResultRow> untried = found.stream().filter(tried::add).toList();
            for (int next = 0; next < untried.size() && locked.size() < limit; ) {
                int end = Math.min(untried.size(), next + Math.min(FlowNames.LIST, limit - locked.size()));
                locked.addAll(lockIfFresh(untried.subList(next, end)));
                next = end;
            }
            if (found.size() < reach) {
                break;
            }
        }
        locked.sort(Comparator.comparing(Fresh::stamp)
                .thenComparing(fresh -> fresh.row().key())
                .thenComparingInt(fresh -> fresh.row().shard()));
        return locked;
    }

    /** Only their keys are read. */
    private List<ResultRow> findFresh(Instant from, int limit) {
        return ResultRows.list(
                sql.select(R.FLOW, R.NAME, R.SHARD)
                        .from(BY_EDIT)
                        .where(R.EDITED_AT.isNotNull(), STAMP.ge(ChronoUnit.MICROS.between(Instant.EPOCH, from)))
                        .orderBy(R.EDITED_AT)
                        .limit(limit),
                r -> new ResultRow(
                        new QualifiedName(r.text(), r.text()), r.integer(), 1, ResultRow.Ending.SUCCEEDED, null, null));
    }

    private List<Fresh> lockIfFresh(List<ResultRow> some) {
        List<Fresh> locked = new ArrayList<>();
        for (Condition keys : FlowNames.ofResultRows(some)) {
            locked.addAll(ResultRows.list(
                    sql.select(Sql.fields(COLUMNS, List.of(STAMP, DSL.octetLength(R.VALUE))))
                            .from(BY_NAME)
                            .where(keys, R.EDITED_AT.isNotNull())
                            .forUpdate()
                            .skipLocked(),
                    r -> new Fresh(result(r), requireNonNull(r.microsOrNull()), r.number())));
        }
        return locked;
    }

    @Override
    public void settle(List<ResultRow> results) {
        for (Condition some : FlowNames.ofResultRows(results)) {
            new InlineSql()
                    .sql(sql.renderInlined(DSL.sql("update {0} set edited_at = null where {1}", BY_NAME, some)))
                    .execute(sql);
        }
    }

    @Override
    public void save(List<ResultRow> results) {
        // In one order, so that two nodes that write the same rows do not deadlock.
        ROWS.insert(
                sql,
                results.stream()
                        .sorted(Comparator.comparing(ResultRow::key).thenComparingInt(ResultRow::shard))
                        .toList(),
                REPLACE);
    }

    @Override
    public void strip(ResultRow result) {
        Condition key = FlowNames.ofResultRows(List.of(result)).get(0);
        String value = sql.select(R.VALUE).from(BY_NAME).where(key).fetchOne(R.VALUE);
        Sql.deleteByKey(sql, R, key);
        QualifiedName stripped = result.key().stripped();
        if (!stripped.flow().isEmpty() && !stripped.name().isEmpty()) {
            save(List.of(new ResultRow(
                    stripped, result.shard(), result.shards(), result.outcome(), value, result.taskId())));
        }
    }

    @Override
    public void withdraw(List<ResultRow> results) {
        FlowNames.ofResultRows(results).forEach(some -> Sql.deleteByKey(sql, R, some.andNot(DSL.condition(SUCCEEDED))));
    }

    /** They come in the index's order. An ORDER BY can make the server sort all that have expired. */
    @Override
    public List<Age> ages(Age after, Instant before, int limit) {
        return ResultRows.list(
                sql.select(R.CREATED_AT, R.FLOW)
                        .from(BY_EDIT)
                        .where(R.EDITED_AT.isNull(), R.CREATED_AT.lt(before))
                        .and(R.CREATED_AT
                                .gt(after.at())
                                .or(R.CREATED_AT.eq(after.at()).and(R.FLOW.gt(after.flow()))))
                        .limit(limit),
                r -> new Age(r.time(), r.text()));
    }

    @Override
    public List<Dated> ofFlows(List<String> flows, @Nullable ResultRow after, int limit) {
        Condition beyond = after == null
                ? DSL.noCondition()
                : R.NAME.gt(after.key().name()).or(R.NAME.eq(after.key().name()).and(R.SHARD.gt(after.shard())));
        return ResultRows.list(
                sql.select(DATED)
                        .from(BY_NAME)
                        .where(Sql.oneOf(R.FLOW, flows), beyond)
                        .orderBy(R.FLOW, R.NAME, R.SHARD)
                        .limit(limit),
                MySqlResults::dated);
    }

    @Override
    public List<Dated> lock(List<ResultRow> results) {
        List<Dated> locked = new ArrayList<>();
        for (Condition some : FlowNames.ofResultRows(results)) {
            locked.addAll(ResultRows.list(
                    sql.select(DATED).from(BY_NAME).where(some).forUpdate().skipLocked(), MySqlResults::dated));
        }
        return locked;
    }

    private static Dated dated(ResultRows r) throws SQLException {
        return new Dated(result(r), r.time(), r.flag(), r.number());
    }

    @Override
    public void backdate(List<ResultRow> results, Instant at) {
        delete(results);
        save(results);
        for (Condition some : FlowNames.ofResultRows(results)) {
            sql.update(BY_NAME)
                    .set(R.CREATED_AT, at)
                    .setNull(R.EDITED_AT)
                    .where(some)
                    .execute();
        }
    }

    @Override
    public void delete(List<ResultRow> results) {
        FlowNames.ofResultRows(results).forEach(some -> Sql.deleteByKey(sql, R, some));
    }
}
