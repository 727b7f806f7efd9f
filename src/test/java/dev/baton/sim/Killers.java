package dev.baton.sim;

import dev.baton.model.Review;
import dev.baton.model.TaskRow;
import dev.baton.protocol.Suspects;
import dev.baton.sim.memory.MemoryUser;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Tasks that kill their node, with long runs beside them; and the check that no other task fails for it. */
final class Killers {
    /** Long enough for a killer to be found. */
    static final long STORM = 100 * Timeline.SECOND;

    static final int LONG_RUN_MILLIS = 60_000;

    static final String FOUND = "killers failed";
    static final String CLEARED = "probations outlasted";

    private final World world;
    private final Dice dice;

    /** How long after its start each killer kills. */
    private final Map<Long, Long> fuses = new HashMap<>();

    private final Set<Long> excused = new HashSet<>();

    Killers(World world) {
        this.world = world;
        this.dice = world.dice;
    }

    /** These seeds take long, so they are few. None of them is overloaded. */
    static boolean areDrawnFor(long seed) {
        return seed % 20 == 13;
    }

    /** Adds a few jobs that kill, a standing task that does, or a stream of such jobs. */
    void start() {
        TaskGenerator generator = new TaskGenerator(world);
        MemoryUser user = world.db.user();
        for (int i = dice.between(1, 5); i > 0; i--) {
            generator.insertLong(user, dice.oneOf(SimTask.Kind.ONE_OFF, SimTask.Kind.ONE_OFF, SimTask.Kind.RECURRING));
        }
        generator.insertLong(user, SimTask.Kind.SERVICE);
        user.transaction().commit();
        switch (dice.between(0, 3)) {
            case 0 -> add(generator, dice.oneOf(SimTask.Kind.SERVICE, SimTask.Kind.RECURRING), 3000);
            case 1 -> {
                for (int millis = 3000; millis < 60_000; millis += dice.between(2000, 12_000)) {
                    add(generator, SimTask.Kind.ONE_OFF, millis);
                }
            }
            default -> {
                for (int i = dice.between(1, 2); i > 0; i--) {
                    add(generator, SimTask.Kind.ONE_OFF, dice.between(0, 5000));
                }
            }
        }
    }

    private void add(TaskGenerator generator, SimTask.Kind kind, int afterMillis) {
        long fuse = dice.oneOf(1, 1, 500, 2000, 8000) * Timeline.MILLI;
        world.time.after(afterMillis * Timeline.MILLI, () -> {
            MemoryUser user = world.db.user();
            long id = generator.insertLong(user, kind);
            fuses.put(id, fuse);
            user.transaction().commit();
            world.log("user", () -> "#" + id + " kills its node after " + fuse / Timeline.MILLI + " ms");
        });
    }

    void began(SimRun run) {
        Long fuse = fuses.get(run.task.id);
        if (fuse != null) {
            run.jvm.after(fuse, () -> {
                if (!world.calm && run.fate == SimRun.Fate.GOING) {
                    excuseIfUnforeseeable(run);
                    run.jvm.crash("task that kills its node");
                }
            });
        }
    }

    /** A standing task that is no suspect yet is not kept from a job that is to run alone. */
    private void excuseIfUnforeseeable(SimRun killer) {
        TaskRow row = world.db.task(killer.task.id);
        boolean suspect = row != null && row.state().progress().losses().suspect();
        if (killer.kind != SimTask.Kind.ONE_OFF && !suspect) {
            world.db.tasks().stream()
                    .filter(task -> task.state().progress().losses().strikes() >= 2)
                    .forEach(task -> excused.add(task.id()));
        }
    }

    /** Whether jobs may wait on this node for longer than usual: behind a long run, or for a suspect that runs alone. */
    boolean holdUp(Jvm jvm) {
        return world.scenario.killers()
                && (jvm.runs.stream()
                                .anyMatch(run -> run.kind != SimTask.Kind.SERVICE
                                        && run.task.behaviour.longest() == LONG_RUN_MILLIS)
                        || world.db.tasks().stream()
                                .map(TaskRow::state)
                                .anyMatch(row ->
                                        jvm.machine.name.equals(row.lease().holder())
                                                && row.progress().losses().strikes() > 0));
    }

    /** Until when a standing task backs off for killing its nodes; 0 if none does. */
    long backOffUntil() {
        return world.db.tasks().stream()
                .map(TaskRow::state)
                .filter(row -> fuses.containsKey(row.id())
                        && Suspects.crashing(row, world.time.instant())
                        && row.progress().nextRunAt() != null)
                .mapToLong(row -> Timeline.nanos(row.progress().nextRunAt()))
                .max()
                .orElse(0);
    }

    void written(TaskRow before, TaskRow after) {
        Review was = before.state().review();
        Review is = after.state().review();
        if (after.state().activity().runningSince() != null
                && after.state().progress().losses().strikes()
                        < before.state().progress().losses().strikes()) {
            world.count(CLEARED);
        }
        if (!was.active() || is.state() != Review.State.FAILED) {
            return;
        }
        if (was.bucket() != null && !world.checks.tasks.get(after.id()).changedKind()) {
            world.fail(Check.RIGHT_BLAME, "the standing task #" + after.id() + " failed: " + is.error());
        } else if (is.error().contains("kill its node")) {
            if (fuses.containsKey(after.id())) {
                world.count(FOUND);
            } else if (!excused.contains(after.id())) {
                world.fail(Check.RIGHT_BLAME, "#" + after.id() + " kills no node, and failed: " + is.error());
            }
        }
    }
}
