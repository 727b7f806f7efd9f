package dev.baton.web;

import static dev.baton.testing.TestCluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.baton.Baton;
import dev.baton.BatonException;
import dev.baton.testing.ClusterTest;
import dev.baton.testing.Intercepted;
import dev.baton.testing.TcpProxy;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

class ProbesTest extends ClusterTest {
    private static List<Integer> probes(Site site) {
        return Stream.of("/health/live", "/health/ready", "/metrics")
                .map(path -> site.anonymous(path).statusCode())
                .toList();
    }

    @Test
    void anOutageEndsReadinessButNotLivenessAndGivesAReadablePage() {
        cluster.set("lease_seconds = 3");
        TcpProxy proxy = cluster.proxy();
        HikariDataSource pool = (HikariDataSource) proxy.dataSource(8);
        pool.setConnectionTimeout(1000);
        try (Site site = new Site(pool)) {
            assertThat(probes(site)).as("before the node has joined").containsExactly(200, 503, 200);
            site.server.followNode(cluster.start("a", pool, node -> node));
            await().untilAsserted(() -> assertThat(probes(site)).containsExactly(200, 200, 200));

            proxy.refuse();
            proxy.cut();
            await().untilAsserted(() -> assertThat(probes(site)).containsExactly(200, 503, 200));
            await().untilAsserted(() -> assertThat(site.anonymous("/metrics").body())
                    .contains("baton_database_up 0.0", "baton_tasks_failed NaN", "baton_ready 0.0"));
            HttpResponse<String> page = site.get("/tasks");
            assertThat(page.statusCode()).isEqualTo(503);
            assertThat(page.body()).contains("cannot reach the database").doesNotContain("jdbc:", "at dev.baton");

            proxy.restore();
            await().untilAsserted(() -> assertThat(probes(site)).containsExactly(200, 200, 200));
            await().untilAsserted(() -> assertThat(site.get("/").body()).contains("Nodes"));
        }
    }

    @Test
    void callersOfOpenEndpointsShareTheirReadings() {
        AtomicInteger borrowed = new AtomicInteger();
        DataSource counting = Intercepted.of(DataSource.class, db.dataSource(), (method, call) -> {
            borrowed.incrementAndGet();
            return call.run();
        });
        long start = System.nanoTime();
        try (Site site = new Site(counting)) {
            site.server.followClient(Baton.builder(counting).client());
            for (int i = 0; i < 30; i++) {
                assertThat(probes(site)).containsExactly(200, 200, 200);
            }
            // The readings follow the clock, however many ask.
            int seconds = (int) TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
            assertThat(borrowed.get()).isBetween(1, 12 + 3 * seconds);
        }
    }

    @Test
    void metricsCountRunsMovesAndTroubleAndHaveAllThatTheDocsName() throws IOException {
        try (Site site = new Site(db.dataSource())) {
            Baton first = cluster.start("a");
            cluster.add("secret-standing", "noop", null, "0 0 1 1 *");
            cluster.awaitTask("secret-standing", "holder", "a");
            site.server.followNode(cluster.start(
                    "b",
                    node -> node.handler("boom", run -> {
                        throw new BatonException("no");
                    })));
            first.close();
            db.update("""
                    INSERT INTO baton_tasks (name, handler, schedule, max_attempts) VALUES
                    ('secret-good', 'noop', NULL, 1), ('secret-bad', 'boom', NULL, 2),
                    ('secret-invalid', 'noop', '61 * * * *', 1), ('secret-lost', 'nobody', NULL, 1)""");
            cluster.awaitTask("secret-bad", "state", "failed");
            await().untilAsserted(
                            () -> assertThat(site.anonymous("/metrics").body().lines())
                                    .contains(
                                            "baton_runs_total{outcome=\"succeeded\"} 1.0",
                                            "baton_runs_total{outcome=\"failed\"} 2.0",
                                            "baton_run_duration_seconds_count 3",
                                            "baton_run_lateness_seconds_bucket{le=\"60.0\"} 2",
                                            "baton_moves_total{reason=\"stop\"} 1.0",
                                            "baton_tasks_failed 1.0",
                                            "baton_tasks_invalid 1.0",
                                            "baton_tasks_unrunnable 1.0",
                                            "baton_tasks_overdue 0.0",
                                            "baton_backlog 1.0",
                                            "baton_nodes_live 1.0"));

            String metrics = site.anonymous("/metrics").body();
            String docs =
                    Files.readString(Path.of("docs/alerts.yml")) + Files.readString(Path.of("docs/monitoring.md"));
            assertThat(metrics)
                    .doesNotContain("secret")
                    .contains(Pattern.compile("baton_\\w+")
                            .matcher(docs)
                            .results()
                            .map(name -> name.group())
                            .toList());
        }
    }
}
