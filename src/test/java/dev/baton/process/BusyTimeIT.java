package dev.baton.process;

import static dev.baton.testing.TestCluster.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.LocalDateTime;
import java.util.List;
import org.junit.jupiter.api.Test;

class BusyTimeIT extends ProcessTest {
    private static final int WINDOW_SECONDS = 10;

    @Test
    void measuredWeightsEvenOutBusyTimeAndItStaysEven() {
        db.insertTasks(500, "idle-", "noop", null, "@every 1m");
        db.insertTasks(20, "busy-", "sleep", "800ms", "@every 1s");
        cluster.start("a");
        await().until(() -> db.count("SELECT COUNT(*) FROM baton_tasks WHERE holder = 'a' AND load_weight > 1") >= 20);

        cluster.start("b");
        cluster.start("c");
        LocalDateTime joined = fleet.now();

        // Weights are still rising as the nodes join, so this waits for balance to follow them to the end.
        await().until(() -> db.count("SELECT COUNT(*) FROM baton_tasks WHERE load_weight >= 700") == 20);
        LocalDateTime from = fleet.now();
        await().until(() -> fleet.now().isAfter(from.plusSeconds(3 * WINDOW_SECONDS + 3)));

        for (int window = 0; window < 3; window++) {
            LocalDateTime start = from.plusSeconds((long) window * WINDOW_SECONDS);
            List<Double> busy = db.column(
                    Double.class,
                    "SELECT SUM(TIMESTAMPDIFF(MICROSECOND, started_at, finished_at)) / 1e6 FROM baton_runs"
                            + " WHERE started_at >= ? AND started_at < ? GROUP BY node ORDER BY node",
                    start,
                    start.plusSeconds(WINDOW_SECONDS));
            double mean = busy.stream().mapToDouble(Double::doubleValue).sum() / 3;
            System.out.printf("Busy seconds from %.0f s after the joins: %s%n", Fleet.seconds(joined, start), busy);
            assertThat(busy).hasSize(3).allSatisfy(time -> assertThat(time).isCloseTo(mean, withinPercentage(15)));
        }
    }
}
