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
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Seconds from {@code kill -9} of a node that has just begun a long job until its peer starts the job again. */
public final class Failover {
    static final Duration PATIENCE = Duration.ofSeconds(100);

    private Failover() {}

    /** Infinite if it takes longer than the patience. */
    static double measure(Contender contender) throws Exception {
        try (Trial trial = Trial.of(contender)) {
            contender.addOneOffs(trial.schema, 1);
            List<Process> nodes = new ArrayList<>();
            try {
                BufferedReader first = spawn(trial, contender, "first", nodes);
                expect(first, "running");
                BufferedReader second = spawn(trial, contender, "second", nodes);
                expect(second, "up");
                nodes.get(0).destroyForcibly();
                Instant killed = Instant.now();
                return CompletableFuture.supplyAsync(
                                () -> {
                                    expect(second, "running");
                                    return Trial.secondsSince(killed);
                                },
                                work -> new Thread(work).start())
                        .completeOnTimeout(Double.POSITIVE_INFINITY, PATIENCE.toSeconds(), TimeUnit.SECONDS)
                        .get();
            } finally {
                nodes.forEach(Process::destroyForcibly);
            }
        }
    }

    private static void expect(BufferedReader node, String line) {
        if (node.lines().noneMatch(line::equals)) {
            throw new IllegalStateException("a node ended before it said '" + line + "'");
        }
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
        Probe.alsoDo(() -> {
            System.out.println("running");
            Trial.sleepUntil(Instant.now().plus(Duration.ofHours(1)));
        });
        Contender.named(arguments[0]).start(new Schema(System.getenv()), arguments[1], Contender.Tuning.DEFAULTS);
        System.out.println("up");
        System.in.readAllBytes();
        System.exit(0);
    }
}
