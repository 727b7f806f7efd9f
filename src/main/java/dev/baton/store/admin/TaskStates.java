package dev.baton.store.admin;

import static dev.baton.store.schema.Tables.BATON_TASKS;

import dev.baton.model.Review;
import dev.baton.model.Words;
import dev.baton.protocol.Failings;
import dev.baton.protocol.Suspects;
import dev.baton.protocol.Wakes;
import dev.baton.store.mysql.Lane;
import dev.baton.store.mysql.StandingKeys;
import dev.baton.store.schema.tables.BatonTasks;
import dev.baton.store.sql.Sql;
import java.time.Duration;
import java.util.List;
import org.jooq.Condition;
import org.jooq.impl.DSL;

/** Which rows are in a {@link TaskFilter.State}, and where they lie. Lists and counts both ask here, so that they agree. */
final class TaskStates {
    private static final BatonTasks T = BATON_TASKS;

    /** Where a row of any state may be while it still has a lease, or has an edit that no node has looked at. */
    static final Condition IN_PASSING =
            Lane.in(Lane.MARKED, Lane.NEEDS_ATTENTION, Lane.RESERVED, Lane.UNREVIEWED, Lane.MEMBERS, Lane.EVERY_NODE);

    static final Condition STANDING_LANES =
            Lane.in(Lane.HELD, Lane.MARKED, Lane.NEEDS_ATTENTION, Lane.RESERVED, Lane.FREE, Lane.EVERY_NODE);

    /** {@link Wakes#suspendedUntil}, in SQL, and only while that time is still to come. */
    static final Condition SUSPENDED = DSL.condition(
            "({0}) is true",
            T.SUSPENDED_UNTIL
                    .gt(Sql.NOW)
                    .and(T.SUSPENDED_UNTIL.in(T.NEXT_RUN_AT, T.PARKED_RUN_AT, T.REQUEST_AT, T.BACKFILL_AT)));

    /** The one-offs that wait for a time. Those that are paused have none. */
    static final Condition DELAYED = Lane.WAITING.byTime(0).and(T.LANE_TIME.isNotNull());

    private TaskStates() {}

    /** The ranges in which all rows of a state lie, each in one of them. None if no index narrows it. */
    static List<TaskRange> ranges(TaskFilter.State state) {
        return switch (state) {
            case INVALID -> lanes(Lane.INVALID.any().or(IN_PASSING));
            case FAILED -> lanes(Lane.FAILED.any().or(IN_PASSING));
            case RETIRED -> lanes(Lane.in(Lane.RETIRED, Lane.MARKED, Lane.NEEDS_ATTENTION, Lane.RESERVED));
            case WAITING -> lanes(Lane.WAITING.any());
            case READY -> lanes(Lane.in(Lane.READY, Lane.READY_LISTS));
            case STANDING -> lanes(STANDING_LANES.or(Lane.UNREVIEWED.any()));
            case FAILING -> List.of(TaskRange.ofKeys(StandingKeys.FAILING));
            case CRASHING, DYING -> List.of(TaskRange.ofKeys(StandingKeys.UNSTEADY));
            case RETRYING -> List.of(TaskRange.inLanes(DELAYED), TaskRange.ofKeys(StandingKeys.UNSTEADY));
            case BLOCKED -> lanes(Lane.BLOCKED.any());
            case SUSPENDED -> lanes(Lane.in(Lane.WAITING, Lane.HELD, Lane.FREE).or(IN_PASSING));
            case RUNNING -> lanes(Lane.withHolder());
            case ACTIVE, PAUSED, OVERDUE, UNRUNNABLE -> List.of();
        };
    }

    private static List<TaskRange> lanes(Condition lanes) {
        return List.of(TaskRange.inLanes(lanes));
    }

    static Condition matches(TaskFilter.State state) {
        return switch (state) {
            case ACTIVE, INVALID, FAILED, RETIRED -> T.STATE.eq(Words.of(state));
            case PAUSED -> T.PAUSED.ne(false);
            case RUNNING -> T.RUNNING_SINCE.isNotNull();
            case STANDING -> T.PLACEMENT.isNotNull();
            case FAILING -> StandingKeys.FAILING;
            case CRASHING -> crashing();
            case DYING -> dying();
            case RETRYING -> retrying();
            case WAITING -> Lane.WAITING.any().andNot(SUSPENDED);
            case BLOCKED -> Lane.BLOCKED.any();
            case SUSPENDED -> SUSPENDED;
            case READY -> Lane.in(Lane.READY, Lane.READY_LISTS);
            case OVERDUE, UNRUNNABLE ->
                throw new IllegalArgumentException(
                        "the state " + Words.of(state) + " depends on the nodes, and serves only to list tasks");
        };
    }

    /** {@link Suspects#crashing}, in SQL. */
    private static Condition crashing() {
        return DSL.and(
                T.PLACEMENT.isNotNull(),
                T.LOSSES.ge(Suspects.CRASHING),
                T.SERVICE.eq(false).or(notUpFor(Suspects.STEADY)));
    }

    /** {@link Failings#dying}, in SQL. */
    private static Condition dying() {
        return DSL.and(
                T.PLACEMENT.isNotNull(),
                T.SERVICE.ne(false),
                T.PAUSED.eq(false),
                T.FAILING_INSTANT.isNotNull(),
                T.FAILING_COUNT.ge(Failings.DYING),
                notUpFor(Failings.SHORT_LIFE));
    }

    private static Condition retrying() {
        return DSL.and(
                T.ATTEMPTS.gt(0),
                T.STATE.eq(Words.of(Review.State.ACTIVE)),
                T.SERVICE.eq(false),
                T.PAUSED.eq(false),
                T.RUNNING_SINCE.isNull(),
                T.PLACEMENT.isNotNull().or(DELAYED),
                SUSPENDED.not());
    }

    private static Condition notUpFor(Duration time) {
        return T.RUNNING_SINCE
                .isNull()
                .or("{0} >= utc_timestamp(6) - interval {1} second", T.RUNNING_SINCE, DSL.inline(time.toSeconds()));
    }
}
