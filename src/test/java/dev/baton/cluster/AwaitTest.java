package dev.baton.cluster;

import static dev.baton.testing.TestCluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.AwaitFailure;
import dev.baton.Baton;
import dev.baton.Handler;
import dev.baton.PermanentFailure;
import dev.baton.admin.Admin;
import dev.baton.model.CommandRow;
import dev.baton.store.admin.TaskRef;
import dev.baton.store.mysql.Database;
import dev.baton.testing.ClusterTest;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A run that awaits a signal is woken, whatever kind of run it is and whenever the signal comes. */
class AwaitTest extends ClusterTest {
    private final List<String> answers = new CopyOnWriteArrayList<>();

    private Baton start(Handler handler) {
        return cluster.start("a", builder -> builder.handler("work", handler));
    }

    private void signal(String flow, String name, String value) {
        db.update("INSERT INTO baton_results (flow, name, value) VALUES (?, ?, ?)", flow, name, value);
    }

    private void member(String flow) {
        db.update("INSERT INTO baton_tasks (flow, name, handler, max_attempts) VALUES (?, ?, 'work', 1)", flow, flow);
    }

    private void awaitAnswers(String... expected) {
        await().untilAsserted(() -> assertThat(answers).containsExactlyInAnyOrder(expected));
    }

    @Test
    void aSignalMayComeBeforeDuringOrAfterTheSuspension() {
        AtomicBoolean sent = new AtomicBoolean();
        start(run -> {
            try {
                answers.add(run.flow() + " " + run.await("go"));
            } finally {
                // The run has looked, and has not yet ended. The node sees to the signal while nothing waits for it.
                if (run.flow().equals("during") && !sent.getAndSet(true)) {
                    signal("during", "go", "2");
                    await().until(() -> db.count(
                                    "SELECT COUNT(*) FROM baton_results WHERE flow = 'during' AND edited_at IS NOT NULL")
                            == 0);
                }
            }
        });
        signal("before", "go", "1");
        List.of("before", "during", "after").forEach(this::member);
        await().until(() ->
                db.count("SELECT COUNT(*) FROM baton_waits WHERE flow = 'after' AND check_at > UTC_TIMESTAMP(6)") == 1);
        signal("after", "go", null);

        awaitAnswers("before 1", "during 2", "after ");
        cluster.awaitOutcomes("before", "succeeded");
        cluster.awaitOutcomes("during", "suspended", "succeeded");
        cluster.awaitOutcomes("after", "suspended", "succeeded");
        await().until(() -> db.count("SELECT COUNT(*) FROM baton_waits") == 0);
    }

    @Test
    void aTimeoutStandsEvenIfTheSignalComesLaterAndANameCanBeAwaitedAgain() {
        start(run -> {
            Optional<String> first = run.await("go", Duration.ofMillis(200));
            run.step("remind", step -> {});
            answers.add(first + " " + run.await("go", Duration.ofDays(1)));
        });
        member("f");
        await().until(() -> db.count("SELECT COUNT(*) FROM baton_results WHERE name = 'f##await:2:go'") == 1);
        signal("f", "go", "yes");

        awaitAnswers("Optional.empty Optional[yes]");
    }

    @Test
    void aFailureIsLookedAtAgainByARetryUnlessTheHandlerHasActedOnIt() {
        Baton node = start(run -> {
            try {
                answers.add(run.flow() + " " + run.await("payment"));
            } catch (AwaitFailure e) {
                if (run.flow().equals("acts")) {
                    run.step("refund", step -> {});
                }
                answers.add(run.flow() + " " + e.getMessage());
                throw new PermanentFailure(e);
            }
        });
        for (String flow : List.of("acts", "fails")) {
            member(flow);
            cluster.awaitOutcomes(flow, "suspended");
            db.update(
                    "INSERT INTO baton_results (flow, name, outcome, value) VALUES (?, 'payment', 'failed', 'declined')",
                    flow);
            cluster.awaitTask(flow, "state", "failed");
            db.update(
                    "UPDATE baton_results SET outcome = 'succeeded', value = 'paid' WHERE flow = ? AND name = 'payment'",
                    flow);
            node.tasks().retry(Long.parseLong(cluster.task(flow, "id")));
        }

        awaitAnswers(
                "acts payment has failed: declined",
                "acts payment has failed: declined",
                "fails payment has failed: declined",
                "fails paid");
    }

