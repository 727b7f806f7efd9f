package dev.baton.node.ownership;

import dev.baton.model.Budget;
import dev.baton.model.TaskRow;
import dev.baton.node.run.Dispatcher;
import dev.baton.node.run.JobRoom;
import dev.baton.node.run.Slots;
import dev.baton.node.write.WriteBatch;
import dev.baton.protocol.ClusterView;
import dev.baton.protocol.Reviews;
import dev.baton.protocol.TaskSpec;
import dev.baton.store.TaskTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;

/**
 * Lets a node take jobs in the transaction that finds them ready, which saves a write to each. Since that passes over the
 * turns and the nodes' shares, it is only for a backlog that no other ready job is waiting behind, and for what the node will start in a moment.
 *
 * @param readyJobsWait whether this node has last left ready jobs that it could run
 * @param knowsLimitsOf whether it knows the limits that were set before some jobs were written
 */
public record Shortcut(
        Budget budget,
        Dispatcher dispatcher,
        Slots slots,
        BooleanSupplier readyJobsWait,
        BiPredicate<ClusterView, List<TaskRow>> knowsLimitsOf) {
    /**
     * Returns the jobs to take, and adds the others to the batch as ready.
     *
     * @param anyway whether they may be taken although they are no backlog
     */
    public List<Reviews.Reviewed> take(
            ClusterView view, WriteBatch batch, List<Reviews.Reviewed> ready, boolean anyway) {
        boolean open = (anyway || (budget.isMany(ready.size()) && !readyJobsWait.getAsBoolean()))
                && !view.settings().paused()
                && !dispatcher.paused()
                && !dispatcher.keepsJobsOut()
                && knowsLimitsOf.test(
                        view, ready.stream().map(Reviews.Reviewed::row).toList());
        JobRoom room = new JobRoom(dispatcher);
        List<Reviews.Reviewed> taken = new ArrayList<>();
        for (Reviews.Reviewed job : ready) {
            TaskSpec spec = job.spec();
            if (open
                    && spec != null
                    && suitsNode(view, job, spec)
                    && room.use(spec.placement().handler(), spec.scope())) {
                taken.add(job);
            } else {
                batch.change(job.stored(), job.state());
            }
        }
        return taken;
    }

    private boolean suitsNode(ClusterView view, Reviews.Reviewed job, TaskSpec spec) {
        return view.takes(view.self().name(), spec.placement())
                && job.row().bytes() <= TaskTable.INLINE_PAYLOAD_BYTES
                && !slots.limited(spec)
                && !slots.has(job.row().id());
    }
}
