package dev.baton.store.admin;

import static dev.baton.store.schema.Tables.BATON_COMMANDS;
import static dev.baton.store.schema.Tables.BATON_OUTPUT;
import static dev.baton.store.schema.Tables.BATON_RUNS;
import static dev.baton.store.schema.Tables.BATON_SESSIONS;
import static dev.baton.store.schema.Tables.BATON_TASKS;

import dev.baton.model.CommandRow;
import dev.baton.model.Outcome;
import dev.baton.model.Words;
import dev.baton.store.mysql.Database;
import dev.baton.store.mysql.TaskScans;
import dev.baton.store.schema.tables.BatonCommands;
import dev.baton.store.schema.tables.BatonTasks;
import dev.baton.store.sql.ResultRows;
import dev.baton.store.sql.Sql;
import java.util.List;
import java.util.function.LongConsumer;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/** The statements of {@code baton recover}. */
public record RecoveryWrites(Database database) {
    private static final BatonTasks T = BATON_TASKS;
    private static final BatonCommands C = BATON_COMMANDS;

    private static final Condition RUNNING = C.STATUS.eq(Words.of(CommandRow.Status.RUNNING));
    private static final Condition OPEN = RUNNING.or(C.STATUS.eq(Words.of(CommandRow.Status.PENDING)));

    /** A backfill that has begun lives in its task's row, and would go on unseen without its command. */
    private static final Condition BACKFILLING =
            RUNNING.and(DSL.lower(DSL.trim(C.ACTION)).eq(Words.of(CommandRow.Action.BACKFILL)));

    public int countTasks() {
        return database.call(sql -> sql.fetchCount(T));
    }

    public int countRunsUnderWay() {
        return database.call(sql -> sql.fetchCount(BATON_RUNS, BATON_RUNS.OUTCOME.eq(Words.of(Outcome.RUNNING))));
    }

    public int countCommandsToDrop() {
        return database.call(sql -> sql.fetchCount(C, OPEN, BACKFILLING.not()));
    }

    /** The names, or else the ids, of the tasks whose backfills have begun. */
    public List<String> backfills(int most) {
        return database.call(sql -> ResultRows.list(
                sql.select(DSL.coalesce(C.TASK, DSL.concat(DSL.inline("#"), C.TASK_ID)))
                        .from(C)
                        .where(BACKFILLING)
                        .orderBy(C.ID)
                        .limit(most),
                ResultRows::text));
    }

    /** Fails every open command, except the backfills that have begun. */
    public void dropCommands(String why) {
        while (database.call(sql -> sql.update(C)
                        .set(C.STATUS, Words.of(CommandRow.Status.FAILED))
                        .set(C.RESULT, why)
                        .set(C.FINISHED_AT, Sql.NOW)
                        .where(OPEN, BACKFILLING.not())
                        .limit(Sql.LIST)
                        .execute())
                == Sql.LIST) {
            // There may be more.
        }
    }

    /** The condition is for a server with {@code sql_safe_updates}. */
    public void endSessions() {
        database.call(sql ->
                sql.deleteFrom(BATON_SESSIONS).where(BATON_SESSIONS.ID.gt("")).execute());
    }

    /** Raises every task's epoch to at least {@code least}, a batch to a transaction, and tells how many are done. */
    public void raiseEpochs(long least, LongConsumer done) {
        long after = Long.MIN_VALUE;
        long count = 0;
        while (true) {
            long from = after;
            List<Long> ids = database.call(sql -> raiseBatch(sql, from, least));
            if (ids.isEmpty()) {
                return;
            }
            after = ids.get(ids.size() - 1);
            count += ids.size();
            done.accept(count);
        }
    }

    /**
     * Gives each run that was under way, and its output, the epoch that its task has now. A node finds a lost run by that,
     * and would otherwise record it a second time.
     */
    public void matchRunsToEpochs() {
        var r = BATON_RUNS;
        var o = BATON_OUTPUT;
        // Row by row, since a server with sql_safe_updates refuses an UPDATE that scans.
        for (var run : database.call(sql -> sql.select(r.ID, T.EPOCH)
                .from(r)
                .join(T)
                .on(T.ID.eq(r.TASK_ID), T.RUNNING_SINCE.eq(r.STARTED_AT))
                .where(r.OUTCOME.eq(Words.of(Outcome.RUNNING)))
                .fetch())) {
            database.call(sql -> sql.update(r)
                    .set(r.EPOCH, run.value2())
                    .where(r.ID.eq(run.value1()))
                    .execute());
        }
        for (var run : database.call(sql -> sql.selectDistinct(o.TASK_ID, o.STARTED_AT, T.EPOCH)
                .from(o)
                .join(T)
                .on(T.ID.eq(o.TASK_ID), T.RUNNING_SINCE.eq(o.STARTED_AT))
                .fetch())) {
            database.call(sql -> sql.update(o)
                    .set(o.EPOCH, run.value3())
                    .where(o.TASK_ID.eq(run.value1()), o.STARTED_AT.eq(run.value2()))
                    .execute());
        }
    }

    private static List<Long> raiseBatch(DSLContext sql, long after, long least) {
        List<List<Long>> batches = TaskBatches.inBytes(sql.select(T.ID, TaskBatches.BYTES)
                .from(TaskScans.BY_ID)
                .where(T.ID.gt(after))
                .orderBy(T.ID)
                .limit(Sql.LIST)
                .fetchMap(T.ID, TaskBatches.BYTES));
        for (List<Long> ids : batches) {
            sql.update(T)
                    .set(T.EPOCH, DSL.greatest(T.EPOCH.plus(1), DSL.val(least)))
                    // Or the server would stamp it as an edit.
                    .set(T.EDITED_AT, T.EDITED_AT)
                    .where(T.ID.between(ids.get(0), ids.get(ids.size() - 1)))
                    .execute();
        }
        return batches.stream().flatMap(List::stream).toList();
    }
}
