package dev.baton.node.write;

import dev.baton.model.Budget;
import dev.baton.node.base.DbClock;
import dev.baton.node.base.EventLog;
import dev.baton.node.base.Fence;
import dev.baton.node.base.FencedException;
import dev.baton.node.base.NodeObserver;
import dev.baton.store.Store;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Runs the work loop's transactions. Each also saves the claim and the holdings that it changes, and none commits once
 * the node's lease has run out.
 *
 * @param written is told of each batch that has committed
 */
public record BatchWriter(
        Budget budget,
        Store store,
        DbClock clock,
        Fence fence,
        ClaimKeeper claims,
        HoldingsKeeper holdings,
        ResultSaver results,
        NodeObserver observer,
        Consumer<WriteBatch> written) {
    /** Commits what the work adds to the batch, and returns what the work does. */
    public <T> T write(Function<WriteBatch, T> work) {
        WriteBatch batch = new WriteBatch(store, budget.batchBytes(), results::isAside);
        T result = store.transaction(() -> {
            T value = work.apply(batch);
            if (!fence.open()) {
                throw new FencedException("this node's lease ran out during a transaction");
            }
            batch.flush(results::save);
            claims.publish(batch);
            holdings.publish(batch);
            if (clock.now().isAfter(batch.commitBy)) {
                throw new FencedException("a transaction took too long to be safe");
            }
            return value;
        });
        written.accept(batch);
        claims.committed(batch);
        batch.events.forEach(event -> EventLog.tell(observer, event));
        batch.reports.forEach(report -> observer.run(report.run(), report.again()));
        return result;
    }

    /** See {@link ResultSaver#isAside}. */
    public boolean isFlowAside(String flow) {
        return results.isAside(flow);
    }

    public boolean anyFlowAside() {
        return results.anyAside();
    }
}
