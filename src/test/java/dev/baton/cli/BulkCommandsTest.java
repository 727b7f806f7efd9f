package dev.baton.cli;

import static dev.baton.testing.TestCluster.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.databind.JsonNode;
import dev.baton.Baton;
import dev.baton.BulkResult;
import dev.baton.FailureGroup;
import dev.baton.Handler;
import dev.baton.PermanentFailure;
import dev.baton.admin.Admin;
import dev.baton.admin.BulkReport;
import dev.baton.model.BulkAction;
import dev.baton.model.Json;
import dev.baton.store.admin.TaskSelector;
import dev.baton.store.mysql.Database;
import dev.baton.testing.Cli;
import dev.baton.testing.ClusterTest;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** {@code baton failures}, and the actions on many tasks that follow it. */
class BulkCommandsTest extends ClusterTest {
    private static final String FAILED = "SELECT COUNT(*) FROM baton_tasks WHERE state = 'failed' AND part IS NULL";

    private final Shell baton = new Shell(Cli.environment(db));

    private void fail(String where, String error) {
        db.update("UPDATE baton_tasks SET state = 'failed', reviews = 1, edited_at = NULL, next_run_at = NULL, error = "
                + error + " WHERE " + where);
    }

    private JsonNode json(String... args) {
        List<String> all = new ArrayList<>(List.of(args));
        all.add("--json");
        return Json.read(baton.out(all.toArray(String[]::new)), JsonNode.class);
    }

    @Test
    void anIncidentTakesThreeCommands() throws InterruptedException {
        AtomicBoolean away = new AtomicBoolean(true);
        Handler mail = run -> {
            if (away.get()) {
                throw new PermanentFailure("order " + run.taskId() + " " + run.payload());
            }
        };
        Baton node = cluster.start("a", builder -> builder.handler("mail", mail));
        db.insertTasks(3, "job", "mail", "timed out", null);
        db.insertTasks(2, "bad", "mail", "timed out for good", null);
        db.update("INSERT INTO baton_tasks (name, handler, payload, pin) VALUES ('all', 'mail', 'timed out', '*')");
        db.update("""
                INSERT INTO baton_tasks (flow, name, handler, payload, needs)
                VALUES ('f', 'first', 'mail', 'timed out', NULL), ('f', 'second', 'noop', NULL, 'first')""");
        db.update("""
                INSERT INTO baton_tasks (name, handler, payload, schedule) VALUES ('hourly', 'mail', 'timed out', '@every 1h')""");
        await().until(() -> db.count(FAILED) == 7 && cluster.task("hourly", "failing_instant") != null);
        await().until(() -> db.count("SELECT COUNT(*) FROM baton_results WHERE outcome = 'failed'") == 1);

        JsonNode groups = json("failures").get("groups");
        assertThat(groups.findValuesAsText("count")).containsExactly("5", "2", "1");
        assertThat(baton.out("failures"))
                .contains(
                        "5  mail: order * timed out",
                        groups.at("/0/retry").asText(),
                        "--state failing",
                        "last instant of task hourly");
        away.set(false);
        String retry = groups.at("/0/retry").asText().replace("baton ", "");
        assertThat(baton.out((retry + " --dry-run").split(" ", -1)))
                .contains("5 tasks would be retried", "job0", "first")
                .doesNotContain("bad0");
        assertThat(db.count(FAILED)).isEqualTo(7);
        assertThat(baton.out(retry.split(" ", -1))).contains("5 tasks retried");
        await().untilAsserted(() -> assertThat(db.column(String.class, "SELECT name FROM baton_tasks"))
                .containsExactlyInAnyOrder("bad0", "bad1", "hourly"));
        assertThat(cluster.outcomes("second")).containsExactly("succeeded");

        List<FailureGroup> rest = node.tasks().failures();
        assertThat(rest).extracting(FailureGroup::recurring).containsExactly(false, true);
        assertThat(rest.get(0).tasks().remove()).isEqualTo(new BulkResult(2, 2, 0, true));
        assertThat(rest.get(1).tasks().retry().matched()).isEqualTo(1);
        cluster.awaitOutcomes("hourly", "failed", "succeeded");
        assertThat(db.count("SELECT COUNT(DISTINCT scheduled_at) FROM baton_runs WHERE task_name = 'hourly'"))
                .isEqualTo(1);
        assertThat(baton.out("failures")).contains("Nothing has failed");
    }

    @Test
    void selectorsNarrowAndNeverMeanEverything() {
        db.update("""
                INSERT INTO baton_tasks (name, handler, queue, queue_key) VALUES
                ('a', 'Mail', NULL, 'acme'), ('b', 'mail', 'slow', 'Acme'), ('c', 'sms', 'slow', 'acme'), ('d', 'mail', NULL, NULL)""");
        fail("name = 'a'", "'100% Refused'");
        fail("name IN ('b', 'c')", "'1000 refused'");
        List<List<String>> refused = List.of(
                List.of(),
                List.of("--dry-run"),
                List.of("--flow=f"),
                List.of("--handler="),
                List.of("--state=failed", "--key= "),
                List.of("--state=failed", "--error="),
                List.of("--state=failed", "--flow="),
                List.of("--state=failed", "a"),
                List.of("--cause=refused"));
        for (List<String> arguments : refused) {
            List<String> command = new ArrayList<>(List.of("task", "remove"));
            command.addAll(arguments);
            assertThat(baton.run(command.toArray(String[]::new)).exit())
                    .as("%s", arguments)
                    .isEqualTo(2);
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        Baton.builder(db.dataSource()).client().tasks().where().remove());
        assertThat(baton.error(2, "task", "retry", "--state=waiting")).contains("only a failed task");
        assertThat(baton.error(1, "task", "cancel", "--handler=mail")).contains("no node is up");

        assertThat(planned("remove", "--handler= MAIL ")).containsExactly("a", "b", "d");
        assertThat(planned("retry", "--handler=mail")).containsExactly("a", "b");
        assertThat(planned("remove", "--key=acme")).containsExactly("a", "c");
        assertThat(planned("remove", "--error=0% REFUSED")).containsExactly("a");
        assertThat(planned("remove", "d")).containsExactly("d");
        assertThat(db.count("SELECT COUNT(*) FROM baton_tasks")).isEqualTo(4);

        assertThat(baton.out("task", "pause", "--queue=Slow")).contains("2 tasks paused");
        assertThat(baton.out("task", "resume", "--key=acme")).contains("1 task resumed");
        assertThat(db.column(String.class, "SELECT name FROM baton_tasks WHERE paused"))
                .containsExactly("b");
    }

