package dev.baton.sim;

import dev.baton.model.Event;
import dev.baton.model.Outcome;
import dev.baton.model.RunRow;
import dev.baton.node.Environment;
import dev.baton.node.Node;
import dev.baton.node.base.Loop;
import dev.baton.node.base.NodeObserver;
import dev.baton.sim.memory.MemorySession;
import dev.baton.store.Store;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** One process of a node: the real {@link Node}, with its threads played by events. */
final class Jvm {
    /** Unwinds a call of a process that is gone. The node's code catches no errors around a statement. */
    static final class Killed extends Error {
        private static final long serialVersionUID = 1;

        Killed() {
            super(null, null, false, false);
        }
    }

    private static final long LEAST_PAUSE = 20_000;

    /** One of the node's threads. It is never entered while it is inside a step. */
    private final class LoopThread {
        private final Loop loop;
        private long wakeAt = Long.MAX_VALUE;
        private boolean stepping;
        private boolean alarmed;

        LoopThread(Loop loop) {
            this.loop = loop;
        }

        void wake(long nanos) {
            long earliest = loop == Loop.WORK ? workWaitsUntil : 0;
            long at = Math.max(earliest, world.time.now() + Math.max(LEAST_PAUSE, nanos));
            if (stepping) {
                alarmed = true;
            } else if (at < wakeAt) {
                wakeAt = at;
                after(at - world.time.now(), () -> {
                    if (wakeAt == at) {
                        step();
                    }
                });
            }
        }

        private void step() {
            wakeAt = Long.MAX_VALUE;
            stepping = true;
            alarmed = false;
            long pause = node.step(loop);
            stepping = false;
            if (node.ended().isDone()) {
                end();
            } else {
                wake(alarmed ? 0 : Math.min(pause, 3600 * Timeline.SECOND));
            }
        }
    }

    final Machine machine;
    final Node node;
    final QueueBoundsCheck queues;
    final List<SimRun> runs = new ArrayList<>();
    boolean gone;
    boolean stopping;
    /** Whether it has met a fault that may cost it its lease or its results. */
    boolean faulted;

    /** How many statements of its work loop have failed since it was asked to stop. */
    int failuresInStop;

    /** When a statement of its work loop last failed by chance. */
    long workFailedAt = -1;

    long frozenUntil;
    /** When the {@link SlowServer} will be done with the last statement of its work loop. */
    long workWaitsUntil;
    /** How many of its threads are waiting for the database. */
    int blocked;
    /** A fault that waits for one of its statements. */
    SimConnection.Trap trap;

    private final World world;
    private final Map<Loop, LoopThread> threads = new EnumMap<>(Loop.class);
    private final Map<Long, RunRow> lastStored = new HashMap<>();
    private final List<MemorySession> sessions = new ArrayList<>();
    private long stopTimesOutAt = Long.MAX_VALUE;

    Jvm(World world, Machine machine) {
        this.world = world;
        this.machine = machine;
        this.queues = new QueueBoundsCheck(world, this);
        long skew = world.dice.random.nextLong(-(1L << 60), 1L << 60);
        long driftPerMillion = world.dice.between(-50, 50);
        // A node asks for its heartbeat's session first.
        Supplier<Store> connect =
                () -> session(sessions.isEmpty() ? SimConnection.Role.HEARTBEAT : SimConnection.Role.WORK);
        this.node = new Node(
                machine.config,
                new Environment(
                        () -> skew + world.time.now() + world.time.now() * driftPerMillion / 1_000_000,
                        world.dice.random.split(),
                        connect,
                        execution -> new SimRun(world, this, execution),
                        (handler, batch) -> after(payloadCheckNanos(), batch),
                        machine.sensor,
                        new NodeObserver() {
                            @Override
                            public void run(RunRow run, boolean again) {
                                checkOrder(run);
                                queues.stored(run);
                                world.log(
                                        machine.name,
                                        () -> "stored #" + run.taskId() + " for " + run.scheduledAt() + ": "
                                                + run.outcome() + (run.output() == null ? "" : ", " + run.output()));
                            }

                            @Override
                            public void event(Event event) {}
                        },
                        loop -> threads.get(loop).wake(0)));
        for (Loop loop : Loop.values()) {
            threads.put(loop, new LoopThread(loop));
            threads.get(loop).wake(0);
        }
    }

    /** Some checks end just as delayed jobs are being taken, so that the verdict meets a claim. */
    private long payloadCheckNanos() {
        long untilDue = world.delayedJobsDueAt - world.time.now();
        return untilDue > 0 && world.dice.chance(0.5)
                ? untilDue + world.dice.millis(0, 150)
                : world.dice.millis(0, world.dice.oneOf(2, 2, 800));
    }

    private void checkOrder(RunRow run) {
        if (run.outcome() != Outcome.LOST && run.outcome() != Outcome.MISSED) {
            RunRow last = lastStored.put(run.taskId(), run);
            if (last != null
                    && last.incarnation() == run.incarnation()
                    && last.startedAt().isAfter(run.startedAt())) {
                world.fail(Check.RESULTS_IN_ORDER, run + " was stored after " + last);
            }
        }
    }

    MemorySession session(SimConnection.Role role) {
        MemorySession session = world.db.session(machine.name, new SimConnection(world, this, role));
        sessions.add(session);
        return session;
    }

    /** Has one of its threads do something, once it is not frozen and if it still lives. */
    void after(long nanos, Runnable action) {
        world.time.after(nanos, () -> {
            if (gone) {
                return;
            }
            if (frozen()) {
                // Threads wake in any order.
                after(frozenUntil - world.time.now() + world.dice.millis(0, 2), action);
                return;
            }
            try {
                action.run();
            } catch (Killed e) {
                gone = true;
            } catch (RuntimeException e) {
                world.fail(Check.NO_ERROR, LoggedErrors.describe(e));
            }
        });
    }

    boolean frozen() {
        return world.time.now() < frozenUntil;
    }

    void freeze(String kind, long nanos) {
        world.fault(machine.name, kind, nanos);
        faulted = true;
        frozenUntil = Math.max(frozenUntil, world.time.now() + nanos);
    }

    void stop() {
        world.fault(machine.name, "graceful stop", 0);
        stopTimesOutAt = Math.min(
                stopTimesOutAt, world.time.now() + machine.config.stopTimeout().toNanos());
        stopping = true;
        after(0, node::stop);
    }

    boolean stopTimedOut() {
        // The margin allows for the drift of its clock.
        return world.time.now() + 2 * Timeline.MILLI >= stopTimesOutAt;
    }

    void crash(String kind) {
        world.fault(machine.name, kind, 0);
        faulted = true;
        exit();
    }

    private void end() {
        if (!stopping && !world.scenario.crashes()) {
            world.fail(
                    Check.STAYS_ALIVE,
                    machine.name + " gave up: "
                            + node.ended().handle((done, why) -> why).join());
        }
        if (stopTimedOut()) {
            world.exemptions.noteLateExit(this);
        }
        world.log(machine.name, () -> "exits");
        exit();
    }

    private void exit() {
        gone = true;
        List.copyOf(runs).forEach(SimRun::kill);
        sessions.forEach(MemorySession::reset);
        machine.exited();
    }
}
