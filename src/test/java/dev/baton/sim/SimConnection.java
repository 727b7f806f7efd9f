package dev.baton.sim;

import dev.baton.model.Survey;
import dev.baton.sim.memory.SqlFailure;
import dev.baton.sim.memory.Wire;
import java.time.Duration;
import java.util.Set;
import java.util.function.Supplier;

/** A session's connection to the database. Each statement takes time, during which the rest of the world goes on. */
final class SimConnection implements Wire {
    /** Whose session it is. */
    enum Role {
        HEARTBEAT,
        WORK,
        HANDLER
    }

    /** What a trap does. A stall holds up one thread, and a freeze all. */
    enum Fault {
        CRASH,
        FREEZE,
        STALL,
        CUT
    }

    /** A fault that waits for one of a node's statements, so that it can hit the middle of a transaction. */
    record Trap(Fault fault, Role role, long nanos) {}

    /** The statements by which a node learns whether needs are met. */
    private static final Set<String> FACTS = Set.of("find results", "batch");

    private final World world;
    private final Timeline time;
    private final Dice dice;
    private final Jvm jvm;
    private final Role role;
    /** Whether the last failure left the server unaware that the client had given up. */
    private boolean serverUnaware;

    SimConnection(World world, Jvm jvm, Role role) {
        this.world = world;
        this.time = world.time;
        this.dice = world.dice;
        this.jvm = jvm;
        this.role = role;
    }

    @Override
    public <T> T send(Request request, Supplier<T> server) {
        serverUnaware = false;
        travel(request, "before");
        if (request.writes() && time.now() < world.readOnlyUntil) {
            jvm.faulted = true;
            throw SqlFailure.readOnly();
        }
        boolean flaky = !world.calm
                && (role != Role.HEARTBEAT || world.scenario.crashes())
                && dice.chance(world.scenario.failureChance());
        if (flaky) {
            throw failure(request, server);
        }
        T reply = server.get();
        travel(request, "after");
        return reply;
    }

    @Override
    public void answered(Request request, Object reply, int rows) {
        world.shortcuts.answered(request.what(), reply);
        if (role == Role.WORK) {
            world.meter.answered(jvm.machine, request.what(), reply, rows);
        }
        if (role == Role.WORK && reply instanceof Survey survey) {
            world.exemptions.noteSurvey(jvm, survey);
            world.starvation.surveyed(jvm, survey);
        }
        if (!world.calm && FACTS.contains(request.what()) && time.maxBlock() > Timeline.SECOND) {
            block(world.afterRead.applyAsLong(jvm));
        }
        // A heartbeat writes one row by its key, which even a busy server does at once.
        if (world.scenario.overload().slowDatabase() && !world.calm && role != Role.HEARTBEAT) {
            long doneAt = world.server.enqueue(rows);
            if (role == Role.WORK) {
                jvm.workWaitsUntil = doneAt;
            }
            block(Math.max(0, Math.min(doneAt - time.now(), SlowServer.LONGEST_WAIT_IN_A_STATEMENT)));
        }
    }

    private SqlFailure failure(Request request, Supplier<?> server) {
        jvm.faulted |= role == Role.HEARTBEAT;
        if (role == Role.WORK) {
            jvm.workFailedAt = time.now();
            jvm.failuresInStop += jvm.stopping ? 1 : 0;
        }
        int kind = dice.between(0, 3);
        note(request, "at");
        if (kind == 0) {
            world.fault(jvm.machine.name, "failed statement", 0);
            return request.writes() && !request.commits() && dice.chance(0.5)
                    ? SqlFailure.lockWait()
                    : SqlFailure.disconnected();
        }
        if (kind == 1 && request.commits() && request.writes() && world.scenario.crashes()) {
            long delay = dice.millis(1, 1500);
            world.fault(jvm.machine.name, "write that lands after its client gave up", delay);
            serverUnaware = true;
            time.after(delay, () -> deliverLate(server));
        } else {
            world.fault(jvm.machine.name, "lost reply", 0);
            var unused = server.get();
        }
        return SqlFailure.disconnected();
    }

    private void deliverLate(Supplier<?> server) {
        try {
            var unused = server.get();
        } catch (SqlFailure | Jvm.Killed e) {
            world.log(jvm.machine.name, () -> "the late write is refused");
        }
    }

    private void travel(Request request, String leg) {
        if (jvm.gone) {
            throw new Jvm.Killed();
        }
        Trap trap = jvm.trap;
        if (trap != null
                && !world.calm
                && trap.role() == role
                && trap.nanos() <= time.maxBlock()
                && jvm.blocked == 0
                && dice.chance(request.writes() ? 0.25 : 0.05)) {
            jvm.trap = null;
            note(request, leg);
            spring(trap);
        }
        if (!world.calm && dice.chance(world.scenario.slowChance() / 2) && time.maxBlock() > 10 * Timeline.MILLI) {
            long nanos = Math.min(time.maxBlock(), dice.millis(5, dice.oneOf(50, 300)));
            note(request, leg);
            world.fault(jvm.machine.name, "slow statement", nanos);
            block(nanos);
        } else {
            block(dice.random.nextLong(10_000, 500_000)
                    + (world.calm ? 0 : world.scenario.overload().wayNanos()));
        }
        if (unreachable()) {
            jvm.faulted = true;
            // Either the connection is refused at once, or nothing comes back and the client times out.
            boolean hangs = request.timeout().toNanos() <= time.maxBlock() && dice.chance(0.2);
            block(hangs ? request.timeout().toNanos() : Timeline.MILLI);
            serverUnaware = true;
            throw SqlFailure.disconnected();
        }
    }

    private void spring(Trap trap) {
        jvm.faulted = true;
        switch (trap.fault()) {
            case CRASH -> {
                // A machine that loses power closes no connection.
                serverUnaware = dice.chance(0.3);
                jvm.crash("crash at a statement");
            }
            case FREEZE -> jvm.freeze("freeze at a statement", trap.nanos());
            case STALL -> world.fault(jvm.machine.name, "stalled thread", trap.nanos());
            case CUT -> {
                world.fault(jvm.machine.name, "cut off at a statement", trap.nanos());
                jvm.machine.cutUntil = time.now() + trap.nanos();
            }
        }
        block(trap.fault() == Fault.FREEZE || trap.fault() == Fault.STALL ? trap.nanos() : 0);
    }

    private void note(Request request, String leg) {
        world.log(jvm.machine.name, () -> role + " " + leg + " '" + request.what() + "':");
    }

    private boolean unreachable() {
        return time.now() < world.outageUntil || time.now() < jvm.machine.cutUntil;
    }

    private void block(long nanos) {
        jvm.blocked++;
        time.block(nanos);
        jvm.blocked--;
        if (jvm.gone) {
            throw new Jvm.Killed();
        }
    }

    @Override
    public boolean pause(Duration wait) {
        if (time.maxBlock() <= 0 || serverUnaware) {
            return false;
        }
        block(wait.toNanos());
        return true;
    }

    @Override
    public boolean hangUp() {
        return !serverUnaware && !unreachable();
    }
}
