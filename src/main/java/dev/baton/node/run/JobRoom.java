package dev.baton.node.run;

import dev.baton.model.Scope;
import java.util.HashMap;
import java.util.Map;

/** Counts the jobs that one transaction takes outside the turns, against the node's {@linkplain Dispatcher#room room} for them. */
public final class JobRoom {
    private record Alike(String handler, Scope key) {}

    private final Dispatcher dispatcher;
    private final Map<Alike, Integer> rooms = new HashMap<>();
    private final Map<String, Integer> takenByHandler = new HashMap<>();

    public JobRoom(Dispatcher dispatcher) {
        this.dispatcher = dispatcher;
    }

    /** Uses the room for one job, if there is any. A handler's keys all count on the same threads, so a job of one uses that of each. */
    public boolean use(String handler, Scope key) {
        int room = rooms.computeIfAbsent(new Alike(handler, key), first -> dispatcher.room(handler, key));
        boolean fits = takenByHandler.getOrDefault(handler, 0) < room;
        takenByHandler.merge(handler, fits ? 1 : 0, Integer::sum);
        return fits;
    }
}
