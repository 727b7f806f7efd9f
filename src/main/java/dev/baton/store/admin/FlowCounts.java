package dev.baton.store.admin;

import static dev.baton.store.schema.Tables.BATON_RESULTS;
import static dev.baton.store.schema.Tables.BATON_TASKS;
import static java.util.Objects.requireNonNull;

import dev.baton.model.ReadyListName;
import dev.baton.model.ResultRow;
import dev.baton.model.Review;
import dev.baton.model.Words;
import dev.baton.store.mysql.Database;
import dev.baton.store.mysql.TaskScans;
import dev.baton.store.schema.tables.BatonResults;
import dev.baton.store.schema.tables.BatonTasks;
import dev.baton.store.sql.FlowNames;
import dev.baton.store.sql.Prefixes;
import dev.baton.store.sql.ResultRows;
import dev.baton.store.sql.Sql;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Function;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Finds flows, and counts their members and results. No statement reads more than a window of rows, and none reads a value. */
public record FlowCounts(Database database) {
    private static final BatonTasks T = BATON_TASKS;
    private static final BatonResults R = BATON_RESULTS;

    /** A listing counts so many members of a flow, and so many results. */
    public static final int WINDOW = 10_000;

    /**
     * What a flow has.
     *
     * @param active members that are waiting, ready or running
     * @param stuck members that have failed for good, or are invalid
     * @param failed results, whether or not their members are still there
     * @param runSteps steps of the run that owns the flow
     * @param aFailure the name of a member whose result is a failure
     * @param partial whether it has more than were counted
     */
    public record Counts(
            int active,
            int stuck,
            int succeeded,
            int skipped,
            int failed,
            int signals,
            int runSteps,
            @Nullable String aFailure,
            @Nullable Instant lastResultAt,
            boolean partial) {}

    /** A flow's rows within a window. */
    private record Group<C>(String flow, int rows, C counts) {}

    private record Results(
            int succeeded,
            int skipped,
            int failed,
            int signals,
            int runSteps,
            @Nullable String aFailure,
            @Nullable Instant last) {}

    /**
     * Names in order. A page ends early behind a flow that fills a window.
     *
     * @param ended whether to include the flows that have no member left
     */
    public Page<String> names(
            String prefix, NameSearch search, boolean ended, boolean descending, @Nullable String after, int size) {
        Page.checkSize(size);
        Comparator<String> order = descending ? ReadyListName.INDEX_ORDER.reversed() : ReadyListName.INDEX_ORDER;
        NavigableSet<String> names = new TreeSet<>(order);
        // Beyond the first of these, one of the tables has not been searched yet.
        NavigableSet<String> ends = new TreeSet<>(order);
        Map<Table<?>, Field<String>> tables = ended
                ? Map.of(TaskScans.BY_FLOW, T.FLOW, FlowQueries.RESULTS, R.FLOW)
                : Map.of(TaskScans.BY_FLOW, T.FLOW);
        tables.forEach((table, flow) -> {
            Condition ahead = DSL.and(
                    flow.ne(""),
                    Prefixes.starts(flow, prefix),
                    after == null ? DSL.noCondition() : descending ? flow.lt(after) : flow.gt(after));
            var onward = descending ? flow.desc() : flow.asc();
            Table<?> window = DSL.select(flow)
                    .from(table)
                    .where(ahead)
                    .orderBy(onward)
                    .limit(WINDOW)
                    .asTable("w");
            Field<String> name = requireNonNull(window.field(flow));
            List<String> found = database.call(sql -> ResultRows.list(
                    sql.selectDistinct(name)
                            .from(window)
                            .where(search.in(name))
                            .orderBy(descending ? name.desc() : name.asc())
                            .limit(size + 1),
                    r -> r.text().stripTrailing()));
            names.addAll(found);
            if (found.size() <= size) {
                ends.addAll(database.call(sql -> ResultRows.list(
                        sql.select(flow)
                                .from(table)
                                .where(ahead)
                                .orderBy(onward)
                                .limit(1)
                                .offset(WINDOW - 1),
                        r -> r.text().stripTrailing())));
            }
        });
        String end = ends.isEmpty() ? null : ends.first();
        return Page.of(List.copyOf(end == null ? names : names.headSet(end, true)), size, name -> name, end);
    }

