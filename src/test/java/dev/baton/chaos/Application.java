package dev.baton.chaos;

import dev.baton.testing.Patience;
import dev.baton.testing.ServerPair;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** The people and programs around the cluster. They meet the same outages, and simply try again later. */
final class Application {
    private static final int JOBS_PER_ORDER = 5;

    /** A task stood as failed, from the instant whose runs were lost until it was seen to be active again. */
    record Retry(String task, Instant from, Instant to) {
        boolean covers(String name, Instant instant) {
            return task.equals(name) && !instant.isBefore(from) && !instant.isAfter(to);
        }
    }

    /** The jobs whose commit was acknowledged. */
    final Set<Long> ordered = ConcurrentHashMap.newKeySet();

    final List<Retry> retries = new CopyOnWriteArrayList<>();

    private final String url;
    private final String user;
    private final String password;
    private final AtomicLong lastJob = new AtomicLong();
    private final Map<String, Instant> failed = new HashMap<>();

    Application(ServerPair servers) {
        this.url = servers.proxy().url() + "&connectTimeout=3000&socketTimeout=30000";
        this.user = servers.db().user();
        this.password = servers.db().password();
    }

    /** Enqueues jobs in the transaction that notes them in the application's own table. */
    void order() {
        attempt(sql -> {
            List<Long> jobs = new ArrayList<>();
            sql.execute("BEGIN");
            while (jobs.size() < JOBS_PER_ORDER) {
                long job = lastJob.incrementAndGet();
                sql.execute("INSERT INTO orders VALUES (" + job + ")");
                sql.execute("INSERT INTO baton_tasks (name, handler, payload) VALUES ('job-" + job
                        + "', 'sql', 'INSERT INTO deliveries (job) VALUES (" + job + ")')");
                jobs.add(job);
            }
            sql.execute("COMMIT");
            ordered.addAll(jobs);
        });
    }

    /** Retries tasks whose runs were lost three times in a row. Any other failure is left for the judge to find. */
    void retryFailedTasks() {
        attempt(sql -> {
            Map<String, Instant> now = new HashMap<>();
            try (ResultSet rows = sql.executeQuery("""
                    SELECT t.name, MAX(r.scheduled_at) FROM baton_tasks t JOIN baton_runs r ON r.task_id = t.id
                    WHERE t.state = 'failed' AND t.error LIKE '%lost with their nodes%' AND r.outcome = 'lost'
                    GROUP BY t.name""")) {
                while (rows.next()) {
                    now.put(
                            rows.getString(1),
                            rows.getObject(2, LocalDateTime.class).toInstant(ZoneOffset.UTC));
                }
            }
            failed.keySet().removeAll(now.keySet());
            failed.forEach((name, from) -> retries.add(new Retry(name, from, Instant.now())));
            failed.clear();
            failed.putAll(now);
            for (String name : now.keySet()) {
                sql.execute("INSERT INTO baton_commands (action, task) VALUES ('retry', '" + name + "')");
            }
        });
    }

    /** Returns whether it got the lock. */
    boolean leaveEditOpen(String task, Duration length, boolean commit) {
        AtomicLong locked = new AtomicLong();
        attempt(sql -> {
            sql.execute("BEGIN");
            locked.set(sql.executeUpdate("UPDATE baton_tasks SET priority = priority + 1 WHERE name = '" + task + "'"));
            Patience.pass(length);
            sql.execute(commit ? "COMMIT" : "ROLLBACK");
        });
        return locked.get() > 0;
    }

    private interface Work {
        void on(Statement sql) throws SQLException;
    }

    private void attempt(Work work) {
        try (Connection connection = DriverManager.getConnection(url, user, password);
                Statement sql = connection.createStatement()) {
            work.on(sql);
        } catch (SQLException e) {
            // The server is down or read-only. The tables tell later whether a commit got through.
        }
    }
}
