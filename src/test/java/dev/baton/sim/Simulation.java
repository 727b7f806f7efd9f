package dev.baton.sim;

/** One seed: a storm of faults, then a calm in which everything must recover and come to rest. */
final class Simulation {
    private static final long CHECK_EVERY = 500 * Timeline.MILLI;
    /** Long enough for several rounds of every node. */
    private static final long NO_MOVES_FOR = 3 * Timeline.SECOND;

    /** How many checks in a row must pass. They are counted, not timed, as a frozen node can make the clock jump. */
    private static final int GOOD_CHECKS = 3;

    private static final long LONGEST_CALM = 120 * Timeline.SECOND;

    /** A task that kept killing its node can back off for longer than that. Its next run may then take a minute. */
    private static final long AFTER_BACK_OFF = 70 * Timeline.SECOND;

    private Simulation() {}

    /** Returns the world as it ended. With 0 nodes, the seed chooses how many. */
    static World run(long seed, int nodes, boolean tracing) {
        if (nodes == 0 && SteadySimulation.isDrawnFor(seed)) {
            return SteadySimulation.run(seed, tracing);
        }
        Dice dice = new Dice(seed);
        World world = new World(dice, Scenario.draw(dice, seed, nodes), seed % 4 == 3, tracing);
        world.play(() -> play(world));
        world.count(world.scenario.crashes() ? "seeds with crashes" : "seeds without crashes");
        if (world.scenario.overload().any()) {
            world.count("seeds with overload");
        }
        if (world.scenario.limits()) {
            world.count("seeds with limits");
        }
        if (world.scenario.flows()) {
            world.count("seeds with flows");
        }
        return world;
    }

    private static void play(World world) {
        world.log("", world.scenario::toString);
        for (int number = 1; number <= world.scenario.nodes(); number++) {
            world.machines.add(new Machine(world, number));
        }
        Users users = new Users(world);
        FaultInjector storm = new FaultInjector(world);
        users.start();
        storm.start();
        if (world.scenario.overload().producers() > 0) {
            world.meter.watchBacklog();
        }
        world.time.after(world.scenario.stormNanos(), () -> {
            storm.end();
            users.resume();
        });
        world.time.runUntil(world.scenario.stormNanos() + CHECK_EVERY);
        awaitRest(world, users);
        if (world.violation == null) {
            LostWorkCheck.of(world);
            LeakProbe.of(world);
        }
    }

    private static void awaitRest(World world, Users users) {
        long calmSince = world.scenario.stormNanos();
        long deadline = calmSince + LONGEST_CALM;
        FlowOperator operator = new FlowOperator(world, users);
        int goodChecks = 0;
        World.Violation last = null;
        while (world.violation == null) {
            long now = world.time.now();
            users.ofLimits.allowRecovery();
            World.Violation inFlows = operator.step();
            World.Violation problem = new RecoveryCheck(world, calmSince).problem();
            problem = problem == null ? inFlows : problem;
            goodChecks = problem == null ? goodChecks + 1 : 0;
            if (problem != null) {
                world.log("calm", problem::detail);
                last = problem;
            } else if (now - world.checks.movedAt >= NO_MOVES_FOR && goodChecks >= GOOD_CHECKS) {
                return;
            }
            if (now - calmSince < LONGEST_CALM) {
                deadline = Math.max(deadline, world.killers.backOffUntil() + AFTER_BACK_OFF);
            }
            if (now > deadline) {
                if (last == null || now - world.checks.movedAt < 2 * NO_MOVES_FOR) {
                    world.fail(Check.SETTLES, "tasks are still moving");
                } else {
                    world.fail(last.check(), last.detail());
                }
            }
            world.time.runUntil(now + CHECK_EVERY);
        }
    }
}
