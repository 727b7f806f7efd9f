package dev.baton.cluster;

import static dev.baton.testing.TestCluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.Baton;
import dev.baton.Handler;
import dev.baton.testing.ClusterTest;
import dev.baton.testing.TcpProxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** New one-offs, in the moment in which a node holds them by its claim alone. */
class ClaimTest extends ClusterTest {

    private static final String CLAIMS = "SELECT COUNT(*) FROM baton_claims WHERE task_ids <> ''";

    private final TcpProxy proxy = cluster.proxy();
    private final List<String> runs = new CopyOnWriteArrayList<>();

    @Test
    void mostQuickJobsAreDeletedWithNoUpdateOfTheirRows() {
        cluster.start("a", node -> node.handler("note", run -> runs.add("epoch " + run.epoch())));
        db.update("CREATE TABLE updated (id BIGINT PRIMARY KEY)");
        db.update(
                "CREATE TRIGGER note_updates AFTER UPDATE ON baton_tasks FOR EACH ROW INSERT IGNORE INTO updated VALUES (NEW.id)");
        db.insertTasks(2000, null, "note", null, null);

        await().until(() -> db.count("SELECT COUNT(*) FROM baton_tasks") + db.count(CLAIMS) == 0);
        assertThat(runs).hasSize(2000).containsOnly("epoch 1");
        assertThat(db.count("SELECT COUNT(*) FROM updated")).isLessThan(1000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEditInTheFirstMomentRunsTooAndForAnotherInstant(boolean transactional) {
        cluster.start(
                "a",
                node -> node.handler("edit", run -> {
                    db.update("UPDATE baton_tasks SET payload = 'new'");
                    runs.add(run.payload());
                    if (transactional) {
                        run.connection();
                    }
                }));
        cluster.add("t", "edit", "old", null);

        cluster.awaitOutcomes("t", "succeeded", "succeeded");
        assertThat(runs).containsExactly("old", "new");
        assertThat(db.count("SELECT COUNT(DISTINCT scheduled_at) FROM baton_runs"))
                .isEqualTo(2);
    }

    @Test
    void aResultThatWaitsForALockedNameKeepsItsLease() throws SQLException {
        cluster.set("task_lease_seconds = 10");
        try (Connection user = db.dataSource().getConnection();
                Statement sql = user.createStatement()) {
            user.setAutoCommit(false);
            cluster.start(
                    "a",
                    node -> node.handler("note", run -> {
                        sql.execute("INSERT IGNORE INTO baton_tasks (name, handler) VALUES ('t', 'note')");
                        runs.add("epoch " + run.epoch());
                    }));
            cluster.add("t", "note", null, null);

            cluster.awaitTask("t", "CONCAT(holder, version)", "a2");
            user.commit();
        }
        cluster.awaitOutcomes("t", "succeeded");
        assertThat(runs).containsExactly("epoch 1");
    }

    @Test
    void aCheckpointFromTheFirstMomentReachesTheNextAttempt() {
        cluster.start(
                "a",
                node -> node.handler("steps", run -> {
                    runs.add(run.checkpoint().orElse("none"));
                    run.saveCheckpoint("half");
                    if (run.attempt() == 1) {
                        throw new IllegalStateException("not yet");
                    }
                }));
        cluster.add("t", "steps", null, null);

        cluster.awaitOutcomes("t", "failed", "succeeded");
        assertThat(runs).containsExactly("none", "half");
    }

    @Test
    void aJobWhoseNodeVanishesRunsAgainForTheSameInstantInALaterEpoch() {
        cluster.set("lease_seconds = 3");
        Handler note = run -> runs.add(run.node() + run.epoch() + " " + run.scheduledAt());
        cluster.start(
                "a",
                proxy.dataSource(6),
                node -> node.handler("note", run -> {
                    proxy.refuse();
                    note.run(run);
                }));
        cluster.add("t", "note", null, null);
        await().until(() -> runs.size() == 1);

        cluster.start("b", node -> node.handler("note", note));

        await().until(() -> cluster.runs("t", "succeeded") == 1);
        assertThat(runs).containsExactly(runs.get(0), runs.get(0).replace("a1 ", "b2 "));
        await().until(() -> db.count("SELECT COUNT(*) FROM baton_claims WHERE node = 'a'") == 0);
    }

    @Test
    void aStoppingNodeLeavesTheJobsThatItHadClaimedAheadAsNew() {
        Baton a = cluster.start(
                "a",
                node -> node.threads(1)
                        .handler("wait", run -> run.awaitStop(Duration.ofMillis(run.taskId() < 50 ? 0 : 60_000))));
        db.insertTasks(300, null, "wait", null, null);
        await().until(() -> db.count("SELECT COUNT(*) FROM baton_runs WHERE task_id >= 50") > 0);

        a.close();

        assertThat(db.count(CLAIMS)).isZero();
        assertThat(db.count("SELECT COUNT(*) FROM baton_tasks WHERE epoch = 0 AND holder IS NULL"))
                .isEqualTo(250);
    }
}