    /** Sends the signal once the run is suspended, and waits for its success. */
    private void wake(String flow, int successes) {
        await().until(() -> db.count("SELECT COUNT(*) FROM baton_waits WHERE flow = ?", flow) == 1);
        signal(flow, "go", "yes");
        cluster.awaitRuns("nightly", "succeeded", successes);
    }

    private void startAwaiting() {
        start(run -> answers.add(run.await("go") + " " + run.scheduledAt() + " " + run.attempt()));
    }

    @Test
    void aRecurringTaskWaitsAtItsInstantAndThenGoesOn() {
        startAwaiting();
        db.update("""
                INSERT INTO baton_tasks (name, handler, schedule, run_at) VALUES ('nightly', 'work', '@every 1s', NOW(6))""");
        String first = await().until(() -> db.string("SELECT flow FROM baton_waits"), flow -> flow != null);
        wake(first, 1);
        String second = await().until(
                        () -> db.string("SELECT flow FROM baton_waits WHERE flow <> ?", first), flow -> flow != null);
        wake(second, 2);

        assertThat(answers)
                .containsExactly(first.replace("nightly/", "yes ") + " 1", second.replace("nightly/", "yes ") + " 1");
    }

    @Test
    void aRequestedRunAndTheRunsOfABackfillAreWoken() {
        startAwaiting();
        cluster.add("nightly", "work", null, "0 0 29 2 *");
        await().until(() -> cluster.task("nightly", "holder") != null);
        String next = cluster.task("nightly", "next_run_at");

        db.update("INSERT INTO baton_commands (action, task, instant) VALUES ('run', 'nightly', '2012-02-29')");
        wake("nightly/2012-02-29T00:00:00Z", 1);
        db.update(
                "INSERT INTO baton_commands (action, task, instant, until) VALUES ('backfill', 'nightly', '2016-01-01', '2021-01-01')");
        wake("nightly/2016-02-29T00:00:00Z", 2);
        wake("nightly/2020-02-29T00:00:00Z", 3);

        assertThat(answers)
                .containsExactly(
                        "yes 2012-02-29T00:00:00Z 1", "yes 2016-02-29T00:00:00Z 1", "yes 2020-02-29T00:00:00Z 1");
        assertThat(cluster.task("nightly", "next_run_at")).isEqualTo(next);
    }

    /** Returns the flow of the run that is suspended. */
    private String startNightly() {
        db.update("INSERT INTO baton_tasks (name, handler, schedule) VALUES ('nightly', 'work', '@every 1s')");
        return await().until(() -> db.string("SELECT flow FROM baton_waits"), flow -> flow != null);
    }

    private void edit(String assignment) {
        db.update("UPDATE baton_tasks SET " + assignment + " WHERE name = 'nightly'");
        await().until(() -> cluster.task("nightly", "edited_at") == null);
    }

    private void signalAndAwaitWaking(String flow) {
        signal(flow, "go", "yes");
        await().until(() -> db.count("SELECT COUNT(*) FROM baton_results WHERE edited_at IS NOT NULL") == 0);
    }

    @Test
    void aSuspendedRunOutlastsAPauseAMistakeAndANewSchedule() {
        startAwaiting();
        String flow = startNightly();

        edit("paused = TRUE");
        signalAndAwaitWaking(flow);
        edit("schedule = 'nonsense'");
        edit("schedule = '0 0 29 2 *'");
        assertThat(answers).isEmpty();
        edit("paused = FALSE");

        awaitAnswers(flow.replace("nightly/", "yes ") + " 1");
        cluster.awaitTask("nightly", "DATE_FORMAT(next_run_at, '%m-%d')", "02-29");
    }

    @Test
    void aRunThatIsPausedBeforeItIsSuspendedGoesOnAfterThePause() {
        AtomicBoolean paused = new AtomicBoolean();
        start(run -> {
            if (!paused.getAndSet(true)) {
                edit("paused = TRUE");
            }
            answers.add(run.await("go") + " " + run.flow());
        });
        String flow = startNightly();

        signalAndAwaitWaking(flow);
        assertThat(cluster.task("nightly", "next_run_at")).isNull();
        edit("paused = FALSE");

        awaitAnswers("yes " + flow);
    }

