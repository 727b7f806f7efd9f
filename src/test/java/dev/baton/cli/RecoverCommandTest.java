package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testing.Cli;
import dev.baton.testing.ClusterTest;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** {@code OperationsTest} recovers a real backup, and starts a node on it. */
class RecoverCommandTest extends ClusterTest {
    private Cli.Result baton(String... args) {
        return new Shell(Cli.environment(db)).run(args);
    }

    private String changed() {
        return db.string(
                "SELECT CONCAT(paused, ' ', (SELECT MAX(epoch) > 1000000 FROM baton_tasks)) FROM baton_cluster");
    }

    @Test
    void refusesWhileANodeIsRunning() {
        cluster.start("a");
        cluster.add("t", "noop", null, "@daily");
        Cli.Result result = baton("recover");
        assertThat(result.err()).contains("the node a is running");
        assertThat(result.exit()).isEqualTo(1);
        assertThat(changed()).isEqualTo("0 0");
    }

    @Test
    void dropsCommandsAndSessionsAndRaisesEveryEpochWithNoEdit() {
        db.insertTasks(1100, "t", "noop", null, "@daily");
        db.update("UPDATE baton_tasks SET edited_at = NULL WHERE name <> 't1'");
        db.update("""
                INSERT INTO baton_commands (action, task, status) VALUES
                  ('run', 't1', 'pending'), ('backfill', 't2', 'pending'), ('Backfill', 't3', 'running'), ('run', 't4', 'done')""");
        db.update("INSERT INTO baton_sessions VALUES ('signed out since', '2100-01-01')");

        assertThat(baton("recover", "--dry-run").out()).contains("Would pause the cluster, drop 2 open commands");
        assertThat(changed()).isEqualTo("0 0");

        assertThat(baton("recover").out()).contains("epochs of 1100 tasks", "unless you cancel them: t3");
        assertThat(changed()).isEqualTo("1 1");
        assertThat(db.column(String.class, "SELECT status FROM baton_commands ORDER BY id"))
                .containsExactly("failed", "failed", "running", "done");
        assertThat(db.count("SELECT COUNT(*) FROM baton_sessions")).isZero();
        assertThat(db.count("SELECT MIN(epoch) FROM baton_tasks")).isGreaterThan(1_000_000);
        assertThat(db.column(String.class, "SELECT name FROM baton_tasks WHERE edited_at IS NOT NULL"))
                .containsExactly("t1");
    }

    @Test
    void aRunThatWasUnderWayStaysItsTasksAndKeepsItsOutput() {
        db.update("INSERT INTO baton_tasks (id, handler, epoch, running_since) VALUES (1, 'noop', 7, '2024-01-02')");
        db.update("""
                INSERT INTO baton_runs (task_id, node, epoch, attempt, scheduled_at, started_at, outcome) VALUES
                  (1, 'a', 7, 1, '2024-01-01', '2024-01-01', 'failed'), (1, 'a', 7, 2, '2024-01-01', '2024-01-02', 'running')""");
        db.update("""
                INSERT INTO baton_output (task_id, started_at, epoch, from_char, to_char, output)
                VALUES (1, '2024-01-02', 7, 0, 2, 'hi')""");
        Map<String, String> safeMode = new HashMap<>(Cli.environment(db));
        safeMode.merge("BATON_URL", "?sessionVariables=sql_safe_updates=1", String::concat);
        new Shell(safeMode).out("recover");
        assertThat(db.column(String.class, """
                        SELECT CONCAT(outcome, ' ', o.output) FROM baton_runs r
                        JOIN baton_tasks t USING (epoch) LEFT JOIN baton_output o USING (epoch)""")).containsExactly("running hi");
    }

    @Test
    void theSameBackupRestoredAgainGetsHigherEpochs() {
        cluster.add("t", "noop", null, "@daily");
        baton("recover");
        long first = db.count("SELECT epoch FROM baton_tasks");
        db.update("UPDATE baton_tasks SET epoch = 0");
        baton("recover");
        assertThat(db.count("SELECT epoch FROM baton_tasks")).isGreaterThan(first);
    }
}
