package dev.baton.store.admin;

import static dev.baton.store.schema.Tables.BATON_CLUSTER;
import static dev.baton.store.schema.Tables.BATON_COMMANDS;

import dev.baton.BatonException;
import dev.baton.model.CommandRow;
import dev.baton.model.Event;
import dev.baton.model.NodeDeath;
import dev.baton.model.NodeRow;
import dev.baton.model.Words;
import dev.baton.store.mysql.Database;
import dev.baton.store.mysql.MySqlCommands;
import dev.baton.store.mysql.MySqlEvents;
import dev.baton.store.mysql.MySqlNodes;
import dev.baton.store.mysql.NodeDeaths;
import dev.baton.store.schema.tables.BatonCommands;
import dev.baton.store.sql.ResultRows;
import dev.baton.store.sql.Sql;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Admin reads and writes of {@code baton_nodes}, {@code baton_commands} and {@code baton_cluster}. */
public record ClusterQueries(Database database) {
    private static final BatonCommands C = BATON_COMMANDS;

    /** With {@code sql_safe_updates}, the server refuses an UPDATE that names no key. */
    private static final Condition THE_ROW = BATON_CLUSTER.ID.eq(1);

    /** The constraints of {@code baton_cluster} are named so that they read as sentences. */
    private static final Pattern CONSTRAINT = Pattern.compile("(?i:constraint) ['`]baton_(\\w+)['`]");

    /** Also those that have stopped or died. */
    public List<NodeRow> nodes() {
        return database.call(sql -> new MySqlNodes(sql).all());
    }

    public List<NodeDeath> deathsSince(Instant time) {
        return database.call(sql -> new NodeDeaths(sql).since(time));
    }

    /** Returns the command's id. */
    public long submit(
            CommandRow.Action action,
            @Nullable String node,
            @Nullable Integer amount,
            @Nullable TaskRef task,
            @Nullable Instant instant,
            @Nullable Instant until) {
        return database.call(sql -> {
            sql.insertInto(C)
                    .set(C.ACTION, Words.of(action))
                    .set(C.NODE, node)
                    .set(C.AMOUNT, amount)
                    .set(C.TASK, task == null ? null : task.name())
                    .set(C.TASK_ID, task == null ? null : task.id())
                    .set(C.INSTANT, instant)
                    .set(C.UNTIL, until)
                    .execute();
            return sql.lastID().longValueExact();
        });
    }

    public @Nullable CommandRow command(long id) {
        return database.<@Nullable CommandRow>call(sql ->
                ResultRows.first(sql.select(MySqlCommands.COLUMNS).from(C).where(C.ID.eq(id)), MySqlCommands::command));
    }

    public List<CommandRow> openCommands(int limit) {
        return database.call(sql -> new MySqlCommands(sql).open(limit));
    }

    /** The values of some columns of {@code baton_cluster}, as text. */
    public List<String> settings(List<String> columns) {
        List<String> values = new ArrayList<>();
        return database.call(sql -> {
            ResultRows.each(
                    sql.select(columns.stream().map(ClusterQueries::setting).toList())
                            .from(BATON_CLUSTER),
                    row -> {
                        for (int i = 0; i < columns.size(); i++) {
                            values.add(row.text());
                        }
                    });
            return values;
        });
    }

    /** A change is also an event, from which {@code why} learns of it later. */
    public void setPaused(boolean paused) {
        database.transaction(sql -> {
            int changed = sql.update(BATON_CLUSTER)
                    .set(BATON_CLUSTER.PAUSED, paused)
                    .where(THE_ROW, BATON_CLUSTER.PAUSED.ne(paused))
                    .execute();
            if (changed > 0) {
                Event.Kind kind = paused ? Event.Kind.PAUSE : Event.Kind.RESUME;
                String detail = "the cluster was " + (paused ? "paused" : "resumed");
                new MySqlEvents(sql).add(List.of(Event.ofNode(sql.fetchValue(Sql.NOW), kind, null, detail)));
            }
            return changed;
        });
    }

    /** Throws an IllegalArgumentException if the table refuses the value. */
    public void set(String column, Object value) {
        try {
            database.call(sql -> sql.update(BATON_CLUSTER)
                    .set(setting(column), value)
                    .where(THE_ROW)
                    .execute());
        } catch (BatonException e) {
            Matcher constraint = CONSTRAINT.matcher(String.valueOf(e.getMessage()));
            if (!constraint.find()) {
                throw e;
            }
            String rule = constraint
                    .group(1)
                    .replaceFirst("^" + column + "_is_", "it must be ")
                    .replace('_', ' ');
            throw new IllegalArgumentException(column + " cannot be " + value + ": " + rule, e);
        }
    }

    private static Field<Object> setting(String column) {
        return DSL.field(DSL.name(column));
    }
}
