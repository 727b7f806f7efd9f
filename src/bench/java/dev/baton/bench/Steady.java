package dev.baton.bench;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Tasks that recur every second, spread evenly over it, and tasks that are not due at all. */
final class Steady {
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final int WARM_SECONDS = 4;
    private static final int WINDOW_SECONDS = 10;

    private Steady() {}

    /** Of the instants in the window; the share is of those that had fired two seconds after its end. */
    record Figures(double fired, double p50Millis, double p99Millis, double statementsPerRun) {
        boolean keptUp() {
            return fired >= 1 && p99Millis < 1000;
        }
    }

    static Figures measure(Contender contender, int tasks, int nodes, Contender.Tuning tuning) throws Exception {
        try (Trial trial = Trial.of(contender)) {
            trial.schema.start(contender, nodes, tuning);
            Instant first = Instant.now()
                    .truncatedTo(ChronoUnit.SECONDS)
                    .plusSeconds(3L + tasks / contender.expectedRate() * 2L);
            Instant from = first.plusSeconds(WARM_SECONDS);
            Instant until = from.plusSeconds(WINDOW_SECONDS);
            int expected = tasks * WINDOW_SECONDS;
            Probe probe = Probe.watch(expected, from, until);
            contender.addRecurring(trial.schema, tasks, SECOND, first);
            Trial.sleepUntil(from);
            long statements = trial.statements();
            long runs = probe.runs();
            Trial.sleepUntil(until);
            double perRun = (trial.statements() - statements) / (double) (probe.runs() - runs);
            Trial.await(Duration.ofSeconds(2), () -> probe.sampled() >= expected);
            return new Figures(
                    probe.sampled() / (double) expected, probe.latenessMillis(0.5), probe.latenessMillis(0.99), perRun);
        }
    }

    /** Steps up or down by a fifth from the expected rate, to the highest at which two nodes keep up. */
    static double highestRate(Contender contender) throws Exception {
        int best = 0;
        boolean failed = false;
        int rate = contender.expectedRate();
        while ((best == 0 || !failed) && rate > 10) {
            Figures figures = measure(contender, rate, 2, Contender.Tuning.THROUGHPUT);
            Report.progress("%s at %d a second: %s", contender.name(), rate, figures);
            best = figures.keptUp() ? rate : best;
            failed |= !figures.keptUp();
            rate = (int) Math.round(figures.keptUp() ? rate * 1.2 : rate / 1.2);
        }
        return best;
    }

    /** Statements a second from each of three nodes, with 10,000 tasks that are due tomorrow. */
    static double idleStatements(Contender contender) throws Exception {
        try (Trial trial = Trial.of(contender)) {
            contender.addRecurring(
                    trial.schema, 10_000, Duration.ofDays(1), Instant.now().plus(Duration.ofDays(1)));
            trial.schema.start(contender, 3, Contender.Tuning.LATENESS);
            Trial.sleepUntil(Instant.now().plusSeconds(10));
            long statements = trial.statements();
            Instant began = Instant.now();
            Trial.sleepUntil(began.plusSeconds(WINDOW_SECONDS));
            return (trial.statements() - statements) / Trial.secondsSince(began) / 3;
        }
    }
}
