package dev.baton.cluster;

import static dev.baton.testing.TestCluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testing.ClusterTest;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDateTime;
import org.junit.jupiter.api.Test;

/** Starts from the rows that crashes leave. {@code FatalJobIT} has the crashes themselves. */
class SuspectTest extends ClusterTest {
    private static final int PROBATION_SECONDS = 3;

    private void addSuspect(String name, int strikes) {
        db.update("""
                INSERT INTO baton_tasks (name, handler, payload, edited_at, reviews, version, ready, next_run_at, retry_of,
                    lapse, losses, lost_after_seconds, strikes)
                VALUES (?, 'sleep', '1h', NULL, 1, 1, 1, UTC_TIMESTAMP(), UTC_TIMESTAMP(), 'crash', ?, ?, ?)""", name, 2 + strikes, PROBATION_SECONDS, strikes);
    }

    /** From the first start of the tasks with such names to the last. */
    private Duration spread(String pattern) {
        var starts = db.column(
                LocalDateTime.class,
                "SELECT started_at FROM baton_runs WHERE task_name LIKE ? ORDER BY started_at",
                pattern);
        return Duration.between(starts.get(0), starts.get(starts.size() - 1));
    }

    private long running() {
        return db.count("SELECT COUNT(*) FROM baton_tasks WHERE running_since IS NOT NULL");
    }

    @Test
    void longSuspectsStartOneProbationApartAndAreThenCleared() {
        addSuspect("a", 0);
        addSuspect("b", 0);
        cluster.start("node");

        await().until(() -> running() == 2 && db.count("SELECT SUM(strikes) FROM baton_tasks") == 0);
        assertThat(spread("_")).isGreaterThanOrEqualTo(Duration.ofSeconds(PROBATION_SECONDS));
    }

    @Test
    void waitingSuspectsHoldUpNoOtherJobAndGoToAnotherNode() {
        for (int i = 0; i < 6; i++) {
            addSuspect("suspect-" + i, 0);
        }
        db.update("UPDATE baton_tasks SET lost_after_seconds = 600, losses = 5, edited_at = NULL");
        cluster.start("first", node -> node.threads(2));
        await().until(() -> running() == 1);

        cluster.add("plain", "sleep", "1ms", null);
        cluster.awaitOutcomes("plain", "succeeded");
        assertThat(running()).isEqualTo(1);

        cluster.start("second");
        await().until(() -> running() == 2);
        assertThat(db.column(String.class, "SELECT holder FROM baton_tasks WHERE running_since IS NOT NULL"))
                .containsExactlyInAnyOrder("first", "second");
    }

    @Test
    void noOtherJobStartsWhileASuspectRunsAlone() {
        addSuspect("job-struck", 1);
        cluster.start("node");
        await().until(() -> running() == 1);

        cluster.add("job-plain", "noop", null, null);
        cluster.awaitOutcomes("job-plain", "succeeded");
        assertThat(spread("job-%")).isGreaterThanOrEqualTo(Duration.ofSeconds(PROBATION_SECONDS));
        assertThat(cluster.task("job-struck", "strikes")).isEqualTo("0");
    }

    @Test
    void aSuspectWhoseRowIsLockedBeforeItsStartKeepsNoJobOut() throws SQLException {
        cluster.start("node");
        cluster.add("going", "sleep", "1h", null);
        await().until(() -> running() == 1);
        // It waits for its start until that run has lasted for a while.
        addSuspect("struck", 1);
        cluster.awaitTask("struck", "holder", "node");
        try (Connection person = db.dataSource().getConnection()) {
            person.setAutoCommit(false);
            person.createStatement()
                    .execute("SELECT id FROM baton_tasks WHERE id = " + cluster.task("struck", "id") + " FOR UPDATE");
            cluster.add("plain", "noop", null, null);
            cluster.awaitOutcomes("plain", "succeeded");
            person.rollback();
        }
        await().until(() -> running() == 2);
    }
}