    private List<String> planned(String action, String selector) {
        return json("task", action, selector, "--dry-run").get("sample").findValuesAsText("name");
    }

    @Test
    void failuresOfTheLastReleaseAreGroupedByTheirOutput() {
        db.insertTasks(4, "old", "mail", null, null);
        fail("id > 0", "'attempt 2, the last, failed'");
        db.update("""
                INSERT INTO baton_runs (task_id, node, epoch, attempt, scheduled_at, started_at, outcome, output)
                SELECT id, 'a', n, n, '2027-01-01', '2027-01-01' + INTERVAL n DAY, 'failed',
                  CONCAT('sending', ?, IF(n = 1 OR name = 'old2', 'a.Bounce', CONCAT('a.Away: order ', id)), ?)
                FROM baton_tasks, (SELECT 1 AS n UNION SELECT 2) attempts WHERE name <> 'old3'""", "\n", "\n\tat a.Mail.run(Mail.java:7)");
        assertThat(json("failures").findValuesAsText("cause"))
                .containsExactly("a.Away: order *", "a.Bounce", "attempt 2, the last, failed");
        assertThat(baton.out("task", "retry", "--error=away")).contains("2 tasks retried");
        assertThat(db.column(String.class, "SELECT name FROM baton_tasks WHERE state = 'active'"))
                .containsExactlyInAnyOrder("old0", "old1");
    }

    @Test
    void aLockedRowHoldsUpNoOtherAndNoJobIsRetriedTwice() throws SQLException, InterruptedException {
        db.insertTasks(510, "job", "mail", null, null);
        db.update("UPDATE baton_tasks SET payload = REPEAT('x', 1000000) WHERE name LIKE 'job1_'");
        fail("id > 0", "'away'");
        TaskSelector selector = TaskSelector.EMPTY.with(TaskSelector.By.ERROR, "away");
        List<Long> steps = new ArrayList<>();
        try (Connection user = db.dataSource(1, "").getConnection();
                Statement statement = user.createStatement()) {
            user.setAutoCommit(false);
            statement.execute("SELECT id FROM baton_tasks WHERE name = 'job1' FOR UPDATE");
            BulkReport report = new Admin(new Database(db.dataSource()))
                    .bulk(BulkAction.RETRY, selector)
                    .carryOut(progress -> {
                        if (progress.changed() > 0 && !steps.contains(progress.changed())) {
                            steps.add(progress.changed());
                            fail("name = 'job0' AND flow = '' AND shard = 0", "'away'");
                        }
                    });
            assertThat(report.summary()).startsWith("509 of 510 tasks retried; 1 left out");
            assertThat(steps).as("a batch ends at 8 MiB, or at 500 rows").containsExactly(18L, 499L, 509L);

            Cli.Result removal = baton.run("task", "remove", "--state=failed");
            assertThat(removal.exit()).isEqualTo(1);
            assertThat(removal.out()).contains("1 of 2 tasks removed; 1 left out");
        }
        assertThat(db.column(String.class, "SELECT name FROM baton_tasks WHERE state = 'failed'"))
                .containsExactly("job1");
    }

    @Test
    void standingTasksAreResumedAndMembersAreListedByHolderWithNoNodeUp() {
        Baton node = cluster.start("a");
        cluster.add("daily", "noop", null, "@daily");
        cluster.awaitTask("daily", "holder", "a");
        node.close();
        baton.out("task", "pause", "--state", "standing");
        assertThat(cluster.task("daily", "paused + 0")).isEqualTo("1");
        baton.out("task", "resume", "--state", "standing");
        assertThat(cluster.task("daily", "paused + 0")).isEqualTo("0");

        db.update("INSERT INTO baton_tasks (flow, name, handler) VALUES ('f', 'unheld', 'noop')");
        assertThat(baton.out("task", "list", "--flow", "f")).contains("unheld");
        assertThat(baton.out("task", "list", "--flow", "f", "--holder", "a")).doesNotContain("unheld");
    }

    @Test
    void cancelStopsWhatRunsAndLeavesWhatWaits() {
        cluster.start("a", builder -> builder.handler("slow", run -> new CountDownLatch(1).await()));
        db.update("""
                INSERT INTO baton_tasks (name, handler, pin, paused)
                VALUES ('going', 'slow', NULL, 0), ('all', 'slow', '*', 0), ('later', 'slow', NULL, 1)""");
        await().until(() -> db.count("SELECT COUNT(running_since) FROM baton_tasks") == 2);
        assertThat(planned("cancel", "all")).containsExactly("all");
        assertThat(json("task", "cancel", "--handler=slow").get("matched").asInt())
                .isEqualTo(2);
        cluster.awaitOutcomes("going", "cancelled");
        cluster.awaitOutcomes("all", "cancelled");
        assertThat(cluster.task("later", "state")).isEqualTo("active");
    }
}
