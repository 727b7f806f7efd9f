package dev.baton.node.run;

import dev.baton.model.Progress;
import dev.baton.model.RunRow;
import dev.baton.model.TaskState;
import dev.baton.model.Timings;
import dev.baton.node.write.BatchWriter;
import dev.baton.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Takes back the strikes of jobs that have outlasted their probation, so that a later crash is not held against them. */
public final class ProbationRecorder {
    private final Store store;
    private final BatchWriter writer;
    private final Dispatcher dispatcher;

    /** Those of the runs still going whose strikes it has taken back. */
    private final List<Execution> cleared = new ArrayList<>();

    public ProbationRecorder(Store store, BatchWriter writer, Dispatcher dispatcher) {
        this.store = store;
        this.writer = writer;
        this.dispatcher = dispatcher;
    }

    public Duration step() {
        List<Execution> outlasted = new ArrayList<>();
        synchronized (dispatcher) {
            cleared.retainAll(dispatcher.running);
            for (Execution run : dispatcher.running) {
                if (dispatcher.probations.outlasted(run) && !cleared.contains(run)) {
                    outlasted.add(run);
                }
            }
        }
        for (Execution run : outlasted) {
            // While somebody has its row locked, a crash would still count against it, so it keeps its turn.
            if (clear(run.run())) {
                cleared.add(run);
                synchronized (dispatcher) {
                    dispatcher.probations.endTurn(run);
                }
            }
        }
        return Timings.IDLE;
    }

    /** Returns false if it could not lock the row, or the run is not on record there. */
    private boolean clear(RunRow run) {
        return writer.write(batch -> {
            for (TaskState row : store.tasks().lockStates(List.of(run.taskId()))) {
                if (row.heldBy(run.incarnation(), run.epoch())
                        && run.startedAt().equals(row.activity().runningSince())) {
                    Progress progress = row.progress();
                    batch.change(row, row.with(progress.with(progress.losses().withStrikes(0))));
                    return true;
                }
            }
            return false;
        });
    }
}
