package dev.baton.store.admin;

import static dev.baton.store.schema.Tables.BATON_TASKS;
import static java.util.Objects.requireNonNullElse;

import dev.baton.model.Definition;
import dev.baton.model.NodeRow;
import dev.baton.model.Review;
import dev.baton.model.TaskRow;
import dev.baton.model.WaitRow;
import dev.baton.model.Words;
import dev.baton.store.mysql.Database;
import dev.baton.store.mysql.Lane;
import dev.baton.store.mysql.MySqlCalendars;
import dev.baton.store.mysql.MySqlNodes;
import dev.baton.store.mysql.MySqlParts;
import dev.baton.store.mysql.MySqlWaits;
import dev.baton.store.mysql.TaskColumns;
import dev.baton.store.mysql.TaskScans;
import dev.baton.store.schema.tables.BatonTasks;
import dev.baton.store.sql.Prefixes;
import dev.baton.store.sql.ResultRows;
import dev.baton.store.sql.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Reads of {@code baton_tasks} for the command line, the dashboard and the Java API. */
public final class TaskQueries {
    private static final BatonTasks T = BATON_TASKS;

    /** If the lanes that can match have fewer rows than this, sorting those is quicker than walking the table. */
    private static final int SORTABLE = 20_000;

    static final Condition RETIRED = T.STATE.eq(Words.of(Review.State.RETIRED));

    private final Database database;

    public TaskQueries(Database database) {
        this.database = database;
    }

    /** In order of shard, without long payloads. */
    public List<TaskRow> find(TaskRef task) {
        return withCalendars(sql -> ResultRows.list(
                sql.select(TaskColumns.ROW).from(T).where(task.matches()).orderBy(T.SHARD), TaskColumns::row));
    }

    /** The parts of a task with the pin {@code *}, in order of id; none for any other. */
    public List<TaskRow> partsOf(TaskRow task) {
        return !task.definition().onEveryNode()
                ? List.of()
                : withCalendars(sql ->
                        find(sql, new MySqlParts(sql).of(List.of(task.id())).getOrDefault(task.id(), List.of())));
    }

    /** The results that a task and its parts wait for. */
    public List<WaitRow> waitsOf(TaskRow task, List<TaskRow> parts) {
        List<Long> ids =
                Stream.concat(Stream.of(task), parts.stream()).map(TaskRow::id).toList();
        return database.call(sql -> new MySqlWaits(sql).ofTasks(ids));
    }

    /** Up to so many of the tasks with the pin {@code *} that are standing, due or edited. */
    public List<TaskRow> onEveryNode(int most) {
        return database.call(sql -> find(sql, new MySqlParts(sql).templates(most)));
    }

    /** A flow that has a member of this name; null if there is none. */
    public @Nullable String someFlowWith(String name) {
        return database.<@Nullable String>call(sql -> ResultRows.first(
                sql.select(T.FLOW)
                        .from(TaskScans.BY_NAME)
                        .where(T.NAME.eq(name), T.FLOW.ne(""))
                        .limit(1),
                ResultRows::text));
    }

    /** In order of id, without long payloads. */
    public List<TaskRow> find(List<Long> ids) {
        return withCalendars(sql -> find(sql, ids));
    }

    private static List<TaskRow> find(DSLContext sql, List<Long> ids) {
        return ResultRows.list(
                ids,
                some -> sql.select(TaskColumns.ROW)
                        .from(TaskScans.BY_ID)
                        .where(Sql.in(T.ID, some))
                        .orderBy(T.ID),
                TaskColumns::row);
    }

    private List<TaskRow> withCalendars(Function<DSLContext, List<TaskRow>> read) {
        return database.call(sql -> new MySqlCalendars(sql).attachTo(read.apply(sql)));
    }

    /** All user columns of a row, with the whole payload. */
    public @Nullable Definition definition(long id) {
        return database.<@Nullable Definition>call(sql -> definition(sql, id));
    }

