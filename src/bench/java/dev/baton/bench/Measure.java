package dev.baton.bench;

import java.util.function.Consumer;

/** What {@code --only} can name besides a {@link Kind} of job, in the order of a whole run. */
enum Measure {
    RECURRING,
    LATENESS,
    STATEMENTS,
    IDLE,
    FAILOVER,
    BURST,
    WAITING,
    FAR,
    CAPACITY,
    HANDOVER,
    VARIANTS,
    ROLL,
    MILLION,
    OVERLOAD,
    MIXED,
    CROWD,
    CONCURRENCY,
    RATE,
    SLOW_RATE,
    ORDERED,
    TENANTS,
    BLOCKED_KEY,
    CLOSED_KEYS,
    SPENT_KEYS,
    FREE_KEYS,
    CHAIN,
    BATCH,
    SUSPENDED,
    CHARTS,
    BULK;

    boolean hasPeers() {
        return compareTo(BURST) <= 0;
    }

    void take(Plan plan, OneOffs oneOffs, Recurring recurring) throws Exception {
        Report report = plan.report();
        Scale scale = plan.scale();
        switch (this) {
            case RECURRING -> recurring.sustained();
            case LATENESS -> recurring.lateness();
            case STATEMENTS -> recurring.statements();
            case IDLE -> Idle.measure(plan);
            case FAILOVER -> Failover.measure(plan);
            case BURST -> Burst.measure(plan);
            case WAITING -> LoneJobs.measure(report, scale);
            case FAR -> FarDatabase.measure(report, scale);
            case CAPACITY ->
                plan.clusterSizesOr(10, 25, 50)
                        .forEach(nodes -> report.attempt(
                                "capacity, " + Report.nodes(nodes), () -> Capacity.measure(report, scale, nodes)));
            case HANDOVER -> {
                // Only for its warm-up.
                oneOffs.plain(plan.baton());
                Handover.measure(report);
            }
            case VARIANTS -> Variant.measure(report, plan.variants());
            case ROLL -> Roll.measure(report);
            case MILLION -> Million.measure(report, scale);
            case OVERLOAD -> Overload.measure(report, scale, 3 * recurring.peak(plan.baton()));
            case MIXED -> Mixed.measure(report, scale);
            case CROWD -> Crowd.measure(report, scale);
            case CONCURRENCY -> onEachCluster(plan, LimitUse::concurrency);
            case RATE -> onEachCluster(plan, LimitUse::rate);
            case SLOW_RATE -> onEachCluster(plan, LimitUse::slowRate);
            case ORDERED -> onEachCluster(plan, LimitUse::orderedKey);
            case TENANTS -> onEachCluster(plan, LimitUse::tenants);
            case BLOCKED_KEY -> Backlog.BLOCKED_KEY.measure(report, scale);
            case CLOSED_KEYS -> Backlog.CLOSED_KEYS.measure(report, scale);
            case SPENT_KEYS -> Backlog.SPENT_KEYS.measure(report, scale);
            case FREE_KEYS -> Backlog.FREE_KEYS.measure(report, scale);
            case CHAIN -> plan.clusterSizesOr(1, 3).forEach(nodes -> new FlowSpeed(report, nodes).chain());
            case BATCH -> plan.clusterSizesOr(1, 3).forEach(nodes -> new FlowSpeed(report, nodes).batch(scale));
            case SUSPENDED -> Sleepers.measure(report, scale);
            case CHARTS -> ChartSpeed.measure(report, scale);
            case BULK -> BulkSpeed.measure(report, scale);
        }
    }

    private static void onEachCluster(Plan plan, Consumer<LimitUse> trial) {
        plan.clusterSizesOr(1, 5).forEach(nodes -> trial.accept(new LimitUse(plan.report(), plan.scale(), nodes)));
    }
}
