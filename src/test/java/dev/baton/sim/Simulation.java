package dev.baton.sim;

/** One seed: a storm of faults, then a calm in which everything must recover and come to rest. */
final class Simulation {
    private static final long LOOK = 500 * Timeline.MILLI;
    /** Several rounds of every node. */
    private static final long REST = 3 * Timeline.SECOND;

    /** In a row. Time would not do, as a frozen node can carry the clock over several. */
    private static final int LOOKS = 3;

    private static final long LONGEST_CALM = 120 * Timeline.SECOND;

    private Simulation() {}

    /** Returns the world as it ended. With 0 nodes, the seed chooses how many. */
    static World run(long seed, int nodes, boolean tracing) {
        World world = new World(seed, nodes, tracing);
        Errors.CURRENT.set(world);
        try {
            play(world);
        } catch (RuntimeException e) {
            world.fail(Check.NO_ERROR, Errors.describe(e));
        } finally {
            Errors.CURRENT.remove();
        }
        world.totals.put("virtual seconds", world.time.now() / Timeline.SECOND);
        world.count(world.scenario.rough() ? "seeds with crashes" : "seeds without crashes");
        return world;
    }

    private static void play(World world) {
        world.log("", world.scenario::toString);
        world.db.onTask(world.ledger::written);
        world.db.onClaim(world.ledger::claimed);
        world.db.onEvent(world.ledger::announced);
        for (int number = 1; number <= world.scenario.nodes(); number++) {
            world.machines.add(new Machine(world, number));
        }
        Users users = new Users(world);
        Storm storm = new Storm(world);
        users.start();
        storm.start();
        world.time.after(world.scenario.storm(), () -> {
            storm.end();
            users.resume();
        });
        world.time.runUntil(world.scenario.storm() + LOOK);
        awaitRest(world);
        if (world.violation == null) {
            Audit.of(world);
        }
    }

    private static void awaitRest(World world) {
        long calmSince = world.scenario.storm();
        int soundLooks = 0;
        World.Violation last = null;
        while (world.violation == null) {
            long now = world.time.now();
            World.Violation complaint = new Recovery(world, calmSince).complaint();
            soundLooks = complaint == null ? soundLooks + 1 : 0;
            if (complaint != null) {
                world.log("calm", complaint::detail);

                last = complaint;
            } else if (now - world.ledger.movedAt >= REST && soundLooks >= LOOKS) {
                return;
            }
            if (now - calmSince > LONGEST_CALM) {
                if (last == null || now - world.ledger.movedAt < 2 * REST) {
                    world.fail(Check.SETTLES, "tasks are still moving");
                } else {
                    world.fail(last.check(), last.detail());
                }
            }
            world.time.runUntil(now + LOOK);
        }
    }
}
