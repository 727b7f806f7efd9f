package dev.baton.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.baton.limits.Limits;
import dev.baton.store.admin.DueTasks;
import dev.baton.store.admin.QueueQueries;
import dev.baton.store.admin.ReadyJobs;
import dev.baton.store.admin.TaskCounts.Count;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** What is overdue, and what is a backlog. */
class OverdueTest extends QueueTables {
    /** As in {@code 0 overdue q:limit}. The webhook must see the same tasks. */
    private String verdict() {
        Status status = admin.status(false);
        long overdue = status.tasks().overdue().value();
        assertThat(new MonitoringQueries(admin.database()).overdue()).hasSize((int) overdue);
        return overdue + " overdue"
                + status.backlogs().stream()
                        .filter(backlog -> backlog.heldBy() != null)
                        .map(backlog -> " " + backlog.queue() + ":" + backlog.heldBy())
                        .collect(Collectors.joining());
    }

    @Test
    void aFullClusterHasABacklogWithAnAgeAndAnIdleOneHasOverdueTasks() {
        jobs(3, "'q'", "n");
        jobs(2, "NULL", "NULL");
        standing("tick", "@every 1s");
        assertThat(verdict()).isEqualTo("6 overdue");

        db.update("UPDATE baton_nodes SET running = 29");
        assertThat(verdict()).isEqualTo("6 overdue");

        // Slow jobs leave two of the 32 threads free.
        db.update("UPDATE baton_nodes SET running = 30");
        assertThat(verdict()).startsWith("0 overdue").contains("q:capacity", "log:capacity");
        Status status = admin.status(false);
        assertThat(status.tasks().ready().value()).isEqualTo(5);
        assertThat(status.backlogs())
                .extracting(
                        Status.Backlog::queue,
                        backlog -> backlog.waiting().value(),
                        backlog ->
                                Duration.between(backlog.oldest(), status.now()).toHours())
                .containsExactlyInAnyOrder(tuple("q", 4L, 1L), tuple("log", 2L, 1L));

        db.update("UPDATE baton_nodes SET heartbeat_at = heartbeat_at - INTERVAL 1 HOUR");
        assertThat(verdict()).isEqualTo("6 overdue");
    }

    @Test
    void whatAnOldNodeCannotRunIsOverdueHoweverBusyThatNodeIs() {
        jobs(1, "'q'", "NULL");
        standing("tick", "@daily");
        db.update("UPDATE baton_tasks SET edited_at = NULL, placement = 'log||' WHERE name = 'tick'");
        db.update("UPDATE baton_nodes SET limits_digest = NULL, running = 32");
        assertThat(verdict()).isEqualTo("2 overdue");
    }

    @Test
    void theCountIsALowerBoundIfSomeQueuesWereLeftOut() {
        QueueQueries.Waiting waiting =
                new QueueQueries.Waiting(Limits.NONE, new ReadyJobs(List.of(), true), new DueTasks(List.of(), false));
        LiveNodes nodes = new LiveNodes(admin.database().survey());

        assertThat(LateTasks.find(new QueueQueries(admin.database()), nodes, waiting)
                        .capped())
                .isTrue();
    }

    @Test
    void servicesDoNotFillANode() {
        standing("service", "@always");
        db.update("UPDATE baton_tasks SET edited_at = NULL, running_since = UTC_TIMESTAMP()");
        run("q", null, "running", 0);
        db.update("UPDATE baton_runs SET task_id = (SELECT id FROM baton_tasks)");
        db.update("UPDATE baton_nodes SET threads = 1, running = 1");
        limit("queue = 'q', concurrency = 1");
        jobs(1, "'q'", "NULL");
        assertThat(verdict()).isEqualTo("1 overdue");
    }

    @Test
    void aQueueThatIsBeingWorkedOffIsNotOverdueButAJobThatIsPassedOverIs() {
        jobs(3, "'q'", "'k'");
        run("q", "k", "succeeded", 0);
        run("other", null, "succeeded", 3000);
        assertThat(verdict()).isEqualTo("3 overdue");
        run("q", "k", "succeeded", 3000);
        assertThat(verdict()).isEqualTo("0 overdue q:capacity");
    }

