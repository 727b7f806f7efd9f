package dev.baton.bench;

import java.time.Duration;
import java.time.Instant;

/** One-off jobs a second: two nodes work off a backlog. The rate is taken over the middle 80% of it. */
final class Drain {
    static final int SECONDS = 12;
    static final int ROUNDS = 3;

    private Drain() {}

    record Figures(double rate, double statementsPerJob) {}

    static Figures measure(Contender contender, int seconds) throws Exception {
        int jobs = contender.expectedRate() * seconds;
        try (Trial trial = Trial.of(contender)) {
            contender.addOneOffs(trial.schema, jobs);
            Probe probe = Probe.count();
            trial.schema.start(contender, 2, Contender.Tuning.THROUGHPUT);
            return time(trial, probe, jobs);
        }
    }

    static Figures time(Trial trial, Probe probe, int jobs) {
        Duration longest = Duration.ofMinutes(5);
        Trial.require(longest, "a tenth has run", () -> probe.runs() >= jobs / 10);
        long statements = trial.statements();
        long runs = probe.runs();
        Instant began = Instant.now();
        Trial.require(longest, "nine tenths have run", () -> probe.runs() >= jobs * 9L / 10);
        double done = probe.runs() - runs;
        Figures figures = new Figures(done / Trial.secondsSince(began), (trial.statements() - statements) / done);
        Trial.require(longest, "all have run", () -> probe.runs() >= jobs);
        return figures;
    }
}
