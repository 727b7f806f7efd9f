package dev.baton.node.run;

import dev.baton.model.Scope;
import java.util.HashMap;
import java.util.Map;

/** Counts the jobs that one transaction takes outside the turns, against the node's {@linkplain Dispatcher#room room} for them. */
public final class JobRoom {
    private final Dispatcher dispatcher;
    private final Map<String, OfHandler> handlers = new HashMap<>();

    public JobRoom(Dispatcher dispatcher) {
        this.dispatcher = dispatcher;
    }

    /** Uses the room for one job, if there is any. */
    public boolean use(String handler, Scope key) {
        return handlers.computeIfAbsent(handler, OfHandler::new).use(key);
    }

    /** Its keys all count on the same threads, so a job of one uses the room of each. */
    private final class OfHandler {
        private final String handler;
        private final Map<Scope, Integer> gatedByGate = new HashMap<>();
        private final Map<String, Integer> gatedByQueue = new HashMap<>();
        private final Map<Scope, Integer> rooms = new HashMap<>();
        private int taken;

        OfHandler(String handler) {
            this.handler = handler;
            for (Scope gate : dispatcher.gatesHoldingJobsOf(handler)) {
                gatedByGate.merge(gate, 1, Integer::sum);
                gatedByQueue.merge(gate.queue(), 1, Integer::sum);
            }
        }

        boolean use(Scope key) {
            boolean fits = taken < rooms.computeIfAbsent(key, this::room);
            taken += fits ? 1 : 0;
            return fits;
        }

        /** Jobs that wait for another key's limit count only towards the bound on slots, of which no key gets over half. */
        private int room(Scope key) {
            int ahead = gatedByGate.getOrDefault(key, 0) + gatedByGate.getOrDefault(key.wholeQueue(), 0);
            return Math.min(
                    dispatcher.room(handler, key.queue(), ahead),
                    dispatcher.config.budget().jobs() - gatedByQueue.getOrDefault(key.queue(), 0) - ahead);
        }
    }
}