    /** Counts up to {@code most} members of each flow, and as many results. A flow that has neither is left out. */
    public Map<String, Counts> of(Collection<String> flows, int most) {
        Map<String, Group<Integer>> members = groups(flows, most, some -> members(some, most));
        Map<String, Group<Results>> results = groups(flows, most, some -> results(some, most));
        Map<String, Counts> counts = new HashMap<>();
        for (String flow : flows) {
            Group<Integer> left = members.getOrDefault(flow, new Group<>(flow, 0, 0));
            Group<Results> ended =
                    results.getOrDefault(flow, new Group<>(flow, 0, new Results(0, 0, 0, 0, 0, null, null)));
            Results its = ended.counts();
            if (left.rows() + ended.rows() > 0) {
                counts.put(
                        flow,
                        new Counts(
                                left.rows() - left.counts(),
                                left.counts(),
                                its.succeeded(),
                                its.skipped(),
                                its.failed(),
                                its.signals(),
                                its.runSteps(),
                                its.aFailure(),
                                its.last(),
                                left.rows() == most || ended.rows() == most));
            }
        }
        return counts;
    }

    /** Small flows share a window, which runs from the last name down. A flow that it cuts short begins the next. */
    private static <C> Map<String, Group<C>> groups(
            Collection<String> flows, int most, Function<List<String>, List<Group<C>>> window) {
        Map<String, Group<C>> groups = new HashMap<>();
        NavigableSet<String> rest = new TreeSet<>(ReadyListName.INDEX_ORDER.reversed());
        rest.addAll(flows);
        while (!rest.isEmpty()) {
            List<String> some = rest.stream().limit(FlowNames.LIST).toList();
            List<Group<C>> found = window.apply(some);
            found.forEach(group -> groups.put(group.flow(), group));
            if (found.stream().mapToInt(Group::rows).sum() < most) {
                some.forEach(rest::remove);
            } else {
                rest.headSet(found.get(found.size() - 1).flow(), found.size() == 1)
                        .clear();
            }
        }
        return groups;
    }

    /** With how many are not active. From the end of the index, those come first. */
    private List<Group<Integer>> members(List<String> flows, int most) {
        Table<?> window = DSL.select(T.FLOW, T.STATE)
                .from(TaskScans.BY_FLOW)
                .where(Sql.oneOf(T.FLOW, flows))
                .orderBy(T.FLOW.desc(), T.STATE.desc())
                .limit(most)
                .asTable(T.getName());
        return database.call(sql -> ResultRows.list(
                sql.select(T.FLOW, DSL.count(), count(T.STATE.ne(Words.of(Review.State.ACTIVE))))
                        .from(window)
                        .groupBy(T.FLOW)
                        .orderBy(T.FLOW.desc()),
                r -> new Group<>(r.text().stripTrailing(), r.integer(), r.integer())));
    }

    private List<Group<Results>> results(List<String> flows, int most) {
        Table<?> window = DSL.select(R.FLOW, R.NAME, R.OUTCOME, R.TASK_ID, R.CREATED_AT)
                .from(FlowQueries.RESULTS)
                .where(Sql.oneOf(R.FLOW, flows))
                .orderBy(R.FLOW.desc())
                .limit(most)
                .asTable(R.getName());
        Function<ResultRow.Ending, Condition> ended =
                how -> FlowQueries.OF_MEMBER.and(DSL.lower(DSL.trim(R.OUTCOME)).eq(Words.of(how)));
        Condition runStep = DSL.condition(
                "task_id is not null and name like '#%' and concat(name, '#') not like concat('#', task_id, '#%')");
        return database.call(sql -> ResultRows.list(
                sql.select(
                                R.FLOW,
                                DSL.count(),
                                count(ended.apply(ResultRow.Ending.SUCCEEDED)),
                                count(ended.apply(ResultRow.Ending.SKIPPED)),
                                count(ended.apply(ResultRow.Ending.FAILED)),
                                count(R.TASK_ID.isNull()),
                                count(runStep),
                                DSL.max(DSL.when(ended.apply(ResultRow.Ending.FAILED), R.NAME)),
                                DSL.max(R.CREATED_AT))
                        .from(window)
                        .groupBy(R.FLOW)
                        .orderBy(R.FLOW.desc()),
                r -> new Group<>(
                        r.text().stripTrailing(),
                        r.integer(),
                        new Results(
                                r.integer(),
                                r.integer(),
                                r.integer(),
                                r.integer(),
                                r.integer(),
                                r.textOrNull(),
                                r.timeOrNull()))));
    }

    private static Field<Integer> count(Condition which) {
        return DSL.count(DSL.when(which, DSL.inline(1)));
    }
}
