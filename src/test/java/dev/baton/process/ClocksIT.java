package dev.baton.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.baton.testing.NodeProcess;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ClocksIT extends ProcessTest {
    private static final List<String> NODES = List.of("ahead", "behind");

    @Test
    void nodesThreeMinutesOffAndInOtherZonesFireByTheDatabasesClock() throws SQLException {
        String library = libfaketime();
        db.update("CREATE TABLE fired (id SERIAL PRIMARY KEY, task VARCHAR(20), at DATETIME(6))");
        NodeProcess ahead = start("ahead", library, "+180", "Asia/Tokyo");
        NodeProcess behind = start("behind", library, "-180", "America/St_Johns");
        LocalDateTime launched = fleet.now();
        Fleet.awaitJoined(ahead, behind);
        assertThat(Fleet.seconds(launched, ownClockAtStart(ahead))).isBetween(165.0, 195.0);
        assertThat(Fleet.seconds(launched, ownClockAtStart(behind))).isBetween(-195.0, -165.0);

        LocalDateTime before = fleet.now();
        int hour = before.atOffset(ZoneOffset.UTC)
                .atZoneSameInstant(ZoneId.of("Australia/Perth"))
                .getHour();
        String cron = "*/3 * " + hour + "," + (hour + 1) % 24 + " * * *";
        try (Connection client = db.dataSource(1, "").getConnection();
                Statement sql = client.createStatement()) {
            sql.execute("SET time_zone = '+05:30'");
            for (String node : NODES) {
                String insert =
                        "INSERT INTO baton_tasks (name, handler, payload, tag, schedule, zone, misfire, run_at) VALUES ('%1$s',"
                                + " 'sql', 'INSERT INTO fired (task, at) VALUES (''%1$s'', UTC_TIMESTAMP(6))', '%2$s', %3$s,"
                                + " 'Australia/Perth', 'all', NOW(6) + INTERVAL 5 SECOND)";
                sql.execute(insert.formatted("cron-" + node, node, "'" + cron + "'"));
                sql.execute(insert.formatted("once-" + node, node, "NULL"));
            }
        }
        LocalDateTime after = fleet.now();

        for (String node : NODES) {
            cluster.awaitRuns("cron-" + node, "succeeded", 4);
            cluster.awaitOutcomes("once-" + node, "succeeded");
            assertThat(instants("once-" + node).get(0)).isBetween(before.plusSeconds(5), after.plusSeconds(5));
            List<LocalDateTime> instants = instants("cron-" + node);
            assertThat(instants.get(0)).isBetween(before.plusSeconds(5), after.plusSeconds(8));
            for (int i = 1; i < instants.size(); i++) {
                assertThat(instants.get(i)).isEqualTo(instants.get(0).plusSeconds(3L * i));
            }
            assertFiredOnTime("cron-" + node);
            assertFiredOnTime("once-" + node);
        }
        assertThat(db.count("SELECT COUNT(*) FROM fired WHERE task LIKE 'once%'"))
                .isEqualTo(2);
        assertThat(db.count("SELECT COUNT(*) FROM baton_events WHERE kind = 'death'"))
                .isZero();
    }

    private NodeProcess start(String name, String library, String offset, String zone) {
        String url = db.url() + (db.url().contains("?") ? "&" : "?") + "sessionVariables=time_zone='-07:00'";
        return fleet.start(NodeProcess.builder(db, name, "--allow", "sql")
                .moreJvmFlags("-Duser.timezone=" + zone, "-Xlog:gc::utctime")
                .env("BATON_URL", url)
                .env("LD_PRELOAD", library)
                .env("FAKETIME", offset)
                .env("NO_FAKE_STAT", "1")
                .env("FAKETIME_DONT_FAKE_MONOTONIC", "1")
                // Otherwise the JVM's timed waits end at once.
                .env("FAKETIME_FORCE_MONOTONIC_FIX", "0"));
    }

    /** From the JVM's own first line of log. */
    private static LocalDateTime ownClockAtStart(NodeProcess node) {
        Matcher time = Pattern.compile("\\[(\\S+)\\+0000] Using").matcher(node.log());
        assertThat(time.find()).as(node::log).isTrue();
        return LocalDateTime.parse(time.group(1));
    }

    private List<LocalDateTime> instants(String task) {
        return db.column(
                LocalDateTime.class,
                "SELECT scheduled_at FROM baton_runs WHERE task_name = ? AND outcome = 'succeeded' ORDER BY started_at",
                task);
    }

    /** Going by a wrong clock or zone is off by three minutes or more. The room is for a busy machine. */
    private void assertFiredOnTime(String task) {
        List<LocalDateTime> instants = instants(task);
        List<LocalDateTime> fired =
                db.column(LocalDateTime.class, "SELECT at FROM fired WHERE task = ? ORDER BY id", task);
        for (int i = 0; i < instants.size(); i++) {
            assertThat(Duration.between(instants.get(i), fired.get(i))).isBetween(Duration.ZERO, Duration.ofMinutes(1));
        }
    }

    /** Asks the wrapper where its library is, since the wrapper itself would stand between the test and the node. */
    private static String libfaketime() {
        try {
            Process wrapper = new ProcessBuilder("faketime", "-m", "-f", "+0", "printenv", "LD_PRELOAD").start();
            String library = new String(wrapper.getInputStream().readAllBytes(), UTF_8).strip();
            return library.isEmpty() ? abort("faketime does not use LD_PRELOAD on this system") : library;
        } catch (IOException e) {
            return abort("faketime is not installed");
        }
    }
}