    static @Nullable Definition definition(DSLContext sql, long id) {
        return ResultRows.first(
                sql.select(TaskColumns.WHOLE_DEFINITION).from(T).where(T.ID.eq(id)), TaskColumns::definition);
    }

    public Page<TaskRow> search(TaskFilter filter, @Nullable String after, int size) {
        return search(filter, NameSearch.ANY, after, size);
    }

    /** The matches among the newest rows, newest first. A search in order of id or name may get to those only late. */
    public List<TaskRow> newest(TaskFilter filter, NameSearch names, int size) {
        return database.call(sql -> {
            List<Condition> rest = rest(filter);
            rest.add(names.in(T.NAME));
            rest.add(Prefixes.starts(T.NAME, requireNonNullElse(filter.prefix(), "")));
            List<TaskRange> ranges = ranges(sql, filter);
            rest.add(ranges.isEmpty() ? DSL.noCondition() : anyOf(ranges));
            rest.add(filter.flow() == null ? DSL.noCondition() : T.FLOW.eq(filter.flow()));
            return new KeysetPager<>(TaskScans.BY_ID, DSL.noCondition(), rest, T.ID, true, Long::valueOf)
                    .page(sql, TaskColumns.ROW, TaskColumns::row, TaskRow::id, null, size)
                    .items();
        });
    }

    /** In order of name if it goes by a prefix or a part of the name, and of id otherwise. */
    public Page<TaskRow> search(TaskFilter filter, NameSearch names, @Nullable String after, int size) {
        Page.checkSize(size);
        String prefix = filter.prefix() != null || names.isAny() ? filter.prefix() : "";
        return database.call(sql -> {
            List<TaskRange> ranges = ranges(sql, filter);
            List<Condition> rest = rest(filter);
            if (!names.isAny()) {
                rest.add(names.in(T.NAME));
            }
            if (!ranges.isEmpty()) {
                rest.add(anyOf(ranges));
            }
            if (filter.flow() != null) {
                rest.add(T.FLOW.eq(filter.flow()));
                return prefix != null
                        ? byName(sql, TaskScans.BY_FLOW, prefix, rest, after, size)
                        : inFlow(sql, rest, after, size);
            }
            boolean few = !ranges.isEmpty() && ranges.stream().allMatch(range -> isSortable(sql, range));

            if (prefix != null) {
                Table<?> index = few && ranges.size() == 1 ? ranges.get(0).index() : TaskScans.BY_NAME;
                return byName(sql, index, prefix, rest, after, size);
            }
            List<KeysetPager<Long>> pagers;
            if (few) {
                pagers = ranges.stream()
                        .map(range ->
                                new KeysetPager<>(range.index(), range.condition(), rest, T.ID, false, Long::valueOf))
                        .toList();
            } else if (filter.queue() != null) {
                pagers = QueueFilter.pagers(sql, filter.queue(), filter.key(), rest);
            } else {
                pagers = List.of(
                        new KeysetPager<>(TaskScans.BY_ID, DSL.noCondition(), rest, T.ID, false, Long::valueOf));
            }
            List<Page<TaskRow>> pages = pagers.stream()
                    .map(part -> part.page(sql, TaskColumns.ROW, TaskColumns::row, TaskRow::id, after, size))
                    .toList();
            return Page.merged(pages, size, TaskRow::id, Comparator.naturalOrder());
        });
    }

    static boolean isSortable(DSLContext sql, TaskRange range) {
        return Sql.count(
                        sql,
                        DSL.selectOne()
                                .from(range.index())
                                .where(range.condition())
                                .limit(SORTABLE))
                < SORTABLE;
    }

    private static Condition anyOf(List<TaskRange> ranges) {
        return DSL.or(ranges.stream().map(TaskRange::condition).toList());
    }

