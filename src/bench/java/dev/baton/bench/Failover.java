package dev.baton.bench;

import dev.baton.testing.Cli;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;

/** Seconds from {@code kill -9} of a node that has just begun a long job until its peer starts the job again. */
public final class Failover {
    private static final Duration PATIENCE = Duration.ofSeconds(100);
    private static final List<Integer> GRACE_SECONDS = List.of(60, 30, 0);

    /** So that the JVMs of one trial do not start while those of another do. */
    private static final Duration STAGGER = Duration.ofSeconds(5);

    /** Enough for a node with one job. */
    private static final int CONNECTIONS = 8;

    private Failover() {}

    /** One trial, and the row for its figure. An empty grace is the default one. */
    private record Case(Contender contender, OptionalInt graceSeconds, Report.Row row) {}

    /** It is nearly all waiting, so the trials wait side by side. */
    static void measure(Plan plan) throws Exception {
        Report.Row onDefaults = plan.report().row("failover in seconds, on defaults", false);
        List<Case> cases = new ArrayList<>();
        plan.contenders().forEach(contender -> cases.add(new Case(contender, OptionalInt.empty(), onDefaults)));
        for (int full : plan.contenders().contains(plan.baton()) ? GRACE_SECONDS : List.<Integer>of()) {
            int grace = full == 0 ? 0 : plan.scale().of(full);
            Report.Row row = plan.report().row("failover in seconds, with a grace of " + grace + " s", false);
            cases.add(new Case(plan.baton(), OptionalInt.of(grace), row));
        }
        Duration patience = Collections.max(List.of(plan.scale().of(PATIENCE), Duration.ofSeconds(25)));
        List<Callable<Double>> trials = new ArrayList<>();
        for (Case each : cases) {
            Instant start = Instant.now().plus(STAGGER.multipliedBy(trials.size()));
            trials.add(() -> {
                Trial.sleepUntil(start);
                return seconds(each.contender(), each.graceSeconds(), patience);
            });
        }
        List<Double> seconds = Trial.sideBySide(trials);
        for (int i = 0; i < cases.size(); i++) {
            Case each = cases.get(i);
            if (Double.isFinite(seconds.get(i))) {
                each.row().put(each.contender().name(), seconds.get(i));
            } else {
                each.row().note(each.contender().name(), "over " + patience.toSeconds());
            }
        }
    }

    /** Infinite if it takes longer than the patience. */
    private static double seconds(Contender contender, OptionalInt graceSeconds, Duration patience) throws Exception {
        try (Trial trial = Trial.of(contender)) {
            contender
                    .producer(trial.schema, trial.schema.pool(2), Kind.PLAIN, Instant.now())
                    .add(0, 1);
            graceSeconds.ifPresent(grace -> trial.db.update("UPDATE baton_tasks SET grace_seconds = ?", grace));
            List<Process> nodes = new ArrayList<>();
            try {
                Trial.check(
                        says(spawn(trial, contender, "first", nodes), "running", PATIENCE),
                        "the first node began no job");
                BufferedReader second = spawn(trial, contender, "second", nodes);
                Trial.check(says(second, "up", PATIENCE), "the second node did not start");
                nodes.get(0).destroyForcibly();
                Instant killed = Instant.now();
                return says(second, "running", patience) ? Trial.secondsSince(killed) : Double.POSITIVE_INFINITY;
            } finally {
                nodes.forEach(Process::destroyForcibly);
            }
        }
    }

    /** Whether the node prints the line in time. It fails if the node ends first. */
    private static boolean says(BufferedReader node, String line, Duration patience) {
        return CompletableFuture.supplyAsync(
                        () -> {
                            Trial.check(
                                    node.lines().anyMatch(line::equals), "a node ended before it said '" + line + "'");
                            return true;
                        },
                        work -> new Thread(work).start())
                .completeOnTimeout(false, patience.toSeconds(), TimeUnit.SECONDS)
                .join();
    }

    private static BufferedReader spawn(Trial trial, Contender contender, String node, List<Process> nodes)
            throws IOException {
        ProcessBuilder command = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                Failover.class.getName(),
                contender.name(),
                node);
        command.environment().putAll(Cli.environment(trial.db));
        Process process = command.redirectErrorStream(true).start();
        nodes.add(process);
        return new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8));
    }

    /** A node on its scheduler's defaults, which lives until its parent closes its input. */
    public static void main(String[] arguments) throws Exception {
        Work work = (number, scheduled, connection) -> {
            System.out.println("running");
            Trial.sleepUntil(Instant.now().plus(Duration.ofHours(1)));
        };
        Contender contender = Contender.named(arguments[0]);
        DataSource pool = new Schema(System.getenv()).pool(CONNECTIONS);
        contender.start(pool, arguments[1], contender.defaults(), work);
        System.out.println("up");
        System.in.readAllBytes();
        System.exit(0);
    }
}