    @Test
    void aTaskStaysPausedWhenItsSuspendedRunIsCancelled() {
        startAwaiting();
        String flow = startNightly();
        edit("paused = TRUE");

        db.update("INSERT INTO baton_commands (action, task) VALUES ('cancel', 'nightly')");
        cluster.awaitRuns("nightly", "cancelled", 1);
        assertThat(cluster.task("nightly", "next_run_at")).isNull();

        edit("paused = FALSE");
        await().until(() -> db.count("SELECT COUNT(*) FROM baton_waits WHERE flow <> ?", flow) > 0);
    }

    @Test
    void aSignalMarksAllShardsOfAMemberAsDoneAndKeepsTheirValues() {
        db.update("""
        INSERT INTO baton_results (flow, name, shard, shards, outcome, value, task_id) VALUES
        ('f', 'part/a', 0, 2, 'succeeded', 'kept', 91), ('f', 'part/a', 1, 2, 'failed', 'it broke', 92)""");
        start(run -> answers.add(run.await("part/*") + run.await("part/a")))
                .flows()
                .signal("f", "part/a");
        member("f");
        awaitAnswers("kept");
    }

    /** By the coordinator, or by the holder, to which that leaves a run that is about to wake. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO baton_commands (action, task) VALUES ('cancel', 'nightly')",
                "UPDATE baton_tasks SET cancel_request = UTC_TIMESTAMP(), edited_at = NULL WHERE name = 'nightly'"
            })
    void aCancelThatMeetsLockedResultsHoldsUpNoOtherCommandOrEdit(String cancel) throws SQLException {
        startAwaiting();
        String flow = startNightly();
        cluster.add("other", "noop", null, "0 0 29 2 *");
        cluster.awaitTask("other", "holder", "a");
        try (Connection person = db.dataSource().getConnection();
                Statement sql = person.createStatement()) {
            person.setAutoCommit(false);
            person.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            sql.execute("UPDATE baton_results SET value = value WHERE flow = '" + flow + "'");
            db.update(cancel);
            assertThat(cluster.command("action = 'run', task = 'other'")).startsWith("done");
            db.update("UPDATE baton_tasks SET payload = 'new' WHERE name = 'other'");
            await().until(() -> cluster.task("other", "edited_at") == null);
            assertThat(cluster.runs("nightly", "cancelled")).isZero();
            person.rollback();
        }
        cluster.awaitRuns("nightly", "cancelled", 1);
    }

    @Test
    void aCancelByNameReachesEverySuspendedShardOfAMember() {
        start(run -> run.await("go"));
        db.update("""
        INSERT INTO baton_tasks (flow, name, handler, shard, shards) VALUES ('f', 'part', 'work', 0, 2), ('f', 'part', 'work', 1, 2)""");
        cluster.awaitOutcomes("part", "suspended", "suspended");

        new Admin(new Database(db.dataSource()))
                .commands()
                .submitFor(TaskRef.named("f", "part"), CommandRow.Action.CANCEL, null);
        await().untilAsserted(() -> assertThat(db.column(String.class, "SELECT error FROM baton_tasks"))
                .containsExactly("it was cancelled", "it was cancelled"));
    }

    @Test
    void aRunThatIsWokenWhileTheClusterIsPausedGoesOnAfterThePause() {
        startAwaiting();
        String flow = startNightly();
        db.update("INSERT INTO baton_tasks (name, handler, schedule) VALUES ('clock', 'noop', '@every 1s')");
        cluster.awaitRuns("clock", "succeeded", 1);

        db.update("UPDATE baton_cluster SET paused = TRUE");
        awaitInstantLetGo();
        signalAndAwaitWaking(flow);
        // The first may pass before the node has looked at the woken run.
        awaitInstantLetGo();
        awaitInstantLetGo();
        assertThat(answers).isEmpty();
        assertThat(cluster.runs("nightly", "missed")).isZero();
        db.update("UPDATE baton_cluster SET paused = FALSE");

        awaitAnswers(flow.replace("nightly/", "yes ") + " 1");
    }

    /** Until the task {@code clock} has moved past an instant from after now, and has had no run for it. */
    private void awaitInstantLetGo() {
        String now = db.string("SELECT CAST(UTC_TIMESTAMP(6) AS CHAR)");
        await().until(() -> db.count("""
                SELECT COUNT(*) FROM baton_tasks WHERE name = 'clock' AND next_run_at > ? + INTERVAL 1 SECOND AND next_run_at >
                  (SELECT MAX(scheduled_at) + INTERVAL 1 SECOND FROM baton_runs WHERE task_name = 'clock')""", now) == 1);
    }
}
