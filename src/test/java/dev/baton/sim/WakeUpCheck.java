package dev.baton.sim;

import dev.baton.model.TaskRow;
import dev.baton.model.TaskState;
import dev.baton.protocol.FlowNotes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds a lost wake-up as it happens. Every wait is checked again after a while, so a lost one may show only as a delay,
 * which faults would explain too. So while a task still waits for what has come, the tables must give nodes a reason
 * to look at it: a fresh result in its flow, or a wait of its own that is due.
 */
final class WakeUpCheck {
    /** A run that has ended in order to await something. */
    record Awaiting(SimTask task, SimFlow flow, String need, Instant until) {
        boolean isOver() {
            return flow.isOver(need, task.memberName(), false);
        }
    }

    private final World world;

    /** By flow, the members whose needs are decided, and that still wait. */
    private final Map<String, List<Long>> overdue = new LinkedHashMap<>();

    private final List<Awaiting> awaits = new ArrayList<>();

    WakeUpCheck(World world) {
        this.world = world;
    }

    void changed(SimFlow flow) {
        overdue.put(
                flow.name,
                flow.members.values().stream()
                        .filter(member -> isOverdue(flow, member))
                        .map(TaskRow::id)
                        .toList());
    }

    private static boolean isOverdue(SimFlow flow, TaskRow member) {
        return FlowChecks.waits(member.state())
                && !(flow.hadDeleteByHand && SimFlow.needsBatch(member.definition()))
                && new NeedsModel(flow, member, false).isDecided();
    }

    void suspended(SimTask task, String flow, FlowNotes.Suspension suspension) {
        Awaiting await = new Awaiting(task, world.flows.flow(flow), suspension.need(), suspension.until());
        if (suspension.need() != null && !awaits.contains(await)) {
            awaits.add(await);
        }
    }

    /** Those that their tasks' rows still show as suspended. */
    List<Awaiting> awaiting() {
        awaits.removeIf(await ->
                world.db.task(await.task().id) == null || !await.until().isAfter(world.time.instant()));
        return awaits.stream()
                .filter(await -> {
                    TaskState row = world.db.task(await.task().id).state();
                    return await.until().equals(row.unparked().progress().nextRunAt())
                            || (row.activity().runRequest() != null
                                    && await.until().equals(row.activity().requestAt()));
                })
                .toList();
    }

    /** Call it after each commit. */
    void check() {
        overdue.forEach((flow, members) -> members.forEach(id -> check(flow, id)));
        for (Awaiting await : awaiting()) {
            if (await.isOver() && !mayBeLate(await)) {
                check(await.flow().name, await.task().id);
            }
        }
    }

    /** A DELETE writes no result, and a member whose needs were edited waits for those first. */
    private boolean mayBeLate(Awaiting await) {
        return (await.flow().hadDeleteByHand && await.need().endsWith("*"))
                || world.db.task(await.task().id).state().needs().waitingSince() != null;
    }

    private void check(String flow, long id) {
        if (world.db.freshResults().stream()
                        .noneMatch(result -> result.key().flow().strip().equals(flow))
                && world.db.waits().stream()
                        .noneMatch(
                                wait -> wait.taskId() == id && !wait.checkAt().isAfter(world.time.instant()))) {
            world.fail(
                    Check.WAKES_UP,
                    "#" + id + " waits for what has come in " + flow + ", and nothing is left to wake it");
        }
    }
}