    /** The index of flows is not in order of id, so a page sorts them all. It sorts only the ids, which the index has. */
    private static Page<TaskRow> inFlow(DSLContext sql, List<Condition> rest, @Nullable String after, int size) {
        Page<Long> ids = new KeysetPager<>(TaskScans.BY_FLOW, DSL.and(rest), List.of(), T.ID, false, Long::valueOf)
                .page(sql, List.of(T.ID), ResultRows::number, id -> id, after, size);
        return new Page<>(find(sql, ids.items()), ids.next());
    }

    /** In the index of names, a page looks at no more than {@link KeysetPager#WINDOW} names, and so may come out short. */
    private static Page<TaskRow> byName(
            DSLContext sql, Table<?> index, String prefix, List<Condition> rest, @Nullable String after, int size) {
        Condition ahead = T.NAME.isNotNull()
                .and(Prefixes.starts(T.NAME, prefix))
                .and(after == null ? DSL.noCondition() : beyond(after));
        String end = index != TaskScans.BY_NAME || rest.isEmpty()
                ? null
                : ResultRows.first(
                        sql.select(T.SHARD, T.FLOW, T.NAME)
                                .from(TaskScans.BY_NAME)
                                .where(ahead)
                                .orderBy(T.NAME, T.FLOW, T.SHARD)
                                .limit(1)
                                .offset(KeysetPager.WINDOW),
                        row -> cursor(row.integer(), row.text(), row.text()));
        var select = sql.select(TaskColumns.ROW)
                .from(index)
                .where(ahead, end == null ? DSL.noCondition() : beyond(end).not(), DSL.and(rest))
                .orderBy(T.NAME, T.FLOW, T.SHARD)
                .limit(size + 1);
        return Page.of(
                ResultRows.list(select, TaskColumns::row),
                size,
                row -> cursor(
                        row.definition().shard(),
                        row.definition().flow(),
                        row.definition().name()),
                end);
    }

    /** As in {@code 0:8:order-42ship}. A flow and a name can hold any character, so the flow's length parts them. */
    private static String cursor(int shard, String flow, @Nullable String name) {
        return shard + ":" + flow.length() + ":" + flow + name;
    }

    private static Condition beyond(String cursor) {
        return Page.key(cursor, text -> {
            String[] parts = text.split(":", 3);
            String flow = parts[2].substring(0, Integer.parseInt(parts[1]));
            String name = parts[2].substring(flow.length());
            Condition later = T.FLOW.gt(flow).or(T.FLOW.eq(flow).and(T.SHARD.gt(Integer.valueOf(parts[0]))));
            return T.NAME.gt(name).or(T.NAME.eq(name).and(later));
        });
    }

    /** The ranges of indexes in which all matches lie; none if the filter does not narrow them. */
    private static List<TaskRange> ranges(DSLContext sql, TaskFilter filter) {
        if (filter.holder() != null) {
            List<Long> incarnations = new MySqlNodes(sql)
                    .all().stream()
                            .filter(node -> node.key().equals(filter.holder()))
                            .map(NodeRow::incarnation)
                            .toList();
            return List.of(TaskRange.inLanes(Lane.withHolder().and(Sql.in(T.INCARNATION, incarnations))));
        }
        if (filter.found() != null) {
            return filter.found();
        }
        return filter.state() == null ? List.of() : TaskStates.ranges(filter.state());
    }

    private static List<Condition> rest(TaskFilter filter) {
        List<Condition> rest = new ArrayList<>();
        if (filter.handler() != null) {
            rest.add(DSL.lower(DSL.trim(T.HANDLER)).eq(filter.handler()));
        }
        if (filter.queue() != null) {
            rest.add(QueueFilter.ofQueue(filter.queue()));
        }
        if (filter.key() != null) {
            rest.add(QueueFilter.ofKey(filter.key()));
        }
        if (filter.found() != null) {
            rest.add(anyOf(filter.found()));
        } else if (filter.state() != null) {
            rest.add(TaskStates.matches(filter.state()));
        }
        return rest;
    }
}
