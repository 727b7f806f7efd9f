package dev.baton.bench;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** What the server can do at best: plain JDBC on narrow rows that claims, deletes and writes history, 500 at a time. */
final class Floor {
    private static final int JOBS = 250_000;

    private Floor() {}

    static Drain.Figures measure() throws Exception {
        try (Trial trial = new Trial()) {
            trial.schema.execute("""
                    CREATE TABLE jobs (id BIGINT AUTO_INCREMENT PRIMARY KEY, holder INT NOT NULL DEFAULT 0, INDEX (holder));
                    CREATE TABLE history (id BIGINT AUTO_INCREMENT PRIMARY KEY, job BIGINT NOT NULL, finished_at DATETIME(6) NOT NULL)""");
            for (int i = 0; i < JOBS / 1000; i++) {
                trial.db.update("INSERT INTO jobs () VALUES ()" + ",()".repeat(999));
            }
            Probe probe = Probe.count();
            DataSource pool = trial.schema.pool(2);
            ExecutorService threads = Executors.newFixedThreadPool(2);
            List<Future<Integer>> workers = Stream.of(1, 2)
                    .map(node -> threads.submit(() -> work(pool, node)))
                    .toList();
            threads.shutdown();
            Drain.Figures figures = Drain.time(trial, probe, JOBS);
            for (Future<Integer> worker : workers) {
                worker.get();
            }
            return figures;
        }
    }

    private static int work(DataSource pool, int node) throws SQLException {
        try (Connection connection = pool.getConnection();
                Statement sql = connection.createStatement()) {
            connection.setAutoCommit(false);
            while (true) {
                List<String> ids = new ArrayList<>();
                try (ResultSet rows =
                        sql.executeQuery("SELECT id FROM jobs WHERE holder = 0 LIMIT 500 FOR UPDATE SKIP LOCKED")) {
                    while (rows.next()) {
                        ids.add(rows.getString(1));
                    }
                }
                if (ids.isEmpty()) {
                    return node;
                }
                String these = " WHERE id IN (" + String.join(",", ids) + ")";
                sql.execute("UPDATE jobs FORCE INDEX (PRIMARY) SET holder = " + node + these);
                connection.commit();
                ids.forEach(id -> Probe.ran(Instant.EPOCH));
                sql.execute("DELETE jobs FROM jobs FORCE INDEX (PRIMARY)" + these);
                sql.execute("INSERT INTO history (job, finished_at) VALUES (" + String.join(",NOW(6)),(", ids)
                        + ",NOW(6))");
                connection.commit();
            }
        }
    }
}
