package dev.baton.sim;

import dev.baton.model.Budget;
import dev.baton.model.Event;
import dev.baton.sim.memory.MemoryUser;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A steady seed: default settings, no fault, and a load that never changes. It goes on until tasks have stopped moving. */
final class SteadySimulation {
    /** One seed in so many is steady. It takes as long as dozens of the others. */
    private static final int ONE_IN = 50;

    private static final long MINUTE = 60 * Timeline.SECOND;

    /** Longer than the 10 minutes for which balance does not send a task back, so that a move that only waits shows. */
    private static final long QUIET_IN_A_MIX = 11 * MINUTE;

    /** Longer than balance waits before it sends a task back that has moved twice. */
    private static final long DOUBLED_NO_RETURN = 21 * MINUTE;

    /** The other shapes repeat exactly, so a few periods with no move are enough. */
    private static final int QUIET_PERIODS = 3;

    /** Where a rare, long run takes a node's only thread, the tasks of a crowd try that node one by one, a period apart. */
    private static final long LAST_MOVE_BY = 360 * MINUTE;

    /** Two for balance, and under overload one for each gain of 0.5, 2, 8 and 32 s. A join can add to those. */
    private static final int MOST_MOVES_PER_TASK = 6;

    private static final int MOVES_SHOWN = 60;

    private final World world;
    private final SteadyLoad load;
    private final IdleThreadCheck threads;
    /** For each group of the load. */
    private final List<List<SimTask>> tasks = new ArrayList<>();

    private SteadySimulation(World world, SteadyLoad load) {
        this.world = world;
        this.load = load;
        this.threads = new IdleThreadCheck(world, load);
    }

    static boolean isDrawnFor(long seed) {
        return Math.floorMod(seed, ONE_IN) == 36;
    }

    /** Whether a node of a steady seed has a run going that is longer than the {@link StarvationCheck} allows for. */
    static boolean hasLongRun(World world, Jvm jvm) {
        return world.scenario.steady() && jvm.runs.stream().anyMatch(run -> run.task.behaviour.longest() > 5000);
    }

    static World run(long seed, boolean tracing) {
        Dice dice = new Dice(seed);
        SteadyLoad load = SteadyLoad.draw(
                dice,
                switch (Math.floorMod(seed / ONE_IN, 4)) {
                    case 0 -> SteadyLoad.Shape.LONE_CROWD;
                    case 1 -> SteadyLoad.Shape.RARE_HEAVY;
                    default -> SteadyLoad.Shape.MIX;
                });
        World world = new World(dice, Scenario.faultless(load.nodes().size()), false, tracing);
        SteadySimulation simulation = new SteadySimulation(world, load);
        world.play(simulation::play);
        simulation.summarize();
        return world;
    }

    private void play() {
        MemoryUser user = world.db.user();
        TaskGenerator generator = new TaskGenerator(world);
        load.groups().forEach(group -> tasks.add(group.insert(generator, user)));
        user.transaction().commit();
        for (int i = 0; i < load.nodes().size(); i++) {
            Machine machine = new Machine(world, i + 1, load.nodes().get(i), Budget.forHeap(256L << 20));
            world.machines.add(machine);
            world.time.after(load.joins().get(i) * Timeline.MILLI, machine::start);
        }
        awaitQuiet(
                load.shape() == SteadyLoad.Shape.MIX
                        ? QUIET_IN_A_MIX
                        : Timeline.MILLI * QUIET_PERIODS * load.groups().get(0).period());
        if (load.shape() == SteadyLoad.Shape.RARE_HEAVY && SpreadCheck.problem(world, tasks.get(0)) != null) {
            // The one move that would help may take a task back to the node that it has left.
            awaitQuiet(DOUBLED_NO_RETURN + Timeline.MILLI * load.groups().get(0).period());
        }
        threads.check(moves());
        switch (load.shape()) {
            case LONE_CROWD -> CrowdCheck.of(world, load, moves());
            case RARE_HEAVY -> SpreadCheck.of(world, tasks.get(0));
            case MIX -> {}
        }
        LostWorkCheck.of(world);
    }

    private void awaitQuiet(long quiet) {
        int most = MOST_MOVES_PER_TASK * world.checks.tasks.size();
        while (world.violation == null
                && world.time.now() < Math.max(world.checks.movedAt, load.underWay() * Timeline.MILLI) + quiet) {
            world.time.runUntil(world.time.now() + IdleThreadCheck.HEALTH_LOOK);
            threads.noteHealth();
            if (world.checks.movedAt > LAST_MOVE_BY) {
                world.fail(Check.MOVES_DIE_OUT, "tasks still move after " + LAST_MOVE_BY / MINUTE + " minutes");
            } else if (moves().size() > most) {
                world.fail(Check.MOVES_DIE_OUT, world.checks.tasks.size() + " tasks have made over " + most + " moves");
            }
        }
    }

    private List<Event> moves() {
        return world.db.events().stream()
                .filter(event -> event.kind() == Event.Kind.MOVE)
                .toList();
    }

    /** The whole trace is too long to read. This has the load, and which tasks moved when and why. */
    private void summarize() {
        world.count(
                "steady seeds: " + load.shape().name().toLowerCase(Locale.ROOT).replace('_', ' '));
        for (int i = 0; i < load.nodes().size(); i++) {
            world.summary.add("n" + (i + 1) + " from " + load.joins().get(i) + " ms: "
                    + load.nodes().get(i));
        }
        for (int i = 0; i < tasks.size(); i++) {
            if (!tasks.get(i).isEmpty()) {
                world.summary.add(
                        "from " + tasks.get(i).get(0) + ": " + load.groups().get(i));
            }
        }
        List<Event> moves = moves().stream()
                .filter(move -> Timeline.nanos(move.at()) <= world.violatedAt)
                .toList();
        world.summary.add(moves.size() + " moves" + (moves.size() > MOVES_SHOWN ? ", of which the last are:" : ":"));
        for (Event move : moves.subList(Math.max(0, moves.size() - MOVES_SHOWN), moves.size())) {
            world.summary.add(Timeline.seconds(Timeline.nanos(move.at())) + " #" + move.taskId() + " " + move.detail());
        }
    }
}
