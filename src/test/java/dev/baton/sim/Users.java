package dev.baton.sim;

import dev.baton.model.Settings;
import dev.baton.sim.memory.MemoryUser;
import dev.baton.sim.memory.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** People at work on the tables: edits, deletes, transactions left open, commands and settings. */
final class Users {
    private final World world;
    private final Dice dice;
    private final Workload workload;

    Users(World world) {
        this.world = world;
        this.dice = world.dice;
        this.workload = new Workload(world);
    }

    void start() {
        commit(user -> {
            user.settings(defaults -> world.scenario.settings());
            for (int i = 0; i < world.scenario.tasks(); i++) {
                workload.insert(user);
            }
        });
        int actions = dice.between(0, 4 * world.scenario.nodes() + 10);
        for (int i = 0; i < actions; i++) {
            inStorm(
                    dice.random.nextLong(world.scenario.storm()),
                    () -> act(dice.pick(List.copyOf(world.ledger.jobs.values()))));
        }
    }

    private void inStorm(long nanos, Runnable action) {
        world.time.after(nanos, () -> {
            if (!world.calm) {
                action.run();
            }
        });
    }

    private void commit(Consumer<MemoryUser> work) {
        MemoryUser user = world.db.user();
        work.accept(user);
        user.transaction().commit();
    }

    private void act(Job job) {
        int roll = dice.between(0, 99);
        if (roll < 15) {
            addJobs();
        } else if (roll < 20) {
            commit(workload::insert);
        } else if (roll < 45) {
            change("edit", job, dice.chance(0.3), user -> workload.edit(user, job));
        } else if (roll < 49) {
            change("delete", job, true, user -> delete(user, job));
        } else if (roll < 59) {
            change("replace", job, true, user -> {
                delete(user, job);
                workload.succeed(user, job);
            });
        } else if (roll < 76) {
            commit(this::nodeCommand);
        } else if (roll < 94) {
            commit(user -> taskCommand(user, job));
        } else if (roll < 97) {
            int lease = dice.between(3, 6);
            set(
                    "lease of " + lease + " s",
                    now -> MemoryUser.with(now, now.paused(), now.election(), Duration.ofSeconds(lease)));
        } else {
            world.ledger.pausedAt = Math.min(world.ledger.pausedAt, world.time.now());
            set("pause", now -> MemoryUser.with(now, now.paused() || !world.calm, now.election(), now.lease()));
            world.time.after(dice.millis(100, 4000), this::resume);
        }
    }

    /** Some are meddled with at once, while a node may hold them by a claim alone. */
    private void addJobs() {
        int before = world.ledger.jobs.size();
        commit(user ->
                IntStream.range(0, dice.oneOf(1, 1, 2, 8)).forEach(i -> workload.insert(user, Job.Kind.ONE_OFF)));
        for (Job job : world.ledger.jobs.values().stream().skip(before).toList()) {
            if (dice.chance(0.4)) {
                inStorm(dice.millis(0, 700), () -> act(job));
            }
        }
    }

    void resume() {
        set("resume", now -> {
            world.ledger.resumedAt = now.paused() ? world.time.now() : world.ledger.resumedAt;
            return MemoryUser.with(now, false, now.election(), now.lease());
        });
    }

    private void set(String what, UnaryOperator<Settings> change) {
        commit(user -> {
            if (user.tryLockSettings()) {
                world.count("user: settings");
                world.log("user", () -> "sets " + what);
                user.settings(change);
            } else {
                world.time.after(20 * Timeline.MILLI, () -> set(what, change));
            }
        });
    }

    /** Waits for the row, which is reached by its name in an upsert, and sometimes leaves the transaction open. */
    private void change(String what, Job job, boolean byName, Consumer<MemoryUser> work) {
        MemoryUser user = world.db.user();
        Transaction transaction = user.transaction();
        if (world.db.task(job.id) == null) {
            return;
        }
        if ((byName && !user.tryLockName(job.id)) || !user.tryLock(job.id)) {
            transaction.rollBack();
            inStorm(dice.millis(1, 50), () -> change(what, job, byName, work));
            return;
        }
        world.count("user: " + what);
        work.accept(user);
        if (!dice.chance(0.25)) {
            transaction.commit();
            return;
        }
        long open = Math.min(
                dice.millis(10, world.scenario.rough() ? 9000 : 2500), world.scenario.storm() - world.time.now());
        world.fault("user", "open transaction", open);
        world.log("user", () -> "holds " + job);
        job.heldOpen = true;
        if (world.scenario.rough()) {
            // It can outlast the row's lease, or a node that is stopping.
            world.machines.stream().filter(machine -> machine.jvm != null).forEach(machine -> machine.jvm.hurt = true);
        }
        world.time.after(open, dice.chance(0.7) ? transaction::commit : transaction::rollBack);
    }

    private void delete(MemoryUser user, Job job) {
        user.delete(job.id);
        user.transaction().onCommit(() -> job.deletedAt = world.time.instant());
    }

    private void nodeCommand(MemoryUser user) {
        String action = dice.oneOf("rebalance", "rebalance", "shed", "steal", "drain", "drain", "resume", "dance");
        String node = action.equals("rebalance") || dice.chance(0.1) ? null : dice.pick(world.machines).name;
        world.count("user: node command");
        world.log("user", () -> "commands " + action + " " + node);
        user.command(action, node, action.equals("shed") ? dice.oneOf(null, 30, 100) : null, null, null, null);
    }

    private void taskCommand(MemoryUser user, Job job) {
        String action = dice.oneOf("run", "run", "cancel", "retry");
        // Long ago, so that it is no instant of the schedule.
        Instant instant = action.equals("run") ? world.time.instant().minusSeconds(3600) : null;
        world.count("user: task command");
        world.log("user", () -> "commands " + action + " " + job);
        long id = user.command(action, null, null, null, job.id, instant);
        if (instant != null) {
            job.requests.put(instant, id);
        }
        job.cancelled |= action.equals("cancel");
        job.retried |= action.equals("retry");
    }
}
