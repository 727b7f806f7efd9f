package dev.baton.store.sql;

import static dev.baton.store.schema.Tables.BATON_TASKS;

import java.sql.Connection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.ConnectionProvider;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.SQLDialect;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.conf.RenderQuotedNames;
import org.jooq.impl.DSL;

/** Helpers and jOOQ settings that all tables share. */
public final class Sql {
    /** MariaDB turns a longer IN list into a join, whose plan may scan and lock other rows. */
    public static final int LIST = 999;

    public static final Field<Instant> NOW = DSL.field("utc_timestamp(6)", BATON_TASKS.NEXT_RUN_AT.getDataType());

    /** In safe mode, MariaDB refuses a DELETE with an index hint when the keys are most of a tiny table. */
    private static final String UNSAFE = "/*M! set statement sql_safe_updates = 0 for */ ";

    private static final org.jooq.conf.Settings SETTINGS = new org.jooq.conf.Settings()
            .withRenderSchema(false)
            .withRenderQuotedNames(RenderQuotedNames.ALWAYS)
            .withExecuteLogging(false)
            // Fetching warnings from a connection that has just broken makes the driver throw a NullPointerException.
            .withFetchWarnings(false);

    static {
        // jOOQ prints a banner and a tip into the application's log unless these are set.
        System.getProperties().putIfAbsent("org.jooq.no-logo", "true");
        System.getProperties().putIfAbsent("org.jooq.no-tips", "true");
        // It takes MariaDB for MySQL 5.5, and warns. Baton checks the server's version itself.
        System.getProperties()
                .putIfAbsent("org.jooq.log.org.jooq.impl.DefaultExecuteContext.logVersionSupport", "ERROR");
    }

    private Sql() {}

    public static DSLContext on(Connection connection) {
        return DSL.using(connection, SQLDialect.MYSQL, SETTINGS);
    }

    /** Asks for the connection before each statement, and never closes it. */
    public static DSLContext onEach(Supplier<Connection> connection) {
        ConnectionProvider provider = new ConnectionProvider() {
            @Override
            public Connection acquire() {
                return connection.get();
            }

            @Override
            public void release(Connection used) {}
        };
        return DSL.using(provider, SQLDialect.MYSQL, SETTINGS);
    }

    /** The session's values of those of the variables that this server has. */
    public static Map<String, String> variables(DSLContext sql, String... names) {
        Map<String, String> values = new HashMap<>();
        ResultRows.each(
                sql.resultQuery(
                        "show session variables where {0}",
                        DSL.field("variable_name").in((Object[]) names)),
                row -> values.put(row.text(), row.text()));
        return values;
    }

    /** A TIMESTAMP column as microseconds since 1970, which no session's time zone can change. */
    public static Field<Long> micros(Field<?> timestamp) {
        return DSL.field("cast(unix_timestamp({0}) * 1000000 as signed)", Long.class, timestamp);
    }

    /**
     * A text in the collation of Baton's columns. A statement needs this if it orders by a column that it also holds to one value,
     * or MariaDB sorts all the rows instead of following the index.
     */
    public static Field<String> exact(String text) {
        return DSL.field("convert({0} using utf8mb4) collate utf8mb4_bin", String.class, DSL.val(text));
    }

    /** As {@link #exact}, for a list that may have only one text. */
    public static Condition oneOf(Field<String> column, List<String> texts) {
        return texts.size() == 1 ? column.eq(exact(texts.get(0))) : column.in(texts);
    }

    /** An IN list of numbers, written as text: a bind value each would cost more than the lookup. */
    public static Condition in(Field<Long> field, Collection<Long> values) {
        String list = values.stream().map(String::valueOf).collect(Collectors.joining(","));
        return values.isEmpty() ? DSL.falseCondition() : DSL.condition("{0} in ({1})", field, DSL.raw(list));
    }

    public static void delete(DSLContext sql, Table<?> table, Field<Long> id, Collection<Long> ids) {
        lists(ids).forEach(list -> deleteByKey(sql, table, IdRanges.include(id, list)));
    }

    /**
     * A scan of a small table would wait on rows that somebody has locked. Only this form of DELETE takes an index hint,
     * and the optimizer heeds that only if the condition needs more than the key. So it also tests another column.
     */
    public static void deleteByKey(DSLContext sql, Table<?> table, Condition key) {
        Field<?> other = table.fieldStream()
                .filter(field -> field.getDataType().nullable())
                .findFirst()
                .orElseThrow();
        Condition where = key.and(other.isNull().or(other.isNotNull()));
        // Before a prepared statement that writes, Connector/J asks the server whether it is read-only.
        new InlineSql()
                .sql(isMariaDb(sql) ? UNSAFE : "")
                .sql(sql.renderInlined(
                        DSL.sql("delete {0} from {1} where {2}", table, table.forceIndex("PRIMARY"), where)))
                .execute(sql);
    }

    private static boolean isMariaDb(DSLContext sql) {
        return sql.connectionResult(connection ->
                connection.getMetaData().getDatabaseProductVersion().contains("MariaDB"));
    }

    /** Splits values, in ascending order, into lists that are short enough for IN. */
    public static <T extends Comparable<T>> List<List<T>> lists(Collection<T> values) {
        return chunks(values.stream().sorted().toList(), LIST);
    }

    public static <T> List<List<T>> chunks(List<T> values, int size) {
        List<List<T>> chunks = new ArrayList<>();
        for (int from = 0; from < values.size(); from += size) {
            chunks.add(values.subList(from, Math.min(values.size(), from + size)));
        }
        return chunks;
    }

    /** Counts a query's rows. jOOQ's own version gives the derived table a column list, which MariaDB rejects. */
    public static int count(DSLContext sql, Select<?> rows) {
        return sql.fetchCount(rows.asTable("counted"));
    }

    /**
     * The columns as one piece of text, for a select list that only {@link ResultRows} reads. Writing out sixty columns for
     * each statement would take longer than the server takes over a few rows.
     */
    public static List<Field<?>> written(List<Field<?>> columns) {
        DSLContext writer = DSL.using(SQLDialect.MYSQL, SETTINGS);
        return List.of(
                DSL.field(DSL.raw(columns.stream().map(writer::renderInlined).collect(Collectors.joining(", ")))));
    }

    /** Lists of columns, end to end. */
    @SafeVarargs
    public static List<Field<?>> fields(List<? extends Field<?>>... lists) {
        return Stream.of(lists).<Field<?>>flatMap(List::stream).toList();
    }

    public static String commas(Collection<?> values) {
        return values.stream().map(String::valueOf).sorted().collect(Collectors.joining(","));
    }
}