    @Test
    void aConcurrencyHoldsBackOnlyWhileItIsUsedUp() {
        limit("queue = 'Q', queue_key = '*', concurrency = 2");
        jobs(3, "'q'", "'k'");
        jobs(1, "'q'", "'idle'");
        run("q", "k", "running", 0);
        assertThat(verdict()).isEqualTo("4 overdue");
        run("q", "k", "running", 0);
        assertThat(verdict()).isEqualTo("1 overdue q:limit");

        db.update("INSERT INTO baton_permits VALUES ('q|idle', '1:1,7:1', '', NULL)");
        assertThat(verdict()).as("incarnation 7 is gone").isEqualTo("1 overdue q:limit");
        db.update("UPDATE baton_permits SET holders = '1:2'");
        assertThat(verdict()).as("between two runs").isEqualTo("0 overdue q:limit");
    }

    @Test
    void aRateHoldsBackJobsAndRecurringTasksUntilItsNextStart() {
        limit("queue = 'q', rate = '1/h'");
        jobs(2, "'q'", "NULL");
        standing("tick", "@every 1s");
        lastStart("q", 3000);
        assertThat(verdict()).isEqualTo("0 overdue q:limit");
        standing("service", "@always");
        assertThat(verdict()).isEqualTo("1 overdue q:limit");
        lastStart("q", 3700);
        assertThat(verdict()).isEqualTo("4 overdue");
    }

    @Test
    void theFirstJobOfAnOrderedKeyHoldsBackTheOthersUnlessItIsStuck() {
        limit("queue = 'q', queue_key = '*', ordered = 1");
        jobs(3, "'q'", "'k'");
        assertThat(verdict()).isEqualTo("3 overdue");
        firstJob("attempts = 1, next_run_at = UTC_TIMESTAMP() + INTERVAL 1 HOUR");
        assertThat(verdict()).isEqualTo("0 overdue q:limit");
    }

    @Test
    void aPauseHoldsBackAllAndALimitThatCannotBeReadIsAnError() {
        jobs(2, "'q'", "'k'");
        standing("tick", "@daily");
        standing("service", "@always");
        limit("queue = 'q', queue_key = 'k', paused = 1");
        assertThat(verdict()).isEqualTo("2 overdue q:pause");
        assertThat(admin.status(false).notableBacklogs())
                .extracting(Status.Backlog::reason)
                .containsExactly("1 key paused");

        limit("queue = 'q', queue_key = 'other', rate = 'fast'");
        limit("queue = 'old', concurrency = 1, error = 'a node ignores it'");
        assertThat(verdict()).isEqualTo("0 overdue q:pause");
        Status status = admin.status(false);
        assertThat(status.limitErrors())
                .extracting(QueueSummary.Limit::queue, QueueSummary.Limit::unreadable)
                .containsExactly(tuple("q", true), tuple("old", false));
        assertThat(status.notableBacklogs())
                .extracting(Status.Backlog::queue, Status.Backlog::paused)
                .containsExactly(tuple("q", true));
    }

    @Test
    void aHugeBacklogHidesNoJobThatCannotRun() {
        limit("queue = 'q', concurrency = 0");
        jobs(11_000, "'q'", "'k'");
        jobs(2, "'q'", "'k'");
        db.update("UPDATE baton_tasks SET tag = 'zz', edited_at = edited_at ORDER BY id DESC LIMIT 2");
        assertThat(verdict()).isEqualTo("2 overdue q:limit");
        assertThat(admin.status(false).unrunnable())
                .containsExactly(new Status.Unrunnable("no node has the tag 'zz'", "tag:zz", new Count(2, false)));
    }

    @Test
    void theOutlookLeavesOutAPausedQueue() {
        standing("tick", "@hourly");
        standing("tock", "@hourly");
        db.update("UPDATE baton_tasks SET edited_at = NULL, next_run_at = UTC_TIMESTAMP() + INTERVAL 1 HOUR");
        assertThat(admin.forecast().outlook().crowds()).isNotEmpty();
        limit("queue = 'q', paused = 1");
        assertThat(admin.forecast().outlook().crowds()).isEmpty();
    }
}
