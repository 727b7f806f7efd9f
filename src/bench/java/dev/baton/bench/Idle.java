package dev.baton.bench;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Statements a second from each of three nodes, with 10,000 tasks that are due tomorrow. The schedulers idle side by side. */
final class Idle {
    private static final int NODES = 3;
    private static final int TASKS = 10_000;
    /** Longer than Baton's restarted nodes wait before they rebalance. */
    private static final Duration SETTLING = Duration.ofSeconds(20);

    /** A multiple of the peers' default polls. */
    private static final Duration WINDOW = Duration.ofSeconds(30);

    private Idle() {}

    static void measure(Plan plan) throws Exception {
        List<Trial> trials = new ArrayList<>();
        try {
            for (Contender contender : plan.contenders()) {
                Trial trial = Trial.of(contender);
                trials.add(trial);
                Duration day = Duration.ofDays(1);
                contender.addRecurring(
                        trial.schema, plan.scale().of(TASKS), day, Instant.now().plus(day));
            }
            measure(plan, trials, Tuning.Aim.DEFAULTS, "on defaults");
            measure(plan, trials, Tuning.Aim.LATENESS, "tuned for lateness");
        } finally {
            for (Trial trial : trials) {
                trial.close();
            }
        }
    }

    private static void measure(Plan plan, List<Trial> trials, Tuning.Aim aim, String tuned) throws Exception {
        for (int i = 0; i < trials.size(); i++) {
            Contender contender = plan.contenders().get(i);
            Tuning tuning = new Tuning(aim, contender.defaults().threads());
            trials.get(i).schema.nodes(contender, NODES, tuning).start(Work.NOTHING);
        }
        Trial.sleepUntil(Instant.now().plus(plan.scale().of(SETTLING)));
        Instant began = Instant.now();
        List<Long> before = trials.stream().map(Idle::statements).toList();
        Duration window = plan.scale().of(WINDOW);
        Trial.sleepUntil(began.plus(window));
        List<Long> after = trials.stream().map(Idle::statements).toList();
        Report.Row row = plan.report().row("idle statements a second a node, " + tuned, false);
        for (int i = 0; i < trials.size(); i++) {
            row.put(plan.contenders().get(i).name(), (after.get(i) - before.get(i)) * 1e3 / window.toMillis() / NODES);
            trials.get(i).schema.close();
        }
    }

    /** All that the other open connections to the trial's schema have sent. */
    private static long statements(Trial trial) {
        return trial.db.count("""
                SELECT SUM(variable_value)
                FROM performance_schema.threads JOIN performance_schema.status_by_thread USING (thread_id)
                WHERE processlist_db = DATABASE() AND processlist_id <> CONNECTION_ID() AND variable_name = 'Questions'""");
    }
}
