package dev.baton.node.run;

import dev.baton.model.JobSource;
import dev.baton.model.Placement;
import dev.baton.protocol.TaskSpec;
import java.util.HashMap;
import java.util.Map;

/** Counts the jobs that one transaction takes outside the turns, against the node's {@linkplain Dispatcher#room room} for them. */
public final class JobRoom {
    private final Dispatcher dispatcher;
    private final Map<JobSource, Integer> rooms = new HashMap<>();
    private final Map<String, Integer> takenByHandler = new HashMap<>();

    public JobRoom(Dispatcher dispatcher) {
        this.dispatcher = dispatcher;
    }

    /** The jobs of one handler and queue share their room, whatever their tags and pins. */
    public static JobSource sourceOf(TaskSpec job) {
        return new JobSource(
                new Placement(job.placement().handler(), null, null),
                job.scope().queue());
    }

    /** Uses the room for one job, if there is any. A handler's queues all count on the same threads, so a job of one uses that of each. */
    public boolean use(JobSource source) {
        String handler = source.placement().handler();
        boolean fits = takenByHandler.getOrDefault(handler, 0) < rooms.computeIfAbsent(source, dispatcher::room);
        takenByHandler.merge(handler, fits ? 1 : 0, Integer::sum);
        return fits;
    }
}
